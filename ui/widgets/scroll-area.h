#pragma once

#include <gtk/gtk.h>

/* A base for widgets that show a part of something large in a GtkScrolledWindow. They are allocated
 * again whenever they scroll, and their children go with them. */
#define KVS_TYPE_SCROLL_AREA (kvs_scroll_area_get_type ())
G_DECLARE_DERIVABLE_TYPE (KvsScrollArea, kvs_scroll_area, KVS, SCROLL_AREA, GtkWidget)

struct _KvsScrollAreaClass
{
  GtkWidgetClass parent_class;

  /* Returns a new child that shows one row. */
  GtkWidget *(*create_row) (KvsScrollArea *self);
  /* The user has scrolled. By default this queues an allocation. */
  void (*scrolled) (KvsScrollArea *self, GtkOrientation orientation);
};

/* For size_allocate (): @page of @extent is shown. Returns where that page begins. When the
 * extent changes, queue a resize, so that the scrolled window can add or remove its bars. */
double kvs_scroll_area_configure (gpointer self, GtkOrientation orientation, double extent,
                                  double page);
/* The same for a widget that keeps its own position. */
void kvs_scroll_area_configure_at (gpointer self, GtkOrientation orientation, double position,
                                   double extent, double page);
double kvs_scroll_area_get_position (gpointer self, GtkOrientation orientation);
/* Scrolls no more than it takes to show [start, end). */
void kvs_scroll_area_reveal (gpointer self, GtkOrientation orientation, double start, double end);

/* The children for rows, which are used again as they scroll. Asked during allocation for more than
 * there are, it makes them afterwards, and allocates again. */
GPtrArray *kvs_scroll_area_get_rows (gpointer self, guint wanted);

/* Allocates @child, or hides it if @area is NULL. */
void kvs_place_child (GtkWidget *child, const GdkRectangle *area);
/* Tells screen readers that the keyboard is at @child of the focused @widget. */
void kvs_announce_cursor (gpointer widget, GtkWidget *child, const char *label);
