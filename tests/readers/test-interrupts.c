/* Interrupts, from their senders to the entries that deliver them. */
#include "common.h"

#define RECORDING kvs_test_data ("causes/interrupts.trace.dat")
#define REPORT "report --event interrupt"
#define LIST "exits --event interrupt"
#define COUNTS "name,samples,unpaired,merged,total_ns"
#define VHOST 150
#define MODE_NMI 0x400
#define MODE_INIT 0x500

static KvsSynth *
start (void)
{
  KvsSynth *s = kvs_two_vms (NULL);
  kvs_synth_declare (s, "kvm:kvm_apicv_accept_irq", "u32 apicid; u16 dm; u16 tm; u8 vec", NULL);
  kvs_synth_declare (s, "kvm:kvm_msi_set_irq", "u64 address; u64 data", NULL);
  kvs_synth_declare (s, "kvm:kvm_ioapic_set_irq", "u64 e; int pin; bool coalesced", NULL);
  kvs_synth_declare (s, "kvm:kvm_apic_ipi", "u32 icr_low; u32 dest_id", NULL);
  kvs_synth_format (s, "kvm_inj_virq");
  kvs_synth_entry (s, 100, 0, A);
  kvs_synth_entry (s, 100, 1, B);
  return s;
}

static void
emit_accept (KvsSynth *s, guint64 time, guint cpu, int tid, guint vcpu, guint vector)
{
  kvs_synth_emit (s, time, cpu, tid, "kvm_apic_accept_irq", "apicid=%u vec=%u", vcpu, vector);
}

static void
post (KvsSynth *s, guint64 time, guint cpu, int tid, guint vcpu, guint vector)
{
  kvs_synth_emit (s, time, cpu, tid, "kvm_apicv_accept_irq", "apicid=%u vec=%u", vcpu, vector);
}

static void
inject (KvsSynth *s, guint64 time, guint cpu, int tid, guint vector)
{
  kvs_synth_emit (s, time, cpu, tid, "kvm_inj_virq", "vector=%u", vector);
}

/* An exit of 100 ns that ends at @time, and delivers @vector. */
static void
deliver (KvsSynth *s, guint64 time, guint cpu, int tid, guint vector)
{
  kvs_synth_exit (s, time - 100, cpu, tid, KVS_VMX_EXTERNAL_INTERRUPT);
  inject (s, time - 20, cpu, tid, vector);
  kvs_synth_entry (s, time, cpu, tid);
}

static void
expect_note (const char *path, const char *text)
{
  g_autoptr (KvsRun) run = kvs_ask (path, REPORT);
  kvs_assert_contains (run->err, text);
}

static void
test_merging (void)
{
  g_autoptr (KvsSynth) s = start ();
  emit_accept (s, 1000, 2, VM1, 0, 0x22);
  emit_accept (s, 1100, 2, VM1, 0, 0x22);
  emit_accept (s, 1200, 2, VM1, 0, 0x23);
  kvs_synth_exit (s, 1900, 0, A, KVS_VMX_EXTERNAL_INTERRUPT);
  inject (s, 1950, 0, A, 0x22);
  /* This comes too late for that entry, and is never delivered. */
  emit_accept (s, 1960, 2, VM1, 0, 0x22);
  kvs_synth_entry (s, 2000, 0, A);
  deliver (s, 3000, 0, A, 0x23);
  deliver (s, 4000, 0, A, 0x24);
  expect (s, REPORT, COUNTS, "0x22,1,1,1,1000 0x23,1,0,0,1800");
  expect (s, LIST, "start_ns,duration_ns,name", "1000,1000,0x22 1200,1800,0x23 1960,,0x22");
  expect (s, REPORT " --from 0.00000105 --to 0.0000013", COUNTS, "0x23,1,0,0,1800 0x22,0,0,1,");
  expect (s, REPORT " --reason 0x23", "name", "0x23");
  expect (s, REPORT " --min-duration 1ns", "name,unpaired,merged", "0x22,0,0 0x23,0,0");
  expect (s, "histogram --event interrupt --detail 0x22", "samples", "1");
}

