#include "ui/analysis.h"

#include "base/error.h"
#include "ui/c2c/lines-tab.h"
#include "ui/c2c/thread-lanes.h"

#include <glib/gi18n.h>

static KvsSymbolOptions symbol_options;

static const GOptionEntry options[] = {
  KVS_SYMBOL_OPTION_ENTRIES (symbol_options),
  G_OPTION_ENTRY_NULL,
};

static gpointer
prepare (KvsWorkspace *workspace, KvsJob *job, GError **error)
{
  KvsTrace *trace = kvs_workspace_get_trace (workspace, 0);
  g_autoptr (KvsMemory) memory =
      kvs_memory_is_recorded (trace) ? kvs_memory_load (trace, 0, job, error) : NULL;
  g_autoptr (KvsSymbols) symbols = memory ? kvs_symbols_new (trace, &symbol_options, error) : NULL;

  /* Someone who came for the exits need not hear of samples that turn out to say nothing. */
  if (kvs_trace_count_vcpus (trace) && error &&
      g_error_matches (*error, KVS_ERROR, KVS_ERROR_MISSING_EVENTS))
    g_clear_error (error);
  return symbols ? kvs_lines_document_new (kvs_line_query_new (memory, symbols)) : NULL;
}

static gboolean
get_lanes (gpointer document, KvsLaneGroup *group)
{
  kvs_thread_lanes_init (group, document);
  return TRUE;
}

static KvsTab *
create_tab (gpointer document, KvsViewState *state)
{
  return kvs_lines_tab_new (state, document);
}

const KvsAnalysis kvs_analysis_c2c = {
  .options = options,
  .loader.stands_alone = TRUE,
  .loader.prepare = prepare,
  .loader.free_data = (GDestroyNotify) kvs_lines_document_free,
  .loader.get_lanes = get_lanes,
  .create_tab = create_tab,
};
