#include "live/history.h"

#include "base/error.h"
#include "base/output.h"
#include "input/cutter.h"
#include "input/source.h"
#include "load/load-private.h"

#include <glib/gi18n.h>

#define COPY_SIZE (256 << 10)

struct _KvsHistory
{
  guint64 max_size;
  KvsCutter *cutter;
  guint64 middle; /* The first end of a piece in the second half of the file, or 0. */

  GMutex lock; /* It guards the rest, which only the adding thread changes. */
  KvsSource *file;
  /* Within a round of perf, some CPUs have been read and others not. An exit that ended on one of
   * the latter would seem unpaired. */
  guint64 shown_size;
  guint64 version;
  gboolean is_text;
};

struct _KvsExcerpt
{
  KvsSource *file; /* Only its descriptor counts, since the history may still be adding to it. */
  guint64 size;
  gboolean is_text;
};

KvsHistory *
kvs_history_new (guint64 max_size)
{
  KvsHistory *self = g_new0 (KvsHistory, 1);

  self->max_size = max_size;
  self->cutter = kvs_cutter_new ();
  g_mutex_init (&self->lock);
  return self;
}

void
kvs_history_free (KvsHistory *self)
{
  kvs_cutter_free (self->cutter);
  g_clear_pointer (&self->file, kvs_source_unref);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static gboolean
read_block (const KvsSource *file, guint64 offset, void *block, gsize *size, GError **error)
{
  *size = kvs_source_read (file, offset, block, COPY_SIZE);
  return *size > 0 || kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot read a temporary file: %s."),
                                g_strerror (file->read_errno));
}

/* Excerpts keep the old file. */
static gboolean
begin_file (KvsHistory *self, GError **error)
{
  GBytes *header = kvs_cutter_get_header (self->cutter);
  g_autoptr (KvsSource) file = kvs_source_new_temporary (error);
  g_autofree guint8 *block = g_malloc (COPY_SIZE);
  gsize size;

  if (!file || (header && !kvs_source_append (file, g_bytes_get_data (header, NULL),
                                              g_bytes_get_size (header), error)))
    return FALSE;
  for (guint64 offset = self->middle; self->file && offset < self->file->size; offset += size)
    if (!read_block (self->file, offset, block, &size, error) ||
        !kvs_source_append (file, block, size, error))
      return FALSE;

  g_mutex_lock (&self->lock);
  self->shown_size = self->file ? file->size : 0;
  g_clear_pointer (&self->file, kvs_source_unref);
  self->file = g_steal_pointer (&file);
  self->is_text = !header;
  g_mutex_unlock (&self->lock);
  self->middle = 0;
  return TRUE;
}

static void
show_all (KvsHistory *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  self->version += self->shown_size < self->file->size;
  self->shown_size = self->file->size;
}

static gboolean
add_piece (KvsHistory *self, const KvsPiece *piece, GError **error)
{
  GBytes *header = kvs_cutter_get_header (self->cutter);
  guint64 size;
  gboolean is_whole;

  if ((!self->file && !begin_file (self, error)) ||
      !kvs_source_append (self->file, piece->data, piece->size, error))
    return FALSE;
  size = self->file->size - (header ? g_bytes_get_size (header) : 0);
  /* A round that is too long for the history has to be cut. */
  is_whole =
      piece->ends_round || !header || self->file->size - self->shown_size > self->max_size / 4;
  if (!is_whole)
    return TRUE;
  show_all (self);
  if (self->middle && size > self->max_size)
    return begin_file (self, error);
  if (!self->middle && size > self->max_size / 2)
    self->middle = self->file->size;
  return TRUE;
}

gboolean
kvs_history_add (KvsHistory *self, const void *data, gsize size, GError **error)
{
  KvsPiece piece;

  if (size > 0)
    kvs_cutter_add (self->cutter, data, size);
  else
    kvs_cutter_end (self->cutter);
  do
    if (!kvs_cutter_next (self->cutter, &piece, error) ||
        (piece.size > 0 && !add_piece (self, &piece, error)))
      return FALSE;
  while (piece.size > 0);
  if (size == 0 && self->file)
    show_all (self);
  return size > 0 || self->file ||
         kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("It ended before its first event."));
}

guint64
kvs_history_get_version (KvsHistory *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);

  return self->version;
}

KvsExcerpt *
kvs_history_take_excerpt (KvsHistory *self)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&self->lock);
  KvsExcerpt *excerpt;

  if (self->version == 0)
    return NULL;
  excerpt = g_atomic_rc_box_new (KvsExcerpt);
  *excerpt = (KvsExcerpt){ .file = kvs_source_ref (self->file),
                           .size = self->shown_size,
                           .is_text = self->is_text };
  return excerpt;
}

KvsExcerpt *
kvs_excerpt_ref (KvsExcerpt *excerpt)
{
  return g_atomic_rc_box_acquire (excerpt);
}

static void
excerpt_clear (gpointer data)
{
  kvs_source_unref (((KvsExcerpt *) data)->file);
}

void
kvs_excerpt_unref (KvsExcerpt *excerpt)
{
  g_atomic_rc_box_release_full (excerpt, excerpt_clear);
}

gboolean
kvs_excerpt_is_text (const KvsExcerpt *excerpt)
{
  return excerpt->is_text;
}

KvsTrace *
kvs_excerpt_load (const KvsExcerpt *excerpt, const char *title, const KvsLoadOptions *options,
                  KvsJob *job, GError **error)
{
  const KvsOpenOptions open_options = { .tsc_khz = options->tsc_khz,
                                        .text_grammar = kvs_arch_get_text_grammar () };
  KvsReader *reader =
      kvs_reader_open_fd (excerpt->file->fd, excerpt->size, &open_options, job, error);

  if (reader)
    return kvs_read_to_end (title, reader, options, job, error);
  kvs_prefix_error_with_path (error, title);
  return NULL;
}

static gboolean
write_excerpt (GOutputStream *stream, gpointer user_data, GError **error)
{
  const KvsExcerpt *excerpt = user_data;
  KvsSource file = { .fd = excerpt->file->fd, .size = excerpt->size };
  g_autofree guint8 *block = g_malloc (COPY_SIZE);
  gsize size;

  for (guint64 offset = 0; offset < file.size; offset += size)
    if (!read_block (&file, offset, block, &size, error) ||
        !g_output_stream_write_all (stream, block, size, NULL, NULL, error))
      return FALSE;
  return TRUE;
}

gboolean
kvs_excerpt_save (const KvsExcerpt *excerpt, const char *path, GError **error)
{
  return kvs_write_file (path, write_excerpt, (gpointer) excerpt, error);
}
