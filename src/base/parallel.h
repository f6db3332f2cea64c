#pragma once

#include "base/job.h"

#define KVS_MAX_WORKERS 16

/* Does one item. @worker, below kvs_worker_count (), selects scratch that no other thread uses. */
typedef gboolean (*KvsWorkFunc) (guint worker, gsize item, gpointer user_data, GError **error);

guint kvs_worker_count (void);

/* Does items 0 to @n_items - 1 on all processors, the caller's included. The first failure, or
 * cancellation, stops the rest. Several threads may call it at once, and so may @func. Items need
 * not overlap in time, so one must never wait for another to begin. */
gboolean kvs_parallel_for (gsize n_items, KvsWorkFunc func, gpointer user_data, KvsJob *job,
                           GError **error);

/* Lets workers through a short section in the order of their turns. They do not sleep for it at
 * first, since waking takes longer than the section. Initialize it with zeros. */
typedef struct
{
  _Atomic guint n_taken;
  _Atomic guint n_done;
} KvsTurns;

/* Every turn must be waited for and passed. */
guint kvs_turns_take (KvsTurns *turns);
void kvs_turns_wait (const KvsTurns *turns, guint turn);
void kvs_turns_pass (KvsTurns *turns);
