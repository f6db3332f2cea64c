/* What the lanes draw, and what a click or the pointer finds there. */

#include "model/trace-builder.h"
#include "model/track-builder.h"
#include "query/statistics.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/plot.h"
#include "view.h"

#define SAMPLE kvs_test_source ("data/sample.trace.dat")
#define OPTION_GUEST 13
#define START 1000000
#define PERIOD 100000
#define N_PERIODS 20000
#define SPIKE 12345
#define SPIKE_TIME (START + (gint64) SPIKE * PERIOD)
#define LESSER_SPIKE 4000

#define assert_titles(view, expected)                                                              \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autofree char *titles = view_list_titles (view);                                             \
    g_assert_cmpstr (titles, ==, expected);                                                        \
  }                                                                                                \
  G_STMT_END

static void
assert_explains (const View *view, double x, double y, const char *part)
{
  g_autofree char *text = kvs_scene_explain (&view->scene, NULL, x, y);

  g_assert_nonnull (text);
  kvs_assert_contains (text, part);
}

/* In each period a vCPU writes an MSR in about 300 ns, and then halts. Two exits are slow. */
static View *
open_idle_host (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  kvs_synth_vcpu (s, 100, 101, 0);
  for (guint64 i = 0; i < N_PERIODS; i++)
    {
      const guint64 time = START + i * PERIOD;

      if (i == SPIKE || i == LESSER_SPIKE)
        kvs_synth_span (s, time, 0, 101, KVS_VMX_EPT_MISCONFIG, i == SPIKE ? 40000 : 9000);
      else
        kvs_synth_span (s, time, 0, 101, KVS_VMX_MSR_WRITE, 250 + i % 100);
      kvs_synth_span (s, time + 41000, 0, 101, KVS_VMX_HLT, 58000);
    }
  return view_open (kvs_synth_save_dat (s, "idle.dat", NULL));
}

static double
get_dot_y (const View *view, guint64 duration)
{
  const KvsRow *row = view_find_row (view, "vCPU 0");

  return kvs_scene_get_row_top (&view->scene, row) +
         kvs_plot_duration_to_y (&view->scene, row, duration);
}

static KvsColor
get_color (const View *view, KvsCategory category)
{
  return view->scene.palette->shades[kvs_category_get_shade (category)];
}

static void
test_a_trace_opens_in_its_mode (void)
{
  g_autoptr (View) idle = open_idle_host ();
  g_autoptr (View) busy = view_open (SAMPLE);
  g_autoptr (View) untimed = view_open (kvs_test_data ("x86/exit-only.trace.dat"));

  g_assert_cmpint (idle->scene.mode, ==, KVS_LANE_DURATIONS);
  g_assert_cmpint (busy->scene.mode, ==, KVS_LANE_SHARES);
  g_assert_cmpint (untimed->scene.mode, ==, KVS_LANE_RATE);
}

static void
test_spikes_show_at_any_zoom (void)
{
  g_autoptr (View) view = open_idle_host ();
  const gint64 time = START + (gint64) LESSER_SPIKE * PERIOD;

  assert_explains (view, view_get_x (view, SPIKE_TIME), get_dot_y (view, 40000),
                   "EPT_MISCONFIG · 40.0 µs");
  /* Its label leads to it too. */
  assert_explains (view, view_get_x (view, SPIKE_TIME) + 60, get_dot_y (view, 40000) - 2,
                   "40.0 µs");
  for (gint64 reach = (gint64) N_PERIODS * PERIOD; reach > 10000; reach /= 5)
    {
      kvs_view_state_set_visible (view->state, (KvsRange){ time - reach / 3, time + reach });
      view_paint (view);
      g_assert_cmphex (view_get_pixel (view, view_get_x (view, time), get_dot_y (view, 9000)), ==,
                       get_color (view, KVS_CATEGORY_MMIO));
      g_assert_cmphex (view_get_pixel (view, view_get_x (view, time), get_dot_y (view, 2000)), ==,
                       view->scene.palette->background);
      assert_explains (view, view_get_x (view, time) + 2, get_dot_y (view, 9000) + 2, "9.00 µs");
    }
}

