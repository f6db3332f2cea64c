#include "live/interval-table.h"

#include "output/group-names.h"
#include "query/budgets.h"
#include "query/matcher.h"

#include <glib/gi18n.h>
#include <math.h>

#define NS_PER_SECOND 1e9

static const KvsColumn columns[] = {
  { .name = "time_ns", .title = N_ ("Time"), .type = KVS_COLUMN_TIME },
  { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID },
  { .name = "vm", .title = N_ ("VM"), .type = KVS_COLUMN_TEXT },
  { .name = "name", .title = N_ ("Name"), .type = KVS_COLUMN_TEXT },
  { .name = "samples", .title = N_ ("Samples"), .type = KVS_COLUMN_COUNT },
  { .name = "rate", .title = N_ ("Exits/s"), .type = KVS_COLUMN_REAL },
  { .name = "total_ns", .title = N_ ("Total"), .type = KVS_COLUMN_DURATION },
  { .name = "mean_ns", .title = N_ ("Mean"), .type = KVS_COLUMN_DURATION },
  { .name = "p99_ns", .title = N_ ("p99"), .type = KVS_COLUMN_DURATION },
  { .name = "max_ns", .title = N_ ("Max"), .type = KVS_COLUMN_DURATION },
  { .name = "open_ns", .title = N_ ("Open"), .type = KVS_COLUMN_DURATION },
  { .name = "unpaired",
    .title = N_ ("Unpaired"),
    .type = KVS_COLUMN_COUNT,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "lost_events",
    .title = N_ ("Lost"),
    .type = KVS_COLUMN_COUNT,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "tid", .title = N_ ("TID"), .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "vcpu", .title = N_ ("vCPU"), .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "guest_pct", .title = N_ ("Guest"), .type = KVS_COLUMN_PERCENT },
  { .name = "idle_pct", .title = N_ ("Idle"), .type = KVS_COLUMN_PERCENT },
  { .name = "exit_pct", .title = N_ ("Exits"), .type = KVS_COLUMN_PERCENT },
  { .name = "preempted_pct", .title = N_ ("Preempted"), .type = KVS_COLUMN_PERCENT },
};

/* These are left to the rows that are not about one reason. */
#define N_BUDGET_COLUMNS 4

typedef struct
{
  gint32 pid; /* These three are its key. */
  guint owner;
  guint32 reason;
  const KvsGroup *group; /* NULL if no exit has ended. */
  guint64 open;
  guint n_vcpus;
  guint64 guest, idle, exit, preempted;
} Row;

typedef struct
{
  const KvsInterval *interval;
  const KvsQuery *query;
  KvsRowKeys keys;
  GTree *rows;
} Tabulation;

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer user_data)
{
  const Row *left = a, *right = b;

  if (left->pid != right->pid)
    return left->pid < right->pid ? -1 : 1;
  if (left->owner != right->owner)
    return left->owner < right->owner ? -1 : 1;
  return (left->reason > right->reason) - (left->reason < right->reason);
}

static Row *
get_row (const Tabulation *self, gint32 pid, guint owner, guint32 reason)
{
  const Row key = { .pid = pid,
                    .owner = self->keys & KVS_ROWS_BY_VCPU ? owner : KVS_NO_OWNER,
                    .reason = self->keys & KVS_ROWS_BY_REASON ? reason : 0 };
  Row *row = g_tree_lookup (self->rows, &key);

  if (!row)
    {
      row = g_memdup2 (&key, sizeof key);
      g_tree_insert (self->rows, row, row);
    }
  return row;
}

static Row *
get_row_of_vcpu (const Tabulation *self, guint owner, guint32 reason)
{
  return get_row (self, kvs_trace_get_owner (self->query->trace, owner)->pid, owner, reason);
}

