#pragma once

#include "model/summary.h"
#include "query/shading.h"

/* A style is one byte: a shade, and above it the marks up to KVS_MARK_FATAL. */
#define KVS_STYLE_SHADE_BITS 4

/* Polling has no track: it is what sleeping and resuming leave of a halt. Until a column is
 * complete, its share of polling holds the time asleep. */
#define KVS_SHADE_SLEEP KVS_SHADE_POLL

/* How one chunk is drawn. */
typedef struct
{
  const KvsSummary *summary;
  /* Where classes do not decide, these are the style of each span, and a summary by style. */
  guint8 *span_styles;
  KvsSummary *own_summary;
} KvsShadedChunk;

typedef struct
{
  const KvsTrack *track;
  gboolean may_overlap;
  const guint8 *class_styles;
  KvsShadedChunk chunks[];
} KvsShadedLane;

struct _KvsShading
{
  KvsTrace *trace;
  GPtrArray *style_tables;
  GHashTable *lanes; /* A KvsShadedLane for each lane that has spans, by kvs_shading_get_key (). */
  _Atomic guint n_rebuilt_chunks;
};

static inline gpointer
kvs_shading_get_key (const KvsShading *shading, KvsTrackRef lane)
{
  return GSIZE_TO_POINTER ((gsize) lane.owner * kvs_trace_count_kinds (shading->trace) + lane.kind);
}
