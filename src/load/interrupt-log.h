#pragma once

#include "base/spill-array.h"
#include "load/slice.h"

/* The events of all interrupts, in time order. An interrupt is logged by its sender, with several
 * events in a row on one CPU. The log joins those into one entry, and knows nothing of vCPUs. */

typedef struct
{
  gint64 time;
  gint32 tid; /* These two are of the task that logged it, and may be KVS_UNKNOWN. */
  gint32 pid;
  union
  {
    struct
    {
      guint32 vcpu;     /* The id of the target, or KVS_ANY_VCPU. */
      gint32 woken_tid; /* The thread that the sender woke right afterwards, or 0. */
    };
    gint64 delay; /* Of KVS_ROLE_TIMER_EXPIRY. */
  };
  guint16 number;
  guint16 route; /* A KvsRoute. */
  gint16 cpu;
  guint8 role;       /* KVS_ROLE_IRQ_POST stands for an accept that was posted. */
  guint8 in_handler; /* A host interrupt logged it, so the task means nothing. */
} KvsInterruptEvent;

/* A token of the log has the role of its event. These bits are above those of the event's key. */
#define KVS_LOG_TID_SHIFT KVS_INTERRUPT_VALUE_BITS
#define KVS_LOG_TID_BITS 23
#define KVS_LOG_NO_TID ((1 << KVS_LOG_TID_BITS) - 1)
#define KVS_LOG_IN_HANDLER (G_GUINT64_CONSTANT (1) << (KVS_LOG_TID_SHIFT + KVS_LOG_TID_BITS))

G_STATIC_ASSERT (KVS_LOG_TID_SHIFT + KVS_LOG_TID_BITS < 64 && KVS_MAX_THREAD_ID < KVS_LOG_NO_TID);

typedef struct _KvsInterruptLog KvsInterruptLog;

/* With @has_flags, the tokens say whether a handler logged them. */
KvsInterruptLog *kvs_interrupt_log_new (gboolean has_flags);
void kvs_interrupt_log_free (KvsInterruptLog *log);

void kvs_interrupt_log_add_tokens (KvsInterruptLog *log, KvsSlice *slice);
/* KvsInterruptEvent */
KvsSpillArray *kvs_interrupt_log_get_events (KvsInterruptLog *log);
