#include "ui/timeline/texts.h"

#include <math.h>

#define MAX_LAYOUTS 2048

struct _KvsTexts
{
  PangoContext *context;
  PangoFontDescription *fonts[KVS_N_FONTS];
  int heights[KVS_N_FONTS];
  GHashTable *layouts[KVS_N_FONTS]; /* by their text */
  GQueue ages[KVS_N_FONTS];         /* their texts, oldest first */
};

static PangoLayout *
get_layout (KvsTexts *texts, KvsFont font, const char *text)
{
  PangoLayout *layout = g_hash_table_lookup (texts->layouts[font], text);
  char *key;

  if (layout)
    return layout;
  if (texts->ages[font].length == MAX_LAYOUTS)
    g_hash_table_remove (texts->layouts[font], g_queue_pop_head (&texts->ages[font]));
  layout = pango_layout_new (texts->context);
  pango_layout_set_font_description (layout, texts->fonts[font]);
  pango_layout_set_ellipsize (layout, PANGO_ELLIPSIZE_END);
  pango_layout_set_auto_dir (layout, FALSE);
  pango_layout_set_text (layout, text, -1);
  key = g_strdup (text);
  g_hash_table_insert (texts->layouts[font], key, layout);
  g_queue_push_tail (&texts->ages[font], key);
  return layout;
}

KvsTexts *
kvs_texts_new (const char *family, double size)
{
  KvsTexts *texts = g_new0 (KvsTexts, 1);
  cairo_font_options_t *options = cairo_font_options_create ();

  texts->context = pango_font_map_create_context (pango_cairo_font_map_get_default ());
  cairo_font_options_set_antialias (options, CAIRO_ANTIALIAS_GRAY);
  pango_cairo_context_set_font_options (texts->context, options);
  cairo_font_options_destroy (options);
  for (KvsFont font = 0; font < KVS_N_FONTS; font++)
    {
      PangoFontDescription *description = pango_font_description_new ();

      pango_font_description_set_family (description, family);
      pango_font_description_set_weight (description, font == KVS_FONT_BOLD ? PANGO_WEIGHT_BOLD
                                                                            : PANGO_WEIGHT_NORMAL);
      pango_font_description_set_absolute_size (
          description, round (size * (font == KVS_FONT_BOLD ? 0.9 : 0.82)) * PANGO_SCALE);
      texts->fonts[font] = description;
      texts->layouts[font] =
          g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_object_unref);
      pango_layout_get_pixel_size (get_layout (texts, font, "0"), NULL, &texts->heights[font]);
    }
  return texts;
}

void
kvs_texts_free (KvsTexts *texts)
{
  for (KvsFont font = 0; font < KVS_N_FONTS; font++)
    {
      g_queue_clear (&texts->ages[font]);
      g_hash_table_unref (texts->layouts[font]);
      pango_font_description_free (texts->fonts[font]);
    }
  g_object_unref (texts->context);
  g_free (texts);
}

int
kvs_texts_get_height (const KvsTexts *texts, KvsFont font)
{
  return texts->heights[font];
}

static int
fit (PangoLayout *layout, int max_width)
{
  int width;

  pango_layout_set_width (layout, max_width < 0 ? -1 : max_width * PANGO_SCALE);
  pango_layout_get_pixel_size (layout, &width, NULL);
  return width;
}

int
kvs_texts_measure (KvsTexts *texts, KvsFont font, const char *text)
{
  return fit (get_layout (texts, font, text), -1);
}

int
kvs_texts_draw (KvsTexts *texts, cairo_t *cr, KvsFont font, const char *text, int x, int middle,
                int max_width)
{
  PangoLayout *layout = get_layout (texts, font, text);
  int width = fit (layout, max_width);
  int top = middle - texts->heights[font] / 2;

  cairo_move_to (cr, x, top);
  pango_cairo_show_layout (cr, layout);
  cairo_new_path (cr);
  return width;
}
