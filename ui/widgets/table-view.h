#pragma once

#include "output/table.h"
#include "output/tables.h"
#include "ui/widgets/style.h"

/* Shows a KvsTable of any length, sortable by every column. It scrolls by itself, and only the rows
 * on screen have widgets. Rows are numbered as in kvs_table_view_get_table ().
 *
 *   void row_chosen (KvsTableView *view, gpointer user_data);   the user chose a row, or none
 *   void row_activated (KvsTableView *view, guint row, int column, gpointer user_data);
 *
 * A double click or Enter activates with column -1. One click on a link cell activates with its
 * column, and so does Shift+Enter for the first of them. */
#define KVS_TYPE_TABLE_VIEW (kvs_table_view_get_type ())
G_DECLARE_FINAL_TYPE (KvsTableView, kvs_table_view, KVS, TABLE_VIEW, GtkWidget)

/* How a kind of table looks. Columns are named as in CSV, in lists joined by commas. Any member may
 * be NULL. */
typedef struct
{
  const char *hidden;   /* exported but not shown, like those with KVS_COLUMN_EXPORT_ONLY */
  const char *shown;    /* shown in spite of that flag */
  const char *first;    /* shown before the others, in this order */
  const char *optional; /* hidden while they hold nothing but zeros */
  const char *whole;    /* texts that are not shortened to make room */
  const char *links;    /* cells that one click activates */
  const char *meters;   /* percentages with a bar under them */
  const char *keys;     /* what tells rows apart, to keep the choice in a new table; else all text,
                           id, address and time columns */
  /* A colour to show before the row's first cell. */
  gboolean (*get_swatch) (const KvsTable *table, guint row, const KvsPalette *palette,
                          KvsColor *color);
  /* A stacked bar in a column of its own, after the column @bar_after. Returns how many parts. */
  guint (*get_bar) (const KvsTable *table, guint row, const KvsPalette *palette, KvsBarPart *parts);
  const char *bar_after;
  const char *bar_title; /* in N_ () */
} KvsTableStyle;

GtkWidget *kvs_table_view_new (void);
/* @style is static. Set it before a table. */
void kvs_table_view_set_style (KvsTableView *self, const KvsTableStyle *style);

/* Colours rows by the reason in their KvsLink, where the style has no swatch of its own. */
void kvs_table_view_show_reasons (KvsTableView *self, const KvsTrace *trace);
gboolean kvs_table_view_shows_reasons (KvsTableView *self);

/* Keeps the user's order and chosen row. @empty_text shows where there are no rows. */
void kvs_table_view_set_table (KvsTableView *self, KvsTable *table, const char *empty_text);
/* Shows plain text in place of a table: why there is none. */
void kvs_table_view_set_message (KvsTableView *self, const char *message);
/* As shown, so in the user's order; NULL if there is none. A long table is sorted on a worker, and
 * until then this is the one before. */
KvsTable *kvs_table_view_get_table (KvsTableView *self);

/* The user's order, as kvs_table_sort () takes it. FALSE while rows are in their table's own. */
gboolean kvs_table_view_get_order (KvsTableView *self, guint *column, gboolean *reverse);
/* Says which column a table comes sorted by, for the arrow in its heading. */
void kvs_table_view_set_natural_order (KvsTableView *self, const char *column);
/* Sorts as a first click on the heading of @column does. Call it before a table is set. */
void kvs_table_view_sort (KvsTableView *self, const char *column);

/* -1 for none, in both. Setting it emits row-chosen. */
int kvs_table_view_get_chosen_row (KvsTableView *self);
void kvs_table_view_choose_row (KvsTableView *self, int row);
