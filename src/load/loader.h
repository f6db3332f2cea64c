#pragma once

#include "load/load.h"
#include "model/vcpu-state.h"

/* Turns records into tracks, and can be resumed. Give it records in any order, and then advance it
 * to a watermark: a time before which no more records will come. A snapshot holds the spans that
 * have ended by then, and stays as it is while the loader goes on.
 *
 * The loader takes losses, event counts and task names from the reader's recording, as that is at
 * each call. After an error it can only be freed. */
typedef struct _KvsLoader KvsLoader;

/* Takes @reader, even if it fails. It keeps no pointer into @options. */
KvsLoader *kvs_loader_new (const char *path, KvsReader *reader, const KvsLoadOptions *options,
                           GError **error);
void kvs_loader_free (KvsLoader *loader);

/* A KvsBatchFunc with the loader as its data. Several workers may call it at once, but not while
 * one of the functions below runs. */
gboolean kvs_loader_add_batch (guint worker, const KvsBatch *batch, gpointer loader,
                               GError **error);

/* Pairs all records before @watermark. */
gboolean kvs_loader_advance (KvsLoader *loader, gint64 watermark, KvsJob *job, GError **error);
KvsTrace *kvs_loader_snapshot (KvsLoader *loader, GError **error);
/* Pairs all records before @watermark and takes a snapshot. It also adds a KvsVcpuState to @states
 * for each vCPU whose state is known, which it is not where events have been lost since. */
KvsTrace *kvs_loader_snapshot_with_states (KvsLoader *loader, gint64 watermark, GArray *states,
                                           GError **error);

/* These two are for a loader without a range, pairs or interrupts, which has paired all its
 * records. The first has it use the formats that the schema has gained. The second also drops the
 * spans that have ended, so that the next snapshot holds just those that end from now on. */
gboolean kvs_loader_rebind (KvsLoader *loader, GError **error);
gboolean kvs_loader_drop_history (KvsLoader *loader, GError **error);

/* Pairs the rest, and counts the exits that are still open as unpaired. It is the last call. */
KvsTrace *kvs_loader_finish (KvsLoader *loader, KvsJob *job, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsLoader, kvs_loader_free)
