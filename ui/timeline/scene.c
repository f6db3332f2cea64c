#include "ui/timeline/scene.h"

#include "ui/state/describe.h"
#include "ui/timeline/lane-painter.h"
#include "ui/timeline/ruler.h"

#include <glib/gi18n.h>

#define TITLES_WIDTH 188
#define RULER_HEIGHT 22
#define LEGEND_HEIGHT 24
#define MARGIN 12

typedef cairo_rectangle_int_t Area;

void
kvs_scene_read_state (KvsScene *scene, KvsViewState *state)
{
  scene->visible = kvs_view_state_get_visible (state);
  scene->selected_lanes = kvs_view_state_get_lanes (state);
  scene->has_selection = kvs_view_state_get_selection (state, &scene->selection) &&
                         !kvs_view_state_is_visiting (state);
  scene->has_span = kvs_view_state_get_span (state, &scene->span);
  scene->has_marker = kvs_view_state_get_marker (state, &scene->marker);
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
  return scene->height - (scene->shading ? kvs_scene_px (scene, LEGEND_HEIGHT) : 0);
}

int
kvs_scene_time_to_column (const KvsScene *scene, gint64 time)
{
  double width = scene->width - kvs_scene_get_left (scene);
  double x = (double) (time - scene->visible.from) * width /
             (double) (scene->visible.to - scene->visible.from);

  return (int) floor (CLAMP (x, -8, width + 8));
}

gint64
kvs_scene_x_to_time (const KvsScene *scene, double x)
{
  int left = kvs_scene_get_left (scene);
  double fraction = (x - left) / MAX (scene->width - left, 1);

  return scene->visible.from +
         (gint64) (CLAMP (fraction, 0, 1) * (double) (scene->visible.to - scene->visible.from));
}

const KvsRow *
kvs_scene_get_row_at (const KvsScene *scene, int y)
{
  int top = kvs_scene_get_top (scene);
  guint index = kvs_rows_search (scene->rows, y - top + scene->scroll);

  if (y < top || y >= kvs_scene_get_bottom (scene) || index == scene->rows->rows->len)
    return NULL;
  return kvs_rows_get (scene->rows, index);
}

int
kvs_scene_get_row_top (const KvsScene *scene, const KvsRow *row)
{
  return kvs_scene_get_top (scene) + row->y - scene->scroll;
}

void
kvs_fill_area (gpointer cr, cairo_rectangle_int_t area, KvsColor color, double alpha)
{
  kvs_set_source_color (cr, color, alpha);
  cairo_rectangle (cr, area.x, area.y, area.width, area.height);
  cairo_fill (cr);
}

static void
paint_heading (const KvsScene *scene, cairo_t *cr, const KvsRow *row, const char *title,
               const char *subtitle)
{
  double size = 3.5 * scene->unit;
  int x = kvs_scene_px (scene, MARGIN + 16);

  kvs_fill_area (cr, (Area){ 0, 0, scene->width, row->height }, scene->palette->heading, 1);
  kvs_set_source_color (cr, scene->palette->text, 1);
  cairo_save (cr);
  cairo_translate (cr, (MARGIN + 4) * scene->unit, row->height / 2.0);
  cairo_rotate (cr, kvs_rows_get_section (scene->rows, row->section)->is_collapsed ? -G_PI_2 : 0);
  cairo_move_to (cr, -size, -size / 2);
  cairo_line_to (cr, 0, size / 2);
  cairo_line_to (cr, size, -size / 2);
  cairo_set_line_width (cr, 1.6 * scene->unit);
  cairo_set_line_cap (cr, CAIRO_LINE_CAP_ROUND);
  cairo_stroke (cr);
  cairo_restore (cr);

  x += kvs_texts_draw (scene->texts, cr, KVS_FONT_BOLD, title, x, row->height / 2,
                       scene->width * 2 / 3);
  kvs_set_source_color (cr, scene->palette->dim_text, 1);
  if (subtitle)
    kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, subtitle, x + kvs_scene_px (scene, 10),
                    row->height / 2, -1);
}

