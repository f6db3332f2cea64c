/* Simulates an Intel host. The right answers are booked as things happen, not read back from the
 * events. Each CPU plans a few events ahead, and a heap emits them in time order. */
#include "workload.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#define EVENTS_PER_EXIT 8
#define START_TIME G_GUINT64_CONSTANT (5000000000000)
#define TIME_SLICE 3000000
#define FIRST_WORKER_TID 100
#define FIRST_VM_PID 20000
#define FIRST_TASK_TID 1000000
#define TASKS_PER_BURST 16
#define FIRST_MMIO_PAGE G_GUINT64_CONSTANT (0x4000000000)
/* An idle host's exits take this long between their events, and one in so many is a spike. */
#define FAST_EXIT_NS 80
#define EXITS_PER_SPIKE 20000
#define LONGEST_IDLE_SLEEP 20000000
#define N_REASONS 64
#define MAX_PLANNED 64
#define KERNEL_TEXT G_GUINT64_CONSTANT (0xffffffff81000000)

typedef enum
{
  EXIT,
  ENTRY,
  PIO,
  MMIO,
  FAST_MMIO,
  MSR,
  HYPERCALL,
  CPUID,
  PAGE_FAULT,
  EMULATE,
  USERSPACE_EXIT,
  FPU,
  INJECT,
  ACCEPT_IRQ,
  APIC,
  EOI,
  SWITCH,
  WAKING,
  WAKEUP,
  N_EVENTS
} Event;

static const char *const event_names[N_EVENTS] = {
  "kvm_exit",         "kvm_entry",           "kvm_pio",
  "kvm_mmio",         "kvm_fast_mmio",       "kvm_msr",
  "kvm_hypercall",    "kvm_cpuid",           "kvm_page_fault",
  "kvm_emulate_insn", "kvm_userspace_exit",  "kvm_fpu",
  "kvm_inj_virq",     "kvm_apic_accept_irq", "kvm_apic",
  "kvm_eoi",          "sched_switch",        "sched_waking",
  "sched_wakeup"
};

typedef enum
{
  IN_KVM,
  IN_VMM,
  PREEMPTED,
  ASLEEP,
  WAKING_UP,
  N_PARTS
} Part;

/* Why a guest exits. */
typedef struct
{
  guint weight; /* of 100 */
  guint reason;
  const char *reason_name;
  guint typical_ns;
  Event detail; /* EXIT for none */
  guint64 address;
  gboolean write, needs_vmm;
  const char *report, *name;
} Cause;

static const Cause causes[] = {
  { 16, KVS_VMX_MSR_WRITE, "MSR_WRITE", 700, MSR, 0x6e0, TRUE, FALSE, "msr", "0x6e0:W" },
  { 8, KVS_VMX_MSR_WRITE, "MSR_WRITE", 1500, MSR, 0x830, TRUE, FALSE, "msr", "0x830:W" },
  { 1, KVS_VMX_MSR_READ, "MSR_READ", 600, MSR, 0x1b, FALSE, FALSE, "msr", "0x1b:R" },
  { 18, KVS_VMX_EXTERNAL_INTERRUPT, "EXTERNAL_INTERRUPT", 1800 },
  { 12, KVS_VMX_HLT, "HLT", 4000 },
  { 10, KVS_VMX_IO, "IO_INSTRUCTION", 6000, PIO, 0x3f8, TRUE, TRUE, "ioport", "0x3f8:POUT" },
  { 4, KVS_VMX_IO, "IO_INSTRUCTION", 9000, PIO, 0xcfc, FALSE, TRUE, "ioport", "0xcfc:PIN" },
  { 2, KVS_VMX_IO, "IO_INSTRUCTION", 1200, PIO, 0x20, TRUE, FALSE, "ioport", "0x20:POUT" },
  { 6, KVS_VMX_EPT_MISCONFIG, "EPT_MISCONFIG", 1400, FAST_MMIO, 0xfe003000, TRUE, FALSE, "mmio",
    "0xfe003000:W" },
  { 3, KVS_VMX_EPT_MISCONFIG, "EPT_MISCONFIG", 2500, MMIO, 0xfec00010, TRUE, FALSE, "mmio",
    "0xfec00010:W" },
  { 2, KVS_VMX_EPT_MISCONFIG, "EPT_MISCONFIG", 8000, MMIO, 0xfed000f0, FALSE, TRUE, "mmio",
    "0xfed000f0:R" },
  { 7, KVS_VMX_EPT_VIOLATION, "EPT_VIOLATION", 5000, PAGE_FAULT },
  { 4, KVS_VMX_PREEMPTION_TIMER, "PREEMPTION_TIMER", 900 },
  { 3, KVS_VMX_CPUID, "CPUID", 500, CPUID },
  { 2, KVS_VMX_PAUSE, "PAUSE_INSTRUCTION", 1100 },
  { 2, KVS_VMX_VMCALL, "VMCALL", 1600, HYPERCALL, 10, TRUE, FALSE, "hcall", "KVM_HC_SEND_IPI" },
};

