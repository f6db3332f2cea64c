#include "ui/timeline/plot.h"

#define DOT_FRAME_SIZE 13

typedef struct
{
  const KvsScene *scene;
  KvsOverlayFunc fill;
  gpointer target;
} Overlay;

/* Fills what @area and @bounds have in common. */
static void
fill_within (const Overlay *overlay, KvsArea bounds, KvsArea area, KvsColor color, double alpha)
{
  int x = MAX (area.x, bounds.x), y = MAX (area.y, bounds.y);
  int right = MIN (area.x + area.width, bounds.x + bounds.width);
  int bottom = MIN (area.y + area.height, bounds.y + bounds.height);

  if (x < right && y < bottom)
    overlay->fill (overlay->target, (KvsArea){ x, y, right - x, bottom - y }, color, alpha);
}

/* The ruler and the lanes, without their titles. */
static KvsArea
get_axis (const KvsScene *scene)
{
  const int left = kvs_scene_get_left (scene);

  return (KvsArea){ left, 0, scene->width - left, kvs_scene_get_bottom (scene) };
}

static KvsArea
get_lane_bounds (const KvsScene *scene, const KvsRow *row)
{
  KvsArea bounds = kvs_scene_get_row_bounds (scene, row);

  bounds.x = kvs_scene_get_left (scene);
  bounds.width -= bounds.x;
  return bounds;
}

static int
to_x (const KvsScene *scene, gint64 time)
{
  return kvs_scene_get_left (scene) + kvs_scene_time_to_column (scene, time);
}

static void
draw_frame (const Overlay *overlay, KvsArea bounds, KvsArea box, int line, KvsColor color)
{
  fill_within (overlay, bounds, (KvsArea){ box.x, box.y, box.width, line }, color, 1);
  fill_within (overlay, bounds, (KvsArea){ box.x, box.y + box.height - line, box.width, line },
               color, 1);
  fill_within (overlay, bounds, (KvsArea){ box.x, box.y, line, box.height }, color, 1);
  fill_within (overlay, bounds, (KvsArea){ box.x + box.width - line, box.y, line, box.height },
               color, 1);
}

static void
draw_line (const Overlay *overlay, int x, KvsColor color, double alpha)
{
  const KvsArea axis = get_axis (overlay->scene);

  fill_within (overlay, axis, (KvsArea){ x, 0, kvs_scene_px (overlay->scene, 1), axis.height },
               color, alpha);
}

static void
mark_selected_lanes (const Overlay *overlay)
{
  const KvsScene *scene = overlay->scene;
  const int left = kvs_scene_get_left (scene);

  for (const KvsRow *row = NULL; (row = kvs_scene_get_next_row (scene, row));)
    {
      const KvsArea bounds = kvs_scene_get_row_bounds (scene, row);
      const int y = kvs_scene_get_row_top (scene, row);

      if (row->kind != KVS_ROW_VCPU && !row->is_sub_row)
        continue;
      if (kvs_query_list_allows (scene->selected_lanes, (gint32) row->lane))
        fill_within (overlay, bounds, (KvsArea){ 0, y, left, row->height }, scene->palette->accent,
                     0.18);
      else
        fill_within (overlay, bounds, (KvsArea){ left, y, scene->width, row->height },
                     scene->palette->background, 0.65);
    }
}

static gboolean
has_dots_of (const KvsScene *scene, const KvsRow *row, guint kind)
{
  return row->kind == KVS_ROW_VCPU && kvs_scene_has_dots (scene) &&
         kvs_scatter_get_info (scene->drawing->scatter)->kind == kind;
}

/* Where the lane does not show the box's dots, the box takes all of it. */
static void
mark_box (const Overlay *overlay, int from, int to)
{
  const KvsScene *scene = overlay->scene;
  const KvsRow *row = kvs_rows_find_track (scene->rows, (KvsTrackRef){ .owner = scene->box.vcpu });
  int top = 0, bottom;
  KvsArea box;

  if (!row)
    return;
  bottom = row->height;
  if (has_dots_of (scene, row, scene->box.kind))
    {
      top = MAX (0, (int) kvs_plot_duration_to_y (scene, row, scene->box.max_duration));
      bottom = kvs_scene_get_bands (scene, row).strip;
      if (scene->box.min_duration > 0)
        bottom = MIN (bottom, (int) kvs_plot_duration_to_y (scene, row, scene->box.min_duration));
    }
  box =
      (KvsArea){ from, kvs_scene_get_row_top (scene, row) + top, to - from + 1, bottom - top + 1 };
  fill_within (overlay, get_lane_bounds (scene, row), box, scene->palette->accent, 0.16);
  draw_frame (overlay, get_lane_bounds (scene, row), box, kvs_scene_px (scene, 1),
              scene->palette->accent);
}

static void
mark_selection (const Overlay *overlay)
{
  const KvsScene *scene = overlay->scene;
  const int from = to_x (scene, scene->selection.from), to = to_x (scene, scene->selection.to);
  const int height = scene->has_box ? kvs_scene_get_top (scene) : scene->height;

  fill_within (overlay, get_axis (scene), (KvsArea){ from, 0, to - from, height },
               scene->palette->accent, 0.16);
  if (scene->has_box)
    mark_box (overlay, from, to);
  else
    {
      draw_line (overlay, from, scene->palette->accent, 1);
      draw_line (overlay, to, scene->palette->accent, 1);
    }
}

static void
outline_span (const Overlay *overlay)
{
  const KvsScene *scene = overlay->scene;
  const KvsSpan span = kvs_trace_get_span (kvs_scene_get_trace (scene), scene->span);
  const KvsRow *row = kvs_rows_find_track (
      scene->rows, (KvsTrackRef){ .owner = scene->span.owner, .kind = scene->span.kind });
  const int line = kvs_scene_px (scene, 2), size = kvs_scene_px (scene, DOT_FRAME_SIZE);
  const int from = to_x (scene, span.start), to = MAX (from + 1, to_x (scene, span.end));
  KvsLaneBands bands;
  int top;

  if (!row)
    return;
  bands = kvs_scene_get_bands (scene, row);
  top = kvs_scene_get_row_top (scene, row);
  draw_frame (overlay, get_lane_bounds (scene, row),
              (KvsArea){ from - line, top + bands.body - line, to - from + 2 * line,
                         bands.end - bands.body + 2 * line },
              line, scene->palette->text);
  if (!has_dots_of (scene, row, scene->span.kind) ||
      kvs_scatter_get_shade (scene->drawing->scatter, row->lane, scene->span.index) ==
          KVS_SHADE_NONE)
    return;
  top += (int) kvs_plot_duration_to_y (scene, row, kvs_span_get_duration (&span));
  draw_frame (overlay, get_lane_bounds (scene, row),
              (KvsArea){ from - size / 2, top - size / 2, size, size }, line, scene->palette->text);
}

void
kvs_scene_paint_overlays (const KvsScene *scene, KvsOverlayFunc fill, gpointer target)
{
  const Overlay overlay = { .scene = scene, .fill = fill, .target = target };

  if (scene->selected_lanes)
    mark_selected_lanes (&overlay);
  if (scene->has_selection)
    mark_selection (&overlay);
  for (guint i = 0; i < scene->markers->len; i++)
    draw_line (&overlay, to_x (scene, g_array_index (scene->markers, KvsMarker, i).time),
               scene->palette->warning, 0.8);
  if (scene->has_span)
    outline_span (&overlay);
  if (scene->has_moment)
    draw_line (&overlay, to_x (scene, scene->moment), scene->palette->text, 1);
  draw_line (&overlay, scene->pointer, scene->palette->text, 0.2);
}
