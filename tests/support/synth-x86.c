/* Linux 6.1's layouts of the x86 KVM and scheduler events. The name tables are a selection. */
#include "synth-private.h"

#define EXIT_FIELDS                                                                                \
  "unsigned int exit_reason; unsigned long guest_rip; u32 isa; u64 info1; u64 info2; u32 "         \
  "intr_info; u32 error_code; unsigned int vcpu_id"
#define EXIT_PRINT                                                                                 \
  "\"vcpu %u reason %s rip 0x%lx info1 0x%016llx info2 0x%016llx intr_info 0x%08x error_code "     \
  "0x%08x\", REC->vcpu_id, (REC->isa == 1) ? __print_symbolic(REC->exit_reason & 0xffff, "         \
  "{ 0, \"EXCEPTION_NMI\" }, { 1, \"EXTERNAL_INTERRUPT\" }, { 7, \"INTERRUPT_WINDOW\" }, "         \
  "{ 10, \"CPUID\" }, { 12, \"HLT\" }, { 18, \"VMCALL\" }, { 28, \"CR_ACCESS\" }, "                \
  "{ 30, \"IO_INSTRUCTION\" }, { 31, \"MSR_READ\" }, { 32, \"MSR_WRITE\" }, "                      \
  "{ 33, \"INVALID_STATE\" }, { 40, \"PAUSE_INSTRUCTION\" }, { 48, \"EPT_VIOLATION\" }, "          \
  "{ 49, \"EPT_MISCONFIG\" }, { 52, \"PREEMPTION_TIMER\" }) : __print_symbolic(REC->exit_reason, " \
  "{ 0x040 + 14, \"PF excp\" }, { 0x060, \"interrupt\" }, { 0x072, \"cpuid\" }, "                  \
  "{ 0x078, \"hlt\" }, { 0x07b, \"io\" }, { 0x07c, \"msr\" }, { 0x081, \"hypercall\" }, "          \
  "{ 0x400, \"npf\" }, { -1, \"invalid_guest_state\" }), REC->guest_rip, REC->info1, "             \
  "REC->info2, REC->intr_info, REC->error_code"
#define WAKE_FIELDS "char comm[16]; pid_t pid; int prio; int target_cpu"
#define WAKE_PRINT                                                                                 \
  "\"comm=%s pid=%d prio=%d target_cpu=%03d\", REC->comm, REC->pid, REC->prio, REC->target_cpu"
#define STATE_LIMIT                                                                                \
  "(((0x00000000 | 0x00000001 | 0x00000002 | 0x00000004 | 0x00000008 | 0x00000010 | 0x00000020 | " \
  "0x00000040) + 1) << 1)"

