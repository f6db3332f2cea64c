#include "query/spans.h"

#include "query/guests.h"
#include "query/matcher.h"
#include "query/parts.h"

static const KvsTerm *
get_optional_term (const KvsTrace *trace, guint32 term)
{
  return term ? kvs_trace_get_term (trace, term) : NULL;
}

static void
divide_into_parts (const KvsTrace *trace, guint owner, const KvsSpan *span, KvsSpanDetails *details)
{
  const KvsRange range = { .from = span->start, .to = span->end };
  const gboolean is_idle = details->class->is_idle;

  kvs_add_exit_parts (trace, owner, range, NULL, details->parts);
  if (is_idle)
    kvs_add_halt_parts (trace, owner, range, NULL, details->parts);
  kvs_complete_parts (details->parts, details->duration, is_idle ? details->duration : 0);
  for (KvsPart part = 0; part < KVS_N_PARTS; part++)
    details->has_part[part] = kvs_trace_get_info (trace)->has_part[part] &&
                              (is_idle || part < KVS_PART_POLL || part > KVS_PART_RESUME);
}

/* For a span that may cover several exits, and the guest time between them. */
static void
divide_by_state (const KvsTrace *trace, guint owner, const KvsSpan *span, KvsSpanDetails *details)
{
  const KvsTraceInfo *info = kvs_trace_get_info (trace);
  const KvsTrack *exits = kvs_trace_get_track (trace, owner, KVS_KIND_EXITS);
  const KvsRange range = { .from = span->start, .to = span->end };
  const guint32 first = kvs_track_search (exits, range.from);
  guint64 *parts = details->parts, exit_time = 0, halt_time = 0;

  for (guint32 i = first - (first > 0), end = kvs_track_search (exits, range.to); i < end; i++)
    {
      const KvsSpan exit = kvs_track_get_span (exits, i);
      const gint64 entry = CLAMP (exit.end, range.from, range.to);
      const guint64 time = entry - CLAMP (exit.start, range.from, range.to);

      exit_time += time;
      halt_time += kvs_trace_get_classes (trace)[exit.class_id].is_idle ? time : 0;
      if (exit.flags & KVS_SPAN_THEN_GUEST)
        details->guest += CLAMP (exit.gap_end, range.from, range.to) - entry;
    }
  details->unknown = details->duration - details->guest - exit_time;
  kvs_add_exit_parts (trace, owner, range, NULL, parts);
  kvs_add_halt_parts (trace, owner, range, NULL, parts);
  kvs_complete_parts (parts, exit_time, halt_time);
  memcpy (details->has_part, info->has_part, sizeof details->has_part);
  details->has_part[KVS_PART_SLEEP] = details->has_part[KVS_PART_RESUME] = FALSE;
  /* A halt that the VMM handles has no time in KVM to poll in. */
  parts[KVS_PART_POLL] =
      info->has_part[KVS_PART_POLL] ? MIN (parts[KVS_PART_POLL], parts[KVS_PART_KVM]) : 0;
  parts[KVS_PART_KVM] -= parts[KVS_PART_POLL];
  /* What the events cannot tell apart stays in KVM's part, so that the parts add up. */
  details->has_part[KVS_PART_KVM] = TRUE;
}

void
kvs_trace_get_brief_details (const KvsTrace *trace, KvsSpanRef ref, KvsSpanDetails *details)
{
  const KvsSpan span = kvs_trace_get_span (trace, ref);
  const KvsClass *class = &kvs_trace_get_classes (trace)[span.class_id];

  *details = (KvsSpanDetails){
    .start = span.start,
    .duration = kvs_span_get_duration (&span),
    .cpu = span.cpu,
    .pc = kvs_trace_get_pc (trace, ref),
    .class = class,
    .reason = kvs_trace_get_term (trace, class->reason),
    .detail = get_optional_term (trace, class->detail),
    .ending = get_optional_term (trace, class->ending),
    .handler = get_optional_term (trace, class->handler),
    .sender = get_optional_term (trace, class->sender),
    .route = get_optional_term (trace, class->route),
    .guest_task =
        get_optional_term (trace, kvs_trace_get_guest_task (trace, ref.owner, span.start)),
    .level = class->reason ? kvs_class_get_level (class, trace) : KVS_UNKNOWN,
    .is_timed = class->state != KVS_STATE_UNPAIRED && class->state != KVS_STATE_ENTRY,
  };
}

