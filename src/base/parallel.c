#include "base/parallel.h"

#include "base/pool.h"

#include <sched.h>
#include <stdatomic.h>

#define YIELDS_BEFORE_SLEEP 1000
#define SLEEP_US 100

typedef struct
{
  KvsWorkFunc func;
  gpointer user_data;
  KvsJob *job;
  gsize n_items;
  _Atomic gsize next_item;
  _Atomic guint next_worker;
  _Atomic gboolean failed;
  GError *error;
} ParallelLoop;

guint
kvs_worker_count (void)
{
  static gsize count;

  if (g_once_init_enter (&count))
    {
      /* Hypervisors confine their tools to a few housekeeping CPUs, which GLib 2.74 ignores. */
      cpu_set_t allowed;
      gsize cpus = sched_getaffinity (0, sizeof allowed, &allowed) == 0
                       ? (gsize) CPU_COUNT (&allowed)
                       : g_get_num_processors ();

      g_once_init_leave (&count, CLAMP (cpus, 1, KVS_MAX_WORKERS));
    }
  return count;
}

guint
kvs_turns_take (KvsTurns *turns)
{
  return turns->n_taken++;
}

void
kvs_turns_wait (const KvsTurns *turns, guint turn)
{
  for (guint tries = 0; turns->n_done != turn; tries++)
    if (tries < YIELDS_BEFORE_SLEEP)
      g_thread_yield ();
    else
      g_usleep (SLEEP_US);
}

void
kvs_turns_pass (KvsTurns *turns)
{
  turns->n_done++;
}

static void
work (gpointer data)
{
  ParallelLoop *loop = data;
  guint worker = loop->next_worker++;
  g_autoptr (GError) error = NULL;

  for (gsize item = loop->next_item++; item < loop->n_items && !loop->failed;
       item = loop->next_item++)
    {
      if (kvs_job_check (loop->job, &error) && loop->func (worker, item, loop->user_data, &error))
        continue;
      if (!atomic_exchange (&loop->failed, TRUE))
        loop->error = g_steal_pointer (&error);
    }
}

gboolean
kvs_parallel_for (gsize n_items, KvsWorkFunc func, gpointer user_data, KvsJob *job, GError **error)
{
  ParallelLoop loop = { .func = func, .user_data = user_data, .job = job, .n_items = n_items };
  KvsPoolThread *threads[KVS_MAX_WORKERS] = { NULL };
  gsize n_workers = MIN (n_items, kvs_worker_count ());

  /* A thread that cannot be started, or wakes too late, leaves the items to the others. */
  for (gsize i = 1; i < n_workers; i++)
    threads[i] = kvs_pool_start (work, &loop);
  work (&loop);
  for (gsize i = 1; i < n_workers; i++)
    if (threads[i])
      kvs_pool_release (threads[i]);

  if (loop.error)
    g_propagate_error (error, loop.error);
  return !loop.failed;
}
