#pragma once

#include "live/interval.h"
#include "load/load.h"

/* Where intervals come from: a stream that is still being written, or a whole file of any format.
 * Errors name the input. */
typedef struct _KvsFeed KvsFeed;

/* The stream is a perf pipe or text. */
KvsFeed *kvs_feed_new (const char *path, KvsContents contents, gint64 length);
void kvs_feed_add_bytes (KvsFeed *self, const void *data, gsize size);
/* If the stream @was_interrupted, it may end in the middle of an event. */
void kvs_feed_end (KvsFeed *self, gboolean was_interrupted);

/* Of the @options, only the way to read the file and what to leave out count. */
KvsFeed *kvs_feed_open_file (const char *path, const KvsLoadOptions *options, gint64 length,
                             KvsJob *job, GError **error);
void kvs_feed_free (KvsFeed *self);

/* @interval is NULL if it takes more bytes, and after the last one. */
gboolean kvs_feed_next (KvsFeed *self, KvsInterval **interval, GError **error);
/* NULL until the first event has been read. */
const KvsRecording *kvs_feed_get_recording (const KvsFeed *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsFeed, kvs_feed_free)
