/* Picks a reader by a file's content. */

#include "base/error.h"
#include "input/perf/perf-private.h"
#include "input/text/text.h"
#include "input/tracedat/tracedat.h"
#include "input/tracing-data.h"

#include <glib/gi18n.h>

/* Takes @file. @folder is where the rest of a perf.data folder lies. */
static KvsReader *
open_by_content (KvsSource *file, const char *folder, const KvsOpenOptions *options, KvsJob *job,
                 GError **error)
{
  g_autoptr (KvsSource) source = file;
  guint8 head[KVS_TRACING_MAGIC_SIZE] = { 0 };

  if (kvs_source_read (source, 0, head, sizeof head) == 0)
    {
      kvs_set_error (error, KVS_ERROR_UNREADABLE,
                     source->packing_damaged
                         ? _ ("The compressed file is damaged, and nothing could be unpacked.")
                         : _ ("The file is empty."));
      return NULL;
    }
  if (memcmp (head, KVS_TRACING_MAGIC, MIN (sizeof head, source->size)) == 0)
    return kvs_tracedat_open (g_steal_pointer (&source), options->use_libtracecmd, job, error);
  if (options->use_libtracecmd)
    {
      kvs_set_error (
          error, KVS_ERROR_UNREADABLE,
          _ ("It is no trace.dat, and libtracecmd reads nothing else. Leave out --reader."));
      return NULL;
    }
  if (kvs_perf_has_magic (head))
    return kvs_perf_open (g_steal_pointer (&source), folder, job, error);
  return kvs_text_open (source, options, job, error);
}

static KvsReader *
open_source (KvsSource *source, const char *folder, const KvsOpenOptions *options, KvsJob *job,
             GError **error)
{
  const char *packing = source->packing;
  gboolean packing_damaged = source->packing_damaged;
  guint64 size = source->size;
  KvsReader *reader = open_by_content (source, folder, options, job, error);
  KvsRecording *recording;

  if (!reader)
    {
      if (packing_damaged && size > 0)
        g_prefix_error (error, "%s ", _ ("The compressed file is truncated or damaged."));
      return NULL;
    }
  recording = reader->recording;
  if (packing_damaged)
    {
      g_autofree char *amount = g_format_size (size);

      kvs_notes_add (
          recording->notes, KVS_NOTE_DAMAGE,
          N_ ("The %s file is truncated or damaged: only the first %s could be unpacked."), packing,
          amount);
    }
  if (options->tsc_khz && recording->in_ticks)
    {
      reader->tsc_khz = options->tsc_khz;
      recording->in_ticks = FALSE;
    }
  else if (options->tsc_khz)
    kvs_notes_add (recording->notes, KVS_NOTE_INFO,
                   N_ ("--tsc-khz is ignored: the times in this file are nanoseconds already."));
  if (recording->buffer_names->len == 0)
    g_ptr_array_add (recording->buffer_names, g_strdup (""));
  return reader;
}

KvsReader *
kvs_reader_open (const char *path, const KvsOpenOptions *options, KvsJob *job, GError **error)
{
  g_autofree char *header_path = g_build_filename (path, "data", NULL);
  g_autofree char *parent = g_path_get_dirname (path);
  gboolean is_folder = !g_str_equal (path, "-") && g_file_test (path, G_FILE_TEST_IS_DIR);
  KvsSource *source;

  if (is_folder && !g_file_test (header_path, G_FILE_TEST_IS_REGULAR))
    {
      kvs_set_error (error, KVS_ERROR_UNREADABLE,
                     _ ("It is a directory, and not one that “perf record --threads” wrote."));
      return NULL;
    }
  source = kvs_source_open (is_folder ? header_path : path, job, error);
  return source ? open_source (source, is_folder ? path : parent, options, job, error) : NULL;
}

KvsReader *
kvs_reader_open_bytes (GBytes *bytes, const KvsOpenOptions *options, KvsJob *job, GError **error)
{
  KvsSource *source = kvs_source_open_bytes (bytes, job, error);

  return source ? open_source (source, NULL, options, job, error) : NULL;
}
