#pragma once

#include <gio/gio.h>

/* The progress and cancellation of long work. Workers write it and any thread may poll it.
 * Every function accepts NULL for a job that nobody watches. */
typedef struct _KvsJob KvsJob;

KvsJob *kvs_job_new (GCancellable *cancellable);
KvsJob *kvs_job_ref (KvsJob *job);
void kvs_job_unref (KvsJob *job);

/* Starts a stage of @units units. @title is translated and static. */
void kvs_job_begin (KvsJob *job, const char *title, guint64 units);
void kvs_job_advance (KvsJob *job, guint64 units);

const char *kvs_job_get_title (KvsJob *job);
/* The done part of the current stage, or -1 where its size is unknown, as with a pipe. */
double kvs_job_get_fraction (KvsJob *job);
GCancellable *kvs_job_get_cancellable (KvsJob *job);

/* FALSE, with G_IO_ERROR_CANCELLED, once the job is cancelled. */
gboolean kvs_job_check (KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsJob, kvs_job_unref)
