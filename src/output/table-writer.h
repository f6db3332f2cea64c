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
gboolean kvs_table_writer_finish (KvsTableWriter *writer, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTableWriter, kvs_table_writer_free)
