#pragma once

#include <glib.h>

/* The traces that any window of this process has opened, which no export may replace. Any thread
 * may call these. */

/* @path is "-" for the standard input. */
void kvs_remember_trace_path (const char *path);
/* Fails if @path is one of those traces, under any name. */
gboolean kvs_check_output_path (const char *path, GError **error);