static const struct
{
  const char *name, *fields, *print_format;
} known_formats[] = {
  { "kvm:kvm_exit", EXIT_FIELDS, EXIT_PRINT },
  { "kvm:kvm_nested_vmexit", EXIT_FIELDS, EXIT_PRINT },
  { "kvm:kvm_entry", "unsigned int vcpu_id; unsigned long rip",
    "\"vcpu %u, rip 0x%lx\", REC->vcpu_id, REC->rip" },
  { "kvm:kvm_pio",
    "unsigned int rw; unsigned int port; unsigned int size; unsigned int count; unsigned int val",
    "\"pio_%s at 0x%x size %d count %d val 0x%x %s\", REC->rw ? \"write\" : \"read\", REC->port, "
    "REC->size, REC->count, REC->val, REC->count > 1 ? \"(...)\" : \"\"" },
  { "kvm:kvm_mmio", "u32 type; u32 len; u64 gpa; u64 val",
    "\"mmio %s len %u gpa 0x%llx val 0x%llx\", __print_symbolic(REC->type, { 0, "
    "\"unsatisfied-read\" }, { 1, \"read\" }, { 2, \"write\" }), REC->len, REC->gpa, REC->val" },
  { "kvm:kvm_fast_mmio", "u64 gpa", "\"fast mmio at gpa 0x%llx\", REC->gpa" },
  { "kvm:kvm_msr", "unsigned write; u32 ecx; u64 data; u8 exception",
    "\"msr_%s %x = 0x%llx%s\", REC->write ? \"write\" : \"read\", REC->ecx, REC->data, "
    "REC->exception ? \" (#GP)\" : \"\"" },
  { "kvm:kvm_hypercall",
    "unsigned long nr; unsigned long a0; unsigned long a1; unsigned long a2; unsigned long a3",
    "\"nr 0x%lx a0 0x%lx a1 0x%lx a2 0x%lx a3 0x%lx\", REC->nr, REC->a0, REC->a1, REC->a2, "
    "REC->a3" },
  { "kvm:kvm_cpuid",
    "unsigned int function; unsigned int index; unsigned long rax; unsigned long rbx; unsigned "
    "long rcx; unsigned long rdx",
    "\"func %x idx %x rax %lx rbx %lx rcx %lx rdx %lx\", REC->function, REC->index, REC->rax, "
    "REC->rbx, REC->rcx, REC->rdx" },
  { "kvm:kvm_page_fault",
    "unsigned int vcpu_id; unsigned long guest_rip; u64 fault_address; u64 error_code",
    "\"vcpu %u rip 0x%lx address 0x%016llx error_code 0x%llx\", REC->vcpu_id, REC->guest_rip, "
    "REC->fault_address, REC->error_code" },
  { "kvm:kvm_userspace_exit", "__u32 reason; int errno",
    "\"reason %s (%d)\", REC->errno < 0 ? (REC->errno == -4 ? \"restart\" : \"error\") : "
    "__print_symbolic(REC->reason, { 2, \"KVM_EXIT_IO\" }, { 5, \"KVM_EXIT_HLT\" }, { 6, "
    "\"KVM_EXIT_MMIO\" }, { 10, \"KVM_EXIT_INTR\" }), REC->errno < 0 ? -REC->errno : REC->reason" },
  { "kvm:kvm_fpu", "u32 load",
    "\"%s\", __print_symbolic(REC->load, {0, \"unload\"}, {1, \"load\"})" },
  { "kvm:kvm_vcpu_wakeup", "__u64 ns; bool waited; bool valid",
    "\"%s time %lld ns, polling %s\", REC->waited ? \"wait\" : \"poll\", REC->ns, REC->valid ? "
    "\"valid\" : \"invalid\"" },
  { "kvm:kvm_inj_virq", "unsigned int vector; bool soft; bool reinjected",
    "\"IRQ 0x%x\", REC->vector" },
  { "kvm:kvm_apic_accept_irq", "__u32 apicid; __u16 dm; __u16 tm; __u8 vec",
    "\"apicid %x vec %u\", REC->apicid, REC->vec" },
  { "kvm:kvm_apic", "unsigned int rw; unsigned int reg; u64 val",
    "\"apic_%s %x = 0x%llx\", REC->rw ? \"write\" : \"read\", REC->reg, REC->val" },
  { "kvm:kvm_eoi", "__u32 apicid; int vector",
    "\"apicid %x vector %d\", REC->apicid, REC->vector" },
  { "kvm:kvm_emulate_insn",
    "__u64 rip; __u32 csbase; __u8 len; __u8 insn[15]; __u8 flags; __u8 failed",
    "\"%x:%llx:%s\", REC->csbase, REC->rip, __print_hex(REC->insn, REC->len)" },
  { "sched:sched_switch",
    "char prev_comm[16]; pid_t prev_pid; int prev_prio; long prev_state; char next_comm[16]; pid_t "
    "next_pid; int next_prio",
    "\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d "
    "next_prio=%d\", REC->prev_comm, REC->prev_pid, REC->prev_prio, "
    "(REC->prev_state & (" STATE_LIMIT " - 1)) ? __print_flags(REC->prev_state & (" STATE_LIMIT
    " - 1), \"|\", "
    "{ 0x00000001, \"S\" }, { 0x00000002, \"D\" }, { 0x00000004, \"T\" }, { 0x00000008, \"t\" }, { "
    "0x00000010, \"X\" }, { 0x00000020, \"Z\" }, { 0x00000040, \"P\" }, { 0x00000080, \"I\" }) : "
    "\"R\", "
    "REC->prev_state & " STATE_LIMIT
    " ? \"+\" : \"\", REC->next_comm, REC->next_pid, REC->next_prio" },
  { "sched:sched_wakeup", WAKE_FIELDS, WAKE_PRINT },
  { "sched:sched_waking", WAKE_FIELDS, WAKE_PRINT },
  { "sched:sched_migrate_task", "char comm[16]; pid_t pid; int prio; int orig_cpu; int dest_cpu",
    "\"comm=%s pid=%d prio=%d orig_cpu=%d dest_cpu=%d\", REC->comm, REC->pid, REC->prio, "
    "REC->orig_cpu, REC->dest_cpu" },
};

