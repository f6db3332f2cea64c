#include "analyses/c2c/line-query.h"

#include "base/limits.h"

KvsLineQuery *
kvs_line_query_new (KvsMemory *memory, KvsSymbols *symbols)
{
  g_autoptr (KvsQuery) filter = kvs_query_new (memory->trace);

  return kvs_line_query_copy (&(KvsLineQuery){
      .memory = memory,
      .symbols = symbols,
      .filter = filter,
      .metric = kvs_memory_get_default_metric (memory),
  });
}

KvsLineQuery *
kvs_line_query_copy (const KvsLineQuery *query)
{
  KvsLineQuery *copy = g_memdup2 (query, sizeof *query);

  kvs_memory_ref (copy->memory);
  kvs_symbols_ref (copy->symbols);
  copy->filter = kvs_query_copy (query->filter);
  return copy;
}

void
kvs_line_query_free (KvsLineQuery *query)
{
  kvs_query_free (query->filter);
  kvs_symbols_unref (query->symbols);
  kvs_memory_unref (query->memory);
  g_free (query);
}

void
kvs_line_query_set_filter (KvsLineQuery *query, const KvsQuery *filter)
{
  KvsQuery *copy = kvs_query_copy (filter);

  kvs_query_free (query->filter);
  query->filter = copy;
}

/* The thread ids of the vCPUs that @filter chooses, or NULL if it does not choose by vCPU. */
static GHashTable *
find_vcpu_threads (const KvsQuery *filter)
{
  GHashTable *tids = filter->vcpus || filter->owners ? g_hash_table_new (NULL, NULL) : NULL;

  for (guint owner = 0; tids && owner < kvs_trace_count_vcpus (filter->trace); owner++)
    if (kvs_query_has_owner (filter, owner))
      g_hash_table_add (tids, GINT_TO_POINTER (kvs_trace_get_owner (filter->trace, owner)->tid));
  return tids;
}

/* Returns a flag for each of the memory's threads, which says whether the filter takes it. */
static guint8 *
match_threads (const KvsMemory *memory, const KvsQuery *filter)
{
  g_autoptr (GHashTable) vcpu_threads = find_vcpu_threads (filter);
  guint8 *matches = g_malloc (memory->n_threads);

  for (guint32 i = 0; i < memory->n_threads; i++)
    {
      const KvsMemoryThread *thread = &memory->threads[i];

      matches[i] =
          kvs_query_list_allows (filter->tids, thread->tid) &&
          kvs_query_list_allows (filter->pids, thread->pid) &&
          (!vcpu_threads || g_hash_table_contains (vcpu_threads, GINT_TO_POINTER (thread->tid)));
    }
  return matches;
}

gboolean
kvs_line_query_visit (const KvsLineQuery *query, const KvsSampleVisitor *visitor, gpointer data,
                      KvsJob *job, GError **error)
{
  const KvsMemory *memory = query->memory;
  const KvsQuery *filter = query->filter;
  const gboolean is_filtered = filter->owners || filter->vcpus || filter->tids || filter->pids ||
                               filter->cpus || visitor->line != KVS_NO_LINE;
  g_autoptr (GArray) chosen = g_array_new (FALSE, FALSE, sizeof (guint32));
  g_autofree guint8 *takes_thread = match_threads (memory, filter);
  guint8 takes_cpu[1 + KVS_MAX_CPUS]; /* by CPU + 1, so that KVS_UNKNOWN has an entry */

  for (gint32 cpu = KVS_UNKNOWN; cpu < KVS_MAX_CPUS; cpu++)
    takes_cpu[cpu + 1] = kvs_query_list_allows (filter->cpus, cpu);

  for (guint number = 0; number < memory->n_blocks; number++)
    {
      const KvsSampleBlock *block = &memory->blocks[number];

      if (!block->n_samples || block->last_time < filter->from || block->first_time >= filter->to)
        continue;
      if (!kvs_job_check (job, error))
        return FALSE;
      if (visitor->add_block && !is_filtered && block->first_time >= filter->from &&
          block->last_time < filter->to)
        {
          visitor->add_block (data, block);
          continue;
        }

      guint32 *indexes = &g_array_index (g_array_set_size (chosen, block->n_samples), guint32, 0);
      guint32 n_indexes = 0;

      for (guint32 i = 0; i < block->n_samples; i++)
        if ((visitor->line == KVS_NO_LINE || block->lines[i] == visitor->line) &&
            block->times[i] >= filter->from && block->times[i] < filter->to &&
            takes_thread[block->threads[i]] && takes_cpu[block->cpus[i] + 1])
          indexes[n_indexes++] = i;
      visitor->add_samples (data, block, indexes, n_indexes);
    }
  return TRUE;
}
