/* Decides which thread each record is a token of. */

#include "base/memory.h"
#include "load/classes.h"
#include "load/interrupt-log.h"
#include "load/tokenizer-private.h"

#define RECORDS_PER_SIEVE 256
#define MAX_HANDLER_NAME 64
#define COMMON_FLAGS_OFFSET 2
/* The bits of common_flags for a hard and for a soft interrupt. */
#define IN_HANDLER_FLAGS 0x18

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
  /* The choice between doubled buffers goes by their runs, which must not depend on the workers. */
  if (tokenizer->bindings->recording->buffer_names->len > 1)
    memset (&worker->direct, 0xff, sizeof worker->direct);
  kvs_run_store_init (&worker->store, tokenizer->range);
  worker->writers = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_run_writer_free);
  worker->used_names = g_ptr_array_new ();
  worker->handlers = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  return worker;
}

static void
worker_free (Worker *worker)
{
  for (guint page = 0; page < G_N_ELEMENTS (worker->pages); page++)
    g_free (worker->pages[page]);
  g_ptr_array_unref (worker->writers);
  g_ptr_array_unref (worker->used_names);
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

/* Thread 0 is every CPU's idle task. */
static inline gboolean
is_thread (guint64 tid)
{
  return tid - 1 < KVS_MAX_THREAD_ID;
}

/* Most of a host's threads are no vCPUs, and runs of their own would cost more than all the rest.
 * So until a thread logs an event of KVM's, what happens to it goes to one log of bystanders. */
static inline void
add_host_token (Worker *worker, guint tid, const KvsRecord *record, const KvsRecord *own,
                guint role, KvsKey key)
{
  const gboolean is_direct = thread_filter_has (&worker->direct, tid);
  KvsRunWriter *writer = get_writer (worker, is_direct ? tid : KEY_BYSTANDERS);

  if (!is_direct)
    {
      const KvsKey thread = kvs_token_pack_thread (tid);

      if (kvs_role_is_handler (role))
        kvs_run_writer_add (writer, &worker->store, record->time, NULL, KVS_TOKEN_THREAD, thread,
                            0);
      else
        key = thread;
    }
  kvs_run_writer_add (writer, &worker->store, record->time, own, role, key, 0);
}

static inline void
add_switch_token (Worker *worker, const KvsRecord *record, guint64 tid, guint role,
                  guint comm_offset)
{
  RecentName *name = &worker->names[tid % N_RECENT_NAMES];

  /* Only a vCPU needs to know when it runs. */
  if (worker->tokenizer->bindings->arch && !worker->tokenizer->bindings->is_guest)
    add_host_token (worker, tid, record, record, role, no_key);
  if (!comm_offset)
    return;
  if (G_UNLIKELY (!name->tid))
    g_ptr_array_add (worker->used_names, name);
  else if (G_UNLIKELY (name->tid != tid))
    kvs_tokenizer_store_name (worker, name);
  if (name->tid != tid || record->time >= name->time)
    {
      name->tid = tid;
      name->time = record->time;
      memcpy (name->comm, record->data + comm_offset, KVS_COMM_SIZE);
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
    add_cpu_token (worker, record, KVS_TOKEN_RUN, kvs_token_pack_thread (next));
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
  thread_filter_add (&worker->direct, key);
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
        add_host_token (worker, fields[0], record, NULL, role, no_key);
    }
  else if (kvs_role_is_handler (role) && is_thread (record->tid))
    add_host_token (worker, record->tid, record, record, role,
                    key.kind || kvs_role_has_bare_value (role) ? key : no_key);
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
  for (gsize i = 0; i < count; i++)
    {
      wanted[n_wanted] = &records[i];
      n_wanted += tables[records[i].type] != NULL;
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

void
kvs_tokenizer_add_vcpu (KvsTokenizer *tokenizer, guint key)
{
  if (!tokenizer->workers[0])
    tokenizer->workers[0] = worker_new (tokenizer);
  get_writer (tokenizer->workers[0], key)->thread.is_vcpu = TRUE;
}

gboolean
kvs_tokenizer_add_batch (KvsTokenizer *tokenizer, guint worker, const KvsBatch *batch,
                         GError **error)
{
  Worker *own = tokenizer->workers[worker] ? tokenizer->workers[worker] : worker_new (tokenizer);

  tokenizer->workers[worker] = own;
  own->store.segment = batch->segment;
  own->store.buffer = batch->buffer;
  for (guint first = 0; first < batch->n_records; first += RECORDS_PER_SIEVE)
    add_records (own, batch->records + first, MIN (RECORDS_PER_SIEVE, batch->n_records - first));
  own->has_tokens[batch->buffer] |= kvs_run_store_close_runs (&own->store);

  if (own->store.is_out_of_memory)
    return kvs_fail_out_of_memory (error);
  /* This only refuses early what the count over all workers would refuse anyway. */
  return kvs_check_thread_count (MAX (own->writers->len, 1) - 1, error) && kvs_check_memory (error);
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
