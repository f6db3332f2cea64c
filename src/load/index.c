#include "load/index.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "load/recipes.h"

#include <glib/gi18n.h>

/* A key is a thread id, or lies in one of these ranges. The last two go by CPU number + 1. */
#define KEY_NAMELESS_THREAD (KVS_MAX_THREAD_ID + 1)
#define KEY_THREADLESS (KEY_NAMELESS_THREAD + KVS_MAX_THREADS + 2)
#define KEY_HOST_CPU (KEY_THREADLESS + KVS_MAX_CPUS + 1)
#define N_KEYS (KEY_HOST_CPU + KVS_MAX_CPUS + 1)
#define KEYS_PER_PAGE 1024

#define RECORDS_PER_SIEVE 256

typedef struct
{
  KvsIndex *index;
  KvsRunStore store;
  KvsRunWriter **pages[N_KEYS / KEYS_PER_PAGE + 1];
  GPtrArray *writers;
  KvsRunWriter *own_writer; /* of the latest record that was a step of its own thread */
  gint32 own_tid;
  guint64 n_malformed;
  gboolean has_steps[KVS_MAX_BUFFERS];
} Share;

struct _KvsIndex
{
  const KvsRules *rules;
  KvsRecipe **recipes;
  gboolean big_endian;
  gint64 from;
  gint64 to;
  Share *shares[KVS_MAX_WORKERS];
  GPtrArray *threads;
};

static const KvsKey no_key = { 0, KVS_KEY_NONE };

KvsIndex *
kvs_index_new (const KvsRules *rules, gboolean big_endian, gint64 from, gint64 to)
{
  KvsIndex *index = g_new0 (KvsIndex, 1);

  *index = (KvsIndex){ rules, kvs_recipes_new (rules), big_endian, from, to };
  index->threads = g_ptr_array_new ();
  return index;
}

static Share *
share_new (KvsIndex *index)
{
  Share *share = g_new0 (Share, 1);

  share->index = index;
  kvs_run_store_init (&share->store, index->from, index->to);
  share->writers = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_run_writer_free);
  return share;
}

void
kvs_index_free (KvsIndex *index)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    {
      Share *share = index->shares[i];

      if (!share)
        continue;
      for (guint page = 0; page < G_N_ELEMENTS (share->pages); page++)
        g_free (share->pages[page]);
      g_ptr_array_unref (share->writers);
      kvs_run_store_clear (&share->store);
      g_free (share);
    }
  kvs_recipes_free (index->recipes, index->rules);
  g_ptr_array_unref (index->threads);
  g_free (index);
}

static G_GNUC_NO_INLINE KvsRunWriter *
add_writer (Share *share, guint key)
{
  KvsRunWriter ***page = &share->pages[key / KEYS_PER_PAGE];
  gint32 tid = key < KEY_NAMELESS_THREAD ? (gint32) key
               : key < KEY_THREADLESS    ? KEY_NAMELESS_THREAD - (gint32) key
                                         : KVS_UNKNOWN;
  KvsRunWriter *writer = kvs_run_writer_new (
      tid, key >= KEY_HOST_CPU ? (gint32) (key - KEY_HOST_CPU) - 1 : KVS_UNKNOWN);

  if (!*page)
    *page = g_new0 (KvsRunWriter *, KEYS_PER_PAGE);
  (*page)[key % KEYS_PER_PAGE] = writer;
  g_ptr_array_add (share->writers, writer);
  return writer;
}

static inline KvsRunWriter *
get_writer (Share *share, guint key)
{
  KvsRunWriter **page = share->pages[key / KEYS_PER_PAGE];

  return G_LIKELY (page && page[key % KEYS_PER_PAGE]) ? page[key % KEYS_PER_PAGE]
                                                      : add_writer (share, key);
}

/* Thread 0 is every CPU's idle task. */
static inline gboolean
is_thread (guint64 tid)
{
  return tid - 1 < KVS_MAX_THREAD_ID;
}

static inline void
keep_comm (KvsThread *thread, const KvsRecord *record, guint offset)
{
  if (offset && record->time >= thread->comm_time)
    {
      thread->comm_time = record->time;
      memcpy (thread->comm, record->data + offset, KVS_COMM_SIZE);
    }
}

