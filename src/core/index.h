#pragma once

#include "core/steps.h"
#include "input/reader.h"

/* Sorts records into runs of steps, by thread. Each worker has its own share, so nothing is locked.
 */
typedef struct _KvsIndex KvsIndex;

typedef struct
{
  gint32 tid;                     /* as in a KvsRecord */
  gint32 host_cpu;                /* for the KVS_STEP_RUN steps of a CPU; otherwise KVS_UNKNOWN */
  GArray *runs;                   /* KvsRun */
  gsize n_spans[KVS_MAX_REPORTS]; /* at most */
  gsize n_switches;               /* of a CPU */
  gboolean has_own_steps;         /* and not only the scheduler's */
  guint64 exit_vcpu;              /* the id that its exits give, or KVS_ABSENT */
  guint64 hinted_vcpu;
  guint64 hinted_pid;
  gint64 comm_time;
  char comm[KVS_COMM_SIZE + 1];
} KvsThread;

/* Keeps only the steps that spans starting in [from, to) need. */
KvsIndex *kvs_index_new (const KvsRules *rules, gboolean big_endian, gint64 from, gint64 to);
void kvs_index_free (KvsIndex *index);

/* A KvsBatchFunc, with the index as its data. */
gboolean kvs_index_add_batch (guint worker, const KvsBatch *batch, gpointer user_data,
                              GError **error);

/* Joins the workers' shares. The KvsThreads belong to the index. */
GPtrArray *kvs_index_finish (KvsIndex *index);
/* Gives the memory of a thread's steps back, once they are paired. */
void kvs_thread_release_steps (KvsThread *thread);

/* The records that were too short for their format. */
guint64 kvs_index_get_n_malformed (const KvsIndex *index);
gboolean kvs_index_buffer_has_steps (const KvsIndex *index, guint buffer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsIndex, kvs_index_free)
