#include "ui/events/events-tab.h"

#include "analyses/events/describe.h"
#include "analyses/events/select.h"
#include "base/error.h"
#include "base/text.h"
#include "query/spans.h"
#include "ui/events/event-view.h"
#include "ui/events/hit-finder.h"
#include "ui/state/worker.h"
#include "ui/widgets/style.h"

#include <glib/gi18n.h>

#define PROGRESS_INTERVAL_MS 150
#define MAX_COPIED_ROWS 100000
/* Activating a row zooms in until the timeline spans this many screens of rows. */
#define SCREENS_OF_CONTEXT 4
#define MIN_CONTEXT 1000

/* What the timeline has selected, as far as it narrows the list. */
typedef struct
{
  gboolean has_exit;
  KvsSpanRef exit;
  gboolean has_range;
  KvsRange range;
  gboolean has_lanes;
} Scope;

typedef struct
{
  KvsEventFilter *filter;
  KvsPrinter *printer;
  Scope scope;
} Request;

struct _KvsEventsTab
{
  KvsTab parent_instance;

  GtkWidget *search_entry;
  GtkWidget *where_entry;
  GtkDropDown *name_menu;
  GtkToggleButton *narrow_button;
  GtkLabel *status_label;
  GtkWidget *progress_box;
  GtkProgressBar *progress_bar;
  GtkWidget *warning_box;
  GtkLabel *warning_label;
  GtkWidget *empty_label;
  GtkScrolledWindow *scroller;
  KvsEventView *view;

  KvsPrinter *printer;
  GPtrArray *names;
  char *where; /* The expression that was last entered, or NULL. */
  KvsWorker *worker;
  guint progress_timer;
  Scope scope;        /* of the last request */
  KvsEventList *list; /* as shown */
  KvsHitFinder *hit_finder;

  /* What choosing a row has done to the timeline. The list must not follow that. */
  KvsRange own_move;
  gint64 own_moment;
  gboolean has_own_exit;
  KvsSpanRef own_exit;
};

G_DEFINE_FINAL_TYPE (KvsEventsTab, kvs_events_tab, KVS_TYPE_TAB)

static KvsViewState *
get_state (KvsEventsTab *self)
{
  return kvs_tab_get_state (KVS_TAB (self));
}

static void
show_warning (KvsEventsTab *self, const char *message)
{
  g_autofree char *safe = kvs_message_for_display (message);
  const char *before =
      gtk_widget_get_visible (self->warning_box) ? gtk_label_get_text (self->warning_label) : "";
  g_autofree char *text = strstr (before, safe)
                              ? g_strdup (before)
                              : g_strconcat (before, *before ? "\n" : "", safe, NULL);

  gtk_label_set_text (self->warning_label, text);
  gtk_widget_set_tooltip_text (GTK_WIDGET (self->warning_label), text);
  gtk_widget_set_visible (self->warning_box, TRUE);
}

static void
hide_warning (KvsEventsTab *self)
{
  gtk_widget_set_visible (self->warning_box, FALSE);
}

static void
on_rows_shown (KvsEventsTab *self, const char *failure)
{
  if (failure)
    show_warning (self, failure);
  for (char *warning; (warning = kvs_printer_take_warning (self->printer)); g_free (warning))
    show_warning (self, warning);
}

static Scope
get_scope (KvsEventsTab *self)
{
  KvsViewState *state = get_state (self);
  Scope scope = { 0 };

  if (!gtk_toggle_button_get_active (self->narrow_button))
    return scope;
  scope.has_exit = kvs_view_state_get_exit (state, &scope.exit);
  self->has_own_exit &= scope.has_exit && scope.exit.owner == self->own_exit.owner &&
                        scope.exit.index == self->own_exit.index;
  if (self->has_own_exit)
    {
      scope.has_exit = self->scope.has_exit;
      scope.exit = self->scope.exit;
    }
  scope.has_range = !scope.has_exit && kvs_view_state_get_selection (state, &scope.range);
  scope.has_lanes = !scope.has_exit && kvs_view_state_get_lanes (state);
  return scope;
}