GArray *
kvs_interval_find_open_exits (const KvsInterval *interval, const KvsQuery *query)
{
  GArray *exits = g_array_new (FALSE, FALSE, sizeof (KvsVcpuState));
  g_auto (KvsMatcher) matcher = { 0 };

  kvs_matcher_init (&matcher, query);
  for (guint i = 0; i < interval->states->len; i++)
    {
      const KvsVcpuState *state = &g_array_index (interval->states, KvsVcpuState, i);

      if (state->is_in_exit && kvs_query_has_owner (query, state->owner) &&
          matcher.accepts[state->class_id] &&
          (guint64) (interval->range.to - state->since) >= query->min_duration)
        g_array_append_vals (exits, state, 1);
    }
  return exits;
}

static void
add_open_exits (const Tabulation *self)
{
  g_autoptr (GArray) exits = kvs_interval_find_open_exits (self->interval, self->query);
  const KvsClass *classes = kvs_trace_get_classes (self->query->trace);

  for (guint i = 0; i < exits->len; i++)
    {
      const KvsVcpuState *exit = &g_array_index (exits, KvsVcpuState, i);
      Row *row = get_row_of_vcpu (self, exit->owner, classes[exit->class_id].reason);

      row->open = MAX (row->open, (guint64) (self->interval->range.to - exit->since));
    }
}

/* A budget is about all of a vCPU's time in the interval, whatever exits the query keeps. */
static gboolean
add_budgets (const Tabulation *self, GError **error)
{
  const KvsInterval *interval = self->interval;
  const KvsClass *classes = kvs_trace_get_classes (interval->trace);
  g_autoptr (KvsQuery) all = kvs_query_new (interval->trace);
  g_autoptr (GArray) budgets = NULL;

  all->from = interval->range.from;
  all->to = interval->range.to;
  if (!(budgets = kvs_query_budgets (all, NULL, error)))
    return FALSE;
  for (guint owner = 0; owner < kvs_trace_count_vcpus (interval->trace); owner++)
    if (kvs_query_has_owner (self->query, owner))
      get_row_of_vcpu (self, owner, 0)->n_vcpus++;
  for (guint i = 0; i < budgets->len; i++)
    {
      const KvsBudget *budget = &g_array_index (budgets, KvsBudget, i);
      Row *row;

      if (!kvs_query_has_owner (self->query, budget->owner))
        continue;
      row = get_row_of_vcpu (self, budget->owner, 0);
      row->guest += budget->guest;
      row->idle += budget->idle;
      row->exit += budget->exit;
      row->preempted += budget->parts[KVS_PART_PREEMPTED];
    }
  for (guint i = 0; i < interval->states->len; i++)
    {
      const KvsVcpuState *state = &g_array_index (interval->states, KvsVcpuState, i);
      const guint64 time = interval->range.to - MAX (state->since, interval->range.from);
      Row *row;

      if (!kvs_query_has_owner (self->query, state->owner))
        continue;
      row = get_row_of_vcpu (self, state->owner, 0);
      if (state->is_in_exit)
        *(classes[state->class_id].is_idle ? &row->idle : &row->exit) += time;
      else
        row->guest += time;
    }
  return TRUE;
}

static char *
name_row (const Tabulation *self, const Row *row)
{
  const KvsGroupKey key = { .owner = (gint32) row->owner, .reason = row->reason };

  if (self->keys == KVS_ROWS_BY_VM)
    return NULL;
  return kvs_group_key_get_name (
      &key, self->keys & KVS_ROWS_BY_REASON ? KVS_BY_REASON : KVS_BY_VCPU, self->query);
}

