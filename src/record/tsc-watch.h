#pragma once

#include "input/recording.h"
#include "record/host.h"

/* Follows what KVM adds to the host's cycle counter for each vCPU, as debugfs shows it. A VM's
 * files go when it ends, so they are read again and again, and the last reading counts. */
typedef struct _KvsTscWatch KvsTscWatch;

/* Reads them now, and then from the default main context. NULL if debugfs does not show KVM. */
KvsTscWatch *kvs_tsc_watch_new (const KvsHost *host);
void kvs_tsc_watch_free (KvsTscWatch *watch);

void kvs_tsc_watch_read (KvsTscWatch *watch);
/* Gives @recording the offsets of the VMs that it names. */
void kvs_tsc_watch_describe (const KvsTscWatch *watch, KvsRecording *recording);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTscWatch, kvs_tsc_watch_free)
