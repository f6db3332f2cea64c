#pragma once

#include "query/query.h"

/* Which events a list is to hold. Every condition must hold. */
typedef struct
{
  /* Its range, lanes, ids and no_idle apply. Thread and process ids need not be a vCPU's. */
  KvsQuery *query;
  /* That of the query's trace. The ids choose among a guest's events by the vCPU that logged them.
   */
  KvsWorkspace *workspace;
  /* Also the scheduler's events in which another thread wakes one of the query's, or yields to it.
   */
  gboolean with_scheduler;
  GStrv names;  /* "kvm_exit", "kvm:kvm_exit", "sched_*"; NULL for all */
  char *where;  /* see expression.h; may be NULL */
  char *search; /* see search.h; may be NULL */
} KvsEventFilter;

/* Takes @query. Without @workspace, it lists only the query's trace. */
KvsEventFilter *kvs_event_filter_new (KvsQuery *query, KvsWorkspace *workspace);
/* From the exit to its entry or, where it is unpaired, up to the thread's next exit. */
KvsEventFilter *kvs_event_filter_new_for_exit (KvsTrace *trace, KvsSpanRef exit);
void kvs_event_filter_free (KvsEventFilter *filter);

/* A filter compiled for testing records. It leaves out what needs a child process: the expression
 * and the search. */
typedef struct _KvsEventMatcher KvsEventMatcher;

/* Fails where the trace has no event of a name, or none of the ids that the filter needs. */
KvsEventMatcher *kvs_event_matcher_new (const KvsEventFilter *filter, GError **error);
void kvs_event_matcher_free (KvsEventMatcher *matcher);

/* Whether an event's time alone decides. */
gboolean kvs_event_matcher_is_time_only (const KvsEventMatcher *matcher);
gboolean kvs_event_matcher_passes (const KvsEventMatcher *matcher, const KvsRecord *record);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsEventFilter, kvs_event_filter_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsEventMatcher, kvs_event_matcher_free)
