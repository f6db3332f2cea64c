#pragma once

#include "load/interrupt-log.h"
#include "model/trace.h"

/* Finds the vCPU that an event of the interrupt log is about. No event names its VM, and vCPU ids
 * collide between VMs, so this answers only where the trace leaves no doubt. */
typedef struct _KvsTargets KvsTargets;

/* @trace needs its owners and their exits. */
KvsTargets *kvs_targets_new (const KvsTrace *trace);
void kvs_targets_free (KvsTargets *targets);

/* The vCPU whose thread logged @event, or KVS_NO_OWNER. */
guint kvs_targets_find_logger (const KvsTargets *targets, const KvsInterruptEvent *event);
/* The vCPU that @event is sent to, or KVS_NO_OWNER. @logger is what the function above gave. */
guint kvs_targets_find (const KvsTargets *targets, const KvsInterruptEvent *event, guint logger);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTargets, kvs_targets_free)
