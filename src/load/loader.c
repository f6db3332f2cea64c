/* Runs the stages of loading: tokenizing as batches arrive, and then, at each watermark, sorting,
 * pairing, numbering the new classes and sealing the full chunks. */

#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "load/loader-private.h"
#include "model/requirements.h"

#include <glib/gi18n.h>

/* Workers take turns with the streams, so that they all finish a round together. */
#define WORDS_PER_TURN (32 << 10)
/* A round frees its tokens and seals its chunks, so this bounds the memory that cannot be spilled.
 * With very many streams it is longer, since their open chunks hold more than that anyway. */
#define EVENTS_PER_ROUND (1 << 20)
#define MIN_EVENTS_PER_STREAM 4096

/* The pairing of all that lies before one watermark. */
typedef struct
{
  KvsLoader *loader;
  KvsJob *job;
  gint64 watermark;
  gboolean is_last; /* Of the whole load. */
  GPtrArray *streams;
  GAsyncQueue *waiting; /* The streams that have work left and no worker, the longest first. */
  KvsClassCache *caches[KVS_MAX_WORKERS];
  guint32 *new_class_ids;
} Round;

static void
stream_free (gpointer data)
{
  KvsStream *stream = data;

  g_clear_pointer (&stream->detached.runs, g_array_unref);
  kvs_sorter_free (stream->sorter);
  g_clear_pointer (&stream->pairer, kvs_pairer_free);
  g_clear_pointer (&stream->tasks, kvs_cpu_tasks_free);
  g_free (stream);
}

static gboolean
parse_range (KvsLoader *loader, const KvsLoadOptions *options, GError **error)
{
  KvsRange *range = &loader->range;

  *range = (KvsRange){ .from = -KVS_MAX_TIME, .to = KVS_MAX_TIME };
  return (!options->from ||
          kvs_recording_parse_time (loader->recording, options->from, &range->from, error)) &&
         (!options->to ||
          kvs_recording_parse_time (loader->recording, options->to, &range->to, error));
}

KvsLoader *
kvs_loader_new (const char *path, KvsReader *reader, const KvsLoadOptions *options, GError **error)
{
  g_autoptr (KvsLoader) loader = g_new0 (KvsLoader, 1);
  KvsContents contents = KVS_CONTENT_ALL & ~options->left_out;

  /* The join that finds throttling reads these two. */
  if (contents & KVS_CONTENT_KIND (KVS_KIND_THROTTLED))
    contents |= KVS_CONTENT_KIND (KVS_KIND_PARTS) | KVS_CONTENT_KIND (KVS_KIND_TASKS);
  if (contents & KVS_CONTENT_INTERRUPTS)
    contents |= KVS_CONTENT_INTERRUPTS | KVS_CONTENT_KIND (KVS_KIND_EXITS) |
                KVS_CONTENT_KIND (KVS_KIND_RESUME);

  loader->file = kvs_trace_file_new (path, reader);
  loader->reader = reader;
  loader->recording = kvs_reader_get_recording (reader);
  loader->streams = g_hash_table_new_full (NULL, NULL, NULL, stream_free);
  loader->cpu_type = options->guest_arch ? KVS_OWNER_GUEST_CPU : KVS_OWNER_HOST_CPU;
  if (!parse_range (loader, options, error))
    return NULL;
  loader->bindings = kvs_bindings_new (loader->recording, contents, options, error);
  if (!loader->bindings)
    return NULL;

  loader->setup = (KvsPairingSetup){
    .contents = contents,
    .n_kinds = KVS_N_BUILTIN_KINDS + loader->bindings->n_pairs,
    .range = loader->range,
    .logs_reads_twice = loader->bindings->arch && loader->bindings->arch->logs_reads_twice,
    .max_lanes = options->allows_any_vcpu_count ? G_MAXUINT : KVS_MAX_LANES,
  };
  /* The user's own spans can end any number of exits later. */
  if (loader->bindings->n_pairs > 0)
    loader->setup.range.to = KVS_MAX_TIME;
  if (loader->bindings->has_interrupts)
    {
      loader->setup.range = (KvsRange){ .from = -KVS_MAX_TIME, .to = KVS_MAX_TIME };
      loader->interrupt_log = kvs_interrupt_log_new (loader->bindings->has_common_flags);
    }
  loader->tokenizer = kvs_tokenizer_new (loader->bindings, loader->setup.range);
  loader->classes = kvs_class_table_new (loader->bindings->arch, loader->recording->schema);
  if (options->tids && !loader->interrupt_log)
    loader->chosen_tids = g_hash_table_new (NULL, NULL);
  for (guint i = 0; options->tids && loader->chosen_tids && i < options->tids->len; i++)
    g_hash_table_add (loader->chosen_tids,
                      GINT_TO_POINTER (g_array_index (options->tids, gint32, i)));
  return g_steal_pointer (&loader);
}

