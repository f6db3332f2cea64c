#include "ui/widgets/style.h"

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
kvs_show_toast (GtkWidget *widget, const char *text)
{
  gtk_widget_activate_action (widget, "win.toast", "s", text);
}
