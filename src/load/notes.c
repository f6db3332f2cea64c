/* Turns what loading found into notes. */

#include "load/loader.h"

#include <glib/gi18n.h>
#include <inttypes.h>

/* Rounding both ends of so few steps of the clock is an error of 10% or more. */
#define COARSE_STEPS 10

/* A halt that ends in an exit which is no halt shows that an entry and an exit are missing. */
static guint64
mark_doubtful (const KvsLoader *loader)
{
  const KvsTrace *trace = loader->trace;
  guint64 count = 0;

  for (guint i = 0; i < trace->n_lanes; i++)
    {
      const GArray *halts = g_array_index (loader->paired.lanes, KvsPairedLane, i).halts;
      KvsTrack *exits = &trace->lanes[i].tracks[KVS_REPORT_VMEXIT];

      for (guint j = 0; j < halts->len; j++)
        {
          guint32 index = g_array_index (halts, guint32, j);

          if (!trace->reasons[trace->classes[exits->classes[index]].reason].description.is_idle)
            kvs_track_add_flags (exits, index, KVS_SPAN_DOUBTFUL);
        }
      for (guint32 index = 0; index < exits->length; index++)
        count += (kvs_track_flags (exits, index) & KVS_SPAN_DOUBTFUL) != 0;
    }
  return count;
}

static void
note_losses (const KvsLoader *loader, gboolean is_damaged)
{
  const KvsRecording *recording = loader->trace->recording;
  guint64 n_dropped = loader->paired.n_dropped;

  if (recording->n_lost > 0)
    kvs_notes_add_plural (
        recording->notes, KVS_NOTE_WARNING, recording->n_lost,
        "At least %" PRIu64 " event was lost while recording. A larger buffer prevents that.",
        "At least %" PRIu64 " events were lost while recording. A larger buffer prevents that.",
        recording->n_lost);
  else if (recording->losses->len > 0 && !is_damaged)
    kvs_notes_add (recording->notes, KVS_NOTE_WARNING,
                   N_ ("Events were lost while recording. A larger buffer prevents that."));
  if (n_dropped > 0)
    kvs_notes_add_plural (
        recording->notes, KVS_NOTE_WARNING, n_dropped,
        "%" PRIu64 " exit crosses missing events. It is counted as unpaired, and not timed.",
        "%" PRIu64 " exits cross missing events. They are counted as unpaired, and not timed.",
        n_dropped);
}

static void
note_gaps (const KvsLoader *loader, gboolean is_damaged)
{
  KvsTrace *trace = loader->trace;
  const KvsRecording *recording = trace->recording;
  gboolean is_short = recording->n_expected > recording->n_events;
  guint64 n_broken = loader->paired.n_broken, n_doubtful;

  trace->has_gaps =
      is_short || n_broken > 0 || (recording->n_lost > 0 && recording->losses->len == 0);
  if (!trace->has_gaps || trace->n_exits == 0)
    return;
  if (is_short && !is_damaged)
    kvs_notes_add (
        recording->notes, KVS_NOTE_WARNING,
        N_ ("The kernel counted %" PRIu64 " events, but the file holds only %" PRIu64 "."),
        recording->n_expected, recording->n_events);
  if (n_broken > 0)
    kvs_notes_add_plural (recording->notes, KVS_NOTE_WARNING, n_broken,
                          "Exits and entries fail to alternate in %" PRIu64 " place.",
                          "Exits and entries fail to alternate in %" PRIu64 " places.", n_broken);
  kvs_notes_add (recording->notes, KVS_NOTE_WARNING,
                 N_ ("Events seem to be missing in gaps that no loss marker shows, so the longest "
                     "exits may be false."));
  n_doubtful = mark_doubtful (loader);
  if (n_doubtful > 0)
    kvs_notes_add_plural (
        recording->notes, KVS_NOTE_WARNING, n_doubtful,
        "%" PRIu64 " exit is contradicted by other events, and marked as doubtful.",
        "%" PRIu64 " exits are contradicted by other events, and marked as doubtful.", n_doubtful);
}