void
kvs_loader_free (KvsLoader *loader)
{
  g_hash_table_unref (loader->streams);
  g_clear_pointer (&loader->interrupt_log, kvs_interrupt_log_free);
  g_clear_pointer (&loader->chosen_tids, g_hash_table_unref);
  g_clear_pointer (&loader->classes, kvs_class_table_free);
  g_clear_pointer (&loader->tokenizer, kvs_tokenizer_free);
  g_clear_pointer (&loader->bindings, kvs_bindings_free);
  kvs_trace_file_unref (loader->file);
  g_free (loader);
}

gboolean
kvs_loader_add_batch (guint worker, const KvsBatch *batch, gpointer loader, GError **error)
{
  return kvs_tokenizer_add_batch (((KvsLoader *) loader)->tokenizer, worker, batch, error);
}

/* Two buffer instances that both record KVM would show every exit twice. This keeps the runs of the
 * fullest, and those of any buffer that covers another time. */
static void
drop_doubled_buffers (KvsStream *stream)
{
  struct
  {
    guint64 n_words;
    gint64 first, last;
  } buffers[KVS_MAX_BUFFERS] = { 0 };
  GArray *all = stream->thread->runs;
  KvsRun *runs = (gpointer) all->data;
  gboolean records_kvm[KVS_MAX_BUFFERS] = { 0 };
  guint chosen = 0, n_kept = 0;

  for (guint r = 0; r < all->len; r++)
    records_kvm[runs[r].buffer] |= runs[r].has_kvm_events;
  for (guint r = 0; r < all->len; r++)
    {
      const KvsRun *run = &runs[r];
      const guint i = run->buffer;

      if (!records_kvm[i])
        continue;
      buffers[i].first =
          buffers[i].n_words ? MIN (buffers[i].first, run->first_time) : run->first_time;
      buffers[i].last = buffers[i].n_words ? MAX (buffers[i].last, run->last_time) : run->last_time;
      buffers[i].n_words += run->n_words;
    }
  for (guint i = 0; i < KVS_MAX_BUFFERS; i++)
    if (buffers[i].n_words > buffers[chosen].n_words)
      chosen = i;
  if (stream->chosen_buffer >= 0 && buffers[stream->chosen_buffer].n_words > 0)
    chosen = stream->chosen_buffer;
  for (guint r = 0; r < all->len; r++)
    {
      const guint i = runs[r].buffer;

      if (i == chosen || !buffers[i].n_words || buffers[i].last < buffers[chosen].first ||
          buffers[i].first > buffers[chosen].last)
        runs[n_kept++] = runs[r];
      else
        kvs_run_buffer_unref (runs[r].memory);
    }
  if (n_kept < all->len)
    stream->chosen_buffer = (int) chosen;
  g_array_set_size (all, n_kept);
}

