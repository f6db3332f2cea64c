/* The tables of where time went: for each vCPU, in each span, and to which other task. */

#include "output/guest-tables.h"
#include "output/interrupt-tables.h"
#include "output/tables.h"
#include "query/budgets.h"
#include "query/guests.h"
#include "query/preemptors.h"
#include "query/spans.h"

#include <glib/gi18n.h>
#include <math.h>

#define ROWS_PER_PIECE 4096
#define MAX_COLUMNS 48

static const KvsColumn part_columns[KVS_N_PARTS] = {
  [KVS_PART_KVM] = { .name = "kvm_ns", .title = N_ ("In KVM"), .type = KVS_COLUMN_DURATION },
  [KVS_PART_VMM] = { .name = "vmm_ns", .title = N_ ("In the VMM"), .type = KVS_COLUMN_DURATION },
  [KVS_PART_PREEMPTED] = { .name = "preempted_ns",
                           .title = N_ ("Preempted"),
                           .type = KVS_COLUMN_DURATION },
  [KVS_PART_ASLEEP] = { .name = "asleep_ns", .title = N_ ("Asleep"), .type = KVS_COLUMN_DURATION },
  [KVS_PART_WAKEUP] = { .name = "wakeup_ns",
                        .title = N_ ("Waking up"),
                        .type = KVS_COLUMN_DURATION },
  [KVS_PART_POLL] = { .name = "poll_ns", .title = N_ ("Polling"), .type = KVS_COLUMN_DURATION },
  [KVS_PART_SLEEP] = { .name = "sleep_ns", .title = N_ ("Sleeping"), .type = KVS_COLUMN_DURATION },
  [KVS_PART_RESUME] = { .name = "resume_ns",
                        .title = N_ ("Resuming"),
                        .type = KVS_COLUMN_DURATION },
  [KVS_PART_IRQ] = { .name = "irq_ns", .title = N_ ("Host handlers"), .type = KVS_COLUMN_DURATION },
  [KVS_PART_THROTTLED] = { .name = "throttled_ns",
                           .title = N_ ("Throttled"),
                           .type = KVS_COLUMN_DURATION },
};

const KvsColumn *
kvs_part_get_column (KvsPart part)
{
  return &part_columns[part];
}

typedef struct
{
  KvsColumn columns[MAX_COLUMNS];
  guint count;
} Layout;

/* A terminal is spared the columns that can only be empty. */
static void
add_column (Layout *layout, KvsColumn column, gboolean is_shown)
{
  g_assert (layout->count < MAX_COLUMNS);
  column.flags |= is_shown ? 0 : KVS_COLUMN_EXPORT_ONLY;
  layout->columns[layout->count++] = column;
}

static void
add_columns (Layout *layout, const KvsColumn *columns, guint count)
{
  for (guint i = 0; i < count; i++)
    add_column (layout, columns[i], TRUE);
}

static void
put_parts (KvsTable *table, const guint64 *parts, const gboolean *has_part, KvsPart first,
           KvsPart end)
{
  for (KvsPart part = first; part < end; part++)
    kvs_table_put_integer_if (table, has_part[part], (gint64) parts[part]);
}

/* Budgets */

static KvsTable *
make_budget_table (const KvsTrace *trace)
{
  static const KvsColumn first_columns[] = {
    { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID },
    { .name = "tid", .title = N_ ("TID"), .type = KVS_COLUMN_ID },
    { .name = "vcpu", .title = N_ ("vCPU"), .type = KVS_COLUMN_ID },
    { .name = "comm", .title = N_ ("Thread"), .type = KVS_COLUMN_TEXT },
    { .name = "samples", .title = N_ ("Samples"), .type = KVS_COLUMN_COUNT },
    { .name = "guest_ns", .title = N_ ("Guest"), .type = KVS_COLUMN_DURATION },
    { .name = "idle_ns", .title = N_ ("Idle"), .type = KVS_COLUMN_DURATION },
    { .name = "exit_ns", .title = N_ ("Exits"), .type = KVS_COLUMN_DURATION },
  };
  static const KvsColumn middle_columns[] = {
    { .name = "top_reason", .title = N_ ("Costliest reason"), .type = KVS_COLUMN_TEXT },
    { .name = "unpaired", .title = N_ ("Unpaired"), .type = KVS_COLUMN_COUNT },
    { .name = "vm", .title = N_ ("VM"), .type = KVS_COLUMN_TEXT },
  };
  static const KvsColumn migrations = { .name = "migrations",
                                        .title = N_ ("Migrations"),
                                        .type = KVS_COLUMN_COUNT };
  /* xgettext:no-c-format */
  static const KvsColumn polled = { .name = "poll_success_pct",
                                    .title = N_ ("Polls won%"),
                                    .type = KVS_COLUMN_PERCENT };
  const KvsTraceInfo *info = kvs_trace_get_info (trace);
  Layout layout = { .count = 0 };

  add_columns (&layout, first_columns, G_N_ELEMENTS (first_columns));
  add_columns (&layout, part_columns, KVS_N_EXIT_PARTS);
  add_columns (&layout, middle_columns, G_N_ELEMENTS (middle_columns));
  for (KvsPart part = KVS_N_EXIT_PARTS; part < KVS_N_PARTS; part++)
    add_column (&layout, part_columns[part], info->has_part[part]);
  add_column (&layout, migrations, info->has_cpus);
  add_column (&layout, polled, info->has_part[KVS_PART_RESUME]);
  return kvs_table_new (layout.columns, layout.count, kvs_trace_is_in_ticks (trace),
                        sizeof (KvsLink));
}

