#include "analyses/events/list.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"

#include <glib/gi18n.h>

/* Beyond so many, the times that the last question did not need are dropped. */
#define MAX_CACHED_TIMES (4 << 20)

typedef struct
{
  gint64 *times; /* of a share's events, ascending; NULL until a question falls inside it */
  guint64 last_use;
} Cached;

struct _KvsEventList
{
  KvsTrace *trace;
  GArray *shares;
  guint64 n_rows;

  GMutex lock;   /* for the rest */
  Cached *cache; /* by share */
  guint64 n_questions;
  KvsBatch *batches[KVS_MAX_WORKERS];
};

/* The events of one share that a page takes. */
typedef struct
{
  guint share;
  guint32 skipped;
  guint32 length;
  KvsRecord *records;
  guint8 *data;
} Slice;

typedef struct
{
  KvsEventList *list;
  GArray *items;
} Work;

static const KvsEventShare *
get_share (const KvsEventList *list, guint index)
{
  return &g_array_index (list->shares, KvsEventShare, index);
}

static void
share_clear (gpointer data)
{
  g_free (((KvsEventShare *) data)->chosen);
}

GArray *
kvs_event_shares_new (const KvsTrace *trace, gint64 from, gint64 to)
{
  GArray *shares = g_array_new (FALSE, FALSE, sizeof (KvsEventShare));
  guint n_segments;
  const KvsSegment *segments = kvs_reader_get_segments (kvs_trace_get_reader (trace), &n_segments);

  g_array_set_clear_func (shares, share_clear);
  for (guint i = 0; i < n_segments; i++)
    {
      KvsEventShare share = { i, segments[i].n_events, segments[i].first_time,
                              segments[i].last_time };

      if (share.n_events > 0 && share.last_time >= from && share.first_time < to)
        g_array_append_val (shares, share);
    }
  return shares;
}

KvsEventList *
kvs_event_list_new_for_shares (KvsTrace *trace, GArray *shares)
{
  KvsEventList *list = g_atomic_rc_box_new0 (KvsEventList);

  list->trace = kvs_trace_ref (trace);
  list->shares = shares;
  list->cache = g_new0 (Cached, shares->len);
  g_mutex_init (&list->lock);
  for (guint i = 0; i < shares->len; i++)
    list->n_rows += get_share (list, i)->n_events;
  return list;
}

KvsEventList *
kvs_event_list_new (KvsTrace *trace)
{
  return kvs_event_list_new_for_shares (trace,
                                        kvs_event_shares_new (trace, G_MININT64, G_MAXINT64));
}

KvsEventList *
kvs_event_list_ref (KvsEventList *list)
{
  return g_atomic_rc_box_acquire (list);
}

static void
list_clear (gpointer data)
{
  KvsEventList *list = data;

  for (guint i = 0; i < list->shares->len; i++)
    g_free (list->cache[i].times);
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_clear_pointer (&list->batches[i], kvs_batch_free);
  g_free (list->cache);
  g_array_unref (list->shares);
  g_mutex_clear (&list->lock);
  kvs_trace_unref (list->trace);
}

void
kvs_event_list_unref (KvsEventList *list)
{
  g_atomic_rc_box_release_full (list, list_clear);
}

KvsTrace *
kvs_event_list_get_trace (const KvsEventList *list)
{
  return list->trace;
}

guint64
kvs_event_list_get_n_rows (const KvsEventList *list)
{
  return list->n_rows;
}

static int
compare_times (gconstpointer a, gconstpointer b, gpointer unused)
{
  const KvsRecord *first = a, *second = b;

  return (first->time > second->time) - (first->time < second->time);
}

/* Stable, which keeps events of equal time in file order. */
static void
sort_records (KvsRecord *records, guint n_records)
{
  for (guint i = 1; i < n_records; i++)
    if (records[i].time < records[i - 1].time)
      {
        g_qsort_with_data (records, (int) n_records, sizeof *records, compare_times, NULL);
        return;
      }
}

