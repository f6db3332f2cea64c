#pragma once

#include "input/reader.h"

/* Counts the records that one worker sees, and finds the loss windows once all are done. */
typedef struct _KvsRecordCounter KvsRecordCounter;

KvsRecordCounter *kvs_record_counter_new (void);
void kvs_record_counter_free (KvsRecordCounter *counter);

/* Also fills in @segment's count and times. */
void kvs_record_counter_add (KvsRecordCounter *counter, const KvsBatch *batch, KvsSegment *segment);
/* Returns how many events have a type that the schema lacks. */
guint64 kvs_record_counter_finish (KvsRecordCounter *const *counters, guint n_counters,
                                   KvsRecording *recording);
