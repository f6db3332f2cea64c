#include "record/vm-watch.h"

#include "record/vm-name.h"

#include <glib-unix.h>
#include <linux/netlink.h>
#include <stdio.h>
#include <sys/socket.h>

#define KERNEL_UEVENT_GROUP 1
#define MAX_UEVENT_SIZE 4096

typedef struct
{
  gint32 pid; /* KVS_UNKNOWN if the id belonged to two processes in turn */
  char *name;
  gboolean seen_at_start;
  gboolean seen_at_end;
} Thread;

typedef enum
{
  AT_START,
  MEANWHILE,
  AT_END,
} Phase;

struct _KvsVmWatch
{
  const KvsHost *host;
  GHashTable *threads;  /* thread id → Thread */
  GHashTable *vm_names; /* process id → name */
  int socket;
  guint source;
};

static void
thread_free (gpointer data)
{
  Thread *thread = data;

  g_free (thread->name);
  g_free (thread);
}

static Thread *
note_thread (KvsVmWatch *watch, gint32 tid, gint32 pid)
{
  Thread *thread = g_hash_table_lookup (watch->threads, GINT_TO_POINTER (tid));

  if (!thread)
    {
      thread = g_new0 (Thread, 1);
      thread->pid = pid;
      g_hash_table_insert (watch->threads, GINT_TO_POINTER (tid), thread);
    }
  /* saved_tgids may be stale for a thread that never left its CPU. */
  else if (thread->pid != pid && !(thread->seen_at_start && thread->seen_at_end))
    thread->pid = KVS_UNKNOWN;
  return thread;
}

static void
look_at_process (KvsVmWatch *watch, gint32 pid, Phase phase)
{
  gsize length = 0;
  g_autofree char *cmdline = kvs_host_read_thread_file (watch->host, pid, "cmdline", &length);
  char *vm_name = cmdline ? kvs_vm_name_from_cmdline (cmdline, length) : NULL;
  g_autoptr (GArray) tids = kvs_host_list_threads (watch->host, pid);

  if (vm_name)
    g_hash_table_insert (watch->vm_names, GINT_TO_POINTER (pid), vm_name);
  for (guint i = 0; i < tids->len; i++)
    {
      gint32 tid = g_array_index (tids, gint32, i);
      Thread *thread = note_thread (watch, tid, pid);
      char *comm = kvs_host_read_thread_file (watch->host, tid, "comm", NULL);

      thread->seen_at_start |= phase == AT_START;
      thread->seen_at_end |= phase == AT_END;
      if (comm)
        {
          g_free (thread->name);
          thread->name = g_strchomp (comm);
        }
    }
}

static void
look_at_all (KvsVmWatch *watch, Phase phase)
{
  g_autoptr (GArray) pids = NULL;

  if (!kvs_host_has_kernel_ids (watch->host))
    return;
  pids = kvs_host_list_processes (watch->host);
  for (guint i = 0; i < pids->len; i++)
    look_at_process (watch, g_array_index (pids, gint32, i), phase);
}

void
kvs_vm_watch_handle_uevent (KvsVmWatch *watch, const char *message, gsize size)
{
  gboolean is_kvm = FALSE, is_creation = FALSE;
  gint32 creator = 0, pid;

  for (const char *field = message; field < message + size; field += strlen (field) + 1)
    {
      is_kvm |= g_str_equal (field, "DEVNAME=kvm");
      is_creation |= g_str_equal (field, "EVENT=create");
      if (g_str_has_prefix (field, "PID="))
        creator = strtol (field + strlen ("PID="), NULL, 10);
    }
  if (is_kvm && is_creation && (pid = kvs_host_get_process (watch->host, creator)))
    look_at_process (watch, pid, MEANWHILE);
}

static gboolean
on_uevent (int fd, GIOCondition condition, gpointer user_data)
{
  char message[MAX_UEVENT_SIZE + 1];
  gssize size = recv (fd, message, MAX_UEVENT_SIZE, MSG_DONTWAIT);

  if (size > 0)
    {
      message[size] = '\0';
      kvs_vm_watch_handle_uevent (user_data, message, size);
    }
  return G_SOURCE_CONTINUE;
}

