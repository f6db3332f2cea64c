#pragma once

#include <glib.h>

/* The lasting threads of the process. Work is never queued: it gets an idle thread, or else a new
 * one. So short work never waits behind long work, and a thread may hand out work of its own.
 *
 * Background threads have a lower priority. Linux lets no thread raise its priority again, so they
 * do nothing else; this is also why GLib's pools, which share their threads, are not used. */
typedef struct _KvsPoolThread KvsPoolThread;

typedef void (*KvsPoolFunc) (gpointer user_data);

/* Runs @func on another thread of the caller's priority. Returns NULL if no thread can be
 * started. */
KvsPoolThread *kvs_pool_start (KvsPoolFunc func, gpointer user_data);
/* Gives @thread back. If it has begun its call this waits for it; if not, the call is dropped. */
void kvs_pool_release (KvsPoolThread *thread);

/* Runs @func on a background thread, and does not wait for it. Returns FALSE if no thread can be
 * started. */
gboolean kvs_pool_start_in_background (KvsPoolFunc func, gpointer user_data);
