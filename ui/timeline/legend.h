#pragma once

#include "ui/timeline/scene.h"

/* The line below the lanes: the key to their colours, and a sign that more rows lie below. */

typedef struct
{
  char *text;
  KvsColor color;
  KvsShade shade;
  guint32 reason; /* the term that it stands for, or 0 */
  KvsArea area;
} KvsLegendEntry;

/* KvsLegendEntry, as many as fit. */
GArray *kvs_scene_list_legend (const KvsScene *scene);
/* What the entry's colour means, in a sentence. */
char *kvs_legend_entry_explain (const KvsLegendEntry *entry, const KvsScene *scene);

/* The rows that must be scrolled to, and the place of the sign that says so. */
guint kvs_scene_count_rows_below (const KvsScene *scene, KvsArea *sign);

void kvs_paint_legend (const KvsScene *scene, cairo_t *cr);
