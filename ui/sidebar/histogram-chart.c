#include "ui/sidebar/histogram-chart.h"

#include "ui/state/describe.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

#define MIN_BINS 16
/* An axis with no more bins also marks 2 and 5 times the powers of ten. */
#define NARROW_BINS 22
/* A chart that is higher also has a scale of counts. */
#define LOW_HEIGHT 130

struct _KvsHistogramChart
{
  GtkWidget parent_instance;

  KvsViewState *state;
  KvsHistogram histogram;
  KvsShade shade;
  guint first_bin; /* those on the axis */
  guint end_bin;
  gboolean is_dragging;
  guint drag_bins[2]; /* where the drag began, and where it is */
};

G_DEFINE_FINAL_TYPE (KvsHistogramChart, kvs_histogram_chart, GTK_TYPE_WIDGET)

static guint durations_chosen_signal;

static double
bin_to_x (KvsHistogramChart *self, double bin)
{
  return round ((bin - self->first_bin) * gtk_widget_get_width (GTK_WIDGET (self)) /
                (self->end_bin - self->first_bin));
}

static guint
x_to_bin (KvsHistogramChart *self, double x)
{
  double bin = self->first_bin + x * (self->end_bin - self->first_bin) /
                                     MAX (1, gtk_widget_get_width (GTK_WIDGET (self)));

  return (guint) CLAMP (bin, self->first_bin, self->end_bin - 1);
}

static gboolean
is_bin_chosen (KvsHistogramChart *self, guint bin)
{
  const KvsQuery *filter = kvs_view_state_get_filter (self->state);
  const KvsDotBox *box = kvs_view_state_get_box (self->state);

  if (self->is_dragging)
    return bin >= MIN (self->drag_bins[0], self->drag_bins[1]) &&
           bin <= MAX (self->drag_bins[0], self->drag_bins[1]);
  if (box && box->kind == kvs_view_state_get_report (self->state) &&
      (kvs_histogram_bin_start (bin + 1) <= box->min_duration ||
       kvs_histogram_bin_start (bin) > box->max_duration))
    return FALSE;
  return kvs_histogram_bin_start (bin + 1) > filter->min_duration &&
         kvs_histogram_bin_start (bin) <= filter->max_duration;
}

static void
fill (GtkSnapshot *snapshot, KvsColor color, float alpha, double x, double y, double width,
      double height)
{
  GdkRGBA rgba = kvs_color_to_rgba (color, alpha);

  gtk_snapshot_append_color (
      snapshot, &rgba, &GRAPHENE_RECT_INIT ((float) x, (float) y, (float) width, (float) height));
}

/* Returns the top of the axis. */
static int
snapshot_axis (KvsHistogramChart *self, GtkSnapshot *snapshot, const KvsPalette *palette)
{
  static const char *const time_units[] = { " ns", " µs", " ms", " s" };
  static const char *const tick_units[] = { "", " k", " M", " G" };
  gboolean in_ticks = kvs_trace_is_in_ticks (kvs_view_state_get_trace (self->state));
  GtkWidget *widget = GTK_WIDGET (self);
  g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, "0");
  GdkRGBA color = kvs_color_to_rgba (palette->dim_text, 1);
  const gboolean is_large = gtk_widget_get_height (widget) > LOW_HEIGHT;
  const guint stride = is_large || self->end_bin - self->first_bin <= NARROW_BINS ? 1 : 3;
  int width, height, top;
  double free_x = 0;
  guint bin = 0;

  pango_layout_get_pixel_size (text, NULL, &height);
  top = gtk_widget_get_height (widget) - height - 3;
  fill (snapshot, palette->dim_text, 0.5f, 0, top, gtk_widget_get_width (widget), 1);
  for (guint step = 0; step < 3 * 13; step += stride)
    {
      guint power = step / 3;
      double multiple = (const double[]){ 1, 2, 5 }[step % 3];
      double duration = multiple * pow (10, power), x;
      guint unit = MIN (power / 3, 3);
      g_autofree char *label = g_strdup_printf ("%.0f%s", multiple * pow (10, power - 3 * unit),
                                                (in_ticks ? tick_units : time_units)[unit]);
      double low, high;

      while ((double) kvs_histogram_bin_start (bin + 1) <= duration)
        bin++;
      if (bin < self->first_bin || bin >= self->end_bin)
        continue;
      low = (double) kvs_histogram_bin_start (bin);
      high = (double) kvs_histogram_bin_start (bin + 1);
      x = bin_to_x (self, bin + (duration - low) / (high - low));
      fill (snapshot, palette->dim_text, 0.5f, x, top, 1, 4);
      pango_layout_set_text (text, label, -1);
      pango_layout_get_pixel_size (text, &width, NULL);
      x = CLAMP (x - (width >> 1), 0, gtk_widget_get_width (widget) - width);
      if (x < free_x)
        continue;
      free_x = x + width + 8;
      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT ((float) x, (float) top + 3));
      gtk_snapshot_append_layout (snapshot, text, &color);
      gtk_snapshot_restore (snapshot);
    }
  return top;
}

