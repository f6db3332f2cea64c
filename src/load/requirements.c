/* What the recorded events can answer, and what to record where they cannot. */

#include "base/error.h"
#include "load/loader.h"

#include <glib/gi18n.h>

const char *const kvs_report_names[KVS_N_BUILTIN_REPORTS + 1] = { "vmexit", "mmio",  "ioport",
                                                                  "msr",    "hcall", NULL };

static gboolean
is_recorded (const KvsLoader *loader, const KvsProbe *probe)
{
  const KvsRecording *recording = loader->trace->recording;
  const KvsFormat *format = kvs_schema_find (recording->schema, probe->system, probe->event);

  return kvs_recording_has_event (recording, format) && loader->rules->by_type[format->id];
}

static gboolean
serves (const KvsProbe *probe, guint report, KvsRole role)
{
  if (role == KVS_ROLE_ENTRY || role == KVS_ROLE_EXIT)
    return probe->role == role;
  if (role == KVS_ROLE_END)
    return probe->role == role && kvs_key_get_report (probe->kind) == report;
  return kvs_key_get_report (probe->kind) == report &&
         (probe->role == KVS_ROLE_ACCESS || probe->role == KVS_ROLE_BEGIN ||
          probe->role == KVS_ROLE_READ_DONE);
}

/* The first probe for @role, or NULL. Adds its event to @missing unless one of them was recorded.
 */
static const KvsProbe *
require (const KvsLoader *loader, guint report, KvsRole role, GString *missing)
{
  const KvsArch *arch = loader->trace->arch;
  const KvsProbe *first = NULL;

  for (const KvsProbe *probe = arch->probes; probe < arch->probes + arch->n_probes; probe++)
    {
      if (!serves (probe, report, role))
        continue;
      if (is_recorded (loader, probe))
        return probe;
      first = first ? first : probe;
    }
  if (first)
    g_string_append_printf (missing, "%s-e %s", missing->len ? " " : "", first->event);
  return first;
}

static void
find_builtin_report (const KvsLoader *loader, guint report, KvsReportInfo *info)
{
  g_autoptr (GString) missing = g_string_new (NULL);
  const KvsProbe *begin;

  info->name = g_strdup (kvs_report_names[report]);
  if (!loader->trace->arch)
    return;
  begin = require (loader, report, report == KVS_REPORT_VMEXIT ? KVS_ROLE_EXIT : KVS_ROLE_BEGIN,
                   missing);
  info->is_known = begin != NULL;
  /* Exits alone still give counts. */
  if (begin && report != KVS_REPORT_VMEXIT)
    require (loader, report, begin->role == KVS_ROLE_BEGIN ? KVS_ROLE_END : KVS_ROLE_ENTRY,
             missing);
  if (missing->len)
    info->missing = g_strdup (missing->str);
}

void
kvs_loader_find_reports (KvsLoader *loader)
{
  KvsTrace *trace = loader->trace;
  const KvsRecording *recording = trace->recording;
  const KvsRules *rules = loader->rules;
  gboolean has_switches = kvs_rules_have_role (rules, recording, KVS_ROLE_SWITCH);

  for (guint report = 0; report < trace->n_reports; report++)
    {
      KvsReportInfo *info = &trace->reports[report];

      if (report < KVS_N_BUILTIN_REPORTS)
        find_builtin_report (loader, report, info);
      else
        *info =
            (KvsReportInfo){ g_strdup (rules->pairs[report - KVS_N_BUILTIN_REPORTS].name), TRUE };
      for (guint i = 0; i < trace->n_lanes; i++)
        info->n_spans += trace->lanes[i].tracks[report].length;
    }
  trace->reports[KVS_REPORT_VMEXIT].n_spans = trace->n_exits;

  for (guint role = KVS_ROLE_NONE + 1; role < KVS_N_ARCH_ROLES; role++)
    trace->has_kvm_events |= kvs_rules_count_role (rules, recording, role) > 0;
  trace->has_entries = kvs_rules_have_role (rules, recording, KVS_ROLE_ENTRY);
  if (!trace->has_entries)
    return;
  trace->has_part[KVS_PART_VMM] = kvs_rules_have_role (rules, recording, KVS_ROLE_TO_VMM);
  trace->has_part[KVS_PART_PREEMPTED] = trace->has_part[KVS_PART_ASLEEP] = has_switches;
  trace->has_part[KVS_PART_WAKEUP] =
      has_switches && (kvs_rules_have_role (rules, recording, KVS_ROLE_WAKEUP) ||
                       kvs_rules_have_role (rules, recording, KVS_ROLE_WAKING));
  trace->has_part[KVS_PART_KVM] = has_switches || trace->has_part[KVS_PART_VMM];
}

