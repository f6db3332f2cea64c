#include "load/tokenizer.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "load/classes.h"
#include "load/fast-path.h"
#include "load/interrupt-log.h"

#include <glib/gi18n.h>

/* A writer's key is a thread id, or lies in one of these ranges. The second and the third go by
 * the number of the CPU plus 1. */
#define KEY_NAMELESS_THREAD (KVS_MAX_THREAD_ID + 1)
#define KEY_THREADLESS (KEY_NAMELESS_THREAD + KVS_MAX_THREADS + 2)
#define KEY_CPU (KEY_THREADLESS + KVS_MAX_CPUS + 1)
#define KEY_INTERRUPT_LOG (KEY_CPU + KVS_MAX_CPUS + 1)
#define N_KEYS (KEY_INTERRUPT_LOG + 1)
#define KEYS_PER_PAGE 1024

#define RECORDS_PER_SIEVE 256
#define MAX_HANDLER_NAME 64
#define COMMON_FLAGS_OFFSET 2
/* The bits of common_flags for a hard and for a soft interrupt. */
#define IN_HANDLER_FLAGS 0x18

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

KvsTokenizer *
kvs_tokenizer_new (const KvsBindings *bindings, KvsRange range)
{
  KvsTokenizer *tokenizer = g_new (KvsTokenizer, 1);

  *tokenizer = (KvsTokenizer){
    .bindings = bindings,
    .tables = kvs_token_tables_new (bindings),
    .big_endian = bindings->recording->schema->big_endian,
    .range = range,
    .threads = g_ptr_array_new (),
    .threads_by_key = g_hash_table_new (NULL, NULL),
  };
  return tokenizer;
}

static Worker *
worker_new (const KvsTokenizer *tokenizer)
{
  Worker *worker = g_new0 (Worker, 1);

  worker->tokenizer = tokenizer;
  kvs_run_store_init (&worker->store, tokenizer->range);
  worker->writers = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_run_writer_free);
  worker->handlers = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return worker;
}

static void
worker_free (Worker *worker)
{
  for (guint page = 0; page < G_N_ELEMENTS (worker->pages); page++)
    g_free (worker->pages[page]);
  g_ptr_array_unref (worker->writers);
  g_hash_table_unref (worker->handlers);
  kvs_run_store_clear (&worker->store);
  g_free (worker);
}

void
kvs_tokenizer_free (KvsTokenizer *tokenizer)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_clear_pointer (&tokenizer->workers[i], worker_free);
  kvs_token_tables_free (tokenizer->tables, tokenizer->bindings);
  g_hash_table_unref (tokenizer->threads_by_key);
  g_ptr_array_unref (tokenizer->threads);
  g_free (tokenizer);
}

static G_GNUC_NO_INLINE KvsRunWriter *
add_writer (Worker *worker, guint key)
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

static inline KvsRunWriter *
get_writer (Worker *worker, guint key)
{
  KvsRunWriter **page = worker->pages[key / KEYS_PER_PAGE];

  return G_LIKELY (page && page[key % KEYS_PER_PAGE]) ? page[key % KEYS_PER_PAGE]
                                                      : add_writer (worker, key);
}

/* Thread 0 is every CPU's idle task. */
static inline gboolean
is_thread (guint64 tid)
{
  return tid - 1 < KVS_MAX_THREAD_ID;
}

static inline void
add_switch_token (Worker *worker, const KvsRecord *record, guint64 tid, guint role,
                  guint comm_offset)
{
  KvsRunWriter *writer = get_writer (worker, tid);
  KvsThread *thread = &writer->thread;

  /* Only a vCPU needs to know when it runs. */
  if (worker->tokenizer->bindings->arch && !worker->tokenizer->bindings->is_guest)
    kvs_run_writer_add (writer, &worker->store, record->time, record, role, no_key, 0);
  if (comm_offset && record->time >= thread->comm_time)
    {
      thread->comm_time = record->time;
      memcpy (thread->comm, record->data + comm_offset, KVS_COMM_SIZE);
    }
}

