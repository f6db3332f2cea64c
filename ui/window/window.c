#include "base/text.h"
#include "base/units.h"
#include "ui/analysis.h"
#include "ui/widgets/files.h"
#include "ui/widgets/style.h"
#include "ui/window/settings.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

#define PROGRESS_INTERVAL_MS 60

G_DEFINE_FINAL_TYPE (KvsWindow, kvs_window, ADW_TYPE_APPLICATION_WINDOW)

/* Follows the state of the load, and leaves the focus where it is. */
static void
update_page (KvsWindow *self)
{
  if (!kvs_worker_get_job (self->loader))
    {
      g_clear_handle_id (&self->progress_timer, g_source_remove);
      /* A bar that has pulsed keeps the frame clock running, even out of sight. */
      gtk_progress_bar_set_fraction (self->progress, 0);
    }
  kvs_window_update_actions (self);
}

static void
show_page (KvsWindow *self, const char *name)
{
  gboolean is_trace = g_str_equal (name, "trace");

  gtk_stack_set_visible_child_name (self->pages, name);
  gtk_widget_set_visible (self->view_tools, is_trace);
  gtk_widget_insert_action_group (GTK_WIDGET (self), "view",
                                  is_trace ? kvs_trace_view_get_actions (self->view) : NULL);
  if (is_trace)
    gtk_widget_grab_focus (GTK_WIDGET (self->view));
  else
    gtk_widget_child_focus (gtk_stack_get_visible_child (self->pages), GTK_DIR_TAB_FORWARD);
  update_page (self);
}

static void
set_titles (KvsWindow *self, const char *title, const char *subtitle)
{
  g_autofree char *for_desktop =
      title ? g_strdup_printf ("%s – kvmscope", title) : g_strdup ("kvmscope");

  gtk_window_set_title (GTK_WINDOW (self), for_desktop);
  adw_window_title_set_title (self->title, title ? title : "kvmscope");
  adw_window_title_set_subtitle (self->title, subtitle);
}

/* Loading */

static void
on_file_changed (KvsWindow *self, GFile *file, GFile *other, GFileMonitorEvent event)
{
  if (event == G_FILE_MONITOR_EVENT_CHANGED || event == G_FILE_MONITOR_EVENT_CREATED)
    gtk_info_bar_set_revealed (self->reload_bar, TRUE);
}

static void
watch_file (KvsWindow *self)
{
  g_autoptr (GFile) file = g_file_new_for_path (self->request->path);

  g_clear_object (&self->monitor);
  if (self->live || !kvs_request_is_for_file (self->request))
    return;
  kvs_add_recent_file (self->request->workspace ? self->request->workspace->path
                                                : self->request->path);
  self->monitor = g_file_monitor (file, G_FILE_MONITOR_NONE, NULL, NULL);
  if (self->monitor)
    g_signal_connect_object (self->monitor, "changed", G_CALLBACK (on_file_changed), self,
                             G_CONNECT_SWAPPED);
}

/* After a reload the user is where they were, or at the tab of the pair that they added. */
static void
carry_over (KvsWindow *self, KvsTraceView *view, const KvsRequest *request)
{
  guint n_pairs = request->pairs ? g_strv_length (request->pairs) : 0;
  gboolean has_new_pair =
      n_pairs > (self->request->pairs ? g_strv_length (self->request->pairs) : 0);

  kvs_carry_over_view (kvs_trace_view_get_state (self->view), kvs_trace_view_get_state (view),
                       request->tsc_khz == self->request->tsc_khz ? 0 : request->tsc_khz);
  if (kvs_window_shows_preview (self))
    kvs_carry_over_filter (kvs_trace_view_get_state (self->view), kvs_trace_view_get_state (view));
  kvs_trace_view_show_tab (
      view, has_new_pair ? request->pairs[n_pairs - 1]
                         : gtk_widget_get_name (GTK_WIDGET (kvs_trace_view_get_tab (self->view))));
}

