/* Operands, halts, the host's share, nested guests and endings. */
#include "common.h"

#include <string.h>

#define INTERRUPTS kvs_test_data ("causes/interrupts.trace.dat")
#define VMX_TRIPLE_FAULT 2
#define VMX_APIC_WRITE 56

/* How much one of KVM's own counters grew during the recording. */
static gint64
get_counter (const char *name)
{
  g_autofree char *text = NULL;
  g_assert_true (
      g_file_get_contents (kvs_test_data ("causes/interrupts.counters.tsv"), &text, NULL, NULL));
  g_autoptr (KvsCsv) csv = kvs_csv_parse (g_strdelimit (text, "\t", ','));
  return kvs_csv_int (csv, name, "change");
}

static gint64
add_up (const KvsCsv *csv, const char *column)
{
  gint64 sum = 0;
  for (guint row = 0; row < kvs_csv_n_rows (csv); row++)
    sum += kvs_csv_int_at (csv, row, column);
  return sum;
}

static gint64
count_exits (const char *command)
{
  g_autoptr (KvsCsv) csv = kvs_ask_csv (INTERRUPTS, command);
  return add_up (csv, "samples") + add_up (csv, "unpaired");
}

static void
test_kvms_own_counts (void)
{
  g_assert_cmpint (count_exits ("report"), ==, get_counter ("exits"));
  g_assert_cmpint (count_exits ("report --reason hlt"), ==, get_counter ("halt_exits"));
  g_assert_cmpint (count_exits ("report --reason interrupt"), ==, get_counter ("irq_exits"));
  g_assert_cmpint (count_exits ("report --reason vintr"), ==, get_counter ("irq_window_exits"));
  g_assert_cmpint (count_exits ("report --reason io"), ==, get_counter ("io_exits"));
}

/* KVM's counters start before the first event and end after the last, and they count a poll up to
 * kvm_vcpu_wakeup, where we count it from the exit. */
static void
test_kvms_own_times (void)
{
  g_autoptr (KvsCsv) csv = kvs_ask_csv (INTERRUPTS, "vcpus");
  const gint64 polling = get_counter ("halt_poll_success_ns") + get_counter ("halt_poll_fail_ns");
  g_assert_cmpint (add_up (csv, "poll_ns"), >=, polling);
  g_assert_cmpint (add_up (csv, "sleep_ns"), <=, get_counter ("halt_wait_ns"));
  g_assert_cmpint (add_up (csv, "sleep_ns") + add_up (csv, "resume_ns"), >=,
                   get_counter ("halt_wait_ns"));
}

/* These values are from a separate model of the definitions. */
static void
test_recordings (void)
{
  expect_in (INTERRUPTS, "vcpus --sort tid", "idle_ns,poll_ns,sleep_ns,resume_ns,irq_ns",
             "1920168557,487971971,1291860854,140335732,36029411 "
             "1453266912,162277790,1194467304,96521818,49230480");
  expect_in (INTERRUPTS, "report --event resume --by vcpu", "tid,samples,max_ns,p50_ns",
             "169,783,7100615,41682 170,394,4497228,49113");
  expect_in (kvs_test_data ("causes/throttled.trace.dat"), "vcpus --sort tid", "throttled_ns",
             "147399178 1251440236");
  expect_in (kvs_test_data ("causes/nested.trace.dat"), "report --by level", "samples,total_ns",
             "2493,732467769 202,16580261 8,4038362");
}

/* The inner guest's program made 40 + 25 + 1 port accesses, and so on. */
static void
test_nested_guests_known_exits (void)
{
  g_autoptr (KvsCsv) csv =
      kvs_cli_csv ("report", kvs_test_data ("causes/nested.trace.dat"), "--level", "L2 reflected");
  g_assert_cmpint (kvs_csv_int (csv, "io", "samples"), ==, 66);
  g_assert_cmpint (kvs_csv_int (csv, "cpuid", "samples"), ==, 60);
  g_assert_cmpint (kvs_csv_int (csv, "msr", "samples"), ==, 15);
  g_assert_cmpint (kvs_csv_int (csv, "hypercall", "samples"), ==, 10);
}

