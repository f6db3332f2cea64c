/* Finds one exit that repeats at one address, and tells whether the guest gets anywhere by it. */

#include "analyses/findings/loops.h"

#include "analyses/findings/sampling.h"
#include "analyses/findings/wording.h"

#include <glib/gi18n.h>

/* A short paste that is mostly one loop needs no more repeats than this. */
#define MIN_REPEATS 3
/* No device, lock or fault takes this long, on any hardware. */
#define STUCK_SECONDS 1.0
/* A loop of KVS_MIN_COUNT exits holds two of them that are this far apart. */
#define STRIDE (KVS_MIN_COUNT / 2)
#define N_INSPECTED_EXITS 16
#define MAX_INSPECTED_SEGMENTS 128

typedef struct
{
  KvsIndexRange exits;
  guint64 count; /* Without the other exits between them. */
} Loop;

static const KvsClass *
get_class (const KvsTrial *trial, const KvsSpan *exit)
{
  return &trial->survey->matcher.classes[exit->class_id];
}

/* A confidential guest's address reads as 0. */
static gboolean
may_loop (const KvsTrial *trial, const KvsSpan *exit)
{
  const KvsClass *class = get_class (trial, exit);

  return exit->pc != KVS_ABSENT && exit->pc != 0 && !class->is_idle &&
         kvs_trial_matches (trial, class);
}

static gboolean
repeats (const KvsTrial *trial, const KvsSpan *exit, const KvsSpan *seed)
{
  const KvsClass *class = get_class (trial, exit), *wanted = get_class (trial, seed);

  /* The trace may end before the event that gives the last exit its detail. */
  return exit->pc == seed->pc && class->reason == wanted->reason &&
         (class->detail == wanted->detail ||
          (!class->detail && class->state == KVS_STATE_UNPAIRED));
}

/* The host's interrupts come and go whatever the guest does. */
static gboolean
is_bystander (const KvsTrial *trial, const KvsSpan *exit, const KvsSpan *seed)
{
  static const KvsSignature interrupts = { .reason = KVS_HOST_INTERRUPTS "|PREEMPTION_TIMER" };
  const KvsClass *class = get_class (trial, exit);

  return class->state == KVS_STATE_ENTRY ||
         (exit->pc == seed->pc && kvs_signature_matches (&interrupts, trial->survey, class));
}

/* Follows the loop from @index in the direction of @step, and returns its last exit there.
 * @is_open tells whether the trace ended before the loop did. */
static guint32
follow (const KvsTrial *trial, guint32 index, int step, guint64 *count, gboolean *is_open)
{
  const KvsTrack *exits = trial->vcpu->exits;
  const KvsSpan seed = kvs_track_get_span (exits, index);
  guint n_others = 0;

  *is_open = FALSE;
  for (gint64 i = (gint64) index + step; i >= 0 && i < kvs_track_get_length (exits); i += step)
    {
      const KvsSpan exit = kvs_track_get_span (exits, i);

      if (repeats (trial, &exit, &seed))
        {
          index = i;
          n_others -= n_others > 0;
          (*count)++;
        }
      else if (!is_bystander (trial, &exit, &seed) &&
               (get_class (trial, &exit)->is_idle || ++n_others > trial->rule->max_interruption))
        return index;
    }
  *is_open = TRUE;
  return index;
}

static Loop
find_loop_around (const KvsTrial *trial, guint32 index, gboolean *is_final)
{
  Loop loop = { .count = 1 };

  loop.exits.first = follow (trial, index, -1, &loop.count, is_final);
  loop.exits.end = follow (trial, index, 1, &loop.count, is_final) + 1;
  return loop;
}

/* The loop that the vCPU is in when the trace ends. */
static Loop
find_final_loop (const KvsTrial *trial)
{
  const guint32 length = kvs_track_get_length (trial->vcpu->exits);

  for (guint32 n = 1; n <= MIN (length, N_INSPECTED_EXITS); n++)
    {
      const KvsSpan exit = kvs_track_get_span (trial->vcpu->exits, length - n);
      gboolean is_final;
      Loop loop;

      if (!may_loop (trial, &exit))
        continue;
      loop = find_loop_around (trial, length - n, &is_final);
      if (is_final && loop.count >= MIN_REPEATS)
        return loop;
    }
  return (Loop){ .count = 0 };
}

