/* Where a vCPU's time goes: the guest, idling, and the five parts of an exit. */
#include "common.h"

#define PARTS "kvm_ns,vmm_ns,preempted_ns,asleep_ns,wakeup_ns"

/* Records every kind of event that the parts need, on threads that are no vCPUs. */
static KvsSynth *
fully_traced (const char *wake_event)
{
  KvsSynth *s = kvs_two_vms (NULL);
  kvs_synth_wake (s, 10, 3, 0, wake_event, WORKER);
  kvs_synth_switch (s, 20, 3, 0, KVS_TASK_RUNNABLE, WORKER);
  kvs_synth_switch (s, 30, 3, WORKER, KVS_TASK_SLEEPING, 0);
  kvs_synth_emit (s, 40, 4, VM2, "kvm_fpu", "load=0");
  kvs_synth_emit (s, 50, 4, VM2, "kvm_userspace_exit", "reason=10");
  return s;
}

/* For a trace with one exit. */
#define expect_parts(s, parts)                                                                     \
  G_STMT_START                                                                                     \
  {                                                                                                \
    expect (s, "exits", PARTS, parts);                                                             \
    expect (s, "vcpus --tid 101", PARTS, parts);                                                   \
  }                                                                                                \
  G_STMT_END

static void
test_guest_idle_and_exit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_entry (s, 100, 0, A);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_HLT, 5000);
  kvs_synth_exit (s, 7040, 0, A, KVS_VMX_IO);
  expect (s, "vcpus", "samples,guest_ns,idle_ns,exit_ns", "2,1640,5000,300");
}

static void
test_svm_idles (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .svm = TRUE });
  kvs_synth_span (s, 1000, 0, A, 0x78, 100);
  kvs_synth_span (s, 2000, 0, A, 0xa6, 20);
  kvs_synth_span (s, 3000, 0, A, KVS_VMX_HLT, 3);
  expect (s, "vcpus", "idle_ns,exit_ns", "120,3");
}

static void
test_all_five (void)
{
  g_autoptr (KvsSynth) s = fully_traced ("sched_wakeup");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 1005, 0, A, "kvm_fpu", "load=0");
  kvs_synth_emit (s, 1010, 0, A, "kvm_userspace_exit", "reason=2");
  kvs_synth_switch (s, 1110, 0, A, KVS_TASK_PREEMPTED, WORKER);
  kvs_synth_switch (s, 2110, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_switch (s, 2310, 0, A, KVS_TASK_SLEEPING, 0);
  kvs_synth_wake (s, 12000, 1, VM1, "sched_waking", A);
  kvs_synth_wake (s, 12310, 1, VM1, "sched_wakeup", A);
  kvs_synth_switch (s, 112310, 2, 0, KVS_TASK_RUNNABLE, A);
  kvs_synth_emit (s, 112710, 2, A, "kvm_fpu", "load=1");
  kvs_synth_entry (s, 112730, 2, A);
  expect_parts (s, "30,700,1000,10000,100000");
}

static void
test_vmm_until_the_entry (void)
{
  g_autoptr (KvsSynth) s = fully_traced ("sched_wakeup");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 1100, 0, A, "kvm_userspace_exit", "reason=2");
  kvs_synth_emit (s, 1200, 0, A, "kvm_fpu", "load=0");
  kvs_synth_entry (s, 1900, 0, A);
  expect_parts (s, "100,800,0,0,0");
}

static void
test_two_visits_to_the_vmm (void)
{
  g_autoptr (KvsSynth) s = fully_traced ("sched_wakeup");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  for (guint time = 1100; time < 3000; time += 1000)
    {
      kvs_synth_emit (s, time, 0, A, "kvm_userspace_exit", "reason=2");
      kvs_synth_emit (s, time + 300, 0, A, "kvm_fpu", "load=1");
    }
  kvs_synth_entry (s, 3000, 0, A);
  expect_parts (s, "1400,600,0,0,0");
}

static void
test_runnable_or_not (void)
{
  static const struct
  {
    guint state;
    const char *parts;
  } cases[] = {
    { KVS_TASK_RUNNABLE, "300,0,700,0,0" },
    { KVS_TASK_PREEMPTED, "300,0,700,0,0" },
    { KVS_TASK_SLEEPING, "300,0,0,700,0" },
    { KVS_TASK_BLOCKED, "300,0,0,700,0" },
    { 0x80, "300,0,0,700,0" },
  };
  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KvsSynth) s = fully_traced ("sched_wakeup");
      kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
      kvs_synth_switch (s, 1100, 0, A, cases[i].state, WORKER);
      kvs_synth_switch (s, 1800, 0, WORKER, KVS_TASK_SLEEPING, A);
      kvs_synth_entry (s, 2000, 0, A);
      expect_parts (s, cases[i].parts);
    }
}