static void
replace_view (KvsWindow *self, KvsDocument *document, const KvsRequest *request)
{
  KvsTraceView *view = kvs_trace_view_new (document, request);
  g_autoptr (KvsTraceView) before = self->view ? g_object_ref (self->view) : NULL;

  adw_bin_set_child (self->trace_page, GTK_WIDGET (view));
  if (before)
    carry_over (self, view, request);
  else if (document->saved_view && document->saved_view->tab)
    kvs_trace_view_show_tab (view, document->saved_view->tab);
  else if (document->filter->kind != KVS_KIND_EXITS)
    kvs_trace_view_show_tab (view,
                             kvs_trace_get_kind (document->trace, document->filter->kind)->name);
  self->view = view;
}

void
kvs_window_show_document (KvsWindow *self, KvsDocument *document, const KvsRequest *request)
{
  g_autofree char *summary = kvs_document_summarize (document);
  const gboolean keeps_view =
      kvs_window_shows_preview (self) && kvs_trace_view_grow (self->view, document);

  if (!keeps_view)
    replace_view (self, document, request);
  g_clear_pointer (&self->request, kvs_request_free);
  self->request = kvs_request_copy (request);
  set_titles (self, document->title, summary);
  gtk_info_bar_set_revealed (self->preview_bar, request->preview_size > 0);
  if (!request->preview_size)
    {
      kvs_worker_cancel (self->previewer);
      kvs_window_show_notes (self, document);
      kvs_window_offer_guests (self, document);
      watch_file (self);
    }
  if (keeps_view)
    update_page (self);
  else
    show_page (self, "trace");
}

void
kvs_window_renew_document (KvsWindow *self, KvsDocument *document, KvsRange visible)
{
  g_autofree char *summary = kvs_document_summarize (document);
  /* A warning that the user has closed does not come back with each snapshot. */
  const gboolean was_closed =
      !gtk_info_bar_get_revealed (self->notes_bar) && *gtk_label_get_text (self->notes_label);
  g_autofree char *closed = g_strdup (was_closed ? gtk_label_get_text (self->notes_label) : NULL);

  kvs_trace_view_renew (self->view, document, visible);
  set_titles (self, document->title, summary);
  if (!gtk_widget_get_visible (GTK_WIDGET (gtk_menu_button_get_popover (self->notes_button))))
    kvs_window_show_notes (self, document);
  if (g_strcmp0 (closed, gtk_label_get_text (self->notes_label)) == 0)
    gtk_info_bar_set_revealed (self->notes_bar, FALSE);
}

void
kvs_window_show_failure (KvsWindow *self, const GError *error)
{
  g_autofree char *message = kvs_message_for_display (error->message);

  gtk_label_set_text (self->error_label, message);
  show_page (self, "error");
  gtk_label_select_region (self->error_label, 0, 0);
}

static gpointer
load (gpointer request, KvsJob *job, GError **error)
{
  return kvs_request_follow_workspace (request, error)
             ? kvs_document_load (request, kvs_analysis_loaders, job, error)
             : NULL;
}

static void
on_loaded (gpointer owner, gpointer request, gpointer document, const GError *error)
{
  KvsWindow *self = owner;

  if (!document)
    kvs_window_drop_preview (self);
  if (document)
    kvs_window_show_document (self, document, request);
  else if (self->view)
    {
      show_page (self, "trace");
      if (((KvsRequest *) request)->guests->len == self->request->guests->len)
        kvs_show_error (self, _ ("Could Not Read the Trace Again"), error);
      else if (!kvs_window_ask_about_guest (self, request, error))
        kvs_show_error (self, _ ("Could Not Add the Guest"), error);
    }
  else
    kvs_window_show_failure (self, error);
}

