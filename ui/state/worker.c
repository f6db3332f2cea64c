#include "ui/state/worker.h"

#include <sys/resource.h>

/* Workers can fill every processor, and a frame must not queue behind them. */
#define WORKER_NICENESS 10

typedef struct
{
  KvsWorker *worker; /* NULL once that is freed */
  const KvsWork *work;
  KvsJob *job;
  gpointer input;
  gpointer result;
  GError *error;
} Question;

struct _KvsWorker
{
  gpointer owner;
  Question *running;
  Question *waiting; /* for the running one, which is cancelled, to return */
};

static guint n_running;

static void launch (KvsWorker *worker);

static void
question_free (Question *question)
{
  if (question->result && question->work->free_result)
    question->work->free_result (question->result);
  if (question->input && question->work->free_input)
    question->work->free_input (question->input);
  g_clear_error (&question->error);
  kvs_job_unref (question->job);
  g_free (question);
}

static void
run_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Question *question = data;

  /* On Linux this holds for the calling thread, and for those that it starts. */
  setpriority (PRIO_PROCESS, 0, WORKER_NICENESS);
  question->result = question->work->run (question->input, question->job, &question->error);
  g_task_return_boolean (task, TRUE);
}

static void
on_returned (GObject *source, GAsyncResult *result, gpointer data)
{
  Question *question = data;
  KvsWorker *worker = question->worker;

  n_running--;
  if (worker)
    {
      worker->running = NULL;
      if (kvs_job_check (question->job, NULL))
        question->work->done (worker->owner, question->input, question->result, question->error);
      else
        launch (worker);
    }
  question_free (question);
}

static void
launch (KvsWorker *worker)
{
  g_autoptr (GTask) task = NULL;

  if (worker->running || !worker->waiting)
    return;
  worker->running = g_steal_pointer (&worker->waiting);
  n_running++;
  task = g_task_new (NULL, NULL, on_returned, worker->running);
  g_task_set_task_data (task, worker->running, NULL);
  g_task_run_in_thread (task, run_in_thread);
}

KvsWorker *
kvs_worker_new (gpointer owner)
{
  KvsWorker *worker = g_new0 (KvsWorker, 1);

  worker->owner = owner;
  return worker;
}

void
kvs_worker_free (KvsWorker *worker)
{
  kvs_worker_cancel (worker);
  if (worker->running)
    worker->running->worker = NULL;
  g_free (worker);
}

void
kvs_worker_start (KvsWorker *worker, const KvsWork *work, gpointer input)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();

  kvs_worker_cancel (worker);
  worker->waiting = g_new (Question, 1);
  *worker->waiting = (Question){ worker, work, kvs_job_new (cancellable), input };
  launch (worker);
}

void
kvs_worker_cancel (KvsWorker *worker)
{
  g_clear_pointer (&worker->waiting, question_free);
  if (worker->running)
    g_cancellable_cancel (kvs_job_get_cancellable (worker->running->job));
}

KvsJob *
kvs_worker_get_job (const KvsWorker *worker)
{
  const Question *question = worker->waiting ? worker->waiting : worker->running;

  return question && kvs_job_check (question->job, NULL) ? question->job : NULL;
}

gboolean
kvs_workers_are_busy (void)
{
  return n_running > 0;
}

static void
free_in_thread (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  GDestroyNotify free_func = (GDestroyNotify) g_task_get_source_tag (task);

  free_func (data);
  g_task_return_boolean (task, TRUE);
}

void
kvs_free_in_background (gpointer data, GDestroyNotify free_func)
{
  g_autoptr (GTask) task = g_task_new (NULL, NULL, NULL, NULL);

  g_task_set_source_tag (task, free_func);
  g_task_set_task_data (task, data, NULL);
  g_task_run_in_thread (task, free_in_thread);
}
