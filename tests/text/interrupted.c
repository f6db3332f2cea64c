/* The lines between events: some hide events, some continue one, and some change nothing. */

#include "support/support.h"

#define EXIT "kvm_exit: reason CPUID rip 0x501000 info 0 0"
#define RAW_EXIT "kvm_exit: exit_reason=10 guest_rip=0x501000 isa=1 info1=0 info2=0"

static const char *
write_trace (const char *text)
{
  return kvs_test_write ("trace.txt", text, -1);
}

/* Two vCPUs are in an exit at @between, and each has another exit of 2 µs after it. The second is
 * in an instance of its own. */
static void
check_between (const char *last_event, const char *between, gboolean is_gap)
{
  g_autofree char *text = g_strconcat (
      "other: some-long-name-8 [002] 1.000000: " EXIT "\n", "vmm-7 [001] 1.000000: " EXIT "\n",
      "vmm-9 [003] 1.000001: ", last_event, "\n", between, "\n",
      "vmm-7 [001] 3.000000: kvm_entry: vcpu 0\n"
      "other: some-long-name-8 [002] 3.000000: kvm_entry: vcpu 1\n"
      "vmm-7 [001] 3.000001: " EXIT "\n"
      "other: some-long-name-8 [002] 3.000001: " EXIT "\n"
      "vmm-7 [001] 3.000003: kvm_entry: vcpu 0\n"
      "other: some-long-name-8 [002] 3.000003: kvm_entry: vcpu 1\n",
      NULL);
  g_autoptr (KvsRun) run = kvs_cli ("report", write_trace (text), "--tid=7,8", "--format=csv");
  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);

  g_test_message ("%s\n%s", last_event, between);
  kvs_assert_status (run, 0);
  kvs_assert_rows (csv, "samples,unpaired,total_ns", is_gap ? "2,2,4000" : "4,0,4000004000");
  g_assert_cmpint (strstr (run->err, "interrupts the events in 1 place") != NULL, ==, is_gap);
  kvs_assert_lacks (run->err, "lost while recording");
}

/* Only the recorder's own marker shows that a larger buffer would help. */
static void
test_gap_beside_loss (void)
{
  g_autoptr (KvsRun) run =
      kvs_cli ("report", write_trace ("vmm-7 [001] 1.000000: " EXIT "\n"
                                      "<snip>\n"
                                      "vmm-7 [001] 2.000000: " EXIT "\n"
                                      "CPU:1 [LOST EVENTS]\n"
                                      "vmm-7 [001] 3.000000: kvm_entry: vcpu 0\n"));

  kvs_assert_contains (run->err, "interrupts the events in 1 place");
  kvs_assert_contains (run->err, "lost while recording");
}

static const char *const last_events[] = { EXIT, RAW_EXIT, "cpu_idle: state=1 cpu_id=3" };

static void
test_gaps (void)
{
  static const char *const gaps[] = {
    "...",
    "  [...]",
    "(…)",
    ".\n.\n.",
    ":",
    "<snip>",
    "-- snipped --",
    "[... 40000 lines cut ...]",
    "(repeats 300 times)",
    "--",
    "----8<----",
    "After the patch",
    "\nwith the patch\n",
    "with halt_poll_ns=0:",
    "Linux 6.12:",
    "\n2) second run",
    "=== run 2 ===",
    "# after",
    "```\n\n```",
    "$ trace-cmd report\ncpus=4",
    "cpus=4",
    "# tracer: nop\n#",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (gaps); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (last_events); j++)
      check_between (last_events[j], gaps[i], TRUE);
  check_between (EXIT, "with the patch", TRUE);
}

static void
test_no_gaps (void)
{
  static const char *const others[] = {
    "",
    "      ^^^^^ this one",
    "vmm-9 [003] 1.000002: <stack trace>\n => vcpu_run\n => kvm_vcpu_ioctl",
    "\tffffffff81001008 vcpu_run+0x8 ([kernel.kallsyms])\n\t  fd8b7 ioctl (/lib/libc.so.6)\n",
    "vmm-9 [003] 1.000002: vmx_handle_exit <-vcpu_run",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (others); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (last_events); j++)
      check_between (last_events[j], others[i], FALSE);
}

