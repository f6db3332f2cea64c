#include "load/runs.h"

/* A thread's buffers grow, since most threads have only a few tokens. */
#define MIN_BUFFER_WORDS 32
#define MAX_BUFFER_WORDS (16 << 10)
#define MIN_SPILLED_WORDS 1024
#define NOT_REPLAYED (1U << 31)
/* This is room for the time, the CPU, the process, and an exit with its operand and ending. */
#define MAX_RECORD_WORDS 12

KvsRunBuffer *
kvs_run_buffer_new (guint32 n_words)
{
  const KvsRunBuffer memory = { .words = kvs_bulk_alloc (n_words * sizeof (KvsWord)),
                                .n_words = n_words,
                                .n_references = 1 };

  return memory.words ? g_memdup2 (&memory, sizeof memory) : NULL;
}

void
kvs_run_buffer_unref (KvsRunBuffer *memory)
{
  if (--memory->n_references > 0)
    return;
  kvs_bulk_free (memory->words, memory->n_words * sizeof (KvsWord));
  g_clear_pointer (&memory->spilled, kvs_spilled_free);
  g_free (memory);
}

void
kvs_run_store_init (KvsRunStore *store, KvsRange range)
{
  *store = (KvsRunStore){
    .range = range,
    .open_writers = g_ptr_array_new (),
  };
}

void
kvs_run_store_clear (KvsRunStore *store)
{
  g_ptr_array_unref (store->open_writers);
}

KvsRunWriter *
kvs_run_writer_new (guint key, gint32 tid, gint32 cpu)
{
  KvsRunWriter *writer = g_new0 (KvsRunWriter, 1);

  writer->thread = (KvsThread){
    .key = key,
    .tid = tid,
    .cpu = cpu,
    .runs = g_array_new (FALSE, FALSE, sizeof (KvsRun)),
    .exit_vcpu = KVS_ABSENT,
    .hinted_vcpu = KVS_ABSENT,
    .hinted_pid = KVS_ABSENT,
    .comm_time = G_MININT64,
  };
  return writer;
}

void
kvs_run_writer_free (KvsRunWriter *writer)
{
  for (guint i = 0; i < writer->thread.runs->len; i++)
    kvs_run_buffer_unref (g_array_index (writer->thread.runs, KvsRun, i).memory);
  g_array_unref (writer->thread.runs);
  kvs_run_writer_leave_buffer (writer);
  g_free (writer);
}

void
kvs_run_writer_leave_buffer (KvsRunWriter *writer)
{
  g_clear_pointer (&writer->memory, kvs_run_buffer_unref);
  writer->word = NULL;
  writer->total_words = 0;
}

static void
close_run (KvsRunWriter *writer)
{
  if (!writer->run.memory)
    return;
  writer->run.n_words = writer->word - writer->memory->words - writer->run.first_word;
  writer->run.last_time = writer->time;
  g_array_append_val (writer->thread.runs, writer->run);
  writer->run.memory = NULL;
  writer->quick_end = NULL;
}

gboolean
kvs_run_store_close_runs (KvsRunStore *store)
{
  gboolean had_runs = store->n_runs > 0;

  for (guint i = 0; i < store->open_writers->len; i++)
    close_run (store->open_writers->pdata[i]);
  g_ptr_array_set_size (store->open_writers, 0);
  store->n_runs = 0;
  return had_runs;
}

/* A record whose tokens begin behind this may not fit. */
static KvsWord *
get_last_place (const KvsRunBuffer *memory)
{
  return memory->words + memory->n_words - MAX_RECORD_WORDS;
}

static gboolean
has_room (const KvsRunWriter *writer)
{
  return writer->memory && writer->word <= get_last_place (writer->memory);
}

static gboolean
add_buffer (KvsRunWriter *writer)
{
  KvsRunBuffer *full = writer->memory;

  if (full && full->n_words >= MIN_SPILLED_WORDS)
    {
      full->spilled = kvs_spill_if_needed (full->words, full->n_words * sizeof (KvsWord));
      if (full->spilled)
        full->words = NULL;
    }
  g_clear_pointer (&full, kvs_run_buffer_unref);
  writer->memory =
      kvs_run_buffer_new (CLAMP (writer->total_words, MIN_BUFFER_WORDS, MAX_BUFFER_WORDS));
  if (!writer->memory)
    return FALSE;
  writer->total_words += writer->memory->n_words;
  writer->word = writer->memory->words;
  return TRUE;
}

