#include "ui/timeline/plot-private.h"

#include <glib/gi18n.h>

#define SECOND 1e9

char *
kvs_describe_rate (const KvsTrace *trace, double per_second)
{
  static const char *const prefixes[] = { "", " k", " M", " G" };
  guint step = 0;

  for (; per_second >= 999.5 && step < G_N_ELEMENTS (prefixes) - 1; step++)
    per_second /= 1000;
  /* Translators: a number, perhaps k, M or G, and per second or per 10⁹ ticks of a clock. */
  return g_strdup_printf (kvs_trace_is_in_ticks (trace) ? _ ("%.3g%s/Gt") : _ ("%.3g%s/s"),
                          per_second, prefixes[step]);
}

/* 1, 2 or 5 times a power of ten. */
static double
round_up (double value)
{
  const double power = pow (10, floor (log10 (value)));

  return power * (value <= power ? 1 : value <= 2 * power ? 2 : value <= 5 * power ? 5 : 10);
}

/* From the bottom up, with the muted ones last. */
static KvsShade
get_stacked_shade (guint place)
{
  if (place == KVS_N_SHADES - 1)
    return KVS_SHADE_MUTED;
  return place < KVS_SHADE_MUTED ? place : place + 1;
}

void
kvs_plot_read_rates (KvsPlot *plot, const KvsScene *scene, const KvsRow *row)
{
  const KvsColumns columns = kvs_plot_get_columns (scene);
  const double to_rate = SECOND / ldexp (1, (int) columns.shift);
  const int top = kvs_scene_px (scene, KVS_PLOT_MARGIN);
  const int bottom = MAX (top, kvs_scene_get_bands (scene, row).strip - kvs_scene_px (scene, 2));
  g_autofree guint32 *counts = g_new (guint32, (gsize) columns.count * KVS_N_SHADES);
  KvsColor colors[KVS_N_SHADES];
  guint32 most = 0;

  kvs_scatter_count (scene->drawing->scatter, row->lane, columns, counts);
  for (guint column = 0; column < columns.count; column++)
    {
      guint32 sum = 0;

      for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
        sum += counts[column * KVS_N_SHADES + shade];
      most = MAX (most, sum);
    }
  if (most == 0)
    return;
  plot->top_rate = round_up (most * to_rate);
  kvs_plot_add_grid_line (plot, scene, top);
  for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
    colors[shade] = kvs_get_point_color (scene->palette, shade);
  for (guint column = 0; column < columns.count; column++)
    {
      KvsStamp bar = kvs_plot_make_column_stamp (scene, columns, column);
      guint32 sum = 0;

      bar.y = bottom;
      for (guint place = 0; place < KVS_N_SHADES; place++)
        {
          const KvsShade shade = get_stacked_shade (place);
          const guint32 count = counts[column * KVS_N_SHADES + shade];

          if (count == 0)
            continue;
          sum += count;
          /* Rounded up, so that a single span shows beside a burst. */
          bar.height =
              bar.y - bottom + (int) ceil (sum * to_rate / plot->top_rate * (bottom - top));
          bar.y -= bar.height;
          bar.color = colors[shade];
          if (bar.height > 0)
            g_array_append_val (plot->stamps, bar);
        }
    }
}

void
kvs_plot_label_rates (const KvsPlot *plot, const KvsScene *scene, cairo_t *cr)
{
  g_autofree char *rate = kvs_describe_rate (kvs_scene_get_trace (scene), plot->top_rate);

  kvs_plot_paint_scale_label (scene, cr, rate, kvs_scene_px (scene, KVS_PLOT_MARGIN));
}
