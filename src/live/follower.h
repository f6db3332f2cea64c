#pragma once

#include "live/interval.h"
#include "load/load.h"

/* Turns records into intervals of one length, and remembers nothing of those that have ended. */
typedef struct _KvsFollower KvsFollower;

/* Takes @reader, even if it fails. If @schema_grows, records may have formats that it lacks yet. */
KvsFollower *kvs_follower_new (const char *path, KvsReader *reader, gboolean schema_grows,
                               KvsContents contents, gint64 length, GError **error);
void kvs_follower_free (KvsFollower *self);

/* No record before @watermark is due after this batch. One that comes all the same counts as lost.
 */
gboolean kvs_follower_add (KvsFollower *self, const KvsBatch *batch, gint64 watermark,
                           GError **error);
/* No more records will come. */
void kvs_follower_end (KvsFollower *self);
/* @interval is NULL while the next is not complete, and after the last. Intervals without any event
 * come as one. */
gboolean kvs_follower_next (KvsFollower *self, KvsInterval **interval, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsFollower, kvs_follower_free)