static Loop
find_longest_loop (const KvsTrial *trial)
{
  const KvsVcpu *vcpu = trial->vcpu;
  KvsIndexRange rest = kvs_track_find_starts (vcpu->exits, vcpu->range);
  Loop longest = { .count = 0 };

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (vcpu->exits, &rest, &block);)
    for (guint32 i = STRIDE; i < block.count; i += STRIDE)
      {
        KvsSpan exit;
        gboolean is_final;
        Loop loop;

        if (block.classes[i] != block.classes[i - STRIDE] || block.pcs[i] != block.pcs[i - STRIDE])
          continue;
        exit = kvs_block_get_span (&block, i);
        if (!may_loop (trial, &exit))
          continue;
        loop = find_loop_around (trial, block.first + i, &is_final);
        if (loop.count > longest.count)
          longest = loop;
        i = MIN (loop.exits.end - block.first, block.count);
        rest.first = MIN (MAX (rest.first, loop.exits.end), rest.end);
      }
  return longest;
}

static KvsSpan
get_first (const KvsTrial *trial)
{
  return kvs_track_get_span (trial->vcpu->exits, trial->exits.first);
}

static KvsSpan
get_last (const KvsTrial *trial)
{
  return kvs_track_get_span (trial->vcpu->exits, trial->exits.end - 1);
}

static gboolean
is_final (const KvsTrial *trial)
{
  guint64 count = 0;
  gboolean is_open;

  follow (trial, trial->exits.end - 1, 1, &count, &is_open);
  return is_open;
}

static gboolean
is_long (const KvsTrial *trial)
{
  return kvs_survey_is_at_least (trial->survey, trial->cost, STUCK_SECONDS);
}

/* So it is in a paste of the lines that the user saw repeating. */
static gboolean
is_most_of_trace (const KvsTrial *trial)
{
  return 2 * trial->count >= kvs_track_get_length (trial->vcpu->exits) - 1;
}

static KvsTally *
find_tally (const KvsTrial *trial, const KvsClass *class)
{
  for (guint i = 0; i < trial->vcpu->tallies->len; i++)
    {
      KvsTally *tally = &g_array_index (trial->vcpu->tallies, KvsTally, i);

      if (tally->class->reason == class->reason && tally->class->detail == class->detail &&
          tally->class->level == class->level)
        return tally;
    }
  return NULL;
}

static gboolean
is_in_query (const KvsTrial *trial)
{
  const KvsMatcher *matcher = &trial->survey->matcher;
  KvsIndexRange rest = kvs_track_find_starts (trial->vcpu->exits, trial->vcpu->range);
  const KvsSpan first = get_first (trial);

  rest.first = MAX (rest.first, trial->exits.first);
  rest.end = MAX (MIN (rest.end, trial->exits.end), rest.first);
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (trial->vcpu->exits, &rest, &block);)
    for (guint32 i = 0; i < block.count; i++)
      if (block.pcs[i] == first.pc &&
          kvs_matcher_accepts_span (matcher, trial->vcpu->owner, &block, i))
        return TRUE;
  return FALSE;
}

/* A loop is judged as a whole, so no range makes a short one look endless. */
static KvsSeverity
judge_loop (KvsTrial *trial, Loop loop)
{
  KvsSeverity severity;
  KvsSpan first;
  KvsTally *tally;

  trial->exits = loop.exits;
  trial->count = loop.count;
  trial->remark = NULL;
  if (loop.count < MIN_REPEATS ||
      (loop.count < KVS_MIN_COUNT && !(is_final (trial) && is_most_of_trace (trial))))
    return KVS_SEVERITY_NONE;
  first = get_first (trial);
  tally = find_tally (trial, get_class (trial, &first));
  if (!tally || tally->is_stuck || !is_in_query (trial))
    return KVS_SEVERITY_NONE;
  trial->has_cost = kvs_trace_get_recording (trial->survey->trace)->time_resolution > 0;
  trial->cost = trial->has_cost ? get_last (trial).end - first.start : 0;

  severity = trial->rule->condition (trial);
  if (!is_final (trial) && !is_long (trial))
    severity = MIN (severity, KVS_SEVERITY_HINT);
  tally->is_stuck = severity == KVS_SEVERITY_PROBLEM;
  return severity;
}

