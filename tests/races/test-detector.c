/* Checks the race detector itself, in the setting that all other tests run in: it must report
 * planted races, and accept the same accesses once GLib orders them. */

#include "base/pool.h"

#include <stdatomic.h>

typedef struct
{
  GThreadFunc first;
  GThreadFunc second;
  gboolean is_race;
} Case;

static int counter;
static GArray *array;
static GMutex mutex, other_mutex;
static GAsyncQueue *queue;
static int *box;
/* Relaxed accesses make the second function run after the first, unseen by the detector. */
static atomic_bool is_first_done;

static gpointer
count (gpointer data)
{
  counter++;
  return &counter;
}

static gpointer
count_under_mutex (gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&mutex);

  return count (data);
}

static gpointer
count_under_other_mutex (gpointer data)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&other_mutex);

  return count (data);
}

static gpointer
append (gpointer data)
{
  return g_array_append_val (array, data);
}

static gpointer
count_once (gpointer data)
{
  static GOnce once = G_ONCE_INIT;

  return GINT_TO_POINTER (*(int *) g_once (&once, count, NULL));
}

static gpointer
count_in_init (gpointer data)
{
  static gsize is_done;

  if (g_once_init_enter (&is_done))
    g_once_init_leave (&is_done, count (data) != NULL);
  return GINT_TO_POINTER (counter);
}

static gpointer
count_and_push (gpointer data)
{
  g_async_queue_push (queue, count (data));
  return NULL;
}

static gpointer
push_and_count (gpointer data)
{
  g_async_queue_push (queue, &counter);
  return count (data);
}

static gpointer
pop_and_count (gpointer data)
{
  return count (g_async_queue_pop (queue));
}

static void
clear_box (gpointer data)
{
  *(int *) data = 0;
}

static gpointer
read_and_unref (gpointer data)
{
  int value = *box;

  g_atomic_rc_box_release_full (box, clear_box);
  return GINT_TO_POINTER (value);
}

static void
run_first (gpointer data)
{
  const Case *test = data;

  test->first (NULL);
  atomic_store_explicit (&is_first_done, TRUE, memory_order_relaxed);
}

static void
run_case (const Case *test)
{
  KvsPoolThread *thread;

  array = g_array_new (FALSE, FALSE, sizeof (gpointer));
  queue = g_async_queue_new ();
  box = g_atomic_rc_box_acquire (g_atomic_rc_box_new0 (int));
  thread = kvs_pool_start (run_first, (gpointer) test);
  while (!atomic_load_explicit (&is_first_done, memory_order_relaxed))
    g_thread_yield ();
  test->second (NULL);
  kvs_pool_release (thread);
}

static void
test_case (gconstpointer data)
{
  const Case *test = data;

  if (g_test_subprocess ())
    {
      run_case (test);
      return;
    }
  g_test_trap_subprocess (NULL, 0, G_TEST_SUBPROCESS_DEFAULT);
  if (test->is_race)
    {
      g_test_trap_assert_failed ();
      g_test_trap_assert_stderr ("*ThreadSanitizer: data race*");
    }
  else
    g_test_trap_assert_passed ();
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    Case test;
  } cases[] = {
    { "/detector/finds/no-lock", { .first = count, .second = count, .is_race = TRUE } },
    { "/detector/finds/two-locks",
      { .first = count_under_mutex, .second = count_under_other_mutex, .is_race = TRUE } },
    { "/detector/finds/write-after-push",
      { .first = push_and_count, .second = pop_and_count, .is_race = TRUE } },
    { "/detector/finds/shared-array", { .first = append, .second = append, .is_race = TRUE } },
    { "/detector/accepts/mutex", { .first = count_under_mutex, .second = count_under_mutex } },
    { "/detector/accepts/once", { .first = count_once, .second = count_once } },
    { "/detector/accepts/once-init", { .first = count_in_init, .second = count_in_init } },
    { "/detector/accepts/queue", { .first = count_and_push, .second = pop_and_count } },
    { "/detector/accepts/last-reference", { .first = read_and_unref, .second = read_and_unref } },
  };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    g_test_add_data_func (cases[i].path, &cases[i].test, test_case);
  return g_test_run ();
}
