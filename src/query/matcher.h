#pragma once

#include "query/query.h"

/* A query's conditions, with its names resolved, ready to be tried on spans. */
typedef struct
{
  const KvsQuery *query;
  const KvsTrace *trace;
  guint8 *classes;      /* whether each is accepted */
  gboolean needs_spans; /* a span's class does not decide alone, so block totals are no use */
} KvsMatcher;

void kvs_matcher_init (KvsMatcher *matcher, const KvsQuery *query);
void kvs_matcher_clear (KvsMatcher *matcher);

/* These leave the range and the lanes to the caller. */

gboolean kvs_matcher_accepts_values (const KvsMatcher *matcher, const KvsLane *lane, guint32 index);

/* A span of the query's report. */
static inline gboolean
kvs_matcher_accepts_span (const KvsMatcher *matcher, const KvsLane *lane, const KvsTrack *track,
                          guint32 index)
{
  return matcher->classes[track->classes[index]] &&
         (!matcher->needs_spans || kvs_matcher_accepts_values (matcher, lane, index));
}

gboolean kvs_matcher_accepts_exit (const KvsMatcher *matcher, const KvsLane *lane, guint32 index);
/* Whether an exit of at least @duration in the block of @index may be accepted. */
gboolean kvs_matcher_may_accept_block (const KvsMatcher *matcher, const KvsTrack *exits,
                                       guint32 index, guint64 duration);

typedef struct
{
  guint32 first;
  guint32 end;
} KvsIndexRange;

/* The spans of @track, one of @lane's, in the query's range; none if the query leaves out the lane.
 */
KvsIndexRange kvs_query_get_range (const KvsQuery *query, guint lane, const KvsTrack *track);

/* The exit in which a span of @report begins, or else the next one that it overlaps. */
gboolean kvs_lane_find_holder (const KvsTrace *trace, const KvsLane *lane, guint report,
                               guint32 index, guint32 *exit_index);
guint64 kvs_lane_get_pc (const KvsTrace *trace, const KvsLane *lane, guint report, guint32 index);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsMatcher, kvs_matcher_clear)
