#pragma once

#include "query/report.h"

/* The groups of two queries side by side: rate per second of vCPU time, mean and p99, each with its
 * change. The queries may be on different traces. A row's link has only names, and no longest. */
KvsTable *kvs_query_compare (const KvsQuery *before, const KvsQuery *after,
                             const KvsGrouping *grouping, KvsJob *job, GError **error);
