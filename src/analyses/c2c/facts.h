#pragma once

#include <glib.h>

/* What the processor said about one memory sample, as bits. Each of perf c2c's counters is the
 * number of set bits under some mask, so one sample can count twice in it, as it does in perf. */
typedef guint32 KvsFacts;

enum
{
  KVS_FACT_LOAD = 1 << 0,
  KVS_FACT_STORE = 1 << 1,
  KVS_FACT_UNPARSED = 1 << 2,
  KVS_FACT_LOCKED = 1 << 3,
  KVS_FACT_BLOCKED_BY_DATA = 1 << 4,
  KVS_FACT_BLOCKED_BY_ADDRESS = 1 << 5,
  KVS_FACT_NO_MAP = 1 << 6,
  KVS_FACT_LOAD_NO_ADDRESS = 1 << 7,
  KVS_FACT_LOAD_UNCACHED = 1 << 8,
  KVS_FACT_LOAD_IO = 1 << 9,
  KVS_FACT_LOAD_MISS = 1 << 10,
  KVS_FACT_FILL_BUFFER = 1 << 11,
  KVS_FACT_L1 = 1 << 12,
  KVS_FACT_L2 = 1 << 13,
  KVS_FACT_L2_HITM = 1 << 14,
  KVS_FACT_L2_PEER = 1 << 15,
  KVS_FACT_LLC = 1 << 16,
  KVS_FACT_LLC_HITM = 1 << 17,
  KVS_FACT_LLC_PEER = 1 << 18,
  KVS_FACT_LOCAL_DRAM_SHARED = 1 << 19,
  KVS_FACT_LOCAL_DRAM_EXCLUSIVE = 1 << 20,
  KVS_FACT_REMOTE_DRAM_SHARED = 1 << 21,
  KVS_FACT_REMOTE_DRAM_EXCLUSIVE = 1 << 22,
  KVS_FACT_REMOTE_HIT = 1 << 23,
  KVS_FACT_REMOTE_HITM = 1 << 24,
  KVS_FACT_REMOTE_PEER = 1 << 25,
  KVS_FACT_STORE_NO_ADDRESS = 1 << 26,
  KVS_FACT_STORE_UNCACHED = 1 << 27,
  KVS_FACT_STORE_L1_HIT = 1 << 28,
  KVS_FACT_STORE_L1_MISS = 1 << 29,
  KVS_FACT_STORE_NO_LEVEL = 1 << 30,

  KVS_FACTS_SAMPLE = KVS_FACT_LOAD | KVS_FACT_STORE | KVS_FACT_UNPARSED,
  KVS_FACTS_LOCAL_HITM = KVS_FACT_L2_HITM | KVS_FACT_LLC_HITM,
  KVS_FACTS_HITM = KVS_FACTS_LOCAL_HITM | KVS_FACT_REMOTE_HITM,
  KVS_FACTS_LOCAL_PEER = KVS_FACT_L2_PEER | KVS_FACT_LLC_PEER,
  KVS_FACTS_PEER = KVS_FACTS_LOCAL_PEER | KVS_FACT_REMOTE_PEER,
  KVS_FACTS_CONTENDED = KVS_FACTS_HITM | KVS_FACTS_PEER,
  KVS_FACTS_LOCAL_DRAM = KVS_FACT_LOCAL_DRAM_SHARED | KVS_FACT_LOCAL_DRAM_EXCLUSIVE,
  KVS_FACTS_REMOTE_DRAM = KVS_FACT_REMOTE_DRAM_SHARED | KVS_FACT_REMOTE_DRAM_EXCLUSIVE,
  KVS_FACTS_LLC_MISS =
      KVS_FACTS_LOCAL_DRAM | KVS_FACTS_REMOTE_DRAM | KVS_FACT_REMOTE_HIT | KVS_FACT_REMOTE_HITM,
  KVS_FACTS_LOADS_BY_LEVEL = KVS_FACT_FILL_BUFFER | KVS_FACT_L1 | KVS_FACT_L2 | KVS_FACT_LLC |
                             KVS_FACTS_LOCAL_HITM | KVS_FACTS_LLC_MISS,
  KVS_FACTS_RECORDS = KVS_FACTS_LOADS_BY_LEVEL | KVS_FACT_STORE_L1_HIT | KVS_FACT_STORE_L1_MISS |
                      KVS_FACT_STORE_NO_LEVEL,
};

#define KVS_N_FACTS 31

/* All but KVS_FACT_NO_MAP. @data_source is PERF_SAMPLE_DATA_SRC. */
KvsFacts kvs_facts_decode (guint64 data_source, guint64 address);

/* How many samples had each fact. */
typedef struct
{
  guint32 by_fact[KVS_N_FACTS];
} KvsFactCounts;

static inline void
kvs_fact_counts_add (KvsFactCounts *counts, KvsFacts facts, guint32 n_samples)
{
  for (; facts; facts &= facts - 1)
    counts->by_fact[__builtin_ctz (facts)] += n_samples;
}

static inline guint64
kvs_fact_counts_sum (const KvsFactCounts *counts, KvsFacts facts)
{
  guint64 sum = 0;

  for (; facts; facts &= facts - 1)
    sum += counts->by_fact[__builtin_ctz (facts)];
  return sum;
}

void kvs_fact_counts_merge (KvsFactCounts *counts, const KvsFactCounts *other);

/* The loads that lines are ranked by. */
typedef enum
{
  KVS_METRIC_TOTAL,
  KVS_METRIC_LOCAL,
  KVS_METRIC_REMOTE,
  KVS_METRIC_PEER,
  KVS_N_METRICS,
} KvsMetric;

KvsFacts kvs_metric_get_facts (KvsMetric metric);
const char *kvs_metric_get_name (KvsMetric metric);
/* "total", "local", "remote" or "peer"; perf's "tot", "lcl" and "rmt" too. */
gboolean kvs_metric_parse (const char *text, KvsMetric *metric);
/* "295 HITMs", translated. */
char *kvs_metric_format_count (KvsMetric metric, guint64 count);
