#include "ui/state/worker.h"

#include "base/pool.h"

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

static gboolean
deliver_answer (gpointer data)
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
  return G_SOURCE_REMOVE;
}

static void
find_answer (gpointer data)
{
  Question *question = data;

  question->result = question->work->run (question->input, question->job, &question->error);
  g_idle_add_full (G_PRIORITY_DEFAULT, deliver_answer, question, NULL);
}

static void
launch (KvsWorker *worker)
{
  if (worker->running || !worker->waiting)
    return;
  worker->running = g_steal_pointer (&worker->waiting);
  n_running++;
  /* With no thread to be had, a late answer is better than none. */
  if (!kvs_pool_start_in_background (find_answer, worker->running))
    find_answer (worker->running);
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
  *worker->waiting = (Question){
    .worker = worker,
    .work = work,
    .job = kvs_job_new (cancellable),
    .input = input,
  };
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

void
kvs_free_in_background (gpointer data, GDestroyNotify free_func)
{
  if (!kvs_pool_start_in_background (free_func, data))
    free_func (data);
}
