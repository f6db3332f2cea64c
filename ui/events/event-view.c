#include "ui/events/event-view-private.h"

#include <math.h>

static guint row_chosen_signal, row_activated_signal, shown_signal;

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

G_DEFINE_FINAL_TYPE_WITH_CODE (KvsEventView, kvs_event_view, KVS_TYPE_SCROLL_AREA,
                               G_IMPLEMENT_INTERFACE (GTK_TYPE_SCROLLABLE, scrollable_init))

static double
clamp_top (const KvsEventPosition *position, double top)
{
  return MAX (0, MIN (top, (double) kvs_event_position_count_rows (position) - position->height));
}

static GtkWidget *
get_row_widget (KvsEventView *self, gint64 row)
{
  g_assert (self->rows->len > 0);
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

  if (kvs_event_view_shows_row (self, self->cursor))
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

void
kvs_event_view_show_cursor (KvsEventView *self)
{
  gint64 first = (gint64) self->shown_top;

  for (gint64 row = first; kvs_event_view_shows_row (self, row); row++)
    kvs_event_row_set_selected (get_row_widget (self, row),
                                row >= MIN (self->cursor, self->anchor) &&
                                    row <= MAX (self->cursor, self->anchor));
  if (holds_focus (GTK_WIDGET (self)))
    gtk_widget_grab_focus (GTK_WIDGET (self));
  if (self->chooses_cursor && kvs_event_view_shows_row (self, self->cursor))
    {
      const KvsCell *tid =
          kvs_table_get_cell (self->shown, self->cursor - first, KVS_EVENT_COLUMN_TID);

      self->chooses_cursor = FALSE;
      g_signal_emit (self, row_chosen_signal, 0, get_shown_time (self, self->cursor - first),
                     tid->state == KVS_CELL_SET &&
                             !kvs_events_is_guest_row (self->shown, self->cursor - first)
                         ? (int) tid->integer
                         : KVS_UNKNOWN);
    }
  if (self->activates_cursor && kvs_event_view_shows_row (self, self->cursor))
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
  int width = gtk_widget_get_width (GTK_WIDGET (self));
  int height = MAX (0, gtk_widget_get_height (GTK_WIDGET (self)) - self->heading_height);

  kvs_scroll_area_configure (self, GTK_ORIENTATION_HORIZONTAL, get_full_width (self), width);
  kvs_scroll_area_configure_at (
      self, GTK_ORIENTATION_VERTICAL, self->wanted.top * self->row_height,
      (double) kvs_event_position_count_rows (&self->wanted) * self->row_height, height);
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
  kvs_event_view_show_cursor (self);
  /* Move the scrollbar now. Moving it during this widget's allocation leaves GTK's layout stale. */
  configure_adjustments (self);
  gtk_widget_queue_allocate (GTK_WIDGET (self));
}

static gpointer
read_place (gpointer input, KvsJob *job, GError **error)
{
  KvsEventPosition *position = input;
  guint64 row = 0;

  if (position->seeks &&
      !kvs_event_list_find_time (kvs_event_viewport_get_list (position->viewport), position->time,
                                 &row, job, error))
    return NULL;
  position->top = clamp_top (position, position->seeks ? (double) row : position->top);
  return kvs_event_viewport_read (
      position->viewport, (guint64) position->top,
      (guint) (ceil (position->top + position->height) - floor (position->top)), job, error);
}

static void
on_place_read (gpointer owner, gpointer input, gpointer table, const GError *error)
{
  KvsEventView *self = owner;
  const KvsEventPosition *position = input;

  if (position->seeks && self->wanted.seeks && position->time == self->wanted.time)
    {
      self->wanted.seeks = FALSE;
      self->wanted.top = position->top;
    }
  show_rows (self, table, position->top);
  g_signal_emit (self, shown_signal, 0, error ? error->message : NULL);
  if (self->has_moved)
    fetch (self);
}

static void
place_free (gpointer data)
{
  KvsEventPosition *position = data;

  kvs_event_viewport_unref (position->viewport);
  g_free (position);
}

/* Lets a reading finish rather than cancelling it, or dragging the scrollbar would show nothing. */
static void
fetch (KvsEventView *self)
{
  static const KvsWork work = { .run = read_place,
                                .done = on_place_read,
                                .free_input = place_free,
                                .free_result = (GDestroyNotify) kvs_table_unref };

  self->has_moved = TRUE;
  if (kvs_worker_get_job (self->worker) || !self->wanted.viewport || self->wanted.height <= 0)
    return;
  self->has_moved = FALSE;
  kvs_event_viewport_ref (self->wanted.viewport);
  kvs_worker_start (self->worker, &work, g_memdup2 (&self->wanted, sizeof self->wanted));
}

void
kvs_event_view_scroll_to_row (KvsEventView *self, double top)
{
  self->wanted.top = clamp_top (&self->wanted, top);
  self->wanted.seeks = FALSE;
  fetch (self);
}

static void
kvs_event_view_scrolled (KvsScrollArea *area, GtkOrientation orientation)
{
  KvsEventView *self = KVS_EVENT_VIEW (area);

  if (orientation == GTK_ORIENTATION_VERTICAL)
    kvs_event_view_scroll_to_row (self, round (kvs_scroll_area_get_position (self, orientation)) /
                                            self->row_height);
  else
    gtk_widget_queue_allocate (GTK_WIDGET (self));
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

  x = (int) -kvs_scroll_area_get_position (self, GTK_ORIENTATION_HORIZONTAL);
  gtk_widget_size_allocate (
      self->heading,
      &(GtkAllocation){ .x = x, .y = 0, .width = full_width, .height = self->heading_height }, -1);
  for (gint64 row = (gint64) self->shown_top; kvs_event_view_shows_row (self, row); row++)
    {
      GtkWidget *child = get_row_widget (self, row);
      int y =
          self->heading_height + (int) round (((double) row - self->shown_top) * self->row_height);

      gtk_widget_size_allocate (
          child,
          &(GtkAllocation){
              .x = x,
              .y = y,
              .width = MAX (full_width, measure_minimum (child, GTK_ORIENTATION_HORIZONTAL)),
              .height = self->row_height },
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
kvs_event_view_dispose (GObject *object)
{
  KvsEventView *self = KVS_EVENT_VIEW (object);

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
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_event_view_dispose;
  KVS_SCROLL_AREA_CLASS (klass)->scrolled = kvs_event_view_scrolled;
  widget_class->measure = kvs_event_view_measure;
  widget_class->size_allocate = kvs_event_view_size_allocate;
  widget_class->snapshot = kvs_event_view_snapshot;
  widget_class->focus = kvs_event_view_focus;
  widget_class->grab_focus = kvs_event_view_grab_focus;
  gtk_widget_class_set_css_name (widget_class, "eventview");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_GRID);

  row_chosen_signal = g_signal_new ("row-chosen", KVS_TYPE_EVENT_VIEW, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 2, G_TYPE_INT64, G_TYPE_INT);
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

  self->worker = kvs_worker_new (self);
  self->rows = g_ptr_array_new_with_free_func ((GDestroyNotify) gtk_widget_unparent);
  self->cursor = self->anchor = KVS_NO_ROW;
  self->row_height = 1;
  gtk_widget_add_css_class (widget, "view");
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_MULTI_SELECTABLE,
                                  TRUE, -1);
  kvs_event_view_init_input (self);
}

GtkWidget *
kvs_event_view_new (const KvsWorkspace *workspace)
{
  KvsEventView *self = g_object_new (KVS_TYPE_EVENT_VIEW, NULL);

  kvs_event_row_measure_columns (workspace, self->widths);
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
  self->cursor = self->anchor = KVS_NO_ROW;
  self->chooses_cursor = self->activates_cursor = FALSE;
  gtk_accessible_update_relation (
      GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_RELATION_ROW_COUNT,
      (int) MIN (kvs_event_position_count_rows (&self->wanted), G_MAXINT), -1);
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
  if (self->cursor == KVS_NO_ROW)
    return FALSE;
  *first_row = MIN (self->cursor, self->anchor);
  *n_rows = ABS (self->cursor - self->anchor) + 1;
  return TRUE;
}
