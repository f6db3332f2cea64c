#include "ui/timeline/image.h"

#include "base/error.h"
#include "base/output.h"
#include "ui/timeline/ruler.h"

#include <cairo-svg.h>
#include <glib/gi18n.h>

#define WIDTH 1600
#define TITLE_HEIGHT 32
#define CAPTION_HEIGHT 20
#define ROOM_FOR_LANES 360
/* cairo makes no taller image. */
#define MAX_PNG_HEIGHT 32767
/* cairo keeps the pixels of every lane until an SVG is finished, which is 140 KB for each. */
#define MAX_SVG_ROWS 2048
/* With more lanes than this they are drawn lower, so that more fit a PNG. */
#define MAX_FULL_HEIGHT_LANES 700
#define LOW_LANE_SCALE 0.6

struct _KvsImage
{
  char *path;
  KvsScene scene; /* It owns all that this points to, but the texts. */
  GOutputStream *stream;
  GError *error;
};

KvsImage *
kvs_image_new_for_scene (const KvsScene *scene, const char *path)
{
  KvsImage *image = g_new0 (KvsImage, 1);

  image->path = g_strdup (path);
  image->scene = *scene;
  image->scene.rows = kvs_rows_new (scene->rows->document, scene->rows->settings);
  image->scene.pointer = 0;
  kvs_drawing_ref (scene->drawing);
  g_array_ref (scene->markers);
  if (scene->hits)
    kvs_hits_ref (scene->hits);
  if (scene->selected_lanes)
    g_array_ref (scene->selected_lanes);
  return image;
}

KvsImage *
kvs_image_new (KvsDocument *document, const char *path, GError **error)
{
  g_autoptr (KvsViewState) state = kvs_document_create_state (document);
  g_autoptr (KvsRows) rows = kvs_rows_new (document, kvs_view_state_get_lane_settings (state));
  g_autoptr (KvsDrawing) drawing = NULL;
  KvsScene scene = { .rows = rows, .palette = kvs_palette_get (FALSE, FALSE) };

  /* With no table beside it, the picture shows a report in the exits that hold its spans. */
  if (document->filter->kind != KVS_KIND_EXITS)
    kvs_view_state_take_highlight (state, kvs_query_copy (document->filter));
  scene.drawing = drawing = kvs_drawing_new (document, state, error);
  kvs_scene_read_state (&scene, state);
  return drawing ? kvs_image_new_for_scene (&scene, path) : NULL;
}

void
kvs_image_free (KvsImage *image)
{
  g_clear_pointer (&image->scene.selected_lanes, g_array_unref);
  g_clear_pointer (&image->scene.hits, kvs_hits_unref);
  g_array_unref (image->scene.markers);
  kvs_drawing_unref (image->scene.drawing);
  kvs_rows_free (image->scene.rows);
  g_free (image->path);
  g_free (image);
}

static gboolean
has_extension (const char *path, const char *extension)
{
  const char *dot = strrchr (path, '.');

  return dot && g_ascii_strcasecmp (dot, extension) == 0;
}

gboolean
kvs_image_check_path (const char *path, GError **error)
{
  return has_extension (path, ".png") || has_extension (path, ".svg") ||
         kvs_fail (error, KVS_ERROR_USAGE, _ ("%s: the name of an image must end in .png or .svg"),
                   path);
}

static int
get_header_height (const KvsImage *image)
{
  return TITLE_HEIGHT + (image->scene.drawing->caption ? CAPTION_HEIGHT : 0);
}

static gboolean
check_size (const KvsImage *image, GError **error)
{
  guint n_rows = image->scene.rows->rows->len;

  if (n_rows > MAX_SVG_ROWS)
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("the timeline has %u lanes and headings, and the limit for an image is %u; "
                        "collapse some VMs in the window, or load a part with --from and --to"),
                     n_rows, MAX_SVG_ROWS);
  if (has_extension (image->path, ".png") &&
      get_header_height (image) + image->scene.height > MAX_PNG_HEIGHT)
    return kvs_fail (
        error, KVS_ERROR_LIMIT,
        _ ("there are too many lanes for a PNG image; use SVG, or collapse some in the window"));
  return TRUE;
}

