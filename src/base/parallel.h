#pragma once

#include "base/job.h"

#define KVS_MAX_WORKERS 16

/* Does one item. @worker, below kvs_worker_count (), selects scratch that no other thread uses. */
typedef gboolean (*KvsWorkFunc) (guint worker, gsize item, gpointer user_data, GError **error);

guint kvs_worker_count (void);

/* Does items 0 to @n_items - 1 on all processors, the caller's included. The first failure, or
 * cancellation, stops the rest. */
gboolean kvs_parallel_for (gsize n_items, KvsWorkFunc func, gpointer user_data, KvsJob *job,
                           GError **error);
