#include "model/workspace.h"

struct _KvsWorkspace
{
  KvsTrace *host;
  GArray *guests; /* KvsWorkspaceGuest */
};

static void
guest_clear (gpointer data)
{
  KvsWorkspaceGuest *guest = data;

  kvs_trace_unref (guest->trace);
  g_free (guest->name);
  g_array_unref (guest->owners);
}

KvsWorkspace *
kvs_workspace_new (KvsTrace *host)
{
  KvsWorkspace *workspace = g_atomic_rc_box_new (KvsWorkspace);

  workspace->host = kvs_trace_ref (host);
  workspace->guests = g_array_new (FALSE, FALSE, sizeof (KvsWorkspaceGuest));
  g_array_set_clear_func (workspace->guests, guest_clear);
  return workspace;
}

void
kvs_workspace_add_guest (KvsWorkspace *workspace, KvsWorkspaceGuest guest)
{
  g_array_append_val (workspace->guests, guest);
}

KvsWorkspace *
kvs_workspace_ref (KvsWorkspace *workspace)
{
  return g_atomic_rc_box_acquire (workspace);
}

static void
workspace_clear (gpointer data)
{
  KvsWorkspace *workspace = data;

  kvs_trace_unref (workspace->host);
  g_array_unref (workspace->guests);
}

void
kvs_workspace_unref (KvsWorkspace *workspace)
{
  g_atomic_rc_box_release_full (workspace, workspace_clear);
}

guint
kvs_workspace_count_traces (const KvsWorkspace *workspace)
{
  return 1 + workspace->guests->len;
}

KvsTrace *
kvs_workspace_get_trace (const KvsWorkspace *workspace, guint number)
{
  return number == 0 ? workspace->host : kvs_workspace_get_guest (workspace, number)->trace;
}

const KvsWorkspaceGuest *
kvs_workspace_get_guest (const KvsWorkspace *workspace, guint number)
{
  return &g_array_index (workspace->guests, KvsWorkspaceGuest, number - 1);
}
