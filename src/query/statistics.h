#pragma once

#include "query/query.h"

/* Without keys, spans are grouped in the usual way of their kind. */
typedef struct
{
  KvsBy keys[KVS_N_BY];
  guint n_keys;
} KvsGrouping;

/* Reads a list such as "reason,detail". */
gboolean kvs_grouping_parse (KvsGrouping *grouping, const char *text, GError **error);
gboolean kvs_grouping_has (const KvsGrouping *grouping, KvsBy by);

typedef enum
{
  /* The answer comes from the totals of blocks, unless it needs each span's address or CPU. */
  KVS_PERCENTILES_PENDING,
  /* Every span in the range is read. */
  KVS_PERCENTILES_EXACT,
} KvsPercentiles;

enum
{
  KVS_P50,
  KVS_P90,
  KVS_P99,
  KVS_P999,
  KVS_N_PERCENTILES,
};

/* The spans that share a key. All but @n_unpaired and @n_merged is about the timed ones. */
typedef struct
{
  KvsGroupKey key;
  guint64 count;
  guint64 n_unpaired;
  guint64 n_merged; /* Interrupts that were sent while one of their number was pending. */
  guint64 total;
  guint64 min;
  guint64 max;
  double squares;
  guint64 percentiles[KVS_N_PERCENTILES];
  KvsSpanRef longest;
  guint32 longest_class; /* Without timed spans, this is the class of an unpaired one. */
  guint32 route;         /* Of its interrupts: 0 for none, and KVS_NO_SUCH_TERM for several. */
  guint32 number;        /* Its index among the groups. */
} KvsGroup;

/* It is rounded down, as in perf. */
guint64 kvs_group_get_mean (const KvsGroup *group);
/* The standard error of the mean, in percent of it. */
double kvs_group_get_relative_error (const KvsGroup *group);

typedef struct
{
  KvsQuery *query;
  KvsGrouping grouping; /* The one that was used. */
  KvsPercentiles percentiles;
  GPtrArray *groups; /* KvsGroup */
  guint64 count;     /* These three are the sums over all groups. */
  guint64 n_unpaired;
  guint64 total;
} KvsStatistics;

/* @grouping may be NULL. */
KvsStatistics *kvs_query_statistics (const KvsQuery *query, const KvsGrouping *grouping,
                                     KvsPercentiles percentiles, KvsJob *job, GError **error);
/* The same, but without keys all the spans are one group. */
KvsStatistics *kvs_query_group (const KvsQuery *query, KvsGrouping grouping,
                                KvsPercentiles percentiles, KvsJob *job, GError **error);
void kvs_statistics_free (KvsStatistics *statistics);

/* All the spans as one group, which is zeros if there are none. */
gboolean kvs_query_total (const KvsQuery *query, KvsPercentiles percentiles, KvsGroup *total,
                          KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsStatistics, kvs_statistics_free)
