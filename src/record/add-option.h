#pragma once

#include <glib.h>

/* Appends an options section with one option to the version 7 trace.dat at @path. The file is valid
 * after each step, so a failure leaves it as it was. */
gboolean kvs_tracedat_add_option (const char *path, guint16 id, GBytes *data, GError **error);
