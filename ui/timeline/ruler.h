#pragma once

#include "ui/timeline/scene.h"

/* Times on the trace's clock. Zoomed in, they are offsets from a base that stands before them. */
void kvs_paint_ruler (const KvsScene *scene, cairo_t *cr);
