#include "base/memory.h"
#include "base/parallel.h"
#include "load/loader.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

typedef struct
{
  KvsLoader *loader;
  KvsJob *job;
  KvsPairingSetup setup;
  GPtrArray *threads;
  KvsClassCache *caches[KVS_MAX_WORKERS];
  KvsPairingResult results[KVS_MAX_WORKERS];
  _Atomic guint n_host_cpus;
  _Atomic guint n_doubled_threads;
} Build;

static guint64
count_words (const KvsThread *thread)
{
  guint64 count = 0;

  for (guint i = 0; i < thread->runs->len; i++)
    count += g_array_index (thread->runs, KvsRun, i).n_words;
  return count;
}

/* Two buffer instances that both record KVM would show every exit twice. Keeps the fuller one. */
static gboolean
drop_doubled_buffers (KvsThread *thread)
{
  struct
  {
    guint64 n_words;
    gint64 first, last;
  } buffers[KVS_MAX_BUFFERS] = { 0 };
  KvsRun *runs = (gpointer) thread->runs->data;
  guint fullest = 0, n_kept = 0, n_runs = thread->runs->len;

  for (const KvsRun *run = runs; run < runs + n_runs; run++)
    {
      guint i = run->buffer;

      if (!run->has_exits)
        continue;
      buffers[i].first =
          buffers[i].n_words ? MIN (buffers[i].first, run->first_time) : run->first_time;
      buffers[i].last = buffers[i].n_words ? MAX (buffers[i].last, run->last_time) : run->last_time;
      buffers[i].n_words += run->n_words;
    }
  for (guint i = 0; i < KVS_MAX_BUFFERS; i++)
    if (buffers[i].n_words > buffers[fullest].n_words)
      fullest = i;
  for (const KvsRun *run = runs; run < runs + n_runs; run++)
    {
      guint i = run->buffer;

      if (i == fullest || !buffers[i].n_words || buffers[i].last < buffers[fullest].first ||
          buffers[i].first > buffers[fullest].last)
        runs[n_kept++] = *run;
    }
  g_array_set_size (thread->runs, n_kept);
  return n_kept < n_runs;
}

/* QEMU's "CPU 3/KVM". */
static guint64
parse_vcpu_name (const char *comm)
{
  char *end = NULL;
  guint64 id = comm && g_str_has_prefix (comm, "CPU ") && g_ascii_isdigit (comm[4])
                   ? g_ascii_strtoull (comm + 4, &end, 10)
                   : 0;

  return end && g_str_equal (end, "/KVM") ? id : KVS_ABSENT;
}

static gboolean
finish_lane (const Build *build, const KvsThread *thread, KvsLane *lane)
{
  const KvsTask *task = kvs_recording_get_task (build->loader->trace->recording, thread->tid);
  const guint64 vcpus[] = { thread->exit_vcpu, parse_vcpu_name (task ? task->name : NULL),
                            thread->hinted_vcpu };
  gboolean has_room = kvs_track_summarize (&lane->host);

  lane->comm = task ? g_strdup (task->name) : NULL;
  if (task && lane->pid == KVS_UNKNOWN)
    lane->pid = task->pid;
  if (lane->pid == KVS_UNKNOWN && thread->hinted_pid <= KVS_MAX_THREAD_ID)
    lane->pid = (gint32) thread->hinted_pid;
  for (guint i = 0; i < G_N_ELEMENTS (vcpus) && lane->vcpu == KVS_UNKNOWN; i++)
    if (vcpus[i] <= G_MAXINT32)
      lane->vcpu = (gint32) vcpus[i];
  for (guint report = 0; report < build->setup.n_reports; report++)
    has_room &= kvs_track_summarize (&lane->tracks[report]);
  return has_room;
}

static gboolean
build_vcpu (Build *build, guint worker, KvsThread *thread, GError **error)
{
  KvsPairingResult *result = &build->results[worker];
  guint first_lane = result->lanes->len;

  if (!build->caches[worker])
    {
      build->caches[worker] = g_new0 (KvsClassCache, 1);
      build->caches[worker]->table = &build->loader->classes;
    }
  if (build->loader->trace->recording->buffer_names->len > 1)
    build->n_doubled_threads += drop_doubled_buffers (thread);
  if (!kvs_pair_thread (&build->setup, thread, build->caches[worker], result, build->job, error))
    return FALSE;
  for (guint i = first_lane; i < result->lanes->len; i++)
    if (!finish_lane (build, thread, &g_array_index (result->lanes, KvsPairedLane, i).lane))
      return kvs_fail_out_of_memory (error);
  return TRUE;
}

static gboolean
build_thread (guint worker, gsize item, gpointer user_data, GError **error)
{
  Build *build = user_data;
  KvsThread *thread = build->threads->pdata[item];
  guint64 n_words = count_words (thread);
  gboolean is_built;

  if (thread->host_cpu == KVS_UNKNOWN)
    is_built = build_vcpu (build, worker, thread, error);
  else
    {
      KvsHostCpu *cpu = &build->loader->trace->cpus[build->n_host_cpus++];

      cpu->cpu = thread->host_cpu;
      is_built = kvs_pair_host_cpu (&build->setup, thread, &cpu->track, error);
    }
  kvs_job_advance (build->job, n_words);
  return is_built;
}

static gint64
get_first_start (const KvsLane *lane)
{
  return lane->tracks[KVS_REPORT_VMEXIT].length ? lane->tracks[KVS_REPORT_VMEXIT].starts[0] : 0;
}

