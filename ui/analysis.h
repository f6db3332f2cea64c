#pragma once

#include "analyses.h"
#include "ui/state/analysis-loader.h"
#include "ui/tabs/tab.h"

/* A view of a trace besides its exits: a tab, and perhaps lanes on the timeline. Each analysis that
 * the top meson.build lists defines "const KvsAnalysis kvs_analysis_NAME" in ui/NAME/. */
typedef struct
{
  KvsAnalysisLoader loader;
  const GOptionEntry *options; /* its own options of the kvmscope command; may be NULL */

  /* Optional. */
  KvsTab *(*create_tab) (gpointer data, KvsViewState *state);
  /* Optional. Goes below the details of the selected exit. */
  GtkWidget *(*create_details) (gpointer data, KvsViewState *state);
  /* Optional. Takes the place of the details while nothing is selected. */
  GtkWidget *(*create_summary) (gpointer data, KvsViewState *state);
} KvsAnalysis;

/* Every analysis, and the loader of each. Both lists end in NULL. */
extern const KvsAnalysis *const kvs_analyses[];
extern const KvsAnalysisLoader *const kvs_analysis_loaders[];

/* The analysis that @result comes from. */
const KvsAnalysis *kvs_analysis_for_result (const KvsAnalysisResult *result);

#define KVS_DECLARE_ANALYSIS(name) extern const KvsAnalysis kvs_analysis_##name;
KVS_FOR_EACH_ANALYSIS (KVS_DECLARE_ANALYSIS)
