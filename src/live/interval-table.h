#pragma once

#include "live/interval.h"
#include "output/table.h"
#include "query/query.h"

/* What tells an interval's rows apart, besides their VM. */
typedef enum
{
  KVS_ROWS_BY_VM = 0,
  KVS_ROWS_BY_VCPU = 1 << 0,
  KVS_ROWS_BY_REASON = 1 << 1,
} KvsRowKeys;

/* The data of a row. An id that does not apply, or that the trace lacks, is KVS_UNKNOWN. */
typedef struct
{
  gint32 pid;
  gint32 tid;
  gboolean is_idle;
} KvsIntervalRow;

/* The exits that ended in @interval and those that are open at its end, as far as @query keeps
 * them. It is a query of the interval's trace, without a range. docs/live.md lists the columns. */
KvsTable *kvs_tabulate_interval (const KvsInterval *interval, const KvsQuery *query,
                                 KvsRowKeys keys, GError **error);

/* The KvsVcpuState of the open exits that @query keeps. */
GArray *kvs_interval_find_open_exits (const KvsInterval *interval, const KvsQuery *query);