static gboolean
check_limits (const Round *round, const KvsStream *stream, GError **error)
{
  const KvsLoader *loader = round->loader;

  if (stream->pairer ? kvs_pairer_is_out_of_memory (stream->pairer)
                     : stream->tasks && stream->tasks->is_out_of_memory)
    return kvs_fail_out_of_memory (error);
  if (kvs_class_table_is_full (loader->classes))
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("It has more distinct reasons and addresses than the limit of %d. Load a "
                        "part with --from and --to."),
                     KVS_MAX_KEYS);
  if (loader->setup.n_lanes > loader->setup.max_lanes)
    return kvs_fail (error, KVS_ERROR_LIMIT,
                     _ ("It has more vCPU threads than the limit of %d. Load a part with --from "
                        "and --to, or with --tid."),
                     KVS_MAX_LANES);
  return kvs_job_check (round->job, error) && kvs_check_memory (error);
}

/* Returns whether @stream has work left in this round. */
static gboolean
take_turn (const Round *round, KvsStream *stream, KvsClassCache *classes)
{
  const KvsLoader *loader = round->loader;
  const gint64 turn_end = stream->work_left - WORDS_PER_TURN;

  if (!stream->tasks && loader->recording->buffer_names->len > 1)
    drop_doubled_buffers (stream);
  kvs_sorter_take_runs (stream->sorter, stream->thread->runs);

  for (KvsSlice *slice; (slice = kvs_sorter_next_slice (stream->sorter, round->watermark));)
    {
      const KvsWord *first = slice->word;

      if (stream->pairer)
        kvs_pairer_add_tokens (stream->pairer, classes, slice);
      else if (stream->tasks)
        kvs_cpu_tasks_add_tokens (stream->tasks, classes, slice);
      else
        kvs_interrupt_log_add_tokens (loader->interrupt_log, slice);
      stream->work_left -= slice->word - first;
      if (stream->work_left <= turn_end)
        return TRUE;
    }
  if (round->is_last && stream->pairer)
    kvs_pairer_finish (stream->pairer, classes);
  else if (round->is_last && stream->tasks)
    kvs_cpu_tasks_finish (stream->tasks, classes, loader->recording->last_time);
  return FALSE;
}

static int
compare_by_work (gconstpointer a, gconstpointer b, gpointer unused)
{
  const KvsStream *left = a, *right = b;

  return (left->work_left < right->work_left) - (left->work_left > right->work_left);
}

static gboolean
pair_waiting_streams (guint worker, gsize item, gpointer user_data, GError **error)
{
  Round *round = user_data;

  for (KvsStream *stream; (stream = g_async_queue_try_pop (round->waiting));)
    {
      gboolean has_work;

      if (!round->caches[worker])
        round->caches[worker] = kvs_class_cache_new (round->loader->classes);
      has_work = take_turn (round, stream, round->caches[worker]);
      if (!check_limits (round, stream, error))
        return FALSE;
      if (has_work)
        g_async_queue_push_sorted (round->waiting, stream, compare_by_work, NULL);
    }
  return TRUE;
}

static gboolean
seal_stream (guint worker, gsize item, gpointer user_data, GError **error)
{
  const Round *round = user_data;
  const KvsStream *stream = round->streams->pdata[item];

  if (stream->thread->is_interrupt_log)
    return TRUE;
  return (stream->pairer ? kvs_pairer_seal (stream->pairer, round->new_class_ids)
                         : kvs_cpu_tasks_seal (stream->tasks, round->new_class_ids)) ||
         kvs_fail_out_of_memory (error);
}

/* Gives @thread a stream, unless it is a thread that is no vCPU. */
static void
attach_stream (KvsLoader *loader, KvsThread *thread)
{
  KvsStream *stream = g_hash_table_lookup (loader->streams, GUINT_TO_POINTER (thread->key));

  if (stream && stream->thread != thread)
    {
      kvs_thread_absorb (thread, &stream->detached);
      g_clear_pointer (&stream->detached.runs, g_array_unref);
      stream->thread = thread;
    }
  if (stream || (!thread->is_vcpu && thread->cpu == KVS_UNKNOWN && !thread->is_interrupt_log))
    return;
  stream = g_new (KvsStream, 1);
  *stream = (KvsStream){ .thread = thread, .sorter = kvs_sorter_new (), .chosen_buffer = -1 };
  if (thread->cpu != KVS_UNKNOWN)
    stream->tasks = kvs_cpu_tasks_new (&loader->setup, thread->cpu);
  else if (!thread->is_interrupt_log)
    stream->pairer = kvs_pairer_new (
        &loader->setup, MAX (thread->tid, KVS_UNKNOWN),
        !loader->chosen_tids ||
            g_hash_table_contains (loader->chosen_tids, GINT_TO_POINTER (thread->tid)));
  g_hash_table_insert (loader->streams, GUINT_TO_POINTER (thread->key), stream);
}

