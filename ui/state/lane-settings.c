#include "ui/state/lane-settings.h"

const KvsLaneSetting *
kvs_lane_settings_get (KvsLaneSettings *settings, const char *key)
{
  static const KvsLaneSetting usual;
  const KvsLaneSetting *setting = settings ? g_hash_table_lookup (settings, key) : NULL;

  return setting ? setting : &usual;
}

static void
setting_free (gpointer data)
{
  KvsLaneSetting *setting = data;

  g_free (setting->name);
  g_free (setting);
}

static void
insert_copy (gpointer key, gpointer setting, gpointer settings)
{
  KvsLaneSetting *copy = g_memdup2 (setting, sizeof *copy);

  copy->name = g_strdup (copy->name);
  g_hash_table_insert (settings, g_strdup (key), copy);
}

KvsLaneSettings *
kvs_lane_settings_with (KvsLaneSettings *settings, const char *key, const KvsLaneSetting *setting)
{
  KvsLaneSettings *copy = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, setting_free);

  if (settings)
    g_hash_table_foreach (settings, insert_copy, copy);
  if (setting->name || setting->height || setting->is_pinned || setting->is_toggled)
    insert_copy ((gpointer) key, (gpointer) setting, copy);
  else
    g_hash_table_remove (copy, key);
  return copy;
}

gboolean
kvs_lane_starts_hidden (const char *key)
{
  return g_str_equal (key, kvs_builtin_kinds[KVS_KIND_TASKS].name) ||
         g_str_has_prefix (key, "sender ");
}

guint
kvs_count_earlier_twins (const KvsTrace *trace, guint vcpu)
{
  const KvsOwner *ids = kvs_trace_get_owner (trace, vcpu);
  guint count = 0;

  /* Owners are sorted by process, so a thread id that two processes had is not beside its twin. */
  for (guint i = vcpu; i-- > 0;)
    {
      const KvsOwner *other = kvs_trace_get_owner (trace, i);

      if (other->tid == ids->tid && other->vcpu == ids->vcpu)
        count++;
      else if (!kvs_trace_get_info (trace)->has_pids)
        break;
    }
  return count;
}

char *
kvs_make_owner_key (const KvsTrace *trace, guint owner)
{
  const KvsOwner *ids = kvs_trace_get_owner (trace, owner);
  guint n_twins;

  if (ids->type != KVS_OWNER_VCPU)
    return g_strdup_printf (ids->type == KVS_OWNER_HOST_CPU ? "cpu %d" : "guest cpu %d", ids->cpu);
  n_twins = kvs_count_earlier_twins (trace, owner);
  return n_twins ? g_strdup_printf ("vcpu %d thread %d #%u", ids->vcpu, ids->tid, n_twins + 1)
                 : g_strdup_printf ("vcpu %d thread %d", ids->vcpu, ids->tid);
}

gboolean
kvs_find_owner_by_key (const KvsTrace *trace, const char *key, guint *owner)
{
  for (*owner = 0; *owner < kvs_trace_count_owners (trace); ++*owner)
    {
      g_autofree char *other = kvs_make_owner_key (trace, *owner);

      if (g_str_equal (key, other))
        return TRUE;
    }
  return FALSE;
}

char *
kvs_make_sender_key (const KvsTrace *trace, KvsOtherSender sender)
{
  const char *name = kvs_trace_get_term (trace, sender.term)->description.name;

  return sender.tid == KVS_UNKNOWN ? g_strdup_printf ("sender %s", name)
                                   : g_strdup_printf ("sender %s thread %d", name, sender.tid);
}
