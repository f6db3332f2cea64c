#pragma once

#include "base/spill.h"
#include "input/recording.h"

/* A span is a stretch of time on a track. These are the forms in which the model hands spans out.
 */

#define KVS_DURATION_BITS 47 /* In nanoseconds, that is 39 hours. */
#define KVS_MAX_DURATION ((G_GUINT64_CONSTANT (1) << KVS_DURATION_BITS) - 1)
#define KVS_CPU_BITS 14
#define KVS_FLAGS_SHIFT (KVS_DURATION_BITS + KVS_CPU_BITS)

/* The times from @from up to, but not including, @to. */
typedef struct
{
  gint64 from;
  gint64 to;
} KvsRange;

/* The spans of a track from @first up to, but not including, @end. */
typedef struct
{
  guint32 first;
  guint32 end;
} KvsIndexRange;

typedef enum
{
  /* The guest ran in the gap that follows the span. */
  KVS_SPAN_THEN_GUEST = 1 << 0,
  /* Events were lost in the gap that follows the span. */
  KVS_SPAN_THEN_LOST = 1 << 1,
  /* An exit began on another host CPU than the exit before it, or a wait ended on another CPU than
   * the one on which it began. */
  KVS_SPAN_MOVED = 1 << 2,
  KVS_SPAN_HAS_GAP = KVS_SPAN_THEN_GUEST | KVS_SPAN_THEN_LOST,
} KvsSpanFlags;

typedef struct
{
  gint64 start;
  gint64 end;
  gint64 gap_end; /* This is @end, unless a flag tells what follows the span. */
  guint64 pc;     /* The guest's address, or KVS_ABSENT. */
  guint32 class_id;
  gint32 cpu; /* The host CPU on which the span began, or KVS_UNKNOWN. */
  KvsSpanFlags flags;
} KvsSpan;

static inline guint64
kvs_span_get_duration (const KvsSpan *span)
{
  return (guint64) (span->end - span->start);
}

/* The sums over some spans of one class. */
typedef struct
{
  guint32 class_id;
  guint32 count;
  guint64 total;
  guint64 min;
  guint64 max;
  double squares;
  guint32 longest; /* The track's index of the first span that lasts @max. */
} KvsTotals;

/* Consecutive spans of one track, as columns. They may have been read back from disk, so the
 * pointers are valid only until the block is cleared. Declare one with g_auto (). */
typedef struct
{
  guint32 first; /* The track's index of the span at position 0. */
  guint32 count;
  const gint64 *starts;   /* One more value follows, which ends the last span's gap. */
  const guint64 *extents; /* Each packs a duration, a CPU and flags. */
  const guint32 *classes;
  const guint64 *pcs; /* NULL in a track without guest addresses. */
  /* The sums over exactly these spans, by class. There are none if the model has not kept them. */
  const KvsTotals *totals;
  guint n_totals;
  KvsSpilled *pinned;
} KvsBlock;

static inline void
kvs_block_clear (KvsBlock *block)
{
  if (G_UNLIKELY (block->pinned))
    kvs_spilled_unpin (g_steal_pointer (&block->pinned));
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsBlock, kvs_block_clear)

static inline guint64
kvs_block_get_duration (const KvsBlock *block, gsize position)
{
  return block->extents[position] & KVS_MAX_DURATION;
}

static inline gint64
kvs_block_get_end (const KvsBlock *block, gsize position)
{
  return block->starts[position] + (gint64) kvs_block_get_duration (block, position);
}

static inline gint32
kvs_block_get_cpu (const KvsBlock *block, gsize position)
{
  return (gint32) ((block->extents[position] >> KVS_DURATION_BITS) & ((1 << KVS_CPU_BITS) - 1)) - 1;
}

static inline KvsSpanFlags
kvs_block_get_flags (const KvsBlock *block, gsize position)
{
  return block->extents[position] >> KVS_FLAGS_SHIFT;
}

static inline KvsSpan
kvs_block_get_span (const KvsBlock *block, gsize position)
{
  const gint64 end = kvs_block_get_end (block, position);
  const KvsSpanFlags flags = kvs_block_get_flags (block, position);

  return (KvsSpan){
    .start = block->starts[position],
    .end = end,
    .gap_end = flags & KVS_SPAN_HAS_GAP ? block->starts[position + 1] : end,
    .pc = block->pcs ? block->pcs[position] : KVS_ABSENT,
    .class_id = block->classes[position],
    .cpu = kvs_block_get_cpu (block, position),
    .flags = flags,
  };
}

/* The totals of the one span at @position. */
static inline KvsTotals
kvs_block_get_span_totals (const KvsBlock *block, guint32 position)
{
  const guint64 duration = kvs_block_get_duration (block, position);

  return (KvsTotals){
    .class_id = block->classes[position],
    .count = 1,
    .total = duration,
    .min = duration,
    .max = duration,
    .squares = (double) (gint64) duration * (double) (gint64) duration,
    .longest = block->first + position,
  };
}
