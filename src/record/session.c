#include "record/session.h"

#include "base/error.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <sys/mman.h>

/* Both scripts talk to us on this descriptor. perf ends its command with SIGTERM when the processes
 * that it records are gone, and passes on how the command ended. */
#define SCRIPT_FD 3
#define GATE_SCRIPT "trap 'exit 0' TERM; echo >&3; read -r line; exit 0"
#define HOLD_SCRIPT "read -r line <&3 && exec \"$@\" 3<&-"

#define POLL_INTERVAL_MS 100
#define MAX_LOG_SIZE 2048

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

typedef struct
{
  GPid pid;
  guint watch;
  gboolean running;
  int wait_status;
} Child;

struct _KvsSession
{
  const KvsHost *host;
  const KvsRecordOptions *options;
  Child recorder;
  Child command;
  int hold_fd; /* a line here releases the command */
  int log_fd;
  guint signal_sources[G_N_ELEMENTS (stop_signals)];
  gboolean should_stop;
};

void
kvs_record_report_progress (const KvsRecordOptions *options, const char *format, ...)
{
  g_autofree char *message = NULL;
  va_list arguments;

  va_start (arguments, format);
  message = g_strdup_vprintf (format, arguments);
  va_end (arguments);
  options->report_progress (message, options->user_data);
}

static void
on_child_ended (GPid pid, int wait_status, gpointer user_data)
{
  Child *child = user_data;

  child->watch = 0;
  child->running = FALSE;
  child->wait_status = wait_status;
}

/* Out of reach of the terminal's Ctrl+C, which would cut short the writing of the file. */
static void
detach_from_terminal (gpointer user_data)
{
  setsid ();
}

/* Runs the words of @head and then of @tail, with @script_fd as SCRIPT_FD, and closes @script_fd.
 * With a @log_fd, the child is detached and reads from the pipe @input_fd. */
static gboolean
spawn (Child *child, const char *const *head, const char *const *tail, int script_fd, int log_fd,
       int *input_fd, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) argv = NULL;
  gboolean detached = log_fd >= 0;
  GSpawnFlags flags = G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH | G_SPAWN_CLOEXEC_PIPES |
                      (detached ? 0 : G_SPAWN_CHILD_INHERITS_STDIN);

  g_strv_builder_addv (builder, (const char **) head);
  g_strv_builder_addv (builder, (const char **) tail);
  argv = g_strv_builder_end (builder);
  child->running = g_spawn_async_with_pipes_and_fds (
      NULL, (const char *const *) argv, NULL, flags, detached ? detach_from_terminal : NULL, NULL,
      -1, log_fd, log_fd, &script_fd, &(int){ SCRIPT_FD }, 1, &child->pid, input_fd, NULL, NULL,
      error);
  close (script_fd);
  if (child->running)
    child->watch = g_child_watch_add (child->pid, on_child_ended, child);
  return child->running;
}

static gboolean
on_stop (gpointer user_data)
{
  KvsSession *session = user_data;

  session->should_stop = TRUE;
  return G_SOURCE_CONTINUE;
}

static gboolean
hold_command (KvsSession *session, GError **error)
{
  const char *const *command = session->options->command;
  g_autofree char *program = g_find_program_in_path (command[0]);
  const char *script =
      g_str_equal (session->options->output, "-") ? HOLD_SCRIPT " >&2" : HOLD_SCRIPT;
  int pipe_fds[2];

  if (!program)
    return kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot run “%s”: there is no such program"),
                     command[0]);
  if (!g_unix_open_pipe (pipe_fds, FD_CLOEXEC, error))
    return FALSE;
  session->hold_fd = pipe_fds[1];
  return spawn (&session->command, (const char *[]){ "/bin/sh", "-c", script, "sh", NULL }, command,
                pipe_fds[0], -1, NULL, error);
}

static gboolean
check_processes (const KvsHost *host, const KvsRecordOptions *options, GError **error)
{
  for (guint i = 0; i < options->n_pids; i++)
    {
      gint32 id = options->pids[i], pid = kvs_host_get_process (host, id);

      if (!kvs_host_is_running (host, id))
        return kvs_fail (error, KVS_ERROR_FAILED, _ ("There is no process %d"), id);
      if (pid != id)
        return kvs_fail (error, KVS_ERROR_USAGE,
                         _ ("%d is a thread of process %d; give --pid the process"), id, pid);
    }
  return TRUE;
}

KvsSession *
kvs_session_new (const KvsHost *host, const KvsRecordOptions *options, GError **error)
{
  g_autoptr (KvsSession) session = g_new0 (KvsSession, 1);

  session->host = host;
  session->options = options;
  session->hold_fd = session->log_fd = -1;
  if (!check_processes (host, options, error) ||
      (options->command && !hold_command (session, error)))
    return NULL;
  for (gsize i = 0; i < G_N_ELEMENTS (stop_signals); i++)
    session->signal_sources[i] = g_unix_signal_add (stop_signals[i], on_stop, session);
  return g_steal_pointer (&session);
}

void
kvs_session_free (KvsSession *session)
{
  if (session->hold_fd >= 0)
    close (session->hold_fd);
  if (session->log_fd >= 0)
    close (session->log_fd);
  if (session->command.running)
    kill (session->command.pid, SIGTERM);
  g_clear_handle_id (&session->command.watch, g_source_remove);
  for (gsize i = 0; i < G_N_ELEMENTS (stop_signals); i++)
    g_clear_handle_id (&session->signal_sources[i], g_source_remove);
  g_free (session);
}

