/* Linked into a copy of kvmscope, this lets driver.py see the widgets. It changes nothing: input
 * comes from the X server. Each byte on the socket $KVS_PROBE_FD is answered with a line of JSON.
 */

#include "base/text.h"
#include "ui/state/worker.h"

#include <fcntl.h>
#include <glib-unix.h>
#include <gtk/gtk.h>

/* GTK has no getter for these; a failed check tells the value. */
static char *
get_accessible_text (GtkWidget *widget, GtkAccessibleProperty property)
{
  if (!gtk_test_accessible_has_property (GTK_ACCESSIBLE (widget), property))
    return NULL;
  return gtk_test_accessible_check_property (GTK_ACCESSIBLE (widget), property, "\1");
}

static const char *
get_text (GtkWidget *widget)
{
  if (GTK_IS_LABEL (widget))
    return gtk_label_get_text (GTK_LABEL (widget));
  if (GTK_IS_EDITABLE (widget))
    return gtk_editable_get_text (GTK_EDITABLE (widget));
  return GTK_IS_WINDOW (widget) ? gtk_window_get_title (GTK_WINDOW (widget)) : NULL;
}

static void
append_text (GString *out, const char *key, const char *text)
{
  g_string_append_printf (out, "\"%s\":", key);
  kvs_append_json_text (out, text ? text : "");
  g_string_append_c (out, ',');
}

/* In pixels of its toplevel's surface. */
static graphene_rect_t
find_bounds (GtkWidget *widget)
{
  GtkNative *native = gtk_widget_get_native (widget);
  float scale = (float) gtk_widget_get_scale_factor (widget);
  graphene_rect_t bounds;
  double x, y;

  /* Before its first layout, a widget's bounds are its padding at its parent's corner. */
  if ((gtk_widget_get_width (widget) == 0 && gtk_widget_get_height (widget) == 0) ||
      !gtk_widget_compute_bounds (widget, GTK_WIDGET (native), &bounds))
    return GRAPHENE_RECT_INIT_ZERO;
  gtk_native_get_surface_transform (native, &x, &y);
  for (GdkSurface *surface = gtk_native_get_surface (native); GDK_IS_POPUP (surface);
       surface = gdk_popup_get_parent (GDK_POPUP (surface)))
    {
      x += gdk_popup_get_position_x (GDK_POPUP (surface));
      y += gdk_popup_get_position_y (GDK_POPUP (surface));
    }
  graphene_rect_offset (&bounds, (float) x, (float) y);
  graphene_rect_scale (&bounds, scale, scale, &bounds);
  return bounds;
}

static void
append_flag (GString *out, const char *name, gboolean flag)
{
  g_string_append_printf (out, "\"%s\":%s,", name, flag ? "true" : "false");
}

static void
append_widget (GString *out, GtkWidget *widget)
{
  g_autofree char *label = get_accessible_text (widget, GTK_ACCESSIBLE_PROPERTY_LABEL);
  g_autofree char *description = get_accessible_text (widget, GTK_ACCESSIBLE_PROPERTY_DESCRIPTION);
  g_auto (GStrv) classes = gtk_widget_get_css_classes (widget);
  g_autofree char *class_list = g_strjoinv (" ", classes);
  graphene_rect_t bounds = find_bounds (widget);

  if (!gtk_widget_get_mapped (widget))
    return;
  g_string_append (out, out->str[out->len - 1] == '[' ? "{" : ",{");
  append_text (out, "type", G_OBJECT_TYPE_NAME (widget));
  append_text (out, "css", gtk_widget_get_css_name (widget));
  append_text (out, "name", gtk_widget_get_name (widget));
  append_text (out, "classes", class_list);
  append_text (out, "text", get_text (widget));
  append_text (out, "label", label);
  append_text (out, "description", description);
  append_flag (out, "focused",
               GTK_IS_WINDOW (widget) ? gtk_window_is_active (GTK_WINDOW (widget))
                                      : gtk_widget_is_focus (widget));
  append_flag (out, "sensitive", gtk_widget_is_sensitive (widget));
  append_flag (out, "checked", gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_CHECKED);
  append_flag (out, "drop_target",
               gtk_widget_get_state_flags (widget) & GTK_STATE_FLAG_DROP_ACTIVE);
  g_string_append_printf (out, "\"x\":%d,\"y\":%d,\"width\":%d,\"height\":%d,\"children\":[",
                          (int) bounds.origin.x, (int) bounds.origin.y, (int) bounds.size.width,
                          (int) bounds.size.height);
  for (GtkWidget *child = gtk_widget_get_first_child (widget); child;
       child = gtk_widget_get_next_sibling (child))
    append_widget (out, child);
  g_string_append (out, "]}");
}

static gboolean
answer (int fd, GIOCondition condition, gpointer data)
{
  g_autoptr (GString) out = g_string_new (NULL);
  g_autoptr (GList) windows = gtk_is_initialized () ? gtk_window_list_toplevels () : NULL;
  char request;

  if (read (fd, &request, 1) != 1)
    return G_SOURCE_REMOVE;
  g_string_printf (out, "{\"busy\":%s,\"windows\":[", kvs_workers_are_busy () ? "true" : "false");
  for (GList *window = windows; window; window = window->next)
    append_widget (out, window->data);
  g_string_append (out, "]}\n");
  return write (fd, out->str, out->len) == (gssize) out->len;
}

/* Input comes before an answer, but an animation cannot starve it. */
__attribute__ ((constructor)) static void
start_probe (void)
{
  const char *text = g_getenv ("KVS_PROBE_FD");
  int fd = text ? (int) g_ascii_strtoll (text, NULL, 10) : -1;

  if (fd >= 0 && fcntl (fd, F_SETFD, FD_CLOEXEC) == 0)
    g_unix_fd_add_full (GDK_PRIORITY_REDRAW, fd, G_IO_IN, answer, NULL, NULL);
}