static inline void
add_cpu_token (Worker *worker, const KvsRecord *record, guint role, KvsKey key)
{
  if (record->cpu != KVS_UNKNOWN)
    kvs_run_writer_add (get_writer (worker, KEY_CPU + record->cpu + 1), &worker->store,
                        record->time, NULL, role, key, 0);
}

static void
add_switch (Worker *worker, const KvsRecord *record, guint64 prev, guint64 state, guint64 next)
{
  const KvsBindings *bindings = worker->tokenizer->bindings;
  guint role = state & bindings->sleeping_states ? KVS_TOKEN_SLEEP : KVS_TOKEN_PREEMPT;

  if (state != KVS_ABSENT && (state & bindings->dead_states))
    role = KVS_ROLE_THREAD_END;
  if (is_thread (prev))
    add_switch_token (worker, record, prev, role, bindings->prev_comm_offset);
  if (is_thread (next))
    add_switch_token (worker, record, next, KVS_TOKEN_SWITCH_IN, bindings->next_comm_offset);
  if ((bindings->contents & KVS_CONTENT_KIND (KVS_KIND_TASKS)) && next <= KVS_MAX_THREAD_ID)
    add_cpu_token (worker, record, KVS_TOKEN_RUN, (KvsKey){ .value = next });
}

static inline KvsRunWriter *
get_own_writer (Worker *worker, const KvsRecord *record)
{
  guint key = record->tid, nameless = -key;

  if (G_UNLIKELY (!is_thread (record->tid)))
    key = nameless - 2 < KVS_MAX_THREADS ? KEY_NAMELESS_THREAD + (int) nameless
                                         : KEY_THREADLESS + record->cpu + 1;
  worker->own_tid = record->tid;
  worker->own_writer = get_writer (worker, key);
  return worker->own_writer;
}

static inline guint64
read_field (const Worker *worker, const KvsAccessor *field, const KvsRecord *record)
{
  return kvs_accessor_read (field, record->data, worker->tokenizer->big_endian);
}

static void
add_entry (Worker *worker, const KvsBinding *binding, const KvsRecord *record)
{
  KvsRunWriter *writer = get_own_writer (worker, record);

  kvs_run_writer_add (writer, &worker->store, record->time, record, KVS_ROLE_ENTRY,
                      (KvsKey){ .value = read_field (worker, &binding->vcpu, record) + 1 },
                      read_field (worker, &binding->pc, record));
  writer->thread.is_vcpu = TRUE;
}

static void
add_exit (Worker *worker, const KvsBinding *binding, const KvsRecord *record, KvsKey reason)
{
  KvsRunWriter *writer = get_own_writer (worker, record);

  if (kvs_run_writer_add (writer, &worker->store, record->time, record, KVS_ROLE_EXIT, reason,
                          read_field (worker, &binding->pc, record)) &&
      !writer->run.has_kvm_events)
    {
      writer->run.has_kvm_events = writer->thread.is_vcpu = TRUE;
      writer->thread.exit_vcpu =
          MIN (writer->thread.exit_vcpu, read_field (worker, &binding->vcpu, record));
    }
}

static void
add_own_token (Worker *worker, const KvsBinding *binding, const KvsRecord *record, guint role,
               KvsKey key)
{
  KvsRunWriter *writer = get_own_writer (worker, record);
  KvsThread *thread = &writer->thread;

  if (G_UNLIKELY (binding->pid.mask))
    thread->hinted_pid = MIN (thread->hinted_pid, read_field (worker, &binding->pid, record));
  if (kvs_run_writer_add (writer, &worker->store, record->time, record, role,
                          key.kind || kvs_role_has_bare_value (role) ? key : no_key, 0))
    thread->is_vcpu |= role == KVS_ROLE_BEGIN;
}

static void
add_to_interrupt_log (Worker *worker, const KvsRecord *record, guint role, guint64 value)
{
  const guint64 tid = (guint32) record->tid <= KVS_MAX_THREAD_ID ? record->tid : KVS_LOG_NO_TID;
  KvsRunWriter *writer = get_writer (worker, KEY_INTERRUPT_LOG);

  value = (value & KVS_INTERRUPT_VALUE_MASK) | tid << KVS_LOG_TID_SHIFT;
  if (worker->tokenizer->bindings->has_common_flags &&
      (record->data[COMMON_FLAGS_OFFSET] & IN_HANDLER_FLAGS))
    value |= KVS_LOG_IN_HANDLER;
  if (kvs_run_writer_add (writer, &worker->store, record->time, record, role,
                          (KvsKey){ .value = value }, 0))
    writer->run.has_kvm_events |= kvs_role_is_interrupt (role);
}

