#pragma once

#include "load/losses.h"
#include "model/trace.h"
#include "model/track-builder.h"

/* Pairs the interrupts that are sent to one vCPU with the entries that deliver them. */

/* An event of the interrupt log, once its vCPU is known. */
typedef struct
{
  guint32 event;         /* Its index in the log. */
  guint32 class_id : 31; /* The first of an accept's classes. */
  guint32 is_own : 1;    /* The vCPU's own thread logged it. */
} KvsArrival;

typedef struct
{
  KvsArrival *arrivals; /* They are in time order. */
  guint n_arrivals;
  guint max_arrivals;
  KvsTrack *interrupts; /* kvs_deliveries_pair () fills in the rest. */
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

/* @events are those of the log, and @losses may be NULL. FALSE when memory runs out. */
gboolean kvs_deliveries_pair (KvsDeliveries *deliveries, const KvsTrace *trace, guint owner,
                              const GArray *events, const KvsLosses *losses);
