#pragma once

#include "base/compiler.h"
#include "model/kind.h"
#include "model/track.h"

/* Collects the spans of one track, in the order of their starts, and makes snapshots of it. One
 * thread at a time may use it. The members are here only so that appending can be inlined. */
typedef struct
{
  gint64 *starts; /* These four are the columns of the open chunk. */
  guint64 *extents;
  guint64 *pcs;
  guint32 *classes;
  guint32 length;
  guint32 capacity;

  KvsKindFlags flags;
  GPtrArray *chunks; /* The open one is the last. */
  guint n_sealed_chunks;
  guint32 n_renumbered_spans;
} KvsTrackBuilder;

KvsTrackBuilder *kvs_track_builder_new (KvsKindFlags flags);
void kvs_track_builder_free (KvsTrackBuilder *builder);
/* Drops its spans. Snapshots keep theirs. */
void kvs_track_builder_clear (KvsTrackBuilder *builder);

/* The functions below are FALSE, or NULL, when memory runs out. */

gboolean kvs_track_builder_make_room (KvsTrackBuilder *builder);

/* The span's gap_end is ignored, and so is its pc in a track without addresses. */
KVS_HOT_INLINE gboolean
kvs_track_builder_append (KvsTrackBuilder *builder, KvsSpan span)
{
  guint32 position;

  if (G_UNLIKELY (builder->length == builder->capacity) && !kvs_track_builder_make_room (builder))
    return FALSE;
  position = builder->length++;
  builder->starts[position] = span.start;
  builder->starts[position + 1] = span.end;
  builder->extents[position] = kvs_span_get_duration (&span) |
                               (guint64) (span.cpu + 1) << KVS_DURATION_BITS |
                               (guint64) span.flags << KVS_FLAGS_SHIFT;
  builder->classes[position] = span.class_id;
  if (builder->pcs)
    builder->pcs[position] = span.pc;
  return TRUE;
}

/* Says with @flags what followed the last span, if there is one. The next must start at @end. */
KVS_HOT_INLINE void
kvs_track_builder_add_gap (KvsTrackBuilder *builder, KvsSpanFlags flags, gint64 end)
{
  if (G_UNLIKELY (builder->length == 0))
    return;
  builder->extents[builder->length - 1] |= (guint64) flags << KVS_FLAGS_SHIFT;
  builder->starts[builder->length] = end;
}

/* Seals the chunks that are full. First it replaces each class id in the spans that were appended
 * since the last call with its entry in @new_ids, unless that is NULL. */
gboolean kvs_track_builder_seal (KvsTrackBuilder *builder, const guint32 *new_ids);

/* The spans so far. The track shares the full chunks, and has a sealed copy of the open one. */
KvsTrack *kvs_track_builder_snapshot (KvsTrackBuilder *builder);
/* The same without the copy, which leaves the builder empty. */
KvsTrack *kvs_track_builder_finish (KvsTrackBuilder *builder);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTrackBuilder, kvs_track_builder_free)
