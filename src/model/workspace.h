#pragma once

#include "model/trace.h"

/* One or more traces on one time axis: a host, and then its guests. It never changes, so adding a
 * trace gives a new one. */
typedef struct _KvsWorkspace KvsWorkspace;

/* How a trace's clock relates to the common one, which is the host's. */
typedef struct
{
  gint64 offset; /* Adding it to one of the trace's times gives the common time. */
} KvsClockMap;

KvsWorkspace *kvs_workspace_new (KvsTrace *host);
/* Fails if one clock counts ticks and the other does not. */
KvsWorkspace *kvs_workspace_with_trace (const KvsWorkspace *workspace, KvsTrace *trace,
                                        KvsClockMap clock_map, GError **error);
KvsWorkspace *kvs_workspace_ref (KvsWorkspace *workspace);
void kvs_workspace_unref (KvsWorkspace *workspace);

/* The host is trace 0. */
guint kvs_workspace_count_traces (const KvsWorkspace *workspace);
KvsTrace *kvs_workspace_get_trace (const KvsWorkspace *workspace, guint index);

gint64 kvs_workspace_to_common_time (const KvsWorkspace *workspace, guint index, gint64 time);
/* The range that holds those of all traces, in common time. */
KvsRange kvs_workspace_get_range (const KvsWorkspace *workspace);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsWorkspace, kvs_workspace_unref)
