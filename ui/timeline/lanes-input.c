#include "ui/timeline/lanes-private.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/plot.h"
#include "ui/widgets/style.h"

#define DRAG_THRESHOLD 4
/* A drag among dots becomes a box once it has risen or fallen this far. */
#define BOX_THRESHOLD 8
#define RESIZE_STEP 16
#define ZOOM_PER_CLICK 1.35
#define PAN_PER_CLICK 0.1
/* A touchpad's distances are pixels; so many of them count as one click of a wheel. */
#define PIXELS_PER_CLICK 40.0
#define BUTTON_BACK 8
#define BUTTON_FORWARD 9

/* A length as a part of the lanes' width. */
static double
to_fraction (KvsLanes *self, double length)
{
  return kvs_lanes_to_device (self, length) /
         MAX (1, self->scene.width - kvs_scene_get_left (&self->scene));
}

static gboolean
is_on_lanes (KvsLanes *self, double x)
{
  return kvs_lanes_to_device (self, x) >= kvs_scene_get_left (&self->scene);
}

/* @x is in device pixels. */
static void
zoom_at (KvsLanes *self, double factor, double x)
{
  const int left = kvs_scene_get_left (&self->scene);
  const double anchor = (x - left) / MAX (1, self->scene.width - left);

  kvs_view_state_zoom (self->state, factor, CLAMP (anchor, 0, 1));
}

static gboolean
is_in_view (const KvsScene *scene, gint64 time)
{
  return time >= scene->visible.from && time <= scene->visible.to;
}

void
kvs_lanes_zoom (KvsLanes *self, double factor)
{
  const KvsScene *scene = &self->scene;
  const int left = kvs_scene_get_left (scene);
  gint64 time = scene->has_moment ? scene->moment : G_MININT64;

  if (scene->has_span && !scene->has_moment)
    {
      const KvsSpan span = kvs_trace_get_span (kvs_scene_get_trace (scene), scene->span);

      time = (span.start + span.end) / 2;
    }
  if (scene->pointer >= left)
    zoom_at (self, factor, scene->pointer);
  else if (is_in_view (scene, time))
    zoom_at (self, factor, left + kvs_scene_time_to_offset (scene, time));
  else
    kvs_view_state_zoom (self->state, factor, 0.5);
}

gint64
kvs_lanes_get_time (KvsLanes *self)
{
  const KvsScene *scene = &self->scene;
  const gint64 span_start =
      scene->has_span ? kvs_trace_get_span (kvs_scene_get_trace (scene), scene->span).start
                      : G_MININT64;

  if (scene->has_moment && is_in_view (scene, scene->moment))
    return scene->moment;
  if (is_in_view (scene, span_start))
    return span_start;
  if (scene->pointer >= kvs_scene_get_left (scene))
    return kvs_scene_x_to_time (scene, scene->pointer);
  if (scene->has_selection && is_in_view (scene, scene->selection.from))
    return scene->selection.from;
  return scene->visible.from + (scene->visible.to - scene->visible.from) / 2;
}

/* Keys */