/* The share's events in time order, valid until the worker decodes again. */
static const KvsRecord *
decode_share (KvsEventList *list, guint worker, guint index, GError **error)
{
  const KvsEventShare *share = get_share (list, index);
  KvsBatch *batch;
  guint32 n_events = 0;

  if (!list->batches[worker])
    list->batches[worker] = kvs_batch_new ();
  batch = list->batches[worker];
  if (!kvs_reader_read_segment (kvs_trace_get_reader (list->trace), share->segment, batch, error))
    return NULL;

  for (guint i = 0, event = 0; i < batch->n_records; i++)
    {
      if (!kvs_record_is_event (&batch->records[i]))
        continue;
      if (!share->chosen ||
          (n_events < share->n_events && share->chosen[event / 8] >> event % 8 & 1))
        batch->records[n_events++] = batch->records[i];
      event++;
    }
  sort_records (batch->records, n_events);
  if (n_events != share->n_events || batch->records[0].time != share->first_time ||
      batch->records[n_events - 1].time != share->last_time)
    {
      kvs_set_error (error, KVS_ERROR_UNREADABLE,
                     _ ("The file has changed since it was opened. Open it again."));
      return NULL;
    }
  return batch->records;
}

static gboolean
cache_share (guint worker, gsize item, gpointer user_data, GError **error)
{
  const Work *work = user_data;
  guint index = g_array_index (work->items, guint, item);
  guint32 n_events = get_share (work->list, index)->n_events;
  const KvsRecord *records = decode_share (work->list, worker, index, error);
  gint64 *times;

  if (!records)
    return FALSE;
  times = g_new (gint64, n_events);
  for (guint32 i = 0; i < n_events; i++)
    times[i] = records[i].time;
  work->list->cache[index].times = times;
  return TRUE;
}

/* Makes count_before () exact for @time and for the moment after it. */
static gboolean
cache_shares_at (KvsEventList *list, gint64 time, gboolean *was_exact, KvsJob *job, GError **error)
{
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < list->shares->len; i++)
    {
      const KvsEventShare *share = get_share (list, i);

      if (share->n_events == 0 || share->first_time == share->last_time ||
          time < share->first_time || time > share->last_time)
        continue;
      list->cache[i].last_use = list->n_questions;
      if (!list->cache[i].times)
        g_array_append_val (missing, i);
    }
  *was_exact = missing->len == 0;
  return kvs_parallel_for (missing->len, cache_share, &(Work){ list, missing }, job, error);
}

static void
end_question (KvsEventList *list)
{
  guint64 n_times = 0;

  for (guint i = 0; i < list->shares->len; i++)
    n_times += list->cache[i].times ? get_share (list, i)->n_events : 0;
  for (guint i = 0; n_times > MAX_CACHED_TIMES && i < list->shares->len; i++)
    if (list->cache[i].last_use != list->n_questions)
      g_clear_pointer (&list->cache[i].times, g_free);
  list->n_questions++;
}

