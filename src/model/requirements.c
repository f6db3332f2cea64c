#include "model/requirements.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "model/trace-private.h"

#include <glib/gi18n.h>

#define TRACE_CMD_RECORD "trace-cmd record -e kvm -e sched_switch -e sched_wakeup -e sched_waking"

static gboolean
is_perf (const KvsRecording *recording)
{
  return g_str_equal (recording->format, "perf.data");
}

const char *
kvs_get_record_command (const KvsRecording *recording, const KvsArch *arch)
{
  const char *machine = recording->machine;
  const gboolean is_power =
      arch ? g_str_equal (arch->name, "ppc") : machine && g_str_has_prefix (machine, "ppc");

  if (is_perf (recording))
    return "perf kvm stat record -a";
  return is_power ? TRACE_CMD_RECORD " -e kvm_hv" : TRACE_CMD_RECORD;
}

/* Adds to @probes the missing events whose may_be_recorded is @may_be_recorded, each only once. */
static void
collect_missing (GPtrArray *probes, const KvsNeeds *needs, gboolean may_be_recorded)
{
  for (guint i = 0; i < needs->n_missing; i++)
    if (needs->missing[i].may_be_recorded == may_be_recorded &&
        !g_ptr_array_find (probes, needs->missing[i].probe, NULL))
      g_ptr_array_add (probes, (gpointer) needs->missing[i].probe);
}

/* The command names only events that the trace lacks. */
static char *
make_record_command (const KvsTrace *trace, const GPtrArray *probes)
{
  const gboolean uses_perf = is_perf (kvs_trace_get_recording (trace));
  GString *command = g_string_new (uses_perf ? "perf kvm stat record -a" : "trace-cmd record");

  for (guint i = 0; i < probes->len; i++)
    {
      const KvsProbe *probe = probes->pdata[i];

      if (uses_perf)
        g_string_append_printf (command, " -e %s:%s", probe->system, probe->event);
      else
        g_string_append_printf (command, " -e %s", probe->event);
    }
  return g_string_free (command, FALSE);
}

/* @what is a translated noun for the thing that needs the events. */
static gboolean
require_events (const KvsTrace *trace, const KvsNeeds *needs, const char *what, GError **error)
{
  g_autoptr (GPtrArray) probes = g_ptr_array_new ();
  g_autofree char *command = NULL;

  if (needs->n_missing == 0)
    return TRUE;
  collect_missing (probes, needs, FALSE);
  if (probes->len == 0)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                     /* Translators: the last is such as "the report “mmio”". */
                     _ ("%s: No %s event occurred, so there is nothing for %s to show."),
                     trace->file->path, needs->missing[0].probe->event, what);
  command = make_record_command (trace, probes);
  return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                   /* Translators: the second is such as "the report “mmio”". */
                   _ ("%s: It lacks events that %s needs. Record with these as well:\n  %s"),
                   trace->file->path, what, command);
}

/* The names of KVM's events in the recording, or NULL if it has none. */
static char *
list_kvm_events (const KvsRecording *recording)
{
  GString *names = g_string_new (NULL);

  for (guint i = 0; i < recording->schema->formats->len; i++)
    {
      const KvsFormat *format = recording->schema->formats->pdata[i];

      if (recording->event_counts[format->id] > 0 &&
          g_str_has_prefix (format->system ? format->system : format->name, "kvm"))
        g_string_append_printf (names, "%s%s", names->len ? ", " : "", format->name);
    }
  return g_string_free (names, names->len == 0);
}

gboolean
kvs_recording_has_kvm_events (const KvsRecording *recording)
{
  g_autofree char *events = list_kvm_events (recording);

  return events != NULL;
}

static gboolean
fail_without_exits (const KvsTrace *trace, GError **error)
{
  const KvsRecording *recording = kvs_trace_get_recording (trace);
  const char *command = kvs_get_record_command (recording, trace->info.arch);
  g_autofree char *events = list_kvm_events (recording);

  for (guint i = 0; i < trace->notes->len; i++)
    {
      const KvsNote *note = trace->notes->pdata[i];

      if (note->level == KVS_NOTE_DAMAGE)
        return kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("%s: No KVM event could be read. %s"),
                         trace->file->path, note->display_text);
    }
  if (events)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                     _ ("%s: Its KVM events (%s) include no exit or entry that kvmscope can use."),
                     trace->file->path, events);
  return kvs_fail (
      error, KVS_ERROR_MISSING_EVENTS,
      _ ("%s: It holds no KVM events. While a VM is running, capture them with:\n  %s"),
      trace->file->path, command);
}

