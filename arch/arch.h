#pragma once

#include "arch/interrupts.h"
#include "input/schema.h"
#include "input/text/grammar.h"

/* An architecture classifies and names KVM's events. It never pairs them: src/load does. */

/* The kind of a key says what its value is the number of. */
typedef enum
{
  KVS_KEY_NONE,
  KVS_KEY_MMIO_READ,
  KVS_KEY_MMIO_WRITE,
  KVS_KEY_PORT_IN,
  KVS_KEY_PORT_OUT,
  KVS_KEY_MSR_READ,
  KVS_KEY_MSR_WRITE,
  KVS_KEY_HCALL,
  KVS_KEY_CPUID,
  KVS_KEY_ENDING,       /* See kvs_ending_make_key (). */
  KVS_KEY_HOST_VECTOR,  /* An interrupt handler of the host that the architecture names. */
  KVS_KEY_HOST_IRQ,     /* The host's IRQ number. No architecture names this or the next two. */
  KVS_KEY_HOST_SOFTIRQ, /* The number of a softirq. */
  KVS_KEY_TASK,         /* A thread id. */
  KVS_KEY_GUEST_TASK,   /* A thread id, below the number of its guest. */
  KVS_KEY_INTERRUPT,    /* The number by which the guest knows an interrupt, such as a vector. */
  KVS_KEY_IRQ_LINE,     /* An input of the guest's interrupt controller. */
  KVS_KEY_MSI,          /* No architecture names this or the next. */
  KVS_KEY_SENDER,       /* A KvsSender. */
  /* The kinds from here up to KVS_KEY_REASON are details that each architecture numbers itself. */
  KVS_KEY_OTHER_DETAIL,
  /* The kinds from here up to KVS_KEY_PAIR are its spaces of exit reasons, such as VMX and SVM. */
  KVS_KEY_REASON = 32,
  /* The remaining kinds are the user's own pairs, in order. */
  KVS_KEY_PAIR = 48,
  KVS_N_KEY_KINDS = 64,
} KvsKeyKind;

typedef struct
{
  guint64 value;
  KvsKeyKind kind;
} KvsKey;

/* How an exit ended, in rising order of gravity. Where an exit has several, the gravest counts. */
typedef enum
{
  KVS_ENDING_NONE,
  KVS_ENDING_INJECTED_EXCEPTION,
  KVS_ENDING_FAILED_EMULATION,
  KVS_ENDING_FAILED_ENTRY,
  KVS_ENDING_SHUTDOWN,
  KVS_ENDING_INTERNAL_ERROR,
  KVS_N_ENDINGS,
} KvsEnding;

/* @code is the architecture's own, such as an exception's vector. A graver ending has a greater
 * value, whatever its code. */
static inline KvsKey
kvs_ending_make_key (KvsEnding ending, guint32 code)
{
  return (KvsKey){ .value = (guint64) ending << 32 | code, .kind = KVS_KEY_ENDING };
}

/* These two take the value of a key of the kind KVS_KEY_ENDING. */
static inline KvsEnding
kvs_ending_from_value (guint64 value)
{
  return (KvsEnding) (value >> 32);
}

static inline guint32
kvs_ending_get_code (guint64 value)
{
  return (guint32) value;
}

/* Guests handle exceptions all the time. The other endings mostly stop them. */
static inline gboolean
kvs_ending_is_fatal (KvsEnding ending)
{
  return ending > KVS_ENDING_INJECTED_EXCEPTION;
}

/* What an event means for its thread. The "open exit" is the thread's last exit, until its next
 * entry. A key's kind selects the report of a span. */
