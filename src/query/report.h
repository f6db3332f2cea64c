#pragma once

#include "query/query.h"

typedef enum
{
  KVS_BY_REASON,
  KVS_BY_DETAIL,
  KVS_BY_DEVICE,
  KVS_BY_PC,
  KVS_BY_VCPU,
  KVS_BY_VM,
  KVS_BY_CPU,
  KVS_N_BY,
} KvsBy;

/* No keys means by reason for exits, and by detail for the other reports. */
typedef struct
{
  KvsBy keys[KVS_N_BY];
  guint n_keys;
} KvsGrouping;

/* "reason,detail". */
gboolean kvs_grouping_parse (KvsGrouping *grouping, const char *text, GError **error);

typedef enum
{
  KVS_PERCENTILES_PENDING, /* answers from block summaries, unless grouped or filtered by pc or CPU
                            */
  KVS_PERCENTILES_EXACT,   /* reads every span in the range */
} KvsPercentiles;

/* Statistics per group, sorted by samples. @grouping may be NULL. */
KvsTable *kvs_query_report (const KvsQuery *query, const KvsGrouping *grouping,
                            KvsPercentiles percentiles, KvsJob *job, GError **error);
/* The same columns with one row for all the spans together, or none if there are none. */
KvsTable *kvs_query_total (const KvsQuery *query, KvsPercentiles percentiles, KvsJob *job,
                           GError **error);
