/* Adds up each guest task's time, by going through the exits of one task's turn after another. */

#include "query/guests.h"
#include "query/matcher.h"

typedef struct
{
  KvsMatcher matcher;
  KvsTaskBudget *by_task; /* By term. */
  GHashTable *by_reason;  /* ReasonTime */
} Ledger;

typedef struct
{
  guint64 key; /* The task's term, above that of the reason. */
  guint64 time;
} ReasonTime;

static void
add_reason_time (Ledger *ledger, guint32 task, guint32 reason, guint64 time)
{
  const guint64 key = (guint64) task << 32 | reason;
  ReasonTime *entry = g_hash_table_lookup (ledger->by_reason, &key);

  if (!entry)
    {
      entry = g_new0 (ReasonTime, 1);
      entry->key = key;
      g_hash_table_add (ledger->by_reason, entry);
    }
  entry->time += time;
}

static guint
hash_reason_key (gconstpointer key)
{
  return (*(const guint64 *) key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15)) >> 32;
}

/* @next moves forward with the exits. */
static guint64
take_preempted_time (const KvsMatcher *matcher, const KvsTrack *parts, guint32 *next, KvsRange exit)
{
  guint64 time = 0;

  for (; *next < kvs_track_get_length (parts); ++*next)
    {
      const KvsSpan part = kvs_track_get_span (parts, *next);

      if (part.start >= exit.to)
        break;
      if (part.end > exit.from && matcher->classes[part.class_id].state == KVS_STATE_PREEMPTED)
        time += MIN (part.end, exit.to) - MAX (part.start, exit.from);
    }
  return time;
}

static gboolean
add_exits (Ledger *ledger, guint owner, KvsJob *job, GError **error)
{
  const KvsMatcher *matcher = &ledger->matcher;
  const KvsQuery *query = matcher->query;
  const KvsTrackRef ref = { .owner = owner, .kind = KVS_KIND_EXITS };
  const KvsTrack *exits = kvs_trace_get_track (query->trace, owner, KVS_KIND_EXITS);
  const KvsTrack *parts = kvs_trace_get_track (query->trace, owner, KVS_KIND_PARTS);
  KvsIndexRange range = { .first = kvs_track_search_end (exits, query->from),
                          .end = kvs_track_search (exits, query->to) };
  guint32 next_part = kvs_track_search_end (parts, query->from);

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (exits, &range, &block);)
    {
      if (!kvs_job_check (job, error))
        return FALSE;
      for (guint32 i = 0; i < block.count; i++)
        {
          const KvsClass *class = &matcher->classes[block.classes[i]];
          const KvsRange exit = { .from = MAX (block.starts[i], query->from),
                                  .to = MIN (kvs_block_get_end (&block, i), query->to) };
          KvsTaskBudget *budget;
          guint32 task;

          if (class->is_idle || class->state != KVS_STATE_TIMED ||
              !kvs_matcher_accepts (matcher, ref, &block, i))
            continue;
          task = kvs_trace_get_guest_task (query->trace, owner, block.starts[i]);
          budget = &ledger->by_task[task];
          budget->count += block.starts[i] >= query->from;
          budget->exit += exit.to - exit.from;
          budget->preempted += take_preempted_time (matcher, parts, &next_part, exit);
          add_reason_time (ledger, task, class->reason, exit.to - exit.from);
          if (block.starts[i] >= query->from && kvs_block_get_duration (&block, i) > budget->max)
            {
              budget->max = kvs_block_get_duration (&block, i);
              budget->longest =
                  (KvsSpanRef){ .owner = owner, .kind = KVS_KIND_EXITS, .index = block.first + i };
            }
        }
    }
  return TRUE;
}

/* Moves forward through a vCPU's exits. */
typedef struct
{
  const KvsTrack *track;
  KvsIndexRange rest;
  KvsBlock block;
  guint32 position;
} ExitCursor;

