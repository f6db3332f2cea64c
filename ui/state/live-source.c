#include "ui/state/live-source.h"

#include "base/error.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gunixinputstream.h>
#include <stdatomic.h>

#define READ_SIZE (256 << 10)

struct _KvsLiveSource
{
  char *path;
  KvsHistory *history;
  GCancellable *cancellable;
  GThread *thread;
  GError *error; /* Only the thread touches it until it has ended. */
  _Atomic gboolean has_ended;
};

static gboolean
copy_stream (KvsLiveSource *self, GError **error)
{
  /* Without O_NONBLOCK, opening a FIFO could not be cancelled. */
  const int fd = g_str_equal (self->path, "-")
                     ? STDIN_FILENO
                     : open (self->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  g_autoptr (GInputStream) stream = fd >= 0 ? g_unix_input_stream_new (fd, TRUE) : NULL;
  g_autofree guint8 *bytes = NULL;
  gssize size;

  if (!stream)
    return kvs_fail (error, KVS_ERROR_UNREADABLE, "%s.", g_strerror (errno));
  bytes = g_malloc (READ_SIZE);
  do
    size = g_input_stream_read (stream, bytes, READ_SIZE, self->cancellable, error);
  while (size >= 0 && kvs_history_add (self->history, bytes, size, error) && size > 0);
  return size == 0;
}

static gpointer
run (gpointer data)
{
  KvsLiveSource *self = data;

  copy_stream (self, &self->error);
  self->has_ended = TRUE;
  return NULL;
}

KvsLiveSource *
kvs_live_source_new (const char *path, guint64 history_size)
{
  KvsLiveSource *self = g_new0 (KvsLiveSource, 1);

  self->path = g_strdup (path);
  self->history = kvs_history_new (history_size);
  self->cancellable = g_cancellable_new ();
  self->thread = g_thread_new ("live-source", run, self);
  return self;
}

void
kvs_live_source_free (KvsLiveSource *self)
{
  g_cancellable_cancel (self->cancellable);
  g_thread_join (self->thread);
  g_object_unref (self->cancellable);
  kvs_history_free (self->history);
  g_clear_error (&self->error);
  g_free (self->path);
  g_free (self);
}

KvsHistory *
kvs_live_source_get_history (KvsLiveSource *self)
{
  return self->history;
}

gboolean
kvs_live_source_has_ended (KvsLiveSource *self, GError **error)
{
  if (!self->has_ended)
    return FALSE;
  if (self->error)
    g_propagate_error (error, g_error_copy (self->error));
  return TRUE;
}
