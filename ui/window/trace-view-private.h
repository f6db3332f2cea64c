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
  KvsLanes *lanes;
  KvsFilterBar *filter_bar;
  GSimpleActionGroup *actions;
  KvsWorker *seeker; /* finds an exit to go to */
  KvsWorker *names_loader;
  int steps_owed; /* key presses that came while the seeker was busy; negative for backwards */
};

/* trace-view-actions.c */
void kvs_trace_view_init_actions (KvsTraceView *self);
