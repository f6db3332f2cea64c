#include "query/budgets.h"

#include "base/parallel.h"
#include "query/matcher.h"
#include "query/parts.h"

typedef struct
{
  const KvsQuery *query;
  KvsMatcher matcher; /* It also accepts idle exits, since they have a column of their own. */
  gboolean is_by_span;
  guint8 *accepts_busy; /* By class: those that are accepted and not idle. */
  KvsBudget *budgets;   /* By owner. */
} Audit;

static void
audit_clear (Audit *audit)
{
  kvs_matcher_clear (&audit->matcher);
  g_free (audit->accepts_busy);
  g_free (audit->budgets);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Audit, audit_clear)

static void
count_exits (const Audit *audit, const KvsTotals *totals, KvsBudget *budget)
{
  const KvsClass *class = &audit->matcher.classes[totals->class_id];

  if (!(class->is_idle && audit->query->no_idle))
    *(class->state == KVS_STATE_TIMED ? &budget->count : &budget->n_unpaired) += totals->count;
  if (class->is_idle && class->halt != KVS_HALT_UNKNOWN)
    *(class->halt == KVS_HALT_POLLED ? &budget->n_polled_halts : &budget->n_slept_halts) +=
        totals->count;
}

static void
add_parts_of_exit (const Audit *audit, const KvsSpan *exit, KvsBudget *budget)
{
  const KvsRange range = { .from = MAX (exit->start, audit->query->from),
                           .to = MIN (exit->end, audit->query->to) };

  if (audit->matcher.classes[exit->class_id].is_idle)
    kvs_add_halt_parts (audit->matcher.trace, budget->owner, range, NULL, budget->parts);
  else
    kvs_add_exit_parts (audit->matcher.trace, budget->owner, range, NULL, budget->parts);
}

static void
add_exits (const Audit *audit, KvsRange range, KvsBudget *budget, guint64 *by_reason)
{
  const KvsMatcher *matcher = &audit->matcher;
  const KvsTrackRef track = { .owner = budget->owner, .kind = KVS_KIND_EXITS };
  g_auto (KvsClippedIter) iter = kvs_track_iterate_clipped (
      kvs_trace_get_track (matcher->trace, track.owner, track.kind), range, audit->is_by_span);
  const KvsBlock *block = &iter.spans.block;
  guint64 max = 0;

  for (KvsTotals totals; kvs_clipped_iter_next (&iter, &totals);)
    {
      const KvsClass *class = &matcher->classes[totals.class_id];
      const guint32 position = totals.longest - block->first;

      if (!(audit->is_by_span ? kvs_matcher_accepts (matcher, track, block, position)
                              : matcher->accepts[totals.class_id]))
        continue;
      if (totals.longest >= iter.first_inside)
        count_exits (audit, &totals, budget);
      if (audit->is_by_span)
        {
          const KvsSpan exit = kvs_block_get_span (block, position);

          add_parts_of_exit (audit, &exit, budget);
        }
      *(class->is_idle ? &budget->idle : &budget->exit) += totals.total;
      if (class->is_idle || class->state != KVS_STATE_TIMED)
        continue;
      by_reason[class->reason] += totals.total;
      if (totals.max > max || !budget->has_longest)
        {
          max = totals.max;
          budget->longest =
              (KvsSpanRef){ .owner = track.owner, .kind = track.kind, .index = totals.longest };
          budget->has_longest = TRUE;
        }
    }
}

static KvsBudget
find_budget (const Audit *audit, guint owner)
{
  const KvsTrace *trace = audit->matcher.trace;
  const KvsRange range = { .from = audit->query->from, .to = audit->query->to };
  const KvsIndexRange migrations = kvs_query_find_spans (audit->query, owner, KVS_KIND_MIGRATIONS);
  const guint n_reasons = kvs_trace_count_reasons (trace);
  g_autofree guint64 *by_reason = g_new0 (guint64, n_reasons + 1);
  KvsBudget budget = {
    .owner = owner,
    .guest = kvs_track_get_guest_time (kvs_trace_get_track (trace, owner, KVS_KIND_EXITS), range),
    .n_migrations = migrations.end - migrations.first,
  };

  add_exits (audit, range, &budget, by_reason);
  /* The spans within an exit have its class, so they need not be matched with it. */
  if (!audit->is_by_span)
    {
      kvs_add_exit_parts (trace, owner, range, audit->accepts_busy, budget.parts);
      kvs_add_halt_parts (trace, owner, range, audit->matcher.accepts, budget.parts);
    }
  kvs_complete_parts (budget.parts, budget.exit, budget.idle);
  for (guint32 reason = 1; reason <= n_reasons; reason++)
    if (by_reason[reason] > by_reason[budget.top_reason])
      budget.top_reason = reason;
  return budget;
}

static gboolean
audit_vcpu (guint worker, gsize owner, gpointer user_data, GError **error)
{
  const Audit *audit = user_data;

  if (kvs_query_has_owner (audit->query, owner))
    audit->budgets[owner] = find_budget (audit, owner);
  return TRUE;
}

/* A search or a key can single out a handler, and then the exit around it is not accepted. */
static gboolean
names_a_handler (const KvsQuery *query)
{
  return kvs_trace_count_spans (query->trace, KVS_KIND_HANDLERS) > 0 &&
         (query->search || kvs_group_key_has (&query->key, KVS_BY_HANDLER));
}

GArray *
kvs_query_budgets (const KvsQuery *query, KvsJob *job, GError **error)
{
  const KvsTrace *trace = query->trace;
  const guint n_classes = kvs_trace_count_classes (trace);
  const guint n_vcpus = query->from < query->to ? kvs_trace_count_vcpus (trace) : 0;
  g_autoptr (GArray) budgets = g_array_new (FALSE, FALSE, sizeof (KvsBudget));
  g_autoptr (KvsQuery) with_idle = kvs_query_copy (query);
  g_auto (Audit) audit = { .query = query };

  if (!kvs_query_check (query, error))
    return NULL;
  with_idle->no_idle = FALSE;
  kvs_matcher_init (&audit.matcher, with_idle);
  audit.is_by_span =
      audit.matcher.needs_spans || query->kind != KVS_KIND_EXITS || names_a_handler (query);
  audit.budgets = g_new0 (KvsBudget, n_vcpus);
  audit.accepts_busy = g_new (guint8, n_classes + 1);
  for (guint32 id = 0; id < n_classes; id++)
    audit.accepts_busy[id] = audit.matcher.accepts[id] && !audit.matcher.classes[id].is_idle;

  if (!kvs_parallel_for (n_vcpus, audit_vcpu, &audit, job, error))
    return NULL;
  for (guint owner = 0; owner < n_vcpus; owner++)
    {
      const KvsBudget *budget = &audit.budgets[owner];

      if (budget->count || budget->n_unpaired || budget->guest || budget->idle || budget->exit)
        g_array_append_vals (budgets, budget, 1);
    }
  return g_steal_pointer (&budgets);
}
