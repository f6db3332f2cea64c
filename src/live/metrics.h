#pragma once

#include "live/interval.h"
#include "query/query.h"

/* Adds intervals up, for Prometheus. docs/live.md lists the metrics and the bounds on them. */
typedef struct _KvsMetrics KvsMetrics;

KvsMetrics *kvs_metrics_new (void);
void kvs_metrics_free (KvsMetrics *self);

/* @query is as for kvs_tabulate_interval (). The series of a VM that has ended are dropped. */
gboolean kvs_metrics_add (KvsMetrics *self, const KvsInterval *interval, const KvsQuery *query,
                          GError **error);
/* In Prometheus's text format. */
GString *kvs_metrics_format (const KvsMetrics *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsMetrics, kvs_metrics_free)
