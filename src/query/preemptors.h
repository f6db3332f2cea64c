#pragma once

#include "query/query.h"

/* Who ran on the CPU that a vCPU was waiting for, during the query's exits. For one exit, ask for
 * its lane and [start, start + 1). The rows have no data. */
KvsTable *kvs_query_preemptors (const KvsQuery *query, KvsJob *job, GError **error);
