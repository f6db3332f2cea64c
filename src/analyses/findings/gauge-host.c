/* The gauges of how the host schedules a vCPU's thread. */

#include "analyses/findings/wording.h"
#include "query/preemptors.h"

#include <glib/gi18n.h>

#define VCPU_THREADS "CPU [0-9]+/KVM|fc_vcpu ?[0-9]+|crosvm_vcpu[0-9]+|(kvm-)?vcpu-?[0-9]+"
#define VMM_THREADS "qemu-.*|vhost-[0-9]+|kvm-pit/.*|IO .*|vnc_worker|firecracker|cloud-hyperviso"
#define RECORDERS "trace-cmd|perf|kvmscope.*"

/* Pinning or hotplug moves a thread once or twice, and only the load balancer keeps doing it. */
#define MIN_MIGRATIONS 10
#define MIN_MIGRATION_RATE 1.0
/* Polling costs the host and not the guest, so these are shares of all the vCPU's time. */
#define POLLING_HINT_SHARE 0.1
#define POLLING_PROBLEM_SHARE 0.5
/* At this rate the mean halt is under 500 µs, which polling can cover, and no tick explains it. */
#define MIN_SLEEP_RATE 2000.0

typedef struct
{
  guint64 time;
  guint64 count;
  guint64 longest;
  guint64 waking; /* The part of @time that follows halts. */
  KvsPreemptor top;
} Rivalry;

struct _KvsWaits
{
  Rivalry by_rival[KVS_N_RIVALS];
};

static KvsRival
classify_task (const KvsSurvey *survey, const KvsPreemptor *preemptor)
{
  const KvsTask *task =
      kvs_recording_get_task (kvs_trace_get_recording (survey->trace), preemptor->tid);
  const char *name = task ? task->name : NULL;
  gboolean is_in_vm = FALSE;

  if (preemptor->tid == KVS_PREEMPTOR_THROTTLED)
    return KVS_RIVAL_QUOTA;
  for (guint i = 0; i < kvs_trace_count_vcpus (survey->trace); i++)
    {
      const KvsOwner *vcpu = kvs_trace_get_owner (survey->trace, i);

      if (vcpu->tid == preemptor->tid)
        return KVS_RIVAL_VCPU;
      is_in_vm |= task && task->pid != KVS_UNKNOWN && task->pid == vcpu->pid;
    }
  if (kvs_name_matches (VCPU_THREADS, survey, name))
    return KVS_RIVAL_VCPU;
  if (is_in_vm || kvs_name_matches (VMM_THREADS, survey, name))
    return KVS_RIVAL_VMM;
  return kvs_name_matches (RECORDERS, survey, name) ? KVS_RIVAL_RECORDER : KVS_RIVAL_TASK;
}

static KvsRival
get_rival (const KvsSurvey *survey, const KvsPreemptor *preemptor)
{
  gpointer rival;

  if (!g_hash_table_lookup_extended (survey->rivals, GINT_TO_POINTER (preemptor->tid), NULL,
                                     &rival))
    {
      rival = GUINT_TO_POINTER (classify_task (survey, preemptor));
      g_hash_table_insert (survey->rivals, GINT_TO_POINTER (preemptor->tid), rival);
    }
  return GPOINTER_TO_UINT (rival);
}

/* Adds the waits within the spans of @kind to @tasks, a KvsPreemptor for each thread id. */
static void
add_preemptors (const KvsTrial *trial, guint kind, GHashTable *tasks)
{
  g_autoptr (KvsQuery) query = kvs_survey_make_query (trial->survey, trial->vcpu);
  g_autoptr (GArray) preemptors = NULL;

  query->kind = kind;
  query->no_idle = TRUE;
  preemptors = kvs_query_preemptors (query, trial->survey->job, NULL);
  for (guint i = 0; preemptors && i < preemptors->len; i++)
    {
      const KvsPreemptor *found = &g_array_index (preemptors, KvsPreemptor, i);
      KvsPreemptor *task = g_hash_table_lookup (tasks, &found->tid);

      /* The idle task, and time that the trace does not explain, are nobody's fault. */
      if (found->tid == 0 || found->tid == KVS_PREEMPTOR_UNKNOWN)
        continue;
      if (!task)
        {
          task = g_new0 (KvsPreemptor, 1);
          task->tid = found->tid;
          g_hash_table_add (tasks, task);
        }
      task->count += found->count;
      task->max = MAX (task->max, found->max);
      task->total += found->total + found->wakeup;
      task->wakeup += kind == KVS_KIND_RESUME ? found->total + found->wakeup : 0;
    }
}

