/* Shows the start of a large trace while the whole is still being read. Each preview is a load of
 * its own, and they grow so fast that together they cost little. */

#include "ui/analysis.h"
#include "ui/state/describe.h"
#include "ui/window/window-private.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define FIRST_SIZE (4 << 20)
#define GROWTH 16
/* A preview is worth its time only if the whole is this many times as large. */
#define LEAST_RATIO 6

static void start (KvsWindow *self, const KvsRequest *whole, guint64 size);

static gpointer
load (gpointer input, KvsJob *job, GError **error)
{
  KvsRequest *request = input;
  GStatBuf status;

  if (g_stat (request->path, &status) != 0 || !S_ISREG (status.st_mode) ||
      (guint64) status.st_size / LEAST_RATIO < request->preview_size)
    return NULL;
  return kvs_document_load (request, kvs_analysis_loaders, job, error);
}

/* The load of the whole tells of any error. */
static void
on_loaded (gpointer owner, gpointer input, gpointer result, const GError *error)
{
  KvsWindow *self = owner;
  const KvsRequest *request = input;
  KvsDocument *document = result;
  g_autofree char *length = NULL, *text = NULL;

  if (!document)
    return;
  length = kvs_describe_duration (document->trace,
                                  (guint64) (document->whole.to - document->whole.from));
  text = g_strdup_printf (_ ("These are the first %s. The rest is still being read."), length);
  gtk_label_set_text (self->preview_label, text);
  kvs_window_show_document (self, document, request);
  start (self, request, request->preview_size * GROWTH);
}

static void
start (KvsWindow *self, const KvsRequest *whole, guint64 size)
{
  static const KvsWork work = { .run = load,
                                .done = on_loaded,
                                .free_input = (GDestroyNotify) kvs_request_free,
                                .free_result = (GDestroyNotify) kvs_document_unref };
  KvsRequest *request = kvs_request_copy (whole);

  request->preview_size = size;
  g_array_set_size (request->guests, 0);
  kvs_worker_start (self->previewer, &work, request);
}

void
kvs_window_start_preview (KvsWindow *self, const KvsRequest *request)
{
  if (!request->bytes && !request->from && !request->use_libtracecmd &&
      !g_str_equal (request->path, "-"))
    start (self, request, FIRST_SIZE);
}

gboolean
kvs_window_shows_preview (KvsWindow *self)
{
  return gtk_info_bar_get_revealed (self->preview_bar);
}

void
kvs_window_drop_preview (KvsWindow *self)
{
  kvs_worker_cancel (self->previewer);
  if (!kvs_window_shows_preview (self))
    return;
  gtk_info_bar_set_revealed (self->preview_bar, FALSE);
  gtk_root_set_focus (GTK_ROOT (self), NULL);
  self->view = NULL;
  adw_bin_set_child (self->trace_page, NULL);
}

void
kvs_carry_over_filter (KvsViewState *preview, KvsViewState *state)
{
  const KvsQuery *usual = kvs_view_state_get_filter (state);
  KvsQuery *filter = kvs_query_copy (kvs_view_state_get_filter (preview));
  KvsRange selection;

  kvs_trace_unref (filter->trace);
  filter->trace = kvs_trace_ref (usual->trace);
  kvs_names_unref (filter->names);
  filter->names = kvs_names_ref (usual->names);
  /* The numbers of owners and terms hold in one trace only. */
  g_clear_pointer (&filter->owners, g_array_unref);
  filter->key = (KvsGroupKey){ 0 };
  kvs_view_state_take_filter (state, filter);
  if (kvs_view_state_get_selection (preview, &selection))
    kvs_view_state_set_selection (state, &selection);
}
