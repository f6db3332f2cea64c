#pragma once

#include "input/tracedat/tracedat-file.h"

/* Reads all of a trace.dat but its pages. */
gboolean kvs_tracedat_read_header (KvsTracedat *self, GError **error);
