#pragma once

#include "query/query.h"

/* Questions about single spans. They list those of kvs_query_get_listed_kind (): for some kinds,
 * that is the exits which hold one of the query's spans. */

/* All that the model knows about one span. */
typedef struct
{
  gint64 start;
  guint64 duration;
  gint32 cpu;
  guint64 pc; /* It may be KVS_ABSENT. */
  const KvsClass *class;
  const KvsTerm *reason; /* It is the blank term outside an exit. */
  const KvsTerm *detail; /* These three may be NULL. */
  const KvsTerm *ending;
  const KvsTerm *handler;
  const KvsTerm *sender; /* Only an interrupt has these two, and its route may be NULL. */
  const KvsTerm *route;
  const KvsTerm *guest_task; /* NULL where no guest's trace tells. */
  gint32 level;              /* A KvsLevel, or KVS_UNKNOWN. */
  gboolean is_timed;
  /* How the span's time divides. The trace and the span tell which of these mean something. */
  guint64 parts[KVS_N_PARTS];
  gboolean has_part[KVS_N_PARTS];
  /* During an interrupt or a guest task, the vCPU may also be in the guest, or where the trace does
   * not say. These two, the parts of an exit and KVS_PART_POLL add up to the duration. */
  guint64 guest;
  guint64 unknown;
} KvsSpanDetails;

void kvs_trace_get_details (const KvsTrace *trace, KvsSpanRef ref, KvsSpanDetails *details);
/* The same without the division of its time, which is what takes long. */
void kvs_trace_get_brief_details (const KvsTrace *trace, KvsSpanRef ref, KvsSpanDetails *details);
/* The name of the span's own term: its handler, or else its reason, or else its detail. */
const char *kvs_class_get_name (const KvsClass *class, const KvsTrace *trace);

/* Finds the vCPU that the thread was at @time. FALSE if it never was one. */
gboolean kvs_trace_find_vcpu (const KvsTrace *trace, gint32 tid, gint64 time, guint *owner);
/* Finds the exit in which the thread logged an event at @time. Its entry counts, and one that was
 * not timed lasts until the next. */
gboolean kvs_trace_find_exit_of_event (const KvsTrace *trace, gint32 tid, gint64 time,
                                       KvsSpanRef *exit);

/* Finds the span of a track that covers @time, or else the longest within @tolerance of it. */
gboolean kvs_trace_find_span (const KvsTrace *trace, KvsTrackRef ref, gint64 time,
                              guint64 tolerance, KvsSpanRef *found);

/* Finds the query's next or previous span after @current, in the order of time and owner. Without
 * @current it is the first or the last in the range. It may read many spans. */
gboolean kvs_query_step (const KvsQuery *query, const KvsSpanRef *current, gboolean forward,
                         KvsJob *job, KvsSpanRef *found);

/* Returns a KvsSpanRef for each of the @count longest, longest first. */
GArray *kvs_query_slowest (const KvsQuery *query, guint count, KvsJob *job, GError **error);

/* Yields all the query's spans in time order, unpaired ones too. @query must outlive it. */
typedef struct _KvsSpanIter KvsSpanIter;

KvsSpanIter *kvs_span_iter_new (const KvsQuery *query, GError **error);
void kvs_span_iter_free (KvsSpanIter *iter);
gboolean kvs_span_iter_next (KvsSpanIter *iter, KvsSpanRef *ref);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSpanIter, kvs_span_iter_free)