static void
test_events_that_are_no_delivery (void)
{
  g_autoptr (KvsSynth) s = start ();
  kvs_synth_emit (s, 900, 2, VM1, "kvm_apic_accept_irq", "vec=0x22 dm=%u", MODE_NMI);
  emit_accept (s, 1000, 2, VM1, 0, 0x22);
  kvs_synth_exit (s, 1100, 0, A, KVS_VMX_EPT_VIOLATION);
  kvs_synth_emit (s, 1110, 0, A, "kvm_inj_virq", "vector=0x22 soft=1");
  kvs_synth_emit (s, 1120, 0, A, "kvm_inj_virq", "vector=0x22 reinjected=1");
  kvs_synth_entry (s, 1200, 0, A);
  deliver (s, 2000, 0, A, 0x22);
  expect (s, REPORT, COUNTS, "0x22,1,0,0,1000");
}

static void
test_init_and_loss_leave_it_unpaired (void)
{
  g_autoptr (KvsSynth) s = start ();
  emit_accept (s, 1000, 2, VM1, 0, 0x22);
  kvs_synth_emit (s, 1100, 2, VM1, "kvm_apic_accept_irq", "dm=%u", MODE_INIT);
  deliver (s, 2000, 0, A, 0x22);
  emit_accept (s, 3000, 2, VM1, 0, 0x23);
  kvs_synth_lose (s, 2, 5);
  emit_accept (s, 4000, 2, VM1, 0, 0x23);
  deliver (s, 4500, 0, A, 0x23);
  expect (s, REPORT, COUNTS, "0x23,1,1,0,500 0x22,0,1,0,");
}

static void
test_posting (void)
{
  g_autoptr (KvsSynth) s = start ();
  emit_accept (s, 1000, 2, VM1, 0, 0x22);
  post (s, 1010, 2, VM1, 0, 0x22);
  kvs_synth_exit (s, 2000, 0, A, KVS_VMX_HLT);
  emit_accept (s, 2100, 2, VM1, 0, 0x22);
  post (s, 2110, 2, VM1, 0, 0x22);
  /* With AVIC, no accept comes before these. */
  post (s, 2200, 2, VM1, 0, 0x22);
  post (s, 2300, 2, VM1, 0, 0xfb);
  kvs_synth_entry (s, 2500, 0, A);
  expect (s, REPORT, COUNTS, "0x22,1,1,1,400 0xfb,1,0,0,200");
  expect (s, LIST, "duration_ns,posted", ",1 400,1 200,1");
  const char *path = kvs_synth_save_dat (s, "trace.dat", NULL);
  expect_note (path, "1 interrupt was posted to a running vCPU");
  expect_note (path, "are not in the trace");
}

/* A and C are both vCPU 0. */
static KvsSynth *
start_two_vms (void)
{
  KvsSynth *s = start ();
  kvs_synth_entry (s, 100, 3, C);
  return s;
}

static void
test_process_tells_the_vm (void)
{
  g_autoptr (KvsSynth) s = start_two_vms ();
  kvs_synth_thread (s, VHOST, VHOST, "vhost-200");
  emit_accept (s, 1000, 1, B, 0, 0xfb);
  emit_accept (s, 1100, 2, VHOST, 0, 0x22);
  /* The second VM has no such vCPU. */
  emit_accept (s, 1200, 2, VM2, 1, 0x23);
  deliver (s, 2000, 0, A, 0xfb);
  deliver (s, 2000, 1, B, 0x23);
  deliver (s, 2000, 3, C, 0x22);
  const char *path = kvs_synth_save_perf (s, "perf.data", NULL);
  expect_in (path, LIST, "tid,name,sender,sender_tid,sender_comm",
             "101,0xfb,vCPU 1,102,CPU 1/KVM 201,0x22,vhost,150,vhost-200");
  expect_note (path, "1 interrupt is left out");
}