/* The second run has the earlier times, as after a reboot. */
static void
test_runs_out_of_order (void)
{
  g_autoptr (KvsCsv) csv =
      kvs_cli_csv ("report", write_trace ("vmm-7 [001] 900.000000: kvm_entry: vcpu 0\n"
                                          "vmm-7 [001] 900.000001: " EXIT "\n"
                                          "vmm-7 [001] 900.000004: kvm_entry: vcpu 0\n"
                                          "vmm-7 [001] 900.000005: " EXIT "\n"
                                          "After a reboot:\n"
                                          "vmm-7 [001] 20.000000: kvm_entry: vcpu 0\n"
                                          "vmm-7 [001] 20.000001: " EXIT "\n"
                                          "vmm-7 [001] 20.000003: kvm_entry: vcpu 0\n"
                                          "vmm-7 [001] 20.000004: " EXIT "\n"));

  kvs_assert_rows (csv, "samples,unpaired,total_ns", "2,2,5000");
}

static char *
wrap (const char *text, gsize width)
{
  char *wrapped = g_strdup (text);
  char *line = wrapped, *space = NULL;

  for (char *at = wrapped; *at; at++)
    {
      space = *at == ' ' ? at : space;
      if (*at == '\n')
        line = at + 1;
      else if ((gsize) (at - line) >= width)
        {
          g_assert_nonnull (space);
          *space = '\n';
          line = space + 1;
        }
    }
  return wrapped;
}

#define PREFIX "   CPU 0/KVM-2718  [004] d... 70100.2000"

/* clang-format off */
static const char unwrapped[] =
  PREFIX "00: kvm_exit: vcpu 0 reason EPT_MISCONFIG rip 0x44a000 info1 0x0000000000000000 "
         "info2 0x0000000000000000 intr_info 0x00000000 error_code 0x00000000 future 0x0\n"
  PREFIX "01: kvm_emulate_insn: 0:44a000:66 0f 7f 07 (prot64) failed\n"
  PREFIX "02: vcpu_match_mmio: gva 0xd0000100 gpa 0xd0000100 Read GPA\n"
  PREFIX "03: kvm_vcpu_wakeup: wait time 4000123 ns, polling valid\n"
  PREFIX "04: rcu_utilization: Start context switch\n"
  PREFIX "05: hrtimer_start: hrtimer=0xffff8f8481867310 function=apic_timer_fn expires=160472\n"
  PREFIX "06: kvm_entry: vcpu 0, rip 0x44a004\n";
/* clang-format on */

static void
test_wrapped_text_is_whole (void)
{
  g_autoptr (KvsRun) expected = kvs_cli ("events", write_trace (unwrapped), "--format=csv");

  kvs_assert_contains (expected->out, "(prot64) failed");
  for (gsize width = strlen (PREFIX "00: "); width <= 132; width++)
    {
      g_autofree char *text = wrap (unwrapped, width);
      g_autoptr (KvsRun) run = kvs_cli ("events", write_trace (text), "--format=csv");

      g_test_message ("%s", text);
      g_assert_cmpstr (run->out, ==, expected->out);
      kvs_assert_lacks (run->err, "interrupts");
    }
}

static void
test_quoted_printable (void)
{
  g_autoptr (KvsRun) run = kvs_cli (
      "report",
      write_trace ("       CPU 1/KVM-4410  [003] .... 530100.100000: kvm_exit: reason IO_INSTRU=\n"
                   "CTION rip 0xf1200 info 700040 0\n"
                   "       CPU 1/KVM-4410  [003] d... 530100.100200: kvm_entry: vcpu 1\n"));

  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, "Line 1 breaks off");
  kvs_assert_contains (run->err, "quoted-printable");
  kvs_assert_lacks (run->err, "trace-cmd record");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/gaps", test_gaps);
  g_test_add_func ("/text/gap-beside-loss", test_gap_beside_loss);
  g_test_add_func ("/text/no-gaps", test_no_gaps);
  g_test_add_func ("/text/runs-out-of-order", test_runs_out_of_order);
  g_test_add_func ("/text/wrapped-text-is-whole", test_wrapped_text_is_whole);
  g_test_add_func ("/text/quoted-printable", test_quoted_printable);
  return g_test_run ();
}