static gboolean
require_guest_kind (const KvsTrace *trace, guint kind, GError **error)
{
  if (!trace->info.has_guests)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                     _ ("%s: This needs a guest’s own trace as well. Name it with --guest, or "
                        "record both with “kvmscope-cli record --guest NAME”."),
                     trace->file->path);
  if (kind == KVS_KIND_HANDLED && !kvs_trace_require_kind (trace, KVS_KIND_INTERRUPTS, error))
    return FALSE;
  /* A handler need not be one that an interrupt of the host's trace leads to. */
  if (kvs_trace_count_spans (trace, kind == KVS_KIND_HANDLED ? KVS_KIND_GUEST_HANDLERS : kind) > 0)
    return TRUE;
  return kvs_fail (
      error, KVS_ERROR_MISSING_EVENTS,
      /* Translators: the second is a list of events. */
      _ ("%s: While it ran, its guests logged none of these events: %s"), trace->file->path,
      kind == KVS_KIND_GUEST_TASKS ? "sched_switch" : "irq_handler_entry, softirq_entry");
}

gboolean
kvs_trace_require_kind (const KvsTrace *trace, guint kind, GError **error)
{
  const KvsKindEntry *entry = &g_array_index (trace->kinds, KvsKindEntry, kind);
  g_autofree char *what = NULL;

  if (kind != KVS_KIND_EXITS && kvs_trace_get_recording (trace)->is_sampled)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                     _ ("%s: Its events were sampled, so the report “%s” cannot be timed."),
                     trace->file->path, entry->kind.name);
  if (kind >= KVS_N_BUILTIN_KINDS || kind == KVS_KIND_TASKS)
    return TRUE;
  if (!trace->info.arch || !trace->info.has_kvm_events)
    return fail_without_exits (trace, error);
  if (entry->kind.flags & KVS_KIND_NEEDS_GUEST)
    return require_guest_kind (trace, kind, error);
  if (entry->needs.is_unsupported)
    return kvs_fail (
        error, KVS_ERROR_MISSING_EVENTS,
        _ ("%s: KVM on %s has no events for the report “%s”. Try --event vmexit --by detail."),
        trace->file->path, trace->info.arch->title, entry->kind.name);
  what = g_strdup_printf (_ ("the report “%s”"), entry->kind.name);
  return require_events (trace, &entry->needs, what, error);
}

gboolean
kvs_trace_require_part (const KvsTrace *trace, KvsPart part, GError **error)
{
  if (trace->info.has_part[part])
    return TRUE;
  return kvs_trace_require_kind (trace, KVS_KIND_EXITS, error) &&
         require_events (trace, &trace->part_needs[part], _ ("this table"), error) &&
         kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("%s: Its events cannot show this."),
                   trace->file->path);
}

gboolean
kvs_trace_require_levels (const KvsTrace *trace, GError **error)
{
  if (trace->info.has_levels)
    return TRUE;
  return kvs_trace_require_kind (trace, KVS_KIND_EXITS, error) &&
         require_events (trace, &trace->level_needs, _ ("the level of an exit"), error) &&
         kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                   _ ("%s: Its events do not tell nested guests apart."), trace->file->path);
}

char *
kvs_trace_make_record_command (const KvsTrace *trace, KvsPart first, KvsPart end)
{
  g_autoptr (GPtrArray) probes = g_ptr_array_new ();

  for (KvsPart part = first; part < end; part++)
    collect_missing (probes, &trace->part_needs[part], FALSE);
  return probes->len > 0 ? make_record_command (trace, probes) : NULL;
}

char *
kvs_trace_advise_on_parts (const KvsTrace *trace, KvsPart first, KvsPart end)
{
  g_autofree char *command = kvs_trace_make_record_command (trace, first, end);

  /* Without entries nothing is timed, and a note of the trace says so. */
  if (!command || !trace->info.has_entries)
    return NULL;
  return g_strdup_printf (
      _ ("Some times are left empty, because their events are missing. Record with these as "
         "well:\n  %s"),
      command);
}

gboolean
kvs_trace_require_pids (const KvsTrace *trace, GError **error)
{
  return trace->info.has_pids || trace->n_vcpus == 0 ||
         kvs_fail (
             error, KVS_ERROR_MISSING_EVENTS,
             _ ("%s: It has no process ids, so VMs cannot be told apart. Choose threads with --tid "
                "(“kvmscope-cli vcpus” lists them), or record with “kvmscope-cli record”."),
             trace->file->path);
}

gboolean
kvs_trace_require_seconds (const KvsTrace *trace, GError **error)
{
  return !kvs_trace_is_in_ticks (trace) ||
         kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                   _ ("%s: Its clock counts ticks, and this needs seconds. Give the frequency with "
                      "--tsc-khz."),
                   trace->file->path);
}

gboolean
kvs_recording_parse_time (const KvsRecording *recording, const char *text, gint64 *time,
                          GError **error)
{
  if (recording->in_ticks)
    return g_ascii_string_to_signed (text, 10, -KVS_MAX_TIME, KVS_MAX_TIME, time, NULL) ||
           kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid time “%s”. This clock counts ticks, so give a whole number."),
                     text);
  return kvs_parse_time (text, time) ||
         kvs_fail (error, KVS_ERROR_USAGE,
                   _ ("Invalid time “%s”. Give seconds on the trace’s clock, such as 17.556745."),
                   text);
}
