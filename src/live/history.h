#pragma once

#include "load/load.h"

/* The recent past of a stream, in a temporary file. Once that has outgrown its limit, the older
 * half goes. One thread may add to it while others load it. */
typedef struct _KvsHistory KvsHistory;

/* What the history held at one moment. It is a trace of the stream's format, and never changes. */
typedef struct _KvsExcerpt KvsExcerpt;

KvsHistory *kvs_history_new (guint64 max_size);
void kvs_history_free (KvsHistory *self);

/* Bytes of a perf pipe or of text. A @size of 0 says that the stream has ended. */
gboolean kvs_history_add (KvsHistory *self, const void *data, gsize size, GError **error);
/* A number that rises whenever there is more to see. It is 0 until there is anything. */
guint64 kvs_history_get_version (KvsHistory *self);

/* NULL while the version is 0. */
KvsExcerpt *kvs_history_take_excerpt (KvsHistory *self);
KvsExcerpt *kvs_excerpt_ref (KvsExcerpt *excerpt);
void kvs_excerpt_unref (KvsExcerpt *excerpt);

KvsTrace *kvs_excerpt_load (const KvsExcerpt *excerpt, const char *title,
                            const KvsLoadOptions *options, KvsJob *job, GError **error);
gboolean kvs_excerpt_save (const KvsExcerpt *excerpt, const char *path, GError **error);
gboolean kvs_excerpt_is_text (const KvsExcerpt *excerpt);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsHistory, kvs_history_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsExcerpt, kvs_excerpt_unref)
