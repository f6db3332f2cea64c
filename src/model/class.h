#pragma once

#include "arch/arch.h"

/* A span stores only its times, its CPU and its class. The class holds all that it has in common
 * with many others, so a filter is tried once for each class and not for each span. */

typedef enum
{
  KVS_STATE_TIMED,
  /* The span was seen but not timed. Its duration is 0. */
  KVS_STATE_UNPAIRED,
  /* An entry had no timed exit before it. The span is no exit, and only leads to the guest time. */
  KVS_STATE_ENTRY,
  /* These are the states of KVS_KIND_PARTS. */
  KVS_STATE_VMM,
  KVS_STATE_PREEMPTED,
  KVS_STATE_ASLEEP,
  KVS_STATE_WAKEUP,
} KvsState;

/* Where a vCPU's time outside the guest goes. docs/numbers.md defines each. */
typedef enum
{
  /* These five add up to the length of an exit. */
  KVS_PART_KVM,
  KVS_PART_VMM,
  KVS_PART_PREEMPTED,
  KVS_PART_ASLEEP,
  KVS_PART_WAKEUP,
  KVS_N_EXIT_PARTS,
  /* These three add up to the length of a halt. */
  KVS_PART_POLL = KVS_N_EXIT_PARTS,
  KVS_PART_SLEEP,
  KVS_PART_RESUME,
  /* This is within the time in KVM and in the VMM. */
  KVS_PART_IRQ,
  /* This is within the preempted time. */
  KVS_PART_THROTTLED,
  KVS_N_PARTS,
} KvsPart;

static inline KvsPart
kvs_state_get_part (KvsState state)
{
  return state < KVS_STATE_VMM ? KVS_PART_KVM : (KvsPart) (state - KVS_STATE_VMM + KVS_PART_VMM);
}

/* Whose exit it is: the guest's own (L1), or that of a guest nested in it (L2). */
typedef enum
{
  KVS_LEVEL_L1,
  KVS_LEVEL_L2_HANDLED,   /* This host handled it. */
  KVS_LEVEL_L2_REFLECTED, /* This host passed it on to the guest hypervisor. */
  KVS_N_LEVELS,
} KvsLevel;

/* What kvm_vcpu_wakeup said about a halt. */
typedef enum
{
  KVS_HALT_UNKNOWN,
  KVS_HALT_POLLED, /* Work arrived while the thread was still polling. */
  KVS_HALT_SLEPT,
} KvsHalt;

/* Who sent an interrupt. */
typedef enum
{
  KVS_SENDER_VMM,
  KVS_SENDER_VHOST,
  KVS_SENDER_TIMER,
  KVS_SENDER_HOST_INTERRUPT,
  KVS_SENDER_KERNEL,
  KVS_SENDER_UNKNOWN,
  KVS_SENDER_FIRST_VCPU, /* The vCPU's id is added to this. */
} KvsSender;

#define KVS_N_TASK_HUES 7

/* A key with its name: an exit reason, a detail, an ending, a host's handler or a task. */
typedef struct
{
  KvsKey key;
  KvsDescription description; /* It always has a name. */
  guint rank; /* Reasons count from 0 for the one that costs most time, with the idle ones last. */
} KvsTerm;

/* The spans that lie within an exit have the class of that exit, except for their state, and for
 * their own detail or handler. */
typedef struct
{
  guint32 reason; /* These four are ids of terms, or 0 for none. */
  guint32 detail;
  guint32 ending;
  guint32 handler;
  /* Only an interrupt has these three. Its detail is its number, and it has no reason. */
  guint32 sender;         /* A term. */
  guint32 route;          /* The term of the line or the message that raised it, or 0. */
  gint32 sender_tid;      /* KVS_UNKNOWN for a host interrupt. */
  guint8 state;           /* KvsState */
  guint8 level;           /* KvsLevel */
  guint8 halt;            /* KvsHalt */
  guint8 is_idle : 1;     /* The guest had nothing to do, or the CPU ran its idle task. */
  guint8 is_doubtful : 1; /* Events are missing, and others contradict the exit's length. */
  guint8 is_fatal : 1;    /* Its ending mostly stops a guest. */
  guint8 runs_vcpu : 1;   /* The task is a vCPU thread. */
  guint8 is_posted : 1;   /* The hardware delivers the interrupt. */
} KvsClass;

/* The term that tells which device a span is about. */
static inline guint32
kvs_class_get_device_term (const KvsClass *class)
{
  return class->route ? class->route : class->detail;
}
