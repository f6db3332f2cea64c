#pragma once

#include "load/classes.h"
#include "load/index.h"
#include "load/losses.h"

/* The one engine that turns a thread's steps into spans. docs/numbers.md gives its rules. */

typedef struct
{
  KvsArena *arena;         /* for the tracks */
  const KvsLosses *losses; /* may be NULL */
  guint n_reports;
  guint wake_role; /* KVS_ROLE_WAKEUP, or KVS_ROLE_WAKING where only that was recorded */
  gboolean has_switches;
  gboolean alternates; /* both exits and entries were recorded */
  gint64 from;         /* the index is complete only in [from, to) */
  gint64 to;
  gint64 last_time; /* of the recording */
} KvsPairingSetup;

/* A lane, with what can only be settled once the reasons have names. */
typedef struct
{
  KvsLane lane;
  GArray *halts; /* guint32: the exits in which a halt ended */
} KvsPairedLane;

typedef struct
{
  GArray *lanes;     /* KvsPairedLane */
  guint64 n_broken;  /* two exits or two entries in a row, with no loss to explain it */
  guint64 n_dropped; /* exits that cross a loss */
  guint64 n_too_long;
  guint64 n_departures; /* switches away within an exit, and back */
  guint64 n_returns;
} KvsPairingResult;

/* Adds to @result. A thread gives several lanes where its id was used again. */
gboolean kvs_pair_thread (const KvsPairingSetup *setup, KvsThread *thread, KvsClassCache *classes,
                          KvsPairingResult *result, KvsJob *job, GError **error);
gboolean kvs_pair_host_cpu (const KvsPairingSetup *setup, KvsThread *thread, KvsTrack *track,
                            GError **error);
