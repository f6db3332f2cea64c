#include "record/record.h"

#include "arch/arch.h"
#include "base/error.h"
#include "input/reader.h"
#include "input/tracedat/vm-map.h"
#include "record/add-option.h"
#include "record/destination.h"
#include "record/session.h"
#include "record/vm-watch.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <inttypes.h>
#include <unistd.h>

#define MAX_REMOVAL_ATTEMPTS 20

/* What trace-cmd is to do. */
typedef struct
{
  const KvsHost *host;
  const KvsRecordOptions *options;
  char *tracefs;
  GArray *events; /* KvsPresetEvent */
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
  g_free (plan->instance);
  g_free (plan->filtered_instance);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Plan, plan_clear)

static gboolean
make_plan (Plan *plan, GError **error)
{
  const KvsRecordOptions *options = plan->options;
  g_autofree char *trace_cmd = g_find_program_in_path ("trace-cmd");
  guint n_buffers = sysconf (_SC_NPROCESSORS_CONF) * (options->n_pids ? 2 : 1);

  if (!trace_cmd)
    return kvs_fail (error, KVS_ERROR_FAILED,
                     _ ("Recording needs trace-cmd. Install it with “apt install trace-cmd” or "
                        "“dnf install trace-cmd”."));
  if (!(plan->tracefs = kvs_host_find_tracefs (plan->host, error)) ||
      !(plan->events = kvs_preset_list_events (options->preset, plan->tracefs, error)))
    return FALSE;
  for (const char *const *event = options->extra_events; event && *event; event++)
    if (!kvs_tracefs_has_event (plan->tracefs, *event))
      return kvs_fail (
          error, KVS_ERROR_USAGE,
          _ ("This kernel has no event “%s”. “trace-cmd list -e” lists them, as SYSTEM:EVENT."),
          *event);
  if (options->n_pids && !kvs_host_has_kernel_ids (plan->host))
    return kvs_fail (error, KVS_ERROR_FAILED,
                     _ ("--pid needs the host's process ids, which this container hides. Record "
                        "outside it, or without --pid."));

  plan->buffer_kib = options->buffer_kib ? options->buffer_kib
                                         : kvs_host_choose_buffer_kib (plan->host, n_buffers);
  plan->instance = g_strdup_printf ("kvmscope-%d", getpid ());
  if (options->n_pids)
    plan->filtered_instance = g_strconcat (plan->instance, "-vm", NULL);
  return TRUE;
}

