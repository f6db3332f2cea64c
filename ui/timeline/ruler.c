#include "ui/timeline/ruler.h"

#include "base/text.h"
#include "ui/state/describe.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define MIN_TICK_DISTANCE 86
#define HIT_HEIGHT 5
/* A label of more steps than this from the origin would be too long to read. */
#define MAX_STEPS 10000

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

char *
kvs_format_distance (const KvsTrace *trace, guint64 distance, guint64 step, guint64 magnitude)
{
  static const char *const time_units[] = { " ns", " µs", " ms", " s" };
  static const char *const tick_units[] = { "", " k", " M", " G" };
  GString *text = g_string_new (NULL);
  guint64 scale = 1;
  guint unit = 0;

  for (; unit < G_N_ELEMENTS (time_units) - 1 && magnitude >= scale * 1000; unit++)
    scale *= 1000;
  g_string_printf (text, "%" PRIu64 "%s", distance / scale, step % scale ? "." : "");
  while (step % scale)
    {
      scale /= 10;
      g_string_append_c (text, (char) ('0' + distance / scale % 10));
    }
  g_string_append (text, (kvs_trace_is_in_ticks (trace) ? tick_units : time_units)[unit]);
  return g_string_free (text, FALSE);
}

static char *
format_offset (const KvsScene *scene, gint64 offset, gint64 step, gint64 magnitude)
{
  g_autofree char *distance = kvs_format_distance (
      kvs_scene_get_trace (scene), (guint64) ABS (offset), (guint64) step, (guint64) magnitude);

  return offset ? g_strconcat (offset < 0 ? "−" : "+", distance, NULL) : g_strdup ("0");
}

static double
get_pixel_time (const KvsScene *scene)
{
  return (double) (scene->visible.to - scene->visible.from) /
         (scene->width - kvs_scene_get_left (scene));
}

char *
kvs_scene_format_time (const KvsScene *scene, gint64 time)
{
  gint64 step = 1;

  while ((double) step * 10 <= get_pixel_time (scene))
    step *= 10;
  return format_offset (scene, time - scene->origin, step, MAX (ABS (time - scene->origin), step));
}

/* Beside the ruler stands what its 0 is. */
static void
paint_base (const KvsScene *scene, cairo_t *cr, gint64 base, gint64 base_step)
{
  g_autofree char *origin = kvs_describe_time (kvs_scene_get_trace (scene), scene->origin);
  g_autofree char *offset = format_offset (scene, base, base_step, ABS (base));
  /* Translators: the time on the trace's clock that the ruler counts from. */
  g_autofree char *text = g_strdup_printf (_ ("from %s %s"), origin, base ? offset : "");
  const int margin = kvs_scene_px (scene, 12);

  kvs_set_source_color (cr, base ? scene->palette->text : scene->palette->dim_text, 1);
  kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, text, margin, kvs_scene_get_top (scene) / 2,
                  kvs_scene_get_left (scene) - margin);
}

static void
paint_hits (const KvsScene *scene, cairo_t *cr)
{
  g_autoptr (GArray) ticks = g_array_new (FALSE, FALSE, sizeof (KvsStamp));
  const int width = kvs_scene_px (scene, 2), height = kvs_scene_px (scene, HIT_HEIGHT);

  kvs_scene_stamp_times (scene, scene->hits->times, (KvsStamp){ .width = width }, ticks);
  for (guint i = 0; i < ticks->len; i++)
    cairo_rectangle (cr, kvs_scene_get_left (scene) + g_array_index (ticks, KvsStamp, i).x,
                     kvs_scene_get_top (scene) - height, width, height);
  kvs_set_source_color (cr, scene->palette->accent, 1);
  cairo_fill (cr);
}

