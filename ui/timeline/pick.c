#include "ui/timeline/pick.h"

#include "query/spans.h"
#include "ui/timeline/arrows.h"
#include "ui/timeline/lane-painter.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/plot.h"
#include "ui/timeline/ruler.h"

/* How far the pointer may miss, in logical pixels. */
#define TOLERANCE 3

static KvsRange
get_nearby (const KvsScene *scene, double x)
{
  return kvs_scene_get_range_at (scene, x, TOLERANCE * scene->unit);
}

static KvsTargetKind
pick_in_ruler (const KvsScene *scene, double x, KvsTarget *target)
{
  const KvsMarker *marker = kvs_ruler_find_marker (scene, x);
  gint64 hit;

  if (x < kvs_scene_get_left (scene))
    return KVS_TARGET_ORIGIN;
  if (marker)
    {
      target->time = marker->time;
      return KVS_TARGET_MARKER;
    }
  if (!scene->hits || !kvs_times_find_nearest (scene->hits->times, get_nearby (scene, x), &hit))
    return KVS_TARGET_RULER;
  target->time = hit;
  return KVS_TARGET_HIT;
}

static KvsTargetKind
pick_in_legend (const KvsScene *scene, double x, double y, KvsTarget *target)
{
  g_autoptr (GArray) entries = kvs_scene_list_legend (scene);

  for (target->legend_entry = 0; target->legend_entry < entries->len; target->legend_entry++)
    if (kvs_area_contains (g_array_index (entries, KvsLegendEntry, target->legend_entry).area, x,
                           y))
      return KVS_TARGET_LEGEND;
  return KVS_TARGET_NONE;
}

/* The state of the thread at the target's time, within its exit. */
static KvsTargetKind
pick_part (const KvsScene *scene, KvsTarget *target)
{
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  const KvsTrack *parts = kvs_trace_get_track (trace, target->span.owner, KVS_KIND_PARTS);
  const KvsSpan exit = kvs_trace_get_span (trace, target->span);
  const guint32 next = kvs_track_search_end (parts, target->time + 1);
  const KvsSpan part = next < kvs_track_get_length (parts) ? kvs_track_get_span (parts, next)
                                                           : (KvsSpan){ .start = exit.end };

  if (kvs_trace_get_classes (trace)[exit.class_id].is_idle || target->time < exit.start ||
      target->time >= exit.end ||
      kvs_scene_time_to_offset (scene, exit.end) - kvs_scene_time_to_offset (scene, exit.start) <
          kvs_scene_px (scene, KVS_MIN_BOX_DISTANCE))
    return KVS_TARGET_SPAN;
  if (part.start <= target->time)
    {
      target->part = kvs_state_get_part (kvs_trace_get_classes (trace)[part.class_id].state);
      target->range = (KvsRange){ .from = part.start, .to = part.end };
    }
  else
    {
      target->part = KVS_PART_KVM;
      target->range =
          (KvsRange){ .from = next > 0 ? MAX (exit.start, kvs_track_get_span (parts, next - 1).end)
                                       : exit.start,
                      .to = MIN (exit.end, part.start) };
    }
  return KVS_TARGET_PART;
}

static KvsTargetKind
pick_in_track (const KvsScene *scene, double x, KvsTarget *target)
{
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  const KvsTrackRef ref = kvs_row_get_track (target->row);
  const KvsTrack *track = kvs_trace_get_track (trace, ref.owner, ref.kind);
  const KvsRange near = get_nearby (scene, x);
  const guint32 next = kvs_track_search (track, target->time);
  const KvsSpan before = next > 0 ? kvs_track_get_span (track, next - 1) : (KvsSpan){ 0 };

  target->has_span = kvs_trace_find_span (trace, ref, target->time,
                                          (guint64) (near.to - near.from) / 2, &target->span);
  if (target->has_span)
    return KVS_TARGET_SPAN;
  if (!(before.flags & KVS_SPAN_HAS_GAP))
    return KVS_TARGET_NONE;
  target->range = (KvsRange){ .from = before.end, .to = before.gap_end };
  target->is_lost = (before.flags & KVS_SPAN_THEN_LOST) != 0;
  return KVS_TARGET_GAP;
}

