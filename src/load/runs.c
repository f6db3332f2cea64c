#include "load/runs.h"

/* A thread's chunks grow, since most threads have only a few steps. The busiest get chunks that
 * can be whole huge pages, which the system can use again as soon as they are released. */
#define MIN_CHUNK_SIZE 256
#define USUAL_CHUNK_SIZE (128 << 10)
#define HUGE_CHUNKS_FROM (4 * KVS_HUGE_PAGE_SIZE)
/* The time, CPU and process, the step itself, and the word that merging reads ahead. */
#define MAX_STEP_WORDS 8

void
kvs_run_store_init (KvsRunStore *store, gint64 from, gint64 to)
{
  *store = (KvsRunStore){ kvs_arena_new (), from, to, .open_writers = g_ptr_array_new () };
}

void
kvs_run_store_clear (KvsRunStore *store)
{
  g_ptr_array_unref (store->open_writers);
  kvs_arena_free (store->arena);
}

KvsRunWriter *
kvs_run_writer_new (gint32 tid, gint32 host_cpu)
{
  KvsRunWriter *writer = g_new0 (KvsRunWriter, 1);

  writer->thread = (KvsThread){
    .tid = tid,
    .host_cpu = host_cpu,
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
add_chunk (KvsRunWriter *writer, KvsRunStore *store)
{
  gsize size = writer->chunks_size >= HUGE_CHUNKS_FROM
                   ? KVS_HUGE_PAGE_SIZE
                   : CLAMP (writer->chunks_size, MIN_CHUNK_SIZE, USUAL_CHUNK_SIZE);
  KvsChunk *chunk = kvs_arena_take (store->arena, size);

  if (!chunk)
    return FALSE;
  chunk->size = size;
  writer->chunk = chunk;
  writer->chunks_size += size;
  writer->word = chunk->words;
  writer->chunk_end = chunk->words + (size - sizeof *chunk) / sizeof *chunk->words;
  return TRUE;
}

static gboolean
open_run (KvsRunWriter *writer, KvsRunStore *store, gint64 time)
{
  gboolean is_partial = store->from > -KVS_MAX_TIME || store->to < KVS_MAX_TIME;

  if (!writer->run.words)
    g_ptr_array_add (store->open_writers, writer);
  close_run (writer);
  if (writer->chunk_end - writer->word < MAX_STEP_WORDS && !add_chunk (writer, store))
    {
      store->is_out_of_memory = TRUE;
      return FALSE;
    }
  writer->chunk->n_unread_runs++;
  writer->run = (KvsRun){ .chunk = writer->chunk,
                          .words = writer->word,
                          .buffer = store->buffer,
                          .first_time = time,
                          .order = (guint64) store->segment << 32 | store->n_runs++ };
  writer->time = time;
  writer->cpu = writer->pid = KVS_UNKNOWN;
  writer->is_past_range = FALSE;
  /* With a range, every step has to be looked at. */
  writer->quick_end = is_partial ? NULL : writer->chunk_end - MAX_STEP_WORDS;
  return TRUE;
}

static void
put_setting (KvsRunWriter *writer, guint role, guint64 value)
{
  writer->word = kvs_step_put (writer->word, kvs_step_make_head (role, 0), value);
}

gboolean
kvs_run_writer_prepare (KvsRunWriter *writer, KvsRunStore *store, gint64 time, const KvsRecord *own,
                        guint role)
{
  gboolean is_boundary = role == KVS_ROLE_EXIT || role == KVS_ROLE_ENTRY || role == KVS_STEP_RUN;
  gboolean continues_run = writer->run.words && time >= writer->time;

  /* Before the range, pairing needs only the last exit or entry; behind it, all up to the first. */
  if (time < store->from ? !is_boundary : continues_run && writer->is_past_range)
    return FALSE;
  if (time < store->from && continues_run)
    {
      writer->word = writer->run.words;
      writer->run.first_time = writer->time = time;
      writer->cpu = writer->pid = KVS_UNKNOWN;
    }
  if ((!continues_run || writer->chunk_end - writer->word < MAX_STEP_WORDS) &&
      !open_run (writer, store, time))
    return FALSE;
  writer->is_past_range |= is_boundary && time >= store->to;

  if ((guint64) (time - writer->time) >> KVS_STEP_DELTA_BITS)
    {
      writer->time = time;
      put_setting (writer, KVS_STEP_SET_TIME, time);
    }
  if (own && own->cpu != writer->cpu)
    {
      writer->cpu = own->cpu;
      put_setting (writer, KVS_STEP_SET_CPU, own->cpu + 1);
    }
  if (own && role < KVS_N_ARCH_ROLES && own->pid != writer->pid)
    {
      writer->pid = own->pid;
      put_setting (writer, KVS_STEP_SET_PID, (guint32) own->pid + 1U);
    }
  return TRUE;
}

void
kvs_thread_absorb (KvsThread *thread, KvsThread *other)
{
  g_array_append_vals (thread->runs, other->runs->data, other->runs->len);
  g_array_unref (other->runs);
  other->runs = g_array_ref (thread->runs);
  for (guint i = 0; i < KVS_N_TALLIES; i++)
    thread->tallies[i] += other->tallies[i];
  thread->has_own_steps |= other->has_own_steps;
  thread->exit_vcpu = MIN (thread->exit_vcpu, other->exit_vcpu);
  thread->hinted_vcpu = MIN (thread->hinted_vcpu, other->hinted_vcpu);
  thread->hinted_pid = MIN (thread->hinted_pid, other->hinted_pid);
  if (other->comm_time > thread->comm_time)
    {
      thread->comm_time = other->comm_time;
      memcpy (thread->comm, other->comm, sizeof thread->comm);
    }
}
