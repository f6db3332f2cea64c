#include "query/histogram.h"

#include "query/bins.h"
#include "query/matcher.h"

#include <glib/gi18n.h>

guint64
kvs_histogram_bin_start (guint bin)
{
  return kvs_bin_get_start (bin, KVS_HISTOGRAM_BITS);
}

gboolean
kvs_query_histogram (const KvsQuery *query, KvsHistogram *histogram, KvsJob *job, GError **error)
{
  const KvsTrace *trace = query->trace;
  g_auto (KvsMatcher) matcher = { 0 };

  *histogram = (KvsHistogram){ 0 };
  if (!kvs_query_check (query, error))
    return FALSE;
  kvs_matcher_init (&matcher, query);
  for (guint i = 0; i < trace->n_lanes; i++)
    {
      const KvsTrack *track = &trace->lanes[i].tracks[query->report];
      KvsIndexRange range = kvs_query_get_range (query, i, track);

      if (!kvs_job_check (job, error))
        return FALSE;
      for (guint32 index = range.first; index < range.end; index++)
        if (kvs_matcher_accepts_span (&matcher, &trace->lanes[i], track, index) &&
            trace->classes[track->classes[index]].state == KVS_STATE_TIMED)
          histogram->counts[kvs_bin_for_duration (kvs_track_duration (track, index),
                                                  KVS_HISTOGRAM_BITS)]++;
    }
  for (guint bin = 0; bin < KVS_HISTOGRAM_BINS; bin++)
    if (histogram->counts[bin] > 0)
      {
        histogram->first_bin = histogram->end_bin ? histogram->first_bin : bin;
        histogram->end_bin = bin + 1;
      }
  return TRUE;
}

KvsTable *
kvs_histogram_to_table (const KvsHistogram *histogram, gboolean in_ticks)
{
  static const KvsColumn columns[] = {
    { "from_ns", N_ ("From"), KVS_COLUMN_DURATION },
    { "to_ns", N_ ("Below"), KVS_COLUMN_DURATION },
    { "samples", N_ ("Samples"), KVS_COLUMN_COUNT },
    /* xgettext:no-c-format */
    { "samples_pct", N_ ("Samples%"), KVS_COLUMN_PERCENT },
  };
  KvsTable *table = kvs_table_new (columns, G_N_ELEMENTS (columns), in_ticks, 0);
  guint64 count = 0;

  for (guint bin = histogram->first_bin; bin < histogram->end_bin; bin++)
    count += histogram->counts[bin];
  for (guint bin = histogram->first_bin; bin < histogram->end_bin; bin++)
    {
      kvs_table_add_row (table);
      kvs_table_put_integer (table, (gint64) kvs_histogram_bin_start (bin));
      kvs_table_put_integer (table, (gint64) kvs_histogram_bin_start (bin + 1));
      kvs_table_put_integer (table, (gint64) histogram->counts[bin]);
      kvs_table_put_real (table, 100.0 * (double) histogram->counts[bin] / (double) count);
    }
  return table;
}
