#pragma once

#include "load/pairing.h"

/* A softirq, a device's handler within it, and room for an NMI or the like. */
#define KVS_MAX_HANDLER_DEPTH 4

/* Turns the tokens of one CPU into its track of tasks, and for a guest also that of handlers. */
typedef struct
{
  const KvsPairingSetup *setup;
  gint32 cpu;
  KvsTrackBuilder *track;
  gint64 since; /* When the current task began to run, or G_MAXINT64 before the first switch. */
  guint64 tid;
  KvsTrackBuilder *handlers;
  KvsKey open_handlers[KVS_MAX_HANDLER_DEPTH];
  guint depth;
  gint64 handler_since;
  gboolean is_out_of_memory;
} KvsCpuTasks;

KvsCpuTasks *kvs_cpu_tasks_new (const KvsPairingSetup *setup, gint32 cpu);
void kvs_cpu_tasks_free (KvsCpuTasks *tasks);

void kvs_cpu_tasks_add_tokens (KvsCpuTasks *tasks, KvsClassCache *classes, KvsSlice *slice);
gboolean kvs_cpu_tasks_seal (KvsCpuTasks *tasks, const guint32 *new_class_ids);
/* The last task runs until the recording's @end. */
void kvs_cpu_tasks_finish (KvsCpuTasks *tasks, KvsClassCache *classes, gint64 end);