/* A share's events before @time. Inside a share that is not cached, it is an estimate. */
static guint32
count_before (const KvsEventList *list, guint index, gint64 time)
{
  const KvsEventShare *share = get_share (list, index);
  const gint64 *times = list->cache[index].times;
  guint32 low = 0, high = share->n_events;

  if (time <= share->first_time)
    return 0;
  if (time > share->last_time)
    return share->n_events;
  if (!times)
    return (guint32) ((double) (time - share->first_time) /
                      (double) (share->last_time - share->first_time) * share->n_events);
  while (low < high)
    {
      guint32 middle = low + (high - low) / 2;

      if (times[middle] < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

/* The last time before which count_before () sees at most @row events. */
static gint64
estimate_time (const KvsEventList *list, guint64 row)
{
  g_autofree guint *open = g_new (guint, list->shares->len);
  guint n_open = 0;
  guint64 n_passed = 0;
  gint64 low = KVS_MAX_TIME, high = -KVS_MAX_TIME;

  for (guint i = 0; i < list->shares->len; i++)
    if (get_share (list, i)->n_events > 0)
      {
        open[n_open++] = i;
        low = MIN (low, get_share (list, i)->first_time);
        high = MAX (high, get_share (list, i)->last_time);
      }

  while (low < high)
    {
      gint64 middle = high - (high - low) / 2;
      guint64 count = n_passed;
      guint n_kept = 0;

      for (guint i = 0; i < n_open; i++)
        count += count_before (list, open[i], middle);
      if (count <= row)
        low = middle;
      else
        high = middle - 1;

      for (guint i = 0; i < n_open; i++)
        {
          const KvsEventShare *share = get_share (list, open[i]);

          if (share->last_time < low)
            n_passed += share->n_events;
          else if (share->first_time < high)
            open[n_kept++] = open[i];
        }
      n_open = n_kept;
    }
  return low;
}

/* Fills @cut with how many of each share's events come before @row. Estimating and decoding
 * alternate until the estimate rests on decoded shares alone, which seldom takes over three turns.
 */
static gboolean
find_cut (KvsEventList *list, guint64 row, guint32 *cut, KvsJob *job, GError **error)
{
  gboolean is_exact = row == 0 || row == list->n_rows;
  gint64 time = row == 0 ? G_MININT64 : G_MAXINT64;
  guint64 left = row;

  while (!is_exact)
    {
      time = estimate_time (list, row);
      if (!cache_shares_at (list, time, &is_exact, job, error))
        return FALSE;
    }
  for (guint i = 0; i < list->shares->len; i++)
    {
      cut[i] = count_before (list, i, time);
      left -= cut[i];
    }
  for (guint i = 0; left > 0 && i < list->shares->len; i++)
    {
      guint32 tied = MIN (left, count_before (list, i, time + 1) - cut[i]);

      cut[i] += tied;
      left -= tied;
    }
  return TRUE;
}

gboolean
kvs_event_list_find_time (KvsEventList *list, gint64 time, guint64 *row, KvsJob *job,
                          GError **error)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&list->lock);
  gboolean was_exact;

  (void) locker;
  if (!cache_shares_at (list, time, &was_exact, job, error))
    return FALSE;
  *row = 0;
  for (guint i = 0; i < list->shares->len; i++)
    *row += count_before (list, i, time);
  end_question (list);
  return TRUE;
}

/* Keeps a KvsSample aligned. */
static gsize
padded_size (const KvsRecord *record)
{
  return ((gsize) record->size + 7) / 8 * 8;
}

static gboolean
copy_slice (guint worker, gsize item, gpointer user_data, GError **error)
{
  const Work *work = user_data;
  Slice *slice = &g_array_index (work->items, Slice, item);
  const KvsRecord *records = decode_share (work->list, worker, slice->share, error);
  gsize size = KVS_RECORD_SLACK;
  guint8 *data;

  if (!records)
    return FALSE;
  records += slice->skipped;
  for (guint32 i = 0; i < slice->length; i++)
    size += padded_size (&records[i]);
  data = slice->data = g_malloc0 (size);
  for (guint32 i = 0; i < slice->length; i++)
    {
      slice->records[i] = records[i];
      slice->records[i].data = data;
      if (records[i].size > 0)
        memcpy (data, records[i].data, records[i].size);
      data += padded_size (&records[i]);
    }
  return TRUE;
}

static gboolean
fill_page (KvsEventList *list, KvsEventPage *page, KvsJob *job, GError **error)
{
  g_autofree guint32 *start = g_new0 (guint32, list->shares->len);
  g_autofree guint32 *end = g_new0 (guint32, list->shares->len);
  g_autoptr (GArray) slices = g_array_new (FALSE, FALSE, sizeof (Slice));
  KvsRecord *next = page->records;
  gboolean copied;

  if (!find_cut (list, page->first_row, start, job, error) ||
      !find_cut (list, page->first_row + page->n_records, end, job, error))
    return FALSE;
  for (guint i = 0; i < list->shares->len; i++)
    {
      Slice slice = { i, start[i], end[i] - start[i], next };

      if (slice.length > 0)
        g_array_append_val (slices, slice);
      next += slice.length;
    }

  copied = kvs_parallel_for (slices->len, copy_slice, &(Work){ list, slices }, job, error);
  for (guint i = 0; i < slices->len; i++)
    g_ptr_array_add (page->storage, g_array_index (slices, Slice, i).data);
  if (copied)
    sort_records (page->records, page->n_records);
  return copied;
}

KvsEventPage *
kvs_event_list_read (KvsEventList *list, guint64 first_row, guint n_rows, KvsJob *job,
                     GError **error)
{
  g_autoptr (KvsEventPage) page = g_new0 (KvsEventPage, 1);
  gboolean filled;

  page->first_row = MIN (first_row, list->n_rows);
  page->n_records = MIN (n_rows, list->n_rows - page->first_row);
  page->records = g_new0 (KvsRecord, page->n_records);
  page->storage = g_ptr_array_new_with_free_func (g_free);
  if (page->n_records == 0)
    return g_steal_pointer (&page);

  g_mutex_lock (&list->lock);
  filled = fill_page (list, page, job, error);
  end_question (list);
  g_mutex_unlock (&list->lock);
  return filled ? g_steal_pointer (&page) : NULL;
}

void
kvs_event_page_free (KvsEventPage *page)
{
  g_ptr_array_unref (page->storage);
  g_free (page->records);
  g_free (page);
}
