#include "query/preemptors.h"

#include "query/matcher.h"

/* A wait is charged to so many tasks one by one. On a crowded CPU it outlasts thousands, and so do
 * thousands of other waits, so the rest of them are charged together in one sweep. */
#define MAX_SINGLE_CHARGES 8
/* This bounds the memory for sweeps. */
#define MAX_EDGES (1 << 20)

typedef enum
{
  WAIT_WAKEUP,
  WAIT_IN_PLACE, /* The vCPU was preempted, and came back on the same CPU. */
  WAIT_MOVED,
  N_WAIT_TYPES,
} WaitType;

/* Where a wait begins or ceases to cover whole tasks. */
typedef struct
{
  guint32 cpu;  /* an owner */
  guint32 task; /* an index into its track */
  guint32 wait; /* an index into the ledger's @long_waits */
  gboolean is_end;
} Edge;

typedef struct
{
  WaitType type;
  guint64 unexplained;
} LongWait;

typedef struct
{
  KvsMatcher matcher;
  GArray *preemptors;
  GHashTable *indexes; /* For each thread id, its index in @preemptors plus 1. */
  GArray *long_waits;
  GArray *edges;
} Ledger;

static Ledger
make_ledger (void)
{
  return (Ledger){
    .preemptors = g_array_new (FALSE, FALSE, sizeof (KvsPreemptor)),
    .indexes = g_hash_table_new (NULL, NULL),
    .long_waits = g_array_new (FALSE, FALSE, sizeof (LongWait)),
    .edges = g_array_new (FALSE, FALSE, sizeof (Edge)),
  };
}

