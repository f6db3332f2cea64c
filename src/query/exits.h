#pragma once

#include "query/query.h"

/* Questions about single exits. With another report than the exits, a query selects the exits that
 * hold one of its spans. */

typedef struct
{
  gint64 start;
  guint64 duration;
  gint32 cpu;
  guint64 pc; /* or KVS_ABSENT */
  const KvsTerm *reason;
  const KvsTerm *detail; /* may be NULL */
  gboolean is_timed;
  gboolean is_doubtful;
  guint64 parts[KVS_N_PARTS]; /* where the trace has_part */
} KvsExit;

void kvs_trace_get_exit (const KvsTrace *trace, KvsExitRef ref, KvsExit *exit);

/* The exit of @lane that covers @time, or else the longest within @tolerance of it. */
gboolean kvs_trace_find_exit (const KvsTrace *trace, guint lane, gint64 time, guint64 tolerance,
                              KvsExitRef *found);

/* The query's next or previous exit after @current, in the order of time and lane. Without @current
 * it is the first or the last in the range. It may read many exits. */
gboolean kvs_query_step (const KvsQuery *query, const KvsExitRef *current, gboolean forward,
                         KvsJob *job, KvsExitRef *found);

/* One row per exit: the @count longest, longest first. */
KvsTable *kvs_query_slowest (const KvsQuery *query, guint count, KvsJob *job, GError **error);

typedef gboolean (*KvsTableFunc) (const KvsTable *table, gpointer user_data, GError **error);

/* One row per exit in time order, unpaired ones too, handed over in pieces; at least one. */
gboolean kvs_query_exits (const KvsQuery *query, KvsTableFunc func, gpointer user_data, KvsJob *job,
                          GError **error);
