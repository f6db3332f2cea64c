#pragma once

#include "input/perf/perf.h"

/* What every process, and the kernel, had mapped at any moment of a recording. */
typedef struct _KvsAddressSpaces KvsAddressSpaces;

typedef struct
{
  const KvsTaskChange *change;
  guint32 backing;     /* the same for all maps of one file; never 0 */
  gboolean is_file;    /* otherwise anonymous memory, a heap or a stack */
  gboolean is_kernel;  /* its image or a module */
  gboolean is_private; /* to its process, and with no known file behind it */
} KvsMap;

/* The maps of one process at one moment. The value 0 is the empty address space. */
typedef guint32 KvsAddressSpace;

/* @changes are in time order, and must outlive the result. */
KvsAddressSpaces *kvs_address_spaces_new (const KvsTaskChange *changes, guint n_changes);
void kvs_address_spaces_free (KvsAddressSpaces *spaces);

/* What code in @cpu_mode saw: the kernel's maps, the process's, or none in a guest. */
KvsAddressSpace kvs_address_spaces_get (const KvsAddressSpaces *spaces, guint cpu_mode, gint32 pid,
                                        gint64 time);
/* NULL where nothing was mapped. */
const KvsMap *kvs_address_spaces_find (const KvsAddressSpaces *spaces, KvsAddressSpace space,
                                       guint64 address);

static inline guint64
kvs_map_get_file_offset (const KvsMap *map, guint64 address)
{
  return address - map->change->start + map->change->file_offset;
}
