/* The timeline's summaries against brute force. */

#include "model.h"
#include "query/shading.h"
#include "query/spans.h"

#define N_VIEWS 150
#define MAX_WIDTH 400

/* Which exits are highlighted, and how many chunks that leaves to be rebuilt. */
typedef struct
{
  const char *path;
  const char *reason;
  const char *detail;
  guint port;
  guint64 min_duration;
  guint min_rebuilt, max_rebuilt;
} Highlight;

static KvsShade
get_shade (const ModelExit *exit, const Highlight *highlight)
{
  const KvsTerm *reason = kvs_trace_get_term (model_get ()->trace, 0);

  if (!exit->is_idle && ((highlight->reason && !g_str_equal (exit->reason, highlight->reason)) ||
                         (highlight->port && exit->port != highlight->port) ||
                         (guint64) (exit->end - exit->start) < highlight->min_duration))
    return KVS_SHADE_MUTED;
  while (!g_str_equal (reason->description.name, exit->reason))
    reason++;
  return kvs_reason_get_shade (reason);
}

static double
overlap (gint64 start, gint64 end, gint64 from, gint64 to)
{
  return MAX (0, (double) (MIN (end, to) - MAX (start, from)));
}

static void
check_view (const KvsShading *shading, const Highlight *highlight, guint lane, gint64 from,
            gint64 to, guint width)
{
  g_autofree double *times = g_new0 (double, width *KVS_N_SHADES);
  float longest[MAX_WIDTH] = { 0 };
  gint64 edges[MAX_WIDTH + 1] = { 0 };
  KvsPixel pixels[MAX_WIDTH], whole;
  double guest_time = 0;
  guint first = 0;

  for (guint x = 0; x <= width; x++)
    {
      edges[x] = kvs_pixel_edge ((KvsRange){ from, to }, width, x);
      g_assert_cmpfloat (ABS ((double) (edges[x] - from) - (double) (to - from) * x / width), <=,
                         (double) (to - from) / width + 1);
    }
  MODEL_FOREACH_EXIT ()
    {
      if (exit->lane != lane)
        continue;
      guest_time += overlap (exit->end, exit->next_start, from, to);
      while (first < width && edges[first + 1] <= exit->start)
        first++;
      for (guint x = first; x < width && edges[x] < exit->next_start; x++)
        {
          double time = overlap (exit->start, exit->end, edges[x], edges[x + 1]);
          KvsShade shade = get_shade (exit, highlight);

          times[x * KVS_N_SHADES + shade] += time;
          times[x * KVS_N_SHADES + KVS_SHADE_GUEST] +=
              overlap (exit->end, exit->next_start, edges[x], edges[x + 1]);
          if (time > 0 && shade <= KVS_SHADE_OTHER)
            longest[x] = MAX (longest[x], (float) (exit->end - exit->start));
        }
    }

  whole = kvs_shading_get_whole (shading, (KvsTrackRef){ .owner = lane }, (KvsRange){ from, to });
  g_assert_cmpfloat_with_epsilon (whole.shares[KVS_SHADE_GUEST], guest_time / (double) (to - from),
                                  1e-5);
  kvs_shading_get_pixels (shading, (KvsTrackRef){ .owner = lane }, (KvsRange){ from, to }, width,
                          pixels);
  for (guint x = 0; x < width; x++)
    {
      if (edges[x] == edges[x + 1])
        continue;
      g_assert_cmpfloat (pixels[x].longest, ==, longest[x]);
      for (guint shade = 0; shade < KVS_N_SHADES; shade++)
        g_assert_cmpfloat_with_epsilon (
            pixels[x].shares[shade],
            times[x * KVS_N_SHADES + shade] / (double) (edges[x + 1] - edges[x]), 1e-5);
    }
}