/* @subtitle goes beside the title where three lines do not fit. It and @summary may be NULL. */
static void
paint_titles (const KvsScene *scene, cairo_t *cr, const KvsRow *row, const char *title,
              const char *subtitle, const char *summary)
{
  int x = kvs_scene_px (scene, MARGIN);
  int room = kvs_scene_get_left (scene) - x - kvs_scene_px (scene, 4);
  int line = kvs_texts_get_height (scene->texts, KVS_FONT_BOLD);
  int n_lines = 1 + (subtitle != NULL) + (summary != NULL);
  gboolean is_beside = subtitle && n_lines * line + x / 2 > row->height;
  int y = (row->height - (n_lines - is_beside - 1) * line) / 2;
  int used;

  kvs_set_source_color (cr, scene->palette->text, 1);
  used = kvs_texts_draw (scene->texts, cr, KVS_FONT_BOLD, title, x, y, room) + x / 2;
  if (summary)
    kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, summary, x,
                    y + (n_lines - is_beside - 1) * line, room);
  kvs_set_source_color (cr, scene->palette->dim_text, 1);
  if (is_beside && used < room - x)
    kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, subtitle, x + used, y, room - used);
  else if (subtitle && !is_beside)
    kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, subtitle, x, y + line, room);
}

static char *
describe_shares (KvsLaneShares shares)
{
  g_autofree char *guest = NULL, *exits = NULL;

  if (shares.known <= 0)
    return NULL;
  guest = kvs_describe_share (shares.guest);
  exits = kvs_describe_share (shares.exits);
  /* Translators: two percentages of a vCPU's time. */
  return g_strdup_printf (_ ("guest %s · exits %s"), guest, exits);
}

static void
paint_lane (const KvsScene *scene, cairo_t *cr, KvsLanePainter *painter, const KvsRow *row,
            const char *title, const char *subtitle)
{
  KvsRowKind kind = kvs_rows_get_section (scene->rows, row->section)->kind;
  int left = kvs_scene_get_left (scene);
  int line = kvs_scene_px (scene, 1);
  g_autofree char *summary = NULL;

  kvs_fill_area (cr, (Area){ 0, 0, kind == KVS_ROW_ANALYSIS ? scene->width : left, row->height },
                 scene->palette->background, 1);
  cairo_save (cr);
  cairo_translate (cr, left, 0);
  cairo_rectangle (cr, 0, 0, scene->width - left, row->height - line);
  cairo_clip (cr);
  if (kind == KVS_ROW_VCPU)
    summary = describe_shares (kvs_lane_painter_paint_vcpu (painter, row));
  else if (kind == KVS_ROW_TRACK)
    kvs_lane_painter_paint_track (painter, row);
  else
    {
      const KvsLaneGroup *group = kvs_rows_get_group (scene->rows, row);
      KvsLaneCanvas canvas = { cr,          scene->width - left, row->height - line,
                               scene->unit, scene->visible,      scene->palette };

      group->paint (group->data, row->lane, &canvas);
    }
  cairo_restore (cr);
  paint_titles (scene, cr, row, title, subtitle, summary);
}

static void
paint_rows (const KvsScene *scene, cairo_t *cr)
{
  g_autoptr (KvsLanePainter) painter = kvs_lane_painter_new (scene, cr);
  int top = kvs_scene_get_top (scene), bottom = kvs_scene_get_bottom (scene);
  int line = kvs_scene_px (scene, 1);

  cairo_save (cr);
  cairo_rectangle (cr, 0, top, scene->width, bottom - top);
  cairo_clip (cr);
  for (guint i = kvs_rows_search (scene->rows, scene->scroll); i < scene->rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (scene->rows, i);
      g_autofree char *title = NULL, *subtitle = NULL;

      if (kvs_scene_get_row_top (scene, row) >= bottom)
        break;
      kvs_rows_describe (scene->rows, row, &title, &subtitle);
      cairo_save (cr);
      cairo_translate (cr, 0, kvs_scene_get_row_top (scene, row));
      if (row->is_heading)
        paint_heading (scene, cr, row, title, subtitle);
      else
        paint_lane (scene, cr, painter, row, title, subtitle);
      kvs_fill_area (cr, (Area){ 0, row->height - line, scene->width, line }, scene->palette->line,
                     1);
      cairo_restore (cr);
    }
  cairo_restore (cr);
}