static void
test_operands (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_emit (s, 1000, 0, A, "kvm_exit", "isa=1 exit_reason=%u info1=0x380", VMX_APIC_WRITE);
  kvs_synth_entry (s, 1300, 0, A);
  kvs_synth_emit (s, 2000, 0, A, "kvm_exit", "isa=1 exit_reason=48 info1=0x182");
  kvs_synth_entry (s, 2300, 0, A);
  /* An event's detail beats the exit's own. */
  kvs_synth_emit (s, 3000, 0, A, "kvm_exit", "isa=1 exit_reason=48 info1=0x182");
  kvs_synth_emit (s, 3100, 0, A, "kvm_mmio", "type=2 gpa=0xfed000f0");
  kvs_synth_entry (s, 3300, 0, A);
  expect (s, "exits", "detail", "0xfee00380:W write 0xfed000f0:W");
  expect (s, "report --event mmio", "name", "0xfed000f0:W");
  expect_in (kvs_test_data ("cases/exit-info.txt"), "report --by detail", "name,unpaired",
             "0x71:PIN,2 0x2f8:POUT,1");
}

static KvsSynth *
emit_halts (void)
{
  KvsSynth *s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_HLT);
  kvs_synth_emit (s, 1400, 0, A, "kvm_vcpu_wakeup", "waited=0");
  kvs_synth_entry (s, 1450, 0, A);

  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_HLT);
  kvs_synth_switch (s, 2200, 0, A, KVS_TASK_SLEEPING, WORKER);
  kvs_synth_wake (s, 5000, 1, B, "sched_waking", A);
  kvs_synth_wake (s, 5100, 0, WORKER, "sched_wakeup", A);
  kvs_synth_switch (s, 8000, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_emit (s, 8100, 0, A, "kvm_vcpu_wakeup", "waited=1");
  kvs_synth_entry (s, 8200, 0, A);
  return s;
}

static void
test_halts (void)
{
  g_autoptr (KvsSynth) s = emit_halts ();
  expect (s, "vcpus", "idle_ns,poll_ns,sleep_ns,resume_ns,poll_success_pct",
          "6650,600,2800,3250,50.00");
  expect (s, "exits --event resume --no-idle", "start_ns,duration_ns", "1400,50 5000,3200");
  expect (s, "preemptors --event resume", "comm,wakeup_ns", "kworker/0:1,2900");
}

static void
test_what_is_not_recorded_is_empty (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_HLT, 500);
  expect (s, "vcpus", "idle_ns,poll_ns,sleep_ns,resume_ns,irq_ns,throttled_ns,migrations",
          "500,,,,,,0");
  const char *path = kvs_synth_save_dat (s, "trace.dat", NULL);
  g_autoptr (KvsRun) run = kvs_ask (path, "vcpus");
  kvs_assert_contains (run->err, "-e kvm_vcpu_wakeup");
  g_assert_true (strstr (run->err, "trace-cmd record") == g_strrstr (run->err, "trace-cmd record"));
  expect_refusal (path, "report --event resume", "kvm_vcpu_wakeup");
}

static void
test_nested_handlers_count_once (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_declare (s, "irq:softirq_entry", "unsigned int vec", NULL);
  kvs_synth_declare (s, "irq:softirq_exit", "unsigned int vec", NULL);
  kvs_synth_declare (s, "irq:irq_handler_entry", "int irq; __data_loc char[] name", NULL);
  kvs_synth_declare (s, "irq:irq_handler_exit", "int irq; int ret", NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_EXTERNAL_INTERRUPT);
  kvs_synth_emit (s, 1100, 0, A, "irq_handler_entry", "irq=30 name=eth0");
  kvs_synth_emit (s, 1150, 0, A, "irq_handler_exit", "irq=30");
  kvs_synth_emit (s, 1200, 0, A, "softirq_entry", "vec=3");
  kvs_synth_emit (s, 1300, 0, A, "irq_handler_entry", "irq=30 name=eth0");
  kvs_synth_emit (s, 1400, 0, A, "irq_handler_exit", "irq=30");
  kvs_synth_emit (s, 1900, 0, A, "softirq_exit", "vec=3");
  kvs_synth_entry (s, 2000, 0, A);
  expect (s, "vcpus", "irq_ns", "750");
  expect (s, "report --event irq --sort total", "name,total_ns", "NET_RX,700 eth0,50");
}

