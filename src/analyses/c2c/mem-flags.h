#pragma once

#include <glib.h>

/* What the processor said about one memory sample, as bits. Each of perf c2c's counters is the
 * number of set bits under some mask, so one sample can count twice in it, as it does in perf. */
typedef guint32 KvsMemFlags;

enum
{
  KVS_MEM_LOAD = 1 << 0,
  KVS_MEM_STORE = 1 << 1,
  KVS_MEM_UNPARSED = 1 << 2,
  KVS_MEM_LOCKED = 1 << 3,
  KVS_MEM_BLOCKED_BY_DATA = 1 << 4,
  KVS_MEM_BLOCKED_BY_ADDRESS = 1 << 5,
  KVS_MEM_NO_MAP = 1 << 6,
  KVS_MEM_LOAD_NO_ADDRESS = 1 << 7,
  KVS_MEM_LOAD_UNCACHED = 1 << 8,
  KVS_MEM_LOAD_IO = 1 << 9,
  KVS_MEM_LOAD_MISS = 1 << 10,
  KVS_MEM_FILL_BUFFER = 1 << 11,
  KVS_MEM_L1 = 1 << 12,
  KVS_MEM_L2 = 1 << 13,
  KVS_MEM_L2_HITM = 1 << 14,
  KVS_MEM_L2_PEER = 1 << 15,
  KVS_MEM_LLC = 1 << 16,
  KVS_MEM_LLC_HITM = 1 << 17,
  KVS_MEM_LLC_PEER = 1 << 18,
  KVS_MEM_LOCAL_DRAM_SHARED = 1 << 19,
  KVS_MEM_LOCAL_DRAM_EXCLUSIVE = 1 << 20,
  KVS_MEM_REMOTE_DRAM_SHARED = 1 << 21,
  KVS_MEM_REMOTE_DRAM_EXCLUSIVE = 1 << 22,
  KVS_MEM_REMOTE_HIT = 1 << 23,
  KVS_MEM_REMOTE_HITM = 1 << 24,
  KVS_MEM_REMOTE_PEER = 1 << 25,
  KVS_MEM_STORE_NO_ADDRESS = 1 << 26,
  KVS_MEM_STORE_UNCACHED = 1 << 27,
  KVS_MEM_STORE_L1_HIT = 1 << 28,
  KVS_MEM_STORE_L1_MISS = 1 << 29,
  KVS_MEM_STORE_NO_LEVEL = 1 << 30,

  KVS_MEM_MASK_SAMPLE = KVS_MEM_LOAD | KVS_MEM_STORE | KVS_MEM_UNPARSED,
  KVS_MEM_MASK_LOCAL_HITM = KVS_MEM_L2_HITM | KVS_MEM_LLC_HITM,
  KVS_MEM_MASK_HITM = KVS_MEM_MASK_LOCAL_HITM | KVS_MEM_REMOTE_HITM,
  KVS_MEM_MASK_LOCAL_PEER = KVS_MEM_L2_PEER | KVS_MEM_LLC_PEER,
  KVS_MEM_MASK_PEER = KVS_MEM_MASK_LOCAL_PEER | KVS_MEM_REMOTE_PEER,
  KVS_MEM_MASK_CONTENDED = KVS_MEM_MASK_HITM | KVS_MEM_MASK_PEER,
  KVS_MEM_MASK_LOCAL_DRAM = KVS_MEM_LOCAL_DRAM_SHARED | KVS_MEM_LOCAL_DRAM_EXCLUSIVE,
  KVS_MEM_MASK_REMOTE_DRAM = KVS_MEM_REMOTE_DRAM_SHARED | KVS_MEM_REMOTE_DRAM_EXCLUSIVE,
  KVS_MEM_MASK_LLC_MISS =
      KVS_MEM_MASK_LOCAL_DRAM | KVS_MEM_MASK_REMOTE_DRAM | KVS_MEM_REMOTE_HIT | KVS_MEM_REMOTE_HITM,
  KVS_MEM_MASK_LOADS_BY_LEVEL = KVS_MEM_FILL_BUFFER | KVS_MEM_L1 | KVS_MEM_L2 | KVS_MEM_LLC |
                                KVS_MEM_MASK_LOCAL_HITM | KVS_MEM_MASK_LLC_MISS,
  KVS_MEM_MASK_RECORDS = KVS_MEM_MASK_LOADS_BY_LEVEL | KVS_MEM_STORE_L1_HIT |
                         KVS_MEM_STORE_L1_MISS | KVS_MEM_STORE_NO_LEVEL,
};

#define KVS_N_MEM_FLAGS 31

/* Decodes a PERF_SAMPLE_DATA_SRC value. It never sets KVS_MEM_NO_MAP, which needs the maps. */
KvsMemFlags kvs_mem_flags_decode (guint64 data_source, guint64 address);

/* How many samples had each flag. */
typedef struct
{
  guint32 by_flag[KVS_N_MEM_FLAGS];
} KvsMemCounts;

static inline void
kvs_mem_counts_add (KvsMemCounts *counts, KvsMemFlags flags, guint32 n_samples)
{
  for (; flags; flags &= flags - 1)
    counts->by_flag[__builtin_ctz (flags)] += n_samples;
}

static inline guint64
kvs_mem_counts_sum (const KvsMemCounts *counts, KvsMemFlags flags)
{
  guint64 sum = 0;

  for (; flags; flags &= flags - 1)
    sum += counts->by_flag[__builtin_ctz (flags)];
  return sum;
}

void kvs_mem_counts_merge (KvsMemCounts *counts, const KvsMemCounts *other);

/* The loads that lines are ranked by. */
typedef enum
{
  KVS_METRIC_TOTAL,
  KVS_METRIC_LOCAL,
  KVS_METRIC_REMOTE,
  KVS_METRIC_PEER,
  KVS_N_METRICS,
} KvsMetric;

KvsMemFlags kvs_metric_get_mask (KvsMetric metric);
const char *kvs_metric_get_name (KvsMetric metric);
/* "total", "local", "remote" or "peer"; perf's "tot", "lcl" and "rmt" too. */
gboolean kvs_metric_parse (const char *text, KvsMetric *metric);
/* "295 HITMs", translated. */
char *kvs_metric_format_count (KvsMetric metric, guint64 count);
