#pragma once

#include "query/query.h"

/* Four bins to each doubling of the duration. */
#define KVS_HISTOGRAM_BITS 2
#define KVS_HISTOGRAM_BINS (KVS_DURATION_BITS << KVS_HISTOGRAM_BITS)

typedef struct
{
  guint64 counts[KVS_HISTOGRAM_BINS];
  guint first_bin; /* the bins in use are [first_bin, end_bin) */
  guint end_bin;
} KvsHistogram;

/* The least duration in @bin, which may be KVS_HISTOGRAM_BINS. */
guint64 kvs_histogram_bin_start (guint bin);

gboolean kvs_query_histogram (const KvsQuery *query, KvsHistogram *histogram, KvsJob *job,
                              GError **error);
