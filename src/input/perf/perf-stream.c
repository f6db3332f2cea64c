/* Finds where the records of a perf.data begin and end. */

#include "base/compiler.h"
#include "input/decompress.h"
#include "input/perf/perf-private.h"

#include <glib/gi18n.h>
#include <zstd.h>

/* Types beyond these are damage; below them, later kernels and perfs have room to add more. */
#define KERNEL_TYPES_END 40
#define PERF_TYPES_END 112
/* After damage, reading resumes where this many plausible records follow one another. */
#define RECORDS_TO_RESUME 4
/* The highest level of “perf record -z” needs a window of this size. */
#define MAX_WINDOW_LOG 27

static inline gboolean
is_plausible (KvsPerfHeader header)
{
  if (header.type < KVS_PERF_ATTR)
    return header.type > 0 && header.type < KERNEL_TYPES_END &&
           header.size >= KVS_PERF_HEADER_SIZE && header.size % 4 == 0;
  return header.type < PERF_TYPES_END && header.size >= KVS_PERF_HEADER_SIZE;
}

/* Two kinds of record are followed by bytes that their size does not count. */
static inline guint64
get_payload_size (KvsPerfHeader header, const guint8 *record, gboolean big_endian)
{
  if (header.type == KVS_PERF_TRACING_DATA &&
      header.size >= KVS_PERF_HEADER_SIZE + sizeof (guint32))
    return kvs_load32 (record + KVS_PERF_HEADER_SIZE, big_endian);
  if (header.type == KVS_PERF_AUXTRACE && header.size >= KVS_PERF_HEADER_SIZE + sizeof (guint64))
    return kvs_load64 (record + KVS_PERF_HEADER_SIZE, big_endian);
  return 0;
}

KvsPerfIter *
kvs_perf_iter_new (const KvsPerf *self, const KvsPerfStream *stream)
{
  KvsPerfIter *iter = g_new (KvsPerfIter, 1);

  memset (iter, 0, offsetof (KvsPerfIter, data));
  iter->stream = *stream;
  iter->big_endian = self->big_endian;
  iter->next_offset = stream->start;
  return iter;
}

gboolean
kvs_perf_iter_next (KvsPerfIter *iter)
{
  guint64 room = iter->stream.end - iter->next_offset;
  guint64 payload_size;

  iter->offset = iter->next_offset;
  if (room < KVS_PERF_HEADER_SIZE || kvs_source_read (iter->stream.source, iter->offset, iter->data,
                                                      KVS_PERF_HEADER_SIZE) < KVS_PERF_HEADER_SIZE)
    return FALSE;
  iter->header = kvs_perf_load_header (iter->data, iter->big_endian);
  if (!is_plausible (iter->header) || iter->header.size > room ||
      kvs_source_read (iter->stream.source, iter->offset, iter->data, iter->header.size) <
          iter->header.size)
    return FALSE;
  payload_size = get_payload_size (iter->header, iter->data, iter->big_endian);
  iter->next_offset += iter->header.size + MIN (payload_size, room - iter->header.size);
  return TRUE;
}

KvsCursor
kvs_perf_iter_get_body (const KvsPerfIter *iter)
{
  return (KvsCursor){ .at = iter->data + KVS_PERF_HEADER_SIZE,
                      .left = iter->header.size - KVS_PERF_HEADER_SIZE,
                      .big_endian = iter->big_endian };
}

static gboolean
is_compressed (guint32 type)
{
  return type == KVS_PERF_COMPRESSED || type == KVS_PERF_COMPRESSED2;
}

static void
append_stream (KvsPerf *self, KvsPerfStream stream)
{
  g_array_append_val (self->streams, stream);
  self->base.data_size += stream.end - stream.start;
}

/* Passes over samples, which are nearly all records, and returns the offset of the last. */
KVS_HOT_INLINE gsize
skip_samples (const guint8 *data, gsize offset, gsize size, gboolean big_endian)
{
  const guint8 *record = data + offset, *previous = record;

  for (const guint8 *last = data + size - KVS_PERF_HEADER_SIZE; record <= last;)
    {
      const KvsPerfHeader header = kvs_perf_load_header (record, big_endian);

      /* Each header tells where the next is, so without this every one is a cache miss. */
      __builtin_prefetch (record + KVS_PERF_PREFETCH_DISTANCE);
      __builtin_prefetch (record + KVS_PERF_PREFETCH_DISTANCE + 64);
      if (G_UNLIKELY (header.type != PERF_RECORD_SAMPLE || !is_plausible (header)))
        break;
      previous = record;
      record += header.size;
    }
  return previous - data;
}