static gboolean
is_worth_a_hint (const KvsTrial *trial, guint64 time)
{
  return kvs_trial_judge_loss (trial, (double) time, FALSE) != KVS_SEVERITY_NONE;
}

/* A halted vCPU loses nothing by being preempted, so only the end of a halt counts. */
static const KvsWaits *
get_waits (const KvsTrial *trial)
{
  KvsVcpu *vcpu = trial->vcpu;
  const guint64 *parts = vcpu->budget.parts;
  const guint64 resume = kvs_survey_get_resume_time (trial->survey, &vcpu->budget);
  g_autoptr (GHashTable) tasks = NULL;
  GHashTableIter iter;

  if (vcpu->waits)
    return vcpu->waits;
  vcpu->waits = g_new0 (KvsWaits, 1);
  if (!trial->survey->info->has_part[KVS_PART_PREEMPTED] ||
      !is_worth_a_hint (trial, parts[KVS_PART_PREEMPTED] + parts[KVS_PART_WAKEUP] + resume))
    return vcpu->waits;

  tasks = g_hash_table_new_full (g_int_hash, g_int_equal, g_free, NULL);
  add_preemptors (trial, KVS_KIND_EXITS, tasks);
  if (resume > 0)
    add_preemptors (trial, KVS_KIND_RESUME, tasks);
  g_hash_table_iter_init (&iter, tasks);
  for (gpointer key; g_hash_table_iter_next (&iter, &key, NULL);)
    {
      const KvsPreemptor *task = key;
      Rivalry *rivalry = &vcpu->waits->by_rival[get_rival (trial->survey, task)];

      rivalry->time += task->total;
      rivalry->count += task->count;
      rivalry->waking += task->wakeup;
      rivalry->longest = MAX (rivalry->longest, task->max);
      if (task->total > rivalry->top.total)
        rivalry->top = *task;
    }
  return vcpu->waits;
}

static KvsSeverity
measure_waits (KvsTrial *trial)
{
  const Rivalry *rivalry = &get_waits (trial)->by_rival[trial->rule->rival];

  trial->count = rivalry->count;
  trial->cost = rivalry->time;
  trial->has_cost = TRUE;
  if (trial->survey->second > 0 &&
      !kvs_survey_is_at_least (trial->survey, trial->cost, KVS_SLICE_SECONDS))
    return KVS_SEVERITY_NONE;
  return kvs_trial_judge_loss (trial, (double) trial->cost, trial->count >= KVS_MIN_SLICES);
}

static void
describe_waits (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);
  const Rivalry *rivalry = &get_waits (trial)->by_rival[trial->rule->rival];
  const char *name = kvs_preemptor_get_name (&rivalry->top, trial->survey->trace);

  kvs_add_sentence (evidence, _ ("%s waited %s for a host CPU, %s of its busy time."),
                    kvs_word_vcpu (&words), kvs_word_duration (&words, trial->cost),
                    kvs_word_share (&words, trial->cost, trial->vcpu->busy));
  if (trial->rule->rival == KVS_RIVAL_QUOTA)
    kvs_add_sentence (evidence, _ ("All that time, the CPU was idle."));
  else
    kvs_add_sentence (evidence, _ ("“%s” (tid %d) held the CPU for %s of that."), name ? name : "?",
                      rivalry->top.tid, kvs_word_duration (&words, rivalry->top.total));
  if (rivalry->count > 1)
    kvs_add_sentence (evidence, _ ("It was preempted %s times, for up to %s."),
                      kvs_word_count (&words, rivalry->count),
                      kvs_word_duration (&words, rivalry->longest));
}

const KvsGauge kvs_gauge_waits = { .measure = measure_waits, .describe = describe_waits };

/* A migration is no exit, so a filter of exits leaves it out. */
static KvsSeverity
measure_migrations (KvsTrial *trial)
{
  const KvsSurvey *survey = trial->survey;

  trial->count = survey->is_filtered ? 0 : trial->vcpu->budget.n_migrations;
  return trial->count >= MIN_MIGRATIONS &&
                 kvs_survey_get_rate (survey, trial->vcpu, trial->count) >= MIN_MIGRATION_RATE
             ? KVS_SEVERITY_HINT
             : KVS_SEVERITY_NONE;
}