/* The kernel stores the name as a __data_loc, and the text reader stores it in place. */
static const char *
find_handler_name (const Worker *worker, const KvsField *field, const KvsRecord *record,
                   gsize *length)
{
  guint64 offset = field->offset, size = field->size;

  if (size == sizeof (guint32) && offset + size <= record->size)
    {
      const guint32 location = kvs_load32 (record->data + offset, worker->tokenizer->big_endian);

      offset = location & G_MAXUINT16;
      size = location >> 16;
    }
  if (offset + size > record->size)
    offset = size = 0;
  *length = strnlen ((const char *) record->data + offset, MIN (size, MAX_HANDLER_NAME));
  return (const char *) record->data + offset;
}

/* The key's value is a hash, so that all workers give a handler the same one. */
static guint64
identify_handler (Worker *worker, const KvsField *field, const KvsRecord *record, guint64 irq)
{
  gsize length;
  const char *name = find_handler_name (worker, field, record, &length);
  guint64 hash = irq;

  for (gsize i = 0; i <= length; i++)
    hash = (hash + (i < length ? (guchar) name[i] : 0)) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  hash >>= 64 - KVS_HANDLER_BITS;
  if (!g_hash_table_contains (worker->handlers, GUINT_TO_POINTER (hash)))
    {
      KvsIrqHandler *handler = g_malloc0 (sizeof *handler + length + 1);

      handler->irq = irq;
      memcpy (handler->name, name, length);
      g_hash_table_insert (worker->handlers, GUINT_TO_POINTER (hash), handler);
    }
  return hash;
}

static void
apply_binding (Worker *worker, const KvsBinding *binding, const KvsRecord *record)
{
  guint64 fields[KVS_MAX_PROBE_FIELDS];
  const gboolean is_guest = worker->tokenizer->bindings->is_guest;
  KvsKey key;
  const guint role =
      kvs_binding_classify (binding, record->data, worker->tokenizer->big_endian, fields, &key);

  if (kvs_role_is_interrupt (role) || binding->feeds_interrupt_log)
    add_to_interrupt_log (worker, record, role, key.value);
  /* Most of a host's handlers interrupt the idle task, which is no vCPU. */
  if (role == KVS_ROLE_NONE || kvs_role_is_interrupt (role) ||
      (kvs_role_is_handler (role) && record->tid == 0 && !is_guest))
    return;
  if (G_UNLIKELY (binding->handler_name))
    key.value = identify_handler (worker, binding->handler_name, record, key.value);

  if (role == KVS_ROLE_SWITCH)
    add_switch (worker, record, fields[0], fields[1], fields[2]);
  else if (is_guest)
    add_cpu_token (worker, record, role, key);
  else if (role == KVS_ROLE_WAKEUP || role == KVS_ROLE_WAKING)
    {
      if (is_thread (fields[0]))
        kvs_run_writer_add (get_writer (worker, fields[0]), &worker->store, record->time, NULL,
                            role, no_key, 0);
    }
  else if (role == KVS_ROLE_EXIT)
    add_exit (worker, binding, record, key);
  else if (role == KVS_ROLE_ENTRY)
    add_entry (worker, binding, record);
  else if (role == KVS_ROLE_VCPU_HINT)
    {
      KvsThread *thread = &get_own_writer (worker, record)->thread;

      thread->hinted_vcpu = MIN (thread->hinted_vcpu, read_field (worker, &binding->vcpu, record));
    }
  else
    add_own_token (worker, binding, record, role, key);
}

static void
apply_bindings (Worker *worker, const KvsBinding *first, const KvsRecord *record)
{
  for (const KvsBinding *binding = first; binding; binding = binding->next)
    if (G_LIKELY (record->size >= binding->min_size))
      apply_binding (worker, binding, record);
    else
      {
        worker->n_malformed++;
        return;
      }
}

