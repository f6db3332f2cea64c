/* Reads a perf pipe while it is being written. */

#include "input/perf/perf-private.h"

static gboolean
ignore_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  return TRUE;
}

static void
forget_task_changes (KvsPerf *self)
{
  for (guint i = 0; i < self->task_changes->len; i++)
    g_free (g_array_index (self->task_changes, KvsTaskChange, i).name);
  g_array_set_size (self->task_changes, 0);
}

KvsReader *
kvs_perf_open_stream (GBytes *header, const KvsPiece *first, GError **error)
{
  GByteArray *start = g_bytes_unref_to_array (g_bytes_ref (header));
  /* Only samples show whether perf ran in a PID namespace, and whether it kept every event. */
  g_autoptr (GBytes) bytes =
      g_byte_array_free_to_bytes (g_byte_array_append (start, first->data, first->size));
  g_autoptr (KvsReader) reader = kvs_reader_open_bytes (bytes, &(KvsOpenOptions){ 0 }, NULL, error);
  KvsRecording *recording;

  /* The scan takes the names of the tasks from the header. */
  if (!reader || !kvs_reader_scan (reader, ignore_batch, NULL, NULL, error))
    return NULL;
  forget_task_changes ((KvsPerf *) reader);
  recording = reader->recording;
  memset (recording->event_counts, 0, KVS_N_EVENT_TYPES * sizeof *recording->event_counts);
  recording->n_events = recording->n_lost = 0;
  g_array_set_size (recording->losses, 0);
  g_array_set_size (reader->segments, 0);
  return g_steal_pointer (&reader);
}

gboolean
kvs_perf_decode_piece (KvsReader *reader, const KvsSource *piece, KvsBatch *batch, GError **error)
{
  KvsPerf *self = (KvsPerf *) reader;
  const KvsPerfStream stream = { .source = piece, .end = piece->size };
  const KvsSegment segment = { .size = piece->size, .stream = self->streams->len };
  gboolean is_decoded;

  g_array_append_val (self->streams, stream);
  is_decoded = kvs_perf_decode (reader, &segment, batch, error);
  g_array_set_size (self->streams, segment.stream);
  batch->scratch->loaded = (KvsLoadedBytes){ 0 };
  self->n_lost_samples = 0;
  reader->klass->finish_scan (reader);
  forget_task_changes (self);
  return is_decoded;
}
