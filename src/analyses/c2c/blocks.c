#include "analyses/c2c/blocks.h"

#include "analyses/c2c/numbering.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>
#include <stdatomic.h>
#include <stdlib.h>

/* Each segment is decoded by itself, with lines and threads numbered locally. Those are then merged
 * in file order, and a last pass gives each block the final numbers and its summary. */

#define MAX_SAMPLES (1u << 30)
#define BYTES_PER_SAMPLE (2 * sizeof (guint64) + 4 * sizeof (guint32) + 2 * sizeof (guint16))

typedef struct
{
  KvsNumberedKey key;
  KvsCacheLine line;
} LocalLine;

typedef struct
{
  LocalLine *lines;
  GArray *threads; /* KvsMemoryThread */
  guint32 *line_numbers;
  guint32 n_lines;
} LocalIds;

typedef struct
{
  KvsBatch *batch;
  KvsNumbering lines;
  KvsNumbering threads;
} Scratch;

typedef struct
{
  KvsMemory *memory;
  KvsJob *job;
  GByteArray *memory_attrs; /* whether each attr samples memory */
  LocalIds *locals;         /* by block */
  guint32 *line_order;      /* from the order of merging to the final one */
  _Atomic guint64 n_samples;
  Scratch scratch[KVS_MAX_WORKERS];
} BlockLoader;

gboolean
kvs_attr_samples_memory (const KvsPerfAttr *attr)
{
  return attr->type != PERF_TYPE_TRACEPOINT && (attr->sample_type & PERF_SAMPLE_ADDR) &&
         (attr->sample_type & PERF_SAMPLE_DATA_SRC);
}

static inline const KvsSample *
get_memory_sample (const BlockLoader *loader, const KvsRecord *record)
{
  const KvsSample *sample = (gconstpointer) record->data;

  return record->type == KVS_RECORD_SAMPLE && sample->attr < loader->memory_attrs->len &&
                 loader->memory_attrs->data[sample->attr]
             ? sample
             : NULL;
}

static gboolean
allocate_columns (KvsSampleBlock *block, gsize n)
{
  block->times = g_try_malloc_n (n, BYTES_PER_SAMPLE);
  if (!block->times)
    return FALSE;
  block->ips = (guint64 *) (block->times + n);
  block->lines = (guint32 *) (block->ips + n);
  block->threads = block->lines + n;
  block->flags = block->threads + n;
  block->weights = block->flags + n;
  block->cpus = (gint16 *) (block->weights + n);
  block->offsets = (guint16 *) (block->cpus + n);
  return TRUE;
}

/* Two accesses are to the same cache line if they have the same offset in a file, or else the same
 * address. In private memory, they must also be from the same process. */
static inline KvsNumberedKey
identify_line (const KvsMap *map, const KvsRecord *record, const KvsSample *sample, guint line_size)
{
  KvsNumberedKey key = { .a = sample->cpu_mode & PERF_RECORD_MISC_CPUMODE_MASK,
                         .b = sample->address };

  if (map && !map->is_kernel)
    {
      key.a |= (guint64) map->backing << 3;
      if (map->is_private)
        key.a |= (guint64) (guint32) (record->pid + 1U) << 32;
      if (map->is_file)
        key.b = kvs_map_get_file_offset (map, sample->address);
    }
  key.b &= ~(guint64) (line_size - 1);
  return key;
}

static inline void
merge_thread (KvsMemoryThread *thread, const KvsMemoryThread *other)
{
  if (!thread->n_samples)
    {
      *thread = *other;
      return;
    }
  thread->first_time = MIN (thread->first_time, other->first_time);
  thread->last_time = MAX (thread->last_time, other->last_time);
  thread->n_samples += other->n_samples;
}

static inline void
merge_line (KvsCacheLine *line, const KvsCacheLine *other, gboolean is_new)
{
  KvsCacheLine later = *other;

  if (is_new)
    *line = *other;
  else if (other->time < line->time)
    {
      later = *line;
      *line = *other;
    }
  line->lowest_offset = MIN (line->lowest_offset, later.lowest_offset);
  line->is_shared |= later.is_shared;
  line->has_many_processes |= later.has_many_processes || later.pid != line->pid;
}

