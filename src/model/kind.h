#pragma once

#include <glib.h>

/* A kind of track says what its spans are, and how queries and the timeline treat them. A new kind
 * needs only a KvsKind and the code that fills its tracks. */

typedef enum
{
  /* It can be chosen with --event, and has a tab. */
  KVS_KIND_IS_REPORT = 1 << 0,
  /* The timeline draws each of its tracks as a lane. */
  KVS_KIND_IS_LANE = 1 << 1,
  /* A span may begin before an earlier one has ended. */
  KVS_KIND_OVERLAPS = 1 << 2,
  /* Each span has a guest address. */
  KVS_KIND_HAS_PCS = 1 << 3,
  /* Lists of single spans show the exits that hold its spans, and not the spans themselves. */
  KVS_KIND_LISTS_EXITS = 1 << 4,
  /* Leaving out idle exits does not hide its spans. */
  KVS_KIND_SURVIVES_NO_IDLE = 1 << 5,
  /* A span can be seen and yet not be timed. */
  KVS_KIND_HAS_UNPAIRED = 1 << 6,
  /* A span's duration counts the guest's cycles, so its end is no time on the trace's clock. */
  KVS_KIND_COUNTS_CYCLES = 1 << 7,
  /* Its spans are interrupts, and have a sender. */
  KVS_KIND_HAS_SENDERS = 1 << 8,
  /* Only a guest's own trace has its spans. */
  KVS_KIND_NEEDS_GUEST = 1 << 9,
} KvsKindFlags;

/* What spans can be grouped by. */
typedef enum
{
  KVS_BY_REASON,
  KVS_BY_DETAIL,
  KVS_BY_DEVICE,
  KVS_BY_PC,
  KVS_BY_VCPU,
  KVS_BY_VM,
  KVS_BY_CPU,
  KVS_BY_LEVEL,
  KVS_BY_ENDING,
  KVS_BY_HANDLER,
  KVS_BY_SENDER,
  KVS_BY_GUEST_TASK,
  KVS_BY_FUNCTION,
  KVS_BY_MODE,
  KVS_N_BY,
} KvsBy;

typedef struct
{
  const char *name;  /* As in --event: "mmio", or a pair as the user wrote it. */
  const char *title; /* Marked with N_ (). NULL where the name will do. */
  KvsKindFlags flags;
  KvsBy usual_grouping;
} KvsKind;

/* Every trace begins with these kinds. The user's pairs, and any others, follow. */
enum
{
  KVS_KIND_EXITS,
  KVS_KIND_MMIO,
  KVS_KIND_IOPORT,
  KVS_KIND_MSR,
  KVS_KIND_HCALL,
  /* From the end of a halt to the entry: the guest had work, and was not running. */
  KVS_KIND_RESUME,
  /* From when an interrupt is sent to a vCPU, to the entry that delivers it. */
  KVS_KIND_INTERRUPTS,
  /* The interrupts that were sent while one of their number was pending. They have no length. */
  KVS_KIND_MERGED,
  /* How long after its deadline a vCPU's timer fired. Those that were early are unpaired. */
  KVS_KIND_TIMERS,
  /* The host's interrupt handlers and softirqs within timed exits, without those nested in them. */
  KVS_KIND_HANDLERS,
  /* The stretches of timed exits that are not KVM's own. Their state says what they are. */
  KVS_KIND_PARTS,
  /* The stretches of a halt, before its end, in which the thread was off the CPU. */
  KVS_KIND_SLEEP,
  /* The stretches of preemption in which the CPU that the thread had left was idle. */
  KVS_KIND_THROTTLED,
  /* The exits and entries that are on another host CPU than the one before. They have no length. */
  KVS_KIND_MIGRATIONS,
  /* Which task a CPU ran. A span's detail is the task. */
  KVS_KIND_TASKS,
  /* Which task a guest ran on a vCPU, by the guest's own trace. A span's detail is the task. */
  KVS_KIND_GUEST_TASKS,
  /* The guest's interrupt handlers and softirqs. One that is interrupted has several spans. */
  KVS_KIND_GUEST_HANDLERS,
  /* From when an interrupt is sent, to the start of its handler in the guest. */
  KVS_KIND_HANDLED,
  KVS_N_BUILTIN_KINDS,
};

extern const KvsKind kvs_builtin_kinds[KVS_N_BUILTIN_KINDS];

/* Translated. A pair's title is the user's own text, which may hold any bytes. */
const char *kvs_kind_get_title (const KvsKind *kind);
