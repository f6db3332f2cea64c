#include "ui/timeline/lanes-private.h"
#include "ui/timeline/tooltip.h"
#include "ui/widgets/style.h"

#define DRAG_THRESHOLD 4
#define ZOOM_PER_CLICK 1.35
#define PAN_PER_CLICK 0.1
/* A touchpad's distances are pixels; so many of them count as one click of a wheel. */
#define PIXELS_PER_CLICK 40.0

static double
to_device (KvsLanes *self, double length)
{
  return length * gtk_widget_get_scale_factor (GTK_WIDGET (self));
}

/* A length as a part of the lanes' width. */
static double
to_fraction (KvsLanes *self, double length)
{
  return to_device (self, length) / MAX (1, self->scene.width - kvs_scene_get_left (&self->scene));
}

static gboolean
is_on_lanes (KvsLanes *self, double x)
{
  return to_device (self, x) >= kvs_scene_get_left (&self->scene);
}

static void
zoom_at (KvsLanes *self, double factor, double x)
{
  double anchor = to_fraction (self, x - kvs_scene_get_left (&self->scene) / to_device (self, 1));

  kvs_view_state_zoom (self->state, factor, CLAMP (anchor, 0, 1));
}

void
kvs_lanes_zoom (KvsLanes *self, double factor)
{
  const KvsScene *scene = &self->scene;
  double anchor = 0.5;

  if (is_on_lanes (self, self->pointer_x))
    {
      zoom_at (self, factor, self->pointer_x);
      return;
    }
  if (scene->has_span)
    {
      const KvsSpan span = kvs_trace_get_span (self->rows->document->trace, scene->span);
      gint64 middle = (span.start + span.end) / 2;

      if (middle >= scene->visible.from && middle < scene->visible.to)
        anchor = (double) (middle - scene->visible.from) /
                 (double) (scene->visible.to - scene->visible.from);
    }
  kvs_view_state_zoom (self->state, factor, anchor);
}

/* Rows */

static void
select_lane (KvsLanes *self, guint lane, GdkModifierType modifiers)
{
  GArray *selected = kvs_view_state_get_lanes (self->state);
  gboolean is_only_one =
      selected && selected->len == 1 && kvs_view_state_is_lane_selected (self->state, lane);

  if (selected && (modifiers & GDK_SHIFT_MASK))
    {
      guint first = MIN (lane, self->anchor_lane);

      kvs_view_state_select_lanes (self->state, first, MAX (lane, self->anchor_lane) - first + 1,
                                   FALSE);
      return;
    }
  self->anchor_lane = lane;
  kvs_view_state_select_lanes (self->state, lane, 1, is_only_one || (modifiers & GDK_CONTROL_MASK));
}

/* A click on a row's title. */
static void
activate_row (KvsLanes *self, const KvsRow *row, GdkModifierType modifiers)
{
  KvsRowSection *section = kvs_rows_get_section (self->rows, row->section);

  self->cursor = (guint) (row - kvs_rows_get (self->rows, 0));
  if (!row->is_heading)
    {
      if (section->kind == KVS_ROW_VCPU)
        select_lane (self, row->lane, modifiers);
    }
  else if (section->kind == KVS_ROW_VCPU && (modifiers & GDK_CONTROL_MASK))
    kvs_view_state_select_lanes (self->state, section->first, section->count, TRUE);
  else
    {
      section->is_collapsed = !section->is_collapsed;
      kvs_lanes_rows_changed (self);
    }
}

static void
click (KvsLanes *self, double x, double y, GdkModifierType modifiers, gboolean is_double)
{
  const KvsRow *row = kvs_scene_get_row_at (&self->scene, (int) to_device (self, y));
  KvsSpanRef span;

  if (row && (row->is_heading || !is_on_lanes (self, x)))
    activate_row (self, row, modifiers);
  else if (!row || kvs_rows_get_section (self->rows, row->section)->kind == KVS_ROW_ANALYSIS ||
           !kvs_scene_find_span (&self->scene, row, to_device (self, x), &span))
    {
      kvs_view_state_set_span (self->state, NULL);
      kvs_view_state_set_selection (self->state, NULL);
    }
  else if (is_double)
    kvs_view_state_go_to_span (self->state, span);
  else
    kvs_view_state_set_span (self->state, &span);
}

static gboolean
on_key_pressed (KvsLanes *self, guint key, guint code, GdkModifierType modifiers)
{
  const KvsScene *scene = &self->scene;
  int last = (int) self->rows->rows->len - 1, cursor = MIN ((int) self->cursor, last);
  int page = kvs_scene_get_bottom (scene) - kvs_scene_get_top (scene);

  if (last < 0)
    return FALSE;
  switch (key)
    {
    case GDK_KEY_Up:
      cursor--;
      break;
    case GDK_KEY_Down:
      cursor++;
      break;
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
      cursor = (int) kvs_rows_search (self->rows, kvs_rows_get (self->rows, (guint) cursor)->y +
                                                      (key == GDK_KEY_Page_Up ? -page : page));
      break;
    case GDK_KEY_Home:
      cursor = 0;
      break;
    case GDK_KEY_End:
      cursor = last;
      break;
    case GDK_KEY_space:
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      activate_row (self, kvs_rows_get (self->rows, (guint) cursor), modifiers);
      return TRUE;
    default:
      return FALSE;
    }
  self->cursor = (guint) CLAMP (cursor, 0, last);
  kvs_lanes_reveal_row (self, kvs_rows_get (self->rows, self->cursor));
  gtk_widget_queue_allocate (GTK_WIDGET (self));
  return TRUE;
}

