#include "analyses/c2c/columns.h"

#include <math.h>

KvsTable *
kvs_fact_table_new (const KvsFactColumn *columns, const KvsFactCounts *in_file, gsize data_size)
{
  guint n_columns = 0;

  while (columns[n_columns].column.name)
    n_columns++;

  g_autofree KvsColumn *plain = g_new (KvsColumn, n_columns);

  for (guint i = 0; i < n_columns; i++)
    {
      plain[i] = columns[i].column;
      if (columns[i].shown_with && !kvs_fact_counts_sum (in_file, columns[i].shown_with))
        plain[i].flags |= KVS_COLUMN_EXPORT_ONLY;
    }
  return kvs_table_new (plain, n_columns, FALSE, data_size);
}

void
kvs_fact_table_put_counts (KvsTable *table, const KvsFactColumn *columns, const char *first,
                           const KvsFactCounts *counts)
{
  while (!g_str_equal (columns->column.name, first))
    columns++;
  for (; columns->facts; columns++)
    kvs_table_put_integer (table, kvs_fact_counts_sum (counts, columns->facts));
}

void
kvs_table_put_share (KvsTable *table, guint64 part, guint64 whole)
{
  kvs_table_put_real (table, whole ? 100.0 * part / whole : NAN);
}
