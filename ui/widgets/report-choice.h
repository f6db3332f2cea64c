#pragma once

#include "ui/state/view-state.h"

#include <gtk/gtk.h>

/* A drop-down that shows and sets the state's report. It is hidden where there is only one. */
GtkWidget *kvs_report_choice_new (KvsViewState *state);
