#include "analyses/c2c/memory.h"

#include "analyses/c2c/blocks.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"

#include <glib/gi18n.h>

#define AUX_TYPE_ARM_SPE 4

static gboolean
has_arm_spe (const KvsReader *reader)
{
  return kvs_reader_is_perf (reader) && kvs_perf_get_aux_type (reader) == AUX_TYPE_ARM_SPE;
}

static gboolean
has_memory_attr (const KvsReader *reader)
{
  for (guint i = 0; kvs_reader_is_perf (reader) && kvs_perf_get_attr (reader, i); i++)
    if (kvs_attr_samples_memory (kvs_perf_get_attr (reader, i)))
      return TRUE;
  return FALSE;
}

gboolean
kvs_memory_is_recorded (const KvsTrace *trace)
{
  return has_memory_attr (kvs_trace_get_reader (trace)) ||
         has_arm_spe (kvs_trace_get_reader (trace));
}

static void
explain_absence (const KvsTrace *trace, GError **error)
{
  const char *path = kvs_trace_get_path (trace);

  if (has_arm_spe (kvs_trace_get_reader (trace)))
    kvs_set_error (
        error, KVS_ERROR_MISSING_EVENTS,
        _ ("%s: It holds Arm SPE data that is not decoded yet. Turn it into memory samples with "
           "“perf inject --itrace=M --strip -i FILE -o decoded.data”, and open the result."),
        path);
  else
    kvs_set_error (error, KVS_ERROR_MISSING_EVENTS,
                   _ ("%s: It holds no memory samples. Record them with “kvmscope-cli record "
                      "--memory” or “perf c2c record -a -- sleep 5”."),
                   path);
}

static int
compare_loads (gconstpointer a, gconstpointer b)
{
  const KvsContendedLoad *left = a, *right = b;

  return (left->time > right->time) - (left->time < right->time);
}

static gboolean
sort_loads (guint worker, gsize thread, gpointer user_data, GError **error)
{
  const KvsMemory *memory = user_data;
  GArray *loads = memory->threads[thread].contended;

  /* Only a thread that moved between CPUs is out of order in the file. */
  for (guint i = 1; i < loads->len; i++)
    if (compare_loads (&g_array_index (loads, KvsContendedLoad, i - 1),
                       &g_array_index (loads, KvsContendedLoad, i)) > 0)
      {
        g_array_sort (loads, compare_loads);
        break;
      }
  return TRUE;
}

static void
describe_threads (KvsMemory *memory)
{
  const KvsRecording *recording = kvs_trace_get_recording (memory->trace);

  memory->start = G_MAXINT64;
  memory->end = G_MININT64;
  for (guint32 i = 0; i < memory->n_threads; i++)
    {
      KvsMemoryThread *thread = &memory->threads[i];
      const KvsTask *task = kvs_recording_get_task (recording, thread->tid);

      /* A thread id may have gone to another process since. */
      if (task && task->name && (task->pid == thread->pid || task->pid == KVS_UNKNOWN))
        thread->name = task->name;
      else
        thread->name = kvs_recording_get_process_name (recording, thread->pid);
      thread->contended = g_array_new (FALSE, FALSE, sizeof (KvsContendedLoad));
      memory->start = MIN (memory->start, thread->first_time);
      memory->end = MAX (memory->end, thread->last_time + 1);
    }
}

static void
gather_block (KvsMemory *memory, const KvsSampleBlock *block)
{
  kvs_mem_counts_merge (&memory->totals, &block->totals);
  for (guint32 i = 0; i < block->n_samples; i++)
    {
      memory->has_cpus |= block->cpus[i] != KVS_UNKNOWN;
      memory->has_weights |= block->weights[i] != 0;
      if (block->flags[i] & KVS_MEM_MASK_CONTENDED)
        g_array_append_vals (memory->threads[block->threads[i]].contended,
                             &(KvsContendedLoad){ .time = block->times[i],
                                                  .line = block->lines[i],
                                                  .flags = block->flags[i] },
                             1);
    }
}

KvsMemory *
kvs_memory_load (KvsTrace *trace, guint line_size, KvsJob *job, GError **error)
{
  g_return_val_if_fail (!line_size || kvs_is_line_size (line_size), NULL);

  if (!has_memory_attr (kvs_trace_get_reader (trace)))
    {
      explain_absence (trace, error);
      return NULL;
    }

  g_autoptr (KvsMemory) memory = g_atomic_rc_box_new0 (KvsMemory);
  guint n_changes;
  const KvsTaskChange *changes =
      kvs_perf_get_task_changes (kvs_trace_get_reader (trace), &n_changes);

  memory->trace = kvs_trace_ref (trace);
  memory->spaces = kvs_address_spaces_new (changes, n_changes);
  memory->topology = kvs_topology_new (kvs_trace_get_reader (trace));
  memory->line_size = line_size ? line_size : kvs_topology_get_line_size (memory->topology);
  if (!kvs_memory_read_blocks (memory, job, error))
    return NULL;

  describe_threads (memory);
  for (guint i = 0; i < memory->n_blocks; i++)
    gather_block (memory, &memory->blocks[i]);
  /* "perf record -d" gives any event an address and a data source that say nothing. */
  if (!kvs_mem_counts_sum (&memory->totals, KVS_MEM_LOAD | KVS_MEM_STORE))
    {
      explain_absence (trace, error);
      return NULL;
    }
  if (!kvs_parallel_for (memory->n_threads, sort_loads, memory, job, error))
    return NULL;
  return g_steal_pointer (&memory);
}

KvsMemory *
kvs_memory_ref (KvsMemory *memory)
{
  return g_atomic_rc_box_acquire (memory);
}

static void
memory_clear (gpointer data)
{
  KvsMemory *memory = data;

  for (guint i = 0; i < memory->n_blocks; i++)
    {
      g_free (memory->blocks[i].times); /* with the other columns behind it */
      g_free (memory->blocks[i].groups);
    }
  for (guint32 i = 0; i < memory->n_threads; i++)
    g_clear_pointer (&memory->threads[i].contended, g_array_unref);
  g_free (memory->blocks);
  g_free (memory->lines);
  g_free (memory->threads);
  kvs_topology_free (memory->topology);
  kvs_address_spaces_free (memory->spaces);
  kvs_trace_unref (memory->trace);
}

void
kvs_memory_unref (KvsMemory *memory)
{
  g_atomic_rc_box_release_full (memory, memory_clear);
}

KvsMetric
kvs_memory_get_default_metric (const KvsMemory *memory)
{
  const char *machine = kvs_trace_get_recording (memory->trace)->machine;

  return machine && (g_str_has_prefix (machine, "aarch64") || g_str_equal (machine, "arm64"))
             ? KVS_METRIC_PEER
             : KVS_METRIC_TOTAL;
}

char *
kvs_memory_thread_get_title (const KvsMemoryThread *thread)
{
  if (thread->tid == KVS_UNKNOWN)
    return g_strdup (_ ("Unknown thread"));
  if (!thread->name)
    return g_strdup_printf (_ ("Thread %d"), thread->tid);

  g_autofree char *name = kvs_text_for_display (thread->name);

  return g_strdup_printf ("%s %d", name, thread->tid);
}
