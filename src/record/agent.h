#pragma once

#include "record/host.h"

/* “trace-cmd agent” in a guest, which trace-cmd on the host reaches through a vsock. */
typedef struct
{
  char *name; /* The VM's name or its CID, as the user gave it. */
  guint32 cid;
  guint32 port;
} KvsAgent;

/* Finds the KvsAgent of each of @guests, which are NAME[:PORT] or CID[:PORT]. @guests may be NULL.
 */
GArray *kvs_agents_find (const KvsHost *host, const char *const *guests, GError **error);

/* Has “trace-cmd record” record the guest too. The options that follow would be the guest's. */
void kvs_agent_add_options (const KvsAgent *agent, GStrvBuilder *words);
/* Where trace-cmd leaves the guest's file if the host's is @host_draft, which ends in ".dat". */
char *kvs_agent_get_draft (const KvsAgent *agent, const char *host_draft);
