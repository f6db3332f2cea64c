#pragma once

#include "analyses/findings/findings.h"
#include "ui/state/view-state.h"

#include <gtk/gtk.h>

/* Sets the view, the filter and the tab to what shows @finding. @widget is within the trace's
 * view. */
void kvs_show_evidence (GtkWidget *widget, KvsViewState *state, const KvsFinding *finding);
