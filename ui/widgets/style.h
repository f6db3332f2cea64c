#pragma once

#include "ui/timeline/palette.h"

#include <adwaita.h>

/* The palette of the desktop's present style. */
const KvsPalette *kvs_get_current_palette (void);
/* Redraws @widget whenever that changes. */
void kvs_redraw_on_style_change (GtkWidget *widget);
GdkRGBA kvs_color_to_rgba (KvsColor color, float alpha);

/* The name that a screen reader gives @widget. */
void kvs_set_accessible_label (gpointer widget, const char *label);
/* Shows plain @text briefly in the window of @widget. */
void kvs_show_toast (GtkWidget *widget, const char *text);
