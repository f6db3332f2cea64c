#pragma once

#include "model/span.h"

/* When the events that a search found happened. Once it is filled, it never changes. */
typedef struct
{
  char *phrase;
  GArray *times;         /* gint64, in order */
  GHashTable *by_thread; /* the same for each thread id */
  gint64 resolution;
} KvsHits;

/* Of a thread's hits that are closer together than @resolution, only the first is kept. */
KvsHits *kvs_hits_new (const char *phrase, gint64 resolution);
/* Add them in time order. */
void kvs_hits_add (KvsHits *hits, gint64 time, gint32 tid);
KvsHits *kvs_hits_ref (KvsHits *hits);
void kvs_hits_unref (KvsHits *hits);

/* NULL if the thread has none. */
const GArray *kvs_hits_get_thread (const KvsHits *hits, gint32 tid);

/* These two take any array of gint64 in order. */
/* The index of the first at or after @time, from @first on; the length if there is none. */
guint kvs_times_search (const GArray *times, guint first, gint64 time);
/* Finds the one in @range that is nearest to its middle. @times may be NULL. */
gboolean kvs_times_find_nearest (const GArray *times, KvsRange range, gint64 *found);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsHits, kvs_hits_unref)