static KvsTargetKind
pick_in_plot (const KvsScene *scene, double x, double y, KvsTarget *target)
{
  const KvsScatter *scatter = kvs_scene_get_scatter (scene);
  const KvsRange column = kvs_plot_get_column (scene, target->time);

  if (kvs_scene_has_dots (scene))
    {
      target->has_span = kvs_plot_find_dot (scene, target->row, x, y, &target->span);
      return target->has_span ? KVS_TARGET_DOT : KVS_TARGET_NONE;
    }
  target->has_span = scatter && kvs_scatter_find (scatter, target->row->lane, column, 0,
                                                  KVS_MAX_DURATION, &target->span);
  if (!target->has_span)
    return KVS_TARGET_NONE;
  target->range = column;
  return KVS_TARGET_BAR;
}

/* @y counts from the top of the row. */
static KvsTargetKind
pick_in_vcpu (const KvsScene *scene, double x, double y, KvsTarget *target)
{
  const KvsLaneBands bands = kvs_scene_get_bands (scene, target->row);
  const gint32 tid = kvs_trace_get_owner (kvs_scene_get_trace (scene), target->row->lane)->tid;
  KvsTargetKind kind;
  gint64 hit;

  if (scene->hits && y <= kvs_scene_px (scene, KVS_HIT_HEIGHT) &&
      kvs_times_find_nearest (kvs_hits_get_thread (scene->hits, tid), get_nearby (scene, x), &hit))
    {
      target->time = hit;
      return KVS_TARGET_HIT;
    }
  if (y < bands.strip)
    return pick_in_plot (scene, x, y, target);
  kind = pick_in_track (scene, x, target);
  return kind == KVS_TARGET_SPAN && y >= bands.host && bands.host < bands.end
             ? pick_part (scene, target)
             : kind;
}

static KvsTargetKind
pick_in_sender (const KvsScene *scene, double x, KvsTarget *target)
{
  gint64 sent;

  target->has_span =
      kvs_times_find_nearest (scene->drawing->send_times->pdata[target->row->lane],
                              get_nearby (scene, x), &sent) &&
      kvs_other_sender_find_interrupt (kvs_rows_get_sender (scene->rows, target->row),
                                       kvs_scene_get_trace (scene), sent, &target->span);
  return target->has_span ? KVS_TARGET_SPAN : KVS_TARGET_NONE;
}

static KvsTargetKind
pick_in_row (const KvsScene *scene, double x, double y, KvsTarget *target)
{
  const KvsRow *row = target->row;
  const double depth = y - kvs_scene_get_row_top (scene, row);

  if (x < kvs_scene_get_left (scene))
    return row->kind != KVS_ROW_HEADING &&
                   depth >= row->height - kvs_scene_px (scene, 2 * TOLERANCE)
               ? KVS_TARGET_ROW_EDGE
               : KVS_TARGET_TITLE;
  target->has_span = kvs_scene_find_arrow (scene, x, y, &target->span);
  if (target->has_span)
    return KVS_TARGET_DOT;
  switch (row->kind)
    {
    case KVS_ROW_VCPU:
      return pick_in_vcpu (scene, x, depth, target);
    case KVS_ROW_TRACK:
      return pick_in_track (scene, x, target);
    case KVS_ROW_SENDER:
      return pick_in_sender (scene, x, target);
    case KVS_ROW_ANALYSIS:
      target->range = kvs_scene_get_range_at (scene, x, scene->unit);
      return KVS_TARGET_ANALYSIS;
    default:
      return KVS_TARGET_TITLE;
    }
}

KvsTarget
kvs_scene_pick (const KvsScene *scene, double x, double y)
{
  KvsTarget target = { .row = kvs_scene_get_row_at (scene, (int) y),
                       .time = kvs_scene_x_to_time (scene, x) };
  KvsArea sign;

  if (kvs_scene_count_rows_below (scene, &sign) > 0 && kvs_area_contains (sign, x, y))
    target.kind = KVS_TARGET_MORE_ROWS;
  else if (y < kvs_scene_get_top (scene))
    target.kind = pick_in_ruler (scene, x, &target);
  else if (target.row)
    target.kind = pick_in_row (scene, x, y, &target);
  else
    target.kind = pick_in_legend (scene, x, y, &target);
  return target;
}
