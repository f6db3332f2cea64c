#include "ui/analysis.h"
#include "ui/sidebar/sidebar.h"
#include "ui/state/describe.h"
#include "ui/tabs/query-tab.h"
#include "ui/tabs/tabs.h"
#include "ui/timeline/overview.h"
#include "ui/widgets/split.h"
#include "ui/widgets/style.h"
#include "ui/window/settings.h"
#include "ui/window/trace-view-private.h"

G_DEFINE_FINAL_TYPE (KvsTraceView, kvs_trace_view, ADW_TYPE_BIN)

/* The tabs about exits that are no report. */
enum
{
  TAB_SLOWEST = -5,
  TAB_VCPUS,
  TAB_GUEST_TASKS,
  TAB_PREEMPTORS,
  TAB_COMPARE,
};

/* The first tabs, in the order of use. The other reports follow, then Compare and the analyses. */
static const int first_tabs[] = { KVS_KIND_EXITS,  TAB_SLOWEST,     TAB_VCPUS,
                                  TAB_GUEST_TASKS, KVS_KIND_RESUME, KVS_KIND_INTERRUPTS,
                                  TAB_PREEMPTORS };

/* @id is a kind, or one of the above. NULL where the trace cannot fill the tab. */
static KvsTab *
create_exits_tab (KvsTraceView *self, int id)
{
  const KvsTrace *trace = self->document->trace;
  const KvsTraceInfo *info = kvs_trace_get_info (trace);

  if (kvs_trace_count_vcpus (trace) == 0)
    return NULL;
  switch (id)
    {
    case TAB_SLOWEST:
      return info->has_entries ? kvs_slowest_tab_new (self->state) : NULL;
    case TAB_VCPUS:
      return kvs_vcpus_tab_new (self->state);
    case TAB_GUEST_TASKS:
      return kvs_workspace_count_traces (self->document->workspace) > 1
                 ? kvs_guest_tasks_tab_new (self->state)
                 : NULL;
    case TAB_PREEMPTORS:
      return info->has_part[KVS_PART_PREEMPTED] ? kvs_preemptors_tab_new (self->state) : NULL;
    case TAB_COMPARE:
      return kvs_compare_tab_new (self->state, self->request);
    default:
      return kvs_trace_has_report (trace, (guint) id) ? kvs_report_tab_new (self->state, (guint) id)
                                                      : NULL;
    }
}

static guint
count_tabs (const KvsTraceView *self)
{
  return G_N_ELEMENTS (first_tabs) + kvs_trace_count_kinds (self->document->trace) + 1 +
         self->document->analysis_results->len;
}

/* NULL where there is no tab at this @place. */
static KvsTab *
create_tab (KvsTraceView *self, guint place)
{
  const guint n_kinds = kvs_trace_count_kinds (self->document->trace);
  const KvsAnalysisResult *result;

  if (place < G_N_ELEMENTS (first_tabs))
    return create_exits_tab (self, first_tabs[place]);
  place -= G_N_ELEMENTS (first_tabs);
  if (place > n_kinds)
    {
      result =
          &g_array_index (self->document->analysis_results, KvsAnalysisResult, place - n_kinds - 1);
      return kvs_analysis_for_result (result)->create_tab
                 ? kvs_analysis_for_result (result)->create_tab (result->data, self->state)
                 : NULL;
    }
  for (guint i = 0; place < n_kinds && i < G_N_ELEMENTS (first_tabs); i++)
    if (first_tabs[i] == (int) place)
      return NULL;
  return create_exits_tab (self, place < n_kinds ? (int) place : TAB_COMPARE);
}

/* Returns its page. */
static int
append_tab (KvsTraceView *self, KvsTab *tab)
{
  return gtk_notebook_append_page (self->tabs, GTK_WIDGET (tab),
                                   gtk_label_new (kvs_tab_get_title (tab)));
}

/* FALSE once all are there. One at a time, because together they would hold up the first frame. */
static gboolean
add_next_tab (gpointer data)
{
  KvsTraceView *self = data;

  while (self->next_tab < count_tabs (self))
    {
      KvsTab *tab = create_tab (self, self->next_tab++);

      if (!tab)
        continue;
      append_tab (self, tab);
      return TRUE;
    }
  g_clear_handle_id (&self->tab_adder, g_source_remove);
  return FALSE;
}

static void
fill_sidebar (KvsTraceView *self)
{
  self->exit_pane = GTK_WIDGET (kvs_exit_pane_new (self->document, self->state));
  gtk_box_append (self->sidebar, self->exit_pane);
  if (kvs_trace_get_info (self->document->trace)->has_entries)
    {
      gtk_box_append (self->sidebar, gtk_separator_new (GTK_ORIENTATION_HORIZONTAL));
      gtk_box_append (self->sidebar, GTK_WIDGET (kvs_histogram_pane_new (self->state)));
    }
  kvs_remember (self->sidebar, "visible", "show-sidebar");
  kvs_remember (self->sidebar_split, "size", "sidebar-width");
}

/* The first layout, the panes and the lanes get a frame each: together they would stall the main
 * loop, above all where GTK draws without a GPU. */
