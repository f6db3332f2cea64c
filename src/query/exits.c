#include "query/exits.h"

#include "query/matcher.h"
#include "query/parts.h"

#define ROWS_PER_PIECE 4096

static const KvsColumn columns[] = {
  { "start_ns", N_ ("Start"), KVS_COLUMN_TIME },
  { "duration_ns", N_ ("Duration"), KVS_COLUMN_DURATION },
  { "pid", N_ ("PID"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY },
  { "tid", N_ ("TID"), KVS_COLUMN_ID },
  { "vcpu", N_ ("vCPU"), KVS_COLUMN_ID },
  { "cpu", N_ ("Host CPU"), KVS_COLUMN_ID },
  { "name", N_ ("Reason"), KVS_COLUMN_TEXT },
  { "detail", N_ ("Detail"), KVS_COLUMN_TEXT },
  { "guest_pc", N_ ("Guest address"), KVS_COLUMN_ADDRESS },
  KVS_PART_COLUMNS,
  { "label", N_ ("Meaning"), KVS_COLUMN_TEXT },
  { "symbol", N_ ("Symbol"), KVS_COLUMN_TEXT },
  { "doubtful", N_ ("Doubtful"), KVS_COLUMN_COUNT },
};

void
kvs_trace_get_exit (const KvsTrace *trace, KvsExitRef ref, KvsExit *exit)
{
  const KvsLane *lane = &trace->lanes[ref.lane];
  const KvsTrack *exits = &lane->tracks[KVS_REPORT_VMEXIT], *host = &lane->host;
  const KvsClass *class = &trace->classes[exits->classes[ref.index]];
  gint64 end = kvs_track_end (exits, ref.index);

  *exit = (KvsExit){
    .start = exits->starts[ref.index],
    .duration = kvs_track_duration (exits, ref.index),
    .cpu = kvs_track_cpu (exits, ref.index),
    .pc = exits->pcs[ref.index],
    .reason = &trace->reasons[class->reason],
    .detail = class->detail ? &trace->details[class->detail] : NULL,
    .is_timed = class->state == KVS_STATE_TIMED,
    .is_doubtful = trace->has_gaps && (kvs_track_flags (exits, ref.index) & KVS_SPAN_DOUBTFUL),
  };
  exit->parts[KVS_PART_KVM] = exit->duration;
  for (guint32 i = kvs_track_search (host, exit->start); i < host->length && host->starts[i] < end;
       i++)
    {
      exit->parts[kvs_state_get_part (trace->classes[host->classes[i]].state)] +=
          kvs_track_duration (host, i);
      exit->parts[KVS_PART_KVM] -= kvs_track_duration (host, i);
    }
}

/* Where a pixel holds many exits, the one that stands out in it is the longest that is not idle. */
gboolean
kvs_trace_find_exit (const KvsTrace *trace, guint lane, gint64 time, guint64 tolerance,
                     KvsExitRef *found)
{
  const KvsTrack *exits = &trace->lanes[lane].tracks[KVS_REPORT_VMEXIT];
  gint64 reach = (gint64) MIN (tolerance, KVS_MAX_DURATION);
  KvsTotalsIter iter = kvs_track_iterate (exits, kvs_track_search_end (exits, time - reach),
                                          kvs_track_search (exits, time + reach + 1), TRUE);
  guint64 best_score = 0;
  KvsTotals totals;

  while (kvs_totals_iter_next (&iter, &totals))
    {
      const KvsClass *class = &trace->classes[totals.class_id];
      gboolean is_under_pointer = exits->starts[totals.longest] <= time &&
                                  time < kvs_track_end (exits, totals.longest) &&
                                  totals.max >= tolerance;
      guint64 score = (guint64) is_under_pointer << 62 |
                      (guint64) !trace->reasons[class->reason].description.is_idle << 61 |
                      (totals.max + 1);

      if (class->state != KVS_STATE_ENTRY && score > best_score)
        {
          best_score = score;
          *found = (KvsExitRef){ lane, totals.longest };
        }
    }
  return best_score > 0;
}

typedef struct
{
  gint64 start;
  guint64 duration;
  KvsExitRef ref;
} Place;

static Place
get_place (const KvsTrace *trace, KvsExitRef ref)
{
  const KvsTrack *exits = &trace->lanes[ref.lane].tracks[KVS_REPORT_VMEXIT];

  return (Place){ exits->starts[ref.index], kvs_track_duration (exits, ref.index), ref };
}

static int
compare_in_time (gconstpointer a, gconstpointer b)
{
  const Place *left = a, *right = b;

  if (left->start != right->start)
    return left->start < right->start ? -1 : 1;
  if (left->ref.lane != right->ref.lane)
    return left->ref.lane < right->ref.lane ? -1 : 1;
  return (left->ref.index > right->ref.index) - (left->ref.index < right->ref.index);
}

/* Takes exits off one end of @range up to the first that is accepted and lasts @duration. */
static gboolean
take_exit (const KvsMatcher *matcher, guint lane_index, KvsIndexRange *range, gboolean forward,
           guint64 duration, Place *place)
{
  const KvsLane *lane = &matcher->trace->lanes[lane_index];
  const KvsTrack *exits = &lane->tracks[KVS_REPORT_VMEXIT];

  while (range->first < range->end)
    {
      guint32 index = forward ? range->first++ : --range->end;

      if (index % KVS_BLOCK_SPANS == (forward ? 0 : KVS_BLOCK_SPANS - 1) &&
          !kvs_matcher_may_accept_block (matcher, exits, index, duration))
        *(forward ? &range->first : &range->end) =
            forward ? index + KVS_BLOCK_SPANS : index + 1 - KVS_BLOCK_SPANS;
      else if (kvs_track_duration (exits, index) >= duration &&
               kvs_matcher_accepts_exit (matcher, lane, index))
        {
          *place = get_place (matcher->trace, (KvsExitRef){ lane_index, index });
          return TRUE;
        }
    }
  return FALSE;
}

static KvsIndexRange
get_exit_range (const KvsQuery *query, guint lane)
{
  return kvs_query_get_range (query, lane, &query->trace->lanes[lane].tracks[KVS_REPORT_VMEXIT]);
}

gboolean
kvs_query_step (const KvsQuery *query, const KvsExitRef *current, gboolean forward, KvsJob *job,
                KvsExitRef *found)
{
  const KvsTrace *trace = query->trace;
  g_auto (KvsMatcher) matcher = { 0 };
  gboolean is_found = FALSE;
  Place best = { 0 }, place;

  kvs_matcher_init (&matcher, query);
  for (guint lane = 0; lane < trace->n_lanes && kvs_job_check (job, NULL); lane++)
    {
      KvsIndexRange range = get_exit_range (query, lane);

      if (current)
        {
          /* The first exit of this lane that is not before the current one. */
          guint32 split =
              lane == current->lane
                  ? current->index
                  : kvs_track_search (&trace->lanes[lane].tracks[KVS_REPORT_VMEXIT],
                                      get_place (trace, *current).start + (lane < current->lane));

          if (forward)
            range.first = MAX (range.first, split + (lane == current->lane));
          else
            range.end = MIN (range.end, split);
        }
      if (take_exit (&matcher, lane, &range, forward, 0, &place) &&
          (!is_found || (compare_in_time (&place, &best) < 0) == !!forward))
        {
          best = place;
          is_found = TRUE;
        }
    }
  *found = best.ref;
  return is_found && kvs_job_check (job, NULL);
}

/* A terminal is spared the columns that can only be empty. */
static KvsTable *
make_table (const KvsQuery *query)
{
  const KvsTrace *trace = query->trace;
  KvsColumn shown[G_N_ELEMENTS (columns)];
  const guint first_part = G_N_ELEMENTS (columns) - 3 - KVS_N_PARTS;

  memcpy (shown, columns, sizeof columns);
  for (guint part = 0; part < KVS_N_PARTS; part++)
    shown[first_part + part].flags = trace->has_part[part] ? 0 : KVS_COLUMN_EXPORT_ONLY;
  shown[G_N_ELEMENTS (columns) - 2].flags = query->names ? 0 : KVS_COLUMN_EXPORT_ONLY;
  shown[G_N_ELEMENTS (columns) - 1].flags = trace->has_gaps ? 0 : KVS_COLUMN_EXPORT_ONLY;
  return kvs_table_new (shown, G_N_ELEMENTS (shown), trace->recording->in_ticks, sizeof (KvsLink));
}

static void
add_row (KvsTable *table, const KvsQuery *query, KvsExitRef ref)
{
  const KvsTrace *trace = query->trace;
  const KvsLane *lane = &trace->lanes[ref.lane];
  KvsLink *link = kvs_table_add_row (table);
  g_autofree char *symbol = NULL;
  KvsExit exit;

  kvs_trace_get_exit (trace, ref, &exit);
  symbol = exit.pc != KVS_ABSENT ? kvs_names_get_symbol (query->names, exit.pc) : NULL;
  *link = KVS_LINK_INIT;
  link->lane = (gint32) ref.lane;
  link->reason_id = exit.reason - trace->reasons;
  link->has_longest = TRUE;
  link->longest = ref;

  kvs_table_put_integer (table, exit.start);
  kvs_table_put_integer_if (table, exit.is_timed, (gint64) exit.duration);
  kvs_table_put_id (table, lane->pid);
  kvs_table_put_id (table, lane->tid);
  kvs_table_put_id (table, lane->vcpu);
  kvs_table_put_id (table, exit.cpu);
  kvs_table_put_text (table, exit.reason->description.name);
  kvs_table_put_text (table, exit.detail ? exit.detail->description.name : NULL);
  kvs_table_put_integer_if (table, exit.pc != KVS_ABSENT, (gint64) exit.pc);
  kvs_table_put_parts (table, trace, exit.is_timed, exit.parts);
  kvs_table_put_text (table, exit.detail ? kvs_names_get_label (query->names, exit.detail)
                                         : exit.reason->description.label);
  kvs_table_put_text (table, symbol);
  kvs_table_put_integer (table, exit.is_doubtful);
}

static int
compare_by_length (gconstpointer a, gconstpointer b)
{
  const Place *left = a, *right = b;

  return left->duration == right->duration  ? compare_in_time (a, b)
         : left->duration > right->duration ? -1
                                            : 1;
}

/* Returns the least duration that can still get in. */
static guint64
keep_longest (GArray *places, guint count)
{
  g_array_sort (places, compare_by_length);
  g_array_set_size (places, MIN (places->len, count));
  return places->len > 0 ? g_array_index (places, Place, places->len - 1).duration : G_MAXUINT64;
}

KvsTable *
kvs_query_slowest (const KvsQuery *query, guint count, KvsJob *job, GError **error)
{
  const KvsTrace *trace = query->trace;
  g_autoptr (GArray) places = g_array_new (FALSE, FALSE, sizeof (Place));
  g_auto (KvsMatcher) matcher = { 0 };
  guint64 threshold = 0;
  KvsTable *table;
  Place place;

  if (!kvs_query_check (query, error))
    return NULL;
  kvs_matcher_init (&matcher, query);
  for (guint lane = 0; lane < trace->n_lanes; lane++)
    {
      const KvsTrack *exits = &trace->lanes[lane].tracks[KVS_REPORT_VMEXIT];
      KvsIndexRange range = get_exit_range (query, lane);

      if (!kvs_job_check (job, error))
        return NULL;
      while (take_exit (&matcher, lane, &range, TRUE, threshold, &place))
        {
          if (trace->classes[exits->classes[place.ref.index]].state == KVS_STATE_TIMED)
            g_array_append_val (places, place);
          if (places->len / 2 > count)
            threshold = keep_longest (places, count);
        }
    }
  keep_longest (places, count);
  table = make_table (query);
  for (guint i = 0; i < places->len; i++)
    add_row (table, query, g_array_index (places, Place, i).ref);
  return table;
}

static int
compare_heads (gconstpointer a, gconstpointer b, gpointer unused)
{
  return compare_in_time (a, b);
}

gboolean
kvs_query_exits (const KvsQuery *query, KvsTableFunc func, gpointer user_data, KvsJob *job,
                 GError **error)
{
  const KvsTrace *trace = query->trace;
  g_autofree KvsIndexRange *ranges = g_new (KvsIndexRange, trace->n_lanes + 1);
  g_autofree Place *heads = g_new (Place, trace->n_lanes + 1);
  g_autoptr (GSequence) queue = g_sequence_new (NULL);
  g_auto (KvsMatcher) matcher = { 0 };

  if (!kvs_query_check (query, error))
    return FALSE;
  kvs_matcher_init (&matcher, query);
  for (guint lane = 0; lane < trace->n_lanes; lane++)
    {
      ranges[lane] = get_exit_range (query, lane);
      if (take_exit (&matcher, lane, &ranges[lane], TRUE, 0, &heads[lane]))
        g_sequence_insert_sorted (queue, &heads[lane], compare_heads, NULL);
    }

  do
    {
      g_autoptr (KvsTable) table = make_table (query);

      while (!g_sequence_is_empty (queue) && kvs_table_get_n_rows (table) < ROWS_PER_PIECE)
        {
          GSequenceIter *first = g_sequence_get_begin_iter (queue);
          Place *head = g_sequence_get (first);

          add_row (table, query, head->ref);
          if (take_exit (&matcher, head->ref.lane, &ranges[head->ref.lane], TRUE, 0, head))
            g_sequence_sort_changed (first, compare_heads, NULL);
          else
            g_sequence_remove (first);
        }
      if (!kvs_job_check (job, error) || !func (table, user_data, error))
        return FALSE;
    }
  while (!g_sequence_is_empty (queue));
  return TRUE;
}
