#pragma once

#include <glib.h>

/* Tells threads apart in lines that give no thread id. An event's actor is the value of the
 * grammar's actor_field, such as a vCPU id. An event with an actor belongs to that actor's thread,
 * and any other to the thread last seen on its CPU. */
typedef struct _KvsNamelessThreads KvsNamelessThreads;

KvsNamelessThreads *kvs_nameless_threads_new (void);
void kvs_nameless_threads_free (KvsNamelessThreads *threads);

/* Numbers them from 0. @cpu may be KVS_UNKNOWN, and @actor KVS_ABSENT. */
guint kvs_nameless_threads_find (KvsNamelessThreads *threads, gint32 cpu, guint64 actor);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsNamelessThreads, kvs_nameless_threads_free)