static void
add_switch (Share *share, const KvsRecord *record, guint64 prev, guint64 state, guint64 next)
{
  const KvsRules *rules = share->index->rules;

  if (is_thread (prev))
    {
      KvsRunWriter *writer = get_writer (share, prev);
      guint role = state & rules->sleeping_states ? KVS_STEP_SLEEP : KVS_STEP_PREEMPT;

      kvs_run_writer_add (
          writer, &share->store, record->time, record,
          state != KVS_ABSENT && (state & rules->dead_states) ? KVS_ROLE_THREAD_END : role, no_key);
      keep_comm (&writer->thread, record, rules->prev_comm_offset);
    }
  if (is_thread (next))
    {
      KvsRunWriter *writer = get_writer (share, next);

      kvs_run_writer_add (writer, &share->store, record->time, record, KVS_STEP_RESUME, no_key);
      keep_comm (&writer->thread, record, rules->next_comm_offset);
    }
  if (record->cpu != KVS_UNKNOWN && next <= KVS_MAX_THREAD_ID)
    kvs_run_writer_add (get_writer (share, KEY_HOST_CPU + record->cpu + 1), &share->store,
                        record->time, NULL, KVS_STEP_RUN, (KvsKey){ next });
}

static inline KvsRunWriter *
get_own_writer (Share *share, const KvsRecord *record)
{
  guint key = record->tid, nameless = -key;

  if (G_UNLIKELY (!is_thread (record->tid)))
    key = nameless - 2 < KVS_MAX_THREADS ? KEY_NAMELESS_THREAD + (int) nameless
                                         : KEY_THREADLESS + record->cpu + 1;
  share->own_tid = record->tid;
  share->own_writer = get_writer (share, key);
  return share->own_writer;
}

static inline guint64
read_field (const Share *share, const KvsAccessor *field, const KvsRecord *record)
{
  return kvs_accessor_read (field, record->data, share->index->big_endian);
}

static void
add_entry (Share *share, const KvsRule *rule, const KvsRecord *record)
{
  KvsRunWriter *writer = get_own_writer (share, record);

  kvs_run_writer_add (writer, &share->store, record->time, record, KVS_ROLE_ENTRY,
                      (KvsKey){ read_field (share, &rule->vcpu, record) + 1 });
  writer->thread.has_own_steps = TRUE;
}

static void
add_exit (Share *share, const KvsRule *rule, const KvsRecord *record, KvsKey reason)
{
  KvsRunWriter *writer = get_own_writer (share, record);

  if (!kvs_run_writer_add (writer, &share->store, record->time, record, KVS_ROLE_EXIT, reason))
    return;
  *writer->word++ = read_field (share, &rule->pc, record);
  if (!writer->run.has_exits)
    {
      writer->run.has_exits = writer->thread.has_own_steps = TRUE;
      writer->thread.exit_vcpu =
          MIN (writer->thread.exit_vcpu, read_field (share, &rule->vcpu, record));
    }
}

static void
add_own_step (Share *share, const KvsRule *rule, const KvsRecord *record, guint role, KvsKey key)
{
  KvsRunWriter *writer = get_own_writer (share, record);
  KvsThread *thread = &writer->thread;

  if (G_UNLIKELY (rule->pid.mask))
    thread->hinted_pid = MIN (thread->hinted_pid, read_field (share, &rule->pid, record));
  if (kvs_run_writer_add (writer, &share->store, record->time, record, role,
                          key.kind ? key : no_key))
    thread->has_own_steps |= role == KVS_ROLE_BEGIN;
}

