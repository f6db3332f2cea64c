#include "analyses/c2c/address-spaces.h"

#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

/* A space is a binary tree over the stretches between all maps' bounds. Mapping copies one or two
 * paths and shares the rest, so every earlier state stays readable and a fork costs nothing. */

#define KERNEL_PID (-1)
#define MAP_FLAG_SHARED 0x1
#define MAP_FLAG_HUGE_PAGES 0x40000

typedef struct
{
  KvsAddressSpace children[2];
  guint32 map; /* The map's index + 1. It applies wherever no node below has a newer one. */
} Node;

typedef struct
{
  gint64 since;
  KvsAddressSpace space;
} Version;

typedef struct
{
  GArray *versions;
  gboolean has_exited;
} Process;

struct _KvsAddressSpaces
{
  GArray *maps;
  GArray *bounds;
  GArray *nodes;
  GHashTable *processes;
};

static void
process_free (gpointer data)
{
  Process *process = data;

  g_array_unref (process->versions);
  g_free (process);
}

static guint64
get_end (const KvsTaskChange *map)
{
  return map->start + MIN (map->length, G_MAXUINT64 - map->start);
}

static int
compare_addresses (gconstpointer a, gconstpointer b)
{
  guint64 left = *(const guint64 *) a, right = *(const guint64 *) b;

  return (left > right) - (left < right);
}

static GArray *
collect_bounds (const KvsTaskChange *changes, guint n_changes)
{
  GArray *bounds = g_array_new (FALSE, FALSE, sizeof (guint64));
  guint n_distinct = 1;

  g_array_append_vals (bounds, (guint64[]){ 0, G_MAXUINT64 }, 2);
  for (guint i = 0; i < n_changes; i++)
    if (changes[i].kind == KVS_TASK_MAP)
      g_array_append_vals (bounds, (guint64[]){ changes[i].start, get_end (&changes[i]) }, 2);
  g_array_sort (bounds, compare_addresses);
  for (guint i = 1; i < bounds->len; i++)
    if (g_array_index (bounds, guint64, i) != g_array_index (bounds, guint64, n_distinct - 1))
      g_array_index (bounds, guint64, n_distinct++) = g_array_index (bounds, guint64, i);
  return g_array_set_size (bounds, n_distinct);
}

/* @space, which lies between bounds @low and @high, with the newest map laid over it. */
static KvsAddressSpace
overlay (KvsAddressSpaces *spaces, KvsAddressSpace space, guint low, guint high,
         const KvsTaskChange *map)
{
  guint64 start = g_array_index (spaces->bounds, guint64, low);
  guint64 end = g_array_index (spaces->bounds, guint64, high);
  Node node = { .map = spaces->maps->len };

  if (map->start >= end || get_end (map) <= start)
    return space;
  if (map->start > start || get_end (map) < end)
    {
      guint middle = low + (high - low) / 2;

      node = g_array_index (spaces->nodes, Node, space);
      node.children[0] = overlay (spaces, node.children[0], low, middle, map);
      node.children[1] = overlay (spaces, node.children[1], middle, high, map);
    }
  g_array_append_val (spaces->nodes, node);
  return spaces->nodes->len - 1;
}

static gboolean
is_anonymous (const char *name, guint32 flags)
{
  static const char *const prefixes[] = { "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
                                          "[heap]", "[stack",    "[anon" };

  for (guint i = 0; i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (name, prefixes[i]))
      return TRUE;
  return (flags & MAP_FLAG_HUGE_PAGES) != 0;
}

