#pragma once

#include "ui/state/document.h"

#include <gtk/gtk.h>

/* The exit rate over the whole trace, with the visible range as a handle. */
#define KVS_TYPE_OVERVIEW (kvs_overview_get_type ())
G_DECLARE_FINAL_TYPE (KvsOverview, kvs_overview, KVS, OVERVIEW, GtkWidget)

GtkWidget *kvs_overview_new (KvsDocument *document, KvsViewState *state);
