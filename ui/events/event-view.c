#include "ui/events/event-view.h"

#include "ui/events/event-row.h"
#include "ui/state/worker.h"

#include <math.h>

#define NO_ROW (-1)

/* A place in a list. The rows on screen stay as they are until those of the next place have been
 * read, so the view is never blank. */
typedef struct
{
  KvsEventViewport *viewport;
  double top; /* in rows */
  double height;
  gboolean seeks; /* @top is still to be found, from @time */
  gint64 time;
} Place;

struct _KvsEventView
{
  GtkWidget parent_instance;

  GtkAdjustment *adjustments[2]; /* by orientation, in pixels */
  gboolean is_configuring;
  KvsWorker *worker;
  Place wanted;
  gboolean has_moved; /* since the worker was started */
  double shown_top;
  KvsTable *shown;

  guint widths[KVS_N_EVENT_COLUMNS];
  GtkWidget *heading;
  GPtrArray *rows; /* row N is shown by the widget N modulo their number */
  int heading_height;
  int row_height;
  int row_width;

  gint64 cursor; /* the selection reaches from the anchor to it */
  gint64 anchor;
  gboolean activates_cursor; /* once its row has been read */
};

enum
{
  PROP_HADJUSTMENT = 1,
  PROP_VADJUSTMENT,
  PROP_HSCROLL_POLICY,
  PROP_VSCROLL_POLICY
};

static guint row_activated_signal, shown_signal;

static void fetch (KvsEventView *self);

static gboolean
kvs_event_view_get_border (GtkScrollable *scrollable, GtkBorder *border)
{
  *border = (GtkBorder){ .top = (gint16) KVS_EVENT_VIEW (scrollable)->heading_height };
  return TRUE;
}

static void
scrollable_init (GtkScrollableInterface *interface)
{
  interface->get_border = kvs_event_view_get_border;
}

G_DEFINE_FINAL_TYPE_WITH_CODE (KvsEventView, kvs_event_view, GTK_TYPE_WIDGET,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, scrollable_init))

static gint64
count_rows (const Place *place)
{
  return place->viewport
             ? (gint64) kvs_event_list_get_n_rows (kvs_event_viewport_get_list (place->viewport))
             : 0;
}

static double
clamp_top (const Place *place, double top)
{
  return MAX (0, MIN (top, (double) count_rows (place) - place->height));
}

static gboolean
is_shown (KvsEventView *self, gint64 row)
{
  gint64 index = row - (gint64) self->shown_top;

  return self->shown && index >= 0 && index < kvs_table_get_n_rows (self->shown);
}

static GtkWidget *
get_row_widget (KvsEventView *self, gint64 row)
{
  return self->rows->pdata[row % self->rows->len];
}

static gint64
get_shown_time (KvsEventView *self, guint index)
{
  return kvs_table_get_cell (self->shown, index, KVS_EVENT_COLUMN_TIME)->integer;
}

/* The focus is on the cursor's row, so that a screen reader speaks it. */
static gboolean
kvs_event_view_grab_focus (GtkWidget *widget)
{
  KvsEventView *self = KVS_EVENT_VIEW (widget);

  if (is_shown (self, self->cursor))
    return gtk_widget_grab_focus (get_row_widget (self, self->cursor));
  return GTK_WIDGET_CLASS (kvs_event_view_parent_class)->grab_focus (widget);
}

static gboolean
holds_focus (GtkWidget *widget)
{
  return gtk_widget_is_focus (widget) || gtk_widget_get_focus_child (widget);
}

static gboolean
kvs_event_view_focus (GtkWidget *widget, GtkDirectionType direction)
{
  return !holds_focus (widget) && gtk_widget_grab_focus (widget);
}

