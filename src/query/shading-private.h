#pragma once

#include "query/shading.h"

/* Each row has a binary tree over its spans, split where their start times first differ in a bit.
 * Pixel edges are rounded to powers of two, so a column is one or two subtrees however many spans
 * it holds; and bursts cost no more nodes than an even flow does. */

/* Fewer spans than this are read one by one. */
#define KVS_MIN_NODE_SPANS 16

#define KVS_LOOK_SHADE_BITS 4

/* A span, and the stretch between it and the next. */
typedef struct
{
  gint64 start;
  gint64 end;
  gint64 next_start;
  guint8 shade;
  guint8 marks;
  guint8 gap_shade;
} KvsStroke;

/* What spans add to the column in which they lie. */
typedef struct
{
  gint64 start;
  guint32 first;
  guint32 split; /* the right half's first span */
  guint32 end;
  guint32 children; /* the nodes of the halves that have one follow each other */
  KvsStroke last;   /* it may reach into later columns, so it is kept apart */
  KvsPixel rest;    /* with times in place of shares */
} KvsShadeNode;

typedef struct
{
  const KvsTrack *track;
  guint8 *looks;       /* each span's shade, and its marks above that */
  KvsShadeNode *nodes; /* the root is first; NULL for a short track */
} KvsShadedRow;

struct _KvsShading
{
  KvsTrace *trace;
  KvsArena *arena; /* of the looks and nodes */
  KvsShadedRow *rows;
  guint n_rows;
};

static inline KvsStroke
kvs_shaded_row_get_stroke (const KvsShadedRow *row, guint32 index)
{
  static const guint8 gap_shades[] = { KVS_SHADE_NONE, KVS_SHADE_GUEST, KVS_SHADE_LOST,
                                       KVS_SHADE_LOST };
  const KvsTrack *track = row->track;
  gint64 end = kvs_track_end (track, index);

  return (KvsStroke){
    track->starts[index],
    end,
    index + 1 < track->length ? track->starts[index + 1] : end,
    row->looks[index] & ((1 << KVS_LOOK_SHADE_BITS) - 1),
    row->looks[index] >> KVS_LOOK_SHADE_BITS,
    gap_shades[kvs_track_flags (track, index) & (KVS_SPAN_THEN_GUEST | KVS_SPAN_THEN_LOST)],
  };
}

static inline void
kvs_pixel_add_longest (KvsPixel *pixel, float duration, guint shade)
{
  if (shade <= KVS_SHADE_OTHER && duration > pixel->longest)
    {
      pixel->longest = duration;
      pixel->longest_shade = shade;
    }
}

/* For a stroke that lies wholly in the column. */
static inline void
kvs_pixel_add_stroke (KvsPixel *pixel, const KvsStroke *stroke)
{
  float duration = (float) (stroke->end - stroke->start);

  if (G_LIKELY (stroke->shade != KVS_SHADE_NONE))
    pixel->shares[stroke->shade] += duration;
  if (G_LIKELY (stroke->gap_shade != KVS_SHADE_NONE))
    pixel->shares[stroke->gap_shade] += (float) (stroke->next_start - stroke->end);
  pixel->marks |= stroke->marks;
  kvs_pixel_add_longest (pixel, duration, stroke->shade);
}

static inline void
kvs_pixel_add (KvsPixel *restrict pixel, const KvsPixel *restrict other)
{
  for (guint shade = 0; shade < KVS_N_SHADES; shade++)
    pixel->shares[shade] += other->shares[shade];
  pixel->marks |= other->marks;
  kvs_pixel_add_longest (pixel, other->longest, other->longest_shade);
}
