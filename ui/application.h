#pragma once

#include "ui/state/document.h"

/* Starts GTK. FALSE where there is no display. */
gboolean kvs_open_display (void);

/* Shows a window for each of @paths (may be NULL), read as @options says, until the last is closed.
 */
int kvs_run_application (const KvsRequest *options, const char *const *paths);
