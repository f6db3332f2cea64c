#pragma once

#include "analyses/c2c/line-query.h"
#include "output/table.h"

/* The cache lines of a query, as "perf c2c report" ranks them. */
typedef struct
{
  KvsMetric metric;
  guint line_size;
  KvsMemCounts totals;
  KvsMemCounts shared_totals; /* over the lines with a HITM or a peer hit */
  guint32 n_shared_lines;
  guint32 n_contended_lines; /* that have some of the metric, shown or not */
  KvsTable *lines;           /* most contended first */
} KvsRanking;

KvsRanking *kvs_ranking_new (const KvsLineQuery *query, KvsJob *job, GError **error);
void kvs_ranking_free (KvsRanking *ranking);

/* These map between cache lines and the rows of a ranking's table, however it is sorted. The row
 * is -1 if the line is not listed, or if @lines is NULL. */
guint32 kvs_ranking_get_line (const KvsTable *lines, guint row);
int kvs_ranking_find_row (const KvsTable *lines, guint32 line);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsRanking, kvs_ranking_free)
