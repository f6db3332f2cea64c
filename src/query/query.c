#include "query/query.h"

#include "base/error.h"

#include <glib/gi18n.h>

KvsQuery *
kvs_query_new (KvsTrace *trace)
{
  KvsQuery *query = g_new (KvsQuery, 1);

  *query = (KvsQuery){
    .trace = kvs_trace_ref (trace),
    .from = kvs_trace_get_info (trace)->loaded.from,
    .to = kvs_trace_get_info (trace)->loaded.to,
    .pc = KVS_ABSENT,
    .max_duration = G_MAXUINT64,
  };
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
  copy->owners = copy_list (query->owners);
  copy->vcpus = copy_list (query->vcpus);
  copy->tids = copy_list (query->tids);
  copy->pids = copy_list (query->pids);
  copy->cpus = copy_list (query->cpus);
  copy->reason = g_strdup (query->reason);
  copy->detail = g_strdup (query->detail);
  copy->device = g_strdup (query->device);
  copy->ending = g_strdup (query->ending);
  copy->guest_task = g_strdup (query->guest_task);
  copy->search = g_strdup (query->search);
  return copy;
}

void
kvs_query_free (KvsQuery *query)
{
  kvs_trace_unref (query->trace);
  kvs_names_unref (query->names);
  g_clear_pointer (&query->owners, g_array_unref);
  g_clear_pointer (&query->vcpus, g_array_unref);
  g_clear_pointer (&query->tids, g_array_unref);
  g_clear_pointer (&query->pids, g_array_unref);
  g_clear_pointer (&query->cpus, g_array_unref);
  g_free (query->reason);
  g_free (query->detail);
  g_free (query->device);
  g_free (query->ending);
  g_free (query->guest_task);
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
kvs_query_has_owner (const KvsQuery *query, guint owner)
{
  const KvsOwner *ids = kvs_trace_get_owner (query->trace, owner);
  const KvsGroupKey *key = &query->key;

  return (!kvs_group_key_has (key, KVS_BY_VCPU) || key->owner == (gint32) owner) &&
         (!kvs_group_key_has (key, KVS_BY_VM) || key->pid == ids->pid) &&
         kvs_query_list_allows (query->owners, (gint32) owner) &&
         kvs_query_list_allows (query->vcpus, ids->vcpu) &&
         kvs_query_list_allows (query->tids, ids->tid) &&
         kvs_query_list_allows (query->pids, ids->pid);
}

gboolean
kvs_query_check (const KvsQuery *query, GError **error)
{
  const KvsTrace *trace = query->trace;

  if (!kvs_trace_require_kind (trace, query->kind, error) ||
      (query->pids && !kvs_trace_require_pids (trace, error)) ||
      (query->guest_task && !kvs_trace_require_kind (trace, KVS_KIND_GUEST_TASKS, error)) ||
      (query->levels && !kvs_trace_require_levels (trace, error)))
    return FALSE;
  if (query->vcpus && !kvs_trace_get_info (trace)->has_vcpu_ids &&
      kvs_trace_count_vcpus (trace) > 0)
    return kvs_fail (
        error, KVS_ERROR_MISSING_EVENTS,
        _ ("%s: It has no vCPU ids. Choose threads with --tid (“kvmscope-cli vcpus” lists them)."),
        kvs_trace_get_path (trace));
  return TRUE;
}

void
kvs_query_narrow (KvsQuery *query, const KvsGroupKey *key)
{
  const KvsGroupKey before = query->key;

#define CHOOSE(by, member) .member = (kvs_group_key_has (key, by) ? key : &before)->member
  query->key = (KvsGroupKey){
    .by = before.by | key->by,
    CHOOSE (KVS_BY_REASON, reason),
    CHOOSE (KVS_BY_DETAIL, detail),
    CHOOSE (KVS_BY_DEVICE, device),
    CHOOSE (KVS_BY_ENDING, ending),
    CHOOSE (KVS_BY_HANDLER, handler),
    CHOOSE (KVS_BY_SENDER, sender),
    CHOOSE (KVS_BY_GUEST_TASK, guest_task),
    CHOOSE (KVS_BY_FUNCTION, function),
    CHOOSE (KVS_BY_MODE, mode),
    CHOOSE (KVS_BY_PC, pc),
    CHOOSE (KVS_BY_VCPU, owner),
    CHOOSE (KVS_BY_VM, pid),
    CHOOSE (KVS_BY_CPU, cpu),
    CHOOSE (KVS_BY_LEVEL, level),
  };
#undef CHOOSE
}

/* Several reasons of one trace never share a name, but a reason and a detail may. */
static guint32
translate_term (guint32 id, const KvsTrace *from, const KvsTrace *to)
{
  const gboolean is_reason = id <= kvs_trace_count_reasons (from);
  const guint n_reasons = kvs_trace_count_reasons (to);

  if (id == 0 || id == KVS_NO_SUCH_TERM)
    return id;
  for (guint32 other = is_reason ? 1 : n_reasons + 1;
       other < (is_reason ? n_reasons + 1 : kvs_trace_count_terms (to)); other++)
    if (g_str_equal (kvs_trace_get_term (from, id)->description.name,
                     kvs_trace_get_term (to, other)->description.name))
      return other;
  return KVS_NO_SUCH_TERM;
}

KvsGroupKey
kvs_group_key_translate (const KvsGroupKey *key, const KvsTrace *from, const KvsTrace *to)
{
  KvsGroupKey result = *key;

  if (from == to)
    return result;
  result.by &= ~(1U << KVS_BY_VCPU | 1U << KVS_BY_VM);
  result.owner = result.pid = 0;
  result.reason = translate_term (key->reason, from, to);
  result.detail = translate_term (key->detail, from, to);
  result.device = translate_term (key->device, from, to);
  result.ending = translate_term (key->ending, from, to);
  result.handler = translate_term (key->handler, from, to);
  result.guest_task = translate_term (key->guest_task, from, to);
  result.sender = translate_term (key->sender, from, to);
  return result;
}

guint
kvs_query_get_listed_kind (const KvsQuery *query)
{
  return kvs_trace_get_kind (query->trace, query->kind)->flags & KVS_KIND_LISTS_EXITS
             ? KVS_KIND_EXITS
             : query->kind;
}

KvsIndexRange
kvs_query_find_spans (const KvsQuery *query, guint owner, guint kind)
{
  if (query->from >= query->to || !kvs_query_has_owner (query, owner))
    return (KvsIndexRange){ 0 };
  return kvs_track_find_starts (kvs_trace_get_track (query->trace, owner, kind),
                                (KvsRange){ .from = query->from, .to = query->to });
}