gint32
kvs_session_get_command_pid (const KvsSession *session)
{
  return session->command.pid;
}

static gboolean
on_gate_reached (int fd, GIOCondition condition, gpointer user_data)
{
  gboolean *begun = user_data;
  char byte;

  *begun |= read (fd, &byte, 1) == 1;
  return G_SOURCE_CONTINUE;
}

static gboolean
wait_for_beginning (KvsSession *session, int gate_fd)
{
  gboolean begun = FALSE;
  guint source = g_unix_fd_add (gate_fd, G_IO_IN, on_gate_reached, &begun);

  while (!begun && session->recorder.running)
    g_main_context_iteration (NULL, TRUE);
  g_source_remove (source);
  return begun;
}

static gboolean
on_poll (gpointer user_data)
{
  KvsSession *session = user_data;
  gboolean any_running = FALSE;

  for (guint i = 0; i < session->options->n_pids; i++)
    any_running |= kvs_host_is_running (session->host, session->options->pids[i]);
  session->should_stop |= !any_running;
  return G_SOURCE_CONTINUE;
}

void
kvs_session_stop (KvsSession *session)
{
  session->should_stop = TRUE;
}

gboolean
kvs_session_is_over (const KvsSession *session)
{
  return session->should_stop || (session->recorder.pid && !session->recorder.running) ||
         (session->options->command && !session->command.running);
}

void
kvs_session_wait (KvsSession *session)
{
  const KvsRecordOptions *options = session->options;
  guint64 milliseconds = MIN (options->duration / 1000000 + 1, G_MAXINT);
  guint timer = options->duration ? g_timeout_add (milliseconds, on_stop, session) : 0;
  guint poller = options->n_pids ? g_timeout_add (POLL_INTERVAL_MS, on_poll, session) : 0;
  g_autoptr (GError) failure = NULL;

  if (session->command.running && write (session->hold_fd, "\n", 1) != 1)
    session->should_stop = TRUE;
  while (!kvs_session_is_over (session))
    g_main_context_iteration (NULL, TRUE);
  g_clear_handle_id (&timer, g_source_remove);
  g_clear_handle_id (&poller, g_source_remove);

  if (!session->should_stop && !g_spawn_check_wait_status (session->command.wait_status, &failure))
    kvs_record_report_progress (options, _ ("“%s” failed: %s"), options->command[0],
                                failure->message);
}

char *
kvs_session_read_log (const KvsSession *session)
{
  off_t size = lseek (session->log_fd, 0, SEEK_END);
  g_autofree char *text = g_malloc0 (MAX_LOG_SIZE + 1);

  if (pread (session->log_fd, text, MAX_LOG_SIZE, MAX (size - MAX_LOG_SIZE, 0)) < 0)
    return g_strdup ("");
  return g_strdup (g_strstrip (text));
}

static gboolean
start_recorder (KvsSession *session, const char *const *recorder, int *gate_fd, int *stop_fd,
                GError **error)
{
  int pipe_fds[2];

  /* The log is kept in memory, so that it can report a full disk. */
  session->log_fd = memfd_create ("recorder-log", MFD_CLOEXEC);
  if (session->log_fd < 0)
    return kvs_fail (error, KVS_ERROR_FAILED, "%s", g_strerror (errno));
  if (!g_unix_open_pipe (pipe_fds, FD_CLOEXEC, error))
    return FALSE;
  *gate_fd = pipe_fds[0];
  if (spawn (&session->recorder, recorder, (const char *[]){ "/bin/sh", "-c", GATE_SCRIPT, NULL },
             pipe_fds[1], session->log_fd, stop_fd, error))
    return TRUE;
  close (*gate_fd);
  return FALSE;
}

gboolean
kvs_session_run (KvsSession *session, const char *const *recorder, GError **error)
{
  g_autofree char *last_words = NULL;
  g_autoptr (GError) failure = NULL;
  gboolean begun, interrupted;
  int gate_fd = -1, stop_fd = -1;

  if (!start_recorder (session, recorder, &gate_fd, &stop_fd, error))
    return FALSE;
  begun = wait_for_beginning (session, gate_fd);
  interrupted = session->should_stop;
  if (begun && !interrupted)
    {
      kvs_record_report_progress (session->options, _ ("Recording to %s. Press Ctrl+C to stop."),
                                  session->options->output);
      kvs_session_wait (session);
    }
  close (stop_fd);
  while (session->recorder.running)
    g_main_context_iteration (NULL, TRUE);
  close (gate_fd);

  if (interrupted)
    return kvs_fail (error, KVS_ERROR_FAILED, _ ("Interrupted before the recording began"));
  if (g_spawn_check_wait_status (session->recorder.wait_status, &failure) && begun)
    return TRUE;
  /* A recorder that crashes leaves its readers running. */
  kill (-session->recorder.pid, SIGKILL);
  last_words = kvs_session_read_log (session);
  return kvs_fail (error, KVS_ERROR_FAILED, _ ("%s could not record:\n%s"), recorder[0],
                   *last_words || !failure ? last_words : failure->message);
}
