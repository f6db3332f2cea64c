/* The gauges of what exits cost. */

#include "analyses/findings/wording.h"
#include "query/spans.h"

#include <glib/gi18n.h>
#include <math.h>

/* The hardware's switch to the host and back lies outside the span from exit to entry, and is most
 * of what a short exit costs. The limits allow this much for it. The costs shown do not. */
#define SWITCH_SECONDS 1e-6
/* Exits that are this much of a vCPU's are worth a hint, even where they are too quick to cost. */
#define DOMINANT_SHARE 0.5
/* Every workload has some costliest exit, so one without a known cause must take this much. */
#define UNEXPLAINED_SHARE 0.25
#define LONG_EXIT_SECONDS 0.1
#define N_LONGEST 8

static gboolean
is_measured (const KvsTrial *trial, const KvsTally *tally)
{
  return !tally->is_stuck && kvs_trial_matches (trial, tally->class) &&
         (!trial->rule->needs_vmm || 2 * tally->n_vmm_visits > tally->count);
}

static gboolean
is_costlier (const KvsTally *tally, const KvsTally *other)
{
  return !other ||
         (tally->time != other->time ? tally->time > other->time : tally->count > other->count);
}

static void
add_tally (KvsTrial *trial, const KvsTally *tally)
{
  const KvsKeyKind kind = kvs_trace_get_term (trial->survey->trace, tally->class->detail)->key.kind;

  trial->count += tally->count;
  trial->cost += tally->time;
  trial->has_cost = trial->survey->info->has_entries;
  trial->n_writes += kind == KVS_KEY_MMIO_WRITE || kind == KVS_KEY_PORT_OUT ? tally->count : 0;
  if (is_costlier (tally, trial->top))
    trial->top = tally;
}

static double
get_loss (const KvsTrial *trial)
{
  return (double) trial->cost + (double) trial->count * SWITCH_SECONDS * trial->survey->second;
}

static gboolean
is_like (const KvsClass *class, const KvsClass *other)
{
  return class->reason == other->reason && class->detail == other->detail;
}

/* Whether the finding is about the exits of this class. */
static gboolean
is_evidence (const KvsTrial *trial, guint32 class_id)
{
  const KvsMatcher *matcher = &trial->survey->matcher;
  const KvsClass *class = &matcher->classes[class_id];

  return matcher->accepts[class_id] && !class->is_idle &&
         (is_like (class, trial->top->class) || kvs_trial_matches (trial, class));
}

typedef struct
{
  guint64 count;
  guint64 time;
} Slices;

/* Finds the exits that are long enough to hide a preemption. */
static Slices
find_slices (const KvsTrial *trial)
{
  const KvsSurvey *survey = trial->survey;
  const KvsVcpu *vcpu = trial->vcpu;
  const guint64 limit = (guint64) (KVS_SLICE_SECONDS * survey->second);
  KvsIndexRange rest = kvs_track_find_starts (vcpu->exits, vcpu->range);
  Slices slices = { .count = 0 };

  if (survey->info->has_part[KVS_PART_PREEMPTED] || limit == 0)
    return slices;
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (vcpu->exits, &rest, &block);)
    {
      gboolean may_have_any = block.n_totals == 0;

      for (guint i = 0; i < block.n_totals; i++)
        may_have_any |=
            block.totals[i].max >= limit && is_evidence (trial, block.totals[i].class_id);
      for (guint32 i = 0; may_have_any && i < block.count; i++)
        if (kvs_block_get_duration (&block, i) >= limit && is_evidence (trial, block.classes[i]) &&
            kvs_matcher_accepts_span (&survey->matcher, vcpu->owner, &block, i))
          {
            slices.count++;
            slices.time += MIN (kvs_block_get_end (&block, i), vcpu->range.to) - block.starts[i];
          }
    }
  return slices;
}

/* Without the scheduler's events, an exit includes the time for which its thread was preempted. So
 * a few long exits among many short ones do not make a problem of those. */
static KvsSeverity
judge_exits (KvsTrial *trial)
{
  const gboolean is_frequent = trial->count >= KVS_MIN_COUNT;
  const KvsSeverity severity = kvs_trial_judge_loss (trial, get_loss (trial), is_frequent);
  const Slices slices =
      severity == KVS_SEVERITY_PROBLEM ? find_slices (trial) : (Slices){ .count = 0 };

  if (slices.count == 0 || 2 * slices.count >= trial->count ||
      kvs_trial_judge_loss (trial, get_loss (trial) - (double) slices.time, is_frequent) ==
          severity)
    return severity;
  trial->remark =
      _ ("Much of that is in a few long exits, in which the thread may have been preempted.");
  return KVS_SEVERITY_HINT;
}

static void
add_matches (KvsTrial *trial)
{
  const GArray *tallies = trial->vcpu->tallies;

  for (guint i = 0; i < tallies->len; i++)
    if (is_measured (trial, &g_array_index (tallies, KvsTally, i)))
      add_tally (trial, &g_array_index (tallies, KvsTally, i));
}

