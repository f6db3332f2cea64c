#include "load/losses.h"

#include "base/limits.h"

#define ANY_CPU (KVS_MAX_CPUS + 1)

typedef struct
{
  gint64 start;
  gint64 end; /* the latest of this window and all that start before it */
} Window;

struct _KvsLosses
{
  GArray *windows[ANY_CPU + 1]; /* by CPU + 1 */
};

static int
compare_windows (gconstpointer a, gconstpointer b)
{
  const Window *left = a, *right = b;

  return (left->start > right->start) - (left->start < right->start);
}

static void
add_window (KvsLosses *self, guint slot, const KvsLoss *loss)
{
  Window window = { loss->start, loss->end };

  if (!self->windows[slot])
    self->windows[slot] = g_array_new (FALSE, FALSE, sizeof (Window));
  g_array_append_val (self->windows[slot], window);
}

KvsLosses *
kvs_losses_new (const GArray *losses)
{
  KvsLosses *self = losses->len ? g_new0 (KvsLosses, 1) : NULL;

  for (guint i = 0; self && i < losses->len; i++)
    {
      const KvsLoss *loss = &g_array_index (losses, KvsLoss, i);

      add_window (self, loss->cpu + 1, loss);
      add_window (self, ANY_CPU, loss);
    }
  for (guint slot = 0; self && slot <= ANY_CPU; slot++)
    {
      GArray *array = self->windows[slot];
      Window *windows;

      if (!array)
        continue;
      g_array_sort (array, compare_windows);
      windows = (gpointer) array->data;
      for (guint i = 1; i < array->len; i++)
        windows[i].end = MAX (windows[i].end, windows[i - 1].end);
    }
  return self;
}

void
kvs_losses_free (KvsLosses *losses)
{
  for (guint slot = 0; slot <= ANY_CPU; slot++)
    g_clear_pointer (&losses->windows[slot], g_array_unref);
  g_free (losses);
}

static gboolean
touch (const GArray *windows, gint64 start, gint64 end)
{
  guint n_begun = 0;

  for (guint count = windows ? windows->len : 0; count > 0; count /= 2)
    if (g_array_index (windows, Window, n_begun + count / 2).start < end)
      n_begun += count - count / 2;
  return n_begun > 0 && start < g_array_index (windows, Window, n_begun - 1).end;
}

gboolean
kvs_losses_touch_cpu (const KvsLosses *losses, gint32 cpu, gint64 start, gint64 end)
{
  return touch (losses->windows[cpu + 1], start, end);
}

gboolean
kvs_losses_touch_any_cpu (const KvsLosses *losses, gint64 start, gint64 end)
{
  return touch (losses->windows[ANY_CPU], start, end);
}
