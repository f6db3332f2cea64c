#include "output/group-names.h"

#include "query/guests.h"

#include <glib/gi18n.h>
#include <inttypes.h>

#define NO_DETAIL "no port, address, MSR or hypercall"

const char *
kvs_by_get_title (KvsBy by)
{
  static const char *const titles[KVS_N_BY] = {
    [KVS_BY_REASON] = N_ ("Reason"),     [KVS_BY_DETAIL] = N_ ("Detail"),
    [KVS_BY_DEVICE] = N_ ("Device"),     [KVS_BY_PC] = N_ ("Guest address"),
    [KVS_BY_VCPU] = N_ ("vCPU"),         [KVS_BY_VM] = N_ ("VM"),
    [KVS_BY_CPU] = N_ ("Host CPU"),      [KVS_BY_LEVEL] = N_ ("Level"),
    [KVS_BY_ENDING] = N_ ("Ending"),     [KVS_BY_HANDLER] = N_ ("Handler"),
    [KVS_BY_SENDER] = N_ ("Sender"),     [KVS_BY_GUEST_TASK] = N_ ("Guest task"),
    [KVS_BY_FUNCTION] = N_ ("Function"), [KVS_BY_MODE] = N_ ("Mode"),
  };

  return titles[by];
}

/* A key that was translated from another trace may name a term that this one lacks. */
static const KvsTerm *
get_term (const KvsGroupKey *key, KvsBy by, const KvsTrace *trace)
{
  const guint32 ids[KVS_N_BY] = {
    [KVS_BY_REASON] = key->reason,         [KVS_BY_DETAIL] = key->detail,
    [KVS_BY_DEVICE] = key->device,         [KVS_BY_ENDING] = key->ending,
    [KVS_BY_HANDLER] = key->handler,       [KVS_BY_SENDER] = key->sender,
    [KVS_BY_GUEST_TASK] = key->guest_task,
  };

  return kvs_trace_get_term (trace, ids[by] == KVS_NO_SUCH_TERM ? 0 : ids[by]);
}

static char *
name_number (const char *prefix, gint32 number)
{
  return number == KVS_UNKNOWN ? g_strdup ("") : g_strdup_printf ("%s %d", prefix, number);
}

static char *
name_owner (const KvsOwner *owner)
{
  if (owner->type != KVS_OWNER_VCPU)
    return name_number ("CPU", owner->cpu);
  if (owner->vcpu == KVS_UNKNOWN)
    return name_number ("tid", owner->tid);
  if (owner->tid == KVS_UNKNOWN)
    return name_number ("vCPU", owner->vcpu);
  return g_strdup_printf ("vCPU %d (tid %d)", owner->vcpu, owner->tid);
}

static char *
name_guest_task (const KvsTerm *task)
{
  const gint32 tid = kvs_guest_task_get_tid (task);

  return tid > 0 ? g_strdup_printf ("%s (%d)", task->description.name, tid)
                 : g_strdup (task->description.name);
}

char *
kvs_group_key_get_name (const KvsGroupKey *key, KvsBy by, const KvsQuery *query)
{
  switch (by)
    {
    case KVS_BY_DEVICE:
      return g_strdup (kvs_names_get_device (query->names, get_term (key, by, query->trace)));
    case KVS_BY_PC:
      return key->pc == KVS_ABSENT ? g_strdup ("") : g_strdup_printf ("0x%" PRIx64, key->pc);
    case KVS_BY_VCPU:
      return name_owner (kvs_trace_get_owner (query->trace, key->owner));
    case KVS_BY_VM:
      return name_number ("pid", key->pid);
    case KVS_BY_CPU:
      return name_number ("CPU", key->cpu);
    case KVS_BY_LEVEL:
      return g_strdup (key->level == KVS_UNKNOWN ? "" : kvs_level_get_name (key->level));
    case KVS_BY_GUEST_TASK:
      return name_guest_task (get_term (key, by, query->trace));
    case KVS_BY_FUNCTION:
      return g_strdup (key->function ? g_quark_to_string (key->function) : "");
    case KVS_BY_MODE:
      return g_strdup (kvs_mode_get_name (key->mode));
    default:
      return g_strdup (get_term (key, by, query->trace)->description.name);
    }
}

static char *
get_label (const KvsGroupKey *key, KvsBy by, const KvsQuery *query)
{
  static const char *const level_labels[KVS_N_LEVELS] = {
    [KVS_LEVEL_L1] = "the guest's own exits",
    [KVS_LEVEL_L2_HANDLED] = "a nested guest's, handled by this host",
    [KVS_LEVEL_L2_REFLECTED] = "a nested guest's, passed on to the guest hypervisor",
  };
  const KvsTrace *trace = query->trace;

  switch (by)
    {
    case KVS_BY_DETAIL:
      return g_strdup (key->detail ? kvs_names_get_label (query->names, get_term (key, by, trace))
                                   : NO_DETAIL);
    case KVS_BY_DEVICE:
      return g_strdup (key->device ? NULL : NO_DETAIL);
    case KVS_BY_PC:
      return kvs_query_get_symbol (
          query, kvs_group_key_has (key, KVS_BY_VCPU) ? (guint) key->owner : KVS_NO_OWNER, key->pc);
    case KVS_BY_GUEST_TASK:
      return g_strdup (key->guest_task ? get_term (key, by, trace)->description.label
                                       : "no guest's trace covers these");
    case KVS_BY_FUNCTION:
      return g_strdup (key->function ? NULL : "no symbol of the guest's kernel");
    case KVS_BY_MODE:
      return g_strdup (key->mode ? NULL : "the address does not tell, as in firmware");
    case KVS_BY_VCPU:
      return g_strdup (kvs_trace_get_owner (trace, key->owner)->comm);
    case KVS_BY_VM:
      return g_strdup (kvs_recording_get_process_name (kvs_trace_get_recording (trace), key->pid));
    case KVS_BY_CPU:
      return NULL;
    case KVS_BY_LEVEL:
      return g_strdup (key->level == KVS_UNKNOWN ? NULL : level_labels[key->level]);
    case KVS_BY_ENDING:
      return g_strdup (key->ending ? get_term (key, by, trace)->description.label
                                   : "nothing unusual was logged");
    default:
      return g_strdup (get_term (key, by, trace)->description.label);
    }
}

/* The label is that of the last key that has both a name and a label. */
void
kvs_group_key_describe (const KvsGroupKey *key, const KvsGrouping *grouping, const KvsQuery *query,
                        char **name, char **label)
{
  GString *text = g_string_new (NULL);

  *label = NULL;
  for (guint i = 0; i < grouping->n_keys; i++)
    {
      g_autofree char *part = kvs_group_key_get_name (key, grouping->keys[i], query);
      g_autofree char *part_label = get_label (key, grouping->keys[i], query);

      if (part_label && (*part || !*label))
        {
          g_free (*label);
          *label = g_steal_pointer (&part_label);
        }
      g_string_append (g_string_append (text, text->len && *part ? " / " : ""), part);
    }
  *name = g_string_free (text, text->len == 0);
}
