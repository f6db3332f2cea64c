#pragma once

#include "load/pairing.h"

/* A join sees across threads. It reads the paired tracks of a snapshot that is being made, and goes
 * on from where it stopped in the snapshot before. FALSE when memory runs out. */

/* Adds to the lane's KVS_KIND_THROTTLED. @owner is the lane's number in @trace. */
gboolean kvs_join_throttling (const KvsTrace *trace, guint owner, KvsLane *lane);
