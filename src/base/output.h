#pragma once

#include "base/job.h"

typedef gboolean (*KvsWriteFunc) (GOutputStream *stream, gpointer user_data, GError **error);

/* Calls @func to write @path. An existing file is replaced only once all of it is on disk; after a
 * failure or a signal it is intact and nothing is left behind. The error names @path. */
gboolean kvs_write_file (const char *path, KvsWriteFunc func, gpointer user_data, GError **error);

/* Fails with KVS_ERROR_USAGE if writing @output_path would destroy the trace, under whatever name
 * or link. "-" is standard output as @output_path, and standard input as @trace_path. */
gboolean kvs_check_output_is_not_trace (const char *output_path, const char *trace_path,
                                        GError **error);
