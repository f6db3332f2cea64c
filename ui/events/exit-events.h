#pragma once

#include "analyses/events/printer.h"
#include "ui/state/view-state.h"

#include <gtk/gtk.h>

/* The first events of the selected exit, for the details pane. */
#define KVS_TYPE_EXIT_EVENTS (kvs_exit_events_get_type ())
G_DECLARE_FINAL_TYPE (KvsExitEvents, kvs_exit_events, KVS, EXIT_EVENTS, GtkBox)

GtkWidget *kvs_exit_events_new (KvsViewState *state, KvsPrinter *printer);
