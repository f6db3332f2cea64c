#pragma once

#include "base/job.h"

typedef gboolean (*KvsWriteFunc) (GOutputStream *stream, gpointer user_data, GError **error);

/* Has @func write @path. An existing file is replaced only once all of it is on disk; after a
 * failure it is intact and nothing is left behind. The error names @path. */
gboolean kvs_write_file (const char *path, KvsWriteFunc func, gpointer user_data, GError **error);

/* For refusing to write an export over its own trace. */
gboolean kvs_is_same_file (const char *path, const char *other_path);
