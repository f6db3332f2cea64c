#include "analyses/c2c/topology.h"

#include "base/limits.h"
#include "input/bytes.h"
#include "input/perf/perf.h"

#define FEATURE_NUMA_TOPOLOGY 14
#define FEATURE_MEM_TOPOLOGY 22
#define FEATURE_LINE_SIZE 34
#define MAX_NODES 1024

typedef struct
{
  gint32 node;
  guint64 n_blocks;
  const guint8 *bitmap; /* in 64-bit words */
} MemoryNode;

struct _KvsTopology
{
  gboolean big_endian;
  guint line_size;
  gint32 cpu_nodes[KVS_MAX_CPUS];
  GBytes *memory_feature;
  guint64 block_size;
  GArray *memory_nodes;
};

/* @list is as in sysfs: "0-3,8", or empty for a node without CPUs. */
static void
assign_cpus (KvsTopology *topology, const char *list, gint32 node)
{
  for (guint i = 0; i < KVS_MAX_CPUS && g_ascii_isdigit (*list); i++)
    {
      char *end;
      guint64 first = g_ascii_strtoull (list, &end, 10);
      guint64 last = *end == '-' ? g_ascii_strtoull (end + 1, &end, 10) : first;

      for (guint64 cpu = first; cpu <= last && cpu < KVS_MAX_CPUS; cpu++)
        topology->cpu_nodes[cpu] = node;
      if (last >= KVS_MAX_CPUS)
        return;
      list = end + (*end == ',');
    }
}

static void
read_cpu_nodes (KvsTopology *topology, GBytes *feature)
{
  KvsCursor cursor = kvs_cursor_for_bytes (feature, topology->big_endian);
  guint32 n_nodes = kvs_cursor_u32 (&cursor);

  for (guint32 i = 0; i < MIN (n_nodes, MAX_NODES); i++)
    {
      guint32 node = kvs_cursor_u32 (&cursor);

      kvs_cursor_take (&cursor, 2 * sizeof (guint64)); /* total and free memory */

      guint32 length = kvs_cursor_u32 (&cursor);
      const guint8 *text = kvs_cursor_take (&cursor, length);
      g_autofree char *list = text ? g_strndup ((const char *) text, length) : NULL;

      if (list && node < MAX_NODES)
        assign_cpus (topology, list, node);
    }
}

static void
read_memory_nodes (KvsTopology *topology)
{
  KvsCursor cursor = kvs_cursor_for_bytes (topology->memory_feature, topology->big_endian);

  if (kvs_cursor_u64 (&cursor) != 1) /* the version */
    return;
  topology->block_size = kvs_cursor_u64 (&cursor);

  guint64 n_nodes = kvs_cursor_u64 (&cursor);

  for (guint64 i = 0; i < MIN (n_nodes, MAX_NODES); i++)
    {
      guint64 number = kvs_cursor_u64 (&cursor);
      MemoryNode node = { .node = (gint32) number };

      kvs_cursor_u64 (&cursor); /* the number of blocks, which the bitmap repeats */
      node.n_blocks = kvs_cursor_u64 (&cursor);
      node.bitmap = kvs_cursor_take (&cursor, (node.n_blocks / 64 + !!(node.n_blocks % 64)) * 8);
      if (node.bitmap && number < MAX_NODES)
        g_array_append_val (topology->memory_nodes, node);
    }
}

static guint
choose_line_size (const KvsReader *reader, gboolean big_endian)
{
  const char *machine = kvs_reader_get_recording (reader)->machine;
  g_autoptr (GBytes) feature = kvs_perf_load_feature (reader, FEATURE_LINE_SIZE);

  if (feature)
    {
      KvsCursor cursor = kvs_cursor_for_bytes (feature, big_endian);
      guint32 size = kvs_cursor_u32 (&cursor);

      if (kvs_is_line_size (size))
        return size;
    }
  if (machine && g_str_has_prefix (machine, "ppc64"))
    return 128;
  return machine && g_str_has_prefix (machine, "s390") ? 256 : 64;
}

KvsTopology *
kvs_topology_new (const KvsReader *reader)
{
  KvsTopology *topology = g_new0 (KvsTopology, 1);
  g_autoptr (GBytes) numa = kvs_perf_load_feature (reader, FEATURE_NUMA_TOPOLOGY);

  topology->big_endian = kvs_reader_get_recording (reader)->schema->big_endian;
  topology->line_size = choose_line_size (reader, topology->big_endian);
  for (guint cpu = 0; cpu < KVS_MAX_CPUS; cpu++)
    topology->cpu_nodes[cpu] = KVS_UNKNOWN;
  if (numa)
    read_cpu_nodes (topology, numa);
  topology->memory_nodes = g_array_new (FALSE, FALSE, sizeof (MemoryNode));
  topology->memory_feature = kvs_perf_load_feature (reader, FEATURE_MEM_TOPOLOGY);
  if (topology->memory_feature)
    read_memory_nodes (topology);
  return topology;
}

void
kvs_topology_free (KvsTopology *topology)
{
  g_array_unref (topology->memory_nodes);
  g_bytes_unref (topology->memory_feature);
  g_free (topology);
}

gint32
kvs_topology_get_cpu_node (const KvsTopology *topology, gint32 cpu)
{
  return cpu >= 0 && cpu < KVS_MAX_CPUS ? topology->cpu_nodes[cpu] : KVS_UNKNOWN;
}

gint32
kvs_topology_get_memory_node (const KvsTopology *topology, guint64 physical_address)
{
  if (!physical_address || !topology->block_size)
    return KVS_UNKNOWN;

  guint64 block = physical_address / topology->block_size;

  for (guint i = 0; i < topology->memory_nodes->len; i++)
    {
      const MemoryNode *node = &g_array_index (topology->memory_nodes, MemoryNode, i);

      if (block < node->n_blocks &&
          (kvs_load64 (node->bitmap + block / 64 * 8, topology->big_endian) >> (block % 64)) & 1)
        return node->node;
    }
  return KVS_UNKNOWN;
}

guint
kvs_topology_get_line_size (const KvsTopology *topology)
{
  return topology->line_size;
}
