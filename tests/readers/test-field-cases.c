/* What real hosts and recorders have been seen to write. */
#include "common.h"

#define COUNTS "name,samples,unpaired,total_ns"

static void
test_many_cpus (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  for (guint cpu = 0; cpu < 640; cpu++)
    {
      kvs_synth_exit (s, 10000 * (cpu + 1), 639 - cpu, A, KVS_VMX_CPUID);
      kvs_synth_entry (s, 10000 * (cpu + 1) + cpu + 1, cpu, A);
    }
  expect (s, "report", COUNTS, "CPUID,640,0,205120");
  expect (s, "exits --slowest 1", "cpu,duration_ns", "0,640");
  expect (s, "exits --cpu 639", "cpu,duration_ns", "639,1");
  expect_in (kvs_synth_save_dat (s, "v6.dat", &(KvsSynthDat){ .version = 6 }), "report", COUNTS,
             "CPUID,640,0,205120");
}

static void
test_more_vcpus_than_cpus (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  for (guint i = 0; i < 2000; i++)
    {
      kvs_synth_vcpu (s, 1000, 1001 + i, i);
      kvs_synth_exit (s, 1000 + i, i % 2, 1001 + i, KVS_VMX_CPUID);
    }
  for (guint i = 0; i < 2000; i++)
    kvs_synth_entry (s, 11000 + 2 * i, 1 - i % 2, 1001 + i);
  expect (s, "info", "vcpus,exits", "2000,2000");
  expect (s, "vcpus --vcpu 0,1999 --sort vcpu", "tid,exit_ns", "1001,10000 3000,11999");
}

static void
test_sparse_ids (void)
{
  static const guint ids[] = { 0, 1, 8, 9, 16, 2040 };
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    {
      int tid = 4194303 - i;
      kvs_synth_vcpu (s, 1000, tid, ids[i]);
      kvs_synth_span (s, 1000 * (i + 1), 0, tid, KVS_VMX_CPUID, i + 1);
    }
  expect (s, "vcpus --sort vcpu", "vcpu,exit_ns", "0,1 1,2 8,3 9,4 16,5 2040,6");
  expect (s, "vcpus --vcpu 16", "tid", "4194299");
  expect (s, "report --vcpu 2", "name", "");
}

/* The first owner of the id ends in an exit, which the second one's entry must not close. */
static void
emit_reuse (KvsSynth *s, int pid, guint vcpu)
{
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_IO);
  kvs_synth_end_thread (s, 3000, A);
  kvs_synth_fork (s, 900000, pid, pid, A);
  kvs_synth_vcpu (s, pid, A, vcpu);
  kvs_synth_entry (s, 901000, 0, A);
  kvs_synth_span (s, 902000, 0, A, KVS_VMX_CPUID, 30);
}

static void
test_thread_id_reused_by_another_vcpu (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  emit_reuse (s, VM2, 3);
  expect (s, "report", "name,samples,unpaired,max_ns", "CPUID,2,0,100 IO_INSTRUCTION,0,1,");
  expect (s, "vcpus --sort vcpu", "tid,vcpu,exit_ns", "101,0,100 101,3,30");
}

static void
test_thread_id_reused_by_another_process (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  emit_reuse (s, VM2, 0);
  const char *path = kvs_synth_save_perf (s, "perf.data", NULL);
  expect_in (path, "vcpus --sort pid", "pid,tid,exit_ns", "100,101,100 200,101,30");
  expect_in (path, "report --pid 200", COUNTS, "CPUID,1,0,30");
}

static void
test_time_steps_backwards (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 5000000000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_span (s, 1000000000, 0, A, KVS_VMX_IO, 200);
  kvs_synth_span (s, 3000000000, 0, A, KVS_VMX_HLT, 300);
  const char *rows = "IO_INSTRUCTION,200 HLT,300 CPUID,100";
  expect (s, "exits", "name,duration_ns", rows);
  expect_in (kvs_synth_save_dat (s, "stamps.dat", &(KvsSynthDat){ .absolute_stamps = TRUE }),
             "exits", "name,duration_ns", rows);
}

/* CPU 1's clock is behind, so the entry seems to come first. */
static void
test_entry_before_its_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_entry (s, 990, 1, A);
  kvs_synth_span (s, 2000, 1, A, KVS_VMX_CPUID, 100);
  expect (s, "report", "name,samples,unpaired,max_ns", "CPUID,1,0,100 IO_INSTRUCTION,0,1,");
}

static void
test_samples_in_reverse (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  for (guint i = 20000; i > 0; i--)
    {
      kvs_synth_entry (s, 1000 * i + 7, i % 3, A);
      kvs_synth_exit (s, 1000 * i, i % 2, A, KVS_VMX_CPUID);
    }
  expect_in (kvs_synth_save_perf (s, "perf.data", NULL), "report", COUNTS ",max_ns",
             "CPUID,20000,0,140000,7");
}

static void
test_nested_exit_is_no_second_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_CPUID);
  kvs_synth_emit (s, 1100, 0, A, "kvm_nested_vmexit", "exit_reason=%d isa=1", KVS_VMX_CPUID);
  kvs_synth_entry (s, 1300, 0, A);
  expect (s, "report", COUNTS, "CPUID,1,0,300");
}

static void
test_thread_renamed_later (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_fork (s, 100, VM1, VM1, 150);
  kvs_synth_rename (s, 200, 150, "CPU 2/KVM", FALSE);
  kvs_synth_fork (s, 300, VM1, VM1, 151);
  kvs_synth_span (s, 1000, 0, 150, KVS_VMX_CPUID, 100);
  kvs_synth_span (s, 1000, 1, 151, KVS_VMX_CPUID, 50);
  expect_in (kvs_synth_save_perf (s, "perf.data", NULL), "vcpus --sort tid", "pid,tid,comm",
             "100,150,CPU 2/KVM 100,151,qemu-one");
}

