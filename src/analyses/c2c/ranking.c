#include "analyses/c2c/ranking.h"

#include "analyses/c2c/columns.h"

#include <glib/gi18n.h>
#include <linux/perf_event.h>

/* perf hides a line with less than one part in so many of the metric. */
#define SHOWN_PARTS 1000

static const KvsFactColumn columns[] = {
  { { "address", N_ ("Line"), KVS_COLUMN_ADDRESS } },
  { { "share_pct", N_ ("Share"), KVS_COLUMN_PERCENT } },
  { { "hitm", N_ ("HITM"), KVS_COLUMN_COUNT }, KVS_FACTS_HITM, KVS_FACTS_HITM },
  { { "local_hitm", N_ ("Local"), KVS_COLUMN_COUNT }, KVS_FACTS_LOCAL_HITM, KVS_FACTS_HITM },
  { { "remote_hitm", N_ ("Remote"), KVS_COLUMN_COUNT }, KVS_FACT_REMOTE_HITM, KVS_FACTS_HITM },
  { { "peer", N_ ("Peer"), KVS_COLUMN_COUNT }, KVS_FACTS_PEER, KVS_FACTS_PEER },
  { { "loads", N_ ("Loads"), KVS_COLUMN_COUNT }, KVS_FACTS_LOADS_BY_LEVEL },
  { { "stores", N_ ("Stores"), KVS_COLUMN_COUNT }, KVS_FACT_STORE },
  { { "locked", N_ ("Locked"), KVS_COLUMN_COUNT }, KVS_FACT_LOCKED },
  { { "symbol", N_ ("Data"), KVS_COLUMN_TEXT } },
  { { "object", N_ ("Object"), KVS_COLUMN_TEXT } },
  { { "pid", N_ ("Process"), KVS_COLUMN_ID } },
  { { "fill_buffer", N_ ("Fill Buffer"), KVS_COLUMN_COUNT },
    KVS_FACT_FILL_BUFFER,
    KVS_FACT_FILL_BUFFER },
  { { "l1", N_ ("L1"), KVS_COLUMN_COUNT }, KVS_FACT_L1 },
  { { "l2", N_ ("L2"), KVS_COLUMN_COUNT }, KVS_FACT_L2 },
  { { "llc", N_ ("LLC"), KVS_COLUMN_COUNT }, KVS_FACT_LLC },
  { { "remote_hit", N_ ("Remote Hit"), KVS_COLUMN_COUNT },
    KVS_FACT_REMOTE_HIT,
    KVS_FACT_REMOTE_HIT },
  { { "local_dram", N_ ("Local DRAM"), KVS_COLUMN_COUNT },
    KVS_FACTS_LOCAL_DRAM,
    KVS_FACTS_LOCAL_DRAM },
  { { "remote_dram", N_ ("Remote DRAM"), KVS_COLUMN_COUNT },
    KVS_FACTS_REMOTE_DRAM,
    KVS_FACTS_REMOTE_DRAM },
  { { "local_peer", N_ ("Local Peer"), KVS_COLUMN_COUNT }, KVS_FACTS_LOCAL_PEER, KVS_FACTS_PEER },
  { { "remote_peer", N_ ("Remote Peer"), KVS_COLUMN_COUNT }, KVS_FACT_REMOTE_PEER, KVS_FACTS_PEER },
  { { "store_l1_hit", N_ ("Store L1 Hit"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
    KVS_FACT_STORE_L1_HIT },
  { { "store_l1_miss", N_ ("Store L1 Miss"), KVS_COLUMN_COUNT },
    KVS_FACT_STORE_L1_MISS,
    KVS_FACT_STORE_L1_MISS },
  { { "store_no_level", N_ ("Store, No Level"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
    KVS_FACT_STORE_NO_LEVEL },
  { { "records", N_ ("Records"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY }, KVS_FACTS_RECORDS },
  { { "node", N_ ("Memory Node"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY } },
  { { "mode", N_ ("Mode"), KVS_COLUMN_TEXT, KVS_COLUMN_EXPORT_ONLY } },
  { { NULL } },
};

/* Also the data of a row. */
typedef struct
{
  guint32 line;
  guint64 count; /* of the metric */
} RankedLine;

typedef struct
{
  KvsFactCounts *totals;
  KvsFactCounts *lines;
  guint32 n_lines; /* that are counted */
} Counting;

static void
count_samples (gpointer data, const KvsSampleBlock *block, const guint32 *indexes,
               guint32 n_indexes)
{
  const Counting *counting = data;

  for (guint32 i = 0; i < n_indexes; i++)
    {
      guint32 line = block->lines[indexes[i]];

      kvs_fact_counts_add (counting->totals, block->facts[indexes[i]], 1);
      if (line < counting->n_lines)
        kvs_fact_counts_add (&counting->lines[line], block->facts[indexes[i]], 1);
    }
}

static void
count_block (gpointer data, const KvsSampleBlock *block)
{
  const Counting *counting = data;

  kvs_fact_counts_merge (counting->totals, &block->totals);
  for (const KvsLineTally *tally = block->tallies;
       tally && tally < block->tallies + block->n_tallies; tally++)
    kvs_fact_counts_add (&counting->lines[tally->line], tally->facts, tally->n_samples);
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
rank_lines (KvsRanking *ranking, const KvsLineQuery *query, const Counting *counting)
{
  GArray *shown = g_array_new (FALSE, FALSE, sizeof (RankedLine));
  KvsFacts metric = kvs_metric_get_facts (query->metric);
  guint64 total = kvs_fact_counts_sum (&ranking->totals, metric);

  for (guint32 line = 0; line < counting->n_lines; line++)
    {
      const KvsFactCounts *counts = &counting->lines[line];
      RankedLine ranked = { line, kvs_fact_counts_sum (counts, metric) };

      if (kvs_fact_counts_sum (counts, KVS_FACTS_CONTENDED))
        {
          ranking->n_shared_lines++;
          kvs_fact_counts_merge (&ranking->shared_totals, counts);
        }
      ranking->n_contended_lines += ranked.count > 0;
      if (query->show_all ? kvs_fact_counts_sum (counts, KVS_FACTS_SAMPLE) > 0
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
         const KvsFactCounts *counts)
{
  KvsTable *table = ranking->lines;
  const KvsCacheLine *line = &query->memory->lines[ranked->line];
  g_auto (KvsPlace) place =
      kvs_symbols_find_line (query->symbols, query->memory, ranked->line, line->lowest_offset);

  *(RankedLine *) kvs_table_add_row (table) = *ranked;
  kvs_table_put_integer (table, (gint64) line->address);
  kvs_table_put_share (
      table, ranked->count,
      kvs_fact_counts_sum (&ranking->totals, kvs_metric_get_facts (query->metric)));
  kvs_fact_table_put_counts (table, columns, "hitm", counts);
  kvs_table_put_text (table, place.symbol);
  kvs_table_put_text (table, place.object);
  kvs_table_put_id (table, kvs_cache_line_get_pid (line));
  kvs_fact_table_put_counts (table, columns, "fill_buffer", counts);
  kvs_table_put_id (table, line->node);
  kvs_table_put_text (table, name_mode (line->cpu_mode));
}

KvsRanking *
kvs_ranking_new (const KvsLineQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (KvsRanking) ranking = g_new0 (KvsRanking, 1);
  guint32 n_lines = query->show_all ? query->memory->n_lines : query->memory->n_shared_lines;
  g_autofree KvsFactCounts *counts = g_new0 (KvsFactCounts, n_lines + 1);
  Counting counting = { &ranking->totals, counts, n_lines };
  KvsSampleVisitor visitor = { count_samples, query->show_all ? NULL : count_block, KVS_NO_LINE };

  ranking->metric = query->metric;
  ranking->line_size = query->memory->line_size;
  ranking->lines = kvs_fact_table_new (columns, &query->memory->totals, sizeof (RankedLine));
  if (!kvs_line_query_visit (query, &visitor, &counting, job, error))
    return NULL;

  g_autoptr (GArray) shown = rank_lines (ranking, query, &counting);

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
