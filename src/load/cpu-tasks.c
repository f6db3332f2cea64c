#include "load/cpu-tasks.h"

KvsCpuTasks *
kvs_cpu_tasks_new (const KvsPairingSetup *setup, gint32 cpu)
{
  KvsCpuTasks *tasks = g_new (KvsCpuTasks, 1);

  *tasks = (KvsCpuTasks){
    .setup = setup,
    .cpu = cpu,
    .track = kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_TASKS].flags),
    .handlers = kvs_track_builder_new (kvs_builtin_kinds[KVS_KIND_GUEST_HANDLERS].flags),
    .since = G_MAXINT64,
  };
  return tasks;
}

void
kvs_cpu_tasks_free (KvsCpuTasks *tasks)
{
  kvs_track_builder_free (tasks->track);
  kvs_track_builder_free (tasks->handlers);
  g_free (tasks);
}

/* Without a @key, it is a span of the current task. */
static void
add_span (KvsCpuTasks *tasks, KvsTrackBuilder *track, KvsRange range, KvsClassCache *classes,
          const KvsClassKey *key)
{
  const KvsPairingSetup *setup = tasks->setup;

  /* Before the range, switches are missing. */
  if (range.to <= range.from || range.to < setup->range.from ||
      (setup->losses && kvs_losses_touch_cpu (setup->losses, tasks->cpu, range.from, range.to)))
    return;
  tasks->is_out_of_memory |= !kvs_track_builder_append (
      track, (KvsSpan){ .start = range.from,
                        .end = range.from + MIN (range.to - range.from, (gint64) KVS_MAX_DURATION),
                        .class_id = key ? kvs_class_cache_get (classes, key).id
                                        : kvs_class_table_intern_task (classes->table, tasks->tid),
                        .cpu = tasks->cpu });
}

static void
end_task (KvsCpuTasks *tasks, KvsClassCache *classes, gint64 time)
{
  add_span (tasks, tasks->track, (KvsRange){ .from = tasks->since, .to = time }, classes, NULL);
}

/* The innermost handler has the CPU, so each entry and exit ends a span of it. */
static void
follow_handlers (KvsCpuTasks *tasks, KvsClassCache *classes, const KvsToken *token)
{
  KvsClassKey key = KVS_CLASS_KEY_INIT;

  if (tasks->depth > 0)
    {
      key.handler = kvs_pack_handler (tasks->open_handlers[tasks->depth - 1]);
      add_span (tasks, tasks->handlers,
                (KvsRange){ .from = tasks->handler_since, .to = token->time }, classes, &key);
    }
  tasks->handler_since = token->time;
  if (token->role == KVS_TOKEN_RUN)
    tasks->depth = 0;
  else if (token->role == KVS_ROLE_HANDLER_EXIT)
    tasks->depth -= tasks->depth > 0;
  else if (tasks->depth < KVS_MAX_HANDLER_DEPTH)
    tasks->open_handlers[tasks->depth++] = kvs_token_get_key (token);
}

void
kvs_cpu_tasks_add_tokens (KvsCpuTasks *tasks, KvsClassCache *classes, KvsSlice *slice)
{
  for (KvsToken token; kvs_slice_next (slice, &token);)
    {
      if (token.role != KVS_TOKEN_RUN || tasks->depth > 0)
        follow_handlers (tasks, classes, &token);
      if (token.role != KVS_TOKEN_RUN)
        continue;
      end_task (tasks, classes, token.time);
      tasks->since = token.time;
      tasks->tid = kvs_token_get_thread (&token);
    }
}

gboolean
kvs_cpu_tasks_seal (KvsCpuTasks *tasks, const guint32 *new_class_ids)
{
  return kvs_track_builder_seal (tasks->track, new_class_ids) &&
         kvs_track_builder_seal (tasks->handlers, new_class_ids);
}

void
kvs_cpu_tasks_finish (KvsCpuTasks *tasks, KvsClassCache *classes, gint64 end)
{
  end_task (tasks, classes, end);
}
