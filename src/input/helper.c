#include "input/helper.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/paths.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <poll.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>

#define MAX_MESSAGE_SIZE (2 * (guint64) KVS_MAX_SECTION_SIZE)
#define CANCEL_CHECK_MS 50

struct _KvsHelper
{
  GPid pid;
  int socket_fd;
};

KvsHelper *
kvs_helper_start (const char *const *arguments, int file_fd, GError **error)
{
  static const int child_fds[] = { KVS_HELPER_SOCKET_FD, KVS_HELPER_FILE_FD };
  /* Leaving descriptors to O_CLOEXEC lets GLib use posix_spawn (), which copies no page tables. */
  const GSpawnFlags flags =
      G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN | G_SPAWN_STDOUT_TO_DEV_NULL;
  g_autofree char *program = kvs_find_program_file ("kvmscope-helper");
  g_autoptr (GPtrArray) argv = g_ptr_array_new ();
  g_autoptr (GError) failure = NULL;
  KvsHelper helper;
  gboolean started;
  int sockets[2];

  if (!program)
    {
      kvs_set_error (error, KVS_ERROR_FAILED,
                     _ ("The program kvmscope-helper is missing. Install kvmscope again."));
      return NULL;
    }
  if (socketpair (AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
    {
      kvs_set_error (error, KVS_ERROR_FAILED, _ ("Cannot start kvmscope-helper: %s"),
                     g_strerror (errno));
      return NULL;
    }
  g_ptr_array_add (argv, program);
  for (; *arguments; arguments++)
    g_ptr_array_add (argv, (gpointer) *arguments);
  g_ptr_array_add (argv, NULL);

  started = g_spawn_async_with_pipes_and_fds (
      NULL, (const char *const *) argv->pdata, NULL, flags, NULL, NULL, -1, -1, -1,
      (const int[]){ sockets[1], file_fd }, child_fds, file_fd < 0 ? 1 : 2, &helper.pid, NULL, NULL,
      NULL, &failure);
  close (sockets[1]);
  if (!started)
    {
      close (sockets[0]);
      /* GLib gives the errno of posix_spawn () only as text. */
      if (strstr (failure->message, g_strerror (ENOMEM)))
        kvs_fail_out_of_memory (error);
      else
        kvs_set_error (error, KVS_ERROR_FAILED, _ ("Cannot start kvmscope-helper: %s"),
                       failure->message);
      return NULL;
    }
  helper.socket_fd = sockets[0];
  return g_memdup2 (&helper, sizeof helper);
}

void
kvs_helper_free (KvsHelper *helper)
{
  close (helper->socket_fd);
  kill (helper->pid, SIGKILL);
  while (waitpid (helper->pid, NULL, 0) < 0 && errno == EINTR)
    continue;
  g_free (helper);
}

int
kvs_helper_get_socket (const KvsHelper *helper)
{
  return helper->socket_fd;
}

static gboolean
send_all (int socket_fd, const void *data, gsize size)
{
  for (gsize done = 0; done < size;)
    {
      gssize sent = send (socket_fd, (const char *) data + done, size - done, MSG_NOSIGNAL);

      if (sent < 0 && errno != EINTR)
        return FALSE;
      done += MAX (sent, 0);
    }
  return TRUE;
}

gboolean
kvs_message_send (int socket_fd, GVariant *message)
{
  g_autoptr (GVariant) held = g_variant_ref_sink (message);
  guint64 size = g_variant_get_size (held);

  return send_all (socket_fd, &size, sizeof size) &&
         send_all (socket_fd, g_variant_get_data (held), size);
}

static gboolean
receive_all (int socket_fd, void *data, gsize size, int timeout_ms, KvsJob *job)
{
  struct pollfd readable = { .fd = socket_fd, .events = POLLIN };
  gint64 waited_ms = 0;

  for (gsize done = 0; done < size;)
    {
      gssize received;

      if (!kvs_job_check (job, NULL) || (timeout_ms >= 0 && waited_ms > timeout_ms))
        return FALSE;
      if (poll (&readable, 1, job || timeout_ms >= 0 ? CANCEL_CHECK_MS : -1) <= 0)
        {
          waited_ms += CANCEL_CHECK_MS;
          continue;
        }
      received = recv (socket_fd, (char *) data + done, size - done, 0);
      if (received == 0 || (received < 0 && errno != EINTR))
        return FALSE;
      done += MAX (received, 0);
    }
  return TRUE;
}

GVariant *
kvs_message_receive (int socket_fd, const char *type, int timeout_ms, KvsJob *job)
{
  guint64 size;
  void *data;

  if (!receive_all (socket_fd, &size, sizeof size, timeout_ms, job) || size > MAX_MESSAGE_SIZE)
    return NULL;
  data = g_malloc (size);
  if (!receive_all (socket_fd, data, size, timeout_ms, job))
    {
      g_free (data);
      return NULL;
    }
  return g_variant_ref_sink (
      g_variant_new_from_data (G_VARIANT_TYPE (type), data, size, FALSE, g_free, data));
}
