#pragma once

#include "analyses/c2c/mem-flags.h"
#include "output/table.h"

/* A column of a table of memory samples. A list of them ends with one that has no name. */
typedef struct
{
  KvsColumn column;
  KvsMemFlags counted;    /* The flags that the column counts, if it is a counter. */
  KvsMemFlags shown_with; /* If set, the column is export-only in a file without these flags. */
} KvsMemColumn;

/* An entry of such a list. Further members may follow by name. */
#define KVS_MEM_COLUMN(name_, title_, type_, ...)                                                  \
  {                                                                                                \
    .column.name = (name_), .column.title = (title_), .column.type = (type_), __VA_ARGS__          \
  }

KvsTable *kvs_mem_table_new (const KvsMemColumn *columns, const KvsMemCounts *in_file,
                             gsize data_size);
/* Puts the cells of the counter named @first, and of the counters that directly follow it. */
void kvs_mem_table_put_counts (KvsTable *table, const KvsMemColumn *columns, const char *first,
                               const KvsMemCounts *counts);
/* The cell is empty if @whole is 0. */
void kvs_mem_table_put_percent (KvsTable *table, guint64 part, guint64 whole);
