#pragma once

#include "base/parallel.h"
#include "load/fast-path.h"
#include "load/tokenizer.h"

/* A writer's key is a thread id, or lies in one of these ranges. The second and the third go by
 * the number of the CPU plus 1. */
#define KEY_NAMELESS_THREAD (KVS_MAX_THREAD_ID + 1)
#define KEY_THREADLESS (KEY_NAMELESS_THREAD + KVS_MAX_THREADS + 2)
#define KEY_CPU (KEY_THREADLESS + KVS_MAX_CPUS + 1)
#define KEY_INTERRUPT_LOG (KEY_CPU + KVS_MAX_CPUS + 1)
#define KEY_BYSTANDERS (KEY_INTERRUPT_LOG + 1)
#define N_KEYS (KEY_BYSTANDERS + 1)
#define KEYS_PER_PAGE 1024

/* The state of one worker. */
typedef struct
{
  const KvsTokenizer *tokenizer;
  KvsRunStore store;
  KvsRunWriter **pages[N_KEYS / KEYS_PER_PAGE + 1];
  GPtrArray *writers;
  KvsRunWriter *own_writer; /* That of the latest record that was a token of its own thread. */
  gint32 own_tid;
  GHashTable *handlers; /* A KvsIrqHandler for each key's value. */
  guint64 n_malformed;
  gboolean has_tokens[KVS_MAX_BUFFERS];
} Worker;

struct _KvsTokenizer
{
  const KvsBindings *bindings;
  KvsTokenTable **tables;
  gboolean big_endian;
  KvsRange range;
  Worker *workers[KVS_MAX_WORKERS];
  GPtrArray *threads;
  GHashTable *threads_by_key;
};

static const KvsKey no_key = { .kind = KVS_KEY_NONE };

KvsRunWriter *kvs_tokenizer_add_writer (Worker *worker, guint key);
gboolean kvs_check_thread_count (guint count, GError **error);

static inline KvsRunWriter *
get_writer (Worker *worker, guint key)
{
  KvsRunWriter **page = worker->pages[key / KEYS_PER_PAGE];

  return G_LIKELY (page && page[key % KEYS_PER_PAGE]) ? page[key % KEYS_PER_PAGE]
                                                      : kvs_tokenizer_add_writer (worker, key);
}
