#include "base/pool.h"

#include "base/out-of-memory.h"

#include <sys/resource.h>
#include <unistd.h>

/* Background work can fill every processor, and must leave room for the window's frames. */
#define BACKGROUND_NICENESS 10

/* The threads of one priority. Each priority has its own lock, so that a frame never waits for a
 * background thread that lost its processor while holding one. */
typedef struct
{
  GMutex mutex;
  KvsPoolThread *idle; /* a stack, because the thread that ran last has the warmest caches */
} Group;

typedef enum
{
  STATE_IDLE, /* Also a thread that has finished, and was not released yet. */
  STATE_ASSIGNED,
  STATE_RUNNING,
} State;

/* The group's mutex guards every member that changes. */
struct _KvsPoolThread
{
  Group *group;
  KvsPoolThread *next_idle;
  GCond state_changed;
  State state;
  KvsPoolFunc func;
  gpointer user_data;
  gboolean releases_itself;
};

static Group foreground, background;
static _Thread_local gboolean is_background_thread;

static void
make_idle (KvsPoolThread *thread)
{
  thread->state = STATE_IDLE;
  thread->next_idle = thread->group->idle;
  thread->group->idle = thread;
}

static gpointer
serve (gpointer data)
{
  KvsPoolThread *thread = data;
  GMutex *mutex = &thread->group->mutex;
  KvsCrashStack crash_stack;

  kvs_set_crash_stack (&crash_stack);
  is_background_thread = thread->group == &background;
  /* On Linux a priority belongs to one thread, and the process's id means the main thread. */
  if (is_background_thread)
    setpriority (PRIO_PROCESS, 0,
                 getpriority (PRIO_PROCESS, (id_t) getpid ()) + BACKGROUND_NICENESS);

  g_mutex_lock (mutex);
  for (;;)
    {
      while (thread->state != STATE_ASSIGNED)
        g_cond_wait (&thread->state_changed, mutex);
      thread->state = STATE_RUNNING;
      g_mutex_unlock (mutex);

      thread->func (thread->user_data);

      g_mutex_lock (mutex);
      thread->state = STATE_IDLE;
      if (thread->releases_itself)
        make_idle (thread);
      else
        g_cond_broadcast (&thread->state_changed);
    }
  return NULL;
}

static KvsPoolThread *
add_thread (Group *group)
{
  g_autofree KvsPoolThread *thread = g_new0 (KvsPoolThread, 1);
  g_autoptr (GThread) handle = NULL;

  thread->group = group;
  g_cond_init (&thread->state_changed);
  handle = g_thread_try_new (group == &background ? "kvs-background" : "kvs-worker", serve, thread,
                             NULL);
  return handle ? g_steal_pointer (&thread) : NULL;
}

static KvsPoolThread *
start (Group *group, KvsPoolFunc func, gpointer user_data, gboolean releases_itself)
{
  KvsPoolThread *thread;

  g_mutex_lock (&group->mutex);
  thread = group->idle;
  if (thread)
    group->idle = thread->next_idle;
  else
    thread = add_thread (group);
  if (thread)
    {
      thread->func = func;
      thread->user_data = user_data;
      thread->releases_itself = releases_itself;
      thread->state = STATE_ASSIGNED;
    }
  g_mutex_unlock (&group->mutex);
  if (thread)
    g_cond_broadcast (&thread->state_changed);
  return thread;
}

KvsPoolThread *
kvs_pool_start (KvsPoolFunc func, gpointer user_data)
{
  return start (is_background_thread ? &background : &foreground, func, user_data, FALSE);
}

void
kvs_pool_release (KvsPoolThread *thread)
{
  GMutex *mutex = &thread->group->mutex;

  g_mutex_lock (mutex);
  while (thread->state == STATE_RUNNING)
    g_cond_wait (&thread->state_changed, mutex);
  make_idle (thread);
  g_mutex_unlock (mutex);
}

gboolean
kvs_pool_start_in_background (KvsPoolFunc func, gpointer user_data)
{
  return start (&background, func, user_data, TRUE) != NULL;
}