/* Moves @x past the entry, or leaves out one that does not fit. */
static void
paint_legend_entry (const KvsScene *scene, cairo_t *cr, int *x, KvsColor color, const char *text)
{
  int size = kvs_scene_px (scene, 10), gap = kvs_scene_px (scene, 5),
      line = kvs_scene_px (scene, 1);
  int middle = (kvs_scene_get_bottom (scene) + scene->height + line) / 2;
  Area swatch = { *x, middle - size / 2, size, size };

  *x += size + gap + kvs_texts_measure (scene->texts, KVS_FONT_SMALL, text) +
        kvs_scene_px (scene, MARGIN);
  if (*x > scene->width)
    return;
  kvs_fill_area (cr, swatch, kvs_color_mix (color, scene->palette->text, 0.15), 1);
  kvs_fill_area (cr, (Area){ swatch.x + line, swatch.y + line, size - 2 * line, size - 2 * line },
                 color, 1);
  kvs_set_source_color (cr, scene->palette->dim_text, 1);
  kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, text, swatch.x + size + gap, middle, -1);
}

static void
paint_legend (const KvsScene *scene, cairo_t *cr)
{
  const KvsTrace *trace = scene->rows->document->trace;
  const KvsColor *shades = scene->palette->shades;
  const char *names[KVS_N_SHADES] = { NULL };
  int x = kvs_scene_px (scene, MARGIN);

  kvs_fill_area (cr,
                 (Area){ 0, kvs_scene_get_bottom (scene), scene->width, kvs_scene_px (scene, 1) },
                 scene->palette->line, 1);
  for (guint i = 1; i <= kvs_trace_count_reasons (trace); i++)
    names[kvs_reason_get_shade (kvs_trace_get_term (trace, i))] =
        kvs_trace_get_term (trace, i)->description.name;

  if (kvs_trace_get_info (trace)->has_entries)
    paint_legend_entry (scene, cr, &x, shades[KVS_SHADE_GUEST], _ ("guest"));
  if (names[KVS_SHADE_IDLE])
    paint_legend_entry (scene, cr, &x, shades[KVS_SHADE_IDLE], _ ("idle"));
  if (names[KVS_SHADE_IDLE] && kvs_trace_get_info (trace)->has_part[KVS_PART_POLL])
    paint_legend_entry (scene, cr, &x, shades[KVS_SHADE_POLL], _ ("polling"));
  if (names[KVS_SHADE_IDLE] && kvs_trace_get_info (trace)->has_part[KVS_PART_RESUME])
    paint_legend_entry (scene, cr, &x, shades[KVS_SHADE_RESUME], _ ("resuming"));
  if (kvs_trace_get_recording (trace)->losses->len > 0)
    paint_legend_entry (scene, cr, &x, shades[KVS_SHADE_LOST], _ ("events lost"));
  for (KvsShade shade = KVS_SHADE_REASON; shade < KVS_SHADE_OTHER; shade++)
    if (names[shade])
      {
        g_autofree char *name = kvs_describe_term (names[shade], NULL);

        paint_legend_entry (scene, cr, &x, shades[shade], name);
      }
  if (names[KVS_SHADE_OTHER])
    paint_legend_entry (scene, cr, &x, shades[KVS_SHADE_OTHER], _ ("other exits"));
}

void
kvs_scene_paint (const KvsScene *scene, cairo_t *cr)
{
  int top = kvs_scene_get_top (scene);
  int end = MIN (kvs_scene_get_bottom (scene), top + scene->rows->height - scene->scroll);

  /* The rows cover the rest themselves. */
  kvs_fill_area (cr, (Area){ 0, 0, scene->width, top }, scene->palette->background, 1);
  kvs_fill_area (cr, (Area){ 0, end, scene->width, scene->height - end },
                 scene->palette->background, 1);
  if (scene->width < 2 || kvs_scene_get_bottom (scene) < top)
    return;
  kvs_paint_ruler (scene, cr);
  paint_rows (scene, cr);
  if (scene->shading)
    paint_legend (scene, cr);
}

typedef struct
{
  KvsOverlayFunc fill;
  gpointer target;
  Area bounds;
} Overlay;