void
kvs_trace_get_details (const KvsTrace *trace, KvsSpanRef ref, KvsSpanDetails *details)
{
  const KvsSpan span = kvs_trace_get_span (trace, ref);
  const KvsClass *class = &kvs_trace_get_classes (trace)[span.class_id];

  kvs_trace_get_brief_details (trace, ref, details);
  /* Only a span with a reason lies within an exit. */
  if (details->is_timed && class->reason)
    divide_into_parts (trace, ref.owner, &span, details);
  else if (details->is_timed && (class->sender || ref.kind == KVS_KIND_GUEST_TASKS))
    divide_by_state (trace, ref.owner, &span, details);
}

const char *
kvs_class_get_name (const KvsClass *class, const KvsTrace *trace)
{
  const guint32 term = class->handler  ? class->handler
                       : class->reason ? class->reason
                                       : class->detail;

  return kvs_trace_get_term (trace, term)->description.name;
}

gboolean
kvs_trace_find_vcpu (const KvsTrace *trace, gint32 tid, gint64 time, guint *owner)
{
  gboolean is_found = FALSE;

  /* A thread id may have several lanes, one after another. */
  for (guint i = 0; tid != KVS_UNKNOWN && i < kvs_trace_count_vcpus (trace); i++)
    {
      const KvsTrack *exits = kvs_trace_get_track (trace, i, KVS_KIND_EXITS);

      if (kvs_trace_get_owner (trace, i)->tid != tid || kvs_track_get_length (exits) == 0)
        continue;
      if (!is_found ||
          (kvs_track_get_extent (exits).from <= time && time <= kvs_track_get_extent (exits).to))
        *owner = i;
      is_found = TRUE;
    }
  return is_found;
}

gboolean
kvs_trace_find_exit_of_event (const KvsTrace *trace, gint32 tid, gint64 time, KvsSpanRef *exit)
{
  KvsSpan span;

  exit->kind = KVS_KIND_EXITS;
  if (!kvs_trace_find_vcpu (trace, tid, time, &exit->owner))
    return FALSE;
  exit->index =
      kvs_track_search (kvs_trace_get_track (trace, exit->owner, KVS_KIND_EXITS), time + 1);
  if (exit->index-- == 0)
    return FALSE;
  span = kvs_trace_get_span (trace, *exit);
  switch (kvs_trace_get_classes (trace)[span.class_id].state)
    {
    case KVS_STATE_TIMED:
      return time <= span.end;
    case KVS_STATE_UNPAIRED:
      return time == span.start || !(span.flags & KVS_SPAN_THEN_LOST);
    default:
      return FALSE;
    }
}

/* Where a pixel holds many spans, the one that stands out in it is a fatal one, or else the longest
 * that is not idle. */
gboolean
kvs_trace_find_span (const KvsTrace *trace, KvsTrackRef ref, gint64 time, guint64 tolerance,
                     KvsSpanRef *found)
{
  const KvsTrack *track = kvs_trace_get_track (trace, ref.owner, ref.kind);
  const gint64 reach = (gint64) MIN (tolerance, KVS_MAX_DURATION);
  const KvsIndexRange range = { .first = kvs_track_search_end (track, time - reach),
                                .end = kvs_track_search (track, time + reach + 1) };
  g_auto (KvsTotalsIter) iter = kvs_track_iterate (track, range, FALSE);
  guint64 best_score = 0;

  for (KvsTotals totals; kvs_totals_iter_next (&iter, &totals);)
    {
      const KvsClass *class = &kvs_trace_get_classes (trace)[totals.class_id];
      const KvsSpan span = kvs_track_get_span (track, totals.longest);
      const gboolean is_under_pointer =
          span.start <= time && time < span.end && totals.max >= tolerance;
      const guint64 score = (guint64) class->is_fatal << 63 | (guint64) is_under_pointer << 62 |
                            (guint64) !class->is_idle << 61 | (totals.max + 1);

      if (class->state != KVS_STATE_ENTRY && span.end >= time - reach && score > best_score)
        {
          best_score = score;
          *found = (KvsSpanRef){ .owner = ref.owner, .kind = ref.kind, .index = totals.longest };
        }
    }
  return best_score > 0;
}

