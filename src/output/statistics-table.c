/* The tables of groups: statistics, and two of them side by side. */

#include "output/group-names.h"
#include "output/tables.h"
#include "query/guests.h"
#include "query/matcher.h"

#include <glib/gi18n.h>
#include <math.h>

static const KvsColumn statistics_columns[] = {
  { .name = "name", .title = N_ ("Name"), .type = KVS_COLUMN_TEXT },
  { .name = "label", .title = N_ ("Meaning"), .type = KVS_COLUMN_TEXT },
  { .name = "samples", .title = N_ ("Samples"), .type = KVS_COLUMN_COUNT },
  { .name = "unpaired", .title = N_ ("Unpaired"), .type = KVS_COLUMN_COUNT },
  /* xgettext:no-c-format */
  { .name = "samples_pct", .title = N_ ("Samples%"), .type = KVS_COLUMN_PERCENT },
  /* xgettext:no-c-format */
  { .name = "time_pct", .title = N_ ("Time%"), .type = KVS_COLUMN_PERCENT },
  { .name = "total_ns", .title = N_ ("Total"), .type = KVS_COLUMN_DURATION },
  { .name = "min_ns", .title = N_ ("Min"), .type = KVS_COLUMN_DURATION },
  { .name = "max_ns", .title = N_ ("Max"), .type = KVS_COLUMN_DURATION },
  { .name = "mean_ns", .title = N_ ("Mean"), .type = KVS_COLUMN_DURATION },
  { .name = "sem_pct", .title = N_ ("+-"), .type = KVS_COLUMN_PERCENT },
  { .name = "p50_ns", .title = N_ ("p50"), .type = KVS_COLUMN_DURATION },
  { .name = "p90_ns", .title = N_ ("p90"), .type = KVS_COLUMN_DURATION },
  { .name = "p99_ns", .title = N_ ("p99"), .type = KVS_COLUMN_DURATION },
  { .name = "p999_ns", .title = N_ ("p99.9"), .type = KVS_COLUMN_DURATION },
};

/* Any grouping but the released usual ones also gives its keys one by one, for scripts. */
typedef enum
{
  KEY_REASON,
  KEY_DETAIL,
  KEY_DEVICE,
  KEY_PC,
  KEY_PID,
  KEY_TID,
  KEY_VCPU,
  KEY_CPU,
  KEY_LEVEL,
  KEY_ENDING,
  KEY_HANDLER,
  KEY_SENDER,
  KEY_GUEST_COMM,
  KEY_GUEST_TID,
  KEY_FUNCTION,
  KEY_MODE,
  N_KEY_COLUMNS,
} KeyColumn;

