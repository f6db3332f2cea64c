#include "input/text/read-ahead.h"

#include "base/parallel.h"

/* About a third of the work is done in order, so further workers would only wait. */
#define MAX_WORKERS 4

typedef struct
{
  const KvsTextEvents *events;
  KvsTextBlockFunc func;
  gpointer user_data;
  GMutex lock; /* for @lines, and to take a turn */
  KvsLines *lines;
  KvsTurns turns;
  _Atomic gboolean has_failed;
} Reading;

/* A failure counts only in its turn, so that the first one in the text is reported. */
static gboolean
read_remaining (guint worker, gsize item, gpointer user_data, GError **error)
{
  Reading *reading = user_data;
  g_autoptr (KvsTextBlock) block = kvs_text_block_new ();

  while (!reading->has_failed)
    {
      g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&reading->lock);
      g_autoptr (GError) failure = NULL;
      gboolean is_filled, has_failed;
      guint turn;

      if (kvs_lines_at_end (reading->lines))
        break;
      turn = kvs_turns_take (&reading->turns);
      is_filled = kvs_text_block_fill (block, reading->lines, &failure);
      g_clear_pointer (&locker, g_mutex_locker_free);

      kvs_text_block_parse (block, reading->events);

      kvs_turns_wait (&reading->turns, turn);
      has_failed = !reading->has_failed &&
                   !(is_filled && reading->func (block, reading->user_data, &failure));
      if (has_failed)
        reading->has_failed = TRUE;
      kvs_turns_pass (&reading->turns);
      if (has_failed)
        {
          g_propagate_error (error, g_steal_pointer (&failure));
          return FALSE;
        }
    }
  return TRUE;
}

gboolean
kvs_text_read_ahead (KvsLines *lines, const KvsTextEvents *events, KvsTextBlockFunc func,
                     gpointer user_data, GError **error)
{
  Reading reading = { .events = events, .func = func, .user_data = user_data, .lines = lines };
  gboolean ok;

  if (kvs_lines_at_end (lines))
    return TRUE;
  g_mutex_init (&reading.lock);
  ok = kvs_parallel_for (MAX_WORKERS, read_remaining, &reading, NULL, error);
  g_mutex_clear (&reading.lock);
  return ok;
}
