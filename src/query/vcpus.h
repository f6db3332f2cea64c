#pragma once

#include "query/query.h"

/* Where each vCPU's time went, the one with the most exit time first. It answers from block
 * summaries, unless filtered by duration, pc or CPU. */
KvsTable *kvs_query_vcpus (const KvsQuery *query, KvsJob *job, GError **error);