static const struct
{
  const char *name;
  const char *title;
  KvsColumnType type;
  KvsBy by;
} key_columns[N_KEY_COLUMNS] = {
  [KEY_REASON] = { .name = "reason",
                   .title = N_ ("Reason"),
                   .type = KVS_COLUMN_TEXT,
                   .by = KVS_BY_REASON },
  [KEY_DETAIL] = { .name = "detail",
                   .title = N_ ("Detail"),
                   .type = KVS_COLUMN_TEXT,
                   .by = KVS_BY_DETAIL },
  [KEY_DEVICE] = { .name = "device",
                   .title = N_ ("Device"),
                   .type = KVS_COLUMN_TEXT,
                   .by = KVS_BY_DEVICE },
  [KEY_PC] = { .name = "guest_pc",
               .title = N_ ("Guest address"),
               .type = KVS_COLUMN_ADDRESS,
               .by = KVS_BY_PC },
  [KEY_PID] = { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID, .by = KVS_BY_VM },
  [KEY_TID] = { .name = "tid", .title = N_ ("TID"), .type = KVS_COLUMN_ID, .by = KVS_BY_VCPU },
  [KEY_VCPU] = { .name = "vcpu", .title = N_ ("vCPU"), .type = KVS_COLUMN_ID, .by = KVS_BY_VCPU },
  [KEY_CPU] = { .name = "cpu", .title = N_ ("Host CPU"), .type = KVS_COLUMN_ID, .by = KVS_BY_CPU },
  [KEY_LEVEL] = { .name = "level",
                  .title = N_ ("Level"),
                  .type = KVS_COLUMN_TEXT,
                  .by = KVS_BY_LEVEL },
  [KEY_ENDING] = { .name = "ending",
                   .title = N_ ("Ending"),
                   .type = KVS_COLUMN_TEXT,
                   .by = KVS_BY_ENDING },
  [KEY_HANDLER] = { .name = "handler",
                    .title = N_ ("Handler"),
                    .type = KVS_COLUMN_TEXT,
                    .by = KVS_BY_HANDLER },
  [KEY_SENDER] = { .name = "sender",
                   .title = N_ ("Sender"),
                   .type = KVS_COLUMN_TEXT,
                   .by = KVS_BY_SENDER },
  [KEY_GUEST_COMM] = { .name = "guest_comm",
                       .title = N_ ("Guest task"),
                       .type = KVS_COLUMN_TEXT,
                       .by = KVS_BY_GUEST_TASK },
  [KEY_GUEST_TID] = { .name = "guest_tid",
                      .title = N_ ("Guest TID"),
                      .type = KVS_COLUMN_ID,
                      .by = KVS_BY_GUEST_TASK },
  [KEY_FUNCTION] = { .name = "function",
                     .title = N_ ("Function"),
                     .type = KVS_COLUMN_TEXT,
                     .by = KVS_BY_FUNCTION },
  [KEY_MODE] = { .name = "mode", .title = N_ ("Mode"), .type = KVS_COLUMN_TEXT, .by = KVS_BY_MODE },
};

static const KvsColumn comparison_columns[] = {
  { .name = "name", .title = N_ ("Name"), .type = KVS_COLUMN_TEXT },
  { .name = "before_samples",
    .title = N_ ("Samples before"),
    .type = KVS_COLUMN_COUNT,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "after_samples",
    .title = N_ ("Samples after"),
    .type = KVS_COLUMN_COUNT,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "before_rate", .title = N_ ("Rate before"), .type = KVS_COLUMN_REAL },
  { .name = "after_rate", .title = N_ ("Rate after"), .type = KVS_COLUMN_REAL },
  { .name = "rate_change_pct",
    .title = N_ ("Change"),
    .type = KVS_COLUMN_PERCENT,
    .flags = KVS_COLUMN_SIGNED },
  { .name = "before_mean_ns", .title = N_ ("Mean before"), .type = KVS_COLUMN_DURATION },
  { .name = "after_mean_ns", .title = N_ ("Mean after"), .type = KVS_COLUMN_DURATION },
  { .name = "mean_change_pct",
    .title = N_ ("Change"),
    .type = KVS_COLUMN_PERCENT,
    .flags = KVS_COLUMN_SIGNED },
  { .name = "before_p99_ns", .title = N_ ("p99 before"), .type = KVS_COLUMN_DURATION },
  { .name = "after_p99_ns", .title = N_ ("p99 after"), .type = KVS_COLUMN_DURATION },
  { .name = "p99_change_pct",
    .title = N_ ("Change"),
    .type = KVS_COLUMN_PERCENT,
    .flags = KVS_COLUMN_SIGNED },
  { .name = "label", .title = N_ ("Meaning"), .type = KVS_COLUMN_TEXT },
  { .name = "before_p50_ns",
    .title = N_ ("p50 before"),
    .type = KVS_COLUMN_DURATION,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "after_p50_ns",
    .title = N_ ("p50 after"),
    .type = KVS_COLUMN_DURATION,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "p50_change_pct",
    .title = N_ ("Change"),
    .type = KVS_COLUMN_PERCENT,
    .flags = KVS_COLUMN_EXPORT_ONLY | KVS_COLUMN_SIGNED },
  { .name = "before_max_ns",
    .title = N_ ("Max before"),
    .type = KVS_COLUMN_DURATION,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "after_max_ns",
    .title = N_ ("Max after"),
    .type = KVS_COLUMN_DURATION,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "max_change_pct",
    .title = N_ ("Change"),
    .type = KVS_COLUMN_PERCENT,
    .flags = KVS_COLUMN_EXPORT_ONLY | KVS_COLUMN_SIGNED },
  { .name = "before_total_ns",
    .title = N_ ("Total before"),
    .type = KVS_COLUMN_DURATION,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "after_total_ns",
    .title = N_ ("Total after"),
    .type = KVS_COLUMN_DURATION,
    .flags = KVS_COLUMN_EXPORT_ONLY },
};