/* Its addresses are too many to book, so only its reason has a right answer. */
static const Cause scattered_write = {
  0, KVS_VMX_EPT_MISCONFIG, "EPT_MISCONFIG", 2500, MMIO, FIRST_MMIO_PAGE, TRUE
};

typedef struct
{
  int tid;
  char comm[16];
} Task;

typedef struct
{
  Task task;
  guint id;
  const Cause *cause; /* of the open exit */
  guint64 rip, entry_time, exit_time, detail_time, ready_time;
  Part part, resumed_part;
  guint64 part_start, open_parts[N_PARTS];
  guint64 samples, guest, idle, exit, parts[N_PARTS];
} Vcpu;

typedef struct
{
  guint64 time;
  int tid;
  Event event;
  guint n_values;
  guint64 values[8];
} Planned;

typedef struct
{
  guint number;
  guint64 now, slice_end;
  Task idle, worker;
  const Task *running;
  Vcpu *vcpu; /* in its guest */
  GPtrArray *waiting;
  Planned plan[MAX_PLANNED];
  guint n_planned, n_emitted;
} Cpu;

struct KvsHost
{
  KvsSynth *s;
  KvsWorkload workload;
  const KvsSynthFormat *formats[N_EVENTS];
  guint64 random, n_events, n_exits;
  Cpu *cpus;
  Vcpu *vcpus;
  Task *tasks;
  KvsTally by_reason[N_REASONS], by_cause[G_N_ELEMENTS (causes)];
};

static guint
below (KvsHost *host, guint limit)
{
  return kvs_random_below (&host->random, limit);
}

/* A Pareto tail: one in a thousand takes 50 times the shortest, one in a million 2,500 times. */
static void
spend (KvsHost *host, Cpu *cpu, guint typical_ns)
{
  cpu->now +=
      1 + (guint64) (0.7 * typical_ns * powf ((below (host, 1 << 24) + 1) / 16777216.0F, -0.566F));
}

static void
plan (KvsHost *host, Cpu *cpu, Event event, const guint64 *values, guint n_values)
{
  cpu->now += host->workload.is_idle ? 10 + below (host, 30) : 30 + below (host, 60);
  if (!host->formats[event])
    return;
  g_assert (cpu->n_planned < MAX_PLANNED);
  Planned *planned = &cpu->plan[cpu->n_planned++];
  *planned = (Planned){ cpu->now, cpu->running->tid, event, n_values };
  memcpy (planned->values, values, n_values * sizeof *values);
  host->n_events++;
}

#define PLAN(event, ...) plan (host, cpu, event, KVS_SYNTH_VALUES (__VA_ARGS__))

static void
begin_part (Vcpu *vcpu, Part part, guint64 time)
{
  vcpu->open_parts[vcpu->part] += time - vcpu->part_start;
  vcpu->part = part;
  vcpu->part_start = time;
}

static void
switch_to (KvsHost *host, Cpu *cpu, guint state, const Task *next)
{
  const Task *prev = cpu->running;
  PLAN (SWITCH, KVS_SYNTH_TEXT (prev->comm), prev->tid, 120, state, KVS_SYNTH_TEXT (next->comm),
        next->tid, 120);
  cpu->running = next;
}