static void
test_wakeup_tells_the_vm (void)
{
  g_autoptr (KvsSynth) s = start_two_vms ();
  emit_accept (s, 1000, 2, WORKER, 0, 0x22);
  kvs_synth_wake (s, 1050, 2, WORKER, "sched_waking", C);
  emit_accept (s, 1100, 2, WORKER, 0, 0x23);
  kvs_synth_wake (s, 900000, 2, WORKER, "sched_waking", A);
  deliver (s, 2000, 3, C, 0x22);
  deliver (s, 950000, 0, A, 0x23);
  expect (s, LIST, "tid,name,sender", "201,0x22,kernel worker");
  /* Choosing one thread must not make the doubt go away. */
  expect (s, LIST " --tid 101", "tid", "");
  expect_note (kvs_synth_save_dat (s, "trace.dat", NULL), "1 interrupt is left out");
}

/* The first VM's vCPU 0 is interrupted by a device of the second. */
static void
test_host_interrupts_task_means_nothing (void)
{
  g_autoptr (KvsSynth) s = start_two_vms ();
  kvs_synth_exit (s, 900, 0, A, KVS_VMX_EXTERNAL_INTERRUPT);
  kvs_synth_set_in_handler (s, TRUE);
  emit_accept (s, 1000, 0, A, 0, 0x22);
  kvs_synth_wake (s, 1050, 0, A, "sched_waking", C);
  kvs_synth_set_in_handler (s, FALSE);
  kvs_synth_entry (s, 1100, 0, A);
  deliver (s, 2000, 3, C, 0x22);
  expect (s, LIST, "tid,duration_ns,sender,sender_tid", "201,1000,host interrupt,");

  const char *text = kvs_test_write (
      "trace.txt",
      " a-101 [000] 1.000000900: kvm_exit: vcpu 0 reason EXTERNAL_INTERRUPT rip 0x1\n"
      " c-201 [003] 1.000000900: kvm_exit: vcpu 0 reason HLT rip 0x1\n"
      " a-101 [000] 1.000000950: irq_handler_entry: irq=40 name=vfio-msix[0]\n"
      " a-101 [000] 1.000001000: kvm_apic_accept_irq: apicid 0 vec 34 (Fixed|edge)\n"
      " a-101 [000] 1.000001050: sched_waking: comm=c pid=201 prio=120 target_cpu=003\n"
      " a-101 [000] 1.000001060: irq_handler_exit: irq=40 ret=handled\n"
      " a-101 [000] 1.000001100: kvm_entry: vcpu 0, rip 0x1\n"
      " c-201 [003] 1.000001900: kvm_inj_virq: IRQ 0x22 [reinjected]\n"
      " c-201 [003] 1.000001950: kvm_inj_virq: irq 34\n"
      " c-201 [003] 1.000002000: kvm_entry: vcpu 0, rip 0x2\n",
      -1);
  expect_in (text, LIST, "tid,duration_ns,sender", "201,1000,host interrupt");
}

static void
test_own_timer_is_pending_from_the_halts_end (void)
{
  g_autoptr (KvsSynth) s = start ();
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_HLT);
  kvs_synth_switch (s, 1100, 0, A, KVS_TASK_SLEEPING, WORKER);
  kvs_synth_wake (s, 5000, 0, WORKER, "sched_waking", A);
  emit_accept (s, 5500, 2, VM1, 0, 0x22);
  kvs_synth_switch (s, 7000, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_emit (s, 7100, 0, A, "kvm_vcpu_wakeup", "waited=1");
  emit_accept (s, 7200, 0, A, 0, 0xec);
  inject (s, 7300, 0, A, 0xec);
  kvs_synth_entry (s, 7400, 0, A);
  expect (s, LIST, "start_ns,duration_ns,sender,label,wakeup_ns,kvm_ns,behind_comm",
          "5000,2400,timer,timer,2000,400,kworker/0:1 5500,,VMM,,,,");
}

static void
test_halt_of_unknown_end_is_no_latency (void)
{
  g_autoptr (KvsSynth) s = start ();
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_HLT);
  emit_accept (s, 7200, 0, A, 0, 0xec);
  inject (s, 7300, 0, A, 0xec);
  kvs_synth_entry (s, 7400, 0, A);
  expect (s, LIST, "duration_ns,kvm_ns,poll_ns,wakeup_ns", "200,200,,");
}