/* Linux 4.x has 256 for a state of sleep, and marks preemption with 2048. */
static void
test_preempt_bit_of_the_format (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_declare (
      s, "sched:sched_switch",
      "char prev_comm[16]; pid_t prev_pid; int prev_prio; long prev_state; char next_comm[16]; "
      "pid_t next_pid; int next_prio",
      "\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d "
      "next_prio=%d\", REC->prev_comm, REC->prev_pid, REC->prev_prio, "
      "REC->prev_state & (2048-1) ? __print_flags(REC->prev_state & (2048-1), \"|\", { 1, \"S\"} , "
      "{ 2, \"D\" }, { 256, \"W\" }) : \"R\", "
      "REC->prev_state & 2048 ? \"+\" : \"\", REC->next_comm, REC->next_pid, REC->next_prio");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_switch (s, 1100, 0, A, 2048, WORKER);
  kvs_synth_switch (s, 1800, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_switch (s, 1900, 0, A, 256, WORKER);
  kvs_synth_switch (s, 1950, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_entry (s, 2000, 0, A);
  expect (s, "exits", "preempted_ns,asleep_ns", "700,50");
}

static void
test_waking_alone (void)
{
  g_autoptr (KvsSynth) s = fully_traced ("sched_waking");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_SLEEPING, 0);
  kvs_synth_wake (s, 1500, 1, VM1, "sched_waking", A);
  kvs_synth_switch (s, 1800, 0, 0, KVS_TASK_RUNNABLE, A);
  kvs_synth_entry (s, 2000, 0, A);
  expect_parts (s, "300,0,0,400,300");
}

static void
test_wakeup_of_a_thread_that_is_awake (void)
{
  g_autoptr (KvsSynth) s = fully_traced ("sched_wakeup");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_wake (s, 1050, 1, VM1, "sched_wakeup", A);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_PREEMPTED, WORKER);
  kvs_synth_wake (s, 1500, 1, VM1, "sched_wakeup", A);
  kvs_synth_switch (s, 1800, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_wake (s, 1900, 0, A, "sched_wakeup", WORKER);
  kvs_synth_entry (s, 2000, 0, A);
  expect_parts (s, "300,0,700,0,0");
}

static void
test_one_switch_serves_two_vcpus (void)
{
  g_autoptr (KvsSynth) s = fully_traced ("sched_wakeup");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_IO);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_PREEMPTED, B);
  kvs_synth_entry (s, 1150, 0, B);
  kvs_synth_exit (s, 1200, 0, B, KVS_VMX_IO);
  kvs_synth_switch (s, 1400, 0, B, KVS_TASK_PREEMPTED, A);
  kvs_synth_entry (s, 1500, 0, A);
  kvs_synth_switch (s, 2400, 1, 0, KVS_TASK_RUNNABLE, B);
  kvs_synth_entry (s, 2410, 1, B);
  expect (s, "exits", "tid," PARTS, "101,200,0,300,0,0 102,210,0,1000,0,0");
}

static void
test_only_timed_busy_exits_have_parts (void)
{
  g_autoptr (KvsSynth) s = fully_traced ("sched_wakeup");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_HLT);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_SLEEPING, 0);
  kvs_synth_switch (s, 1800, 0, 0, KVS_TASK_RUNNABLE, A);
  kvs_synth_entry (s, 2000, 0, A);
  kvs_synth_exit (s, 3000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 3100, 0, A, "kvm_userspace_exit", "reason=2");
  kvs_synth_span (s, 4000, 0, A, KVS_VMX_CPUID, 70);
  expect (s, "vcpus --tid 101", "idle_ns,exit_ns," PARTS, "1000,70,70,0,0,0,0");
}

static void
test_unrecorded_parts_are_empty (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  expect (s, "vcpus", "vmm_ns,preempted_ns,asleep_ns,wakeup_ns", ",,,");
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_IO);
  kvs_synth_emit (s, 2100, 0, A, "kvm_userspace_exit", "reason=2");
  kvs_synth_entry (s, 2500, 0, A);
  expect (s, "vcpus", "vmm_ns,preempted_ns,asleep_ns,wakeup_ns", "400,,,");
  kvs_synth_exit (s, 3000, 0, A, KVS_VMX_IO);
  kvs_synth_switch (s, 3100, 0, A, KVS_TASK_SLEEPING, 0);
  kvs_synth_switch (s, 3800, 0, 0, KVS_TASK_RUNNABLE, A);
  kvs_synth_entry (s, 4000, 0, A);
  expect (s, "vcpus", "vmm_ns,preempted_ns,asleep_ns,wakeup_ns", "400,0,700,");
}

static void
test_loss_is_not_guest_time (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_lose (s, 0, 9);
  kvs_synth_span (s, 9000, 0, A, KVS_VMX_CPUID, 100);
  kvs_synth_span (s, 9500, 0, A, KVS_VMX_CPUID, 100);
  expect (s, "vcpus", "guest_ns,exit_ns", "400,300");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/parts/guest-idle-and-exit", test_guest_idle_and_exit);
  g_test_add_func ("/parts/svm-idles", test_svm_idles);
  g_test_add_func ("/parts/all-five", test_all_five);
  g_test_add_func ("/parts/vmm-until-the-entry", test_vmm_until_the_entry);
  g_test_add_func ("/parts/two-visits-to-the-vmm", test_two_visits_to_the_vmm);
  g_test_add_func ("/parts/runnable-or-not", test_runnable_or_not);
  g_test_add_func ("/parts/preempt-bit-of-the-format", test_preempt_bit_of_the_format);
  g_test_add_func ("/parts/waking-alone", test_waking_alone);
  g_test_add_func ("/parts/wakeup-of-a-thread-that-is-awake",
                   test_wakeup_of_a_thread_that_is_awake);
  g_test_add_func ("/parts/one-switch-serves-two-vcpus", test_one_switch_serves_two_vcpus);
  g_test_add_func ("/parts/only-timed-busy-exits-have-parts",
                   test_only_timed_busy_exits_have_parts);
  g_test_add_func ("/parts/unrecorded-parts-are-empty", test_unrecorded_parts_are_empty);
  g_test_add_func ("/parts/loss-is-not-guest-time", test_loss_is_not_guest_time);
  return g_test_run ();
}
