#include "live/feed.h"

#include "base/error.h"
#include "base/limits.h"
#include "input/stream.h"
#include "live/follower.h"
#include "load/load-private.h"

#include <glib/gi18n.h>

struct _KvsFeed
{
  char *path;
  KvsContents contents;
  gint64 length;
  KvsFollower *follower;
  KvsReader *reader; /* The follower owns it. */
  gboolean is_drained;

  /* A stream has these. */
  KvsCutter *cutter;
  KvsStreamDecoder *decoder;
  gboolean has_ended;
  gboolean was_interrupted;

  /* A file has these. */
  GArray *order; /* The guint numbers of its segments, by their first time. */
  guint n_read;
  KvsBatch *batch;
};

KvsFeed *
kvs_feed_new (const char *path, KvsContents contents, gint64 length)
{
  KvsFeed *self = g_new (KvsFeed, 1);

  *self = (KvsFeed){
    .path = g_strdup (path), .contents = contents, .length = length, .cutter = kvs_cutter_new ()
  };
  return self;
}

void
kvs_feed_free (KvsFeed *self)
{
  g_clear_pointer (&self->decoder, kvs_stream_decoder_free);
  g_clear_pointer (&self->follower, kvs_follower_free);
  g_clear_pointer (&self->order, g_array_unref);
  g_clear_pointer (&self->batch, kvs_batch_free);
  kvs_cutter_free (self->cutter);
  g_free (self->path);
  g_free (self);
}

void
kvs_feed_add_bytes (KvsFeed *self, const void *data, gsize size)
{
  kvs_cutter_add (self->cutter, data, size);
}

void
kvs_feed_end (KvsFeed *self, gboolean was_interrupted)
{
  kvs_cutter_end (self->cutter);
  self->has_ended = TRUE;
  self->was_interrupted = was_interrupted;
  self->is_drained |= was_interrupted && !self->follower;
}

const KvsRecording *
kvs_feed_get_recording (const KvsFeed *self)
{
  return self->follower ? kvs_reader_get_recording (self->reader) : NULL;
}

static gboolean
follow (KvsFeed *self, gboolean schema_grows, GError **error)
{
  self->follower = kvs_follower_new (self->path, self->reader, schema_grows, self->contents,
                                     self->length, error);
  return self->follower != NULL;
}

static gboolean
check_clock (const KvsFeed *self, GError **error)
{
  const KvsRecording *recording = kvs_reader_get_recording (self->reader);

  if (recording->time_resolution == 0)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("Its events have no times."));
  return !recording->in_ticks ||
         kvs_fail (error, KVS_ERROR_UNREADABLE,
                   _ ("Its clock counts ticks, so it has no seconds. Record with a clock such as "
                      "mono, or open it as a file with --tsc-khz."));
}

static gboolean
ignore_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  return TRUE;
}

static int
compare_segments (gconstpointer a, gconstpointer b, gpointer segments)
{
  const gint64 left = ((const KvsSegment *) segments)[*(const guint *) a].first_time,
               right = ((const KvsSegment *) segments)[*(const guint *) b].first_time;

  return (left > right) - (left < right);
}

KvsFeed *
kvs_feed_open_file (const char *path, const KvsLoadOptions *options, gint64 length, KvsJob *job,
                    GError **error)
{
  g_autoptr (KvsFeed) self = kvs_feed_new (path, KVS_CONTENT_ALL & ~options->left_out, length);
  const KvsSegment *segments;
  guint n_segments;

  if (!(self->reader = kvs_open_for_load (path, NULL, options, job, error)))
    return NULL;
  /* The scan finds the times of the segments, and all the losses. */
  if (!follow (self, FALSE, error) ||
      !kvs_reader_scan (self->reader, ignore_batch, NULL, job, error) || !check_clock (self, error))
    {
      kvs_prefix_error_with_path (error, path);
      return NULL;
    }
  segments = kvs_reader_get_segments (self->reader, &n_segments);
  self->batch = kvs_batch_new ();
  self->order = g_array_new (FALSE, FALSE, sizeof (guint));
  for (guint i = 0; i < n_segments; i++)
    g_array_append_val (self->order, i);
  g_array_sort_with_data (self->order, compare_segments, (gpointer) segments);
  return g_steal_pointer (&self);
}

static void
drain (KvsFeed *self)
{
  kvs_follower_end (self->follower);
  self->is_drained = TRUE;
}

static gboolean
read_segment (KvsFeed *self, GError **error)
{
  guint n_segments, number;
  const KvsSegment *segments = kvs_reader_get_segments (self->reader, &n_segments);

  if (self->n_read == n_segments)
    {
      drain (self);
      return TRUE;
    }
  number = g_array_index (self->order, guint, self->n_read++);
  return kvs_reader_read_segment (self->reader, number, self->batch, error) &&
         kvs_follower_add (
             self->follower, self->batch,
             segments[g_array_index (self->order, guint, MIN (self->n_read, n_segments - 1))]
                 .first_time,
             error);
}

static gboolean
read_piece (KvsFeed *self, gboolean *needs_bytes, GError **error)
{
  const KvsBatch *batch;
  KvsPiece piece;

  if (!kvs_cutter_next (self->cutter, &piece, error))
    return FALSE;
  *needs_bytes = piece.size == 0 && !self->has_ended;
  if (*needs_bytes)
    return TRUE;
  if (!self->decoder)
    {
      GBytes *header = kvs_cutter_get_header (self->cutter);

      self->decoder = kvs_stream_decoder_new (header, &piece, kvs_arch_get_text_grammar (),
                                              &self->reader, error);
      if (!self->decoder || !follow (self, !header, error))
        return FALSE;
    }
  if (piece.size == 0)
    {
      drain (self);
      return kvs_stream_decoder_finish (
          self->decoder, self->was_interrupted ? 0 : kvs_cutter_count_rest (self->cutter), error);
    }
  batch = kvs_stream_decoder_decode (self->decoder, &piece, error);
  return batch && check_clock (self, error) &&
         kvs_follower_add (self->follower, batch, kvs_stream_decoder_get_watermark (self->decoder),
                           error);
}

static gboolean
find_next (KvsFeed *self, KvsInterval **interval, GError **error)
{
  for (gboolean needs_bytes = FALSE; !needs_bytes;)
    {
      if (self->follower && !kvs_follower_next (self->follower, interval, error))
        return FALSE;
      if (*interval || self->is_drained)
        break;
      if (!(self->order ? read_segment (self, error) : read_piece (self, &needs_bytes, error)))
        return FALSE;
    }
  return TRUE;
}

gboolean
kvs_feed_next (KvsFeed *self, KvsInterval **interval, GError **error)
{
  *interval = NULL;
  if (find_next (self, interval, error))
    return TRUE;
  kvs_prefix_error_with_path (error, self->path);
  return FALSE;
}
