/* The gauges of exits after which the guest does not go on. */

#include "analyses/findings/sampling.h"
#include "analyses/findings/wording.h"

#include <glib/gi18n.h>

/* No exit takes this long, on any hardware. */
#define STUCK_SECONDS 1.0
#define MAX_INSPECTED_SEGMENTS 256
#define N_LEADING_EXITS 3
/* The reasons of kvm_userspace_exit that ask the VMM to emulate a device. */
#define RUN_IO 2
#define RUN_MMIO 6
/* sched_switch's prev_state of a thread that has ended, in any kernel. */
#define DEAD_STATES 0x70

static KvsSpanRef
make_ref (const KvsTrial *trial, guint32 index)
{
  return (KvsSpanRef){ .owner = trial->vcpu->owner, .kind = KVS_KIND_EXITS, .index = index };
}

static const KvsClass *
get_class (const KvsTrial *trial, const KvsSpan *exit)
{
  return &trial->survey->matcher.classes[exit->class_id];
}

static void
append_exit (const KvsTrial *trial, const KvsSpan *exit, GString *text)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);
  const char *name = kvs_word_exit (&words, get_class (trial, exit));

  if (exit->pc == KVS_ABSENT)
    g_string_append (text, name);
  else
    /* Translators: an exit, and the guest's address. */
    g_string_append_printf (text, _ ("%s at %s"), name, kvs_word_address (&words, exit->pc));
}

/* Names the exit and those that led to it, and makes them the finding's range. */
static void
describe_last_exits (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  const guint32 index = trial->exits.first;
  const KvsSpan exit = kvs_track_get_span (trial->vcpu->exits, index);
  g_autoptr (GString) name = g_string_new (NULL);
  g_autoptr (GString) earlier = g_string_new (NULL);

  finding->range = (KvsRange){ .from = exit.start, .to = MAX (exit.end, exit.start + 1) };
  finding->has_exit = TRUE;
  finding->exit = make_ref (trial, index);
  for (guint32 i = index - MIN (index, N_LEADING_EXITS); i < index; i++)
    {
      const KvsSpan leading = kvs_track_get_span (trial->vcpu->exits, i);

      if (get_class (trial, &leading)->state == KVS_STATE_ENTRY)
        continue;
      finding->range.from = MIN (finding->range.from, leading.start);
      append_exit (trial, &leading, g_string_append (earlier, earlier->len ? ", " : ""));
    }
  append_exit (trial, &exit, name);
  kvs_add_sentence (evidence, _ ("The exit is %s."), name->str);
  if (earlier->len > 0)
    kvs_add_sentence (evidence, _ ("Before it came: %s."), earlier->str);
}

static guint32
count_later_exits (const KvsTrial *trial)
{
  return kvs_track_get_length (trial->vcpu->exits) - trial->exits.end;
}

/* KVM answers what it cannot emulate in user mode with an exception, and hands a nested guest's
 * failure to its hypervisor. The VM outlives both. It outlives a shutdown only by a reset. */
static gboolean
is_survived (const KvsTrial *trial)
{
  const KvsSpan exit = kvs_track_get_span (trial->vcpu->exits, trial->exits.first);
  const KvsClass *class = get_class (trial, &exit);
  const KvsKey ending = kvs_trace_get_term (trial->survey->trace, class->ending)->key;

  return count_later_exits (trial) >= KVS_MIN_COUNT &&
         (kvs_ending_from_value (ending.value) != KVS_ENDING_SHUTDOWN ||
          class->level != KVS_LEVEL_L1);
}

