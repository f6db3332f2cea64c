#pragma once

#include "load/pairing.h"

/* Turns the KVS_TOKEN_RUN tokens of one CPU into its track of tasks. */
typedef struct
{
  const KvsPairingSetup *setup;
  gint32 cpu;
  KvsTrackBuilder *track;
  gint64 since; /* When the current task began to run, or G_MAXINT64 before the first switch. */
  guint64 tid;
  gboolean is_out_of_memory;
} KvsCpuTasks;

KvsCpuTasks *kvs_cpu_tasks_new (const KvsPairingSetup *setup, gint32 cpu);
void kvs_cpu_tasks_free (KvsCpuTasks *tasks);

void kvs_cpu_tasks_add_tokens (KvsCpuTasks *tasks, KvsClassCache *classes, const KvsToken *tokens,
                               guint count);
/* The last task runs until the recording's @end. */
void kvs_cpu_tasks_finish (KvsCpuTasks *tasks, KvsClassCache *classes, gint64 end);
