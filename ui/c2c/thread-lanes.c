#include "ui/c2c/thread-lanes.h"

#include <glib/gi18n.h>
#include <math.h>

/* In logical pixels. */
#define BAR_PITCH 4
#define BAR_GAP 1
#define MIN_BAR_HEIGHT 5
#define MARGIN 4

static guint32
get_thread (const KvsLinesDocument *document, guint lane)
{
  return g_array_index (document->lanes, guint32, lane);
}

static void
describe (gpointer data, guint lane, char **title, char **subtitle)
{
  KvsLinesDocument *document = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);
  guint32 thread = get_thread (document, lane);

  *title = kvs_memory_thread_get_title (&document->query->memory->threads[thread]);
  *subtitle = kvs_metric_format_count (
      document->query->metric,
      kvs_contention_count (document->contention, thread, G_MININT64, G_MAXINT64));
}

static guint64 *
count_bars (const KvsContention *contention, guint32 thread, KvsRange range, guint n_bars)
{
  guint64 *counts = g_new0 (guint64, n_bars);

  if (contention)
    kvs_contention_count_bins (contention, thread, range.from, range.to, n_bars, counts);
  return counts;
}

static guint64
get_peak (KvsLinesDocument *document, KvsRange range, guint n_bars)
{
  if (document->peak.count && document->peak.from == range.from && document->peak.to == range.to &&
      document->peak.n_bars == n_bars)
    return document->peak.count;

  document->peak =
      (typeof (document->peak)){ .from = range.from, .to = range.to, .n_bars = n_bars, .count = 1 };
  for (guint i = 0; i < document->busiest->len; i++)
    {
      g_autofree guint64 *counts = count_bars (
          document->contention, g_array_index (document->busiest, guint32, i), range, n_bars);

      for (guint bar = 0; bar < n_bars; bar++)
        document->peak.count = MAX (document->peak.count, counts[bar]);
    }
  return document->peak.count;
}

static double
get_x (const KvsLaneCanvas *canvas, gint64 time)
{
  double x = (double) (time - canvas->range.from) / (canvas->range.to - canvas->range.from) *
             canvas->width;

  return CLAMP (x, 0, canvas->width);
}

static void
paint_bars (const KvsLaneCanvas *canvas, const guint64 *counts, guint n_bars, guint64 peak,
            KvsColor color)
{
  double margin = round (MARGIN * canvas->scale), room = canvas->height - 2 * margin;

  for (guint bar = 0; bar < n_bars; bar++)
    if (counts[bar])
      {
        double left = round ((double) bar * canvas->width / n_bars),
               right = round ((bar + 1.0) * canvas->width / n_bars);
        double height =
            round (MAX (room * MIN (counts[bar], peak) / peak, MIN_BAR_HEIGHT * canvas->scale));

        cairo_rectangle (canvas->cr, left, canvas->height - margin - height,
                         right - left - round (BAR_GAP * canvas->scale), height);
      }
  kvs_set_source_color (canvas->cr, color, 1);
  cairo_fill (canvas->cr);
}

static void
paint (gpointer data, guint lane, const KvsLaneCanvas *canvas)
{
  KvsLinesDocument *document = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);
  const KvsPalette *palette = canvas->palette;
  guint32 number = get_thread (document, lane);
  const KvsMemoryThread *thread = &document->query->memory->threads[number];
  guint n_bars = MAX (1, canvas->width / (BAR_PITCH * canvas->scale));
  guint64 peak = get_peak (document, canvas->range, n_bars);
  g_autofree guint64 *all = count_bars (document->contention, number, canvas->range, n_bars);
  g_autofree guint64 *chosen = count_bars (document->chosen, number, canvas->range, n_bars);
  double margin = round (MARGIN * canvas->scale);
  double left = floor (get_x (canvas, thread->first_time)),
         right = ceil (get_x (canvas, thread->last_time + 1));

  /* A band from the first sample to the last tells a thread without contention from an absent one.
   */
  cairo_rectangle (canvas->cr, left, margin, right - left, canvas->height - 2 * margin);
  kvs_set_source_color (canvas->cr, palette->shades[KVS_SHADE_IDLE], 1);
  cairo_fill (canvas->cr);

  paint_bars (canvas, all, n_bars, peak,
              document->chosen ? palette->shades[KVS_SHADE_MUTED] : palette->accent);
  paint_bars (canvas, chosen, n_bars, peak, palette->accent);
}

static char *
get_tooltip (gpointer data, guint lane, KvsRange range)
{
  KvsLinesDocument *document = data;
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);
  guint32 thread = get_thread (document, lane);
  /* @range is one pixel wide, and a bar is wider. */
  gint64 reach = (range.to - range.from) * (BAR_PITCH / 2);
  guint64 count =
      kvs_contention_count (document->contention, thread, range.from - reach, range.to + reach);
  g_autofree char *text = count ? kvs_metric_format_count (document->query->metric, count) : NULL;

  if (!text || !document->chosen)
    return g_steal_pointer (&text);
  /* Translators: %s is a count with its unit, such as "12 HITMs". */
  return g_strdup_printf (_ ("%s, %'lu on the chosen line"), text,
                          (gulong) kvs_contention_count (document->chosen, thread,
                                                         range.from - reach, range.to + reach));
}

static void
count (gpointer data, KvsRange range, guint width, guint64 *counts)
{
  const KvsLinesDocument *document = data;

  for (guint lane = 0; lane < document->lanes->len; lane++)
    kvs_contention_count_bins (document->overview, get_thread (document, lane), range.from,
                               range.to, width, counts);
}

void
kvs_thread_lanes_init (KvsLaneGroup *group, KvsLinesDocument *document)
{
  *group = (KvsLaneGroup){
    .title = _ ("Cache Line Contention"),
    .n_lanes = document->lanes->len,
    .data = document,
    .describe = describe,
    .paint = paint,
    .get_tooltip = get_tooltip,
    .count = count,
  };
}
