#include "query/parts.h"

KvsClippedIter
kvs_track_iterate_clipped (const KvsTrack *track, KvsRange range, gboolean is_by_span)
{
  KvsIndexRange spans = kvs_track_find_starts (track, range);
  const guint32 first_inside = spans.first;

  if (spans.first > 0 && range.from < range.to &&
      kvs_track_get_span (track, spans.first - 1).end > range.from)
    spans.first--;
  return (KvsClippedIter){
    .spans = kvs_track_iterate (track, spans, is_by_span),
    .range = range,
    .first_inside = first_inside,
    .cuts_last =
        spans.first < spans.end && kvs_track_get_span (track, spans.end - 1).end > range.to,
  };
}

gboolean
kvs_clipped_iter_next (KvsClippedIter *iter, KvsTotals *totals)
{
  KvsTotalsIter *spans = &iter->spans;
  const KvsBlock *block = &spans->block;

  /* Only the first and the last span can be cut, and only then is its block read span by span. */
  if (spans->position == spans->n_positions)
    {
      const gboolean is_by_span = spans->is_by_span;
      gboolean has_more;

      spans->is_by_span |=
          spans->rest.first < iter->first_inside ||
          (iter->cuts_last && spans->rest.end - spans->rest.first <= KVS_BLOCK_SPANS);
      has_more = kvs_totals_iter_next (spans, totals);
      spans->is_by_span = is_by_span;
      if (!has_more)
        return FALSE;
    }
  else
    kvs_totals_iter_next (spans, totals);
  if (block->n_totals == 0)
    totals->total = MIN (kvs_block_get_end (block, spans->position - 1), iter->range.to) -
                    MAX (block->starts[spans->position - 1], iter->range.from);
  return TRUE;
}

static guint64
add_up_track (const KvsTrack *track, KvsRange range, const guint8 *accepts)
{
  g_auto (KvsClippedIter) iter = kvs_track_iterate_clipped (track, range, FALSE);
  guint64 sum = 0;

  for (KvsTotals totals; kvs_clipped_iter_next (&iter, &totals);)
    if (!accepts || accepts[totals.class_id])
      sum += totals.total;
  return sum;
}

void
kvs_add_exit_parts (const KvsTrace *trace, guint owner, KvsRange range, const guint8 *accepts,
                    guint64 parts[KVS_N_PARTS])
{
  const KvsClass *classes = kvs_trace_get_classes (trace);
  const guint64 preempted_before = parts[KVS_PART_PREEMPTED];
  g_auto (KvsClippedIter) iter =
      kvs_track_iterate_clipped (kvs_trace_get_track (trace, owner, KVS_KIND_PARTS), range, FALSE);

  for (KvsTotals totals; kvs_clipped_iter_next (&iter, &totals);)
    if (!accepts || accepts[totals.class_id])
      parts[kvs_state_get_part (classes[totals.class_id].state)] += totals.total;
  parts[KVS_PART_IRQ] +=
      add_up_track (kvs_trace_get_track (trace, owner, KVS_KIND_HANDLERS), range, accepts);
  if (parts[KVS_PART_PREEMPTED] > preempted_before)
    parts[KVS_PART_THROTTLED] +=
        add_up_track (kvs_trace_get_track (trace, owner, KVS_KIND_THROTTLED), range, accepts);
}

void
kvs_add_halt_parts (const KvsTrace *trace, guint owner, KvsRange range, const guint8 *accepts,
                    guint64 parts[KVS_N_PARTS])
{
  parts[KVS_PART_SLEEP] +=
      add_up_track (kvs_trace_get_track (trace, owner, KVS_KIND_SLEEP), range, accepts);
  parts[KVS_PART_RESUME] +=
      add_up_track (kvs_trace_get_track (trace, owner, KVS_KIND_RESUME), range, accepts);
}

void
kvs_complete_parts (guint64 parts[KVS_N_PARTS], guint64 exit_time, guint64 halt_time)
{
  parts[KVS_PART_KVM] = exit_time;
  for (KvsPart part = KVS_PART_KVM + 1; part < KVS_N_EXIT_PARTS; part++)
    parts[KVS_PART_KVM] -= parts[part];
  parts[KVS_PART_POLL] = halt_time - parts[KVS_PART_SLEEP] - parts[KVS_PART_RESUME];
}
