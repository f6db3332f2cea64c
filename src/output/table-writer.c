#include "output/table-writer.h"

#include "base/text.h"
#include "output/table-text.h"

#define FLUSH_SIZE (64 << 10)

struct _KvsTableWriter
{
  KvsOutputFormat format;
  GOutputStream *stream;
  GCancellable *cancellable;
  GString *out;
  KvsTableLayout layout;
  KvsAligner *aligner;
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
                              .aligner = kvs_aligner_new () };
  return writer;
}

void
kvs_table_writer_free (KvsTableWriter *writer)
{
  g_string_free (writer->out, TRUE);
  kvs_aligner_free (writer->aligner);
  g_free (writer);
}

void
kvs_table_writer_set_layout (KvsTableWriter *writer, const KvsTableLayout *layout)
{
  writer->layout = layout ? *layout : (KvsTableLayout){ .width = 0 };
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

static void
append_header (KvsTableWriter *writer, const KvsTable *table)
{
  if (writer->format == KVS_OUTPUT_TABLE)
    kvs_aligner_begin (writer->aligner, table, &writer->layout, writer->out);
  else if (!writer->has_header && writer->format == KVS_OUTPUT_JSON)
    g_string_append_c (writer->out, '[');
  else if (!writer->has_header)
    append_separated_row (writer, table, 0, TRUE);
  writer->has_header = TRUE;
}

static void
append_row (KvsTableWriter *writer, const KvsTable *table, guint row)
{
  if (writer->format == KVS_OUTPUT_TABLE)
    kvs_aligner_append_row (writer->aligner, table, row, writer->out);
  else if (writer->format == KVS_OUTPUT_JSON)
    append_json_row (writer, table, row);
  else
    append_separated_row (writer, table, row, FALSE);
  writer->has_rows = TRUE;
}

gboolean
kvs_table_writer_add (KvsTableWriter *writer, const KvsTable *table, GError **error)
{
  g_autoptr (KvsTable) chosen = NULL;

  if (writer->layout.columns)
    {
      table = chosen = kvs_table_choose_columns (table, writer->layout.columns, error);
      if (!chosen)
        return FALSE;
    }
  append_header (writer, table);
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    {
      append_row (writer, table, row);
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
  kvs_aligner_finish (writer->aligner, writer->out);
  return flush (writer, 1, error);
}

gboolean
kvs_table_write (const KvsTable *table, KvsOutputFormat format, GOutputStream *stream,
                 GCancellable *cancellable, GError **error)
{
  g_autoptr (KvsTableWriter) writer = kvs_table_writer_new (format, stream, cancellable);

  return kvs_table_writer_add (writer, table, error) && kvs_table_writer_finish (writer, error);
}
