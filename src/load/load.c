/* Loads a whole file, which is the case in which the watermark goes straight to the end. */

#include "load/loader.h"

#include <glib/gi18n.h>

static KvsTrace *
read_to_end (const char *path, KvsReader *reader, const KvsLoadOptions *options, KvsJob *job,
             GError **error)
{
  g_autoptr (KvsLoader) loader = kvs_loader_new (path, reader, options, error);

  if (!loader || !kvs_reader_scan (reader, kvs_loader_add_batch, loader, job, error))
    return NULL;
  return kvs_loader_finish (loader, job, error);
}

static KvsTrace *
load (const char *path, GBytes *bytes, const KvsLoadOptions *given, KvsJob *job, GError **error)
{
  const KvsLoadOptions *options = given ? given : &(const KvsLoadOptions){ 0 };
  const KvsOpenOptions open_options = {
    .use_libtracecmd = options->use_libtracecmd,
    .tsc_khz = options->tsc_khz,
    .text_grammar = kvs_arch_get_text_grammar (),
  };
  KvsReader *reader = bytes ? kvs_reader_open_bytes (bytes, &open_options, job, error)
                            : kvs_reader_open (path, &open_options, job, error);
  KvsTrace *trace = reader ? read_to_end (path, reader, options, job, error) : NULL;

  if (!trace)
    g_prefix_error (error, "%s: ", g_str_equal (path, "-") ? _ ("standard input") : path);
  return trace;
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
