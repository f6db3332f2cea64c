/* Follows a stream. Its history is loaded again and again like a file, and each load takes the
 * place of the one before in the same view. */

#include "base/error.h"
#include "base/limits.h"
#include "ui/analysis.h"
#include "ui/state/live-source.h"
#include "ui/widgets/files.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>

#define POLL_INTERVAL_MS 100
#define MIN_PERIOD_US (500 * G_TIME_SPAN_MILLISECOND)
#define FIRST_WIDTH G_GINT64_CONSTANT (10000000000)

struct _KvsLive
{
  KvsRequest *request;
  KvsLiveSource *source;
  KvsWorker *loader;
  guint timer;
  guint64 version; /* That of the latest load. */
  gint64 load_start;
  gint64 next_load;
  GError *last_failure; /* Why the history cannot be shown yet. */
  KvsExcerpt *shown;
  gint64 width; /* How much time the view shows while it follows the present. */
  gboolean is_paused;
  gboolean has_ended;
  gboolean is_moving_view;
};

typedef struct
{
  KvsRequest *request;
  KvsExcerpt *excerpt;
} Load;

static void
load_free (gpointer data)
{
  Load *load = data;

  kvs_request_free (load->request);
  kvs_free_in_background (load->excerpt, (GDestroyNotify) kvs_excerpt_unref);
  g_free (load);
}

static gpointer
load_document (gpointer input, KvsJob *job, GError **error)
{
  const Load *load = input;
  const KvsLoadOptions options = kvs_request_get_load_options (load->request);
  g_autoptr (KvsTrace) trace =
      kvs_excerpt_load (load->excerpt, load->request->path, &options, job, error);
  g_autoptr (KvsWorkspace) workspace = trace ? kvs_workspace_new (trace) : NULL;

  return workspace ? kvs_document_new (workspace, load->request, kvs_analysis_loaders, job, error)
                   : NULL;
}

static void
update_controls (KvsWindow *self)
{
  const KvsLive *live = self->live;
  GAction *follow = g_action_map_lookup_action (G_ACTION_MAP (self), "follow");

  g_simple_action_set_state (G_SIMPLE_ACTION (follow),
                             g_variant_new_boolean (!live->is_paused && !live->has_ended));
  g_simple_action_set_enabled (G_SIMPLE_ACTION (follow), !live->has_ended);
  gtk_button_set_label (self->follow_button, live->has_ended   ? _ ("Ended")
                                             : live->is_paused ? _ ("Paused")
                                                               : _ ("Live"));
}

/* Whoever looks at the past, or selects something, does not want it to move away. */
static void
on_state_changed (KvsWindow *self, KvsChange changes, KvsViewState *state)
{
  KvsLive *live = self->live;
  const KvsRange visible = kvs_view_state_get_visible (state),
                 whole = kvs_view_state_get_whole (state);

  if (!live || live->is_moving_view)
    return;
  if ((changes & KVS_CHANGE_VISIBLE) && visible.to == whole.to)
    live->width = visible.from == whole.from ? KVS_MAX_TIME : visible.to - visible.from;
  if (((changes & KVS_CHANGE_VISIBLE) && visible.to < whole.to) ||
      ((changes & KVS_CHANGE_SELECTION) && kvs_view_state_get_selection (state, NULL)) ||
      ((changes & KVS_CHANGE_SPAN) && kvs_view_state_get_span (state, NULL)))
    {
      live->is_paused = TRUE;
      update_controls (self);
    }
}

static void
on_loaded (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsWindow *self = owner;
  KvsLive *live = self->live;
  KvsDocument *document = result;
  const gint64 now = g_get_monotonic_time ();
  KvsRange present;

  /* Loading takes at most half the time, however long the history is. */
  live->next_load = MAX (live->load_start + MIN_PERIOD_US, 2 * now - live->load_start);
  g_clear_error (&live->last_failure);
  live->last_failure = error ? g_error_copy (error) : NULL;
  if (!document)
    return;
  if (live->is_paused || (self->view && kvs_trace_view_is_in_use (self->view)))
    {
      /* A menu closes soon, while the focus can stay in a text field for ever. */
      live->is_paused |= GTK_IS_EDITABLE (gtk_window_get_focus (GTK_WINDOW (self)));
      live->version = 0;
      update_controls (self);
      return;
    }
  if (live->shown)
    kvs_free_in_background (live->shown, (GDestroyNotify) kvs_excerpt_unref);
  live->shown = kvs_excerpt_ref (((const Load *) input)->excerpt);
  present = (KvsRange){ .from = MAX (document->whole.to - live->width, document->whole.from),
                        .to = document->whole.to };
  live->is_moving_view = TRUE;
  if (self->view)
    kvs_window_renew_document (self, document, present);
  else
    {
      kvs_window_show_document (self, document, live->request);
      kvs_view_state_set_visible (kvs_trace_view_get_state (self->view), present);
      g_signal_connect_object (kvs_trace_view_get_state (self->view), "changed",
                               G_CALLBACK (on_state_changed), self, G_CONNECT_SWAPPED);
    }
  live->is_moving_view = FALSE;
}

