#include "ui/state/describe.h"

#include "base/text.h"
#include "base/units.h"
#include "query/ids.h"

#include <glib/gi18n.h>
#include <inttypes.h>

void
kvs_add_phrase (GString *text, char *phrase)
{
  g_autofree char *taken = phrase;
  g_autofree char *safe = taken ? kvs_text_for_display (taken) : NULL;

  if (safe && *safe)
    g_string_append_printf (text, "%s%s",
                            text->len > 0 && text->str[text->len - 1] != '\n' ? " · " : "", safe);
}

char *
kvs_describe_duration (const KvsTrace *trace, guint64 duration)
{
  return kvs_format_duration (duration, trace->recording->in_ticks);
}

char *
kvs_describe_time (const KvsTrace *trace, gint64 time)
{
  return kvs_format_time (time, trace->recording->in_ticks);
}

char *
kvs_describe_period (const KvsTrace *trace, KvsRange range)
{
  g_autofree char *from = kvs_describe_time (trace, range.from);
  g_autofree char *to = kvs_describe_time (trace, range.to);
  g_autofree char *length = kvs_describe_duration (trace, (guint64) (range.to - range.from));

  return g_strdup_printf ("%s – %s (%s)", from, to, length);
}

char *
kvs_describe_share (double share)
{
  if (share > 0 && share < 0.0005)
    return g_strdup_printf ("<%.1f%%", 0.1);
  return g_strdup_printf ("%.*f%%", share > 0 && share < 0.0995, 100 * share);
}

char *
kvs_describe_vcpu_count (guint count)
{
  return g_strdup_printf (ngettext ("%'u vCPU", "%'u vCPUs", count), count);
}

char *
kvs_describe_lane (const KvsTrace *trace, guint lane)
{
  if (trace->lanes[lane].vcpu == KVS_UNKNOWN)
    return g_strdup_printf (_ ("Thread %d"), trace->lanes[lane].tid);
  return g_strdup_printf (_ ("vCPU %d"), trace->lanes[lane].vcpu);
}

char *
kvs_describe_thread (const KvsTrace *trace, guint lane)
{
  GString *text = g_string_new (NULL);

  if (trace->lanes[lane].vcpu != KVS_UNKNOWN)
    kvs_add_phrase (text, g_strdup_printf (_ ("thread %d"), trace->lanes[lane].tid));
  kvs_add_phrase (text, g_strdup (trace->lanes[lane].comm));
  return g_string_free (text, FALSE);
}

char *
kvs_describe_vm (const KvsTrace *trace, gint32 pid)
{
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, g_strdup (kvs_recording_get_process_name (trace->recording, pid)));
  kvs_add_phrase (text, g_strdup_printf (_ ("process %d"), pid));
  return g_string_free (text, FALSE);
}

char *
kvs_describe_task (const KvsTrace *trace, gint32 tid)
{
  const KvsTask *task = kvs_recording_get_task (trace->recording, tid);

  return task && task->name ? kvs_text_for_display (task->name)
                            : g_strdup_printf (_ ("thread %d"), tid);
}

char *
kvs_describe_term (const char *name, const char *label)
{
  g_autofree char *text =
      label && *label ? g_strdup_printf ("%s (%s)", name, label) : g_strdup (name);

  return kvs_text_for_display (text);
}

char *
kvs_describe_exit (const KvsTrace *trace, const KvsExit *exit)
{
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, g_strdup (exit->reason->description.name));
  if (exit->detail)
    kvs_add_phrase (text, g_strdup (exit->detail->description.name));
  kvs_add_phrase (text, exit->is_timed ? kvs_describe_duration (trace, exit->duration)
                                       : g_strdup (_ ("not timed")));
  if (exit->is_doubtful)
    kvs_add_phrase (text, g_strdup (_ ("doubtful")));
  return g_string_free (text, FALSE);
}

char *
kvs_describe_highlight (const KvsQuery *highlight)
{
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, g_strdup (highlight->reason));
  if (highlight->detail)
    kvs_add_phrase (text, g_strdup (*highlight->detail ? highlight->detail : _ ("no detail")));
  if (highlight->device)
    kvs_add_phrase (text, g_strdup (*highlight->device ? highlight->device : _ ("no device")));
  if (highlight->pc != KVS_ABSENT)
    kvs_add_phrase (text, g_strdup_printf ("0x%" PRIx64, highlight->pc));
  if (highlight->lanes)
    kvs_add_phrase (text, kvs_describe_lane (highlight->trace,
                                             (guint) g_array_index (highlight->lanes, gint32, 0)));
  else if (highlight->pids)
    kvs_add_phrase (text,
                    kvs_describe_vm (highlight->trace, g_array_index (highlight->pids, gint32, 0)));
  if (highlight->cpus)
    kvs_add_phrase (text,
                    g_strdup_printf (_ ("CPU %d"), g_array_index (highlight->cpus, gint32, 0)));
  if (text->len == 0)
    g_string_append (text, kvs_get_report_title (highlight->trace, highlight->report));
  return g_string_free (text, FALSE);
}