static void
show_cursor (KvsEventView *self)
{
  gint64 first = (gint64) self->shown_top;

  for (gint64 row = first; is_shown (self, row); row++)
    kvs_event_row_set_selected (get_row_widget (self, row),
                                row >= MIN (self->cursor, self->anchor) &&
                                    row <= MAX (self->cursor, self->anchor));
  if (holds_focus (GTK_WIDGET (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self));
  if (self->activates_cursor && is_shown (self, self->cursor))
    {
      self->activates_cursor = FALSE;
      g_signal_emit (self, row_activated_signal, 0, get_shown_time (self, self->cursor - first),
                     get_shown_time (self, kvs_table_get_n_rows (self->shown) - 1) -
                         get_shown_time (self, 0));
    }
}

static void
add_row_widget (KvsEventView *self)
{
  GtkWidget *row = kvs_event_row_new (self->widths);

  gtk_widget_set_focusable (row, TRUE);
  gtk_widget_set_child_visible (row, FALSE);
  gtk_widget_set_parent (row, GTK_WIDGET (self));
  g_ptr_array_add (self->rows, row);
}

static int
measure_minimum (GtkWidget *widget, GtkOrientation orientation)
{
  int minimum;

  gtk_widget_measure (widget, orientation, -1, &minimum, NULL, NULL, NULL);
  return minimum;
}

static int
get_full_width (KvsEventView *self)
{
  int width = MAX (gtk_widget_get_width (GTK_WIDGET (self)), self->row_width);

  return MAX (width, measure_minimum (self->heading, GTK_ORIENTATION_HORIZONTAL));
}

static void
configure_adjustments (KvsEventView *self)
{
  GtkAdjustment *across = self->adjustments[GTK_ORIENTATION_HORIZONTAL];
  GtkAdjustment *down = self->adjustments[GTK_ORIENTATION_VERTICAL];
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  int height = MAX (0, gtk_widget_get_height (GTK_WIDGET (self)) - self->heading_height);

  if (!across || !down)
    return;
  self->is_configuring = TRUE;
  gtk_adjustment_configure (across, gtk_adjustment_get_value (across), 0, get_full_width (self),
                            width / 8.0, width, width);
  gtk_adjustment_configure (down, self->wanted.top * self->row_height, 0,
                            MAX (height, (double) count_rows (&self->wanted) * self->row_height),
                            self->row_height, height, height);
  self->is_configuring = FALSE;
}

static void
show_rows (KvsEventView *self, KvsTable *table, double top)
{
  guint n_rows = table ? kvs_table_get_n_rows (table) : 0;
  gboolean had_focus = holds_focus (GTK_WIDGET (self));

  g_clear_pointer (&self->shown, kvs_table_unref);
  self->shown = table ? kvs_table_ref (table) : NULL;
  self->shown_top = top;
  while (self->rows->len < n_rows)
    add_row_widget (self);
  for (guint i = 0; i < self->rows->len; i++)
    {
      GtkWidget *row = get_row_widget (self, (gint64) top + i);
      int width = i < n_rows ? kvs_event_row_show (row, table, i, (guint64) top + i) : 0;

      self->row_width = MAX (self->row_width, width);
      gtk_widget_set_child_visible (row, i < n_rows);
    }
  if (had_focus)
    gtk_widget_grab_focus (GTK_WIDGET (self));
  show_cursor (self);
  /* Now, because a scrollbar that moves while only this is allocated leaves GTK's layout stale. */
  configure_adjustments (self);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static gpointer
read_place (gpointer input, KvsJob *job, GError **error)
{
  Place *place = input;
  guint64 row = 0;

  if (place->seeks && !kvs_event_list_find_time (kvs_event_viewport_get_list (place->viewport),
                                                 place->time, &row, job, error))
    return NULL;
  place->top = clamp_top (place, place->seeks ? (double) row : place->top);
  return kvs_event_viewport_read (place->viewport, (guint64) place->top,
                                  (guint) (ceil (place->top + place->height) - floor (place->top)),
                                  job, error);
}

static void
on_place_read (gpointer owner, gpointer input, gpointer table, const GError *error)
{
  KvsEventView *self = owner;
  const Place *place = input;

  if (place->seeks && self->wanted.seeks && place->time == self->wanted.time)
    {
      self->wanted.seeks = FALSE;
      self->wanted.top = place->top;
    }
  show_rows (self, table, place->top);
  g_signal_emit (self, shown_signal, 0, error ? error->message : NULL);
  if (self->has_moved)
    fetch (self);
}

static void
place_free (gpointer data)
{
  Place *place = data;

  kvs_event_viewport_unref (place->viewport);
  g_free (place);
}

/* Lets a reading finish rather than cancelling it, or dragging the scrollbar would show nothing. */
static void
fetch (KvsEventView *self)
{
  static const KvsWork work = { read_place, on_place_read, place_free,
                                (GDestroyNotify) kvs_table_unref };

  self->has_moved = TRUE;
  if (kvs_worker_get_job (self->worker) || !self->wanted.viewport || self->wanted.height <= 0)
    return;
  self->has_moved = FALSE;
  kvs_event_viewport_ref (self->wanted.viewport);
  kvs_worker_start (self->worker, &work, g_memdup2 (&self->wanted, sizeof self->wanted));
}

static void
scroll_to (KvsEventView *self, double top)
{
  self->wanted.top = clamp_top (&self->wanted, top);
  self->wanted.seeks = FALSE;
  fetch (self);
}

static void
on_scrolled (KvsEventView *self, GtkAdjustment *adjustment)
{
  if (self->is_configuring)
    return;
  if (adjustment == self->adjustments[GTK_ORIENTATION_VERTICAL])
    scroll_to (self, round (gtk_adjustment_get_value (adjustment)) / self->row_height);
  else
    gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static void
move_cursor (KvsEventView *self, gint64 row, gboolean extends)
{
  if (count_rows (&self->wanted) == 0)
    return;
  self->cursor = CLAMP (row, 0, count_rows (&self->wanted) - 1);
  self->activates_cursor = FALSE;
  if (!extends || self->anchor == NO_ROW)
    self->anchor = self->cursor;
  scroll_to (self, MIN ((double) self->cursor,
                        MAX (self->wanted.top, (double) self->cursor + 1 - self->wanted.height)));
}

static gboolean
on_key_pressed (KvsEventView *self, guint key, guint code, GdkModifierType modifiers)
{
  GtkAdjustment *across = self->adjustments[GTK_ORIENTATION_HORIZONTAL];
  gboolean extends = (modifiers & GDK_SHIFT_MASK) != 0;
  gint64 page = MAX (1, (gint64) self->wanted.height - 1);
  /* Without a cursor on screen, a step goes to the top row. */
  gboolean steps = self->cursor != NO_ROW && (double) self->cursor > self->wanted.top - 1 &&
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
      move_cursor (self, self->cursor == NO_ROW ? from : self->cursor, FALSE);
      self->activates_cursor = self->cursor != NO_ROW;
      break;
    case GDK_KEY_a:
      if (!(modifiers & GDK_CONTROL_MASK))
        return GDK_EVENT_PROPAGATE;
      self->cursor = count_rows (&self->wanted) - 1;
      self->anchor = MIN (0, self->cursor);
      show_cursor (self);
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

  if (y >= self->heading_height && is_shown (self, row))
    {
      move_cursor (self, row, (modifiers & GDK_SHIFT_MASK) != 0);
      self->activates_cursor = n_presses == 2;
    }
  gtk_widget_grab_focus (GTK_WIDGET (self));
}

static void
kvs_event_view_measure (GtkWidget *widget, GtkOrientation orientation, int for_size, int *minimum,
                        int *natural, int *minimum_baseline, int *natural_baseline)
{
  *minimum = *natural = measure_minimum (KVS_EVENT_VIEW (widget)->heading, orientation);
}

static void
kvs_event_view_size_allocate (GtkWidget *widget, int width, int height, int baseline)
{
  KvsEventView *self = KVS_EVENT_VIEW (widget);
  GtkAdjustment *across = self->adjustments[GTK_ORIENTATION_HORIZONTAL];
  int full_width = get_full_width (self);
  double rows_on_screen;
  int x;

  self->heading_height = measure_minimum (self->heading, GTK_ORIENTATION_VERTICAL);
  self->row_height = MAX (1, measure_minimum (self->rows->pdata[0], GTK_ORIENTATION_VERTICAL));
  height = MAX (0, height - self->heading_height);
  rows_on_screen = (double) height / self->row_height;
  if (rows_on_screen != self->wanted.height)
    {
      self->wanted.height = rows_on_screen;
      self->wanted.top = clamp_top (&self->wanted, self->wanted.top);
      fetch (self);
    }
  configure_adjustments (self);

  x = across ? (int) -gtk_adjustment_get_value (across) : 0;
  gtk_widget_size_allocate (self->heading,
                            &(GtkAllocation){ x, 0, full_width, self->heading_height }, -1);
  for (gint64 row = (gint64) self->shown_top; is_shown (self, row); row++)
    {
      GtkWidget *child = get_row_widget (self, row);
      int y =
          self->heading_height + (int) round (((double) row - self->shown_top) * self->row_height);

      gtk_widget_size_allocate (
          child,
          &(GtkAllocation){ x, y,
                            MAX (full_width, measure_minimum (child, GTK_ORIENTATION_HORIZONTAL)),
                            self->row_height },
          -1);
    }
}

static void
kvs_event_view_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KvsEventView *self = KVS_EVENT_VIEW (widget);

  gtk_widget_snapshot_child (widget, self->heading, snapshot);
  gtk_snapshot_push_clip (snapshot, &GRAPHENE_RECT_INIT (0, self->heading_height,
                                                         gtk_widget_get_width (widget),
                                                         gtk_widget_get_height (widget)));
  for (guint i = 0; i < self->rows->len; i++)
    gtk_widget_snapshot_child (widget, self->rows->pdata[i], snapshot);
  gtk_snapshot_pop (snapshot);
}

static void
set_adjustment (KvsEventView *self, GtkOrientation orientation, GtkAdjustment *adjustment)
{
  if (self->adjustments[orientation])
    g_signal_handlers_disconnect_by_data (self->adjustments[orientation], self);
  g_set_object (&self->adjustments[orientation], adjustment);
  if (adjustment)
    g_signal_connect_swapped (adjustment, "value-changed", G_CALLBACK (on_scrolled), self);
}

static void
kvs_event_view_set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  if (id <= PROP_VADJUSTMENT)
    set_adjustment (KVS_EVENT_VIEW (object), id - PROP_HADJUSTMENT, g_value_get_object (value));
}

static void
kvs_event_view_get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  if (id <= PROP_VADJUSTMENT)
    g_value_set_object (value, KVS_EVENT_VIEW (object)->adjustments[id - PROP_HADJUSTMENT]);
  else
    g_value_set_enum (value, GTK_SCROLL_MINIMUM);
}

