#pragma once

#include "model/workspace.h"
#include "ui/state/lane-group.h"

/* The part of an analysis that runs while a trace is opened. It uses no GTK. */
typedef struct
{
  gboolean stands_alone; /* where it applies, a trace needs no KVM events to be shown */

  /* Runs on a worker. Returns the analysis's data, or NULL where it does not apply. With @error
   * too, the user is told and the trace still opens. */
  gpointer (*prepare) (KvsWorkspace *workspace, KvsJob *job, GError **error);
  /* Runs once the tab is gone. A worker of the tab's may outlast that, and needs a reference. */
  GDestroyNotify free_data;
  /* Optional. Returns FALSE for no lanes. With lanes, the timeline spans the whole recording. */
  gboolean (*get_lanes) (gpointer data, KvsLaneGroup *group);
} KvsAnalysisLoader;

typedef struct
{
  const KvsAnalysisLoader *loader;
  gpointer data; /* what its prepare () returned */
} KvsAnalysisResult;
