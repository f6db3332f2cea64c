/* What the plots of rates and of durations share. */

#include "ui/timeline/plot-private.h"

/* In logical pixels. A column is up to twice as wide. */
#define COLUMN_WIDTH 2.5
#define SCALE_WIDTH 50

const KvsScatter *
kvs_scene_get_scatter (const KvsScene *scene)
{
  const KvsScatter *scatter = scene->drawing->scatter;

  if (!scatter || scene->mode == KVS_LANE_SHARES)
    return NULL;
  return (kvs_scatter_get_info (scatter)->type == KVS_SCATTER_RATES) ==
                 (scene->mode == KVS_LANE_RATE)
             ? scatter
             : NULL;
}

gboolean
kvs_scene_has_dots (const KvsScene *scene)
{
  return scene->mode == KVS_LANE_DURATIONS && kvs_scene_get_scatter (scene) &&
         kvs_scatter_get_info (scene->drawing->scatter)->end_bin > 0;
}

/* Idle time and resuming are pale in the strip, which a dot cannot afford. */
KvsColor
kvs_get_point_color (const KvsPalette *palette, KvsShade shade)
{
  if (shade == KVS_SHADE_RESUME)
    return kvs_color_mix (palette->parts[KVS_PART_WAKEUP], palette->warning, 0.35);
  return shade == KVS_SHADE_IDLE
             ? kvs_color_mix (palette->shades[KVS_SHADE_POLL], palette->text, 0.4)
             : palette->shades[shade];
}

int
kvs_plot_get_scale_width (const KvsScene *scene)
{
  return scene->mode == KVS_LANE_SHARES ? 0 : kvs_scene_px (scene, SCALE_WIDTH);
}

KvsColumns
kvs_plot_get_columns (const KvsScene *scene)
{
  return kvs_columns_for_view (
      scene->visible, MAX (1, (guint) (kvs_plot_get_width (scene) / (COLUMN_WIDTH * scene->unit))));
}

KvsRange
kvs_plot_get_column (const KvsScene *scene, gint64 time)
{
  const KvsColumns columns = kvs_plot_get_columns (scene);
  const guint column = (guint) ((time - columns.from) >> columns.shift);

  return (KvsRange){ .from = kvs_columns_get_start (columns, column),
                     .to = kvs_columns_get_start (columns, column + 1) };
}

KvsStamp
kvs_plot_make_column_stamp (const KvsScene *scene, KvsColumns columns, guint column)
{
  const int x = kvs_scene_time_to_column (scene, kvs_columns_get_start (columns, column));

  return (KvsStamp){
    .x = x,
    .width = kvs_scene_time_to_column (scene, kvs_columns_get_start (columns, column + 1)) - x
  };
}

void
kvs_plot_add_grid_line (KvsPlot *plot, const KvsScene *scene, double y)
{
  const KvsStamp line = { .y = (int) y,
                          .width = kvs_plot_get_width (scene),
                          .height = kvs_scene_px (scene, 1),
                          .color = kvs_color_mix (scene->palette->background, scene->palette->line,
                                                  0.6) };

  g_array_append_val (plot->stamps, line);
}

void
kvs_plot_paint_scale_label (const KvsScene *scene, cairo_t *cr, const char *text, double y)
{
  const int half = kvs_texts_get_height (scene->texts, KVS_FONT_SMALL) / 2;

  kvs_set_source_color (cr, scene->palette->dim_text, 1);
  kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, text,
                  kvs_scene_get_left (scene) - kvs_scene_px (scene, 4) -
                      kvs_texts_measure (scene->texts, KVS_FONT_SMALL, text),
                  MAX ((int) y, half), -1);
}

void
kvs_plot_read (KvsPlot *plot, const KvsScene *scene, const KvsRow *row)
{
  plot->top_rate = 0;
  if (kvs_scene_has_dots (scene))
    kvs_plot_read_durations (plot, scene, row);
  else if (scene->mode == KVS_LANE_RATE && kvs_scene_get_scatter (scene))
    kvs_plot_read_rates (plot, scene, row);
}

void
kvs_plot_paint_labels (const KvsPlot *plot, const KvsScene *scene, const KvsRow *row, cairo_t *cr)
{
  if (kvs_scene_has_dots (scene))
    kvs_plot_label_durations (scene, row, cr);
  else if (plot->top_rate > 0)
    kvs_plot_label_rates (plot, scene, cr);
}
