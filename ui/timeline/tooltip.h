#pragma once

#include "ui/timeline/scene.h"

/* The span that a click at @x means, in a @row that shows a track. */
gboolean kvs_scene_find_span (const KvsScene *scene, const KvsRow *row, double x,
                              KvsSpanRef *found);

/* Plain text about the point @x, @y, or NULL. */
char *kvs_scene_get_tooltip (const KvsScene *scene, const KvsNames *names, double x, int y);