static void
paint (KvsImage *image, cairo_surface_t *surface)
{
  const KvsScene *scene = &image->scene;
  const KvsDocument *document = scene->rows->document;
  g_autofree char *summary = kvs_document_summarize (document);
  cairo_t *cr = cairo_create (surface);
  int margin = kvs_scene_px (scene, 12);
  int x = margin;

  kvs_fill_area (cr, (cairo_rectangle_int_t){ 0, 0, scene->width, get_header_height (image) },
                 scene->palette->heading, 1);
  kvs_set_source_color (cr, scene->palette->text, 1);
  x += margin + kvs_texts_draw (scene->texts, cr, KVS_FONT_BOLD, document->title, x,
                                TITLE_HEIGHT / 2, scene->width / 2);
  kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, summary, x, TITLE_HEIGHT / 2, scene->width - x);
  if (image->scene.drawing->caption)
    kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, image->scene.drawing->caption, margin,
                    TITLE_HEIGHT + CAPTION_HEIGHT / 3, scene->width - 2 * margin);
  cairo_translate (cr, 0, get_header_height (image));
  kvs_scene_paint (scene, cr);
  kvs_scene_paint_overlays (scene, kvs_fill_area, cr);
  kvs_paint_ruler_tags (scene, cr);
  cairo_destroy (cr);
}

static cairo_status_t
write_bytes (void *data, const unsigned char *bytes, unsigned int size)
{
  KvsImage *image = data;

  if (image->error ||
      !g_output_stream_write_all (image->stream, bytes, size, NULL, NULL, &image->error))
    return CAIRO_STATUS_WRITE_ERROR;
  return CAIRO_STATUS_SUCCESS;
}

static gboolean
write_image (GOutputStream *stream, gpointer data, GError **error)
{
  KvsImage *image = data;
  int height = get_header_height (image) + image->scene.height;
  gboolean is_svg = has_extension (image->path, ".svg");
  cairo_surface_t *surface;
  cairo_status_t status;

  image->stream = stream;
  surface = is_svg ? cairo_svg_surface_create_for_stream (write_bytes, image, WIDTH, height)
                   : cairo_image_surface_create (CAIRO_FORMAT_RGB24, WIDTH, height);
  if (is_svg)
    cairo_svg_surface_set_document_unit (surface, CAIRO_SVG_UNIT_PX);
  paint (image, surface);
  if (is_svg)
    cairo_surface_finish (surface);
  status = is_svg ? cairo_surface_status (surface)
                  : cairo_surface_write_to_png_stream (surface, write_bytes, image);
  cairo_surface_destroy (surface);

  if (image->error)
    {
      g_propagate_error (error, g_steal_pointer (&image->error));
      return FALSE;
    }
  return status == CAIRO_STATUS_SUCCESS ||
         kvs_fail (error, KVS_ERROR_FAILED, "%s", cairo_status_to_string (status));
}

gboolean
kvs_image_save (KvsImage *image, GError **error)
{
  g_autoptr (KvsTexts) texts = kvs_texts_new ("Cantarell,Sans", KVS_USUAL_TEXT_SIZE);
  KvsScene *scene = &image->scene;

  scene->texts = texts;
  scene->width = WIDTH;
  scene->scroll = 0;
  kvs_rows_lay_out (scene->rows, scene->mode,
                    kvs_trace_count_vcpus (image->scene.rows->document->trace) >
                            MAX_FULL_HEIGHT_LANES
                        ? LOW_LANE_SCALE
                        : 1,
                    ROOM_FOR_LANES);
  scene->unit = 1;
  scene->height = 0;
  scene->height =
      kvs_scene_get_top (scene) + image->scene.rows->height - kvs_scene_get_bottom (scene);
  return kvs_image_check_path (image->path, error) && check_size (image, error) &&
         kvs_write_file (image->path, write_image, image, error);
}
