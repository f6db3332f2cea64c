#include "query/matcher.h"
#include "ui/state/view-state-private.h"

G_DEFINE_FINAL_TYPE (KvsViewState, kvs_view_state, G_TYPE_OBJECT)

const char *const kvs_lane_mode_names[] = {
  [KVS_LANE_SHARES] = "shares", [KVS_LANE_RATE] = "rate", [KVS_LANE_DURATIONS] = "durations", NULL
};

static guint changed_signal;

void
kvs_view_state_emit (KvsViewState *self, KvsChange changes)
{
  g_signal_emit (self, changed_signal, 0, changes);
}

static void
kvs_view_state_finalize (GObject *object)
{
  KvsViewState *self = KVS_VIEW_STATE (object);

  g_clear_pointer (&self->lanes, g_array_unref);
  g_array_unref (self->earlier_places);
  g_array_unref (self->later_places);
  g_array_unref (self->markers);
  g_clear_pointer (&self->hits, kvs_hits_unref);
  g_clear_pointer (&self->lane_settings, g_hash_table_unref);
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
  self->earlier_places = g_array_new (FALSE, FALSE, sizeof (KvsViewPlace));
  self->later_places = g_array_new (FALSE, FALSE, sizeof (KvsViewPlace));
  self->markers = kvs_markers_new ();
}

KvsViewState *
kvs_view_state_new (KvsTrace *trace, KvsRange whole)
{
  KvsViewState *self = g_object_new (KVS_TYPE_VIEW_STATE, NULL);

  whole.to = MAX (whole.to, whole.from + KVS_MIN_VISIBLE);
  self->trace = kvs_trace_ref (trace);
  self->whole = self->visible = whole;
  self->origin = whole.from;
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
  kvs_view_state_select_dots (self, range, NULL);
}

void
kvs_view_state_select_dots (KvsViewState *self, const KvsRange *range, const KvsDotBox *box)
{
  if (!range && !self->has_selection)
    return;
  self->has_selection = range != NULL;
  self->has_box = range && box;
  self->is_visiting = FALSE;
  if (range)
    self->selection = *range;
  if (box)
    self->box = *box;
  kvs_view_state_emit (self, KVS_CHANGE_SELECTION | KVS_CHANGE_RANGE);
}

const KvsDotBox *
kvs_view_state_get_box (KvsViewState *self)
{
  return self->has_box ? &self->box : NULL;
}

KvsRange
kvs_view_state_get_range (KvsViewState *self)
{
  return self->has_selection ? self->selection : self->visible;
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
  kvs_view_state_emit (self, KVS_CHANGE_LANES);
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
    {
      self->span = *span;
      kvs_view_state_set_moment (self, NULL);
    }
  kvs_view_state_emit (self, KVS_CHANGE_SPAN);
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
  kvs_view_state_emit (self, KVS_CHANGE_REPORT);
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
  kvs_view_state_emit (self, KVS_CHANGE_FILTER);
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
  kvs_view_state_emit (self, KVS_CHANGE_HIGHLIGHT);
}

KvsQuery *
kvs_view_state_make_query (KvsViewState *self)
{
  return kvs_view_state_make_report_query (self, KVS_KIND_EXITS);
}

KvsQuery *
kvs_view_state_make_report_query (KvsViewState *self, guint report)
{
  KvsQuery *query = kvs_query_copy (self->filter);
  KvsRange range = kvs_view_state_get_range (self);

  query->kind = report;
  query->no_idle &= kvs_report_heeds_no_idle (self->trace, report);
  query->from = range.from;
  query->to = range.to;
  g_clear_pointer (&query->owners, g_array_unref);
  if (self->has_box)
    kvs_query_list_add (&query->owners, (gint32) self->box.vcpu);
  else if (self->lanes)
    query->owners = g_array_ref (self->lanes);
  if (self->has_box && self->box.kind == report)
    {
      query->min_duration = MAX (query->min_duration, self->box.min_duration);
      query->max_duration = MIN (query->max_duration, self->box.max_duration);
    }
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

KvsQuery *
kvs_view_state_make_drawn_query (KvsViewState *self, guint report)
{
  KvsQuery *query = kvs_query_copy (self->filter);

  query->kind = report;
  query->no_idle &= kvs_report_heeds_no_idle (self->trace, report);
  query->from = self->whole.from;
  query->to = self->whole.to;
  g_clear_pointer (&query->owners, g_array_unref);
  if (self->highlight && self->highlight->kind == report)
    kvs_query_narrow (query, &self->highlight->key);
  return query;
}

KvsLaneMode
kvs_view_state_get_mode (KvsViewState *self)
{
  return self->mode;
}

void
kvs_view_state_set_mode (KvsViewState *self, KvsLaneMode mode)
{
  if (mode == self->mode)
    return;
  self->mode = mode;
  kvs_view_state_emit (self, KVS_CHANGE_MODE);
}

KvsLaneSettings *
kvs_view_state_get_lane_settings (KvsViewState *self)
{
  return self->lane_settings;
}

void
kvs_view_state_set_lane_setting (KvsViewState *self, const char *key, const KvsLaneSetting *setting)
{
  g_autoptr (GHashTable) before = self->lane_settings;

  self->lane_settings = kvs_lane_settings_with (before, key, setting);
  kvs_view_state_emit (self, KVS_CHANGE_LANE_SETTINGS);
}

void
kvs_view_state_repaint (KvsViewState *self)
{
  kvs_view_state_emit (self, KVS_CHANGE_PAINT);
}
