#include "analyses/c2c/summary.h"

#include "analyses/c2c/columns.h"

#include <glib/gi18n.h>

#define COUNTER(name, title, mask) KVS_MEM_COLUMN (name, title, KVS_COLUMN_COUNT, .counted = (mask))

static const KvsMemColumn columns[] = {
  COUNTER ("samples", N_ ("Samples"), KVS_MEM_MASK_SAMPLE),
  COUNTER ("locked", N_ ("Locked accesses"), KVS_MEM_LOCKED),
  COUNTER ("blocked_by_data", N_ ("Blocked by data"), KVS_MEM_BLOCKED_BY_DATA),
  COUNTER ("blocked_by_address", N_ ("Blocked by address"), KVS_MEM_BLOCKED_BY_ADDRESS),
  COUNTER ("no_map", N_ ("Outside any mapping"), KVS_MEM_NO_MAP),
  COUNTER ("unparsed", N_ ("Neither load nor store"), KVS_MEM_UNPARSED),
  KVS_MEM_COLUMN ("line_size", N_ ("Line size in bytes"), KVS_COLUMN_COUNT),

  COUNTER ("loads", N_ ("Loads"), KVS_MEM_LOAD),
  COUNTER ("fill_buffer", N_ ("Fill buffer hits"), KVS_MEM_FILL_BUFFER),
  COUNTER ("l1", N_ ("L1 hits"), KVS_MEM_L1),
  COUNTER ("l2", N_ ("L2 hits"), KVS_MEM_L2),
  COUNTER ("llc", N_ ("LLC hits, with local HITMs"), KVS_MEM_LLC | KVS_MEM_MASK_LOCAL_HITM),
  COUNTER ("local_hitm", N_ ("Local HITMs"), KVS_MEM_MASK_LOCAL_HITM),
  COUNTER ("remote_hitm", N_ ("Remote HITMs"), KVS_MEM_REMOTE_HITM),
  COUNTER ("local_peer", N_ ("Local peer hits"), KVS_MEM_MASK_LOCAL_PEER),
  COUNTER ("remote_peer", N_ ("Remote peer hits"), KVS_MEM_REMOTE_PEER),
  COUNTER ("remote_hit", N_ ("Remote cache hits"), KVS_MEM_REMOTE_HIT),
  COUNTER ("local_dram", N_ ("Local DRAM"), KVS_MEM_MASK_LOCAL_DRAM),
  COUNTER ("remote_dram", N_ ("Remote DRAM"), KVS_MEM_MASK_REMOTE_DRAM),
  COUNTER ("dram_exclusive", N_ ("From DRAM, exclusive"),
           KVS_MEM_LOCAL_DRAM_EXCLUSIVE | KVS_MEM_REMOTE_DRAM_EXCLUSIVE),
  COUNTER ("dram_shared", N_ ("From DRAM, shared"),
           KVS_MEM_LOCAL_DRAM_SHARED | KVS_MEM_REMOTE_DRAM_SHARED),
  COUNTER ("load_miss", N_ ("Misses"), KVS_MEM_LOAD_MISS),
  COUNTER ("load_uncached", N_ ("Uncacheable"), KVS_MEM_LOAD_UNCACHED),
  COUNTER ("load_io", N_ ("I/O"), KVS_MEM_LOAD_IO),
  COUNTER ("load_no_address", N_ ("Without an address"), KVS_MEM_LOAD_NO_ADDRESS),

  COUNTER ("stores", N_ ("Stores"), KVS_MEM_STORE),
  COUNTER ("store_l1_hit", N_ ("L1 hits"), KVS_MEM_STORE_L1_HIT),
  COUNTER ("store_l1_miss", N_ ("L1 misses"), KVS_MEM_STORE_L1_MISS),
  COUNTER ("store_no_level", N_ ("Without a level"), KVS_MEM_STORE_NO_LEVEL),
  COUNTER ("store_uncached", N_ ("Uncacheable"), KVS_MEM_STORE_UNCACHED),
  COUNTER ("store_no_address", N_ ("Without an address"), KVS_MEM_STORE_NO_ADDRESS),

  COUNTER ("llc_misses", N_ ("LLC misses"), KVS_MEM_MASK_LLC_MISS),
  KVS_MEM_COLUMN ("miss_local_dram_pct", N_ ("To local DRAM"), KVS_COLUMN_PERCENT),
  KVS_MEM_COLUMN ("miss_remote_dram_pct", N_ ("To remote DRAM"), KVS_COLUMN_PERCENT),
  KVS_MEM_COLUMN ("miss_remote_hit_pct", N_ ("To a remote cache, clean"), KVS_COLUMN_PERCENT),
  KVS_MEM_COLUMN ("miss_remote_hitm_pct", N_ ("To a remote cache, modified"), KVS_COLUMN_PERCENT),

  KVS_MEM_COLUMN ("shared_lines", N_ ("Shared lines"), KVS_COLUMN_COUNT),
  COUNTER ("shared_loads", N_ ("Loads"), KVS_MEM_LOAD),
  COUNTER ("shared_fill_buffer", N_ ("Fill buffer hits"), KVS_MEM_FILL_BUFFER),
  COUNTER ("shared_l1", N_ ("L1 hits"), KVS_MEM_L1),
  COUNTER ("shared_l2", N_ ("L2 hits"), KVS_MEM_L2),
  COUNTER ("shared_llc", N_ ("LLC hits, with local HITMs"), KVS_MEM_LLC | KVS_MEM_MASK_LOCAL_HITM),
  COUNTER ("shared_peer", N_ ("Peer hits"), KVS_MEM_MASK_PEER),
  COUNTER ("shared_locked", N_ ("Locked accesses"), KVS_MEM_LOCKED),
  COUNTER ("shared_blocked", N_ ("Blocked accesses"),
           KVS_MEM_BLOCKED_BY_DATA | KVS_MEM_BLOCKED_BY_ADDRESS),
  COUNTER ("shared_stores", N_ ("Stores"), KVS_MEM_STORE),
  COUNTER ("shared_store_l1_hit", N_ ("Stores that hit L1"), KVS_MEM_STORE_L1_HIT),
  COUNTER ("shared_store_no_level", N_ ("Stores without a level"), KVS_MEM_STORE_NO_LEVEL),
  COUNTER ("shared_hitm_and_stores", N_ ("HITMs and stores"), KVS_MEM_MASK_HITM | KVS_MEM_STORE),
  { .column.name = NULL },
};

