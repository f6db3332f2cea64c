#pragma once

#include "load/rules.h"

/* A step is what one event means for one thread. Between reading and pairing, steps are packed
 * into 64-bit words: one each, one more for a large value, and one more for an exit's address. */

/* A sched_switch is a step of both its threads, and of its CPU. */
enum
{
  KVS_STEP_PREEMPT = KVS_N_ROLES,
  KVS_STEP_SLEEP,
  KVS_STEP_RESUME,
  KVS_STEP_RUN, /* the value is the thread that the CPU runs next */
  /* These hold for the steps that follow, and merging takes them out. */
  KVS_STEP_SET_TIME,
  KVS_STEP_SET_CPU,
  KVS_STEP_SET_PID,
  KVS_N_STEP_ROLES,
};

#define KVS_STEP_DELTA_BITS 28
#define KVS_STEP_ROLE_SHIFT KVS_STEP_DELTA_BITS
#define KVS_STEP_ROLE_BITS 5
#define KVS_STEP_KIND_SHIFT (KVS_STEP_ROLE_SHIFT + KVS_STEP_ROLE_BITS)
#define KVS_STEP_KIND_BITS 6
#define KVS_STEP_VALUE_SHIFT (KVS_STEP_KIND_SHIFT + KVS_STEP_KIND_BITS)
/* In place of a value: it is in the next word. */
#define KVS_STEP_WIDE (G_MAXUINT64 >> KVS_STEP_VALUE_SHIFT)

G_STATIC_ASSERT (KVS_N_STEP_ROLES <= 1 << KVS_STEP_ROLE_BITS &&
                 KVS_N_KEY_KINDS <= 1 << KVS_STEP_KIND_BITS);

static inline guint64
kvs_step_make_head (guint role, guint kind)
{
  return (guint64) role << KVS_STEP_ROLE_SHIFT | (guint64) kind << KVS_STEP_KIND_SHIFT;
}

/* @head includes the delta. Overwrites two words, and returns the end of the step. */
static inline guint64 *
kvs_step_put (guint64 *word, guint64 head, guint64 value)
{
  word[0] = head | MIN (value, KVS_STEP_WIDE) << KVS_STEP_VALUE_SHIFT;
  word[1] = value;
  return word + 1 + (value >= KVS_STEP_WIDE);
}

/* Steps are counted by the track that they may add a span to. The reports come first. */
enum
{
  KVS_TALLY_HOST = KVS_MAX_REPORTS,
  KVS_TALLY_NONE,
  KVS_N_TALLIES,
};

static inline guint
kvs_step_get_tally (guint role, KvsKeyKind kind)
{
  switch (role)
    {
    case KVS_ROLE_EXIT:
      return KVS_REPORT_VMEXIT;
    case KVS_ROLE_ACCESS:
    case KVS_ROLE_READ_DONE:
    case KVS_ROLE_BEGIN:
      return kvs_key_get_report (kind);
    case KVS_ROLE_TO_VMM:
    case KVS_ROLE_WAKEUP:
    case KVS_ROLE_WAKING:
    case KVS_STEP_PREEMPT:
    case KVS_STEP_SLEEP:
    case KVS_STEP_RESUME:
    case KVS_STEP_RUN:
      return KVS_TALLY_HOST;
    default:
      return KVS_TALLY_NONE;
    }
}

typedef struct
{
  gint64 time;
  guint64 value; /* of the key; for an entry, the vCPU id + 1 */
  guint64 pc;
  gint32 pid;
  gint16 cpu;
  guint8 role;
  guint8 kind;
} KvsStep;

/* The memory of some runs of one thread. */
typedef struct
{
  guint32 size;
  guint32 n_unread_runs;
  guint64 words[];
} KvsChunk;

/* Steps of one thread in time order, from one segment. */
typedef struct
{
  KvsChunk *chunk;
  guint64 *words;
  guint32 n_words;
  guint16 buffer;
  guint16 has_exits;
  gint64 first_time;
  gint64 last_time;
  guint64 order; /* in the file; it decides between equal times */
} KvsRun;

/* Yields the steps of a thread's runs in time order, once: it gives their memory back as it goes.
 */
typedef struct _KvsMerge KvsMerge;

/* Sorts @runs, which must outlive the merge. */
KvsMerge *kvs_merge_new (GArray *runs);
void kvs_merge_free (KvsMerge *merge);
/* Returns the number of steps, 0 at the end. */
guint kvs_merge_read (KvsMerge *merge, KvsStep *steps, guint max_steps);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsMerge, kvs_merge_free)
