#include "analyses/events/rows.h"

#include "analyses/events/describe.h"
#include "base/parallel.h"

#include <glib/gi18n.h>

#define TABLE_ROWS 2048
/* Pages begin small, so that a pager fills at once, and grow, so that segments are decoded seldom.
 */
#define MAX_PAGE_ROWS (1 << 18)
#define TABLES_PER_BATCH KVS_MAX_WORKERS

const KvsColumn kvs_event_columns[KVS_N_EVENT_COLUMNS] = {
  { .name = "time_ns", .title = N_ ("Time"), .type = KVS_COLUMN_TIME },
  { .name = "cpu", .title = N_ ("CPU"), .type = KVS_COLUMN_ID },
  { .name = "tid", .title = N_ ("Thread"), .type = KVS_COLUMN_ID },
  { .name = "comm", .title = N_ ("Task"), .type = KVS_COLUMN_TEXT },
  { .name = "event", .title = N_ ("Event"), .type = KVS_COLUMN_TEXT },
  { .name = "text", .title = N_ ("Text"), .type = KVS_COLUMN_TEXT },
  { .name = "guest", .title = N_ ("Guest"), .type = KVS_COLUMN_TEXT },
};

/* Records for several tables, which are filled and formatted in parallel and written in order. */
typedef struct
{
  const KvsEventExport *export;
  const KvsTableWriter *writer;
  const KvsRecord *records;
  guint n_records;
  KvsTable *tables[TABLES_PER_BATCH];
  KvsTablePiece *pieces[TABLES_PER_BATCH];
} TableBatch;

KvsTable *
kvs_events_new_table (const KvsWorkspace *workspace)
{
  return kvs_table_new (kvs_event_columns,
                        kvs_workspace_count_traces (workspace) > 1 ? KVS_N_EVENT_COLUMNS
                                                                   : KVS_EVENT_COLUMN_GUEST,
                        kvs_trace_is_in_ticks (kvs_workspace_get_trace (workspace, 0)), 0);
}

void
kvs_events_add_row (KvsTable *table, const KvsWorkspace *workspace, const KvsRecord *record,
                    const char *text)
{
  const KvsTrace *trace = kvs_workspace_get_trace (workspace, record->source);

  kvs_table_add_row (table);
  kvs_table_put_integer (table, record->time);
  kvs_table_put_id (table, record->cpu);
  kvs_table_put_id (table, record->tid);
  kvs_table_put_text (table, kvs_event_get_comm (trace, record));
  kvs_table_put_text (table, kvs_event_get_name (trace, record));
  kvs_table_put_text (table, text);
  if (record->source != 0)
    kvs_table_put_text (table, kvs_workspace_get_guest (workspace, record->source)->name);
}

gboolean
kvs_events_is_guest_row (const KvsTable *table, guint row)
{
  return kvs_table_get_n_columns (table) > KVS_EVENT_COLUMN_GUEST &&
         kvs_table_get_cell (table, row, KVS_EVENT_COLUMN_GUEST)->state == KVS_CELL_SET;
}

static gboolean
make_table (guint worker, gsize item, gpointer user_data, GError **error)
{
  TableBatch *batch = user_data;
  const KvsWorkspace *workspace = kvs_event_list_get_workspace (batch->export->list);
  const KvsRecord *records = batch->records + item * TABLE_ROWS;
  guint n_records = MIN (TABLE_ROWS, batch->n_records - item * TABLE_ROWS);
  g_autoptr (GString) texts = g_string_new (NULL);
  const char *text;

  if (!kvs_printer_print (batch->export->printer, records, n_records, texts, batch->export->job,
                          error))
    return FALSE;
  batch->tables[item] = kvs_events_new_table (workspace);
  text = texts->str;
  for (guint i = 0; i < n_records; i++, text += strlen (text) + 1)
    kvs_events_add_row (batch->tables[item], workspace, &records[i], text);
  batch->pieces[item] = kvs_table_writer_prepare (batch->writer, batch->tables[item], error);
  return batch->pieces[item] != NULL;
}

static gboolean
write_page (const KvsEventExport *export, const KvsEventPage *page, KvsTableWriter *writer,
            GError **error)
{
  /* A plugin may keep state, so it gets the events in order and in one process. */
  guint batch_rows =
      TABLE_ROWS * (kvs_printer_has_plugins (export->printer) ? 1 : TABLES_PER_BATCH);
  gboolean written = TRUE;

  for (guint done = 0; written && done < page->n_records; done += batch_rows)
    {
      TableBatch batch = { .export = export,
                           .writer = writer,
                           .records = page->records + done,
                           .n_records = MIN (batch_rows, page->n_records - done) };
      guint n_tables = (batch.n_records + TABLE_ROWS - 1) / TABLE_ROWS;

      written = kvs_parallel_for (n_tables, make_table, &batch, export->job, error);
      for (guint i = 0; i < n_tables; i++)
        {
          written = written && kvs_table_writer_add_piece (writer, batch.pieces[i], error);
          g_clear_pointer (&batch.pieces[i], kvs_table_piece_free);
          g_clear_pointer (&batch.tables[i], kvs_table_unref);
        }
      kvs_job_advance (export->job, batch.n_records);
    }
  return written;
}

gboolean
kvs_events_write (GOutputStream *stream, gpointer data, GError **error)
{
  const KvsEventExport *export = data;
  g_autoptr (KvsTableWriter) writer =
      kvs_table_writer_new (export->format, stream, kvs_job_get_cancellable (export->job));
  guint64 n_listed = kvs_event_list_get_n_rows (export->list);
  guint64 row = MIN (export->first_row, n_listed);
  guint64 end = row + MIN (export->n_rows, n_listed - row);

  kvs_table_writer_set_layout (writer, export->layout);
  kvs_job_begin (export->job, _ ("Writing events"), end - row);
  if (row == end)
    {
      g_autoptr (KvsTable) header =
          kvs_events_new_table (kvs_event_list_get_workspace (export->list));

      if (!kvs_table_writer_add (writer, header, error))
        return FALSE;
    }
  for (guint page_rows = TABLE_ROWS; row < end; page_rows = MIN (page_rows * 4, MAX_PAGE_ROWS))
    {
      g_autoptr (KvsEventPage) page =
          kvs_event_list_read (export->list, row, MIN (page_rows, end - row), export->job, error);

      if (!page || !write_page (export, page, writer, error))
        return FALSE;
      row += page->n_records;
    }
  return kvs_table_writer_finish (writer, error);
}
