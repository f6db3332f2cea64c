#include "ui/widgets/table-layout.h"

#include "output/tables.h"

#include <glib/gi18n.h>

/* Widths come from this many rows at each end of the table. */
#define SAMPLE_ROWS 24
#define MAX_ROWS_TO_CHECK 2000
#define MAX_TEXT_WIDTH 340
#define MIN_TEXT_WIDTH 150
#define METER_WIDTH 76
#define BAR_WIDTH 260

PangoLayout *
kvs_create_cell_text (GtkWidget *widget)
{
  PangoLayout *text = gtk_widget_create_pango_layout (widget, NULL);
  g_autoptr (PangoAttrList) attributes = pango_attr_list_new ();

  pango_attr_list_insert (attributes, pango_attr_font_features_new ("tnum"));
  pango_layout_set_attributes (text, attributes);
  pango_layout_set_ellipsize (text, PANGO_ELLIPSIZE_END);
  pango_layout_set_auto_dir (text, FALSE);
  return text;
}

/* How far into @list it is, or G_MAXINT. */
static int
find_in_list (const char *list, const char *name)
{
  gsize length = strlen (name);

  for (const char *at = list ? strstr (list, name) : NULL; at; at = strstr (at + 1, name))
    if ((at == list || at[-1] == ',') && (at[length] == ',' || !at[length]))
      return (int) (at - list);
  return G_MAXINT;
}

gboolean
kvs_column_is_listed (const char *list, const char *name)
{
  return find_in_list (list, name) < G_MAXINT;
}

static gboolean
is_blank (const KvsTable *table, guint column)
{
  gboolean is_count = kvs_table_get_column (table, column)->type == KVS_COLUMN_COUNT;

  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    {
      const KvsCell *cell = kvs_table_get_cell (table, row, column);

      if (row > MAX_ROWS_TO_CHECK ||
          (cell->state != KVS_CELL_EMPTY && (!is_count || cell->integer != 0)))
        return FALSE;
    }
  return TRUE;
}

static int
compare_places (gconstpointer a, gconstpointer b)
{
  const KvsShownColumn *left = a, *right = b;

  return (left->place > right->place) - (left->place < right->place);
}

static GArray *
choose_columns (const KvsTable *table, const KvsTableStyle *style)
{
  GArray *columns = g_array_new (FALSE, FALSE, sizeof (KvsShownColumn));

  for (guint i = 0; table && i < kvs_table_get_n_columns (table); i++)
    {
      const KvsColumn *column = kvs_table_get_column (table, i);
      KvsShownColumn shown = {
        .column = (int) i,
        .title = g_intern_string (_ (column->title)),
        .place = find_in_list (style->first, column->name),
        .is_text = column->type == KVS_COLUMN_TEXT,
        .is_whole = kvs_column_is_listed (style->whole, column->name),
        .is_link = kvs_column_is_listed (style->links, column->name),
        .is_meter = kvs_column_is_listed (style->meters, column->name),
      };
      KvsShownColumn bar = { KVS_BAR_COLUMN, style->bar_title ? _ (style->bar_title) : "",
                             shown.place, .is_text = TRUE, .natural_width = BAR_WIDTH };

      if ((!(column->flags & KVS_COLUMN_EXPORT_ONLY) ||
           kvs_column_is_listed (style->shown, column->name)) &&
          !kvs_column_is_listed (style->hidden, column->name) &&
          !(kvs_column_is_listed (style->optional, column->name) && is_blank (table, i)))
        g_array_append_val (columns, shown);
      if (style->get_bar && g_strcmp0 (style->bar_after, column->name) == 0)
        g_array_append_val (columns, bar);
    }
  g_array_sort (columns, compare_places);
  return columns;
}

static gboolean
are_same_columns (const GArray *a, const GArray *b)
{
  for (guint i = 0; a->len == b->len && i < a->len; i++)
    {
      const KvsShownColumn *left = &g_array_index (a, KvsShownColumn, i),
                           *right = &g_array_index (b, KvsShownColumn, i);

      if (left->column != right->column || !g_str_equal (left->title, right->title))
        return FALSE;
    }
  return a->len == b->len;
}

static int
measure_column (const KvsTable *table, guint column, PangoLayout *text)
{
  guint n_rows = kvs_table_get_n_rows (table);
  g_autofree char *longest = g_strdup ("");
  int width;

  for (guint row = 0; row < n_rows; row++)
    {
      char *cell;

      if (row == SAMPLE_ROWS)
        row = MAX (row, n_rows - SAMPLE_ROWS);
      cell = kvs_table_format_cell (table, row, column);
      if (g_utf8_strlen (cell, -1) > g_utf8_strlen (longest, -1))
        {
          g_free (longest);
          longest = cell;
        }
      else
        g_free (cell);
    }
  pango_layout_set_text (text, longest, -1);
  pango_layout_get_pixel_size (text, &width, NULL);
  /* Another text of that length may be a little wider. */
  return MIN (width +
                  (kvs_table_get_column (table, column)->type == KVS_COLUMN_TEXT ? width / 12 : 2),
              MAX_TEXT_WIDTH);
}