static void
plan_detail (KvsHost *host, Cpu *cpu, Vcpu *vcpu)
{
  const Cause *cause = vcpu->cause;
  guint64 value = below (host, 128);
  switch (cause->detail)
    {
    case PIO:
      PLAN (PIO, cause->write, cause->address, 1, 1, value);
      break;
    case MMIO:
      PLAN (MMIO, cause->write ? 2 : 1, 4,
            cause == &scattered_write
                ? cause->address + ((guint64) below (host, host->workload.n_mmio_pages) << 12)
                : cause->address,
            value);
      break;
    case MSR:
      PLAN (MSR, cause->write, cause->address, cpu->now * 2);
      break;
    case PAGE_FAULT:
      PLAN (PAGE_FAULT, vcpu->id, vcpu->rip, (guint64) below (host, 1 << 20) << 12, 0x182);
      break;
    case CPUID:
      PLAN (CPUID, value % 8, 0, 0x50654, 0x800);
      break;
    case EXIT:
      break;
    default:
      PLAN (cause->detail, cause->address);
    }
  vcpu->detail_time = cpu->now;
}

static void
plan_interrupt_traffic (KvsHost *host, Cpu *cpu, const Vcpu *vcpu)
{
  const gboolean is_filler = host->workload.has_fewer_interrupts;
  if (is_filler && below (host, 3) == 0)
    {
      guint64 vector = 0xec + below (host, 3) * 8;
      PLAN (ACCEPT_IRQ, vcpu->id, 0, 0, vector);
      PLAN (INJECT, vector);
    }
  for (guint n = below (host, 13); n > 0 && host->n_events < EVENTS_PER_EXIT * host->n_exits; n--)
    {
      guint64 vector = 0xec + below (host, 3) * 8;
      if (n % 4 == 0 || is_filler)
        PLAN (APIC, 1, 0x300, vector);
      else if (n % 4 == 3)
        PLAN (EOI, vcpu->id, vector);
      else if (n % 4 == 2)
        PLAN (ACCEPT_IRQ, vcpu->id, 0, 0, vector);
      else
        PLAN (INJECT, vector);
    }
}

static void
book_exit (KvsHost *host, Vcpu *vcpu, guint64 now)
{
  const Cause *cause = vcpu->cause;
  guint64 duration = now - vcpu->exit_time;
  gboolean is_mmio_read = cause->detail == MMIO && !cause->write;
  kvs_tally_add (&host->by_reason[cause->reason], duration);
  host->by_reason[cause->reason].unpaired--;
  if (cause->report && !host->workload.exits_only)
    kvs_tally_add (&host->by_cause[cause - causes],
                   is_mmio_read ? vcpu->detail_time - vcpu->exit_time : now - vcpu->detail_time);
  vcpu->samples++;
  if (cause->reason == KVS_VMX_HLT)
    {
      vcpu->idle += duration;
      return;
    }
  vcpu->exit += duration;
  begin_part (vcpu, IN_KVM, now);
  for (Part part = 0; part < N_PARTS; part++)
    vcpu->parts[part] += vcpu->open_parts[part];
}

static void
enter_guest (KvsHost *host, Cpu *cpu, Vcpu *vcpu)
{
  if (vcpu->part == IN_VMM)
    {
      PLAN (FPU, 1);
      begin_part (vcpu, IN_KVM, cpu->now);
      if (!vcpu->cause->write)
        plan_detail (host, cpu, vcpu);
    }
  plan_interrupt_traffic (host, cpu, vcpu);
  PLAN (ENTRY, vcpu->id, vcpu->rip);
  if (vcpu->cause)
    book_exit (host, vcpu, cpu->now);
  vcpu->entry_time = cpu->now;
  cpu->vcpu = vcpu;
}