static guint64
count_matches (const KvsTrial *trial)
{
  guint64 count = 0;

  for (guint i = 0; i < trial->vcpu->tallies->len; i++)
    {
      const KvsTally *tally = &g_array_index (trial->vcpu->tallies, KvsTally, i);

      count += kvs_trial_matches (trial, tally->class) ? tally->count : 0;
    }
  return count;
}

/* Only a rule that can prove a lack of progress tolerates interruptions, and only such a rule looks
 * at the loops that have ended. */
static KvsSeverity
measure_loop (KvsTrial *trial)
{
  const guint64 count = count_matches (trial);
  const Loop final = count > 0 ? find_final_loop (trial) : (Loop){ .count = 0 };
  const KvsSeverity severity = judge_loop (trial, final);
  Loop longest;

  if (severity != KVS_SEVERITY_NONE || trial->rule->max_interruption == 0 || count < KVS_MIN_COUNT)
    return severity;
  longest = find_longest_loop (trial);
  return longest.exits.end != final.exits.end ? judge_loop (trial, longest) : KVS_SEVERITY_NONE;
}

static void
describe_loop (const KvsTrial *trial, GString *evidence, KvsFinding *finding)
{
  g_auto (KvsWords) words = kvs_words_begin (trial);
  const KvsSpan first = get_first (trial), last = get_last (trial);

  kvs_add_sentence (evidence, _ ("%s took the exit %s at %s, %s times in a row."),
                    kvs_word_vcpu (&words), kvs_word_exit (&words, get_class (trial, &first)),
                    kvs_word_address (&words, first.pc), kvs_word_count (&words, trial->count));
  if (trial->has_cost)
    kvs_add_sentence (evidence,
                      is_final (trial)
                          ? _ ("That began at %s, and goes on for %s, to its last event.")
                          : _ ("That began at %s, and ended after %s."),
                      kvs_word_time (&words, first.start), kvs_word_duration (&words, trial->cost));
  finding->range = (KvsRange){ .from = first.start, .to = MAX (last.end, last.start + 1) };
  finding->has_exit = TRUE;
  finding->exit =
      (KvsSpanRef){ .owner = finding->owner, .kind = KVS_KIND_EXITS, .index = trial->exits.first };
}

const KvsGauge kvs_gauge_loop = { .measure = measure_loop,
                                  .describe = describe_loop,
                                  .asks_condition = TRUE };

/* What the raw events of a loop's last exits say. */
typedef struct
{
  const KvsOwner *vcpu;
  guint64 pc;
  const KvsProbe *entry;
  GArray *pages;
  guint n_entries; /* Those that give an address. */
  guint n_retries;
  gboolean goes_to_vmm;
} Inspection;

static void
inspection_clear (Inspection *inspection)
{
  g_array_unref (inspection->pages);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Inspection, inspection_clear)

static void
inspect_event (const KvsSampledEvent *event, gpointer user_data)
{
  Inspection *inspection = user_data;
  guint64 page, pc = KVS_ABSENT;

  if (!event->format || !kvs_sampled_event_is_of (event, inspection->vcpu))
    return;
  page = kvs_sampled_event_get_fault_page (event);
  if (page != KVS_ABSENT)
    g_array_append_val (inspection->pages, page);
  if (inspection->entry && kvs_sampled_event_is (event, inspection->entry->event))
    pc = kvs_sampled_event_get (event, inspection->entry->pc_field);
  inspection->goes_to_vmm |= kvs_sampled_event_is (event, "kvm_userspace_exit");
  inspection->n_entries += pc != KVS_ABSENT;
  inspection->n_retries += pc == inspection->pc;
}

static const KvsProbe *
find_entry_probe (const KvsArch *arch)
{
  for (gsize i = 0; i < arch->n_probes; i++)
    if (arch->probes[i].role == KVS_ROLE_ENTRY && arch->probes[i].pc_field)
      return &arch->probes[i];
  return NULL;
}

