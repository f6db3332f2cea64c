#pragma once

#include "analyses/c2c/ranking.h"

/* perf's summary, as a table of one row. */
KvsTable *kvs_summary_new (const KvsRanking *ranking);

/* Whether a column of that table heads a group, which those after it break down. */
gboolean kvs_summary_is_heading (const KvsColumn *column);

/* What was found, in one translated line: "299 HITMs on 2 cache lines". */
char *kvs_summary_get_headline (const KvsRanking *ranking);

/* Why there is no contention to show. */
typedef enum
{
  KVS_NOT_EMPTY, /* there is some */
  KVS_EMPTY_NO_CONTENTION,
  KVS_EMPTY_OTHER_METRIC,
  KVS_EMPTY_NO_LOADS,
  KVS_EMPTY_NO_SAMPLES,
} KvsEmptyReason;

KvsEmptyReason kvs_summary_get_empty_reason (const KvsRanking *ranking);
/* The same in translated sentences; NULL for KVS_NOT_EMPTY. */
char *kvs_summary_explain_empty (const KvsRanking *ranking);
