#pragma once

#include "ui/timeline/image.h"
#include "ui/widgets/scroll-area.h"

/* The ruler, the lanes and the legend, on screen. */
#define KVS_TYPE_LANES (kvs_lanes_get_type ())
G_DECLARE_FINAL_TYPE (KvsLanes, kvs_lanes, KVS, LANES, KvsScrollArea)

KvsLanes *kvs_lanes_new (KvsDocument *document, KvsViewState *state);
/* Call it just before the state is renewed with the document's trace. */
void kvs_lanes_set_document (KvsLanes *self, KvsDocument *document);

/* Zooms at the pointer if that is on the lanes, else at the selected exit or in the middle. */
void kvs_lanes_zoom (KvsLanes *self, double factor);
/* The time that a key is about: the selected moment, the start of the selected span, the pointer's,
 * the start of the selected range, or else the middle. It is always in view. */
gint64 kvs_lanes_get_time (KvsLanes *self);
/* Asks for the note of the marker at @time, which is added if need be. */
void kvs_lanes_edit_marker (KvsLanes *self, gint64 time);
/* Gives every sender of interrupts that is no vCPU a lane, or takes those away. */
void kvs_lanes_show_senders (KvsLanes *self, gboolean are_shown);
/* A picture of what it shows now, to be saved at @path. */
KvsImage *kvs_lanes_make_image (KvsLanes *self, const char *path);