static void
add_budget_row (KvsTable *table, const KvsTrace *trace, const KvsBudget *budget)
{
  const KvsTraceInfo *info = kvs_trace_get_info (trace);
  const KvsOwner *owner = kvs_trace_get_owner (trace, budget->owner);
  const guint64 n_halts = budget->n_polled_halts + budget->n_slept_halts;

  *(KvsLink *) kvs_table_add_row (table) = (KvsLink){
    .key = { .by = 1U << KVS_BY_VCPU, .owner = (gint32) budget->owner },
    .reason = budget->top_reason,
    .has_longest = budget->has_longest,
    .longest = budget->longest,
  };
  kvs_table_put_id (table, owner->pid);
  kvs_table_put_id (table, owner->tid);
  kvs_table_put_id (table, owner->vcpu);
  kvs_table_put_text (table, owner->comm);
  kvs_table_put_integer (table, (gint64) budget->count);
  kvs_table_put_integer_if (table, info->has_entries, (gint64) budget->guest);
  kvs_table_put_integer_if (table, info->has_entries, (gint64) budget->idle);
  kvs_table_put_integer_if (table, info->has_entries, (gint64) budget->exit);
  put_parts (table, budget->parts, info->has_part, 0, KVS_N_EXIT_PARTS);
  kvs_table_put_text (table, budget->top_reason
                                 ? kvs_trace_get_term (trace, budget->top_reason)->description.name
                                 : NULL);
  kvs_table_put_integer (table, (gint64) budget->n_unpaired);
  kvs_table_put_text (table,
                      kvs_recording_get_process_name (kvs_trace_get_recording (trace), owner->pid));
  put_parts (table, budget->parts, info->has_part, KVS_N_EXIT_PARTS, KVS_N_PARTS);
  kvs_table_put_integer_if (table, info->has_cpus, (gint64) budget->n_migrations);
  kvs_table_put_real (table,
                      n_halts ? 100.0 * (double) budget->n_polled_halts / (double) n_halts : NAN);
}

KvsTable *
kvs_budgets_to_table (const KvsQuery *query, const GArray *budgets)
{
  g_autoptr (KvsTable) table = make_budget_table (query->trace);

  for (guint i = 0; i < budgets->len; i++)
    add_budget_row (table, query->trace, &g_array_index (budgets, KvsBudget, i));
  return kvs_table_sort (table, kvs_table_find_column (table, "exit_ns"), FALSE);
}

KvsTable *
kvs_tabulate_budgets (const KvsQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (GArray) budgets = kvs_query_budgets (query, job, error);

  return budgets ? kvs_budgets_to_table (query, budgets) : NULL;
}

/* Single spans */

