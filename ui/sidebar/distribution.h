#pragma once

#include "query/histogram.h"
#include "query/statistics.h"

/* What a histogram and its caption show. */
typedef struct
{
  KvsHistogram histogram;
  KvsGroup total;
} KvsDistribution;

/* It ignores the query's limits on the duration, which a chart shows among all durations. This
 * reads every span, so call it on a worker. */
gboolean kvs_distribution_find (KvsDistribution *distribution, const KvsQuery *query, KvsJob *job,
                                GError **error);
/* "p50 108 µs · p99 3.52 ms · max 174 ms". With @is_wide, it has the count and all percentiles. */
char *kvs_distribution_describe (const KvsDistribution *distribution, const KvsTrace *trace,
                                 gboolean is_wide);
