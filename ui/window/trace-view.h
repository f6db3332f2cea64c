#pragma once

#include "ui/state/document.h"
#include "ui/tabs/tab.h"

/* One open document: its timeline, tabs and details. It owns the view state. */
#define KVS_TYPE_TRACE_VIEW (kvs_trace_view_get_type ())
G_DECLARE_FINAL_TYPE (KvsTraceView, kvs_trace_view, KVS, TRACE_VIEW, AdwBin)

KvsTraceView *kvs_trace_view_new (KvsDocument *document, const KvsRequest *request);
/* Shows @visible of a later snapshot of the same recording, with the same filter, lanes and tab. */
void kvs_trace_view_renew (KvsTraceView *self, KvsDocument *document, KvsRange visible);
/* Goes over from a preview to more of its file. FALSE if that takes a new view. */
gboolean kvs_trace_view_grow (KvsTraceView *self, KvsDocument *document);
/* Whether the user is typing or choosing in a part that renewing would make anew. */
gboolean kvs_trace_view_is_in_use (KvsTraceView *self);
KvsViewState *kvs_trace_view_get_state (KvsTraceView *self);

/* To be inserted as "view". They must not outlive it. */
GActionGroup *kvs_trace_view_get_actions (KvsTraceView *self);
/* The timeline's keys, for wherever the focused widget has no use for them. */
gboolean kvs_trace_view_handle_key (KvsTraceView *self, guint key, guint code,
                                    GdkModifierType modifiers);

/* By the tab's name. FALSE if there is no such tab. */
gboolean kvs_trace_view_show_tab (KvsTraceView *self, const char *name);
KvsTab *kvs_trace_view_get_tab (KvsTraceView *self);
