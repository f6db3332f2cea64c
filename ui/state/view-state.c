#include "ui/state/view-state.h"

#include "query/matcher.h"

#include <math.h>

#define MIN_VISIBLE 20
/* Going to a span makes it fill this part of the width. */
#define SPAN_SHARE 0.6

struct _KvsViewState
{
  GObject parent_instance;

  KvsTrace *trace;
  KvsRange whole;
  KvsRange visible;
  KvsRange selection;
  gboolean has_selection;
  gboolean is_visiting; /* the selection is ours, and not the user's */
  gint64 marker;
  gboolean has_marker;
  GArray *lanes; /* replaced and never changed: queries share it */
  KvsSpanRef span;
  gboolean has_span;
  guint report;
  KvsQuery *filter;
  KvsQuery *highlight;
};

G_DEFINE_FINAL_TYPE (KvsViewState, kvs_view_state, G_TYPE_OBJECT)

static guint changed_signal;

static void
emit (KvsViewState *self, KvsChange changes)
{
  g_signal_emit (self, changed_signal, 0, changes);
}

static void
kvs_view_state_finalize (GObject *object)
{
  KvsViewState *self = KVS_VIEW_STATE (object);

  g_clear_pointer (&self->lanes, g_array_unref);
  g_clear_pointer (&self->filter, kvs_query_free);
  g_clear_pointer (&self->highlight, kvs_query_free);
  g_clear_pointer (&self->trace, kvs_trace_unref);
  G_OBJECT_CLASS (kvs_view_state_parent_class)->finalize (object);
}

static void
kvs_view_state_class_init (KvsViewStateClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = kvs_view_state_finalize;
  changed_signal = g_signal_new ("changed", KVS_TYPE_VIEW_STATE, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 1, G_TYPE_UINT);
}

static void
kvs_view_state_init (KvsViewState *self)
{
}

KvsViewState *
kvs_view_state_new (KvsTrace *trace, KvsRange whole)
{
  KvsViewState *self = g_object_new (KVS_TYPE_VIEW_STATE, NULL);

  whole.to = MAX (whole.to, whole.from + MIN_VISIBLE);
  self->trace = kvs_trace_ref (trace);
  self->whole = self->visible = whole;
  self->filter = kvs_query_new (trace);
  self->filter->no_idle = TRUE;
  return self;
}

KvsTrace *
kvs_view_state_get_trace (KvsViewState *self)
{
  return self->trace;
}

KvsRange
kvs_view_state_get_whole (KvsViewState *self)
{
  return self->whole;
}

KvsRange
kvs_view_state_get_visible (KvsViewState *self)
{
  return self->visible;
}

void
kvs_view_state_set_visible (KvsViewState *self, KvsRange range)
{
  gint64 length = CLAMP (range.to - range.from, MIN_VISIBLE, self->whole.to - self->whole.from);
  gint64 from = CLAMP (range.from, self->whole.from, self->whole.to - length);

  if (from == self->visible.from && from + length == self->visible.to)
    return;
  self->visible = (KvsRange){ from, from + length };
  if (self->is_visiting)
    kvs_view_state_set_selection (self, NULL);
  emit (self, KVS_CHANGE_VISIBLE | (self->has_selection ? 0 : KVS_CHANGE_RANGE));
}

void
kvs_view_state_zoom (KvsViewState *self, double factor, double anchor)
{
  double before = (double) (self->visible.to - self->visible.from);
  /* Rounded away from the length before, so that small steps still move at a few nanoseconds. */
  double wanted = factor > 1 ? ceil (before * factor) : floor (before * factor);
  double after = CLAMP (wanted, MIN_VISIBLE, (double) (self->whole.to - self->whole.from));
  gint64 from = self->visible.from + llround ((before - after) * anchor);

  kvs_view_state_set_visible (self, wanted > after && factor > 1
                                        ? self->whole
                                        : (KvsRange){ from, from + llround (after) });
}

