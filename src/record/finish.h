#pragma once

#include "record/destination.h"
#include "record/record.h"
#include "record/tsc-watch.h"
#include "record/vm-watch.h"

/* What there is to say about a trace.dat that trace-cmd has written. */
typedef struct
{
  const KvsRecordOptions *options;
  const char *name; /* The output, as the user knows it. */
  const KvsVmWatch *vm_watch;
  const KvsTscWatch *tsc_watch; /* It may be NULL. */
  KvsMark mark;
  guint buffer_kib; /* 0 where the buffers were meant to overwrite themselves. */
} KvsFinish;

/* Adds the VM map to the draft, commits it and reports what it holds. */
gboolean kvs_finish_recording (const KvsFinish *finish, KvsDestination *destination, KvsJob *job,
                               GError **error);