typedef struct
{
  gint64 start;
  guint64 duration;
  gboolean is_timed;
  KvsSpanRef ref;
} Match;

static int
compare_in_time (gconstpointer a, gconstpointer b)
{
  const Match *left = a, *right = b;

  if (left->start != right->start)
    return left->start < right->start ? -1 : 1;
  if (left->ref.owner != right->ref.owner)
    return left->ref.owner < right->ref.owner ? -1 : 1;
  return (left->ref.index > right->ref.index) - (left->ref.index < right->ref.index);
}

/* Goes through the listed spans of one owner. */
typedef struct
{
  const KvsMatcher *matcher;
  KvsTrackRef ref;
  const KvsTrack *track;
  KvsIndexRange rest;
} Scan;

static Scan
scan_owner (const KvsMatcher *matcher, guint owner)
{
  const guint kind = kvs_query_get_listed_kind (matcher->query);

  return (Scan){
    .matcher = matcher,
    .ref = { .owner = owner, .kind = kind },
    .track = kvs_trace_get_track (matcher->trace, owner, kind),
    .rest = kvs_query_find_spans (matcher->query, owner, kind),
  };
}

/* Whether the block's totals allow for an accepted span that lasts at least @duration. */
static gboolean
may_hold_match (const Scan *scan, const KvsBlock *block, guint64 duration)
{
  const KvsMatcher *matcher = scan->matcher;
  const gboolean is_own_kind = scan->ref.kind == matcher->query->kind;

  if (is_own_kind)
    duration = MAX (duration, matcher->query->min_duration);
  for (guint i = 0; i < block->n_totals; i++)
    if (block->totals[i].max >= duration &&
        (!is_own_kind || matcher->accepts[block->totals[i].class_id]))
      return TRUE;
  return block->n_totals == 0;
}

/* Takes spans off one end of the scan, up to the first that is accepted and lasts @duration. */
static gboolean
take_match (Scan *scan, gboolean forward, guint64 duration, Match *match)
{
  g_auto (KvsBlock) block = { 0 };

  while (forward ? kvs_track_next_block (scan->track, &scan->rest, &block)
                 : kvs_track_previous_block (scan->track, &scan->rest, &block))
    for (guint32 n = may_hold_match (scan, &block, duration) ? 0 : block.count; n < block.count;
         n++)
      {
        const guint32 position = forward ? n : block.count - 1 - n, index = block.first + position;

        if (kvs_block_get_duration (&block, position) < duration ||
            !kvs_matcher_accepts (scan->matcher, scan->ref, &block, position))
          continue;
        *(forward ? &scan->rest.first : &scan->rest.end) = forward ? index + 1 : index;
        *match = (Match){
          .start = block.starts[position],
          .duration = kvs_block_get_duration (&block, position),
          .is_timed = scan->matcher->classes[block.classes[position]].state != KVS_STATE_UNPAIRED,
          .ref = { .owner = scan->ref.owner, .kind = scan->ref.kind, .index = index },
        };
        return TRUE;
      }
  return FALSE;
}

/* Leaves the scan only the spans on one side of @current. */
static void
start_scan_at (Scan *scan, KvsSpanRef current, gboolean forward)
{
  const gboolean is_same = current.owner == scan->ref.owner && current.kind == scan->ref.kind;
  const gint64 start = kvs_trace_get_span (scan->matcher->trace, current).start;
  const guint32 split =
      is_same ? current.index
              : kvs_track_search (scan->track, start + (scan->ref.owner < current.owner));

  if (forward)
    scan->rest.first = MAX (scan->rest.first, split + is_same);
  else
    scan->rest.end = MIN (scan->rest.end, split);
}

