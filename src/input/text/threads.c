#include "input/text/threads.h"

#include "base/limits.h"
#include "input/schema.h"

typedef struct
{
  guint thread; /* its number + 1, or 0 */
  gboolean has_actor;
} RunningThread;

struct _KvsNamelessThreads
{
  RunningThread running_threads[KVS_MAX_CPUS + 1]; /* by CPU + 1 */
  GHashTable *by_actor;
  guint count;
};

KvsNamelessThreads *
kvs_nameless_threads_new (void)
{
  KvsNamelessThreads *threads = g_new0 (KvsNamelessThreads, 1);

  threads->by_actor = g_hash_table_new (NULL, NULL);
  return threads;
}

void
kvs_nameless_threads_free (KvsNamelessThreads *threads)
{
  g_hash_table_unref (threads->by_actor);
  g_free (threads);
}

guint
kvs_nameless_threads_find (KvsNamelessThreads *threads, gint32 cpu, guint64 actor)
{
  RunningThread *running = &threads->running_threads[cpu + 1];

  if (actor != KVS_ABSENT)
    {
      guint thread =
          GPOINTER_TO_UINT (g_hash_table_lookup (threads->by_actor, GUINT_TO_POINTER (actor)));

      if (!thread)
        {
          /* What came before on this CPU, such as the exit before a first entry, was this actor's.
           */
          thread = running->thread && !running->has_actor ? running->thread : ++threads->count;
          g_hash_table_insert (threads->by_actor, GUINT_TO_POINTER (actor),
                               GUINT_TO_POINTER (thread));
        }
      *running = (RunningThread){ .thread = thread, .has_actor = TRUE };
    }
  else if (!running->thread)
    running->thread = ++threads->count;
  return running->thread - 1;
}
