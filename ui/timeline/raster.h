#pragma once

#include "ui/state/palette.h"

/* An image made of columns, each a few runs of one colour. A run costs two writes however long it
 * is: they record the change of colour at its ends, and one pass down the rows sums them up. */
typedef struct
{
  guint32 *changes; /* with a spare row, for the ends of runs that reach the bottom */
  int width;
  int height;
  KvsColor background;
} KvsRaster;

/* A rectangle or a disc on top of the columns. Stamps may overlap, and reach outside the image. */
typedef struct
{
  int x;
  int y;
  int width;
  int height;
  KvsColor color;
  gboolean is_round;
} KvsStamp;

/* Starts an empty image. Zero @raster before its first use. */
void kvs_raster_begin (KvsRaster *raster, int width, int height, KvsColor background);
void kvs_raster_clear (KvsRaster *raster);

/* Column @x changes colour at @y. */
static inline void
kvs_raster_add_edge (KvsRaster *raster, int x, int y, KvsColor above, KvsColor below)
{
  raster->changes[y * raster->width + x] ^= above ^ below;
}

/* Colours [top, bottom) of column @x. Runs must not overlap. */
static inline void
kvs_raster_add_run (KvsRaster *raster, int x, int top, int bottom, KvsColor color)
{
  kvs_raster_add_edge (raster, x, top, raster->background, color);
  kvs_raster_add_edge (raster, x, bottom, color, raster->background);
}

/* Draws it at the origin of @cr, which may be moved by whole pixels, and clipped to a rectangle.
 * @stamps is an array of KvsStamp, or NULL. */
void kvs_raster_finish (KvsRaster *raster, const GArray *stamps, cairo_t *cr);
