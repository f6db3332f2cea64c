#pragma once

#include "ui/timeline/scene.h"

/* What is drawn at a point. Clicks, tooltips and the context menu all ask this, so they agree. */

typedef enum
{
  KVS_TARGET_NONE,
  KVS_TARGET_ORIGIN, /* the text before the ruler */
  KVS_TARGET_RULER,
  KVS_TARGET_MARKER,
  KVS_TARGET_HIT,
  KVS_TARGET_TITLE,    /* or a heading */
  KVS_TARGET_ROW_EDGE, /* below a title, where the lane is resized */
  KVS_TARGET_SPAN,     /* in a strip, a track or a sender's lane */
  KVS_TARGET_DOT,      /* or an arrow: it stands for one span, however many lie near */
  KVS_TARGET_PART,     /* what the host did during the span */
  KVS_TARGET_GAP,      /* guest time, or lost events */
  KVS_TARGET_BAR,      /* of a plot of rates */
  KVS_TARGET_ANALYSIS,
  KVS_TARGET_LEGEND,
  KVS_TARGET_MORE_ROWS,
} KvsTargetKind;

typedef struct
{
  KvsTargetKind kind;
  const KvsRow *row; /* NULL outside the rows */
  gint64 time;       /* that of a marker or a hit, or else the point's */
  gboolean has_span;
  KvsSpanRef span;
  KvsRange range; /* of a part, a gap, a bar or an analysis's pixel; else empty */
  KvsPart part;
  gboolean is_lost;
  guint legend_entry;
} KvsTarget;

KvsTarget kvs_scene_pick (const KvsScene *scene, double x, double y);

/* tooltip.c. Both give plain text, and the first may give NULL. @names may be NULL. */
char *kvs_scene_explain (const KvsScene *scene, const KvsNames *names, double x, double y);
char *kvs_explain_span (const KvsTrace *trace, const KvsNames *names, KvsSpanRef ref);