static void
add_sample (const KvsMemory *memory, Scratch *scratch, KvsSampleBlock *block, LocalIds *local,
            const KvsRecord *record, const KvsSample *sample)
{
  guint32 i = block->n_samples++;
  KvsAddressSpace space =
      kvs_address_spaces_get (memory->spaces, sample->cpu_mode, record->pid, record->time);
  const KvsMap *map = kvs_address_spaces_find (memory->spaces, space, sample->address);
  KvsNumberedKey key = identify_line (map, record, sample, memory->line_size);
  KvsMemFlags flags = kvs_mem_flags_decode (sample->data_source, sample->address);
  guint32 n_lines = scratch->lines.n_keys;

  if (sample->address && !(flags & KVS_MEM_UNPARSED) &&
      (!map || !kvs_address_spaces_find (memory->spaces, space, sample->ip)))
    flags |= KVS_MEM_NO_MAP;

  block->times[i] = record->time;
  block->ips[i] = sample->ip;
  block->flags[i] = flags;
  block->weights[i] = MIN (sample->weight, G_MAXUINT32);
  block->cpus[i] = record->cpu >= 0 && record->cpu < KVS_MAX_CPUS ? record->cpu : KVS_UNKNOWN;
  block->offsets[i] = sample->address & (memory->line_size - 1);
  block->lines[i] = kvs_numbering_add (&scratch->lines, key.a, key.b);

  LocalLine *line = &local->lines[block->lines[i]];
  KvsMemoryThread *thread =
      kvs_numbering_find_element (&scratch->threads, local->threads, record->pid, record->tid);

  block->threads[i] = thread - &g_array_index (local->threads, KvsMemoryThread, 0);
  line->key = key;
  merge_line (&line->line,
              &(KvsCacheLine){
                  .address = sample->address - block->offsets[i],
                  .time = record->time,
                  .pid = record->pid,
                  .node = kvs_topology_get_memory_node (memory->topology, sample->physical_address),
                  .cpu_mode = sample->cpu_mode,
                  .lowest_offset = block->offsets[i],
                  .is_shared = (flags & KVS_MEM_MASK_CONTENDED) != 0,
              },
              block->lines[i] == n_lines);
  merge_thread (thread, &(KvsMemoryThread){ .pid = record->pid,
                                            .tid = record->tid,
                                            .first_time = record->time,
                                            .last_time = record->time,
                                            .n_samples = 1 });
}

static gboolean
read_block (guint worker, gsize segment, gpointer user_data, GError **error)
{
  BlockLoader *loader = user_data;
  Scratch *scratch = &loader->scratch[worker];
  KvsSampleBlock *block = &loader->memory->blocks[segment];
  LocalIds *local = &loader->locals[segment];
  guint n_samples = 0;

  if (!scratch->batch)
    scratch->batch = kvs_batch_new ();
  if (!kvs_reader_read_segment (kvs_trace_get_reader (loader->memory->trace), segment,
                                scratch->batch, error))
    return FALSE;
  kvs_job_advance (loader->job, 1);

  const KvsRecord *records = scratch->batch->records;

  for (guint i = 0; i < scratch->batch->n_records; i++)
    n_samples += get_memory_sample (loader, &records[i]) != NULL;
  if (!n_samples)
    return TRUE;
  if (atomic_fetch_add (&loader->n_samples, n_samples) + n_samples > MAX_SAMPLES ||
      !kvs_check_memory (NULL) || !allocate_columns (block, n_samples))
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("There are too many memory samples to hold. Record for a shorter time, or "
                        "at a lower rate with “perf c2c record -F 1000”."));

  local->lines = g_new (LocalLine, n_samples);
  local->threads = g_array_new (FALSE, TRUE, sizeof (KvsMemoryThread));
  kvs_numbering_reset (&scratch->lines);
  kvs_numbering_reset (&scratch->threads);
  for (guint i = 0; i < scratch->batch->n_records; i++)
    {
      const KvsSample *sample = get_memory_sample (loader, &records[i]);

      if (sample)
        add_sample (loader->memory, scratch, block, local, &records[i], sample);
    }
  local->n_lines = scratch->lines.n_keys;
  local->lines = g_renew (LocalLine, local->lines, local->n_lines);
  return TRUE;
}

