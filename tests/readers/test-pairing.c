/* The rules by which events become spans, each on a trace small enough to work out on paper. */
#include "common.h"

#define COUNTS "name,samples,unpaired,total_ns"
#define SPANS "name,samples,total_ns"

static void
test_exit_to_entry (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_entry (s, 500, 0, A);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_HLT, 5000);
  kvs_synth_span (s, 8000, 0, A, KVS_VMX_CPUID, 100);
  expect (s, "report", COUNTS ",min_ns,max_ns,mean_ns",
          "CPUID,2,0,400,100,300,200 HLT,1,0,5000,5000,5000,5000");
}

static void
test_first_and_last_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_CPUID);
  expect (s, "report", COUNTS, "CPUID,1,1,300");
}

static void
test_state_is_per_thread (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_CPUID);
  kvs_synth_exit (s, 1100, 0, C, KVS_VMX_IO);
  kvs_synth_exit (s, 1200, 1, B, KVS_VMX_VMCALL);
  kvs_synth_entry (s, 1400, 1, A);
  kvs_synth_entry (s, 1900, 0, B);
  kvs_synth_entry (s, 3100, 2, C);
  expect (s, "exits", "tid,vcpu,cpu,duration_ns", "101,0,0,400 201,0,0,2000 102,1,1,700");
  expect (s, "report --vcpu 0", SPANS, "CPUID,1,400 IO_INSTRUCTION,1,2000");
  expect (s, "report --tid 102,201", SPANS, "IO_INSTRUCTION,1,2000 VMCALL,1,700");
}

static void
test_equal_times_keep_their_order (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 0);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_IO, 50);
  kvs_synth_span (s, 1050, 0, A, KVS_VMX_VMCALL, 0);
  expect (s, "exits", "name,duration_ns", "CPUID,0 IO_INSTRUCTION,50 VMCALL,0");
  expect (s, "report", COUNTS, "CPUID,1,0,0 IO_INSTRUCTION,1,0,50 VMCALL,1,0,0");
}

static void
test_end_without_begin (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_emit (s, 400, 0, A, "kvm_mmio", "type=1 gpa=0x1000");
  kvs_synth_entry (s, 500, 0, A);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_entry (s, 1500, 0, A);
  kvs_synth_emit (s, 1600, 0, A, "kvm_mmio", "type=2 gpa=0x2000");
  kvs_synth_entry (s, 1700, 0, A);
  expect (s, "report", COUNTS, "CPUID,1,0,300");
  expect (s, "report --event mmio", SPANS, "0x2000:W,1,100");
}

static void
test_second_exit_drops_what_is_pending (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 1100, 0, A, "kvm_pio", "rw=1 port=0x80");
  kvs_synth_emit (s, 1200, 0, A, "kvm_msr", "write=1 ecx=0x10");
  kvs_synth_emit (s, 1300, 0, A, "kvm_mmio", "type=2 gpa=0x1000");
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_CPUID, 300);
  expect (s, "report", COUNTS, "CPUID,1,0,300 IO_INSTRUCTION,0,1,");
  expect (s, "report --event ioport", SPANS, "");
  expect (s, "report --event msr", SPANS, "");
  expect (s, "report --event mmio", SPANS, "");
}

static void
test_exits_alone (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  for (guint i = 1; i <= 5; i++)
    kvs_synth_exit (s, 1000 * i, 0, A, i % 2 ? KVS_VMX_CPUID : KVS_VMX_HLT);
  expect (s, "report", "name,samples,unpaired,min_ns,mean_ns,p99_ns", "CPUID,0,3,,, HLT,0,2,,,");
}

