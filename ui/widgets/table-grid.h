#pragma once

#include "ui/widgets/scroll-area.h"
#include "ui/widgets/table-view.h"

/* The scrolling part of a KvsTableView: headings, and the rows on screen. It only reports what the
 * user does:
 *
 *   void heading_clicked (KvsTableGrid *grid, guint column, gpointer user_data);
 *   void row_clicked (KvsTableGrid *grid, int row, gpointer user_data);
 *   void row_activated (KvsTableGrid *grid, guint row, int column, gpointer user_data); */
#define KVS_TYPE_TABLE_GRID (kvs_table_grid_get_type ())
G_DECLARE_FINAL_TYPE (KvsTableGrid, kvs_table_grid, KVS, TABLE_GRID, KvsScrollArea)

void kvs_table_grid_set_style (KvsTableGrid *self, const KvsTableStyle *style);
void kvs_table_grid_show_reasons (KvsTableGrid *self, const KvsTrace *trace);
gboolean kvs_table_grid_shows_reasons (KvsTableGrid *self);
/* @table may be NULL, and @sorted_column -1. */
void kvs_table_grid_set_table (KvsTableGrid *self, KvsTable *table, int sorted_column,
                               gboolean is_descending);
KvsTable *kvs_table_grid_get_table (KvsTableGrid *self);

/* -1 for none. */
void kvs_table_grid_set_chosen (KvsTableGrid *self, int row);
int kvs_table_grid_get_chosen (KvsTableGrid *self);
void kvs_table_grid_reveal_row (KvsTableGrid *self, int row);
