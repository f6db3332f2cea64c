#include "base/memory.h"

#include "base/error.h"
#include "base/spill.h"

#include <glib/gi18n.h>
#include <malloc.h>
#include <stdatomic.h>
#include <sys/resource.h>

#define RESERVE ((guint64) 64 << 20)
/* Measuring reads a dozen files, so it waits for as long as a load needs to fill what was free. */
#define MAX_BYTES_PER_US 20000
#define MIN_CHECK_INTERVAL_US 20000
#define MAX_CHECK_INTERVAL_US 500000

/* Where a version of the control groups keeps a group's limit, and the part of its usage that the
 * kernel cannot simply drop. That usage includes the groups below. */
typedef struct
{
  const char *controller;
  const char *mount_point;
  const char *limit_file;
  const char *usage_key;
} Hierarchy;

static const Hierarchy hierarchies[] = {
  {
      .controller = "",
      .mount_point = "sys/fs/cgroup",
      .limit_file = "memory.max",
      .usage_key = "anon ",
  },
  {
      .controller = "memory",
      .mount_point = "sys/fs/cgroup/memory",
      .limit_file = "memory.limit_in_bytes",
      .usage_key = "total_rss ",
  },
};

static _Atomic guint64 memory_limit; /* It is 0 until it is set or asked for. */

gboolean
kvs_fail_out_of_memory (GError **error)
{
  return kvs_fail (
      error, KVS_ERROR_LIMIT,
      _ ("There is not enough memory for the whole trace. Load a part with --from and --to."));
}

/* The number behind @key in a file of the kernel's, or @fallback. */
static guint64
read_number (const char *folder, const char *name, const char *key, guint64 fallback)
{
  g_autofree char *path = g_build_filename (folder, name, NULL);
  g_autofree char *text = NULL;
  const char *found = g_file_get_contents (path, &text, NULL, NULL) ? strstr (text, key) : NULL;
  char *end;
  guint64 value = found ? g_ascii_strtoull (found + strlen (key), &end, 10) : 0;

  return found && end != found + strlen (key) ? value : fallback;
}

/* What is left of @limit beyond a reserve. */
static guint64
subtract_usage (guint64 limit, guint64 usage)
{
  return limit - MIN (limit, usage + MIN (RESERVE, limit / 8));
}

/* The least room in @group and the groups above it. */
static guint64
measure_group (const char *root, const Hierarchy *hierarchy, const char *group)
{
  g_autofree char *path = g_strdup (group);
  guint64 room = G_MAXUINT64;

  for (;;)
    {
      g_autofree char *folder = g_build_filename (root, hierarchy->mount_point, path, NULL);
      const guint64 limit = read_number (folder, hierarchy->limit_file, "", G_MAXUINT64);
      char *last_slash = strrchr (path, '/');

      if (limit != G_MAXUINT64)
        {
          const guint64 usage = read_number (folder, "memory.stat", hierarchy->usage_key, 0);

          room = MIN (room, subtract_usage (limit, usage));
        }
      if (!last_slash)
        return room;
      *last_slash = '\0';
    }
}

static guint64
measure_groups (const char *root)
{
  g_autofree char *path = g_build_filename (root, "proc/self/cgroup", NULL);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;
  guint64 room = G_MAXUINT64;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return room;
  lines = g_strsplit (text, "\n", -1);
  for (GStrv line = lines; *line; line++)
    {
      /* "ID:CONTROLLERS:GROUP" */
      g_auto (GStrv) parts = g_strsplit (*line, ":", 3);

      for (guint i = 0; i < G_N_ELEMENTS (hierarchies) && g_strv_length (parts) == 3; i++)
        if (g_str_equal (parts[1], hierarchies[i].controller))
          {
            const guint64 in_group = measure_group (root, &hierarchies[i], parts[2]);

            room = MIN (room, in_group);
          }
    }
  return room;
}

guint64
kvs_measure_free_memory (const char *root)
{
  const guint64 available =
      read_number (root, "proc/meminfo", "MemAvailable:", G_MAXUINT64 / 1024) * 1024;
  const guint64 in_groups = measure_groups (root);

  return MIN (available - MIN (available, RESERVE), in_groups);
}

static guint64
measure_free_address_space (void)
{
  struct rlimit space;

  if (getrlimit (RLIMIT_AS, &space) != 0 || space.rlim_cur == RLIM_INFINITY)
    return G_MAXUINT64;
  return subtract_usage (space.rlim_cur,
                         read_number ("/", "proc/self/status", "VmSize:", 0) * 1024);
}

void
kvs_set_memory_limit (guint64 size)
{
  memory_limit = size;
#ifdef M_ARENA_MAX
  /* glibc gives each thread a heap of its own, and what one has freed is no use to the others. */
  mallopt (M_ARENA_MAX, 1);
#endif
}

guint64
kvs_get_memory_limit (void)
{
  if (!memory_limit)
    {
      const guint64 memory = kvs_measure_free_memory ("/"), space = measure_free_address_space ();

      memory_limit = MAX (MIN (memory, space), 1);
    }
  return memory_limit;
}

gboolean
kvs_check_memory (GError **error)
{
  static _Atomic gint64 next_check;
  const gint64 now = g_get_monotonic_time ();
  guint64 room;

  if (!kvs_spill_check (error))
    return FALSE;
  if (now < next_check)
    return TRUE;
  room = kvs_measure_free_memory ("/");
  if (room == 0)
    return kvs_fail_out_of_memory (error);
  next_check =
      now + (gint64) CLAMP (room / MAX_BYTES_PER_US, MIN_CHECK_INTERVAL_US, MAX_CHECK_INTERVAL_US);
  return TRUE;
}
