#include "output/table-writer.h"

#include "base/text.h"
#include "base/units.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define FLUSH_SIZE (64 << 10)
#define COLUMN_GAP 2

struct _KvsTableWriter
{
  KvsOutputFormat format;
  GOutputStream *stream;
  GCancellable *cancellable;
  GString *out;
  GArray *widths; /* The width of each column on a terminal. It never shrinks. */
  gboolean has_header;
  gboolean has_rows;
};

KvsTableWriter *
kvs_table_writer_new (KvsOutputFormat format, GOutputStream *stream, GCancellable *cancellable)
{
  KvsTableWriter *writer = g_new (KvsTableWriter, 1);

  *writer = (KvsTableWriter){ .format = format,
                              .stream = stream,
                              .cancellable = cancellable,
                              .out = g_string_new (NULL),
                              .widths = g_array_new (FALSE, TRUE, sizeof (guint)) };
  return writer;
}

void
kvs_table_writer_free (KvsTableWriter *writer)
{
  g_string_free (writer->out, TRUE);
  g_array_unref (writer->widths);
  g_free (writer);
}

static gboolean
flush (KvsTableWriter *writer, gsize threshold, GError **error)
{
  gboolean is_written;

  if (writer->out->len < threshold)
    return TRUE;
  is_written = g_output_stream_write_all (writer->stream, writer->out->str, writer->out->len, NULL,
                                          writer->cancellable, error);
  g_string_truncate (writer->out, 0);
  return is_written;
}

/* A list of millions of exits spends most of its time here, and printf () is five times slower. */
static void
append_integer (GString *out, guint64 value, guint base)
{
  char digits[24], *first = digits + sizeof digits;

  do
    *--first = "0123456789abcdef"[base == 16 ? value % 16 : value % 10];
  while ((value = base == 16 ? value / 16 : value / 10));
  g_string_append_len (out, first, digits + sizeof digits - first);
}

static void
append_number (GString *out, KvsColumnType type, const KvsCell *cell)
{
  char buffer[512];

  if (type == KVS_COLUMN_PERCENT || type == KVS_COLUMN_REAL)
    g_string_append (out,
                     g_ascii_formatd (buffer, sizeof buffer,
                                      type == KVS_COLUMN_PERCENT ? "%.2f" : "%.3f", cell->real));
  else if (type == KVS_COLUMN_ADDRESS)
    append_integer (g_string_append (out, "0x"), cell->integer, 16);
  else if (cell->integer < 0)
    append_integer (g_string_append_c (out, '-'), -(guint64) cell->integer, 10);
  else
    append_integer (out, cell->integer, 10);
}

static void
append_separated_row (KvsTableWriter *writer, const KvsTable *table, guint row, gboolean is_header)
{
  gboolean is_csv = writer->format == KVS_OUTPUT_CSV;

  for (guint i = 0; i < kvs_table_get_n_columns (table); i++)
    {
      const KvsColumn *column = kvs_table_get_column (table, i);
      const KvsCell *cell = is_header ? NULL : kvs_table_get_cell (table, row, i);

      if (i > 0)
        g_string_append_c (writer->out, is_csv ? ',' : '\t');
      if (!cell)
        g_string_append (writer->out, column->name);
      else if (cell->state == KVS_CELL_SET && column->type != KVS_COLUMN_TEXT)
        append_number (writer->out, column->type, cell);
      else if (cell->state == KVS_CELL_SET)
        {
          g_autofree char *without_tabs = is_csv ? NULL : kvs_text_for_display (cell->text);

          kvs_append_csv_text (writer->out, is_csv ? cell->text : without_tabs);
        }
    }
  g_string_append (writer->out, is_csv ? "\r\n" : "\n");
}