static double
count_to_height (guint64 count, guint64 most, int bottom)
{
  return ceil (bottom * log1p ((double) count) / log1p ((double) most));
}

static void
snapshot_counts (GtkWidget *widget, GtkSnapshot *snapshot, guint64 most, int bottom)
{
  const KvsPalette *palette = kvs_get_current_palette ();
  const GdkRGBA color = kvs_color_to_rgba (palette->dim_text, 1);

  for (guint64 count = 1; count <= most; count *= 10)
    {
      g_autofree char *label = g_strdup_printf ("%'" PRIu64, count);
      g_autoptr (PangoLayout) text = gtk_widget_create_pango_layout (widget, label);
      const double y = bottom - count_to_height (count, most, bottom);

      fill (snapshot, palette->dim_text, 0.2f, 0, y, gtk_widget_get_width (widget), 1);
      gtk_snapshot_save (snapshot);
      gtk_snapshot_translate (snapshot, &GRAPHENE_POINT_INIT (0, (float) y));
      gtk_snapshot_append_layout (snapshot, text, &color);
      gtk_snapshot_restore (snapshot);
    }
}

/* Counts are on a logarithmic scale too: the tail is a handful among millions. */
static void
kvs_histogram_chart_snapshot (GtkWidget *widget, GtkSnapshot *snapshot)
{
  KvsHistogramChart *self = KVS_HISTOGRAM_CHART (widget);
  const KvsPalette *palette = kvs_get_current_palette ();
  KvsColor color =
      self->shade == KVS_SHADE_NONE
          ? palette->accent
          : palette->shades[self->shade == KVS_SHADE_IDLE ? KVS_SHADE_OTHER : self->shade];
  int bottom = snapshot_axis (self, snapshot, palette);
  gboolean is_narrowed =
      !is_bin_chosen (self, self->first_bin) || !is_bin_chosen (self, self->end_bin - 1);
  guint64 most = 1;

  for (guint bin = self->first_bin; bin < self->end_bin; bin++)
    most = MAX (most, self->histogram.counts[bin]);
  for (guint bin = self->first_bin; bin < self->end_bin; bin++)
    {
      double x = bin_to_x (self, bin), width = bin_to_x (self, bin + 1) - x;
      double height = count_to_height (self->histogram.counts[bin], most, bottom);
      gboolean is_chosen = is_bin_chosen (self, bin);

      if (is_narrowed && is_chosen)
        fill (snapshot, palette->accent, 0.14f, x, 0, width, bottom);
      if (height > 0)
        fill (snapshot, is_chosen ? color : palette->shades[KVS_SHADE_MUTED], 1, x, bottom - height,
              width - (width > 3), height);
    }
  if (gtk_widget_get_height (widget) > LOW_HEIGHT)
    snapshot_counts (widget, snapshot, most, bottom);
}

/* Either side is open where it reaches the last bar. */
static void
choose_bins (KvsHistogramChart *self, guint first, guint end)
{
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (self->state));

  filter->min_duration = first <= self->histogram.first_bin ? 0 : kvs_histogram_bin_start (first);
  filter->max_duration =
      end >= self->histogram.end_bin ? G_MAXUINT64 : kvs_histogram_bin_start (end) - 1;
  kvs_view_state_take_filter (self->state, filter);
}

