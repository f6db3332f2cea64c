/* The ruler, the history, markers, and the way from an event to its exit. */

#include "query/spans.h"
#include "ui/timeline/ruler.h"
#include "view.h"

#define SAMPLE kvs_test_source ("data/sample.trace.dat")
#define START G_GINT64_CONSTANT (17390803675)
#define MS G_GINT64_CONSTANT (1000000)

static void
assert_time_reads (View *view, gint64 time, const char *expected)
{
  g_autofree char *text = NULL;

  kvs_scene_read_state (&view->scene, view->state);
  text = kvs_scene_format_time (&view->scene, time);
  g_assert_cmpstr (text, ==, expected);
}

static void
test_times_count_from_the_origin (void)
{
  g_autoptr (View) view = view_open (SAMPLE);
  const gint64 time = START + 1234567891;

  assert_time_reads (view, START, "0");
  assert_time_reads (view, time, "+1.23 s");
  kvs_view_state_set_visible (view->state, (KvsRange){ time - 500, time + 500 });
  assert_time_reads (view, time, "+1.234567891 s");
  kvs_view_state_set_origin (view->state, time + 20);
  assert_time_reads (view, time, "−20 ns");
  assert_time_reads (view, time + 1520, "+1.500 µs");
}

static void
test_parse_time (void)
{
  static const struct
  {
    const char *text;
    gint64 time;
    const char *error;
  } cases[] = {
    { .text = "17.5", .time = 17500 * MS },
    { .text = "+1.5ms", .time = 20001 * MS + MS / 2 },
    { .text = "-2 s", .time = 18000 * MS },
    { .text = "-3s", .error = "“-3s” is outside the trace, which covers 17.390803675 – " },
    { .text = "1.5", .error = "outside the trace" },
    { .text = "+2000000000s", .error = "outside the trace" },
    { .text = "soon", .error = "Invalid time “soon”" },
    { .text = "", .error = "Invalid time" },
  };
  g_autoptr (View) view = view_open (SAMPLE);

  kvs_view_state_set_origin (view->state, 20000 * MS);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GError) error = NULL;
      gint64 time;

      if (kvs_view_state_parse_time (view->state, cases[i].text, &time, &error))
        g_assert_cmpint (time, ==, cases[i].time);
      else
        kvs_assert_contains (error->message, cases[i].error ? cases[i].error : "no error");
    }
}

static gint64
retrace (KvsViewState *state, gboolean forward)
{
  kvs_view_state_retrace (state, forward);
  return kvs_view_state_get_visible (state).from;
}

static void
test_history (void)
{
  g_autoptr (View) view = view_open (SAMPLE);
  KvsViewState *state = view->state;
  KvsSpanRef span = { .index = 100 };
  gint64 at_span;

  g_assert_false (kvs_view_state_can_retrace (state, FALSE));
  kvs_view_state_go_to_span (state, span);
  at_span = kvs_view_state_get_visible (state).from;
  /* One gesture is one step. */
  for (gint64 step = 1; step <= 5; step++)
    kvs_view_state_slide (state, (KvsRange){ START + step * MS, START + 50 * MS });
  kvs_view_state_go_to_span (state, (KvsSpanRef){ .index = 200 });

  g_assert_cmpint (retrace (state, FALSE), ==, START + 5 * MS);
  g_assert_cmpint (retrace (state, FALSE), ==, at_span);
  g_assert_true (kvs_view_state_get_span (state, &span));
  g_assert_cmpuint (span.index, ==, 100);
  g_assert_cmpint (retrace (state, FALSE), ==, START);
  g_assert_false (kvs_view_state_can_retrace (state, FALSE));
  g_assert_cmpint (retrace (state, TRUE), ==, at_span);
  g_assert_true (kvs_view_state_can_retrace (state, TRUE));
  kvs_view_state_pan (state, 0.5);
  g_assert_false (kvs_view_state_can_retrace (state, TRUE));
}

static gint64
step_to_marker (KvsViewState *state, gboolean forward)
{
  gint64 time;

  return kvs_view_state_go_to_marker (state, forward) && kvs_view_state_get_moment (state, &time)
             ? time
             : 0;
}

