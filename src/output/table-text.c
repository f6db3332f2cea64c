#include "output/table-text.h"

#include "base/text.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define COLUMN_GAP 2
/* Text is cut to this width before a column is left out. The most useful column is cut only to half
 * of the terminal, because it names the rows. */
#define MIN_TEXT_WIDTH 24
/* The end of a table with more rows is off the screen, so what it leaves out is said above it too.
 */
#define SCREENFUL 50

typedef struct
{
  guint needed; /* The width of its title and of its widest cell so far. */
  guint width;  /* It is 0 if the column is not shown. */
  gboolean has_values;
  gboolean is_left_out;
} Column;

struct _KvsAligner
{
  Column *columns;
  guint n_columns;
  char *remark; /* It names the columns that are left out, or is NULL. */
};

KvsAligner *
kvs_aligner_new (void)
{
  return g_new0 (KvsAligner, 1);
}

void
kvs_aligner_free (KvsAligner *aligner)
{
  g_free (aligner->columns);
  g_free (aligner->remark);
  g_free (aligner);
}

/* A terminal shows more digits than the window does. */
static char *
format_for_terminal (const KvsTable *table, guint row, guint index)
{
  const KvsColumn *column = kvs_table_get_column (table, index);
  const KvsCell *cell = kvs_table_get_cell (table, row, index);

  if (cell->state != KVS_CELL_SET)
    return g_strdup ("-");
  if (column->type == KVS_COLUMN_PERCENT)
    return g_strdup_printf (column->flags & KVS_COLUMN_SIGNED ? "%+.2f%%" : "%.2f%%", cell->real);
  if (column->type == KVS_COLUMN_COUNT ||
      (column->type == KVS_COLUMN_DURATION && kvs_table_is_in_ticks (table)))
    return g_strdup_printf ("%" PRId64, cell->integer);
  if (column->type != KVS_COLUMN_DURATION)
    return kvs_table_format_cell (table, row, index);
  if (column->flags & KVS_COLUMN_AS_PERF)
    return g_strdup_printf ("%.2fus", (double) cell->integer / 1e3);
  if (cell->integer < 1000000)
    return g_strdup_printf ("%.3f us", (double) cell->integer / 1e3);
  return g_strdup_printf ("%.3f ms", (double) cell->integer / 1e6);
}

static gboolean
is_text (const KvsTable *table, guint column)
{
  return kvs_table_get_column (table, column)->type == KVS_COLUMN_TEXT;
}

static void
measure (Column *column, const KvsTable *table, guint index)
{
  const KvsColumn *description = kvs_table_get_column (table, index);

  if (description->flags & KVS_COLUMN_EXPORT_ONLY)
    return;
  column->needed = MAX (column->needed, kvs_text_width (_ (description->title)));
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    {
      g_autofree char *text = format_for_terminal (table, row, index);

      column->needed = MAX (column->needed, kvs_text_width (text));
      column->has_values |= kvs_table_get_cell (table, row, index)->state == KVS_CELL_SET;
    }
  column->width = column->is_left_out ? 0 : column->needed;
}

/* Returns the indexes of the columns that are shown, the most useful first. Empty ones are last. */
static GArray *
rank_columns (const KvsAligner *aligner, const KvsTable *table, const char *priorities)
{
  g_auto (GStrv) names = g_strsplit (priorities ? priorities : "", ",", -1);
  g_autofree gboolean *is_ranked = g_new0 (gboolean, aligner->n_columns);
  const guint n_names = g_strv_length (names);
  GArray *order = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint takes_empty = FALSE; takes_empty <= TRUE; takes_empty++)
    for (guint i = 0; i < n_names + aligner->n_columns; i++)
      {
        const int index =
            i < n_names ? kvs_table_find_column (table, names[i]) : (int) (i - n_names);

        if (index < 0 || is_ranked[index] || aligner->columns[index].width == 0 ||
            !(takes_empty || aligner->columns[index].has_values))
          continue;
        is_ranked[index] = TRUE;
        g_array_append_val (order, index);
      }
  return order;
}

