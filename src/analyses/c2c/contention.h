#pragma once

#include "analyses/c2c/memory.h"

/* The times of each thread's contended loads, which the timeline draws. It is immutable. */
typedef struct _KvsContention KvsContention;

/* Collects the loads on @line, or on all lines if it is KVS_NO_LINE. */
KvsContention *kvs_contention_new (const KvsMemory *memory, KvsMetric metric, guint32 line);
/* Returns a reference to @old if that has the same line size, metric and line, or else a new one.
 * @old is NULL or from the same trace. */
KvsContention *kvs_contention_renew (KvsContention *old, const KvsMemory *memory, KvsMetric metric,
                                     guint32 line);
KvsContention *kvs_contention_ref (KvsContention *contention);
void kvs_contention_unref (KvsContention *contention);

/* Counts one thread's loads in [from, to) by binary search. */
guint64 kvs_contention_count (const KvsContention *contention, guint32 thread, gint64 from,
                              gint64 to);
/* Divides [from, to) into @n_bins equal bins, and adds the thread's loads in each to @counts. */
void kvs_contention_count_bins (const KvsContention *contention, guint32 thread, gint64 from,
                                gint64 to, guint n_bins, guint64 *counts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsContention, kvs_contention_unref)
