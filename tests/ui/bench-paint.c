/* Times the painter on a small and on a large trace, and prints "name milliseconds" lines:
 * bench-paint SMALL LARGE
 * The two take turns, so that a machine whose speed drifts slows both alike. */

#include "config.h"

#include "timing.h"
#include "ui/analysis.h"
#include "ui/timeline/scene.h"

#define WIDTH 1920
#define HEIGHT 1080
#define N_PAINTS 21
#define ZOOM_STEP 3
#define LEAST_LENGTH 1000

/* One trace in one mode. */
typedef struct
{
  KvsViewState *state;
  KvsRows *rows;
  KvsTexts *texts;
  KvsDrawing *drawing;
  KvsScene scene;
  double prepare_ms;
  double worst_ms;
} Subject;

static Subject
make_subject (KvsDocument *document, KvsLaneMode mode)
{
  g_autoptr (GError) error = NULL;
  Subject subject = { .state = kvs_document_create_state (document),
                      .rows = kvs_rows_new (document, NULL),
                      .texts = kvs_texts_new ("Cantarell,Sans", KVS_USUAL_TEXT_SIZE) };
  const double start = read_ms (CLOCK_MONOTONIC);
  int height;

  kvs_view_state_set_mode (subject.state, mode);
  subject.drawing = kvs_drawing_new (document, subject.state, &error);
  g_assert_no_error (error);
  subject.prepare_ms = read_ms (CLOCK_MONOTONIC) - start;
  subject.scene = (KvsScene){ .rows = subject.rows,
                              .drawing = subject.drawing,
                              .palette = kvs_palette_get (FALSE, FALSE),
                              .texts = subject.texts,
                              .unit = 1,
                              .width = WIDTH,
                              .height = HEIGHT };
  kvs_scene_read_state (&subject.scene, subject.state);

  /* The lanes are made high enough to fill the picture, however few they are. */
  height = kvs_scene_lay_out (&subject.scene);
  if (subject.rows->height < height * 9 / 10)
    kvs_rows_lay_out (subject.rows, mode, (double) height / subject.rows->height, height);
  return subject;
}

static void
subject_clear (Subject *subject)
{
  g_autoptr (KvsViewState) state = subject->state;
  g_autoptr (KvsRows) rows = subject->rows;
  g_autoptr (KvsTexts) texts = subject->texts;
  g_autoptr (KvsDrawing) drawing = subject->drawing;

  *subject = (Subject){ 0 };
}

/* FALSE if the trace is too short for @zoom. */
static gboolean
time_zoom (Subject *subject, gint64 zoom, cairo_t *cr)
{
  const KvsRange all = subject->rows->document->whole;
  const gint64 whole = all.to - all.from, length = whole / zoom;
  double times[N_PAINTS], median;

  if (length <= LEAST_LENGTH)
    return FALSE;
  for (int i = 0; i < N_PAINTS; i++)
    {
      /* As when panning: each frame has new exits to label. */
      const gint64 from =
          all.from + (whole - length) / 2 + MIN (length / 10, (whole - length) / 2 / N_PAINTS) * i;
      const double start = read_ms (CLOCK_MONOTONIC);

      subject->scene.visible = (KvsRange){ .from = from, .to = from + length };
      kvs_scene_paint (&subject->scene, cr);
      times[i] = read_ms (CLOCK_MONOTONIC) - start;
    }
  median = find_median (times, N_PAINTS);
  subject->worst_ms = MAX (subject->worst_ms, median);
  return TRUE;
}

static void
time_mode (KvsDocument *small, KvsDocument *large, KvsLaneMode mode, cairo_t *cr)
{
  const char *name = kvs_lane_mode_names[mode];
  Subject few = make_subject (small, mode), many = make_subject (large, mode);

  for (gint64 zoom = 1; time_zoom (&many, zoom, cr); zoom *= ZOOM_STEP)
    time_zoom (&few, zoom, cr);
  g_print ("small_%s_ms %.3f\nlarge_%s_ms %.3f\nprepare_%s_ms %.3f\n", name, few.worst_ms, name,
           many.worst_ms, name, many.prepare_ms);
  subject_clear (&few);
  subject_clear (&many);
}

static KvsDocument *
load (char *path, GError **error)
{
  return kvs_document_load (&(KvsRequest){ .path = path }, kvs_analysis_loaders, NULL, error);
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KvsDocument) small = argc == 3 ? load (argv[1], &error) : NULL;
  g_autoptr (KvsDocument) large = small ? load (argv[2], &error) : NULL;
  cairo_surface_t *surface;
  cairo_t *cr;

  if (!large)
    {
      g_printerr ("%s\n", error ? error->message : "usage: bench-paint SMALL LARGE");
      return 1;
    }
  surface = cairo_image_surface_create (CAIRO_FORMAT_ARGB32, WIDTH, HEIGHT);
  cr = cairo_create (surface);
  for (KvsLaneMode mode = 0; mode < KVS_N_LANE_MODES; mode++)
    time_mode (small, large, mode, cr);
  cairo_destroy (cr);
  cairo_surface_destroy (surface);
  return 0;
}
