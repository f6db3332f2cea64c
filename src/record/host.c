#include "record/host.h"

#include "base/error.h"

#include <errno.h>
#include <glib/gi18n.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <unistd.h>

/* The busiest vCPUs write about 100 MB of events a second. */
#define MAX_BUFFER_KIB (64 << 10)
#define MIN_BUFFER_KIB (1 << 10)
#define MAX_TOTAL_KIB (4 << 20)
#define AVAILABLE_MEMORY_DIVISOR 10
/* The kernel's PROC_PID_INIT_INO. */
#define INITIAL_PID_NAMESPACE "pid:[4026531836]"

const KvsHost kvs_this_host = { .proc = "/proc", .sys = "/sys", .is_live = TRUE };

/* 0 if instances can be created below @tracefs, else errno. */
static int
check_instances (const char *tracefs)
{
  g_autofree char *instances = g_build_filename (tracefs, "instances", NULL);

  return eaccess (instances, W_OK) == 0 ? 0 : errno;
}

char *
kvs_host_find_tracefs (const KvsHost *host, GError **error)
{
  g_autofree char *tracefs = g_build_filename (host->sys, "kernel", "tracing", NULL);
  g_autofree char *in_debugfs = g_build_filename (host->sys, "kernel", "debug", "tracing", NULL);
  int code = check_instances (tracefs);

  if (code == ENOENT && check_instances (in_debugfs) == 0)
    return g_steal_pointer (&in_debugfs);
  /* trace-cmd would mount it too, but we need it first. */
  if (code == ENOENT && host->is_live && mount ("nodev", tracefs, "tracefs", 0, NULL) == 0)
    code = check_instances (tracefs);

  if (code == 0)
    return g_steal_pointer (&tracefs);
  if (geteuid () != 0)
    kvs_set_error (
        error, KVS_ERROR_FAILED,
        _ ("Recording needs the right to write to %s. Run this command again with sudo."), tracefs);
  else
    kvs_set_error (error, KVS_ERROR_FAILED,
                   _ ("Cannot use tracefs at %s: %s. Record on the host itself, outside any "
                      "container, with a kernel that has CONFIG_FTRACE."),
                   tracefs, g_strerror (code));
  return NULL;
}

gboolean
kvs_tracefs_has_event (const char *tracefs, const char *event)
{
  g_auto (GStrv) parts = g_strsplit (event, ":", 2);
  g_autofree char *format = NULL;

  if (g_strv_length (parts) != 2 || strchr (event, '/'))
    return FALSE;
  format = g_build_filename (tracefs, "events", parts[0], parts[1], "format", NULL);
  return g_file_test (format, G_FILE_TEST_EXISTS);
}

/* What follows "NAME:" in a file laid out like /proc/meminfo, or "". */
static const char *
find_value (const char *text, const char *name)
{
  g_autofree char *label = g_strconcat ("\n", name, ":", NULL);
  const char *found = text ? strstr (text, label) : NULL;

  return found ? found + strlen (label) + strspn (found + strlen (label), " \t") : "";
}

guint
kvs_host_choose_buffer_kib (const KvsHost *host, guint n_cpus)
{
  g_autofree char *path = g_build_filename (host->proc, "meminfo", NULL);
  g_autofree char *meminfo = NULL;
  guint64 total;

  g_file_get_contents (path, &meminfo, NULL, NULL);
  total =
      g_ascii_strtoull (find_value (meminfo, "MemAvailable"), NULL, 10) / AVAILABLE_MEMORY_DIVISOR;
  total = MIN (total, MAX_TOTAL_KIB);
  return CLAMP (total / n_cpus, MIN_BUFFER_KIB, MAX_BUFFER_KIB);
}

gboolean
kvs_host_can_sample_memory (const KvsHost *host)
{
  g_autofree char *path = g_build_filename (host->sys, "bus", "event_source", "devices", NULL);
  g_autoptr (GDir) pmus = g_dir_open (path, 0, NULL);
  const char *pmu;

  while (pmus && (pmu = g_dir_read_name (pmus)))
    {
      g_autofree char *loads = g_build_filename (path, pmu, "events", "mem-loads", NULL);

      if (g_str_equal (pmu, "ibs_op") || g_str_has_prefix (pmu, "arm_spe") ||
          g_file_test (loads, G_FILE_TEST_EXISTS))
        return TRUE;
    }
  return FALSE;
}

gboolean
kvs_host_has_kernel_ids (const KvsHost *host)
{
  g_autofree char *path = g_build_filename (host->proc, "self", "ns", "pid", NULL);
  g_autofree char *namespace = g_file_read_link (path, NULL);

  return !namespace || g_str_equal (namespace, INITIAL_PID_NAMESPACE);
}

static GArray *
list_ids (const char *path)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (gint32));
  g_autoptr (GDir) folder = g_dir_open (path, 0, NULL);
  const char *name;

  while (folder && (name = g_dir_read_name (folder)))
    {
      gint32 id = strtol (name, NULL, 10);

      if (id > 0)
        g_array_append_val (ids, id);
    }
  return ids;
}

GArray *
kvs_host_list_processes (const KvsHost *host)
{
  return list_ids (host->proc);
}

GArray *
kvs_host_list_threads (const KvsHost *host, gint32 pid)
{
  g_autofree char *path = g_strdup_printf ("%s/%d/task", host->proc, pid);

  return list_ids (path);
}

char *
kvs_host_read_thread_file (const KvsHost *host, gint32 tid, const char *name, gsize *length)
{
  g_autofree char *path = g_strdup_printf ("%s/%d/%s", host->proc, tid, name);
  char *contents = NULL;

  g_file_get_contents (path, &contents, length, NULL);
  return contents;
}

gint32
kvs_host_get_process (const KvsHost *host, gint32 tid)
{
  g_autofree char *status = kvs_host_read_thread_file (host, tid, "status", NULL);

  return strtol (find_value (status, "Tgid"), NULL, 10);
}

gboolean
kvs_host_is_running (const KvsHost *host, gint32 pid)
{
  g_autofree char *status = kvs_host_read_thread_file (host, pid, "status", NULL);

  /* The first thread is a zombie also where it has ended before the others. */
  return status && (*find_value (status, "State") != 'Z' ||
                    strtol (find_value (status, "Threads"), NULL, 10) > 1);
}