static KvsSeverity
measure_fatal_exits (KvsTrial *trial)
{
  const KvsMatcher *matcher = &trial->survey->matcher;
  const KvsVcpu *vcpu = trial->vcpu;
  KvsSeverity severity = KVS_SEVERITY_NONE;
  KvsIndexRange rest = kvs_track_find_starts (vcpu->exits, vcpu->range);

  for (g_auto (KvsBlock) block = { 0 };
       trial->survey->info->has_endings && kvs_track_next_block (vcpu->exits, &rest, &block);)
    {
      gboolean may_have_any = block.n_totals == 0;

      for (guint i = 0; i < block.n_totals; i++)
        may_have_any |= matcher->classes[block.totals[i].class_id].is_fatal;
      for (guint32 i = 0; may_have_any && i < block.count; i++)
        {
          if (!matcher->classes[block.classes[i]].is_fatal ||
              !kvs_matcher_accepts_span (matcher, vcpu->owner, &block, i))
            continue;
          trial->count++;
          if (severity == KVS_SEVERITY_PROBLEM)
            continue;
          trial->exits = (KvsIndexRange){ .first = block.first + i, .end = block.first + i + 1 };
          severity = is_survived (trial) ? KVS_SEVERITY_HINT : KVS_SEVERITY_PROBLEM;
        }
    }
  return severity;
}

static void
describe_fatal_exits (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);
  const KvsSpan exit = kvs_track_get_span (trial->vcpu->exits, trial->exits.first);
  const KvsDescription *ending =
      &kvs_trace_get_term (trial->survey->trace, get_class (trial, &exit)->ending)->description;
  const guint32 n_later = count_later_exits (trial);

  kvs_add_sentence (evidence, _ ("An exit of %s ended in “%s”: %s."), kvs_word_vcpu (&words),
                    ending->name, ending->label ? ending->label : ending->name);
  describe_last_exits (trial, evidence, finding);
  if (trial->count > 1)
    kvs_add_sentence (evidence, _ ("In all, %s of its exits had such an ending."),
                      kvs_word_count (&words, trial->count));
  if (n_later == 0)
    kvs_add_sentence (evidence, _ ("The trace has no later exit of this vCPU."));
  else
    kvs_add_sentence (evidence,
                      ngettext ("The vCPU went on for %s more exit.",
                                "The vCPU went on for %s more exits.", n_later),
                      kvs_word_count (&words, n_later));
}

const KvsGauge kvs_gauge_fatal_exits = { .measure = measure_fatal_exits,
                                         .describe = describe_fatal_exits };

/* What became of a thread after its last exit. */
typedef struct
{
  const KvsOwner *vcpu;
  gboolean is_in_vmm;
  gboolean was_stopped; /* It has ended, or the VMM has taken it out of the guest on purpose. */
} Fate;

static void
follow_fate (const KvsSampledEvent *event, gpointer user_data)
{
  Fate *fate = user_data;

  if (!kvs_sampled_event_is_of (event, fate->vcpu))
    return;
  if (kvs_sampled_event_is (event, "kvm_userspace_exit"))
    {
      const guint64 reason = kvs_sampled_event_get (event, "reason");

      fate->is_in_vmm = TRUE;
      fate->was_stopped |= (reason != RUN_IO && reason != RUN_MMIO) ||
                           (gint32) kvs_sampled_event_get (event, "errno") < -1;
    }
  else if (kvs_sampled_event_is (event, "sched_switch"))
    {
      const guint64 state = kvs_sampled_event_get (event, "prev_state");

      fate->was_stopped |= state != KVS_ABSENT && (state & DEAD_STATES);
    }
  else
    fate->was_stopped |= event->record->type == KVS_RECORD_THREAD_END ||
                         kvs_sampled_event_is (event, "sched_process_exit");
}

/* A VM that is paused or shut down stops all its vCPUs. Without process ids, the vCPUs are taken
 * for one VM's only if no two have the same id. */
static gboolean
does_vm_run_on (const KvsTrial *trial, gint64 start)
{
  const KvsSurvey *survey = trial->survey;
  const KvsOwner *own = kvs_trace_get_owner (survey->trace, trial->vcpu->owner);
  gboolean runs_on = FALSE;

  for (guint i = 0; i < kvs_trace_count_vcpus (survey->trace); i++)
    {
      const KvsTrack *exits = kvs_trace_get_track (survey->trace, i, KVS_KIND_EXITS);
      const KvsOwner *other = kvs_trace_get_owner (survey->trace, i);

      if (own->pid == KVS_UNKNOWN && i > 0 && other->vcpu != KVS_UNKNOWN &&
          other->vcpu == kvs_trace_get_owner (survey->trace, i - 1)->vcpu)
        return FALSE;
      runs_on |= kvs_survey_may_be_siblings (survey, trial->vcpu->owner, i) &&
                 kvs_track_get_length (exits) > 0 &&
                 kvs_survey_is_at_least (survey, MAX (kvs_track_get_extent (exits).to - start, 0),
                                         STUCK_SECONDS);
    }
  return runs_on;
}

