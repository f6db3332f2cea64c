#include "ui/state/hits.h"

KvsHits *
kvs_hits_new (const char *phrase, gint64 resolution)
{
  KvsHits *hits = g_atomic_rc_box_new (KvsHits);

  *hits = (KvsHits){
    .phrase = g_strdup (phrase),
    .times = g_array_new (FALSE, FALSE, sizeof (gint64)),
    .by_thread = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref),
    .resolution = resolution,
  };
  return hits;
}

static void
append_time (GArray *times, gint64 time, gint64 resolution)
{
  if (times->len == 0 || time - g_array_index (times, gint64, times->len - 1) >= resolution)
    g_array_append_val (times, time);
}

void
kvs_hits_add (KvsHits *hits, gint64 time, gint32 tid)
{
  GArray *own = g_hash_table_lookup (hits->by_thread, GINT_TO_POINTER (tid));

  if (!own)
    g_hash_table_insert (hits->by_thread, GINT_TO_POINTER (tid),
                         own = g_array_new (FALSE, FALSE, sizeof (gint64)));
  append_time (own, time, hits->resolution);
  append_time (hits->times, time, hits->resolution);
}

KvsHits *
kvs_hits_ref (KvsHits *hits)
{
  return g_atomic_rc_box_acquire (hits);
}

static void
hits_clear (gpointer data)
{
  KvsHits *hits = data;

  g_free (hits->phrase);
  g_array_unref (hits->times);
  g_hash_table_unref (hits->by_thread);
}

void
kvs_hits_unref (KvsHits *hits)
{
  g_atomic_rc_box_release_full (hits, hits_clear);
}

const GArray *
kvs_hits_get_thread (const KvsHits *hits, gint32 tid)
{
  return g_hash_table_lookup (hits->by_thread, GINT_TO_POINTER (tid));
}

guint
kvs_times_search (const GArray *times, guint first, gint64 time)
{
  for (guint count = times->len - first; count > 0; count /= 2)
    if (g_array_index (times, gint64, first + count / 2) < time)
      first += count - count / 2;
  return first;
}

gboolean
kvs_times_find_nearest (const GArray *times, KvsRange range, gint64 *found)
{
  const gint64 middle = range.from + (range.to - range.from) / 2;
  guint index;

  if (!times || times->len == 0)
    return FALSE;
  index = kvs_times_search (times, 0, middle);
  if (index == times->len || (index > 0 && middle - g_array_index (times, gint64, index - 1) <
                                               g_array_index (times, gint64, index) - middle))
    index--;
  *found = g_array_index (times, gint64, index);
  return *found >= range.from && *found < range.to;
}