static void
test_parts (void)
{
  g_autoptr (KvsSynth) s = start ();
  emit_accept (s, 1000, 1, B, 0, 0xfb);
  kvs_synth_exit (s, 1010, 0, A, KVS_VMX_HLT);
  kvs_synth_emit (s, 1030, 0, A, "kvm_vcpu_wakeup", "waited=0");
  kvs_synth_switch (s, 1070, 0, A, KVS_TASK_RUNNABLE, WORKER);
  kvs_synth_switch (s, 1870, 0, WORKER, KVS_TASK_SLEEPING, A);
  inject (s, 1880, 0, A, 0xfb);
  kvs_synth_entry (s, 1900, 0, A);
  expect (s, LIST, "duration_ns,guest_ns,poll_ns,kvm_ns,preempted_ns,unknown_ns,behind_tid",
          "900,10,20,70,800,0,50");
  expect (s, "preemptors --event interrupt", "comm,total_ns", "kworker/0:1,800");
}

static void
test_parts_add_up (void)
{
  static const char *const parts[] = { "guest_ns",  "kvm_ns",    "vmm_ns",  "preempted_ns",
                                       "asleep_ns", "wakeup_ns", "poll_ns", "unknown_ns" };
  g_autoptr (KvsCsv) csv = kvs_ask_csv (RECORDING, LIST);
  g_assert_cmpuint (kvs_csv_n_rows (csv), ==, 2005);
  for (guint row = 0; row < kvs_csv_n_rows (csv); row++)
    {
      gint64 sum = 0;
      for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
        {
          g_assert_cmpint (kvs_csv_int_at (csv, row, parts[i]), >=, 0);
          sum += kvs_csv_int_at (csv, row, parts[i]);
        }
      g_assert_cmpint (sum, ==, kvs_csv_int_at (csv, row, "duration_ns"));
    }
}

/* The first rows are from a separate model. The guest sent a burst of 100 IPIs, and its
 * /proc/interrupts shows that it took 30. */
static void
test_recording (void)
{
  expect_in (RECORDING, REPORT " --tid 169 --sort name", COUNTS ",p50_ns",
             "0x22,50,0,0,8311598,38462 0x24,52,0,10,45400681,161515 0xec,578,0,0,140842645,116884 "
             "0xfb,379,0,0,62976382,32684 0xfd,11,0,0,7067313,251439");
  expect_in (RECORDING, REPORT " --tid 170 --by sender", "sender,samples,merged",
             "vCPU 0,448,70 timer,437,0 VMM,50,0");
  expect_in (RECORDING, "ipis", "vcpu,from_0,from_1", "0,0,390 1,518,0");
  expect_in (RECORDING, "ipis --list --detail 0xfb", "sender_vcpu,vcpu,sent,max_ns",
             "1,0,379,7108687 0,1,404,7133206");
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("compare", RECORDING, RECORDING, "--event", "interrupt");
  g_assert_cmpint (kvs_csv_int (csv, "0xfb", "after_samples"), ==, 783);
}

static void
test_devices (void)
{
  g_autoptr (KvsSynth) s = start ();
  g_autofree char *named = g_strconcat (
      REPORT " --names ", kvs_test_data ("causes/interrupts.guest.interrupts-after.txt"), NULL);
  g_autofree char *serial = g_strconcat (named, " --device ttyS0", NULL);
  /* The VMM's serial port raises its line on the thread of the vCPU that it interrupts. */
  kvs_synth_exit (s, 900, 0, A, KVS_VMX_IO);
  emit_accept (s, 1000, 0, A, 0, 0x23);
  kvs_synth_emit (s, 1010, 0, A, "kvm_ioapic_set_irq", "e=0x23 pin=4");
  kvs_synth_emit (s, 1100, 2, VM1, "kvm_msi_set_irq", "data=0x24");
  emit_accept (s, 1110, 2, VM1, 0, 0x24);
  kvs_synth_emit (s, 1200, 0, A, "kvm_apic_ipi", "icr_low=0x2f");
  emit_accept (s, 1210, 0, A, 0, 0x2f);
  emit_accept (s, 1300, 0, A, 0, 0xd1);
  kvs_synth_entry (s, 1400, 0, A);
  expect (s, LIST, "sender,route", "VMM,IOAPIC pin 4 VMM,MSI vCPU 0, timer,");
  expect (s, named, "name,label", "0x23,ttyS0 0x24,MSI 0x2f, 0xd1,");
  expect (s, serial, "name", "0x23");
}

