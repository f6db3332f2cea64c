#include "output/tables.h"

#include <glib/gi18n.h>

KvsTable *
kvs_histogram_to_table (const KvsHistogram *histogram, gboolean in_ticks)
{
  static const KvsColumn columns[] = {
    { .name = "from_ns", .title = N_ ("From"), .type = KVS_COLUMN_DURATION },
    { .name = "to_ns", .title = N_ ("Below"), .type = KVS_COLUMN_DURATION },
    { .name = "samples", .title = N_ ("Samples"), .type = KVS_COLUMN_COUNT },
    /* xgettext:no-c-format */
    { .name = "samples_pct", .title = N_ ("Samples%"), .type = KVS_COLUMN_PERCENT },
  };
  KvsTable *table = kvs_table_new (columns, G_N_ELEMENTS (columns), in_ticks, 0);
  guint64 count = 0;

  for (guint bin = histogram->first_bin; bin < histogram->end_bin; bin++)
    count += histogram->counts[bin];
  for (guint bin = histogram->first_bin; bin < histogram->end_bin; bin++)
    {
      kvs_table_add_row (table);
      kvs_table_put_integer (table, (gint64) kvs_histogram_bin_start (bin));
      kvs_table_put_integer (table, (gint64) kvs_histogram_bin_start (bin + 1));
      kvs_table_put_integer (table, (gint64) histogram->counts[bin]);
      kvs_table_put_real (table, 100.0 * (double) histogram->counts[bin] / (double) count);
    }
  return table;
}
