#include "output/table-writer.h"

#include "base/append.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "output/table-text.h"

#define FLUSH_SIZE (64 << 10)
/* The text of a longer table is not held all at once. */
#define MAX_PIECE_ROWS 8192

struct _KvsTableWriter
{
  KvsOutputFormat format;
  GOutputStream *stream;
  GCancellable *cancellable;
  GString *out;
  KvsTableLayout layout;
  KvsAligner *aligner;
  /* Freed memory goes back to the kernel, and is slow to get again for each table. */
  KvsTablePiece *scratch[KVS_MAX_WORKERS];
  gboolean has_header;
  gboolean has_rows;
};

struct _KvsTablePiece
{
  const KvsTable *table;
  KvsTable *chosen;    /* It is @table if the user chose the columns, and else NULL. */
  KvsCellTexts *cells; /* Aligned text has these, since its padding depends on the rows before. */
  GString *rows;       /* The other formats fill this. */
};

static KvsTablePiece *
piece_new (KvsOutputFormat format)
{
  KvsTablePiece *piece = g_new0 (KvsTablePiece, 1);

  if (format == KVS_OUTPUT_TABLE)
    piece->cells = kvs_cell_texts_new ();
  piece->rows = g_string_new (NULL);
  return piece;
}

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
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_clear_pointer (&writer->scratch[i], kvs_table_piece_free);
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

static void
append_number (GString *out, KvsColumnType type, const KvsCell *cell)
{
  if (type == KVS_COLUMN_PERCENT || type == KVS_COLUMN_REAL)
    kvs_append_decimal (out, cell->real, type == KVS_COLUMN_PERCENT ? 2 : 3, ".");
  else if (type == KVS_COLUMN_ADDRESS)
    kvs_append_address (out, cell->integer);
  else
    kvs_append_integer (out, cell->integer);
}

static void
append_separated_row (GString *out, gboolean is_csv, const KvsTable *table, guint row,
                      gboolean is_header)
{
  for (guint i = 0; i < kvs_table_get_n_columns (table); i++)
    {
      const KvsColumn *column = kvs_table_get_column (table, i);
      const KvsCell *cell = is_header ? NULL : kvs_table_get_cell (table, row, i);

      if (i > 0)
        g_string_append_c (out, is_csv ? ',' : '\t');
      if (!cell)
        g_string_append (out, column->name);
      else if (cell->state == KVS_CELL_SET && column->type != KVS_COLUMN_TEXT)
        append_number (out, column->type, cell);
      else if (cell->state == KVS_CELL_SET)
        {
          g_autofree char *without_tabs = is_csv ? NULL : kvs_text_for_display (cell->text);

          kvs_append_csv_text (out, is_csv ? cell->text : without_tabs);
        }
    }
  g_string_append (out, is_csv ? "\r\n" : "\n");
}

