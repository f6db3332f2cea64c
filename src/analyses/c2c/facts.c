#include "analyses/c2c/facts.h"

#include <glib/gi18n.h>

/* The parts of PERF_SAMPLE_DATA_SRC, in place. */
#define OP_LOAD (1ULL << 1)
#define OP_STORE (1ULL << 2)
#define LEVEL_NONE (1ULL << 5)
#define LEVEL_HIT (1ULL << 6)
#define LEVEL_MISS (1ULL << 7)
#define LEVEL_L1 (1ULL << 8)
#define LEVEL_FILL_BUFFER (1ULL << 9)
#define LEVEL_L2 (1ULL << 10)
#define LEVEL_L3 (1ULL << 11)
#define LEVEL_LOCAL_RAM (1ULL << 12)
#define LEVEL_REMOTE_RAM (3ULL << 13)
#define LEVEL_REMOTE_CACHE (3ULL << 15)
#define LEVEL_IO (1ULL << 17)
#define LEVEL_UNCACHED (1ULL << 18)
#define SNOOP_HIT (1ULL << 21)
#define SNOOP_HITM (1ULL << 23)
#define LOCKED (1ULL << 25)
#define REMOTE (1ULL << 37)
#define SNOOP_PEER (1ULL << 39)
#define BLOCKED_BY_DATA (1ULL << 41)
#define BLOCKED_BY_ADDRESS (1ULL << 42)
#define HOPS (7ULL << 43)

static inline KvsFacts
fact_if (guint64 condition, KvsFacts fact)
{
  return condition ? fact : 0;
}

static KvsFacts
decode_hit (guint64 source, gboolean is_far)
{
  KvsFacts facts = fact_if (source & LEVEL_UNCACHED, KVS_FACT_LOAD_UNCACHED) |
                   fact_if (source & LEVEL_IO, KVS_FACT_LOAD_IO) |
                   fact_if (source & LEVEL_FILL_BUFFER, KVS_FACT_FILL_BUFFER) |
                   fact_if (source & LEVEL_L1, KVS_FACT_L1);

  if (source & LEVEL_L2)
    facts |= (source & SNOOP_HITM ? KVS_FACT_L2_HITM : KVS_FACT_L2) |
             fact_if (source & SNOOP_PEER, KVS_FACT_L2_PEER);
  if (source & LEVEL_L3)
    facts |= (source & SNOOP_HITM ? KVS_FACT_LLC_HITM : KVS_FACT_LLC) |
             fact_if (source & SNOOP_PEER, KVS_FACT_LLC_PEER);
  if (source & LEVEL_LOCAL_RAM)
    facts |= source & SNOOP_HIT ? KVS_FACT_LOCAL_DRAM_SHARED : KVS_FACT_LOCAL_DRAM_EXCLUSIVE;
  if (source & LEVEL_REMOTE_RAM || is_far)
    facts |= source & SNOOP_HIT ? KVS_FACT_REMOTE_DRAM_SHARED : KVS_FACT_REMOTE_DRAM_EXCLUSIVE;
  return facts;
}

static KvsFacts
decode_load (guint64 source)
{
  /* Another core of the same node is "remote" too, but with a number of hops. */
  gboolean is_far = (source & (REMOTE | HOPS)) == REMOTE;
  KvsFacts facts = fact_if (source & LEVEL_MISS, KVS_FACT_LOAD_MISS);

  if (source & LEVEL_HIT)
    facts |= decode_hit (source, is_far);
  if (!(source & LEVEL_REMOTE_CACHE) && !is_far)
    return facts;
  if (source & SNOOP_HIT)
    return facts | KVS_FACT_REMOTE_HIT;
  if (source & SNOOP_HITM)
    return facts | KVS_FACT_REMOTE_HITM;
  return facts | fact_if (source & SNOOP_PEER, KVS_FACT_REMOTE_HIT | KVS_FACT_REMOTE_PEER);
}

static KvsFacts
decode_store (guint64 source)
{
  KvsFacts facts = fact_if (source & LEVEL_NONE, KVS_FACT_STORE_NO_LEVEL);

  if (source & LEVEL_HIT)
    facts |= fact_if (source & LEVEL_L1, KVS_FACT_STORE_L1_HIT) |
             fact_if (source & LEVEL_UNCACHED, KVS_FACT_STORE_UNCACHED);
  if (source & LEVEL_MISS)
    facts |= fact_if (source & LEVEL_L1, KVS_FACT_STORE_L1_MISS);
  return facts;
}

KvsFacts
kvs_facts_decode (guint64 data_source, guint64 address)
{
  KvsFacts facts = fact_if (data_source & LOCKED, KVS_FACT_LOCKED) |
                   fact_if (data_source & BLOCKED_BY_DATA, KVS_FACT_BLOCKED_BY_DATA) |
                   fact_if (data_source & BLOCKED_BY_ADDRESS, KVS_FACT_BLOCKED_BY_ADDRESS);

  if (data_source & OP_LOAD)
    return facts | KVS_FACT_LOAD | (address ? decode_load (data_source) : KVS_FACT_LOAD_NO_ADDRESS);
  if (data_source & OP_STORE)
    return facts | KVS_FACT_STORE |
           (address ? decode_store (data_source) : KVS_FACT_STORE_NO_ADDRESS);
  return facts | KVS_FACT_UNPARSED;
}

void
kvs_fact_counts_merge (KvsFactCounts *counts, const KvsFactCounts *other)
{
  for (guint i = 0; i < KVS_N_FACTS; i++)
    counts->by_fact[i] += other->by_fact[i];
}

static const struct
{
  const char *name;
  const char *perf_name;
  KvsFacts facts;
} metrics[KVS_N_METRICS] = {
  [KVS_METRIC_TOTAL] = { "total", "tot", KVS_FACTS_HITM },
  [KVS_METRIC_LOCAL] = { "local", "lcl", KVS_FACTS_LOCAL_HITM },
  [KVS_METRIC_REMOTE] = { "remote", "rmt", KVS_FACT_REMOTE_HITM },
  [KVS_METRIC_PEER] = { "peer", "peer", KVS_FACTS_PEER },
};

KvsFacts
kvs_metric_get_facts (KvsMetric metric)
{
  return metrics[metric].facts;
}

const char *
kvs_metric_get_name (KvsMetric metric)
{
  return metrics[metric].name;
}

gboolean
kvs_metric_parse (const char *text, KvsMetric *metric)
{
  for (KvsMetric i = 0; i < KVS_N_METRICS; i++)
    if (g_str_equal (text, metrics[i].name) || g_str_equal (text, metrics[i].perf_name))
      {
        *metric = i;
        return TRUE;
      }
  return FALSE;
}

char *
kvs_metric_format_count (KvsMetric metric, guint64 count)
{
  gulong n = count;

  switch (metric)
    {
    case KVS_METRIC_LOCAL:
      return g_strdup_printf (ngettext ("%'lu local HITM", "%'lu local HITMs", n), n);
    case KVS_METRIC_REMOTE:
      return g_strdup_printf (ngettext ("%'lu remote HITM", "%'lu remote HITMs", n), n);
    case KVS_METRIC_PEER:
      return g_strdup_printf (ngettext ("%'lu peer hit", "%'lu peer hits", n), n);
    default:
      return g_strdup_printf (ngettext ("%'lu HITM", "%'lu HITMs", n), n);
    }
}
