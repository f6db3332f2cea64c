#pragma once

#include "base/job.h"

/* Runs one question at a time off the main loop. Only the answer to the latest one arrives. */
typedef struct _KvsWorker KvsWorker;

typedef struct
{
  /* On a thread. Returns the result, or NULL with @error. */
  gpointer (*run) (gpointer input, KvsJob *job, GError **error);
  /* On the main loop, unless cancelled. It borrows its arguments; @result is NULL after an error.
   * It may start the next question. */
  void (*done) (gpointer owner, gpointer input, gpointer result, const GError *error);
  GDestroyNotify free_input; /* both run on the main loop, and may be NULL */
  GDestroyNotify free_result;
} KvsWork;

KvsWorker *kvs_worker_new (gpointer owner);
/* Cancels, and does not wait: call it when the owner is disposed. */
void kvs_worker_free (KvsWorker *worker);

/* Takes @input, and cancels the question before. @work is static. Runs of one worker never
 * overlap. */
void kvs_worker_start (KvsWorker *worker, const KvsWork *work, gpointer input);
void kvs_worker_cancel (KvsWorker *worker);
/* The job whose answer is awaited, to poll its progress; NULL if there is none. */
KvsJob *kvs_worker_get_job (const KvsWorker *worker);

/* Whether any worker is running. */
gboolean kvs_workers_are_busy (void);

/* For what is so large that giving its memory back takes frames. */
void kvs_free_in_background (gpointer data, GDestroyNotify free_func);
