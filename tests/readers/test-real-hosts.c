/* What events mean on real hosts, as text and in both binary formats. */
#include "common.h"

#include "../../src/base/limits.h"

#include <string.h>

#define CASE(name) kvs_test_data ("cases/" name ".txt")
#define SVM_MSR 0x7c
#define SVM_VMGEXIT 0x403

static void
exit_at (KvsSynth *s, guint64 time, guint reason, guint rip)
{
  kvs_synth_emit (s, time, 0, A, "kvm_exit", "exit_reason=%u isa=1 guest_rip=%u", reason, rip);
}

static void
enter_at (KvsSynth *s, guint64 time, guint rip)
{
  kvs_synth_emit (s, time, 0, A, "kvm_entry", "rip=%u", rip);
}

static void
test_msr_write_before_its_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .svm = TRUE });
  kvs_synth_entry (s, 1000, 0, A);
  kvs_synth_emit (s, 2000, 0, A, "kvm_msr", "write=1 ecx=0x830");
  kvs_synth_span (s, 2400, 0, A, SVM_MSR, 600);
  kvs_synth_exit (s, 4000, 0, A, SVM_MSR);
  kvs_synth_emit (s, 4500, 0, A, "kvm_msr", "write=1 ecx=0x6e0");
  kvs_synth_entry (s, 5000, 0, A);
  expect (s, "exits", "detail,duration_ns", "0x830:W,600 0x6e0:W,1000");
  expect_in (CASE ("amd-fast-ipi"), "exits", "detail,duration_ns", "0x830:W,600 0x6e0:W,1000");
}

static void
test_other_ioctls_are_the_vmms (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 1100, 0, A, "kvm_fpu", "load=0");
  kvs_synth_emit (s, 1200, 0, A, "kvm_userspace_exit", "reason=2");
  kvs_synth_emit (s, 2000, 0, A, "kvm_fpu", "load=1");
  kvs_synth_emit (s, 2100, 0, A, "kvm_fpu", "load=0");
  kvs_synth_emit (s, 9000, 0, A, "kvm_fpu", "load=1");
  kvs_synth_entry (s, 9200, 0, A);
  expect (s, "vcpus", "exit_ns,kvm_ns,vmm_ns", "8200,500,7700");
  expect_in (CASE ("fpu-ioctl"), "vcpus", "exit_ns,vmm_ns", "50002000,49997000");
}

static void
test_wfe_is_a_spin (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .arch = "aarch64" });
  kvs_synth_declare (s, "kvm:kvm_entry", "unsigned long vcpu_pc", NULL);
  kvs_synth_declare (s, "kvm:kvm_exit", "int ret; unsigned int esr_ec; unsigned long vcpu_pc",
                     NULL);
  kvs_synth_declare (s, "kvm:kvm_wfx_arm64", "unsigned long vcpu_pc; bool is_wfe", NULL);
  for (guint is_wfe = 0; is_wfe <= 1; is_wfe++)
    {
      kvs_synth_emit (s, 1000 + 1000 * is_wfe, 0, A, "kvm_exit", "ret=2 esr_ec=1");
      kvs_synth_emit (s, 1010 + 1000 * is_wfe, 0, A, "kvm_wfx_arm64", "is_wfe=%u", is_wfe);
      kvs_synth_emit (s, 1500 + 1200 * is_wfe, 0, A, "kvm_entry", "vcpu_pc=4");
    }
  expect (s, "vcpus", "idle_ns,exit_ns", "500,700");
  expect (s, "exits", "name,detail", "WFx, WFx,WFE");
  expect (s, "report --no-idle", "name,total_ns", "WFx,700");
  expect_in (CASE ("arm64-wfe"), "vcpus", "idle_ns,exit_ns,preempted_ns", "0,20004000,20000000");
}

static void
test_sev_es (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .svm = TRUE });
  kvs_synth_declare (s, "kvm:kvm_vmgexit_enter",
                     "unsigned int vcpu_id; u64 exit_reason; u64 info1; u64 info2", NULL);
  kvs_synth_exit (s, 1000, 0, A, SVM_VMGEXIT);
  kvs_synth_emit (s, 1100, 0, A, "kvm_vmgexit_enter", "exit_reason=%u info1=1", SVM_MSR);
  kvs_synth_emit (s, 1200, 0, A, "kvm_msr", "write=1 ecx=0x6e0");
  kvs_synth_entry (s, 1300, 0, A);
  expect (s, "exits", "detail,duration_ns", "0x6e0:W,300");
  expect_in (CASE ("sev-es"), "exits", "detail,duration_ns", "0x6e0:W,2000 0x3f8:POUT,102000");
}

static void
test_mmio_of_other_architectures (void)
{
  expect_in (CASE ("loongarch-read"), "report --event mmio", "name,samples,total_ns",
             "0x1fe001e5:R,1,500000");
  expect_in (CASE ("riscv-mmio"), "report --event mmio", "name,samples,total_ns",
             "0x10000000:W,1,500000");
}

