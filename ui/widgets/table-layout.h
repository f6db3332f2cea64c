#pragma once

#include "ui/widgets/table-view.h"

/* Which columns of a table are shown, and where. Its headings and rows share it. */

#define KVS_BAR_COLUMN (-1)
#define KVS_CELL_PADDING 6
#define KVS_EDGE_PADDING 6 /* besides, before the first column and after the last */
#define KVS_SWATCH_WIDTH 18

typedef struct
{
  int column; /* in the table, or KVS_BAR_COLUMN */
  const char *title;
  int place; /* lower ones stand further left */
  gboolean is_text;
  gboolean is_whole;
  gboolean is_link;
  gboolean is_meter;
  int least_width; /* its heading's */
  int natural_width;
  int x;
  int width;
} KvsShownColumn;

typedef struct
{
  KvsTable *table;
  const KvsTableStyle *style;
  const KvsTrace *trace; /* if rows are coloured by reason */
  GArray *columns;       /* KvsShownColumn */
  gboolean shows_all;    /* Otherwise the last columns are left out where room is short. */
  guint n_fitted;        /* So many of the columns have a place. */
  gboolean is_too_wide;  /* Not all columns fit. */
  int width;
  int frozen_width; /* What lies left of this stays in view while the rest scrolls. */
  int scroll_x;
} KvsTableLayout;

/* For the text of a cell, with digits of equal width. */
PangoLayout *kvs_create_cell_text (GtkWidget *widget);

/* Whether @name is in a list of KvsTableStyle, which may be NULL. */
gboolean kvs_column_is_listed (const char *list, const char *name);

/* Returns whether other columns are shown now. Those that stay never get narrower, so that a table
 * that follows the timeline stands still. @widget gives the font. */
gboolean kvs_table_layout_set_table (KvsTableLayout *layout, KvsTable *table, GtkWidget *widget);
/* Shares out @width. Where the columns do not all fit, @button_width stays free at the end. */
void kvs_table_layout_fit (KvsTableLayout *layout, int width, int button_width);
void kvs_table_layout_clear (KvsTableLayout *layout);

/* FALSE if the row has none. */
gboolean kvs_table_layout_get_swatch (const KvsTableLayout *layout, guint row,
                                      const KvsPalette *palette, KvsColor *color);
/* Where the text of a column begins. */
int kvs_table_layout_get_indent (const KvsTableLayout *layout, guint position);

/* The column at @x of the scrolled view, or NULL. */
const KvsShownColumn *kvs_table_layout_find (const KvsTableLayout *layout, double x);

static inline KvsShownColumn *
kvs_table_layout_get (const KvsTableLayout *layout, guint position)
{
  return &g_array_index (layout->columns, KvsShownColumn, position);
}
