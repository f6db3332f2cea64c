/* The parallel scan that all formats share. */

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"
#include "input/reader-private.h"
#include "input/record-counter.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <stdatomic.h>

typedef struct
{
  KvsReader *reader;
  KvsBatchFunc func;
  gpointer user_data;
  KvsJob *job;
  KvsTurns turns; /* Guards next_segment () and the reader's segments. */
  KvsRecordCounter *counters[KVS_MAX_WORKERS];
  _Atomic guint64 damaged_bytes;
  _Atomic gboolean failed;
} Scan;

gpointer
kvs_reader_new (gsize size, const KvsReaderClass *klass, KvsRecording *recording, KvsSource *source)
{
  KvsReader *reader = g_malloc0 (size);

  reader->klass = klass;
  reader->recording = recording;
  reader->source = source;
  reader->extra_sources = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_source_unref);
  reader->segments = g_array_new (FALSE, FALSE, sizeof (KvsSegment));
  return reader;
}

void
kvs_reader_free (KvsReader *reader)
{
  reader->klass->clear (reader);
  kvs_clock_map_clear (&reader->clock_map);
  g_array_unref (reader->segments);
  g_ptr_array_unref (reader->extra_sources);
  kvs_source_unref (reader->source);
  kvs_recording_free (reader->recording);
  g_free (reader);
}

int
kvs_reader_get_read_errno (const KvsReader *reader)
{
  int code = reader->source->read_errno;

  for (guint i = 0; i < reader->extra_sources->len && code == 0; i++)
    code = ((const KvsSource *) reader->extra_sources->pdata[i])->read_errno;
  return code;
}

gboolean
kvs_fail_to_read (GError **error, int read_errno)
{
  return kvs_fail (error, KVS_ERROR_UNREADABLE, _ ("Cannot read it: %s."), g_strerror (read_errno));
}

KvsRecording *
kvs_reader_get_recording (const KvsReader *reader)
{
  return reader->recording;
}

const KvsSegment *
kvs_reader_get_segments (const KvsReader *reader, guint *n_segments)
{
  *n_segments = reader->segments->len;
  return (gconstpointer) reader->segments->data;
}

GBytes *
kvs_reader_load_section (KvsReader *reader, KvsSection section)
{
  return reader->klass->load_section ? reader->klass->load_section (reader, section) : NULL;
}

gboolean
kvs_reader_has_ticks (const KvsReader *reader)
{
  return reader->recording->in_ticks || reader->tsc_khz;
}

void
kvs_reader_set_clock_map (KvsReader *reader, KvsClockMap map)
{
  reader->clock_map = map;
  if (!map.host.multiplier)
    return;
  reader->recording->in_ticks = FALSE;
  reader->tsc_khz = 0;
}

static void
convert_ticks (KvsBatch *batch, gint64 khz)
{
  const gint64 ns_per_ms = 1000000;

  for (guint i = 0; i < batch->n_records; i++)
    {
      gint64 ticks = batch->records[i].time;
      gint64 ms = CLAMP (ticks / khz, -KVS_MAX_TIME / ns_per_ms + 1, KVS_MAX_TIME / ns_per_ms - 1);

      batch->records[i].time = ms * ns_per_ms + ticks % khz * ns_per_ms / khz;
    }
}

static gboolean
decode (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch, GError **error)
{
  gboolean decoded;

  batch->buffer = segment->buffer;
  batch->n_records = 0;
  kvs_batch_reserve (batch, 0);
  decoded = reader->klass->decode (reader, segment, batch, error);
  batch->scratch->loaded = (KvsLoadedBytes){ 0 };
  for (guint i = 0; reader->clock_map.cpus && i < batch->n_records; i++)
    if (batch->records[i].type != KVS_RECORD_LOST)
      batch->records[i].time =
          kvs_clock_map_apply (&reader->clock_map, batch->records[i].cpu, batch->records[i].time);
  if (reader->tsc_khz)
    convert_ticks (batch, (gint64) reader->tsc_khz);
  return decoded;
}

gboolean
kvs_reader_read_segment (KvsReader *reader, guint segment, KvsBatch *batch, GError **error)
{
  const KvsSegment *known = &g_array_index (reader->segments, KvsSegment, segment);
  guint n_in_place = 0;

  batch->segment = segment;
  if (!decode (reader, known, batch, error))
    return FALSE;
  for (const KvsRecord *record = batch->records; record < batch->records + batch->n_records;
       record++)
    {
      if (!kvs_record_is_event (record))
        continue;
      if (record->time < known->first_time || record->time > known->last_time)
        {
          n_in_place = G_MAXUINT;
          break;
        }
      n_in_place++;
    }
  if (n_in_place == known->n_events)
    return TRUE;
  if (kvs_reader_get_read_errno (reader))
    return kvs_fail_to_read (error, kvs_reader_get_read_errno (reader));
  return kvs_fail (error, KVS_ERROR_UNREADABLE,
                   _ ("The file has changed since it was opened. Open it again."));
}