static void
show_end (KvsWindow *self, GError *failure)
{
  KvsLive *live = self->live;

  live->has_ended = TRUE;
  update_controls (self);
  if (failure)
    {
      g_autofree char *title = kvs_request_get_title (live->request);

      g_prefix_error (&failure, "%s: ", title);
    }
  if (!self->view)
    kvs_window_show_failure (self, failure ? failure : live->last_failure);
  else if (failure || live->last_failure)
    kvs_show_error (self, _ ("Could Not Follow the Stream"),
                    failure ? failure : live->last_failure);
}

static gboolean
on_poll (gpointer data)
{
  static const KvsWork work = { .run = load_document,
                                .done = on_loaded,
                                .free_input = load_free,
                                .free_result = (GDestroyNotify) kvs_document_unref };
  KvsWindow *self = data;
  KvsLive *live = self->live;
  KvsHistory *history = kvs_live_source_get_history (live->source);
  g_autoptr (GError) failure = NULL;
  const gboolean has_ended = kvs_live_source_has_ended (live->source, &failure);
  const guint64 version = kvs_history_get_version (history);
  Load *load;

  if (live->is_paused || kvs_worker_get_job (live->loader))
    return G_SOURCE_CONTINUE;
  /* A wrong option stays wrong, while a lack of events may pass. */
  if ((version == live->version && has_ended) ||
      g_error_matches (live->last_failure, KVS_ERROR, KVS_ERROR_USAGE))
    {
      show_end (self, failure);
      live->timer = 0;
      return G_SOURCE_REMOVE;
    }
  if (version == live->version || g_get_monotonic_time () < live->next_load)
    return G_SOURCE_CONTINUE;
  live->version = version;
  live->load_start = g_get_monotonic_time ();
  load = g_new (Load, 1);
  *load = (Load){ .request = kvs_request_copy (live->request),
                  .excerpt = kvs_history_take_excerpt (history) };
  kvs_worker_start (live->loader, &work, load);
  return G_SOURCE_CONTINUE;
}

static void
set_following (GSimpleAction *action, GVariant *value, gpointer data)
{
  KvsWindow *self = data;

  if (!self->view)
    return;
  self->live->is_paused = !g_variant_get_boolean (value);
  if (!self->live->is_paused)
    {
      kvs_view_state_set_selection (kvs_trace_view_get_state (self->view), NULL);
      kvs_view_state_set_span (kvs_trace_view_get_state (self->view), NULL);
      self->live->version = 0;
    }
  update_controls (self);
}

static gboolean
save_excerpt (const char *path, gpointer excerpt, KvsJob *job, GError **error)
{
  return kvs_excerpt_save (excerpt, path, error);
}

static void
on_path_chosen (gpointer owner, const char *path, gpointer excerpt)
{
  kvs_save_in_background (owner, path, save_excerpt, kvs_excerpt_ref (excerpt),
                          (GDestroyNotify) kvs_excerpt_unref);
}

/* It saves what is shown now, however long the user takes to choose a name. */
static void
save_history (GSimpleAction *action, GVariant *parameter, gpointer data)
{
  KvsWindow *self = data;
  KvsExcerpt *shown = self->live->shown;

  if (shown)
    kvs_choose_file (self, &(KvsFileQuestion){ .title = _ ("Save Trace"),
                                               .save_name = kvs_excerpt_is_text (shown)
                                                                ? "live.txt"
                                                                : "live.perf.data",
                                               .chosen = on_path_chosen,
                                               .data = kvs_excerpt_ref (shown),
                                               .free_data = (GDestroyNotify) kvs_excerpt_unref });
}

void
kvs_window_follow (KvsWindow *self, KvsRequest *request)
{
  static const GActionEntry actions[] = {
    { .name = "follow", .state = "true", .change_state = set_following },
    { .name = "save-history", .activate = save_history },
  };
  g_autofree char *title = kvs_request_get_title (request);

  self->live = g_new (KvsLive, 1);
  *self->live = (KvsLive){ .request = request,
                           .source = kvs_live_source_new (request->path, request->history_size),
                           .loader = kvs_worker_new (self),
                           .timer = g_timeout_add (POLL_INTERVAL_MS, on_poll, self),
                           .width = FIRST_WIDTH };
  g_action_map_add_action_entries (G_ACTION_MAP (self), actions, G_N_ELEMENTS (actions), self);
  gtk_widget_set_visible (self->live_tools, TRUE);
  update_controls (self);
  kvs_window_show_waiting (self, title, _ ("Waiting for a vCPU to Run"));
}

void
kvs_live_free (KvsLive *live)
{
  g_clear_handle_id (&live->timer, g_source_remove);
  kvs_worker_free (live->loader);
  kvs_live_source_free (live->source);
  kvs_request_free (live->request);
  g_clear_pointer (&live->shown, kvs_excerpt_unref);
  g_clear_error (&live->last_failure);
  g_free (live);
}
