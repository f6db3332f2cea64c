#pragma once

#include <glib.h>

/* The machine to record on, as its kernel describes it. Tests point the folders at copies. */
typedef struct
{
  const char *proc;
  const char *sys;
  gboolean is_live; /* the running kernel is the one that the folders describe */
} KvsHost;

extern const KvsHost kvs_this_host;

/* The tracefs folder, once it is certain that we may create an instance in it. */
char *kvs_host_find_tracefs (const KvsHost *host, GError **error);
/* @event is SYSTEM:EVENT. */
gboolean kvs_tracefs_has_event (const char *tracefs, const char *event);

/* A size for each CPU's ring buffer that is large enough for stalls of the disk, and small enough
 * to leave the guests their memory. */
guint kvs_host_choose_buffer_kib (const KvsHost *host, guint n_cpus);
gboolean kvs_host_can_sample_memory (const KvsHost *host);

/* In a PID namespace, /proc numbers threads differently from the trace. */
gboolean kvs_host_has_kernel_ids (const KvsHost *host);
/* The ids (gint32) of all processes, or of the threads of one. */
GArray *kvs_host_list_processes (const KvsHost *host);
GArray *kvs_host_list_threads (const KvsHost *host, gint32 pid);
/* The process of a thread, or 0 if the thread does not exist. */
gint32 kvs_host_get_process (const KvsHost *host, gint32 tid);
gboolean kvs_host_is_running (const KvsHost *host, gint32 pid);
/* A file such as "cmdline" of a thread, or NULL. @length may be NULL. */
char *kvs_host_read_thread_file (const KvsHost *host, gint32 tid, const char *name, gsize *length);