typedef enum
{
  KVS_ROLE_NONE,
  KVS_ROLE_ENTRY,
  /* The key is the exit's reason. */
  KVS_ROLE_EXIT,
  /* The key replaces the open exit's reason. */
  KVS_ROLE_REFINE,
  /* The event begins a span that the next entry ends. Its key is the open exit's detail. */
  KVS_ROLE_ACCESS,
  /* The event ends a span that the open exit began. Its key is that exit's detail. */
  KVS_ROLE_READ_DONE,
  /* The event begins a span that only KVS_ROLE_END with a key of the same kind ends. Its key is the
   * open exit's detail. */
  KVS_ROLE_BEGIN,
  KVS_ROLE_END,
  /* The key is the open exit's detail, and there is no span. */
  KVS_ROLE_DETAIL,
  /* The thread returns to the VMM, and comes back into KVM. */
  KVS_ROLE_TO_VMM,
  KVS_ROLE_FROM_VMM,
  /* The vCPU field numbers a thread whose entries and name do not. */
  KVS_ROLE_VCPU_HINT,
  /* The key is the open exit's detail only if none of the roles above gives one, and a later
   * operand replaces an earlier one. It never starts a span, whatever its kind. Probes of this role
   * are bound only where details are wanted. */
  KVS_ROLE_OPERAND,
  /* The key says how the open exit ended. Its kind is KVS_KEY_ENDING. */
  KVS_ROLE_ENDING,
  /* The open exit is that of a nested guest (L2). */
  KVS_ROLE_NESTED_EXIT,
  /* The next entry runs the guest hypervisor (L1). If the open exit is L2's, it is passed on. */
  KVS_ROLE_NESTED_REFLECT,
  /* The next entry runs L2. */
  KVS_ROLE_NESTED_ENTER,
  /* One of the host's own interrupt handlers begins, and ends. The key's kind is
   * KVS_KEY_HOST_VECTOR. These events are not KVM's: every thread of the host logs them. */
  KVS_ROLE_HANDLER_ENTRY,
  KVS_ROLE_HANDLER_EXIT,
  /* If the open exit has been to the VMM, the last KVS_ROLE_FROM_VMM was some other ioctl, and the
   * thread is in the VMM again. Otherwise the event means nothing. */
  KVS_ROLE_VMM_AGAIN,
  /* The rest are about interrupts. Their values come from kvs_interrupt_pack (), and the sender
   * logs the first five, with the id of the target as their operand. */
  /* The interrupt is pending until KVS_ROLE_IRQ_INJECT. */
  KVS_ROLE_IRQ_ACCEPT,
  /* The hardware delivers it. This marks the accept just before it, or else is the accept. */
  KVS_ROLE_IRQ_POST,
  /* A line is high, or low, and may have been so before. The next entry delivers a rising edge. */
  KVS_ROLE_IRQ_RAISE,
  KVS_ROLE_IRQ_LOWER,
  /* The target forgets all its pending interrupts. */
  KVS_ROLE_IRQ_RESET,
  /* The target will take the interrupt at its next entry. */
  KVS_ROLE_IRQ_INJECT,
  /* The operand is the KvsRoute of the accepts that follow, or of the one before. */
  KVS_ROLE_IRQ_ROUTE,
  KVS_ROLE_IRQ_ROUTED,
  /* The thread's timer has fired. The value comes from kvs_timer_pack_delay (). */
  KVS_ROLE_TIMER_EXPIRY,
  KVS_N_ARCH_ROLES,
} KvsRole;

static inline gboolean
kvs_role_is_interrupt (guint role)
{
  return role >= KVS_ROLE_IRQ_ACCEPT && role <= KVS_ROLE_TIMER_EXPIRY;
}

#define KVS_MAX_PROBE_FIELDS 6
#define KVS_LAST_CASE 3

/* One meaning of one layout of one event. An event may have several probes: for each @role, the
 * first one whose fields the trace has is used. They apply to a record in the order of the table,
 * so an exit is open by the time that its own operand and ending are read. */
typedef struct
{
  const char *system;
  const char *event;
  KvsRole role;
  KvsKeyKind kind; /* With @role, this also tells which report the probe serves. */
  /* A leading "?" makes a field optional: it then reads as KVS_ABSENT. Values are never
   * sign-extended. */
  const char *fields[KVS_MAX_PROBE_FIELDS];
  /* The guest's address at an exit or an entry. A trace may lack this field and the next. */
  const char *pc_field;
  const char *vcpu_field;
  /* Gets @key as { fields[0], @kind }, may change it, and returns the role of this very record,
   * which is KVS_ROLE_NONE if it means nothing. NULL keeps the key and @role. */
  KvsRole (*classify) (const guint64 *fields, KvsKey *key);
  /* One of @fields, if @classify looks at no other, treats its values from KVS_LAST_CASE up alike,
   * and at most clears bits of the key's value. Then it runs once per case, and not per record. */
  const char *case_field;
  /* The thread's process, which a trace.dat does not otherwise give. */
  const char *pid_field;
} KvsProbe;

/* What naming a key may draw on. */
typedef struct
{
  const KvsSchema *schema; /* the formats of the architecture's probes are parsed */
  const KvsKey *reasons;   /* every exit reason in the trace */
  gsize n_reasons;
} KvsNaming;

/* The length of x86's longest instruction. */
#define KVS_MAX_RESUME_DISTANCE 15

