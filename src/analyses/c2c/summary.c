#include "analyses/c2c/summary.h"

#include "analyses/c2c/columns.h"

#include <glib/gi18n.h>

#define COUNTER(name, title, facts)                                                                \
  {                                                                                                \
    { name, title, KVS_COLUMN_COUNT }, facts                                                       \
  }

static const KvsFactColumn columns[] = {
  COUNTER ("samples", N_ ("Samples"), KVS_FACTS_SAMPLE),
  COUNTER ("locked", N_ ("Locked accesses"), KVS_FACT_LOCKED),
  COUNTER ("blocked_by_data", N_ ("Blocked by data"), KVS_FACT_BLOCKED_BY_DATA),
  COUNTER ("blocked_by_address", N_ ("Blocked by address"), KVS_FACT_BLOCKED_BY_ADDRESS),
  COUNTER ("no_map", N_ ("Outside any mapping"), KVS_FACT_NO_MAP),
  COUNTER ("unparsed", N_ ("Neither load nor store"), KVS_FACT_UNPARSED),
  { { "line_size", N_ ("Line size in bytes"), KVS_COLUMN_COUNT } },

  COUNTER ("loads", N_ ("Loads"), KVS_FACT_LOAD),
  COUNTER ("fill_buffer", N_ ("Fill buffer hits"), KVS_FACT_FILL_BUFFER),
  COUNTER ("l1", N_ ("L1 hits"), KVS_FACT_L1),
  COUNTER ("l2", N_ ("L2 hits"), KVS_FACT_L2),
  COUNTER ("llc", N_ ("LLC hits, with local HITMs"), KVS_FACT_LLC | KVS_FACTS_LOCAL_HITM),
  COUNTER ("local_hitm", N_ ("Local HITMs"), KVS_FACTS_LOCAL_HITM),
  COUNTER ("remote_hitm", N_ ("Remote HITMs"), KVS_FACT_REMOTE_HITM),
  COUNTER ("local_peer", N_ ("Local peer hits"), KVS_FACTS_LOCAL_PEER),
  COUNTER ("remote_peer", N_ ("Remote peer hits"), KVS_FACT_REMOTE_PEER),
  COUNTER ("remote_hit", N_ ("Remote cache hits"), KVS_FACT_REMOTE_HIT),
  COUNTER ("local_dram", N_ ("Local DRAM"), KVS_FACTS_LOCAL_DRAM),
  COUNTER ("remote_dram", N_ ("Remote DRAM"), KVS_FACTS_REMOTE_DRAM),
  COUNTER ("dram_exclusive", N_ ("From DRAM, exclusive"),
           KVS_FACT_LOCAL_DRAM_EXCLUSIVE | KVS_FACT_REMOTE_DRAM_EXCLUSIVE),
  COUNTER ("dram_shared", N_ ("From DRAM, shared"),
           KVS_FACT_LOCAL_DRAM_SHARED | KVS_FACT_REMOTE_DRAM_SHARED),
  COUNTER ("loa"
           "d_"
           "mis"
           "s",
           N_ ("Misses"), KVS_FACT_LOAD_MISS),
  COUNTER ("load_uncached", N_ ("Uncacheable"), KVS_FACT_LOAD_UNCACHED),
  COUNTER ("load_io", N_ ("I/O"), KVS_FACT_LOAD_IO),
  COUNTER ("load_no_address", N_ ("Without an address"), KVS_FACT_LOAD_NO_ADDRESS),

  COUNTER ("stores", N_ ("Stores"), KVS_FACT_STORE),
  COUNTER ("store_l1_hit", N_ ("L1 hits"), KVS_FACT_STORE_L1_HIT),
  COUNTER ("store_l1_miss", N_ ("L1 misses"), KVS_FACT_STORE_L1_MISS),
  COUNTER ("store_no_level", N_ ("Without a level"), KVS_FACT_STORE_NO_LEVEL),
  COUNTER ("store_uncached", N_ ("Uncacheable"), KVS_FACT_STORE_UNCACHED),
  COUNTER ("store_no_address", N_ ("Without an address"), KVS_FACT_STORE_NO_ADDRESS),

  COUNTER ("llc_misses", N_ ("LLC misses"), KVS_FACTS_LLC_MISS),
  { { "miss_local_dram_pct", N_ ("To local DRAM"), KVS_COLUMN_PERCENT } },
  { { "miss_remote_dram_pct", N_ ("To remote DRAM"), KVS_COLUMN_PERCENT } },
  { { "miss_remote_hit_pct", N_ ("To a remote cache, clean"), KVS_COLUMN_PERCENT } },
  { { "miss_remote_hitm_pct", N_ ("To a remote cache, modified"), KVS_COLUMN_PERCENT } },

  { { "shared_lines", N_ ("Shared lines"), KVS_COLUMN_COUNT } },
  COUNTER ("shared_loads", N_ ("Loads"), KVS_FACT_LOAD),
  COUNTER ("shared_fill_buffer", N_ ("Fill buffer hits"), KVS_FACT_FILL_BUFFER),
  COUNTER ("shared_l1", N_ ("L1 hits"), KVS_FACT_L1),
  COUNTER ("shared_l2", N_ ("L2 hits"), KVS_FACT_L2),
  COUNTER ("shared_llc", N_ ("LLC hits, with local HITMs"), KVS_FACT_LLC | KVS_FACTS_LOCAL_HITM),
  COUNTER ("shared_peer", N_ ("Peer hits"), KVS_FACTS_PEER),
  COUNTER ("shared_locked", N_ ("Locked accesses"), KVS_FACT_LOCKED),
  COUNTER ("shared_blocked", N_ ("Blocked accesses"),
           KVS_FACT_BLOCKED_BY_DATA | KVS_FACT_BLOCKED_BY_ADDRESS),
  COUNTER ("shared_stores", N_ ("Stores"), KVS_FACT_STORE),
  COUNTER ("shared_store_l1_hit", N_ ("Stores that hit L1"), KVS_FACT_STORE_L1_HIT),
  COUNTER ("shared_store_no_level", N_ ("Stores without a level"), KVS_FACT_STORE_NO_LEVEL),
  COUNTER ("shared_hitm_and_stores", N_ ("HITMs and stores"), KVS_FACTS_HITM | KVS_FACT_STORE),
  { { NULL } },
};