static gboolean
show_progress (gpointer data)
{
  KvsWindow *self = data;
  KvsJob *job = kvs_worker_get_job (self->loader);
  const char *stage = kvs_job_get_title (job);
  double fraction = kvs_job_get_fraction (job);
  GtkProgressBar *bar = kvs_window_shows_preview (self) ? self->preview_progress : self->progress;

  gtk_progress_bar_set_text (bar, stage ? stage : "");
  if (fraction < 0)
    gtk_progress_bar_pulse (bar);
  else
    gtk_progress_bar_set_fraction (bar, fraction);
  return G_SOURCE_CONTINUE;
}

void
kvs_window_show_waiting (KvsWindow *self, const char *title, const char *heading)
{
  if (!self->view)
    set_titles (self, title, NULL);
  adw_status_page_set_title (self->loading_page, heading);
  gtk_progress_bar_set_fraction (self->progress, 0);
  gtk_info_bar_set_revealed (self->reload_bar, FALSE);
  gtk_info_bar_set_revealed (self->guest_bar, FALSE);
  show_page (self, "loading");
  if (!self->progress_timer)
    self->progress_timer = g_timeout_add (PROGRESS_INTERVAL_MS, show_progress, self);
}

void
kvs_window_start_loading (KvsWindow *self, KvsRequest *request)
{
  static const KvsWork work = { load, on_loaded, (GDestroyNotify) kvs_request_free,
                                (GDestroyNotify) kvs_document_unref };
  g_autofree char *title = kvs_request_get_title (request);
  g_autofree char *heading = g_strdup_printf (_ ("Opening %s"), title);

  if (!self->view)
    kvs_window_start_preview (self, request);
  /* The worker rewrites the request for a workspace, so nothing may read it after this. */
  kvs_worker_start (self->loader, &work, request);
  kvs_window_show_waiting (self, title, heading);
}

void
kvs_window_cancel_loading (KvsWindow *self)
{
  kvs_worker_cancel (self->loader);
  kvs_window_drop_preview (self);
  g_clear_pointer (&self->live, kvs_live_free);
  gtk_widget_set_visible (self->live_tools, FALSE);
  if (!self->view)
    set_titles (self, NULL, NULL);
  show_page (self, self->view ? "trace" : "start");
}

void
kvs_window_open (KvsWindow *self, KvsRequest *request)
{
  if (self->view || self->live || kvs_worker_get_job (self->loader))
    self = kvs_window_new (gtk_window_get_application (GTK_WINDOW (self)), self->options);
  if (request->history_size)
    kvs_window_follow (self, request);
  else
    kvs_window_start_loading (self, request);
  gtk_window_present (GTK_WINDOW (self));
}

void
kvs_window_open_path (KvsWindow *self, const char *path)
{
  kvs_window_open (self, kvs_request_for_other (self->options, path));
}

KvsRequest *
kvs_window_renew_request (KvsWindow *self)
{
  KvsRequest *request = kvs_request_copy (self->request);
  KvsNames *names = kvs_view_state_get_filter (kvs_trace_view_get_state (self->view))->names;

  g_clear_pointer (&request->names, kvs_names_unref);
  request->names = kvs_names_ref (names);
  return request;
}

void
kvs_window_reload (KvsWindow *self, const char *pair)
{
  KvsRequest *request = kvs_window_renew_request (self);
  if (pair)
    {
      guint count = request->pairs ? g_strv_length (request->pairs) : 0;

      request->pairs = g_renew (char *, request->pairs, count + 2);
      request->pairs[count] = g_strdup (pair);
      request->pairs[count + 1] = NULL;
    }
  kvs_window_start_loading (self, request);
}

/* Rewrites a limit of the loaded range, if there is one, from ticks to seconds. */
static void
convert_limit (char **limit, gint64 ticks, guint64 khz)
{
  if (!*limit)
    return;
  g_free (*limit);
  *limit = kvs_format_time (kvs_ticks_to_time (ticks, khz), FALSE);
}

