#include "output/table-cells.h"

#include "base/append.h"
#include "base/text.h"
#include "base/units.h"

#include <langinfo.h>
#include <math.h>

#define NS_PER_US 1000
#define NS_PER_MS 1000000
#define PREFETCHED_ROWS 2

static void
append_decimal (GString *out, double value, guint n_decimals, const char *unit)
{
  kvs_append_decimal (out, value, n_decimals, nl_langinfo (RADIXCHAR));
  kvs_append_bytes (out, unit, strlen (unit));
}

static void
append_duration (GString *out, gint64 duration, KvsColumnFlags flags)
{
  if (flags & KVS_COLUMN_AS_PERF)
    append_decimal (out, (double) duration / NS_PER_US, 2, "us");
  else if (duration >= NS_PER_MS)
    append_decimal (out, (double) duration / NS_PER_MS, 3, " ms");
  else
    append_decimal (out, (double) duration / NS_PER_US, 3, " us");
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
      if ((column->flags & KVS_COLUMN_SIGNED) && !signbit (cell->real))
        g_string_append_c (out, '+');
      append_decimal (out, cell->real, 2, "%");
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
      {
        /* The rows of a large sorted table lie all over memory. */
        if (row + PREFETCHED_ROWS < n_rows)
          __builtin_prefetch (
              kvs_table_get_cell (table, first_row + row + PREFETCHED_ROWS, shown[i]));
        g_array_index (texts->cells, KvsCellExtent, row * n_columns + shown[i]) =
            add_cell (texts, table, first_row + row, shown[i]);
      }
}

void
kvs_cell_texts_free (KvsCellTexts *texts)
{
  g_string_free (texts->texts, TRUE);
  g_array_unref (texts->cells);
  g_free (texts->columns);
  g_free (texts);
}
