#include "analyses/events/select.h"

#include "analyses/events/search.h"
#include "base/parallel.h"

#include <glib/gi18n.h>

typedef struct
{
  const KvsQuery *query;
  const KvsEventSieve *sieve;
  const KvsEventSearch *search; /* may be NULL */
  KvsPrinter *printer;
  KvsJob *job;
  GArray *shares;
  KvsBatch *batches[KVS_MAX_WORKERS];
} Selection;

/* The records of a batch that are still in the running, and which of its events each was. */
typedef struct
{
  KvsRecord *records;
  guint32 *positions;
  guint length;
} Candidates;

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
narrow_share (KvsEventShare *share, const Candidates *kept)
{
  share->n_events = kept->length;
  if (kept->length == 0)
    return;
  share->chosen = g_malloc0 (kept->positions[kept->length - 1] / 8 + 1);
  share->first_time = share->last_time = kept->records[0].time;
  for (guint i = 0; i < kept->length; i++)
    {
      share->chosen[kept->positions[i] / 8] |= 1 << kept->positions[i] % 8;
      share->first_time = MIN (share->first_time, kept->records[i].time);
      share->last_time = MAX (share->last_time, kept->records[i].time);
    }
}

static gboolean
select_in_share (guint worker, gsize item, gpointer user_data, GError **error)
{
  Selection *selection = user_data;
  KvsEventShare *share = &g_array_index (selection->shares, KvsEventShare, item);
  g_autofree guint32 *positions = NULL;
  Candidates candidates;
  KvsBatch *batch;

  kvs_job_advance (selection->job, 1);
  if (!selection->search && kvs_event_sieve_is_time_only (selection->sieve) &&
      share->first_time >= selection->query->from && share->last_time < selection->query->to)
    return TRUE;

  if (!selection->batches[worker])
    selection->batches[worker] = kvs_batch_new ();
  batch = selection->batches[worker];
  if (!kvs_reader_read_segment (kvs_trace_get_reader (selection->query->trace), share->segment,
                                batch, error))
    return FALSE;
  positions = g_new (guint32, batch->n_records);
  candidates = (Candidates){ batch->records, positions };
  for (guint i = 0, event = 0; i < batch->n_records; i++)
    {
      if (!kvs_record_is_event (&batch->records[i]))
        continue;
      if (kvs_event_sieve_passes (selection->sieve, &batch->records[i]))
        {
          candidates.records[candidates.length] = batch->records[i];
          positions[candidates.length++] = event;
        }
      event++;
    }
  if (selection->search && !keep_matches (selection, &candidates, error))
    return FALSE;
  narrow_share (share, &candidates);
  return TRUE;
}

KvsEventList *
kvs_events_select (const KvsEventFilter *filter, KvsPrinter *printer, KvsJob *job, GError **error)
{
  const KvsQuery *query = filter->query;
  g_autoptr (KvsEventSieve) sieve = kvs_event_sieve_new (filter, error);
  g_autoptr (KvsEventSearch) search = NULL;
  g_autoptr (GArray) shares = NULL;
  Selection selection;
  gboolean selected;

  if (!sieve)
    return NULL;
  if (filter->search && *filter->search)
    search = kvs_event_search_new (query->trace, filter->search);
  shares = kvs_event_shares_new (query->trace, query->from, query->to);
  selection = (Selection){ query, sieve, search, printer, job, shares };

  kvs_job_begin (job, search ? _ ("Searching events") : _ ("Selecting events"), shares->len);
  selected = kvs_parallel_for (shares->len, select_in_share, &selection, job, error);
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_clear_pointer (&selection.batches[i], kvs_batch_free);
  return selected ? kvs_event_list_new_for_shares (query->trace, g_steal_pointer (&shares)) : NULL;
}
