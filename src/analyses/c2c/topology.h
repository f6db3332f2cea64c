#pragma once

#include "input/reader.h"

/* The recorded machine's NUMA nodes and cache lines, as far as the file's header tells. */
typedef struct _KvsTopology KvsTopology;

#define KVS_MIN_LINE_SIZE 16
#define KVS_MAX_LINE_SIZE 1024

KvsTopology *kvs_topology_new (const KvsReader *reader);
void kvs_topology_free (KvsTopology *topology);

/* These two may give KVS_UNKNOWN. */
gint32 kvs_topology_get_cpu_node (const KvsTopology *topology, gint32 cpu);
gint32 kvs_topology_get_memory_node (const KvsTopology *topology, guint64 physical_address);
/* The recorded size, or else the usual one of the architecture. */
guint kvs_topology_get_line_size (const KvsTopology *topology);

static inline gboolean
kvs_is_line_size (guint64 size)
{
  return size >= KVS_MIN_LINE_SIZE && size <= KVS_MAX_LINE_SIZE && !(size & (size - 1));
}
