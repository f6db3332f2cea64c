#pragma once

#include "ui/state/document.h"

#include <adwaita.h>

/* A window with one trace, or with the start page. */
#define KVS_TYPE_WINDOW (kvs_window_get_type ())
G_DECLARE_FINAL_TYPE (KvsWindow, kvs_window, KVS, WINDOW, AdwApplicationWindow)

/* Files that the user opens in it are read as @options says. */
KvsWindow *kvs_window_new (GtkApplication *application, const KvsRequest *options);
/* Takes @request. A window that has a trace already opens another window. */
void kvs_window_open (KvsWindow *self, KvsRequest *request);
