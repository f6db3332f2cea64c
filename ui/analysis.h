#pragma once

#include "ui/tabs/tab.h"
#include "ui/timeline/lane-group.h"

/* A view of a trace besides its exits: a tab, and perhaps lanes on the timeline. To add one, define
 * "const KvsAnalysis kvs_analysis_NAME" in a folder of ui/, and in its meson.build:
 *
 *   ui_sources += files(...)
 *   ui_analyses += 'NAME'
 */
typedef struct
{
  const GOptionEntry *options; /* its own options of the kvmscope command; may be NULL */
  gboolean stands_alone;       /* where it applies, a trace needs no KVM events to be shown */

  /* On the loader's worker, with no GTK. Returns what the other functions get as @data, or NULL
   * where the analysis does not apply. With @error too, the user is told and the trace still
   * opens. */
  gpointer (*prepare) (KvsTrace *trace, KvsJob *job, GError **error);
  /* Runs once the tab is gone. A worker of the tab's may outlast that, and needs a reference. */
  GDestroyNotify free_data;

  /* Optional, and with no GTK. FALSE for no lanes. The timeline then spans the whole recording. */
  gboolean (*get_lanes) (gpointer data, KvsLaneGroup *group);
  KvsTab *(*create_tab) (gpointer data, KvsViewState *state);
  /* Optional. Goes below the details of the selected exit. */
  GtkWidget *(*create_details) (gpointer data, KvsViewState *state);
} KvsAnalysis;

#include "ui/analyses.h"

#define KVS_DECLARE_ANALYSIS(name) extern const KvsAnalysis kvs_analysis_##name;
KVS_FOR_EACH_ANALYSIS (KVS_DECLARE_ANALYSIS)
