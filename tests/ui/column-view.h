#pragma once

#include "output/table.h"

#include <gtk/gtk.h>

/* A KvsTable in a GtkColumnView, as bench-table's peer. It is as cheap as GTK allows: rows are made
 * on demand, columns have fixed widths, and cells are GtkInscriptions, whose text sets no size. */
GtkWidget *kvs_column_view_new (KvsTable *table);

/* Both show another table of the same shape. The first tells GTK that the model has changed. The
 * second goes round the model, and sets the text of only the cells that are on screen. */
void kvs_column_view_replace_rows (GtkWidget *scroller, KvsTable *table);
void kvs_column_view_rewrite_cells (GtkWidget *scroller, KvsTable *table);
