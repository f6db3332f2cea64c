#include "ui/analysis.h"

#define ANALYSIS_ADDRESS(name) &kvs_analysis_##name,
#define LOADER_ADDRESS(name) &kvs_analysis_##name.loader,

const KvsAnalysis *const kvs_analyses[] = { KVS_FOR_EACH_ANALYSIS (ANALYSIS_ADDRESS) NULL };
const KvsAnalysisLoader *const kvs_analysis_loaders[] = {
  KVS_FOR_EACH_ANALYSIS (LOADER_ADDRESS) NULL,
};

const KvsAnalysis *
kvs_analysis_for_result (const KvsAnalysisResult *result)
{
  G_STATIC_ASSERT (offsetof (KvsAnalysis, loader) == 0);

  return (const KvsAnalysis *) result->loader;
}