static gboolean
ranges_equal (KvsRange a, KvsRange b)
{
  return a.from == b.from && a.to == b.to;
}

static gboolean
scopes_equal (const Scope *a, const Scope *b)
{
  return a->has_exit == b->has_exit && a->has_range == b->has_range &&
         a->has_lanes == b->has_lanes &&
         (!a->has_exit || (a->exit.owner == b->exit.owner && a->exit.index == b->exit.index)) &&
         (!a->has_range || ranges_equal (a->range, b->range));
}

static KvsEventFilter *
make_filter (KvsEventsTab *self, const Scope *scope)
{
  KvsTrace *trace = kvs_view_state_get_trace (get_state (self));
  KvsEventFilter *filter =
      scope->has_exit
          ? kvs_event_filter_new_for_exit (trace, scope->exit)
          : kvs_event_filter_new (kvs_query_new (trace), kvs_printer_get_workspace (self->printer));
  guint name = gtk_drop_down_get_selected (self->name_menu);
  const char *search = gtk_editable_get_text (GTK_EDITABLE (self->search_entry));

  if (scope->has_range)
    {
      filter->query->from = scope->range.from;
      filter->query->to = scope->range.to;
    }
  if (scope->has_lanes)
    filter->query->owners = g_array_ref (kvs_view_state_get_lanes (get_state (self)));
  if (name > 0 && name <= self->names->len)
    filter->names = g_strdupv ((char *[]){ self->names->pdata[name - 1], NULL });
  filter->where = g_strdup (self->where);
  filter->search = *search ? g_strdup (search) : NULL;
  return filter;
}

static char *
describe_list (const Scope *scope, guint64 n_rows)
{
  g_autofree char *count = g_strdup_printf ("%'" G_GUINT64_FORMAT, n_rows);

  if (scope->has_exit)
    return g_strdup_printf (
        ngettext ("%s event of the selected exit", "%s events of the selected exit", n_rows),
        count);
  if (scope->has_lanes && scope->has_range)
    return g_strdup_printf (ngettext ("%s event of the selected lanes and range",
                                      "%s events of the selected lanes and range", n_rows),
                            count);
  if (scope->has_lanes)
    return g_strdup_printf (
        ngettext ("%s event of the selected lanes", "%s events of the selected lanes", n_rows),
        count);
  if (scope->has_range)
    return g_strdup_printf (
        ngettext ("%s event in the selected range", "%s events in the selected range", n_rows),
        count);
  return g_strdup_printf (ngettext ("%s event", "%s events", n_rows), count);
}

/* The selected moment where that is in view, or else the timeline's left edge. */
static gint64
get_timeline_time (KvsEventsTab *self)
{
  KvsRange visible = kvs_view_state_get_visible (get_state (self));
  gint64 moment;

  return kvs_view_state_get_moment (get_state (self), &moment) && moment >= visible.from &&
                 moment < visible.to
             ? moment
             : visible.from;
}

static void
hide_progress (KvsEventsTab *self)
{
  g_clear_handle_id (&self->progress_timer, g_source_remove);
  gtk_widget_set_visible (self->progress_box, FALSE);
  gtk_widget_set_visible (GTK_WIDGET (self->status_label), TRUE);
}

static gboolean
show_progress (gpointer data)
{
  KvsEventsTab *self = data;

  gtk_progress_bar_set_fraction (self->progress_bar,
                                 MAX (0, kvs_job_get_fraction (kvs_worker_get_job (self->worker))));
  gtk_widget_set_visible (GTK_WIDGET (self->status_label), FALSE);
  gtk_widget_set_visible (self->progress_box, TRUE);
  return G_SOURCE_CONTINUE;
}

static gpointer
run_request (gpointer input, KvsJob *job, GError **error)
{
  const Request *request = input;

  return kvs_events_select (request->filter, request->printer, job, error);
}