/* Shared lines come first, so that a query about them needs counters for no others. */
static void
order_lines (BlockLoader *loader, const GArray *merged)
{
  KvsMemory *memory = loader->memory;
  guint32 next[2] = { 0 };

  for (guint i = 0; i < merged->len; i++)
    memory->n_shared_lines += g_array_index (merged, KvsCacheLine, i).is_shared;
  next[FALSE] = memory->n_shared_lines;
  memory->n_lines = merged->len;
  memory->lines = g_new (KvsCacheLine, merged->len);
  loader->line_order = g_new (guint32, merged->len);
  for (guint i = 0; i < merged->len; i++)
    {
      const KvsCacheLine *line = &g_array_index (merged, KvsCacheLine, i);

      loader->line_order[i] = next[line->is_shared]++;
      memory->lines[loader->line_order[i]] = *line;
    }
}

static gboolean
merge_lines (BlockLoader *loader, GError **error)
{
  g_auto (KvsNumbering) numbering = { 0 };
  g_autoptr (GArray) merged = g_array_new (FALSE, FALSE, sizeof (KvsCacheLine));

  for (guint block = 0; block < loader->memory->n_blocks; block++)
    {
      LocalIds *local = &loader->locals[block];

      if (!kvs_job_check (loader->job, error))
        return FALSE;
      local->line_numbers = g_new (guint32, local->n_lines);
      for (guint32 i = 0; i < local->n_lines; i++)
        {
          const LocalLine *line = &local->lines[i];
          guint32 number = kvs_numbering_add (&numbering, line->key.a, line->key.b);

          if (number == merged->len)
            g_array_append_val (merged, line->line);
          else
            merge_line (&g_array_index (merged, KvsCacheLine, number), &line->line, FALSE);
          local->line_numbers[i] = number;
        }
      g_clear_pointer (&local->lines, g_free);
      kvs_job_advance (loader->job, 1);
    }
  kvs_numbering_clear (&numbering);
  order_lines (loader, merged);
  return TRUE;
}

static int
compare_threads (gconstpointer a, gconstpointer b)
{
  const KvsMemoryThread *left = a, *right = b;

  if (left->pid != right->pid)
    return left->pid < right->pid ? -1 : 1;
  return (left->tid > right->tid) - (left->tid < right->tid);
}

static gboolean
merge_threads (BlockLoader *loader, GError **error)
{
  KvsMemory *memory = loader->memory;
  g_auto (KvsNumbering) numbering = { 0 };
  g_autoptr (GArray) merged = g_array_new (FALSE, TRUE, sizeof (KvsMemoryThread));

  for (guint block = 0; block < memory->n_blocks; block++)
    {
      const GArray *threads = loader->locals[block].threads;

      for (guint i = 0; threads && i < threads->len; i++)
        {
          const KvsMemoryThread *thread = &g_array_index (threads, KvsMemoryThread, i);

          merge_thread (kvs_numbering_find_element (&numbering, merged, thread->pid, thread->tid),
                        thread);
        }
      if (merged->len > KVS_MAX_THREADS)
        return kvs_fail (error, KVS_ERROR_LIMIT,
                         _ ("The memory samples come from more than %d threads."), KVS_MAX_THREADS);
    }
  g_array_sort (merged, compare_threads);
  memory->n_threads = merged->len;
  memory->threads = g_array_steal (merged, NULL);
  return TRUE;
}

