#pragma once

#include "ui/timeline/rows.h"
#include "ui/timeline/texts.h"

#include <math.h>

/* The size of text, in pixels, that the timeline's measures are given for. */
#define KVS_USUAL_TEXT_SIZE (11 * 96 / 72.0)

/* One picture of the timeline: the ruler, the rows and the legend. It is free of GTK, borrows what
 * it points to, and counts in device pixels. */
typedef struct
{
  const KvsRows *rows;
  const KvsShading *shading; /* NULL without vCPU lanes */
  const KvsPalette *palette;
  KvsTexts *texts;
  double unit; /* a logical pixel at the usual size of text */
  int width;
  int height;
  int scroll; /* how much of the rows is hidden behind the ruler */

  /* From the view state. */
  KvsRange visible;
  GArray *selected_lanes;
  gboolean has_selection;
  KvsRange selection;
  gboolean has_span;
  KvsSpanRef span;
  gboolean has_marker;
  gint64 marker;
} KvsScene;

void kvs_scene_read_state (KvsScene *scene, KvsViewState *state);

static inline int
kvs_scene_px (const KvsScene *scene, double length)
{
  return MAX (1, (int) lrint (length * scene->unit));
}

/* Where the lanes begin, after their titles and below the ruler, and where the legend does. */
int kvs_scene_get_left (const KvsScene *scene);
int kvs_scene_get_top (const KvsScene *scene);
int kvs_scene_get_bottom (const KvsScene *scene);

/* The column of @time, counted from the lanes' left edge, and kept to just outside them. */
int kvs_scene_time_to_column (const KvsScene *scene, gint64 time);
gint64 kvs_scene_x_to_time (const KvsScene *scene, double x);
/* The row at @y of the picture, or NULL. */
const KvsRow *kvs_scene_get_row_at (const KvsScene *scene, int y);
int kvs_scene_get_row_top (const KvsScene *scene, const KvsRow *row);

/* All but the overlays, at a cost that depends on the size alone. */
void kvs_scene_paint (const KvsScene *scene, cairo_t *cr);

/* The selections are rectangles on top, so that changing them repaints no lane. */
typedef void (*KvsOverlayFunc) (gpointer target, cairo_rectangle_int_t area, KvsColor color,
                                double alpha);
void kvs_scene_paint_overlays (const KvsScene *scene, KvsOverlayFunc fill, gpointer target);

/* A KvsOverlayFunc for a cairo_t. */
void kvs_fill_area (gpointer cr, cairo_rectangle_int_t area, KvsColor color, double alpha);