gboolean
kvs_query_step (const KvsQuery *query, const KvsSpanRef *current, gboolean forward, KvsJob *job,
                KvsSpanRef *found)
{
  g_auto (KvsMatcher) matcher = { 0 };
  gboolean is_found = FALSE;
  Match best = { 0 }, match;

  kvs_matcher_init (&matcher, query);
  for (guint owner = 0; owner < kvs_trace_count_owners (query->trace) && kvs_job_check (job, NULL);
       owner++)
    {
      Scan scan = scan_owner (&matcher, owner);

      if (current)
        start_scan_at (&scan, *current, forward);
      if (take_match (&scan, forward, 0, &match) &&
          (!is_found || (compare_in_time (&match, &best) < 0) == !!forward))
        {
          best = match;
          is_found = TRUE;
        }
    }
  *found = best.ref;
  return is_found && kvs_job_check (job, NULL);
}

static int
compare_by_length (gconstpointer a, gconstpointer b)
{
  const Match *left = a, *right = b;

  if (left->duration == right->duration)
    return compare_in_time (a, b);
  return left->duration > right->duration ? -1 : 1;
}

/* Returns the least duration that can still get in. */
static guint64
keep_longest (GArray *matches, guint count)
{
  g_array_sort (matches, compare_by_length);
  g_array_set_size (matches, MIN (matches->len, count));
  return matches->len > 0 ? g_array_index (matches, Match, matches->len - 1).duration : G_MAXUINT64;
}

GArray *
kvs_query_slowest (const KvsQuery *query, guint count, KvsJob *job, GError **error)
{
  g_autoptr (GArray) matches = g_array_new (FALSE, FALSE, sizeof (Match));
  g_auto (KvsMatcher) matcher = { 0 };
  guint64 threshold = 0;
  GArray *refs;

  if (!kvs_query_check (query, error))
    return NULL;
  kvs_matcher_init (&matcher, query);
  for (guint owner = 0; owner < kvs_trace_count_owners (query->trace); owner++)
    {
      Scan scan = scan_owner (&matcher, owner);

      if (!kvs_job_check (job, error))
        return NULL;
      for (Match match; take_match (&scan, TRUE, threshold, &match);)
        {
          if (match.is_timed)
            g_array_append_val (matches, match);
          if (matches->len / 2 > count)
            threshold = keep_longest (matches, count);
        }
    }
  keep_longest (matches, count);
  refs = g_array_sized_new (FALSE, FALSE, sizeof (KvsSpanRef), matches->len);
  for (guint i = 0; i < matches->len; i++)
    g_array_append_val (refs, g_array_index (matches, Match, i).ref);
  return refs;
}

/* An owner's next span, and those after it. */
typedef struct
{
  Match next;
  Scan scan;
} Queue;

struct _KvsSpanIter
{
  KvsMatcher matcher;
  GSequence *queues; /* They are ordered by their next span. */
};

static int
compare_queues (gconstpointer a, gconstpointer b, gpointer unused)
{
  return compare_in_time (&((const Queue *) a)->next, &((const Queue *) b)->next);
}

KvsSpanIter *
kvs_span_iter_new (const KvsQuery *query, GError **error)
{
  KvsSpanIter *iter;

  if (!kvs_query_check (query, error))
    return NULL;
  iter = g_new (KvsSpanIter, 1);
  kvs_matcher_init (&iter->matcher, query);
  iter->queues = g_sequence_new (g_free);
  for (guint owner = 0; owner < kvs_trace_count_owners (query->trace); owner++)
    {
      Queue queue = { .scan = scan_owner (&iter->matcher, owner) };

      if (take_match (&queue.scan, TRUE, 0, &queue.next))
        g_sequence_insert_sorted (iter->queues, g_memdup2 (&queue, sizeof queue), compare_queues,
                                  NULL);
    }
  return iter;
}

void
kvs_span_iter_free (KvsSpanIter *iter)
{
  g_sequence_free (iter->queues);
  kvs_matcher_clear (&iter->matcher);
  g_free (iter);
}

gboolean
kvs_span_iter_next (KvsSpanIter *iter, KvsSpanRef *ref)
{
  GSequenceIter *first = g_sequence_get_begin_iter (iter->queues);
  Queue *queue;

  if (g_sequence_iter_is_end (first))
    return FALSE;
  queue = g_sequence_get (first);
  *ref = queue->next.ref;
  if (take_match (&queue->scan, TRUE, 0, &queue->next))
    g_sequence_sort_changed (first, compare_queues, NULL);
  else
    g_sequence_remove (first);
  return TRUE;
}
