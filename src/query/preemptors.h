#pragma once

#include "query/query.h"

/* These stand in place of a thread id. The first is time that the trace does not account for. */
#define KVS_PREEMPTOR_UNKNOWN KVS_UNKNOWN
#define KVS_PREEMPTOR_THROTTLED (-2)

/* A task that ran on the CPU that a vCPU was waiting for. */
typedef struct
{
  gint32 tid;    /* It is 0 for the idle task. */
  guint64 count; /* These three are about preemptions. */
  guint64 total;
  guint64 max;
  guint64 wakeup; /* For so long it ran while a vCPU that had been woken was waiting. */
} KvsPreemptor;

/* Returns a KvsPreemptor for each task, in no order. The waits are those within the spans that the
 * query lists. For one span, ask for its owner and for the range from its start to 1 after it. */
GArray *kvs_query_preemptors (const KvsQuery *query, KvsJob *job, GError **error);

/* The same for all of a vCPU's waits within @range. It is quick enough to ask for every span. */
GArray *kvs_trace_list_preemptors (const KvsTrace *trace, guint owner, KvsRange range);

/* The task's name, or a phrase such as "(throttled)". It is NULL where the trace has none. */
const char *kvs_preemptor_get_name (const KvsPreemptor *preemptor, const KvsTrace *trace);
