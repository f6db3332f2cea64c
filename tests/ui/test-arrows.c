/* The arrows from an interrupt's sender to its delivery. */

#include "query/interrupts.h"
#include "ui/timeline/arrows.h"
#include "view.h"

enum
{
  VM = 100,
  SENDER,
  SLEEPER,
  RUNNER,
  VHOST = 150,
};

#define IPI 0xfb
#define MSI 0x41
#define TIMER 0xec

static void
emit_accept (KvsSynth *s, guint64 time, guint cpu, int tid, guint vcpu, guint vector)
{
  kvs_synth_emit (s, time, cpu, tid, "kvm_apic_accept_irq", "apicid=%u vec=%u", vcpu, vector);
}

/* Each vCPU runs on the host CPU of its own number. */
static void
deliver (KvsSynth *s, guint64 time, int tid, guint vector)
{
  kvs_synth_emit (s, time - 10, (guint) (tid - SENDER), tid, "kvm_inj_virq", "vector=%u", vector);
  kvs_synth_entry (s, time, (guint) (tid - SENDER), tid);
}

/* In one exit, vCPU 0 sends an IPI to vCPU 1, which is halted, and to vCPU 2. Then vhost wakes
 * vCPU 1. Much later, vCPU 2 gets more timer interrupts than there may be arrows. */
static View *
open_vm (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  kvs_synth_thread (s, VM, VHOST, "vhost-100");
  for (guint vcpu = 0; vcpu < 3; vcpu++)
    {
      kvs_synth_vcpu (s, VM, SENDER + (int) vcpu, vcpu);
      kvs_synth_span (s, 100, vcpu, SENDER + (int) vcpu, KVS_VMX_CPUID, 100);
    }
  kvs_synth_exit (s, 500, 1, SLEEPER, KVS_VMX_HLT);
  kvs_synth_exit (s, 1000, 0, SENDER, KVS_VMX_MSR_WRITE);
  emit_accept (s, 1100, 0, SENDER, 1, IPI);
  emit_accept (s, 1200, 0, SENDER, 2, IPI);
  kvs_synth_entry (s, 1500, 0, SENDER);
  kvs_synth_exit (s, 1800, 2, RUNNER, KVS_VMX_EXTERNAL_INTERRUPT);
  deliver (s, 2000, RUNNER, IPI);
  deliver (s, 3000, SLEEPER, IPI);
  kvs_synth_exit (s, 4000, 1, SLEEPER, KVS_VMX_HLT);
  emit_accept (s, 6000, 3, VHOST, 1, MSI);
  deliver (s, 7000, SLEEPER, MSI);
  for (guint64 time = 20000; time <= 20000 + 1000 * KVS_MAX_ARROWS; time += 1000)
    {
      kvs_synth_exit (s, time, 2, RUNNER, KVS_VMX_PREEMPTION_TIMER);
      emit_accept (s, time + 100, 2, RUNNER, 2, TIMER);
      deliver (s, time + 500, RUNNER, TIMER);
    }
  return view_open (kvs_synth_save_dat (s, "arrows.dat", NULL));
}

static KvsSpanRef
find_exit (const View *view, guint vcpu, gint64 time)
{
  KvsSpanRef exit = { .owner = vcpu, .kind = KVS_KIND_EXITS };

  g_assert_true (kvs_track_find_span_at (
      kvs_trace_get_track (view->document->trace, vcpu, KVS_KIND_EXITS), time, &exit.index));
  return exit;
}

static void
append_end (GString *text, const View *view, double x, double y, gint64 time)
{
  g_autofree char *title = NULL, *subtitle = NULL;

  g_assert_cmpfloat_with_epsilon (x, view_get_x (view, time), 1);
  kvs_rows_describe (view->scene.rows, kvs_scene_get_row_at (&view->scene, (int) y), &title,
                     &subtitle);
  g_string_append_printf (text, "%s at %d", title, (int) time);
}