#define GUEST_RIP 0x81000000
#define DEFAULT_PRIORITY 120

const KvsSynthFormat *
kvs_synth_declare_known (KvsSynth *s, const char *event)
{
  for (gsize i = 0; i < G_N_ELEMENTS (known_formats); i++)
    if (g_str_equal (strchr (known_formats[i].name, ':') + 1, event))
      return kvs_synth_declare (s, known_formats[i].name, known_formats[i].fields,
                                known_formats[i].print_format);
  g_error ("The event %s is not declared", event);
}

static guint
vcpu_of (const KvsSynth *s, int tid)
{
  const KvsSynthThread *thread = kvs_synth_lookup_thread (s, tid);
  return thread ? thread->vcpu : 0;
}

static guint64
comm_of (const KvsSynth *s, int tid)
{
  const KvsSynthThread *thread = kvs_synth_lookup_thread (s, tid);
  return KVS_SYNTH_TEXT (thread ? thread->comm : tid == 0 ? "swapper" : "task");
}

void
kvs_synth_exit (KvsSynth *s, guint64 time, guint cpu, int tid, guint32 reason)
{
  const guint64 values[] = {
    reason, GUEST_RIP, s->machine.svm ? 2 : 1, 0, 0, 0, 0, vcpu_of (s, tid)
  };
  kvs_synth_emit_values (s, time, cpu, tid, kvs_synth_format (s, "kvm_exit"), values,
                         G_N_ELEMENTS (values));
}

void
kvs_synth_entry (KvsSynth *s, guint64 time, guint cpu, int tid)
{
  const guint64 vcpu = vcpu_of (s, tid);
  kvs_synth_emit_values (s, time, cpu, tid, kvs_synth_format (s, "kvm_entry"), &vcpu, 1);
}

void
kvs_synth_span (KvsSynth *s, guint64 time, guint cpu, int tid, guint32 reason, guint64 duration)
{
  kvs_synth_exit (s, time, cpu, tid, reason);
  kvs_synth_entry (s, time + duration, cpu, tid);
}

void
kvs_synth_switch (KvsSynth *s, guint64 time, guint cpu, int prev, guint state, int next)
{
  const guint64 values[] = { comm_of (s, prev), prev, DEFAULT_PRIORITY, state,
                             comm_of (s, next), next, DEFAULT_PRIORITY };
  kvs_synth_emit_values (s, time, cpu, prev, kvs_synth_format (s, "sched_switch"), values,
                         G_N_ELEMENTS (values));
}

void
kvs_synth_wake (KvsSynth *s, guint64 time, guint cpu, int waker, const char *event, int woken)
{
  const guint64 values[] = { comm_of (s, woken), woken, DEFAULT_PRIORITY, cpu };
  kvs_synth_emit_values (s, time, cpu, waker, kvs_synth_format (s, event), values,
                         G_N_ELEMENTS (values));
}
