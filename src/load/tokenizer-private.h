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

#define THREAD_FILTER_WORDS 1024

/* A set of keys that is small enough to stay in the cache. It may also claim others. */
typedef struct
{
  guint64 bits[THREAD_FILTER_WORDS];
} ThreadFilter;

static inline void
thread_filter_add (ThreadFilter *filter, guint key)
{
  filter->bits[key / 64 % THREAD_FILTER_WORDS] |= G_GUINT64_CONSTANT (1) << key % 64;
}

static inline gboolean
thread_filter_has (const ThreadFilter *filter, guint key)
{
  return filter->bits[key / 64 % THREAD_FILTER_WORDS] >> key % 64 & 1;
}

#define N_RECENT_NAMES (1 << 15)

/* The latest name of a thread. Among thousands, its KvsThread would miss the processor's cache. */
typedef struct
{
  guint32 tid; /* 0 in an empty slot. */
  gint64 time;
  char comm[KVS_COMM_SIZE];
} RecentName;

/* The state of one worker. */
typedef struct
{
  const KvsTokenizer *tokenizer;
  KvsRunStore store;
  KvsRunWriter **pages[N_KEYS / KEYS_PER_PAGE + 1];
  GPtrArray *writers;
  ThreadFilter direct;      /* The threads whose tokens no longer go to the log of bystanders. */
  KvsRunWriter *own_writer; /* That of the latest record that was a token of its own thread. */
  gint32 own_tid;
  GHashTable *handlers; /* A KvsIrqHandler for each key's value. */
  guint64 n_malformed;
  gboolean has_tokens[KVS_MAX_BUFFERS];
  GPtrArray *used_names;
  RecentName names[N_RECENT_NAMES];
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
/* Moves @name, which is not empty, to its thread. */
void kvs_tokenizer_store_name (Worker *worker, RecentName *name);
gboolean kvs_check_thread_count (guint count, GError **error);

static inline KvsRunWriter *
get_writer (Worker *worker, guint key)
{
  KvsRunWriter **page = worker->pages[key / KEYS_PER_PAGE];

  return G_LIKELY (page && page[key % KEYS_PER_PAGE]) ? page[key % KEYS_PER_PAGE]
                                                      : kvs_tokenizer_add_writer (worker, key);
}
