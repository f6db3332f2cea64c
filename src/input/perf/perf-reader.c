#include "base/error.h"
#include "base/limits.h"
#include "input/perf/perf-private.h"

#include <glib/gi18n.h>

gboolean
kvs_perf_has_magic (const guint8 *head)
{
  return memcmp (head, "PERFILE2", 8) == 0 || memcmp (head, "2ELIFREP", 8) == 0 ||
         memcmp (head, "PERFFILE", 8) == 0;
}

static int
compare_changes (gconstpointer a, gconstpointer b)
{
  const KvsTaskChange *left = a, *right = b;

  if (left->time != right->time)
    return left->time < right->time ? -1 : 1;
  return (left->offset > right->offset) - (left->offset < right->offset);
}

static void
finish_scan (KvsReader *reader)
{
  KvsPerf *self = (KvsPerf *) reader;
  KvsRecording *recording = reader->recording;

  /* Newer perfs count the same losses a second time, by event. */
  recording->n_lost = MAX (recording->n_lost, self->n_lost_samples);

  g_array_sort (self->task_changes, compare_changes);
  for (guint i = 0; i < self->task_changes->len; i++)
    {
      const KvsTaskChange *change = &g_array_index (self->task_changes, KvsTaskChange, i);
      const KvsTask *parent = change->kind == KVS_TASK_FORK
                                  ? kvs_recording_get_task (recording, change->parent_tid)
                                  : NULL;

      if (change->kind != KVS_TASK_MAP && change->kind != KVS_TASK_EXIT)
        kvs_recording_set_task (recording, change->tid, change->pid,
                                parent ? parent->name : change->name);
    }
}

static GBytes *
load_section (KvsReader *reader, KvsSection section)
{
  const KvsTracingData *tracing = &((KvsPerf *) reader)->tracing;

  return kvs_extent_load (reader->source,
                          section == KVS_SECTION_KALLSYMS ? tracing->kallsyms : tracing->printk);
}

static void
clear (KvsReader *reader)
{
  KvsPerf *self = (KvsPerf *) reader;

  for (guint i = 0; i < self->events->len; i++)
    g_free (g_array_index (self->events, KvsPerfEvent, i).attr.name);
  for (guint i = 0; i < self->task_changes->len; i++)
    g_free (g_array_index (self->task_changes, KvsTaskChange, i).name);
  g_array_unref (self->events);
  g_array_unref (self->ids);
  g_array_unref (self->streams);
  g_clear_pointer (&self->pid_namespace, kvs_perf_namespace_free);
  g_array_unref (self->task_changes);
  g_byte_array_unref (self->build_ids);
  g_mutex_clear (&self->lock);
}

static const KvsReaderClass perf_class = {
  .next_segment = kvs_perf_next_segment,
  .decode = kvs_perf_decode,
  .finish_scan = finish_scan,
  .load_section = load_section,
  .clear = clear,
  .read_ahead = kvs_perf_read_ahead,
};

/* With --threads, the samples are in data.0, data.1 and so on, beside the header. */
static gboolean
add_thread_files (KvsPerf *self, const char *folder, KvsJob *job, GError **error)
{
  guint n_found = 0, n_missing = 0;

  for (guint i = 0; folder && i < KVS_MAX_CPUS; i++)
    {
      g_autofree char *path = g_strdup_printf ("%s/data.%u", folder, i);
      KvsSource *source;

      if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
        continue;
      source = kvs_source_open (path, job, error);
      if (!source)
        {
          g_prefix_error (error, "data.%u: ", i);
          return FALSE;
        }
      g_ptr_array_add (self->base.extra_sources, source);
      if (!kvs_perf_add_stream (
              self, &(KvsPerfStream){ .source = source, .start = 0, .end = source->size }, job,
              error))
        return FALSE;
      n_missing = i - n_found++;
    }
  if (n_missing > 0)
    kvs_notes_add_plural (self->base.recording->notes, KVS_NOTE_DAMAGE, n_missing,
                          "%u of the folder’s data files is missing.",
                          "%u of the folder’s data files are missing.", n_missing);
  return n_found > 0 || kvs_fail (error, KVS_ERROR_UNREADABLE,
                                  _ ("It is only the header of a “perf record --threads” folder. "
                                     "Open the whole folder."));
}

KvsReader *
kvs_perf_open (KvsSource *source, const char *folder, KvsJob *job, GError **error)
{
  KvsPerf *self =
      kvs_reader_new (sizeof *self, &perf_class, kvs_recording_new ("perf.data"), source);
  g_autoptr (KvsReader) reader = &self->base;
  gboolean is_folder;
  KvsPerfStream data;

  self->events = g_array_new (FALSE, FALSE, sizeof (KvsPerfEvent));
  self->ids = g_array_new (FALSE, FALSE, sizeof (KvsPerfId));
  self->streams = g_array_new (FALSE, FALSE, sizeof (KvsPerfStream));
  self->task_changes = g_array_new (FALSE, FALSE, sizeof (KvsTaskChange));
  self->build_ids = g_byte_array_new ();
  g_mutex_init (&self->lock);

  if (!kvs_perf_read_header (self, &data, error))
    return NULL;
  if (source->preview_size)
    data.end = MIN (data.end, data.start + source->preview_size);
  is_folder = self->features[KVS_FEATURE_DIR_FORMAT].offset > 0;
  if ((is_folder && !add_thread_files (self, folder, job, error)) ||
      !kvs_perf_add_stream (self, &data, job, error) ||
      !kvs_perf_detect_namespace (self, job, error))
    return NULL;
  kvs_perf_detect_sampling (self, job);
  reader->recording->variant = g_strconcat (is_folder       ? "folder"
                                            : self->is_pipe ? "pipe"
                                                            : "file",
                                            self->is_decompressed ? ", zstd" : "", NULL);
  return g_steal_pointer (&reader);
}

gboolean
kvs_reader_is_perf (const KvsReader *reader)
{
  return reader->klass == &perf_class;
}

const KvsPerfAttr *
kvs_perf_get_attr (const KvsReader *reader, guint index)
{
  const KvsPerf *self = (const KvsPerf *) reader;

  return index < self->events->len ? &g_array_index (self->events, KvsPerfEvent, index).attr : NULL;
}

GBytes *
kvs_perf_load_feature (const KvsReader *reader, guint feature)
{
  const KvsPerf *self = (const KvsPerf *) reader;

  if (feature == KVS_FEATURE_BUILD_ID && self->build_ids->len > 0)
    return g_bytes_new (self->build_ids->data, self->build_ids->len);
  return feature < KVS_N_FEATURES && self->features[feature].size > 0
             ? kvs_extent_load (reader->source, self->features[feature])
             : NULL;
}

const KvsTaskChange *
kvs_perf_get_task_changes (const KvsReader *reader, guint *n_changes)
{
  const KvsPerf *self = (const KvsPerf *) reader;

  *n_changes = self->task_changes->len;
  return (gconstpointer) self->task_changes->data;
}

guint
kvs_perf_get_aux_type (const KvsReader *reader)
{
  return ((const KvsPerf *) reader)->aux_type;
}