static void
test_density_and_filter (void)
{
  g_autoptr (View) view = open_idle_host ();
  const double x = view_get_x (view, SPIKE_TIME) - 100;
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (view->state));
  KvsColor dense = view_get_pixel (view, x, get_dot_y (view, 290));

  /* Blue, as registers are. */
  g_assert_cmpuint (dense & 0xff, >, (dense >> 16) + 100);
  filter->min_duration = 1000;
  kvs_view_state_take_filter (view->state, filter);
  view_paint (view);
  dense = view_get_pixel (view, x, get_dot_y (view, 290));
  g_assert_cmphex (dense, !=, view->scene.palette->background);
  g_assert_cmpuint (dense & 0xff, <, (dense >> 16) + 10);
}

static guint64
count_selected (const View *view)
{
  g_autoptr (KvsQuery) query = kvs_view_state_make_query (view->state);
  KvsGroup total;

  g_assert_true (kvs_query_total (query, KVS_PERCENTILES_PENDING, &total, NULL, NULL));
  return total.count;
}

static void
test_a_box_selects_its_dots (void)
{
  g_autoptr (View) view = open_idle_host ();
  const KvsRow *row = view_find_row (view, "vCPU 0");
  const double y = kvs_plot_duration_to_y (&view->scene, row, 2000);
  const KvsDotBox box = { .min_duration = kvs_plot_y_to_duration (&view->scene, row, y),
                          .max_duration = kvs_plot_y_to_duration (&view->scene, row, 0) };

  g_assert_cmpuint (box.min_duration, ==, 2000);
  kvs_view_state_select_dots (view->state, &(KvsRange){ START, SPIKE_TIME + 1 }, &box);
  g_assert_cmpuint (count_selected (view), ==, 2);
  kvs_view_state_select_dots (view->state, &(KvsRange){ START, SPIKE_TIME }, &box);
  g_assert_cmpuint (count_selected (view), ==, 1);
  kvs_view_state_set_selection (view->state, NULL);
  g_assert_cmpuint (count_selected (view), ==, N_PERIODS);
}

static void
test_rate (void)
{
  g_autoptr (View) view = open_idle_host ();
  int bottom;

  kvs_view_state_set_mode (view->state, KVS_LANE_RATE);
  view_paint (view);
  bottom = kvs_scene_get_top (&view->scene) +
           kvs_scene_get_bands (&view->scene, view_find_row (view, "vCPU 0")).strip;
  /* The scale ends at 20,000 a second, and the bars are half as high. */
  g_assert_cmphex (view_get_pixel (view, 600, bottom - 90), ==,
                   get_color (view, KVS_CATEGORY_REGISTER));
  g_assert_cmphex (view_get_pixel (view, 600, bottom - 120), ==, view->scene.palette->background);
  assert_explains (view, 600, bottom - 50, "Exits: 84 in 8.39 ms (10 k/s)");
}

static void
test_any_report_has_dots (void)
{
  static const struct
  {
    guint kind;
    const char *text;
  } reports[] = { { KVS_KIND_RESUME, "Wake-up from hlt" },
                  { KVS_KIND_INTERRUPTS, " to vCPU 0" },
                  { KVS_KIND_IOPORT, "0xcfc:POUT" } };
  g_autoptr (View) view = view_open (SAMPLE);

  kvs_view_state_set_mode (view->state, KVS_LANE_DURATIONS);
  for (guint i = 0; i < G_N_ELEMENTS (reports); i++)
    {
      KvsSpanRef slowest;
      KvsSpan span;

      kvs_view_state_set_report (view->state, reports[i].kind);
      view_paint (view);
      g_assert_true (kvs_scatter_find_slowest (view->scene.drawing->scatter, 0, view->scene.visible,
                                               &slowest));
      g_assert_cmpuint (slowest.kind, ==, reports[i].kind);
      span = kvs_trace_get_span (view->document->trace, slowest);
      assert_explains (view, view_get_x (view, span.start),
                       get_dot_y (view, kvs_span_get_duration (&span)), reports[i].text);
    }
}

