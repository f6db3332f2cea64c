#include "view.h"

View *
view_new (KvsDocument *document)
{
  View *view = g_new0 (View, 1);

  view->document = kvs_document_ref (document);
  view->state = kvs_document_create_state (document);
  view->scene = (KvsScene){ .palette = kvs_palette_get (FALSE, FALSE),
                            .texts = kvs_texts_new ("Cantarell,Sans", KVS_USUAL_TEXT_SIZE),
                            .unit = 1,
                            .width = VIEW_WIDTH,
                            .height = VIEW_HEIGHT };
  view->picture = cairo_image_surface_create (CAIRO_FORMAT_RGB24, VIEW_WIDTH, VIEW_HEIGHT);
  view_paint (view);
  return view;
}

View *
view_try_request (KvsRequest *request, GError **error)
{
  static const KvsAnalysisLoader *const no_analyses[] = { NULL };
  g_autoptr (KvsRequest) taken = request;
  g_autoptr (KvsDocument) document = kvs_request_follow_workspace (request, error)
                                         ? kvs_document_load (request, no_analyses, NULL, error)
                                         : NULL;
  View *view = document ? view_new (document) : NULL;

  if (view)
    view->request = g_steal_pointer (&taken);
  return view;
}

View *
view_open (const char *path)
{
  g_autoptr (GError) error = NULL;
  View *view = view_try_request (kvs_request_for_other (&(KvsRequest){ 0 }, path), &error);

  g_assert_no_error (error);
  return view;
}

void
view_free (View *view)
{
  cairo_surface_destroy (view->picture);
  kvs_texts_free (view->scene.texts);
  kvs_drawing_unref (view->scene.drawing);
  kvs_rows_free (view->scene.rows);
  g_object_unref (view->state);
  kvs_document_unref (view->document);
  g_clear_pointer (&view->request, kvs_request_free);
  g_free (view);
}

void
view_paint (View *view)
{
  KvsScene *scene = &view->scene;
  cairo_t *cr = cairo_create (view->picture);

  g_clear_pointer (&scene->rows, kvs_rows_free);
  g_clear_pointer (&scene->drawing, kvs_drawing_unref);
  scene->rows = kvs_rows_new (view->document, kvs_view_state_get_lane_settings (view->state));
  scene->drawing = kvs_drawing_new (view->document, view->state, NULL);
  kvs_scene_read_state (scene, view->state);
  kvs_scene_lay_out (scene);
  kvs_scene_paint (scene, cr);
  kvs_scene_paint_overlays (scene, kvs_fill_area, cr);
  cairo_destroy (cr);
  cairo_surface_flush (view->picture);
}

KvsColor
view_get_pixel (const View *view, double x, double y)
{
  const guint32 *pixels = (gconstpointer) cairo_image_surface_get_data (view->picture);

  return pixels[(int) y * VIEW_WIDTH + (int) x] & 0xffffff;
}

double
view_get_x (const View *view, gint64 time)
{
  return kvs_scene_get_left (&view->scene) + kvs_scene_time_to_column (&view->scene, time);
}

static char *
get_title (const View *view, guint index)
{
  g_autofree char *subtitle = NULL;
  char *title;

  kvs_rows_describe (view->scene.rows, kvs_rows_get (view->scene.rows, index), &title, &subtitle);
  return title;
}

const KvsRow *
view_find_row (const View *view, const char *title)
{
  for (guint i = 0; i < view->scene.rows->rows->len; i++)
    {
      g_autofree char *other = get_title (view, i);

      if (g_str_equal (title, other))
        return kvs_rows_get (view->scene.rows, i);
    }
  g_error ("no row is called %s, among %s", title, view_list_titles (view));
}

char *
view_list_titles (const View *view)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < view->scene.rows->rows->len; i++)
    {
      g_autofree char *title = get_title (view, i);

      g_string_append_printf (text, "%s%s", i ? "|" : "", title);
    }
  return g_string_free (text, FALSE);
}
