#include "base/job.h"

#include <stdatomic.h>

struct _KvsJob
{
  GCancellable *cancellable;
  const char *_Atomic title;
  _Atomic guint64 units;
  _Atomic guint64 done;
};

KvsJob *
kvs_job_new (GCancellable *cancellable)
{
  KvsJob *job = g_atomic_rc_box_new0 (KvsJob);

  g_set_object (&job->cancellable, cancellable);
  return job;
}

KvsJob *
kvs_job_ref (KvsJob *job)
{
  return job ? g_atomic_rc_box_acquire (job) : NULL;
}

static void
job_clear (gpointer data)
{
  KvsJob *job = data;

  g_clear_object (&job->cancellable);
}

void
kvs_job_unref (KvsJob *job)
{
  if (job)
    g_atomic_rc_box_release_full (job, job_clear);
}

void
kvs_job_begin (KvsJob *job, const char *title, guint64 units)
{
  if (!job)
    return;
  job->done = 0;
  job->units = units;
  job->title = title;
}

void
kvs_job_advance (KvsJob *job, guint64 units)
{
  if (job)
    job->done += units;
}

const char *
kvs_job_get_title (KvsJob *job)
{
  return job ? job->title : NULL;
}

double
kvs_job_get_fraction (KvsJob *job)
{
  guint64 units = job ? job->units : 0;

  return units ? MIN (1.0, (double) job->done / (double) units) : -1;
}

GCancellable *
kvs_job_get_cancellable (KvsJob *job)
{
  return job ? job->cancellable : NULL;
}

gboolean
kvs_job_check (KvsJob *job, GError **error)
{
  return !job || !g_cancellable_set_error_if_cancelled (job->cancellable, error);
}