static KvsColor
find_legend_color (const View *view, const char *name)
{
  g_autoptr (GArray) entries = kvs_scene_list_legend (&view->scene);

  for (guint i = 0; i < entries->len; i++)
    {
      const KvsLegendEntry *entry = &g_array_index (entries, KvsLegendEntry, i);

      if (g_str_equal (entry->text, name))
        {
          assert_explains (view, entry->area.x + 2, entry->area.y + 8, "In every trace");
          return entry->color;
        }
    }
  g_error ("the legend lacks %s", name);
}

static void
test_a_colour_has_one_meaning (void)
{
  g_autoptr (View) intel = open_idle_host ();
  g_autoptr (View) amd = view_open (SAMPLE);
  g_autoptr (View) other_run = view_open (kvs_test_data ("causes/interrupts.trace.dat"));

  g_assert_cmphex (find_legend_color (intel, "MSR_WRITE"), ==, find_legend_color (amd, "msr"));
  g_assert_cmphex (find_legend_color (other_run, "interrupt"), ==,
                   find_legend_color (amd, "interrupt"));
  g_assert_cmphex (find_legend_color (amd, "io"), !=, find_legend_color (amd, "msr"));
}

static void
set_lane (View *view, const char *title, KvsLaneSetting setting)
{
  kvs_view_state_set_lane_setting (view->state, view_find_row (view, title)->key, &setting);
  view_paint (view);
}

/* One exit, with a stretch in which three tasks run in turn, and guest time after it. */
static void
test_everything_explains_itself (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  g_autoptr (View) view = NULL;
  const KvsRow *vcpu;
  KvsTarget target;
  double y;

  kvs_synth_vcpu (s, 100, 101, 0);
  kvs_synth_thread (s, 7, 7, "kworker/0:1");
  kvs_synth_thread (s, 8, 8, "kworker/0:2");
  kvs_synth_thread (s, 9, 9, "rsync");
  kvs_synth_exit (s, 1000, 0, 101, KVS_VMX_CPUID);
  kvs_synth_switch (s, 2000, 0, 101, KVS_TASK_PREEMPTED, 7);
  kvs_synth_switch (s, 3000, 0, 7, KVS_TASK_SLEEPING, 9);
  kvs_synth_switch (s, 4000, 0, 9, KVS_TASK_SLEEPING, 8);
  kvs_synth_switch (s, 5000, 0, 8, KVS_TASK_SLEEPING, 101);
  kvs_synth_entry (s, 5500, 0, 101);
  kvs_synth_span (s, 9000, 0, 101, KVS_VMX_CPUID, 1000);
  view = view_open (kvs_synth_save_dat (s, "tasks.dat", NULL));
  set_lane (view, "Host CPUs", (KvsLaneSetting){ .is_toggled = TRUE });

  y = kvs_scene_get_row_top (&view->scene, view_find_row (view, "CPU 0")) + 10;
  g_assert_cmphex (view_get_pixel (view, view_get_x (view, 2900), y), ==,
                   view_get_pixel (view, view_get_x (view, 4900), y));
  g_assert_cmphex (view_get_pixel (view, view_get_x (view, 2900), y), !=,
                   view_get_pixel (view, view_get_x (view, 3900), y));
  assert_explains (view, view_get_x (view, 3500), y, "rsync · thread 9 · 1.00 µs");

  vcpu = view_find_row (view, "vCPU 0");
  y = kvs_scene_get_row_top (&view->scene, vcpu) + kvs_scene_get_bands (&view->scene, vcpu).host +
      2;
  assert_explains (view, view_get_x (view, 3500), y, "Preempted for 3.00 µs, in this exit:\nCPUID");
  assert_explains (view, view_get_x (view, 5200), y, "In KVM for 500 ns");
  assert_explains (view, view_get_x (view, 7000), y - 20, "In the guest for 3.50 µs");
  target = kvs_scene_pick (&view->scene, view_get_x (view, 7000), y - 20);
  g_assert_cmpint (target.range.from, ==, 5500);
  g_assert_cmpint (target.range.to, ==, 9000);
}

