#include "output/table-text.h"

#include "base/append.h"
#include "base/text.h"

#include <glib/gi18n.h>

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
  gboolean is_text;
  gboolean has_values;
  gboolean is_left_out;
} Column;

struct _KvsAligner
{
  Column *columns;
  guint n_columns;
  gboolean has_titles;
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

static void
widen (Column *column, const KvsColumn *description, const KvsColumnExtent *extent)
{
  if (description->flags & KVS_COLUMN_EXPORT_ONLY)
    return;
  column->is_text = description->type == KVS_COLUMN_TEXT;
  column->needed = MAX (column->needed, kvs_text_width (_ (description->title)));
  column->needed = MAX (column->needed, extent->width);
  column->has_values |= extent->has_values;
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

      if (column->is_text)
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

/* @spaces carries the padding on to the next cell, so that no line ends in it. */
static inline void
append_padded (GString *out, const Column *column, const char *text, KvsCellExtent extent,
               guint *spaces)
{
  const guint padding = column->width - extent.width;
  const gsize indent = *spaces + (column->is_text ? 0 : padding);
  char *room = kvs_append_room (out, indent + extent.size);

  memset (room, ' ', indent);
  memcpy (room + indent, text, extent.size);
  *spaces = COLUMN_GAP + (column->is_text ? padding : 0);
}

static KvsCellExtent
measure (const char *text)
{
  return (KvsCellExtent){ .size = strlen (text), .width = kvs_text_width (text) };
}

static void
append_cut (GString *out, const Column *column, const char *text, gsize size, guint *spaces)
{
  g_autofree char *whole = g_strndup (text, size);
  g_autofree char *cut = kvs_text_ellipsize (whole, column->width);

  append_padded (out, column, cut, measure (cut), spaces);
}

static inline void
append_cell (GString *out, const Column *column, const char *text, KvsCellExtent extent,
             guint *spaces)
{
  if (column->width == 0)
    return;
  if (extent.width > column->width)
    append_cut (out, column, text, extent.size, spaces);
  else
    append_padded (out, column, text, extent, spaces);
}

void
kvs_aligner_widen (KvsAligner *aligner, const KvsTable *table, const KvsCellTexts *texts)
{
  if (!aligner->columns)
    {
      aligner->n_columns = kvs_table_get_n_columns (table);
      aligner->columns = g_new0 (Column, aligner->n_columns);
    }
  for (guint i = 0; i < aligner->n_columns; i++)
    widen (&aligner->columns[i], kvs_table_get_column (table, i), &texts->columns[i]);
}

static void
fit_and_append_titles (KvsAligner *aligner, const KvsTable *table, const KvsTableLayout *layout,
                       GString *out)
{
  guint spaces = 0;

  if (layout->width > 0 && fit (aligner, table, layout))
    {
      g_free (aligner->remark);
      aligner->remark = describe_left_out (aligner, table, layout->width);
      if (kvs_table_get_n_rows (table) > SCREENFUL)
        g_string_append_printf (out, "%s%s\n", aligner->has_titles ? "\n" : "", aligner->remark);
      aligner->has_titles = FALSE;
    }
  if (aligner->has_titles)
    return;
  aligner->has_titles = TRUE;
  for (guint i = 0; i < aligner->n_columns; i++)
    {
      const char *title = _ (kvs_table_get_column (table, i)->title);

      append_cell (out, &aligner->columns[i], title, measure (title), &spaces);
    }
  g_string_append_c (out, '\n');
}

void
kvs_aligner_append (KvsAligner *aligner, const KvsTable *table, const KvsCellTexts *texts,
                    const KvsTableLayout *layout, GString *out)
{
  const KvsCellExtent *cell = (gconstpointer) texts->cells->data;
  const char *text = texts->texts->str;

  kvs_aligner_widen (aligner, table, texts);
  fit_and_append_titles (aligner, table, layout, out);
  for (guint row = 0; row < texts->n_rows; row++)
    {
      guint spaces = 0;

      for (guint i = 0; i < aligner->n_columns; i++, cell++)
        {
          append_cell (out, &aligner->columns[i], text, *cell, &spaces);
          text += cell->size;
        }
      g_string_append_c (out, '\n');
    }
}

void
kvs_aligner_finish (const KvsAligner *aligner, GString *out)
{
  if (aligner->remark)
    g_string_append_printf (out, "\n%s", aligner->remark);
}
