/* Loads a whole file, which is the case in which the watermark goes straight to the end. */

#include "load/load-private.h"
#include "load/loader.h"

#include <glib/gi18n.h>

void
kvs_prefix_error_with_path (GError **error, const char *path)
{
  g_prefix_error (error, "%s: ", g_str_equal (path, "-") ? _ ("standard input") : path);
}

KvsReader *
kvs_open_for_load (const char *path, GBytes *bytes, const KvsLoadOptions *options, KvsJob *job,
                   GError **error)
{
  const KvsOpenOptions open_options = {
    .use_libtracecmd = options->use_libtracecmd,
    .tsc_khz = options->tsc_khz,
    .preview_size = options->preview_size,
    .text_grammar = kvs_arch_get_text_grammar (),
  };
  KvsReader *reader = bytes ? kvs_reader_open_bytes (bytes, &open_options, job, error)
                            : kvs_reader_open (path, &open_options, job, error);

  if (!reader)
    kvs_prefix_error_with_path (error, path);
  return reader;
}

/* The time up to which a preview has the events of every CPU. */
static gint64
find_preview_end (const KvsReader *reader)
{
  const KvsRecording *recording = kvs_reader_get_recording (reader);
  gint64 end = G_MAXINT64;
  guint n_segments;
  const KvsSegment *segments = kvs_reader_get_segments (reader, &n_segments);

  for (guint i = 0; i < n_segments; i++)
    if (segments[i].is_cut && segments[i].n_events > 0)
      end = MIN (end, segments[i].last_time);
  /* perf writes one CPU's buffer after another, so the end of what was read lacks some. */
  return end < G_MAXINT64
             ? end
             : recording->last_time - (recording->last_time - recording->first_time) / 4;
}

KvsTrace *
kvs_read_to_end (const char *path, KvsReader *reader, const KvsLoadOptions *options, KvsJob *job,
                 GError **error)
{
  g_autoptr (KvsLoader) loader = kvs_loader_new (path, reader, options, error);
  const gboolean is_read =
      loader && kvs_reader_scan (reader, kvs_loader_add_batch, loader, job, error);
  KvsTrace *trace = NULL;

  if (is_read && !options->preview_size)
    trace = kvs_loader_finish (loader, job, error);
  else if (is_read && kvs_loader_advance (loader, find_preview_end (reader), job, error))
    trace = kvs_loader_snapshot (loader, error);
  if (!trace)
    kvs_prefix_error_with_path (error, path);
  return trace;
}

static KvsTrace *
load (const char *path, GBytes *bytes, const KvsLoadOptions *given, KvsJob *job, GError **error)
{
  const KvsLoadOptions *options = given ? given : &(const KvsLoadOptions){ 0 };
  KvsReader *reader = kvs_open_for_load (path, bytes, options, job, error);

  return reader ? kvs_read_to_end (path, reader, options, job, error) : NULL;
}

KvsTrace *
kvs_trace_load (const char *path, const KvsLoadOptions *options, KvsJob *job, GError **error)
{
  return load (path, NULL, options, job, error);
}

KvsTrace *
kvs_trace_load_bytes (GBytes *bytes, const char *title, const KvsLoadOptions *options, KvsJob *job,
                      GError **error)
{
  return load (title, bytes, options, job, error);
}
