#pragma once

#include "ui/timeline/drawing.h"
#include "ui/timeline/raster.h"
#include "ui/timeline/rows.h"
#include "ui/timeline/texts.h"

#include <math.h>

/* The size of text, in pixels, that the timeline's measures are given for. */
#define KVS_USUAL_TEXT_SIZE (11 * 96 / 72.0)

typedef cairo_rectangle_int_t KvsArea;

/* One picture of the timeline: the ruler, the rows and the legend. It is free of GTK, borrows what
 * it points to, and counts in device pixels. */
typedef struct
{
  KvsRows *rows;
  KvsDrawing *drawing;
  const KvsPalette *palette;
  KvsTexts *texts;
  double unit; /* a logical pixel at the usual size of text */
  int width;
  int height;
  int scroll;  /* how much of the rows is hidden behind the ruler and the pinned ones */
  int pointer; /* its x, or 0 while it is elsewhere */

  /* From the view state. */
  KvsRange visible;
  KvsLaneMode mode;
  gint64 origin;
  GArray *markers;
  KvsHits *hits; /* It may be NULL, and so may the next. */
  GArray *selected_lanes;
  gboolean has_selection;
  KvsRange selection;
  gboolean has_box;
  KvsDotBox box;
  gboolean has_span;
  KvsSpanRef span;
  gboolean has_moment;
  gint64 moment;
} KvsScene;

void kvs_scene_read_state (KvsScene *scene, KvsViewState *state);
/* Fits the rows to the scene's height, and returns the height that they have to be seen in. */
int kvs_scene_lay_out (const KvsScene *scene);

static inline const KvsTrace *
kvs_scene_get_trace (const KvsScene *scene)
{
  return scene->rows->document->trace;
}

static inline int
kvs_scene_px (const KvsScene *scene, double length)
{
  return MAX (1, (int) lrint (length * scene->unit));
}

/* Where the lanes begin, after their titles and below the ruler, and where the legend does. */
int kvs_scene_get_left (const KvsScene *scene);
int kvs_scene_get_top (const KvsScene *scene);
int kvs_scene_get_bottom (const KvsScene *scene);

/* Both count from the lanes' left edge. A column is kept to just outside them. */
double kvs_scene_time_to_offset (const KvsScene *scene, gint64 time);
int kvs_scene_time_to_column (const KvsScene *scene, gint64 time);
gint64 kvs_scene_x_to_time (const KvsScene *scene, double x);
/* The time of the pixel at @x and of @reach more on either side. It is never empty. */
KvsRange kvs_scene_get_range_at (const KvsScene *scene, double x, double reach);

/* The row at @y of the picture, or NULL. */
const KvsRow *kvs_scene_get_row_at (const KvsScene *scene, int y);
int kvs_scene_get_row_top (const KvsScene *scene, const KvsRow *row);
/* The visible row below @row, or the first for NULL. NULL after the last. */
const KvsRow *kvs_scene_get_next_row (const KvsScene *scene, const KvsRow *row);
/* The part of the picture in which @row can be seen, wherever it is scrolled to. */
KvsArea kvs_scene_get_row_bounds (const KvsScene *scene, const KvsRow *row);

/* The tops of a lane's bands. Only a vCPU has more than the body. */
typedef struct
{
  int strip; /* Above this is the plot of rates or durations, in those modes. */
  int peaks; /* the longest exit in each column */
  int body;  /* time shares, or boxes */
  int host;  /* what the host did with the thread; empty where the trace cannot tell */
  int end;
} KvsLaneBands;

KvsLaneBands kvs_scene_get_bands (const KvsScene *scene, const KvsRow *row);

/* Appends @tick for each column that has one of @times, an array of gint64 in order, or NULL. */
void kvs_scene_stamp_times (const KvsScene *scene, const GArray *times, KvsStamp tick,
                            GArray *stamps);

static inline gboolean
kvs_area_contains (KvsArea area, double x, double y)
{
  return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

/* @cr is a cairo_t. This can serve as a KvsOverlayFunc. */
void kvs_fill_area (gpointer cr, KvsArea area, KvsColor color, double alpha);
/* A short text on a coloured ground. This measures one that begins at @x, or ends at the picture's
 * edge. */
KvsArea kvs_scene_place_tag (const KvsScene *scene, const char *text, int x, int middle);
void kvs_scene_paint_tag (const KvsScene *scene, cairo_t *cr, KvsArea area, const char *text,
                          KvsColor ground);

/* scene-painter.c: all but the overlays, at a cost that depends on the size alone. */
void kvs_scene_paint (const KvsScene *scene, cairo_t *cr);

/* overlays.c: the selections are rectangles on top, so that changing them repaints no lane. */
typedef void (*KvsOverlayFunc) (gpointer target, KvsArea area, KvsColor color, double alpha);
void kvs_scene_paint_overlays (const KvsScene *scene, KvsOverlayFunc fill, gpointer target);