static void
test_thread_names_give_vcpu_ids (void)
{
  static const char *const names[] = { "fc_vcpu 3", "crosvm_vcpu4", "vcpu5", "kvm-vcpu-6",
                                       "vcpu7-helper" };
  g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ .arch = "aarch64" });
  kvs_synth_declare (s, "kvm:kvm_entry", "unsigned long vcpu_pc", NULL);
  kvs_synth_declare (s, "kvm:kvm_exit", "int ret; unsigned int esr_ec; unsigned long vcpu_pc",
                     NULL);
  for (int i = 0; i < (int) G_N_ELEMENTS (names); i++)
    {
      kvs_synth_thread (s, VM1, A + i, names[i]);
      kvs_synth_emit (s, 1000 + 2 * i, 0, A + i, "kvm_exit", "ret=0");
      kvs_synth_emit (s, 1001 + 2 * i, 0, A + i, "kvm_entry", "vcpu_pc=4");
    }
  expect (s, "vcpus --sort tid", "tid,vcpu", "101,3 102,4 103,5 104,6 105,");
  expect_in (CASE ("firecracker-arm64"), "vcpus", "tid,vcpu", "101,1");
}

/* Each vCPU exits once in a millisecond, for 11 ms in the first VM and for 3 ms in the second. */
static const char *
save_run (const char *name, int first_pid, guint64 duration)
{
  static const char *const vms[] = { "web", "db" };
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  for (int vm = 0; vm < 2; vm++)
    {
      /* The second run starts the VMs in the other order. */
      const int pid = first_pid + 10 * (first_pid == VM1 ? vm : 1 - vm);
      kvs_synth_thread (s, pid, pid, vms[vm]);
      kvs_synth_vcpu (s, pid, pid + 1, 0);
      kvs_synth_entry (s, 1000000, vm, pid + 1);
      for (guint64 ms = 2; ms <= (vm ? 4 : 12); ms++)
        kvs_synth_span (s, ms * 1000000 - duration * (vm + 1), vm, pid + 1, KVS_VMX_CPUID,
                        duration * (vm + 1));
    }
  return kvs_synth_save_perf (s, name, NULL);
}

static void
test_compare_after_a_restart (void)
{
  const char *before = save_run ("before.data", VM1, 100);
  const char *after = save_run ("after.data", VM2, 300);
  static const char *const keys[] = { "vcpu", "vm" };
  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      g_autoptr (KvsCsv) csv = kvs_cli_csv ("compare", before, after, "--by", keys[i]);
      kvs_assert_rows (csv, "before_samples,after_samples,before_mean_ns,after_mean_ns",
                       "11,11,100,300 3,3,200,600");
      for (guint row = 0; row < 2; row++)
        {
          g_assert_cmpfloat (g_ascii_strtod (kvs_csv_at (csv, row, "before_rate"), NULL), ==, 1000);
          g_assert_cmpfloat (g_ascii_strtod (kvs_csv_at (csv, row, "after_rate"), NULL), ==, 1000);
        }
    }
}

static void
test_budgets_are_cut_to_the_range (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_entry (s, 1000, 0, A);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_CPUID);
  kvs_synth_switch (s, 3000, 0, A, KVS_TASK_RUNNABLE, WORKER);
  kvs_synth_switch (s, 5000, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_entry (s, 6000, 0, A);
  kvs_synth_span (s, 7000, 0, A, KVS_VMX_HLT, 2000);
#define BUDGET "samples,guest_ns,idle_ns,exit_ns,kvm_ns,preempted_ns"
  expect (s, "vcpus --from 0.0000012 --to 0.0000016", BUDGET, "0,400,0,0,0,0");
  expect (s, "vcpus --from 0.0000015 --to 0.0000035", BUDGET, "1,500,0,1500,1000,500");
  expect (s, "vcpus --from 0.0000045 --to 0.0000075", BUDGET, "1,1000,500,1500,1000,500");
}

static void
test_silent_gap (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  exit_at (s, 1000, KVS_VMX_CPUID, 0x20000);
  enter_at (s, 1400, 0x20002);
  exit_at (s, 2000, KVS_VMX_MSR_WRITE, 0x30000);
  enter_at (s, 900000, 0x50000);
  /* An interrupt may send the guest anywhere. */
  exit_at (s, 901000, KVS_VMX_EXTERNAL_INTERRUPT, 0x60000);
  enter_at (s, 901300, 0x70000);
  expect (s, "exits", "duration_ns,doubtful", "400,0 898000,1 300,0");
  expect (s, "exits --no-doubtful --slowest 1", "name", "CPUID");
  expect (s, "report --no-doubtful", "name", "CPUID EXTERNAL_INTERRUPT");
  expect (s, "vcpus --no-doubtful", "exit_ns", "700");
  expect_in (CASE ("silent-gap"), "exits", "duration_ns,doubtful", "400,0 1999991000,1 700,0");
}

