#include "ui/timeline/overview.h"

#include "ui/state/describe.h"
#include "ui/state/worker.h"
#include "ui/timeline/raster.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>
#include <math.h>

#define GRIP_WIDTH 6
#define TICK_HEIGHT 9
#define HIT_HEIGHT 4
#define N_SLOWEST 10
/* Marks keep this far from the ends, where the handle of a pane would take their clicks. */
#define MARK_MARGIN 8

typedef enum
{
  GRIP_NONE,
  GRIP_START,
  GRIP_END,
  GRIP_BODY,
  GRIP_MARK,
} Grip;

struct _KvsOverview
{
  GtkWidget parent_instance;

  KvsDocument *document;
  KvsViewState *state;
  GdkTexture *chart;
  const KvsPalette *chart_palette;
  KvsWorker *worker;
  GArray *slowest; /* KvsSpanRef, longest first */
  Grip grip;
  KvsRange drag_visible;
};

G_DEFINE_FINAL_TYPE (KvsOverview, kvs_overview, GTK_TYPE_WIDGET)

static double
get_time_per_pixel (KvsOverview *self)
{
  KvsRange whole = kvs_view_state_get_whole (self->state);

  return (double) (whole.to - whole.from) / MAX (1, gtk_widget_get_width (GTK_WIDGET (self)));
}

static double
to_x (KvsOverview *self, gint64 time)
{
  return (double) (time - self->document->whole.from) / get_time_per_pixel (self);
}

static gint64
to_time (KvsOverview *self, double x)
{
  return self->document->whole.from + llround (x * get_time_per_pixel (self));
}

/* By the square root, so that a burst does not flatten all the rest. */
static GdkTexture *
paint_chart (const guint64 *activity, int width, int height, const KvsPalette *palette)
{
  cairo_surface_t *surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, width, height);
  g_autofree double *rates = g_new0 (double, (gsize) width);
  cairo_t *cr = cairo_create (surface);
  KvsRaster raster = { 0 };
  double most = 1;

  for (int x = 0; x < width; x++)
    {
      int first = x * KVS_OVERVIEW_BINS / width,
          end = MAX (first + 1, (x + 1) * KVS_OVERVIEW_BINS / width);

      for (int bin = first; bin < end; bin++)
        rates[x] += (double) activity[bin] / (end - first);
      most = MAX (most, rates[x]);
    }
  kvs_raster_begin (&raster, width, height, palette->background);
  for (int x = 0; x < width; x++)
    kvs_raster_add_run (&raster, x, height - (int) ceil (sqrt (rates[x] / most) * height * 0.9),
                        height, kvs_color_mix (palette->background, palette->accent, 0.7));
  kvs_raster_finish (&raster, NULL, cr);
  kvs_raster_clear (&raster);
  cairo_destroy (cr);
  return kvs_texture_from_surface (surface);
}

static void
snapshot_band (KvsOverview *self, GtkSnapshot *snapshot, double from, double to, KvsColor color,
               float alpha)
{
  GdkRGBA rgba = kvs_color_to_rgba (color, alpha);

  gtk_snapshot_append_color (
      snapshot, &rgba,
      &GRAPHENE_RECT_INIT ((float) round (from), 0, (float) (round (to) - round (from)),
                           (float) gtk_widget_get_height (GTK_WIDGET (self))));
}

static double
get_mark_x (KvsOverview *self, gint64 time)
{
  const double x = to_x (self, time);

  return round (MAX (MARK_MARGIN, MIN (x, gtk_widget_get_width (GTK_WIDGET (self)) - MARK_MARGIN)));
}

static double
get_exit_x (KvsOverview *self, KvsSpanRef exit)
{
  return get_mark_x (self, kvs_trace_get_span (self->document->trace, exit).start);
}

/* Markers are lines, and the hits of a search are ticks along the bottom. */
static void
snapshot_marks (KvsOverview *self, GtkSnapshot *snapshot, const KvsPalette *palette)
{
  const GArray *markers = kvs_view_state_get_markers (self->state);
  const KvsHits *hits = kvs_view_state_get_hits (self->state);
  const GdkRGBA color = kvs_color_to_rgba (palette->text, 1);
  const int width = gtk_widget_get_width (GTK_WIDGET (self)),
            height = gtk_widget_get_height (GTK_WIDGET (self));
  gint64 hit;

  for (guint i = 0; i < markers->len; i++)
    {
      const double x = get_mark_x (self, g_array_index (markers, KvsMarker, i).time);

      snapshot_band (self, snapshot, x - 1, x + 1, palette->warning, 1);
    }
  for (int x = 0; hits && x < width; x += 2)
    if (kvs_times_find_nearest (hits->times, (KvsRange){ to_time (self, x), to_time (self, x + 2) },
                                &hit))
      gtk_snapshot_append_color (
          snapshot, &color,
          &GRAPHENE_RECT_INIT ((float) x, (float) (height - HIT_HEIGHT), 2, HIT_HEIGHT));
}

