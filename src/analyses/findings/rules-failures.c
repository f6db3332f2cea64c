/* The rules for a guest that has died or is stuck. */

#include "analyses/findings/loops.h"

/* A timer interrupt and its handler take a few exits. */
#define EXITS_OF_AN_INTERRUPT 8

#define SEE_THE_CODE                                                                               \
  { .place = N_ ("See the guest’s state, in QEMU’s monitor"), .setting = "info registers -a" },    \
  {                                                                                                \
    .place = N_ ("See its code there"), .setting = "x/8i ADDRESS"                                  \
  }
#define SEE_THE_LOG                                                                                \
  {                                                                                                \
    .place = N_ ("Read the host’s log"), .setting = "dmesg"                                        \
  }

const KvsRule kvs_failure_rules[] = {
  {
    .advice = {
      .id = "guest-died",
      .title = N_ ("The guest hit a fatal error"),
      .cause = N_ ("A shutdown is a triple fault: the guest crashed, or chose that way to reboot. "
                   "A failed entry means that the CPU rejects the vCPU’s state. A failed "
                   "emulation or an internal error mostly means an instruction that KVM cannot "
                   "emulate, such as a vector instruction on a device’s memory, or a jump to "
                   "where no memory is."),
      .remedies = {
        { .place = N_ ("Keep the guest’s state next time, in QEMU"),
          .setting = "-no-reboot -no-shutdown" },
        SEE_THE_CODE,
        { .place = N_ ("After a failed entry, have the host log the state"),
          .setting = "kvm_intel.dump_invalid_vmcs=1 kvm_amd.dump_invalid_vmcb=1" },
      },
    },
    .gauge = &kvs_gauge_fatal_exits,
    .view = KVS_VIEW_EXITS,
  },
  {
    .advice = {
      .id = "stuck",
      .title = N_ ("The guest looks stuck on a page fault"),
      .cause = N_ ("KVM goes back to the guest without having mapped the page, so the instruction "
                   "faults again. The memory behind that address may be missing or read-only, or "
                   "the host may keep unmapping it."),
      .remedies = {
        { .place = N_ ("See what is at the address, in QEMU’s monitor"),
          .setting = "info mtree -f" },
        SEE_THE_CODE,
        SEE_THE_LOG,
      },
    },
    .gauge = &kvs_gauge_loop,
    .view = KVS_VIEW_EXITS,
    .signatures = { KVS_FAULT_SIGNATURES,
                    { .detail = "#PF" },
                    { .reason = "IABT_LOW|EXC_INST_GUEST_PAGE_FAULT" } },
    .condition = kvs_loop_faults_on_one_page,
    .max_interruption = EXITS_OF_AN_INTERRUPT,
  },
  {
    .advice = {
      .id = "stuck",
      .title = N_ ("The guest looks stuck on one instruction"),
      .cause = N_ ("The instruction causes an exit and is then tried again, as when it raises an "
                   "exception that the guest does not resolve, or when KVM neither emulates nor "
                   "skips it."),
      .remedies = { SEE_THE_CODE, SEE_THE_LOG },
    },
    .gauge = &kvs_gauge_loop,
    .view = KVS_VIEW_EXITS,
    /* An entry at the exit's address means a retry only for these. Other exits come after their
     * instruction, or are logged after KVM has skipped it, as AMD's MSR writes can be. arm64 skips
     * it after logging the entry. */
    .signatures = { { .reason = "EXCEPTION_NMI|.. excp", .detail = "(?!#PF|#AC|#DB|NMI).*" },
                    { .reason = "EPT_MISCONFIG", .detail = "" },
                    { .reason = "VMCALL|hypercall|CPUID|cpuid|MSR_READ|MSR_WRITE|CR_ACCESS|XSETBV|"
                                "xsetbv|TASK_SWITCH|task_switch|NOTIFY|(INTERRUPT|NMI)_WINDOW|"
                                "PENDING_INTERRUPT|vintr" } },
    .condition = kvs_loop_retries_instruction,
  },
  {
    .advice = {
      .id = "stuck",
      .title = N_ ("The guest looks stuck waiting for a device or a lock"),
      .cause = N_ ("It does nothing but read one register, or spin. The device may never become "
                   "ready, or the vCPU that holds the lock may have stopped."),
      .remedies = { SEE_THE_CODE },
    },
    .gauge = &kvs_gauge_loop,
    .view = KVS_VIEW_EXITS,
    /* A guest that reads a clock, or waits for a key, is not stuck. */
    .signatures = { { .reason = "(?!MSR_READ|msr|SYS64).*", .detail = "0x[0-9a-f]+:(PIN|R)",
                      .device = "(?!serial port|ACPI PM timer|HPET|PIT timer|PC speaker).*" },
                    { .reason = KVS_SPIN_REASONS },
                    { .detail = "WFE" } },
    .condition = kvs_loop_waits_too_long,
  },
  {
    .advice = {
      .id = "stuck",
      .title = N_ ("The guest looks stuck in an endless loop"),
      .cause = N_ ("Only the host’s interrupts take it out of the guest, and they always find it "
                   "at the same instruction. Firmware and kernels end like that after an error."),
      .remedies = { { .place = N_ ("Read the guest’s console for its last message.") },
                    SEE_THE_CODE },
    },
    .gauge = &kvs_gauge_loop,
    .view = KVS_VIEW_EXITS,
    .signatures = { { .reason = "EXTERNAL_INTERRUPT|interrupt|IRQ|PREEMPTION_TIMER" } },
    .condition = kvs_loop_spins_in_place,
  },
  {
    .advice = {
      .id = "stuck",
      .title = N_ ("A vCPU looks stuck in an exit that never ends"),
      .cause = N_ ("Its thread may be waiting for a lock, a disk or a device model that does not "
                   "answer."),
      .remedies = {
        { .place = N_ ("See where the thread waits in the kernel"),
          .setting = "cat /proc/TID/stack" },
        { .place = N_ ("See where it waits in the VMM"),
          .setting = "gdb -batch -p PID -ex 'thread apply all bt'" },
      },
    },
    .gauge = &kvs_gauge_unfinished_exit,
    .view = KVS_VIEW_EXITS,
    .signatures = { { .device = "ACPI power management|reset control|A20 gate and reset|pvpanic|"
                                "PSCI|RTAS firmware" },
                    { .reason = "INIT_SIGNAL|init" },
                    { .detail = "0x64:POUT" } },
  },
  { .advice.id = NULL },
};

const KvsRule kvs_last_rules[] = {
  {
    .advice = {
      .id = "costly-exits",
      .title = N_ ("One kind of exit takes much of the time"),
      .cause = N_ ("It fits none of the causes that kvmscope knows. The guest’s addresses tell "
                   "which code causes it."),
      .remedies = { { .place = N_ ("Name that code, with a copy of the guest’s /proc/kallsyms"),
                      .setting = "kvmscope-cli report FILE --by reason,pc --guest-symbols "
                                 "kallsyms" } },
    },
    .gauge = &kvs_gauge_other_exits,
  },
  {
    .advice = {
      .id = "long-exit",
      .title = N_ ("A single exit stalled the guest"),
      .cause = N_ ("The VMM or KVM did something slow on the vCPU’s thread, such as changing the "
                   "memory map, waiting for a lock or reading from a disk. A VM that is paused "
                   "looks the same."),
      .remedies = { { .place = N_ ("If it recurs, sample that thread’s stacks"),
                      .setting = "perf record -g -t TID" } },
    },
    .gauge = &kvs_gauge_longest_exit,
    .view = KVS_VIEW_EXITS,
  },
  { .advice.id = NULL },
};