/* Stores the segment that @batch held, if any, and claims another. */
static gboolean
exchange_segment (Scan *scan, KvsBatch *batch, KvsSegment *segment, gboolean holds_one)
{
  KvsReader *reader = scan->reader;
  guint turn = kvs_turns_take (&scan->turns);
  gboolean has_next;

  if (reader->klass->read_ahead)
    reader->klass->read_ahead (reader, turn, batch);
  kvs_turns_wait (&scan->turns, turn);
  if (holds_one)
    g_array_index (reader->segments, KvsSegment, batch->segment) = *segment;
  *segment = (KvsSegment){ 0 };
  has_next = !scan->failed && reader->klass->next_segment (reader, segment, batch);
  batch->segment = reader->segments->len;
  if (has_next)
    g_array_append_val (reader->segments, *segment);
  kvs_turns_pass (&scan->turns);
  return has_next;
}

static gboolean
scan_segments (guint worker, gsize item, gpointer user_data, GError **error)
{
  Scan *scan = user_data;
  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  KvsSegment segment;

  batch->scratch->is_first_pass = TRUE;
  for (gboolean holds_one = FALSE; exchange_segment (scan, batch, &segment, holds_one);
       holds_one = TRUE)
    {
      if (!kvs_job_check (scan->job, error) || !decode (scan->reader, &segment, batch, error) ||
          !scan->func (worker, batch, scan->user_data, error))
        {
          scan->failed = TRUE;
          return FALSE;
        }
      kvs_record_counter_add (scan->counters[worker], batch, &segment);
      kvs_job_advance (scan->job, segment.size);
    }
  scan->damaged_bytes += batch->scratch->damaged_bytes;
  return TRUE;
}

static void
find_time_range (KvsReader *reader)
{
  KvsRecording *recording = reader->recording;
  gboolean is_first = TRUE;

  for (guint i = 0; i < reader->segments->len; i++)
    {
      const KvsSegment *segment = &g_array_index (reader->segments, KvsSegment, i);

      if (segment->n_events == 0)
        continue;
      recording->first_time =
          is_first ? segment->first_time : MIN (recording->first_time, segment->first_time);
      recording->last_time =
          is_first ? segment->last_time : MAX (recording->last_time, segment->last_time);
      is_first = FALSE;
    }
}

static void
note_damage (KvsReader *reader, guint64 damaged_bytes, guint64 n_formatless)
{
  KvsRecording *recording = reader->recording;
  guint64 whole = reader->data_size + reader->missing_bytes;
  int read_errno = kvs_reader_get_read_errno (reader);

  if (reader->missing_bytes)
    kvs_notes_add (
        recording->notes, KVS_NOTE_DAMAGE,
        N_ ("The file is truncated: %" PRIu64 " of its %" PRIu64 " bytes of events are missing."),
        reader->missing_bytes, whole);
  if (damaged_bytes && read_errno)
    kvs_notes_add (recording->notes, KVS_NOTE_DAMAGE,
                   N_ ("Reading the file failed (%s): %" PRIu64 " of its %" PRIu64
                       " bytes of events are missing. Exits that cross the gap are not timed."),
                   g_strerror (read_errno), MIN (damaged_bytes, whole), whole);
  else if (damaged_bytes)
    kvs_notes_add (
        recording->notes, KVS_NOTE_DAMAGE,
        N_ ("The file is damaged: %" PRIu64 " of its %" PRIu64
            " bytes of events could not be read. Exits that cross the damage are not timed."),
        MIN (damaged_bytes, whole), whole);

  if (n_formatless)
    kvs_notes_add_plural (
        recording->notes, KVS_NOTE_DAMAGE, n_formatless,
        "%" PRIu64 " event cannot be read, because its format is missing from the file or damaged.",
        "%" PRIu64
        " events cannot be read, because their formats are missing from the file or damaged.",
        n_formatless);
}

gboolean
kvs_reader_scan (KvsReader *reader, KvsBatchFunc func, gpointer user_data, KvsJob *job,
                 GError **error)
{
  Scan scan = { .reader = reader, .func = func, .user_data = user_data, .job = job };
  guint n_workers = kvs_worker_count ();
  gboolean scanned;

  for (guint i = 0; i < n_workers; i++)
    scan.counters[i] = kvs_record_counter_new ();

  kvs_job_begin (job, _ ("Reading events"), reader->data_size);
  scanned = kvs_parallel_for (MIN (n_workers, reader->data_size / KVS_SEGMENT_SIZE + 1),
                              scan_segments, &scan, job, error);
  if (scanned)
    {
      guint64 n_formatless =
          kvs_record_counter_finish (scan.counters, n_workers, reader->recording);

      find_time_range (reader);
      if (reader->klass->finish_scan)
        reader->klass->finish_scan (reader);
      note_damage (reader, scan.damaged_bytes, n_formatless);
    }

  for (guint i = 0; i < n_workers; i++)
    kvs_record_counter_free (scan.counters[i]);
  return scanned;
}
