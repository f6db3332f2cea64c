#pragma once

#include "load/classes.h"
#include "load/losses.h"
#include "load/slice.h"
#include "model/trace.h"
#include "model/track-builder.h"
#include "model/vcpu-state.h"

/* The one engine that turns a thread's tokens into spans. docs/numbers.md gives its rules. */

/* What all threads share. */
typedef struct
{
  KvsContents contents;
  guint n_kinds;
  KvsRange range;            /* Tokens are complete only for the spans that touch it. */
  gboolean logs_reads_twice; /* As in KvsArch. */
  guint max_lanes;
  _Atomic guint n_lanes; /* The lanes that keep their spans, over all threads. */

  /* These follow the recording, and are set for each round. */
  gint64 watermark;
  const KvsLosses *losses; /* It may be NULL. */
  guint wake_role;         /* The event that ends the state "asleep". */
  guint halt_wake_role;    /* The event that ends a halt in which the thread slept. */
  gboolean has_switches;
  gboolean alternates;     /* Both exits and entries were recorded. */
  guint64 coarse_duration; /* The clock is too coarse for exits that are shorter than this. */
} KvsPairingSetup;

/* The tracks of one vCPU while they grow. A thread has several lanes if it runs several vCPUs in
 * turn, or if its id is used again. */
typedef struct
{
  gint32 pid; /* Each of these may be KVS_UNKNOWN. */
  gint32 tid;
  gint32 vcpu;
  gint32 last_cpu;      /* The host CPU of the latest exit or entry. */
  gint32 last_exit_cpu; /* The host CPU of the latest span among its exits. */
  gint64 first_time;
  gint64 order; /* It decides between lanes that are otherwise alike. */
  guint32 n_joined_parts;
  KvsTrackBuilder *tracks[]; /* By kind. Each is NULL until its first span. */
} KvsLane;

/* Makes the builder if need be. */
KvsTrackBuilder *kvs_lane_get_track (KvsLane *lane, guint kind);

typedef struct
{
  guint64 n_spans[KVS_MAX_KINDS]; /* Of a report that is not kept, only a few count. */
  guint64 n_timed;
  guint64 n_coarse;       /* Timed exits that are too short for the clock. */
  guint64 n_broken;       /* Two exits or two entries in a row, with no loss to explain it. */
  guint64 n_jumps;        /* Entries at an address that their exit cannot lead to. */
  guint64 n_contradicted; /* Timed exits whose length other events contradict. */
  guint64 n_dropped;      /* Exits that cross a loss. */
  guint64 n_too_long;
  guint64 n_departures; /* Switches away from the thread within an exit. */
  guint64 n_returns;    /* Switches back to it. */
  guint64 n_sleeps;     /* Halts in which the thread slept. */
  guint64 n_lanes;
  guint64 n_doubled_threads; /* Threads that two buffers recorded at once. */
  /* The least ratio of a long halt's length on the clock to its length in nanoseconds, or 0. */
  double clock_ratio;
} KvsPairingCounts;

void kvs_pairing_counts_add (KvsPairingCounts *sum, const KvsPairingCounts *counts);

typedef struct _KvsPairer KvsPairer;

/* Without @keeps_spans it only counts, since notes are about the whole trace. */
KvsPairer *kvs_pairer_new (KvsPairingSetup *setup, gint32 tid, gboolean keeps_spans);
void kvs_pairer_free (KvsPairer *self);

/* The tokens must follow those of earlier calls in time. */
void kvs_pairer_add_tokens (KvsPairer *self, KvsClassCache *classes, KvsSlice *slice);
/* No more tokens will come. */
void kvs_pairer_finish (KvsPairer *self, KvsClassCache *classes);
/* Calls kvs_track_builder_seal () on all its tracks. */
gboolean kvs_pairer_seal (KvsPairer *self, const guint32 *new_class_ids);

/* Whether its thread has not ended, and a span of it may still end after @time. */
gboolean kvs_pairer_is_alive (const KvsPairer *self, gint64 time);
/* Drops the spans, the counts and all lanes but the current one, which it must have. */
void kvs_pairer_drop_spans (KvsPairer *self, KvsClassCache *classes);
/* Fills in @state but for its owner, and returns the lane that it is about. NULL if the state is
 * unknown, as it is after one of @losses, which may be NULL. */
const KvsLane *kvs_pairer_get_state (const KvsPairer *self, KvsClassTable *classes,
                                     const KvsLosses *losses, KvsVcpuState *state);

gboolean kvs_pairer_is_out_of_memory (const KvsPairer *self);
gboolean kvs_pairer_keeps_spans (const KvsPairer *self);
const GPtrArray *kvs_pairer_get_lanes (const KvsPairer *self);
const KvsPairingCounts *kvs_pairer_get_counts (const KvsPairer *self);
