#pragma once

#include "record/record.h"

/* Reads this host's events from an instance of its own, and gives them as a perf pipe. */
typedef struct _KvsCapture KvsCapture;

/* How often to read. A timer does not disturb the vCPUs, as wake-ups from their CPUs would. */
#define KVS_CAPTURE_PERIOD_MS 50

typedef gboolean (*KvsBytesFunc) (const void *data, gsize size, gpointer user_data, GError **error);

/* Starts tracing. Of the @options, the events, the processes and the buffer's size count. */
KvsCapture *kvs_capture_new (const KvsHost *host, const KvsRecordOptions *options, GError **error);
void kvs_capture_free (KvsCapture *self);

/* Hands @func what the CPUs have logged since the last call, as one round. */
gboolean kvs_capture_read (KvsCapture *self, KvsBytesFunc func, gpointer user_data, GError **error);
/* Stops tracing. One more read gets the rest. */
void kvs_capture_stop (KvsCapture *self);

guint64 kvs_capture_count_events (const KvsCapture *self);
guint64 kvs_capture_count_lost (const KvsCapture *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsCapture, kvs_capture_free)
