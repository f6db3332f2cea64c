#pragma once

#include "ui/timeline/image.h"
#include "ui/widgets/scroll-area.h"

/* The ruler, the lanes and the legend, on screen. */
#define KVS_TYPE_LANES (kvs_lanes_get_type ())
G_DECLARE_FINAL_TYPE (KvsLanes, kvs_lanes, KVS, LANES, KvsScrollArea)

KvsLanes *kvs_lanes_new (KvsDocument *document, KvsViewState *state);

/* Zooms at the pointer if that is on the lanes, else at the selected exit or in the middle. */
void kvs_lanes_zoom (KvsLanes *self, double factor);
/* A picture of what it shows now, to be saved at @path. */
KvsImage *kvs_lanes_make_image (KvsLanes *self, const char *path);