static void
test_throttling (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_EXTERNAL_INTERRUPT);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_RUNNABLE, WORKER);
  kvs_synth_switch (s, 1300, 0, WORKER, KVS_TASK_SLEEPING, 0);
  kvs_synth_switch (s, 9300, 0, 0, KVS_TASK_RUNNABLE, A);
  kvs_synth_entry (s, 9400, 0, A);
  /* This wait is a move to another CPU. */
  kvs_synth_exit (s, 10000, 0, A, KVS_VMX_EXTERNAL_INTERRUPT);
  kvs_synth_switch (s, 10100, 0, A, KVS_TASK_RUNNABLE, 0);
  kvs_synth_switch (s, 10600, 1, 0, KVS_TASK_RUNNABLE, A);
  kvs_synth_entry (s, 10700, 1, A);
  expect (s, "vcpus", "preempted_ns,throttled_ns,migrations", "8700,8000,1");
  expect (s, "preemptors", "comm,total_ns", "(throttled),8000 <idle>,500 kworker/0:1,200");
}

/* Both vCPUs wait while a worker and the idle task take 20 turns each. */
static void
test_waits_outlast_many_tasks (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_EXTERNAL_INTERRUPT);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_RUNNABLE, WORKER);
  kvs_synth_switch (s, 1200, 0, WORKER, KVS_TASK_SLEEPING, B);
  kvs_synth_exit (s, 1900, 0, B, KVS_VMX_EXTERNAL_INTERRUPT);
  kvs_synth_switch (s, 2000, 0, B, KVS_TASK_RUNNABLE, 0);
  for (guint64 time = 2000; time < 22000; time += 1000)
    {
      kvs_synth_switch (s, time + 700, 0, 0, KVS_TASK_RUNNABLE, WORKER);
      kvs_synth_switch (s, time + 1000, 0, WORKER, KVS_TASK_SLEEPING, 0);
    }
  kvs_synth_switch (s, 22100, 0, 0, KVS_TASK_RUNNABLE, A);
  kvs_synth_entry (s, 22200, 0, A);
  kvs_synth_switch (s, 22300, 0, A, KVS_TASK_SLEEPING, B);
  kvs_synth_entry (s, 22400, 0, B);
  expect (s, "preemptors", "samples,total_ns,max_ns",
          "42,28200,700 41,12100,300 1,800,800 1,200,200");
}

static void
test_endings (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_declare (s, "kvm:kvm_inj_exception", "u8 exception; bool reinjected", NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_MSR_READ);
  kvs_synth_emit (s, 1100, 0, A, "kvm_inj_exception", "exception=13");
  kvs_synth_entry (s, 1200, 0, A);
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_exit (s, 3000, 0, A, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_emit (s, 3100, 0, A, "kvm_emulate_insn", "failed=1");
  kvs_synth_emit (s, 3200, 0, A, "kvm_userspace_exit", "reason=17");
  kvs_synth_exit (s, 4000, 1, B, VMX_TRIPLE_FAULT);
  expect (s, "exits", "ending", "injected #GP  internal error shutdown");
  expect (s, "exits --ending fatal", "start_ns", "3000 4000");
  expect (s, "exits --match #gp", "start_ns", "1000");
}

static void
test_cycle_clocks_frequency_is_offered (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_HLT);
  kvs_synth_emit (s, 1000 + 5000000, 0, A, "kvm_vcpu_wakeup", "waited=0 ns=2000000");
  kvs_synth_entry (s, 1000 + 5000500, 0, A);
  const char *path = kvs_synth_save_dat (s, "trace.dat", &(KvsSynthDat){ .clock = "x86-tsc" });
  g_autoptr (KvsRun) run = kvs_ask (path, "report");
  kvs_assert_contains (run->err, "--tsc-khz 2500000 ");
  expect_in (path, "report", "total_ticks", "5000500");
  expect_in (path, "report --tsc-khz 2500000", "total_ns", "2000200");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/causes/kvms-own-counts", test_kvms_own_counts);
  g_test_add_func ("/causes/kvms-own-times", test_kvms_own_times);
  g_test_add_func ("/causes/recordings", test_recordings);
  g_test_add_func ("/causes/nested-guests-known-exits", test_nested_guests_known_exits);
  g_test_add_func ("/causes/operands", test_operands);
  g_test_add_func ("/causes/halts", test_halts);
  g_test_add_func ("/causes/what-is-not-recorded-is-empty", test_what_is_not_recorded_is_empty);
  g_test_add_func ("/causes/nested-handlers-count-once", test_nested_handlers_count_once);
  g_test_add_func ("/causes/throttling", test_throttling);
  g_test_add_func ("/causes/waits-outlast-many-tasks", test_waits_outlast_many_tasks);
  g_test_add_func ("/causes/endings", test_endings);
  g_test_add_func ("/causes/cycle-clocks-frequency-is-offered",
                   test_cycle_clocks_frequency_is_offered);
  return g_test_run ();
}