static KvsMap
describe_map (const KvsTaskChange *change, GHashTable *backings)
{
  const char *name = change->name ? change->name : "";
  gboolean has_inode = change->major || change->minor || change->inode || change->inode_generation;
  KvsMap map = {
    .change = change,
    .is_file = !is_anonymous (name, change->flags),
    .is_kernel = (change->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL,
  };
  GString *key = g_string_new (NULL);

  if (has_inode)
    g_string_printf (key, "inode %u:%u:%" G_GUINT64_FORMAT ":%" G_GUINT64_FORMAT, change->major,
                     change->minor, change->inode, change->inode_generation);
  else if (map.is_file)
    g_string_printf (key, "file %s", name);
  for (guint i = 0; i < change->build_id_size; i++)
    g_string_append_printf (key, " %02x", change->build_id[i]);

  map.is_private =
      !map.is_kernel && !has_inode && !change->build_id_size && !(change->flags & MAP_FLAG_SHARED);
  map.backing = GPOINTER_TO_UINT (g_hash_table_lookup (backings, key->str));
  if (!map.backing)
    map.backing = g_hash_table_size (backings) + 1;
  g_hash_table_insert (backings, g_string_free (key, FALSE), GUINT_TO_POINTER (map.backing));
  return map;
}

static Process *
find_process (const KvsAddressSpaces *spaces, gint32 pid)
{
  return g_hash_table_lookup (spaces->processes, GINT_TO_POINTER (pid));
}

static KvsAddressSpace
get_latest (const KvsAddressSpaces *spaces, gint32 pid)
{
  const Process *process = find_process (spaces, pid);

  return process ? g_array_index (process->versions, Version, process->versions->len - 1).space : 0;
}

static void
add_version (KvsAddressSpaces *spaces, gint32 pid, gint64 time, KvsAddressSpace space)
{
  Process *process = find_process (spaces, pid);

  if (!process)
    {
      process = g_new0 (Process, 1);
      process->versions = g_array_new (FALSE, FALSE, sizeof (Version));
      g_hash_table_insert (spaces->processes, GINT_TO_POINTER (pid), process);
    }
  g_array_append_vals (process->versions, &(Version){ .since = time, .space = space }, 1);
}

static void
add_map (KvsAddressSpaces *spaces, const KvsTaskChange *change, GHashTable *backings)
{
  KvsMap map = describe_map (change, backings);
  gint32 pid = map.is_kernel ? KERNEL_PID : change->pid;

  /* Any other map without a process belongs to a guest's kernel. */
  if (!change->length || (pid == KERNEL_PID && !map.is_kernel))
    return;
  g_array_append_val (spaces->maps, map);
  add_version (spaces, pid, change->time,
               overlay (spaces, get_latest (spaces, pid), 0, spaces->bounds->len - 1, change));
}

static void
apply (KvsAddressSpaces *spaces, const KvsTaskChange *change, GHashTable *backings)
{
  Process *process = find_process (spaces, change->pid);
  gboolean is_leader = change->tid == change->pid && change->pid != KERNEL_PID;

  /* Other threads may outlive the leader, so its maps stay until its id is used again. */
  if (process && is_leader)
    {
      if (process->has_exited && change->kind != KVS_TASK_EXIT)
        add_version (spaces, change->pid, change->time, 0);
      process->has_exited = change->kind == KVS_TASK_EXIT;
    }

  if (change->kind == KVS_TASK_MAP)
    add_map (spaces, change, backings);
  else if (change->kind == KVS_TASK_EXEC && is_leader)
    add_version (spaces, change->pid, change->time, 0);
  else if (change->kind == KVS_TASK_FORK && is_leader && change->pid != change->parent_pid)
    {
      /* perf makes up a fork for each process that was running, and lists its maps itself. */
      gboolean inherits =
          !(change->misc & PERF_RECORD_MISC_FORK_EXEC) && change->parent_pid != KERNEL_PID;

      add_version (spaces, change->pid, change->time,
                   inherits ? get_latest (spaces, change->parent_pid) : 0);
    }
}

KvsAddressSpaces *
kvs_address_spaces_new (const KvsTaskChange *changes, guint n_changes)
{
  KvsAddressSpaces *spaces = g_new0 (KvsAddressSpaces, 1);
  g_autoptr (GHashTable) backings = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  spaces->maps = g_array_new (FALSE, FALSE, sizeof (KvsMap));
  spaces->bounds = collect_bounds (changes, n_changes);
  spaces->nodes = g_array_set_size (g_array_new (FALSE, TRUE, sizeof (Node)), 1);
  spaces->processes = g_hash_table_new_full (NULL, NULL, NULL, process_free);
  for (guint i = 0; i < n_changes; i++)
    apply (spaces, &changes[i], backings);
  return spaces;
}

void
kvs_address_spaces_free (KvsAddressSpaces *spaces)
{
  g_array_unref (spaces->maps);
  g_array_unref (spaces->bounds);
  g_array_unref (spaces->nodes);
  g_hash_table_unref (spaces->processes);
  g_free (spaces);
}

KvsAddressSpace
kvs_address_spaces_get (const KvsAddressSpaces *spaces, guint cpu_mode, gint32 pid, gint64 time)
{
  const Process *process = NULL;

  if (cpu_mode == PERF_RECORD_MISC_KERNEL)
    process = find_process (spaces, KERNEL_PID);
  else if (cpu_mode == PERF_RECORD_MISC_USER && pid != KERNEL_PID)
    process = find_process (spaces, pid);
  if (!process)
    return 0;

  guint low = 0, high = process->versions->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (process->versions, Version, middle).since <= time)
        low = middle + 1;
      else
        high = middle;
    }
  return low ? g_array_index (process->versions, Version, low - 1).space : 0;
}

const KvsMap *
kvs_address_spaces_find (const KvsAddressSpaces *spaces, KvsAddressSpace space, guint64 address)
{
  guint low = 0, high = spaces->bounds->len - 1, found = 0;

  while (space)
    {
      const Node *node = &g_array_index (spaces->nodes, Node, space);
      guint middle = low + (high - low) / 2;
      gboolean is_above = address >= g_array_index (spaces->bounds, guint64, middle);

      found = MAX (found, node->map);
      low = is_above ? middle : low;
      high = is_above ? high : middle;
      space = node->children[is_above];
    }
  return found ? &g_array_index (spaces->maps, KvsMap, found - 1) : NULL;
}
