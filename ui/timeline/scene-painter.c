#include "ui/state/describe.h"
#include "ui/timeline/arrows.h"
#include "ui/timeline/lane-painter.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/ruler.h"

#include <glib/gi18n.h>

#define MARGIN 12

static void
paint_heading (const KvsScene *scene, cairo_t *cr, const KvsRow *row, const char *title,
               const char *subtitle)
{
  double size = 3.5 * scene->unit;
  int x = kvs_scene_px (scene, MARGIN + 16);

  kvs_fill_area (cr, (KvsArea){ 0, 0, scene->width, row->height }, scene->palette->heading, 1);
  kvs_set_source_color (cr, scene->palette->text, 1);
  cairo_save (cr);
  cairo_translate (cr, (MARGIN + 4) * scene->unit, row->height / 2.0);
  cairo_rotate (cr, kvs_rows_get_section (scene->rows, row)->is_folded ? -G_PI_2 : 0);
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
  int x = kvs_scene_px (scene, row->is_sub_row ? 2 * MARGIN : MARGIN);
  int room = kvs_scene_get_left (scene) - x - kvs_scene_px (scene, 4) -
             (row->kind == KVS_ROW_VCPU ? kvs_plot_get_scale_width (scene) : 0);
  int line = kvs_texts_get_height (scene->texts, KVS_FONT_BOLD);
  int n_lines = 1 + (subtitle != NULL) + (summary != NULL);
  gboolean is_beside = subtitle && n_lines * line + x / 2 > row->height;
  int y = (n_lines - is_beside) * line <= row->height
              ? (row->height - (n_lines - is_beside - 1) * line) / 2
              : row->height / 2;
  int used;

  kvs_set_source_color (cr, scene->palette->text, 1);
  used = kvs_texts_draw (scene->texts, cr, KVS_FONT_BOLD, title, x, y, room) + x / 2;
  if (summary && (n_lines - is_beside) * line <= row->height)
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
  const int left = kvs_scene_get_left (scene), line = kvs_scene_px (scene, 1);
  const KvsRowData *vcpu = NULL;
  g_autofree char *summary = NULL;

  kvs_fill_area (
      cr, (KvsArea){ 0, 0, row->kind == KVS_ROW_ANALYSIS ? scene->width : left, row->height },
      scene->palette->background, 1);
  cairo_save (cr);
  cairo_translate (cr, left, 0);
  cairo_rectangle (cr, 0, 0, scene->width - left, row->height - line);
  cairo_clip (cr);
  if (row->kind == KVS_ROW_VCPU)
    vcpu = kvs_lane_painter_paint_vcpu (painter, row);
  else if (row->kind == KVS_ROW_TRACK)
    kvs_lane_painter_paint_track (painter, row);
  else if (row->kind == KVS_ROW_SENDER)
    kvs_lane_painter_paint_sender (painter, row);
  else
    {
      const KvsLaneGroup *group = kvs_rows_get_group (scene->rows, row);
      KvsLaneCanvas canvas = { cr,          scene->width - left, row->height - line,
                               scene->unit, scene->visible,      scene->palette };

      group->paint (group->data, row->lane, &canvas);
    }
  cairo_restore (cr);
  if (vcpu)
    {
      summary = describe_shares (vcpu->shares);
      kvs_plot_paint_labels (&vcpu->plot, scene, row, cr);
    }
  paint_titles (scene, cr, row, title, subtitle, summary);
  if (kvs_rows_get_index (scene->rows, row) < scene->rows->n_pinned)
    kvs_fill_area (cr, (KvsArea){ 0, 0, 3 * line, row->height }, scene->palette->accent, 1);
}

static void
paint_rows (const KvsScene *scene, cairo_t *cr)
{
  g_autoptr (KvsLanePainter) painter = kvs_lane_painter_new (scene, cr);
  const int line = kvs_scene_px (scene, 1);

  for (const KvsRow *row = NULL; (row = kvs_scene_get_next_row (scene, row));)
    {
      const KvsArea bounds = kvs_scene_get_row_bounds (scene, row);
      const gboolean is_last_fixed =
          kvs_rows_get_index (scene->rows, row) + 1 == scene->rows->n_fixed;
      g_autofree char *title = NULL, *subtitle = NULL;

      kvs_rows_describe (scene->rows, row, &title, &subtitle);
      cairo_save (cr);
      cairo_rectangle (cr, bounds.x, bounds.y, bounds.width, bounds.height);
      cairo_clip (cr);
      cairo_translate (cr, 0, kvs_scene_get_row_top (scene, row));
      if (row->kind == KVS_ROW_HEADING)
        paint_heading (scene, cr, row, title, subtitle);
      else
        paint_lane (scene, cr, painter, row, title, subtitle);
      kvs_fill_area (cr, (KvsArea){ 0, row->height - line, scene->width, line },
                     is_last_fixed ? scene->palette->dim_text : scene->palette->line, 1);
      cairo_restore (cr);
    }
}

void
kvs_scene_paint (const KvsScene *scene, cairo_t *cr)
{
  int top = kvs_scene_get_top (scene);
  int end = MIN (kvs_scene_get_bottom (scene), top + scene->rows->height - scene->scroll);

  /* The rows cover the rest themselves. */
  kvs_fill_area (cr, (KvsArea){ 0, 0, scene->width, top }, scene->palette->background, 1);
  kvs_fill_area (cr, (KvsArea){ 0, end, scene->width, scene->height - end },
                 scene->palette->background, 1);
  if (scene->width < 2 || kvs_scene_get_bottom (scene) < top)
    return;
  kvs_paint_ruler (scene, cr);
  paint_rows (scene, cr);
  kvs_scene_paint_arrows (scene, cr);
  kvs_paint_legend (scene, cr);
}
