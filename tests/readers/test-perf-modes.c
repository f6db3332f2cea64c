/* perf.data that was sampled, or recorded in a PID namespace. */
#include "common.h"

#include <linux/perf_event.h>

static void
test_sampling (void)
{
  static const struct
  {
    KvsSynthPerf settings;
    gboolean is_sampled;
  } cases[] = {
    { .settings = { .period = 1 } },
    /* Linux ignores a plain -c, and the samples show it. */
    { .settings = { .period = 10, .sample_period = 1 } },
    { .settings = { .period = 10, .sample_period = 1, .compressed = 1 } },
    { .settings = { .period = 10, .sample_period = 10 }, .is_sampled = TRUE },
    { .settings = { .period = 10, .sample_period = 10, .compressed = 1 }, .is_sampled = TRUE },
    { .settings = { .period = 10, .sample_period = 10, .n_thread_files = 2 }, .is_sampled = TRUE },
    { .settings = { .period = 10,
                    .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME },
      .is_sampled = TRUE },
    { .settings = { .period = 4000, .is_frequency = TRUE }, .is_sampled = TRUE },
    { .settings = { .period = 1, .is_frequency = TRUE, .pipe = TRUE }, .is_sampled = TRUE },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .big_endian = i % 2 == 1 });
      g_autofree char *name = g_strdup_printf ("sampled-%u", i);
      g_autoptr (KvsRun) run = NULL;

      kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 500);
      run = kvs_ask (kvs_synth_save_perf (s, name, &cases[i / 2].settings), "report");
      kvs_assert_status (run, 0);
      kvs_test_check_contains (name, run->err, "counted and not timed", cases[i / 2].is_sampled);
      kvs_test_check_contains (name, run->err, "perf kvm stat record", cases[i / 2].is_sampled);
    }
}

static void
test_sampling_of_other_events (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_autoptr (KvsRun) run = NULL;

  kvs_synth_cycles (s, 1000, 0, A);
  kvs_synth_switch (s, 2000, 0, A, KVS_TASK_PREEMPTED, WORKER);
  run = kvs_ask (
      kvs_synth_save_perf (s, "cycles", &(KvsSynthPerf){ .period = 4000, .is_frequency = TRUE }),
      "info");
  kvs_assert_status (run, 0);
  kvs_assert_lacks (run->out, "not timed");
}

/* The first VM is inside, as process 7. Its first vCPU has the id that the host gives the second.
 */
static int
to_container (int id, guint64 time)
{
  return id == VM1 ? 7 : id == A ? B : id == B ? 9 : 0;
}

static void
emit_preempted_exits (KvsSynth *s)
{
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_CPUID);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_PREEMPTED, WORKER);
  kvs_synth_switch (s, 1400, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_entry (s, 1500, 0, A);
  kvs_synth_span (s, 2000, 1, B, KVS_VMX_CPUID, 70);
  kvs_synth_exit (s, 3000, 1, C, KVS_VMX_CPUID);
  kvs_synth_switch (s, 3010, 1, C, KVS_TASK_PREEMPTED, WORKER);
  kvs_synth_switch (s, 3030, 1, WORKER, KVS_TASK_SLEEPING, C);
  kvs_synth_entry (s, 3040, 1, C);
  kvs_synth_wake (s, 3500, 0, WORKER, "sched_wakeup", VM1);
}

static void
test_namespace (void)
{
  static const KvsSynthPerf forms[] = {
    { .to_namespace = to_container },
    { .to_namespace = to_container, .pipe = TRUE, .compressed = 2 },
    { .to_namespace = to_container, .n_thread_files = 2 },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (forms); i++)
    {
      g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .big_endian = i % 2 == 1 });
      g_autofree char *name = g_strdup_printf ("container-%u", i);
      const char *path;

      emit_preempted_exits (s);
      kvs_synth_switch (s, 4000, 0, VM1, KVS_TASK_SLEEPING, WORKER);
      path = kvs_synth_save_perf (s, name, &forms[i / 2]);
      expect_in (path, "vcpus --pid 100", "tid,comm,vm,exit_ns,preempted_ns",
                 "101,CPU 0/KVM,qemu-one,500,300 102,CPU 1/KVM,qemu-one,70,0");
      expect_in (path, "vcpus --tid 201", "pid,exit_ns,preempted_ns", ",40,20");
    }
}

static void
test_namespace_with_silent_main_thread (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  const char *path;

  emit_preempted_exits (s);
  path = kvs_synth_save_perf (s, "silent", &(KvsSynthPerf){ .to_namespace = to_container });
  expect_in (path, "vcpus --pid 7", "tid,vm,preempted_ns", "101,qemu-one,300 102,qemu-one,0");
}

static int
to_same_ids (int id, guint64 time)
{
  return id == VM1 || id == VM2 ? 7 : 8;
}

static void
test_namespace_reuses_ids (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  static const int processes[] = { VM1, VM2 };

  for (guint i = 0; i < G_N_ELEMENTS (processes); i++)
    {
      const guint64 start = 1000 + i * G_GUINT64_CONSTANT (1000000);
      const int pid = processes[i], tid = pid + 1;

      kvs_synth_fork (s, start, pid, pid, tid);
      kvs_synth_rename (s, start + 1, pid, i ? "second" : "first", FALSE);
      kvs_synth_wake (s, start + 10, 0, pid, "sched_wakeup", tid);
      kvs_synth_span (s, start + 100, 0, tid, KVS_VMX_CPUID, 50 + i);
      kvs_synth_end_thread (s, start + 200, tid);
    }
  expect_in (kvs_synth_save_perf (s, "reused", &(KvsSynthPerf){ .to_namespace = to_same_ids }),
             "vcpus", "pid,tid,vm,exit_ns", "200,201,second,51 100,101,first,50");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/perf/sampling/kvm", test_sampling);
  g_test_add_func ("/perf/sampling/other-events", test_sampling_of_other_events);
  g_test_add_func ("/perf/namespace/host-ids", test_namespace);
  g_test_add_func ("/perf/namespace/silent-main-thread", test_namespace_with_silent_main_thread);
  g_test_add_func ("/perf/namespace/reused-ids", test_namespace_reuses_ids);
  return g_test_run ();
}