static guint64
count_words (const KvsThread *thread)
{
  guint64 count = 0;

  for (guint run = 0; run < thread->runs->len; run++)
    count += g_array_index (thread->runs, KvsRun, run).n_words;
  return count;
}

static GPtrArray *
choose_streams (KvsLoader *loader, const GPtrArray *threads)
{
  GPtrArray *streams = g_ptr_array_new ();
  GHashTableIter iter;
  gpointer value;

  for (guint i = 0; i < threads->len; i++)
    {
      KvsThread *thread = threads->pdata[i];
      const KvsTask *task = kvs_recording_get_task (loader->recording, thread->tid);

      /* trace-cmd's agent saves a guest's names before the recording, so those may be stale. */
      if (thread->comm[0] && (loader->bindings->is_guest || !(task && task->name)))
        kvs_recording_set_task (loader->recording, thread->tid, KVS_UNKNOWN, thread->comm);
      attach_stream (loader, thread);
    }
  for (g_hash_table_iter_init (&iter, loader->streams);
       g_hash_table_iter_next (&iter, NULL, &value);)
    {
      KvsStream *stream = value;

      stream->work_left = count_words (stream->thread);
      g_ptr_array_add (streams, stream);
    }
  return streams;
}

/* What a buffer without tokens has lost is of no concern. */
KvsLosses *
kvs_loader_collect_losses (const KvsLoader *loader)
{
  const GArray *all = loader->recording->losses;
  g_autoptr (GArray) losses = g_array_new (FALSE, FALSE, sizeof (KvsLoss));

  for (guint i = 0; i < all->len; i++)
    if (kvs_tokenizer_buffer_has_tokens (loader->tokenizer, g_array_index (all, KvsLoss, i).buffer))
      g_array_append_val (losses, g_array_index (all, KvsLoss, i));
  return kvs_losses_new (losses);
}

static void
update_setup (KvsLoader *loader)
{
  const KvsBindings *bindings = loader->bindings;
  KvsPairingSetup *setup = &loader->setup;

  setup->wake_role =
      kvs_bindings_count_events (bindings, KVS_ROLE_WAKEUP) ? KVS_ROLE_WAKEUP : KVS_ROLE_WAKING;
  setup->halt_wake_role =
      kvs_bindings_count_events (bindings, KVS_ROLE_WAKING) ? KVS_ROLE_WAKING : KVS_ROLE_WAKEUP;
  setup->has_switches = kvs_bindings_count_events (bindings, KVS_ROLE_SWITCH) > 0;
  setup->alternates = kvs_bindings_count_events (bindings, KVS_ROLE_EXIT) &&
                      kvs_bindings_count_events (bindings, KVS_ROLE_ENTRY);
  /* Rounding both ends of so few steps of the clock is an error of 10% or more. */
  setup->coarse_duration = 10 * (guint64) loader->recording->time_resolution;
}

static gboolean
run_round (Round round, GError **error)
{
  g_autoptr (GAsyncQueue) waiting = g_async_queue_new ();
  gboolean is_done;

  round.waiting = waiting;
  for (guint i = 0; i < round.streams->len; i++)
    g_async_queue_push (waiting, round.streams->pdata[i]);
  g_async_queue_sort (waiting, compare_by_work, NULL);
  is_done = kvs_parallel_for (MIN (round.streams->len, kvs_worker_count ()), pair_waiting_streams,
                              &round, round.job, error);
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_free (round.caches[i]);
  if (!is_done)
    return FALSE;
  round.new_class_ids = kvs_class_table_renumber (round.loader->classes);
  is_done = kvs_parallel_for (round.streams->len, seal_stream, &round, round.job, error);
  g_free (round.new_class_ids);
  kvs_job_advance (round.job, 1);
  return is_done && kvs_check_memory (error);
}

