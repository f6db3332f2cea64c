#include "model/workspace.h"

#include "base/error.h"
#include "base/limits.h"

#include <glib/gi18n.h>

typedef struct
{
  KvsTrace *trace;
  KvsClockMap clock_map;
} Member;

struct _KvsWorkspace
{
  GArray *members;
};

static const Member *
get_member (const KvsWorkspace *workspace, guint index)
{
  return &g_array_index (workspace->members, Member, index);
}

static void
add_member (KvsWorkspace *workspace, Member member)
{
  kvs_trace_ref (member.trace);
  g_array_append_val (workspace->members, member);
}

KvsWorkspace *
kvs_workspace_new (KvsTrace *host)
{
  KvsWorkspace *workspace = g_atomic_rc_box_new (KvsWorkspace);

  workspace->members = g_array_new (FALSE, FALSE, sizeof (Member));
  add_member (workspace, (Member){ .trace = host });
  return workspace;
}

KvsWorkspace *
kvs_workspace_with_trace (const KvsWorkspace *workspace, KvsTrace *trace, KvsClockMap clock_map,
                          GError **error)
{
  KvsTrace *host = kvs_workspace_get_trace (workspace, 0);
  KvsWorkspace *larger;

  g_return_val_if_fail (ABS (clock_map.offset) <= KVS_MAX_TIME, NULL);
  if (kvs_trace_is_in_ticks (host) != kvs_trace_is_in_ticks (trace))
    {
      kvs_set_error (error, KVS_ERROR_USAGE,
                     _ ("%s and %s cannot share a time axis, because only one counts ticks. Give "
                        "the frequency with --tsc-khz."),
                     kvs_trace_get_path (host), kvs_trace_get_path (trace));
      return NULL;
    }
  larger = kvs_workspace_new (host);
  for (guint i = 1; i < workspace->members->len; i++)
    add_member (larger, *get_member (workspace, i));
  add_member (larger, (Member){ .trace = trace, .clock_map = clock_map });
  return larger;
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

  for (guint i = 0; i < workspace->members->len; i++)
    kvs_trace_unref (get_member (workspace, i)->trace);
  g_array_unref (workspace->members);
}

void
kvs_workspace_unref (KvsWorkspace *workspace)
{
  g_atomic_rc_box_release_full (workspace, workspace_clear);
}

guint
kvs_workspace_count_traces (const KvsWorkspace *workspace)
{
  return workspace->members->len;
}

KvsTrace *
kvs_workspace_get_trace (const KvsWorkspace *workspace, guint index)
{
  return get_member (workspace, index)->trace;
}

gint64
kvs_workspace_to_common_time (const KvsWorkspace *workspace, guint index, gint64 time)
{
  return CLAMP (time + get_member (workspace, index)->clock_map.offset, -KVS_MAX_TIME,
                KVS_MAX_TIME);
}

KvsRange
kvs_workspace_get_range (const KvsWorkspace *workspace)
{
  KvsRange whole = { .from = G_MAXINT64, .to = G_MININT64 };

  for (guint i = 0; i < workspace->members->len; i++)
    {
      const KvsRange range = kvs_trace_get_range (get_member (workspace, i)->trace);

      whole.from = MIN (whole.from, kvs_workspace_to_common_time (workspace, i, range.from));
      whole.to = MAX (whole.to, kvs_workspace_to_common_time (workspace, i, range.to));
    }
  return whole;
}
