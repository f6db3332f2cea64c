#pragma once

#include "query/query.h"

/* What the timeline draws, free of any toolkit. */

#define KVS_N_REASON_SHADES 7

typedef enum
{
  KVS_SHADE_REASON, /* the costliest reasons have one each, in order of cost */
  KVS_SHADE_OTHER =
      KVS_N_REASON_SHADES, /* the other reasons; on a host CPU, tasks that are no vCPU */
  KVS_SHADE_MUTED,         /* an exit that the filter or the highlight leaves out */
  KVS_SHADE_IDLE,
  KVS_SHADE_GUEST, /* on a host CPU, a vCPU thread */
  KVS_SHADE_LOST,
  KVS_N_SHADES,
  KVS_SHADE_NONE = KVS_N_SHADES,
} KvsShade;

KvsShade kvs_reason_get_shade (const KvsTerm *reason);

typedef enum
{
  KVS_MARK_UNPAIRED = 1 << 0,
  KVS_MARK_DOUBTFUL = 1 << 1,
  KVS_MARK_MIGRATION = 1 << 2,   /* the vCPU is on another CPU than at its exit before */
  KVS_MARK_HIGHLIGHTED = 1 << 3, /* only while there is a highlight */
} KvsMarks;

/* One pixel column of one row. */
typedef struct
{
  float shares[KVS_N_SHADES]; /* of the column's time; what is left of 1 is unknown */
  float longest;              /* the longest exit that touches it and is neither muted nor idle */
  guint8 longest_shade;
  guint8 marks; /* KvsMarks of the exits that start in it */
} KvsPixel;

typedef struct
{
  gint64 start;
  gint64 end;
  guint32 index; /* in the track. Guest and lost boxes have that of the span before them */
  KvsShade shade;
  KvsMarks marks;
} KvsBox;

/* Summaries from which any view is drawn at a cost that depends on its pixels alone. Making them
 * reads every exit, so do it on a worker, and again when the filter or the highlight changes.
 * Rows are the trace's lanes followed by its host CPUs. */
typedef struct _KvsShading KvsShading;

/* Mutes the exits that @filter or @highlight (may be NULL) rejects. Their ranges are ignored, and
 * so is no_idle. */
KvsShading *kvs_shading_new (const KvsQuery *filter, const KvsQuery *highlight, KvsJob *job,
                             GError **error);
KvsShading *kvs_shading_ref (KvsShading *shading);
void kvs_shading_unref (KvsShading *shading);

/* Where column @x of @width begins. Edges are rounded to a power of two that is no more than a
 * column, and each column is exact between its edges. */
gint64 kvs_pixel_edge (gint64 from, gint64 to, guint width, guint x);
/* Fills @width @pixels. Needs @from < @to. Thread-safe. */
void kvs_shading_get_pixels (const KvsShading *shading, guint row, gint64 from, gint64 to,
                             guint width, KvsPixel *pixels);
/* Fills @boxes (KvsBox) with all that touches [from, to). FALSE, at once, if that is more than
 * @max_spans spans. */
gboolean kvs_shading_get_boxes (const KvsShading *shading, guint row, gint64 from, gint64 to,
                                guint max_spans, GArray *boxes);

/* For the overview: the exits of all lanes that start in each of @width equal parts. It costs
 * lanes × width searches. */
void kvs_trace_count_exits (const KvsTrace *trace, gint64 from, gint64 to, guint width,
                            guint64 *counts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsShading, kvs_shading_unref)
