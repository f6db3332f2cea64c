#include "ui/timeline/raster.h"

#include <math.h>

#define OPAQUE 0xff000000u
/* Rows are padded to this many pixels, which the compiler then does at once. */
#define GROUP 8

void
kvs_raster_begin (KvsRaster *raster, int width, int height, KvsColor background)
{
  width = (width + GROUP - 1) / GROUP * GROUP;
  /* Finishing leaves the changes zeroed. */
  if (width != raster->width || height != raster->height)
    {
      g_free (raster->changes);
      raster->changes = g_new0 (guint32, (gsize) width * (gsize) (height + 1));
    }
  raster->width = width;
  raster->height = height;
  raster->background = background;
}

void
kvs_raster_clear (KvsRaster *raster)
{
  g_free (raster->changes);
  *raster = (KvsRaster){ 0 };
}

static void
apply_changes (guint32 *restrict colors, guint32 *restrict changes, int width)
{
  for (guint32 *end = colors + width; colors < end; colors += GROUP, changes += GROUP)
#pragma GCC unroll 8
    for (int i = 0; i < GROUP; i++)
      {
        colors[i] ^= changes[i];
        changes[i] = 0;
      }
}

/* How many pixels a disc's @row lacks at either end. */
static int
get_inset (const KvsStamp *disc, int row)
{
  const float radius = (float) disc->width / 2, rise = (float) row + 0.5f - radius;

  return (int) (radius - sqrtf (radius * radius - rise * rise) + 0.4f);
}

/* @corner is where the image's corner is in the surface, and @stride counts pixels. */
static void
write_stamp (const KvsStamp *stamp, guint32 *pixels, gssize corner, gssize stride,
             cairo_rectangle_int_t area)
{
  const int bottom = MIN (stamp->y + stamp->height, area.y + area.height);
  const guint32 color = OPAQUE | stamp->color;

  for (int y = MAX (stamp->y, area.y); y < bottom; y++)
    {
      const int inset = stamp->is_round ? get_inset (stamp, y - stamp->y) : 0;
      const int right = MIN (stamp->x + stamp->width - inset, area.x + area.width);

      for (int x = MAX (stamp->x + inset, area.x); x < right; x++)
        pixels[corner + y * stride + x] = color;
    }
}

/* Writes the part @area of the image to @surface, with the image's corner at @x, @y. */
static void
write_pixels (KvsRaster *raster, const GArray *stamps, cairo_surface_t *surface, int x, int y,
              cairo_rectangle_int_t area)
{
  g_autofree guint32 *colors = g_new0 (guint32, (gsize) raster->width);
  gsize stride = (gsize) cairo_image_surface_get_stride (surface);
  guchar *pixels = cairo_image_surface_get_data (surface);

  cairo_surface_flush (surface);
  for (int i = 0; i < raster->width; i++)
    colors[i] = OPAQUE | raster->background;
  for (int row = 0; row <= raster->height; row++)
    {
      apply_changes (colors, raster->changes + (gsize) row * (gsize) raster->width, raster->width);
      if (pixels && area.width > 0 && row >= area.y && row < area.y + area.height)
        memcpy (pixels + (gsize) (y + row) * stride + (gsize) (x + area.x) * 4, colors + area.x,
                (gsize) area.width * 4);
    }
  for (guint i = 0; pixels && stamps && i < stamps->len; i++)
    write_stamp (&g_array_index (stamps, KvsStamp, i), (gpointer) pixels,
                 y * (gssize) (stride / 4) + x, (gssize) (stride / 4), area);
  cairo_surface_mark_dirty (surface);
}

void
kvs_raster_finish (KvsRaster *raster, const GArray *stamps, cairo_t *cr)
{
  cairo_surface_t *surface = cairo_get_target (cr);
  double x = 0, y = 0, left, top, right, bottom;

  if (cairo_surface_get_type (surface) == CAIRO_SURFACE_TYPE_IMAGE)
    {
      cairo_user_to_device (cr, &x, &y);
      cairo_clip_extents (cr, &left, &top, &right, &bottom);
      write_pixels (raster, stamps, surface, (int) x, (int) y,
                    (cairo_rectangle_int_t){ (int) left, (int) top,
                                             (int) (MIN (right, raster->width) - left),
                                             (int) (MIN (bottom, raster->height) - top) });
      return;
    }
  surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, raster->width, raster->height);
  write_pixels (raster, stamps, surface, 0, 0,
                (cairo_rectangle_int_t){ 0, 0, raster->width, raster->height });
  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_paint (cr);
  cairo_surface_destroy (surface);
}
