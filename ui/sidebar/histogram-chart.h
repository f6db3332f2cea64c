#pragma once

#include "query/histogram.h"
#include "query/shading.h"
#include "ui/state/view-state.h"

#include <gtk/gtk.h>

/* Bars over a logarithmic axis of durations. Dragging over them, or the arrow keys, set the
 * durations of the state's filter; then:
 *
 *   void durations_chosen (KvsHistogramChart *chart, gpointer user_data); */
#define KVS_TYPE_HISTOGRAM_CHART (kvs_histogram_chart_get_type ())
G_DECLARE_FINAL_TYPE (KvsHistogramChart, kvs_histogram_chart, KVS, HISTOGRAM_CHART, GtkWidget)

KvsHistogramChart *kvs_histogram_chart_new (KvsViewState *state);
/* Copies @histogram. KVS_SHADE_NONE draws it in the accent colour. The axis also spans
 * @other, which may be NULL. */
void kvs_histogram_chart_set (KvsHistogramChart *self, const KvsHistogram *histogram,
                              const KvsHistogram *other, KvsShade shade);
