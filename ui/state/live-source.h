#pragma once

#include "live/history.h"

/* Reads a stream into a bounded history, on a thread of its own. */
typedef struct _KvsLiveSource KvsLiveSource;

/* @path is "-", or a pipe. */
KvsLiveSource *kvs_live_source_new (const char *path, guint64 history_size);
/* Stops reading and closes the stream, which ends its writer. */
void kvs_live_source_free (KvsLiveSource *self);

KvsHistory *kvs_live_source_get_history (KvsLiveSource *self);
/* Whether nothing more will come. If a failure is the reason, @error is set to it. */
gboolean kvs_live_source_has_ended (KvsLiveSource *self, GError **error);
