#pragma once

#include "input/tracedat/tracedat-file.h"

/* Finds what it can of a v7 file that has lost its tables. */
gboolean kvs_tracedat_salvage (KvsTracedat *self, guint64 first_section, GError **error);
