#pragma once

#include "input/schema.h"
#include "input/text/grammar.h"

/* An architecture classifies and names KVM's events. It never pairs them: load/pairing.c does. */

/* What a key's value is a number of. */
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
  KVS_KEY_OTHER_DETAIL, /* up to KVS_KEY_REASON: details that the architecture numbers itself */
  KVS_KEY_REASON = 16,  /* up to KVS_KEY_PAIR: its spaces of exit reasons, such as VMX and SVM */
  KVS_KEY_PAIR = 32,    /* the user's own pairs, in order */
  KVS_N_KEY_KINDS = 64,
} KvsKeyKind;

typedef struct
{
  guint64 value;
  KvsKeyKind kind;
} KvsKey;

typedef enum
{
  KVS_REPORT_VMEXIT,
  KVS_REPORT_MMIO,
  KVS_REPORT_IOPORT,
  KVS_REPORT_MSR,
  KVS_REPORT_HCALL,
  KVS_N_BUILTIN_REPORTS, /* the user's own pairs follow */
} KvsReport;

/* What an event means for its thread. A key's kind selects the report of a span. */
typedef enum
{
  KVS_ROLE_NONE,
  KVS_ROLE_ENTRY,
  KVS_ROLE_EXIT,      /* the key is the reason */
  KVS_ROLE_REFINE,    /* a child event: the key replaces the open exit's reason */
  KVS_ROLE_ACCESS,    /* begins a span that the next entry ends */
  KVS_ROLE_READ_DONE, /* ends a span that the open exit began */
  KVS_ROLE_BEGIN,     /* begins a span that only KVS_ROLE_END with a key of the same kind ends */
  KVS_ROLE_END,
  KVS_ROLE_DETAIL, /* has no span. Like the three that begin or name one, it gives the open exit its
                      detail */
  KVS_ROLE_TO_VMM,
  KVS_ROLE_FROM_VMM,
  KVS_ROLE_VCPU_HINT, /* the vCPU field numbers a thread whose entries and name do not */
  KVS_N_ARCH_ROLES,
} KvsRole;

#define KVS_MAX_PROBE_FIELDS 3
#define KVS_LAST_CASE 3

/* One layout of one event. The first probe of an event whose fields the trace has is used. */
typedef struct
{
  const char *system;
  const char *event;
  KvsRole role;
  KvsKeyKind kind; /* with @role, also tells which report the probe serves */
  /* A leading "?" makes a field optional: it then reads as KVS_ABSENT. Values are never
   * sign-extended. */
  const char *fields[KVS_MAX_PROBE_FIELDS];
  const char *pc_field;
  const char *vcpu_field;
  /* Gets @key as { fields[0], @kind }, may change it, and returns the role of this very record.
   * NULL keeps the key and @role. It runs once per record. */
  KvsRole (*classify) (const guint64 *fields, KvsKey *key);
  /* One of @fields, if @classify looks at no other, treats its values from KVS_LAST_CASE up alike,
   * and at most clears bits of the key's value. Then it runs only once for each case. */
  const char *case_field;
  const char *pid_field; /* the thread's process, which a trace.dat does not otherwise give */
} KvsProbe;

/* What naming a key may draw on. */
typedef struct
{
  const KvsSchema *schema; /* the formats of the architecture's probes are parsed */
  const KvsKey *reasons;   /* every exit reason in the trace */
  gsize n_reasons;
} KvsNaming;

/* All of it is English: it goes into CSV and JSON. */
typedef struct
{
  /* As perf spells it. Left NULL, core spells MMIO, port and MSR keys, and others as a number. */
  char *name;
  char *label;        /* what it is: "nested page fault", "APIC EOI", "IA32_TSC_DEADLINE" */
  const char *device; /* for a detail, what serves it: "serial port COM1", "local APIC" */
  const char *alias;  /* another name that search accepts, such as the kvm plugin's */
  gboolean is_idle;   /* for a reason: the guest had nothing to do */
} KvsDescription;

typedef struct
{
  const char *name;  /* "x86", "arm64", "ppc", "s390", "riscv", "loongarch" */
  const char *title; /* "x86", "POWER" */
  const KvsProbe *probes;
  gsize n_probes;
  const KvsTextEvent *text_events; /* how the probes' events read as text */
  gsize n_text_events;
  /* Fills in what it knows of a reason or a detail. @description arrives zeroed. */
  void (*describe) (const KvsNaming *naming, KvsKey key, KvsDescription *description);
  /* "Intel" or "AMD". The function, or its result, may be NULL. */
  const char *(*get_vendor) (const KvsNaming *naming);
} KvsArch;

/* NULL-terminated. */
extern const KvsArch *const kvs_architectures[];

/* How the events of all architectures, and the scheduler's, read as text. */
const KvsTextGrammar *kvs_arch_get_text_grammar (void);