static void
test_markers_and_hits (void)
{
  g_autoptr (View) view = view_open (SAMPLE);
  g_autoptr (KvsHits) hits = kvs_hits_new ("pio", 1);
  g_autofree char *tooltip = NULL;
  KvsViewState *state = view->state;
  const gint64 hit = 21000 * MS;
  int lane;

  kvs_view_state_set_marker (state, 30000 * MS, "late");
  kvs_view_state_set_marker (state, 20000 * MS, "early");
  kvs_view_state_set_marker (state, 25000 * MS, "gone");
  kvs_view_state_set_marker (state, 25000 * MS, NULL);
  kvs_view_state_set_marker (state, 30000 * MS, "<b>later</b>");
  g_assert_cmpint (step_to_marker (state, TRUE), ==, 20000 * MS);
  g_assert_cmpint (step_to_marker (state, TRUE), ==, 30000 * MS);
  g_assert_cmpint (step_to_marker (state, TRUE), ==, 0);
  g_assert_cmpint (step_to_marker (state, FALSE), ==, 20000 * MS);

  kvs_hits_add (hits, hit, 125);
  kvs_view_state_set_hits (state, hits);
  view_paint (view);
  tooltip = kvs_scene_explain (&view->scene, NULL, view_get_x (view, 30000 * MS) + 20, 10);
  g_assert_cmpstr (tooltip, ==, "Marker 2 · <b>later</b>\n30.000000000 · +12.60 s");

  /* A hit is marked on the ruler and on its thread's lane alone. */
  lane = kvs_scene_get_row_top (&view->scene, view_find_row (view, "vCPU 1"));
  for (int i = 0; i < 3; i++)
    {
      const int ys[] = { kvs_scene_get_top (&view->scene) - 2, lane + 1,
                         kvs_scene_get_top (&view->scene) + 1 };
      const KvsTarget target = kvs_scene_pick (&view->scene, view_get_x (view, hit) + 1, ys[i]);

      g_assert_cmpint (view_get_pixel (view, view_get_x (view, hit), ys[i]) ==
                           view->scene.palette->accent,
                       ==, i < 2);
      g_assert_cmpint (target.kind == KVS_TARGET_HIT && target.time == hit, ==, i < 2);
    }
}

static void
test_an_event_has_its_exit (void)
{
  static const struct
  {
    gint32 tid;
    gint64 time;
    gint64 exit; /* its start, or 0 for none */
  } cases[] = { { 101, 50, 0 },      { 101, 100, 0 },     { 101, 1000, 1000 },
                { 101, 1200, 1000 }, { 101, 1500, 1000 }, { 101, 1501, 0 },
                { 101, 2500, 2000 }, { 7, 1200, 0 },      { KVS_UNKNOWN, 1200, 0 } };
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  g_autoptr (View) view = NULL;

  kvs_synth_vcpu (s, 100, 101, 0);
  kvs_synth_entry (s, 100, 0, 101);
  kvs_synth_span (s, 1000, 0, 101, KVS_VMX_CPUID, 500);
  kvs_synth_exit (s, 2000, 0, 101, KVS_VMX_IO);
  view = view_open (kvs_synth_save_dat (s, "events.dat", NULL));
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      const KvsTrace *trace = view->document->trace;
      KvsSpanRef exit;

      g_assert_cmpint (kvs_trace_find_exit_of_event (trace, cases[i].tid, cases[i].time, &exit)
                           ? kvs_trace_get_span (trace, exit).start
                           : 0,
                       ==, cases[i].exit);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/moving/times-count-from-the-origin", test_times_count_from_the_origin);
  g_test_add_func ("/moving/parse-time", test_parse_time);
  g_test_add_func ("/moving/history", test_history);
  g_test_add_func ("/moving/markers-and-hits", test_markers_and_hits);
  g_test_add_func ("/moving/an-event-has-its-exit", test_an_event_has_its_exit);
  return g_test_run ();
}
