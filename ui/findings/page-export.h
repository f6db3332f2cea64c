#pragma once

#include "ui/state/view-state.h"

#include <gtk/gtk.h>

/* Asks for a file, and writes the findings of what @state shows to it as an HTML page. */
void kvs_export_findings (GtkWidget *widget, KvsViewState *state);
