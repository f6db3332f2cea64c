#pragma once

#include "load/load.h"
#include "model/trace.h"

static inline KvsTrace *
load_trace (const char *path)
{
  g_autoptr (GError) error = NULL;
  KvsTrace *trace = kvs_trace_load (path, NULL, NULL, &error);

  g_assert_no_error (error);
  return trace;
}