/* Skips the events that the user has added too: those are recorded from all tasks, unfiltered. */
static void
add_preset_events (GStrvBuilder *words, const Plan *plan, gboolean host_wide)
{
  const char *const *extra_events = plan->options->extra_events;

  for (guint i = 0; i < plan->events->len; i++)
    {
      const KvsPresetEvent *event = &g_array_index (plan->events, KvsPresetEvent, i);

      if (event->is_host_wide != host_wide ||
          (extra_events && g_strv_contains (extra_events, event->name)))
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

static GStrv
make_command_line (const Plan *plan, const char *output)
{
  g_autoptr (GStrvBuilder) words = g_strv_builder_new ();
  g_autofree char *size = g_strdup_printf ("%u", plan->buffer_kib);

  /* Without --no-filter, trace-cmd would hide when it preempts a vCPU itself. */
  g_strv_builder_add_many (words, "trace-cmd", "record", "-o", output, "--file-version", "7",
                           "--no-filter", NULL);
  g_strv_builder_add_many (words, "-B", plan->instance, "-b", size, "-O", "record-tgid", NULL);
  add_preset_events (words, plan, TRUE);
  for (const char *const *event = plan->options->extra_events; event && *event; event++)
    g_strv_builder_add_many (words, "-e", *event, NULL);
  if (plan->filtered_instance)
    g_strv_builder_add_many (words, "-B", plan->filtered_instance, "-b", size, NULL);
  add_preset_events (words, plan, FALSE);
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

/* Collects the threads that logged an exit or an entry. */
typedef struct
{
  gboolean *is_exit_or_entry; /* by type */
  GHashTable *vcpus;
  GMutex lock;
} VcpuSearch;

static gboolean
find_vcpus (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  VcpuSearch *search = user_data;
  gint32 previous = KVS_UNKNOWN;

  for (const KvsRecord *record = batch->records; record < batch->records + batch->n_records;
       record++)
    if (record->tid != previous && kvs_record_is_event (record) &&
        search->is_exit_or_entry[record->type])
      {
        g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&search->lock);

        g_hash_table_add (search->vcpus, GINT_TO_POINTER (previous = record->tid));
      }
  return TRUE;
}

static GHashTable *
scan_for_vcpus (KvsReader *reader, KvsJob *job, GError **error)
{
  const KvsSchema *schema = kvs_reader_get_recording (reader)->schema;
  g_autofree gboolean *is_exit_or_entry = g_new0 (gboolean, KVS_N_EVENT_TYPES);
  g_autoptr (GHashTable) vcpus = g_hash_table_new (NULL, NULL);
  VcpuSearch search = { .is_exit_or_entry = is_exit_or_entry, .vcpus = vcpus };
  gboolean scanned;

  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    for (const KvsProbe *probe = (*arch)->probes; probe < (*arch)->probes + (*arch)->n_probes;
         probe++)
      {
        const KvsFormat *format = kvs_schema_find (schema, probe->system, probe->event);

        if (format && (probe->role == KVS_ROLE_EXIT || probe->role == KVS_ROLE_ENTRY))
          is_exit_or_entry[format->id] = TRUE;
      }
  g_mutex_init (&search.lock);
  scanned = kvs_reader_scan (reader, find_vcpus, &search, job, error);
  g_mutex_clear (&search.lock);
  return scanned ? g_steal_pointer (&vcpus) : NULL;
}

static void
tell_result (const Plan *plan, const KvsRecording *recording, guint n_vcpus)
{
  const KvsRecordOptions *options = plan->options;

  kvs_record_report_progress (
      options, _ ("Wrote %s. Events: %" PRIu64 ", lost: %" PRIu64 ", vCPUs: %u, VMs: %u."),
      options->output, recording->n_events, recording->n_lost, n_vcpus,
      g_hash_table_size (recording->process_names));
  if (recording->n_lost || recording->losses->len)
    kvs_record_report_progress (
        options,
        _ ("Events were lost, because a buffer of %u KiB per CPU filled up. Use a "
           "larger --buffer-size, a faster disk or --pid."),
        plan->buffer_kib);
  if (n_vcpus == 0)
    kvs_record_report_progress (options,
                                _ ("No vCPU entered or left its guest during the recording. Is the "
                                   "VM running, and with KVM?"));
  for (guint i = 0; i < recording->notes->len; i++)
    {
      const KvsNote *note = recording->notes->pdata[i];

      if (note->level == KVS_NOTE_DAMAGE)
        kvs_record_report_progress (options, "%s", note->display_text);
    }
}

/* The recording is kept even without its VM map. */
static gboolean
finish_file (const Plan *plan, const KvsVmWatch *watch, KvsDestination *destination, KvsJob *job,
             GError **error)
{
  g_autoptr (GError) failure = NULL;
  g_autoptr (KvsReader) reader =
      kvs_reader_open (destination->draft, &(KvsOpenOptions){ 0 }, job, &failure);
  g_autoptr (GHashTable) vcpus = reader ? scan_for_vcpus (reader, job, &failure) : NULL;
  g_autoptr (GBytes) map = NULL;
  KvsRecording *recording;

  if (!vcpus)
    {
      destination->keeps_draft = g_file_test (destination->draft, G_FILE_TEST_EXISTS);
      return kvs_fail (error, KVS_ERROR_UNREADABLE,
                       _ ("Cannot read what trace-cmd wrote to %s: %s"), destination->draft,
                       failure->message);
    }
  recording = kvs_reader_get_recording (reader);
  kvs_vm_watch_describe (watch, vcpus, recording);
  map = kvs_vm_map_format (recording);
  if (!kvs_tracedat_add_option (destination->draft, KVS_OPTION_VM_MAP, map, &failure))
    kvs_record_report_progress (plan->options,
                                _ ("The file will not say which VM each vCPU belongs to: %s"),
                                failure->message);
  if (!kvs_destination_commit (destination, error))
    return FALSE;
  tell_result (plan, recording, g_hash_table_size (vcpus));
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
  gboolean recorded;

  if (!make_plan (&plan, error) || !(session = kvs_session_new (host, options, error)) ||
      !(destination = kvs_destination_new (options->output, error)))
    return FALSE;
  watch = kvs_vm_watch_new (host);
  command_line = make_command_line (&plan, destination->draft);
  recorded = (!plan.filtered_instance || create_filtered_instance (&plan, error)) &&
             kvs_session_run (session, (const char *const *) command_line, error);
  remove_instance (plan.tracefs, plan.instance);
  remove_instance (plan.tracefs, plan.filtered_instance);
  if (!recorded)
    return FALSE;
  kvs_vm_watch_finish (watch, plan.tracefs);
  return finish_file (&plan, watch, destination, job, error);
}
