#include "query/preemptors.h"

#include "query/matcher.h"

typedef struct
{
  KvsMatcher matcher;
  GArray *preemptors;
  GHashTable *indexes; /* For each thread id, its index in @preemptors plus 1. */
} Ledger;

static void
charge (Ledger *ledger, gint32 tid, KvsState state, guint64 time)
{
  KvsPreemptor *preemptor;
  guint index;

  if (time == 0)
    return;
  index = GPOINTER_TO_UINT (g_hash_table_lookup (ledger->indexes, GINT_TO_POINTER (tid)));
  if (index == 0)
    {
      index = g_array_append_vals (ledger->preemptors, &(KvsPreemptor){ .tid = tid }, 1)->len;
      g_hash_table_insert (ledger->indexes, GINT_TO_POINTER (tid), GUINT_TO_POINTER (index));
    }
  preemptor = &g_array_index (ledger->preemptors, KvsPreemptor, index - 1);
  if (state == KVS_STATE_WAKEUP)
    {
      preemptor->wakeup += time;
      return;
    }
  preemptor->count++;
  preemptor->total += time;
  preemptor->max = MAX (preemptor->max, time);
}

static void
charge_wait (Ledger *ledger, const KvsSpan *wait)
{
  const KvsTrace *trace = ledger->matcher.trace;
  const KvsClass *classes = ledger->matcher.classes;
  const KvsState state = classes[wait->class_id].state;
  /* This is the rule by which loading fills KVS_KIND_THROTTLED. */
  const gboolean idle_is_throttling =
      state == KVS_STATE_PREEMPTED && !(wait->flags & KVS_SPAN_MOVED);
  guint64 unexplained = kvs_span_get_duration (wait);
  guint cpu;
  const KvsTrack *tasks = kvs_trace_find_cpu (trace, wait->cpu, &cpu)
                              ? kvs_trace_get_track (trace, cpu, KVS_KIND_TASKS)
                              : kvs_track_get_empty ();

  for (guint32 i = kvs_track_search_end (tasks, wait->start); i < kvs_track_get_length (tasks); i++)
    {
      const KvsSpan task = kvs_track_get_span (tasks, i);
      const gint32 tid =
          (gint32) kvs_trace_get_term (trace, classes[task.class_id].detail)->key.value;
      const guint64 time = MIN (wait->end, task.end) - MAX (wait->start, task.start);

      if (task.start >= wait->end)
        break;
      charge (ledger, tid == 0 && idle_is_throttling ? KVS_PREEMPTOR_THROTTLED : tid, state, time);
      unexplained -= time;
    }
  charge (ledger, KVS_PREEMPTOR_UNKNOWN, state, unexplained);
}

/* Charges the waits in @range whose class @accepts has, or all with NULL, cut to that range. */
static void
charge_range (Ledger *ledger, guint owner, KvsRange range, const guint8 *accepts)
{
  const KvsTrack *parts = kvs_trace_get_track (ledger->matcher.trace, owner, KVS_KIND_PARTS);
  KvsIndexRange rest = { .first = kvs_track_search_end (parts, range.from + 1),
                         .end = kvs_track_get_length (parts) };

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (parts, &rest, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        KvsSpan wait = kvs_block_get_span (&block, i);
        const KvsState state = ledger->matcher.classes[wait.class_id].state;

        if (wait.start >= range.to)
          return;
        wait.start = MAX (wait.start, range.from);
        wait.end = MIN (wait.end, range.to);
        if ((state == KVS_STATE_PREEMPTED || state == KVS_STATE_WAKEUP) &&
            (!accepts || accepts[wait.class_id]))
          charge_wait (ledger, &wait);
      }
}

static void
charge_owner (Ledger *ledger, guint owner)
{
  const KvsMatcher *matcher = &ledger->matcher;
  const KvsTrackRef ref = { .owner = owner, .kind = kvs_query_get_listed_kind (matcher->query) };
  const KvsTrack *track = kvs_trace_get_track (matcher->trace, owner, ref.kind);
  KvsIndexRange rest = kvs_query_find_spans (matcher->query, owner, ref.kind);

  /* A wait has the class of its exit, so the exits need not be read where classes decide. */
  if (matcher->query->kind == KVS_KIND_EXITS && !matcher->needs_spans && rest.first < rest.end)
    {
      charge_range (ledger, owner,
                    (KvsRange){ .from = kvs_track_get_span (track, rest.first).start,
                                .to = kvs_track_get_span (track, rest.end - 1).end },
                    matcher->accepts);
      return;
    }
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &rest, &block);)
    for (guint32 i = 0; i < block.count; i++)
      if (kvs_matcher_accepts (matcher, ref, &block, i))
        charge_range (ledger, owner,
                      (KvsRange){ .from = block.starts[i], .to = kvs_block_get_end (&block, i) },
                      NULL);
}

GArray *
kvs_query_preemptors (const KvsQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (GArray) preemptors = g_array_new (FALSE, FALSE, sizeof (KvsPreemptor));
  g_autoptr (GHashTable) indexes = g_hash_table_new (NULL, NULL);
  Ledger ledger = { .preemptors = preemptors, .indexes = indexes };
  gboolean is_going = TRUE;

  if (!kvs_query_check (query, error) ||
      !kvs_trace_require_part (query->trace, KVS_PART_PREEMPTED, error))
    return NULL;
  kvs_matcher_init (&ledger.matcher, query);
  for (guint owner = 0; owner < kvs_trace_count_vcpus (query->trace) && is_going; owner++)
    {
      charge_owner (&ledger, owner);
      is_going = kvs_job_check (job, error);
    }
  kvs_matcher_clear (&ledger.matcher);
  return is_going ? g_steal_pointer (&preemptors) : NULL;
}

GArray *
kvs_trace_list_preemptors (const KvsTrace *trace, guint owner, KvsRange range)
{
  g_autoptr (GHashTable) indexes = g_hash_table_new (NULL, NULL);
  Ledger ledger = {
    .matcher = { .trace = trace, .classes = kvs_trace_get_classes (trace) },
    .preemptors = g_array_new (FALSE, FALSE, sizeof (KvsPreemptor)),
    .indexes = indexes,
  };

  charge_range (&ledger, owner, range, NULL);
  return ledger.preemptors;
}

const char *
kvs_preemptor_get_name (const KvsPreemptor *preemptor, const KvsTrace *trace)
{
  const KvsTask *task;

  switch (preemptor->tid)
    {
    case 0:
      return "<idle>";
    case KVS_PREEMPTOR_UNKNOWN:
      return "<unknown>";
    case KVS_PREEMPTOR_THROTTLED:
      return "(throttled)";
    default:
      task = kvs_recording_get_task (kvs_trace_get_recording (trace), preemptor->tid);
      return task ? task->name : NULL;
    }
}
