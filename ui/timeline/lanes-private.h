#pragma once

#include "ui/state/worker.h"
#include "ui/timeline/lanes.h"

typedef enum
{
  KVS_DRAG_CLICK, /* it has not moved far yet */
  KVS_DRAG_SELECT,
  KVS_DRAG_PAN,
} KvsDrag;

struct _KvsLanes
{
  KvsScrollArea parent_instance;

  KvsViewState *state;
  KvsRows *rows;
  KvsShading *shading;
  char *shading_caption; /* its filter or highlight in words, or NULL */
  KvsWorker *worker;     /* makes the next shading */
  KvsScene scene;
  GdkTexture *texture; /* the painted scene; NULL once that is out of date */
  double text_size;

  /* Input. Positions are logical pixels. */
  guint cursor;      /* the row that the keyboard is at */
  guint anchor_lane; /* where a range of selected lanes begins */
  double pointer_x;  /* negative while the pointer is elsewhere */
  KvsDrag drag;
  gint64 drag_time;
  KvsRange drag_visible;
  double pinch_scale;
};

/* lanes.c */
void kvs_lanes_rows_changed (KvsLanes *self);
void kvs_lanes_reveal_row (KvsLanes *self, const KvsRow *row);

/* lanes-input.c */
void kvs_lanes_init_input (KvsLanes *self);