static const char *
get_record_events (const KvsTrace *trace)
{
  const char *machine = trace->recording->machine;
  gboolean is_power = trace->arch ? g_str_equal (trace->arch->name, "ppc")
                                  : machine && g_str_has_prefix (machine, "ppc");

  return is_power ? KVS_RECORD_EVENTS " -e kvm_hv" : KVS_RECORD_EVENTS;
}

static gboolean
fail_without_kvm (const KvsTrace *trace, GError **error)
{
  for (guint i = 0; i < trace->recording->notes->len; i++)
    {
      const KvsNote *note = trace->recording->notes->pdata[i];

      if (note->level == KVS_NOTE_DAMAGE)
        return kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("%s: No KVM event could be read. %s"),
                         trace->path, note->display_text);
    }
  return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                   _ ("%s: It holds no KVM events. While a VM is running, capture them with:\n  "
                      "trace-cmd record %s"),
                   trace->path, get_record_events (trace));
}

gboolean
kvs_trace_require_report (const KvsTrace *trace, guint report, GError **error)
{
  const KvsReportInfo *info = &trace->reports[report];

  if (report >= KVS_N_BUILTIN_REPORTS)
    return TRUE;
  if (!trace->arch || !trace->has_kvm_events)
    return fail_without_kvm (trace, error);
  if (!info->is_known)
    return kvs_fail (
        error, KVS_ERROR_MISSING_EVENTS,
        _ ("%s: KVM on %s has no events for the report “%s”. Try --event vmexit --by detail."),
        trace->path, trace->arch->title, info->name);
  if (info->missing)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                     _ ("%s: It lacks events that the report “%s” needs. Record with these as "
                        "well:\n  trace-cmd record %s"),
                     trace->path, info->name, info->missing);
  return TRUE;
}

gboolean
kvs_trace_require_part (const KvsTrace *trace, KvsPart part, GError **error)
{
  static const char *const events[KVS_N_PARTS] = { "kvm_userspace_exit, sched_switch",
                                                   "kvm_userspace_exit", "sched_switch",
                                                   "sched_switch", "sched_switch, sched_wakeup" };

  if (trace->has_part[part])
    return TRUE;
  return kvs_trace_require_report (trace, KVS_REPORT_VMEXIT, error) &&
         kvs_fail (
             error, KVS_ERROR_MISSING_EVENTS,
             _ ("%s: It lacks the events that show this (%s). Record with:\n  trace-cmd record %s"),
             trace->path, trace->has_entries ? events[part] : "kvm_entry",
             get_record_events (trace));
}

gboolean
kvs_trace_require_pids (const KvsTrace *trace, GError **error)
{
  return trace->has_pids || trace->n_lanes == 0 ||
         kvs_fail (
             error, KVS_ERROR_MISSING_EVENTS,
             _ ("%s: It has no process ids, so VMs cannot be told apart. Choose threads with --tid "
                "(“kvmscope-cli vcpus” lists them), or record with “kvmscope-cli record”."),
             trace->path);
}

gboolean
kvs_trace_require_seconds (const KvsTrace *trace, GError **error)
{
  return !trace->recording->in_ticks || kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                                                  _ ("%s: Its clock counts ticks, and this needs "
                                                     "seconds. Give the frequency with --tsc-khz."),
                                                  trace->path);
}
