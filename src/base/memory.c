#include "base/memory.h"

#include "base/error.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

#define RESERVE ((guint64) 64 << 20)
#define CHECK_INTERVAL_US 20000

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

/* Whether @group, or a group above it, is nearly at its limit. */
static gboolean
is_group_full (const char *root, const Hierarchy *hierarchy, const char *group)
{
  g_autofree char *path = g_strdup (group);

  for (;;)
    {
      g_autofree char *folder = g_build_filename (root, hierarchy->mount_point, path, NULL);
      guint64 limit = read_number (folder, hierarchy->limit_file, "", G_MAXUINT64);
      char *last_slash = strrchr (path, '/');

      if (limit != G_MAXUINT64 &&
          read_number (folder, "memory.stat", hierarchy->usage_key, 0) + MIN (RESERVE, limit / 8) >
              limit)
        return TRUE;
      if (!last_slash)
        return FALSE;
      *last_slash = '\0';
    }
}

static gboolean
is_any_group_full (const char *root)
{
  g_autofree char *path = g_build_filename (root, "proc/self/cgroup", NULL);
  g_autofree char *text = NULL;
  g_auto (GStrv) lines = NULL;

  if (!g_file_get_contents (path, &text, NULL, NULL))
    return FALSE;
  lines = g_strsplit (text, "\n", -1);
  for (GStrv line = lines; *line; line++)
    {
      /* "ID:CONTROLLERS:GROUP" */
      g_auto (GStrv) parts = g_strsplit (*line, ":", 3);

      for (guint i = 0; i < G_N_ELEMENTS (hierarchies) && g_strv_length (parts) == 3; i++)
        if (g_str_equal (parts[1], hierarchies[i].controller) &&
            is_group_full (root, &hierarchies[i], parts[2]))
          return TRUE;
    }
  return FALSE;
}

gboolean
kvs_is_memory_low (const char *root)
{
  return read_number (root, "proc/meminfo", "MemAvailable:", G_MAXUINT64) < RESERVE / 1024 ||
         is_any_group_full (root);
}

gboolean
kvs_check_memory (GError **error)
{
  static _Atomic gint64 next_check;
  gint64 now = g_get_monotonic_time ();

  if (now < next_check)
    return TRUE;
  if (kvs_is_memory_low ("/"))
    return kvs_fail_out_of_memory (error);
  next_check = now + CHECK_INTERVAL_US;
  return TRUE;
}
