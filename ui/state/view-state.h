#pragma once

#include "ui/state/hits.h"
#include "ui/state/lane-settings.h"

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
  KVS_CHANGE_MOMENT = 1 << 9,
  KVS_CHANGE_MARKS = 1 << 10, /* the origin, the markers or a search's hits */
  KVS_CHANGE_MODE = 1 << 11,
  KVS_CHANGE_LANE_SETTINGS = 1 << 12,
  KVS_CHANGE_ALL = (1 << 13) - 1,
  KVS_CHANGE_TRACE = 1 << 13, /* a later snapshot; it comes with all of the above */
  /* All that goes into kvs_view_state_make_query (). */
  KVS_CHANGE_QUERY = KVS_CHANGE_RANGE | KVS_CHANGE_LANES | KVS_CHANGE_FILTER,
  /* All that goes into kvs_view_state_make_highlight_query (). */
  KVS_CHANGE_HIGHLIGHT_QUERY = KVS_CHANGE_QUERY | KVS_CHANGE_HIGHLIGHT | KVS_CHANGE_REPORT,
  /* All that goes into kvs_view_state_make_drawn_query () for the present report. */
  KVS_CHANGE_DRAWN_QUERY = KVS_CHANGE_FILTER | KVS_CHANGE_HIGHLIGHT | KVS_CHANGE_REPORT,
} KvsChange;

/* What the vCPUs' lanes draw. */
typedef enum
{
  KVS_LANE_SHARES,
  KVS_LANE_RATE,
  KVS_LANE_DURATIONS,
  KVS_N_LANE_MODES,
} KvsLaneMode;

/* As in actions and workspace files. The list ends in NULL. */
extern const char *const kvs_lane_mode_names[];

/* A box round dots narrows the selected range to one vCPU, and one report to some durations. */
typedef struct
{
  guint vcpu;
  guint kind;
  guint64 min_duration; /* Both limits are inclusive. */
  guint64 max_duration;
} KvsDotBox;

typedef struct
{
  gint64 time;
  char *note; /* It may be empty. */
} KvsMarker;

/* @whole is what can be shown, and is visible at first. */
KvsViewState *kvs_view_state_new (KvsTrace *trace, KvsRange whole);
/* Goes over to a later snapshot of the same recording, and shows @visible of it. All stays that the
 * snapshot still has, except for the way back and a search's hits. */
void kvs_view_state_renew (KvsViewState *self, KvsTrace *trace, KvsRange whole, KvsRange visible);
KvsTrace *kvs_view_state_get_trace (KvsViewState *self);
KvsRange kvs_view_state_get_whole (KvsViewState *self);

KvsRange kvs_view_state_get_visible (KvsViewState *self);
/* Keeps it inside the whole. */
void kvs_view_state_set_visible (KvsViewState *self, KvsRange range);
/* The same for a step of a gesture: the history keeps only where the gesture began. */
void kvs_view_state_slide (KvsViewState *self, KvsRange range);
/* Multiplies the visible length by @factor, around the point at @anchor (0 to 1) of it. */
void kvs_view_state_zoom (KvsViewState *self, double factor, double anchor);
/* Moves by a part of the visible length. */
void kvs_view_state_pan (KvsViewState *self, double fraction);
/* Brings @time into view, at the same zoom. */
void kvs_view_state_reveal (KvsViewState *self, gint64 time);
/* Puts @time in the middle, and makes it the selected moment. */
void kvs_view_state_go_to_time (KvsViewState *self, gint64 time);
/* Back to the view before, or forward again. */
gboolean kvs_view_state_can_retrace (KvsViewState *self, gboolean forward);
void kvs_view_state_retrace (KvsViewState *self, gboolean forward);

/* @range may be NULL, in both. */
gboolean kvs_view_state_get_selection (KvsViewState *self, KvsRange *range);
void kvs_view_state_set_selection (KvsViewState *self, const KvsRange *range);
/* Selects @range with @box, which may be NULL. */
void kvs_view_state_select_dots (KvsViewState *self, const KvsRange *range, const KvsDotBox *box);
/* NULL unless the selection is a box. */
const KvsDotBox *kvs_view_state_get_box (KvsViewState *self);
/* What tables cover: the selection, or else the visible range. */
KvsRange kvs_view_state_get_range (KvsViewState *self);

/* The selected moment, such as an event's, which the timeline marks with a line. Selecting a span
 * clears it. @time may be NULL, in both. */
gboolean kvs_view_state_get_moment (KvsViewState *self, gint64 *time);
void kvs_view_state_set_moment (KvsViewState *self, const gint64 *time);

/* The ruler counts from here. At first it is the start of the whole. */
gint64 kvs_view_state_get_origin (KvsViewState *self);
void kvs_view_state_set_origin (KvsViewState *self, gint64 time);
/* Reads a time within the whole: "17.556745" on the trace's clock, or "+1.5ms" from the origin. */
gboolean kvs_view_state_parse_time (KvsViewState *self, const char *text, gint64 *time,
                                    GError **error);

/* KvsMarker, in time order. The array never changes. */
GArray *kvs_view_state_get_markers (KvsViewState *self);
const KvsMarker *kvs_view_state_find_marker (KvsViewState *self, gint64 time);
/* Adds or changes the marker at @time, or removes it if @note is NULL. */
void kvs_view_state_set_marker (KvsViewState *self, gint64 time, const char *note);
/* Goes on from the selected moment, or else from the edge of the view. FALSE if there is none. */
gboolean kvs_view_state_go_to_marker (KvsViewState *self, gboolean forward);

/* What the search for events has found. @hits may be NULL, in both. */
KvsHits *kvs_view_state_get_hits (KvsViewState *self);
void kvs_view_state_set_hits (KvsViewState *self, KvsHits *hits);

KvsLaneMode kvs_view_state_get_mode (KvsViewState *self);
void kvs_view_state_set_mode (KvsViewState *self, KvsLaneMode mode);
KvsLaneSettings *kvs_view_state_get_lane_settings (KvsViewState *self);
void kvs_view_state_set_lane_setting (KvsViewState *self, const char *key,
                                      const KvsLaneSetting *setting);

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
void kvs_view_state_go_to_span (KvsViewState *self, KvsSpanRef ref);
/* The same from a table, whose rows should stay: without a selection, the range that was visible
 * becomes one, until the user next zooms or pans. */
void kvs_view_state_visit_span (KvsViewState *self, KvsSpanRef ref);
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
/* What the timeline draws in colour: the spans of @report that pass the filter and any highlight of
 * theirs, whatever is selected. */
KvsQuery *kvs_view_state_make_drawn_query (KvsViewState *self, guint report);

/* Emits KVS_CHANGE_PAINT. */
void kvs_view_state_repaint (KvsViewState *self);
