/* Times what the window does without drawing: its load, its findings, and the statistics of new
 * ranges. */
#include "analyses/findings/findings.h"
#include "load/load.h"
#include "output/tables.h"
#include "query/shading.h"
#include "query/statistics.h"

#include <stdio.h>
#include <stdlib.h>

#define N_ZOOMS 8
#define RANGES_PER_ZOOM 9

static double
ms_since (gint64 start)
{
  return (g_get_monotonic_time () - start) / 1000.0;
}

static void
check (gboolean succeeded, GError *const *error)
{
  if (succeeded)
    return;
  fprintf (stderr, "%s\n", (*error)->message);
  exit (EXIT_FAILURE);
}

static KvsTable *
timed_report (const KvsQuery *query, KvsPercentiles percentiles, double *ms)
{
  g_autoptr (GError) error = NULL;
  gint64 start = g_get_monotonic_time ();
  KvsTable *table = kvs_tabulate_statistics (query, NULL, percentiles, NULL, &error);
  *ms = ms_since (start);
  check (table != NULL, &error);
  return table;
}

/* What comes from the summaries must equal what comes from reading every exit. */
static void
compare (const KvsTable *quick, const KvsTable *exact)
{
  static const char *const names[] = { "samples", "total_ns", "min_ns", "max_ns" };
  g_assert_cmpuint (kvs_table_get_n_rows (quick), ==, kvs_table_get_n_rows (exact));
  for (guint row = 0; row < kvs_table_get_n_rows (quick); row++)
    for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
      {
        int column = kvs_table_find_column (quick, names[i]);
        const KvsCell *cell = kvs_table_get_cell (exact, row, column);
        if (cell->state == KVS_CELL_SET)
          g_assert_cmpint (kvs_table_get_cell (quick, row, column)->integer, ==, cell->integer);
      }
}

static int
compare_times (const void *a, const void *b)
{
  double first = *(const double *) a, second = *(const double *) b;
  return (first > second) - (first < second);
}

static void
time_ranges (KvsQuery *query)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  const KvsTrace *trace = query->trace;
  gint64 length = kvs_trace_get_range (trace).to - kvs_trace_get_range (trace).from;
  double worst_quick = 0, worst_exact = 0;
  for (guint zoom = 0; zoom < N_ZOOMS; zoom++)
    {
      gint64 width = (length - length / 50) >> (2 * zoom);
      g_autoptr (KvsTable) quick = NULL;
      double times[RANGES_PER_ZOOM], exact_ms;
      for (guint i = 0; i < RANGES_PER_ZOOM; i++)
        {
          query->from = kvs_trace_get_range (trace).from +
                        (gint64) (g_rand_double (random) * (length - width));
          query->to = query->from + width;
          g_clear_pointer (&quick, kvs_table_unref);
          quick = timed_report (query, KVS_PERCENTILES_PENDING, &times[i]);
        }
      g_autoptr (KvsTable) exact = timed_report (query, KVS_PERCENTILES_EXACT, &exact_ms);
      compare (quick, exact);
      qsort (times, RANGES_PER_ZOOM, sizeof *times, compare_times);
      worst_quick = MAX (worst_quick, times[RANGES_PER_ZOOM / 2]);
      worst_exact = MAX (worst_exact, exact_ms);
    }
  printf ("range_ms %.3f\npercentiles_ms %.3f\n", worst_quick, worst_exact);
}

static void
time_findings (const KvsQuery *query)
{
  g_autoptr (GError) error = NULL;
  const gint64 start = g_get_monotonic_time ();
  g_autoptr (KvsFindings) findings = kvs_query_findings (query, NULL, &error);

  check (findings != NULL, &error);
  printf ("findings_ms %.3f\n", ms_since (start));
}

int
main (int argc, char **argv)
{
  g_autoptr (GError) error = NULL;
  if (argc != 2)
    {
      fputs ("Usage: bench-query FILE\n", stderr);
      return 2;
    }
  gint64 start = g_get_monotonic_time ();
  g_autoptr (KvsTrace) trace = kvs_trace_load (argv[1], NULL, NULL, &error);
  check (trace != NULL, &error);
  double load_ms = ms_since (start);
  g_autoptr (KvsQuery) query = kvs_query_new (trace);
  g_autoptr (KvsShading) shading = kvs_shading_new (query, NULL, NULL, &error);
  check (shading != NULL, &error);
  printf ("load_ms %.3f\nwindow_load_ms %.3f\n", load_ms, ms_since (start));
  time_findings (query);
  time_ranges (query);
  return EXIT_SUCCESS;
}