/* The slowest exits are short ticks along the top, and the fatal ones are lines. */
static void
snapshot_exits (KvsOverview *self, GtkSnapshot *snapshot, const KvsPalette *palette)
{
  const GArray *slowest = self->slowest, *fatal = self->document->fatal_exits;
  const GdkRGBA color = kvs_color_to_rgba (palette->text, 1);

  for (guint i = 0; i < slowest->len; i++)
    gtk_snapshot_append_color (
        snapshot, &color,
        &GRAPHENE_RECT_INIT ((float) get_exit_x (self, g_array_index (slowest, KvsSpanRef, i)) - 1,
                             0, 2, i == 0 ? TICK_HEIGHT : TICK_HEIGHT - 4));
  for (guint i = 0; i < fatal->len; i++)
    {
      const double x = get_exit_x (self, g_array_index (fatal, KvsSpanRef, i));

      snapshot_band (self, snapshot, x - 2, x + 2, palette->error, 1);
    }
}

static gboolean
find_near (KvsOverview *self, const GArray *exits, double x, KvsSpanRef *found)
{
  for (guint i = 0; i < exits->len; i++)
    if (fabs (get_exit_x (self, g_array_index (exits, KvsSpanRef, i)) - x) <= 3)
      {
        *found = g_array_index (exits, KvsSpanRef, i);
        return TRUE;
      }
  return FALSE;
}

/* The exit whose mark is at @x, @y. */
static gboolean
find_exit (KvsOverview *self, double x, double y, KvsSpanRef *found)
{
  return find_near (self, self->document->fatal_exits, x, found) ||
         (y <= TICK_HEIGHT + 2 && find_near (self, self->slowest, x, found));
}

/* The marker or the hit at @x, @y. */
static gboolean
find_moment (KvsOverview *self, double x, double y, gint64 *time)
{
  const GArray *markers = kvs_view_state_get_markers (self->state);
  const KvsHits *hits = kvs_view_state_get_hits (self->state);

  for (guint i = 0; i < markers->len; i++)
    {
      *time = g_array_index (markers, KvsMarker, i).time;
      if (fabs (get_mark_x (self, *time) - x) <= 3)
        return TRUE;
    }
  return hits && y >= gtk_widget_get_height (GTK_WIDGET (self)) - HIT_HEIGHT - 2 &&
         kvs_times_find_nearest (hits->times,
                                 (KvsRange){ to_time (self, x - 3), to_time (self, x + 3) }, time);
}

static char *
describe_exit (KvsOverview *self, KvsSpanRef ref)
{
  g_autofree char *description = NULL;
  KvsSpanDetails span;

  kvs_trace_get_brief_details (self->document->trace, ref, &span);
  description = kvs_describe_span (self->document->trace, ref.kind, &span);
  return g_strdup_printf (span.class->is_fatal ? _ ("An exit with a fatal ending: %s")
                                               : _ ("One of the slowest: %s"),
                          description);
}

static char *
describe_moment (KvsOverview *self, gint64 time)
{
  const KvsMarker *marker = kvs_view_state_find_marker (self->state, time);
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, marker ? g_strdup (_ ("Marker"))
                               : g_strdup_printf (_ ("An event that matches “%s”"),
                                                  kvs_view_state_get_hits (self->state)->phrase));
  kvs_add_phrase (text, marker ? g_strdup (marker->note) : NULL);
  return g_string_free (text, FALSE);
}

static gboolean
kvs_overview_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                            GtkTooltip *tooltip)
{
  KvsOverview *self = KVS_OVERVIEW (widget);
  g_autofree char *text = NULL;
  KvsSpanRef ref;
  gint64 time;

  if (find_exit (self, x, y, &ref))
    text = describe_exit (self, ref);
  else if (find_moment (self, x, y, &time))
    text = describe_moment (self, time);
  gtk_tooltip_set_text (tooltip,
                        text ? text : _ ("Activity over the whole trace. Drag to zoom or move."));
  return self->grip == GRIP_NONE;
}

