/* Turns what loading found doubtful into notes. */

#include "load/loader-private.h"
#include "model/requirements.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

/* No cycle counter is slower or faster than this. */
#define MIN_KHZ 1e3
#define MAX_KHZ 1e7
#define KHZ_PER_TICK_PER_NS 1e6

typedef struct
{
  const KvsLoader *loader;
  const KvsRecording *recording;
  const KvsPairingCounts *counts;
  KvsTraceInfo *info;
  KvsNotes *notes;
} Review;

static void
note_losses (const Review *review, gboolean is_damaged)
{
  const KvsRecording *recording = review->recording;
  const guint64 n_dropped = review->counts->n_dropped;

  if (recording->n_lost > 0)
    kvs_notes_add_plural (
        review->notes, KVS_NOTE_WARNING, recording->n_lost,
        "At least %" PRIu64 " event was lost while recording. A larger buffer prevents that.",
        "At least %" PRIu64 " events were lost while recording. A larger buffer prevents that.",
        recording->n_lost);
  else if (recording->losses->len > 0 && !is_damaged && !recording->has_only_text_gaps)
    kvs_notes_add (review->notes, KVS_NOTE_WARNING,
                   N_ ("Events were lost while recording. A larger buffer prevents that."));
  if (n_dropped > 0)
    kvs_notes_add_plural (
        review->notes, KVS_NOTE_WARNING, n_dropped,
        "%" PRIu64 " exit crosses missing events. It is counted as unpaired, and not timed.",
        "%" PRIu64 " exits cross missing events. They are counted as unpaired, and not timed.",
        n_dropped);
}

static void
note_gaps (const Review *review, gboolean is_damaged)
{
  const KvsRecording *recording = review->recording;
  const KvsPairingCounts *counts = review->counts;
  const gboolean is_short = recording->n_expected > recording->n_events;

  review->info->has_gaps = is_short || counts->n_broken > 0 || counts->n_jumps > 0 ||
                           (recording->n_lost > 0 && recording->losses->len == 0);
  if (!review->info->has_gaps || review->info->n_exits == 0)
    return;
  if (is_short && !is_damaged)
    kvs_notes_add (
        review->notes, KVS_NOTE_WARNING,
        N_ ("The kernel counted %" PRIu64 " events, but the file holds only %" PRIu64 "."),
        recording->n_expected, recording->n_events);
  if (counts->n_broken > 0)
    kvs_notes_add_plural (review->notes, KVS_NOTE_WARNING, counts->n_broken,
                          "Exits and entries fail to alternate in %" PRIu64 " place.",
                          "Exits and entries fail to alternate in %" PRIu64 " places.",
                          counts->n_broken);
  kvs_notes_add (review->notes, KVS_NOTE_WARNING,
                 N_ ("Events seem to be missing in gaps that no loss marker shows, so the longest "
                     "exits may be false."));
  if (counts->n_contradicted > 0)
    kvs_notes_add_plural (
        review->notes, KVS_NOTE_WARNING, counts->n_contradicted,
        "%" PRIu64 " exit is contradicted by other events, and marked as doubtful.",
        "%" PRIu64 " exits are contradicted by other events, and marked as doubtful.",
        counts->n_contradicted);
}

/* A halt's exit encloses what kvm_vcpu_wakeup measures, so the least ratio is the nearest. */
static void
note_ticks (const Review *review)
{
  const double khz = review->counts->clock_ratio * KHZ_PER_TICK_PER_NS;

  if (khz < MIN_KHZ || khz > MAX_KHZ || g_strcmp0 (review->recording->clock, "counter") == 0)
    {
      kvs_notes_add (review->notes, KVS_NOTE_INFO,
                     N_ ("The clock counts ticks of an unknown frequency, so times are in ticks. "
                         "--tsc-khz converts them."));
      return;
    }
  review->info->estimated_khz = (guint64) llround (khz);
  kvs_notes_add (review->notes, KVS_NOTE_INFO,
                 N_ ("The clock counts ticks, so times are in ticks. By the lengths of its halts, "
                     "--tsc-khz %" PRIu64 " converts them."),
                 review->info->estimated_khz);
}

static void
note_clock (const Review *review)
{
  const KvsRecording *recording = review->recording;
  const KvsPairingCounts *counts = review->counts;

  if (recording->in_ticks && recording->time_resolution > 0)
    note_ticks (review);
  if (recording->time_resolution > 1 && counts->n_coarse * 100 > counts->n_timed)
    kvs_notes_add (review->notes, KVS_NOTE_WARNING,
                   N_ ("Times in microseconds are too coarse for %" PRIu64 " of the %" PRIu64
                       " exits: counts are right, but short durations are not. Open the recording "
                       "itself, or print it with “trace-cmd report -t” or “perf script --ns”."),
                   counts->n_coarse, counts->n_timed);
}

