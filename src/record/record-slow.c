/* The flight recorder. The buffers overwrite themselves with no reader until an exit is too slow.
 */

#include "record/record.h"

#include "base/error.h"
#include "base/units.h"
#include "record/alarm.h"
#include "record/finish.h"
#include "record/session.h"

#include <glib-unix.h>
#include <glib/gi18n.h>

/* The trace goes on for this long after the exit. The busiest vCPU fills 5 MB meanwhile. */
#define AFTERMATH_US 50000

typedef struct
{
  const KvsHost *host;
  const KvsRecordOptions *options;
  KvsJob *job;
  const char *tracefs;
  const GArray *events;
  KvsSession *session;

  /* These are made anew for each file. */
  KvsDestination *destination;
  KvsVmWatch *watch;
  KvsInstance *instance; /* The alarm owns it. */
  KvsAlarm *alarm;
  guint source;

  guint n_saved;
  GError *error;
} Flight;

static void
disarm (Flight *flight)
{
  g_clear_handle_id (&flight->source, g_source_remove);
  g_clear_pointer (&flight->alarm, kvs_alarm_free);
  g_clear_pointer (&flight->watch, kvs_vm_watch_free);
  g_clear_pointer (&flight->destination, kvs_destination_free);
}

static char *
name_next_file (const Flight *flight)
{
  g_autofree char *number = g_strdup_printf ("%u", flight->n_saved + 1);

  return flight->options->n_slow_exits > 1 ? kvs_name_sibling (flight->options->output, number)
                                           : g_strdup (flight->options->output);
}

static gboolean on_alarm (int fd, GIOCondition condition, gpointer user_data);

static gboolean
arm (Flight *flight, GError **error)
{
  const KvsRecordOptions *options = flight->options;
  const guint buffer_kib =
      options->buffer_kib
          ? options->buffer_kib
          : kvs_host_choose_buffer_kib (flight->host, sysconf (_SC_NPROCESSORS_CONF));
  g_autofree char *output = name_next_file (flight);
  g_autofree char *limit = kvs_format_duration (options->slow_limit, FALSE);
  g_autoptr (KvsInstance) instance = NULL;

  if (!(flight->destination = kvs_destination_new (output, error)) ||
      !(instance = kvs_instance_new (flight->tracefs, "flight", buffer_kib, error)) ||
      !kvs_instance_write (instance, "trace_options", "record-tgid", error) ||
      !kvs_instance_write (instance, "trace_options", "overwrite", error) ||
      !kvs_instance_enable (instance, flight->events, error))
    return FALSE;
  flight->watch = kvs_vm_watch_new (flight->host);
  flight->instance = instance;
  flight->alarm = kvs_alarm_new (flight->host, flight->tracefs, g_steal_pointer (&instance),
                                 options->slow_limit, error);
  if (!flight->alarm)
    return FALSE;
  flight->source = g_unix_fd_add (kvs_alarm_get_fd (flight->alarm), G_IO_IN, on_alarm, flight);
  kvs_record_report_progress (
      options, _ ("Waiting for an exit of over %s, to save to %s. Press Ctrl+C to stop."), limit,
      output);
  return TRUE;
}

/* Out of reach of the terminal's Ctrl+C, which would cut short the writing of the file. */
static void
detach_from_terminal (gpointer user_data)
{
  setsid ();
}

static gboolean
extract (const Flight *flight, GError **error)
{
  const char *const command[] = { "trace-cmd", "extract",
                                  "-B",        kvs_instance_get_name (flight->instance),

                                  "-o",        flight->destination->draft,
                                  NULL };
  g_autofree char *complaint = NULL;
  int status;

  if (!g_spawn_sync (NULL, (char **) command, NULL,
                     G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, detach_from_terminal, NULL,
                     NULL, &complaint, &status, error))
    return FALSE;
  return g_spawn_check_wait_status (status, NULL) ||
         kvs_fail (error, KVS_ERROR_FAILED, _ ("%s could not record:\n%s"), command[0],
                   g_strstrip (complaint));
}

static gboolean
save (Flight *flight, const KvsSlowExit *exit, GError **error)
{
  g_autofree char *output = name_next_file (flight);
  g_autofree char *duration = kvs_format_duration (exit->duration, FALSE);
  g_autofree char *start = kvs_format_time (exit->start, FALSE);
  const KvsFinish finish = {
    .options = flight->options,
    .name = output,
    .vm_watch = flight->watch,
    .mark = { .tid = exit->tid, .time = exit->start + (gint64) exit->duration / 2 },
  };

  g_usleep (AFTERMATH_US);
  if (!kvs_instance_write (flight->instance, "tracing_on", "0", error))
    return FALSE;
  kvs_record_report_progress (flight->options, _ ("Thread %d had an exit of %s at %s."), exit->tid,
                              duration, start);
  kvs_vm_watch_finish (flight->watch, flight->tracefs);
  return extract (flight, error) &&
         kvs_finish_recording (&finish, flight->destination, flight->job, error);
}

static gboolean
is_chosen (const Flight *flight, gint32 tid)
{
  for (guint i = 0; i < flight->options->n_pids; i++)
    if (flight->options->pids[i] == kvs_host_get_process (flight->host, tid))
      return TRUE;
  return flight->options->n_pids == 0;
}

/* Returns whether there was a slow exit. */
static gboolean
save_first_slow_exit (Flight *flight)
{
  KvsSlowExit exit;

  do
    if (!kvs_alarm_read (flight->alarm, &exit))
      return FALSE;
  while (!is_chosen (flight, exit.tid));
  flight->n_saved += save (flight, &exit, &flight->error);
  disarm (flight);
  return TRUE;
}

static gboolean
on_alarm (int fd, GIOCondition condition, gpointer user_data)
{
  Flight *flight = user_data;

  if (save_first_slow_exit (flight) &&
      (flight->error || flight->n_saved >= flight->options->n_slow_exits ||
       !arm (flight, &flight->error)))
    kvs_session_stop (flight->session);
  return G_SOURCE_CONTINUE;
}

gboolean
kvs_record_slow_exits (const KvsHost *host, const KvsRecordOptions *options, KvsJob *job,
                       GError **error)
{
  g_autofree char *tracefs = NULL;
  g_autoptr (GArray) events = NULL;
  g_autoptr (KvsSession) session = NULL;
  Flight flight = { .host = host, .options = options, .job = job };

  if (!kvs_require_trace_cmd (error) ||
      !(flight.tracefs = tracefs = kvs_host_find_tracefs (host, error)) ||
      !(events = kvs_record_list_events (host, options, tracefs, error)) ||
      !kvs_alarm_check_support (tracefs, error) ||
      !(flight.session = session = kvs_session_new (host, options, error)))
    return FALSE;
  flight.events = events;
  kvs_tracefs_remove_leftovers (host, tracefs);
  if (arm (&flight, &flight.error))
    kvs_session_wait (session);
  /* The exit may have been the last thing that the command did. */
  if (flight.alarm)
    save_first_slow_exit (&flight);
  disarm (&flight);
  if (flight.error)
    {
      g_propagate_error (error, flight.error);
      return FALSE;
    }
  if (flight.n_saved == 0)
    kvs_record_report_progress (options, _ ("No exit was that slow, so no file was written."));
  return TRUE;
}
