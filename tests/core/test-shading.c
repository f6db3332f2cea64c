/* The timeline's summaries against brute force. */

#include "model.h"
#include "query/exits.h"
#include "query/shading.h"

#define N_VIEWS 150
#define MAX_WIDTH 400

static KvsShade
get_shade (const ModelExit *exit, const char *highlight)
{
  const KvsTrace *trace = model_get ()->trace;
  const KvsTerm *reason = trace->reasons;

  if (highlight && !exit->is_idle && !g_str_equal (exit->reason, highlight))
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
check_view (const KvsShading *shading, const char *highlight, guint lane, gint64 from, gint64 to,
            guint width)
{
  g_autofree double *times = g_new0 (double, width *KVS_N_SHADES);
  float longest[MAX_WIDTH] = { 0 };
  gint64 edges[MAX_WIDTH + 1] = { 0 };
  KvsPixel pixels[MAX_WIDTH];
  guint first = 0;

  for (guint x = 0; x <= width; x++)
    {
      edges[x] = kvs_pixel_edge (from, to, width, x);
      g_assert_cmpfloat (ABS ((double) (edges[x] - from) - (double) (to - from) * x / width), <=,
                         (double) (to - from) / width + 1);
    }
  MODEL_FOREACH_EXIT ()
    {
      if (exit->lane != lane)
        continue;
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

  kvs_shading_get_pixels (shading, lane, from, to, width, pixels);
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
test_pixels (gconstpointer highlight)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  g_autoptr (KvsQuery) filter = kvs_query_new (model_get ()->trace);
  g_autoptr (KvsQuery) chosen = kvs_query_copy (filter);
  g_autoptr (KvsShading) shading = NULL;

  chosen->reason = g_strdup (highlight);
  shading = kvs_shading_new (filter, highlight ? chosen : NULL, NULL, NULL);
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

  g_assert_false (
      kvs_shading_get_boxes (shading, 0, filter->trace->start, filter->trace->end, 100, boxes));
  for (guint i = 0; i < N_VIEWS; i++)
    {
      double covered = 0;
      guint64 counts[7], n_started = 0;
      gint64 from, to;

      model_pick_range (random, &from, &to);
      g_assert_true (kvs_shading_get_boxes (shading, 0, from, to, G_MAXUINT, boxes));
      for (guint j = 0; j < boxes->len; j++)
        covered += overlap (g_array_index (boxes, KvsBox, j).start,
                            g_array_index (boxes, KvsBox, j).end, from, to);
      MODEL_FOREACH_EXIT ()
        {
          covered -= exit->lane == 0 ? overlap (exit->start, exit->next_start, from, to) : 0;
          n_started += exit->start >= from && exit->start < to;
        }
      g_assert_cmpfloat (covered, ==, 0);

      kvs_trace_count_exits (filter->trace, from, to, G_N_ELEMENTS (counts), counts);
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
      KvsExitRef ref;
      KvsExit found;

      if (exit->end - exit->start < 1000)
        continue;
      g_assert_true (
          kvs_trace_find_exit (model_get ()->trace, exit->lane, exit->start + 10, 500, &ref));
      kvs_trace_get_exit (model_get ()->trace, ref, &found);
      g_assert_cmpint (found.start, ==, exit->start);
      g_assert_cmpuint (found.parts[KVS_PART_VMM], ==, exit->vmm);
      g_assert_cmpuint (found.parts[KVS_PART_PREEMPTED], ==, exit->preempted);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/shading/pixels", NULL, test_pixels);
  g_test_add_data_func ("/shading/highlight", "CPUID", test_pixels);
  g_test_add_func ("/shading/boxes", test_boxes);
  g_test_add_func ("/shading/click", test_click);
  return g_test_run ();
}
