#pragma once

#include "input/tracedat/tracedat-file.h"

/* Adds the events of the kernel's ring buffer pages to @batch, and damage for each unsound page. */
void kvs_tracedat_decode_pages (const KvsTracedat *self, const KvsCpuData *cpu, const guint8 *pages,
                                gsize size, KvsBatch *batch);
