#pragma once

#include "input/reader.h"

/* Counts the records that one worker sees, and finds the loss windows once all are done. */
typedef struct _KvsCensus KvsCensus;

KvsCensus *kvs_census_new (void);
void kvs_census_free (KvsCensus *census);

/* Also fills in @segment's count and times. */
void kvs_census_add (KvsCensus *census, const KvsBatch *batch, KvsSegment *segment);
/* Returns how many events have a type that the schema lacks. */
guint64 kvs_census_finish (KvsCensus *const *censuses, guint n_censuses, KvsRecording *recording);
