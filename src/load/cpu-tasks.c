#include "load/cpu-tasks.h"

KvsCpuTasks *
kvs_cpu_tasks_new (const KvsPairingSetup *setup, gint32 cpu)
{
  KvsCpuTasks *tasks = g_new (KvsCpuTasks, 1);

  *tasks = (KvsCpuTasks){
    .setup = setup,
    .cpu = cpu,
    .track = kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_TASKS].flags),
    .since = G_MAXINT64,
  };
  return tasks;
}

void
kvs_cpu_tasks_free (KvsCpuTasks *tasks)
{
  kvs_track_builder_free (tasks->track);
  g_free (tasks);
}

static void
end_task (KvsCpuTasks *tasks, KvsClassCache *classes, gint64 time)
{
  const KvsPairingSetup *setup = tasks->setup;
  KvsClassKey key = KVS_CLASS_KEY_INIT;

  /* Before the range, switches are missing. */
  if (time <= tasks->since || time < setup->range.from ||
      (setup->losses && kvs_losses_touch_cpu (setup->losses, tasks->cpu, tasks->since, time)))
    return;
  kvs_class_key_set_detail (&key, (KvsKey){ .value = tasks->tid, .kind = KVS_KEY_TASK });
  tasks->is_out_of_memory |= !kvs_track_builder_append (
      tasks->track,
      (KvsSpan){ .start = tasks->since,
                 .end = tasks->since + MIN (time - tasks->since, (gint64) KVS_MAX_DURATION),
                 .class_id = kvs_class_cache_get (classes, &key).id,
                 .cpu = tasks->cpu });
}

void
kvs_cpu_tasks_add_tokens (KvsCpuTasks *tasks, KvsClassCache *classes, const KvsToken *tokens,
                          guint count)
{
  for (const KvsToken *token = tokens; token < tokens + count; token++)
    {
      end_task (tasks, classes, token->time);
      tasks->since = token->time;
      tasks->tid = token->value;
    }
}

void
kvs_cpu_tasks_finish (KvsCpuTasks *tasks, KvsClassCache *classes, gint64 end)
{
  end_task (tasks, classes, end);
}
