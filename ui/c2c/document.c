#include "ui/c2c/document.h"

/* Threads without contention get lanes only up to this total. */
#define QUIET_LANES 32
#define BUSIEST_LANES 16

static int
compare_by_activity (gconstpointer a, gconstpointer b, gpointer data)
{
  const KvsMemoryThread *threads = data;
  const KvsMemoryThread *left = &threads[*(const guint32 *) a],
                        *right = &threads[*(const guint32 *) b];

  if (left->contended->len != right->contended->len)
    return left->contended->len > right->contended->len ? -1 : 1;
  return (left->n_samples < right->n_samples) - (left->n_samples > right->n_samples);
}

/* Sorts by process and thread id, with the threads that had no contention last. */
static int
compare_for_display (gconstpointer a, gconstpointer b, gpointer data)
{
  const KvsMemoryThread *threads = data;
  guint32 left = *(const guint32 *) a, right = *(const guint32 *) b;
  int by_contention = !threads[left].contended->len - !threads[right].contended->len;

  return by_contention ? by_contention : (left > right) - (left < right);
}

KvsLinesDocument *
kvs_lines_document_new (KvsLineQuery *query)
{
  KvsLinesDocument *document = g_new0 (KvsLinesDocument, 1);
  const KvsMemory *memory = query->memory;
  guint n_contended = 0;

  g_mutex_init (&document->lock);
  document->query = query;
  document->contention = kvs_contention_new (memory, query->metric, KVS_NO_LINE);
  document->overview = kvs_contention_ref (document->contention);
  document->lanes = g_array_new (FALSE, FALSE, sizeof (guint32));
  for (guint32 thread = 0; thread < memory->n_threads; thread++)
    {
      g_array_append_val (document->lanes, thread);
      n_contended += memory->threads[thread].contended->len > 0;
    }
  g_array_sort_with_data (document->lanes, compare_by_activity, memory->threads);
  document->busiest =
      g_array_set_size (g_array_copy (document->lanes), MIN (n_contended, BUSIEST_LANES));
  g_array_set_size (document->lanes, MAX (n_contended, MIN (memory->n_threads, QUIET_LANES)));
  g_array_sort_with_data (document->lanes, compare_for_display, memory->threads);
  return document;
}

void
kvs_lines_document_free (KvsLinesDocument *document)
{
  kvs_line_query_free (document->query);
  kvs_contention_unref (document->contention);
  g_clear_pointer (&document->chosen, kvs_contention_unref);
  g_array_unref (document->lanes);
  g_array_unref (document->busiest);
  kvs_contention_unref (document->overview);
  g_mutex_clear (&document->lock);
  g_free (document);
}

gboolean
kvs_lines_document_update (KvsLinesDocument *document, const KvsLineQuery *query,
                           KvsContention *contention, KvsContention *chosen)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&document->lock);

  kvs_line_query_free (document->query);
  document->query = kvs_line_query_copy (query);
  if (document->contention == contention && document->chosen == chosen)
    return FALSE;
  kvs_contention_unref (document->contention);
  document->contention = kvs_contention_ref (contention);
  g_clear_pointer (&document->chosen, kvs_contention_unref);
  document->chosen = chosen ? kvs_contention_ref (chosen) : NULL;
  document->peak.count = 0;
  return TRUE;
}
