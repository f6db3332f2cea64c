#include "query/histogram.h"

#include "query/bins.h"
#include "query/matcher.h"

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
  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    {
      const KvsTrack *track = kvs_trace_get_track (trace, owner, query->kind);
      KvsIndexRange range = kvs_query_find_spans (query, owner, query->kind);

      for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
        {
          if (!kvs_job_check (job, error))
            return FALSE;
          for (guint32 i = 0; i < block.count; i++)
            if (kvs_matcher_accepts_span (&matcher, owner, &block, i) &&
                matcher.classes[block.classes[i]].state != KVS_STATE_UNPAIRED)
              histogram->counts[kvs_bin_for_duration (kvs_block_get_duration (&block, i),
                                                      KVS_HISTOGRAM_BITS)]++;
        }
    }
  for (guint bin = 0; bin < KVS_HISTOGRAM_BINS; bin++)
    if (histogram->counts[bin] > 0)
      {
        histogram->first_bin = histogram->end_bin ? histogram->first_bin : bin;
        histogram->end_bin = bin + 1;
      }
  return TRUE;
}
