#include "analyses/c2c/contention.h"

struct _KvsContention
{
  guint line_size;
  KvsMetric metric;
  guint32 line;
  GArray *times; /* thread after thread */
  guint *starts; /* where each thread's begin, and where the last one's end */
};

KvsContention *
kvs_contention_new (const KvsMemory *memory, KvsMetric metric, guint32 line)
{
  KvsContention *contention = g_atomic_rc_box_new (KvsContention);
  KvsFacts wanted = kvs_metric_get_facts (metric);

  *contention = (KvsContention){ memory->line_size, metric, line };
  contention->times = g_array_new (FALSE, FALSE, sizeof (gint64));
  contention->starts = g_new0 (guint, memory->n_threads + 1);
  for (guint32 thread = 0; thread < memory->n_threads; thread++)
    {
      const GArray *loads = memory->threads[thread].contended;

      for (guint i = 0; i < loads->len; i++)
        {
          const KvsContendedLoad *load = &g_array_index (loads, KvsContendedLoad, i);

          if (line != KVS_NO_LINE && load->line != line)
            continue;
          /* Once for each time that the tables count it. */
          for (KvsFacts facts = load->facts & wanted; facts; facts &= facts - 1)
            g_array_append_val (contention->times, load->time);
        }
      contention->starts[thread + 1] = contention->times->len;
    }
  return contention;
}

KvsContention *
kvs_contention_renew (KvsContention *old, const KvsMemory *memory, KvsMetric metric, guint32 line)
{
  return old && old->line_size == memory->line_size && old->metric == metric && old->line == line
             ? kvs_contention_ref (old)
             : kvs_contention_new (memory, metric, line);
}

KvsContention *
kvs_contention_ref (KvsContention *contention)
{
  return g_atomic_rc_box_acquire (contention);
}

static void
contention_clear (gpointer data)
{
  KvsContention *contention = data;

  g_array_unref (contention->times);
  g_free (contention->starts);
}

void
kvs_contention_unref (KvsContention *contention)
{
  g_atomic_rc_box_release_full (contention, contention_clear);
}

/* The first of [low, high) that is not before @time. */
static guint
find_time (const KvsContention *contention, guint low, guint high, gint64 time)
{
  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (g_array_index (contention->times, gint64, middle) < time)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

guint64
kvs_contention_count (const KvsContention *contention, guint32 thread, gint64 from, gint64 to)
{
  guint end = contention->starts[thread + 1];
  guint first = find_time (contention, contention->starts[thread], end, from);

  return find_time (contention, first, end, to) - first;
}

void
kvs_contention_spread (const KvsContention *contention, guint32 thread, gint64 from, gint64 to,
                       guint n_parts, guint64 *counts)
{
  guint at =
      find_time (contention, contention->starts[thread], contention->starts[thread + 1], from);
  guint end = find_time (contention, at, contention->starts[thread + 1], to);
  gint64 length = to - from;

  for (gint64 part = 1; part <= n_parts && at < end; part++)
    {
      /* length * part / n_parts, rounded up, without overflow. */
      gint64 edge = length / n_parts * part + (length % n_parts * part + n_parts - 1) / n_parts;
      guint next = find_time (contention, at, end, from + edge);

      counts[part - 1] += next - at;
      at = next;
    }
}
