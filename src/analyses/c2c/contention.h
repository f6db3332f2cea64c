#pragma once

#include "analyses/c2c/memory.h"

/* When each thread's contended loads happened: what a timeline draws. It never changes. */
typedef struct _KvsContention KvsContention;

/* Those on @line, or with KVS_NO_LINE on any. */
KvsContention *kvs_contention_new (const KvsMemory *memory, KvsMetric metric, guint32 line);
/* The same, but a reference to @old, which may be NULL, if that came from the same trace with the
 * same line size and arguments. */
KvsContention *kvs_contention_renew (KvsContention *old, const KvsMemory *memory, KvsMetric metric,
                                     guint32 line);
KvsContention *kvs_contention_ref (KvsContention *contention);
void kvs_contention_unref (KvsContention *contention);

/* Of one thread in [from, to), by binary search. */
guint64 kvs_contention_count (const KvsContention *contention, guint32 thread, gint64 from,
                              gint64 to);
/* Adds to @counts those in each of @n_parts equal parts of [from, to). */
void kvs_contention_spread (const KvsContention *contention, guint32 thread, gint64 from, gint64 to,
                            guint n_parts, guint64 *counts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsContention, kvs_contention_unref)
