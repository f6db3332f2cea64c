#include "query/vcpus.h"

#include "query/exits.h"
#include "query/matcher.h"
#include "query/parts.h"

static const KvsColumn columns[] = {
  { "pid", N_ ("PID"), KVS_COLUMN_ID },
  { "tid", N_ ("TID"), KVS_COLUMN_ID },
  { "vcpu", N_ ("vCPU"), KVS_COLUMN_ID },
  { "comm", N_ ("Thread"), KVS_COLUMN_TEXT },
  { "samples", N_ ("Samples"), KVS_COLUMN_COUNT },
  { "guest_ns", N_ ("Guest"), KVS_COLUMN_DURATION },
  { "idle_ns", N_ ("Idle"), KVS_COLUMN_DURATION },
  { "exit_ns", N_ ("Exits"), KVS_COLUMN_DURATION },
  KVS_PART_COLUMNS,
  { "top_reason", N_ ("Costliest reason"), KVS_COLUMN_TEXT },
  { "unpaired", N_ ("Unpaired"), KVS_COLUMN_COUNT },
  { "vm", N_ ("VM"), KVS_COLUMN_TEXT },
};

typedef struct
{
  guint64 count;
  guint64 n_unpaired;
  guint64 guest;
  guint64 idle;
  guint64 exit;
  guint64 parts[KVS_N_PARTS];
  guint64 *by_reason;
  guint64 max;
  KvsLink link;
} Budget;

static gboolean
is_idle (const KvsTrace *trace, const KvsClass *class)
{
  return trace->reasons[class->reason].description.is_idle;
}

static void
add_exits (const KvsMatcher *matcher, gboolean no_idle, gboolean by_span, KvsIndexRange range,
           Budget *budget)
{
  const KvsTrace *trace = matcher->trace;
  const KvsLane *lane = &trace->lanes[budget->link.lane];
  KvsTotalsIter iter =
      kvs_track_iterate (&lane->tracks[KVS_REPORT_VMEXIT], range.first, range.end, !by_span);
  KvsTotals totals;

  while (kvs_totals_iter_next (&iter, &totals))
    {
      const KvsClass *class = &trace->classes[totals.class_id];
      KvsExitRef ref = { budget->link.lane, totals.longest };
      KvsExit exit;

      if (!(by_span ? kvs_matcher_accepts_exit (matcher, lane, ref.index)
                    : matcher->classes[totals.class_id]))
        continue;
      if (!(no_idle && is_idle (trace, class)))
        *(class->state == KVS_STATE_TIMED ? &budget->count : &budget->n_unpaired) += totals.count;
      *(is_idle (trace, class) ? &budget->idle : &budget->exit) += totals.total;
      if (is_idle (trace, class) || class->state != KVS_STATE_TIMED)
        continue;

      budget->by_reason[class->reason] += totals.total;
      if (totals.max > budget->max || !budget->link.has_longest)
        {
          budget->max = totals.max;
          budget->link.longest = ref;
          budget->link.has_longest = TRUE;
        }
      if (by_span)
        {
          kvs_trace_get_exit (trace, ref, &exit);
          for (guint part = 0; part < KVS_N_PARTS; part++)
            budget->parts[part] += exit.parts[part];
        }
    }
}

/* Host spans have the class of their exit, so they need not be matched with it. */
static void
add_parts (const KvsMatcher *matcher, KvsIndexRange exit_range, Budget *budget)
{
  const KvsTrace *trace = matcher->trace;
  const KvsLane *lane = &trace->lanes[budget->link.lane];
  const KvsTrack *exits = &lane->tracks[KVS_REPORT_VMEXIT];
  KvsTotalsIter iter = kvs_track_iterate (
      &lane->host, kvs_track_search (&lane->host, exits->starts[exit_range.first]),
      kvs_track_search (&lane->host, kvs_track_end (exits, exit_range.end - 1)), TRUE);
  KvsTotals totals;

  budget->parts[KVS_PART_KVM] = budget->exit;
  while (kvs_totals_iter_next (&iter, &totals))
    {
      const KvsClass *class = &trace->classes[totals.class_id];

      if (matcher->classes[totals.class_id] && !is_idle (trace, class))
        {
          budget->parts[kvs_state_get_part (class->state)] += totals.total;
          budget->parts[KVS_PART_KVM] -= totals.total;
        }
    }
}