/* It begins with the comma that follows the row before. */
static void
append_json_row (GString *out, const KvsTable *table, guint row)
{
  g_string_append (out, ",\n  {");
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

/* Takes the rows from @first_row on, and at most @max_rows. */
static void
fill_piece (KvsTablePiece *piece, KvsOutputFormat format, const KvsTable *table, guint first_row,
            guint max_rows)
{
  const guint n_rows = MIN (max_rows, kvs_table_get_n_rows (table) - first_row);

  piece->table = table;
  if (piece->cells)
    {
      kvs_cell_texts_set (piece->cells, table, first_row, n_rows);
      return;
    }
  g_string_truncate (piece->rows, 0);
  for (guint row = first_row; row < first_row + n_rows; row++)
    if (format == KVS_OUTPUT_JSON)
      append_json_row (piece->rows, table, row);
    else
      append_separated_row (piece->rows, format == KVS_OUTPUT_CSV, table, row, FALSE);
}

void
kvs_table_piece_free (KvsTablePiece *piece)
{
  g_clear_pointer (&piece->chosen, kvs_table_unref);
  g_clear_pointer (&piece->cells, kvs_cell_texts_free);
  g_string_free (piece->rows, TRUE);
  g_free (piece);
}

/* Replaces *@table by the new *@chosen if the layout names columns. */
static gboolean
choose_columns (const KvsTableWriter *writer, const KvsTable **table, KvsTable **chosen,
                GError **error)
{
  if (writer->layout.columns)
    *table = *chosen = kvs_table_choose_columns (*table, writer->layout.columns, error);
  return *table != NULL;
}

KvsTablePiece *
kvs_table_writer_prepare (const KvsTableWriter *writer, const KvsTable *table, GError **error)
{
  KvsTable *chosen = NULL;
  KvsTablePiece *piece;

  if (!choose_columns (writer, &table, &chosen, error))
    return NULL;
  piece = piece_new (writer->format);
  fill_piece (piece, writer->format, table, 0, G_MAXUINT);
  piece->chosen = chosen;
  return piece;
}

static void
append_rows (KvsTableWriter *writer, const KvsTablePiece *piece)
{
  const gboolean is_json = writer->format == KVS_OUTPUT_JSON;
  const gsize skipped = is_json && !writer->has_rows ? strlen (",") : 0;

  if (!writer->has_header && is_json)
    g_string_append_c (writer->out, '[');
  else if (!writer->has_header)
    append_separated_row (writer->out, writer->format == KVS_OUTPUT_CSV, piece->table, 0, TRUE);
  writer->has_header = TRUE;
  if (piece->rows->len == 0)
    return;
  kvs_append_bytes (writer->out, piece->rows->str + skipped, piece->rows->len - skipped);
  writer->has_rows = TRUE;
}

gboolean
kvs_table_writer_add_piece (KvsTableWriter *writer, const KvsTablePiece *piece, GError **error)
{
  if (piece->cells)
    kvs_aligner_append (writer->aligner, piece->table, piece->cells, &writer->layout, writer->out);
  else
    append_rows (writer, piece);
  return flush (writer, FLUSH_SIZE, error);
}

/* Consecutive pieces of a table, one for each worker. */
typedef struct
{
  KvsTableWriter *writer;
  const KvsTable *table;
  guint first_piece;
} Batch;

static gboolean
fill_scratch (guint worker, gsize item, gpointer user_data, GError **error)
{
  const Batch *batch = user_data;
  KvsTableWriter *writer = batch->writer;

  if (!writer->scratch[item])
    writer->scratch[item] = piece_new (writer->format);
  fill_piece (writer->scratch[item], writer->format, batch->table,
              (batch->first_piece + item) * MAX_PIECE_ROWS, MAX_PIECE_ROWS);
  return TRUE;
}

typedef gboolean (*PieceFunc) (KvsTableWriter *writer, const KvsTablePiece *piece, GError **error);

/* Formats the pieces from @first on in parallel, and calls @func on each in their order. A table
 * without rows has one piece. */
static gboolean
visit_pieces (KvsTableWriter *writer, const KvsTable *table, guint first, PieceFunc func,
              GError **error)
{
  const guint n_pieces = (MAX (kvs_table_get_n_rows (table), 1) - 1) / MAX_PIECE_ROWS + 1;

  for (guint count; first < n_pieces; first += count)
    {
      count = MIN (n_pieces - first, kvs_worker_count ());
      kvs_parallel_for (count, fill_scratch,
                        &(Batch){ .writer = writer, .table = table, .first_piece = first }, NULL,
                        NULL);
      for (guint i = 0; i < count; i++)
        if (!func (writer, writer->scratch[i], error))
          return FALSE;
    }
  return TRUE;
}

static gboolean
widen_for_piece (KvsTableWriter *writer, const KvsTablePiece *piece, GError **error)
{
  kvs_aligner_widen (writer->aligner, piece->table, piece->cells);
  return TRUE;
}

gboolean
kvs_table_writer_add (KvsTableWriter *writer, const KvsTable *table, GError **error)
{
  g_autoptr (KvsTable) chosen = NULL;

  if (!choose_columns (writer, &table, &chosen, error))
    return FALSE;
  /* The first piece has to be as wide as the later ones. */
  if (writer->format == KVS_OUTPUT_TABLE)
    visit_pieces (writer, table, 1, widen_for_piece, NULL);
  return visit_pieces (writer, table, 0, kvs_table_writer_add_piece, error);
}

gboolean
kvs_table_writer_flush (KvsTableWriter *writer, GError **error)
{
  return flush (writer, 1, error);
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
