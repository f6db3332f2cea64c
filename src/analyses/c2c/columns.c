#include "analyses/c2c/columns.h"

#include <math.h>

KvsTable *
kvs_mem_table_new (const KvsMemColumn *columns, const KvsMemCounts *in_file, gsize data_size)
{
  guint n_columns = 0;

  while (columns[n_columns].column.name)
    n_columns++;

  g_autofree KvsColumn *plain = g_new (KvsColumn, n_columns);

  for (guint i = 0; i < n_columns; i++)
    {
      plain[i] = columns[i].column;
      if (columns[i].shown_with && !kvs_mem_counts_sum (in_file, columns[i].shown_with))
        plain[i].flags |= KVS_COLUMN_EXPORT_ONLY;
    }
  return kvs_table_new (plain, n_columns, FALSE, data_size);
}

void
kvs_mem_table_put_counts (KvsTable *table, const KvsMemColumn *columns, const char *first,
                          const KvsMemCounts *counts)
{
  while (!g_str_equal (columns->column.name, first))
    columns++;
  for (; columns->counted; columns++)
    kvs_table_put_integer (table, kvs_mem_counts_sum (counts, columns->counted));
}

void
kvs_mem_table_put_percent (KvsTable *table, guint64 part, guint64 whole)
{
  kvs_table_put_real (table, whole ? 100.0 * part / whole : NAN);
}
