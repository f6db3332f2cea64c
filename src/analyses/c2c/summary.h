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
  KVS_CALM_NONE, /* there is some */
  KVS_CALM_NO_CONTENTION,
  KVS_CALM_OTHER_METRIC,
  KVS_CALM_NO_LOADS,
  KVS_CALM_NO_SAMPLES,
} KvsCalm;

KvsCalm kvs_summary_get_calm (const KvsRanking *ranking);
/* The same in translated sentences; NULL for KVS_CALM_NONE. */
char *kvs_summary_explain_calm (const KvsRanking *ranking);
