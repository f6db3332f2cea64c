/* The keys and clicks that move an event view's cursor. */

#include "ui/events/event-view-private.h"
#include "ui/widgets/style.h"

#include <math.h>

static void
move_cursor (KvsEventView *self, gint64 row, gboolean extends)
{
  if (kvs_event_position_count_rows (&self->wanted) == 0)
    return;
  self->cursor = CLAMP (row, 0, kvs_event_position_count_rows (&self->wanted) - 1);
  self->activates_cursor = FALSE;
  self->chooses_cursor = !extends;
  if (!extends || self->anchor == KVS_NO_ROW)
    self->anchor = self->cursor;
  kvs_event_view_scroll_to_row (
      self, MIN ((double) self->cursor,
                 MAX (self->wanted.top, (double) self->cursor + 1 - self->wanted.height)));
}

static gboolean
on_key_pressed (KvsEventView *self, guint key, guint code, GdkModifierType modifiers)
{
  GtkAdjustment *across = gtk_scrollable_get_hadjustment (GTK_SCROLLABLE (self));
  gboolean extends = (modifiers & GDK_SHIFT_MASK) != 0;
  gint64 page = MAX (1, (gint64) self->wanted.height - 1);
  /* Without a cursor on screen, a step goes to the top row. */
  gboolean steps = self->cursor != KVS_NO_ROW && (double) self->cursor > self->wanted.top - 1 &&
                   (double) self->cursor < self->wanted.top + self->wanted.height;
  gint64 from = steps ? self->cursor : (gint64) ceil (self->wanted.top);

  switch (key)
    {
    case GDK_KEY_Up:
    case GDK_KEY_KP_Up:
      move_cursor (self, from - steps, extends);
      break;
    case GDK_KEY_Down:
    case GDK_KEY_KP_Down:
      move_cursor (self, from + steps, extends);
      break;
    case GDK_KEY_Page_Up:
    case GDK_KEY_KP_Page_Up:
      move_cursor (self, from - page, extends);
      break;
    case GDK_KEY_Page_Down:
    case GDK_KEY_KP_Page_Down:
      move_cursor (self, from + page, extends);
      break;
    case GDK_KEY_Home:
    case GDK_KEY_KP_Home:
      move_cursor (self, 0, extends);
      break;
    case GDK_KEY_End:
    case GDK_KEY_KP_End:
      move_cursor (self, G_MAXINT64, extends);
      break;
    case GDK_KEY_Left:
    case GDK_KEY_Right:
      gtk_adjustment_set_value (across, gtk_adjustment_get_value (across) +
                                            (key == GDK_KEY_Left ? -1 : 1) *
                                                gtk_adjustment_get_step_increment (across));
      break;
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
    case GDK_KEY_space:
      move_cursor (self, self->cursor == KVS_NO_ROW ? from : self->cursor, FALSE);
      self->activates_cursor = self->cursor != KVS_NO_ROW;
      break;
    case GDK_KEY_a:
      if (!(modifiers & GDK_CONTROL_MASK))
        return GDK_EVENT_PROPAGATE;
      self->cursor = kvs_event_position_count_rows (&self->wanted) - 1;
      self->anchor = MIN (0, self->cursor);
      kvs_event_view_show_cursor (self);
      break;
    default:
      return GDK_EVENT_PROPAGATE;
    }
  return GDK_EVENT_STOP;
}

static void
on_pressed (KvsEventView *self, int n_presses, double x, double y, GtkGesture *gesture)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  gint64 row = (gint64) (self->shown_top + (y - self->heading_height) / self->row_height);

  if (y >= self->heading_height && kvs_event_view_shows_row (self, row))
    {
      move_cursor (self, row, (modifiers & GDK_SHIFT_MASK) != 0);
      self->activates_cursor = n_presses == 2;
    }
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

void
kvs_event_view_init_input (KvsEventView *self)
{
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_key_new ()),
                            "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_gesture_click_new ()), "pressed",
                            G_CALLBACK (on_pressed), self);
}
