#pragma once

#include "output/link.h"
#include "output/table.h"
#include "query/compare.h"
#include "query/histogram.h"

/* The results of queries as tables, in their usual order. docs/cli.md lists the columns. Rows have
 * a KvsLink as their data, except in the tables of preemptors and of a histogram. */

KvsTable *kvs_statistics_to_table (const KvsStatistics *statistics);
KvsTable *kvs_comparison_to_table (const KvsComparison *comparison);
KvsTable *kvs_budgets_to_table (const KvsQuery *query, const GArray *budgets);
KvsTable *kvs_preemptors_to_table (const KvsQuery *query, const GArray *preemptors);
KvsTable *kvs_spans_to_table (const KvsQuery *query, const KvsSpanRef *spans, guint n_spans);
KvsTable *kvs_histogram_to_table (const KvsHistogram *histogram, gboolean in_ticks);

/* Each of these runs a query and makes its table. */

KvsTable *kvs_tabulate_statistics (const KvsQuery *query, const KvsGrouping *grouping,
                                   KvsPercentiles percentiles, KvsJob *job, GError **error);
KvsTable *kvs_tabulate_comparison (const KvsQuery *before, const KvsQuery *after,
                                   const KvsGrouping *grouping, KvsJob *job, GError **error);
KvsTable *kvs_tabulate_budgets (const KvsQuery *query, KvsJob *job, GError **error);
KvsTable *kvs_tabulate_guest_tasks (const KvsQuery *query, KvsJob *job, GError **error);
KvsTable *kvs_tabulate_preemptors (const KvsQuery *query, KvsJob *job, GError **error);
KvsTable *kvs_tabulate_slowest (const KvsQuery *query, guint count, KvsJob *job, GError **error);
/* These three ignore the query's kind. A matrix has a row for each target and a column for each
 * sender, and the list a row for each pair. */
KvsTable *kvs_tabulate_ipi_matrix (const KvsQuery *query, KvsJob *job, GError **error);
KvsTable *kvs_tabulate_ipis (const KvsQuery *query, KvsJob *job, GError **error);
KvsTable *kvs_tabulate_timers (const KvsQuery *query, KvsJob *job, GError **error);

typedef gboolean (*KvsTableFunc) (const KvsTable *table, gpointer user_data, GError **error);

/* Hands over all the query's spans in time order, in at least one piece. */
gboolean kvs_tabulate_spans (const KvsQuery *query, KvsTableFunc func, gpointer user_data,
                             KvsJob *job, GError **error);

/* The column that shows a part, in the tables of budgets and of spans. */
const KvsColumn *kvs_part_get_column (KvsPart part);