static void
test_pixels (gconstpointer data)
{
  const Highlight *highlight = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (KvsQuery) filter = kvs_query_new (model_get ()->trace);
  g_autoptr (KvsQuery) chosen = kvs_query_copy (filter);
  g_autoptr (KvsShading) shading = NULL;

  chosen->reason = g_strdup (highlight->reason);
  chosen->detail = g_strdup (highlight->detail);
  chosen->min_duration = highlight->min_duration;
  shading = kvs_shading_new (filter, chosen, NULL, NULL);
  g_assert_cmpuint (kvs_shading_count_rebuilt_chunks (shading), >=, highlight->min_rebuilt);
  g_assert_cmpuint (kvs_shading_count_rebuilt_chunks (shading), <=, highlight->max_rebuilt);
  for (guint i = 0; i < N_VIEWS; i++)
    {
      gint64 from, to;

      model_pick_range (random, &from, &to);
      check_view (shading, highlight, i % MODEL_LANES, from, to,
                  g_rand_int_range (random, 1, MAX_WIDTH));
    }
}

static void
test_boxes (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  g_autoptr (KvsQuery) filter = kvs_query_new (model_get ()->trace);
  g_autoptr (KvsShading) shading = kvs_shading_new (filter, NULL, NULL, NULL);
  g_autoptr (GArray) boxes = g_array_new (FALSE, FALSE, sizeof (KvsBox));

  g_assert_false (kvs_shading_get_boxes (shading, (KvsTrackRef){ 0 },
                                         kvs_trace_get_range (filter->trace), 100, boxes));
  for (guint i = 0; i < N_VIEWS; i++)
    {
      double covered = 0;
      guint64 counts[7], n_started = 0;
      gint64 from, to;

      model_pick_range (random, &from, &to);
      g_assert_true (kvs_shading_get_boxes (shading, (KvsTrackRef){ 0 }, (KvsRange){ from, to },
                                            G_MAXUINT, boxes));
      for (guint j = 0; j < boxes->len; j++)
        covered += overlap (g_array_index (boxes, KvsBox, j).start,
                            g_array_index (boxes, KvsBox, j).end, from, to);
      MODEL_FOREACH_EXIT ()
        {
          covered -= exit->lane == 0 ? overlap (exit->start, exit->next_start, from, to) : 0;
          n_started += exit->start >= from && exit->start < to;
        }
      g_assert_cmpfloat (covered, ==, 0);

      kvs_trace_count_exits (filter->trace, (KvsRange){ from, to }, G_N_ELEMENTS (counts), counts);
      for (guint x = 0; x < G_N_ELEMENTS (counts); x++)
        n_started -= counts[x];
      g_assert_cmpuint (n_started, ==, 0);
    }
}

static void
test_click (void)
{
  MODEL_FOREACH_EXIT ()
    {
      KvsSpanRef ref;
      KvsSpanDetails found;

      if (exit->end - exit->start < 1000)
        continue;
      g_assert_true (kvs_trace_find_span (model_get ()->trace, (KvsTrackRef){ .owner = exit->lane },
                                          exit->start + 10, 500, &ref));
      kvs_trace_get_details (model_get ()->trace, ref, &found);
      g_assert_cmpint (found.start, ==, exit->start);
      g_assert_cmpuint (found.parts[KVS_PART_VMM], ==, exit->vmm);
      g_assert_cmpuint (found.parts[KVS_PART_PREEMPTED], ==, exit->preempted);
    }
}

int
main (int argc, char **argv)
{
  /* Each lane has three chunks. The first has too many ports to be summarized by class. */
  static const Highlight highlights[] = {
    { .path = "/shading/pixels" },
    { .path = "/shading/by-reason", .reason = "CPUID" },
    { .path = "/shading/by-detail",
      .detail = "0x1001",
      .port = 0x1001,
      .min_rebuilt = MODEL_LANES,
      .max_rebuilt = MODEL_LANES },
    { .path = "/shading/by-duration",
      .min_duration = 1000,
      .min_rebuilt = 3 * MODEL_LANES,
      .max_rebuilt = 3 * MODEL_LANES },
  };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (highlights); i++)
    g_test_add_data_func (highlights[i].path, &highlights[i], test_pixels);
  g_test_add_func ("/shading/boxes", test_boxes);
  g_test_add_func ("/shading/click", test_click);
  return g_test_run ();
}