static void
test_mmio (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_emit (s, 1100, 0, A, "kvm_mmio", "type=2 len=4 gpa=0xfee000b0");
  kvs_synth_entry (s, 1500, 0, A);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_emit (s, 2100, 0, A, "kvm_mmio", "type=0 len=4 gpa=0xfee00030");
  kvs_synth_emit (s, 2700, 0, A, "kvm_mmio", "type=1 len=4 gpa=0xfee00030");
  kvs_synth_entry (s, 2900, 0, A);
  kvs_synth_exit (s, 3000, 0, A, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_emit (s, 3010, 0, A, "kvm_fast_mmio", "gpa=0x8000003000");
  kvs_synth_entry (s, 3060, 0, A);
  expect (s, "report --event mmio", SPANS,
          "0x8000003000:W,1,50 0xfee00030:R,1,700 0xfee000b0:W,1,400");
  expect (s, "exits", "detail,duration_ns", "0xfee000b0:W,500 0xfee00030:R,900 0x8000003000:W,60");
}

static void
test_mmio_read_modify_write (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_emit (s, 1200, 0, A, "kvm_mmio", "type=1 gpa=0x1000");
  kvs_synth_emit (s, 1250, 0, A, "kvm_mmio", "type=1 gpa=0x1004");
  kvs_synth_emit (s, 1300, 0, A, "kvm_mmio", "type=2 gpa=0x1000");
  kvs_synth_entry (s, 1800, 0, A);
  expect (s, "report --event mmio", SPANS, "0x1000:R,1,200 0x1000:W,1,500");
}

/* The read ends the span that the write began, and the write names it. */
static void
test_mmio_shares_one_state (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_emit (s, 1200, 0, A, "kvm_mmio", "type=2 gpa=0x1000");
  kvs_synth_emit (s, 1500, 0, A, "kvm_mmio", "type=1 gpa=0x2000");
  kvs_synth_entry (s, 1900, 0, A);
  expect (s, "report --event mmio", SPANS, "0x1000:W,1,300");
}

static void
test_ports (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 1100, 0, A, "kvm_pio", "rw=1 port=0x3f8");
  kvs_synth_entry (s, 1500, 0, A);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 2800, 0, A, "kvm_pio", "rw=0 port=0x60");
  kvs_synth_entry (s, 2900, 0, A);
  expect (s, "report --event ioport", SPANS, "0x3f8:POUT,1,400 0x60:PIN,1,100");
  expect (s, "report --by detail --sort total_ns", "total_ns", "900 500");
}

static void
test_second_begin_replaces_the_first (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 1100, 0, A, "kvm_pio", "rw=1 port=0x70");
  kvs_synth_emit (s, 1300, 0, A, "kvm_pio", "rw=0 port=0x71");
  kvs_synth_emit (s, 1400, 0, A, "kvm_msr", "write=1 ecx=0x10");
  kvs_synth_entry (s, 1600, 0, A);
  expect (s, "report --event ioport", SPANS, "0x71:PIN,1,300");
  expect (s, "report --event msr", SPANS, "0x10:W,1,200");
}

static void
emit_access (KvsSynth *s, guint64 time, guint32 reason, const char *event, const char *values,
             guint64 duration)
{
  kvs_synth_exit (s, time, 0, A, reason);
  kvs_synth_emit (s, time + 10, 0, A, event, "%s", values);
  kvs_synth_entry (s, time + 10 + duration, 0, A);
}

static void
test_msrs (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  emit_access (s, 1000, KVS_VMX_MSR_WRITE, "kvm_msr", "write=1 ecx=0x6e0", 100);
  emit_access (s, 2000, KVS_VMX_MSR_READ, "kvm_msr", "ecx=0", 200);
  emit_access (s, 3000, KVS_VMX_MSR_READ, "kvm_msr", "ecx=0xc0000080", 300);
  expect (s, "report --event msr", SPANS, "0:R,1,200 0x6e0:W,1,100 0xc0000080:R,1,300");
}

/* SVM's fast path in Linux 6.1 logs the access first. No exit is open, so nothing is dropped. */
static void
test_access_before_its_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_entry (s, 500, 0, A);
  kvs_synth_emit (s, 900, 0, A, "kvm_msr", "write=1 ecx=0x830");
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_MSR_WRITE, 200);
  expect (s, "report --event msr", SPANS, "0x830:W,1,300");
}

static void
test_hypercalls (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  emit_access (s, 1000, KVS_VMX_VMCALL, "kvm_hypercall", "nr=10", 100);
  emit_access (s, 2000, KVS_VMX_VMCALL, "kvm_hypercall", "nr=999", 200);
  expect (s, "report --event hcall", SPANS, "0x3e7,1,200 KVM_HC_SEND_IPI,1,100");
}