static void
kvs_overview_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KvsOverview *self = KVS_OVERVIEW (widget);
  const KvsPalette *palette = kvs_get_current_palette ();
  int width = gtk_widget_get_width (widget), height = gtk_widget_get_height (widget),
      scale = gtk_widget_get_scale_factor (widget);
  KvsRange visible = kvs_view_state_get_visible (self->state), selection;
  double from = to_x (self, visible.from), to = MAX (to_x (self, visible.to), from + 2);

  if (width == 0 || height == 0)
    return;
  if (self->chart_palette != palette || gdk_texture_get_width (self->chart) != width * scale ||
      gdk_texture_get_height (self->chart) != height * scale)
    {
      g_clear_object (&self->chart);
      self->chart = paint_chart (self->document->activity, width * scale, height * scale, palette);
      self->chart_palette = palette;
    }
  gtk_snapshot_append_texture (snapshot, self->chart,
                               &GRAPHENE_RECT_INIT (0, 0, (float) width, (float) height));
  if (kvs_view_state_get_selection (self->state, &selection) &&
      !kvs_view_state_is_visiting (self->state))
    snapshot_band (self, snapshot, to_x (self, selection.from), to_x (self, selection.to) + 1,
                   palette->accent, 0.25f);
  if (from >= 0.5 || to <= width - 0.5)
    {
      snapshot_band (self, snapshot, 0, from, palette->line, 0.6f);
      snapshot_band (self, snapshot, to, width, palette->line, 0.6f);
      snapshot_band (self, snapshot, from - 1, from + 1, palette->text, 0.8f);
      snapshot_band (self, snapshot, to - 1, to + 1, palette->text, 0.8f);
    }
  snapshot_marks (self, snapshot, palette);
  snapshot_exits (self, snapshot, palette);
}

static Grip
find_grip (KvsOverview *self, double x)
{
  KvsRange visible = kvs_view_state_get_visible (self->state);
  double from = to_x (self, visible.from), to = to_x (self, visible.to);
  gboolean has_edges = to - from > 3 * GRIP_WIDTH;

  if (has_edges && fabs (x - from) < GRIP_WIDTH)
    return GRIP_START;
  if (has_edges && fabs (x - to) < GRIP_WIDTH)
    return GRIP_END;
  /* With all of the trace in view there is nothing to move, and a drag marks a range to zoom to. */
  if (to - from > gtk_widget_get_width (GTK_WIDGET (self)) - 1)
    return GRIP_NONE;
  return GRIP_BODY;
}

static void
on_drag_begin (KvsOverview *self, double x, double y)
{
  KvsRange visible = kvs_view_state_get_visible (self->state);
  gint64 half = (visible.to - visible.from) / 2, time = to_time (self, x), moment;
  KvsSpanRef exit;

  self->grip = GRIP_MARK;
  if (find_exit (self, x, y, &exit))
    kvs_view_state_visit_span (self->state, exit);
  else if (find_moment (self, x, y, &moment))
    kvs_view_state_go_to_time (self->state, moment);
  else
    self->grip = find_grip (self, x);
  if (self->grip == GRIP_BODY &&
      (x < to_x (self, visible.from) - 2 || x > to_x (self, visible.to) + 2))
    kvs_view_state_slide (self->state,
                          (KvsRange){ time - half, time - half + visible.to - visible.from });
  self->drag_visible = kvs_view_state_get_visible (self->state);
}

static void
on_drag_update (KvsOverview *self, double dx, double dy, GtkGestureDrag *gesture)
{
  KvsRange start = self->drag_visible;
  gint64 distance = llround (dx * get_time_per_pixel (self));
  gint64 fixed, moved;
  double x;

  if (self->grip == GRIP_BODY)
    {
      kvs_view_state_slide (self->state, (KvsRange){ start.from + distance, start.to + distance });
      return;
    }
  if (self->grip == GRIP_MARK || (self->grip == GRIP_NONE && fabs (dx) < GRIP_WIDTH))
    return;
  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  fixed = self->grip == GRIP_START ? start.to
          : self->grip == GRIP_END ? start.from
                                   : to_time (self, x);
  moved = to_time (self, CLAMP (x + dx, 0, gtk_widget_get_width (GTK_WIDGET (self))));
  kvs_view_state_slide (self->state, (KvsRange){ MIN (fixed, moved), MAX (fixed, moved) });
}

static void
on_drag_end (KvsOverview *self)
{
  self->grip = GRIP_NONE;
}

