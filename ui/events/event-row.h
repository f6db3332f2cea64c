#pragma once

#include "analyses/events/rows.h"

#include <gtk/gtk.h>

/* A guest's name has no cell of its own, and stands before its task's. */
#define KVS_N_EVENT_CELLS KVS_EVENT_COLUMN_GUEST

/* One line of a KvsEventView. Its size does not depend on what it shows. */

/* How many characters each column needs for @trace. */
void kvs_event_row_measure_columns (const KvsWorkspace *workspace, guint widths[KVS_N_EVENT_CELLS]);

GtkWidget *kvs_event_row_new (const guint widths[KVS_N_EVENT_CELLS]);
GtkWidget *kvs_event_row_new_heading (const guint widths[KVS_N_EVENT_CELLS]);

/* Shows @row of @table, which is row @number of its list. Returns the width that all of it needs.
 */
int kvs_event_row_show (GtkWidget *widget, const KvsTable *table, guint row, guint64 number);
void kvs_event_row_set_selected (GtkWidget *widget, gboolean selected);
