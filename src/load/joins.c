#include "load/joins.h"

/* A runnable thread whose CPU is idle is being held back, as by the quota of a control group. */
static gboolean
add_idle_stretches (const KvsTrace *trace, const KvsSpan *wait, KvsLane *lane)
{
  const KvsClass *classes = kvs_trace_get_classes (trace);
  const KvsTrack *tasks;
  KvsIndexRange range;
  guint cpu;

  if (!kvs_trace_find_cpu (trace, wait->cpu, &cpu))
    return TRUE;
  tasks = kvs_trace_get_track (trace, cpu, KVS_KIND_TASKS);
  range = (KvsIndexRange){ .first = kvs_track_search_end (tasks, wait->start + 1),
                           .end = kvs_track_get_length (tasks) };
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (tasks, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        KvsSpan stretch = *wait;

        if (block.starts[i] >= wait->end)
          return TRUE;
        if (!classes[block.classes[i]].is_idle)
          continue;
        stretch.start = MAX (wait->start, block.starts[i]);
        stretch.end = MIN (wait->end, kvs_block_get_end (&block, i));
        if (!kvs_track_builder_append (kvs_lane_get_track (lane, KVS_KIND_THROTTLED), stretch))
          return FALSE;
      }
  return TRUE;
}

gboolean
kvs_join_throttling (const KvsTrace *trace, guint owner, KvsLane *lane)
{
  const KvsClass *classes = kvs_trace_get_classes (trace);
  const KvsTrack *parts = kvs_trace_get_track (trace, owner, KVS_KIND_PARTS);
  KvsIndexRange range = { .first = lane->n_joined_parts, .end = kvs_track_get_length (parts) };

  lane->n_joined_parts = range.end;
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (parts, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        KvsSpan wait;

        /* A wait that ends on another CPU is a move, and its old CPU is rightly idle. */
        if (classes[block.classes[i]].state != KVS_STATE_PREEMPTED ||
            (kvs_block_get_flags (&block, i) & KVS_SPAN_MOVED))
          continue;
        wait = kvs_block_get_span (&block, i);
        if (!add_idle_stretches (trace, &wait, lane))
          return FALSE;
      }
  return TRUE;
}
