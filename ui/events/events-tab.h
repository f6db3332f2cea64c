#pragma once

#include "analyses/events/printer.h"
#include "ui/tabs/tab.h"

#define KVS_TYPE_EVENTS_TAB (kvs_events_tab_get_type ())
G_DECLARE_FINAL_TYPE (KvsEventsTab, kvs_events_tab, KVS, EVENTS_TAB, KvsTab)

/* @warning, which may be NULL, is shown above the list. */
KvsTab *kvs_events_tab_new (KvsViewState *state, KvsPrinter *printer, const char *warning);
