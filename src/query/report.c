#include "query/report.h"

#include "base/error.h"
#include "query/groups.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

static const struct
{
  const char *name;
  const char *title;
} keys[KVS_N_BY] = {
  { "reason", N_ ("Reason") },    { "detail", N_ ("Detail") }, { "device", N_ ("Device") },
  { "pc", N_ ("Guest address") }, { "vcpu", N_ ("vCPU") },     { "vm", N_ ("VM") },
  { "cpu", N_ ("Host CPU") },
};

static const KvsColumn statistics_columns[] = {
  { "name", N_ ("Name"), KVS_COLUMN_TEXT },
  { "label", N_ ("Meaning"), KVS_COLUMN_TEXT },
  { "samples", N_ ("Samples"), KVS_COLUMN_COUNT },
  { "unpaired", N_ ("Unpaired"), KVS_COLUMN_COUNT },
  /* xgettext:no-c-format */
  { "samples_pct", N_ ("Samples%"), KVS_COLUMN_PERCENT },
  /* xgettext:no-c-format */
  { "time_pct", N_ ("Time%"), KVS_COLUMN_PERCENT },
  { "total_ns", N_ ("Total"), KVS_COLUMN_DURATION },
  { "min_ns", N_ ("Min"), KVS_COLUMN_DURATION },
  { "max_ns", N_ ("Max"), KVS_COLUMN_DURATION },
  { "mean_ns", N_ ("Mean"), KVS_COLUMN_DURATION },
  { "sem_pct", N_ ("+-"), KVS_COLUMN_PERCENT },
  { "p50_ns", N_ ("p50"), KVS_COLUMN_DURATION },
  { "p90_ns", N_ ("p90"), KVS_COLUMN_DURATION },
  { "p99_ns", N_ ("p99"), KVS_COLUMN_DURATION },
  { "p999_ns", N_ ("p99.9"), KVS_COLUMN_DURATION },
};

#define SAMPLES_COLUMN 2

