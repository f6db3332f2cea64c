#pragma once

#include "ui/timeline/scene.h"

/* "1.25 ms": @distance in the unit that suits @magnitude, with the decimals that multiples of
 * @step need. */
char *kvs_format_distance (const KvsTrace *trace, guint64 distance, guint64 step,
                           guint64 magnitude);
/* "+1.2504 s": how far @time is from the origin, as exactly as a pixel can tell. */
char *kvs_scene_format_time (const KvsScene *scene, gint64 time);

/* Distances from the origin. Zoomed far in, they count from a base that stands before them. */
void kvs_paint_ruler (const KvsScene *scene, cairo_t *cr);
/* What changes more often than the lanes: the markers' notes, the selection's length and the
 * pointer's time. It stays within the ruler. */
void kvs_paint_ruler_tags (const KvsScene *scene, cairo_t *cr);

/* The marker whose tag is at @x, or NULL. */
const KvsMarker *kvs_ruler_find_marker (const KvsScene *scene, double x);