static void
on_motion (KvsOverview *self, double x, double y)
{
  static const char *const cursors[] = {
    [GRIP_NONE] = "crosshair", [GRIP_START] = "w-resize", [GRIP_END] = "e-resize",
    [GRIP_BODY] = "grab",      [GRIP_MARK] = "pointer",
  };
  KvsSpanRef exit;
  gint64 moment;

  gtk_widget_set_cursor_from_name (
      GTK_WIDGET (self), cursors[find_exit (self, x, y, &exit) || find_moment (self, x, y, &moment)
                                     ? GRIP_MARK
                                     : find_grip (self, x)]);
}

static gpointer
find_slowest (gpointer query, KvsJob *job, GError **error)
{
  return kvs_query_slowest (query, N_SLOWEST, job, error);
}

/* The tables explain a query that the trace cannot answer. */
static void
show_slowest (gpointer owner, gpointer query, gpointer slowest, const GError *error)
{
  KvsOverview *self = owner;

  g_array_set_size (self->slowest, 0);
  if (slowest)
    g_array_append_vals (self->slowest, ((GArray *) slowest)->data, ((GArray *) slowest)->len);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
update_slowest (KvsOverview *self)
{
  static const KvsWork work = { .run = find_slowest,
                                .done = show_slowest,
                                .free_input = (GDestroyNotify) kvs_query_free,
                                .free_result = (GDestroyNotify) g_array_unref };
  KvsQuery *query =
      kvs_view_state_make_drawn_query (self->state, kvs_view_state_get_report (self->state));

  query->no_doubtful = TRUE;
  kvs_worker_start (self->worker, &work, query);
}

static void
on_state_changed (KvsOverview *self, KvsChange changes)
{
  g_autofree char *range = NULL;

  if (changes & KVS_CHANGE_DRAWN_QUERY)
    update_slowest (self);
  if (!(changes & (KVS_CHANGE_VISIBLE | KVS_CHANGE_SELECTION | KVS_CHANGE_MARKS)))
    return;
  range = kvs_describe_period (self->document->trace, kvs_view_state_get_visible (self->state));
  gtk_accessible_update_property (GTK_ACCESSIBLE (self), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, range,
                                  -1);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
kvs_overview_finalize (GObject *object)
{
  KvsOverview *self = KVS_OVERVIEW (object);

  g_clear_object (&self->chart);
  kvs_worker_free (self->worker);
  g_array_unref (self->slowest);
  g_object_unref (self->state);
  kvs_document_unref (self->document);
  G_OBJECT_CLASS (kvs_overview_parent_class)->finalize (object);
}

static void
kvs_overview_class_init (KvsOverviewClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kvs_overview_finalize;
  GTK_WIDGET_CLASS (klass)->snapshot = kvs_overview_snapshot;
  GTK_WIDGET_CLASS (klass)->query_tooltip = kvs_overview_query_tooltip;
  gtk_widget_class_set_css_name (GTK_WIDGET_CLASS (klass), "overview");
  gtk_widget_class_set_accessible_role (GTK_WIDGET_CLASS (klass), GTK_ACCESSIBLE_ROLE_IMG);
}

static void
kvs_overview_init (KvsOverview *self)
{
  GtkGesture *drag = kvs_add_controller (self, gtk_gesture_drag_new ());

  self->worker = kvs_worker_new (self);
  self->slowest = g_array_new (FALSE, FALSE, sizeof (KvsSpanRef));
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  gtk_widget_set_has_tooltip (GTK_WIDGET (self), TRUE);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_motion_new ()), "motion",
                            G_CALLBACK (on_motion), self);
  gtk_widget_set_hexpand (GTK_WIDGET (self), TRUE);
  gtk_widget_set_overflow (GTK_WIDGET (self), GTK_OVERFLOW_HIDDEN);
  kvs_set_accessible_label (self, _ ("Overview of the whole trace"));
  kvs_redraw_on_style_change (GTK_WIDGET (self));
}

GtkWidget *
kvs_overview_new (KvsDocument *document, KvsViewState *state)
{
  KvsOverview *self = g_object_new (KVS_TYPE_OVERVIEW, NULL);

  self->document = kvs_document_ref (document);
  self->state = g_object_ref (state);
  g_signal_connect_object (state, "changed", G_CALLBACK (on_state_changed), self,
                           G_CONNECT_SWAPPED);
  on_state_changed (self, KVS_CHANGE_ALL);
  return GTK_WIDGET (self);
}
