#pragma once

#include "analyses/c2c/facts.h"
#include "output/table.h"

/* A table's column which, if it has @facts, counts those. A blank one ends a list. */
typedef struct
{
  KvsColumn column;
  KvsFacts facts;
  KvsFacts shown_with; /* if any: it is for export only, unless the file has one of these */
} KvsFactColumn;

KvsTable *kvs_fact_table_new (const KvsFactColumn *columns, const KvsFactCounts *in_file,
                              gsize data_size);
/* Puts the cells of the counting columns from the one named @first on.  */
void kvs_fact_table_put_counts (KvsTable *table, const KvsFactColumn *columns, const char *first,
                                const KvsFactCounts *counts);
/* Empty where @whole is 0. */
void kvs_table_put_share (KvsTable *table, guint64 part, guint64 whole);
