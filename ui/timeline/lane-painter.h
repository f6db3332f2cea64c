#pragma once

#include "ui/timeline/row-reader.h"

/* Paints all visible lanes of one frame from the top down, each at the origin of the cairo context.
 */
typedef struct _KvsLanePainter KvsLanePainter;

/* The tops of a vCPU lane's bands. */
typedef struct
{
  int peaks; /* the longest exit in each column */
  int body;  /* time shares, or boxes */
  int host;  /* what the host did with the thread; empty where the trace cannot tell */
  int end;
} KvsLaneBands;

KvsLaneBands kvs_get_lane_bands (const KvsScene *scene, const KvsRow *row);

KvsLanePainter *kvs_lane_painter_new (const KvsScene *scene, cairo_t *cr);
void kvs_lane_painter_free (KvsLanePainter *painter);

KvsLaneShares kvs_lane_painter_paint_vcpu (KvsLanePainter *painter, const KvsRow *row);
/* A lane of any other kind than the exits. */
void kvs_lane_painter_paint_track (KvsLanePainter *painter, const KvsRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLanePainter, kvs_lane_painter_free)