/* Whether a report or a part needs the event, and none of its probes fits its format. Operands and
 * the like are only extras. */
static gboolean
lacks_a_field (const KvsBindings *bindings, const KvsFormat *format)
{
  gboolean is_needed = FALSE;

  for (gsize i = 0; bindings->arch && !bindings->is_guest && i < bindings->arch->n_probes; i++)
    {
      const KvsProbe *probe = &bindings->arch->probes[i];

      if (probe->role > KVS_ROLE_VCPU_HINT || !g_str_equal (format->name, probe->event))
        continue;
      if (kvs_bindings_is_recorded (bindings, probe))
        return FALSE;
      is_needed = TRUE;
    }
  return is_needed && format->source;
}

static void
note_formats (const Review *review)
{
  const KvsRecording *recording = review->recording;
  const guint64 n_malformed = kvs_tokenizer_count_malformed (review->loader->tokenizer);

  for (guint i = 0; i < recording->schema->formats->len; i++)
    {
      const KvsFormat *format = recording->schema->formats->pdata[i];

      if (recording->event_counts[format->id] == 0)
        continue;
      if (format->state == KVS_FORMAT_BROKEN)
        kvs_notes_add (review->notes, KVS_NOTE_DAMAGE,
                       N_ ("The format of %s is damaged, so its events are left out."),
                       format->name);
      else if (lacks_a_field (review->loader->bindings, format))
        kvs_notes_add (
            review->notes, KVS_NOTE_DAMAGE,
            N_ ("The format of %s lacks a field that kvmscope needs, so its events are left out."),
            format->name);
    }
  if (n_malformed > 0)
    kvs_notes_add_plural (review->notes, KVS_NOTE_DAMAGE, n_malformed,
                          "%" PRIu64 " event is damaged: it is shorter than its format.",
                          "%" PRIu64 " events are damaged: they are shorter than their format.",
                          n_malformed);
}

static void
note_missing_entries (const Review *review, const KvsTrace *trace)
{
  g_autofree char *command = NULL;

  if (review->info->n_exits == 0 || review->info->has_entries ||
      review->recording->time_resolution == 0 || review->recording->is_sampled)
    return;
  command = kvs_trace_make_record_command (trace, KVS_PART_KVM, KVS_PART_KVM + 1);
  if (command)
    kvs_notes_add (review->notes, KVS_NOTE_WARNING,
                   N_ ("The trace has exits but no entries, so exits are counted and not timed. "
                       "Record with these as well: “%s”."),
                   command);
}

static void
note_threads (const Review *review)
{
  const KvsPairingCounts *counts = review->counts;

  /* The last switch of each thread may have no return. */
  if (counts->n_departures > 2 * counts->n_returns + counts->n_lanes)
    kvs_notes_add (
        review->notes, KVS_NOTE_WARNING,
        N_ ("The trace shows vCPUs leaving their CPU but mostly not returning, so time off the CPU "
            "is overstated. Record the scheduler on the whole host, not for one process."));
  if (counts->n_doubled_threads > 0)
    kvs_notes_add (
        review->notes, KVS_NOTE_INFO,
        N_ ("Several buffers recorded the same exits. For each vCPU, the fullest buffer is used."));
  if (counts->n_too_long > 0)
    kvs_notes_add_plural (
        review->notes, KVS_NOTE_WARNING, counts->n_too_long,
        "%" PRIu64 " exit is longer than the limit of 39 hours, and counted as unpaired.",
        "%" PRIu64 " exits are longer than the limit of 39 hours, and counted as unpaired.",
        counts->n_too_long);
}

void
kvs_loader_add_notes (const KvsLoader *loader, const KvsPairingCounts *counts, KvsTrace *trace)
{
  const Review review = {
    .loader = loader,
    .recording = loader->recording,
    .counts = counts,
    .info = kvs_trace_edit_info (trace),
    .notes = kvs_trace_edit_notes (trace),
  };
  gboolean is_damaged;

  note_formats (&review);
  is_damaged = kvs_notes_have_damage (review.notes);
  note_losses (&review, is_damaged);
  note_gaps (&review, is_damaged);
  if (loader->bindings->is_guest)
    return;
  note_clock (&review);
  note_missing_entries (&review, trace);
  note_threads (&review);
}
