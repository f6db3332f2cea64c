#include "record/agent.h"

#include "base/error.h"
#include "record/destination.h"
#include "record/vm-name.h"

#include <glib/gi18n.h>

#define DEFAULT_PORT 823
/* The lower ones are the hypervisor's and the host's. */
#define FIRST_GUEST_CID 3

/* QEMU's is "guest-cid=3" or, from libvirt, "guest-cid":3. */
static guint32
find_cid (const char *cmdline, gsize length)
{
  for (const char *word = cmdline; word < cmdline + length; word += strlen (word) + 1)
    {
      const char *key = strstr (word, "guest-cid");

      if (key)
        return g_ascii_strtoull (key + strcspn (key, "0123456789"), NULL, 10);
    }
  return 0;
}

static gboolean
find_vm (const KvsHost *host, KvsAgent *agent, GError **error)
{
  g_autoptr (GArray) pids = kvs_host_list_processes (host);
  gboolean exists = FALSE;

  for (guint i = 0; i < pids->len; i++)
    {
      gsize length = 0;
      g_autofree char *cmdline =
          kvs_host_read_thread_file (host, g_array_index (pids, gint32, i), "cmdline", &length);
      g_autofree char *name = cmdline ? kvs_vm_name_from_cmdline (cmdline, length) : NULL;
      guint32 cid;

      if (!name || !g_str_equal (name, agent->name))
        continue;
      exists = TRUE;
      cid = find_cid (cmdline, length);
      if (cid && agent->cid && cid != agent->cid)
        return kvs_fail (error, KVS_ERROR_FAILED,
                         _ ("Several VMs are named “%s”. Give --guest the vsock CID of one."),
                         name);
      agent->cid = MAX (agent->cid, cid);
    }
  if (!exists)
    return kvs_fail (error, KVS_ERROR_FAILED,
                     _ ("No running VM is named “%s”. Give --guest its name or its vsock CID."),
                     agent->name);
  return agent->cid >= FIRST_GUEST_CID ||
         kvs_fail (error, KVS_ERROR_FAILED,
                   _ ("The VM “%s” has no vsock, through which trace-cmd would reach its agent. "
                      "Give it one, as with QEMU’s “-device vhost-vsock-pci,guest-cid=3”."),
                   agent->name);
}

static gboolean
find_agent (const KvsHost *host, const char *guest, KvsAgent *agent, GError **error)
{
  const char *colon = strrchr (guest, ':');
  guint64 port = DEFAULT_PORT, cid;

  if (colon && !g_ascii_string_to_unsigned (colon + 1, 10, 1, G_MAXINT32, &port, NULL))
    colon = NULL;
  agent->name = colon ? g_strndup (guest, colon - guest) : g_strdup (guest);
  agent->port = port;
  if (!g_ascii_string_to_unsigned (agent->name, 10, FIRST_GUEST_CID, G_MAXINT32, &cid, NULL))
    return find_vm (host, agent, error);
  agent->cid = cid;
  return TRUE;
}

static void
agent_clear (gpointer data)
{
  g_free (((KvsAgent *) data)->name);
}

GArray *
kvs_agents_find (const KvsHost *host, const char *const *guests, GError **error)
{
  g_autoptr (GArray) agents = g_array_new (FALSE, TRUE, sizeof (KvsAgent));

  g_array_set_clear_func (agents, agent_clear);
  for (guint i = 0; guests && guests[i]; i++)
    {
      KvsAgent *all = (gpointer) g_array_set_size (agents, i + 1)->data;

      if (!find_agent (host, guests[i], &all[i], error))
        return NULL;
      for (guint earlier = 0; earlier < i; earlier++)
        if (all[earlier].cid == all[i].cid)
          {
            kvs_set_error (error, KVS_ERROR_USAGE, _ ("--guest names “%s” twice"), all[i].name);
            return NULL;
          }
    }
  return g_steal_pointer (&agents);
}

void
kvs_agent_add_options (const KvsAgent *agent, GStrvBuilder *words)
{
  g_autofree char *address = g_strdup_printf ("@%u:%u", agent->cid, agent->port);
  g_autofree char *name = g_strdup_printf ("cid%u", agent->cid);

  g_strv_builder_add_many (words, "-A", address, "--name", name, NULL);
  /* With -i, a guest that lacks x86's irq_vectors is no error. */
  g_strv_builder_add_many (words, "-i", "-e", "sched:sched_switch", "-e", "sched:sched_waking",
                           "-e", "irq", "-e", "irq_vectors", NULL);
}

char *
kvs_agent_get_draft (const KvsAgent *agent, const char *host_draft)
{
  g_autofree char *name = g_strdup_printf ("cid%u", agent->cid);

  return kvs_name_sibling (host_draft, name);
}
