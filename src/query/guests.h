#pragma once

#include "query/query.h"

/* What a guest was doing at a span's start, and where the time of its tasks went. */

typedef enum
{
  KVS_MODE_UNKNOWN,
  KVS_MODE_KERNEL,
  KVS_MODE_USER,
} KvsMode;

/* The term of the task that the guest had on a vCPU, or 0 where its trace does not cover @time. */
guint32 kvs_trace_get_guest_task (const KvsTrace *trace, guint owner, gint64 time);

/* The thread id of such a term in its guest. */
static inline gint32
kvs_guest_task_get_tid (const KvsTerm *task)
{
  return task->key.kind == KVS_KEY_GUEST_TASK ? (gint32) (guint32) task->key.value : KVS_UNKNOWN;
}

/* No event tells the mode, so this goes by the address @pc at which the guest was at @time. */
KvsMode kvs_query_get_mode (const KvsQuery *query, guint owner, gint64 time, guint64 pc);
/* "kernel", "user" or "". */
const char *kvs_mode_get_name (KvsMode mode);

/* The symbol of an address of a vCPU, or NULL. With KVS_NO_OWNER it is that of all the query's
 * vCPUs, which they have only if they share their symbols. */
char *kvs_query_get_symbol (const KvsQuery *query, guint owner, guint64 pc);

/* Finds the guest's handler that an interrupt went on to. */
gboolean kvs_trace_find_guest_handler (const KvsTrace *trace, KvsSpanRef interrupt,
                                       KvsSpanRef *handler);

/* Where one guest task's time went. The times are cut to the query's range, and the count is of
 * what starts in it. All but @guest is about the timed exits that are not idle and pass the filter.
 */
typedef struct
{
  guint32 task; /* A term, or 0 for the time that the guests' traces do not cover. */
  guint64 count;
  guint64 guest;
  guint64 exit;
  guint64 preempted;
  guint32 top_reason; /* The term that has most of @exit, or 0. */
  guint64 max;
  KvsSpanRef longest; /* It is set unless @max is 0. */
} KvsTaskBudget;

/* Returns a KvsTaskBudget for each task that has something in the range. It reads every exit. */
GArray *kvs_query_guest_tasks (const KvsQuery *query, KvsJob *job, GError **error);
