#pragma once

#include "analyses/events/rows.h"

/* Serves a screenful of a list at a time. It keeps the records around the last one, and prints only
 * the rows that are asked for, once. Only one thread may read at a time. */
typedef struct _KvsEventViewport KvsEventViewport;

KvsEventViewport *kvs_event_viewport_new (KvsEventList *list, KvsPrinter *printer);
KvsEventViewport *kvs_event_viewport_ref (KvsEventViewport *viewport);
void kvs_event_viewport_unref (KvsEventViewport *viewport);

KvsEventList *kvs_event_viewport_get_list (const KvsEventViewport *viewport);
/* Up to @n_rows rows, with the columns of rows.h. */
KvsTable *kvs_event_viewport_read (KvsEventViewport *viewport, guint64 first_row, guint n_rows,
                                   KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsEventViewport, kvs_event_viewport_unref)
