#pragma once

#include "ui/state/view-state.h"

#include <adwaita.h>

/* The search and the other conditions of the filter, in a bar that folds away. */
#define KVS_TYPE_FILTER_BAR (kvs_filter_bar_get_type ())
G_DECLARE_FINAL_TYPE (KvsFilterBar, kvs_filter_bar, KVS, FILTER_BAR, AdwBin)

KvsFilterBar *kvs_filter_bar_new (KvsViewState *state);
GtkSearchBar *kvs_filter_bar_get_search_bar (KvsFilterBar *self);
void kvs_filter_bar_start_search (KvsFilterBar *self);

/* Says what the tables cover: the range, and each condition as a button that removes it. */
GtkWidget *kvs_scope_bar_new (KvsViewState *state);