void
kvs_view_state_pan (KvsViewState *self, double fraction)
{
  double limit = (double) (self->whole.to - self->whole.from);
  double distance = fraction * (double) (self->visible.to - self->visible.from);
  gint64 step = llround (CLAMP (distance, -limit, limit));

  kvs_view_state_set_visible (self,
                              (KvsRange){ self->visible.from + step, self->visible.to + step });
}

void
kvs_view_state_reveal (KvsViewState *self, gint64 time)
{
  gint64 length = self->visible.to - self->visible.from;

  if (time < self->visible.from || time >= self->visible.to)
    kvs_view_state_set_visible (self, (KvsRange){ time - length / 2, time - length / 2 + length });
}

gboolean
kvs_view_state_get_selection (KvsViewState *self, KvsRange *range)
{
  if (range)
    *range = self->selection;
  return self->has_selection;
}

void
kvs_view_state_set_selection (KvsViewState *self, const KvsRange *range)
{
  if (!range && !self->has_selection)
    return;
  self->has_selection = range != NULL;
  self->is_visiting = FALSE;
  if (range)
    self->selection = *range;
  emit (self, KVS_CHANGE_SELECTION | KVS_CHANGE_RANGE);
}

KvsRange
kvs_view_state_get_range (KvsViewState *self)
{
  return self->has_selection ? self->selection : self->visible;
}

gboolean
kvs_view_state_get_marker (KvsViewState *self, gint64 *time)
{
  if (time)
    *time = self->marker;
  return self->has_marker;
}

void
kvs_view_state_set_marker (KvsViewState *self, const gint64 *time)
{
  self->has_marker = time != NULL;
  if (time)
    self->marker = *time;
  emit (self, KVS_CHANGE_SELECTION);
}

GArray *
kvs_view_state_get_lanes (KvsViewState *self)
{
  return self->lanes;
}

gboolean
kvs_view_state_is_lane_selected (KvsViewState *self, guint lane)
{
  for (guint i = 0; self->lanes && i < self->lanes->len; i++)
    if (g_array_index (self->lanes, gint32, i) == (gint32) lane)
      return TRUE;
  return FALSE;
}

void
kvs_view_state_select_lanes (KvsViewState *self, guint first, guint count, gboolean extend)
{
  g_autofree guint8 *chosen = g_new0 (guint8, kvs_trace_count_vcpus (self->trace) + 1);
  gboolean all_were_chosen = extend;

  if (count == 0 && !self->lanes)
    return;
  for (guint i = 0; extend && self->lanes && i < self->lanes->len; i++)
    chosen[g_array_index (self->lanes, gint32, i)] = TRUE;
  for (guint lane = first; lane < first + count; lane++)
    all_were_chosen &= chosen[lane];
  memset (chosen + first, !all_were_chosen, count);

  g_clear_pointer (&self->lanes, g_array_unref);
  for (guint lane = 0; lane < kvs_trace_count_vcpus (self->trace); lane++)
    if (chosen[lane])
      kvs_query_list_add (&self->lanes, (gint32) lane);
  emit (self, KVS_CHANGE_LANES);
}

gboolean
kvs_view_state_get_span (KvsViewState *self, KvsSpanRef *span)
{
  if (span)
    *span = self->span;
  return self->has_span;
}

gboolean
kvs_view_state_get_exit (KvsViewState *self, KvsSpanRef *exit)
{
  return self->has_span && kvs_trace_find_holder (self->trace, self->span, exit);
}

void
kvs_view_state_set_span (KvsViewState *self, const KvsSpanRef *span)
{
  if (!span && !self->has_span)
    return;
  self->has_span = span != NULL;
  if (span)
    self->span = *span;
  emit (self, KVS_CHANGE_SPAN);
}