static const KvsKind *
get_kind (const KvsStatistics *statistics)
{
  return kvs_trace_get_kind (statistics->query->trace, statistics->query->kind);
}

static gboolean
has_key_column (const KvsStatistics *statistics, KeyColumn column)
{
  const KvsGrouping *grouping = &statistics->grouping;

  if (grouping->n_keys == 1 && grouping->keys[0] == get_kind (statistics)->usual_grouping)
    return FALSE;
  return kvs_grouping_has (grouping, key_columns[column].by) ||
         (column == KEY_PID && kvs_grouping_has (grouping, KVS_BY_VCPU));
}

static void
put_key (KvsTable *table, const KvsQuery *query, const KvsGroupKey *key, KeyColumn column)
{
  const KvsOwner *owner =
      kvs_group_key_has (key, KVS_BY_VCPU) ? kvs_trace_get_owner (query->trace, key->owner) : NULL;
  const KvsTerm *task = kvs_trace_get_term (query->trace, key->guest_task);
  g_autofree char *name = NULL;

  if (column == KEY_PC)
    kvs_table_put_integer_if (table, key->pc != KVS_ABSENT, (gint64) key->pc);
  else if (column == KEY_PID)
    kvs_table_put_id (table, owner ? owner->pid : key->pid);
  else if (owner && (column == KEY_TID || column == KEY_VCPU))
    kvs_table_put_id (table, column == KEY_TID ? owner->tid : owner->vcpu);
  else if (column == KEY_CPU)
    kvs_table_put_id (table, key->cpu);
  else if (column == KEY_GUEST_COMM)
    kvs_table_put_text (table, key->guest_task ? task->description.name : NULL);
  else if (column == KEY_GUEST_TID)
    kvs_table_put_id (table, kvs_guest_task_get_tid (task));
  else
    {
      name = kvs_group_key_get_name (key, key_columns[column].by, query);
      kvs_table_put_text (table, *name ? name : NULL);
    }
}

static KvsLink
make_link (const KvsQuery *query, const KvsGroup *group)
{
  const KvsGroupKey *key = &group->key;
  KvsLink link = { .key = *key, .has_longest = group->count > 0, .longest = group->longest };

  /* Only a row that is about one sort of exit has a colour. */
  if (key->reason || key->detail || key->device ||
      (kvs_group_key_has (key, KVS_BY_PC) && key->pc != KVS_ABSENT))
    link.reason = kvs_trace_get_classes (query->trace)[group->longest_class].reason;
  if (link.has_longest && kvs_query_get_listed_kind (query) != query->kind)
    link.has_longest = kvs_trace_find_holder (query->trace, group->longest, &link.longest);
  return link;
}

static double
get_percentage (guint64 part, guint64 whole)
{
  return whole ? 100.0 * (double) part / (double) whole : NAN;
}

/* A vector that one line raises is best labelled by that. */
static const char *
name_route (const KvsStatistics *statistics, const KvsGroup *group)
{
  const KvsQuery *query = statistics->query;
  const KvsGrouping *grouping = &statistics->grouping;

  if (!group->route || !kvs_grouping_has (grouping, KVS_BY_DETAIL))
    return NULL;
  if (group->route == KVS_NO_SUCH_TERM)
    return "several devices";
  return kvs_names_get_device (query->names, kvs_trace_get_term (query->trace, group->route));
}

