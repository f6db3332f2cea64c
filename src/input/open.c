/* Picks a reader by a file's content. */

#include "base/error.h"
#include "base/limits.h"
#include "input/perf/perf-private.h"
#include "input/text/text.h"
#include "input/tracedat/tracedat.h"
#include "input/tracing-data.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>

/* Nearly every text trace can be recognised from this many bytes. */
#define PROBE_SIZE (64 << 10)

static KvsReader *
open_text (const KvsSource *source, const KvsOpenOptions *options, KvsJob *job, GError **error)
{
  g_autoptr (GError) text_error = NULL;
  KvsReader *reader = kvs_text_open (source, options, job, &text_error);

  if (g_error_matches (text_error, KVS_ERROR, KVS_ERROR_UNREADABLE) &&
      source->size > KVS_MAX_PREAMBLE_SIZE)
    kvs_set_error (error, KVS_ERROR_LIMIT, _ ("%s A trace must begin within the limit of %d MiB."),
                   text_error->message, KVS_MAX_PREAMBLE_SIZE >> 20);
  else if (text_error)
    g_propagate_error (error, g_steal_pointer (&text_error));
  return reader;
}

/* A stream that is not a trace may never end, and its copy would fill the disk. */
static gboolean
check_start_of_stream (const KvsSource *start, gconstpointer options, GError **error)
{
  const KvsSource first_part = { .fd = start->fd, .size = PROBE_SIZE };
  guint8 head[KVS_TRACING_MAGIC_SIZE] = { 0 };
  g_autoptr (KvsReader) reader = NULL;

  kvs_source_read (start, 0, head, sizeof head);
  if (memcmp (head, KVS_TRACING_MAGIC, sizeof head) == 0 || kvs_perf_has_magic (head))
    return TRUE;
  reader = open_text (&first_part, options, NULL, NULL);
  if (!reader)
    reader = open_text (start, options, NULL, error);
  return reader != NULL;
}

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
                     source->compression_damaged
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
          _ ("It is not a trace.dat, and libtracecmd reads nothing else. Leave out --reader."));
      return NULL;
    }
  if (kvs_perf_has_magic (head))
    return kvs_perf_open (g_steal_pointer (&source), folder, job, error);
  if (source->preview_size)
    source->size = MIN (source->size, source->preview_size);
  return open_text (source, options, job, error);
}

/* Takes @file. */
static KvsReader *
open_source (KvsSource *file, const char *folder, const KvsOpenOptions *options, KvsJob *job,
             GError **error)
{
  g_autoptr (KvsSource) source = file;
  const char *compression = source->compression;
  gboolean compression_damaged = source->compression_damaged;
  guint64 size = source->size;
  KvsReader *reader = open_by_content (kvs_source_ref (source), folder, options, job, error);
  KvsRecording *recording;

  /* The reader took the unread bytes for damage, so its result or its error is wrong. */
  if (source->read_errno)
    {
      g_clear_pointer (&reader, kvs_reader_free);
      g_clear_error (error);
      kvs_fail_to_read (error, source->read_errno);
      return NULL;
    }
  if (!reader)
    {
      if (compression_damaged && size > 0)
        g_prefix_error (error, "%s ", _ ("The compressed file is truncated or damaged."));
      return NULL;
    }
  recording = reader->recording;
  if (compression_damaged)
    {
      g_autofree char *amount = g_format_size (size);

      kvs_notes_add (
          recording->notes, KVS_NOTE_DAMAGE,
          N_ ("The %s file is truncated or damaged: only the first %s could be unpacked."),
          compression, amount);
    }
  if (options->tsc_khz)
    recording->tsc_khz = options->tsc_khz;
  if (options->tsc_khz && recording->in_ticks)
    {
      reader->tsc_khz = options->tsc_khz;
      recording->in_ticks = FALSE;
    }
  else if (options->tsc_khz)
    kvs_notes_add (recording->notes, KVS_NOTE_INFO,
                   N_ ("The times in this file are nanoseconds already, so --tsc-khz converts only "
                       "the delays of timers."));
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
  source = kvs_source_open_checked (is_folder ? header_path : path, options->preview_size,
                                    check_start_of_stream, options, job, error);
  return source ? open_source (source, is_folder ? path : parent, options, job, error) : NULL;
}

KvsReader *
kvs_reader_open_bytes (GBytes *bytes, const KvsOpenOptions *options, KvsJob *job, GError **error)
{
  KvsSource *source = kvs_source_open_bytes (bytes, job, error);

  return source ? open_source (source, NULL, options, job, error) : NULL;
}

KvsReader *
kvs_reader_open_fd (int fd, guint64 size, const KvsOpenOptions *options, KvsJob *job,
                    GError **error)
{
  const int copy = fcntl (fd, F_DUPFD_CLOEXEC, 0);

  if (copy >= 0)
    return open_source (kvs_source_new (copy, size), NULL, options, job, error);
  kvs_fail_to_read (error, errno);
  return NULL;
}