static void
add_records (Worker *worker, const KvsRecord *records, guint count)
{
  KvsTokenTable *const *tables = worker->tokenizer->tables;
  const KvsRecord *wanted[RECORDS_PER_SIEVE];
  gsize n_wanted = 0;

/* Half of all events mean nothing here, and a branch could not tell which. */
#pragma GCC unroll 4
  for (const KvsRecord *record = records; record < records + count; record++)
    {
      wanted[n_wanted] = record;
      n_wanted += tables[record->type] != NULL;
    }
  for (const KvsRecord *const *next = wanted, *const *end = wanted + n_wanted; next < end; next++)
    {
      if (worker->own_writer)
        next = kvs_take_fast_path (tables, worker->own_writer, worker->own_tid, next, end,
                                   worker->tokenizer->big_endian);
      if (next == end)
        break;
      /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it loses count of the wanted */
      apply_bindings (worker, tables[(*next)->type]->binding, *next);
    }
}

static gboolean
check_thread_count (guint count, GError **error)
{
  return count <= KVS_MAX_THREADS ||
         kvs_fail (error, KVS_ERROR_LIMIT, _ ("It has more threads than the limit of %d."),
                   KVS_MAX_THREADS);
}

gboolean
kvs_tokenizer_add_batch (KvsTokenizer *tokenizer, guint index, const KvsBatch *batch,
                         GError **error)
{
  Worker *worker = tokenizer->workers[index] ? tokenizer->workers[index] : worker_new (tokenizer);

  tokenizer->workers[index] = worker;
  worker->store.segment = batch->segment;
  worker->store.buffer = batch->buffer;
  for (guint first = 0; first < batch->n_records; first += RECORDS_PER_SIEVE)
    add_records (worker, batch->records + first, MIN (RECORDS_PER_SIEVE, batch->n_records - first));
  worker->has_tokens[batch->buffer] |= kvs_run_store_close_runs (&worker->store);

  if (worker->store.is_out_of_memory)
    return kvs_fail_out_of_memory (error);
  /* This only refuses early what the count over all workers would refuse anyway. */
  return check_thread_count (worker->writers->len, error) && kvs_check_memory (error);
}

const GPtrArray *
kvs_tokenizer_collect (KvsTokenizer *tokenizer, GError **error)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    for (guint j = 0; tokenizer->workers[i] && j < tokenizer->workers[i]->writers->len; j++)
      {
        KvsRunWriter *writer = tokenizer->workers[i]->writers->pdata[j];
        gpointer key = GUINT_TO_POINTER (writer->thread.key);
        KvsThread *thread = g_hash_table_lookup (tokenizer->threads_by_key, key);

        kvs_run_writer_leave_buffer (writer);
        if (!thread)
          {
            g_hash_table_insert (tokenizer->threads_by_key, key, &writer->thread);
            g_ptr_array_add (tokenizer->threads, &writer->thread);
          }
        else if (thread != &writer->thread)
          kvs_thread_absorb (thread, &writer->thread);
      }
  return check_thread_count (tokenizer->threads->len, error) ? tokenizer->threads : NULL;
}

guint64
kvs_tokenizer_count_malformed (const KvsTokenizer *tokenizer)
{
  guint64 count = 0;

  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    count += tokenizer->workers[i] ? tokenizer->workers[i]->n_malformed : 0;
  return count;
}

gboolean
kvs_tokenizer_buffer_has_tokens (const KvsTokenizer *tokenizer, guint buffer)
{
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    if (tokenizer->workers[i] && tokenizer->workers[i]->has_tokens[buffer])
      return TRUE;
  return FALSE;
}

const KvsIrqHandler *
kvs_tokenizer_find_handler (const KvsTokenizer *tokenizer, guint64 value)
{
  const KvsIrqHandler *handler = NULL;

  for (guint i = 0; i < KVS_MAX_WORKERS && !handler; i++)
    if (tokenizer->workers[i])
      handler = g_hash_table_lookup (tokenizer->workers[i]->handlers, GUINT_TO_POINTER (value));
  return handler;
}
