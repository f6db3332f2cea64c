#pragma once

#include "ui/state/document.h"
#include "ui/tabs/tab.h"

/* The panes beside the timeline. Like tabs, they follow the state only while they are shown. */

/* The selected span: what it was, where its time went, and who held the CPU meanwhile. */
KvsTab *kvs_exit_pane_new (KvsDocument *document, KvsViewState *state);
/* The durations of the chosen row. Dragging over them filters by duration. */
KvsTab *kvs_histogram_pane_new (KvsViewState *state);
/* The same histogram, as large as a table. */
KvsTab *kvs_histogram_tab_new (KvsViewState *state);
