#include "ui/timeline/ruler.h"

#include "base/units.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define MIN_TICK_DISTANCE 86
#define SECOND G_GINT64_CONSTANT (1000000000)

/* 1, 2 or 5 times a power of ten. */
static gint64
choose_step (double least)
{
  gint64 power = 1;

  while ((double) power * 5 < least)
    power *= 10;
  return (double) power >= least ? power : (double) power * 2 >= least ? power * 2 : power * 5;
}

static gint64
round_down (gint64 value, gint64 step)
{
  return value - ((value % step) + step) % step;
}

/* Seconds, with the decimals that multiples of @step need. */
static char *
format_seconds (gint64 time, gint64 step)
{
  g_autofree char *text = kvs_format_time (time, FALSE);
  int length = (int) strlen (text);

  for (gint64 power = 10; power <= SECOND && step % power == 0; power *= 10)
    length -= power == SECOND ? 2 : 1;
  return g_strdup_printf ("%.*s s", length, text);
}

static char *
format_offset (gint64 offset, gint64 step, gboolean in_ticks)
{
  static const char *const time_units[] = { " ns", " µs", " ms", " s" };
  static const char *const tick_units[] = { "", " k", " M", " G" };
  guint unit = 0;

  for (; unit < 3 && step % 1000 == 0; unit++)
    {
      step /= 1000;
      offset /= 1000;
    }
  return g_strdup_printf ("+%'" PRId64 "%s", offset, (in_ticks ? tick_units : time_units)[unit]);
}

void
kvs_paint_ruler (const KvsScene *scene, cairo_t *cr)
{
  gboolean in_ticks = kvs_trace_is_in_ticks (scene->rows->document->trace);
  int left = kvs_scene_get_left (scene), height = kvs_scene_get_top (scene);
  int line = kvs_scene_px (scene, 1), gap = kvs_scene_px (scene, 4);
  gint64 length = scene->visible.to - scene->visible.from;
  gint64 step =
      choose_step ((double) length * MIN_TICK_DISTANCE * scene->unit / (scene->width - left));
  /* Whole times would be too long to read. */
  gboolean has_base =
      in_ticks || step < SECOND / 1000 || (scene->visible.to >= 100000 * SECOND && step < SECOND);
  gint64 base_step = 1000, base;

  while (base_step <= step && base_step < SECOND * SECOND)
    base_step *= 1000;
  base = round_down (scene->visible.from, base_step);
  if (has_base)
    {
      g_autofree char *text =
          in_ticks ? g_strdup_printf (_ ("tick %" PRId64), base) : format_seconds (base, base_step);

      kvs_set_source_color (cr, scene->palette->text, 1);
      kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, text, 3 * gap, height / 2, left - 4 * gap);
    }

  for (gint64 time = round_down (scene->visible.from + step - 1, step); time < scene->visible.to;
       time += step)
    {
      g_autofree char *text =
          has_base ? format_offset (time - base, step, in_ticks) : format_seconds (time, step);
      int x = left + kvs_scene_time_to_column (scene, time);

      kvs_fill_area (cr, (cairo_rectangle_int_t){ x, gap, line, height - gap },
                     scene->palette->dim_text, 0.45);
      kvs_set_source_color (cr, scene->palette->dim_text, 1);
      if (x + gap + kvs_texts_measure (scene->texts, KVS_FONT_SMALL, text) <= scene->width)
        kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, text, x + gap, height / 2, -1);
    }
  kvs_fill_area (cr, (cairo_rectangle_int_t){ 0, height - line, scene->width, line },
                 scene->palette->line, 1);
}
