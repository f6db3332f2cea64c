#pragma once

#include "ui/state/view-state.h"

#include <adwaita.h>

/* The histograms of both sides of a comparison, one above the other on the same axis. */
#define KVS_TYPE_COMPARE_CHARTS (kvs_compare_charts_get_type ())
G_DECLARE_FINAL_TYPE (KvsCompareCharts, kvs_compare_charts, KVS, COMPARE_CHARTS, GtkBox)

KvsCompareCharts *kvs_compare_charts_new (KvsViewState *state);
/* Takes both queries. */
void kvs_compare_charts_show (KvsCompareCharts *self, KvsQuery *before, KvsQuery *after);
void kvs_compare_charts_hide (KvsCompareCharts *self);
