#pragma once

#include "query/query.h"

/* What the timeline draws, free of any toolkit. */

#define KVS_N_REASON_SHADES (KVS_N_CATEGORIES - 1)

typedef enum
{
  /* Each category of reasons has one. In a lane of tasks, these stand for the tasks' hues. */
  KVS_SHADE_REASON,
  /* The other reasons, and other spans without one. */
  KVS_SHADE_OTHER = KVS_N_REASON_SHADES,
  /* A span that the filter or the highlight leaves out. */
  KVS_SHADE_MUTED,
  KVS_SHADE_IDLE,
  /* Where the trace can tell these two parts of a halt, pixels have them in place of idle time. */
  KVS_SHADE_POLL,
  KVS_SHADE_RESUME,
  /* Time in the guest. On a host CPU, it is a vCPU thread. */
  KVS_SHADE_GUEST,
  KVS_SHADE_LOST,
  KVS_N_SHADES,
  KVS_SHADE_NONE = KVS_N_SHADES,
} KvsShade;

static inline KvsShade
kvs_category_get_shade (KvsCategory category)
{
  return category == KVS_CATEGORY_OTHER ? KVS_SHADE_OTHER : (KvsShade) (category - 1);
}

KvsShade kvs_reason_get_shade (const KvsTerm *reason);
/* The shade of a class's spans while nothing is filtered. */
KvsShade kvs_class_get_shade (const KvsClass *class, const KvsTrace *trace);

typedef enum
{
  KVS_MARK_UNPAIRED = 1 << 0,
  KVS_MARK_DOUBTFUL = 1 << 1,
  KVS_MARK_HIGHLIGHTED = 1 << 2, /* It is set only while there is a highlight. */
  KVS_MARK_FATAL = 1 << 3,       /* The exit has a fatal ending. No filter hides this mark. */
  KVS_MARK_MIGRATION = 1 << 4,   /* The vCPU is on another CPU than at its exit before. */
} KvsMarks;

/* One pixel column of one lane. */
typedef struct
{
  float shares[KVS_N_SHADES]; /* Of the column's time. What they leave of 1 is unknown. */
  float longest;              /* The longest span that touches it, and is neither muted nor idle. */
  guint8 longest_shade;
  guint8 marks; /* The KvsMarks of the spans that start in it. */
} KvsPixel;

typedef struct
{
  gint64 start;
  gint64 end;
  guint32 index; /* In the track. The box of a gap has the index of the span before it. */
  KvsShade shade;
  KvsMarks marks;
} KvsBox;

/* How the tracks that are lanes look under one filter. Any view is drawn from it at a cost that
 * depends on its pixels alone.
 *
 * The chunks keep their own summaries, so a filter that classes decide costs only a table with an
 * entry for each class. A trace's first shading makes those summaries, and a filter by duration,
 * address, CPU or another kind reads every span, so make shadings on a worker. */
typedef struct _KvsShading KvsShading;

/* Mutes the spans that @filter or @highlight rejects. @highlight may be NULL. Their ranges are
 * ignored, and so is no_idle. */
KvsShading *kvs_shading_new (const KvsQuery *filter, const KvsQuery *highlight, KvsJob *job,
                             GError **error);
KvsShading *kvs_shading_ref (KvsShading *shading);
void kvs_shading_unref (KvsShading *shading);
/* How many chunks it could not draw from their own summaries. */
guint kvs_shading_count_rebuilt_chunks (const KvsShading *shading);

/* The functions below are thread-safe. They need a @view that is not empty, and a @lane whose kind
 * has KVS_KIND_IS_LANE. */

/* Where column @x of @width begins. Edges are rounded to a power of two that is no more than a
 * column, and each column is exact between its edges. */
gint64 kvs_pixel_edge (KvsRange view, guint width, guint x);
void kvs_shading_get_pixels (const KvsShading *shading, KvsTrackRef lane, KvsRange view,
                             guint width, KvsPixel *pixels);
/* All of @view as one column, with its edges exactly as they are. */
KvsPixel kvs_shading_get_whole (const KvsShading *shading, KvsTrackRef lane, KvsRange view);
/* Fills @boxes with a KvsBox for all that touches @view. It is FALSE at once if that is more than
 * @max_spans spans. */
gboolean kvs_shading_get_boxes (const KvsShading *shading, KvsTrackRef lane, KvsRange view,
                                guint max_spans, GArray *boxes);

/* For the overview: the exits of all vCPUs that start in each of @width equal parts of @view. It
 * costs a search for each vCPU and part. */
void kvs_trace_count_exits (const KvsTrace *trace, KvsRange view, guint width, guint64 *counts);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsShading, kvs_shading_unref)