static void
test_perfetto_after_a_long_uptime (void)
{
  const guint64 year = G_GUINT64_CONSTANT (31536000) * 1000000000;
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, year + 123456789, 0, A, KVS_VMX_CPUID, 301);
  g_autoptr (KvsRun) run = kvs_ask (kvs_synth_save_dat (s, "trace.dat", NULL), "export -o -");
  kvs_assert_status (run, 0);
  kvs_assert_contains (run->out, "\"origin_ns\":\"31536000000000000\"");
  kvs_assert_contains (run->out, "\"ts\":123456.789,\"dur\":0.301");
}

static void
test_no_advice_on_recorded_events (void)
{
  static const char *const commands[] = { "vcpus", "preemptors", "report --by level", "info" };
  for (guint i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (KvsRun) run = kvs_ask (kvs_test_data ("causes/throttled.trace.dat"), commands[i]);
      kvs_assert_status (run, 0);
      kvs_assert_lacks (run->err, "-e kvm");
      kvs_assert_lacks (run->err, "-e sched");
    }
}

static void
test_advice_names_the_files_recorder (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_format (s, "kvm_msr");
  const char *perf = kvs_synth_save_perf (s, "perf.data", NULL);
  expect_refusal (perf, "report --event ioport", "perf kvm stat record -a -e kvm:kvm_pio\n");
  expect_refusal (kvs_synth_save_dat (s, "trace.dat", NULL), "report --event ioport",
                  "trace-cmd record -e kvm_pio\n");
  /* This one was recorded, and never fired. */
  g_autoptr (KvsRun) run = kvs_ask (perf, "report --event msr");
  kvs_assert_status (run, 0);
  kvs_assert_lacks (run->err, "record");
}

static void
test_kvm_events_without_exits (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_emit (s, 1000, 0, A, "kvm_eoi", "vector=32");
  expect_refusal (kvs_synth_save_dat (s, "trace.dat", NULL), "report", "Its KVM events (kvm_eoi)");
}

static void
test_ways_under_the_vcpu_limit (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  for (int i = 0; i <= KVS_MAX_LANES; i++)
    kvs_synth_span (s, 1000 * (guint64) (i + 1), 0, 1000 + i, KVS_VMX_CPUID, 100);
  const char *path = kvs_synth_save_dat (s, "trace.dat", NULL);
  expect_refusal (path, "report", "limit of 65536");
  expect_in (path, "report --from 0.065536", "name,samples", "CPUID,2");
  expect_in (path, "report --to 0.000004", "name,samples", "CPUID,3");
  expect_in (path, "report --tid 1005", "name,samples", "CPUID,1");
  expect_in (path, "info", "vcpus", "65537");
  expect_in (path, "events --to 0.000001050", "event", "kvm_exit");
}

static void
test_exits_alone_go_by_count (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  for (guint i = 0; i < 4; i++)
    kvs_synth_exit (s, 1000 + i, 0, A, i ? KVS_VMX_HLT : KVS_VMX_CPUID);
  expect (s, "report", "name,unpaired,samples_pct", "HLT,3,75.00 CPUID,1,25.00");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/real-hosts/msr-write-before-its-exit", test_msr_write_before_its_exit);
  g_test_add_func ("/real-hosts/other-ioctls-are-the-vmms", test_other_ioctls_are_the_vmms);
  g_test_add_func ("/real-hosts/wfe-is-a-spin", test_wfe_is_a_spin);
  g_test_add_func ("/real-hosts/sev-es", test_sev_es);
  g_test_add_func ("/real-hosts/mmio-of-other-architectures", test_mmio_of_other_architectures);
  g_test_add_func ("/real-hosts/thread-names-give-vcpu-ids", test_thread_names_give_vcpu_ids);
  g_test_add_func ("/real-hosts/compare-after-a-restart", test_compare_after_a_restart);
  g_test_add_func ("/real-hosts/budgets-are-cut-to-the-range", test_budgets_are_cut_to_the_range);
  g_test_add_func ("/real-hosts/silent-gap", test_silent_gap);
  g_test_add_func ("/real-hosts/perfetto-after-a-long-uptime", test_perfetto_after_a_long_uptime);
  g_test_add_func ("/real-hosts/no-advice-on-recorded-events", test_no_advice_on_recorded_events);
  g_test_add_func ("/real-hosts/advice-names-the-files-recorder",
                   test_advice_names_the_files_recorder);
  g_test_add_func ("/real-hosts/kvm-events-without-exits", test_kvm_events_without_exits);
  g_test_add_func ("/real-hosts/ways-under-the-vcpu-limit", test_ways_under_the_vcpu_limit);
  g_test_add_func ("/real-hosts/exits-alone-go-by-count", test_exits_alone_go_by_count);
  return g_test_run ();
}
