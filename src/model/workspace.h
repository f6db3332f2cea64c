#pragma once

#include "model/trace.h"

/* A host's trace and those of its guests, on the host's time axis. The guests' tasks and handlers
 * are tracks of the host's vCPUs, so queries need only the host's trace. Those of the guests serve
 * their events and their symbols. A workspace never changes once it has been shared. */
typedef struct _KvsWorkspace KvsWorkspace;

/* How well a guest's clock agrees with its host's. A guest can log only while it runs. */
typedef struct
{
  guint64 n_covered; /* The guest's events at whose time the host's trace knows the vCPU's state. */
  guint64 n_inside;  /* Those of them that lie between an entry and an exit. */
} KvsSyncQuality;

typedef struct
{
  KvsTrace *trace;
  char *name;
  GArray *owners; /* For each of its CPUs, the guint owner in the host's trace, or KVS_NO_OWNER. */
  KvsSyncQuality sync;
} KvsWorkspaceGuest;

KvsWorkspace *kvs_workspace_new (KvsTrace *host);
/* Takes the members of @guest. */
void kvs_workspace_add_guest (KvsWorkspace *workspace, KvsWorkspaceGuest guest);
KvsWorkspace *kvs_workspace_ref (KvsWorkspace *workspace);
void kvs_workspace_unref (KvsWorkspace *workspace);

/* The host is trace 0, and the guests are numbered from 1. */
guint kvs_workspace_count_traces (const KvsWorkspace *workspace);
KvsTrace *kvs_workspace_get_trace (const KvsWorkspace *workspace, guint number);
const KvsWorkspaceGuest *kvs_workspace_get_guest (const KvsWorkspace *workspace, guint number);

/* @owners are those of a KvsWorkspaceGuest, and @cpu may be any number. */
static inline guint
kvs_guest_cpu_get_owner (const GArray *owners, gint32 cpu)
{
  return (guint) cpu < owners->len ? g_array_index (owners, guint, cpu) : KVS_NO_OWNER;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsWorkspace, kvs_workspace_unref)
