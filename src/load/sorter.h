#pragma once

#include "load/tokens.h"

/* Yields the tokens of a thread's runs in time order. It gives their memory back as it goes. */
typedef struct _KvsSorter KvsSorter;

KvsSorter *kvs_sorter_new (void);
void kvs_sorter_free (KvsSorter *sorter);

/* Empties @runs. None of them may begin before a watermark that was read up to. */
void kvs_sorter_take_runs (KvsSorter *sorter, GArray *runs);
/* Returns the number of tokens, which is 0 once there are no more before @watermark. */
guint kvs_sorter_read (KvsSorter *sorter, gint64 watermark, KvsToken *tokens, guint max_tokens);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSorter, kvs_sorter_free)
