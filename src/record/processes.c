#include "record/processes.h"

#include "input/recording.h"
#include "record/perf-writer.h"
#include "record/vm-name.h"

struct _KvsProcesses
{
  const KvsHost *host;
  gboolean can_use_proc;
  char *saved_path;
  GHashTable *pids;  /* thread id → process id */
  GHashTable *named; /* a set of process ids */
  gint32 last_tid;
  gint32 last_pid;
};

KvsProcesses *
kvs_processes_new (const KvsHost *host, const char *tracefs)
{
  KvsProcesses *self = g_new (KvsProcesses, 1);

  *self = (KvsProcesses){ .host = host,
                          .can_use_proc = kvs_host_has_kernel_ids (host),
                          .saved_path = g_build_filename (tracefs, "saved_tgids", NULL),
                          .pids = g_hash_table_new (NULL, NULL),
                          .named = g_hash_table_new (NULL, NULL) };
  return self;
}

void
kvs_processes_free (KvsProcesses *self)
{
  g_hash_table_unref (self->pids);
  g_hash_table_unref (self->named);
  g_free (self->saved_path);
  g_free (self);
}

void
kvs_processes_forget (KvsProcesses *self)
{
  g_hash_table_remove_all (self->pids);
  g_hash_table_remove_all (self->named);
  self->last_tid = self->last_pid = 0;
}

/* The kernel remembers the process of a thread that has ended, or that /proc hides. */
static gint32
find_saved_pid (const KvsProcesses *self, gint32 wanted)
{
  g_autofree char *saved = NULL;

  if (!g_file_get_contents (self->saved_path, &saved, NULL, NULL))
    return KVS_UNKNOWN;
  for (char *at = saved;;)
    {
      const long tid = strtol (at, &at, 10), pid = strtol (at, &at, 10);

      if (tid <= 0 || pid <= 0)
        return KVS_UNKNOWN;
      if (tid == wanted)
        return (gint32) pid;
    }
}

static char *
read_comm (const KvsHost *host, gint32 tid)
{
  char *comm = kvs_host_read_thread_file (host, tid, "comm", NULL);

  return comm ? g_strchomp (comm) : NULL;
}

/* perf has no record for the name of a VM, so the first thread of its process bears it. */
static void
write_names (KvsProcesses *self, const KvsRecord *record, gint32 pid, GByteArray *out)
{
  g_autofree char *comm = record->tid != pid ? read_comm (self->host, record->tid) : NULL;
  g_autofree char *cmdline = NULL, *name = NULL;
  gsize length = 0;

  if (comm)
    kvs_perf_write_name (out, record, pid, record->tid, comm);
  if (!g_hash_table_add (self->named, GINT_TO_POINTER (pid)))
    return;
  cmdline = kvs_host_read_thread_file (self->host, pid, "cmdline", &length);
  name = cmdline ? kvs_vm_name_from_cmdline (cmdline, length) : NULL;
  /* A process that is ending has no command line, and must keep the name that it had. */
  if (!name && length > 0)
    name = read_comm (self->host, pid);
  if (name)
    kvs_perf_write_name (out, record, pid, pid, name);
}

gint32
kvs_processes_find (KvsProcesses *self, const KvsRecord *record, GByteArray *out)
{
  gint32 pid;

  if (record->tid == self->last_tid)
    return self->last_pid;
  pid = GPOINTER_TO_INT (g_hash_table_lookup (self->pids, GINT_TO_POINTER (record->tid)));
  if (!pid && record->tid != 0)
    {
      pid = self->can_use_proc ? kvs_host_get_process (self->host, record->tid) : 0;
      if (!pid)
        pid = find_saved_pid (self, record->tid);
      if (pid != KVS_UNKNOWN && self->can_use_proc)
        write_names (self, record, pid, out);
      g_hash_table_insert (self->pids, GINT_TO_POINTER (record->tid), GINT_TO_POINTER (pid));
    }
  self->last_tid = record->tid;
  self->last_pid = pid;
  return pid;
}