/* The sorter begins each run with the same values. */
static void
rewind_run (KvsRunWriter *writer, gint64 time)
{
  writer->word = writer->memory->words + writer->run.first_word;
  writer->run.first_time = writer->time = time;
  writer->exit_pc = 0;
  writer->cpu = writer->pid = KVS_UNKNOWN;
}

static gboolean
open_run (KvsRunWriter *writer, KvsRunStore *store, gint64 time)
{
  const gboolean is_partial = store->range.from > -KVS_MAX_TIME || store->range.to < KVS_MAX_TIME;

  if (!writer->run.memory)
    g_ptr_array_add (store->open_writers, writer);
  close_run (writer);
  if (!has_room (writer) && !add_buffer (writer))
    {
      store->is_out_of_memory = TRUE;
      return FALSE;
    }
  writer->memory->n_references++;
  writer->run = (KvsRun){
    .memory = writer->memory,
    .first_word = writer->word - writer->memory->words,
    .buffer = store->buffer,
    .order =
        (guint64) store->segment << 32 | (store->is_replaying ? 0 : NOT_REPLAYED) | store->n_runs++,
  };
  rewind_run (writer, time);
  writer->is_past_range = FALSE;
  /* With a range, every token has to be looked at. */
  writer->quick_end = is_partial ? NULL : get_last_place (writer->memory);
  return TRUE;
}

static void
put_setting (KvsRunWriter *writer, guint role, guint64 value)
{
  writer->word = kvs_token_put (writer->word, 0, (KvsTokenType){ .role = role }, value);
}

gboolean
kvs_run_writer_prepare (KvsRunWriter *writer, KvsRunStore *store, gint64 time, const KvsRecord *own,
                        guint role)
{
  const gboolean is_exit_or_entry = role == KVS_ROLE_EXIT || role == KVS_ROLE_ENTRY;
  const gboolean continues_run = writer->run.memory && time >= writer->time;

  /* Behind the range, pairing needs the tokens up to the first exit or entry. Before it, it needs
   * those since the last one, and of a CPU only the last task. */
  if (continues_run && writer->is_past_range)
    return FALSE;
  if (continues_run && time < store->range.from && (is_exit_or_entry || role == KVS_TOKEN_RUN))
    rewind_run (writer, time);
  if ((!continues_run || !has_room (writer)) && !open_run (writer, store, time))
    return FALSE;
  writer->is_past_range |= is_exit_or_entry && time >= store->range.to;

  if ((guint64) (time - writer->time) > KVS_TOKEN_MAX_DELTA)
    {
      writer->time = time;
      put_setting (writer, KVS_TOKEN_SET_TIME, time);
    }
  if (own && own->cpu != writer->cpu)
    {
      writer->cpu = own->cpu;
      put_setting (writer, KVS_TOKEN_SET_CPU, own->cpu + 1);
    }
  if (own && kvs_role_has_pid (role) && own->pid != writer->pid)
    {
      writer->pid = own->pid;
      put_setting (writer, KVS_TOKEN_SET_PID, (guint32) own->pid + 1U);
    }
  return TRUE;
}

void
kvs_thread_absorb (KvsThread *thread, KvsThread *other)
{
  gsize n_runs;
  g_autofree KvsRun *runs = g_array_steal (other->runs, &n_runs);

  g_array_append_vals (thread->runs, runs, n_runs);
  thread->is_vcpu |= other->is_vcpu;
  thread->exit_vcpu = MIN (thread->exit_vcpu, other->exit_vcpu);
  thread->hinted_vcpu = MIN (thread->hinted_vcpu, other->hinted_vcpu);
  thread->hinted_pid = MIN (thread->hinted_pid, other->hinted_pid);
  if (other->comm_time > thread->comm_time)
    {
      thread->comm_time = other->comm_time;
      memcpy (thread->comm, other->comm, sizeof thread->comm);
    }
}
