#pragma once

#include "analyses/events/viewport.h"
#include "ui/widgets/scroll-area.h"

/* A list of events for a GtkScrolledWindow. GTK's own lists measure their height in ints, which
 * overflow at about 80 million rows; this one has widgets and heights for the rows on screen only.
 *
 * Its signals:
 *   row-chosen (gint64 time, int host_tid)
 *   row-activated (gint64 time, gint64 time_on_screen)
 *   shown (const char *failure)
 * The first comes when the user puts the cursor on a row, and so before the second. The third comes
 * after each reading of rows; @failure is NULL if they could be read. */
#define KVS_TYPE_EVENT_VIEW (kvs_event_view_get_type ())
G_DECLARE_FINAL_TYPE (KvsEventView, kvs_event_view, KVS, EVENT_VIEW, KvsScrollArea)

GtkWidget *kvs_event_view_new (const KvsWorkspace *workspace);

/* Shows @viewport's list from its first event at or after @time. */
void kvs_event_view_set_viewport (KvsEventView *self, KvsEventViewport *viewport, gint64 time);
void kvs_event_view_scroll_to_time (KvsEventView *self, gint64 time);

/* FALSE where no row is selected. */
gboolean kvs_event_view_get_selection (KvsEventView *self, guint64 *first_row, guint64 *n_rows);
