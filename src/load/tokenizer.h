#pragma once

#include "input/reader.h"
#include "load/runs.h"

/* Turns records into runs of tokens, by thread. Each worker writes its own, so nothing is locked.
 */
typedef struct _KvsTokenizer KvsTokenizer;

/* It keeps only the tokens that the spans which touch @range need. */
KvsTokenizer *kvs_tokenizer_new (const KvsBindings *bindings, KvsRange range);
void kvs_tokenizer_free (KvsTokenizer *tokenizer);

gboolean kvs_tokenizer_add_batch (KvsTokenizer *tokenizer, guint worker, const KvsBatch *batch,
                                  GError **error);

/* Says that the KvsThread of @key is a vCPU, although none of the records may show it. */
void kvs_tokenizer_add_vcpu (KvsTokenizer *tokenizer, guint key);

/* Gathers the workers' new runs. Returns one KvsThread for each thread and CPU so far, which the
 * tokenizer keeps. NULL if they are more than the limit. No record before @watermark may follow. */
const GPtrArray *kvs_tokenizer_collect (KvsTokenizer *tokenizer, gint64 watermark, GError **error);

/* The records that were too short for their format. */
guint64 kvs_tokenizer_count_malformed (const KvsTokenizer *tokenizer);
gboolean kvs_tokenizer_buffer_has_tokens (const KvsTokenizer *tokenizer, guint buffer);

/* Several handlers can share an IRQ, so a key of the kind KVS_KEY_HOST_IRQ stands for both. */
typedef struct
{
  guint64 irq;
  char name[]; /* It may be empty. */
} KvsIrqHandler;

/* NULL where the events do not name handlers. The key's value is then the IRQ itself. */
const KvsIrqHandler *kvs_tokenizer_find_handler (const KvsTokenizer *tokenizer, guint64 value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTokenizer, kvs_tokenizer_free)