void
kvs_paint_ruler (const KvsScene *scene, cairo_t *cr)
{
  const int left = kvs_scene_get_left (scene), height = kvs_scene_get_top (scene);
  const int line = kvs_scene_px (scene, 1), gap = kvs_scene_px (scene, 4);
  const gint64 from = scene->visible.from - scene->origin, to = scene->visible.to - scene->origin;
  const gint64 step = choose_step (get_pixel_time (scene) * MIN_TICK_DISTANCE * scene->unit);
  gint64 base = 0, base_step = 1000;

  if (MAX (ABS (from), ABS (to)) / step > MAX_STEPS)
    {
      while (base_step <= step)
        base_step *= 1000;
      base = round_down (from, base_step);
    }
  paint_base (scene, cr, base, base_step);
  for (gint64 offset = round_down (from + step - 1, step); offset < to; offset += step)
    {
      g_autofree char *text =
          format_offset (scene, offset - base, step, MAX (ABS (from - base), ABS (to - base)));
      const int x = left + kvs_scene_time_to_column (scene, scene->origin + offset);

      kvs_fill_area (cr, (KvsArea){ x, gap, line, height - gap }, scene->palette->dim_text, 0.45);
      kvs_set_source_color (cr, scene->palette->dim_text, 1);
      if (x + gap + kvs_texts_measure (scene->texts, KVS_FONT_SMALL, text) <= scene->width)
        kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, text, x + gap, height / 2, -1);
    }
  kvs_fill_area (cr, (KvsArea){ 0, height - line, scene->width, line }, scene->palette->line, 1);
  if (scene->hits)
    paint_hits (scene, cr);
}

/* Tags */

static KvsArea
place_tag (const KvsScene *scene, const char *text, int x)
{
  return kvs_scene_place_tag (scene, text, x, kvs_scene_get_top (scene) / 2);
}

/* Returns its text, or NULL for a marker that is out of view. One without a note has its number. */
static char *
place_marker (const KvsScene *scene, guint index, KvsArea *area)
{
  const KvsMarker *marker = &g_array_index (scene->markers, KvsMarker, index);
  char *text;

  if (marker->time < scene->visible.from || marker->time > scene->visible.to)
    return NULL;
  text = *marker->note ? kvs_text_for_display (marker->note) : g_strdup_printf ("%u", index + 1);
  *area = place_tag (scene, text,
                     kvs_scene_get_left (scene) + kvs_scene_time_to_column (scene, marker->time));
  return text;
}

const KvsMarker *
kvs_ruler_find_marker (const KvsScene *scene, double x)
{
  /* Later tags lie on top. */
  for (guint i = scene->markers->len; i-- > 0;)
    {
      KvsArea area;
      g_autofree char *text = place_marker (scene, i, &area);

      if (text && x >= area.x - 2 * scene->unit && x < area.x + area.width)
        return &g_array_index (scene->markers, KvsMarker, i);
    }
  return NULL;
}

static KvsArea
paint_selection_tag (const KvsScene *scene, cairo_t *cr)
{
  const int left = kvs_scene_get_left (scene);
  g_autofree char *length = kvs_describe_duration (
      kvs_scene_get_trace (scene), (guint64) (scene->selection.to - scene->selection.from));
  const int middle = left + (kvs_scene_time_to_column (scene, scene->selection.from) +
                             kvs_scene_time_to_column (scene, scene->selection.to)) /
                                2;
  const KvsArea area =
      place_tag (scene, length, MAX (left, middle - place_tag (scene, length, 0).width / 2));

  kvs_scene_paint_tag (scene, cr, area, length, scene->palette->accent);
  return area;
}

void
kvs_paint_ruler_tags (const KvsScene *scene, cairo_t *cr)
{
  g_autofree char *time = NULL;
  KvsArea area, length = { 0 };

  for (guint i = 0; i < scene->markers->len; i++)
    {
      g_autofree char *text = place_marker (scene, i, &area);

      if (!text)
        continue;
      kvs_fill_area (cr, (KvsArea){ area.x - 1, area.y, 1, area.height },
                     scene->palette->background, 1);
      kvs_scene_paint_tag (scene, cr, area, text, scene->palette->warning);
    }
  if (scene->has_selection && scene->selection.to > scene->visible.from &&
      scene->selection.from < scene->visible.to)
    length = paint_selection_tag (scene, cr);
  if (scene->pointer < kvs_scene_get_left (scene))
    return;
  time = kvs_scene_format_time (scene, kvs_scene_x_to_time (scene, scene->pointer));
  area = place_tag (scene, time, scene->pointer);
  /* While a selection is being dragged out, its length matters as much as the time. */
  if (area.x < length.x + length.width && area.x + area.width > length.x)
    area.x = length.x + length.width + area.width <= scene->width &&
                     scene->pointer >= length.x + length.width / 2
                 ? length.x + length.width
                 : length.x - area.width;
  kvs_scene_paint_tag (scene, cr, area, time, scene->palette->text);
}
