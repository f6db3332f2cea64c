#pragma once

#include "load/interrupt-log.h"
#include "model/trace.h"

/* Gives interrupts their terms and classes: which interrupt it is, who sent it, and how. */
typedef struct _KvsInterruptClasses KvsInterruptClasses;

/* What became of an interrupt. Its classes have consecutive ids, in this order. */
typedef enum
{
  KVS_OUTCOME_TIMED,
  KVS_OUTCOME_DOUBTFUL,
  KVS_OUTCOME_UNPAIRED,
  KVS_N_OUTCOMES,
} KvsOutcome;

/* With @has_routes, the trace would show if a device or an IPI had raised an interrupt. */
KvsInterruptClasses *kvs_interrupt_classes_new (KvsTrace *trace, gboolean has_routes);
void kvs_interrupt_classes_free (KvsInterruptClasses *classes);

/* Returns the first of the classes of @accept, and adds them to the trace if they are new. @sender
 * is the owner that logged it, if any, and @target the one that it is for. */
guint32 kvs_interrupt_classes_get (KvsInterruptClasses *classes, const KvsInterruptEvent *accept,
                                   guint sender, guint target);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsInterruptClasses, kvs_interrupt_classes_free)