static void
on_drag_begin (KvsHistogramChart *self, double x)
{
  self->drag_bins[0] = self->drag_bins[1] = x_to_bin (self, x);
  self->is_dragging = TRUE;
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_update (KvsHistogramChart *self, double dx, double dy, GtkGestureDrag *gesture)
{
  double x;

  gtk_gesture_drag_get_start_point (gesture, &x, NULL);
  self->drag_bins[1] = x_to_bin (self, x + dx);
  gtk_widget_queue_draw (GTK_WIDGET (self));
}

static void
on_drag_end (KvsHistogramChart *self)
{
  self->is_dragging = FALSE;
  choose_bins (self, MIN (self->drag_bins[0], self->drag_bins[1]),
               MAX (self->drag_bins[0], self->drag_bins[1]) + 1);
  g_signal_emit (self, durations_chosen_signal, 0);
}

/* Left takes in more of the tail, starting from its end, and Right less. */
static gboolean
on_key_pressed (KvsHistogramChart *self, guint key)
{
  guint first = self->first_bin, end = self->histogram.end_bin;

  if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
    g_signal_emit (self, durations_chosen_signal, 0);
  else if (key != GDK_KEY_Left && key != GDK_KEY_Right)
    return FALSE;
  else if (end > 0)
    {
      while (first < end && !is_bin_chosen (self, first))
        first++;
      if (kvs_view_state_get_filter (self->state)->min_duration == 0)
        first = end;
      choose_bins (self, key == GDK_KEY_Left ? MAX (first, 1) - 1 : MIN (first + 1, end - 1), end);
    }
  return TRUE;
}

static gboolean
kvs_histogram_chart_query_tooltip (GtkWidget *widget, int x, int y, gboolean by_keyboard,
                                   GtkTooltip *tooltip)
{
  KvsHistogramChart *self = KVS_HISTOGRAM_CHART (widget);
  const KvsTrace *trace = kvs_view_state_get_trace (self->state);
  guint bin = x_to_bin (self, x);
  guint64 count = self->histogram.counts[bin];
  g_autofree char *from = kvs_describe_duration (trace, kvs_histogram_bin_start (bin));
  g_autofree char *to = kvs_describe_duration (trace, kvs_histogram_bin_start (bin + 1));
  g_autofree char *text = g_strdup_printf (
      ngettext ("%'" PRIu64 " sample from %s to %s\nDrag to list the exits",
                "%'" PRIu64 " samples from %s to %s\nDrag to list the exits", count),
      count, from, to);

  gtk_tooltip_set_text (tooltip, text);
  return !self->is_dragging;
}

static void
kvs_histogram_chart_finalize (GObject *object)
{
  g_object_unref (KVS_HISTOGRAM_CHART (object)->state);
  G_OBJECT_CLASS (kvs_histogram_chart_parent_class)->finalize (object);
}

static void
kvs_histogram_chart_class_init (KvsHistogramChartClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = kvs_histogram_chart_finalize;
  widget_class->snapshot = kvs_histogram_chart_snapshot;
  widget_class->query_tooltip = kvs_histogram_chart_query_tooltip;
  gtk_widget_class_set_css_name (widget_class, "histogram");
  gtk_widget_class_set_accessible_role (widget_class, GTK_ACCESSIBLE_ROLE_IMG);
  durations_chosen_signal = g_signal_new ("durations-chosen", KVS_TYPE_HISTOGRAM_CHART,
                                          G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void
kvs_histogram_chart_init (KvsHistogramChart *self)
{
  GtkGesture *drag = kvs_add_controller (self, gtk_gesture_drag_new ());

  self->end_bin = MIN_BINS;
  g_signal_connect_swapped (drag, "drag-begin", G_CALLBACK (on_drag_begin), self);
  g_signal_connect_swapped (drag, "drag-update", G_CALLBACK (on_drag_update), self);
  g_signal_connect_swapped (drag, "drag-end", G_CALLBACK (on_drag_end), self);
  g_signal_connect_swapped (kvs_add_controller (self, gtk_event_controller_key_new ()),
                            "key-pressed", G_CALLBACK (on_key_pressed), self);
  g_object_set (self, "focusable", TRUE, "has-tooltip", TRUE, NULL);
  gtk_widget_set_cursor_from_name (GTK_WIDGET (self), "crosshair");
  kvs_set_accessible_label (self, _ ("Histogram of durations"));
  kvs_redraw_on_style_change (GTK_WIDGET (self));
}

KvsHistogramChart *
kvs_histogram_chart_new (KvsViewState *state)
{
  KvsHistogramChart *self = g_object_new (KVS_TYPE_HISTOGRAM_CHART, NULL);

  self->state = g_object_ref (state);
  return self;
}

void
kvs_histogram_chart_set (KvsHistogramChart *self, const KvsHistogram *histogram,
                         const KvsHistogram *other, KvsShade shade)
{
  const gboolean has_bars = histogram->end_bin > 0;
  guint first = histogram->first_bin, end = histogram->end_bin, margin;

  if (other && other->end_bin > 0)
    {
      first = MIN (first, other->first_bin);
      end = MAX (end, other->end_bin);
    }
  margin = end - first + 2 < MIN_BINS ? (MIN_BINS - (end - first)) / 2 : 1;
  self->histogram = *histogram;
  self->shade = shade;
  self->first_bin = has_bars ? first - MIN (margin, first) : 0;
  self->end_bin = has_bars ? MIN (end + margin, KVS_HISTOGRAM_BINS) : MIN_BINS;
  gtk_widget_set_child_visible (GTK_WIDGET (self), has_bars);
  gtk_widget_queue_resize (GTK_WIDGET (self));
}