KvsTable *
kvs_summary_new (const KvsRanking *ranking)
{
  static const KvsFacts misses[] = { KVS_FACTS_LOCAL_DRAM, KVS_FACTS_REMOTE_DRAM,
                                     KVS_FACT_REMOTE_HIT, KVS_FACT_REMOTE_HITM };
  KvsTable *table = kvs_fact_table_new (columns, &ranking->totals, 0);

  kvs_table_add_row (table);
  kvs_fact_table_put_counts (table, columns, "samples", &ranking->totals);
  kvs_table_put_integer (table, ranking->line_size);
  kvs_fact_table_put_counts (table, columns, "loads", &ranking->totals);
  for (guint i = 0; i < G_N_ELEMENTS (misses); i++)
    kvs_table_put_share (table, kvs_fact_counts_sum (&ranking->totals, misses[i]),
                         kvs_fact_counts_sum (&ranking->totals, KVS_FACTS_LLC_MISS));
  kvs_table_put_integer (table, ranking->n_shared_lines);
  kvs_fact_table_put_counts (table, columns, "shared_loads", &ranking->shared_totals);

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
      kvs_fact_counts_sum (&ranking->totals, kvs_metric_get_facts (ranking->metric)));

  gulong n_samples = kvs_fact_counts_sum (&ranking->totals, KVS_FACTS_SAMPLE);

  if (!ranking->n_contended_lines)
    /* Translators: %s is a count with its unit, such as "0 HITMs". */
    return g_strdup_printf (ngettext ("%s in %'lu sample", "%s in %'lu samples", n_samples), count,
                            n_samples);
  /* Translators: %s is a count with its unit, such as "299 HITMs". */
  return g_strdup_printf (
      ngettext ("%s on %'u cache line", "%s on %'u cache lines", ranking->n_contended_lines), count,
      ranking->n_contended_lines);
}

KvsCalm
kvs_summary_get_calm (const KvsRanking *ranking)
{
  if (ranking->n_contended_lines)
    return KVS_CALM_NONE;
  if (ranking->n_shared_lines)
    return KVS_CALM_OTHER_METRIC;
  if (!kvs_fact_counts_sum (&ranking->totals, KVS_FACTS_SAMPLE))
    return KVS_CALM_NO_SAMPLES;
  return kvs_fact_counts_sum (&ranking->totals, KVS_FACTS_LOADS_BY_LEVEL | KVS_FACT_LOAD_MISS)
             ? KVS_CALM_NO_CONTENTION
             : KVS_CALM_NO_LOADS;
}

char *
kvs_summary_explain_calm (const KvsRanking *ranking)
{
  gulong n_loads = kvs_fact_counts_sum (&ranking->totals, KVS_FACT_LOAD);

  switch (kvs_summary_get_calm (ranking))
    {
    case KVS_CALM_NO_CONTENTION:
      return g_strdup_printf (ngettext ("No contention was sampled: the %'lu sampled load did not "
                                        "take its line from another core’s cache.",
                                        "No contention was sampled: none of the %'lu sampled loads "
                                        "took its line from another core’s cache.",
                                        n_loads),
                              n_loads);
    case KVS_CALM_NO_LOADS:
      return g_strdup (_ ("No contention was sampled, but none could be: no sampled load says "
                          "where its data came from. “perf c2c record” samples such loads."));
    case KVS_CALM_NO_SAMPLES:
      return g_strdup (_ ("There are no memory samples in this part of the recording."));
    case KVS_CALM_OTHER_METRIC:
      if (!kvs_fact_counts_sum (&ranking->totals, KVS_FACTS_HITM))
        return g_strdup (_ ("No HITM was sampled, but peer hits were: rank by those to see them."));
      return g_strdup (_ ("None of this kind of contention was sampled, but other HITMs were: rank "
                          "by the total to see them."));
    default:
      return NULL;
    }
}
