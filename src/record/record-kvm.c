#include "record/record.h"

#include "base/error.h"
#include "input/reader.h"
#include "record/agent.h"
#include "record/finish.h"
#include "record/instance.h"
#include "record/session.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <unistd.h>

#define MAX_REMOVAL_ATTEMPTS 20

/* What trace-cmd is to do. */
typedef struct
{
  const KvsHost *host;
  const KvsRecordOptions *options;
  char *tracefs;
  GArray *events;         /* KvsPresetEvent */
  GArray *agents;         /* KvsAgent */
  KvsTscWatch *tsc_watch; /* NULL unless the trace will be on the cycle counter */
  guint buffer_kib;
  char *instance;
  /* With --pid, KVM's events have an instance of their own, as an instance filters all its events
   * by the same threads: the scheduler's must cover whoever takes a vCPU's place. */
  char *filtered_instance;
} Plan;

static void
plan_clear (Plan *plan)
{
  g_free (plan->tracefs);
  g_clear_pointer (&plan->events, g_array_unref);
  g_clear_pointer (&plan->agents, g_array_unref);
  g_clear_pointer (&plan->tsc_watch, kvs_tsc_watch_free);
  g_free (plan->instance);
  g_free (plan->filtered_instance);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plan, plan_clear)

/* trace-cmd's tsc2nsec is the cycle counter with its frequency, which not every kernel tells. */
static gboolean
can_convert_cycles (void)
{
  g_autoptr (GSubprocess) list =
      g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_SILENCE, NULL,
                        "trace-cmd", "list", "-C", NULL);
  g_autofree char *clocks = NULL;

  return list && g_subprocess_communicate_utf8 (list, NULL, NULL, &clocks, NULL, NULL) &&
         strstr (clocks, "tsc2nsec");
}

static gboolean
make_plan (Plan *plan, GError **error)
{
  const KvsRecordOptions *options = plan->options;
  guint n_buffers = sysconf (_SC_NPROCESSORS_CONF) * (options->n_pids ? 2 : 1);

  if (!kvs_require_trace_cmd (error) ||
      !(plan->tracefs = kvs_host_find_tracefs (plan->host, error)) ||
      !(plan->events = kvs_record_list_events (plan->host, options, plan->tracefs, error)))
    return FALSE;
  if (!(plan->agents = kvs_agents_find (plan->host, options->guests, error)))
    return FALSE;

  plan->tsc_watch = kvs_tsc_watch_new (plan->host);
  if (plan->tsc_watch && !can_convert_cycles ())
    g_clear_pointer (&plan->tsc_watch, kvs_tsc_watch_free);
  plan->buffer_kib = options->buffer_kib ? options->buffer_kib
                                         : kvs_host_choose_buffer_kib (plan->host, n_buffers);
  plan->instance = g_strdup_printf ("kvmscope-%d", getpid ());
  if (options->n_pids)
    plan->filtered_instance = g_strconcat (plan->instance, "-vm", NULL);
  return TRUE;
}

static void
add_events (GStrvBuilder *words, const Plan *plan, gboolean host_wide)
{
  for (guint i = 0; i < plan->events->len; i++)
    {
      const KvsPresetEvent *event = &g_array_index (plan->events, KvsPresetEvent, i);

      if (event->is_host_wide != host_wide)
        continue;
      g_strv_builder_add_many (words, "-e", event->name, NULL);
      if (event->filter)
        g_strv_builder_add_many (words, "-f", event->filter, NULL);
    }
}

static gboolean
append_setting (const char *instance, const char *name, const char *value)
{
  g_autofree char *path = g_build_filename (instance, name, NULL);
  int fd = open (path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0640);
  gboolean written = fd >= 0 && write (fd, value, strlen (value)) > 0;

  return fd >= 0 && close (fd) == 0 && written;
}

/* trace-cmd's own -P does nothing beside --no-filter, but it takes an instance as it finds it. */
static gboolean
create_filtered_instance (const Plan *plan, GError **error)
{
  g_autofree char *path =
      g_build_filename (plan->tracefs, "instances", plan->filtered_instance, NULL);
  gboolean created =
      g_mkdir (path, 0750) == 0 && append_setting (path, "trace_options", "event-fork\n");

  for (guint i = 0; created && i < plan->options->n_pids; i++)
    {
      g_autoptr (GArray) tids = kvs_host_list_threads (plan->host, plan->options->pids[i]);

      /* An empty list would mean all threads. */
      if (tids->len == 0)
        g_array_append_val (tids, plan->options->pids[i]);
      for (guint j = 0; created && j < tids->len; j++)
        {
          g_autofree char *line = g_strdup_printf ("%d\n", g_array_index (tids, gint32, j));

          created = append_setting (path, "set_event_pid", line);
        }
    }
  return created ||
         kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot write %s: %s"), path, g_strerror (errno));
}

