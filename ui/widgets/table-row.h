#pragma once

#include "ui/widgets/table-layout.h"

/* One row of a table on screen. It draws its cells itself: a widget for each would make a table
 * too slow to follow the timeline. */
#define KVS_TYPE_TABLE_ROW (kvs_table_row_get_type ())
G_DECLARE_FINAL_TYPE (KvsTableRow, kvs_table_row, KVS, TABLE_ROW, GtkWidget)

/* @layout outlives the row. */
GtkWidget *kvs_table_row_new (const KvsTableLayout *layout);
/* -1 for none. The row reads its table only when that number changes. */
void kvs_table_row_bind (KvsTableRow *self, int row);
void kvs_table_row_set_chosen (KvsTableRow *self, gboolean is_chosen);
/* "Name: io, Samples: 12,298, …" */
const char *kvs_table_row_get_label (KvsTableRow *self);
