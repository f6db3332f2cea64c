#pragma once

#include "load/load.h"

/* The steps of a load. Their errors name the file. */

/* Opens @bytes, or else @path. */
KvsReader *kvs_open_for_load (const char *path, GBytes *bytes, const KvsLoadOptions *options,
                              KvsJob *job, GError **error);
/* Takes @reader. */
KvsTrace *kvs_read_to_end (const char *path, KvsReader *reader, const KvsLoadOptions *options,
                           KvsJob *job, GError **error);

void kvs_prefix_error_with_path (GError **error, const char *path);
