#include "ui/timeline/drawing.h"

#include "ui/state/describe.h"

#include <glib/gi18n.h>

struct _KvsDrawingRequest
{
  KvsDocument *document;
  KvsDrawing *drawing; /* It has the parts that are kept, and gets the others. */
  KvsQuery *shaded;    /* These two are NULL where their part is not to be made. */
  KvsQuery *scattered;
  gboolean is_highlight;
  KvsScatterType scatter_type;
  GArray *new_senders; /* indexes, as guint */
};

static void
times_unref (gpointer times)
{
  if (times)
    g_array_unref (times);
}

static KvsDrawing *
drawing_new (const KvsDocument *document)
{
  KvsDrawing *drawing = g_atomic_rc_box_new0 (KvsDrawing);

  drawing->send_times = g_ptr_array_new_with_free_func (times_unref);
  g_ptr_array_set_size (drawing->send_times, (int) document->senders->len);
  return drawing;
}

KvsDrawing *
kvs_drawing_new_plain (const KvsDocument *document)
{
  KvsDrawing *drawing = drawing_new (document);

  drawing->shading = document->shading ? kvs_shading_ref (document->shading) : NULL;
  return drawing;
}

KvsDrawing *
kvs_drawing_ref (KvsDrawing *drawing)
{
  return g_atomic_rc_box_acquire (drawing);
}

static void
drawing_clear (gpointer data)
{
  KvsDrawing *drawing = data;

  g_clear_pointer (&drawing->shading, kvs_shading_unref);
  g_clear_pointer (&drawing->scatter, kvs_scatter_unref);
  g_ptr_array_unref (drawing->send_times);
  g_free (drawing->caption);
}

void
kvs_drawing_unref (KvsDrawing *drawing)
{
  g_atomic_rc_box_release_full (drawing, drawing_clear);
}

static gboolean
mutes_exits (const KvsQuery *filter)
{
  return filter->key.by || filter->levels || filter->ending || filter->no_doubtful ||
         filter->reason || filter->detail || filter->device || filter->search ||
         filter->guest_task || filter->vcpus || filter->tids || filter->pids || filter->cpus ||
         filter->pc != KVS_ABSENT || filter->min_duration > 0 ||
         filter->max_duration < KVS_MAX_DURATION;
}

static void
plan_shading (KvsDrawingRequest *request, KvsViewState *state, const KvsDrawing *previous,
              KvsChange changes)
{
  const KvsQuery *highlight = kvs_view_state_get_highlight (state);
  g_autofree char *matches = NULL;

  if (!(changes & (KVS_CHANGE_FILTER | KVS_CHANGE_HIGHLIGHT)))
    {
      request->drawing->shading = kvs_shading_ref (previous->shading);
      request->drawing->caption = g_strdup (previous->caption);
      return;
    }
  if (!highlight && !mutes_exits (kvs_view_state_get_filter (state)))
    {
      request->drawing->shading = kvs_shading_ref (request->document->shading);
      return;
    }
  request->is_highlight = highlight != NULL;
  request->shaded =
      kvs_view_state_make_drawn_query (state, highlight ? highlight->kind : KVS_KIND_EXITS);
  matches = kvs_describe_query (request->shaded);
  request->drawing->caption =
      g_strdup_printf (highlight ? _ ("Highlighted: %s") : _ ("Filter: %s"), matches);
}

static void
plan_scatter (KvsDrawingRequest *request, KvsViewState *state, const KvsDrawing *previous,
              KvsChange changes)
{
  const KvsLaneMode mode = kvs_view_state_get_mode (state);

  if (mode == KVS_LANE_SHARES)
    return;
  request->scatter_type = mode == KVS_LANE_RATE ? KVS_SCATTER_RATES : KVS_SCATTER_DURATIONS;
  if (previous->scatter && !(changes & (KVS_CHANGE_DRAWN_QUERY | KVS_CHANGE_MODE)))
    request->drawing->scatter = kvs_scatter_ref (previous->scatter);
  else
    request->scattered = kvs_view_state_make_drawn_query (state, kvs_view_state_get_report (state));
}

static void
plan_senders (KvsDrawingRequest *request, KvsViewState *state, const KvsDrawing *previous)
{
  const KvsDocument *document = request->document;

  for (guint i = 0; i < document->senders->len; i++)
    {
      g_autofree char *key = kvs_make_sender_key (
          document->trace, g_array_index (document->senders, KvsOtherSender, i));
      const KvsLaneSetting *setting =
          kvs_lane_settings_get (kvs_view_state_get_lane_settings (state), key);

      if (previous->send_times->pdata[i])
        request->drawing->send_times->pdata[i] = g_array_ref (previous->send_times->pdata[i]);
      else if (setting->is_toggled || setting->is_pinned)
        g_array_append_val (request->new_senders, i);
    }
}

KvsDrawingRequest *
kvs_drawing_request_new (KvsDocument *document, KvsViewState *state, const KvsDrawing *previous,
                         KvsChange changes)
{
  g_autoptr (KvsDrawingRequest) request = NULL;

  if (!document->shading)
    return NULL;
  request = g_new (KvsDrawingRequest, 1);
  *request = (KvsDrawingRequest){ .document = kvs_document_ref (document),
                                  .drawing = drawing_new (document),
                                  .new_senders = g_array_new (FALSE, FALSE, sizeof (guint)) };
  plan_shading (request, state, previous, changes);
  plan_scatter (request, state, previous, changes);
  plan_senders (request, state, previous);
  if (request->drawing->shading == previous->shading && !request->scattered &&
      request->drawing->scatter == previous->scatter && request->new_senders->len == 0)
    return NULL;
  return g_steal_pointer (&request);
}

void
kvs_drawing_request_free (KvsDrawingRequest *request)
{
  g_clear_pointer (&request->shaded, kvs_query_free);
  g_clear_pointer (&request->scattered, kvs_query_free);
  g_clear_pointer (&request->drawing, kvs_drawing_unref);
  g_array_unref (request->new_senders);
  kvs_document_unref (request->document);
  g_free (request);
}

KvsDrawing *
kvs_drawing_request_run (KvsDrawingRequest *request, KvsJob *job, GError **error)
{
  const KvsDocument *document = request->document;
  g_autoptr (KvsDrawing) drawing = g_steal_pointer (&request->drawing);
  g_autoptr (KvsQuery) all = kvs_query_new (document->trace);

  if (request->shaded)
    drawing->shading = request->is_highlight ? kvs_shading_new (all, request->shaded, job, error)
                                             : kvs_shading_new (request->shaded, NULL, job, error);
  if (!drawing->shading)
    return NULL;
  if (request->scattered &&
      !(drawing->scatter = kvs_scatter_new (request->scattered, request->scatter_type, job, error)))
    return NULL;
  for (guint i = 0; i < request->new_senders->len; i++)
    {
      const guint index = g_array_index (request->new_senders, guint, i);

      drawing->send_times->pdata[index] = kvs_other_sender_list_times (
          g_array_index (document->senders, KvsOtherSender, index), document->trace, job, error);
      if (!drawing->send_times->pdata[index])
        return NULL;
    }
  return g_steal_pointer (&drawing);
}

KvsDrawing *
kvs_drawing_new (KvsDocument *document, KvsViewState *state, GError **error)
{
  g_autoptr (KvsDrawing) plain = kvs_drawing_new_plain (document);
  g_autoptr (KvsDrawingRequest) request =
      kvs_drawing_request_new (document, state, plain, KVS_CHANGE_ALL);

  return request ? kvs_drawing_request_run (request, NULL, error) : g_steal_pointer (&plain);
}