/* The events are the same for any number of tasks, but for the names and ids in them. */
static void
run_tasks (KvsHost *host, Cpu *cpu)
{
  const Task *interrupted = cpu->running;
  for (guint i = 0; i < TASKS_PER_BURST; i++)
    {
      const Task *task = &host->tasks[below (host, host->workload.n_tasks)];
      for (Event event = WAKING; event <= WAKEUP; event++)
        PLAN (event, KVS_SYNTH_TEXT (task->comm), task->tid, 120, cpu->number);
      switch_to (host, cpu, i == 0 ? KVS_TASK_RUNNABLE : KVS_TASK_SLEEPING, task);
    }
  switch_to (host, cpu, KVS_TASK_SLEEPING, interrupted);
}

/* A vCPU that sleeps for no time is preempted. One in eight comes back on any CPU. */
static void
deschedule (KvsHost *host, Cpu *cpu, Vcpu *vcpu, guint sleep_ns)
{
  switch_to (host, cpu, sleep_ns ? KVS_TASK_SLEEPING : KVS_TASK_PREEMPTED,
             sleep_ns ? &cpu->idle : &cpu->worker);
  vcpu->resumed_part = vcpu->part;
  begin_part (vcpu, sleep_ns ? ASLEEP : PREEMPTED, cpu->now);
  if (host->workload.n_tasks > 0)
    run_tasks (host, cpu);
  spend (host, cpu, sleep_ns ? 300 : 15000);
  vcpu->ready_time = cpu->now + sleep_ns;
  cpu->vcpu = NULL;
  if (!sleep_ns)
    switch_to (host, cpu, KVS_TASK_SLEEPING, &cpu->idle);
  /* An idle CPU has planned far ahead, so a vCPU that moved there would wait for milliseconds. */
  g_ptr_array_add (host->workload.is_idle || below (host, 8)
                       ? cpu->waiting
                       : host->cpus[below (host, host->workload.n_cpus)].waiting,
                   vcpu);
}

/* Every halt sleeps for milliseconds, and a spike is a preemption. */
static void
end_idle_hosts_exit (KvsHost *host, Cpu *cpu, Vcpu *vcpu)
{
  if (vcpu->cause->reason == KVS_VMX_HLT)
    deschedule (host, cpu, vcpu, 1 + below (host, LONGEST_IDLE_SLEEP));
  else if (below (host, EXITS_PER_SPIKE) == 0)
    deschedule (host, cpu, vcpu, 0);
  else
    enter_guest (host, cpu, vcpu);
}

static void
exit_guest (KvsHost *host, Cpu *cpu, Vcpu *vcpu)
{
  const Cause *cause = causes;
  for (guint dice = below (host, 100); dice >= cause->weight; cause++)
    dice -= cause->weight;
  spend (host, cpu, 8000);
  if (host->workload.n_addresses > 0)
    vcpu->rip = KERNEL_TEXT + below (host, host->workload.n_addresses);
  else
    vcpu->rip = KERNEL_TEXT + 0x10000 * (cause - causes) +
                0x35 * below (host, cause->detail == EXIT ? 200 : 4);
  if (host->workload.n_mmio_pages > 0)
    cause = &scattered_write;
  vcpu->cause = cause;
  PLAN (EXIT, cause->reason, vcpu->rip, 1, cause->address << 16, 0, 0, 0, vcpu->id);
  host->n_exits++;
  host->by_reason[cause->reason].unpaired++;
  vcpu->guest += cpu->now - vcpu->entry_time;
  vcpu->exit_time = vcpu->part_start = cpu->now;
  memset (vcpu->open_parts, 0, sizeof vcpu->open_parts);

  if (cause->detail == MMIO)
    PLAN (EMULATE, vcpu->rip, 0, 2, KVS_SYNTH_TEXT ("\x89\x07"), 9);
  if (cause->write || !cause->needs_vmm)
    plan_detail (host, cpu, vcpu);
  else if (cause->detail == MMIO)
    PLAN (MMIO, 0, 4, cause->address);
  if (cause->needs_vmm)
    {
      PLAN (FPU, 0);
      PLAN (USERSPACE_EXIT, cause->detail == PIO ? 2 : 6);
      begin_part (vcpu, IN_VMM, cpu->now);
    }
  spend (host, cpu, host->workload.is_idle ? FAST_EXIT_NS : cause->typical_ns);

  if (host->workload.is_idle)
    end_idle_hosts_exit (host, cpu, vcpu);
  else if (cause->reason == KVS_VMX_HLT ? below (host, 4) > 0
                                        : cause->needs_vmm && below (host, 30) == 0)
    deschedule (host, cpu, vcpu, 10000 + below (host, 200000));
  else if (cpu->now > cpu->slice_end || below (host, 200) == 0)
    deschedule (host, cpu, vcpu, 0);
  else
    enter_guest (host, cpu, vcpu);
}

