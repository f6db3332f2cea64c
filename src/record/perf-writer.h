#pragma once

#include "input/record.h"

/* Appends the records of a perf pipe, in this machine's byte order. */

/* All that comes before the first sample. @events are KvsPresetEvents, whose formats it takes from
 * @tracefs. It also gives their guint ids, in the same order. */
gboolean kvs_perf_write_header (GByteArray *out, const char *tracefs, const GArray *events,
                                guint n_cpus, GArray *ids, GError **error);
void kvs_perf_write_sample (GByteArray *out, const KvsRecord *record);
/* These two take their time and their CPU from @next, the sample that follows. */
void kvs_perf_write_name (GByteArray *out, const KvsRecord *next, gint32 pid, gint32 tid,
                          const char *name);
void kvs_perf_write_loss (GByteArray *out, const KvsRecord *next, guint64 count);
void kvs_perf_write_end_of_round (GByteArray *out);
