#pragma once

#include "ui/timeline/plot.h"

/* Exits that are closer than this on average, in logical pixels, are drawn as columns. */
#define KVS_MIN_BOX_DISTANCE 8

/* Parts of the visible range. */
typedef struct
{
  double guest;
  double exits; /* that are neither idle nor muted */
  double known;
} KvsLaneShares;

typedef struct
{
  KvsLaneShares shares; /* Only a vCPU has these and a plot. */
  KvsPlot plot;
  KvsPixel pixels[];
} KvsRowData;

/* Reads the pixel columns and plots of a scene's visible tracks, from the top down. That is
 * the only part of a frame that grows with the trace, so a thread does it while the rows before
 * are being painted. Where it falls behind, the painter reads rows too. */
typedef struct _KvsRowReader KvsRowReader;

KvsRowReader *kvs_row_reader_new (const KvsScene *scene);
void kvs_row_reader_free (KvsRowReader *reader);

/* Take every row before freeing the reader. Gives the next row's data, which the caller may
 * change until the next call. */
KvsRowData *kvs_row_reader_next (KvsRowReader *reader);

static inline float
kvs_pixel_get_halt_share (const KvsPixel *pixel)
{
  return pixel->shares[KVS_SHADE_IDLE] + pixel->shares[KVS_SHADE_POLL] +
         pixel->shares[KVS_SHADE_RESUME];
}

static inline int
kvs_clamp_to_column (const KvsScene *scene, double column_time, int width, gint64 time)
{
  double x = (double) (time - scene->visible.from) / column_time;

  return (int) CLAMP (x, 0, width);
}
