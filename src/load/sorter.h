#pragma once

#include "load/slice.h"

/* Yields the tokens of a thread's runs in time order. It gives their memory back as it goes. */
typedef struct _KvsSorter KvsSorter;

KvsSorter *kvs_sorter_new (void);
void kvs_sorter_free (KvsSorter *sorter);

/* Empties @runs. None of them may begin before a watermark that was read up to. */
void kvs_sorter_take_runs (KvsSorter *sorter, GArray *runs);
/* The next tokens, or NULL once there are no more before @watermark. The slice lasts until the
 * next call, which goes on where it was left. */
KvsSlice *kvs_sorter_next_slice (KvsSorter *sorter, gint64 watermark);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSorter, kvs_sorter_free)