/* The time in the guest within @turn, which begins no earlier than the one before ended. */
static guint64
take_guest_time (ExitCursor *exits, KvsRange turn)
{
  guint64 time = 0;

  for (;; exits->position++)
    {
      KvsSpan exit;

      if (exits->position == exits->block.count)
        {
          if (!kvs_track_next_block (exits->track, &exits->rest, &exits->block))
            return time;
          exits->position = 0;
        }
      exit = kvs_block_get_span (&exits->block, exits->position);
      if (exit.flags & KVS_SPAN_THEN_GUEST)
        time += MAX (MIN (exit.gap_end, turn.to) - MAX (exit.end, turn.from), 0);
      if (exit.gap_end > turn.to)
        return time;
    }
}

static void
add_guest_time (Ledger *ledger, guint owner)
{
  const KvsQuery *query = ledger->matcher.query;
  const KvsTrack *exits = kvs_trace_get_track (query->trace, owner, KVS_KIND_EXITS);
  const KvsTrack *tasks = kvs_trace_get_track (query->trace, owner, KVS_KIND_GUEST_TASKS);
  KvsIndexRange range = { .first = kvs_track_search_end (tasks, query->from + 1),
                          .end = kvs_track_search (tasks, query->to) };
  ExitCursor cursor = { .track = exits,
                        .rest = { .first = MAX (kvs_track_search (exits, query->from), 1) - 1,
                                  .end = kvs_track_get_length (exits) } };
  guint64 uncovered =
      kvs_track_get_guest_time (exits, (KvsRange){ .from = query->from, .to = query->to });

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (tasks, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        const guint64 time = take_guest_time (
            &cursor, (KvsRange){ .from = MAX (block.starts[i], query->from),
                                 .to = MIN (kvs_block_get_end (&block, i), query->to) });

        ledger->by_task[ledger->matcher.classes[block.classes[i]].detail].guest += time;
        uncovered -= time;
      }
  kvs_block_clear (&cursor.block);
  ledger->by_task[0].guest += uncovered;
}

static void
choose_top_reasons (const Ledger *ledger, guint n_terms)
{
  g_autofree guint64 *top_times = g_new0 (guint64, n_terms);
  GHashTableIter iter;
  gpointer value;

  for (g_hash_table_iter_init (&iter, ledger->by_reason);
       g_hash_table_iter_next (&iter, &value, NULL);)
    {
      const ReasonTime *entry = value;
      const guint32 task = entry->key >> 32, reason = (guint32) entry->key;

      if (entry->time > top_times[task] ||
          (entry->time == top_times[task] && reason < ledger->by_task[task].top_reason))
        {
          top_times[task] = entry->time;
          ledger->by_task[task].top_reason = reason;
        }
    }
}

GArray *
kvs_query_guest_tasks (const KvsQuery *query, KvsJob *job, GError **error)
{
  const KvsTrace *trace = query->trace;
  const guint n_terms = kvs_trace_count_terms (trace);
  g_autofree KvsTaskBudget *by_task = g_new0 (KvsTaskBudget, n_terms);
  g_autoptr (GHashTable) by_reason =
      g_hash_table_new_full (hash_reason_key, g_int64_equal, g_free, NULL);
  g_autoptr (GArray) budgets = g_array_new (FALSE, FALSE, sizeof (KvsTaskBudget));
  Ledger ledger = { .by_task = by_task, .by_reason = by_reason };
  gboolean is_going = TRUE;

  if (!kvs_query_check (query, error) ||
      !kvs_trace_require_kind (trace, KVS_KIND_GUEST_TASKS, error))
    return NULL;
  kvs_matcher_init (&ledger.matcher, query);
  for (guint owner = 0;
       is_going && query->from < query->to && owner < kvs_trace_count_vcpus (trace); owner++)
    if (kvs_trace_get_owner (trace, owner)->guest && kvs_query_has_owner (query, owner))
      {
        is_going = add_exits (&ledger, owner, job, error);
        add_guest_time (&ledger, owner);
      }
  choose_top_reasons (&ledger, n_terms);
  for (guint32 task = 0; task < n_terms; task++)
    {
      by_task[task].task = task;
      if ((by_task[task].count || by_task[task].exit || by_task[task].guest) &&
          kvs_matcher_accepts_guest_task (&ledger.matcher, task))
        g_array_append_val (budgets, by_task[task]);
    }
  kvs_matcher_clear (&ledger.matcher);
  return is_going ? g_steal_pointer (&budgets) : NULL;
}
