#pragma once

#include "input/recording.h"
#include "record/host.h"

/* Learns what a trace.dat does not say: each thread's process, and each VM's name. /proc gives them
 * at the start and at the end. For a VM that lives only in between, KVM's uevent says when to read
 * its name, and the kernel's saved_tgids has its threads. */
typedef struct _KvsVmWatch KvsVmWatch;

/* Scans /proc, and listens for uevents from the default main context. */
KvsVmWatch *kvs_vm_watch_new (const KvsHost *host);
void kvs_vm_watch_free (KvsVmWatch *watch);

/* @message is NUL-separated, with a NUL behind its @size bytes. */
void kvs_vm_watch_handle_uevent (KvsVmWatch *watch, const char *message, gsize size);
/* Scans /proc again, and reads saved_tgids. */
void kvs_vm_watch_finish (KvsVmWatch *watch, const char *tracefs);

/* Gives @recording the names and threads of the processes that own the threads @vcpus, a set of
 * GINT_TO_POINTER () ids. */
void kvs_vm_watch_describe (const KvsVmWatch *watch, GHashTable *vcpus, KvsRecording *recording);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsVmWatch, kvs_vm_watch_free)
