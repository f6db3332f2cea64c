#include "input/census.h"

#include "base/limits.h"

/* Consecutive events of one CPU within a segment, or a loss marker. */
typedef struct
{
  gint64 first_time;
  gint64 last_time;
  guint segment;
  guint position;
  gint32 cpu;
  guint16 buffer;
  guint16 is_loss;
} Stretch;

struct _KvsCensus
{
  guint64 counts[KVS_N_EVENT_TYPES];
  guint latest_stretch[KVS_MAX_CPUS + 1]; /* by CPU + 1; index + 1 */
  GArray *stretches;
  guint64 n_lost;
  gboolean has_loss;
};

KvsCensus *
kvs_census_new (void)
{
  KvsCensus *census = g_new0 (KvsCensus, 1);

  census->stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  return census;
}

void
kvs_census_free (KvsCensus *census)
{
  g_array_unref (census->stretches);
  g_free (census);
}

static void
add_stretch (KvsCensus *census, const KvsBatch *batch, const KvsRecord *record)
{
  Stretch stretch = { record->time,
                      record->time,
                      batch->segment,
                      record - batch->records,
                      record->cpu,
                      batch->buffer,
                      record->type == KVS_RECORD_LOST };

  g_array_append_val (census->stretches, stretch);
}

void
kvs_census_add (KvsCensus *census, const KvsBatch *batch, KvsSegment *segment)
{
  const KvsRecord *end = batch->records + batch->n_records;
  guint n_closed = census->stretches->len;
  gint64 first_time = KVS_MAX_TIME, last_time = -KVS_MAX_TIME;
  guint n_events = batch->n_records;

  for (const KvsRecord *record = batch->records; record < end;)
    {
      guint *latest = &census->latest_stretch[record->cpu + 1];
      gint32 cpu = record->cpu;

      if (!kvs_record_is_event (record))
        {
          if (record->type == KVS_RECORD_LOST)
            {
              add_stretch (census, batch, record);
              n_closed = census->stretches->len;
              census->n_lost += record->size;
              census->has_loss = TRUE;
            }
          record++;
          n_events--;
          continue;
        }
      if (*latest <= n_closed)
        {
          add_stretch (census, batch, record);
          *latest = census->stretches->len;
        }
      /* While times rise, the first is the least and the last the greatest. */
      first_time = MIN (first_time, record->time);
      for (gint64 time = record->time; record < end && record->cpu == cpu && record->time >= time &&
                                       kvs_record_is_event (record);
           time = record++->time)
        census->counts[record->type]++;
      last_time = MAX (last_time, record[-1].time);
      g_array_index (census->stretches, Stretch, *latest - 1).last_time = record[-1].time;
    }
  segment->n_events = n_events;
  segment->first_time = n_events ? first_time : 0;
  segment->last_time = n_events ? last_time : 0;
}

static int
compare_stretches (gconstpointer a, gconstpointer b)
{
  const Stretch *left = a, *right = b;

  if (left->buffer != right->buffer)
    return left->buffer - right->buffer;
  if (left->segment != right->segment)
    return left->segment < right->segment ? -1 : 1;
  return (left->position > right->position) - (left->position < right->position);
}

static int
compare_losses (gconstpointer a, gconstpointer b)
{
  const KvsLoss *left = a, *right = b;

  if (left->cpu != right->cpu)
    return left->cpu - right->cpu;
  return (left->start > right->start) - (left->start < right->start);
}

typedef struct
{
  gint64 last_time;
  guint general_losses_seen;
  gboolean is_seen;
  gboolean is_lost;
} CpuState;

static void
close_window (CpuState *state, guint general_losses, KvsLoss loss, GArray *losses)
{
  if (state->is_lost || state->general_losses_seen != general_losses)
    {
      loss.start = state->is_seen ? MIN (state->last_time, loss.end) : -KVS_MAX_TIME;
      g_array_append_val (losses, loss);
    }
  state->is_lost = FALSE;
  state->general_losses_seen = general_losses;
}

/* Goes through the stretches of one buffer, and returns the first of the next. */
static const Stretch *
find_windows (const Stretch *stretch, const Stretch *end, GArray *losses)
{
  g_autofree CpuState *states = g_new0 (CpuState, KVS_MAX_CPUS + 1);
  guint buffer = stretch->buffer;
  guint general_losses = 0; /* markers that name no CPU */

  for (; stretch < end && stretch->buffer == buffer; stretch++)
    {
      CpuState *state = &states[stretch->cpu + 1];

      if (stretch->is_loss && stretch->cpu == KVS_UNKNOWN)
        general_losses++;
      else if (stretch->is_loss)
        state->is_lost = TRUE;
      else
        {
          close_window (state, general_losses,
                        (KvsLoss){ 0, stretch->first_time, stretch->cpu, buffer }, losses);
          state->last_time = stretch->last_time;
          state->is_seen = TRUE;
        }
    }
  for (gint32 cpu = KVS_UNKNOWN; cpu < KVS_MAX_CPUS; cpu++)
    if (states[cpu + 1].is_seen || states[cpu + 1].is_lost)
      close_window (&states[cpu + 1], general_losses, (KvsLoss){ 0, KVS_MAX_TIME, cpu, buffer },
                    losses);
  return stretch;
}

void
kvs_census_finish (KvsCensus *const *censuses, guint n_censuses, KvsRecording *recording)
{
  g_autoptr (GArray) stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  gboolean has_loss = FALSE;
  const Stretch *stretch, *end;

  for (guint i = 0; i < n_censuses; i++)
    {
      const KvsCensus *census = censuses[i];

      for (guint type = 0; type < KVS_N_EVENT_TYPES; type++)
        if (census->counts[type])
          {
            recording->event_counts[type] += census->counts[type];
            recording->n_events += census->counts[type];
          }
      for (guint cpu = recording->n_cpus; cpu < KVS_MAX_CPUS; cpu++)
        if (census->latest_stretch[cpu + 1])
          recording->n_cpus = cpu + 1;
      recording->n_lost += census->n_lost;
      has_loss |= census->has_loss;
    }
  if (!has_loss)
    return;

  for (guint i = 0; i < n_censuses; i++)
    g_array_append_vals (stretches, censuses[i]->stretches->data, censuses[i]->stretches->len);
  g_array_sort (stretches, compare_stretches);
  stretch = &g_array_index (stretches, Stretch, 0);
  for (end = stretch + stretches->len; stretch < end;)
    stretch = find_windows (stretch, end, recording->losses);
  g_array_sort (recording->losses, compare_losses);
}