static void
on_result (gpointer owner, gpointer input, gpointer list, const GError *error)
{
  KvsEventsTab *self = owner;
  const Request *request = input;
  KvsViewState *state = get_state (self);
  g_autoptr (KvsEventViewport) viewport = NULL;
  g_autofree char *status = NULL;
  gboolean from_top = request->scope.has_exit || request->scope.has_range;

  hide_progress (self);
  on_rows_shown (self, error ? error->message : NULL);
  if (g_error_matches (error, KVS_ERROR, KVS_ERROR_USAGE))
    gtk_widget_add_css_class (self->where_entry, "error");
  if (!list)
    return;
  g_clear_pointer (&self->list, kvs_event_list_unref);
  self->list = kvs_event_list_ref (list);
  status = describe_list (&request->scope, kvs_event_list_get_n_rows (list));
  gtk_label_set_text (self->status_label, status);
  gtk_widget_set_visible (self->empty_label, kvs_event_list_get_n_rows (list) == 0);

  /* When all of the timeline is visible, start at the first match, which may lie before it. */
  if ((request->filter->search || request->filter->where || request->filter->names) &&
      kvs_view_state_get_visible (state).from == kvs_view_state_get_whole (state).from)
    from_top = TRUE;
  viewport = kvs_event_viewport_new (list, self->printer);
  kvs_event_view_set_viewport (self->view, viewport,
                               from_top ? G_MININT64 : get_timeline_time (self));
  kvs_hit_finder_show (self->hit_finder, list,
                       request->filter->search ? request->filter->search : request->filter->where);
}

static void
request_free (gpointer data)
{
  Request *request = data;

  kvs_event_filter_free (request->filter);
  kvs_printer_unref (request->printer);
  g_free (request);
}

static void
refresh (KvsEventsTab *self)
{
  static const KvsWork work = { .run = run_request,
                                .done = on_result,
                                .free_input = request_free,
                                .free_result = (GDestroyNotify) kvs_event_list_unref };
  Request *request;

  if (!self->worker)
    return;
  self->scope = get_scope (self);
  request = g_new (Request, 1);
  *request = (Request){ .filter = make_filter (self, &self->scope),
                        .printer = kvs_printer_ref (self->printer),
                        .scope = self->scope };
  kvs_worker_start (self->worker, &work, request);
  if (!self->progress_timer)
    self->progress_timer = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
}

/* Pressing "Selection Only" anew narrows the list even to an exit that one of its rows selected. */
static void
on_narrow_toggled (KvsEventsTab *self)
{
  self->has_own_exit = FALSE;
  refresh (self);
}

/* Half an expression is a mistake, so it waits for Enter. */
static void
apply_where (KvsEventsTab *self)
{
  const char *text = gtk_editable_get_text (GTK_EDITABLE (self->where_entry));

  g_free (self->where);
  self->where = *text ? g_strdup (text) : NULL;
  if (gtk_widget_has_css_class (self->where_entry, "error"))
    hide_warning (self);
  gtk_widget_remove_css_class (self->where_entry, "error");
  refresh (self);
}

static void
on_where_changed (KvsEventsTab *self)
{
  if (self->where && !*gtk_editable_get_text (GTK_EDITABLE (self->where_entry)))
    apply_where (self);
}

static void
stop (KvsEventsTab *self)
{
  kvs_worker_cancel (self->worker);
  hide_progress (self);
  gtk_label_set_text (self->status_label, _ ("Stopped. The list is unchanged"));
}

