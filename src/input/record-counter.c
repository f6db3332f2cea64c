#include "input/record-counter.h"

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
} CpuRun;

struct _KvsRecordCounter
{
  /* These two grow with the highest type and CPU seen, so that a small trace costs little. */
  GArray *counts;      /* guint64, by format id */
  GArray *latest_runs; /* guint, by CPU + 1: the run's index + 1 */
  guint64 n_samples;
  GArray *runs;
  guint64 n_lost;
  gboolean has_loss;
};

KvsRecordCounter *
kvs_record_counter_new (void)
{
  KvsRecordCounter *counter = g_new0 (KvsRecordCounter, 1);

  counter->counts = g_array_new (FALSE, TRUE, sizeof (guint64));
  counter->latest_runs = g_array_new (FALSE, TRUE, sizeof (guint));
  counter->runs = g_array_new (FALSE, FALSE, sizeof (CpuRun));
  return counter;
}

void
kvs_record_counter_free (KvsRecordCounter *counter)
{
  g_array_unref (counter->counts);
  g_array_unref (counter->latest_runs);
  g_array_unref (counter->runs);
  g_free (counter);
}

static void
add_run (KvsRecordCounter *counter, const KvsBatch *batch, const KvsRecord *record)
{
  CpuRun run = { .first_time = record->time,
                 .last_time = record->time,
                 .segment = batch->segment,
                 .position = record - batch->records,
                 .cpu = record->cpu,
                 .buffer = batch->buffer,
                 .is_loss = record->type == KVS_RECORD_LOST };

  g_array_append_val (counter->runs, run);
}

/* Counts the event at @first, and those after it that have its CPU and do not go back in time. It
 * may stop earlier. Returns the first that it did not count. */
static inline const KvsRecord *
count_events (KvsRecordCounter *counter, const KvsRecord *first, const KvsRecord *end)
{
  const gint32 cpu = first->cpu;
  const KvsRecord *record = first;
  guint64 *counts;
  guint n_types;

  if (first->type == KVS_RECORD_SAMPLE)
    {
      counter->n_samples++;
      return first + 1;
    }
  if (first->type >= counter->counts->len)
    g_array_set_size (counter->counts, first->type + 1);
  counts = &g_array_index (counter->counts, guint64, 0);
  n_types = counter->counts->len;
  for (gint64 time = first->time;
       record < end && record->cpu == cpu && record->time >= time && record->type < n_types;
       time = record++->time)
    counts[record->type]++;
  return record;
}

void
kvs_record_counter_add (KvsRecordCounter *counter, const KvsBatch *batch, KvsSegment *segment)
{
  const KvsRecord *end = batch->records + batch->n_records;
  guint n_closed = counter->runs->len;
  gint64 first_time = KVS_MAX_TIME, last_time = -KVS_MAX_TIME;
  guint n_events = batch->n_records;

  for (const KvsRecord *record = batch->records; record < end;)
    {
      guint *latest;

      if (!kvs_record_is_event (record))
        {
          if (record->type == KVS_RECORD_LOST)
            {
              add_run (counter, batch, record);
              n_closed = counter->runs->len;
              counter->n_lost += record->size;
              counter->has_loss = TRUE;
            }
          record++;
          n_events--;
          continue;
        }
      if ((guint) (record->cpu + 1) >= counter->latest_runs->len)
        g_array_set_size (counter->latest_runs, record->cpu + 2);
      latest = &g_array_index (counter->latest_runs, guint, record->cpu + 1);
      if (*latest <= n_closed)
        {
          add_run (counter, batch, record);
          *latest = counter->runs->len;
        }
      /* While times rise, the first is the least and the last the greatest. */
      first_time = MIN (first_time, record->time);
      record = count_events (counter, record, end);
      last_time = MAX (last_time, record[-1].time);
      g_array_index (counter->runs, CpuRun, *latest - 1).last_time = record[-1].time;
    }
  segment->n_events = n_events;
  segment->first_time = n_events ? first_time : 0;
  segment->last_time = n_events ? last_time : 0;
}

static int
compare_runs (gconstpointer a, gconstpointer b)
{
  const CpuRun *left = a, *right = b;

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

/* Adds the loss windows of one buffer to @losses. Returns the next buffer's first run. */
static const CpuRun *
find_windows (const CpuRun *run, const CpuRun *end, gint32 n_cpus, GArray *losses)
{
  g_autofree CpuState *states = g_new0 (CpuState, n_cpus + 1);
  guint buffer = run->buffer;
  guint general_losses = 0; /* markers that name no CPU */

  for (; run < end && run->buffer == buffer; run++)
    {
      CpuState *state = &states[run->cpu + 1];

      if (run->is_loss && run->cpu == KVS_UNKNOWN)
        general_losses++;
      else if (run->is_loss)
        state->is_lost = TRUE;
      else
        {
          close_window (state, general_losses,
                        (KvsLoss){ .end = run->first_time, .cpu = run->cpu, .buffer = buffer },
                        losses);
          state->last_time = run->last_time;
          state->is_seen = TRUE;
        }
    }
  for (gint32 cpu = KVS_UNKNOWN; cpu < n_cpus; cpu++)
    if (states[cpu + 1].is_seen || states[cpu + 1].is_lost)
      close_window (&states[cpu + 1], general_losses,
                    (KvsLoss){ .end = KVS_MAX_TIME, .cpu = cpu, .buffer = buffer }, losses);
  return run;
}

guint64
kvs_record_counter_finish (KvsRecordCounter *const *counters, guint n_counters,
                           KvsRecording *recording)
{
  g_autoptr (GArray) runs = g_array_new (FALSE, FALSE, sizeof (CpuRun));
  gboolean has_loss = FALSE;
  guint64 n_formatless = 0;
  gint32 n_cpus = 0;
  const CpuRun *run, *end;

  for (guint i = 0; i < n_counters; i++)
    {
      const KvsRecordCounter *counter = counters[i];

      for (guint type = 0; type < counter->counts->len; type++)
        {
          guint64 count = g_array_index (counter->counts, guint64, type);

          if (count == 0)
            continue;
          recording->event_counts[type] += count;
          recording->n_events += count;
          n_formatless += kvs_schema_get (recording->schema, type) ? 0 : count;
        }
      if (counter->n_samples > 0)
        recording->event_counts[KVS_RECORD_SAMPLE] += counter->n_samples;
      recording->n_events += counter->n_samples;
      if (counter->latest_runs->len > recording->n_cpus + 1)
        recording->n_cpus = counter->latest_runs->len - 1;
      recording->n_lost += counter->n_lost;
      has_loss |= counter->has_loss;
    }
  if (!has_loss)
    return n_formatless;

  for (guint i = 0; i < n_counters; i++)
    g_array_append_vals (runs, counters[i]->runs->data, counters[i]->runs->len);
  g_array_sort (runs, compare_runs);
  for (guint i = 0; i < runs->len; i++)
    n_cpus = MAX (n_cpus, g_array_index (runs, CpuRun, i).cpu + 1);
  run = &g_array_index (runs, CpuRun, 0);
  for (end = run + runs->len; run < end;)
    run = find_windows (run, end, n_cpus, recording->losses);
  g_array_sort (recording->losses, compare_losses);
  return n_formatless;
}
