#pragma once

#include "query/query.h"

/* Where one vCPU's time went. The times are cut to the query's range, and the counts are of what
 * starts in it. Filters apply to all but @guest and @n_migrations. */
typedef struct
{
  guint owner;
  guint64 count;
  guint64 n_unpaired;
  guint64 guest;
  guint64 idle;
  guint64 exit;               /* The timed exits that are not idle. */
  guint64 parts[KVS_N_PARTS]; /* Those of a halt divide @idle, and the others @exit. */
  guint64 n_migrations;
  guint64 n_polled_halts; /* Work arrived in these before the thread went to sleep. */
  guint64 n_slept_halts;
  guint32 top_reason; /* The term that has most of @exit, or 0. */
  gboolean has_longest;
  KvsSpanRef longest; /* Among the exits that are not idle. */
} KvsBudget;

/* Returns a KvsBudget for each vCPU that has something in the range. It answers from the totals of
 * blocks, unless it is filtered by duration, address, CPU or another kind than the exits. */
GArray *kvs_query_budgets (const KvsQuery *query, KvsJob *job, GError **error);