static void
apply_rule (Share *share, const KvsRule *rule, const KvsRecord *record)
{
  guint64 fields[KVS_MAX_PROBE_FIELDS];
  guint role = rule->role;
  KvsKey key;

  for (guint i = 0; i < KVS_MAX_PROBE_FIELDS; i++)
    fields[i] = read_field (share, &rule->fields[i], record);
  key = (KvsKey){ fields[0], rule->kind };
  if (rule->classify)
    role = rule->classify (fields, &key);

  if (role == KVS_ROLE_SWITCH)
    add_switch (share, record, fields[0], fields[1], fields[2]);
  else if (role == KVS_ROLE_WAKEUP || role == KVS_ROLE_WAKING)
    {
      if (is_thread (fields[0]))
        kvs_run_writer_add (get_writer (share, fields[0]), &share->store, record->time, NULL, role,
                            no_key);
    }
  else if (role == KVS_ROLE_EXIT)
    add_exit (share, rule, record, key);
  else if (role == KVS_ROLE_ENTRY)
    add_entry (share, rule, record);
  else if (role == KVS_ROLE_VCPU_HINT)
    get_own_writer (share, record)->thread.hinted_vcpu = read_field (share, &rule->vcpu, record);
  else if (role != KVS_ROLE_NONE)
    add_own_step (share, rule, record, role, key);
}

static void
add_records (Share *share, const KvsRecord *records, guint count)
{
  KvsRecipe *const *recipes = share->index->recipes;
  const KvsRecord *wanted[RECORDS_PER_SIEVE];
  gsize n_wanted = 0;

/* Half of all events mean nothing to us, and a branch could not tell which. */
#pragma GCC unroll 4
  for (const KvsRecord *record = records; record < records + count; record++)
    {
      wanted[n_wanted] = record;
      n_wanted += recipes[record->type] != NULL;
    }
  for (const KvsRecord *const *next = wanted, *const *end = wanted + n_wanted; next < end; next++)
    {
      if (share->own_writer)
        next = kvs_recipes_follow (recipes, share->own_writer, share->own_tid, next, end,
                                   share->index->big_endian);
      if (next == end)
        break;
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it loses count of the wanted */
      for (const KvsRule *rule = recipes[(*next)->type]->rule; rule; rule = rule->next)
        if (G_LIKELY ((*next)->size >= rule->min_size))
          apply_rule (share, rule, *next);
        else
          share->n_malformed++;
    }
}

gboolean
kvs_index_add_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  KvsIndex *index = user_data;
  Share *share = index->shares[worker] ? index->shares[worker] : share_new (index);

  index->shares[worker] = share;
  share->store.segment = batch->segment;
  share->store.buffer = batch->buffer;
  for (guint first = 0; first < batch->n_records; first += RECORDS_PER_SIEVE)
    add_records (share, batch->records + first, MIN (RECORDS_PER_SIEVE, batch->n_records - first));
  share->has_steps[batch->buffer] |= kvs_run_store_close_runs (&share->store);

  if (share->writers->len > KVS_MAX_THREADS)
    return kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more threads than the limit of %d."),
                     KVS_MAX_THREADS);
  return share->store.is_out_of_memory ? kvs_fail_out_of_memory (error) : kvs_check_memory (error);
}

GPtrArray *
kvs_index_finish (KvsIndex *index)
{
  for (guint page = 0; page <= N_KEYS / KEYS_PER_PAGE; page++)
    {
      KvsThread *threads[KEYS_PER_PAGE];
      gboolean is_used = FALSE;

      for (guint i = 0; i < KVS_MAX_WORKERS; i++)
        {
          KvsRunWriter **writers = index->shares[i] ? index->shares[i]->pages[page] : NULL;

          if (writers && !is_used)
            memset (threads, 0, sizeof threads);
          is_used |= writers != NULL;
          for (guint slot = 0; writers && slot < KEYS_PER_PAGE; slot++)
            {
              if (!writers[slot])
                continue;

              if (threads[slot])
                kvs_thread_absorb (threads[slot], &writers[slot]->thread);
              else
                g_ptr_array_add (index->threads, threads[slot] = &writers[slot]->thread);
            }
        }
    }
  return index->threads;
}

guint64
kvs_index_get_n_malformed (const KvsIndex *index)
{
  guint64 count = 0;

  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    count += index->shares[i] ? index->shares[i]->n_malformed : 0;
  return count;
}

gboolean
kvs_index_buffer_has_steps (const KvsIndex *index, guint buffer)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    if (index->shares[i] && index->shares[i]->has_steps[buffer])
      return TRUE;
  return FALSE;
}
