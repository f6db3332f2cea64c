#pragma once

#include "query/statistics.h"

enum
{
  KVS_BEFORE,
  KVS_AFTER,
  KVS_N_SIDES,
};

/* One group on both sides. */
typedef struct
{
  const KvsGroup *groups[KVS_N_SIDES]; /* One of them may be NULL. */
  /* Spans in each second for which the group's vCPUs were watched. It is NAN if they were not. */
  double rates[KVS_N_SIDES];
} KvsComparedGroup;

typedef struct
{
  KvsStatistics *sides[KVS_N_SIDES];
  GArray *rows; /* KvsComparedGroup */
} KvsComparison;

/* The queries may be on different traces. Terms are matched by their names. A vCPU or a VM is
 * matched by its ids, or, after a restart, by the VM's name and the vCPU's id where that leaves no
 * doubt. */
KvsComparison *kvs_query_compare (const KvsQuery *before, const KvsQuery *after,
                                  const KvsGrouping *grouping, KvsJob *job, GError **error);
void kvs_comparison_free (KvsComparison *comparison);

/* Returns the owners of @other that are matched, in the same way, with the vCPUs of @query. */
GArray *kvs_query_match_vcpus (const KvsQuery *query, KvsTrace *other);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsComparison, kvs_comparison_free)
