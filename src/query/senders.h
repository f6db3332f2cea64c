#pragma once

#include "query/query.h"

/* The senders of interrupts that have no vCPU's lane: the VMM's threads, vhost, timers and the
 * host's interrupts. */

typedef struct
{
  guint32 term;
  gint32 tid; /* KVS_UNKNOWN where it has no thread of its own. */
} KvsOtherSender;

/* Gives the sender of an interrupt of @class. FALSE if a vCPU sent it, which includes a device of
 * the VMM that ran on the vCPU's thread. */
gboolean kvs_class_get_other_sender (const KvsClass *class, const KvsTrace *trace,
                                     KvsOtherSender *sender);
/* Each KvsOtherSender of the trace once, by term and thread. */
GArray *kvs_trace_list_other_senders (const KvsTrace *trace);

/* When each of its interrupts was sent, as gint64 in order. It reads all interrupts. */
GArray *kvs_other_sender_list_times (KvsOtherSender sender, const KvsTrace *trace, KvsJob *job,
                                     GError **error);
/* Finds an interrupt that it sent at exactly @time. */
gboolean kvs_other_sender_find_interrupt (KvsOtherSender sender, const KvsTrace *trace, gint64 time,
                                          KvsSpanRef *found);

static inline gboolean
kvs_other_senders_equal (KvsOtherSender a, KvsOtherSender b)
{
  return a.term == b.term && a.tid == b.tid;
}