static void
test_empty_data_section (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ .n_cpus = 2 });
  kvs_synth_format (s, "kvm_exit");
  kvs_synth_format (s, "kvm_entry");
  const char *const paths[] = {
    kvs_synth_save_dat (s, "v6.dat", &(KvsSynthDat){ .version = 6 }),
    kvs_synth_save_dat (s, "v7.dat", NULL),
    kvs_synth_save_dat (s, "zstd.dat", &(KvsSynthDat){ .compression = "zstd" }),
    kvs_synth_save_perf (s, "pipe.data", &(KvsSynthPerf){ .pipe = TRUE }),
    kvs_synth_save_perf (s, "file.data", NULL),
  };
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    expect_in (paths[i], "info", "events,vcpus,exits", "0,0,0");
}

/* The formats are written last, so the samples cannot be told apart for certain. */
static void
test_killed_perf (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_autofree char *rows = kvs_emit_traffic (s, TRUE);
  expect_refusal (kvs_synth_save_perf (s, "perf.data", &(KvsSynthPerf){ .killed = TRUE }), "report",
                  "killed");
}

/* A kworker is switched out for a vCPU that, by the trace, never left its CPU. */
static void
emit_gap (KvsSynth *s)
{
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_MSR_WRITE, 900);
  kvs_synth_exit (s, 3000, 0, A, KVS_VMX_MSR_WRITE);
  kvs_synth_skip (s, 0, 5000);
  kvs_synth_switch (s, 2000001000, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_entry (s, 2000003000, 0, A);
  kvs_synth_exit (s, 2000004000, 0, A, KVS_VMX_MSR_WRITE);
  kvs_synth_switch (s, 2000005000, 0, A, KVS_TASK_PREEMPTED, WORKER);
  kvs_synth_switch (s, 5000003000, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_entry (s, 5000004000, 0, A);
}

static void
check_gap_is_noted (const char *path)
{
  g_autoptr (KvsRun) run = kvs_ask (path, "report");
  kvs_assert_status (run, 0);
  kvs_assert_contains (run->err, "longest exits");
  expect_in (path, "exits", "duration_ns,doubtful", "900,0 2000000000,1 3000000000,0");
}

static void
test_fewer_events_than_counted (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  emit_gap (s);
  check_gap_is_noted (
      kvs_synth_save_dat (s, "v6.dat", &(KvsSynthDat){ .version = 6, .cpustat = TRUE }));
  check_gap_is_noted (kvs_synth_save_dat (s, "v7.dat", &(KvsSynthDat){ .cpustat = TRUE }));
}

static void
test_broken_alternation (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_IO);
  kvs_synth_span (s, 3000, 0, A, KVS_VMX_CPUID, 100);
  g_autoptr (KvsRun) run = kvs_ask (kvs_synth_save_dat (s, "trace.dat", NULL), "report");
  kvs_assert_status (run, 0);
  kvs_assert_contains (run->err, "longest exits");
}

static void
test_marked_loss_is_no_gap (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_IO);
  kvs_synth_lose (s, 0, 31);
  kvs_synth_span (s, 3000, 0, A, KVS_VMX_CPUID, 100);
  g_autoptr (KvsRun) run =
      kvs_ask (kvs_synth_save_dat (s, "trace.dat", &(KvsSynthDat){ .cpustat = TRUE }), "report");
  kvs_assert_status (run, 0);
  kvs_assert_contains (run->err, "31");
  kvs_assert_lacks (run->err, "longest exits");
}

/* libtracecmd misses a marker on a page that begins with a time record. */
static void
test_loss_then_a_long_pause (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_IO);
  kvs_synth_lose (s, 0, 31);
  kvs_synth_entry (s, 9000000000, 0, A);
  const char *path =
      kvs_synth_save_dat (s, "trace.dat", &(KvsSynthDat){ .pages_begin_with_time = TRUE });
  expect_in (path, "report", "name,samples,unpaired", "IO_INSTRUCTION,0,1");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/field-cases/many-cpus", test_many_cpus);
  g_test_add_func ("/field-cases/more-vcpus-than-cpus", test_more_vcpus_than_cpus);
  g_test_add_func ("/field-cases/sparse-ids", test_sparse_ids);
  g_test_add_func ("/field-cases/thread-id-reused-by-another-vcpu",
                   test_thread_id_reused_by_another_vcpu);
  g_test_add_func ("/field-cases/thread-id-reused-by-another-process",
                   test_thread_id_reused_by_another_process);
  g_test_add_func ("/field-cases/time-steps-backwards", test_time_steps_backwards);
  g_test_add_func ("/field-cases/entry-before-its-exit", test_entry_before_its_exit);
  g_test_add_func ("/field-cases/samples-in-reverse", test_samples_in_reverse);
  g_test_add_func ("/field-cases/nested-exit-is-no-second-exit",
                   test_nested_exit_is_no_second_exit);
  g_test_add_func ("/field-cases/thread-renamed-later", test_thread_renamed_later);
  g_test_add_func ("/field-cases/empty-data-section", test_empty_data_section);
  g_test_add_func ("/field-cases/killed-perf", test_killed_perf);
  g_test_add_func ("/field-cases/fewer-events-than-counted", test_fewer_events_than_counted);
  g_test_add_func ("/field-cases/broken-alternation", test_broken_alternation);
  g_test_add_func ("/field-cases/marked-loss-is-no-gap", test_marked_loss_is_no_gap);
  g_test_add_func ("/field-cases/loss-then-a-long-pause", test_loss_then_a_long_pause);
  return g_test_run ();
}
