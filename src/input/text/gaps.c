#include "input/text/gaps.h"

#include "base/limits.h"

struct _KvsTextGaps
{
  KvsRecording *recording;
  guint64 run;                          /* the number of the current run */
  guint64 marked_runs[KVS_MAX_BUFFERS]; /* by buffer, the last run that has its marker */
  gboolean is_in_run[KVS_MAX_CPUS + 1]; /* by CPU + 1 */
  GArray *cpus;                         /* The CPUs in the current run, as gint32. */
  gint64 run_end;
  gint64 latest_end; /* of the runs before */
};

KvsTextGaps *
kvs_text_gaps_new (KvsRecording *recording)
{
  KvsTextGaps *gaps = g_new0 (KvsTextGaps, 1);

  gaps->recording = recording;
  gaps->cpus = g_array_new (FALSE, FALSE, sizeof (gint32));
  return gaps;
}

void
kvs_text_gaps_free (KvsTextGaps *gaps)
{
  g_array_unref (gaps->cpus);
  g_free (gaps);
}

/* A marker separates a run from the next one in the text. But events are paired in the order of
 * time, so a run that ends earlier than one above it needs a loss at its end too. */
void
kvs_text_gaps_end_run (KvsTextGaps *gaps)
{
  for (guint i = 0; i < gaps->cpus->len; i++)
    {
      KvsLoss loss = { .start = gaps->run_end,
                       .end = gaps->run_end + 1,
                       .cpu = g_array_index (gaps->cpus, gint32, i) };

      if (gaps->run_end < gaps->latest_end)
        g_array_append_val (gaps->recording->losses, loss);
      gaps->is_in_run[loss.cpu + 1] = FALSE;
    }
  g_array_set_size (gaps->cpus, 0);
  gaps->latest_end = MAX (gaps->latest_end, gaps->run_end);
  gaps->run_end = 0;
  gaps->run++;
}

void
kvs_text_gaps_add_record (KvsTextGaps *gaps, const KvsRecord *record)
{
  if (!kvs_record_is_event (record))
    return;
  gaps->run_end = MAX (gaps->run_end, record->time);
  if (!gaps->is_in_run[record->cpu + 1])
    g_array_append_val (gaps->cpus, record->cpu);
  gaps->is_in_run[record->cpu + 1] = TRUE;
}

gboolean
kvs_text_gaps_take_marker (KvsTextGaps *gaps, guint buffer)
{
  if (buffer >= KVS_MAX_BUFFERS || gaps->marked_runs[buffer] == gaps->run)
    return FALSE;
  gaps->marked_runs[buffer] = gaps->run;
  return TRUE;
}
