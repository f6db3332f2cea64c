#pragma once

#include "ui/state/palette.h"

#include <adwaita.h>

#define KVS_RESOURCES "/org/kvmscope/Kvmscope/"

/* The palette of the desktop's present style. */
const KvsPalette *kvs_get_current_palette (void);
/* Redraws @widget whenever that changes. */
void kvs_redraw_on_style_change (GtkWidget *widget);
GdkRGBA kvs_color_to_rgba (KvsColor color, float alpha);

typedef struct
{
  KvsColor color;
  double share; /* of the bar's width */
} KvsBarPart;

#define KVS_MAX_BAR_PARTS 12

/* Parts side by side, from the left of @area. */
void kvs_snapshot_bar (GtkSnapshot *snapshot, const GdkRectangle *area, const KvsBarPart *parts,
                       guint n_parts);

/* Takes @surface, an ARGB32 image, and shares its pixels. */
GdkTexture *kvs_texture_from_surface (cairo_surface_t *surface);

/* A square in the colour of a shade. A key has a title beside its square. */
GtkWidget *kvs_shade_swatch_new (KvsShade shade);
GtkWidget *kvs_shade_key_new (KvsShade shade, const char *title);
GtkWidget *kvs_part_key_new (KvsPart part);
/* A flat button whose @title is its tooltip and accessible name. */
GtkWidget *kvs_icon_button_new (const char *icon, const char *title);

/* Gives @widget a new @controller, and returns that. */
gpointer kvs_add_controller (gpointer widget, gpointer controller);
/* The name that a screen reader gives @widget. */
void kvs_set_accessible_label (gpointer widget, const char *label);
/* Keeps a wrapping label from parting a number from its unit, or a command's -e from its event.
 * Call it once the text is set. */
void kvs_label_keep_together (GtkLabel *label);
/* Shows plain @text briefly in the window of @widget. */
void kvs_show_toast (GtkWidget *widget, const char *text);
