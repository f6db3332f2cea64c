#pragma once

#include "ui/state/worker.h"
#include "ui/timeline/lanes.h"
#include "ui/timeline/pick.h"

typedef enum
{
  KVS_DRAG_CLICK, /* it has not moved far yet */
  KVS_DRAG_SELECT,
  KVS_DRAG_PAN,
  KVS_DRAG_RESIZE,
} KvsDrag;

struct _KvsLanes
{
  KvsScrollArea parent_instance;

  KvsViewState *state;
  KvsScene scene;         /* It owns the rows, the drawing and the texts. */
  KvsWorker *worker;      /* makes the next drawing */
  KvsChange stale;        /* what has changed since the present one was asked for */
  GdkTexture *texture;    /* the painted scene; NULL once that is out of date */
  gboolean keeps_texture; /* It shows the snapshot before, until the drawing of this one is made. */
  double text_size;
  gboolean reveals_span; /* The next layout scrolls to the selected span. */

  /* Input */
  guint cursor;     /* the row that the keyboard is at */
  guint anchor_row; /* where a run of selected lanes begins */
  KvsDrag drag;
  gint64 drag_time;
  KvsRange drag_visible;
  int drag_height;       /* of the lane that is being resized, at first */
  gboolean clicked_span; /* The last click selected one. */
  double pinch_scale;

  GtkWidget *menu;  /* made when it is first opened */
  gint64 menu_time; /* what the menu was opened at */
};

static inline double
kvs_lanes_to_device (KvsLanes *self, double length)
{
  return length * gtk_widget_get_scale_factor (GTK_WIDGET (self));
}

/* lanes.c */
void kvs_lanes_reveal_row (KvsLanes *self, const KvsRow *row);
/* NULL if there are no rows. */
const KvsRow *kvs_lanes_get_cursor_row (KvsLanes *self);

/* lanes-input.c */
void kvs_lanes_init_input (KvsLanes *self);
void kvs_lanes_select_target (KvsLanes *self, const KvsTarget *target);

/* lanes-arrange.c. A change of the settings makes the rows anew, so @row is gone afterwards. */
/* Folds or unfolds a heading, or shows or hides a sender's lane. */
void kvs_lanes_toggle (KvsLanes *self, const char *key);
/* As a click on its title does. */
void kvs_lanes_activate_row (KvsLanes *self, const KvsRow *row, GdkModifierType modifiers);
void kvs_lanes_pin_row (KvsLanes *self, const KvsRow *row);
/* To @height in device pixels, or to its usual height for 0. */
void kvs_lanes_resize_row (KvsLanes *self, const KvsRow *row, int height);
void kvs_lanes_rename_row (KvsLanes *self, const KvsRow *row);
/* Unfolds the span's VM, and adds lanes for the senders of its arrows. */
void kvs_lanes_make_room_for_span (KvsLanes *self, KvsSpanRef span);

/* lanes-menu.c */
void kvs_lanes_install_menu_actions (GtkWidgetClass *widget_class);
/* For what is at the point, in logical pixels. */
void kvs_lanes_open_menu_at (KvsLanes *self, double x, double y);
/* For the selection and the cursor's row. */
void kvs_lanes_open_menu (KvsLanes *self);