static KvsTable *
make_span_table (const KvsQuery *query)
{
  static const KvsColumn first_columns[] = {
    { .name = "start_ns", .title = N_ ("Start"), .type = KVS_COLUMN_TIME },
    { .name = "duration_ns", .title = N_ ("Duration"), .type = KVS_COLUMN_DURATION },
    { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
    { .name = "tid", .title = N_ ("TID"), .type = KVS_COLUMN_ID },
    { .name = "vcpu", .title = N_ ("vCPU"), .type = KVS_COLUMN_ID },
    { .name = "cpu", .title = N_ ("Host CPU"), .type = KVS_COLUMN_ID },
    { .name = "name", .title = N_ ("Reason"), .type = KVS_COLUMN_TEXT },
    { .name = "detail", .title = N_ ("Detail"), .type = KVS_COLUMN_TEXT },
    { .name = "guest_pc", .title = N_ ("Guest address"), .type = KVS_COLUMN_ADDRESS },
  };
  static const char *const spared[] = { "cpu", "detail", "guest_pc", NULL };
  static const KvsColumn label = { .name = "label",
                                   .title = N_ ("Meaning"),
                                   .type = KVS_COLUMN_TEXT };
  static const KvsColumn symbol = { .name = "symbol",
                                    .title = N_ ("Symbol"),
                                    .type = KVS_COLUMN_TEXT };
  static const KvsColumn doubtful = { .name = "doubtful",
                                      .title = N_ ("Doubtful"),
                                      .type = KVS_COLUMN_COUNT };
  static const KvsColumn level = { .name = "level",
                                   .title = N_ ("Level"),
                                   .type = KVS_COLUMN_TEXT };
  static const KvsColumn ending = { .name = "ending",
                                    .title = N_ ("Ending"),
                                    .type = KVS_COLUMN_TEXT };
  const KvsTrace *trace = query->trace;
  const KvsTraceInfo *info = kvs_trace_get_info (trace);
  const gboolean is_interrupt =
      (kvs_trace_get_kind (trace, query->kind)->flags & KVS_KIND_HAS_SENDERS) != 0;
  Layout layout = { .count = 0 };

  for (guint i = 0; i < G_N_ELEMENTS (first_columns); i++)
    {
      KvsColumn column = first_columns[i];

      /* An interrupt's detail only repeats its name, and its CPU and address say little. */
      if (is_interrupt && g_str_equal (column.name, "name"))
        column.title = N_ ("Interrupt");
      add_column (&layout, column, !is_interrupt || !g_strv_contains (spared, column.name));
    }
  for (KvsPart part = 0; part < KVS_N_EXIT_PARTS; part++)
    add_column (&layout, part_columns[part], info->has_part[part]);
  add_column (&layout, label, TRUE);
  add_column (&layout, symbol, query->names != NULL);
  add_column (&layout, doubtful, info->has_gaps);
  add_column (&layout, ending, info->has_endings);
  add_column (&layout, level, info->has_nested_exits);
  for (KvsPart part = KVS_N_EXIT_PARTS; part < KVS_N_PARTS; part++)
    add_column (&layout, part_columns[part],
                is_interrupt && part == KVS_PART_POLL && info->has_part[part]);
  if (is_interrupt)
    add_columns (&layout, kvs_interrupt_columns, KVS_N_INTERRUPT_COLUMNS);
  if (info->has_guests)
    add_columns (&layout, kvs_guest_columns,
                 is_interrupt ? KVS_N_GUEST_COLUMNS : KVS_N_GUEST_TASK_COLUMNS);
  return kvs_table_new (layout.columns, layout.count, kvs_trace_is_in_ticks (trace),
                        sizeof (KvsLink));
}

static const char *
get_name (const KvsTerm *term)
{
  return term ? term->description.name : NULL;
}

static const char *
get_label (const KvsQuery *query, const KvsSpanDetails *span)
{
  if (span->handler)
    return span->handler->description.label;
  if (span->route)
    return kvs_names_get_device (query->names, span->route);
  return span->detail ? kvs_names_get_label (query->names, span->detail)
                      : span->reason->description.label;
}

static void
add_span_row (KvsTable *table, const KvsQuery *query, KvsSpanRef ref)
{
  const KvsOwner *owner = kvs_trace_get_owner (query->trace, ref.owner);
  g_autofree char *symbol = NULL;
  KvsSpanDetails span;

  kvs_trace_get_details (query->trace, ref, &span);
  symbol = kvs_query_get_symbol (query, ref.owner, span.pc);
  *(KvsLink *) kvs_table_add_row (table) = (KvsLink){
    .key = { .by = 1U << KVS_BY_VCPU, .owner = (gint32) ref.owner },
    .reason = span.class->reason,
    .has_longest = TRUE,
    .longest = ref,
  };
  kvs_table_put_integer (table, span.start);
  kvs_table_put_integer_if (table, span.is_timed, (gint64) span.duration);
  kvs_table_put_id (table, owner->pid);
  kvs_table_put_id (table, owner->tid);
  kvs_table_put_id (table, owner->vcpu);
  kvs_table_put_id (table, span.cpu);
  kvs_table_put_text (table, kvs_class_get_name (span.class, query->trace));
  kvs_table_put_text (table, get_name (span.detail));
  kvs_table_put_integer_if (table, span.pc != KVS_ABSENT, (gint64) span.pc);
  put_parts (table, span.parts, span.has_part, 0, KVS_N_EXIT_PARTS);
  kvs_table_put_text (table, get_label (query, &span));
  kvs_table_put_text (table, symbol);
  kvs_table_put_integer (table, span.class->is_doubtful);
  kvs_table_put_text (table, get_name (span.ending));
  kvs_table_put_text (table, span.level != KVS_UNKNOWN ? kvs_level_get_name (span.level) : NULL);
  put_parts (table, span.parts, span.has_part, KVS_N_EXIT_PARTS, KVS_N_PARTS);
  if (span.sender)
    kvs_table_put_interrupt (table, query, ref.owner, &span);
  if (kvs_trace_get_info (query->trace)->has_guests)
    kvs_table_put_guest_cells (table, query->trace, ref, &span);
}

KvsTable *
kvs_spans_to_table (const KvsQuery *query, const KvsSpanRef *spans, guint n_spans)
{
  KvsTable *table = make_span_table (query);

  for (guint i = 0; i < n_spans; i++)
    add_span_row (table, query, spans[i]);
  return table;
}

KvsTable *
kvs_tabulate_slowest (const KvsQuery *query, guint count, KvsJob *job, GError **error)
{
  g_autoptr (GArray) spans = kvs_query_slowest (query, count, job, error);

  return spans ? kvs_spans_to_table (query, (gconstpointer) spans->data, spans->len) : NULL;
}

gboolean
kvs_tabulate_spans (const KvsQuery *query, KvsTableFunc func, gpointer user_data, KvsJob *job,
                    GError **error)
{
  g_autoptr (KvsSpanIter) iter = kvs_span_iter_new (query, error);
  KvsSpanRef ref;
  gboolean has_more;

  if (!iter)
    return FALSE;
  has_more = kvs_span_iter_next (iter, &ref);
  do
    {
      g_autoptr (KvsTable) table = make_span_table (query);

      for (guint i = 0; has_more && i < ROWS_PER_PIECE; i++)
        {
          add_span_row (table, query, ref);
          has_more = kvs_span_iter_next (iter, &ref);
        }
      if (!kvs_job_check (job, error) || !func (table, user_data, error))
        return FALSE;
    }
  while (has_more);
  return TRUE;
}

/* Preemptors */

KvsTable *
kvs_preemptors_to_table (const KvsQuery *query, const GArray *preemptors)
{
  static const KvsColumn columns[] = {
    { .name = "comm", .title = N_ ("Task"), .type = KVS_COLUMN_TEXT },
    { .name = "tid", .title = N_ ("TID"), .type = KVS_COLUMN_ID },
    { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
    { .name = "samples", .title = N_ ("Times"), .type = KVS_COLUMN_COUNT },
    { .name = "total_ns", .title = N_ ("Preempted"), .type = KVS_COLUMN_DURATION },
    /* xgettext:no-c-format */
    { .name = "time_pct", .title = N_ ("Time%"), .type = KVS_COLUMN_PERCENT },
    { .name = "max_ns", .title = N_ ("Longest"), .type = KVS_COLUMN_DURATION },
    { .name = "wakeup_ns", .title = N_ ("Delayed waking"), .type = KVS_COLUMN_DURATION },
  };
  const KvsTrace *trace = query->trace;
  g_autoptr (KvsTable) table =
      kvs_table_new (columns, G_N_ELEMENTS (columns), kvs_trace_is_in_ticks (trace), 0);
  guint64 total = 0;

  for (guint i = 0; i < preemptors->len; i++)
    total += g_array_index (preemptors, KvsPreemptor, i).total;
  for (guint i = 0; i < preemptors->len; i++)
    {
      const KvsPreemptor *preemptor = &g_array_index (preemptors, KvsPreemptor, i);
      const KvsTask *task =
          preemptor->tid < 0
              ? NULL
              : kvs_recording_get_task (kvs_trace_get_recording (trace), preemptor->tid);

      kvs_table_add_row (table);
      kvs_table_put_text (table, kvs_preemptor_get_name (preemptor, trace));
      kvs_table_put_id (table, preemptor->tid);
      kvs_table_put_id (table, task ? task->pid : KVS_UNKNOWN);
      kvs_table_put_integer (table, (gint64) preemptor->count);
      kvs_table_put_integer (table, (gint64) preemptor->total);
      kvs_table_put_real (table, total ? 100.0 * (double) preemptor->total / (double) total : NAN);
      kvs_table_put_integer_if (table, preemptor->count > 0, (gint64) preemptor->max);
      kvs_table_put_integer_if (table, kvs_trace_get_info (trace)->has_part[KVS_PART_WAKEUP],
                                (gint64) preemptor->wakeup);
    }
  /* A wake-up is mostly late because the CPU is taken, and seldom because of a preemption. */
  return kvs_table_sort (
      table,
      kvs_table_find_column (table, query->kind == KVS_KIND_RESUME ? "wakeup_ns" : "total_ns"),
      FALSE);
}

KvsTable *
kvs_tabulate_preemptors (const KvsQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (GArray) preemptors = kvs_query_preemptors (query, job, error);

  return preemptors ? kvs_preemptors_to_table (query, preemptors) : NULL;
}
