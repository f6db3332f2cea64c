#include "ui/widgets/style.h"

#include "base/text.h"
#include "ui/state/describe.h"

#include <math.h>

#define SWATCH_SIZE 10

const KvsPalette *
kvs_get_current_palette (void)
{
  AdwStyleManager *manager = adw_style_manager_get_default ();

  return kvs_palette_get (adw_style_manager_get_dark (manager),
                          adw_style_manager_get_high_contrast (manager));
}

void
kvs_redraw_on_style_change (GtkWidget *widget)
{
  g_signal_connect_object (adw_style_manager_get_default (), "notify",
                           G_CALLBACK (gtk_widget_queue_draw), widget, G_CONNECT_SWAPPED);
}

GdkRGBA
kvs_color_to_rgba (KvsColor color, float alpha)
{
  return (GdkRGBA){ (float) (color >> 16) / 255, (float) (color >> 8 & 0xff) / 255,
                    (float) (color & 0xff) / 255, alpha };
}

void
kvs_set_accessible_label (gpointer widget, const char *label)
{
  gtk_accessible_update_property (GTK_ACCESSIBLE (widget), GTK_ACCESSIBLE_PROPERTY_LABEL, label,
                                  -1);
}

void
kvs_label_keep_together (GtkLabel *label)
{
  static GRegex *pair;
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();
  g_autoptr (GMatchInfo) match = NULL;

  if (!pair)
    pair = g_regex_new ("[0-9] (ns|µs|ms|s|ticks)\\b|(?<= )-e [a-z]", 0, 0, NULL);
  /* A no-break space would be copied with the text, and a duration could not be pasted. */
  for (g_regex_match (pair, gtk_label_get_text (label), 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      PangoAttribute *unbroken = pango_attr_allow_breaks_new (FALSE);
      int start, end;

      g_match_info_fetch_pos (match, 0, &start, &end);
      unbroken->start_index = start;
      unbroken->end_index = end;
      pango_attr_list_insert (attributes, unbroken);
    }
  gtk_label_set_attributes (label, attributes);
}

void
kvs_show_toast (GtkWidget *widget, const char *text)
{
  g_autofree char *safe = kvs_text_for_display (text);

  gtk_widget_activate_action (widget, "win.toast", "s", safe);
}

void
kvs_snapshot_bar (GtkSnapshot *snapshot, const GdkRectangle *area, const KvsBarPart *parts,
                  guint n_parts)
{
  double sum = 0;
  int left = 0;

  for (guint i = 0; i < n_parts; i++)
    {
      GdkRGBA color = kvs_color_to_rgba (parts[i].color, 1);
      int right;

      sum += parts[i].share;
      right = (int) lrint (MIN (sum, 1) * area->width);
      if (right > left)
        gtk_snapshot_append_color (snapshot, &color,
                                   &GRAPHENE_RECT_INIT ((float) (area->x + left), (float) area->y,
                                                        (float) (right - left),
                                                        (float) area->height));
      left = right;
    }
}

gpointer
kvs_add_controller (gpointer widget, gpointer controller)
{
  gtk_widget_add_controller (widget, controller);
  return controller;
}

GdkTexture *
kvs_texture_from_surface (cairo_surface_t *surface)
{
  gsize stride = (gsize) cairo_image_surface_get_stride (surface);
  int height = cairo_image_surface_get_height (surface);
  g_autoptr (GBytes) bytes =
      g_bytes_new_with_free_func (cairo_image_surface_get_data (surface), stride * (gsize) height,
                                  (GDestroyNotify) cairo_surface_destroy, surface);

  cairo_surface_flush (surface);
  return gdk_memory_texture_new (cairo_image_surface_get_width (surface), height,
                                 GDK_MEMORY_DEFAULT, bytes, stride);
}

/* @index is a shade, or a part after all the shades. */
static void
draw_swatch (GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer index)
{
  const KvsPalette *palette = kvs_get_current_palette ();
  guint shade = GPOINTER_TO_UINT (index);

  kvs_set_source_color (
      cr, shade < KVS_N_SHADES ? palette->shades[shade] : palette->parts[shade - KVS_N_SHADES], 1);
  cairo_paint (cr);
}

GtkWidget *
kvs_shade_swatch_new (KvsShade shade)
{
  GtkWidget *swatch = g_object_new (GTK_TYPE_DRAWING_AREA, "content-width", SWATCH_SIZE,
                                    "content-height", SWATCH_SIZE, "valign", GTK_ALIGN_CENTER,
                                    "accessible-role", GTK_ACCESSIBLE_ROLE_PRESENTATION, NULL);

  gtk_drawing_area_set_draw_func (GTK_DRAWING_AREA (swatch), draw_swatch, GUINT_TO_POINTER (shade),
                                  NULL);
  kvs_redraw_on_style_change (swatch);
  return swatch;
}

GtkWidget *
kvs_shade_key_new (KvsShade shade, const char *title)
{
  GtkWidget *box = gtk_box_new (GTK_ORIENTATION_HORIZONTAL, 6);

  gtk_widget_add_css_class (box, "part-key");
  gtk_box_append (GTK_BOX (box), kvs_shade_swatch_new (shade));
  gtk_box_append (GTK_BOX (box), gtk_label_new (title));
  return box;
}

GtkWidget *
kvs_part_key_new (KvsPart part)
{
  return kvs_shade_key_new (KVS_N_SHADES + part, kvs_get_part_title (part));
}

GtkWidget *
kvs_icon_button_new (const char *icon, const char *title)
{
  GtkWidget *button = g_object_new (GTK_TYPE_BUTTON, "icon-name", icon, "tooltip-text", title,
                                    "has-frame", FALSE, "valign", GTK_ALIGN_CENTER, NULL);

  kvs_set_accessible_label (button, title);
  return button;
}
