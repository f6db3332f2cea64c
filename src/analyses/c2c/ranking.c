#include "analyses/c2c/ranking.h"

#include "analyses/c2c/columns.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>

/* perf hides a line that has less than 1 / SHOWN_PARTS of the metric's total. */
#define SHOWN_PARTS 1000

static const KvsMemColumn columns[] = {
  KVS_MEM_COLUMN ("address", N_ ("Line"), KVS_COLUMN_ADDRESS),
  KVS_MEM_COLUMN ("share_pct", N_ ("Share"), KVS_COLUMN_PERCENT),
  KVS_MEM_COLUMN ("hitm", N_ ("HITM"), KVS_COLUMN_COUNT, .counted = KVS_MEM_MASK_HITM,
                  .shown_with = KVS_MEM_MASK_HITM),
  KVS_MEM_COLUMN ("local_hitm", N_ ("Local"), KVS_COLUMN_COUNT, .counted = KVS_MEM_MASK_LOCAL_HITM,
                  .shown_with = KVS_MEM_MASK_HITM),
  KVS_MEM_COLUMN ("remote_hitm", N_ ("Remote"), KVS_COLUMN_COUNT, .counted = KVS_MEM_REMOTE_HITM,
                  .shown_with = KVS_MEM_MASK_HITM),
  KVS_MEM_COLUMN ("peer", N_ ("Peer"), KVS_COLUMN_COUNT, .counted = KVS_MEM_MASK_PEER,
                  .shown_with = KVS_MEM_MASK_PEER),
  KVS_MEM_COLUMN ("loads", N_ ("Loads"), KVS_COLUMN_COUNT, .counted = KVS_MEM_MASK_LOADS_BY_LEVEL),
  KVS_MEM_COLUMN ("stores", N_ ("Stores"), KVS_COLUMN_COUNT, .counted = KVS_MEM_STORE),
  KVS_MEM_COLUMN ("locked", N_ ("Locked"), KVS_COLUMN_COUNT, .counted = KVS_MEM_LOCKED),
  KVS_MEM_COLUMN ("symbol", N_ ("Data"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("object", N_ ("Object"), KVS_COLUMN_TEXT),
  KVS_MEM_COLUMN ("pid", N_ ("Process"), KVS_COLUMN_ID),
  KVS_MEM_COLUMN ("fill_buffer", N_ ("Fill Buffer"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_FILL_BUFFER, .shown_with = KVS_MEM_FILL_BUFFER),
  KVS_MEM_COLUMN ("l1", N_ ("L1"), KVS_COLUMN_COUNT, .counted = KVS_MEM_L1),
  KVS_MEM_COLUMN ("l2", N_ ("L2"), KVS_COLUMN_COUNT, .counted = KVS_MEM_L2),
  KVS_MEM_COLUMN ("llc", N_ ("LLC"), KVS_COLUMN_COUNT, .counted = KVS_MEM_LLC),
  KVS_MEM_COLUMN ("remote_hit", N_ ("Remote Hit"), KVS_COLUMN_COUNT, .counted = KVS_MEM_REMOTE_HIT,
                  .shown_with = KVS_MEM_REMOTE_HIT),
  KVS_MEM_COLUMN ("local_dram", N_ ("Local DRAM"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_MASK_LOCAL_DRAM, .shown_with = KVS_MEM_MASK_LOCAL_DRAM),
  KVS_MEM_COLUMN ("remote_dram", N_ ("Remote DRAM"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_MASK_REMOTE_DRAM, .shown_with = KVS_MEM_MASK_REMOTE_DRAM),
  KVS_MEM_COLUMN ("local_peer", N_ ("Local Peer"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_MASK_LOCAL_PEER, .shown_with = KVS_MEM_MASK_PEER),
  KVS_MEM_COLUMN ("remote_peer", N_ ("Remote Peer"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_REMOTE_PEER, .shown_with = KVS_MEM_MASK_PEER),
  KVS_MEM_COLUMN ("store_l1_hit", N_ ("Store L1 Hit"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_STORE_L1_HIT),
  KVS_MEM_COLUMN ("store_l1_miss", N_ ("Store L1 Miss"), KVS_COLUMN_COUNT,
                  .counted = KVS_MEM_STORE_L1_MISS, .shown_with = KVS_MEM_STORE_L1_MISS),
  KVS_MEM_COLUMN ("store_no_level", N_ ("Store, No Level"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_STORE_NO_LEVEL),
  KVS_MEM_COLUMN ("records", N_ ("Records"), KVS_COLUMN_COUNT,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY, .counted = KVS_MEM_MASK_RECORDS),
  KVS_MEM_COLUMN ("node", N_ ("Memory Node"), KVS_COLUMN_ID,
                  .column.flags = KVS_COLUMN_EXPORT_ONLY),
  KVS_MEM_COLUMN ("mode", N_ ("Mode"), KVS_COLUMN_TEXT, .column.flags = KVS_COLUMN_EXPORT_ONLY),
  { .column.name = NULL },
};

/* This is also the data of each row of the table. */
typedef struct
{
  guint32 line;
  guint64 count; /* of the metric */
} RankedLine;

typedef struct
{
  KvsMemCounts *totals;
  KvsMemCounts *lines;
  guint32 n_lines; /* that are counted */
} Counters;

static void
count_samples (gpointer data, const KvsSampleBlock *block, const guint32 *indexes,
               guint32 n_indexes)
{
  const Counters *counters = data;

  for (guint32 i = 0; i < n_indexes; i++)
    {
      guint32 line = block->lines[indexes[i]];

      kvs_mem_counts_add (counters->totals, block->flags[indexes[i]], 1);
      if (line < counters->n_lines)
        kvs_mem_counts_add (&counters->lines[line], block->flags[indexes[i]], 1);
    }
}

static void
count_block (gpointer data, const KvsSampleBlock *block)
{
  const Counters *counters = data;

  kvs_mem_counts_merge (counters->totals, &block->totals);
  for (const KvsSampleGroup *group = block->groups;
       group && group < block->groups + block->n_groups; group++)
    kvs_mem_counts_add (&counters->lines[group->line], group->flags, group->n_samples);
}

static int
compare_ranks (gconstpointer a, gconstpointer b, gpointer data)
{
  const RankedLine *left = a, *right = b;
  const KvsCacheLine *lines = data;

  if (left->count != right->count)
    return left->count > right->count ? -1 : 1;
  if (lines[left->line].address != lines[right->line].address)
    return lines[left->line].address < lines[right->line].address ? -1 : 1;
  return (lines[left->line].pid > lines[right->line].pid) -
         (lines[left->line].pid < lines[right->line].pid);
}

static GArray *
rank_lines (KvsRanking *ranking, const KvsLineQuery *query, const Counters *counters)
{
  GArray *shown = g_array_new (FALSE, FALSE, sizeof (RankedLine));
  KvsMemFlags metric = kvs_metric_get_mask (query->metric);
  guint64 total = kvs_mem_counts_sum (&ranking->totals, metric);

  for (guint32 line = 0; line < counters->n_lines; line++)
    {
      const KvsMemCounts *counts = &counters->lines[line];
      RankedLine ranked = { .line = line, .count = kvs_mem_counts_sum (counts, metric) };

      if (kvs_mem_counts_sum (counts, KVS_MEM_MASK_CONTENDED))
        {
          ranking->n_shared_lines++;
          kvs_mem_counts_merge (&ranking->shared_totals, counts);
        }
      ranking->n_contended_lines += ranked.count > 0;
      if (query->show_all ? kvs_mem_counts_sum (counts, KVS_MEM_MASK_SAMPLE) > 0
                          : ranked.count && ranked.count * SHOWN_PARTS >= total)
        g_array_append_val (shown, ranked);
    }
  g_array_sort_with_data (shown, compare_ranks, query->memory->lines);
  return shown;
}

static const char *
name_mode (guint cpu_mode)
{
  static const char *const names[] = {
    [PERF_RECORD_MISC_KERNEL] = "kernel",         [PERF_RECORD_MISC_USER] = "user",
    [PERF_RECORD_MISC_HYPERVISOR] = "hypervisor", [PERF_RECORD_MISC_GUEST_KERNEL] = "guest kernel",
    [PERF_RECORD_MISC_GUEST_USER] = "guest user",
  };

  return cpu_mode < G_N_ELEMENTS (names) ? names[cpu_mode] : NULL;
}

static void
add_row (const KvsRanking *ranking, const KvsLineQuery *query, const RankedLine *ranked,
         const KvsMemCounts *counts)
{
  KvsTable *table = ranking->lines;
  const KvsCacheLine *line = &query->memory->lines[ranked->line];
  g_auto (KvsLocation) location =
      kvs_symbols_find_line (query->symbols, query->memory, ranked->line, line->lowest_offset);

  *(RankedLine *) kvs_table_add_row (table) = *ranked;
  kvs_table_put_integer (table, (gint64) line->address);
  kvs_mem_table_put_percent (
      table, ranked->count,
      kvs_mem_counts_sum (&ranking->totals, kvs_metric_get_mask (query->metric)));
  kvs_mem_table_put_counts (table, columns, "hitm", counts);
  kvs_table_put_text (table, location.symbol);
  kvs_table_put_text (table, location.object);
  kvs_table_put_id (table, kvs_cache_line_get_pid (line));
  kvs_mem_table_put_counts (table, columns, "fill_buffer", counts);
  kvs_table_put_id (table, line->node);
  kvs_table_put_text (table, name_mode (line->cpu_mode));
}

KvsRanking *
kvs_ranking_new (const KvsLineQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (KvsRanking) ranking = g_new0 (KvsRanking, 1);
  guint32 n_lines = query->show_all ? query->memory->n_lines : query->memory->n_shared_lines;
  g_autofree KvsMemCounts *counts = g_new0 (KvsMemCounts, n_lines + 1);
  Counters counters = { .totals = &ranking->totals, .lines = counts, .n_lines = n_lines };
  KvsSampleVisitor visitor = { .add_samples = count_samples,
                               .add_block = query->show_all ? NULL : count_block,
                               .line = KVS_NO_LINE };

  ranking->metric = query->metric;
  ranking->line_size = query->memory->line_size;
  ranking->lines = kvs_mem_table_new (columns, &query->memory->totals, sizeof (RankedLine));
  if (!kvs_line_query_visit (query, &visitor, &counters, job, error))
    return NULL;

  g_autoptr (GArray) shown = rank_lines (ranking, query, &counters);

  for (guint i = 0; i < shown->len; i++)
    {
      const RankedLine *ranked = &g_array_index (shown, RankedLine, i);

      if (!kvs_job_check (job, error))
        return NULL;
      add_row (ranking, query, ranked, &counts[ranked->line]);
    }
  return g_steal_pointer (&ranking);
}

void
kvs_ranking_free (KvsRanking *ranking)
{
  kvs_table_unref (ranking->lines);
  g_free (ranking);
}

guint32
kvs_ranking_get_line (const KvsTable *lines, guint row)
{
  return ((const RankedLine *) kvs_table_get_row_data (lines, row))->line;
}

int
kvs_ranking_find_row (const KvsTable *lines, guint32 line)
{
  for (guint row = 0; lines && row < kvs_table_get_n_rows (lines); row++)
    if (kvs_ranking_get_line (lines, row) == line)
      return (int) row;
  return -1;
}
