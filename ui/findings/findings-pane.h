#pragma once

#include "ui/tabs/tab.h"

/* The findings in the tables' range, for the selected lanes and the filter. */
KvsTab *kvs_findings_pane_new (KvsViewState *state);
