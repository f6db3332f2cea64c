#pragma once

#include "query/preemptors.h"
#include "query/statistics.h"

/* What the details pane tells about a span and has to search for. */
typedef struct
{
  KvsExplanation *fields;  /* Those of the exit that holds the span. Each member may be NULL. */
  GError *fields_error;    /* Why they could not be read. */
  KvsStatistics *handlers; /* The host's, with the costliest first. */
  GArray *preemptors;      /* KvsPreemptor, with the one that held the CPU for longest first. */
} KvsCauses;

/* This reads the file, so call it on a worker. */
KvsCauses *kvs_causes_find (KvsTrace *trace, KvsSpanRef span, KvsJob *job);
void kvs_causes_free (KvsCauses *causes);