KvsTable *
kvs_summary_new (const KvsRanking *ranking)
{
  static const KvsMemFlags misses[] = { KVS_MEM_MASK_LOCAL_DRAM, KVS_MEM_MASK_REMOTE_DRAM,
                                        KVS_MEM_REMOTE_HIT, KVS_MEM_REMOTE_HITM };
  KvsTable *table = kvs_mem_table_new (columns, &ranking->totals, 0);

  kvs_table_add_row (table);
  kvs_mem_table_put_counts (table, columns, "samples", &ranking->totals);
  kvs_table_put_integer (table, ranking->line_size);
  kvs_mem_table_put_counts (table, columns, "loads", &ranking->totals);
  for (guint i = 0; i < G_N_ELEMENTS (misses); i++)
    kvs_mem_table_put_percent (table, kvs_mem_counts_sum (&ranking->totals, misses[i]),
                               kvs_mem_counts_sum (&ranking->totals, KVS_MEM_MASK_LLC_MISS));
  kvs_table_put_integer (table, ranking->n_shared_lines);
  kvs_mem_table_put_counts (table, columns, "shared_loads", &ranking->shared_totals);

  return table;
}

gboolean
kvs_summary_is_heading (const KvsColumn *column)
{
  static const char *const headings[] = { "samples",    "loads",        "stores",
                                          "llc_misses", "shared_lines", NULL };

  return g_strv_contains (headings, column->name);
}

char *
kvs_summary_get_headline (const KvsRanking *ranking)
{
  g_autofree char *count = kvs_metric_format_count (
      ranking->metric,
      kvs_mem_counts_sum (&ranking->totals, kvs_metric_get_mask (ranking->metric)));

  gulong n_samples = kvs_mem_counts_sum (&ranking->totals, KVS_MEM_MASK_SAMPLE);

  if (!ranking->n_contended_lines)
    /* Translators: %s is a count with its unit, such as "0 HITMs". */
    return g_strdup_printf (ngettext ("%s in %'lu sample", "%s in %'lu samples", n_samples), count,
                            n_samples);
  /* Translators: %s is a count with its unit, such as "299 HITMs". */
  return g_strdup_printf (
      ngettext ("%s on %'u cache line", "%s on %'u cache lines", ranking->n_contended_lines), count,
      ranking->n_contended_lines);
}

KvsEmptyReason
kvs_summary_get_empty_reason (const KvsRanking *ranking)
{
  if (ranking->n_contended_lines)
    return KVS_NOT_EMPTY;
  if (ranking->n_shared_lines)
    return KVS_EMPTY_OTHER_METRIC;
  if (!kvs_mem_counts_sum (&ranking->totals, KVS_MEM_MASK_SAMPLE))
    return KVS_EMPTY_NO_SAMPLES;
  return kvs_mem_counts_sum (&ranking->totals, KVS_MEM_MASK_LOADS_BY_LEVEL | KVS_MEM_LOAD_MISS)
             ? KVS_EMPTY_NO_CONTENTION
             : KVS_EMPTY_NO_LOADS;
}

char *
kvs_summary_explain_empty (const KvsRanking *ranking)
{
  gulong n_loads = kvs_mem_counts_sum (&ranking->totals, KVS_MEM_LOAD);

  switch (kvs_summary_get_empty_reason (ranking))
    {
    case KVS_EMPTY_NO_CONTENTION:
      return g_strdup_printf (ngettext ("No contention was sampled: the %'lu sampled load did not "
                                        "take its line from another core’s cache.",
                                        "No contention was sampled: none of the %'lu sampled loads "
                                        "took its line from another core’s cache.",
                                        n_loads),
                              n_loads);
    case KVS_EMPTY_NO_LOADS:
      return g_strdup (_ ("No contention was sampled, but none could be: no sampled load says "
                          "where its data came from. “perf c2c record” samples such loads."));
    case KVS_EMPTY_NO_SAMPLES:
      return g_strdup (_ ("There are no memory samples in this part of the recording."));
    case KVS_EMPTY_OTHER_METRIC:
      if (!kvs_mem_counts_sum (&ranking->totals, KVS_MEM_MASK_HITM))
        return g_strdup (_ ("No HITM was sampled, but peer hits were: rank by those to see them."));
      return g_strdup (_ ("None of this kind of contention was sampled, but other HITMs were: rank "
                          "by the total to see them."));
    default:
      return NULL;
    }
}