/* A grouping other than the usual one also gives its keys one by one, for scripts. */
static const struct
{
  guint by;
  KvsColumn column;
} key_columns[] = {
  { 1 << KVS_BY_REASON, { "reason", N_ ("Reason"), KVS_COLUMN_TEXT, KVS_COLUMN_EXPORT_ONLY } },
  { 1 << KVS_BY_DETAIL, { "detail", N_ ("Detail"), KVS_COLUMN_TEXT, KVS_COLUMN_EXPORT_ONLY } },
  { 1 << KVS_BY_DEVICE, { "device", N_ ("Device"), KVS_COLUMN_TEXT, KVS_COLUMN_EXPORT_ONLY } },
  { 1 << KVS_BY_PC,
    { "guest_pc", N_ ("Guest address"), KVS_COLUMN_ADDRESS, KVS_COLUMN_EXPORT_ONLY } },
  { 1 << KVS_BY_VCPU | 1 << KVS_BY_VM,
    { "pid", N_ ("PID"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY } },
  { 1 << KVS_BY_VCPU, { "tid", N_ ("TID"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY } },
  { 1 << KVS_BY_VCPU, { "vcpu", N_ ("vCPU"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY } },
  { 1 << KVS_BY_CPU, { "cpu", N_ ("Host CPU"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY } },
};

typedef struct
{
  const KvsQuery *query;
  KvsGrouping grouping;
  guint by;
  guint listed_by; /* the keys that have columns */
  KvsPercentiles percentiles;
  guint64 count;
  guint64 total;
} Report;

gboolean
kvs_grouping_parse (KvsGrouping *grouping, const char *text, GError **error)
{
  g_auto (GStrv) names = g_strsplit (text, ",", 0);
  guint seen = 0;

  *grouping = (KvsGrouping){ 0 };
  for (guint i = 0; names[i]; i++)
    {
      guint by = 0;

      while (by < KVS_N_BY && !g_str_equal (g_strstrip (names[i]), keys[by].name))
        by++;
      if (by == KVS_N_BY)
        return kvs_fail (error, KVS_ERROR_USAGE, _ ("“%s” is no key to group by. The keys are: %s"),
                         names[i], "reason, detail, device, pc, vcpu, vm, cpu");
      if (!(seen & 1U << by))
        grouping->keys[grouping->n_keys++] = by;
      seen |= 1U << by;
    }
  return TRUE;
}

/* Appends one key's name, and returns its label. */
static char *
describe_key (const KvsQuery *query, const KvsGroupKey *key, KvsBy by, GString *name)
{
  const KvsTrace *trace = query->trace;
  const KvsLane *lane = key->lane != KVS_UNKNOWN ? &trace->lanes[key->lane] : NULL;
  const char *no_detail = "no port, address, MSR or hypercall";

  switch (by)
    {
    case KVS_BY_REASON:
      g_string_append (name, trace->reasons[key->reason].description.name);
      return g_strdup (trace->reasons[key->reason].description.label);
    case KVS_BY_DETAIL:
      g_string_append (name, trace->details[key->detail].description.name);
      return g_strdup (key->detail
                           ? kvs_names_get_label (query->names, &trace->details[key->detail])
                           : no_detail);
    case KVS_BY_DEVICE:
      g_string_append (name, key->device);
      return *key->device ? NULL : g_strdup (no_detail);
    case KVS_BY_PC:
      if (key->pc == KVS_ABSENT)
        return NULL;
      g_string_append_printf (name, "0x%" PRIx64, key->pc);
      return kvs_names_get_symbol (query->names, key->pc);
    case KVS_BY_VCPU:
      g_assert (lane);
      if (lane->vcpu != KVS_UNKNOWN)
        g_string_append_printf (name, "vCPU %d", lane->vcpu);
      if (lane->tid != KVS_UNKNOWN)
        g_string_append_printf (name, lane->vcpu != KVS_UNKNOWN ? " (tid %d)" : "tid %d",
                                lane->tid);
      return g_strdup (lane->comm);
    case KVS_BY_VM:
      if (key->pid != KVS_UNKNOWN)
        g_string_append_printf (name, "pid %d", key->pid);
      return g_strdup (kvs_recording_get_process_name (trace->recording, key->pid));
    default:
      if (key->cpu != KVS_UNKNOWN)
        g_string_append_printf (name, "CPU %d", key->cpu);
      return NULL;
    }
}

/* The label is that of the last key that has a name and a label. */
static void
put_name_and_label (KvsTable *table, const Report *report, const KvsGroupKey *key)
{
  g_autoptr (GString) name = g_string_new (NULL);
  g_autofree char *label = NULL;

  for (guint i = 0; i < report->grouping.n_keys; i++)
    {
      g_autoptr (GString) part = g_string_new (NULL);
      g_autofree char *part_label =
          describe_key (report->query, key, report->grouping.keys[i], part);

      if (part_label && (part->len > 0 || !label))
        {
          g_free (label);
          label = g_steal_pointer (&part_label);
        }
      g_string_append (g_string_append (name, name->len && part->len ? " / " : ""), part->str);
    }
  kvs_table_put_text (table, name->len ? name->str : NULL);
  kvs_table_put_text (table, label);
}

static KvsLink
make_link (KvsTable *table, const Report *report, const KvsGroup *group)
{
  const KvsTrace *trace = report->query->trace;
  const KvsGroupKey *key = &group->key;
  KvsLink link = { .device = kvs_table_keep_text (table, key->device),
                   .pc = key->pc,
                   .lane = key->lane,
                   .pid = key->pid,
                   .cpu = key->cpu,
                   .longest = group->longest };

  if (report->by & 1 << KVS_BY_REASON)
    link.reason = kvs_table_keep_text (table, trace->reasons[key->reason].description.name);
  if (report->by & 1 << KVS_BY_DETAIL)
    link.detail = kvs_table_keep_text (table, trace->details[key->detail].description.name);
  if (link.reason || key->detail || (key->device && *key->device) || key->pc != KVS_ABSENT)
    link.reason_id = group->reason;
  link.has_longest =
      group->count > 0 &&
      kvs_lane_find_holder (trace, &trace->lanes[group->longest.lane], report->query->report,
                            group->longest.index, &link.longest.index);
  return link;
}

static double
get_relative_error (const KvsGroup *group)
{
  double count = (double) group->count, mean = (double) group->total / count;
  double variance = (group->squares - mean * (double) group->total) / (count - 1);

  return group->count < 2 || group->min == group->max
             ? 0
             : 100 * sqrt (MAX (variance, 0) / count) / mean;
}

static void
put_keys (KvsTable *table, const Report *report, const KvsLink *link)
{
  const KvsLane *lane = link->lane != KVS_UNKNOWN ? &report->query->trace->lanes[link->lane] : NULL;
  const char *const texts[] = { link->reason, link->detail, link->device };
  const gint64 numbers[] = { (gint64) link->pc, lane ? lane->pid : link->pid,
                             lane ? lane->tid : KVS_UNKNOWN, lane ? lane->vcpu : KVS_UNKNOWN,
                             link->cpu };

  for (guint i = 0; i < G_N_ELEMENTS (key_columns); i++)
    {
      if (!(key_columns[i].by & report->listed_by))
        continue;
      if (i < G_N_ELEMENTS (texts))
        kvs_table_put_text (table, texts[i] && *texts[i] ? texts[i] : NULL);
      else
        kvs_table_put_integer_if (table, numbers[i - G_N_ELEMENTS (texts)] != KVS_UNKNOWN,
                                  numbers[i - G_N_ELEMENTS (texts)]);
    }
}

static void
add_row (KvsTable *table, const Report *report, const KvsGroup *group)
{
  KvsLink *link = kvs_table_add_row (table);
  gboolean is_timed = group->count > 0;

  *link = make_link (table, report, group);
  put_name_and_label (table, report, &group->key);
  kvs_table_put_integer (table, (gint64) group->count);
  kvs_table_put_integer_if (table, report->query->report == KVS_REPORT_VMEXIT,
                            (gint64) group->n_unpaired);
  kvs_table_put_real (table,
                      report->count ? 100.0 * (double) group->count / (double) report->count : NAN);
  kvs_table_put_real (table,
                      report->total ? 100.0 * (double) group->total / (double) report->total : NAN);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->total);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->min);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->max);
  /* Rounded down, as in perf. */
  kvs_table_put_integer_if (table, is_timed, (gint64) (group->total / MAX (group->count, 1)));
  kvs_table_put_real (table, is_timed ? get_relative_error (group) : NAN);
  for (guint i = 0; i < KVS_N_PERCENTILES; i++)
    if (is_timed && report->percentiles == KVS_PERCENTILES_PENDING)
      kvs_table_put_state (table, KVS_CELL_PENDING);
    else
      kvs_table_put_integer_if (table, is_timed, (gint64) group->percentiles[i]);
  put_keys (table, report, link);
}

static KvsTable *
make_table (const Report *report)
{
  KvsColumn columns[G_N_ELEMENTS (statistics_columns) + G_N_ELEMENTS (key_columns)];
  guint n_columns = G_N_ELEMENTS (statistics_columns);

  memcpy (columns, statistics_columns, sizeof statistics_columns);
  if (report->grouping.n_keys == 1)
    columns[0].title = keys[report->grouping.keys[0]].title;
  for (guint i = 0; i < G_N_ELEMENTS (key_columns); i++)
    if (key_columns[i].by & report->listed_by)
      columns[n_columns++] = key_columns[i].column;
  return kvs_table_new (columns, n_columns, report->query->trace->recording->in_ticks,
                        sizeof (KvsLink));
}

static KvsTable *
run (Report *report, KvsJob *job, GError **error)
{
  const KvsQuery *query = report->query;
  g_auto (KvsGroups) groups = { 0 };
  g_autoptr (KvsTable) table = NULL;

  if (!kvs_query_check (query, error) ||
      ((report->by & 1 << KVS_BY_VM) && !kvs_trace_require_pids (query->trace, error)))
    return NULL;
  kvs_groups_init (&groups, query, report->by);
  if (!kvs_groups_add_up (&groups, job, error) ||
      (report->percentiles == KVS_PERCENTILES_EXACT &&
       !kvs_groups_find_percentiles (&groups, job, error)))
    return NULL;

  for (guint i = 0; i < groups.groups->len; i++)
    {
      const KvsGroup *group = groups.groups->pdata[i];

      report->count += group->count;
      report->total += group->total;
    }
  table = make_table (report);
  for (guint i = 0; i < groups.groups->len; i++)
    add_row (table, report, groups.groups->pdata[i]);
  return kvs_table_sort (table, SAMPLES_COLUMN, FALSE);
}

KvsTable *
kvs_query_report (const KvsQuery *query, const KvsGrouping *grouping, KvsPercentiles percentiles,
                  KvsJob *job, GError **error)
{
  KvsBy usual = query->report == KVS_REPORT_VMEXIT ? KVS_BY_REASON : KVS_BY_DETAIL;
  Report report = { query, grouping && grouping->n_keys ? *grouping : (KvsGrouping){ { usual }, 1 },
                    .percentiles = percentiles };

  for (guint i = 0; i < report.grouping.n_keys; i++)
    report.by |= 1U << report.grouping.keys[i];
  report.listed_by = report.by == 1U << usual ? 0 : report.by;
  return run (&report, job, error);
}

KvsTable *
kvs_query_total (const KvsQuery *query, KvsPercentiles percentiles, KvsJob *job, GError **error)
{
  return run (&(Report){ query, .percentiles = percentiles }, job, error);
}
