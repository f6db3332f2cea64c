#pragma once

#include "query/query.h"

/* The data of a row in the tables of statistics, comparisons, budgets and spans. It is the way from
 * the row to its spans. */
typedef struct
{
  KvsGroupKey key; /* Give it to kvs_query_narrow (). */
  guint32 reason;  /* The term that gives the row its colour, or 0 for none. */
  gboolean has_longest;
  KvsSpanRef longest; /* It is of the kind that the query lists. */
} KvsLink;

/* The data of a row of a comparison. It can be read as a KvsLink too. */
typedef struct
{
  KvsLink after;
  KvsGroupKey before;
} KvsComparisonLink;
