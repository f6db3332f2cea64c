#pragma once

#include "query/statistics.h"

/* Questions that follow an interrupt from its sender to its target. */

/* Finds the vCPU that sent an interrupt of @class at @time. FALSE if no vCPU's thread did. */
gboolean kvs_trace_find_sender (const KvsTrace *trace, const KvsClass *class, gint64 time,
                                guint *owner);
/* Finds the exit in which a vCPU sent @interrupt. */
gboolean kvs_trace_find_sending_exit (const KvsTrace *trace, KvsSpanRef interrupt,
                                      KvsSpanRef *exit);

/* These return the KvsSpanRef of interrupts, in time order. */
/* Those that were pending at the entry which ends @exit. The first is what ended a halt. */
GArray *kvs_trace_list_delivered (const KvsTrace *trace, KvsSpanRef exit);
/* Those that the vCPU sent to other vCPUs within @exit. */
GArray *kvs_trace_list_sent (const KvsTrace *trace, KvsSpanRef exit);

/* For a timer's interrupt: by how many of the guest's cycles it missed its deadline. */
gboolean kvs_trace_find_timer_delay (const KvsTrace *trace, KvsSpanRef interrupt, guint64 *cycles);

/* The interrupts that one vCPU sent to one vCPU. */
typedef struct
{
  gint32 sender; /* A vCPU id in the target's VM. */
  guint target;  /* An owner. */
  const KvsGroup *group;
} KvsIpiCell;

typedef struct
{
  KvsStatistics *statistics;
  GArray *cells; /* KvsIpiCell, by target and then by sender. */
} KvsIpiMatrix;

/* The query's kind is ignored. */
KvsIpiMatrix *kvs_query_ipi_matrix (const KvsQuery *query, KvsPercentiles percentiles, KvsJob *job,
                                    GError **error);
void kvs_ipi_matrix_free (KvsIpiMatrix *matrix);

/* The statistics of KVS_KIND_TIMERS for the query's vCPUs and range. */
KvsStatistics *kvs_query_timers (const KvsQuery *query, KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsIpiMatrix, kvs_ipi_matrix_free)