/* trace-cmd's GUEST option, for a guest whose CPUs are the threads from @first_tid on. */
static GByteArray *
make_guest_option (const char *name, guint32 first_tid, guint32 n_cpus)
{
  GByteArray *data = g_byte_array_new ();
  const guint32 head[] = { first_tid, 0, GUINT32_TO_LE (n_cpus) };

  g_byte_array_append (data, (const guint8 *) name, (guint) strlen (name) + 1);
  g_byte_array_append (data, (const guint8 *) head, sizeof head);
  for (guint32 cpu = 0; cpu < n_cpus; cpu++)
    g_byte_array_append (
        data, (const guint8 *) (guint32[]){ GUINT32_TO_LE (cpu), GUINT32_TO_LE (first_tid + cpu) },
        8);
  return data;
}

/* Three VMs with two vCPUs each. A trace.dat has no process ids, and options tell two of them. */
static View *
open_three_vms (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  g_autoptr (GByteArray) web = make_guest_option ("web", 301, 2),
                         unnamed = make_guest_option ("", 101, 2);
  const KvsSynthOption options[] = { { OPTION_GUEST, web->data, web->len },
                                     { OPTION_GUEST, unnamed->data, unnamed->len } };

  for (int i = 0; i < 6; i++)
    {
      const int pid = 100 + i / 2 * 100, tid = pid + 1 + i % 2;

      kvs_synth_vcpu (s, pid, tid, (guint) i % 2);
      kvs_synth_span (s, 1000 + 1000 * (guint64) i, 0, tid, KVS_VMX_CPUID, 500);
    }
  return view_open (kvs_synth_save_dat (
      s, "vms.dat", &(KvsSynthDat){ .options = options, .n_options = G_N_ELEMENTS (options) }));
}

static void
test_lanes_are_grouped_and_named (void)
{
  g_autoptr (View) view = open_three_vms ();
  g_autoptr (GError) error = NULL;
  const char *key;

  assert_titles (view, "Guest 2|vCPU 0 (tid 101)|vCPU 1 (tid 102)|web|vCPU 0 (tid 301)|vCPU 1 (tid "
                       "302)|Other vCPU Threads|vCPU 0 (tid 201)|vCPU 1 (tid 202)");
  set_lane (view, "web", (KvsLaneSetting){ .is_toggled = TRUE });
  set_lane (view, "vCPU 1 (tid 102)", (KvsLaneSetting){ .name = (char *) "audio" });
  assert_titles (
      view,
      "Guest 2|vCPU 0 (tid 101)|audio|web|Other vCPU Threads|vCPU 0 (tid 201)|vCPU 1 (tid 202)");

  key = view_find_row (view, "vCPU 0 (tid 101)")->key;
  g_assert_true (kvs_rows_check_name (view->scene.rows, key, "video", NULL));
  g_assert_true (
      kvs_rows_check_name (view->scene.rows, view_find_row (view, "audio")->key, "audio", NULL));
  g_assert_false (kvs_rows_check_name (view->scene.rows, key, "vCPU 0 (tid 301)", NULL));
  g_assert_false (kvs_rows_check_name (view->scene.rows, key, "audio", &error));
  g_assert_cmpstr (error->message, ==, "Another lane is called “audio”.");
}

static void
test_pinned_resized_and_below (void)
{
  g_autoptr (View) view = open_three_vms ();
  KvsScene *scene = &view->scene;
  KvsArea sign;

  g_assert_cmpuint (kvs_scene_count_rows_below (scene, &sign), ==, 0);
  set_lane (view, "vCPU 1 (tid 202)", (KvsLaneSetting){ .is_pinned = TRUE, .height = 100 });
  set_lane (view, "vCPU 0 (tid 101)", (KvsLaneSetting){ .height = 330 });
  g_assert_cmpint (view_find_row (view, "vCPU 0 (tid 101)")->height, ==, 330);
  g_assert_cmpuint (kvs_scene_count_rows_below (scene, &sign), ==, 4);
  g_assert_cmphex (view_get_pixel (view, sign.x + 1, sign.y + 1), ==, scene->palette->accent);
  g_assert_cmpint (kvs_scene_pick (scene, sign.x + 1, sign.y + 1).kind, ==, KVS_TARGET_MORE_ROWS);

  scene->scroll = scene->rows->height - kvs_scene_lay_out (scene);
  view_paint (view);
  g_assert_cmpuint (kvs_scene_count_rows_below (scene, &sign), ==, 0);
  assert_explains (view, 20, kvs_scene_get_top (scene) + 50, "vCPU 1 (tid 202)");
  assert_explains (view, 20, kvs_scene_get_top (scene) + 110, "vCPU 0 (tid 101)");
  assert_explains (view, 20, kvs_scene_get_bottom (scene) - 20, "vCPU 0 (tid 201)");
}

