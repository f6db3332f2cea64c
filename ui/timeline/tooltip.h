#pragma once

#include "ui/timeline/scene.h"

/* The exit that a click at @x of a vCPU's @row means. */
gboolean kvs_scene_find_exit (const KvsScene *scene, const KvsRow *row, double x,
                              KvsSpanRef *found);

/* Plain text about the point @x, @y, or NULL. */
char *kvs_scene_get_tooltip (const KvsScene *scene, const KvsNames *names, double x, int y);
