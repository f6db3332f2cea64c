#include "input/recording.h"

#include "base/out-of-memory.h"
#include "input/record.h"

#include <sys/mman.h>

#define COUNTS_SIZE (KVS_N_EVENT_TYPES * sizeof (guint64))

/* The array is large and sparse. Mapped pages cost nothing until they are used, while an
 * allocator may clear them all. */
static guint64 *
map_counts (void)
{
  void *counts =
      mmap (NULL, COUNTS_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  if (counts == MAP_FAILED)
    kvs_exit_out_of_memory ();
  return counts;
}

static void
task_free (gpointer data)
{
  KvsTask *task = data;

  g_free (task->name);
  g_free (task);
}

static void
guest_clear (gpointer data)
{
  KvsGuest *guest = data;

  g_free (guest->name);
  g_array_unref (guest->tids);
}

KvsRecording *
kvs_recording_new (const char *format)
{
  KvsRecording *recording = g_new0 (KvsRecording, 1);

  recording->format = format;
  recording->time_resolution = 1;
  recording->buffer_names = g_ptr_array_new_with_free_func (g_free);
  recording->schema = kvs_schema_new ();
  recording->tasks = g_hash_table_new_full (NULL, NULL, NULL, task_free);
  recording->process_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  recording->guests = g_array_new (FALSE, FALSE, sizeof (KvsGuest));
  g_array_set_clear_func (recording->guests, guest_clear);
  recording->tsc_offsets = g_array_new (FALSE, FALSE, sizeof (KvsTscOffset));
  recording->notes = kvs_notes_new ();
  recording->event_counts = map_counts ();
  recording->losses = g_array_new (FALSE, FALSE, sizeof (KvsLoss));
  return recording;
}

void
kvs_recording_free (KvsRecording *recording)
{
  g_free (recording->variant);
  g_free (recording->machine);
  g_free (recording->kernel);
  g_free (recording->clock);
  g_ptr_array_unref (recording->buffer_names);
  kvs_schema_free (recording->schema);
  g_hash_table_unref (recording->tasks);
  g_hash_table_unref (recording->process_names);
  g_array_unref (recording->guests);
  g_array_unref (recording->tsc_offsets);
  g_ptr_array_unref (recording->notes);
  munmap (recording->event_counts, COUNTS_SIZE);
  g_array_unref (recording->losses);
  g_free (recording);
}

void
kvs_recording_set_uname (KvsRecording *recording, const char *uname)
{
  /* "Linux host 6.1.0 x86_64" */
  g_auto (GStrv) words = g_strsplit (uname, " ", 16);
  guint n_words = g_strv_length (words);

  if (n_words < 4 || recording->kernel)
    return;
  recording->kernel = g_strdup (words[2]);
  recording->machine = g_strdup (g_strchomp (words[n_words - 1]));
}

void
kvs_recording_set_task (KvsRecording *recording, gint32 tid, gint32 pid, const char *name)
{
  KvsTask *task = g_hash_table_lookup (recording->tasks, GINT_TO_POINTER (tid));

  if (!task)
    {
      task = g_new0 (KvsTask, 1);
      task->pid = KVS_UNKNOWN;
      g_hash_table_insert (recording->tasks, GINT_TO_POINTER (tid), task);
    }
  if (pid != KVS_UNKNOWN)
    task->pid = pid;
  if (name && g_strcmp0 (name, task->name) != 0)
    {
      g_free (task->name);
      task->name = g_strdup (name);
    }
}

const KvsTask *
kvs_recording_get_task (const KvsRecording *recording, gint32 tid)
{
  return g_hash_table_lookup (recording->tasks, GINT_TO_POINTER (tid));
}

void
kvs_recording_set_process_name (KvsRecording *recording, gint32 pid, const char *name)
{
  g_hash_table_insert (recording->process_names, GINT_TO_POINTER (pid), g_strdup (name));
}

const char *
kvs_recording_get_process_name (const KvsRecording *recording, gint32 pid)
{
  const char *name = g_hash_table_lookup (recording->process_names, GINT_TO_POINTER (pid));
  const KvsTask *leader = kvs_recording_get_task (recording, pid);

  return name || !leader ? name : leader->name;
}

gboolean
kvs_recording_has_event (const KvsRecording *recording, const KvsFormat *format)
{
  return format && format->state != KVS_FORMAT_BROKEN &&
         (!recording->has_all_formats || recording->event_counts[format->id] > 0);
}

void
kvs_recording_set_tsc_offset (KvsRecording *recording, KvsTscOffset offset)
{
  GArray *all = recording->tsc_offsets;
  guint place = all->len;

  for (; place > 0; place--)
    {
      KvsTscOffset *other = &g_array_index (all, KvsTscOffset, place - 1);

      if (other->pid == offset.pid && other->vcpu == offset.vcpu)
        {
          *other = offset;
          return;
        }
      if (other->pid < offset.pid || (other->pid == offset.pid && other->vcpu < offset.vcpu))
        break;
    }
  g_array_insert_val (all, place, offset);
}

const KvsGuest *
kvs_recording_find_guest (const KvsRecording *recording, gint32 tid)
{
  for (guint i = 0; tid != KVS_UNKNOWN && i < recording->guests->len; i++)
    {
      const KvsGuest *guest = &g_array_index (recording->guests, KvsGuest, i);

      for (guint cpu = 0; cpu < guest->tids->len; cpu++)
        if (g_array_index (guest->tids, gint32, cpu) == tid)
          return guest;
    }
  return NULL;
}
