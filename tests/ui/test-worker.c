/* The window's workers, which need no display. */

#include "ui/state/worker.h"

#include <sys/resource.h>

typedef struct
{
  gboolean waits_for_cancel;
  guint n_answers;
  guint n_frees;
  int niceness;
} Question;

static gpointer
run (gpointer input, KvsJob *job, GError **error)
{
  Question *question = input;

  question->niceness = getpriority (PRIO_PROCESS, 0);
  while (question->waits_for_cancel && kvs_job_check (job, NULL))
    g_usleep (100);
  return question;
}

static void
count_answer (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  Question *question = result;

  question->n_answers++;
}

static void
count_free (gpointer input)
{
  Question *question = input;

  question->n_frees++;
}

static const KvsWork work = { .run = run, .done = count_answer, .free_input = count_free };

static void
await_workers (void)
{
  while (kvs_workers_are_busy ())
    g_main_context_iteration (NULL, TRUE);
}

static void
test_only_the_latest_is_answered (void)
{
  KvsWorker *worker = kvs_worker_new (NULL);
  Question questions[3] = { { .waits_for_cancel = TRUE } };

  for (guint i = 0; i < G_N_ELEMENTS (questions); i++)
    kvs_worker_start (worker, &work, &questions[i]);
  await_workers ();
  for (guint i = 0; i < G_N_ELEMENTS (questions); i++)
    {
      g_assert_cmpuint (questions[i].n_answers, ==, i == G_N_ELEMENTS (questions) - 1);
      g_assert_cmpuint (questions[i].n_frees, ==, 1);
    }
  kvs_worker_free (worker);
}

static void
test_a_freed_worker_does_not_answer (void)
{
  KvsWorker *worker = kvs_worker_new (NULL);
  Question question = { .waits_for_cancel = TRUE };

  kvs_worker_start (worker, &work, &question);
  kvs_worker_free (worker);
  await_workers ();
  g_assert_cmpuint (question.n_answers, ==, 0);
  g_assert_cmpuint (question.n_frees, ==, 1);
}

static void
return_niceness (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  g_task_return_int (task, getpriority (PRIO_PROCESS, 0));
}

static void
test_glibs_threads_keep_their_priority (void)
{
  int usual = getpriority (PRIO_PROCESS, 0);
  g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);
  KvsWorker *worker = kvs_worker_new (NULL);
  Question question = { 0 };

  kvs_worker_start (worker, &work, &question);
  await_workers ();
  kvs_worker_free (worker);
  g_assert_cmpint (question.niceness, ==, MIN (usual + 10, 19));

  g_task_run_in_thread_sync (task, return_niceness);
  g_assert_cmpint (g_task_propagate_int (task, NULL), ==, usual);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/worker/only-the-latest-is-answered", test_only_the_latest_is_answered);
  g_test_add_func ("/worker/a-freed-worker-does-not-answer", test_a_freed_worker_does_not_answer);
  g_test_add_func ("/worker/glibs-threads-keep-their-priority",
                   test_glibs_threads_keep_their_priority);
  return g_test_run ();
}