static void
schedule (KvsHost *host, Cpu *cpu)
{
  Vcpu **waiting = (Vcpu **) cpu->waiting->pdata;
  guint first = 0;
  for (guint i = 1; i < cpu->waiting->len; i++)
    if (waiting[i]->ready_time < waiting[first]->ready_time)
      first = i;
  Vcpu *vcpu = g_ptr_array_steal_index_fast (cpu->waiting, first);
  cpu->now = MAX (cpu->now, vcpu->ready_time);
  if (vcpu->part == ASLEEP)
    {
      for (Event event = WAKING; event <= WAKEUP; event++)
        PLAN (event, KVS_SYNTH_TEXT (vcpu->task.comm), vcpu->task.tid, 120, cpu->number);
      begin_part (vcpu, WAKING_UP, cpu->now);
      spend (host, cpu, 2000);
    }
  switch_to (host, cpu, KVS_TASK_RUNNABLE, &vcpu->task);
  begin_part (vcpu, vcpu->resumed_part, cpu->now);
  cpu->slice_end = cpu->now + TIME_SLICE;
  enter_guest (host, cpu, vcpu);
}

static guint64
next_time (const Cpu *cpu)
{
  return cpu->n_emitted < cpu->n_planned ? cpu->plan[cpu->n_emitted].time : cpu->now;
}

static void
step (KvsHost *host, Cpu *cpu)
{
  if (cpu->n_emitted < cpu->n_planned)
    {
      const Planned *next = &cpu->plan[cpu->n_emitted++];
      kvs_synth_emit_values (host->s, next->time, cpu->number, next->tid,
                             host->formats[next->event], next->values, next->n_values);
      return;
    }
  cpu->n_emitted = cpu->n_planned = 0;
  if (host->n_events >= host->workload.n_events)
    cpu->now = G_MAXUINT64;
  else if (cpu->vcpu)
    exit_guest (host, cpu, cpu->vcpu);
  else if (cpu->waiting->len > 0)
    schedule (host, cpu);
  else
    cpu->now += 50000;
}

void
kvs_host_run (KvsHost *host)
{
  guint n = host->workload.n_cpus;
  g_assert (n > 0);
  g_autofree Cpu **heap = g_new (Cpu *, n);
  for (guint i = 0; i < n; i++)
    heap[i] = &host->cpus[i];
  while (next_time (heap[0]) != G_MAXUINT64)
    {
      Cpu *cpu = heap[0];
      step (host, cpu);
      guint at = 0;
      for (guint child; (child = 2 * at + 1) < n; at = child)
        {
          child += child + 1 < n && next_time (heap[child + 1]) < next_time (heap[child]);
          if (next_time (cpu) <= next_time (heap[child]))
            break;
          heap[at] = heap[child];
        }
      heap[at] = cpu;
    }
}

static void
add_vcpus (KvsHost *host)
{
  guint per_vm = CLAMP (host->workload.n_vcpus / 2, 1, 16);
  host->vcpus = g_new0 (Vcpu, host->workload.n_vcpus);
  for (guint i = 0; i < host->workload.n_vcpus; i++)
    {
      Vcpu *vcpu = &host->vcpus[i];
      int pid = FIRST_VM_PID + 100 * (i / per_vm);
      *vcpu = (Vcpu){ .task.tid = pid + 5 + i % per_vm, .id = i % per_vm, .part = ASLEEP };
      g_snprintf (vcpu->task.comm, sizeof vcpu->task.comm, "CPU %u/KVM", vcpu->id);
      if (vcpu->id == 0)
        kvs_synth_thread (host->s, pid, pid, "qemu-system-x86");
      kvs_synth_vcpu (host->s, pid, vcpu->task.tid, vcpu->id);
      g_ptr_array_add (host->cpus[i % host->workload.n_cpus].waiting, vcpu);
    }
}

