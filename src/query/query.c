#include "query/query.h"

#include "base/error.h"

#include <glib/gi18n.h>

KvsQuery *
kvs_query_new (KvsTrace *trace)
{
  KvsQuery *query = g_new (KvsQuery, 1);

  *query = (KvsQuery){ kvs_trace_ref (trace), .from = trace->loaded_from, .to = trace->loaded_to,
                       .pc = KVS_ABSENT, .max_duration = G_MAXUINT64 };
  return query;
}

static GArray *
copy_list (GArray *list)
{
  return list ? g_array_copy (list) : NULL;
}

KvsQuery *
kvs_query_copy (const KvsQuery *query)
{
  KvsQuery *copy = g_memdup2 (query, sizeof *query);

  kvs_trace_ref (copy->trace);
  kvs_names_ref (copy->names);
  copy->lanes = copy_list (query->lanes);
  copy->vcpus = copy_list (query->vcpus);
  copy->tids = copy_list (query->tids);
  copy->pids = copy_list (query->pids);
  copy->cpus = copy_list (query->cpus);
  copy->reason = g_strdup (query->reason);
  copy->detail = g_strdup (query->detail);
  copy->device = g_strdup (query->device);
  copy->search = g_strdup (query->search);
  return copy;
}

void
kvs_query_free (KvsQuery *query)
{
  kvs_trace_unref (query->trace);
  kvs_names_unref (query->names);
  g_clear_pointer (&query->lanes, g_array_unref);
  g_clear_pointer (&query->vcpus, g_array_unref);
  g_clear_pointer (&query->tids, g_array_unref);
  g_clear_pointer (&query->pids, g_array_unref);
  g_clear_pointer (&query->cpus, g_array_unref);
  g_free (query->reason);
  g_free (query->detail);
  g_free (query->device);
  g_free (query->search);
  g_free (query);
}

void
kvs_query_list_add (GArray **list, gint32 value)
{
  if (!*list)
    *list = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_array_append_val (*list, value);
}

gboolean
kvs_query_list_allows (const GArray *list, gint32 value)
{
  for (guint i = 0; list && i < list->len; i++)
    if (g_array_index (list, gint32, i) == value)
      return TRUE;
  return !list;
}

gboolean
kvs_query_has_lane (const KvsQuery *query, guint lane)
{
  const KvsLane *ids = &query->trace->lanes[lane];

  return kvs_query_list_allows (query->lanes, (gint32) lane) &&
         kvs_query_list_allows (query->vcpus, ids->vcpu) &&
         kvs_query_list_allows (query->tids, ids->tid) &&
         kvs_query_list_allows (query->pids, ids->pid);
}

gboolean
kvs_query_check (const KvsQuery *query, GError **error)
{
  const KvsTrace *trace = query->trace;

  if (!kvs_trace_require_report (trace, query->report, error) ||
      (query->pids && !kvs_trace_require_pids (trace, error)))
    return FALSE;
  if (query->vcpus && !trace->has_vcpu_ids && trace->n_lanes > 0)
    return kvs_fail (
        error, KVS_ERROR_MISSING_EVENTS,
        _ ("%s: It has no vCPU ids. Choose threads with --tid (“kvmscope-cli vcpus” lists them)."),
        trace->path);
  return TRUE;
}

static void
narrow_text (char **text, const char *value)
{
  if (value)
    {
      g_free (*text);
      *text = g_strdup (value);
    }
}

static void
narrow_list (GArray **list, gint32 value)
{
  if (value != KVS_UNKNOWN)
    {
      g_clear_pointer (list, g_array_unref);
      kvs_query_list_add (list, value);
    }
}

void
kvs_query_narrow (KvsQuery *query, const KvsLink *link)
{
  narrow_text (&query->reason, link->reason);
  narrow_text (&query->detail, link->detail);
  narrow_text (&query->device, link->device);
  narrow_list (&query->lanes, link->lane);
  narrow_list (&query->pids, link->pid);
  narrow_list (&query->cpus, link->cpu);
  if (link->pc != KVS_ABSENT)
    query->pc = link->pc;
}