static void
describe_migrations (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  const KvsTrack *moves =
      kvs_trace_get_track (trial->survey->trace, trial->vcpu->owner, KVS_KIND_MIGRATIONS);
  KvsIndexRange rest =
      kvs_query_find_spans (trial->survey->query, trial->vcpu->owner, KVS_KIND_MIGRATIONS);
  g_auto (KvsWords) words = kvs_words_begin (trial);
  g_autoptr (GHashTable) cpus = g_hash_table_new (NULL, NULL);

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (moves, &rest, &block);)
    for (guint32 i = 0; i < block.count; i++)
      g_hash_table_add (cpus, GINT_TO_POINTER (kvs_block_get_cpu (&block, i)));
  kvs_add_sentence (evidence, _ ("%s moved %s times in %s, among %s host CPUs."),
                    kvs_word_vcpu (&words), kvs_word_count (&words, trial->count),
                    kvs_word_duration (&words, trial->vcpu->observed),
                    kvs_word_count (&words, g_hash_table_size (cpus)));
}

const KvsGauge kvs_gauge_migrations = { .measure = measure_migrations,
                                        .describe = describe_migrations };

static guint64
count_halts (const KvsBudget *budget)
{
  return budget->n_polled_halts + budget->n_slept_halts;
}

static KvsSeverity
measure_polling (KvsTrial *trial)
{
  const KvsVcpu *vcpu = trial->vcpu;

  trial->count = count_halts (&vcpu->budget);
  if (!trial->survey->info->has_part[KVS_PART_POLL] || trial->count < KVS_MIN_COUNT)
    return KVS_SEVERITY_NONE;
  trial->cost = vcpu->budget.parts[KVS_PART_POLL];
  trial->has_cost = TRUE;
  if ((double) trial->cost < POLLING_HINT_SHARE * (double) vcpu->observed)
    return KVS_SEVERITY_NONE;
  return (double) trial->cost < POLLING_PROBLEM_SHARE * (double) vcpu->observed
             ? KVS_SEVERITY_HINT
             : KVS_SEVERITY_PROBLEM;
}

static void
describe_polling (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);

  kvs_add_sentence (evidence,
                    _ ("%s polled for %s while it was idle, which is %s of a host CPU. Of its %s "
                       "halts, %s ended before the thread went to sleep."),
                    kvs_word_vcpu (&words), kvs_word_duration (&words, trial->cost),
                    kvs_word_share (&words, trial->cost, trial->vcpu->observed),
                    kvs_word_count (&words, trial->count),
                    kvs_word_share (&words, trial->vcpu->budget.n_polled_halts, trial->count));
}

const KvsGauge kvs_gauge_polling = { .measure = measure_polling, .describe = describe_polling };

/* The waits behind other tasks are left to the rules that name those. */
static KvsSeverity
measure_wakeups (KvsTrial *trial)
{
  const KvsBudget *budget = &trial->vcpu->budget;

  trial->count = budget->n_slept_halts;
  if (trial->count < KVS_MIN_COUNT || trial->count < budget->n_polled_halts ||
      kvs_survey_get_rate (trial->survey, trial->vcpu, trial->count) < MIN_SLEEP_RATE)
    return KVS_SEVERITY_NONE;
  trial->cost = kvs_survey_get_resume_time (trial->survey, budget);
  trial->has_cost = TRUE;
  for (KvsRival rival = 0; rival < KVS_N_RIVALS; rival++)
    trial->cost -= MIN (trial->cost, get_waits (trial)->by_rival[rival].waking);
  return kvs_trial_judge_loss (trial, (double) trial->cost, TRUE);
}

static void
describe_wakeups (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);
  const KvsBudget *budget = &trial->vcpu->budget;

  kvs_add_sentence (evidence,
                    _ ("%s went to sleep in %s halts, and its mean halt lasts only %s. Waking up "
                       "cost %s, or %s of its busy time."),
                    kvs_word_vcpu (&words), kvs_word_count (&words, trial->count),
                    kvs_word_duration (&words, budget->idle / count_halts (budget)),
                    kvs_word_duration (&words, trial->cost),
                    kvs_word_share (&words, trial->cost, trial->vcpu->busy));
}

const KvsGauge kvs_gauge_wakeups = { .measure = measure_wakeups, .describe = describe_wakeups };
