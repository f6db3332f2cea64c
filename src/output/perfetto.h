#pragma once

#include "query/query.h"

/* Writes the query's exits, their parts and the guest time between them as Trace Event JSON, as it
 * goes: a process for each VM, and a track for each vCPU. Interrupts are flows from their senders.
 */
gboolean kvs_query_write_trace_events (const KvsQuery *query, GOutputStream *stream, KvsJob *job,
                                       GError **error);
