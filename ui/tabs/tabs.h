#pragma once

#include "ui/state/document.h"
#include "ui/tabs/tab.h"

/* The tabs about exits. */

KvsTab *kvs_report_tab_new (KvsViewState *state, guint report);
KvsTab *kvs_vcpus_tab_new (KvsViewState *state);
KvsTab *kvs_guest_tasks_tab_new (KvsViewState *state);
KvsTab *kvs_slowest_tab_new (KvsViewState *state);
KvsTab *kvs_preemptors_tab_new (KvsViewState *state);
/* Other files are read as @request says. */
KvsTab *kvs_compare_tab_new (KvsViewState *state, const KvsRequest *request);

/* The query for the tasks that held the CPU during one span. */
KvsQuery *kvs_query_for_span (KvsTrace *trace, KvsSpanRef span);
