#pragma once

#include "ui/state/worker.h"
#include "ui/window/trace-view.h"
#include "ui/window/window.h"

typedef struct _KvsLive KvsLive;

struct _KvsWindow
{
  AdwApplicationWindow parent_instance;

  AdwWindowTitle *title;
  GMenu *recent_menu;
  GtkWidget *view_tools;
  GtkWidget *live_tools;
  GtkButton *follow_button;
  GtkMenuButton *notes_button;
  GtkBox *notes_list;
  GtkInfoBar *notes_bar;
  GtkLabel *notes_label;
  GtkInfoBar *reload_bar;
  GtkInfoBar *clock_bar;
  GtkLabel *clock_label;
  GtkInfoBar *guest_bar;
  GtkLabel *guest_label;
  GtkInfoBar *preview_bar;
  GtkLabel *preview_label;
  GtkProgressBar *preview_progress;
  AdwToastOverlay *toasts;
  GtkStack *pages;
  GtkWidget *recent_group;
  GtkListBox *recent_list;
  GtkLabel *record_command;
  AdwStatusPage *loading_page;
  GtkProgressBar *progress;
  GtkLabel *error_label;
  AdwBin *trace_page;

  KvsRequest *options;
  KvsRequest *request;    /* of the view */
  KvsRequest *unanswered; /* It waits for what the user knows about its last guest. */
  GStrv offered_guests;
  KvsTraceView *view;
  KvsWorker *loader;
  KvsWorker *previewer;
  KvsLive *live; /* NULL unless it follows a stream. */
  guint progress_timer;
  GFileMonitor *monitor;
  GCancellable *closing;
};

/* window.c */
void kvs_window_open_path (KvsWindow *self, const char *path);
/* The request of the view, with the names that the user has loaded since. */
KvsRequest *kvs_window_renew_request (KvsWindow *self);
void kvs_window_show_document (KvsWindow *self, KvsDocument *document, const KvsRequest *request);
/* Takes @request. */
void kvs_window_start_loading (KvsWindow *self, KvsRequest *request);
/* Reads the trace again, with @pair (may be NULL) added. The old one stays if that fails. */
void kvs_window_reload (KvsWindow *self, const char *pair);
/* Reads it again with the frequency that was estimated for its clock. */
void kvs_window_use_frequency (KvsWindow *self);
void kvs_window_cancel_loading (KvsWindow *self);
void kvs_window_show_waiting (KvsWindow *self, const char *title, const char *heading);
void kvs_window_show_failure (KvsWindow *self, const GError *error);
/* Puts a later snapshot in the place of the view's document, as kvs_trace_view_renew () does. */
void kvs_window_renew_document (KvsWindow *self, KvsDocument *document, KvsRange visible);

/* window-live.c */
/* Takes @request. */
void kvs_window_follow (KvsWindow *self, KvsRequest *request);
void kvs_live_free (KvsLive *live);

/* window-actions.c */
void kvs_window_init_actions (KvsWindow *self);
void kvs_window_update_actions (KvsWindow *self);

/* window-workspace.c */
void kvs_window_save_workspace (KvsWindow *self);
/* Gives the view of a reloaded trace the place, the markers and the lanes of the one before.
 * @new_khz is the frequency that has turned its ticks into time, or 0. */
void kvs_carry_over_view (KvsViewState *before, KvsViewState *after, guint64 new_khz);
gint64 kvs_ticks_to_time (gint64 ticks, guint64 khz);

/* window-guests.c */
void kvs_window_add_guests (KvsWindow *self, const char *const *paths);
void kvs_window_choose_guest (KvsWindow *self);
void kvs_window_offer_guests (KvsWindow *self, const KvsDocument *document);
/* FALSE if no answer of the user's would help with @error, which loading @request gave. */
gboolean kvs_window_ask_about_guest (KvsWindow *self, const KvsRequest *request,
                                     const GError *error);

/* window-preview.c */
void kvs_window_start_preview (KvsWindow *self, const KvsRequest *request);
gboolean kvs_window_shows_preview (KvsWindow *self);
/* For a load that has failed or was cancelled: a part must not pass for the whole. */
void kvs_window_drop_preview (KvsWindow *self);
void kvs_carry_over_filter (KvsViewState *preview, KvsViewState *state);

/* window-recent.c */
void kvs_window_init_recent (KvsWindow *self);
void kvs_add_recent_file (const char *path);

/* window-notes.c */
void kvs_window_show_notes (KvsWindow *self, const KvsDocument *document);