static void
kvs_event_view_dispose (GObject *object)
{
  KvsEventView *self = KVS_EVENT_VIEW (object);

  set_adjustment (self, GTK_ORIENTATION_HORIZONTAL, NULL);
  set_adjustment (self, GTK_ORIENTATION_VERTICAL, NULL);
  g_clear_pointer (&self->worker, kvs_worker_free);
  g_clear_pointer (&self->wanted.viewport, kvs_event_viewport_unref);
  g_clear_pointer (&self->shown, kvs_table_unref);
  g_clear_pointer (&self->rows, g_ptr_array_unref);
  g_clear_pointer (&self->heading, gtk_widget_unparent);
  G_OBJECT_CLASS (kvs_event_view_parent_class)->dispose (object);
}

static void
kvs_event_view_class_init (KvsEventViewClass *klass)
{
  GObjectClass *object_class = G_OBJECT_CLASS (klass);
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  object_class->set_property = kvs_event_view_set_property;
  object_class->get_property = kvs_event_view_get_property;
  object_class->dispose = kvs_event_view_dispose;
  widget_class->measure = kvs_event_view_measure;
  widget_class->size_allocate = kvs_event_view_size_allocate;
  widget_class->snapshot = kvs_event_view_snapshot;
  widget_class->focus = kvs_event_view_focus;
  widget_class->grab_focus = kvs_event_view_grab_focus;
  gtk_widget_class_set_css_name (widget_class, "eventview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);

  g_object_class_override_property (object_class, PROP_HADJUSTMENT, "hadjustment");
  g_object_class_override_property (object_class, PROP_VADJUSTMENT, "vadjustment");
  g_object_class_override_property (object_class, PROP_HSCROLL_POLICY, "hscroll-policy");
  g_object_class_override_property (object_class, PROP_VSCROLL_POLICY, "vscroll-policy");
  row_activated_signal =
      g_signal_new ("row-activated", KVS_TYPE_EVENT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                    G_TYPE_NONE, 2, G_TYPE_INT64, G_TYPE_INT64);
  shown_signal = g_signal_new ("shown", KVS_TYPE_EVENT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void
kvs_event_view_init (KvsEventView *self)
{
  GtkWidget *widget = GTK_WIDGET (self);
  GtkEventController *keys = gtk_event_controller_key_new ();
  GtkGesture *click = gtk_gesture_click_new ();

  self->worker = kvs_worker_new (self);
  self->rows = g_ptr_array_new_with_free_func ((GDestroyNotify) gtk_widget_unparent);
  self->cursor = self->anchor = NO_ROW;
  self->row_height = 1;
  gtk_widget_set_focusable (widget, TRUE);
  gtk_widget_set_overflow (widget, GTK_OVERFLOW_HIDDEN);
  gtk_widget_add_css_class (widget, "view");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_MULTI_SELECTABLE,
                                  TRUE, -1);
  g_signal_connect_swapped (keys, "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_signal_connect_swapped (click, "pressed", G_CALLBACK (on_pressed), self);
  gtk_widget_add_controller (widget, keys);
  gtk_widget_add_controller (widget, GTK_EVENT_CONTROLLER (click));
}

GtkWidget *
kvs_event_view_new (const KvsTrace *trace)
{
  KvsEventView *self = g_object_new (KVS_TYPE_EVENT_VIEW, NULL);

  kvs_event_row_measure_columns (trace, self->widths);
  self->heading = kvs_event_row_new_heading (self->widths);
  gtk_widget_set_parent (self->heading, GTK_WIDGET (self));
  add_row_widget (self);
  return GTK_WIDGET (self);
}

void
kvs_event_view_set_viewport (KvsEventView *self, KvsEventViewport *viewport, gint64 time)
{
  kvs_worker_cancel (self->worker);
  g_clear_pointer (&self->wanted.viewport, kvs_event_viewport_unref);
  self->wanted.viewport = kvs_event_viewport_ref (viewport);
  self->cursor = self->anchor = NO_ROW;
  self->activates_cursor = FALSE;
  gtk_accessible_update_relation (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_RELATION_ROW_COUNT,
                                  (int) MIN (count_rows (&self->wanted), G_MAXINT), -1);
  kvs_event_view_scroll_to_time (self, time);
}

void
kvs_event_view_scroll_to_time (KvsEventView *self, gint64 time)
{
  self->wanted.seeks = TRUE;
  self->wanted.time = time;
  fetch (self);
}

gboolean
kvs_event_view_get_selection (KvsEventView *self, guint64 *first_row, guint64 *n_rows)
{
  if (self->cursor == NO_ROW)
    return FALSE;
  *first_row = MIN (self->cursor, self->anchor);
  *n_rows = ABS (self->cursor - self->anchor) + 1;
  return TRUE;
}
