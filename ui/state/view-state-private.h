#pragma once

#include "ui/state/view-state.h"

#define KVS_MIN_VISIBLE 20

/* What going back returns to. */
typedef struct
{
  KvsRange visible;
  gboolean has_span;
  KvsSpanRef span;
} KvsViewPlace;

struct _KvsViewState
{
  GObject parent_instance;

  KvsTrace *trace;
  KvsRange whole;
  KvsRange visible;
  GArray *earlier_places; /* KvsViewPlace; in both, the nearest is last */
  GArray *later_places;
  gint64 slid_at; /* when the view last slid, on the monotonic clock; 0 after a jump */

  KvsRange selection;
  gboolean has_selection;
  gboolean is_visiting; /* the selection is ours, and not the user's */
  KvsDotBox box;
  gboolean has_box;
  GArray *lanes; /* replaced and never changed: queries share it */
  KvsSpanRef span;
  gboolean has_span;
  guint report;
  KvsQuery *filter;
  KvsQuery *highlight;

  gint64 origin;
  gint64 moment;
  gboolean has_moment;
  GArray *markers; /* replaced and never changed: images share it */
  KvsHits *hits;

  KvsLaneMode mode;
  KvsLaneSettings *lane_settings;
};

void kvs_view_state_emit (KvsViewState *self, KvsChange changes);

/* view-marks.c */
GArray *kvs_markers_new (void);
