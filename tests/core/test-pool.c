/* The pool of threads, and the parallel loop on it. Work that wrongly waits hangs until the test's
 * time runs out. */

#include "base/error.h"
#include "base/parallel.h"
#include "base/pool.h"

#include <stdatomic.h>
#include <sys/resource.h>
#include <unistd.h>

#define N_ITEMS 50
#define N_CALLERS 6
#define MAX_NICENESS 19

static void
await_count (const _Atomic guint *count, guint wanted)
{
  while (*count < wanted)
    g_usleep (100);
}

/* Holds each item until every worker has one, so that all of them take part. */
typedef struct
{
  _Atomic guint n_arrived;
  pid_t tids[KVS_MAX_WORKERS];
  int niceness[KVS_MAX_WORKERS];
  _Atomic guint n_done;
} Meeting;

static gboolean
attend (guint worker, gsize item, gpointer data, GError **error)
{
  Meeting *meeting = data;

  meeting->tids[worker] = gettid ();
  meeting->niceness[worker] = getpriority (PRIO_PROCESS, 0);
  meeting->n_arrived++;
  await_count (&meeting->n_arrived, kvs_worker_count ());
  return TRUE;
}

static void
meet (gpointer data)
{
  Meeting *meeting = data;

  g_assert_true (kvs_parallel_for (kvs_worker_count (), attend, meeting, NULL, NULL));
  meeting->n_done++;
}

static void
test_threads_last (void)
{
  g_autoptr (GHashTable) tids = g_hash_table_new (NULL, NULL);

  for (guint i = 0; i < 20; i++)
    {
      Meeting meeting = { 0 };

      meet (&meeting);
      for (guint worker = 0; worker < kvs_worker_count (); worker++)
        g_hash_table_add (tids, GINT_TO_POINTER (meeting.tids[worker]));
    }
  g_assert_cmpuint (g_hash_table_size (tids), ==, kvs_worker_count ());
}

static void
test_priorities_keep_apart (void)
{
  int usual = getpriority (PRIO_PROCESS, 0);
  Meeting background = { 0 }, foreground = { 0 };

  g_assert_true (kvs_pool_start_in_background (meet, &background));
  await_count (&background.n_done, 1);
  meet (&foreground);
  for (guint worker = 0; worker < kvs_worker_count (); worker++)
    {
      g_assert_cmpint (background.niceness[worker], ==, MIN (usual + 10, MAX_NICENESS));
      g_assert_cmpint (foreground.niceness[worker], ==, usual);
    }
}

typedef struct
{
  guint depth;
  guint visits[N_ITEMS];
  _Atomic gboolean is_busy[KVS_MAX_WORKERS];
} Loop;

static void run_loop (guint depth);

static gboolean
visit (guint worker, gsize item, gpointer data, GError **error)
{
  Loop *loop = data;

  g_assert_cmpuint (worker, <, kvs_worker_count ());
  g_assert_false (atomic_exchange (&loop->is_busy[worker], TRUE));
  loop->visits[item]++;
  if (loop->depth > 0)
    run_loop (loop->depth - 1);
  loop->is_busy[worker] = FALSE;
  return TRUE;
}

static void
run_loop (guint depth)
{
  Loop loop = { .depth = depth };

  g_assert_true (kvs_parallel_for (N_ITEMS, visit, &loop, NULL, NULL));
  for (guint i = 0; i < N_ITEMS; i++)
    g_assert_cmpuint (loop.visits[i], ==, 1);
}

static gpointer
run_nested_loops (gpointer data)
{
  run_loop (2);
  return NULL;
}

static void
test_nested_loops_from_many_threads (void)
{
  GThread *callers[N_CALLERS];

  for (guint i = 0; i < N_CALLERS; i++)
    callers[i] = g_thread_new ("caller", run_nested_loops, NULL);
  for (guint i = 0; i < N_CALLERS; i++)
    g_thread_join (callers[i]);
}

typedef struct
{
  _Atomic guint n_blocked;
  _Atomic guint n_frames;
  _Atomic guint n_done;
} Queries;

static gboolean
block_until_frame (guint worker, gsize item, gpointer data, GError **error)
{
  Queries *queries = data;

  queries->n_blocked++;
  await_count (&queries->n_frames, 1);
  return TRUE;
}

static void
run_long_query (gpointer data)
{
  Queries *queries = data;

  g_assert_true (kvs_parallel_for (kvs_worker_count (), block_until_frame, queries, NULL, NULL));
  queries->n_done++;
}

static void
paint_frame (gpointer data)
{
  Queries *queries = data;

  g_assert_cmpuint (queries->n_done, ==, 0);
  queries->n_frames++;
}

static void
test_a_frame_passes_long_queries (void)
{
  Queries queries = { 0 };
  KvsPoolThread *query = kvs_pool_start (run_long_query, &queries);
  KvsPoolThread *frame;

  for (guint i = 1; i < N_CALLERS; i++)
    g_assert_true (kvs_pool_start_in_background (run_long_query, &queries));
  await_count (&queries.n_blocked, N_CALLERS * kvs_worker_count ());
  frame = kvs_pool_start (paint_frame, &queries);
  await_count (&queries.n_done, N_CALLERS);
  kvs_pool_release (frame);
  kvs_pool_release (query);
  g_assert_cmpuint (queries.n_frames, ==, 1);
}

static gboolean
fail_at_once (guint worker, gsize item, gpointer data, GError **error)
{
  _Atomic guint *n_calls = data;

  (*n_calls)++;
  return kvs_fail (error, KVS_ERROR_LIMIT, "too much");
}

static void
test_a_failure_stops_the_rest (void)
{
  g_autoptr (GError) error = NULL;
  _Atomic guint n_calls = 0;

  g_assert_false (kvs_parallel_for (1000, fail_at_once, (gpointer) &n_calls, NULL, &error));
  g_assert_error (error, KVS_ERROR, KVS_ERROR_LIMIT);
  g_assert_cmpuint (n_calls, <=, kvs_worker_count ());
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/pool/threads-last", test_threads_last);
  g_test_add_func ("/pool/priorities-keep-apart", test_priorities_keep_apart);
  g_test_add_func ("/pool/nested-loops-from-many-threads", test_nested_loops_from_many_threads);
  g_test_add_func ("/pool/a-frame-passes-long-queries", test_a_frame_passes_long_queries);
  g_test_add_func ("/pool/a-failure-stops-the-rest", test_a_failure_stops_the_rest);
  return g_test_run ();
}
