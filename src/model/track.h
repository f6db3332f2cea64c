#pragma once

#include "base/arena.h"
#include "input/recording.h"

/* A track is a column store of spans, sorted by start. */

#define KVS_DURATION_BITS 47 /* 39 hours */
#define KVS_MAX_DURATION ((G_GUINT64_CONSTANT (1) << KVS_DURATION_BITS) - 1)
#define KVS_CPU_BITS 14
#define KVS_FLAGS_SHIFT (KVS_DURATION_BITS + KVS_CPU_BITS)

typedef enum
{
  KVS_SPAN_THEN_GUEST = 1 << 0, /* the guest runs from this span's end to the next one's start */
  KVS_SPAN_THEN_LOST = 1 << 1,  /* events were lost in that stretch instead */
  KVS_SPAN_DOUBTFUL = 1 << 2,   /* other events contradict its length */
} KvsSpanFlags;

/* The spans of one class in one block. */
typedef struct
{
  guint32 class_id;
  guint32 count;
  guint64 total;
  guint64 min;
  guint64 max;
  double squares;
  guint32 longest; /* the index of the first span of length @max */
} KvsTotals;

#define KVS_BLOCK_SPANS 2048

typedef struct
{
  guint32 first_totals;
  guint32 n_totals; /* 0 where the block has so many classes that reading its spans is as quick */
  guint64 guest_before; /* the guest time that follows all earlier spans */
} KvsBlock;

typedef struct
{
  guint32 length;
  guint32 capacity;
  gint64 *starts;
  guint64 *extents; /* duration, CPU and flags */
  guint32 *classes;
  guint64 *pcs;     /* of exits only */
  KvsBlock *blocks; /* one per whole block, and one more for its guest_before */
  KvsTotals *totals;
  KvsArena *arena; /* holds the columns */
} KvsTrack;

static inline guint64
kvs_track_duration (const KvsTrack *track, gsize index)
{
  return track->extents[index] & KVS_MAX_DURATION;
}

static inline gint64
kvs_track_end (const KvsTrack *track, gsize index)
{
  return track->starts[index] + (gint64) kvs_track_duration (track, index);
}

/* Where the span began, or KVS_UNKNOWN. */
static inline gint32
kvs_track_cpu (const KvsTrack *track, gsize index)
{
  return (gint32) ((track->extents[index] >> KVS_DURATION_BITS) & ((1 << KVS_CPU_BITS) - 1)) - 1;
}

static inline KvsSpanFlags
kvs_track_flags (const KvsTrack *track, gsize index)
{
  return track->extents[index] >> KVS_FLAGS_SHIFT;
}

/* The first span that starts at or after @time; the length if there is none. */
guint32 kvs_track_search (const KvsTrack *track, gint64 time);
/* The first span that ends at or after @time, in a track whose spans do not overlap. */
guint32 kvs_track_search_end (const KvsTrack *track, gint64 time);
/* The guest time that follows the spans before @index. */
guint64 kvs_track_guest_before (const KvsTrack *track, guint32 index);

/* Goes through a range of spans, taking whole blocks by their totals and the rest one by one. */
typedef struct
{
  const KvsTrack *track;
  guint32 index; /* of the next span that is not covered yet */
  guint32 end;
  gboolean uses_blocks;
  const KvsTotals *next_totals;
  const KvsTotals *totals_end;
} KvsTotalsIter;

static inline KvsTotalsIter
kvs_track_iterate (const KvsTrack *track, guint32 first, guint32 end, gboolean uses_blocks)
{
  return (KvsTotalsIter){ track, first, end, uses_blocks };
}

static inline gboolean
kvs_totals_iter_next (KvsTotalsIter *iter, KvsTotals *totals)
{
  const KvsTrack *track = iter->track;
  guint32 index = iter->index;
  guint64 duration;

  if (G_UNLIKELY (index % KVS_BLOCK_SPANS == 0) && iter->next_totals == iter->totals_end &&
      iter->uses_blocks && index + KVS_BLOCK_SPANS <= iter->end)
    {
      const KvsBlock *block = &track->blocks[index / KVS_BLOCK_SPANS];

      iter->next_totals = track->totals + block->first_totals;
      iter->totals_end = iter->next_totals + block->n_totals;
      iter->index += block->n_totals ? KVS_BLOCK_SPANS : 0;
    }
  if (iter->next_totals != iter->totals_end)
    {
      *totals = *iter->next_totals++;
      return TRUE;
    }
  if (index >= iter->end)
    return FALSE;
  duration = kvs_track_duration (track, index);
  *totals = (KvsTotals){ track->classes[index],
                         1,
                         duration,
                         duration,
                         duration,
                         (double) (gint64) duration * (double) (gint64) duration,
                         index };
  iter->index++;
  return TRUE;
}

/* Building. These return FALSE when memory runs out. */

gboolean kvs_track_init (KvsTrack *track, KvsArena *arena, gsize capacity, gboolean with_pcs);
gboolean kvs_track_grow (KvsTrack *track);

static inline gboolean
kvs_track_append (KvsTrack *track, gint64 start, guint64 duration, gint32 cpu, guint32 class_id)
{
  guint32 index = track->length;

  if (G_UNLIKELY (index == track->capacity) && !kvs_track_grow (track))
    return FALSE;
  track->starts[index] = start;
  track->extents[index] = duration | (guint64) (cpu + 1) << KVS_DURATION_BITS;
  track->classes[index] = class_id;
  track->length = index + 1;
  return TRUE;
}

static inline void
kvs_track_add_flags (KvsTrack *track, gsize index, KvsSpanFlags flags)
{
  track->extents[index] |= (guint64) flags << KVS_FLAGS_SHIFT;
}

gboolean kvs_track_summarize (KvsTrack *track);
void kvs_track_clear (KvsTrack *track);
