/* What every way of recording checks first. */

#include "record/record.h"

#include "base/error.h"

#include <glib/gi18n.h>

gboolean
kvs_require_trace_cmd (GError **error)
{
  g_autofree char *path = g_find_program_in_path ("trace-cmd");

  return path ||
         kvs_fail (error, KVS_ERROR_FAILED,
                   _ ("Recording needs trace-cmd. Install it with “apt install trace-cmd” or "
                      "“dnf install trace-cmd”."));
}

/* The user's events come from all tasks and unfiltered, even if the preset has them too. */
static void
add_extra_event (GArray *events, const char *name)
{
  const KvsPresetEvent event = { .name = name, .is_host_wide = TRUE };

  for (guint i = events->len; i-- > 0;)
    if (g_str_equal (g_array_index (events, KvsPresetEvent, i).name, name))
      g_array_remove_index (events, i);
  g_array_append_val (events, event);
}

GArray *
kvs_record_list_events (const KvsHost *host, const KvsRecordOptions *options, const char *tracefs,
                        GError **error)
{
  g_autoptr (GArray) events = kvs_preset_list_events (options->preset, tracefs, error);

  if (!events)
    return NULL;
  for (const char *const *name = options->extra_events; name && *name; name++)
    {
      if (!kvs_tracefs_has_event (tracefs, *name))
        {
          kvs_set_error (
              error, KVS_ERROR_USAGE,
              _ ("This kernel has no event “%s”. “trace-cmd list -e” lists them, as SYSTEM:EVENT."),
              *name);
          return NULL;
        }
      add_extra_event (events, *name);
    }
  if (options->n_pids && !kvs_host_has_kernel_ids (host))
    {
      kvs_set_error (error, KVS_ERROR_FAILED,
                     _ ("--pid needs the host's process ids, which this container hides. Record "
                        "outside it, or without --pid."));
      return NULL;
    }
  return g_steal_pointer (&events);
}