static void
add_track (KvsTrace *trace, guint owner, guint kind, guint32 class_id)
{
  g_autoptr (KvsTrackBuilder) builder =
      kvs_track_builder_new (kvs_trace_get_kind (trace, kind)->flags);

  g_assert_true (
      kvs_track_builder_append (builder, (KvsSpan){ .end = 1000, .class_id = class_id }));
  g_assert_true (kvs_track_builder_seal (builder, NULL));
  kvs_trace_take_track (trace, owner, kind, kvs_track_builder_finish (builder));
}

static void
test_a_vcpus_further_track_is_a_sub_row (void)
{
  static const KvsKind jobs = { .name = "jobs", .flags = KVS_KIND_IS_LANE };
  static const KvsAnalysisLoader *const no_analyses[] = { NULL };
  const char *path = kvs_test_data ("no-kvm/empty.trace.dat");
  g_autoptr (KvsTraceFile) file =
      kvs_trace_file_new (path, kvs_reader_open (path, &(KvsOpenOptions){ 0 }, NULL, NULL));
  g_autoptr (KvsTrace) trace = kvs_trace_new (file);
  const guint kind = kvs_trace_add_kind (trace, &jobs);
  const guint32 class_id = kvs_trace_add_class (
      trace,
      (KvsClass){ .detail = kvs_trace_add_term (trace, (KvsKey){ .kind = KVS_KEY_PAIR },
                                                (KvsDescription){ .name = g_strdup ("backup") }) });
  g_autoptr (KvsWorkspace) workspace = NULL;
  g_autoptr (KvsDocument) document = NULL;
  g_autoptr (View) view = NULL;

  for (gint32 vcpu = 0; vcpu < 2; vcpu++)
    add_track (
        trace,
        kvs_trace_add_owner (
            trace,
            &(KvsOwner){ .pid = KVS_UNKNOWN, .tid = 2 + vcpu, .vcpu = vcpu, .cpu = KVS_UNKNOWN }),
        kind, class_id);
  kvs_trace_seal (trace);
  workspace = kvs_workspace_new (trace);
  document =
      kvs_document_new (workspace, &(KvsRequest){ .path = (char *) path }, no_analyses, NULL, NULL);
  view = view_new (document);
  set_lane (view, "vCPU 1", (KvsLaneSetting){ .is_pinned = TRUE });
  assert_titles (view, "vCPU 1|vCPU 1 · jobs|vCPU 0|vCPU 0 · jobs");
  assert_explains (view, 600,
                   kvs_scene_get_row_top (&view->scene, view_find_row (view, "vCPU 0 · jobs")) + 10,
                   "backup · 1.00 µs");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/lanes/a-trace-opens-in-its-mode", test_a_trace_opens_in_its_mode);
  g_test_add_func ("/lanes/spikes-show-at-any-zoom", test_spikes_show_at_any_zoom);
  g_test_add_func ("/lanes/density-and-filter", test_density_and_filter);
  g_test_add_func ("/lanes/a-box-selects-its-dots", test_a_box_selects_its_dots);
  g_test_add_func ("/lanes/rate", test_rate);
  g_test_add_func ("/lanes/any-report-has-dots", test_any_report_has_dots);
  g_test_add_func ("/lanes/a-colour-has-one-meaning", test_a_colour_has_one_meaning);
  g_test_add_func ("/lanes/everything-explains-itself", test_everything_explains_itself);
  g_test_add_func ("/lanes/grouped-and-named", test_lanes_are_grouped_and_named);
  g_test_add_func ("/lanes/pinned-resized-and-below", test_pinned_resized_and_below);
  g_test_add_func ("/lanes/sub-rows", test_a_vcpus_further_track_is_a_sub_row);
  return g_test_run ();
}
