#include "base/memory.h"

#include "base/error.h"

#include <glib/gi18n.h>
#include <stdatomic.h>

#define RESERVE ((guint64) 64 << 20)
#define CHECK_INTERVAL_US 20000

gboolean
kvs_fail_out_of_memory (GError **error)
{
  return kvs_fail (
      error, KVS_ERROR_LIMIT,
      _ ("There is not enough memory for all of it. Load a part with --from and --to."));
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

static gboolean
is_group_full (void)
{
  g_autofree char *membership = NULL;
  g_autofree char *group = NULL;
  guint64 limit;

  if (!g_file_get_contents ("/proc/self/cgroup", &membership, NULL, NULL) ||
      !g_str_has_prefix (membership, "0::"))
    return FALSE;
  group = g_build_filename ("/sys/fs/cgroup", g_strchomp (membership + strlen ("0::")), NULL);
  limit = read_number (group, "memory.max", "", G_MAXUINT64);
  return limit != G_MAXUINT64 &&
         read_number (group, "memory.stat", "anon ", 0) + MIN (RESERVE, limit / 8) > limit;
}

gboolean
kvs_check_memory (GError **error)
{
  static _Atomic gint64 next_check;
  gint64 now = g_get_monotonic_time ();

  if (now < next_check)
    return TRUE;
  if (read_number ("/proc", "meminfo", "MemAvailable:", G_MAXUINT64) < RESERVE / 1024 ||
      is_group_full ())
    return kvs_fail_out_of_memory (error);
  next_check = now + CHECK_INTERVAL_US;
  return TRUE;
}