static void
put_row (const Tabulation *self, const Row *row, KvsTable *table)
{
  static const KvsGroup no_exits;
  static const KvsOwner no_owner = { .tid = KVS_UNKNOWN, .vcpu = KVS_UNKNOWN };
  const KvsTrace *trace = self->query->trace;
  const KvsTraceInfo *info = kvs_trace_get_info (trace);
  const KvsGroup *group = row->group ? row->group : &no_exits;
  const KvsOwner *owner =
      row->owner == KVS_NO_OWNER ? &no_owner : kvs_trace_get_owner (trace, row->owner);
  const double length = (double) (self->interval->range.to - self->interval->range.from);
  const double percent = info->has_entries && row->n_vcpus ? 100 / (length * row->n_vcpus) : NAN;
  g_autofree char *name = name_row (self, row);

  *(KvsIntervalRow *) kvs_table_add_row (table) =
      (KvsIntervalRow){ .pid = row->pid,
                        .tid = owner->tid,
                        .is_idle = kvs_trace_get_term (trace, row->reason)->description.is_idle };
  kvs_table_put_integer (table, self->interval->range.to);
  kvs_table_put_id (table, row->pid);
  kvs_table_put_text (table,
                      kvs_recording_get_process_name (kvs_trace_get_recording (trace), row->pid));
  kvs_table_put_text (table, name);
  kvs_table_put_integer (table, (gint64) group->count);
  kvs_table_put_real (table, (double) (group->count + group->n_unpaired) * NS_PER_SECOND / length);
  kvs_table_put_integer (table, (gint64) group->total);
  kvs_table_put_integer_if (table, group->count > 0, (gint64) kvs_group_get_mean (group));
  kvs_table_put_integer_if (table, group->count > 0, (gint64) group->percentiles[KVS_P99]);
  kvs_table_put_integer_if (table, group->count > 0, (gint64) group->max);
  kvs_table_put_integer_if (table, row->open > 0, (gint64) row->open);
  kvs_table_put_integer (table, (gint64) group->n_unpaired);
  kvs_table_put_integer (table, (gint64) self->interval->n_lost);
  kvs_table_put_id (table, owner->tid);
  kvs_table_put_id (table, owner->vcpu);
  if (self->keys & KVS_ROWS_BY_REASON)
    return;
  kvs_table_put_real (table, (double) row->guest * percent);
  kvs_table_put_real (table, (double) row->idle * percent);
  kvs_table_put_real (table, (double) row->exit * percent);
  kvs_table_put_real (table,
                      info->has_part[KVS_PART_PREEMPTED] ? (double) row->preempted * percent : NAN);
}

/* The rows point into the result. */
static KvsStatistics *
add_ended_exits (const Tabulation *self, GError **error)
{
  const gboolean has_pids = kvs_trace_get_info (self->query->trace)->has_pids;
  KvsGrouping grouping = { .n_keys = 0 };
  KvsStatistics *statistics;

  if (has_pids)
    grouping.keys[grouping.n_keys++] = KVS_BY_VM;
  if (self->keys & KVS_ROWS_BY_VCPU)
    grouping.keys[grouping.n_keys++] = KVS_BY_VCPU;
  if (self->keys & KVS_ROWS_BY_REASON)
    grouping.keys[grouping.n_keys++] = KVS_BY_REASON;
  statistics = kvs_query_group (self->query, grouping, KVS_PERCENTILES_EXACT, NULL, error);
  for (guint i = 0; statistics && i < statistics->groups->len; i++)
    {
      const KvsGroup *group = statistics->groups->pdata[i];
      const KvsGroupKey *key = &group->key;

      get_row (self, has_pids ? key->pid : KVS_UNKNOWN, key->owner, key->reason)->group = group;
    }
  return statistics;
}

KvsTable *
kvs_tabulate_interval (const KvsInterval *interval, const KvsQuery *query, KvsRowKeys keys,
                       GError **error)
{
  const gboolean has_budgets = !(keys & KVS_ROWS_BY_REASON);
  g_autoptr (GTree) rows = g_tree_new_full (compare_rows, NULL, g_free, NULL);
  const Tabulation self = { .interval = interval, .query = query, .keys = keys, .rows = rows };
  g_autoptr (KvsStatistics) statistics = NULL;
  g_autoptr (KvsTable) table =
      kvs_table_new (columns, G_N_ELEMENTS (columns) - (has_budgets ? 0 : N_BUDGET_COLUMNS), FALSE,
                     sizeof (KvsIntervalRow));

  if (!kvs_interval_has_exits (interval))
    return g_steal_pointer (&table);
  statistics = add_ended_exits (&self, error);
  if (!statistics || (has_budgets && !add_budgets (&self, error)))
    return NULL;
  add_open_exits (&self);
  for (GTreeNode *node = g_tree_node_first (rows); node; node = g_tree_node_next (node))
    put_row (&self, g_tree_node_value (node), table);
  return g_steal_pointer (&table);
}
