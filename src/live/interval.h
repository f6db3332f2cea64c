#pragma once

#include "model/requirements.h"
#include "model/vcpu-state.h"

/* One stretch of a trace that is being followed. */
typedef struct
{
  KvsTrace *trace; /* It holds the spans that ended in the range, wherever they began. */
  KvsRange range;
  GArray *states; /* The KvsVcpuState of the vCPUs at its end. */
  guint64 n_lost; /* Events, at least. */
} KvsInterval;

void kvs_interval_free (KvsInterval *interval);

/* Whether any vCPU has had an exit so far. Queries fail until then. */
static inline gboolean
kvs_interval_has_exits (const KvsInterval *interval)
{
  return kvs_trace_count_vcpus (interval->trace) > 0 &&
         kvs_trace_require_kind (interval->trace, KVS_KIND_EXITS, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsInterval, kvs_interval_free)
