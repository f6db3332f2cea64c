#pragma once

#include "model/workspace.h"

/* Events in time order; those of equal time are in the order of the traces and their files. A
 * record's source is the number of its trace in the workspace. The list keeps a few words per
 * segment of the file, and finds a row by decoding the segments around it. Any thread may use it.
 */
typedef struct _KvsEventList KvsEventList;

/* The events that one segment gives to a list. */
typedef struct
{
  guint source;
  guint segment;
  guint32 n_events;
  gint64 first_time;
  gint64 last_time;
  guint8 *chosen; /* a bit per event of the segment, in file order; NULL for all */
} KvsListedSegment;

/* Consecutive rows, with their data. It does not change. */
typedef struct
{
  guint64 first_row;
  guint n_records;
  KvsRecord *records;
  GPtrArray *storage;
} KvsEventPage;

/* Lists all events, without reading the file. */
KvsEventList *kvs_event_list_new (KvsWorkspace *workspace);
/* Takes @listed_segments: KvsListedSegment in file order, from kvs_listed_segments_new (). */
KvsEventList *kvs_event_list_new_for_segments (KvsWorkspace *workspace, GArray *listed_segments);
KvsEventList *kvs_event_list_ref (KvsEventList *list);
void kvs_event_list_unref (KvsEventList *list);

/* Lists all events of each segment that may have some in [@from, @to). */
GArray *kvs_listed_segments_new (const KvsWorkspace *workspace, gint64 from, gint64 to);
/* Reads all of its records, chosen or not. */
gboolean kvs_listed_segment_read (const KvsListedSegment *listed, const KvsWorkspace *workspace,
                                  KvsBatch *batch, GError **error);

KvsWorkspace *kvs_event_list_get_workspace (const KvsEventList *list);
guint64 kvs_event_list_get_n_rows (const KvsEventList *list);

/* The first row at or after @time; the number of rows if there is none. */
gboolean kvs_event_list_find_time (KvsEventList *list, gint64 time, guint64 *row, KvsJob *job,
                                   GError **error);
/* Up to @n_rows rows. Each call decodes a segment per host CPU, so ask for thousands. */
KvsEventPage *kvs_event_list_read (KvsEventList *list, guint64 first_row, guint n_rows, KvsJob *job,
                                   GError **error);
void kvs_event_page_free (KvsEventPage *page);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsEventList, kvs_event_list_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsEventPage, kvs_event_page_free)