/* Checks where each arrow is drawn from and to. A star marks the selected ones. */
static void
assert_arrows (View *view, const char *expected)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (GArray) arrows = NULL;

  view_paint (view);
  arrows = kvs_scene_list_arrows (&view->scene);
  for (guint i = 0; i < arrows->len; i++)
    {
      const KvsArrow *arrow = &g_array_index (arrows, KvsArrow, i);
      const KvsSpan span = kvs_trace_get_span (view->document->trace, arrow->interrupt);
      const double x = (arrow->from_x + arrow->to_x) / 2, y = (arrow->from_y + arrow->to_y) / 2;
      const KvsTarget target = kvs_scene_pick (&view->scene, x, y);

      g_string_append (text, i ? ", " : "");
      append_end (text, view, arrow->from_x, arrow->from_y, span.start);
      g_string_append (text, arrow->is_selected ? " *> " : " > ");
      append_end (text, view, arrow->to_x, arrow->to_y, span.end);
      g_assert_cmpmem (&target.span, sizeof target.span, &arrow->interrupt, sizeof target.span);
      if (arrow->is_selected)
        g_assert_cmphex (view_get_pixel (view, x, y), <, 0x800000);
    }
  g_assert_cmpstr (text->str, ==, expected);
}

static void
select_exit (View *view, guint vcpu, gint64 time)
{
  const KvsSpanRef exit = find_exit (view, vcpu, time);

  kvs_view_state_set_span (view->state, &exit);
}

static void
test_selection (void)
{
  g_autoptr (View) view = open_vm ();
  const KvsSpanRef interrupt = { .owner = 2, .kind = KVS_KIND_INTERRUPTS };

  assert_arrows (view, "");
  kvs_view_state_set_span (view->state, &interrupt);
  assert_arrows (view, "vCPU 0 at 1200 *> vCPU 2 at 2000");
  select_exit (view, 0, 1000);
  assert_arrows (view, "vCPU 0 at 1100 *> vCPU 1 at 3000, vCPU 0 at 1200 *> vCPU 2 at 2000");
  select_exit (view, 1, 600);
  assert_arrows (view, "vCPU 0 at 1100 *> vCPU 1 at 3000");
  select_exit (view, 1, 150);
  assert_arrows (view, "");
}

static void
test_few_and_senders (void)
{
  g_autoptr (View) view = open_vm ();
  g_autofree char *titles = NULL, *tooltip = NULL;

  kvs_view_state_set_visible (view->state, (KvsRange){ 100, 8000 });
  assert_arrows (view, "vCPU 0 at 1100 > vCPU 1 at 3000, vCPU 1 at 6000 > vCPU 1 at 7000, vCPU 0 "
                       "at 1200 > vCPU 2 at 2000");

  g_assert_cmpuint (view->document->senders->len, ==, 2);
  kvs_view_state_set_lane_setting (view->state, "sender vhost thread 150",
                                   &(KvsLaneSetting){ .is_toggled = TRUE });
  kvs_view_state_set_visible (view->state, (KvsRange){ 3500, 8000 });
  select_exit (view, 1, 5000);
  assert_arrows (view, "vhost (tid 150) at 6000 *> vCPU 1 at 7000");

  /* Among too many for arrows, a sender's tick still leads to its interrupt. */
  kvs_view_state_set_lane_setting (view->state, "sender timer",
                                   &(KvsLaneSetting){ .is_toggled = TRUE });
  kvs_view_state_set_visible (view->state, view->document->whole);
  view_paint (view);
  titles = view_list_titles (view);
  g_assert_cmpstr (titles, ==, "vCPU 0|vCPU 1|vCPU 2|Senders of Interrupts|vhost (tid 150)|timer");
  tooltip =
      kvs_scene_explain (&view->scene, NULL, view_get_x (view, 30100),
                         kvs_scene_get_row_top (&view->scene, view_find_row (view, "timer")) + 10);
  kvs_assert_contains (tooltip, "from timer to vCPU 2\n0.000030100");
}

static void
test_sending_exit (void)
{
  g_autoptr (View) view = open_vm ();
  const KvsSpanRef expected = find_exit (view, 0, 1000);
  KvsSpanRef interrupt = { .owner = 1, .kind = KVS_KIND_INTERRUPTS }, exit;

  g_assert_true (kvs_trace_find_sending_exit (view->document->trace, interrupt, &exit));
  g_assert_cmpmem (&exit, sizeof exit, &expected, sizeof expected);
  interrupt.index++;
  g_assert_false (kvs_trace_find_sending_exit (view->document->trace, interrupt, &exit));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arrows/selection", test_selection);
  g_test_add_func ("/arrows/few-and-senders", test_few_and_senders);
  g_test_add_func ("/arrows/sending-exit", test_sending_exit);
  return g_test_run ();
}