void
kvs_view_state_go_to_span (KvsViewState *self, KvsSpanRef ref)
{
  const KvsSpan span = kvs_trace_get_span (self->trace, ref);
  gint64 start = span.start, duration = span.end - span.start;
  /* An unpaired exit has no length to fit. */
  gint64 margin = duration ? (gint64) ((double) duration * (1 / SPAN_SHARE - 1) / 2) + 1 : 50000;

  kvs_view_state_set_visible (self, (KvsRange){ start - margin, start + duration + margin });
  kvs_view_state_set_span (self, &ref);
}

void
kvs_view_state_visit_span (KvsViewState *self, KvsSpanRef ref)
{
  gboolean is_ours = self->is_visiting || !self->has_selection;

  self->selection = kvs_view_state_get_range (self);
  self->has_selection = TRUE;
  self->is_visiting = FALSE;
  kvs_view_state_go_to_span (self, ref);
  self->is_visiting = is_ours;
  emit (self, KVS_CHANGE_SELECTION);
}

gboolean
kvs_view_state_is_visiting (KvsViewState *self)
{
  return self->is_visiting;
}

guint
kvs_view_state_get_report (KvsViewState *self)
{
  return self->report;
}

void
kvs_view_state_set_report (KvsViewState *self, guint report)
{
  if (report == self->report)
    return;
  self->report = report;
  kvs_view_state_take_highlight (self, NULL);
  emit (self, KVS_CHANGE_REPORT);
}

gboolean
kvs_report_heeds_no_idle (const KvsTrace *trace, guint report)
{
  /* Whoever names a pair of events wants all of its spans, and many of them lie in halts. */
  return report < KVS_N_BUILTIN_KINDS &&
         !(kvs_trace_get_kind (trace, report)->flags & KVS_KIND_SURVIVES_NO_IDLE);
}

const KvsQuery *
kvs_view_state_get_filter (KvsViewState *self)
{
  return self->filter;
}

void
kvs_view_state_take_filter (KvsViewState *self, KvsQuery *filter)
{
  kvs_query_free (self->filter);
  self->filter = filter;
  emit (self, KVS_CHANGE_FILTER);
}

void
kvs_view_state_set_names (KvsViewState *self, KvsNames *names)
{
  KvsQuery *filter = kvs_query_copy (self->filter);

  g_clear_pointer (&filter->names, kvs_names_unref);
  filter->names = kvs_names_ref (names);
  kvs_view_state_take_filter (self, filter);
}

const KvsQuery *
kvs_view_state_get_highlight (KvsViewState *self)
{
  return self->highlight;
}

void
kvs_view_state_take_highlight (KvsViewState *self, KvsQuery *highlight)
{
  if (!highlight && !self->highlight)
    return;
  if (highlight)
    kvs_view_state_set_report (self, highlight->kind);
  g_clear_pointer (&self->highlight, kvs_query_free);
  self->highlight = highlight;
  emit (self, KVS_CHANGE_HIGHLIGHT);
}

KvsQuery *
kvs_view_state_make_query (KvsViewState *self)
{
  KvsQuery *query = kvs_query_copy (self->filter);
  KvsRange range = kvs_view_state_get_range (self);

  query->from = range.from;
  query->to = range.to;
  g_clear_pointer (&query->owners, g_array_unref);
  query->owners = self->lanes ? g_array_ref (self->lanes) : NULL;
  return query;
}

KvsQuery *
kvs_view_state_make_report_query (KvsViewState *self, guint report)
{
  KvsQuery *query = kvs_view_state_make_query (self);

  query->kind = report;
  query->no_idle &= kvs_report_heeds_no_idle (self->trace, report);
  return query;
}

KvsQuery *
kvs_view_state_make_highlight_query (KvsViewState *self)
{
  KvsQuery *query = kvs_view_state_make_report_query (self, self->report);

  if (self->highlight)
    kvs_query_narrow (query, &self->highlight->key);
  return query;
}

void
kvs_view_state_repaint (KvsViewState *self)
{
  emit (self, KVS_CHANGE_PAINT);
}