/* If this fails, a VM that comes and goes has its program's name. */
static void
listen_for_uevents (KvsVmWatch *watch)
{
  struct sockaddr_nl address = { .nl_family = AF_NETLINK, .nl_groups = KERNEL_UEVENT_GROUP };

  watch->socket = socket (AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_KOBJECT_UEVENT);
  if (watch->socket >= 0 && bind (watch->socket, (struct sockaddr *) &address, sizeof address) == 0)
    watch->source = g_unix_fd_add (watch->socket, G_IO_IN, on_uevent, watch);
}

KvsVmWatch *
kvs_vm_watch_new (const KvsHost *host)
{
  KvsVmWatch *watch = g_new0 (KvsVmWatch, 1);

  watch->host = host;
  watch->threads = g_hash_table_new_full (NULL, NULL, NULL, thread_free);
  watch->vm_names = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  watch->socket = -1;
  if (host->is_live && kvs_host_has_kernel_ids (host))
    listen_for_uevents (watch);
  look_at_all (watch, AT_START);
  return watch;
}

void
kvs_vm_watch_free (KvsVmWatch *watch)
{
  g_clear_handle_id (&watch->source, g_source_remove);
  if (watch->socket >= 0)
    close (watch->socket);
  g_hash_table_unref (watch->threads);
  g_hash_table_unref (watch->vm_names);
  g_free (watch);
}

void
kvs_vm_watch_finish (KvsVmWatch *watch, const char *tracefs)
{
  g_autofree char *path = g_build_filename (tracefs, "saved_tgids", NULL);
  g_autofree char *saved = NULL;

  g_clear_handle_id (&watch->source, g_source_remove);
  look_at_all (watch, AT_END);
  if (!g_file_get_contents (path, &saved, NULL, NULL))
    return;
  for (char *at = saved;;)
    {
      gint32 tid = strtol (at, &at, 10);
      gint32 pid = strtol (at, &at, 10);

      if (tid <= 0 || pid <= 0)
        break;
      note_thread (watch, tid, pid);
    }
}

/* A VM without a name goes by its program's. */
static const char *
find_vm_name (const KvsVmWatch *watch, gint32 pid, const KvsRecording *recording)
{
  const char *name = g_hash_table_lookup (watch->vm_names, GINT_TO_POINTER (pid));
  const KvsTask *first_thread = kvs_recording_get_task (recording, pid);

  return name || !first_thread ? name : first_thread->name;
}

void
kvs_vm_watch_describe (const KvsVmWatch *watch, GHashTable *vcpus, KvsRecording *recording)
{
  g_autoptr (GHashTable) vms = g_hash_table_new (NULL, NULL);
  GHashTableIter iter;
  gpointer id, value;

  g_hash_table_iter_init (&iter, vcpus);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    {
      const Thread *thread = g_hash_table_lookup (watch->threads, id);

      if (thread && thread->pid != KVS_UNKNOWN)
        g_hash_table_add (vms, GINT_TO_POINTER (thread->pid));
    }

  g_hash_table_iter_init (&iter, watch->threads);
  while (g_hash_table_iter_next (&iter, &id, &value))
    {
      const Thread *thread = value;
      /* A thread that has ended may have been renamed since we saw it. */
      const KvsTask *traced = kvs_recording_get_task (recording, GPOINTER_TO_INT (id));
      gboolean trace_is_newer = !thread->seen_at_end && traced && traced->name;

      if (g_hash_table_contains (vms, GINT_TO_POINTER (thread->pid)))
        kvs_recording_set_task (recording, GPOINTER_TO_INT (id), thread->pid,
                                trace_is_newer ? NULL : thread->name);
    }

  g_hash_table_iter_init (&iter, vms);
  while (g_hash_table_iter_next (&iter, &id, NULL))
    {
      const char *name = find_vm_name (watch, GPOINTER_TO_INT (id), recording);

      if (name)
        kvs_recording_set_process_name (recording, GPOINTER_TO_INT (id), name);
    }
}