static void
fill_within (const Overlay *overlay, Area area, KvsColor color, double alpha)
{
  const Area *bounds = &overlay->bounds;
  int x = MAX (area.x, bounds->x), y = MAX (area.y, bounds->y);
  int right = MIN (area.x + area.width, bounds->x + bounds->width);
  int bottom = MIN (area.y + area.height, bounds->y + bounds->height);

  if (x < right && y < bottom)
    overlay->fill (overlay->target, (Area){ x, y, right - x, bottom - y }, color, alpha);
}

static void
mark_selected_lanes (const KvsScene *scene, const Overlay *overlay)
{
  const KvsQuery selected = { .trace = scene->rows->document->trace,
                              .owners = scene->selected_lanes };
  int left = kvs_scene_get_left (scene);

  for (guint i = kvs_rows_search (scene->rows, scene->scroll); i < scene->rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (scene->rows, i);
      int y = kvs_scene_get_row_top (scene, row);

      if (y >= scene->height)
        break;
      if (row->is_heading || kvs_rows_get_section (scene->rows, row->section)->kind != KVS_ROW_VCPU)
        continue;
      if (kvs_query_has_owner (&selected, row->lane))
        fill_within (overlay, (Area){ 0, y, left, row->height }, scene->palette->accent, 0.18);
      else
        fill_within (overlay, (Area){ left, y, scene->width, row->height },
                     scene->palette->background, 0.65);
    }
}

static void
outline_span (const KvsScene *scene, const Overlay *overlay)
{
  const KvsSpan span = kvs_trace_get_span (scene->rows->document->trace, scene->span);
  const KvsRow *row = kvs_rows_find_span (scene->rows, scene->span);
  int line = kvs_scene_px (scene, 2);
  int from = kvs_scene_time_to_column (scene, span.start);
  int to = MAX (from + 1, kvs_scene_time_to_column (scene, span.end));
  KvsLaneBands bands;
  Area box;

  if (!row)
    return;
  bands = kvs_get_lane_bands (scene, row);
  box = (Area){ kvs_scene_get_left (scene) + from - line,
                kvs_scene_get_row_top (scene, row) + bands.body - line, to - from + 2 * line,
                bands.end - bands.body + 2 * line };
  fill_within (overlay, (Area){ box.x, box.y, box.width, line }, scene->palette->text, 1);
  fill_within (overlay, (Area){ box.x, box.y + box.height - line, box.width, line },
               scene->palette->text, 1);
  fill_within (overlay, (Area){ box.x, box.y, line, box.height }, scene->palette->text, 1);
  fill_within (overlay, (Area){ box.x + box.width - line, box.y, line, box.height },
               scene->palette->text, 1);
}

void
kvs_scene_paint_overlays (const KvsScene *scene, KvsOverlayFunc fill, gpointer target)
{
  int left = kvs_scene_get_left (scene), top = kvs_scene_get_top (scene),
      bottom = kvs_scene_get_bottom (scene);
  int line = kvs_scene_px (scene, 1);
  Overlay rows = { fill, target, { 0, top, scene->width, bottom - top } };
  Overlay lanes = { fill, target, { left, top, scene->width - left, bottom - top } };
  Overlay axis = { fill, target, { left, 0, scene->width - left, bottom } };

  if (scene->selected_lanes)
    mark_selected_lanes (scene, &rows);
  if (scene->has_selection)
    {
      int from = left + kvs_scene_time_to_column (scene, scene->selection.from);
      int to = left + kvs_scene_time_to_column (scene, scene->selection.to);

      fill_within (&axis, (Area){ from, 0, to - from, bottom }, scene->palette->accent, 0.16);
      fill_within (&axis, (Area){ from, 0, line, bottom }, scene->palette->accent, 1);
      fill_within (&axis, (Area){ to, 0, line, bottom }, scene->palette->accent, 1);
    }
  if (scene->has_span)
    outline_span (scene, &lanes);
  if (scene->has_marker)
    fill_within (&axis,
                 (Area){ left + kvs_scene_time_to_column (scene, scene->marker), 0, line, bottom },
                 scene->palette->text, 1);
}
