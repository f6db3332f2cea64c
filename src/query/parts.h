#pragma once

#include "model/trace.h"

/* Adds up how the time of a vCPU's exits divides into parts. */

/* Yields the totals of a track's spans, whose spans do not overlap, cut to a range of time. Of a
 * span that is cut, only the totals' @total is less. */
typedef struct
{
  KvsTotalsIter spans;
  KvsRange range;
  guint32 first_inside; /* An earlier span began before the range. */
  gboolean cuts_last;
} KvsClippedIter;

KvsClippedIter kvs_track_iterate_clipped (const KvsTrack *track, KvsRange range,
                                          gboolean is_by_span);
gboolean kvs_clipped_iter_next (KvsClippedIter *iter, KvsTotals *totals);

/* Adds to @parts the time within @range of the owner's spans whose class @accepts has, or of all
 * with NULL. The two parts that the others leave, KVS_PART_KVM and KVS_PART_POLL, stay as they
 * are. */

/* The parts of an exit, the host's handlers and throttling. */
void kvs_add_exit_parts (const KvsTrace *trace, guint owner, KvsRange range, const guint8 *accepts,
                         guint64 parts[KVS_N_PARTS]);
/* The parts of a halt. */
void kvs_add_halt_parts (const KvsTrace *trace, guint owner, KvsRange range, const guint8 *accepts,
                         guint64 parts[KVS_N_PARTS]);
/* Fills in those two, from the lengths of the exits and of the halts that @parts is about. */
void kvs_complete_parts (guint64 parts[KVS_N_PARTS], guint64 exit_time, guint64 halt_time);

static inline void
kvs_clipped_iter_clear (KvsClippedIter *iter)
{
  kvs_totals_iter_clear (&iter->spans);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsClippedIter, kvs_clipped_iter_clear)