static void
ledger_clear (Ledger *ledger)
{
  kvs_matcher_clear (&ledger->matcher);
  g_clear_pointer (&ledger->preemptors, g_array_unref);
  g_hash_table_unref (ledger->indexes);
  g_array_unref (ledger->long_waits);
  g_array_unref (ledger->edges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Ledger, ledger_clear)

/* Charges @time of each of @n_waits waits. */
static void
charge (Ledger *ledger, gint32 tid, WaitType type, guint64 time, guint n_waits)
{
  KvsPreemptor *preemptor;
  guint index;

  if (time == 0 || n_waits == 0)
    return;
  /* This is the rule by which loading fills KVS_KIND_THROTTLED. */
  if (tid == 0 && type == WAIT_IN_PLACE)
    tid = KVS_PREEMPTOR_THROTTLED;
  index = GPOINTER_TO_UINT (g_hash_table_lookup (ledger->indexes, GINT_TO_POINTER (tid)));
  if (index == 0)
    {
      index = g_array_append_vals (ledger->preemptors, &(KvsPreemptor){ .tid = tid }, 1)->len;
      g_hash_table_insert (ledger->indexes, GINT_TO_POINTER (tid), GUINT_TO_POINTER (index));
    }
  preemptor = &g_array_index (ledger->preemptors, KvsPreemptor, index - 1);
  if (type == WAIT_WAKEUP)
    {
      preemptor->wakeup += time * n_waits;
      return;
    }
  preemptor->count += n_waits;
  preemptor->total += time * n_waits;
  preemptor->max = MAX (preemptor->max, time);
}

static gint32
get_tid (const Ledger *ledger, const KvsSpan *task)
{
  const KvsMatcher *matcher = &ledger->matcher;

  return (gint32) kvs_trace_get_term (matcher->trace, matcher->classes[task->class_id].detail)
      ->key.value;
}

static int
compare_edges (gconstpointer a, gconstpointer b)
{
  const Edge *left = a, *right = b;

  if (left->cpu != right->cpu)
    return left->cpu < right->cpu ? -1 : 1;
  return (left->task > right->task) - (left->task < right->task);
}

/* Charges the tasks from @edge up to the next one, and returns how long they ran. */
static guint64
charge_between (Ledger *ledger, const Edge *edge, const guint n_open[N_WAIT_TYPES])
{
  const KvsTrack *tasks = kvs_trace_get_track (ledger->matcher.trace, edge->cpu, KVS_KIND_TASKS);
  guint64 total = 0;

  for (guint32 i = edge[0].task; i < edge[1].task; i++)
    {
      const KvsSpan task = kvs_track_get_span (tasks, i);
      const guint64 time = kvs_span_get_duration (&task);

      for (WaitType type = 0; type < N_WAIT_TYPES; type++)
        charge (ledger, get_tid (ledger, &task), type, time, n_open[type]);
      total += time;
    }
  return total;
}

/* Charges the long waits so far, reading each task once however many of them cover it. */
static void
sweep (Ledger *ledger)
{
  guint n_open[N_WAIT_TYPES] = { 0 }, n_all_open = 0;
  guint64 swept_time = 0;

  g_array_sort (ledger->edges, compare_edges);
  for (guint i = 0; i < ledger->edges->len; i++)
    {
      const Edge *edge = &g_array_index (ledger->edges, Edge, i);
      LongWait *wait = &g_array_index (ledger->long_waits, LongWait, edge->wait);

      /* The time swept between a wait's two edges is explained. */
      if (edge->is_end)
        {
          charge (ledger, KVS_PREEMPTOR_UNKNOWN, wait->type, wait->unexplained - swept_time, 1);
          n_open[wait->type]--;
          n_all_open--;
        }
      else
        {
          wait->unexplained += swept_time;
          n_open[wait->type]++;
          n_all_open++;
        }
      if (n_all_open > 0)
        swept_time += charge_between (ledger, edge, n_open);
    }
  g_array_set_size (ledger->edges, 0);
  g_array_set_size (ledger->long_waits, 0);
}

/* Leaves the tasks in @covered, which lie wholly within the wait, to the next sweep. */
static void
defer_wait (Ledger *ledger, LongWait wait, guint cpu, KvsIndexRange covered)
{
  const Edge edges[] = {
    { .cpu = cpu, .task = covered.first, .wait = ledger->long_waits->len },
    { .cpu = cpu, .task = covered.end, .wait = ledger->long_waits->len, .is_end = TRUE },
  };

  g_array_append_val (ledger->long_waits, wait);
  g_array_append_vals (ledger->edges, edges, G_N_ELEMENTS (edges));
  if (ledger->edges->len >= MAX_EDGES)
    sweep (ledger);
}

/* Returns the time that the two have in common. */
static guint64
charge_overlap (Ledger *ledger, const KvsSpan *wait, WaitType type, const KvsSpan *task)
{
  const guint64 time = MIN (wait->end, task->end) - MAX (wait->start, task->start);

  charge (ledger, get_tid (ledger, task), type, time, 1);
  return time;
}

static void
charge_wait (Ledger *ledger, const KvsSpan *wait)
{
  const KvsTrace *trace = ledger->matcher.trace;
  const WaitType type = ledger->matcher.classes[wait->class_id].state == KVS_STATE_WAKEUP
                            ? WAIT_WAKEUP
                        : wait->flags & KVS_SPAN_MOVED ? WAIT_MOVED
                                                       : WAIT_IN_PLACE;
  guint64 unexplained = kvs_span_get_duration (wait);
  guint cpu = 0;
  const KvsTrack *tasks = kvs_trace_find_cpu (trace, wait->cpu, &cpu)
                              ? kvs_trace_get_track (trace, cpu, KVS_KIND_TASKS)
                              : kvs_track_get_empty ();
  const guint32 first = kvs_track_search_end (tasks, wait->start);

  for (guint32 i = first; i < kvs_track_get_length (tasks); i++)
    {
      KvsSpan task = kvs_track_get_span (tasks, i);
      guint32 last;

      if (task.start >= wait->end)
        break;
      if (i - first == MAX_SINGLE_CHARGES && (last = kvs_track_search (tasks, wait->end) - 1) > i)
        {
          task = kvs_track_get_span (tasks, last);
          unexplained -= charge_overlap (ledger, wait, type, &task);
          defer_wait (ledger, (LongWait){ .type = type, .unexplained = unexplained }, cpu,
                      (KvsIndexRange){ .first = i, .end = last });
          return;
        }
      unexplained -= charge_overlap (ledger, wait, type, &task);
    }
  charge (ledger, KVS_PREEMPTOR_UNKNOWN, type, unexplained, 1);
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
  g_auto (Ledger) ledger = make_ledger ();

  if (!kvs_query_check (query, error) ||
      !kvs_trace_require_part (query->trace, KVS_PART_PREEMPTED, error))
    return NULL;
  kvs_matcher_init (&ledger.matcher, query);
  for (guint owner = 0; owner < kvs_trace_count_vcpus (query->trace); owner++)
    {
      charge_owner (&ledger, owner);
      if (!kvs_job_check (job, error))
        return NULL;
    }
  sweep (&ledger);
  return g_steal_pointer (&ledger.preemptors);
}

GArray *
kvs_trace_list_preemptors (const KvsTrace *trace, guint owner, KvsRange range)
{
  g_auto (Ledger) ledger = make_ledger ();

  ledger.matcher = (KvsMatcher){ .trace = trace, .classes = kvs_trace_get_classes (trace) };
  charge_range (&ledger, owner, range, NULL);
  sweep (&ledger);
  return g_steal_pointer (&ledger.preemptors);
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
