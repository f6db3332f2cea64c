#include "base/output.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <stdlib.h>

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

/* g_file_replace () would truncate the old file where it cannot make a temporary one. */
static gboolean
write_and_rename (const char *path, const GStatBuf *old, KvsWriteFunc func, gpointer user_data,
                  GError **error)
{
  g_autofree char *folder = g_path_get_dirname (path);
  g_autofree char *temporary = g_build_filename (folder, ".kvmscope-XXXXXX", NULL);
  g_autoptr (GOutputStream) stream = NULL;
  gboolean written;
  int fd;

  if (old && g_access (path, W_OK) != 0)
    return fail_with_errno (error);
  fd = g_mkstemp_full (temporary, O_WRONLY | O_CLOEXEC, 0666);
  if (fd < 0)
    return fail_with_errno (error);
  stream = g_unix_output_stream_new (fd, TRUE);
  if (old)
    fchmod (fd, old->st_mode & 0777);

  written = func (stream, user_data, error);
  if (written && (fsync (fd) != 0 || g_rename (temporary, path) != 0))
    written = fail_with_errno (error);
  if (!written)
    g_unlink (temporary);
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
    written =
        write_and_rename (target ? target : path, exists ? &old : NULL, func, user_data, error);
  if (!written)
    g_prefix_error (error, _ ("Cannot write %s: "), path);
  return written;
}

gboolean
kvs_is_same_file (const char *path, const char *other_path)
{
  GStatBuf one, other;

  return g_stat (path, &one) == 0 && g_stat (other_path, &other) == 0 &&
         one.st_dev == other.st_dev && one.st_ino == other.st_ino;
}
