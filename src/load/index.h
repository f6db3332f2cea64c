#pragma once

#include "input/reader.h"
#include "load/runs.h"

/* Sorts records into runs of steps, by thread. Each worker has its own share, so nothing is locked.
 */
typedef struct _KvsIndex KvsIndex;

/* Keeps only the steps that spans starting in [from, to) need. */
KvsIndex *kvs_index_new (const KvsRules *rules, gboolean big_endian, gint64 from, gint64 to);
void kvs_index_free (KvsIndex *index);

/* A KvsBatchFunc, with the index as its data. */
gboolean kvs_index_add_batch (guint worker, const KvsBatch *batch, gpointer user_data,
                              GError **error);

/* Joins the workers' shares. The KvsThreads belong to the index. */
GPtrArray *kvs_index_finish (KvsIndex *index);

/* The records that were too short for their format. */
guint64 kvs_index_get_n_malformed (const KvsIndex *index);
gboolean kvs_index_buffer_has_steps (const KvsIndex *index, guint buffer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsIndex, kvs_index_free)
