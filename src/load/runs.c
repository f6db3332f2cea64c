#include "load/runs.h"

/* A thread's buffers grow, since most threads have only a few tokens. The busiest get buffers that
 * can be whole huge pages, which the system can use again as soon as they are released. */
#define MIN_BUFFER_SIZE 256
#define USUAL_BUFFER_SIZE (128 << 10)
#define HUGE_BUFFERS_FROM (4 * KVS_HUGE_PAGE_SIZE)
/* This is room for the time, the CPU and the process, for an exit with its operand and ending, and
 * for the word that the sorter reads ahead. */
#define MAX_RECORD_WORDS 12

void
kvs_run_store_init (KvsRunStore *store, KvsRange range)
{
  *store = (KvsRunStore){
    .arena = kvs_arena_new (),
    .range = range,
    .open_writers = g_ptr_array_new (),
  };
}

void
kvs_run_store_clear (KvsRunStore *store)
{
  g_ptr_array_unref (store->open_writers);
  kvs_arena_free (store->arena);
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
  g_array_unref (writer->thread.runs);
  g_free (writer);
}

void
kvs_run_writer_leave_buffer (KvsRunWriter *writer)
{
  writer->memory = NULL;
  writer->word = writer->memory_end = NULL;
  writer->total_size = 0;
}

static void
close_run (KvsRunWriter *writer)
{
  if (!writer->run.words)
    return;
  writer->run.n_words = writer->word - writer->run.words;
  writer->run.last_time = writer->time;
  g_array_append_val (writer->thread.runs, writer->run);
  writer->run.words = writer->quick_end = NULL;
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

static gboolean
has_room (const KvsRunWriter *writer)
{
  return writer->memory && writer->memory_end - writer->word >= MAX_RECORD_WORDS;
}

static gboolean
add_buffer (KvsRunWriter *writer, KvsRunStore *store)
{
  const gsize size = writer->total_size >= HUGE_BUFFERS_FROM
                         ? KVS_HUGE_PAGE_SIZE
                         : CLAMP (writer->total_size, MIN_BUFFER_SIZE, USUAL_BUFFER_SIZE);
  KvsRunBuffer *memory = kvs_arena_take (store->arena, size);

  if (!memory)
    return FALSE;
  memory->size = size;
  writer->memory = memory;
  writer->total_size += size;
  writer->word = memory->words;
  writer->memory_end = memory->words + (size - sizeof *memory) / sizeof *memory->words;
  return TRUE;
}

/* The sorter begins each run with the same values. */
static void
rewind_run (KvsRunWriter *writer, gint64 time)
{
  writer->word = writer->run.words;
  writer->run.first_time = writer->time = time;
  writer->exit_pc = 0;
  writer->cpu = writer->pid = KVS_UNKNOWN;
}

static gboolean
open_run (KvsRunWriter *writer, KvsRunStore *store, gint64 time)
{
  const gboolean is_partial = store->range.from > -KVS_MAX_TIME || store->range.to < KVS_MAX_TIME;

  if (!writer->run.words)
    g_ptr_array_add (store->open_writers, writer);
  close_run (writer);
  if (!has_room (writer) && !add_buffer (writer, store))
    {
      store->is_out_of_memory = TRUE;
      return FALSE;
    }
  writer->memory->n_unread_runs++;
  writer->run = (KvsRun){
    .memory = writer->memory,
    .words = writer->word,
    .buffer = store->buffer,
    .order = (guint64) store->segment << 32 | store->n_runs++,
  };
  rewind_run (writer, time);
  writer->is_past_range = FALSE;
  /* With a range, every token has to be looked at. */
  writer->quick_end = is_partial ? NULL : writer->memory_end - MAX_RECORD_WORDS;
  return TRUE;
}

static void
put_setting (KvsRunWriter *writer, guint role, guint64 value)
{
  writer->word = kvs_token_put (writer->word, kvs_token_make_head (role, 0), value);
}

gboolean
kvs_run_writer_prepare (KvsRunWriter *writer, KvsRunStore *store, gint64 time, const KvsRecord *own,
                        guint role)
{
  const gboolean is_exit_or_entry = role == KVS_ROLE_EXIT || role == KVS_ROLE_ENTRY;
  const gboolean continues_run = writer->run.words && time >= writer->time;

  /* Behind the range, pairing needs the tokens up to the first exit or entry. Before it, it needs
   * those since the last one, and of a CPU only the last task. */
  if (continues_run && writer->is_past_range)
    return FALSE;
  if (continues_run && time < store->range.from && (is_exit_or_entry || role == KVS_TOKEN_RUN))
    rewind_run (writer, time);
  if ((!continues_run || !has_room (writer)) && !open_run (writer, store, time))
    return FALSE;
  writer->is_past_range |= is_exit_or_entry && time >= store->range.to;

  if ((guint64) (time - writer->time) >> KVS_TOKEN_DELTA_BITS)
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
