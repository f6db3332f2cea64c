#include "input/source.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/spill.h"
#include "input/decompress.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <poll.h>
#include <sys/mman.h>

#define COPY_SIZE (256 << 10)
#define CANCEL_CHECK_MS 50
/* Small files can compress better than any ratio. */
#define RATIO_ALLOWANCE (64 << 20)

/* Readers take whole blocks, so they look a little past the limit. */
#define CHECKED_SIZE (KVS_MAX_PREAMBLE_SIZE + (1 << 20))
/* What “zstd --long=31” needs, which is more than any setting of xz does. */
#define MAX_WINDOW_LOG 31

typedef struct
{
  KvsSourceCheck func; /* may be NULL */
  gconstpointer user_data;
} Check;

KvsSource *
kvs_source_new (int fd, guint64 size)
{
  KvsSource *source = g_atomic_rc_box_new0 (KvsSource);

  source->fd = fd;
  source->size = size;
  return source;
}

KvsSource *
kvs_source_ref (KvsSource *source)
{
  return g_atomic_rc_box_acquire (source);
}

static void
source_clear (gpointer data)
{
  KvsSource *source = data;

  close (source->fd);
  g_bytes_unref (source->owner);
}

void
kvs_source_unref (KvsSource *source)
{
  g_atomic_rc_box_release_full (source, source_clear);
}

KvsSource *
kvs_source_new_temporary (GError **error)
{
  const int fd = kvs_open_unlinked_file (error);

  return fd < 0 ? NULL : kvs_source_new (fd, 0);
}

gsize
kvs_source_read (const KvsSource *source, guint64 offset, void *buffer, gsize size)
{
  gsize done = 0;

  size = offset < source->size ? MIN (size, source->size - offset) : 0;
  if (source->memory && size > 0)
    {
      memcpy (buffer, source->memory + offset, size);
      return size;
    }
  while (done < size)
    {
      gssize got = pread (source->fd, (char *) buffer + done, size - done, (off_t) (offset + done));

      if (got < 0 && errno != EINTR)
        ((KvsSource *) source)->read_errno = errno;
      if (got == 0 || (got < 0 && errno != EINTR))
        break;
      done += MAX (got, 0);
    }
  return done;
}

gboolean
kvs_source_append (KvsSource *source, const void *data, gsize size, GError **error)
{
  for (gsize done = 0; done < size;)
    {
      gssize written = write (source->fd, (const char *) data + done, size - done);

      if (written < 0 && errno != EINTR)
        return kvs_fail_to_write_temporary (error, errno);
      done += MAX (written, 0);
    }
  source->size += size;
  return TRUE;
}

gboolean
kvs_source_check_ratio (const KvsSource *decompressed, guint64 compressed_size, GError **error)
{
  if (decompressed->size <= RATIO_ALLOWANCE + compressed_size * KVS_MAX_COMPRESSION_RATIO)
    return TRUE;
  return kvs_fail (error, KVS_ERROR_LIMIT,
                   _ ("It unpacks to over %d times its size, which is beyond the limit. No real "
                      "trace compresses that well."),
                   KVS_MAX_COMPRESSION_RATIO);
}

/* Fills @buffer unless the input ends; -1 on error. */
static gssize
read_stream (int fd, guint8 *buffer, KvsJob *job, GError **error)
{
  struct pollfd readable = { .fd = fd, .events = POLLIN };
  gssize done = 0;

  while (done < COPY_SIZE)
    {
      gssize got;

      if (!kvs_job_check (job, error))
        return -1;
      if (poll (&readable, 1, CANCEL_CHECK_MS) <= 0)
        continue;
      got = read (fd, buffer + done, COPY_SIZE - done);
      if (got == 0)
        break;
      if (got < 0 && errno != EINTR && errno != EAGAIN)
        {
          kvs_set_error (error, KVS_ERROR_UNREADABLE, "%s.", g_strerror (errno));
          return -1;
        }
      done += MAX (got, 0);
    }
  kvs_job_advance (job, done);
  return done;
}