static int
compare_segments (gconstpointer a, gconstpointer b)
{
  const KvsSegment *left = a, *right = b;

  return (left->first_time > right->first_time) - (left->first_time < right->first_time);
}

/* The watermarks up to @end. They come from the file alone, so that classes get the same numbers in
 * every load. */
static GArray *
plan_rounds (const KvsLoader *loader, gint64 end)
{
  GArray *watermarks = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) segments = g_array_new (FALSE, FALSE, sizeof (KvsSegment));
  guint n_segments = 0;
  const KvsSegment *known =
      loader->is_finished ? kvs_reader_get_segments (loader->reader, &n_segments) : NULL;
  const guint64 round_events =
      MAX (EVENTS_PER_ROUND, (guint64) MIN_EVENTS_PER_STREAM * g_hash_table_size (loader->streams));
  guint64 n_events = 0;

  g_array_sort (g_array_append_vals (segments, known, n_segments), compare_segments);
  for (guint i = 0; i < n_segments; i++)
    {
      const KvsSegment *segment = &g_array_index (segments, KvsSegment, i);

      if (n_events >= round_events * (watermarks->len + 1))
        g_array_append_val (watermarks, segment->first_time);
      n_events += segment->n_events;
    }
  return g_array_append_val (watermarks, end);
}

gboolean
kvs_loader_advance (KvsLoader *loader, gint64 watermark, KvsJob *job, GError **error)
{
  const GPtrArray *threads = kvs_tokenizer_collect (loader->tokenizer, watermark, error);
  g_autoptr (GPtrArray) streams = threads ? choose_streams (loader, threads) : NULL;
  g_autoptr (KvsLosses) losses = kvs_loader_collect_losses (loader);
  g_autoptr (GArray) watermarks = plan_rounds (loader, watermark);
  gboolean is_going = streams != NULL;

  update_setup (loader);
  loader->setup.watermark = watermark;
  loader->setup.losses = losses;
  kvs_job_begin (job, _ ("Pairing exits"), watermarks->len);
  for (guint i = 0; is_going && i < watermarks->len; i++)
    is_going = run_round ((Round){ .loader = loader,
                                   .job = job,
                                   .watermark = g_array_index (watermarks, gint64, i),
                                   .is_last = loader->is_finished && i + 1 == watermarks->len,
                                   .streams = streams },
                          error);
  loader->setup.losses = NULL;
  return is_going;
}

KvsTrace *
kvs_loader_snapshot (KvsLoader *loader, GError **error)
{
  return kvs_loader_make_trace (loader, NULL, error);
}

static void
add_class_of_open_exit (gpointer key, gpointer value, gpointer classes)
{
  const KvsStream *stream = value;
  KvsVcpuState unused;

  if (stream->pairer)
    kvs_pairer_get_state (stream->pairer, classes, NULL, &unused);
}

KvsTrace *
kvs_loader_snapshot_with_states (KvsLoader *loader, gint64 watermark, GArray *states,
                                 GError **error)
{
  if (!kvs_loader_advance (loader, watermark, NULL, error))
    return NULL;
  /* The open exits need classes, and only a round gives those their lasting ids. */
  g_hash_table_foreach (loader->streams, add_class_of_open_exit, loader->classes);
  return kvs_loader_advance (loader, watermark, NULL, error)
             ? kvs_loader_make_trace (loader, states, error)
             : NULL;
}

KvsTrace *
kvs_loader_finish (KvsLoader *loader, KvsJob *job, GError **error)
{
  loader->is_finished = TRUE;
  return kvs_loader_advance (loader, G_MAXINT64, job, error)
             ? kvs_loader_make_trace (loader, NULL, error)
             : NULL;
}
