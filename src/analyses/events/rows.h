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
  KVS_EVENT_COLUMN_GUEST, /* Only a workspace with guests has it. It is empty for the host's. */
  KVS_N_EVENT_COLUMNS,
} KvsEventColumn;

extern const KvsColumn kvs_event_columns[KVS_N_EVENT_COLUMNS];

KvsTable *kvs_events_new_table (const KvsWorkspace *workspace);
void kvs_events_add_row (KvsTable *table, const KvsWorkspace *workspace, const KvsRecord *record,
                         const char *text);
gboolean kvs_events_is_guest_row (const KvsTable *table, guint row);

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
