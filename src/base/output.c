#include "base/output.h"

#include "base/error.h"
#include "base/temporary-name.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>

#define OPEN_FILES "/proc/self/fd"

static gboolean
fail_with_errno (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_IO_ERROR, g_io_error_from_errno (code), g_strerror (code));
  return FALSE;
}

static gboolean
write_directly (const char *path, KvsWriteFunc func, gpointer user_data, GError **error)
{
  int fd = open (path, O_WRONLY | O_CLOEXEC);
  g_autoptr (GOutputStream) stream = NULL;

  if (fd < 0)
    return fail_with_errno (error);
  stream = g_unix_output_stream_new (fd, TRUE);
  return func (stream, user_data, error) && g_output_stream_close (stream, NULL, error);
}

/* A file without a name goes away however the process ends. Returns -1 where the file system has no
 * such files, or where /proc, through which it gets its name, is not mounted. */
static int
open_unnamed (const char *folder)
{
  return g_access (OPEN_FILES, X_OK) == 0 ? open (folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666)
                                          : -1;
}

static gboolean
link_unnamed (int fd, const char *path)
{
  g_autofree char *open_file = g_strdup_printf (OPEN_FILES "/%d", fd);

  return linkat (AT_FDCWD, open_file, AT_FDCWD, path, AT_SYMLINK_FOLLOW) == 0;
}

static gboolean
write_to_disk (int fd, const GStatBuf *old, KvsWriteFunc func, gpointer user_data, GError **error)
{
  g_autoptr (GOutputStream) stream = g_unix_output_stream_new (fd, FALSE);

  if (old)
    fchmod (fd, old->st_mode & 0777);
  return func (stream, user_data, error) && (fsync (fd) == 0 || fail_with_errno (error));
}

static gboolean
write_unnamed (int fd, const char *path, const GStatBuf *old, KvsWriteFunc func, gpointer user_data,
               GError **error)
{
  g_autoptr (KvsTemporaryName) temporary = NULL;

  if (!write_to_disk (fd, old, func, user_data, error))
    return FALSE;
  if (link_unnamed (fd, path))
    return TRUE;
  /* A link cannot replace a file. */
  temporary = kvs_temporary_name_new (path);
  return (link_unnamed (fd, temporary->path) && g_rename (temporary->path, path) == 0) ||
         fail_with_errno (error);
}

static gboolean
write_named (const char *path, const GStatBuf *old, KvsWriteFunc func, gpointer user_data,
             GError **error)
{
  g_autoptr (KvsTemporaryName) temporary = kvs_temporary_name_new (path);
  int fd = open (temporary->path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
  gboolean written;

  if (fd < 0)
    return fail_with_errno (error);
  written = write_to_disk (fd, old, func, user_data, error);
  close (fd);
  return written && (g_rename (temporary->path, path) == 0 || fail_with_errno (error));
}

/* g_file_replace () would truncate the old file where it cannot make a temporary one. */
static gboolean
replace (const char *path, const GStatBuf *old, KvsWriteFunc func, gpointer user_data,
         GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  gboolean written;
  int fd;

  if (old && g_access (path, W_OK) != 0)
    return fail_with_errno (error);
  fd = open_unnamed (folder);
  if (fd < 0)
    return write_named (path, old, func, user_data, error);
  written = write_unnamed (fd, path, old, func, user_data, error);
  close (fd);
  return written;
}

gboolean
kvs_write_file (const char *path, KvsWriteFunc func, gpointer user_data, GError **error)
{
  g_autofree char *target = realpath (path, NULL);
  GStatBuf old;
  gboolean exists = g_stat (path, &old) == 0;
  gboolean written;

  if (exists && !S_ISREG (old.st_mode))
    written = write_directly (path, func, user_data, error);
  else
    written = replace (target ? target : path, exists ? &old : NULL, func, user_data, error);
  if (!written)
    g_prefix_error (error, _ ("Cannot write %s: "), path);
  return written;
}

/* "-" stands for @standard_fd. */
static gboolean
get_status (const char *path, int standard_fd, GStatBuf *status)
{
  return (g_str_equal (path, "-") ? fstat (standard_fd, status) : g_stat (path, status)) == 0;
}

static gboolean
is_same_file (const char *input_path, const GStatBuf *output)
{
  GStatBuf input;

  return get_status (input_path, STDIN_FILENO, &input) && input.st_dev == output->st_dev &&
         input.st_ino == output->st_ino;
}

/* “perf record --threads” writes a folder that holds data, data.0, data.1 and so on. */
static gboolean
is_in_perf_folder (const char *folder_path, const GStatBuf *output)
{
  g_autoptr (GDir) folder = g_dir_open (folder_path, 0, NULL);
  const char *name;

  while (folder && (name = g_dir_read_name (folder)))
    {
      g_autofree char *path = g_build_filename (folder_path, name, NULL);

      if (g_regex_match_simple ("^data(\\.[0-9]+)?$", name, G_REGEX_RAW, 0) &&
          is_same_file (path, output))
        return TRUE;
    }
  return FALSE;
}

gboolean
kvs_check_output_is_not_trace (const char *output_path, const char *trace_path, GError **error)
{
  GStatBuf output;

  /* A terminal or a socket may well be both the input and the output. */
  if (!get_status (output_path, STDOUT_FILENO, &output) || !S_ISREG (output.st_mode) ||
      (!is_same_file (trace_path, &output) && !is_in_perf_folder (trace_path, &output)))
    return TRUE;
  return kvs_fail (error, KVS_ERROR_USAGE, _ ("%s is the trace itself. Choose another name."),
                   g_str_equal (output_path, "-") ? _ ("Standard output") : output_path);
}
