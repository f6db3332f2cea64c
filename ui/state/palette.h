#pragma once

#include "query/shading.h"

#include <cairo.h>

/* 0xRRGGBB */
typedef guint32 KvsColor;

/* The colours of all that we draw ourselves. The reasons' are told apart with any colour vision. */
typedef struct
{
  KvsColor background;
  KvsColor text;
  KvsColor dim_text;
  KvsColor line;
  KvsColor heading; /* behind the title of a group of lanes */
  KvsColor accent;
  KvsColor warning;
  KvsColor error;
  KvsColor shades[KVS_N_SHADES];
  KvsColor parts[KVS_N_PARTS];
  KvsColor tasks[KVS_N_TASK_HUES];
} KvsPalette;

const KvsPalette *kvs_palette_get (gboolean is_dark, gboolean has_high_contrast);

/* @a with @amount (0 to 1) of @b. */
KvsColor kvs_color_mix (KvsColor a, KvsColor b, double amount);
/* Black or white, whichever reads better on @background. */
KvsColor kvs_color_for_text_on (KvsColor background);
void kvs_set_source_color (cairo_t *cr, KvsColor color, double alpha);
