#include "load/guest-sync.h"

#include <glib/gi18n.h>
#include <inttypes.h>
#include <math.h>

/* On real hardware, a shift of 1 µs puts about 5% of the events outside. */
#define MIN_GOOD_SHARE 0.99

/* The exit at or before a time, with what follows it up to the next. */
typedef struct
{
  gint32 cpu;
  KvsRange range;
  KvsSpan exit;
} Stretch;

static Stretch
find_stretch (const KvsTrace *host, guint owner, const KvsRecord *record)
{
  const KvsTrack *exits = owner == KVS_NO_OWNER ? kvs_track_get_empty ()
                                                : kvs_trace_get_track (host, owner, KVS_KIND_EXITS);
  /* An event at the very time of an exit is still the guest's. */
  const guint32 next = kvs_track_search (exits, record->time);
  Stretch stretch = { .cpu = record->cpu,
                      .range = { .from = G_MININT64, .to = G_MAXINT64 },
                      .exit = { .end = G_MININT64, .gap_end = G_MININT64 } };

  if (next < kvs_track_get_length (exits))
    stretch.range.to = kvs_track_get_span (exits, next).start + 1;
  if (next > 0)
    {
      stretch.exit = kvs_track_get_span (exits, next - 1);
      stretch.range.from = stretch.exit.start + 1;
    }
  return stretch;
}

void
kvs_sync_quality_add_batch (KvsSyncQuality *quality, const KvsTrace *host, const GArray *owners,
                            const KvsBatch *batch)
{
  Stretch stretch = { 0 };

  for (const KvsRecord *record = batch->records; record < batch->records + batch->n_records;
       record++)
    {
      gboolean is_inside;

      if (!kvs_record_is_event (record))
        continue;
      if (record->cpu != stretch.cpu || record->time < stretch.range.from ||
          record->time >= stretch.range.to)
        stretch = find_stretch (host, kvs_guest_cpu_get_owner (owners, record->cpu), record);
      is_inside = (stretch.exit.flags & KVS_SPAN_THEN_GUEST) && record->time >= stretch.exit.end &&
                  record->time <= stretch.exit.gap_end;
      quality->n_inside += is_inside;
      quality->n_covered += is_inside || record->time < stretch.exit.end;
    }
}

double
kvs_sync_quality_get_share (const KvsSyncQuality *quality)
{
  return (double) quality->n_inside / (double) MAX (quality->n_covered, 1);
}

void
kvs_sync_quality_add_note (const KvsWorkspaceGuest *guest, KvsNotes *notes)
{
  const double share = kvs_sync_quality_get_share (&guest->sync);
  /* Rounding down keeps 100% for the case in which no event is outside. */
  const double percent = floor (share * 1000) / 10;

  if (guest->sync.n_covered == 0)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("No event of the guest %s lies within the loaded exits of its vCPUs. The "
                       "traces cover different times, or the guest’s offset is wrong."),
                   guest->name);
  else if (share < MIN_GOOD_SHARE)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("The guest %s is poorly synchronised: only %.1f%% of %" PRIu64 " events lie "
                       "between an entry and an exit. Exits may be charged to the wrong task."),
                   guest->name, percent, guest->sync.n_covered);
  else
    kvs_notes_add (notes, KVS_NOTE_INFO,
                   N_ ("The guest %s is well synchronised: %.1f%% of %" PRIu64 " events lie "
                       "between an entry and an exit."),
                   guest->name, percent, guest->sync.n_covered);
  if (kvs_trace_get_recording (guest->trace)->host.is_scaled)
    kvs_notes_add (notes, KVS_NOTE_WARNING,
                   N_ ("The guest %s has a scaled TSC, for which trace-cmd stores wrong shifts."),
                   guest->name);
}