static void
test_timers (void)
{
  static const int delays[] = { 3000, -50, 9000, 6000 };
  g_autoptr (KvsSynth) s = start ();
  kvs_synth_declare (s, "kvm:kvm_wait_lapic_expire", "unsigned int vcpu_id; s64 delta", NULL);
  for (guint i = 0; i < G_N_ELEMENTS (delays); i++)
    {
      kvs_synth_span (s, 1000 * (guint64) (i + 1), 0, A, KVS_VMX_PREEMPTION_TIMER, 100);
      kvs_synth_emit (s, 1000 * (i + 1) + 110, 0, A, "kvm_wait_lapic_expire", "delta=%d",
                      delays[i]);
    }
  expect (s, "timers", "tid,late,early,p50_cycles,max_cycles,max_ns", "101,3,1,6000,9000,");
  expect (s, "timers --tsc-khz 3000000 --to 0.000003", "late,early,max_ns", "1,1,1000");
}

static void
test_flows (void)
{
  g_autoptr (KvsSynth) s = start ();
  emit_accept (s, 1000, 1, B, 0, 0xfb);
  deliver (s, 2000, 0, A, 0xfb);
  g_autoptr (KvsRun) run =
      kvs_ask (kvs_synth_save_perf (s, "perf.data", NULL), "export --event interrupt -o -");
  kvs_assert_contains (run->out, "{\"ph\":\"s\",\"pid\":100,\"tid\":102,\"name\":\"0xfb\",\"cat\":"
                                 "\"flow\",\"bp\":\"e\",\"id\":1,\"ts\":1.000}");
  kvs_assert_contains (run->out, "{\"ph\":\"f\",\"pid\":100,\"tid\":101,\"name\":\"0xfb\",\"cat\":"
                                 "\"flow\",\"bp\":\"e\",\"id\":1,\"ts\":2.000}");
}

static void
test_missing_events (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_HLT, 100);
  expect_refusal (kvs_synth_save_dat (s, "trace.dat", NULL), REPORT, "-e kvm_apic_accept_irq");
  expect_refusal (kvs_test_data ("ppc/power8.perf.data"), REPORT, "has no events");
  emit_accept (s, 2000, 0, A, 0, 0xec);
  kvs_synth_format (s, "kvm_inj_virq");
  expect_note (kvs_synth_save_dat (s, "trace.dat", NULL), "record kvm_apicv_accept_irq");
}