static void
test_other_threads_are_no_vcpus (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_emit (s, 1100, 1, WORKER, "kvm_apic_accept_irq", "vec=32");
  kvs_synth_emit (s, 1200, 1, WORKER, "kvm_fpu", "load=1");
  expect (s, "vcpus", "tid", "101");
}

/* CPU 0's window is from 2000 to 5000. */
static void
emit_window (KvsSynth *s)
{
  kvs_synth_emit (s, 2000, 0, WORKER, "kvm_eoi", NULL);
  kvs_synth_lose (s, 0, 7);
  kvs_synth_emit (s, 5000, 0, WORKER, "kvm_eoi", NULL);
}

static void
test_loss_drops_spans_across_it (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_exit (s, 1500, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 1600, 0, A, "kvm_pio", "port=0x60");
  emit_window (s);
  kvs_synth_entry (s, 6000, 0, A);
  kvs_synth_span (s, 7000, 0, A, KVS_VMX_CPUID, 200);
  expect (s, "report", COUNTS, "CPUID,2,0,300 IO_INSTRUCTION,0,1,");
  expect (s, "report --event ioport", SPANS, "");
  expect (s, "info", "lost_events", "7");
}

static void
test_loss_where_a_span_begins_or_ends (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_CPUID);
  kvs_synth_exit (s, 1100, 1, B, KVS_VMX_IO);
  kvs_synth_exit (s, 1200, 2, C, KVS_VMX_VMCALL);
  emit_window (s);
  kvs_synth_entry (s, 6000, 1, A);
  kvs_synth_entry (s, 6100, 0, B);
  kvs_synth_entry (s, 6200, 1, C);
  expect (s, "report", "name,samples,unpaired", "VMCALL,1,0 CPUID,0,1 IO_INSTRUCTION,0,1");
}

static void
test_loss_spares_spans_that_touch_it (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 1000);
  kvs_synth_lose (s, 0, 1);
  kvs_synth_span (s, 5000, 0, A, KVS_VMX_CPUID, 300);
  expect (s, "report", COUNTS, "CPUID,2,0,1300");
}

static void
test_loss_before_the_first_record (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 1, A, KVS_VMX_IO);
  kvs_synth_lose (s, 0, 100);
  kvs_synth_entry (s, 3000, 0, A);
  kvs_synth_span (s, 4000, 0, A, KVS_VMX_CPUID, 300);
  expect (s, "report", "name,samples,unpaired", "CPUID,1,0 IO_INSTRUCTION,0,1");
}

static void
test_loss_of_unknown_size (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_lose (s, 0, 0);
  kvs_synth_entry (s, 3000, 0, A);
  const char *path = kvs_synth_save_dat (s, "trace.dat", NULL);
  g_autoptr (KvsRun) run = kvs_ask (path, "report");
  kvs_assert_contains (run->err, "lost");
  expect_in (path, "report", "name,samples,unpaired", "IO_INSTRUCTION,0,1");
}

static void
test_range (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  for (guint i = 1; i <= 4; i++)
    kvs_synth_span (s, 1000000000 + 1000 * i, 0, A, KVS_VMX_CPUID, 100 * i);
  expect (s, "report --from 1.000002 --to 1.000004", SPANS, "CPUID,2,500");
  expect (s, "report --from 1.000002001 --to 1.000004001", SPANS, "CPUID,2,700");
  expect (s, "report --to 1.000001", SPANS, "");
}

static double
real_cell (const KvsCsv *csv, const char *row, const char *column)
{
  const char *text = kvs_csv_cell (csv, row, column);
  g_assert_cmpstr (text, !=, "");
  return g_ascii_strtod (text, NULL);
}