static void
add_tasks (KvsHost *host)
{
  host->tasks = g_new0 (Task, host->workload.n_tasks);
  for (guint i = 0; i < host->workload.n_tasks; i++)
    {
      Task *task = &host->tasks[i];
      task->tid = FIRST_TASK_TID + i;
      g_snprintf (task->comm, sizeof task->comm, "task-%u", i);
      kvs_synth_thread (host->s, task->tid, task->tid, task->comm);
    }
}

KvsHost *
kvs_host_new (KvsSynth *s, const KvsWorkload *workload)
{
  KvsHost *host = g_new0 (KvsHost, 1);
  host->s = s;
  host->workload = *workload;
  for (Event event = 0; event < (workload->exits_only ? ENTRY + 1 : N_EVENTS); event++)
    host->formats[event] = kvs_synth_format (s, event_names[event]);
  host->cpus = g_new0 (Cpu, workload->n_cpus);
  for (guint i = 0; i < workload->n_cpus; i++)
    {
      Cpu *cpu = &host->cpus[i];
      cpu->number = i;
      cpu->now = START_TIME;
      cpu->running = &cpu->idle;
      cpu->waiting = g_ptr_array_new ();
      cpu->worker.tid = FIRST_WORKER_TID + i;
      g_snprintf (cpu->idle.comm, sizeof cpu->idle.comm, "swapper/%u", i);
      g_snprintf (cpu->worker.comm, sizeof cpu->worker.comm, "kworker/%u:1", i);
      kvs_synth_thread (s, cpu->worker.tid, cpu->worker.tid, cpu->worker.comm);
    }
  add_vcpus (host);
  add_tasks (host);
  return host;
}

void
kvs_host_free (KvsHost *host)
{
  for (guint i = 0; i < host->workload.n_cpus; i++)
    g_ptr_array_unref (host->cpus[i].waiting);
  g_free (host->cpus);
  g_free (host->vcpus);
  g_free (host->tasks);
  g_free (host);
}

void
kvs_host_print_reports (KvsHost *host, FILE *out)
{
  fputs (KVS_TALLY_HEADER, out);
  for (gsize i = 0; i < G_N_ELEMENTS (causes); i++)
    {
      if (i == 0 || causes[i].reason != causes[i - 1].reason)
        kvs_tally_print (&host->by_reason[causes[i].reason], "vmexit", causes[i].reason_name, out);
      kvs_tally_print (&host->by_cause[i], causes[i].report, causes[i].name, out);
    }
}

void
kvs_host_print_vcpus (const KvsHost *host, FILE *out)
{
  guint n_parts = host->workload.exits_only ? 0 : N_PARTS;
  fprintf (out, "tid,samples,guest_ns,idle_ns,exit_ns%s\n",
           n_parts ? ",kvm_ns,vmm_ns,preempted_ns,asleep_ns,wakeup_ns" : "");
  for (const Vcpu *vcpu = host->vcpus; vcpu < host->vcpus + host->workload.n_vcpus; vcpu++)
    {
      if (vcpu->samples == 0)
        continue;
      fprintf (out, "%d,%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64, vcpu->task.tid,
               vcpu->samples, vcpu->guest, vcpu->idle, vcpu->exit);
      for (guint part = 0; part < n_parts; part++)
        fprintf (out, ",%" PRIu64, vcpu->parts[part]);
      fputc ('\n', out);
    }
}

void
kvs_host_print_size (const KvsHost *host, FILE *out)
{
  fprintf (out, "events %" PRIu64 "\nexits %" PRIu64 "\n", host->n_events, host->n_exits);
}