gboolean
kvs_table_layout_set_table (KvsTableLayout *layout, KvsTable *table, GtkWidget *widget)
{
  g_autoptr (PangoLayout) text = kvs_create_cell_text (widget);
  g_autoptr (GArray) columns = choose_columns (table, layout->style);
  gboolean is_new = !are_same_columns (layout->columns, columns);

  if (table)
    kvs_table_ref (table);
  g_clear_pointer (&layout->table, kvs_table_unref);
  layout->table = table;
  if (is_new)
    {
      g_array_unref (layout->columns);
      layout->columns = g_steal_pointer (&columns);
      layout->n_fitted = 0;
    }
  for (guint i = 0; i < layout->columns->len; i++)
    {
      KvsShownColumn *shown = kvs_table_layout_get (layout, i);
      int width = kvs_table_layout_get_indent (layout, i) + KVS_CELL_PADDING;

      if (shown->column != KVS_BAR_COLUMN)
        width += measure_column (table, (guint) shown->column, text);
      shown->natural_width =
          MAX (shown->natural_width, shown->is_meter ? MAX (width, METER_WIDTH) : width);
    }
  return is_new;
}

/* Where room is short, the first column keeps its names and the other texts give way. */
static int
get_slack (const KvsShownColumn *shown, guint position)
{
  return shown->is_text && !shown->is_whole && position > 0
             ? MAX (0, shown->width - MAX (shown->least_width, MIN_TEXT_WIDTH))
             : 0;
}

/* How many of the first columns fit into @room once their texts have given way. */
static guint
count_fitting (const KvsTableLayout *layout, int room)
{
  for (guint i = 0; i < layout->columns->len; i++)
    {
      const KvsShownColumn *shown = kvs_table_layout_get (layout, i);

      room -= shown->width - get_slack (shown, i);
      if (room < 0 && i > 0)
        return i;
    }
  return layout->columns->len;
}

void
kvs_table_layout_fit (KvsTableLayout *layout, int width, int button_width)
{
  int spare = width - 2 * KVS_EDGE_PADDING, slack = 0;
  guint n_columns = layout->columns->len;

  for (guint i = 0; i < n_columns; i++)
    {
      KvsShownColumn *shown = kvs_table_layout_get (layout, i);

      shown->width = MAX (shown->natural_width, shown->least_width);
    }
  layout->is_too_wide = count_fitting (layout, spare) < n_columns;
  if (layout->is_too_wide)
    spare -= button_width;
  if (!layout->shows_all)
    n_columns = count_fitting (layout, spare);
  layout->n_fitted = n_columns;
  for (guint i = 0; i < n_columns; i++)
    {
      spare -= kvs_table_layout_get (layout, i)->width;
      slack += get_slack (kvs_table_layout_get (layout, i), i);
    }
  layout->width = KVS_EDGE_PADDING;
  for (guint i = 0; i < n_columns; i++)
    {
      KvsShownColumn *shown = kvs_table_layout_get (layout, i);
      int own = get_slack (shown, i);
      /* Numbers that stand far apart are hard to read along a row. */
      int change = spare >= 0 ? MIN (spare / (int) (n_columns - i), shown->width)
                              : -MIN (own, (-spare * own + slack - 1) / MAX (slack, 1));

      shown->x = layout->width;
      shown->width += change;
      layout->width += shown->width;
      spare -= change;
      slack -= own;
    }
  layout->width += KVS_EDGE_PADDING + (layout->is_too_wide ? button_width : 0);
  layout->frozen_width = n_columns > 1 ? kvs_table_layout_get (layout, 1)->x : 0;
  /* In a narrow view, a column that stays would leave no room for the others. */
  if (layout->frozen_width > width / 2)
    layout->frozen_width = 0;
}

void
kvs_table_layout_clear (KvsTableLayout *layout)
{
  g_clear_pointer (&layout->table, kvs_table_unref);
  g_clear_pointer (&layout->columns, g_array_unref);
}

const KvsShownColumn *
kvs_table_layout_find (const KvsTableLayout *layout, double x)
{
  x += x < layout->frozen_width ? 0 : layout->scroll_x;
  for (guint i = 0; i < layout->n_fitted; i++)
    {
      const KvsShownColumn *shown = kvs_table_layout_get (layout, i);

      if (x >= shown->x && x < shown->x + shown->width)
        return shown;
    }
  return NULL;
}

gboolean
kvs_table_layout_get_swatch (const KvsTableLayout *layout, guint row, const KvsPalette *palette,
                             KvsColor *color)
{
  const KvsLink *link;

  if (layout->style->get_swatch)
    return layout->style->get_swatch (layout->table, row, palette, color);
  link = layout->trace ? kvs_table_get_row_data (layout->table, row) : NULL;
  if (!link || !link->reason)
    return FALSE;
  *color = palette->shades[kvs_reason_get_shade (kvs_trace_get_term (layout->trace, link->reason))];
  return TRUE;
}

int
kvs_table_layout_get_indent (const KvsTableLayout *layout, guint position)
{
  return KVS_CELL_PADDING +
         (position == 0 && (layout->style->get_swatch || layout->trace) ? KVS_SWATCH_WIDTH : 0);
}
