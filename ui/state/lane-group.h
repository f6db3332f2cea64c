#pragma once

#include "ui/state/palette.h"
#include "ui/state/view-state.h"

#include <cairo.h>

/* Lanes that an analysis adds to the timeline, under a heading. They use no GTK, because images are
 * also exported with no display. */

typedef struct
{
  cairo_t *cr; /* clipped to the lane, whose corner is at 0, 0; a unit is a device pixel */
  int width;
  int height;
  double scale; /* device pixels to a logical one */
  KvsRange range;
  const KvsPalette *palette;
} KvsLaneCanvas;

typedef struct
{
  const char *title; /* translated */
  guint n_lanes;
  gpointer data;
  /* Plain text, newly allocated. @subtitle may be left NULL. */
  void (*describe) (gpointer data, guint lane, char **title, char **subtitle);
  /* For visible lanes only, on the main loop: its cost must depend on the width alone. */
  void (*paint) (gpointer data, guint lane, const KvsLaneCanvas *canvas);
  /* Plain text about the stretch under the pointer. The function, or its result, may be NULL. */
  char *(*get_tooltip) (gpointer data, guint lane, KvsRange range);
  /* For the overview of a trace without exits: adds what happened in each of @width equal parts of
   * @range to @counts. It runs on a worker, and may be NULL. */
  void (*count) (gpointer data, KvsRange range, guint width, guint64 *counts);
} KvsLaneGroup;