static gboolean
reveal_next (GtkWidget *widget, GdkFrameClock *clock, gpointer data)
{
  KvsTraceView *self = KVS_TRACE_VIEW (widget);
  guint frame = self->n_first_frames++;

  gtk_widget_set_opacity (GTK_WIDGET (self->content), frame >= 1);
  gtk_widget_set_opacity (GTK_WIDGET (self->lanes), frame >= 2);
  return frame < 2;
}

static gboolean
kvs_trace_view_grab_focus (GtkWidget *widget)
{
  return gtk_widget_grab_focus (GTK_WIDGET (KVS_TRACE_VIEW (widget)->lanes));
}

static void
kvs_trace_view_dispose (GObject *object)
{
  KvsTraceView *self = KVS_TRACE_VIEW (object);

  g_clear_pointer (&self->seeker, kvs_worker_free);
  g_clear_pointer (&self->names_loader, kvs_worker_free);
  g_clear_handle_id (&self->tab_adder, g_source_remove);
  g_clear_pointer (&self->request, kvs_request_free);
  g_clear_object (&self->actions);
  G_OBJECT_CLASS (kvs_trace_view_parent_class)->dispose (object);
}

static void
kvs_trace_view_finalize (GObject *object)
{
  KvsTraceView *self = KVS_TRACE_VIEW (object);

  g_object_unref (self->state);
  kvs_document_unref (self->document);
  G_OBJECT_CLASS (kvs_trace_view_parent_class)->finalize (object);
}

