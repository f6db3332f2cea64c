#pragma once

#include "model/workspace.h"

/* Holds a guest's events against the times at which its vCPUs ran. Several workers may add to
 * their own @quality at once. */
void kvs_sync_quality_add_batch (KvsSyncQuality *quality, const KvsTrace *host,
                                 const GArray *owners, const KvsBatch *batch);

/* The share of the covered events that lie between an entry and an exit, or 0 without any. */
double kvs_sync_quality_get_share (const KvsSyncQuality *quality);
/* Says how well @guest lines up, as a warning if it does so poorly. */
void kvs_sync_quality_add_note (const KvsWorkspaceGuest *guest, KvsNotes *notes);
