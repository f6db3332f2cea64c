#include "ui/timeline/arrows.h"

#include "query/interrupts.h"
#include "query/matcher.h"

/* In logical pixels. */
#define HEAD_LENGTH 8
#define STUB_HEIGHT 14
#define TOLERANCE 3
/* An interrupt that was sent before the view is looked for among so many. */
#define MAX_EARLIER 2048

static const KvsClass *
get_class (const KvsTrace *trace, KvsSpanRef ref)
{
  return &kvs_trace_get_classes (trace)[kvs_trace_get_span (trace, ref).class_id];
}

GArray *
kvs_list_arrows_of_span (const KvsTrace *trace, KvsSpanRef span)
{
  const gboolean is_interrupt =
      (kvs_trace_get_kind (trace, span.kind)->flags & KVS_KIND_HAS_SENDERS) != 0;
  g_autoptr (GArray) sent = NULL;
  GArray *interrupts;
  KvsSpanRef exit;

  if (is_interrupt || !kvs_trace_find_holder (trace, span, &exit))
    return g_array_append_vals (g_array_new (FALSE, FALSE, sizeof (KvsSpanRef)), &span,
                                is_interrupt);
  interrupts = kvs_trace_list_delivered (trace, exit);
  if (get_class (trace, exit)->is_idle)
    g_array_set_size (interrupts, MIN (interrupts->len, 1));
  sent = kvs_trace_list_sent (trace, exit);
  return g_array_append_vals (interrupts, sent->data, sent->len);
}

const KvsRow *
kvs_scene_find_sender_row (const KvsScene *scene, KvsSpanRef interrupt)
{
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  const KvsClass *class = get_class (trace, interrupt);
  KvsTrackRef track = { .kind = KVS_KIND_EXITS };
  KvsOtherSender sender;

  if (kvs_class_get_other_sender (class, trace, &sender))
    return kvs_rows_find_sender (scene->rows, sender);
  return kvs_trace_find_sender (trace, class, kvs_trace_get_span (trace, interrupt).start,
                                &track.owner)
             ? kvs_rows_find_track (scene->rows, track)
             : NULL;
}

/* A row that has scrolled behind the pinned ones is at their edge. */
static double
get_middle (const KvsScene *scene, const KvsRow *row)
{
  const KvsLaneBands bands = kvs_scene_get_bands (scene, row);

  return MAX (kvs_scene_get_row_top (scene, row) + (bands.body + bands.host) / 2.0,
              kvs_scene_get_row_bounds (scene, row).y);
}

/* Without another row to come from, an arrow begins just above its target. */
static void
add_arrow (const KvsScene *scene, GArray *arrows, KvsSpanRef ref, gboolean is_selected)
{
  const KvsSpan span = kvs_trace_get_span (kvs_scene_get_trace (scene), ref);
  const KvsRow *target =
      kvs_rows_find_track (scene->rows, (KvsTrackRef){ .owner = ref.owner, .kind = ref.kind });
  const KvsRow *sender = kvs_scene_find_sender_row (scene, ref);
  const double left = kvs_scene_get_left (scene) + 0.5;
  KvsArrow arrow = { .interrupt = ref, .is_selected = is_selected };

  if (!target || span.end < scene->visible.from || span.start >= scene->visible.to)
    return;
  arrow.from_x = left + floor (kvs_scene_time_to_offset (scene, span.start));
  arrow.to_x = left + floor (kvs_scene_time_to_offset (scene, span.end));
  arrow.to_y = get_middle (scene, target);
  arrow.from_y = sender && sender != target ? get_middle (scene, sender)
                                            : arrow.to_y - STUB_HEIGHT * scene->unit;
  g_array_append_val (arrows, arrow);
}

/* Appends the vCPU's delivered interrupts that touch the view. FALSE if that makes too many. */
static gboolean
list_visible (const KvsScene *scene, guint vcpu, GArray *interrupts)
{
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  const KvsTrack *track = kvs_trace_get_track (trace, vcpu, KVS_KIND_INTERRUPTS);
  const KvsIndexRange sent = kvs_track_find_starts (track, scene->visible);
  KvsSpanRef ref = { .owner = vcpu, .kind = KVS_KIND_INTERRUPTS };

  if (sent.end - sent.first > MAX_EARLIER)
    return FALSE;
  for (ref.index = MAX (kvs_track_search_end (track, scene->visible.from),
                        sent.first - MIN (sent.first, MAX_EARLIER));
       ref.index < sent.end && interrupts->len <= KVS_MAX_ARROWS; ref.index++)
    if (kvs_track_get_span (track, ref.index).end >= scene->visible.from &&
        get_class (trace, ref)->state == KVS_STATE_TIMED)
      g_array_append_val (interrupts, ref);
  return interrupts->len <= KVS_MAX_ARROWS;
}

static gboolean
contains (const GArray *refs, KvsSpanRef ref)
{
  for (guint i = 0; refs && i < refs->len; i++)
    if (g_array_index (refs, KvsSpanRef, i).owner == ref.owner &&
        g_array_index (refs, KvsSpanRef, i).kind == ref.kind &&
        g_array_index (refs, KvsSpanRef, i).index == ref.index)
      return TRUE;
  return FALSE;
}

