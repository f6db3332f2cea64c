#include "arch/descriptor.h"

#include <string.h>

const KvsArch *const kvs_architectures[] = {
  &kvs_arch_x86,   &kvs_arch_arm64,     &kvs_arch_ppc, &kvs_arch_s390,
  &kvs_arch_riscv, &kvs_arch_loongarch, NULL,
};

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

#define WAKEUP_PATTERNS                                                                            \
  {                                                                                                \
    "comm={comm:s} pid={pid:d} prio={prio:d}{?}{} target_cpu={target_cpu:d}",                      \
        "{comm:s}:{pid:d} [{prio:d}]{?}{}CPU:{target_cpu:d}"                                       \
  }

/* The events that every architecture has. */
static const KvsTextEvent common_events[] = {
  { "kvm",
    "kvm_mmio",
    {
        "mmio write{type=2} len {len:d} gpa {gpa:x} val {val:x}",
        "mmio read{type=1} len {len:d} gpa {gpa:x} val {val:x}",
        "mmio unsatisfied-read{type=0} len {len:d} gpa {gpa:x} val {val:x}",
    } },
  { "kvm",
    "kvm_userspace_exit",
    {
        "reason restart{errno=-4}",
        "reason error",
        "reason {} ({reason:d}){errno=0}",
    } },
  { "sched",
    "sched_switch",
    {
        "prev_comm={prev_comm:s} prev_pid={prev_pid:d} prev_prio={prev_prio:d} "
        "prev_state={prev_state:n} ==> "
        "next_comm={next_comm:s} next_pid={next_pid:d} next_prio={next_prio:d}",
        "{prev_comm:s}:{prev_pid:d} [{prev_prio:d}] {prev_state:n} ==> "
        "{next_comm:s}:{next_pid:d} [{next_prio:d}]",
    },
    resolve_task_state },
  { "sched", "sched_wakeup", WAKEUP_PATTERNS },
  { "sched", "sched_waking", WAKEUP_PATTERNS },
  { "sched", "sched_process_exit", { "comm={comm:s} pid={pid:d} prio={prio:d}" } },
};

static gpointer
collect_grammar (gpointer grammar_pointer)
{
  KvsTextGrammar *grammar = grammar_pointer;
  GPtrArray *events = g_ptr_array_new ();

  for (const KvsArch *const *arch = kvs_architectures; *arch; arch++)
    for (gsize i = 0; i < (*arch)->n_text_events; i++)
      g_ptr_array_add (events, (gpointer) & (*arch)->text_events[i]);
  for (gsize i = 0; i < G_N_ELEMENTS (common_events); i++)
    g_ptr_array_add (events, (gpointer) &common_events[i]);
  grammar->n_events = events->len;
  grammar->events = (const KvsTextEvent *const *) g_ptr_array_free (events, FALSE);
  return grammar;
}

const KvsTextGrammar *
kvs_arch_get_text_grammar (void)
{
  static KvsTextGrammar grammar = { .actor_field = "vcpu_id" };
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, collect_grammar, &grammar);
}
