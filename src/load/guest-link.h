#pragma once

#include "load/load.h"

/* Finds how a guest's recording belongs to a host's: which vCPU each of its CPUs is, and how its
 * clock relates to the host's. */

typedef struct
{
  char *name;            /* The VM's, or NULL. */
  GArray *owners;        /* As in KvsWorkspaceGuest. */
  KvsClockMap clock_map; /* It has no CPUs where the guest's times are the host's already. */
} KvsGuestLink;

/* Refuses what the headers alone show to be wrong, so that the host need not be read first. */
gboolean kvs_guest_link_check (const KvsGuestFile *file, const KvsReader *guest,
                               const KvsReader *host, GError **error);
/* Returns at least one KvsGuestLink. It is several where the files allow for several VMs. */
GArray *kvs_guest_links_find (const KvsGuestFile *file, const KvsReader *guest,
                              const KvsTrace *host, GError **error);

/* The entry of @host for the guest of @trace_id, or NULL. */
const KvsGuest *kvs_recording_find_guest_by_id (const KvsRecording *host, guint64 trace_id);