static void
test_arm64 (void)
{
  const char *names = kvs_test_write ("interrupts",
                                      "           CPU0\n"
                                      " 11:       1200     GICv3  27 Level     arch_timer\n"
                                      " 13:          7     GICv3  33 Level     uart-pl011\n"
                                      "IPI0:        10       Rescheduling interrupts\n",
                                      -1);
  g_autofree char *command = g_strconcat (LIST " --names ", names, NULL);
  const char *text = kvs_test_write (
      "trace.txt",
      " CPU 0/KVM-101 [000] 1.000000100: kvm_entry: PC: 0x1000\n"
      " CPU 0/KVM-101 [000] 1.000001000: vgic_update_irq_pending: VCPU: 0, IRQ 27, level: 1\n"
      " CPU 0/KVM-101 [000] 1.000001100: kvm_exit: IRQ: HSR_EC: 0x0000 (UNKNOWN), PC: 0x1000\n"
      " CPU 0/KVM-101 [000] 1.000001300: kvm_entry: PC: 0x1000\n"
      " CPU 0/KVM-101 [000] 1.000002000: vgic_update_irq_pending: VCPU: 0, IRQ 27, level: 1\n"
      " CPU 0/KVM-101 [000] 1.000002100: kvm_exit: TRAP: HSR_EC: 0x0001 (WFx), PC: 0x1000\n"
      " CPU 0/KVM-101 [000] 1.000002150: vgic_update_irq_pending: VCPU: 0, IRQ 27, level: 0\n"
      "      qemu-100 [001] 1.000003000: vgic_update_irq_pending: VCPU: 0, IRQ 33, level: 1\n"
      " CPU 0/KVM-101 [000] 1.000003400: vgic_update_irq_pending: VCPU: 0, IRQ 27, level: 1\n"
      " CPU 0/KVM-101 [000] 1.000003500: kvm_entry: PC: 0x1004\n",
      -1);
  expect_in (text, command, "name,duration_ns,sender,label",
             "IRQ 27,300,timer,arch_timer IRQ 33,500,VMM,uart-pl011 IRQ 27,100,timer,arch_timer");
}

static void
test_s390 (void)
{
  const char *text = kvs_test_write (
      "trace.txt",
      " CPU 0/KVM-101 [000] 1.000000100: kvm_s390_sie_exit: 00[0-1]: exit sie icptcode 4 (x)\n"
      " CPU 1/KVM-102 [001] 1.000000200: kvm_s390_sie_exit: 01[0-1]: exit sie icptcode 28 (y)\n"
      " CPU 0/KVM-101 [000] 1.000001000: kvm_s390_inject_vcpu: inject (vcpu 1): type:ffff1201 "
      "(sigp emergency) parm:0 parm64:0\n"
      " CPU 0/KVM-101 [000] 1.000001100: kvm_s390_sie_enter: 00[0-1]: entering sie flags 0\n"
      " CPU 1/KVM-102 [001] 1.000001600: kvm_s390_deliver_interrupt: deliver interrupt (vcpu 1): "
      "type:ffff1201 (sigp emergency) data:00000000 0000000000000000\n"
      " CPU 1/KVM-102 [001] 1.000001700: kvm_s390_sie_enter: 01[0-1]: entering sie flags 0\n",
      -1);
  expect_in (text, LIST, "tid,name,duration_ns,sender", "102,sigp emergency,700,vCPU 0");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/interrupts/merging", test_merging);
  g_test_add_func ("/interrupts/events-that-are-no-delivery", test_events_that_are_no_delivery);
  g_test_add_func ("/interrupts/init-and-loss-leave-it-unpaired",
                   test_init_and_loss_leave_it_unpaired);
  g_test_add_func ("/interrupts/posting", test_posting);
  g_test_add_func ("/interrupts/process-tells-the-vm", test_process_tells_the_vm);
  g_test_add_func ("/interrupts/wakeup-tells-the-vm", test_wakeup_tells_the_vm);
  g_test_add_func ("/interrupts/host-interrupts-task-means-nothing",
                   test_host_interrupts_task_means_nothing);
  g_test_add_func ("/interrupts/own-timer-is-pending-from-the-halts-end",
                   test_own_timer_is_pending_from_the_halts_end);
  g_test_add_func ("/interrupts/halt-of-unknown-end-is-no-latency",
                   test_halt_of_unknown_end_is_no_latency);
  g_test_add_func ("/interrupts/parts", test_parts);
  g_test_add_func ("/interrupts/parts-add-up", test_parts_add_up);
  g_test_add_func ("/interrupts/recording", test_recording);
  g_test_add_func ("/interrupts/devices", test_devices);
  g_test_add_func ("/interrupts/timers", test_timers);
  g_test_add_func ("/interrupts/flows", test_flows);
  g_test_add_func ("/interrupts/missing-events", test_missing_events);
  g_test_add_func ("/interrupts/arm64", test_arm64);
  g_test_add_func ("/interrupts/s390", test_s390);
  return g_test_run ();
}