static void
add_instance (GStrvBuilder *words, const Plan *plan, const char *name)
{
  g_autofree char *size = g_strdup_printf ("%u", plan->buffer_kib);

  g_strv_builder_add_many (words, "-B", name, "-b", size, NULL);
  if (plan->tsc_watch)
    g_strv_builder_add_many (words, "-C", "tsc2nsec", NULL);
}

static GStrv
make_command_line (const Plan *plan, const char *output)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();

  /* Without --no-filter, trace-cmd would hide when it preempts a vCPU itself. */
  g_strv_builder_add_many (words, "trace-cmd", "record", "-o", output, "--file-version", "7",
                           "--no-filter", NULL);
  add_instance (words, plan, plan->instance);
  g_strv_builder_add_many (words, "-O", "record-tgid", NULL);
  add_events (words, plan, TRUE);
  if (plan->filtered_instance)
    add_instance (words, plan, plan->filtered_instance);
  add_events (words, plan, FALSE);
  for (guint i = 0; i < plan->agents->len; i++)
    kvs_agent_add_options (&g_array_index (plan->agents, KvsAgent, i), words);
  return g_strv_builder_end (words);
}

/* trace-cmd removes what it created, unless it fails. An instance is busy while it has readers. */
static void
remove_instance (const char *tracefs, const char *name)
{
  g_autofree char *path = name ? g_build_filename (tracefs, "instances", name, NULL) : NULL;

  for (guint i = 0; path && i < MAX_REMOVAL_ATTEMPTS && g_rmdir (path) != 0 && errno == EBUSY; i++)
    g_usleep (G_USEC_PER_SEC / 10);
}

static gboolean
commit_guests (const Plan *plan, KvsDestination *destination, GError **error)
{
  for (guint i = 0; i < plan->agents->len; i++)
    {
      const KvsAgent *agent = &g_array_index (plan->agents, KvsAgent, i);
      g_autofree char *draft = kvs_agent_get_draft (agent, destination->draft);
      g_autofree char *output = kvs_name_sibling (plan->options->output, agent->name);
      g_autoptr (GError) failure = NULL;
      g_autoptr (KvsReader) reader =
          kvs_reader_open (draft, &(KvsOpenOptions){ 0 }, NULL, &failure);

      if (!reader)
        return kvs_fail (error, KVS_ERROR_FAILED, _ ("The agent in “%s” sent no whole trace: %s"),
                         agent->name, failure->message);
      if (!kvs_destination_commit_file (destination, draft, output, error))
        return FALSE;
      kvs_record_report_progress (plan->options,
                                  _ ("Wrote %s. Open it with the host’s, as --guest."), output);
      if (!kvs_reader_get_recording (reader)->host.is_synchronised)
        kvs_record_report_progress (
            plan->options, _ ("trace-cmd could not synchronise the clock of “%s” with the host’s."),
            agent->name);
    }
  return TRUE;
}

gboolean
kvs_record_kvm (const KvsHost *host, const KvsRecordOptions *options, KvsJob *job, GError **error)
{
  g_auto (Plan) plan = { .host = host, .options = options };
  g_autoptr (KvsSession) session = NULL;
  g_autoptr (KvsDestination) destination = NULL;
  g_autoptr (KvsVmWatch) watch = NULL;
  g_auto (GStrv) command_line = NULL;
  KvsFinish finish;
  gboolean recorded;

  if (!make_plan (&plan, error) || !(session = kvs_session_new (host, options, error)) ||
      !(destination = kvs_destination_new (options->output, error)))
    return FALSE;
  kvs_tracefs_remove_leftovers (host, plan.tracefs);
  watch = kvs_vm_watch_new (host);
  command_line = make_command_line (&plan, destination->draft);
  recorded = (!plan.filtered_instance || create_filtered_instance (&plan, error)) &&
             kvs_session_run (session, (const char *const *) command_line, error);
  remove_instance (plan.tracefs, plan.instance);
  remove_instance (plan.tracefs, plan.filtered_instance);
  if (!recorded && plan.agents->len > 0)
    g_prefix_error (error, "%s ", _ ("Each guest must be running “trace-cmd agent”."));
  if (!recorded)
    return FALSE;
  if (plan.tsc_watch)
    kvs_tsc_watch_read (plan.tsc_watch);
  kvs_vm_watch_finish (watch, plan.tracefs);
  finish = (KvsFinish){ .options = options,
                        .name = options->output,
                        .vm_watch = watch,
                        .tsc_watch = plan.tsc_watch,
                        .buffer_kib = plan.buffer_kib };
  return kvs_finish_recording (&finish, destination, job, error) &&
         commit_guests (&plan, destination, error);
}
