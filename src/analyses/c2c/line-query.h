#pragma once

#include "analyses/c2c/symbols.h"
#include "query/query.h"

/* Selects memory samples, and says how to rank their cache lines. Fill one in, then leave
 * it alone: workers may be reading it. */
typedef struct
{
  KvsMemory *memory;
  KvsSymbols *symbols;

  /* Its range, threads, processes, CPUs and vCPUs apply to samples. What it says about spans, such
   * as a reason or a duration, does not. */
  KvsQuery *filter;

  KvsMetric metric;
  gboolean show_all; /* Also show the rows that perf hides for having little contention. */
} KvsLineQuery;

/* All samples, by the default metric. */
KvsLineQuery *kvs_line_query_new (KvsMemory *memory, KvsSymbols *symbols);
KvsLineQuery *kvs_line_query_copy (const KvsLineQuery *query);
void kvs_line_query_free (KvsLineQuery *query);
/* Gives @query a copy of @filter, which is about the same trace. */
void kvs_line_query_set_filter (KvsLineQuery *query, const KvsQuery *filter);

typedef struct
{
  /* Gets the indexes of a block's samples that the query takes. */
  void (*add_samples) (gpointer data, const KvsSampleBlock *block, const guint32 *indexes,
                       guint32 n_indexes);
  /* If set, this is called in place of add_samples () for a block that is selected whole. */
  void (*add_block) (gpointer data, const KvsSampleBlock *block);
  guint32 line; /* the only one to visit, or KVS_NO_LINE */
} KvsSampleVisitor;

/* Fails only when cancelled. */
gboolean kvs_line_query_visit (const KvsLineQuery *query, const KvsSampleVisitor *visitor,
                               gpointer data, KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLineQuery, kvs_line_query_free)
