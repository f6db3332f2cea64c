#include "record/instance.h"

#include "base/error.h"
#include "record/preset.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <tracefs.h>

#define INSTANCE_PREFIX "kvmscope-"
#define SYNTHETIC_PREFIX "kvmscope_slow_"

struct _KvsInstance
{
  char *name;
  char *path;
  struct tracefs_instance *handle;
  int lock_fd; /* A lock on the folder tells that it is in use, also across PID namespaces. */
  int free_fd; /* The kernel frees the buffers when this is closed. */
};

static int
lock_folder (const char *path)
{
  const int fd = open (path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

  if (fd < 0 || flock (fd, LOCK_EX | LOCK_NB) == 0)
    return fd;
  close (fd);
  return -1;
}

/* An instance is busy while it has triggers, and the entry's refers to the exit's. */
static void
remove_folder (struct tracefs_instance *handle, const char *path)
{
  if (g_rmdir (path) == 0 || errno != EBUSY || !handle)
    return;
  tracefs_instance_file_clear (handle, "events/kvm/kvm_entry/trigger");
  tracefs_instance_file_clear (handle, "events/kvm/kvm_exit/trigger");
  g_rmdir (path);
}

static gboolean
fail_on_file (const KvsInstance *self, const char *file, GError **error)
{
  return kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot use %s/%s: %s"), self->path, file,
                   g_strerror (errno));
}

gboolean
kvs_instance_write (KvsInstance *self, const char *file, const char *text, GError **error)
{
  return tracefs_instance_file_append (self->handle, file, text) >= 0 ||
         fail_on_file (self, file, error);
}

int
kvs_instance_open (KvsInstance *self, const char *file, GError **error)
{
  const int fd = tracefs_instance_file_open (self->handle, file, O_RDONLY | O_NONBLOCK | O_CLOEXEC);

  if (fd < 0)
    fail_on_file (self, file, error);
  return fd;
}

KvsInstance *
kvs_instance_new (const char *tracefs, const char *purpose, guint buffer_kib, GError **error)
{
  g_autoptr (KvsInstance) self = g_new (KvsInstance, 1);
  g_autofree char *size = g_strdup_printf ("%u", buffer_kib);
  char *name = g_strdup_printf (INSTANCE_PREFIX "%d-%s", getpid (), purpose);

  *self = (KvsInstance){ .name = name,
                         .path = g_build_filename (tracefs, "instances", name, NULL),
                         .lock_fd = -1,
                         .free_fd = -1 };
  if (g_mkdir (self->path, 0750) != 0 || (self->lock_fd = lock_folder (self->path)) < 0 ||
      !(self->handle = tracefs_instance_alloc (tracefs, name)))
    {
      fail_on_file (self, "", error);
      return NULL;
    }
  self->free_fd = tracefs_instance_file_open (self->handle, "free_buffer", O_WRONLY | O_CLOEXEC);
  if (!kvs_instance_write (self, "tracing_on", "0", error) ||
      !kvs_instance_write (self, "trace_options", "disable_on_free", error) ||
      !kvs_instance_write (self, "trace_clock", "mono", error) ||
      !kvs_instance_write (self, "buffer_size_kb", size, error))
    return NULL;
  return g_steal_pointer (&self);
}

void
kvs_instance_free (KvsInstance *self)
{
  if (self->free_fd >= 0)
    close (self->free_fd);
  if (self->lock_fd >= 0)
    {
      remove_folder (self->handle, self->path);
      close (self->lock_fd);
    }
  g_clear_pointer (&self->handle, tracefs_instance_free);
  g_free (self->path);
  g_free (self->name);
  g_free (self);
}

const char *
kvs_instance_get_name (const KvsInstance *self)
{
  return self->name;
}

gboolean
kvs_instance_enable (KvsInstance *self, const GArray *events, GError **error)
{
  for (guint i = 0; i < events->len; i++)
    {
      const KvsPresetEvent *event = &g_array_index (events, KvsPresetEvent, i);
      g_autofree char *folder = g_strdelimit (g_strdup (event->name), ":", '/');
      g_autofree char *filter = g_build_filename ("events", folder, "filter", NULL);
      g_autofree char *enable = g_build_filename ("events", folder, "enable", NULL);

      if ((event->filter && !kvs_instance_write (self, filter, event->filter, error)) ||
          !kvs_instance_write (self, enable, "1", error))
        return FALSE;
    }
  return TRUE;
}

char *
kvs_get_synthetic_name (void)
{
  return g_strdup_printf (SYNTHETIC_PREFIX "%d", getpid ());
}

gboolean
kvs_tracefs_define_synthetic (const char *tracefs, const char *definition, GError **error)
{
  struct tracefs_instance *top = tracefs_instance_alloc (tracefs, NULL);
  const gboolean is_defined =
      (top && tracefs_instance_file_append (top, "synthetic_events", definition) >= 0) ||
      kvs_fail (error, KVS_ERROR_FAILED, _ ("Cannot use %s/%s: %s"), tracefs, "synthetic_events",
                g_strerror (errno));

  tracefs_instance_free (top);
  return is_defined;
}

/* Whether @name is @prefix and the id of a process that has ended, or of this one. */
static gboolean
is_leftover (const KvsHost *host, const char *name, const char *prefix)
{
  char *end;
  guint64 pid;

  if (!g_str_has_prefix (name, prefix) || !g_ascii_isdigit (name[strlen (prefix)]))
    return FALSE;
  pid = g_ascii_strtoull (name + strlen (prefix), &end, 10);
  return (*end == '\0' || *end == '-') && pid <= G_MAXINT32 &&
         ((pid_t) pid == getpid () || !kvs_host_is_running (host, (gint32) pid));
}

/* The kernel refuses to remove an instance that trace-cmd is reading, and an event in use. */
void
kvs_tracefs_remove_leftovers (const KvsHost *host, const char *tracefs)
{
  g_autofree char *instances_path = g_build_filename (tracefs, "instances", NULL);
  g_autofree char *events_path = g_build_filename (tracefs, "events", "synthetic", NULL);
  g_autoptr (GDir) instances = g_dir_open (instances_path, 0, NULL);
  g_autoptr (GDir) events = g_dir_open (events_path, 0, NULL);
  const char *name;

  while (instances && (name = g_dir_read_name (instances)))
    {
      g_autofree char *path = g_build_filename (instances_path, name, NULL);
      const int lock_fd = is_leftover (host, name, INSTANCE_PREFIX) ? lock_folder (path) : -1;
      struct tracefs_instance *handle;

      if (lock_fd < 0)
        continue;
      handle = tracefs_instance_alloc (tracefs, name);
      remove_folder (handle, path);
      tracefs_instance_free (handle);
      close (lock_fd);
    }
  while (events && (name = g_dir_read_name (events)))
    {
      g_autofree char *removal = g_strconcat ("!", name, NULL);

      if (is_leftover (host, name, SYNTHETIC_PREFIX))
        kvs_tracefs_define_synthetic (tracefs, removal, NULL);
    }
}
