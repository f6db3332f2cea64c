#pragma once

#include "output/table-text.h"

#include <gio/gio.h>

typedef enum
{
  KVS_OUTPUT_TABLE, /* Aligned text, for a terminal. */
  KVS_OUTPUT_CSV,
  KVS_OUTPUT_JSON,
  KVS_OUTPUT_TSV, /* For the clipboard. */
} KvsOutputFormat;

gboolean kvs_table_write (const KvsTable *table, KvsOutputFormat format, GOutputStream *stream,
                          GCancellable *cancellable, GError **error);

/* For results too long to hold: writes tables of the same columns as one. Write at least one,
 * which may be empty. */
typedef struct _KvsTableWriter KvsTableWriter;

KvsTableWriter *kvs_table_writer_new (KvsOutputFormat format, GOutputStream *stream,
                                      GCancellable *cancellable);
void kvs_table_writer_free (KvsTableWriter *writer);
/* @layout may be NULL. Its strings must outlive the writer. */
void kvs_table_writer_set_layout (KvsTableWriter *writer, const KvsTableLayout *layout);
gboolean kvs_table_writer_add (KvsTableWriter *writer, const KvsTable *table, GError **error);
/* Writes out the rows so far, for a reader that is waiting for them. */
gboolean kvs_table_writer_flush (KvsTableWriter *writer, GError **error);
gboolean kvs_table_writer_finish (KvsTableWriter *writer, GError **error);

/* kvs_table_writer_add () in two steps, so that other threads can do the formatting. Any thread may
 * prepare a piece, even while another adds one. @table must outlive its piece. */
typedef struct _KvsTablePiece KvsTablePiece;

KvsTablePiece *kvs_table_writer_prepare (const KvsTableWriter *writer, const KvsTable *table,
                                         GError **error);
gboolean kvs_table_writer_add_piece (KvsTableWriter *writer, const KvsTablePiece *piece,
                                     GError **error);
void kvs_table_piece_free (KvsTablePiece *piece);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTableWriter, kvs_table_writer_free)