static Inspection
inspect (const KvsTrial *trial)
{
  const KvsSpan last = get_last (trial);
  const guint32 first =
      MAX (trial->exits.first + N_INSPECTED_EXITS, trial->exits.end) - N_INSPECTED_EXITS;
  const KvsRange range = { .from = kvs_track_get_span (trial->vcpu->exits, first).start,
                           .to = last.end + 1 };
  Inspection inspection = {
    .vcpu = kvs_trace_get_owner (trial->survey->trace, trial->vcpu->owner),
    .pc = last.pc,
    .entry = find_entry_probe (trial->survey->info->arch),
    .pages = g_array_new (FALSE, FALSE, sizeof (guint64)),
  };
  const char *const names[] = { KVS_FAULT_EVENTS, "kvm_userspace_exit",
                                inspection.entry ? inspection.entry->event : NULL, NULL };

  kvs_survey_read_events (trial->survey, range, MAX_INSPECTED_SEGMENTS, names, inspect_event,
                          &inspection);
  return inspection;
}

/* The guest's interrupt handlers may fault on pages of their own. */
static gboolean
is_mostly_one_page (const GArray *pages)
{
  for (guint i = 0; i < MIN (pages->len, N_INSPECTED_EXITS); i++)
    {
      guint count = 0;

      for (guint k = 0; k < pages->len; k++)
        count += g_array_index (pages, guint64, k) == g_array_index (pages, guint64, i);
      if (4 * count >= 3 * pages->len)
        return TRUE;
    }
  return FALSE;
}

static gboolean
is_all_that_remains (const KvsTrial *trial)
{
  return is_final (trial) && is_most_of_trace (trial);
}

KvsSeverity
kvs_loop_faults_on_one_page (KvsTrial *trial)
{
  g_auto (Inspection) inspection = inspect (trial);

  /* An access that the VMM serves, or that the guest gets past, is MMIO. */
  if (inspection.goes_to_vmm || (inspection.n_entries > 0 && inspection.n_retries == 0))
    return KVS_SEVERITY_NONE;
  if (inspection.pages->len >= 2)
    {
      trial->remark = _ ("The faults are on one and the same page.");
      return is_mostly_one_page (inspection.pages) ? KVS_SEVERITY_PROBLEM : KVS_SEVERITY_NONE;
    }
  trial->remark = _ ("The trace lacks the faults’ addresses, so this may also be one instruction "
                     "that touches ever new memory. Record kvm_page_fault to tell.");
  return is_all_that_remains (trial) ? KVS_SEVERITY_HINT : KVS_SEVERITY_NONE;
}

KvsSeverity
kvs_loop_retries_instruction (KvsTrial *trial)
{
  static const KvsSignature exceptions = { .reason = "EXCEPTION_NMI|.. excp|EPT_MISCONFIG" };
  g_auto (Inspection) inspection = inspect (trial);
  const KvsSpan first = get_first (trial);
  const KvsClass *class = get_class (trial, &first);

  if (inspection.n_entries > 0)
    {
      trial->remark = _ ("Each entry goes back to that same instruction.");
      return inspection.n_retries == inspection.n_entries ? KVS_SEVERITY_PROBLEM
                                                          : KVS_SEVERITY_NONE;
    }
  if (class->ending)
    {
      trial->remark = _ ("The instruction does not complete.");
      return KVS_SEVERITY_PROBLEM;
    }
  trial->remark = _ ("This kernel’s entries have no address, so the guest may also be running a "
                     "loop around that instruction.");
  return is_all_that_remains (trial) && kvs_signature_matches (&exceptions, trial->survey, class)
             ? KVS_SEVERITY_HINT
             : KVS_SEVERITY_NONE;
}

KvsSeverity
kvs_loop_waits_too_long (KvsTrial *trial)
{
  if (is_long (trial))
    return KVS_SEVERITY_PROBLEM;
  trial->remark = _ ("The trace is too short to tell whether the wait would have ended.");
  return is_most_of_trace (trial) && trial->count < KVS_MIN_COUNT ? KVS_SEVERITY_HINT
                                                                  : KVS_SEVERITY_NONE;
}

KvsSeverity
kvs_loop_spins_in_place (KvsTrial *trial)
{
  const gboolean is_in_kernel = get_first (trial).pc > G_MAXINT64;

  if (!is_long (trial) && !is_most_of_trace (trial))
    return KVS_SEVERITY_NONE;
  if (!is_in_kernel)
    return KVS_SEVERITY_PROBLEM;
  trial->remark = _ ("A kernel that may idle without exits, as under “-overcommit cpu-pm=on”, "
                     "looks the same.");
  return KVS_SEVERITY_HINT;
}
