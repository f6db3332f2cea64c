#pragma once

#include "load/load.h"
#include "query/query.h"

/* A seeded random recording, and the plain list of exits that it was written from. */

#define MODEL_LANES 3
#define MODEL_FIRST_TID 101

typedef struct
{
  guint lane;
  gint64 start;
  gint64 end;
  gint64 next_start; /* of the lane's next exit, or @end */
  const char *reason;
  gboolean is_idle;
  gint32 cpu;
  guint port; /* 0 for none */
  guint64 vmm;
  gint64 preempted_at;
  guint64 preempted;
  gint32 preemptor;
} ModelExit;

typedef struct
{
  GArray *exits; /* by start and lane */
  const char *path;
  KvsTrace *trace;
} Model;

const Model *model_get (void);
/* Of any length from nanoseconds to the whole trace, and often exactly at an exit. */
void model_pick_range (GRand *random, gint64 *from, gint64 *to);

/* Declares "exit". */
#define MODEL_FOREACH_EXIT()                                                                       \
  for (const ModelExit *exit = (gconstpointer) model_get ()->exits->data,                          \
                       *exits_end = exit + model_get ()->exits->len;                               \
       exit < exits_end; exit++)