/* The size of the whole records at the start of @data. @payload_size is what follows the last. */
static gsize
measure_records (const guint8 *data, gsize size, gboolean big_endian, guint64 *payload_size)
{
  gsize offset = 0, previous = 0;

  while (offset + KVS_PERF_HEADER_SIZE <= size)
    {
      KvsPerfHeader header;

      offset = big_endian ? skip_samples (data, offset, size, TRUE)
                          : skip_samples (data, offset, size, FALSE);
      header = kvs_perf_load_header (data + offset, big_endian);
      /* Whatever overwrote this header probably began within the record before. */
      if (G_UNLIKELY (!is_plausible (header)))
        return previous;
      if (offset + header.size > size)
        break;
      previous = offset;
      offset += header.size;
      if (G_UNLIKELY (header.type >= KVS_PERF_ATTR) &&
          (*payload_size = get_payload_size (header, data + previous, big_endian)) > 0)
        break;
    }
  return offset;
}

/* perf's zstd has no checksum. Damage shows only as records that make no sense, some way into the
 * block that it hit, and all that follows may be a copy of it. Returns the size that is sound. */
static guint64
measure_sound_part (const KvsSource *decompressed, gboolean ends_in_damage, gboolean big_endian)
{
  g_autofree guint8 *data = g_malloc (MIN (decompressed->size + 1, KVS_SEGMENT_SIZE));
  g_autoptr (GArray) ends = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint64 offset = 0, payload_size = 0;
  gsize size, whole;

  do
    {
      size = kvs_source_read (decompressed, offset, data, KVS_SEGMENT_SIZE);
      g_array_append_val (ends, offset);
      whole = measure_records (data, size, big_endian, &payload_size);
      offset += whole;
    }
  while (whole > 0);

  /* A stream that was merely cut off ends in part of one good record. */
  if (!ends_in_damage &&
      (size < KVS_PERF_HEADER_SIZE || (is_plausible (kvs_perf_load_header (data, big_endian)) &&
                                       kvs_perf_load_header (data, big_endian).size > size)))
    return decompressed->size;
  while (ends->len > 1 &&
         g_array_index (ends, guint64, ends->len - 1) + ZSTD_BLOCKSIZE_MAX > offset)
    g_array_set_size (ends, ends->len - 1);
  return g_array_index (ends, guint64, ends->len - 1);
}

/* The compressed records are one zstd stream, which can only be decompressed from its start. */
static gboolean
decompress_stream (KvsPerf *self, KvsPerfIter *iter, KvsJob *job, GError **error)
{
  g_autoptr (KvsDecompressor) decompressor = kvs_decompressor_new ("zstd", MAX_WINDOW_LOG, error);
  KvsSource *decompressed;
  gboolean ends_in_damage;
  guint64 sound_size;

  if (!decompressor)
    return FALSE;
  kvs_job_begin (job, _ ("Unpacking"), iter->stream.end - iter->offset);
  do
    {
      KvsCursor body = kvs_perf_iter_get_body (iter);
      guint64 size =
          iter->header.type == KVS_PERF_COMPRESSED2 ? kvs_cursor_u64 (&body) : G_MAXUINT64;

      if (!kvs_job_check (job, error) ||
          (is_compressed (iter->header.type) &&
           !kvs_decompressor_feed (decompressor, body.at, MIN (size, body.left), error)))
        return FALSE;
      kvs_job_advance (job, iter->header.size);
    }
  while (kvs_perf_iter_next (iter));

  decompressed = kvs_decompressor_finish (decompressor, FALSE);
  g_ptr_array_add (self->base.extra_sources, decompressed);
  ends_in_damage = decompressed->compression_damaged || !is_plausible (iter->header);
  sound_size = measure_sound_part (decompressed, ends_in_damage, self->big_endian);
  append_stream (self, (KvsPerfStream){ .source = decompressed, .start = 0, .end = sound_size });
  self->is_decompressed = TRUE;
  if (ends_in_damage || sound_size < decompressed->size || iter->offset < iter->stream.end)
    {
      g_autofree char *amount = g_format_size (sound_size);

      self->is_cut = TRUE;
      kvs_notes_add (
          self->base.recording->notes, KVS_NOTE_DAMAGE,
          N_ ("The %s file is truncated or damaged: only the first %s could be unpacked."),
          "perf.data", amount);
    }
  return TRUE;
}

gboolean
kvs_perf_add_stream (KvsPerf *self, const KvsPerfStream *stream, KvsJob *job, GError **error)
{
  g_autofree KvsPerfIter *iter = kvs_perf_iter_new (self, stream);

  append_stream (self, *stream);
  while (kvs_perf_iter_next (iter) && iter->header.type != PERF_RECORD_SAMPLE)
    if (is_compressed (iter->header.type))
      return decompress_stream (self, iter, job, error);
  return TRUE;
}

