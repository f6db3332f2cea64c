#include "analyses/events/list.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/parallel.h"

#include <glib/gi18n.h>

/* Above this many cached times, those that the last lookup did not use are dropped. */
#define MAX_CACHED_TIMES (4 << 20)

typedef struct
{
  gint64 *times; /* of a segment's events, ascending; NULL until a lookup falls inside it */
  guint64 last_use;
} CachedTimes;

struct _KvsEventList
{
  KvsWorkspace *workspace;
  GArray *listed_segments;
  guint64 n_rows;

  GMutex lock;        /* Guards the members below. */
  CachedTimes *cache; /* by segment */
  guint64 n_lookups;
  KvsBatch *batches[KVS_MAX_WORKERS];
};

/* The events of one segment that a page takes. */
typedef struct
{
  guint listed; /* An index into the listed segments. */
  guint32 skipped;
  guint32 length;
  KvsRecord *records;
  guint8 *data;
} PagePart;

typedef struct
{
  KvsEventList *list;
  GArray *items;
} ParallelItems;

static const KvsListedSegment *
get_segment (const KvsEventList *list, guint number)
{
  return &g_array_index (list->listed_segments, KvsListedSegment, number);
}

static void
listed_segment_clear (gpointer data)
{
  g_free (((KvsListedSegment *) data)->chosen);
}

GArray *
kvs_listed_segments_new (const KvsWorkspace *workspace, gint64 from, gint64 to)
{
  GArray *listed_segments = g_array_new (FALSE, FALSE, sizeof (KvsListedSegment));

  g_array_set_clear_func (listed_segments, listed_segment_clear);
  for (guint source = 0; source < kvs_workspace_count_traces (workspace); source++)
    {
      guint n_segments;
      const KvsSegment *segments = kvs_reader_get_segments (
          kvs_trace_get_reader (kvs_workspace_get_trace (workspace, source)), &n_segments);

      for (guint i = 0; i < n_segments; i++)
        {
          const KvsListedSegment listed = { .source = source,
                                            .segment = i,
                                            .n_events = segments[i].n_events,
                                            .first_time = segments[i].first_time,
                                            .last_time = segments[i].last_time };

          if (listed.n_events > 0 && listed.last_time >= from && listed.first_time < to)
            g_array_append_val (listed_segments, listed);
        }
    }
  return listed_segments;
}

gboolean
kvs_listed_segment_read (const KvsListedSegment *listed, const KvsWorkspace *workspace,
                         KvsBatch *batch, GError **error)
{
  KvsReader *reader = kvs_trace_get_reader (kvs_workspace_get_trace (workspace, listed->source));

  if (!kvs_reader_read_segment (reader, listed->segment, batch, error))
    return FALSE;
  for (guint i = 0; i < batch->n_records; i++)
    batch->records[i].source = listed->source;
  return TRUE;
}

KvsEventList *
kvs_event_list_new_for_segments (KvsWorkspace *workspace, GArray *listed_segments)
{
  KvsEventList *list = g_atomic_rc_box_new0 (KvsEventList);

  list->workspace = kvs_workspace_ref (workspace);
  list->listed_segments = listed_segments;
  list->cache = g_new0 (CachedTimes, listed_segments->len);
  g_mutex_init (&list->lock);
  for (guint i = 0; i < listed_segments->len; i++)
    list->n_rows += get_segment (list, i)->n_events;
  return list;
}

KvsEventList *
kvs_event_list_new (KvsWorkspace *workspace)
{
  return kvs_event_list_new_for_segments (
      workspace, kvs_listed_segments_new (workspace, G_MININT64, G_MAXINT64));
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

  for (guint i = 0; i < list->listed_segments->len; i++)
    g_free (list->cache[i].times);
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_clear_pointer (&list->batches[i], kvs_batch_free);
  g_free (list->cache);
  g_array_unref (list->listed_segments);
  g_mutex_clear (&list->lock);
  kvs_workspace_unref (list->workspace);
}

void
kvs_event_list_unref (KvsEventList *list)
{
  g_atomic_rc_box_release_full (list, list_clear);
}