GArray *
kvs_scene_list_arrows (const KvsScene *scene)
{
  GArray *arrows = g_array_new (FALSE, FALSE, sizeof (KvsArrow));
  g_autoptr (GArray) visible = g_array_new (FALSE, FALSE, sizeof (KvsSpanRef));
  g_autoptr (GArray) selected =
      scene->has_span ? kvs_list_arrows_of_span (kvs_scene_get_trace (scene), scene->span) : NULL;
  gboolean are_few = TRUE;

  for (const KvsRow *row = NULL; are_few && (row = kvs_scene_get_next_row (scene, row));)
    are_few = row->kind != KVS_ROW_VCPU || list_visible (scene, row->lane, visible);
  for (guint i = 0; are_few && i < visible->len; i++)
    if (!contains (selected, g_array_index (visible, KvsSpanRef, i)))
      add_arrow (scene, arrows, g_array_index (visible, KvsSpanRef, i), FALSE);
  for (guint i = 0; selected && i < selected->len; i++)
    add_arrow (scene, arrows, g_array_index (selected, KvsSpanRef, i), TRUE);
  return arrows;
}

/* cairo's coordinates have 24 bits, and an arrow may be millions of pixels long. */
static KvsArrow
cut_to_picture (const KvsScene *scene, KvsArrow arrow)
{
  const double reach = 2.0 * scene->width;
  const double slope = (arrow.to_y - arrow.from_y) / MAX (arrow.to_x - arrow.from_x, 1);

  if (arrow.from_x < -reach)
    {
      arrow.from_y += slope * (-reach - arrow.from_x);
      arrow.from_x = -reach;
    }
  if (arrow.to_x > reach)
    {
      arrow.to_y -= slope * (arrow.to_x - reach);
      arrow.to_x = reach;
    }
  return arrow;
}

static void
paint_arrow (const KvsScene *scene, cairo_t *cr, KvsArrow arrow)
{
  const double length = hypot (arrow.to_x - arrow.from_x, arrow.to_y - arrow.from_y);
  const double width = (arrow.is_selected ? 2 : 1) * scene->unit;
  const double head = (HEAD_LENGTH + (arrow.is_selected ? 2 : -1)) * scene->unit;

  cairo_save (cr);
  cairo_translate (cr, arrow.to_x, arrow.to_y);
  cairo_rotate (cr, atan2 (arrow.to_y - arrow.from_y, arrow.to_x - arrow.from_x));
  cairo_rectangle (cr, -length, -width / 2, MAX (length - head / 2, 0), width);
  cairo_move_to (cr, 0, 0);
  cairo_line_to (cr, -head, head * 0.4);
  cairo_line_to (cr, -head, -head * 0.4);
  cairo_close_path (cr);
  cairo_new_sub_path (cr);
  cairo_arc (cr, -length, 0, width + scene->unit, 0, 2 * G_PI);
  cairo_restore (cr);
  /* A rim in the background's colour sets it off from any lane. */
  if (arrow.is_selected)
    {
      kvs_set_source_color (cr, scene->palette->background, 0.9);
      cairo_set_line_width (cr, 2 * scene->unit);
      cairo_stroke_preserve (cr);
    }
  kvs_set_source_color (cr, scene->palette->text, arrow.is_selected ? 1 : 0.6);
  cairo_fill (cr);
}

void
kvs_scene_paint_arrows (const KvsScene *scene, cairo_t *cr)
{
  g_autoptr (GArray) arrows = kvs_scene_list_arrows (scene);
  const int left = kvs_scene_get_left (scene), top = kvs_scene_get_top (scene);

  cairo_save (cr);
  cairo_rectangle (cr, left, top, scene->width - left, kvs_scene_get_bottom (scene) - top);
  cairo_clip (cr);
  for (guint i = 0; i < arrows->len; i++)
    paint_arrow (scene, cr, cut_to_picture (scene, g_array_index (arrows, KvsArrow, i)));
  cairo_restore (cr);
}

static double
measure_distance (const KvsArrow *arrow, double x, double y)
{
  const double dx = arrow->to_x - arrow->from_x, dy = arrow->to_y - arrow->from_y;
  const double along =
      ((x - arrow->from_x) * dx + (y - arrow->from_y) * dy) / MAX (dx * dx + dy * dy, 1);
  const double part = CLAMP (along, 0, 1);

  return hypot (x - arrow->from_x - part * dx, y - arrow->from_y - part * dy);
}

gboolean
kvs_scene_find_arrow (const KvsScene *scene, double x, double y, KvsSpanRef *found)
{
  g_autoptr (GArray) arrows = kvs_scene_list_arrows (scene);
  double nearest = G_MAXDOUBLE;

  for (guint i = 0; i < arrows->len; i++)
    {
      const KvsArrow *arrow = &g_array_index (arrows, KvsArrow, i);

      if (measure_distance (arrow, x, y) <= nearest)
        {
          nearest = measure_distance (arrow, x, y);
          *found = arrow->interrupt;
        }
    }
  return nearest <= TOLERANCE * scene->unit;
}
