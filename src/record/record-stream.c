#include "record/record.h"

#include "base/error.h"
#include "record/capture.h"
#include "record/session.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <inttypes.h>
#include <poll.h>

#define WAIT_MS 100
/* Once the recording is to end, a reader that takes nothing for this long is given up. */
#define PATIENCE_MS 5000

typedef struct
{
  KvsSession *session;
  KvsCapture *capture;
  int fd;
  gboolean reader_has_left;
  GError *error;
} Stream;

static gboolean
write_bytes (const void *data, gsize size, gpointer user_data, GError **error)
{
  Stream *stream = user_data;

  for (gsize done = 0, waited = 0; done < size;)
    {
      const gssize written = write (stream->fd, (const char *) data + done, size - done);

      stream->reader_has_left = written < 0 && errno == EPIPE;
      if (written < 0 && errno != EAGAIN && errno != EINTR)
        return kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot write %s: %s"), _ ("standard output"),
                         g_strerror (errno));
      if (written >= 0)
        {
          done += written;
          waited = 0;
          continue;
        }
      /* Signals must be seen while the reader is stuck. */
      poll (&(struct pollfd){ .fd = stream->fd, .events = POLLOUT }, 1, WAIT_MS);
      g_main_context_iteration (NULL, FALSE);
      waited += kvs_session_is_over (stream->session) ? WAIT_MS : 0;
      if (waited > PATIENCE_MS)
        return kvs_fail (error, KVS_ERROR_FAILED,
                         _ ("Nothing reads standard output, so the last events are missing."));
    }
  return TRUE;
}

static gboolean
on_due (gpointer user_data)
{
  Stream *stream = user_data;

  if (!stream->error && !kvs_capture_read (stream->capture, write_bytes, stream, &stream->error))
    kvs_session_stop (stream->session);
  return G_SOURCE_CONTINUE;
}

gboolean
kvs_record_stream (const KvsHost *host, const KvsRecordOptions *options, GError **error)
{
  g_autoptr (KvsSession) session = NULL;
  g_autoptr (KvsCapture) capture = NULL;
  const int flags = fcntl (STDOUT_FILENO, F_GETFL);
  Stream stream = { .fd = STDOUT_FILENO };
  guint timer;

  if (isatty (STDOUT_FILENO))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("A recording is not text. Pipe it into “kvmscope --live -” or "
                        "“kvmscope-cli top -”, and use ssh without -t."));
  if (!(stream.session = session = kvs_session_new (host, options, error)))
    return FALSE;
  /* The command has been started, and so does not inherit this. */
  (void) signal (SIGPIPE, SIG_IGN);
  if (!(stream.capture = capture = kvs_capture_new (host, options, error)))
    return FALSE;

  fcntl (STDOUT_FILENO, F_SETFL, flags | O_NONBLOCK);
  timer = g_timeout_add (KVS_CAPTURE_PERIOD_MS, on_due, &stream);
  kvs_record_report_progress (options, _ ("Recording to %s. Press Ctrl+C to stop."),
                              _ ("standard output"));
  kvs_session_wait (session);
  g_source_remove (timer);
  kvs_capture_stop (capture);
  on_due (&stream);
  fcntl (STDOUT_FILENO, F_SETFL, flags);

  if (stream.error && !stream.reader_has_left)
    {
      g_propagate_error (error, stream.error);
      return FALSE;
    }
  g_clear_error (&stream.error);
  kvs_record_report_progress (options, _ ("Events: %" PRIu64 ", lost: %" PRIu64 "."),
                              kvs_capture_count_events (capture), kvs_capture_count_lost (capture));
  return TRUE;
}
