#include "workload.h"

#include <inttypes.h>

#define SHORT_LIMIT (1 << 18)

void
kvs_tally_add (KvsTally *tally, guint64 duration)
{
  if (tally->count++ == 0)
    {
      tally->short_counts = g_new0 (guint64, SHORT_LIMIT);
      tally->long_ones = g_array_new (FALSE, FALSE, sizeof (guint64));
    }
  tally->total += duration;
  if (duration < SHORT_LIMIT)
    tally->short_counts[duration]++;
  else
    g_array_append_val (tally->long_ones, duration);
}

static int
compare_durations (gconstpointer a, gconstpointer b)
{
  guint64 first = *(const guint64 *) a, second = *(const guint64 *) b;
  return (first > second) - (first < second);
}

/* The shortest has rank 1. */
static guint64
at_rank (const KvsTally *tally, guint64 rank)
{
  for (guint64 duration = 0; duration < SHORT_LIMIT; duration++)
    {
      if (rank <= tally->short_counts[duration])
        return duration;
      rank -= tally->short_counts[duration];
    }
  return g_array_index (tally->long_ones, guint64, rank - 1);
}

void
kvs_tally_print (KvsTally *tally, const char *event, const char *name, FILE *out)
{
  guint64 n = tally->count;
  if (n == 0)
    return;
  g_array_sort (tally->long_ones, compare_durations);
  fprintf (out, "%s,%s,%" PRIu64 ",", event, name, n);
  if (g_str_equal (event, "vmexit"))
    fprintf (out, "%" PRIu64, tally->unpaired);
  fprintf (out, ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%" PRIu64 "\n", tally->total,
           at_rank (tally, 1), at_rank (tally, n), at_rank (tally, (n + 1) / 2),
           at_rank (tally, (99 * n + 99) / 100));
  g_clear_pointer (&tally->short_counts, g_free);
  g_clear_pointer (&tally->long_ones, g_array_unref);
}