static void
add_row (KvsTable *table, const KvsTrace *trace, Budget *budget)
{
  const KvsLane *lane = &trace->lanes[budget->link.lane];
  guint top = 0;

  for (guint reason = 1; reason < trace->n_reasons; reason++)
    if (budget->by_reason[reason] > budget->by_reason[top])
      top = reason;
  budget->link.reason_id = top;

  *(KvsLink *) kvs_table_add_row (table) = budget->link;
  kvs_table_put_id (table, lane->pid);
  kvs_table_put_id (table, lane->tid);
  kvs_table_put_id (table, lane->vcpu);
  kvs_table_put_text (table, lane->comm);
  kvs_table_put_integer (table, (gint64) budget->count);
  kvs_table_put_integer_if (table, trace->has_entries, (gint64) budget->guest);
  kvs_table_put_integer_if (table, trace->has_entries, (gint64) budget->idle);
  kvs_table_put_integer_if (table, trace->has_entries, (gint64) budget->exit);
  kvs_table_put_parts (table, trace, TRUE, budget->parts);
  kvs_table_put_text (table, top ? trace->reasons[top].description.name : NULL);
  kvs_table_put_integer (table, (gint64) budget->n_unpaired);
  kvs_table_put_text (table, kvs_recording_get_process_name (trace->recording, lane->pid));
}

KvsTable *
kvs_query_vcpus (const KvsQuery *query, KvsJob *job, GError **error)
{
  const KvsTrace *trace = query->trace;
  g_autoptr (KvsTable) table =
      kvs_table_new (columns, G_N_ELEMENTS (columns), trace->recording->in_ticks, sizeof (KvsLink));
  g_autoptr (KvsQuery) with_idle = kvs_query_copy (query);
  g_autofree guint64 *by_reason = g_new (guint64, trace->n_reasons);
  g_auto (KvsMatcher) matcher = { 0 };
  gboolean by_span;

  if (!kvs_query_check (query, error))
    return NULL;
  /* Idle time has a column of its own, so no_idle only keeps it out of the counts. */
  with_idle->no_idle = FALSE;
  kvs_matcher_init (&matcher, with_idle);
  by_span = matcher.needs_spans || query->report != KVS_REPORT_VMEXIT;

  for (guint i = 0; i < trace->n_lanes; i++)
    {
      const KvsTrack *exits = &trace->lanes[i].tracks[KVS_REPORT_VMEXIT];
      KvsIndexRange range = kvs_query_get_range (query, i, exits);
      Budget budget = { .by_reason = memset (by_reason, 0, trace->n_reasons * sizeof *by_reason),
                        .link = KVS_LINK_INIT };

      if (!kvs_job_check (job, error))
        return NULL;
      if (query->from >= query->to || !kvs_query_has_lane (query, i))
        continue;
      budget.link.lane = (gint32) i;
      budget.guest = kvs_track_guest_before (exits, kvs_track_search_end (exits, query->to)) -
                     kvs_track_guest_before (exits, kvs_track_search_end (exits, query->from));
      add_exits (&matcher, query->no_idle, by_span, range, &budget);
      if (!by_span && range.first < range.end)
        add_parts (&matcher, range, &budget);
      if (budget.count || budget.n_unpaired || budget.guest || budget.idle)
        add_row (table, trace, &budget);
    }
  return kvs_table_sort (table, kvs_table_find_column (table, "exit_ns"), FALSE);
}
