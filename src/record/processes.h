#pragma once

#include "input/record.h"
#include "record/host.h"

/* Finds the processes of the threads in a stream, and puts their names into it. */
typedef struct _KvsProcesses KvsProcesses;

KvsProcesses *kvs_processes_new (const KvsHost *host, const char *tracefs);
void kvs_processes_free (KvsProcesses *self);

/* The process of the thread that logged @record, or KVS_UNKNOWN. The first time, it also writes the
 * names of the thread and of its VM to @out. */
gint32 kvs_processes_find (KvsProcesses *self, const KvsRecord *record, GByteArray *out);
/* Has all be looked up and written again. */
void kvs_processes_forget (KvsProcesses *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsProcesses, kvs_processes_free)
