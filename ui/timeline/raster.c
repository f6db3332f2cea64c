#include "ui/timeline/raster.h"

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

/* Writes the part @area of the image to @surface, with the image's corner at @x, @y. */
static void
write_pixels (KvsRaster *raster, cairo_surface_t *surface, int x, int y, cairo_rectangle_int_t area)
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
  cairo_surface_mark_dirty (surface);
}

void
kvs_raster_finish (KvsRaster *raster, cairo_t *cr)
{
  cairo_surface_t *surface = cairo_get_target (cr);
  double x = 0, y = 0, left, top, right, bottom;

  if (cairo_surface_get_type (surface) == CAIRO_SURFACE_TYPE_IMAGE)
    {
      cairo_user_to_device (cr, &x, &y);
      cairo_clip_extents (cr, &left, &top, &right, &bottom);
      write_pixels (raster, surface, (int) x, (int) y,
                    (cairo_rectangle_int_t){ (int) left, (int) top,
                                             (int) (MIN (right, raster->width) - left),
                                             (int) (MIN (bottom, raster->height) - top) });
      return;
    }
  surface = cairo_image_surface_create (CAIRO_FORMAT_RGB24, raster->width, raster->height);
  write_pixels (raster, surface, 0, 0,
                (cairo_rectangle_int_t){ 0, 0, raster->width, raster->height });
  cairo_set_source_surface (cr, surface, 0, 0);
  cairo_paint (cr);
  cairo_surface_destroy (surface);
}