static KvsSeverity
measure_exits (KvsTrial *trial)
{
  const KvsRule *rule = trial->rule;
  const KvsVcpu *vcpu = trial->vcpu;
  KvsSeverity severity;
  double rate;

  add_matches (trial);
  rate = kvs_survey_get_rate (trial->survey, vcpu, trial->count);
  if (trial->count < (rule->min_count ? rule->min_count : KVS_MIN_COUNT) || rate < rule->min_rate ||
      (rule->max_rate > 0 && rate >= rule->max_rate))
    return KVS_SEVERITY_NONE;

  severity = judge_exits (trial);
  if (rule->is_always_noted || (double) trial->count >= DOMINANT_SHARE * (double) vcpu->n_exits)
    return MAX (severity, KVS_SEVERITY_HINT);
  return severity;
}

static gboolean
may_hold_evidence (const KvsTrial *trial, const KvsBlock *block)
{
  for (guint i = 0; i < block->n_totals; i++)
    if (is_evidence (trial, block->totals[i].class_id))
      return TRUE;
  return block->n_totals == 0;
}

/* Moves one end of @range in to the first, or the last, exit that the finding is about. */
static void
trim_range (const KvsTrial *trial, gboolean is_start, KvsRange *range)
{
  const KvsTrack *exits = trial->vcpu->exits;
  KvsIndexRange rest = kvs_track_find_starts (exits, *range);
  g_auto (KvsBlock) block = { 0 };

  while (is_start ? kvs_track_next_block (exits, &rest, &block)
                  : kvs_track_previous_block (exits, &rest, &block))
    for (guint32 n = may_hold_evidence (trial, &block) ? 0 : block.count; n < block.count; n++)
      {
        const guint32 position = is_start ? n : block.count - 1 - n;

        if (!is_evidence (trial, block.classes[position]))
          continue;
        if (is_start)
          range->from = block.starts[position];
        else
          range->to =
              CLAMP (kvs_block_get_end (&block, position), block.starts[position] + 1, range->to);
        return;
      }
}

/* A filter holds one detail, one device or one reason, so it is that of the costliest exits. */
static KvsGroupKey
make_key (const KvsTrial *trial)
{
  const KvsClass *class = trial->top->class;

  if (!class->detail)
    return (KvsGroupKey){ .by = 1U << KVS_BY_REASON, .reason = class->reason };
  if (trial->top->count == trial->count)
    return (KvsGroupKey){ .by = 1U << KVS_BY_DETAIL, .detail = class->detail };
  return (KvsGroupKey){ .by = 1U << KVS_BY_DEVICE, .device = class->detail };
}

static void
describe_exits (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);
  const KvsVcpu *vcpu = trial->vcpu;
  const double rate = kvs_survey_get_rate (trial->survey, vcpu, trial->count);
  const char *name = kvs_word_exit (&words, trial->top->class);

  if (trial->has_cost)
    kvs_add_sentence (
        evidence,
        ngettext ("%s spent %s, %s of its busy time, in %s exit of this kind.",
                  "%s spent %s, %s of its busy time, in %s exits of this kind.", trial->count),
        kvs_word_vcpu (&words), kvs_word_duration (&words, trial->cost),
        kvs_word_share (&words, trial->cost, vcpu->busy), kvs_word_count (&words, trial->count));
  else
    kvs_add_sentence (
        evidence,
        ngettext ("%s took %s exit of this kind.", "%s took %s exits of this kind.", trial->count),
        kvs_word_vcpu (&words), kvs_word_count (&words, trial->count));
  if (rate >= 1 && trial->count >= KVS_MIN_COUNT)
    kvs_add_sentence (evidence, _ ("That is %s a second, and %s of its exits that are not idle."),
                      kvs_word_count (&words, (guint64) llround (rate)),
                      kvs_word_share (&words, trial->count, vcpu->n_exits));
  if (trial->top->count == trial->count)
    kvs_add_sentence (evidence, _ ("The exit is %s."), name);
  else
    kvs_add_sentence (evidence, _ ("The costliest exit is %s, with a count of %s."), name,
                      kvs_word_count (&words, trial->top->count));

  if (finding->view == KVS_VIEW_DETAILS)
    finding->key = make_key (trial);
  trim_range (trial, TRUE, &finding->range);
  trim_range (trial, FALSE, &finding->range);
}

const KvsGauge kvs_gauge_exits = { .measure = measure_exits,
                                   .describe = describe_exits,
                                   .explains_exits = TRUE };

static KvsSeverity
measure_slices (KvsTrial *trial)
{
  Slices slices;

  add_matches (trial);
  if (kvs_trial_judge_loss (trial, (double) trial->cost, FALSE) == KVS_SEVERITY_NONE)
    return KVS_SEVERITY_NONE;
  slices = find_slices (trial);
  trial->count = slices.count;
  trial->cost = slices.time;
  return kvs_trial_judge_loss (trial, (double) slices.time, slices.count >= KVS_MIN_SLICES);
}