/* The rule's signatures are the exits by which a guest turns a vCPU off. */
static gboolean
is_unfinished (const KvsTrial *trial)
{
  const KvsSurvey *survey = trial->survey;
  const KvsRecording *recording = kvs_trace_get_recording (survey->trace);
  KvsIndexRange last = trial->exits;
  const KvsClass *class;
  g_auto (KvsBlock) block = { 0 };

  kvs_track_next_block (trial->vcpu->exits, &last, &block);
  class = &survey->matcher.classes[block.classes[0]];
  return class->state == KVS_STATE_UNPAIRED && !class->is_idle && !class->is_fatal &&
         survey->info->has_entries && !survey->info->has_gaps && recording->losses->len == 0 &&
         block.starts[0] >= survey->query->from && block.starts[0] < survey->query->to &&
         kvs_survey_is_at_least (survey, recording->last_time - block.starts[0], STUCK_SECONDS) &&
         kvs_matcher_accepts_span (&survey->matcher, trial->vcpu->owner, &block, 0) &&
         !kvs_trial_matches (trial, class);
}

static KvsSeverity
measure_unfinished_exit (KvsTrial *trial)
{
  static const char *const names[] = { "kvm_userspace_exit", "sched_switch", "sched_process_exit",
                                       NULL };
  static const KvsSignature kicks = { .reason = KVS_HOST_INTERRUPTS };
  KvsSurvey *survey = trial->survey;
  const guint32 length = kvs_track_get_length (trial->vcpu->exits);
  const KvsSpan exit = kvs_track_get_span (trial->vcpu->exits, length - 1);
  Fate fate = { .vcpu = kvs_trace_get_owner (survey->trace, trial->vcpu->owner) };
  gboolean is_known;

  trial->exits = (KvsIndexRange){ .first = length - 1, .end = length };
  if (!is_unfinished (trial))
    return KVS_SEVERITY_NONE;
  is_known = kvs_survey_read_events (
      survey, (KvsRange){ .from = exit.start, .to = exit.start + (gint64) survey->second },
      MAX_INSPECTED_SEGMENTS, names, follow_fate, &fate);
  if (fate.was_stopped)
    return KVS_SEVERITY_NONE;
  trial->has_cost = TRUE;
  trial->cost = kvs_trace_get_recording (survey->trace)->last_time - exit.start;

  if (fate.is_in_vmm)
    trial->remark = _ ("The thread went to the VMM, and did not come back.");
  else if (is_known && kvs_survey_has_event (survey, "kvm_userspace_exit"))
    {
      trial->remark = _ ("The thread did not return to the VMM, so it is still in KVM.");
      return KVS_SEVERITY_PROBLEM;
    }
  if (is_known && does_vm_run_on (trial, exit.start))
    return KVS_SEVERITY_PROBLEM;
  /* A VMM pauses a running vCPU with a signal, which arrives as an interrupt. */
  if (kvs_signature_matches (&kicks, survey, get_class (trial, &exit)))
    return KVS_SEVERITY_NONE;
  trial->remark = _ ("The VM may also have been paused or shut down then.");
  return KVS_SEVERITY_HINT;
}

static void
describe_unfinished_exit (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);

  kvs_add_sentence (
      evidence,
      _ ("%s left the guest at %s, and did not enter it in the remaining %s of the trace."),
      kvs_word_vcpu (&words),
      kvs_word_time (&words, kvs_track_get_span (trial->vcpu->exits, trial->exits.first).start),
      kvs_word_duration (&words, trial->cost));
  describe_last_exits (trial, evidence, finding);
}

const KvsGauge kvs_gauge_unfinished_exit = { .measure = measure_unfinished_exit,
                                             .describe = describe_unfinished_exit };