static void
note_clock (const KvsTrace *trace)
{
  const KvsRecording *recording = trace->recording;
  guint64 n_short = 0, n_timed = 0;

  if (recording->in_ticks && recording->time_resolution > 0)
    kvs_notes_add (recording->notes, KVS_NOTE_INFO,
                   N_ ("The clock counts ticks of an unknown frequency, so times are in ticks. "
                       "--tsc-khz converts them."));
  if (recording->time_resolution <= 1)
    return;
  for (guint i = 0; i < trace->n_lanes; i++)
    {
      const KvsTrack *exits = &trace->lanes[i].tracks[KVS_REPORT_VMEXIT];

      for (guint32 index = 0; index < exits->length; index++)
        if (trace->classes[exits->classes[index]].state == KVS_STATE_TIMED)
          {
            n_timed++;
            n_short += kvs_track_duration (exits, index) <
                       (guint64) COARSE_STEPS * recording->time_resolution;
          }
    }
  if (n_short * 100 > n_timed)
    kvs_notes_add (recording->notes, KVS_NOTE_WARNING,
                   N_ ("Times in microseconds are too coarse for %" PRIu64 " of the %" PRIu64
                       " exits: counts are right, but short durations are not. Open the recording "
                       "itself, or print it with “trace-cmd report -t” or “perf script --ns”."),
                   n_short, n_timed);
}

static void
note_formats (const KvsLoader *loader)
{
  const KvsRecording *recording = loader->trace->recording;
  const KvsArch *arch = loader->trace->arch;
  guint64 n_malformed = kvs_index_get_n_malformed (loader->index);

  for (guint i = 0; i < recording->schema->formats->len; i++)
    {
      const KvsFormat *format = recording->schema->formats->pdata[i];
      gboolean is_needed = FALSE;

      if (recording->event_counts[format->id] == 0 || loader->rules->by_type[format->id])
        continue;
      for (gsize j = 0; arch && j < arch->n_probes; j++)
        is_needed |= g_str_equal (format->name, arch->probes[j].event);
      if (format->state == KVS_FORMAT_BROKEN)
        kvs_notes_add (recording->notes, KVS_NOTE_DAMAGE,
                       N_ ("The format of %s is damaged, so its events are left out."),
                       format->name);
      else if (is_needed && format->source)
        kvs_notes_add (
            recording->notes, KVS_NOTE_DAMAGE,
            N_ ("The format of %s lacks a field that kvmscope needs, so its events are left out."),
            format->name);
    }
  if (n_malformed > 0)
    kvs_notes_add_plural (recording->notes, KVS_NOTE_DAMAGE, n_malformed,
                          "%" PRIu64 " event is damaged: it is shorter than its format.",
                          "%" PRIu64 " events are damaged: they are shorter than their format.",
                          n_malformed);
}

static void
note_lanes (const KvsLoader *loader)
{
  const KvsTrace *trace = loader->trace;
  KvsNotes *notes = trace->recording->notes;
  guint64 n_too_long = loader->paired.n_too_long;

  if (trace->n_exits > 0 && !trace->has_entries && trace->recording->time_resolution > 0)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("The trace has exits but no entries, so exits are counted and not timed. "
                       "Record with “trace-cmd record %s”."),
                   KVS_RECORD_EVENTS);
  /* The last switch of each thread may have no return. */
  if (loader->paired.n_departures > 2 * loader->paired.n_returns + trace->n_lanes)
    kvs_notes_add (
        notes, KVS_NOTE_WARNING,
        N_ ("The trace shows vCPUs leaving their CPU but mostly not returning, so time off the CPU "
            "is overstated. Record the scheduler on the whole host, not for one process."));
  if (loader->n_doubled_threads > 0)
    kvs_notes_add (
        notes, KVS_NOTE_INFO,
        N_ ("Several buffers recorded the same exits. For each vCPU, the fullest buffer is used."));
  if (n_too_long > 0)
    kvs_notes_add_plural (
        notes, KVS_NOTE_WARNING, n_too_long,
        "%" PRIu64 " exit is longer than the limit of 39 hours, and counted as unpaired.",
        "%" PRIu64 " exits are longer than the limit of 39 hours, and counted as unpaired.",
        n_too_long);
}

void
kvs_loader_add_notes (KvsLoader *loader)
{
  gboolean is_damaged;

  note_formats (loader);
  is_damaged = kvs_notes_have_damage (loader->trace->recording->notes);
  note_losses (loader, is_damaged);
  note_gaps (loader, is_damaged);
  note_clock (loader->trace);
  note_lanes (loader);
}