static void
renumber (const BlockLoader *loader, KvsSampleBlock *block, const LocalIds *local)
{
  const KvsMemory *memory = loader->memory;
  g_autofree guint32 *threads = g_new (guint32, local->threads->len);

  for (guint i = 0; i < local->threads->len; i++)
    {
      const KvsMemoryThread *thread =
          bsearch (&g_array_index (local->threads, KvsMemoryThread, i), memory->threads,
                   memory->n_threads, sizeof *thread, compare_threads);

      threads[i] = thread - memory->threads;
    }
  for (guint32 i = 0; i < block->n_samples; i++)
    {
      block->lines[i] = loader->line_order[local->line_numbers[block->lines[i]]];
      block->threads[i] = threads[block->threads[i]];
    }
}

static gboolean
finish_block (guint worker, gsize number, gpointer user_data, GError **error)
{
  BlockLoader *loader = user_data;
  KvsSampleBlock *block = &loader->memory->blocks[number];
  KvsNumbering *numbering = &loader->scratch[worker].lines;

  if (!block->n_samples)
    return TRUE;
  renumber (loader, block, &loader->locals[number]);

  g_autoptr (GArray) groups = g_array_new (FALSE, TRUE, sizeof (KvsSampleGroup));

  kvs_numbering_reset (numbering);
  block->first_time = block->last_time = block->times[0];
  for (guint32 i = 0; i < block->n_samples; i++)
    {
      block->first_time = MIN (block->first_time, block->times[i]);
      block->last_time = MAX (block->last_time, block->times[i]);
      kvs_mem_counts_add (&block->totals, block->flags[i], 1);
      if (block->lines[i] < loader->memory->n_shared_lines)
        {
          KvsSampleGroup *group =
              kvs_numbering_find_element (numbering, groups, block->lines[i], block->flags[i]);

          *group = (KvsSampleGroup){ .line = block->lines[i],
                                     .flags = block->flags[i],
                                     .n_samples = group->n_samples + 1 };
        }
    }
  block->n_groups = groups->len;
  block->groups = g_memdup2 (groups->data, groups->len * sizeof (KvsSampleGroup));
  return TRUE;
}

static void
block_loader_clear (BlockLoader *loader)
{
  for (guint i = 0; i < loader->memory->n_blocks; i++)
    {
      g_free (loader->locals[i].lines);
      g_free (loader->locals[i].line_numbers);
      g_clear_pointer (&loader->locals[i].threads, g_array_unref);
    }
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    {
      g_clear_pointer (&loader->scratch[i].batch, kvs_batch_free);
      kvs_numbering_clear (&loader->scratch[i].lines);
      kvs_numbering_clear (&loader->scratch[i].threads);
    }
  g_byte_array_unref (loader->memory_attrs);
  g_free (loader->locals);
  g_free (loader->line_order);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (BlockLoader, block_loader_clear)

gboolean
kvs_memory_read_blocks (KvsMemory *memory, KvsJob *job, GError **error)
{
  const KvsReader *reader = kvs_trace_get_reader (memory->trace);
  g_auto (BlockLoader) loader = { .memory = memory,
                                  .job = job,
                                  .memory_attrs = g_byte_array_new () };

  for (guint i = 0; kvs_perf_get_attr (reader, i); i++)
    g_byte_array_append (loader.memory_attrs,
                         &(guint8){ kvs_attr_samples_memory (kvs_perf_get_attr (reader, i)) }, 1);
  kvs_reader_get_segments (reader, &memory->n_blocks);
  memory->blocks = g_new0 (KvsSampleBlock, memory->n_blocks);
  loader.locals = g_new0 (LocalIds, memory->n_blocks);

  kvs_job_begin (job, _ ("Reading memory samples"), 2 * (guint64) memory->n_blocks);
  return kvs_parallel_for (memory->n_blocks, read_block, &loader, job, error) &&
         merge_lines (&loader, error) && merge_threads (&loader, error) &&
         kvs_parallel_for (memory->n_blocks, finish_block, &loader, job, error);
}