/* The pointer */

static void
on_released (KvsLanes *self, int n_presses, double x, double y, GtkEventController *gesture)
{
  if (self->drag == KVS_DRAG_CLICK)
    click (self, x, y, gtk_event_controller_get_current_event_state (gesture), n_presses == 2);
}

static void
on_drag_begin (KvsLanes *self, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->drag = KVS_DRAG_CLICK;
  self->drag_time = kvs_scene_x_to_time (&self->scene, to_device (self, x));
  self->drag_visible = self->scene.visible;
}

static void
on_drag_update (KvsLanes *self, double dx, double dy, GtkGestureDrag *gesture)
{
  guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  double x;

  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  if (self->drag == KVS_DRAG_CLICK)
    {
      if (fabs (dx) < DRAG_THRESHOLD || !is_on_lanes (self, x) || button == GDK_BUTTON_SECONDARY)
        return;
      self->drag = button == GDK_BUTTON_MIDDLE || (modifiers & GDK_SHIFT_MASK) ? KVS_DRAG_PAN
                                                                               : KVS_DRAG_SELECT;
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
      gtk_widget_set_cursor_from_name (GTK_WIDGET (self),
                                       self->drag == KVS_DRAG_PAN ? "grabbing" : "col-resize");
    }
  if (self->drag == KVS_DRAG_PAN)
    {
      KvsRange start = self->drag_visible;
      gint64 distance =
          llround (CLAMP (to_fraction (self, dx), -1, 1) * (double) (start.to - start.from));

      kvs_view_state_set_visible (self->state,
                                  (KvsRange){ start.from - distance, start.to - distance });
    }
  else
    {
      gint64 time = kvs_scene_x_to_time (&self->scene, to_device (self, x + dx));

      kvs_view_state_set_selection (self->state, time == self->drag_time
                                                     ? NULL
                                                     : &(KvsRange){ MIN (time, self->drag_time),
                                                                    MAX (time, self->drag_time) });
    }
}

static void
on_drag_end (KvsLanes *self)
{
  self->drag = KVS_DRAG_CLICK;
  gtk_widget_set_cursor (GTK_WIDGET (self), NULL);
}

static gboolean
on_scroll (KvsLanes *self, double dx, double dy, GtkEventControllerScroll *controller)
{
  GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (controller));
  gboolean is_wheel = gtk_event_controller_scroll_get_unit (controller) == GDK_SCROLL_UNIT_WHEEL;
  double distance = modifiers & GDK_SHIFT_MASK ? dx + dy : dx;

  if (modifiers & GDK_CONTROL_MASK)
    kvs_lanes_zoom (self, pow (ZOOM_PER_CLICK, is_wheel ? dy : dy / PIXELS_PER_CLICK));
  else if (fabs (dx) > fabs (dy) || (modifiers & GDK_SHIFT_MASK))
    kvs_view_state_pan (self->state,
                        is_wheel ? distance * PAN_PER_CLICK : to_fraction (self, 2.5 * distance));
  else
    return FALSE;
  return TRUE;
}

static void
on_pinch_begin (KvsLanes *self)
{
  self->pinch_scale = 1;
}

static void
on_pinch (KvsLanes *self, double scale, GtkGesture *gesture)
{
  double x, y;

  if (scale <= 0 || !gtk_gesture_get_bounding_box_center (gesture, &x, &y))
    return;
  gtk_gesture_set_state (gesture, GTK_EVENT_SEQUENCE_CLAIMED);
  zoom_at (self, self->pinch_scale / scale, x);
  self->pinch_scale = scale;
}

static void
on_motion (KvsLanes *self, double x)
{
  self->pointer_x = x;
}

static void
on_leave (KvsLanes *self)
{
  self->pointer_x = -1;
}

void
kvs_lanes_init_input (KvsLanes *self)
{
  GtkGestureSingle *drag = kvs_add_controller (self, gtk_gesture_drag_new ());
  GtkGesture *pinch = kvs_add_controller (self, gtk_gesture_zoom_new ());
  GtkEventController *motion = kvs_add_controller (self, gtk_event_controller_motion_new ());

  self->pointer_x = -1;
  gtk_gesture_single_set_button (drag, 0);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_gesture_click_new ()), "released",
                            G_CALLBACK (on_released), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_scroll_new (
                                                          GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES)),
                            "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_key_new ()),
                            "key-pressed", G_CALLBACK (on_key_pressed), self);
}
