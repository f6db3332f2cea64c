/* Saving a workspace, and keeping the user's work over a reload. */

#include "base/output.h"
#include "ui/widgets/files.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

static gboolean
write_text (GOutputStream *stream, gpointer text, GError **error)
{
  return g_output_stream_write_all (stream, text, strlen (text), NULL, NULL, error);
}

static gboolean
save_text (const char *path, gpointer text, KvsJob *job, GError **error)
{
  return kvs_write_file (path, write_text, text, error);
}

static void
on_path_chosen (gpointer owner, const char *path, gpointer data)
{
  KvsWindow *self = owner;
  const KvsLoadOptions load = kvs_request_get_load_options (self->request);
  char *text = kvs_workspace_file_format (
      path, &load, self->request->guests, kvs_trace_view_get_state (self->view),
      gtk_widget_get_name (GTK_WIDGET (kvs_trace_view_get_tab (self->view))));

  kvs_save_in_background (self, path, save_text, text, g_free);
}

void
kvs_window_save_workspace (KvsWindow *self)
{
  const KvsTrace *trace = kvs_view_state_get_trace (kvs_trace_view_get_state (self->view));
  g_autofree char *name = self->request->workspace
                              ? g_filename_display_basename (self->request->workspace->path)
                              : kvs_suggest_file_name (trace, "workspace.kvmscope");

  kvs_choose_file (self, &(KvsFileQuestion){ .title = _ ("Save Workspace"),
                                             .save_name = name,
                                             .chosen = on_path_chosen });
}

gint64
kvs_ticks_to_time (gint64 ticks, guint64 khz)
{
  const gint64 rate = (gint64) khz, ns_per_ms = 1000000;

  return ticks / rate * ns_per_ms + ticks % rate * ns_per_ms / rate;
}

static void
copy_lane_setting (gpointer key, gpointer setting, gpointer state)
{
  kvs_view_state_set_lane_setting (state, key, setting);
}

void
kvs_carry_over_view (KvsViewState *before, KvsViewState *after, guint64 new_khz)
{
  const KvsRange visible = kvs_view_state_get_visible (before),
                 old_whole = kvs_view_state_get_whole (before),
                 whole = kvs_view_state_get_whole (after);
  const GArray *markers = kvs_view_state_get_markers (before);
  const gint64 origin = kvs_view_state_get_origin (before);

  kvs_view_state_set_mode (after, kvs_view_state_get_mode (before));
  if (kvs_view_state_get_lane_settings (before))
    g_hash_table_foreach (kvs_view_state_get_lane_settings (before), copy_lane_setting, after);
  for (guint i = 0; i < markers->len; i++)
    {
      const KvsMarker *marker = &g_array_index (markers, KvsMarker, i);

      kvs_view_state_set_marker (
          after, new_khz ? kvs_ticks_to_time (marker->time, new_khz) : marker->time, marker->note);
    }
  if (origin != old_whole.from)
    kvs_view_state_set_origin (after, new_khz ? kvs_ticks_to_time (origin, new_khz) : origin);
  if (!new_khz && visible.to - visible.from < old_whole.to - old_whole.from &&
      visible.from < whole.to && visible.to > whole.from)
    kvs_view_state_set_visible (after, visible);
}