static void
append_json_row (KvsTableWriter *writer, const KvsTable *table, guint row)
{
  GString *out = g_string_append (writer->out, writer->has_rows ? ",\n  {" : "\n  {");

  for (guint i = 0; i < kvs_table_get_n_columns (table); i++)
    {
      const KvsColumn *column = kvs_table_get_column (table, i);
      const KvsCell *cell = kvs_table_get_cell (table, row, i);
      const char *quote = column->type == KVS_COLUMN_ADDRESS ? "\"" : "";

      g_string_append (g_string_append (g_string_append (out, i ? ", \"" : "\""), column->name),
                       "\": ");
      if (cell->state != KVS_CELL_SET)
        g_string_append (out, "null");
      else if (column->type == KVS_COLUMN_TEXT)
        kvs_append_json_text (out, cell->text);
      else
        {
          append_number (g_string_append (out, quote), column->type, cell);
          g_string_append (out, quote);
        }
    }
  g_string_append_c (out, '}');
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
is_shown (const KvsTable *table, guint column)
{
  return !(kvs_table_get_column (table, column)->flags & KVS_COLUMN_EXPORT_ONLY);
}

static char *
get_terminal_text (const KvsTable *table, guint row, guint column, gboolean is_header)
{
  return is_header ? g_strdup (_ (kvs_table_get_column (table, column)->title))
                   : format_for_terminal (table, row, column);
}

static void
measure (KvsTableWriter *writer, const KvsTable *table)
{
  guint n_rows = kvs_table_get_n_rows (table);

  g_array_set_size (writer->widths, kvs_table_get_n_columns (table));
  for (guint column = 0; column < writer->widths->len; column++)
    for (guint row = 0; is_shown (table, column) && row <= n_rows; row++)
      {
        g_autofree char *text = get_terminal_text (table, row, column, row == n_rows);
        guint *width = &g_array_index (writer->widths, guint, column);

        *width = MAX (*width, kvs_text_width (text));
      }
}

static void
append_aligned_row (KvsTableWriter *writer, const KvsTable *table, guint row, gboolean is_header)
{
  guint spaces = 0;

  for (guint column = 0; column < writer->widths->len; column++)
    {
      gboolean is_text = kvs_table_get_column (table, column)->type == KVS_COLUMN_TEXT;
      g_autofree char *text =
          is_shown (table, column) ? get_terminal_text (table, row, column, is_header) : NULL;
      guint padding;

      if (!text)
        continue;
      padding = g_array_index (writer->widths, guint, column) - kvs_text_width (text);
      g_string_append_printf (writer->out, "%*s%s", (int) (spaces + (is_text ? 0 : padding)), "",
                              text);
      spaces = COLUMN_GAP + (is_text ? padding : 0);
    }
  g_string_append_c (writer->out, '\n');
}

static void
append_row (KvsTableWriter *writer, const KvsTable *table, guint row, gboolean is_header)
{
  if (writer->format == KVS_OUTPUT_TABLE)
    append_aligned_row (writer, table, row, is_header);
  else if (writer->format != KVS_OUTPUT_JSON)
    append_separated_row (writer, table, row, is_header);
  else if (is_header)
    g_string_append_c (writer->out, '[');
  else
    append_json_row (writer, table, row);
}

gboolean
kvs_table_writer_add (KvsTableWriter *writer, const KvsTable *table, GError **error)
{
  if (writer->format == KVS_OUTPUT_TABLE)
    measure (writer, table);
  if (!writer->has_header)
    append_row (writer, table, 0, TRUE);
  writer->has_header = TRUE;
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    {
      append_row (writer, table, row, FALSE);
      writer->has_rows = TRUE;
      if (!flush (writer, FLUSH_SIZE, error))
        return FALSE;
    }
  return TRUE;
}

gboolean
kvs_table_writer_finish (KvsTableWriter *writer, GError **error)
{
  if (writer->format == KVS_OUTPUT_JSON)
    g_string_append (writer->out, writer->has_rows ? "\n]\n" : "]\n");
  return flush (writer, 1, error);
}

gboolean
kvs_table_write (const KvsTable *table, KvsOutputFormat format, GOutputStream *stream,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (KvsTableWriter) writer = kvs_table_writer_new (format, stream, cancellable);

  return kvs_table_writer_add (writer, table, error) && kvs_table_writer_finish (writer, error);
}
