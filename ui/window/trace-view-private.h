#pragma once

#include "ui/state/worker.h"
#include "ui/timeline/lanes.h"
#include "ui/window/bars.h"
#include "ui/window/trace-view.h"

struct _KvsTraceView
{
  AdwBin parent_instance;

  GtkBox *content;
  GtkWidget *sidebar_split;
  GtkWidget *timeline_split;
  GtkBox *overview_row;
  GtkMenuButton *mode_button;
  GtkScrolledWindow *lanes_scroller;
  GtkBox *tables;
  GtkNotebook *tabs;
  GtkBox *sidebar;

  KvsDocument *document;
  KvsViewState *state;
  KvsRequest *request;
  guint n_first_frames;
  guint next_tab;
  guint tab_adder;
  GtkWidget *overview;
  GtkWidget *exit_pane;
  KvsLanes *lanes;
  KvsFilterBar *filter_bar;
  GSimpleActionGroup *actions;
  KvsWorker *seeker; /* finds an exit to go to */
  KvsWorker *names_loader;
  int steps_owed; /* key presses that came while the seeker was busy; negative for backwards */
};

/* trace-view-actions.c */
void kvs_trace_view_init_actions (KvsTraceView *self);
/* @run gets the view, and then the parameter. */
void kvs_trace_view_add_action (KvsTraceView *self, const char *name, const GVariantType *parameter,
                                GCallback run);
void kvs_trace_view_set_enabled (KvsTraceView *self, const char *name, gboolean is_enabled);

/* trace-view-timeline.c */
void kvs_trace_view_add_timeline_actions (KvsTraceView *self);
gboolean kvs_trace_view_handle_timeline_key (KvsTraceView *self, guint key);