static char *
describe_durations (const KvsQuery *filter)
{
  g_autofree char *least = kvs_describe_duration (filter->trace, filter->min_duration);
  g_autofree char *most = NULL;

  if (filter->max_duration >= KVS_MAX_DURATION)
    return filter->min_duration ? g_strdup_printf ("≥ %s", least) : NULL;
  most = kvs_describe_duration (filter->trace, filter->max_duration);
  return filter->min_duration ? g_strdup_printf ("%s – %s", least, most)
                              : g_strdup_printf ("≤ %s", most);
}

char *
kvs_describe_condition (const KvsQuery *filter, KvsCondition condition)
{
  g_autofree char *ids = NULL;

  switch (condition)
    {
    case KVS_CONDITION_VCPUS:
      ids = kvs_ids_format (filter->vcpus);
      return filter->vcpus
                 ? g_strdup_printf (ngettext ("vCPU %s", "vCPUs %s", filter->vcpus->len), ids)
                 : NULL;
    case KVS_CONDITION_PIDS:
      return filter->pids ? kvs_describe_vm (filter->trace, g_array_index (filter->pids, gint32, 0))
                          : NULL;
    case KVS_CONDITION_CPUS:
      return filter->cpus
                 ? g_strdup_printf (_ ("host CPU %d"), g_array_index (filter->cpus, gint32, 0))
                 : NULL;
    case KVS_CONDITION_SEARCH:
      return filter->search ? g_strdup_printf (_ ("“%s”"), filter->search) : NULL;
    case KVS_CONDITION_REASON:
      return g_strdup (filter->reason);
    case KVS_CONDITION_DEVICE:
      return g_strdup (filter->device && !*filter->device ? _ ("no device") : filter->device);
    case KVS_CONDITION_DETAIL:
      return g_strdup (filter->detail && !*filter->detail ? _ ("no detail") : filter->detail);
    default:
      return describe_durations (filter);
    }
}

char *
kvs_describe_query (const KvsQuery *query)
{
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, g_strdup (kvs_get_report_title (query->trace, query->report)));
  for (guint i = 0; query->lanes && i < query->lanes->len; i++)
    kvs_add_phrase (
        text, kvs_describe_lane (query->trace, (guint) g_array_index (query->lanes, gint32, i)));
  for (KvsCondition condition = 0; condition < KVS_N_CONDITIONS; condition++)
    kvs_add_phrase (text, kvs_describe_condition (query, condition));
  if (query->pc != KVS_ABSENT)
    kvs_add_phrase (text, g_strdup_printf ("0x%" PRIx64, query->pc));
  return g_string_free (text, FALSE);
}

const char *
kvs_get_part_title (KvsPart part)
{
  static const char *const titles[KVS_N_PARTS] = { N_ ("In KVM"), N_ ("In the VMM"),
                                                   N_ ("Preempted"), N_ ("Asleep"),
                                                   N_ ("Waking up") };

  return _ (titles[part]);
}

const char *
kvs_get_report_title (const KvsTrace *trace, guint report)
{
  static const char *const titles[KVS_N_BUILTIN_REPORTS] = { N_ ("Exits"), N_ ("MMIO"),
                                                             N_ ("I/O Ports"), N_ ("MSRs"),
                                                             N_ ("Hypercalls") };

  return report < KVS_N_BUILTIN_REPORTS ? _ (titles[report]) : trace->reports[report].name;
}

char *
kvs_describe_missing_parts (const KvsTrace *trace)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GString) text = NULL;
  g_autofree char *name = NULL;

  for (KvsPart part = KVS_N_PARTS - 1; part > KVS_PART_KVM && !error; part--)
    kvs_trace_require_part (trace, part, &error);
  if (!error)
    return NULL;
  /* On one line, and without the file's folder. */
  text = g_string_new (error->message);
  name = g_path_get_basename (trace->path);
  g_string_replace (text, trace->path, name, 1);
  g_string_replace (text, "\n ", "", 0);
  return kvs_message_for_display (text->str);
}

guint64
kvs_read_amount (const KvsTable *table, guint row, const char *column)
{
  int index = kvs_table_find_column (table, column);
  const KvsCell *cell = index < 0 ? NULL : kvs_table_get_cell (table, row, (guint) index);

  return cell && cell->state == KVS_CELL_SET ? (guint64) cell->integer : 0;
}
