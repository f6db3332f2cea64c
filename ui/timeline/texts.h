#pragma once

#include <pango/pangocairo.h>

/* Laid-out text for the painter, kept from frame to frame. Use it on one thread. */
typedef struct _KvsTexts KvsTexts;

typedef enum
{
  KVS_FONT_SMALL,
  KVS_FONT_BOLD,
  KVS_N_FONTS,
} KvsFont;

/* @size is that of the desktop's text, in device pixels. */
KvsTexts *kvs_texts_new (const char *family, double size);
void kvs_texts_free (KvsTexts *texts);

int kvs_texts_get_height (const KvsTexts *texts, KvsFont font);
int kvs_texts_measure (KvsTexts *texts, KvsFont font, const char *text);
/* Draws plain @text in cairo's source, centred on @middle, and shortened to @max_width unless that
 * is -1. Returns its width. */
int kvs_texts_draw (KvsTexts *texts, cairo_t *cr, KvsFont font, const char *text, int x, int middle,
                    int max_width);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTexts, kvs_texts_free)
