/* How the events that every architecture has read as text. */

#include "arch/descriptor.h"

#include <string.h>

/* "R", "R+" or "D|K", as the bits of Linux 6.1. trace-cmd's plugin spells them with its own,
 * older letters, so any other letter is a sleep too. */
static gboolean
resolve_task_state (const char *name, guint64 values[2])
{
  static const char letters[] = "SDTtXZPI+";

  values[0] = 0;
  for (const char *at = name; *at; at++)
    {
      const char *letter = strchr (letters, *at);

      if (letter)
        values[0] |= 1U << (letter - letters);
      else if (*at != 'R' && *at != '|')
        values[0] |= 1;
    }
  return TRUE;
}

#define WAKEUP_EVENT(event)                                                                        \
  {                                                                                                \
    .system = "sched", .name = (event), .patterns = {                                              \
      "comm={comm:s} pid={pid:d} prio={prio:d}{?}{} target_cpu={target_cpu:d}",                    \
      "{comm:s}:{pid:d} [{prio:d}]{?}{}CPU:{target_cpu:d}",                                        \
    }                                                                                              \
  }

#define SOFTIRQ_EVENT(event)                                                                       \
  {                                                                                                \
    .system = "irq", .name = (event), .patterns = { "vec={vec:d}{?} [action={vec:l}]" }            \
  }

const KvsTextEvent kvs_common_text_events[] = {
  { .system = "kvm",
    .name = "kvm_mmio",
    .patterns = { "mmio write{type=2} len {len:d} gpa {gpa:x} val {val:x}",
                  "mmio read{type=1} len {len:d} gpa {gpa:x} val {val:x}",
                  "mmio unsatisfied-read{type=0} len {len:d} gpa {gpa:x} val {val:x}" } },
  /* After an error, the text has no reason, and the error's number without its sign. */
  { .system = "kvm",
    .name = "kvm_userspace_exit",
    .patterns = { "reason restart{errno=-4}", "reason error{?} ({error:d})",
                  "reason {} ({reason:d}){errno=0}" } },
  { .system = "kvm",
    .name = "kvm_vcpu_wakeup",
    .patterns = { "wait{waited=1} time {ns:d} ns, polling invalid{valid=0}",
                  "poll{waited=0} time {ns:d} ns, polling invalid{valid=0}",
                  "wait{waited=1} time {ns:d} ns{?}, polling valid{valid=1}",
                  "poll{waited=0} time {ns:d} ns{?}, polling valid{valid=1}" } },
  { .system = "kvm",
    .name = "kvm_unmap_hva_range",
    .patterns = { "mmu notifier unmap range: {start:x} -- {end:x}" } },
  { .system = "sched",
    .name = "sched_switch",
    .patterns = { "prev_comm={prev_comm:s} prev_pid={prev_pid:d} prev_prio={prev_prio:d} "
                  "prev_state={prev_state:n} ==> "
                  "next_comm={next_comm:s} next_pid={next_pid:d} next_prio={next_prio:d}",
                  "{prev_comm:s}:{prev_pid:d} [{prev_prio:d}] {prev_state:n} ==> "
                  "{next_comm:s}:{next_pid:d} [{next_prio:d}]" },
    .resolve = resolve_task_state },
  WAKEUP_EVENT ("sched_wakeup"),
  WAKEUP_EVENT ("sched_waking"),
  { .system = "sched",
    .name = "sched_migrate_task",
    .patterns = { "comm={comm:s} pid={pid:d} prio={prio:d} orig_cpu={orig_cpu:d} "
                  "dest_cpu={dest_cpu:d}" } },
  { .system = "sched",
    .name = "sched_process_exit",
    .patterns = { "comm={comm:s} pid={pid:d} prio={prio:d}" } },
  { .system = "irq",
    .name = "irq_handler_entry",
    .patterns = { "irq={irq:d}{?} name={name:s}{$}" } },
  { .system = "irq",
    .name = "irq_handler_exit",
    .patterns = { "irq={irq:d} ret=unhandled{ret=0}", "irq={irq:d} ret=handled{ret=1}" } },
  SOFTIRQ_EVENT ("softirq_entry"),
  SOFTIRQ_EVENT ("softirq_exit"),
  { 0 },
};
