#include "output/table-cells.h"

#include "base/append.h"
#include "base/text.h"
#include "base/units.h"

#include <langinfo.h>

#define NS_PER_US 1000
#define NS_PER_MS 1000000

static void
append_duration (GString *out, gint64 duration, KvsColumnFlags flags)
{
  if (flags & KVS_COLUMN_AS_PERF)
    g_string_append_printf (out, "%.2fus", (double) duration / NS_PER_US);
  else if (duration >= NS_PER_MS)
    g_string_append_printf (out, "%.3f ms", (double) duration / NS_PER_MS);
  else
    {
      /* Nearly all durations are this short, and need no rounding. */
      const guint64 magnitude = kvs_append_sign (out, duration);

      kvs_append_unsigned (out, magnitude / NS_PER_US);
      for (const char *point = nl_langinfo (RADIXCHAR); *point; point++)
        g_string_append_c (out, *point);
      kvs_append_digits (out, magnitude % NS_PER_US, 3);
      kvs_append_bytes (out, " us", 3);
    }
}

/* Returns the width of what it appended. A terminal shows more digits than the window does. */
static guint
append_value (GString *out, const KvsTable *table, guint row, guint index)
{
  const KvsColumn *column = kvs_table_get_column (table, index);
  const KvsCell *cell = kvs_table_get_cell (table, row, index);
  const gsize start = out->len;
  g_autofree char *text = NULL;

  switch (column->type)
    {
    case KVS_COLUMN_TEXT:
      return kvs_append_for_display (out, cell->text);
    case KVS_COLUMN_ID:
    case KVS_COLUMN_COUNT:
      kvs_append_integer (out, cell->integer);
      return out->len - start;
    case KVS_COLUMN_ADDRESS:
      kvs_append_address (out, cell->integer);
      return out->len - start;
    case KVS_COLUMN_TIME:
      kvs_append_time (out, cell->integer, kvs_table_is_in_ticks (table));
      return out->len - start;
    case KVS_COLUMN_DURATION:
      if (kvs_table_is_in_ticks (table))
        kvs_append_integer (out, cell->integer);
      else
        append_duration (out, cell->integer, column->flags);
      break;
    case KVS_COLUMN_PERCENT:
      g_string_append_printf (out, column->flags & KVS_COLUMN_SIGNED ? "%+.2f%%" : "%.2f%%",
                              cell->real);
      break;
    case KVS_COLUMN_REAL:
      text = kvs_table_format_cell (table, row, index);
      g_string_append (out, text);
      break;
    }
  /* A locale's separators need not be ASCII. */
  return kvs_text_width (out->str + start);
}

static KvsCellExtent
add_cell (KvsCellTexts *texts, const KvsTable *table, guint row, guint index)
{
  KvsColumnExtent *column = &texts->columns[index];
  const gsize start = texts->texts->len;
  guint width = 1;

  if (kvs_table_get_cell (table, row, index)->state == KVS_CELL_SET)
    {
      width = append_value (texts->texts, table, row, index);
      column->has_values = TRUE;
    }
  else
    g_string_append_c (texts->texts, '-');
  column->width = MAX (column->width, width);
  return (KvsCellExtent){ .size = texts->texts->len - start, .width = width };
}

KvsCellTexts *
kvs_cell_texts_new (void)
{
  KvsCellTexts *texts = g_new0 (KvsCellTexts, 1);

  texts->texts = g_string_new (NULL);
  texts->cells = g_array_new (FALSE, TRUE, sizeof (KvsCellExtent));
  return texts;
}

void
kvs_cell_texts_set (KvsCellTexts *texts, const KvsTable *table, guint first_row, guint n_rows)
{
  const guint n_columns = kvs_table_get_n_columns (table);
  g_autofree guint *shown = g_new (guint, n_columns);
  guint n_shown = 0;

  texts->n_rows = n_rows;
  g_string_truncate (texts->texts, 0);
  g_array_set_size (g_array_set_size (texts->cells, 0), n_rows * n_columns);
  g_free (texts->columns);
  texts->columns = g_new0 (KvsColumnExtent, n_columns);
  for (guint i = 0; i < n_columns; i++)
    if (!(kvs_table_get_column (table, i)->flags & KVS_COLUMN_EXPORT_ONLY))
      shown[n_shown++] = i;
  for (guint row = 0; row < n_rows; row++)
    for (guint i = 0; i < n_shown; i++)
      g_array_index (texts->cells, KvsCellExtent, row * n_columns + shown[i]) =
          add_cell (texts, table, first_row + row, shown[i]);
}

void
kvs_cell_texts_free (KvsCellTexts *texts)
{
  g_string_free (texts->texts, TRUE);
  g_array_unref (texts->cells);
  g_free (texts->columns);
  g_free (texts);
}