static KvsSource *
copy_stream (const KvsSource *input, Check check, KvsJob *job, GError **error)
{
  g_autofree guint8 *buffer = g_malloc (COPY_SIZE);
  g_autoptr (KvsDecompressor) decompressor = NULL;
  g_autoptr (KvsSource) copy = NULL;
  const char *compression;
  gssize size;

  kvs_job_begin (job, _ ("Unpacking"), input->size);
  size = read_stream (input->fd, buffer, job, error);
  if (size < 0)
    return NULL;
  compression = kvs_detect_compression (buffer, size);
  if (compression)
    decompressor = kvs_decompressor_new (compression, MAX_WINDOW_LOG, error);
  else
    copy = kvs_source_new_temporary (error);
  if (!decompressor && !copy)
    return NULL;

  for (; size > 0; size = read_stream (input->fd, buffer, job, error))
    {
      const KvsSource *so_far = decompressor ? kvs_decompressor_get_output (decompressor) : copy;
      gboolean was_short = so_far->size < CHECKED_SIZE;

      if (!(decompressor ? kvs_decompressor_feed (decompressor, buffer, size, error)
                         : kvs_source_append (copy, buffer, size, error)))
        return NULL;
      if (check.func && was_short && so_far->size >= CHECKED_SIZE &&
          !check.func (so_far, check.user_data, error))
        return NULL;
      if (so_far->compression_damaged ||
          (input->preview_size && so_far->size > input->preview_size))
        break;
    }
  if (size < 0)
    return NULL;
  return decompressor ? kvs_decompressor_finish (decompressor, TRUE) : g_steal_pointer (&copy);
}

/* Takes @file. */
static KvsSource *
decompress_if_compressed (KvsSource *file, Check check, KvsJob *job, GError **error)
{
  g_autoptr (KvsSource) source = file;
  guint8 head[KVS_COMPRESSION_MAGIC_SIZE];

  if (!kvs_detect_compression (head, kvs_source_read (source, 0, head, sizeof head)))
    return g_steal_pointer (&source);
  lseek (source->fd, 0, SEEK_SET);
  return copy_stream (source, check, job, error);
}

KvsSource *
kvs_source_open (const char *path, KvsJob *job, GError **error)
{
  return kvs_source_open_checked (path, 0, NULL, NULL, job, error);
}

KvsSource *
kvs_source_open_checked (const char *path, guint64 preview_size, KvsSourceCheck func,
                         gconstpointer user_data, KvsJob *job, GError **error)
{
  const Check check = { .func = func, .user_data = user_data };
  /* Without O_NONBLOCK, opening a FIFO could not be cancelled. */
  int fd = g_str_equal (path, "-") ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                   : open (path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  g_autoptr (KvsSource) stream = NULL;
  GStatBuf status;

  if (fd < 0 || fstat (fd, &status) != 0)
    {
      kvs_set_error (
          error, KVS_ERROR_UNREADABLE,
          errno == EACCES ? _ ("%s. Recordings made with sudo belong to root: use chown.") : "%s.",
          g_strerror (errno));
      return NULL;
    }
  stream = kvs_source_new (fd, 0);
  stream->preview_size = preview_size;
  /* The files of tracefs claim to be empty. */
  if (S_ISREG (status.st_mode) && status.st_size > 0 && lseek (fd, 0, SEEK_CUR) == 0)
    {
      stream->size = status.st_size;
      return decompress_if_compressed (g_steal_pointer (&stream), check, job, error);
    }
  if (S_ISBLK (status.st_mode) || (S_ISCHR (status.st_mode) && !g_str_equal (path, "-")))
    {
      kvs_set_error (error, KVS_ERROR_UNREADABLE, _ ("It is a device, not a trace."));
      return NULL;
    }
  return copy_stream (stream, check, job, error);
}

KvsSource *
kvs_source_open_bytes (GBytes *bytes, KvsJob *job, GError **error)
{
  /* libtracecmd needs a file. */
  int fd = memfd_create ("kvmscope", MFD_CLOEXEC);
  g_autoptr (KvsSource) source = fd < 0 ? kvs_source_new_temporary (error) : kvs_source_new (fd, 0);

  if (!source ||
      !kvs_source_append (source, g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes), error))
    return NULL;
  source->owner = g_bytes_ref (bytes);
  source->memory = g_bytes_get_data (bytes, NULL);
  return decompress_if_compressed (g_steal_pointer (&source), (Check){ 0 }, job, error);
}
