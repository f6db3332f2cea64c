#pragma once

#include "analyses/events/list.h"
#include "analyses/events/printer.h"
#include "output/table-writer.h"

typedef enum
{
  KVS_EVENT_COLUMN_TIME,
  KVS_EVENT_COLUMN_CPU,
  KVS_EVENT_COLUMN_TID,
  KVS_EVENT_COLUMN_COMM,
  KVS_EVENT_COLUMN_NAME,
  KVS_EVENT_COLUMN_TEXT,
  KVS_N_EVENT_COLUMNS,
} KvsEventColumn;

extern const KvsColumn kvs_event_columns[KVS_N_EVENT_COLUMNS];

KvsTable *kvs_events_new_table (const KvsTrace *trace);
void kvs_events_add_row (KvsTable *table, const KvsTrace *trace, const KvsRecord *record,
                         const char *text);

typedef struct
{
  KvsEventList *list;
  KvsPrinter *printer;
  guint64 first_row;
  guint64 n_rows; /* at most */
  KvsOutputFormat format;
  KvsJob *job;
  const KvsTableLayout *layout; /* It may be NULL. */
} KvsEventExport;

/* Streams @data, a KvsEventExport. It is a KvsWriteFunc. */
gboolean kvs_events_write (GOutputStream *stream, gpointer data, GError **error);
