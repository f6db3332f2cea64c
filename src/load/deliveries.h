#pragma once

#include "base/spill-array.h"
#include "load/losses.h"
#include "model/trace.h"
#include "model/track-builder.h"

/* Pairs the interrupts that are sent to one vCPU with the entries that deliver them. */

/* An event of the interrupt log, once its vCPU is known. */
typedef struct
{
  gint64 time;
  union
  {
    struct
    {
      guint32 class_id; /* The first of an accept's classes. */
      guint32 is_own;   /* The vCPU's own thread logged it. */
    };
    gint64 delay; /* Of KVS_ROLE_TIMER_EXPIRY. */
  };
  guint16 number;
  gint16 cpu;
  guint8 role;
} KvsArrival;

typedef struct
{
  KvsSpillArray *arrivals; /* KvsArrival, in time order. */
  KvsTrack *interrupts;    /* kvs_deliveries_pair () fills in the rest. */
  KvsTrack *merged;
  KvsTrack *timers;
  guint64 n_timed;
  guint64 n_posted_in_guest;
} KvsDeliveries;

/* The classes of KVS_KIND_TIMERS have consecutive ids. */
enum
{
  KVS_TIMER_LATE,
  KVS_TIMER_EARLY,
};

/* This uses up the arrivals. @losses may be NULL. */
gboolean kvs_deliveries_pair (KvsDeliveries *deliveries, const KvsTrace *trace, guint owner,
                              guint32 first_timer_class, const KvsLosses *losses, GError **error);
