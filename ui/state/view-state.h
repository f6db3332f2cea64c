#pragma once

#include "query/query.h"

/* What one window shows of its trace. Widgets watch this, and never each other:
 *
 *   void changed (KvsViewState *state, KvsChange changes, gpointer user_data);
 *
 * It is for the main thread; hand a worker the query that kvs_view_state_make_query () gives. */
#define KVS_TYPE_VIEW_STATE (kvs_view_state_get_type ())
G_DECLARE_FINAL_TYPE (KvsViewState, kvs_view_state, KVS, VIEW_STATE, GObject)

typedef enum
{
  KVS_CHANGE_VISIBLE = 1 << 0,
  KVS_CHANGE_SELECTION = 1 << 1,
  KVS_CHANGE_RANGE = 1 << 2, /* comes with either of the above if the tables' range moved */
  KVS_CHANGE_LANES = 1 << 3,
  KVS_CHANGE_SPAN = 1 << 4,
  KVS_CHANGE_FILTER = 1 << 5, /* also the user's names */
  KVS_CHANGE_HIGHLIGHT = 1 << 6,
  KVS_CHANGE_PAINT = 1 << 7, /* an analysis's lanes look different */
  KVS_CHANGE_REPORT = 1 << 8,
  KVS_CHANGE_ALL = (1 << 9) - 1,
  /* All that goes into kvs_view_state_make_query (). */
  KVS_CHANGE_QUERY = KVS_CHANGE_RANGE | KVS_CHANGE_LANES | KVS_CHANGE_FILTER,
  /* All that goes into kvs_view_state_make_highlight_query (). */
  KVS_CHANGE_HIGHLIGHT_QUERY = KVS_CHANGE_QUERY | KVS_CHANGE_HIGHLIGHT | KVS_CHANGE_REPORT,
} KvsChange;

/* @whole is what can be shown, and is visible at first. */
KvsViewState *kvs_view_state_new (KvsTrace *trace, KvsRange whole);
KvsTrace *kvs_view_state_get_trace (KvsViewState *self);
KvsRange kvs_view_state_get_whole (KvsViewState *self);

KvsRange kvs_view_state_get_visible (KvsViewState *self);
/* Keeps it inside the whole. */
void kvs_view_state_set_visible (KvsViewState *self, KvsRange range);
/* Multiplies the visible length by @factor, around the point at @anchor (0 to 1) of it. */
void kvs_view_state_zoom (KvsViewState *self, double factor, double anchor);
/* Moves by a part of the visible length. */
void kvs_view_state_pan (KvsViewState *self, double fraction);
/* Brings @time into view, at the same zoom. */
void kvs_view_state_reveal (KvsViewState *self, gint64 time);

/* @range may be NULL, in both. */
gboolean kvs_view_state_get_selection (KvsViewState *self, KvsRange *range);
void kvs_view_state_set_selection (KvsViewState *self, const KvsRange *range);
/* What tables cover: the selection, or else the visible range. */
KvsRange kvs_view_state_get_range (KvsViewState *self);

/* A moment that the timeline marks with a line, such as an event's. @time may be NULL to clear. */
gboolean kvs_view_state_get_marker (KvsViewState *self, gint64 *time);
void kvs_view_state_set_marker (KvsViewState *self, const gint64 *time);

/* The selected lanes, as gint32 indexes into the trace's; NULL where none is, which means all. */
GArray *kvs_view_state_get_lanes (KvsViewState *self);
gboolean kvs_view_state_is_lane_selected (KvsViewState *self, guint lane);
/* Selects @count lanes from @first alone or, with @extend, toggles them. 0 of them clears. */
void kvs_view_state_select_lanes (KvsViewState *self, guint first, guint count, gboolean extend);

/* The selected span, which may be of any track. @span may be NULL, in both. */
gboolean kvs_view_state_get_span (KvsViewState *self, KvsSpanRef *span);
void kvs_view_state_set_span (KvsViewState *self, const KvsSpanRef *span);
/* The exit that the selected span is, or that holds it. */
gboolean kvs_view_state_get_exit (KvsViewState *self, KvsSpanRef *exit);
/* Zooms to a span, and selects it. */
void kvs_view_state_go_to_span (KvsViewState *self, KvsSpanRef span);
/* The same from a table, whose rows should stay: without a selection, the range that was visible
 * becomes one, until the user next zooms or pans. */
void kvs_view_state_visit_span (KvsViewState *self, KvsSpanRef span);
gboolean kvs_view_state_is_visiting (KvsViewState *self);

/* The kind of span that the histogram, the lists of single spans and stepping are about. A
 * highlight is always of this kind, so setting either may change the other. */
guint kvs_view_state_get_report (KvsViewState *self);
void kvs_view_state_set_report (KvsViewState *self, guint report);
/* Whether the filter's no_idle leaves out spans of @report. */
gboolean kvs_report_heeds_no_idle (const KvsTrace *trace, guint report);

/* The one filter, with the user's names. Its range, lanes and report mean nothing. To change it,
 * set a changed copy, which the state takes. */
const KvsQuery *kvs_view_state_get_filter (KvsViewState *self);
void kvs_view_state_take_filter (KvsViewState *self, KvsQuery *filter);
/* Replaces the filter's names with @names, which may be NULL. */
void kvs_view_state_set_names (KvsViewState *self, KvsNames *names);
/* The exits of a chosen row: only its kind and its key count. May be NULL,
 * in both. */
const KvsQuery *kvs_view_state_get_highlight (KvsViewState *self);
void kvs_view_state_take_highlight (KvsViewState *self, KvsQuery *highlight);

/* The exits that pass the filter, in the tables' range and the selected lanes. */
KvsQuery *kvs_view_state_make_query (KvsViewState *self);
/* The same for the spans of @report. */
KvsQuery *kvs_view_state_make_report_query (KvsViewState *self, guint report);
/* The same for the present report, narrowed to the highlight if there is one. */
KvsQuery *kvs_view_state_make_highlight_query (KvsViewState *self);

/* Emits KVS_CHANGE_PAINT. */
void kvs_view_state_repaint (KvsViewState *self);
