#include "ui/state/trace-paths.h"

#include "base/output.h"

static GMutex mutex;
static GSList *paths;

void
kvs_remember_trace_path (const char *path)
{
  g_mutex_lock (&mutex);
  paths = g_slist_prepend (paths, g_strdup (path));
  g_mutex_unlock (&mutex);
}

gboolean
kvs_check_output_path (const char *path, GError **error)
{
  const GSList *trace;

  /* The list grows only at its head, so a slow file system need not hold the lock. */
  g_mutex_lock (&mutex);
  trace = paths;
  g_mutex_unlock (&mutex);
  for (; trace; trace = trace->next)
    if (!kvs_check_output_is_not_trace (path, trace->data, error))
      return FALSE;
  return TRUE;
}