/* What an exit is for, in terms that hold for every architecture. Each has one colour. */
typedef enum
{
  KVS_CATEGORY_OTHER,
  KVS_CATEGORY_PORT_IO,
  KVS_CATEGORY_REGISTER,
  KVS_CATEGORY_PAGE_FAULT, /* Also MMIO, where one reason stands for both. */
  KVS_CATEGORY_MMIO,
  KVS_CATEGORY_INSTRUCTION,     /* A hypercall, or another instruction that the host emulates. */
  KVS_CATEGORY_GUEST_INTERRUPT, /* Also the guest's timers and its interrupt controller. */
  KVS_CATEGORY_HOST_INTERRUPT,
  KVS_N_CATEGORIES,
} KvsCategory;

/* All of it is English: it goes into CSV and JSON. */
typedef struct
{
  /* As perf spells it. Left NULL, core spells MMIO, port and MSR keys, and others as a number. */
  char *name;
  char *label;          /* what it is: "nested page fault", "APIC EOI", "IA32_TSC_DEADLINE" */
  const char *device;   /* for a detail, what serves it: "serial port COM1", "local APIC" */
  const char *alias;    /* another name that search accepts, such as the kvm plugin's */
  KvsCategory category; /* for a reason */
  /* For a reason: the guest had nothing to do. */
  gboolean is_idle;
  /* For a detail: an exit that has it is not idle, whatever its reason. */
  gboolean is_busy;
  /* For a reason: the next entry is 0 to KVS_MAX_RESUME_DISTANCE bytes past the exit's address,
   * unless events are missing, a nested guest runs, or the exit has an ending or went to the VMM.
   */
  gboolean resumes_in_place;
  /* For an interrupt: it is that of the vCPU's own timer, or it can only be a device's. */
  gboolean is_timer;
  gboolean is_shared_line;
} KvsDescription;

/* What a trigger in the kernel needs to tell the idle exits from the others. */
typedef struct
{
  const char *reason_field; /* Of kvm_exit. NULL where kvm_exit and kvm_entry cannot be timed so. */
  guint32 idle_reasons[3];
  guint n_idle_reasons;
} KvsExitTrigger;

typedef struct _KvsExplainer KvsExplainer;

typedef struct
{
  const char *name;  /* "x86", "arm64", "ppc", "s390", "riscv", "loongarch" */
  const char *title; /* "x86", "POWER" */
  const KvsProbe *probes;
  gsize n_probes;
  /* How the architecture's events read as text. The list ends with a NULL name. */
  const KvsTextEvent *text_events;
  /* These put its events into words, for a KvsExplanation. */
  const KvsExplainer *explainers;
  /* The kernel logs KVS_ROLE_READ_DONE before a read as well as after it, so the span ends at the
   * last such event of its exit, and not at the first. */
  gboolean logs_reads_twice;
  /* Kernels and programs use the same addresses, so an address does not tell them apart. */
  gboolean shares_addresses;
  KvsExitTrigger exit_trigger;
  /* Fills in what it knows of a reason, a detail, an ending, a host vector, an interrupt or
   * a line. @description arrives zeroed. */
  void (*describe) (const KvsNaming *naming, KvsKey key, KvsDescription *description);
  /* Returns the key under which @reason is to be counted. One reason can have two keys where text
   * gives it now by name and now by number. The function may be NULL. */
  KvsKey (*unify_reason) (const KvsNaming *naming, KvsKey reason);
  /* "Intel" or "AMD". The function, or its result, may be NULL. */
  const char *(*get_vendor) (const KvsNaming *naming);
} KvsArch;

/* NULL-terminated. */
extern const KvsArch *const kvs_architectures[];

/* How the events of all architectures, and the scheduler's, read as text. */
const KvsTextGrammar *kvs_arch_get_text_grammar (void);

/* What the fields of one exit's events say, in words: "Access: write", "Port: serial port COM1
 * (0x3f8)". It leaves out the reason and the guest's address, which the trace has already. */
typedef struct _KvsExplanation KvsExplanation;

/* Both strings are plain text, and translated apart from the labels of registers and devices. */
typedef struct
{
  const char *title;
  char *text;
} KvsExplanationRow;

/* @schema must outlive the explanation. */
KvsExplanation *kvs_explanation_new (const KvsArch *arch, const KvsSchema *schema);
void kvs_explanation_free (KvsExplanation *self);

/* Give this the exit event, and then its thread's events up to the entry, in order: the exit tells
 * how to read the others. It skips events that it has no words for. Each title gets one row, from
 * the first event that has it. It may have to parse @format, and fails only if that does. */
gboolean kvs_explanation_add_event (KvsExplanation *self, KvsFormat *format, const guint8 *data,
                                    gsize size, GError **error);
const KvsExplanationRow *kvs_explanation_get_rows (const KvsExplanation *self, guint *n_rows);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsExplanation, kvs_explanation_free)