static void
on_search_stopped (KvsEventsTab *self)
{
  gtk_editable_set_text (GTK_EDITABLE (self->search_entry), "");
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
on_search_activated (KvsEventsTab *self)
{
  gtk_widget_grab_focus (GTK_WIDGET (self->view));
}

static void
on_row_chosen (KvsEventsTab *self, gint64 time, int tid)
{
  KvsViewState *state = get_state (self);
  const KvsRange whole = kvs_view_state_get_whole (state);

  /* An event outside any exit leaves the exit that the list is narrowed to, or the list would
   * change. */
  if (kvs_trace_find_exit_of_event (kvs_view_state_get_trace (state), tid, time, &self->own_exit))
    kvs_view_state_set_span (state, &self->own_exit);
  else if (!self->scope.has_exit)
    kvs_view_state_set_span (state, NULL);
  self->has_own_exit = kvs_view_state_get_exit (state, &self->own_exit);
  self->own_moment = time;
  kvs_view_state_set_moment (state, &time);
  if (time >= whole.from && time <= whole.to)
    kvs_view_state_reveal (state, time);
  self->own_move = kvs_view_state_get_visible (state);
}

static void
on_row_activated (KvsEventsTab *self, gint64 time, gint64 time_on_screen)
{
  KvsViewState *state = get_state (self);
  KvsRange visible = kvs_view_state_get_visible (state), whole = kvs_view_state_get_whole (state);
  gint64 length = (gint64) MIN ((double) (visible.to - visible.from),
                                MAX (MIN_CONTEXT, (double) time_on_screen * SCREENS_OF_CONTEXT));

  if (time < whole.from || time > whole.to)
    {
      kvs_show_toast (GTK_WIDGET (self), _ ("This event is outside the timeline"));
      return;
    }
  kvs_view_state_set_visible (
      state, (KvsRange){ .from = time - length / 2, .to = time - length / 2 + length });
  self->own_move = kvs_view_state_get_visible (state);
}

/* Among the hits of a search, the user's place is the row that they chose, wherever they then look.
 */
static gboolean
follows_view (KvsEventsTab *self)
{
  guint64 first_row, n_rows;

  return !ranges_equal (self->own_move, kvs_view_state_get_visible (get_state (self))) &&
         !(*gtk_editable_get_text (GTK_EDITABLE (self->search_entry)) &&
           kvs_event_view_get_selection (self->view, &first_row, &n_rows));
}

static void
kvs_events_tab_update (KvsTab *tab, KvsChange changes)
{
  KvsEventsTab *self = KVS_EVENTS_TAB (tab);
  Scope scope = get_scope (self);
  gint64 moment;

  if (!scopes_equal (&scope, &self->scope) || (scope.has_lanes && changes & KVS_CHANGE_LANES) ||
      (!self->list && !kvs_worker_get_job (self->worker)))
    refresh (self);
  else if (changes & KVS_CHANGE_MOMENT && kvs_view_state_get_moment (get_state (self), &moment) &&
           moment != self->own_moment)
    {
      self->own_moment = G_MININT64;
      kvs_event_view_scroll_to_time (self->view, moment);
    }
  else if (changes & KVS_CHANGE_VISIBLE && follows_view (self))
    {
      self->own_move = (KvsRange){ 0 };
      kvs_event_view_scroll_to_time (self->view, get_timeline_time (self));
    }
}

/* A file gets the whole list; the clipboard gets the selected rows, if there are any. */
static gboolean
write_export (gpointer data, KvsOutputFormat format, GOutputStream *stream, KvsJob *job,
              GError **error)
{
  KvsEventExport export = *(const KvsEventExport *) data;

  export.format = format;
  export.job = job;
  if (format != KVS_OUTPUT_TSV)
    {
      export.first_row = 0;
      export.n_rows = G_MAXUINT64;
    }
  else if (export.n_rows > MAX_COPIED_ROWS)
    return kvs_fail (
        error, KVS_ERROR_LIMIT,
        _ ("There are too many events for the clipboard. Select fewer, or export them."));
  return kvs_events_write (stream, &export, error);
}

static void
export_free (gpointer data)
{
  KvsEventExport *export = data;

  kvs_event_list_unref (export->list);
  kvs_printer_unref (export->printer);
  g_free (export);
}

static gboolean
kvs_events_tab_get_export (KvsTab *tab, KvsExport *export)
{
  KvsEventsTab *self = KVS_EVENTS_TAB (tab);
  KvsEventExport *rows;

  if (!self->list)
    return FALSE;
  rows = g_new (KvsEventExport, 1);
  *rows = (KvsEventExport){ .list = kvs_event_list_ref (self->list),
                            .printer = kvs_printer_ref (self->printer),
                            .first_row = 0,
                            .n_rows = kvs_event_list_get_n_rows (self->list) };
  kvs_event_view_get_selection (self->view, &rows->first_row, &rows->n_rows);
  *export = (KvsExport){ .write = write_export, .data = rows, .free_data = export_free };
  return TRUE;
}

static void
kvs_events_tab_start_search (KvsTab *tab)
{
  gtk_widget_grab_focus (KVS_EVENTS_TAB (tab)->search_entry);
}

static void
kvs_events_tab_dispose (GObject *object)
{
  KvsEventsTab *self = KVS_EVENTS_TAB (object);

  g_clear_handle_id (&self->progress_timer, g_source_remove);
  g_clear_pointer (&self->worker, kvs_worker_free);
  g_clear_pointer (&self->hit_finder, kvs_hit_finder_free);
  g_clear_pointer (&self->list, kvs_event_list_unref);
  g_clear_pointer (&self->names, g_ptr_array_unref);
  g_clear_pointer (&self->where, g_free);
  G_OBJECT_CLASS (kvs_events_tab_parent_class)->dispose (object);
  g_clear_pointer (&self->printer, kvs_printer_unref);
}

static void
kvs_events_tab_class_init (KvsEventsTabClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);
  g_autoptr (GtkCssProvider) style = gtk_css_provider_new ();

  G_OBJECT_CLASS (klass)->dispose = kvs_events_tab_dispose;
  KVS_TAB_CLASS (klass)->update = kvs_events_tab_update;
  KVS_TAB_CLASS (klass)->get_export = kvs_events_tab_get_export;
  KVS_TAB_CLASS (klass)->start_search = kvs_events_tab_start_search;

  gtk_css_provider_load_from_resource (style, "/org/kvmscope/events/events.css");
  gtk_style_context_add_provider_for_display (gdk_display_get_default (),
                                              GTK_STYLE_PROVIDER (style),
                                              GTK_STYLE_PROVIDER_PRIORITY_APPLICATION);
  gtk_widget_class_set_template_from_resource (widget_class, "/org/kvmscope/events/events-tab.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, search_entry);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, where_entry);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, name_menu);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, narrow_button);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, status_label);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, progress_box);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, progress_bar);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, warning_box);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, warning_label);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, empty_label);
  gtk_widget_class_bind_template_child (widget_class, KvsEventsTab, scroller);
  gtk_widget_class_bind_template_callback (widget_class, refresh);
  gtk_widget_class_bind_template_callback (widget_class, on_narrow_toggled);
  gtk_widget_class_bind_template_callback (widget_class, stop);
  gtk_widget_class_bind_template_callback (widget_class, apply_where);
  gtk_widget_class_bind_template_callback (widget_class, on_where_changed);
  gtk_widget_class_bind_template_callback (widget_class, hide_warning);
  gtk_widget_class_bind_template_callback (widget_class, on_search_stopped);
  gtk_widget_class_bind_template_callback (widget_class, on_search_activated);
}

static void
kvs_events_tab_init (KvsEventsTab *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
}

KvsTab *
kvs_events_tab_new (KvsViewState *state, KvsPrinter *printer, const char *warning)
{
  KvsEventsTab *self = g_object_new (KVS_TYPE_EVENTS_TAB, "state", state, "name", "events", "title",
                                     _ ("Events"), NULL);
  GtkStringList *menu = GTK_STRING_LIST (gtk_drop_down_get_model (self->name_menu));

  self->printer = kvs_printer_ref (printer);
  self->names = kvs_events_get_names (kvs_printer_get_workspace (printer));
  for (guint i = 0; i < self->names->len; i++)
    gtk_string_list_take (menu, kvs_text_for_display (self->names->pdata[i]));

  self->view = KVS_EVENT_VIEW (kvs_event_view_new (kvs_printer_get_workspace (printer)));
  kvs_set_accessible_label (self->view, _ ("Events"));
  g_signal_connect_swapped (self->view, "row-chosen", G_CALLBACK (on_row_chosen), self);
  g_signal_connect_swapped (self->view, "row-activated", G_CALLBACK (on_row_activated), self);
  g_signal_connect_swapped (self->view, "shown", G_CALLBACK (on_rows_shown), self);
  gtk_scrolled_window_set_child (self->scroller, GTK_WIDGET (self->view));
  self->worker = kvs_worker_new (self);
  self->hit_finder = kvs_hit_finder_new (GTK_WIDGET (self), state);
  if (warning)
    show_warning (self, warning);
  return KVS_TAB (self);
}