static gboolean
can_resume_at (const guint8 *data, gsize size, gboolean is_end_of_stream, gboolean big_endian)
{
  gsize offset = 0;

  for (guint i = 0; i < RECORDS_TO_RESUME; i++)
    {
      KvsPerfHeader header;

      if (offset + KVS_PERF_HEADER_SIZE > size)
        return is_end_of_stream && offset == size && i > 0;
      header = kvs_perf_load_header (data + offset, big_endian);
      if (!is_plausible (header) || (i == 0 && header.type != PERF_RECORD_SAMPLE))
        return FALSE;
      offset += header.size;
    }
  return TRUE;
}

/* Returns how many bytes to skip of @data, which begins with damage. */
static gsize
measure_damage (const guint8 *data, gsize size, gboolean is_end_of_stream, gboolean big_endian)
{
  gsize limit = is_end_of_stream ? size : size / 2;

  for (gsize offset = 4; offset < limit; offset += 4)
    if (can_resume_at (data + offset, size - offset, is_end_of_stream, big_endian))
      return offset;
  return limit;
}

/* Where a segment begins is known only once all earlier ones are measured, but each falls short of
 * the full size by less than a record. */
void
kvs_perf_read_ahead (KvsReader *reader, guint number, KvsBatch *batch)
{
  KvsPerf *self = (KvsPerf *) reader;
  const KvsPerfStream *stream = self->likely_stream;
  guint64 lead = (guint64) (number - self->n_found_segments) * 2 * self->most_shortfall;
  guint64 offset = self->likely_origin + (guint64) number * KVS_SEGMENT_SIZE;
  gsize size;

  if (!stream || offset >= stream->end)
    return;
  lead = MIN (lead, MIN (offset, KVS_SEGMENT_SIZE));
  size = lead + MIN (stream->end - offset, KVS_SEGMENT_SIZE);
  kvs_batch_load (batch, stream->source, offset - lead, &size);
}

static void
update_guess (KvsPerf *self, const KvsPerfStream *stream, const KvsSegment *segment)
{
  guint n_found = self->base.segments->len + 1;

  if (self->next_offset < stream->end && segment->stream != KVS_PERF_DAMAGE_STREAM)
    self->most_shortfall = MAX (self->most_shortfall * 63 / 64, KVS_SEGMENT_SIZE - segment->size);
  self->likely_origin = self->next_offset - (guint64) n_found * KVS_SEGMENT_SIZE;
  self->likely_stream = stream;
  self->n_found_segments = n_found;
}

void
kvs_perf_rewind (KvsPerf *self)
{
  self->next_stream = 0;
  self->next_offset = 0;
  self->likely_stream = NULL;
  self->n_found_segments = 0;
}

gboolean
kvs_perf_next_segment (KvsReader *reader, KvsSegment *segment, KvsBatch *batch)
{
  KvsPerf *self = (KvsPerf *) reader;
  const KvsPerfStream *stream;
  const guint8 *data;
  guint64 payload_size = 0, room;
  gsize wanted, size;

  for (;; self->next_stream++, self->next_offset = 0)
    {
      if (self->next_stream >= self->streams->len)
        {
          /* An empty stretch of damage closes a recording whose end is missing. */
          segment->stream = KVS_PERF_DAMAGE_STREAM;
          return self->is_cut && self->next_stream++ == self->streams->len;
        }
      stream = &g_array_index (self->streams, KvsPerfStream, self->next_stream);
      self->next_offset = MAX (self->next_offset, stream->start);
      if (self->next_offset < stream->end)
        break;
    }

  room = stream->end - self->next_offset;
  size = wanted = MIN (room, KVS_SEGMENT_SIZE);
  data = kvs_batch_load (batch, stream->source, self->next_offset, &size);
  *segment = (KvsSegment){ .offset = self->next_offset,
                           .stream = self->next_stream,
                           .size = measure_records (data, size, self->big_endian, &payload_size) };
  if (segment->size == 0 || payload_size > room - segment->size)
    {
      segment->stream = KVS_PERF_DAMAGE_STREAM;
      segment->size =
          size < wanted
              ? MIN (room, G_MAXUINT32)
              : MAX (segment->size, measure_damage (data, size, size == room, self->big_endian));
      payload_size = 0;
    }
  self->next_offset += segment->size + payload_size;
  update_guess (self, stream, segment);
  return TRUE;
}
