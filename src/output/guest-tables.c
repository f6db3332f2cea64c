/* The guests' columns of single spans, and the table of guest tasks. */

#include "output/guest-tables.h"

#include "output/tables.h"
#include "query/guests.h"

#include <glib/gi18n.h>
#include <math.h>

const KvsColumn kvs_guest_columns[KVS_N_GUEST_COLUMNS] = {
  { .name = "guest_comm", .title = N_ ("Guest task"), .type = KVS_COLUMN_TEXT },
  { .name = "guest_tid", .title = N_ ("Guest TID"), .type = KVS_COLUMN_ID },
  { .name = "handler", .title = N_ ("Handler"), .type = KVS_COLUMN_TEXT },
  { .name = "handled_ns", .title = N_ ("To the handler"), .type = KVS_COLUMN_DURATION },
};

void
kvs_table_put_guest_cells (KvsTable *table, const KvsTrace *trace, KvsSpanRef ref,
                           const KvsSpanDetails *span)
{
  KvsSpanRef handler;
  KvsSpan found;

  kvs_table_put_text (table, span->guest_task ? span->guest_task->description.name : NULL);
  kvs_table_put_id (table,
                    span->guest_task ? kvs_guest_task_get_tid (span->guest_task) : KVS_UNKNOWN);
  if (!span->sender || !kvs_trace_find_guest_handler (trace, ref, &handler))
    return;
  found = kvs_trace_get_span (trace, handler);
  kvs_table_put_text (table,
                      kvs_class_get_name (&kvs_trace_get_classes (trace)[found.class_id], trace));
  kvs_table_put_integer (table, found.start - span->start);
}

static void
add_task_row (KvsTable *table, const KvsTrace *trace, const KvsTaskBudget *budget)
{
  const KvsTerm *task = kvs_trace_get_term (trace, budget->task);
  const guint64 believed = budget->guest + budget->exit;

  *(KvsLink *) kvs_table_add_row (table) = (KvsLink){
    .key = { .by = 1U << KVS_BY_GUEST_TASK, .guest_task = budget->task },
    .has_longest = budget->max > 0,
    .longest = budget->longest,
  };
  kvs_table_put_text (table, task->description.label);
  kvs_table_put_text (table, budget->task ? task->description.name : NULL);
  kvs_table_put_id (table, kvs_guest_task_get_tid (task));
  kvs_table_put_integer (table, (gint64) budget->count);
  kvs_table_put_integer (table, (gint64) budget->guest);
  kvs_table_put_integer (table, (gint64) budget->exit);
  kvs_table_put_integer_if (table, kvs_trace_get_info (trace)->has_part[KVS_PART_PREEMPTED],
                            (gint64) budget->preempted);
  kvs_table_put_text (table, budget->top_reason
                                 ? kvs_trace_get_term (trace, budget->top_reason)->description.name
                                 : NULL);
  kvs_table_put_real (table, believed ? 100.0 * (double) budget->exit / (double) believed : NAN);
  kvs_table_put_integer_if (table, budget->max > 0, (gint64) budget->max);
}

KvsTable *
kvs_tabulate_guest_tasks (const KvsQuery *query, KvsJob *job, GError **error)
{
  static const KvsColumn columns[] = {
    { .name = "vm", .title = N_ ("VM"), .type = KVS_COLUMN_TEXT },
    { .name = "guest_comm", .title = N_ ("Guest task"), .type = KVS_COLUMN_TEXT },
    { .name = "guest_tid", .title = N_ ("Guest TID"), .type = KVS_COLUMN_ID },
    { .name = "samples", .title = N_ ("Samples"), .type = KVS_COLUMN_COUNT },
    { .name = "guest_ns", .title = N_ ("Really ran"), .type = KVS_COLUMN_DURATION },
    { .name = "exit_ns", .title = N_ ("Exits"), .type = KVS_COLUMN_DURATION },
    { .name = "preempted_ns", .title = N_ ("Preempted"), .type = KVS_COLUMN_DURATION },
    { .name = "top_reason", .title = N_ ("Costliest reason"), .type = KVS_COLUMN_TEXT },
    /* xgettext:no-c-format */
    { .name = "stolen_pct", .title = N_ ("Stolen%"), .type = KVS_COLUMN_PERCENT },
    { .name = "max_ns", .title = N_ ("Max"), .type = KVS_COLUMN_DURATION },
  };
  g_autoptr (GArray) budgets = kvs_query_guest_tasks (query, job, error);
  g_autoptr (KvsTable) table = NULL;

  if (!budgets)
    return NULL;
  table = kvs_table_new (columns, G_N_ELEMENTS (columns), kvs_trace_is_in_ticks (query->trace),
                         sizeof (KvsLink));
  for (guint i = 0; i < budgets->len; i++)
    add_task_row (table, query->trace, &g_array_index (budgets, KvsTaskBudget, i));
  return kvs_table_sort (table, kvs_table_find_column (table, "exit_ns"), FALSE);
}