void
kvs_window_use_frequency (KvsWindow *self)
{
  const KvsTraceInfo *info =
      kvs_trace_get_info (kvs_view_state_get_trace (kvs_trace_view_get_state (self->view)));
  KvsRequest *request;

  if (info->estimated_khz == 0)
    return;
  request = kvs_window_renew_request (self);
  request->tsc_khz = info->estimated_khz;
  convert_limit (&request->from, info->loaded.from, request->tsc_khz);
  convert_limit (&request->to, info->loaded.to, request->tsc_khz);
  kvs_window_start_loading (self, request);
}

static gboolean
kvs_window_close_request (GtkWindow *window)
{
  kvs_save_settings ();
  return GTK_WINDOW_CLASS (kvs_window_parent_class)->close_request (window);
}

static void
kvs_window_dispose (GObject *object)
{
  KvsWindow *self = KVS_WINDOW (object);

  g_cancellable_cancel (self->closing);
  g_clear_object (&self->closing);
  g_clear_object (&self->monitor);
  g_clear_handle_id (&self->progress_timer, g_source_remove);
  g_clear_pointer (&self->live, kvs_live_free);
  g_clear_pointer (&self->loader, kvs_worker_free);
  g_clear_pointer (&self->previewer, kvs_worker_free);
  g_clear_pointer (&self->request, kvs_request_free);
  g_clear_pointer (&self->options, kvs_request_free);
  g_clear_pointer (&self->unanswered, kvs_request_free);
  g_clear_pointer (&self->offered_guests, g_strfreev);
  self->view = NULL;
  G_OBJECT_CLASS (kvs_window_parent_class)->dispose (object);
}

static void
kvs_window_class_init (KvsWindowClass *klass)
{
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS (klass);

  G_OBJECT_CLASS (klass)->dispose = kvs_window_dispose;
  GTK_WINDOW_CLASS (klass)->close_request = kvs_window_close_request;
  gtk_widget_class_set_template_from_resource (widget_class, KVS_RESOURCES "window/window.ui");
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, title);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, recent_menu);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, view_tools);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, live_tools);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, follow_button);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, notes_button);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, notes_list);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, notes_bar);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, notes_label);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, reload_bar);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, clock_bar);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, clock_label);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, guest_bar);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, guest_label);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, preview_bar);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, preview_label);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, preview_progress);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, toasts);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, pages);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, recent_group);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, recent_list);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, record_command);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, loading_page);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, progress);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, error_label);
  gtk_widget_class_bind_template_child (widget_class, KvsWindow, trace_page);
}

static void
on_bar_closed (GtkInfoBar *bar)
{
  gtk_info_bar_set_revealed (bar, FALSE);
}

static void
kvs_window_init (KvsWindow *self)
{
  gtk_widget_init_template (GTK_WIDGET (self));
  self->loader = kvs_worker_new (self);
  self->previewer = kvs_worker_new (self);
  self->closing = g_cancellable_new ();
  g_signal_connect (self->notes_bar, "response", G_CALLBACK (on_bar_closed), NULL);
  g_signal_connect (self->clock_bar, "response", G_CALLBACK (on_bar_closed), NULL);
  g_signal_connect (self->guest_bar, "response", G_CALLBACK (on_bar_closed), NULL);
  g_signal_connect (self->reload_bar, "response", G_CALLBACK (on_bar_closed), NULL);
  kvs_remember (self, "default-width", "window-width");
  kvs_remember (self, "default-height", "window-height");
  kvs_remember (self, "maximized", "window-maximized");
  kvs_window_init_actions (self);
  kvs_window_init_recent (self);
  set_titles (self, NULL, NULL);
  show_page (self, "start");
}

KvsWindow *
kvs_window_new (GtkApplication *application, const KvsRequest *options)
{
  KvsWindow *self = g_object_new (KVS_TYPE_WINDOW, "application", application, NULL);
  /* A dialog of one window leaves the others alone. */
  g_autoptr (GtkWindowGroup) group = gtk_window_group_new ();

  gtk_window_group_add_window (group, GTK_WINDOW (self));
  self->options = kvs_request_for_other (options, NULL);
  return self;
}
