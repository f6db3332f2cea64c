#include "analyses/c2c/mem-flags.h"

#include <glib/gi18n.h>

/* Masks for the bit fields of PERF_SAMPLE_DATA_SRC. */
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

static inline KvsMemFlags
flag_if (guint64 condition, KvsMemFlags flag)
{
  return condition ? flag : 0;
}

static KvsMemFlags
decode_hit (guint64 source, gboolean is_far)
{
  KvsMemFlags flags = flag_if (source & LEVEL_UNCACHED, KVS_MEM_LOAD_UNCACHED) |
                      flag_if (source & LEVEL_IO, KVS_MEM_LOAD_IO) |
                      flag_if (source & LEVEL_FILL_BUFFER, KVS_MEM_FILL_BUFFER) |
                      flag_if (source & LEVEL_L1, KVS_MEM_L1);

  if (source & LEVEL_L2)
    flags |= (source & SNOOP_HITM ? KVS_MEM_L2_HITM : KVS_MEM_L2) |
             flag_if (source & SNOOP_PEER, KVS_MEM_L2_PEER);
  if (source & LEVEL_L3)
    flags |= (source & SNOOP_HITM ? KVS_MEM_LLC_HITM : KVS_MEM_LLC) |
             flag_if (source & SNOOP_PEER, KVS_MEM_LLC_PEER);
  if (source & LEVEL_LOCAL_RAM)
    flags |= source & SNOOP_HIT ? KVS_MEM_LOCAL_DRAM_SHARED : KVS_MEM_LOCAL_DRAM_EXCLUSIVE;
  if (source & LEVEL_REMOTE_RAM || is_far)
    flags |= source & SNOOP_HIT ? KVS_MEM_REMOTE_DRAM_SHARED : KVS_MEM_REMOTE_DRAM_EXCLUSIVE;
  return flags;
}

static KvsMemFlags
decode_load (guint64 source)
{
  /* Another core of the same node is "remote" too, but with a number of hops. */
  gboolean is_far = (source & (REMOTE | HOPS)) == REMOTE;
  KvsMemFlags flags = flag_if (source & LEVEL_MISS, KVS_MEM_LOAD_MISS);

  if (source & LEVEL_HIT)
    flags |= decode_hit (source, is_far);
  if (!(source & LEVEL_REMOTE_CACHE) && !is_far)
    return flags;
  if (source & SNOOP_HIT)
    return flags | KVS_MEM_REMOTE_HIT;
  if (source & SNOOP_HITM)
    return flags | KVS_MEM_REMOTE_HITM;
  return flags | flag_if (source & SNOOP_PEER, KVS_MEM_REMOTE_HIT | KVS_MEM_REMOTE_PEER);
}

static KvsMemFlags
decode_store (guint64 source)
{
  KvsMemFlags flags = flag_if (source & LEVEL_NONE, KVS_MEM_STORE_NO_LEVEL);

  if (source & LEVEL_HIT)
    flags |= flag_if (source & LEVEL_L1, KVS_MEM_STORE_L1_HIT) |
             flag_if (source & LEVEL_UNCACHED, KVS_MEM_STORE_UNCACHED);
  if (source & LEVEL_MISS)
    flags |= flag_if (source & LEVEL_L1, KVS_MEM_STORE_L1_MISS);
  return flags;
}

KvsMemFlags
kvs_mem_flags_decode (guint64 data_source, guint64 address)
{
  KvsMemFlags flags = flag_if (data_source & LOCKED, KVS_MEM_LOCKED) |
                      flag_if (data_source & BLOCKED_BY_DATA, KVS_MEM_BLOCKED_BY_DATA) |
                      flag_if (data_source & BLOCKED_BY_ADDRESS, KVS_MEM_BLOCKED_BY_ADDRESS);

  if (data_source & OP_LOAD)
    return flags | KVS_MEM_LOAD | (address ? decode_load (data_source) : KVS_MEM_LOAD_NO_ADDRESS);
  if (data_source & OP_STORE)
    return flags | KVS_MEM_STORE |
           (address ? decode_store (data_source) : KVS_MEM_STORE_NO_ADDRESS);
  return flags | KVS_MEM_UNPARSED;
}

void
kvs_mem_counts_merge (KvsMemCounts *counts, const KvsMemCounts *other)
{
  for (guint i = 0; i < KVS_N_MEM_FLAGS; i++)
    counts->by_flag[i] += other->by_flag[i];
}

static const struct
{
  const char *name;
  const char *perf_name;
  KvsMemFlags flags;
} metrics[KVS_N_METRICS] = {
  [KVS_METRIC_TOTAL] = { .name = "total", .perf_name = "tot", .flags = KVS_MEM_MASK_HITM },
  [KVS_METRIC_LOCAL] = { .name = "local", .perf_name = "lcl", .flags = KVS_MEM_MASK_LOCAL_HITM },
  [KVS_METRIC_REMOTE] = { .name = "remote", .perf_name = "rmt", .flags = KVS_MEM_REMOTE_HITM },
  [KVS_METRIC_PEER] = { .name = "peer", .perf_name = "peer", .flags = KVS_MEM_MASK_PEER },
};

KvsMemFlags
kvs_metric_get_mask (KvsMetric metric)
{
  return metrics[metric].flags;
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