/* Returns whether it left out a column that was shown before. */
static gboolean
fit (KvsAligner *aligner, const KvsTable *table, const KvsTableLayout *layout)
{
  g_autoptr (GArray) order = rank_columns (aligner, table, layout->priorities);
  guint room = layout->width + COLUMN_GAP, n_kept = 0;

  for (guint rank = 0; rank < order->len; rank++)
    {
      const guint index = g_array_index (order, guint, rank);
      Column *column = &aligner->columns[index];

      if (is_text (table, index))
        column->width = MIN (column->needed, rank == 0 ? layout->width / 2 : MIN_TEXT_WIDTH);
      column->is_left_out = n_kept < rank || column->width + COLUMN_GAP > room;
      if (column->is_left_out)
        column->width = 0;
      else
        {
          room -= column->width + COLUMN_GAP;
          n_kept++;
        }
    }
  /* The room that is left goes back to the text that was cut. */
  for (guint rank = 0; rank < n_kept; rank++)
    {
      Column *column = &aligner->columns[g_array_index (order, guint, rank)];
      const guint extra = MIN (room, column->needed - column->width);

      column->width += extra;
      room -= extra;
    }
  return n_kept < order->len;
}

static char *
describe_left_out (const KvsAligner *aligner, const KvsTable *table, guint width)
{
  g_autoptr (GString) names = g_string_new (NULL);
  g_autofree char *sentence = NULL;
  GString *remark = g_string_new (NULL);

  for (guint i = 0; i < aligner->n_columns; i++)
    if (aligner->columns[i].is_left_out)
      g_string_append_printf (names, "%s%s", names->len ? ", " : "",
                              kvs_table_get_column (table, i)->name);
  sentence = g_strdup_printf (
      _ ("Left out to fit the terminal: %s. Choose with --columns, or use --columns all."),
      names->str);
  kvs_append_wrapped (remark, sentence, 0, width);
  return g_string_free (remark, FALSE);
}

/* Appends the cell of one column. @spaces carries the padding on, so that no line ends in it. */
static void
append_cell (GString *out, const char *text, guint width, gboolean is_flush_left, guint *spaces)
{
  guint text_width = kvs_text_width (text);
  g_autofree char *cut = text_width > width ? kvs_text_ellipsize (text, width) : NULL;
  const guint padding = width - (cut ? kvs_text_width (cut) : text_width);

  g_string_append_printf (out, "%*s%s", (int) (*spaces + (is_flush_left ? 0 : padding)), "",
                          cut ? cut : text);
  *spaces = COLUMN_GAP + (is_flush_left ? padding : 0);
}

void
kvs_aligner_begin (KvsAligner *aligner, const KvsTable *table, const KvsTableLayout *layout,
                   GString *out)
{
  gboolean needs_titles = !aligner->columns;
  guint spaces = 0;

  if (!aligner->columns)
    {
      aligner->n_columns = kvs_table_get_n_columns (table);
      aligner->columns = g_new0 (Column, aligner->n_columns);
    }
  for (guint i = 0; i < aligner->n_columns; i++)
    measure (&aligner->columns[i], table, i);
  if (layout->width > 0 && fit (aligner, table, layout))
    {
      g_free (aligner->remark);
      aligner->remark = describe_left_out (aligner, table, layout->width);
      if (kvs_table_get_n_rows (table) > SCREENFUL)
        g_string_append_printf (out, "%s%s\n", needs_titles ? "" : "\n", aligner->remark);
      needs_titles = TRUE;
    }
  if (!needs_titles)
    return;
  for (guint i = 0; i < aligner->n_columns; i++)
    if (aligner->columns[i].width > 0)
      append_cell (out, _ (kvs_table_get_column (table, i)->title), aligner->columns[i].width,
                   is_text (table, i), &spaces);
  g_string_append_c (out, '\n');
}

void
kvs_aligner_append_row (const KvsAligner *aligner, const KvsTable *table, guint row, GString *out)
{
  guint spaces = 0;

  for (guint i = 0; i < aligner->n_columns; i++)
    if (aligner->columns[i].width > 0)
      {
        g_autofree char *text = format_for_terminal (table, row, i);

        append_cell (out, text, aligner->columns[i].width, is_text (table, i), &spaces);
      }
  g_string_append_c (out, '\n');
}

void
kvs_aligner_finish (const KvsAligner *aligner, GString *out)
{
  if (aligner->remark)
    g_string_append_printf (out, "\n%s", aligner->remark);
}
