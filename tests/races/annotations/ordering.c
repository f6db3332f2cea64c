/* Tells ThreadSanitizer how GLib orders threads. GLib uses futexes and atomics in code that is not
 * instrumented, so without this every access under a GMutex would be reported as a race. */

#include "annotations.h"

/* Locks */

WRAP (void, g_mutex_lock, (GMutex * mutex))
{
  __real_g_mutex_lock (mutex);
  __tsan_acquire (mutex);
}

WRAP (gboolean, g_mutex_trylock, (GMutex * mutex))
{
  if (!__real_g_mutex_trylock (mutex))
    return FALSE;
  __tsan_acquire (mutex);
  return TRUE;
}

WRAP (void, g_mutex_unlock, (GMutex * mutex))
{
  __tsan_release (mutex);
  __real_g_mutex_unlock (mutex);
}

WRAP (void, g_cond_wait, (GCond * cond, GMutex *mutex))
{
  __tsan_release (mutex);
  __real_g_cond_wait (cond, mutex);
  __tsan_acquire (mutex);
}

WRAP (gboolean, g_cond_wait_until, (GCond * cond, GMutex *mutex, gint64 end_time))
{
  gboolean is_signalled;

  __tsan_release (mutex);
  is_signalled = __real_g_cond_wait_until (cond, mutex, end_time);
  __tsan_acquire (mutex);
  return is_signalled;
}

/* Initialization. GLib's macros first try an atomic load, which acquires the same address. */

WRAP (gboolean, g_once_init_enter, (volatile void *location))
{
  gboolean is_first = __real_g_once_init_enter (location);

  __tsan_acquire ((void *) location);
  return is_first;
}

WRAP (void, g_once_init_leave, (volatile void *location, gsize result))
{
  __tsan_release ((void *) location);
  __real_g_once_init_leave (location, result);
}

typedef struct
{
  GOnce *once;
  GThreadFunc func;
  gpointer data;
} OnceCall;

static gpointer
call_once (gpointer data)
{
  const OnceCall *call = data;
  gpointer result = call->func (call->data);

  __tsan_release ((void *) &call->once->status);
  return result;
}

WRAP (gpointer, g_once_impl, (GOnce * once, GThreadFunc func, gpointer data))
{
  OnceCall call = { .once = once, .func = func, .data = data };
  gpointer result = __real_g_once_impl (once, call_once, &call);

  __tsan_acquire ((void *) &once->status);
  return result;
}

/* Queues */

static gpointer
receive (GAsyncQueue *queue, gpointer item)
{
  if (item)
    __tsan_acquire (queue);
  return item;
}

WRAP (void, g_async_queue_push, (GAsyncQueue * queue, gpointer item))
{
  __tsan_release (queue);
  __real_g_async_queue_push (queue, item);
}

WRAP (void, g_async_queue_push_front, (GAsyncQueue * queue, gpointer item))
{
  __tsan_release (queue);
  __real_g_async_queue_push_front (queue, item);
}

WRAP (void, g_async_queue_push_sorted,
      (GAsyncQueue * queue, gpointer item, GCompareDataFunc compare, gpointer user_data))
{
  /* The comparison reads the items that other threads have pushed. */
  g_async_queue_lock (queue);
  __tsan_acquire (queue);
  g_async_queue_push_sorted_unlocked (queue, item, compare, user_data);
  __tsan_release (queue);
  g_async_queue_unlock (queue);
}

WRAP (gpointer, g_async_queue_pop, (GAsyncQueue * queue))
{
  return receive (queue, __real_g_async_queue_pop (queue));
}

WRAP (gpointer, g_async_queue_try_pop, (GAsyncQueue * queue))
{
  return receive (queue, __real_g_async_queue_try_pop (queue));
}

WRAP (gpointer, g_async_queue_timeout_pop, (GAsyncQueue * queue, guint64 timeout))
{
  return receive (queue, __real_g_async_queue_timeout_pop (queue, timeout));
}

/* Reference counts. The thread that drops the last reference comes after all the others. */

static _Thread_local GDestroyNotify next_clear_func;

static void
clear_box (gpointer box)
{
  __tsan_acquire (box);
  if (next_clear_func)
    next_clear_func (box);
}

WRAP (void, g_atomic_rc_box_release_full, (gpointer box, GDestroyNotify clear_func))
{
  next_clear_func = clear_func;
  __tsan_release (box);
  __real_g_atomic_rc_box_release_full (box, clear_box);
}

WRAP (void, g_atomic_rc_box_release, (gpointer box))
{
  __wrap_g_atomic_rc_box_release_full (box, NULL);
}

/* The main loop. An idle function comes after the thread that added it. */

typedef struct
{
  GSourceFunc func;
  gpointer data;
  GDestroyNotify free_data;
} IdleCall;

static gboolean
call_idle (gpointer data)
{
  const IdleCall *call = data;

  __tsan_acquire (data);
  return call->func (call->data);
}

static void
free_idle (gpointer data)
{
  const IdleCall *call = data;

  __tsan_acquire (data);
  if (call->free_data)
    call->free_data (call->data);
  g_free (data);
}

WRAP (guint, g_idle_add_full,
      (int priority, GSourceFunc func, gpointer data, GDestroyNotify free_data))
{
  IdleCall *call = g_new (IdleCall, 1);

  *call = (IdleCall){ .func = func, .data = data, .free_data = free_data };
  __tsan_release (call);
  return __real_g_idle_add_full (priority, call_idle, call, free_idle);
}

WRAP (guint, g_idle_add, (GSourceFunc func, gpointer data))
{
  return __wrap_g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, func, data, NULL);
}