static void
add_statistics_row (KvsTable *table, const KvsStatistics *statistics, const KvsGroup *group)
{
  const gboolean is_timed = group->count > 0;
  const char *route = name_route (statistics, group);
  g_autofree char *name = NULL, *label = NULL;

  *(KvsLink *) kvs_table_add_row (table) = make_link (statistics->query, group);
  kvs_group_key_describe (&group->key, &statistics->grouping, statistics->query, &name, &label);
  kvs_table_put_text (table, name);
  kvs_table_put_text (table, route ? route : label);
  kvs_table_put_integer (table, (gint64) group->count);
  kvs_table_put_integer_if (table, (get_kind (statistics)->flags & KVS_KIND_HAS_UNPAIRED) != 0,
                            (gint64) group->n_unpaired);
  /* Where nothing is timed, the shares are those of the counts. */
  kvs_table_put_real (table, statistics->count
                                 ? get_percentage (group->count, statistics->count)
                                 : get_percentage (group->n_unpaired, statistics->n_unpaired));
  kvs_table_put_real (table, get_percentage (group->total, statistics->total));
  kvs_table_put_integer_if (table, is_timed, (gint64) group->total);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->min);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->max);
  kvs_table_put_integer_if (table, is_timed, (gint64) kvs_group_get_mean (group));
  kvs_table_put_real (table, is_timed ? kvs_group_get_relative_error (group) : NAN);
  for (guint i = 0; i < KVS_N_PERCENTILES; i++)
    if (is_timed && statistics->percentiles == KVS_PERCENTILES_PENDING)
      kvs_table_put_state (table, KVS_CELL_PENDING);
    else
      kvs_table_put_integer_if (table, is_timed, (gint64) group->percentiles[i]);
  if (statistics->query->kind == KVS_KIND_INTERRUPTS)
    kvs_table_put_integer (table, (gint64) group->n_merged);
  for (KeyColumn column = 0; column < N_KEY_COLUMNS; column++)
    if (has_key_column (statistics, column))
      put_key (table, statistics->query, &group->key, column);
}

KvsTable *
kvs_statistics_to_table (const KvsStatistics *statistics)
{
  KvsColumn columns[G_N_ELEMENTS (statistics_columns) + 1 + N_KEY_COLUMNS];
  guint n_columns = G_N_ELEMENTS (statistics_columns);
  g_autoptr (KvsTable) table = NULL;

  memcpy (columns, statistics_columns, sizeof statistics_columns);
  if (statistics->grouping.n_keys == 1)
    columns[0].title = kvs_by_get_title (statistics->grouping.keys[0]);
  if (statistics->query->kind == KVS_KIND_INTERRUPTS)
    {
      if (statistics->grouping.n_keys == 1 && statistics->grouping.keys[0] == KVS_BY_DETAIL)
        columns[0].title = N_ ("Interrupt");
      columns[n_columns++] =
          (KvsColumn){ .name = "merged", .title = N_ ("Merged"), .type = KVS_COLUMN_COUNT };
    }
  for (KeyColumn column = 0; column < N_KEY_COLUMNS; column++)
    if (has_key_column (statistics, column))
      columns[n_columns++] = (KvsColumn){ .name = key_columns[column].name,
                                          .title = key_columns[column].title,
                                          .type = key_columns[column].type,
                                          .flags = KVS_COLUMN_EXPORT_ONLY };
  table = kvs_table_new (columns, n_columns, kvs_trace_is_in_ticks (statistics->query->trace),
                         sizeof (KvsLink));
  for (guint i = 0; i < statistics->groups->len; i++)
    add_statistics_row (table, statistics, statistics->groups->pdata[i]);
  return kvs_table_sort (
      table, kvs_table_find_column (table, statistics->count ? "samples" : "unpaired"), FALSE);
}

KvsTable *
kvs_tabulate_statistics (const KvsQuery *query, const KvsGrouping *grouping,
                         KvsPercentiles percentiles, KvsJob *job, GError **error)
{
  g_autoptr (KvsStatistics) statistics =
      kvs_query_statistics (query, grouping, percentiles, job, error);

  return statistics ? kvs_statistics_to_table (statistics) : NULL;
}

static void
put_change (KvsTable *table, double before, double after)
{
  kvs_table_put_real (table, before > 0 ? 100 * (after - before) / before : NAN);
}

