/* Where things are in a scene. */

#include "ui/timeline/scene.h"

#define TITLES_WIDTH 228
#define RULER_HEIGHT 22
#define LEGEND_HEIGHT 24
#define TAG_PADDING 5
#define MAX_TAG_WIDTH 320
/* The strip under a plot takes a sixth of the lane, within these limits. */
#define MIN_STRIP_HEIGHT 10
#define MAX_STRIP_HEIGHT 24

void
kvs_scene_read_state (KvsScene *scene, KvsViewState *state)
{
  const KvsDotBox *box = kvs_view_state_get_box (state);

  scene->visible = kvs_view_state_get_visible (state);
  scene->mode = kvs_view_state_get_mode (state);
  scene->origin = kvs_view_state_get_origin (state);
  scene->markers = kvs_view_state_get_markers (state);
  scene->hits = kvs_view_state_get_hits (state);
  scene->selected_lanes = kvs_view_state_get_lanes (state);
  scene->has_selection = kvs_view_state_get_selection (state, &scene->selection) &&
                         !kvs_view_state_is_visiting (state);
  scene->has_box = box != NULL;
  if (box)
    scene->box = *box;
  scene->has_span = kvs_view_state_get_span (state, &scene->span);
  scene->has_moment = kvs_view_state_get_moment (state, &scene->moment);
}

int
kvs_scene_lay_out (const KvsScene *scene)
{
  const int page = MAX (0, kvs_scene_get_bottom (scene) - kvs_scene_get_top (scene));

  kvs_rows_lay_out (scene->rows, scene->mode, scene->unit, page);
  return page;
}

int
kvs_scene_get_left (const KvsScene *scene)
{
  return MIN (kvs_scene_px (scene, TITLES_WIDTH), scene->width / 2);
}

int
kvs_scene_get_top (const KvsScene *scene)
{
  return kvs_scene_px (scene, RULER_HEIGHT);
}

int
kvs_scene_get_bottom (const KvsScene *scene)
{
  return scene->height - (scene->drawing->shading ? kvs_scene_px (scene, LEGEND_HEIGHT) : 0);
}

double
kvs_scene_time_to_offset (const KvsScene *scene, gint64 time)
{
  return (double) (time - scene->visible.from) * (scene->width - kvs_scene_get_left (scene)) /
         (double) (scene->visible.to - scene->visible.from);
}

int
kvs_scene_time_to_column (const KvsScene *scene, gint64 time)
{
  const double x = kvs_scene_time_to_offset (scene, time);
  const double most = scene->width - kvs_scene_get_left (scene) + 8;

  return (int) floor (CLAMP (x, -8, most));
}

gint64
kvs_scene_x_to_time (const KvsScene *scene, double x)
{
  int left = kvs_scene_get_left (scene);
  double fraction = (x - left) / MAX (scene->width - left, 1);

  return scene->visible.from +
         (gint64) (CLAMP (fraction, 0, 1) * (double) (scene->visible.to - scene->visible.from));
}

KvsRange
kvs_scene_get_range_at (const KvsScene *scene, double x, double reach)
{
  const gint64 from = kvs_scene_x_to_time (scene, x - reach);

  return (KvsRange){ from, MAX (kvs_scene_x_to_time (scene, x + reach + 1), from + 1) };
}

static gboolean
is_fixed (const KvsScene *scene, const KvsRow *row)
{
  return kvs_rows_get_index (scene->rows, row) < scene->rows->n_fixed;
}

const KvsRow *
kvs_scene_get_row_at (const KvsScene *scene, int y)
{
  const int depth = y - kvs_scene_get_top (scene);
  const guint index = kvs_rows_search (
      scene->rows, depth + (depth < scene->rows->fixed_height ? 0 : scene->scroll));

  if (depth < 0 || y >= kvs_scene_get_bottom (scene) || index == scene->rows->rows->len)
    return NULL;
  return kvs_rows_get (scene->rows, index);
}