static void
kvs_trace_view_class_init (KvsTraceViewClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_trace_view_dispose;
  G_OBJECT_CLASS (klass)->finalize = kvs_trace_view_finalize;
  widget_class->grab_focus = kvs_trace_view_grab_focus;
  /* Here, because a toast would take it on its way up to the window. */
  gtk_widget_class_add_binding_action (widget_class, GDK_KEY_Escape, 0, "view.clear", NULL);
  g_type_ensure (KVS_TYPE_SPLIT);
  gtk_widget_class_set_template_from_resource (widget_class, KVS_RESOURCES "window/trace-view.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, content);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, sidebar_split);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, timeline_split);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, overview_row);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, mode_button);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, lanes_scroller);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, tables);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, tabs);
  gtk_widget_class_bind_template_child (widget_class, KvsTraceView, sidebar);
}

static void
kvs_trace_view_init (KvsTraceView *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  kvs_remember (self->timeline_split, "size", "timeline-share");
  self->seeker = kvs_worker_new (self);
  self->names_loader = kvs_worker_new (self);
}

KvsTraceView *
kvs_trace_view_new (KvsDocument *document, const KvsRequest *request)
{
  KvsTraceView *self = g_object_new (KVS_TYPE_TRACE_VIEW, NULL);
  gboolean has_exits = kvs_trace_count_vcpus (document->trace) > 0;

  self->document = kvs_document_ref (document);
  self->state = kvs_document_create_state (document);

  self->filter_bar = kvs_filter_bar_new (self->state);
  gtk_box_prepend (self->content, GTK_WIDGET (self->filter_bar));
  self->overview = kvs_overview_new (document, self->state);
  gtk_box_append (self->overview_row, self->overview);
  self->lanes = kvs_lanes_new (document, self->state);
  gtk_scrolled_window_set_child (self->lanes_scroller, GTK_WIDGET (self->lanes));
  gtk_box_append (self->tables, kvs_scope_bar_new (self->state));

  gtk_widget_set_visible (GTK_WIDGET (self->sidebar), has_exits);
  if (has_exits)
    fill_sidebar (self);
  self->request = kvs_request_for_other (request, NULL);
  add_next_tab (self);
  self->tab_adder = g_idle_add (add_next_tab, self);
  kvs_trace_view_init_actions (self);
  gtk_widget_add_tick_callback (GTK_WIDGET (self), reveal_next, NULL, NULL);
  return self;
}

static void
replace_child (GtkBox *box, GtkWidget **child, GtkWidget *successor)
{
  gtk_box_insert_child_after (box, successor, *child);
  gtk_box_remove (box, *child);
  *child = successor;
}

/* Whether the tables that were made for @before have all the controls that @after calls for. */
static gboolean
tables_still_fit (const KvsDocument *before, const KvsDocument *after)
{
  const KvsTraceInfo *had = kvs_trace_get_info (before->trace),
                     *has = kvs_trace_get_info (after->trace);

  for (guint kind = 0; kind < kvs_trace_count_kinds (before->trace); kind++)
    if (kvs_trace_has_report (before->trace, kind) != kvs_trace_has_report (after->trace, kind))
      return FALSE;
  if (kvs_trace_count_spans (before->trace, KVS_KIND_TIMERS) == 0 &&
      kvs_trace_count_spans (after->trace, KVS_KIND_TIMERS) > 0)
    return FALSE;
  return had->has_entries == has->has_entries && had->has_guests == has->has_guests &&
         memcmp (had->has_part, has->has_part, sizeof has->has_part) == 0 &&
         had->has_endings >= has->has_endings && had->has_gaps >= has->has_gaps &&
         had->has_nested_exits >= has->has_nested_exits &&
         before->analysis_results->len == after->analysis_results->len;
}

/* The tables ask the state, and so stay as the user has set them up. The tabs of analyses are made
 * from a document's results. They follow the last table. */
static void
remove_outdated_tabs (KvsTraceView *self, gboolean keeps_tables)
{
  const guint first_analysis = count_tabs (self) - self->document->analysis_results->len;

  for (int page = gtk_notebook_get_n_pages (self->tabs); page-- > 0;)
    if (!keeps_tables || !KVS_IS_QUERY_TAB (gtk_notebook_get_nth_page (self->tabs, page)))
      gtk_notebook_remove_page (self->tabs, page);
  self->next_tab = keeps_tables ? MIN (self->next_tab, first_analysis) : 0;
}

void
kvs_trace_view_renew (KvsTraceView *self, KvsDocument *document, KvsRange visible)
{
  g_autofree char *tab =
      g_strdup (gtk_widget_get_name (GTK_WIDGET (kvs_trace_view_get_tab (self))));
  const guint report = kvs_view_state_get_report (self->state);
  KvsDocument *before = self->document;

  remove_outdated_tabs (self, tables_still_fit (before, document));
  self->document = kvs_document_ref (document);
  kvs_lanes_set_document (self->lanes, document);
  gtk_box_remove (self->overview_row, self->overview);
  kvs_view_state_renew (self->state, document->trace, document->whole, visible);
  self->overview = kvs_overview_new (document, self->state);
  gtk_box_append (self->overview_row, self->overview);
  if (self->exit_pane)
    replace_child (self->sidebar, &self->exit_pane,
                   GTK_WIDGET (kvs_exit_pane_new (document, self->state)));
  while (add_next_tab (self))
    continue;
  if (kvs_trace_view_show_tab (self, tab))
    kvs_view_state_set_report (self->state, report);
  kvs_worker_cancel (self->seeker);
  kvs_free_in_background (before, (GDestroyNotify) kvs_document_unref);
}

static gboolean
has_only_timed_vcpus (const KvsDocument *document)
{
  return kvs_trace_count_vcpus (document->trace) > 0 &&
         kvs_trace_get_info (document->trace)->has_entries && document->lane_groups->len == 0;
}

gboolean
kvs_trace_view_grow (KvsTraceView *self, KvsDocument *document)
{
  const KvsRange whole = kvs_view_state_get_whole (self->state);
  const KvsRange visible = kvs_view_state_get_visible (self->state);
  const gboolean is_zoomed = visible.to - visible.from < whole.to - whole.from;

  /* Only a new view opens at a flight recorder's exit. */
  if (!has_only_timed_vcpus (self->document) || !has_only_timed_vcpus (document) ||
      kvs_trace_get_recording (document->trace)->mark.tid)
    return FALSE;
  kvs_trace_view_renew (self, document, is_zoomed ? visible : document->whole);
  if (kvs_view_state_get_origin (self->state) == whole.from)
    kvs_view_state_set_origin (self->state, document->whole.from);
  if (kvs_trace_get_info (document->trace)->has_guests)
    kvs_view_state_set_names (self->state, document->names);
  return TRUE;
}

gboolean
kvs_trace_view_is_in_use (KvsTraceView *self)
{
  GtkWidget *focus = gtk_root_get_focus (gtk_widget_get_root (GTK_WIDGET (self)));

  return focus && gtk_widget_is_ancestor (focus, GTK_WIDGET (self)) &&
         (gtk_widget_get_ancestor (focus, GTK_TYPE_POPOVER) ||
          (GTK_IS_EDITABLE (focus) && gtk_widget_is_ancestor (focus, GTK_WIDGET (self->tabs))));
}

KvsViewState *
kvs_trace_view_get_state (KvsTraceView *self)
{
  return self->state;
}

GActionGroup *
kvs_trace_view_get_actions (KvsTraceView *self)
{
  return G_ACTION_GROUP (self->actions);
}

gboolean
kvs_trace_view_show_tab (KvsTraceView *self, const char *name)
{
  for (int page = 0; page < gtk_notebook_get_n_pages (self->tabs) || add_next_tab (self); page++)
    if (g_str_equal (name, gtk_widget_get_name (gtk_notebook_get_nth_page (self->tabs, page))))
      {
        gtk_notebook_set_current_page (self->tabs, page);
        return TRUE;
      }
  /* The large histogram takes room among the tabs only once it is asked for. */
  if (!g_str_equal (name, "histogram") || !kvs_trace_get_info (self->document->trace)->has_entries)
    return FALSE;
  gtk_notebook_set_current_page (self->tabs,
                                 append_tab (self, kvs_histogram_tab_new (self->state)));
  return TRUE;
}

KvsTab *
kvs_trace_view_get_tab (KvsTraceView *self)
{
  return KVS_TAB (
      gtk_notebook_get_nth_page (self->tabs, gtk_notebook_get_current_page (self->tabs)));
}
