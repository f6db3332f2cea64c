#pragma once

#include "ui/events/event-row.h"
#include "ui/events/event-view.h"
#include "ui/state/worker.h"

#define KVS_NO_ROW (-1)

/* A scroll position in a list. The rows on screen stay as they are until those of the next position
 * have been read, so the view is never blank. */
typedef struct
{
  KvsEventViewport *viewport;
  double top; /* in rows */
  double height;
  gboolean seeks; /* @top is still to be found, from @time */
  gint64 time;
} KvsEventPosition;

struct _KvsEventView
{
  KvsScrollArea parent_instance;

  KvsWorker *worker;
  KvsEventPosition wanted;
  gboolean has_moved; /* since the worker was started */
  double shown_top;
  KvsTable *shown;

  guint widths[KVS_N_EVENT_CELLS];
  GtkWidget *heading;
  GPtrArray *rows; /* row N is shown by the widget N modulo their number */
  int heading_height;
  int row_height;
  int row_width;

  gint64 cursor; /* the selection reaches from the anchor to it */
  gint64 anchor;
  gboolean chooses_cursor; /* Both wait until its row has been read. */
  gboolean activates_cursor;
};

static inline gint64
kvs_event_position_count_rows (const KvsEventPosition *position)
{
  return position->viewport
             ? (gint64) kvs_event_list_get_n_rows (kvs_event_viewport_get_list (position->viewport))
             : 0;
}

static inline gboolean
kvs_event_view_shows_row (KvsEventView *self, gint64 row)
{
  gint64 index = row - (gint64) self->shown_top;

  return self->shown && index >= 0 && index < kvs_table_get_n_rows (self->shown);
}

/* event-view.c */
void kvs_event_view_scroll_to_row (KvsEventView *self, double top);
void kvs_event_view_show_cursor (KvsEventView *self);

/* event-view-input.c */
void kvs_event_view_init_input (KvsEventView *self);
