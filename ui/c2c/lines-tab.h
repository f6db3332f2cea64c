#pragma once

#include "ui/c2c/document.h"
#include "ui/tabs/tab.h"

#define KVS_TYPE_LINES_TAB (kvs_lines_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsLinesTab, kvs_lines_tab, KVS, LINES_TAB, KvsTab)

/* @document must outlive the tab. */
KvsTab *kvs_lines_tab_new (KvsViewState *state, KvsLinesDocument *document);