static void
move_cursor (KvsLanes *self, int index)
{
  const KvsRows *rows = self->scene.rows;

  self->cursor = (guint) CLAMP (index, 0, (int) rows->rows->len - 1);
  kvs_lanes_reveal_row (self, kvs_rows_get (rows, self->cursor));
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static int
get_page (const KvsScene *scene)
{
  return kvs_scene_get_bottom (scene) - kvs_scene_get_top (scene) - scene->rows->fixed_height;
}

static gboolean
on_key_pressed (KvsLanes *self, guint key, guint code, GdkModifierType modifiers)
{
  const KvsScene *scene = &self->scene;
  const KvsRow *row = kvs_lanes_get_cursor_row (self);
  const int direction = key == GDK_KEY_Up || key == GDK_KEY_Page_Up ? -1 : 1;

  /* The keys of the context menu come here too. */
  if (!row || !gtk_widget_is_focus (GTK_WIDGET (self)))
    return FALSE;
  switch (gdk_keyval_to_lower (key))
    {
    case GDK_KEY_Up:
    case GDK_KEY_Down:
      if (modifiers & GDK_CONTROL_MASK)
        kvs_lanes_resize_row (self, row,
                              MAX (1, row->height + direction * kvs_scene_px (scene, RESIZE_STEP)));
      else
        move_cursor (self, (int) kvs_rows_get_index (scene->rows, row) + direction);
      return TRUE;
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
      move_cursor (self,
                   (int) kvs_rows_search (scene->rows, row->y + direction * get_page (scene)));
      return TRUE;
    case GDK_KEY_Home:
    case GDK_KEY_End:
      move_cursor (self, key == GDK_KEY_Home ? 0 : G_MAXINT);
      return TRUE;
    case GDK_KEY_space:
    case GDK_KEY_Return:
    case GDK_KEY_KP_Enter:
      kvs_lanes_activate_row (self, row, modifiers);
      return TRUE;
    case GDK_KEY_p:
      kvs_lanes_pin_row (self, row);
      return TRUE;
    case GDK_KEY_F2:
      kvs_lanes_rename_row (self, row);
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
on_menu_key (GtkWidget *widget, GVariant *arguments, gpointer data)
{
  kvs_lanes_open_menu (KVS_LANES (widget));
  return TRUE;
}

/* Clicks */

static KvsTarget
pick (KvsLanes *self, double x, double y)
{
  return kvs_scene_pick (&self->scene, kvs_lanes_to_device (self, x),
                         kvs_lanes_to_device (self, y));
}

/* A second click takes the highlight away again. */
static void
highlight_legend_entry (KvsLanes *self, guint index)
{
  g_autoptr (GArray) entries = kvs_scene_list_legend (&self->scene);
  const KvsGroupKey key = { .by = 1U << KVS_BY_REASON,
                            .reason = g_array_index (entries, KvsLegendEntry, index).reason };
  const KvsQuery *before = kvs_view_state_get_highlight (self->state);
  KvsQuery *highlight = NULL;

  if (!key.reason)
    return;
  if (!before || before->key.by != key.by || before->key.reason != key.reason)
    {
      highlight = kvs_query_new (self->scene.rows->document->trace);
      highlight->key = key;
    }
  kvs_view_state_take_highlight (self->state, highlight);
}

void
kvs_lanes_select_target (KvsLanes *self, const KvsTarget *target)
{
  switch (target->kind)
    {
    case KVS_TARGET_RULER:
    case KVS_TARGET_MARKER:
    case KVS_TARGET_HIT:
      kvs_view_state_set_moment (self->state, &target->time);
      break;
    case KVS_TARGET_SPAN:
    case KVS_TARGET_DOT:
    case KVS_TARGET_BAR:
      kvs_view_state_set_span (self->state, &target->span);
      break;
    default:
      kvs_view_state_set_span (self->state, target->has_span ? &target->span : NULL);
      kvs_view_state_set_moment (self->state, NULL);
      kvs_view_state_set_selection (self->state,
                                    target->range.to > target->range.from ? &target->range : NULL);
    }
}

/* By most of a page, so that the eye keeps its place. */
static void
scroll_down (KvsLanes *self)
{
  const KvsScene *scene = &self->scene;
  const double end = (scene->scroll + scene->rows->fixed_height + 1.8 * get_page (scene)) /
                     kvs_lanes_to_device (self, 1);

  kvs_scroll_area_reveal (self, GTK_ORIENTATION_VERTICAL, end - 1, end);
}

static void
click (KvsLanes *self, double x, double y, GdkModifierType modifiers, gboolean is_double)
{
  const KvsTarget target = pick (self, x, y);

  /* The first click may have added a sender's lane, and so moved the span from under the pointer.
   */
  if (is_double && self->clicked_span && self->scene.has_span)
    {
      kvs_view_state_go_to_span (self->state, self->scene.span);
      return;
    }
  self->clicked_span = target.has_span;
  switch (target.kind)
    {
    case KVS_TARGET_TITLE:
    case KVS_TARGET_ROW_EDGE:
      kvs_lanes_activate_row (self, target.row, modifiers);
      break;
    case KVS_TARGET_LEGEND:
      highlight_legend_entry (self, target.legend_entry);
      break;
    case KVS_TARGET_MORE_ROWS:
      scroll_down (self);
      break;
    default:
      kvs_lanes_select_target (self, &target);
      if (is_double && target.kind == KVS_TARGET_MARKER)
        kvs_lanes_edit_marker (self, target.time);
    }
}

static void
on_released (KvsLanes *self, int n_presses, double x, double y, GtkEventController *gesture)
{
  const guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));

  if (self->drag != KVS_DRAG_CLICK)
    return;
  if (button == GDK_BUTTON_PRIMARY)
    click (self, x, y, gtk_event_controller_get_current_event_state (gesture), n_presses == 2);
  else if (button == GDK_BUTTON_SECONDARY)
    kvs_lanes_open_menu_at (self, x, y);
  else if (button == BUTTON_BACK || button == BUTTON_FORWARD)
    kvs_view_state_retrace (self->state, button == BUTTON_FORWARD);
}

/* Drags */

static void
on_drag_begin (KvsLanes *self, double x, double y)
{
  gtk_widget_grab_focus (GTK_WIDGET (self));
  self->drag = KVS_DRAG_CLICK;
  self->drag_time = kvs_scene_x_to_time (&self->scene, kvs_lanes_to_device (self, x));
  self->drag_visible = self->scene.visible;
}

/* What a drag from @x, @y is, now that it has come so far. */
static KvsDrag
choose_drag (KvsLanes *self, double x, double y, double dx, double dy, GtkGestureDrag *gesture)
{
  const guint button = gtk_gesture_single_get_current_button (GTK_GESTURE_SINGLE (gesture));
  const GdkModifierType modifiers =
      gtk_event_controller_get_current_event_state (GTK_EVENT_CONTROLLER (gesture));
  KvsTarget target;

  if (is_on_lanes (self, x))
    {
      if (fabs (dx) < DRAG_THRESHOLD || button > GDK_BUTTON_MIDDLE)
        return KVS_DRAG_CLICK;
      return button == GDK_BUTTON_MIDDLE || (modifiers & GDK_SHIFT_MASK) ? KVS_DRAG_PAN
                                                                         : KVS_DRAG_SELECT;
    }
  target = pick (self, x, y);
  if (fabs (dy) < DRAG_THRESHOLD || button != GDK_BUTTON_PRIMARY ||
      target.kind != KVS_TARGET_ROW_EDGE)
    return KVS_DRAG_CLICK;
  self->cursor = kvs_rows_get_index (self->scene.rows, target.row);
  self->drag_height = target.row->height;
  return KVS_DRAG_RESIZE;
}

/* Gives the box of a drag from @y to @end_y, in device pixels. FALSE unless it began among dots. */
static gboolean
make_box (const KvsScene *scene, double y, double end_y, KvsDotBox *box)
{
  const KvsRow *row = kvs_scene_get_row_at (scene, (int) y);
  const int top = row ? kvs_scene_get_row_top (scene, row) : 0;

  if (!row || row->kind != KVS_ROW_VCPU || !kvs_scene_has_dots (scene) ||
      y - top >= kvs_scene_get_bands (scene, row).strip ||
      fabs (end_y - y) < BOX_THRESHOLD * scene->unit)
    return FALSE;
  *box = (KvsDotBox){ .vcpu = row->lane,
                      .kind = kvs_scatter_get_info (scene->drawing->scatter)->kind,
                      .min_duration = kvs_plot_y_to_duration (scene, row, MAX (y, end_y) - top),
                      .max_duration = kvs_plot_y_to_duration (scene, row, MIN (y, end_y) - top) };
  return box->min_duration < box->max_duration;
}

static void
drag_selection (KvsLanes *self, double end_x, double y, double end_y)
{
  const gint64 time = kvs_scene_x_to_time (&self->scene, kvs_lanes_to_device (self, end_x));
  const KvsRange range = { MIN (time, self->drag_time), MAX (time, self->drag_time) };
  KvsDotBox box;
  const gboolean is_box = make_box (&self->scene, kvs_lanes_to_device (self, y),
                                    kvs_lanes_to_device (self, end_y), &box);

  kvs_view_state_select_dots (self->state, time == self->drag_time ? NULL : &range,
                              is_box ? &box : NULL);
}

static void
drag_view (KvsLanes *self, double dx)
{
  const KvsRange start = self->drag_visible;
  const gint64 distance =
      llround (CLAMP (to_fraction (self, dx), -1, 1) * (double) (start.to - start.from));

  kvs_view_state_slide (self->state, (KvsRange){ start.from - distance, start.to - distance });
}

static void
on_drag_update (KvsLanes *self, double dx, double dy, GtkGestureDrag *gesture)
{
  static const char *const cursors[] = {
    [KVS_DRAG_SELECT] = "crosshair", [KVS_DRAG_PAN] = "grabbing", [KVS_DRAG_RESIZE] = "row-resize"
  };
  double x, y;

  gtk_gesture_drag_get_start_point (gesture, &x, &y);
  if (self->drag == KVS_DRAG_CLICK)
    {
      self->drag = choose_drag (self, x, y, dx, dy, gesture);
      if (self->drag == KVS_DRAG_CLICK)
        return;
      gtk_gesture_set_state (GTK_GESTURE (gesture), GTK_EVENT_SEQUENCE_CLAIMED);
      gtk_widget_set_cursor_from_name (GTK_WIDGET (self), cursors[self->drag]);
    }
  if (self->drag == KVS_DRAG_PAN)
    drag_view (self, dx);
  else if (self->drag == KVS_DRAG_RESIZE)
    kvs_lanes_resize_row (self, kvs_lanes_get_cursor_row (self),
                          MAX (1, self->drag_height + (int) kvs_lanes_to_device (self, dy)));
  else
    drag_selection (self, x + dx, y, y + dy);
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
  zoom_at (self, self->pinch_scale / scale, kvs_lanes_to_device (self, x));
  self->pinch_scale = scale;
}

static void
on_motion (KvsLanes *self, double x, double y)
{
  self->scene.pointer = (int) kvs_lanes_to_device (self, x);
  gtk_widget_queue_draw (GTK_WIDGET (self));
  if (self->drag == KVS_DRAG_CLICK)
    gtk_widget_set_cursor_from_name (
        GTK_WIDGET (self), !is_on_lanes (self, x) && pick (self, x, y).kind == KVS_TARGET_ROW_EDGE
                               ? "row-resize"
                               : NULL);
}

static void
on_leave (KvsLanes *self)
{
  self->scene.pointer = 0;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

void
kvs_lanes_init_input (KvsLanes *self)
{
  GtkGestureSingle *drag = kvs_add_controller (self, gtk_gesture_drag_new ());
  GtkGesture *pinch = kvs_add_controller (self, gtk_gesture_zoom_new ());
  GtkEventController *motion = kvs_add_controller (self, gtk_event_controller_motion_new ());
  GtkGestureSingle *clicks = kvs_add_controller (self, gtk_gesture_click_new ());

  gtk_shortcut_controller_add_shortcut (
      kvs_add_controller (self, gtk_shortcut_controller_new ()),
      gtk_shortcut_new (gtk_shortcut_trigger_parse_string ("Menu|<Shift>F10"),
                        gtk_callback_action_new (on_menu_key, NULL, NULL)));
  gtk_gesture_single_set_button (clicks, 0);
  gtk_gesture_single_set_button (drag, 0);
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (pinch, "begin", G_CALLBACK (on_pinch_begin), self);
  g_signal_connect_swapped (pinch, "scale-changed", G_CALLBACK (on_pinch), self);
  g_signal_connect_swapped (motion, "enter", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "motion", G_CALLBACK (on_motion), self);
  g_signal_connect_swapped (motion, "leave", G_CALLBACK (on_leave), self);
  g_signal_connect_swapped (clicks, "released", G_CALLBACK (on_released), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_scroll_new (
                                                          GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES)),
                            "scroll", G_CALLBACK (on_scroll), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_key_new ()),
                            "key-pressed", G_CALLBACK (on_key_pressed), self);
}