static void
describe_slices (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);

  kvs_add_sentence (evidence,
                    ngettext ("%s spent %s, %s of its busy time, in %s exit for a host interrupt "
                              "that took 1 ms or more.",
                              "%s spent %s, %s of its busy time, in %s exits for host interrupts "
                              "that took 1 ms or more.",
                              trial->count),
                    kvs_word_vcpu (&words), kvs_word_duration (&words, trial->cost),
                    kvs_word_share (&words, trial->cost, trial->vcpu->busy),
                    kvs_word_count (&words, trial->count));
  finding->key = (KvsGroupKey){ .by = 1U << KVS_BY_REASON, .reason = trial->top->class->reason };
}

const KvsGauge kvs_gauge_slices = { .measure = measure_slices,
                                    .describe = describe_slices,
                                    .explains_exits = TRUE };

static KvsSeverity
measure_other_exits (KvsTrial *trial)
{
  const KvsVcpu *vcpu = trial->vcpu;
  const KvsTally *top = NULL;

  for (guint i = 0; i < vcpu->tallies->len; i++)
    {
      const KvsTally *tally = &g_array_index (vcpu->tallies, KvsTally, i);

      if (!tally->is_explained && !tally->is_stuck && tally->count >= KVS_MIN_COUNT &&
          is_costlier (tally, top))
        top = tally;
    }
  if (!top)
    return KVS_SEVERITY_NONE;
  add_tally (trial, top);
  if (get_loss (trial) < UNEXPLAINED_SHARE * (double) vcpu->busy)
    return KVS_SEVERITY_NONE;
  return judge_exits (trial);
}

const KvsGauge kvs_gauge_other_exits = { .measure = measure_other_exits,
                                         .describe = describe_exits };

static KvsSpanDetails
get_details (const KvsTrial *trial, guint32 index)
{
  KvsSpanDetails details;

  kvs_trace_get_details (
      trial->survey->trace,
      (KvsSpanRef){ .owner = trial->vcpu->owner, .kind = KVS_KIND_EXITS, .index = index },
      &details);
  return details;
}

/* The very longest exits may be mere waits for a CPU, so this looks at several. */
static KvsSeverity
measure_longest_exit (KvsTrial *trial)
{
  const KvsSurvey *survey = trial->survey;
  const KvsBudget *budget = &trial->vcpu->budget;
  g_autoptr (KvsQuery) query = NULL;
  g_autoptr (GArray) longest = NULL;

  if (!budget->has_longest ||
      !kvs_survey_is_at_least (survey, get_details (trial, budget->longest.index).duration,
                               LONG_EXIT_SECONDS))
    return KVS_SEVERITY_NONE;
  query = kvs_survey_make_query (survey, trial->vcpu);
  query->no_idle = TRUE;
  longest = kvs_query_slowest (query, N_LONGEST, survey->job, NULL);
  for (guint i = 0; longest && i < longest->len; i++)
    {
      const guint32 index = g_array_index (longest, KvsSpanRef, i).index;
      const KvsSpanDetails exit = get_details (trial, index);
      const guint64 own = exit.duration - exit.parts[KVS_PART_PREEMPTED];

      if (own > trial->cost && kvs_survey_is_at_least (survey, own, LONG_EXIT_SECONDS))
        {
          trial->cost = own;
          trial->has_cost = TRUE;
          trial->exits = (KvsIndexRange){ .first = index, .end = index + 1 };
        }
    }
  return trial->has_cost ? KVS_SEVERITY_HINT : KVS_SEVERITY_NONE;
}

static void
describe_longest_exit (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);
  const KvsSpanDetails exit = get_details (trial, trial->exits.first);

  kvs_add_sentence (evidence, _ ("At %s, %s left the guest for %s. The exit is %s."),
                    kvs_word_time (&words, exit.start), kvs_word_vcpu (&words),
                    kvs_word_duration (&words, exit.duration), kvs_word_exit (&words, exit.class));
  if (exit.parts[KVS_PART_VMM] > 0)
    kvs_add_sentence (evidence, _ ("The VMM ran for %s of that."),
                      kvs_word_duration (&words, exit.parts[KVS_PART_VMM]));
  if (exit.parts[KVS_PART_ASLEEP] > 0)
    kvs_add_sentence (evidence, _ ("The thread was asleep for %s."),
                      kvs_word_duration (&words, exit.parts[KVS_PART_ASLEEP]));
  finding->range = (KvsRange){ .from = exit.start, .to = exit.start + (gint64) exit.duration };
  finding->has_exit = TRUE;
  finding->exit =
      (KvsSpanRef){ .owner = finding->owner, .kind = KVS_KIND_EXITS, .index = trial->exits.first };
}

const KvsGauge kvs_gauge_longest_exit = { .measure = measure_longest_exit,
                                          .describe = describe_longest_exit };