static void
put_durations (KvsTable *table, const KvsGroup *before, guint64 before_value, const KvsGroup *after,
               guint64 after_value)
{
  kvs_table_put_integer_if (table, before->count > 0, (gint64) before_value);
  kvs_table_put_integer_if (table, after->count > 0, (gint64) after_value);
  put_change (table, (double) before_value, after->count > 0 ? (double) after_value : NAN);
}

/* A key from the other side's trace would mean something else, so it matches nothing. */
static KvsGroupKey
get_side_key (const KvsComparison *comparison, const KvsComparedGroup *row, guint side)
{
  if (row->groups[side])
    return row->groups[side]->key;
  if (row->groups[!side] &&
      comparison->sides[KVS_BEFORE]->query->trace == comparison->sides[KVS_AFTER]->query->trace)
    return row->groups[!side]->key;
  return (KvsGroupKey){ .by = 1U << KVS_BY_REASON, .reason = KVS_NO_SUCH_TERM };
}

static KvsComparisonLink
make_comparison_link (const KvsComparison *comparison, const KvsComparedGroup *row)
{
  const KvsGroup *after = row->groups[KVS_AFTER];

  return (KvsComparisonLink){
    .after = after ? make_link (comparison->sides[KVS_AFTER]->query, after)
                   : (KvsLink){ .key = get_side_key (comparison, row, KVS_AFTER) },
    .before = get_side_key (comparison, row, KVS_BEFORE),
  };
}

static void
add_comparison_row (KvsTable *table, const KvsComparison *comparison, const KvsComparedGroup *row)
{
  static const KvsGroup nothing;
  const guint named = row->groups[KVS_BEFORE] ? KVS_BEFORE : KVS_AFTER;
  const KvsStatistics *side = comparison->sides[named];
  const KvsGroup *before = row->groups[KVS_BEFORE] ? row->groups[KVS_BEFORE] : &nothing;
  const KvsGroup *after = row->groups[KVS_AFTER] ? row->groups[KVS_AFTER] : &nothing;
  g_autofree char *name = NULL, *label = NULL;

  *(KvsComparisonLink *) kvs_table_add_row (table) = make_comparison_link (comparison, row);
  kvs_group_key_describe (&(named == KVS_BEFORE ? before : after)->key, &side->grouping,
                          side->query, &name, &label);
  kvs_table_put_text (table, name);
  kvs_table_put_integer (table, (gint64) before->count);
  kvs_table_put_integer (table, (gint64) after->count);
  kvs_table_put_real (table, row->rates[KVS_BEFORE]);
  kvs_table_put_real (table, row->rates[KVS_AFTER]);
  put_change (table, row->rates[KVS_BEFORE], row->rates[KVS_AFTER]);
  put_durations (table, before, kvs_group_get_mean (before), after, kvs_group_get_mean (after));
  put_durations (table, before, before->percentiles[KVS_P99], after, after->percentiles[KVS_P99]);
  kvs_table_put_text (table, label);
  put_durations (table, before, before->percentiles[KVS_P50], after, after->percentiles[KVS_P50]);
  put_durations (table, before, before->max, after, after->max);
  kvs_table_put_integer_if (table, before->count > 0, (gint64) before->total);
  kvs_table_put_integer_if (table, after->count > 0, (gint64) after->total);
}

KvsTable *
kvs_comparison_to_table (const KvsComparison *comparison)
{
  g_autoptr (KvsTable) table = kvs_table_new (comparison_columns, G_N_ELEMENTS (comparison_columns),
                                              FALSE, sizeof (KvsComparisonLink));

  for (guint i = 0; i < comparison->rows->len; i++)
    add_comparison_row (table, comparison, &g_array_index (comparison->rows, KvsComparedGroup, i));
  return kvs_table_sort (table,
                         kvs_table_find_column (table, comparison->sides[KVS_AFTER]->count
                                                           ? "after_samples"
                                                           : "after_rate"),
                         FALSE);
}

KvsTable *
kvs_tabulate_comparison (const KvsQuery *before, const KvsQuery *after, const KvsGrouping *grouping,
                         KvsJob *job, GError **error)
{
  g_autoptr (KvsComparison) comparison = kvs_query_compare (before, after, grouping, job, error);

  return comparison ? kvs_comparison_to_table (comparison) : NULL;
}
