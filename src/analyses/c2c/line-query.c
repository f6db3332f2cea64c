#include "analyses/c2c/line-query.h"

#include "base/limits.h"

static GArray *
copy_list (GArray *list)
{
  return list ? g_array_copy (list) : NULL;
}

KvsLineQuery *
kvs_line_query_new (KvsMemory *memory, KvsSymbols *symbols)
{
  return kvs_line_query_copy (&(KvsLineQuery){
      .memory = memory,
      .symbols = symbols,
      .from = G_MININT64,
      .to = G_MAXINT64,
      .metric = kvs_memory_get_default_metric (memory),
  });
}

KvsLineQuery *
kvs_line_query_copy (const KvsLineQuery *query)
{
  KvsLineQuery *copy = g_memdup2 (query, sizeof *query);

  kvs_memory_ref (copy->memory);
  kvs_symbols_ref (copy->symbols);
  copy->tids = copy_list (query->tids);
  copy->pids = copy_list (query->pids);
  copy->cpus = copy_list (query->cpus);
  return copy;
}

void
kvs_line_query_free (KvsLineQuery *query)
{
  g_clear_pointer (&query->tids, g_array_unref);
  g_clear_pointer (&query->pids, g_array_unref);
  g_clear_pointer (&query->cpus, g_array_unref);
  kvs_symbols_unref (query->symbols);
  kvs_memory_unref (query->memory);
  g_free (query);
}

void
kvs_line_query_set_scope (KvsLineQuery *query, const KvsQuery *scope)
{
  query->from = scope->from;
  query->to = scope->to;
  query->pids = copy_list (scope->pids);
  query->cpus = copy_list (scope->cpus);
  if (!scope->vcpus && !scope->owners)
    {
      query->tids = copy_list (scope->tids);
      return;
    }
  query->tids = g_array_new (FALSE, FALSE, sizeof (gint32));
  for (guint lane = 0; lane < kvs_trace_count_vcpus (scope->trace); lane++)
    if (kvs_query_has_owner (scope, lane))
      g_array_append_val (query->tids, kvs_trace_get_owner (scope->trace, lane)->tid);
}

static gboolean
list_admits (const GArray *list, gint32 value)
{
  for (guint i = 0; list && i < list->len; i++)
    if (g_array_index (list, gint32, i) == value)
      return TRUE;
  return !list;
}

gboolean
kvs_line_query_visit (const KvsLineQuery *query, const KvsSampleVisitor *visitor, gpointer data,
                      KvsJob *job, GError **error)
{
  const KvsMemory *memory = query->memory;
  gboolean is_filtered = query->tids || query->pids || query->cpus || visitor->line != KVS_NO_LINE;
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint8 *takes_thread = g_malloc (memory->n_threads);
  guint8 takes_cpu[1 + KVS_MAX_CPUS]; /* from KVS_UNKNOWN on */

  for (guint32 i = 0; i < memory->n_threads; i++)
    takes_thread[i] = list_admits (query->tids, memory->threads[i].tid) &&
                      list_admits (query->pids, memory->threads[i].pid);
  for (gint32 cpu = KVS_UNKNOWN; cpu < KVS_MAX_CPUS; cpu++)
    takes_cpu[cpu + 1] = list_admits (query->cpus, cpu);

  for (guint index = 0; index < memory->n_blocks; index++)
    {
      const KvsSampleBlock *block = &memory->blocks[index];

      if (!block->n_samples || block->last_time < query->from || block->first_time >= query->to)
        continue;
      if (!kvs_job_check (job, error))
        return FALSE;
      if (visitor->add_block && !is_filtered && block->first_time >= query->from &&
          block->last_time < query->to)
        {
          visitor->add_block (data, block);
          continue;
        }

      guint32 *indexes = &g_array_index (g_array_set_size (chosen, block->n_samples), guint32, 0);
      guint32 n_indexes = 0;

      for (guint32 i = 0; i < block->n_samples; i++)
        if ((visitor->line == KVS_NO_LINE || block->lines[i] == visitor->line) &&
            block->times[i] >= query->from && block->times[i] < query->to &&
            takes_thread[block->threads[i]] && takes_cpu[block->cpus[i] + 1])
          indexes[n_indexes++] = i;
      visitor->add_samples (data, block, indexes, n_indexes);
    }
  return TRUE;
}
