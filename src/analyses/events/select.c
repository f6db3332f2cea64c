#include "analyses/events/select.h"

#include "analyses/events/search.h"
#include "analyses/events/where.h"
#include "base/parallel.h"

#include <glib/gi18n.h>

typedef struct
{
  const KvsWorkspace *workspace;
  const KvsQuery *query;
  const KvsEventMatcher *matcher;
  KvsWhere *where;              /* may be NULL */
  const KvsEventSearch *search; /* may be NULL */
  KvsPrinter *printer;
  KvsJob *job;
  GArray *listed_segments;
  KvsBatch *batches[KVS_MAX_WORKERS];
} Selection;

/* The records of a batch that have passed so far, with their positions among its events. */
typedef struct
{
  KvsRecord *records;
  guint32 *positions;
  guint length;
} Candidates;

static gboolean
keep_where (const Selection *selection, Candidates *candidates, GError **error)
{
  g_autofree gboolean *matches = g_new (gboolean, candidates->length);
  guint n_kept = 0;

  if (!kvs_where_test (selection->where, candidates->records, candidates->length, matches,
                       selection->job, error))
    return FALSE;
  for (guint i = 0; i < candidates->length; i++)
    if (matches[i])
      {
        candidates->records[n_kept] = candidates->records[i];
        candidates->positions[n_kept++] = candidates->positions[i];
      }
  candidates->length = n_kept;
  return TRUE;
}

static gboolean
keep_matches (const Selection *selection, Candidates *candidates, GError **error)
{
  g_autoptr (GString) texts = g_string_new (NULL);
  g_autoptr (GString) line = g_string_new (NULL);
  const char *text;
  guint n_kept = 0;

  if (!kvs_printer_print (selection->printer, candidates->records, candidates->length, texts,
                          selection->job, error))
    return FALSE;
  text = texts->str;
  for (guint i = 0; i < candidates->length; i++, text += strlen (text) + 1)
    if (kvs_event_search_matches (selection->search, &candidates->records[i], text, line))
      {
        candidates->records[n_kept] = candidates->records[i];
        candidates->positions[n_kept++] = candidates->positions[i];
      }
  candidates->length = n_kept;
  return TRUE;
}

static void
narrow_segment (KvsListedSegment *listed, const Candidates *kept)
{
  listed->n_events = kept->length;
  if (kept->length == 0)
    return;
  listed->chosen = g_malloc0 (kept->positions[kept->length - 1] / 8 + 1);
  listed->first_time = listed->last_time = kept->records[0].time;
  for (guint i = 0; i < kept->length; i++)
    {
      listed->chosen[kept->positions[i] / 8] |= 1 << kept->positions[i] % 8;
      listed->first_time = MIN (listed->first_time, kept->records[i].time);
      listed->last_time = MAX (listed->last_time, kept->records[i].time);
    }
}

static gboolean
select_in_segment (guint worker, gsize item, gpointer user_data, GError **error)
{
  Selection *selection = user_data;
  KvsListedSegment *listed = &g_array_index (selection->listed_segments, KvsListedSegment, item);
  g_autofree guint32 *positions = NULL;
  Candidates candidates;
  KvsBatch *batch;

  kvs_job_advance (selection->job, 1);
  if (!selection->where && !selection->search &&
      kvs_event_matcher_is_time_only (selection->matcher) &&
      listed->first_time >= selection->query->from && listed->last_time < selection->query->to)
    return TRUE;

  if (!selection->batches[worker])
    selection->batches[worker] = kvs_batch_new ();
  batch = selection->batches[worker];
  if (!kvs_listed_segment_read (listed, selection->workspace, batch, error))
    return FALSE;
  positions = g_new (guint32, batch->n_records);
  candidates = (Candidates){ .records = batch->records, .positions = positions };
  for (guint i = 0, event = 0; i < batch->n_records; i++)
    {
      if (!kvs_record_is_event (&batch->records[i]))
        continue;
      if (kvs_event_matcher_passes (selection->matcher, &batch->records[i]))
        {
          candidates.records[candidates.length] = batch->records[i];
          positions[candidates.length++] = event;
        }
      event++;
    }
  if (selection->where && !keep_where (selection, &candidates, error))
    return FALSE;
  if (selection->search && !keep_matches (selection, &candidates, error))
    return FALSE;
  narrow_segment (listed, &candidates);
  return TRUE;
}

KvsEventList *
kvs_events_select (const KvsEventFilter *filter, KvsPrinter *printer, KvsJob *job, GError **error)
{
  const KvsQuery *query = filter->query;
  g_autoptr (KvsEventMatcher) matcher = kvs_event_matcher_new (filter, error);
  g_autoptr (KvsWhere) where = NULL;
  g_autoptr (KvsEventSearch) search = NULL;
  g_autoptr (GArray) listed_segments = NULL;
  Selection selection;
  gboolean selected;

  if (!matcher)
    return NULL;
  if (filter->where)
    {
      where = kvs_where_new (filter->workspace, filter->where, error);
      if (!where)
        return NULL;
    }
  if (filter->search && *filter->search)
    search = kvs_event_search_new (filter->workspace, filter->search);
  listed_segments = kvs_listed_segments_new (filter->workspace, query->from, query->to);
  selection = (Selection){ .workspace = filter->workspace,
                           .query = query,
                           .matcher = matcher,
                           .where = where,
                           .search = search,
                           .printer = printer,
                           .job = job,
                           .listed_segments = listed_segments };

  kvs_job_begin (job, search ? _ ("Searching events") : _ ("Selecting events"),
                 listed_segments->len);
  selected = kvs_parallel_for (listed_segments->len, select_in_segment, &selection, job, error);
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_clear_pointer (&selection.batches[i], kvs_batch_free);
  return selected ? kvs_event_list_new_for_segments (filter->workspace,
                                                     g_steal_pointer (&listed_segments))
                  : NULL;
}
