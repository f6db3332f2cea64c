#include "analyses/c2c/contention.h"

struct _KvsContention
{
  guint line_size;
  KvsMetric metric;
  guint32 line;
  GArray *times; /* Sorted by thread, and then by time. */
  guint *starts; /* Thread N's times are those from starts[N] to starts[N + 1]. */
};

KvsContention *
kvs_contention_new (const KvsMemory *memory, KvsMetric metric, guint32 line)
{
  KvsContention *contention = g_atomic_rc_box_new (KvsContention);
  KvsMemFlags wanted = kvs_metric_get_mask (metric);

  *contention = (KvsContention){ .line_size = memory->line_size, .metric = metric, .line = line };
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
          /* A load with two of the flags counts twice, as it does in the tables. */
          for (KvsMemFlags flags = load->flags & wanted; flags; flags &= flags - 1)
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
kvs_contention_count_bins (const KvsContention *contention, guint32 thread, gint64 from, gint64 to,
                           guint n_bins, guint64 *counts)
{
  guint at =
      find_time (contention, contention->starts[thread], contention->starts[thread + 1], from);
  guint end = find_time (contention, at, contention->starts[thread + 1], to);
  gint64 length = to - from;

  for (gint64 bin = 1; bin <= n_bins && at < end; bin++)
    {
      /* This is length * bin / n_bins, rounded up, without overflow. */
      gint64 edge = length / n_bins * bin + (length % n_bins * bin + n_bins - 1) / n_bins;
      guint next = find_time (contention, at, end, from + edge);

      counts[bin - 1] += next - at;
      at = next;
    }
}