static int
compare_lanes (gconstpointer a, gconstpointer b)
{
  const KvsLane *left = a, *right = b;
  const gint64 keys[][2] = { { left->pid, right->pid },
                             { (guint32) left->vcpu, (guint32) right->vcpu },
                             { left->tid, right->tid },
                             { get_first_start (left), get_first_start (right) } };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

static int
compare_cpus (const void *a, const void *b)
{
  return ((const KvsHostCpu *) a)->cpu - ((const KvsHostCpu *) b)->cpu;
}

static int
compare_sizes (gconstpointer a, gconstpointer b)
{
  gsize left = (*(KvsThread *const *) a)->tallies[KVS_REPORT_VMEXIT],
        right = (*(KvsThread *const *) b)->tallies[KVS_REPORT_VMEXIT];

  return (left < right) - (left > right);
}

static KvsLosses *
collect_losses (const KvsLoader *loader)
{
  const GArray *all = loader->trace->recording->losses;
  g_autoptr (GArray) losses = g_array_new (FALSE, FALSE, sizeof (KvsLoss));

  /* What another instance lost is not ours. */
  for (guint i = 0; i < all->len; i++)
    if (kvs_index_buffer_has_steps (loader->index, g_array_index (all, KvsLoss, i).buffer))
      g_array_append_val (losses, g_array_index (all, KvsLoss, i));
  return kvs_losses_new (losses);
}

/* Returns the threads that need pairing, and the number of their words. */
static GPtrArray *
choose_threads (KvsLoader *loader, guint64 *n_words)
{
  const GPtrArray *all = kvs_index_finish (loader->index);
  KvsTrace *trace = loader->trace;
  GPtrArray *chosen = g_ptr_array_new ();

  for (guint i = 0; i < all->len; i++)
    {
      KvsThread *thread = all->pdata[i];
      const KvsTask *task = kvs_recording_get_task (trace->recording, thread->tid);

      if (thread->comm[0] && !(task && task->name))
        kvs_recording_set_task (trace->recording, thread->tid, KVS_UNKNOWN, thread->comm);
      if (thread->has_own_steps || thread->host_cpu != KVS_UNKNOWN)
        {
          g_ptr_array_add (chosen, thread);
          trace->n_cpus += thread->host_cpu != KVS_UNKNOWN;
          *n_words += count_words (thread);
        }
    }
  trace->cpus = g_new0 (KvsHostCpu, trace->n_cpus + 1);
  /* The longest first, so that no worker is left with one at the end. */
  g_ptr_array_sort (chosen, compare_sizes);
  return chosen;
}

static void
gather_results (Build *build)
{
  KvsLoader *loader = build->loader;
  KvsTrace *trace = loader->trace;
  KvsPairingResult *all = &loader->paired;

  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    {
      KvsPairingResult *result = &build->results[i];

      g_array_append_vals (all->lanes, result->lanes->data, result->lanes->len);
      all->n_broken += result->n_broken;
      all->n_dropped += result->n_dropped;
      all->n_too_long += result->n_too_long;
      all->n_departures += result->n_departures;
      all->n_returns += result->n_returns;
      g_array_unref (result->lanes);
      g_free (build->caches[i]);
    }
  loader->n_doubled_threads = build->n_doubled_threads;
  g_array_sort (all->lanes, compare_lanes);
  qsort (trace->cpus, trace->n_cpus, sizeof *trace->cpus, compare_cpus);

  trace->n_lanes = all->lanes->len;
  trace->lanes = g_new (KvsLane, trace->n_lanes);
  for (guint i = 0; i < trace->n_lanes; i++)
    {
      trace->lanes[i] = g_array_index (all->lanes, KvsPairedLane, i).lane;
      trace->has_pids |= trace->lanes[i].pid != KVS_UNKNOWN;
      trace->has_vcpu_ids |= trace->lanes[i].vcpu != KVS_UNKNOWN;
    }
}

gboolean
kvs_loader_build_lanes (KvsLoader *loader, KvsJob *job, GError **error)
{
  const KvsRecording *recording = loader->trace->recording;
  const KvsRules *rules = loader->rules;
  guint64 n_words = 0;
  g_autoptr (GPtrArray) threads = choose_threads (loader, &n_words);
  g_autoptr (KvsLosses) losses = collect_losses (loader);
  Build build = { loader, job, .threads = threads };
  gboolean is_built;

  build.setup = (KvsPairingSetup){
    .arena = loader->trace->arena,
    .losses = losses,
    .n_reports = loader->trace->n_reports,
    .wake_role = kvs_rules_count_role (rules, recording, KVS_ROLE_WAKEUP) ? KVS_ROLE_WAKEUP
                                                                          : KVS_ROLE_WAKING,
    .has_switches = kvs_rules_count_role (rules, recording, KVS_ROLE_SWITCH) > 0,
    .alternates = kvs_rules_count_role (rules, recording, KVS_ROLE_EXIT) &&
                  kvs_rules_count_role (rules, recording, KVS_ROLE_ENTRY),
    .from = loader->from,
    .to = loader->to,
    .last_time = recording->last_time,
  };
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    build.results[i].lanes = g_array_new (FALSE, FALSE, sizeof (KvsPairedLane));

  kvs_job_begin (job, _ ("Pairing exits"), n_words);
  is_built = kvs_parallel_for (threads->len, build_thread, &build, job, error);
  gather_results (&build);
  return is_built;
}