KvsWorkspace *
kvs_event_list_get_workspace (const KvsEventList *list)
{
  return list->workspace;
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

/* The segment's events in time order, valid until the worker decodes again. */
static const KvsRecord *
decode_segment (KvsEventList *list, guint worker, guint number, GError **error)
{
  const KvsListedSegment *listed = get_segment (list, number);
  KvsBatch *batch;
  guint32 n_events = 0;

  if (!list->batches[worker])
    list->batches[worker] = kvs_batch_new ();
  batch = list->batches[worker];
  if (!kvs_listed_segment_read (listed, list->workspace, batch, error))
    return NULL;

  for (guint i = 0, event = 0; i < batch->n_records; i++)
    {
      if (!kvs_record_is_event (&batch->records[i]))
        continue;
      if (!listed->chosen ||
          (n_events < listed->n_events && listed->chosen[event / 8] >> event % 8 & 1))
        batch->records[n_events++] = batch->records[i];
      event++;
    }
  sort_records (batch->records, n_events);
  if (n_events != listed->n_events || batch->records[0].time != listed->first_time ||
      batch->records[n_events - 1].time != listed->last_time)
    {
      kvs_set_error (error, KVS_ERROR_UNREADABLE,
                     _ ("The file has changed since it was opened. Open it again."));
      return NULL;
    }
  return batch->records;
}

static gboolean
cache_segment (guint worker, gsize item, gpointer user_data, GError **error)
{
  const ParallelItems *work = user_data;
  guint number = g_array_index (work->items, guint, item);
  guint32 n_events = get_segment (work->list, number)->n_events;
  const KvsRecord *records = decode_segment (work->list, worker, number, error);
  gint64 *times;

  if (!records)
    return FALSE;
  times = g_new (gint64, n_events);
  for (guint32 i = 0; i < n_events; i++)
    times[i] = records[i].time;
  work->list->cache[number].times = times;
  return TRUE;
}

/* Makes count_before () exact for @time and for the moment after it. */
static gboolean
cache_segments_at (KvsEventList *list, gint64 time, gboolean *was_exact, KvsJob *job,
                   GError **error)
{
  g_autoptr (GArray) missing = g_array_new (FALSE, FALSE, sizeof (guint));

  for (guint i = 0; i < list->listed_segments->len; i++)
    {
      const KvsListedSegment *listed = get_segment (list, i);

      if (listed->n_events == 0 || listed->first_time == listed->last_time ||
          time < listed->first_time || time > listed->last_time)
        continue;
      list->cache[i].last_use = list->n_lookups;
      if (!list->cache[i].times)
        g_array_append_val (missing, i);
    }
  *was_exact = missing->len == 0;
  return kvs_parallel_for (missing->len, cache_segment,
                           &(ParallelItems){ .list = list, .items = missing }, job, error);
}

static void
end_lookup (KvsEventList *list)
{
  guint64 n_times = 0;

  for (guint i = 0; i < list->listed_segments->len; i++)
    n_times += list->cache[i].times ? get_segment (list, i)->n_events : 0;
  for (guint i = 0; n_times > MAX_CACHED_TIMES && i < list->listed_segments->len; i++)
    if (list->cache[i].last_use != list->n_lookups)
      g_clear_pointer (&list->cache[i].times, g_free);
  list->n_lookups++;
}

/* A segment's events before @time. Inside a segment that is not cached, it is an estimate. */
static guint32
count_before (const KvsEventList *list, guint number, gint64 time)
{
  const KvsListedSegment *listed = get_segment (list, number);
  const gint64 *times = list->cache[number].times;
  guint32 low = 0, high = listed->n_events;

  if (time <= listed->first_time)
    return 0;
  if (time > listed->last_time)
    return listed->n_events;
  if (!times)
    return (guint32) ((double) (time - listed->first_time) /
                      (double) (listed->last_time - listed->first_time) * listed->n_events);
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
  g_autofree guint *undecided = g_new (guint, list->listed_segments->len);
  guint n_undecided = 0;
  guint64 n_passed = 0;
  gint64 low = KVS_MAX_TIME, high = -KVS_MAX_TIME;

  for (guint i = 0; i < list->listed_segments->len; i++)
    if (get_segment (list, i)->n_events > 0)
      {
        undecided[n_undecided++] = i;
        low = MIN (low, get_segment (list, i)->first_time);
        high = MAX (high, get_segment (list, i)->last_time);
      }

  while (low < high)
    {
      gint64 middle = high - (high - low) / 2;
      guint64 count = n_passed;
      guint n_kept = 0;

      for (guint i = 0; i < n_undecided; i++)
        count += count_before (list, undecided[i], middle);
      if (count <= row)
        low = middle;
      else
        high = middle - 1;

      for (guint i = 0; i < n_undecided; i++)
        {
          const KvsListedSegment *listed = get_segment (list, undecided[i]);

          if (listed->last_time < low)
            n_passed += listed->n_events;
          else if (listed->first_time < high)
            undecided[n_kept++] = undecided[i];
        }
      n_undecided = n_kept;
    }
  return low;
}

/* Fills @cut with how many of each segment's events come before @row. Estimating and decoding
 * alternate until the estimate rests on decoded segments alone, which seldom takes over three
 * turns.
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
      if (!cache_segments_at (list, time, &is_exact, job, error))
        return FALSE;
    }
  for (guint i = 0; i < list->listed_segments->len; i++)
    {
      cut[i] = count_before (list, i, time);
      left -= cut[i];
    }
  for (guint i = 0; left > 0 && i < list->listed_segments->len; i++)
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
  if (!cache_segments_at (list, time, &was_exact, job, error))
    return FALSE;
  *row = 0;
  for (guint i = 0; i < list->listed_segments->len; i++)
    *row += count_before (list, i, time);
  end_lookup (list);
  return TRUE;
}

/* Keeps a KvsSample aligned. */
static gsize
padded_size (const KvsRecord *record)
{
  return ((gsize) record->size + 7) / 8 * 8;
}

static gboolean
copy_part (guint worker, gsize item, gpointer user_data, GError **error)
{
  const ParallelItems *work = user_data;
  PagePart *part = &g_array_index (work->items, PagePart, item);
  const KvsRecord *records = decode_segment (work->list, worker, part->listed, error);
  gsize size = KVS_RECORD_SLACK;
  guint8 *data;

  if (!records)
    return FALSE;
  records += part->skipped;
  for (guint32 i = 0; i < part->length; i++)
    size += padded_size (&records[i]);
  data = part->data = g_malloc0 (size);
  for (guint32 i = 0; i < part->length; i++)
    {
      part->records[i] = records[i];
      part->records[i].data = data;
      if (records[i].size > 0)
        memcpy (data, records[i].data, records[i].size);
      data += padded_size (&records[i]);
    }
  return TRUE;
}

static gboolean
fill_page (KvsEventList *list, KvsEventPage *page, KvsJob *job, GError **error)
{
  g_autofree guint32 *start = g_new0 (guint32, list->listed_segments->len);
  g_autofree guint32 *end = g_new0 (guint32, list->listed_segments->len);
  g_autoptr (GArray) parts = g_array_new (FALSE, FALSE, sizeof (PagePart));
  KvsRecord *next = page->records;
  gboolean copied;

  if (!find_cut (list, page->first_row, start, job, error) ||
      !find_cut (list, page->first_row + page->n_records, end, job, error))
    return FALSE;
  for (guint i = 0; i < list->listed_segments->len; i++)
    {
      PagePart part = {
        .listed = i, .skipped = start[i], .length = end[i] - start[i], .records = next
      };

      if (part.length > 0)
        g_array_append_val (parts, part);
      next += part.length;
    }

  copied = kvs_parallel_for (parts->len, copy_part,
                             &(ParallelItems){ .list = list, .items = parts }, job, error);
  for (guint i = 0; i < parts->len; i++)
    g_ptr_array_add (page->storage, g_array_index (parts, PagePart, i).data);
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
  end_lookup (list);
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
