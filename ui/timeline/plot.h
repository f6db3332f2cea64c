#pragma once

#include "ui/timeline/scene.h"

/* The rates or durations above a vCPU's strip. Heights count from the top of its row. */

typedef struct
{
  GArray *stamps;  /* KvsStamp, from the lane's corner */
  double top_rate; /* what the full height stands for, per second */
} KvsPlot;

/* The scatter that the scene's mode needs; NULL for time shares, and until it is ready. */
const KvsScatter *kvs_scene_get_scatter (const KvsScene *scene);
gboolean kvs_scene_has_dots (const KvsScene *scene);
KvsColor kvs_get_point_color (const KvsPalette *palette, KvsShade shade);

/* Appends to the plot's stamps. Any thread may call this. */
void kvs_plot_read (KvsPlot *plot, const KvsScene *scene, const KvsRow *row);
/* The scale and the label of the slowest span. The origin of @cr is the row's corner. */
void kvs_plot_paint_labels (const KvsPlot *plot, const KvsScene *scene, const KvsRow *row,
                            cairo_t *cr);
/* How much of the titles' width the scale takes. */
int kvs_plot_get_scale_width (const KvsScene *scene);

/* The column of a plot of rates that holds @time. */
KvsRange kvs_plot_get_column (const KvsScene *scene, gint64 time);
/* "12 k/s" */
char *kvs_describe_rate (const KvsTrace *trace, double per_second);

/* The rest need a scene that has dots. */
double kvs_plot_duration_to_y (const KvsScene *scene, const KvsRow *row, guint64 duration);
/* 0 below the scale, and KVS_MAX_DURATION above it. */
guint64 kvs_plot_y_to_duration (const KvsScene *scene, const KvsRow *row, double y);
/* Finds the span whose dot, line or label is at @x of the picture and @y of the row. */
gboolean kvs_plot_find_dot (const KvsScene *scene, const KvsRow *row, double x, double y,
                            KvsSpanRef *found);
