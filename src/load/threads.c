/* Keeps the writers of each worker, and gathers their runs by thread. */

#include "base/error.h"
#include "base/memory.h"
#include "load/sorter.h"
#include "load/tokenizer-private.h"

#include <glib/gi18n.h>

KvsRunWriter *
kvs_tokenizer_add_writer (Worker *worker, guint key)
{
  KvsRunWriter ***page = &worker->pages[key / KEYS_PER_PAGE];
  const gint32 tid = key < KEY_NAMELESS_THREAD ? (gint32) key
                     : key < KEY_THREADLESS    ? KEY_NAMELESS_THREAD - (gint32) key
                                               : KVS_UNKNOWN;
  const gboolean is_cpu = key >= KEY_CPU && key < KEY_INTERRUPT_LOG;
  KvsRunWriter *writer =
      kvs_run_writer_new (key, tid, is_cpu ? (gint32) (key - KEY_CPU) - 1 : KVS_UNKNOWN);

  writer->thread.is_interrupt_log = key == KEY_INTERRUPT_LOG;
  if (!*page)
    *page = g_new0 (KvsRunWriter *, KEYS_PER_PAGE);
  (*page)[key % KEYS_PER_PAGE] = writer;
  g_ptr_array_add (worker->writers, writer);
  return writer;
}

void
kvs_tokenizer_store_name (Worker *worker, RecentName *name)
{
  KvsThread *thread = &get_writer (worker, name->tid)->thread;

  name->tid = 0;
  if (name->time < thread->comm_time)
    return;
  thread->comm_time = name->time;
  memcpy (thread->comm, name->comm, KVS_COMM_SIZE);
}

static void
store_names (Worker *worker)
{
  for (guint i = 0; i < worker->used_names->len; i++)
    kvs_tokenizer_store_name (worker, worker->used_names->pdata[i]);
  g_ptr_array_set_size (worker->used_names, 0);
}

gboolean
kvs_check_thread_count (guint count, GError **error)
{
  return count <= KVS_MAX_THREADS ||
         kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more threads than the limit of %d."),
                   KVS_MAX_THREADS);
}

static void
gather_runs (KvsTokenizer *tokenizer)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    for (guint j = 0; tokenizer->workers[i] && j < tokenizer->workers[i]->writers->len; j++)
      {
        KvsRunWriter *writer = tokenizer->workers[i]->writers->pdata[j];
        gpointer key = GUINT_TO_POINTER (writer->thread.key);
        KvsThread *thread = g_hash_table_lookup (tokenizer->threads_by_key, key);

        kvs_run_writer_leave_buffer (writer);
        if (writer->thread.key == KEY_BYSTANDERS)
          continue;
        if (!thread)
          {
            g_hash_table_insert (tokenizer->threads_by_key, key, &writer->thread);
            g_ptr_array_add (tokenizer->threads, &writer->thread);
          }
        else if (thread != &writer->thread)
          kvs_thread_absorb (thread, &writer->thread);
      }
}

/* Gives the tokens of one run of the log to their threads, if @wanted is NULL or has them. */
static void
replay_run (Worker *worker, KvsSorter *sorter, const ThreadFilter *wanted, guint *key)
{
  for (KvsSlice *slice; (slice = kvs_sorter_next_slice (sorter, G_MAXINT64));)
    for (KvsToken token; kvs_slice_next (slice, &token);)
      {
        const gboolean is_handler = kvs_role_is_handler (token.role);
        const gboolean is_own = token.role != KVS_ROLE_WAKEUP && token.role != KVS_ROLE_WAKING;

        if (!is_handler)
          *key = kvs_token_get_thread (&token);
        if (token.role != KVS_TOKEN_THREAD && (!wanted || thread_filter_has (wanted, *key)))
          kvs_run_writer_add (get_writer (worker, *key), &worker->store, token.time,
                              is_own ? &(KvsRecord){ .cpu = token.cpu, .pid = token.pid } : NULL,
                              token.role, is_handler ? kvs_token_get_key (&token) : no_key, 0);
      }
}

/* Empties a worker's log of bystanders. A thread that is no vCPU by @watermark does not need what
 * happened to it before. */
static void
replay_bystanders (Worker *worker, const ThreadFilter *vcpus, gint64 watermark)
{
  GArray *runs = get_writer (worker, KEY_BYSTANDERS)->thread.runs;
  g_autoptr (GArray) next = g_array_new (FALSE, FALSE, sizeof (KvsRun));
  KvsSorter *sorter = kvs_sorter_new ();
  KvsRunStore *store = &worker->store;
  guint key = 0;

  store->is_replaying = TRUE;
  for (guint i = 0; i < runs->len; i++)
    {
      const KvsRun run = g_array_index (runs, KvsRun, i);

      if (run.order >> 32 != store->segment)
        kvs_run_store_close_runs (store);
      store->segment = run.order >> 32;
      store->buffer = run.buffer;
      kvs_sorter_take_runs (sorter, g_array_append_val (next, run));
      replay_run (worker, sorter, run.last_time < watermark ? vcpus : NULL, &key);
    }
  kvs_run_store_close_runs (store);
  store->is_replaying = FALSE;
  g_array_set_size (runs, 0);
  kvs_sorter_free (sorter);
}

typedef struct
{
  KvsTokenizer *tokenizer;
  ThreadFilter vcpus;
  gint64 watermark;
} Replay;

static gboolean
replay_worker (guint index, gsize item, gpointer user_data, GError **error)
{
  const Replay *replay = user_data;
  Worker *worker = replay->tokenizer->workers[item];

  if (worker)
    replay_bystanders (worker, &replay->vcpus, replay->watermark);
  return !worker || !worker->store.is_out_of_memory || kvs_fail_out_of_memory (error);
}

const GPtrArray *
kvs_tokenizer_collect (KvsTokenizer *tokenizer, gint64 watermark, GError **error)
{
  Replay replay = { .tokenizer = tokenizer, .watermark = watermark };

  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    if (tokenizer->workers[i])
      store_names (tokenizer->workers[i]);
  gather_runs (tokenizer);
  for (guint i = 0; i < tokenizer->threads->len; i++)
    if (((const KvsThread *) tokenizer->threads->pdata[i])->is_vcpu)
      thread_filter_add (&replay.vcpus, ((const KvsThread *) tokenizer->threads->pdata[i])->key);
  if (!kvs_check_thread_count (tokenizer->threads->len, error) ||
      !kvs_parallel_for (KVS_MAX_WORKERS, replay_worker, &replay, NULL, error))
    return NULL;
  gather_runs (tokenizer);
  return tokenizer->threads;
}
