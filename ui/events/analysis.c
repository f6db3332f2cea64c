#include "ui/analysis.h"

#include "ui/events/events-tab.h"
#include "ui/events/exit-events.h"

#include <glib/gi18n.h>

typedef struct
{
  KvsPrinter *printer;
  char *warning; /* why the plugins are not in use */
} EventsData;

static GStrv plugins;

static const GOptionEntry options[] = {
  { .long_name = "plugin",
    .arg = G_OPTION_ARG_FILENAME_ARRAY,
    .arg_data = &plugins,
    .description = N_ ("Format events with a libtraceevent plugin (.so) or a Python one (.py)"),
    .arg_description = N_ ("FILE") },
  { NULL },
};

static gpointer
prepare (KvsWorkspace *workspace, KvsJob *job, GError **error)
{
  g_autoptr (GError) refusal = NULL;
  EventsData *events;

  if (kvs_trace_get_recording (kvs_workspace_get_trace (workspace, 0))->n_events == 0)
    return NULL;
  events = g_new0 (EventsData, 1);
  events->printer = kvs_printer_new (workspace, (const char *const *) plugins);
  if (!kvs_printer_check (events->printer, job, &refusal))
    {
      events->warning = g_strdup (refusal->message);
      kvs_printer_unref (events->printer);
      events->printer = kvs_printer_new (workspace, NULL);
    }
  return events;
}

static void
events_free (gpointer data)
{
  EventsData *events = data;

  kvs_printer_unref (events->printer);
  g_free (events->warning);
  g_free (events);
}

static KvsTab *
create_tab (gpointer data, KvsViewState *state)
{
  const EventsData *events = data;

  return kvs_events_tab_new (state, events->printer, events->warning);
}

static GtkWidget *
create_details (gpointer data, KvsViewState *state)
{
  const EventsData *events = data;

  return kvs_exit_events_new (state, events->printer);
}

const KvsAnalysis kvs_analysis_events = {
  .options = options,
  .loader.prepare = prepare,
  .loader.free_data = events_free,
  .create_tab = create_tab,
  .create_details = create_details,
};