static void
test_shares (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_span (s, 3000, 0, A, KVS_VMX_IO, 600);
  kvs_synth_span (s, 4000, 0, A, KVS_VMX_HLT, 9000);
  const char *path = kvs_synth_save_dat (s, "trace.dat", NULL);
  g_autoptr (KvsCsv) all = kvs_ask_csv (path, "report");
  g_autoptr (KvsCsv) busy = kvs_ask_csv (path, "report --no-idle");
  g_assert_cmpfloat_with_epsilon (real_cell (all, "CPUID", "samples_pct"), 50, 0.006);
  g_assert_cmpfloat_with_epsilon (real_cell (all, "CPUID", "time_pct"), 4, 0.006);
  g_assert_cmpfloat_with_epsilon (real_cell (busy, "CPUID", "samples_pct"), 200.0 / 3, 0.006);
  g_assert_cmpfloat_with_epsilon (real_cell (busy, "CPUID", "time_pct"), 40, 0.006);
  /* 100 × sqrt (20000 / 2) / 200 */
  g_assert_cmpfloat_with_epsilon (real_cell (all, "CPUID", "sem_pct"), 50, 0.006);
  g_assert_cmpfloat (real_cell (all, "HLT", "sem_pct"), ==, 0);
}

/* The durations are 1 to 1001 in a scrambled order, so each equals its rank. */
static void
test_percentiles (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  for (guint i = 0; i < 1001; i++)
    kvs_synth_span (s, 2000 * (i + 1), 0, A, KVS_VMX_CPUID, 1 + i * 500 % 1001);
  for (guint i = 1; i <= 10; i++)
    kvs_synth_span (s, 2000 * i, 1, B, KVS_VMX_IO, i);
  expect (s, "report", "p50_ns,p90_ns,p99_ns,p999_ns", "501,901,991,1000 5,9,10,10");
}

static void
test_very_long_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_HLT, G_GUINT64_CONSTANT (36000000000001));
  expect (s, "report", "total_ns,p50_ns", "36000000000001,36000000000001");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pairing/exit-to-entry", test_exit_to_entry);
  g_test_add_func ("/pairing/first-and-last-exit", test_first_and_last_exit);
  g_test_add_func ("/pairing/state-is-per-thread", test_state_is_per_thread);
  g_test_add_func ("/pairing/equal-times-keep-their-order", test_equal_times_keep_their_order);
  g_test_add_func ("/pairing/end-without-begin", test_end_without_begin);
  g_test_add_func ("/pairing/second-exit-drops-what-is-pending",
                   test_second_exit_drops_what_is_pending);
  g_test_add_func ("/pairing/exits-alone", test_exits_alone);
  g_test_add_func ("/pairing/mmio", test_mmio);
  g_test_add_func ("/pairing/mmio-read-modify-write", test_mmio_read_modify_write);
  g_test_add_func ("/pairing/mmio-shares-one-state", test_mmio_shares_one_state);
  g_test_add_func ("/pairing/ports", test_ports);
  g_test_add_func ("/pairing/second-begin-replaces-the-first",
                   test_second_begin_replaces_the_first);
  g_test_add_func ("/pairing/msrs", test_msrs);
  g_test_add_func ("/pairing/access-before-its-exit", test_access_before_its_exit);
  g_test_add_func ("/pairing/hypercalls", test_hypercalls);
  g_test_add_func ("/pairing/other-threads-are-no-vcpus", test_other_threads_are_no_vcpus);
  g_test_add_func ("/pairing/loss-drops-spans-across-it", test_loss_drops_spans_across_it);
  g_test_add_func ("/pairing/loss-where-a-span-begins-or-ends",
                   test_loss_where_a_span_begins_or_ends);
  g_test_add_func ("/pairing/loss-spares-spans-that-touch-it",
                   test_loss_spares_spans_that_touch_it);
  g_test_add_func ("/pairing/loss-before-the-first-record", test_loss_before_the_first_record);
  g_test_add_func ("/pairing/loss-of-unknown-size", test_loss_of_unknown_size);
  g_test_add_func ("/pairing/range", test_range);
  g_test_add_func ("/pairing/shares", test_shares);
  g_test_add_func ("/pairing/percentiles", test_percentiles);
  g_test_add_func ("/pairing/very-long-exit", test_very_long_exit);
  return g_test_run ();
}