int
kvs_scene_get_row_top (const KvsScene *scene, const KvsRow *row)
{
  return kvs_scene_get_top (scene) + row->y - (is_fixed (scene, row) ? 0 : scene->scroll);
}

const KvsRow *
kvs_scene_get_next_row (const KvsScene *scene, const KvsRow *row)
{
  return kvs_scene_get_row_at (scene, row ? kvs_scene_get_row_top (scene, row) + row->height
                                          : kvs_scene_get_top (scene));
}

KvsArea
kvs_scene_get_row_bounds (const KvsScene *scene, const KvsRow *row)
{
  const int top =
      kvs_scene_get_top (scene) + (is_fixed (scene, row) ? 0 : scene->rows->fixed_height);

  return (KvsArea){ 0, top, scene->width, kvs_scene_get_bottom (scene) - top };
}

KvsLaneBands
kvs_scene_get_bands (const KvsScene *scene, const KvsRow *row)
{
  const gboolean *has_part = kvs_trace_get_info (kvs_scene_get_trace (scene))->has_part;
  const gboolean has_host = has_part[KVS_PART_VMM] || has_part[KVS_PART_PREEMPTED];
  /* A line parts each row from the next. */
  const int height = row->height - kvs_scene_px (scene, 1), margin = kvs_scene_px (scene, 3);
  KvsLaneBands bands = {
    .peaks = margin, .body = margin, .host = height - margin, .end = height - margin
  };

  if (row->kind != KVS_ROW_VCPU)
    return bands;
  if (scene->mode == KVS_LANE_SHARES)
    {
      bands.host -= has_host ? MAX (height / 10, kvs_scene_px (scene, 5)) : 0;
      bands.body += height / 5;
      return bands;
    }
  bands.host -= has_host ? kvs_scene_px (scene, 5) : 0;
  bands.strip = bands.peaks = bands.body =
      bands.host - CLAMP (height / 6, kvs_scene_px (scene, MIN_STRIP_HEIGHT),
                          kvs_scene_px (scene, MAX_STRIP_HEIGHT));
  return bands;
}

void
kvs_scene_stamp_times (const KvsScene *scene, const GArray *times, KvsStamp tick, GArray *stamps)
{
  const int left = kvs_scene_get_left (scene);

  for (guint i = times ? kvs_times_search (times, 0, scene->visible.from) : 0;
       times && i < times->len && g_array_index (times, gint64, i) < scene->visible.to;)
    {
      tick.x = kvs_scene_time_to_column (scene, g_array_index (times, gint64, i));
      g_array_append_val (stamps, tick);
      i = kvs_times_search (times, i + 1, kvs_scene_x_to_time (scene, left + tick.x + tick.width));
    }
}

void
kvs_fill_area (gpointer cr, KvsArea area, KvsColor color, double alpha)
{
  kvs_set_source_color (cr, color, alpha);
  cairo_rectangle (cr, area.x, area.y, area.width, area.height);
  cairo_fill (cr);
}

KvsArea
kvs_scene_place_tag (const KvsScene *scene, const char *text, int x, int middle)
{
  const int width = MIN (kvs_texts_measure (scene->texts, KVS_FONT_SMALL, text),
                         kvs_scene_px (scene, MAX_TAG_WIDTH)) +
                    2 * kvs_scene_px (scene, TAG_PADDING);
  const int height = kvs_texts_get_height (scene->texts, KVS_FONT_SMALL) + kvs_scene_px (scene, 2);

  return (KvsArea){ MIN (x, scene->width - width), middle - height / 2, width, height };
}

void
kvs_scene_paint_tag (const KvsScene *scene, cairo_t *cr, KvsArea area, const char *text,
                     KvsColor ground)
{
  const int padding = kvs_scene_px (scene, TAG_PADDING);

  kvs_fill_area (cr, area, ground, 1);
  kvs_set_source_color (cr, kvs_color_for_text_on (ground), 1);
  kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, text, area.x + padding,
                  area.y + area.height / 2, area.width - 2 * padding + 1);
}
