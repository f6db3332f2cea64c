#pragma once

#include "ui/timeline/plot.h"

/* The room above a plot, in logical pixels. */
#define KVS_PLOT_MARGIN 10

static inline int
kvs_plot_get_width (const KvsScene *scene)
{
  return scene->width - kvs_scene_get_left (scene);
}

/* plot.c */
KvsColumns kvs_plot_get_columns (const KvsScene *scene);
/* A stamp as wide as the column. */
KvsStamp kvs_plot_make_column_stamp (const KvsScene *scene, KvsColumns columns, guint column);
void kvs_plot_add_grid_line (KvsPlot *plot, const KvsScene *scene, double y);
void kvs_plot_paint_scale_label (const KvsScene *scene, cairo_t *cr, const char *text, double y);

/* plot-durations.c */
void kvs_plot_read_durations (KvsPlot *plot, const KvsScene *scene, const KvsRow *row);
void kvs_plot_label_durations (const KvsScene *scene, const KvsRow *row, cairo_t *cr);

/* plot-rates.c */
void kvs_plot_read_rates (KvsPlot *plot, const KvsScene *scene, const KvsRow *row);
void kvs_plot_label_rates (const KvsPlot *plot, const KvsScene *scene, cairo_t *cr);
