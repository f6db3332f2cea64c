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
  /* These two grow with the highest type and CPU seen, so that a small trace costs little. */
  GArray *counts;           /* guint64, by format id */
  GArray *latest_stretches; /* guint, by CPU + 1: the stretch's index + 1 */
  guint64 n_samples;
  GArray *stretches;
  guint64 n_lost;
  gboolean has_loss;
};

KvsCensus *
kvs_census_new (void)
{
  KvsCensus *census = g_new0 (KvsCensus, 1);

  census->counts = g_array_new (FALSE, TRUE, sizeof (guint64));
  census->latest_stretches = g_array_new (FALSE, TRUE, sizeof (guint));
  census->stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  return census;
}

void
kvs_census_free (KvsCensus *census)
{
  g_array_unref (census->counts);
  g_array_unref (census->latest_stretches);
  g_array_unref (census->stretches);
  g_free (census);
}

static void
add_stretch (KvsCensus *census, const KvsBatch *batch, const KvsRecord *record)
{
  Stretch stretch = { .first_time = record->time,
                      .last_time = record->time,
                      .segment = batch->segment,
                      .position = record - batch->records,
                      .cpu = record->cpu,
                      .buffer = batch->buffer,
                      .is_loss = record->type == KVS_RECORD_LOST };

  g_array_append_val (census->stretches, stretch);
}

/* Counts the event at @first, and those after it that have its CPU and do not go back in time. It
 * may stop earlier. Returns the first that it did not count. */
static inline const KvsRecord *
count_events (KvsCensus *census, const KvsRecord *first, const KvsRecord *end)
{
  const gint32 cpu = first->cpu;
  const KvsRecord *record = first;
  guint64 *counts;
  guint n_types;

  if (first->type == KVS_RECORD_SAMPLE)
    {
      census->n_samples++;
      return first + 1;
    }
  if (first->type >= census->counts->len)
    g_array_set_size (census->counts, first->type + 1);
  counts = &g_array_index (census->counts, guint64, 0);
  n_types = census->counts->len;
  for (gint64 time = first->time;
       record < end && record->cpu == cpu && record->time >= time && record->type < n_types;
       time = record++->time)
    counts[record->type]++;
  return record;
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
      guint *latest;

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
      if ((guint) (record->cpu + 1) >= census->latest_stretches->len)
        g_array_set_size (census->latest_stretches, record->cpu + 2);
      latest = &g_array_index (census->latest_stretches, guint, record->cpu + 1);
      if (*latest <= n_closed)
        {
          add_stretch (census, batch, record);
          *latest = census->stretches->len;
        }
      /* While times rise, the first is the least and the last the greatest. */
      first_time = MIN (first_time, record->time);
      record = count_events (census, record, end);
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
find_windows (const Stretch *stretch, const Stretch *end, gint32 n_cpus, GArray *losses)
{
  g_autofree CpuState *states = g_new0 (CpuState, n_cpus + 1);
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
          close_window (
              state, general_losses,
              (KvsLoss){ .end = stretch->first_time, .cpu = stretch->cpu, .buffer = buffer },
              losses);
          state->last_time = stretch->last_time;
          state->is_seen = TRUE;
        }
    }
  for (gint32 cpu = KVS_UNKNOWN; cpu < n_cpus; cpu++)
    if (states[cpu + 1].is_seen || states[cpu + 1].is_lost)
      close_window (&states[cpu + 1], general_losses,
                    (KvsLoss){ .end = KVS_MAX_TIME, .cpu = cpu, .buffer = buffer }, losses);
  return stretch;
}

guint64
kvs_census_finish (KvsCensus *const *censuses, guint n_censuses, KvsRecording *recording)
{
  g_autoptr (GArray) stretches = g_array_new (FALSE, FALSE, sizeof (Stretch));
  gboolean has_loss = FALSE;
  guint64 n_formatless = 0;
  gint32 n_cpus = 0;
  const Stretch *stretch, *end;

  for (guint i = 0; i < n_censuses; i++)
    {
      const KvsCensus *census = censuses[i];

      for (guint type = 0; type < census->counts->len; type++)
        {
          guint64 count = g_array_index (census->counts, guint64, type);

          if (count == 0)
            continue;
          recording->event_counts[type] += count;
          recording->n_events += count;
          n_formatless += kvs_schema_get (recording->schema, type) ? 0 : count;
        }
      if (census->n_samples > 0)
        recording->event_counts[KVS_RECORD_SAMPLE] += census->n_samples;
      recording->n_events += census->n_samples;
      if (census->latest_stretches->len > recording->n_cpus + 1)
        recording->n_cpus = census->latest_stretches->len - 1;
      recording->n_lost += census->n_lost;
      has_loss |= census->has_loss;
    }
  if (!has_loss)
    return n_formatless;

  for (guint i = 0; i < n_censuses; i++)
    g_array_append_vals (stretches, censuses[i]->stretches->data, censuses[i]->stretches->len);
  g_array_sort (stretches, compare_stretches);
  for (guint i = 0; i < stretches->len; i++)
    n_cpus = MAX (n_cpus, g_array_index (stretches, Stretch, i).cpu + 1);
  stretch = &g_array_index (stretches, Stretch, 0);
  for (end = stretch + stretches->len; stretch < end;)
    stretch = find_windows (stretch, end, n_cpus, recording->losses);
  g_array_sort (recording->losses, compare_losses);
  return n_formatless;
}
