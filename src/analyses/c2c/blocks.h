#pragma once

#include "analyses/c2c/memory.h"

/* Fills in the blocks, lines and threads of @memory from its trace. */
gboolean kvs_memory_read_blocks (KvsMemory *memory, KvsJob *job, GError **error);

/* Whether the samples of @attr say what memory was touched, and how. */
gboolean kvs_attr_samples_memory (const KvsPerfAttr *attr);
