#pragma once

#include "record/record.h"

/* One run of trace-cmd or perf, and of the user's command. It iterates the default main context.
 *
 * Both recorders can run a command and stop when it ends. They get a gate for that command, which
 * reports that the recording has begun and then waits for the end of a pipe from us. So no signal
 * has to reach them at the right moment, and they finish and clean up even if we are killed. */
typedef struct _KvsSession KvsSession;

/* Checks the options' processes and starts their command, held back. Until the session is freed,
 * SIGINT, SIGTERM and SIGHUP only end the recording. */
KvsSession *kvs_session_new (const KvsHost *host, const KvsRecordOptions *options, GError **error);
/* Ends the command with SIGTERM, if it still runs. */
void kvs_session_free (KvsSession *session);

/* 0 without a command. */
gint32 kvs_session_get_command_pid (const KvsSession *session);

/* Runs @recorder, a command line that lacks only its command, until the recording is over and
 * written. An error quotes what it printed. */
gboolean kvs_session_run (KvsSession *session, const char *const *recorder, GError **error);
/* For a recording without such a program, which has begun: releases the command, and returns when
 * the recording is over. */
void kvs_session_wait (KvsSession *session);
void kvs_session_stop (KvsSession *session);
gboolean kvs_session_is_over (const KvsSession *session);

/* The end of what the recorder printed. */
char *kvs_session_read_log (const KvsSession *session);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSession, kvs_session_free)
