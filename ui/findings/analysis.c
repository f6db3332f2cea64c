#include "ui/analysis.h"

#include "ui/findings/findings-pane.h"

/* Findings follow the view, so there is nothing to work out beforehand. */
static gpointer
prepare (KvsWorkspace *workspace, KvsJob *job, GError **error)
{
  KvsTrace *trace = kvs_workspace_get_trace (workspace, 0);

  return kvs_trace_count_vcpus (trace) > 0 ? kvs_trace_ref (trace) : NULL;
}

static GtkWidget *
create_summary (gpointer data, KvsViewState *state)
{
  return GTK_WIDGET (kvs_findings_pane_new (state));
}

const KvsAnalysis kvs_analysis_findings = {
  .loader.prepare = prepare,
  .loader.free_data = (GDestroyNotify) kvs_trace_unref,
  .create_summary = create_summary,
};
