#pragma once

#include "ui/timeline/row-reader.h"

/* Paints all visible lanes of one frame from the top down, each at the origin of the cairo context.
 */
typedef struct _KvsLanePainter KvsLanePainter;

/* The ticks of a search's hits along the top of a lane, in logical pixels. */
#define KVS_HIT_HEIGHT 5

KvsLanePainter *kvs_lane_painter_new (const KvsScene *scene, cairo_t *cr);
void kvs_lane_painter_free (KvsLanePainter *painter);

/* What it returns lasts until the next lane is painted. */
const KvsRowData *kvs_lane_painter_paint_vcpu (KvsLanePainter *painter, const KvsRow *row);
/* A lane of any other kind than the exits. */
void kvs_lane_painter_paint_track (KvsLanePainter *painter, const KvsRow *row);
void kvs_lane_painter_paint_sender (KvsLanePainter *painter, const KvsRow *row);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLanePainter, kvs_lane_painter_free)
