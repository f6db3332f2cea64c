#pragma once

#include "ui/timeline/scene.h"

/* An arrow runs from where an interrupt was sent to the entry that delivers it. */

/* All visible interrupts have one while they are no more than this. */
#define KVS_MAX_ARROWS 48

typedef struct
{
  KvsSpanRef interrupt;
  gboolean is_selected;
  double from_x, from_y; /* in the picture, and perhaps far outside it */
  double to_x, to_y;
} KvsArrow;

/* The interrupts that selecting @span shows, as KvsSpanRef: itself, or those that its exit sent and
 * delivered. Of a halt's deliveries, only the one that ended it counts. */
GArray *kvs_list_arrows_of_span (const KvsTrace *trace, KvsSpanRef span);

/* NULL while the sender has no lane. */
const KvsRow *kvs_scene_find_sender_row (const KvsScene *scene, KvsSpanRef interrupt);
/* KvsArrow, with the selected ones last. */
GArray *kvs_scene_list_arrows (const KvsScene *scene);
void kvs_scene_paint_arrows (const KvsScene *scene, cairo_t *cr);
gboolean kvs_scene_find_arrow (const KvsScene *scene, double x, double y, KvsSpanRef *found);
