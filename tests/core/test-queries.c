/* Every index against brute force, on seeded random questions. */

#include "base/units.h"
#include "model.h"
#include "output/tables.h"
#include "query/spans.h"

#include <math.h>

#define N_QUESTIONS 120

static KvsQuery *
pick_query (GRand *random)
{
  KvsQuery *query = kvs_query_new (model_get ()->trace);

  model_pick_range (random, &query->from, &query->to);
  query->no_idle = g_rand_boolean (random);
  if (g_rand_int_range (random, 0, 4) == 0)
    kvs_query_list_add (&query->vcpus, g_rand_int_range (random, 0, MODEL_LANES));
  if (g_rand_int_range (random, 0, 6) == 0)
    kvs_query_list_add (&query->cpus, g_rand_int_range (random, 0, 2 * MODEL_LANES));
  if (g_rand_int_range (random, 0, 5) == 0)
    query->min_duration = 1 << g_rand_int_range (random, 0, 16);
  if (g_rand_int_range (random, 0, 5) == 0)
    query->reason = g_strdup ("IO_INSTRUCTION");
  return query;
}

static gboolean
is_in_lanes (const KvsQuery *query, const ModelExit *exit)
{
  return !query->vcpus || g_array_index (query->vcpus, gint32, 0) == (gint32) exit->lane;
}

static gboolean
is_chosen (const KvsQuery *query, const ModelExit *exit)
{
  return exit->start >= query->from && exit->start < query->to && is_in_lanes (query, exit) &&
         !(query->no_idle && exit->is_idle) &&
         (!query->cpus || g_array_index (query->cpus, gint32, 0) == exit->cpu) &&
         (guint64) (exit->end - exit->start) >= query->min_duration &&
         (!query->reason || g_str_equal (query->reason, exit->reason));
}

static const KvsCell *
get_cell (const KvsTable *table, guint row, const char *column)
{
  return kvs_table_get_cell (table, row, kvs_table_find_column (table, column));
}

static gint64
get (const KvsTable *table, guint row, const char *column)
{
  return get_cell (table, row, column)->integer;
}

static int
compare_numbers (gconstpointer a, gconstpointer b)
{
  return (*(const gint64 *) a > *(const gint64 *) b) - (*(const gint64 *) a < *(const gint64 *) b);
}

static void
check_statistics (const KvsTrace *trace, const KvsTable *table, guint row, GArray *durations)
{
  static const struct
  {
    const char *column;
    double share;
  } percentiles[] = { { "p50", 0.5 }, { "p90", 0.9 }, { "p99", 0.99 }, { "p999", 0.999 } };
  const KvsLink *link = kvs_table_get_row_data (table, row);
  const gint64 *sorted = (gconstpointer) durations->data;
  guint n = durations->len;
  double squares = 0, mean;
  gint64 total = 0;
  KvsSpanDetails longest;

  g_array_sort (durations, compare_numbers);
  for (guint i = 0; i < n; i++)
    total += sorted[i];
  mean = (double) total / n;
  for (guint i = 0; i < n; i++)
    squares += pow ((double) sorted[i] - mean, 2);

  g_assert_cmpint (get (table, row, "samples"), ==, n);
  g_assert_cmpint (get (table, row, "total"), ==, total);
  g_assert_cmpint (get (table, row, "min"), ==, sorted[0]);
  g_assert_cmpint (get (table, row, "max"), ==, sorted[n - 1]);
  g_assert_cmpint (get (table, row, "mean"), ==, (gint64) mean);
  g_assert_cmpfloat_with_epsilon (get_cell (table, row, "sem_pct")->real,
                                  n > 1 && total ? 100 * sqrt (squares / (n - 1) / n) / mean : 0,
                                  1e-6);
  for (guint i = 0; i < G_N_ELEMENTS (percentiles); i++)
    g_assert_cmpint (get (table, row, percentiles[i].column), ==,
                     sorted[(guint) ceil (percentiles[i].share * n - 1e-9) - 1]);
  kvs_trace_get_details (trace, link->longest, &longest);
  g_assert_cmpint (longest.duration, ==, sorted[n - 1]);
}

static char *
name_group (const ModelExit *exit, KvsBy by)
{
  if (by == KVS_BY_DETAIL)
    return exit->port ? g_strdup_printf ("%#x:POUT", exit->port) : g_strdup ("");
  if (by == KVS_BY_VCPU)
    return g_strdup_printf ("vCPU %u (tid %u)", exit->lane, MODEL_FIRST_TID + exit->lane);
  return by == KVS_BY_CPU ? g_strdup_printf ("CPU %d", exit->cpu) : g_strdup (exit->reason);
}

static void
check_report (const KvsQuery *query, KvsBy by)
{
  g_autoptr (GHashTable) groups =
      g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify) g_array_unref);
  g_autoptr (KvsTable) table = kvs_tabulate_statistics (query, &(KvsGrouping){ { by }, 1 },
                                                        KVS_PERCENTILES_EXACT, NULL, NULL);

  MODEL_FOREACH_EXIT ()
    {
      g_autofree char *name = is_chosen (query, exit) ? name_group (exit, by) : NULL;
      gint64 duration = exit->end - exit->start;

      if (name && !g_hash_table_contains (groups, name))
        g_hash_table_insert (groups, g_strdup (name), g_array_new (FALSE, FALSE, sizeof duration));
      if (name)
        g_array_append_val (g_hash_table_lookup (groups, name), duration);
    }
  g_assert_cmpuint (kvs_table_get_n_rows (table), ==, g_hash_table_size (groups));
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    {
      const char *name = get_cell (table, row, "name")->text;

      check_statistics (query->trace, table, row, g_hash_table_lookup (groups, name ? name : ""));
    }

  /* A row's link leads to exactly its exits. */
  if (kvs_table_get_n_rows (table) > 0)
    {
      g_autoptr (KvsQuery) narrowed = kvs_query_copy (query);
      const KvsLink *link = kvs_table_get_row_data (table, 0);
      KvsGroup total;

      kvs_query_narrow (narrowed, &link->key);
      g_assert_true (kvs_query_total (narrowed, KVS_PERCENTILES_PENDING, &total, NULL, NULL));
      g_assert_cmpint (total.total, ==, get (table, 0, "total"));
    }
}

static void
check_reports (const KvsQuery *query)
{
  check_report (query, KVS_BY_REASON);
  check_report (query, KVS_BY_DETAIL);
  check_report (query, KVS_BY_VCPU);
  check_report (query, KVS_BY_CPU);
}

static gint64
clip (const KvsQuery *query, gint64 start, gint64 end)
{
  return MAX (0, MIN (end, query->to) - MAX (start, query->from));
}

static void
check_vcpus (const KvsQuery *query)
{
  static const char *const columns[] = { "samples", "guest", "idle",     "exit",
                                         "kvm",     "vmm",   "preempted" };
  g_autoptr (KvsTable) table = kvs_tabulate_budgets (query, NULL, NULL);
  gint64 sums[MODEL_LANES][G_N_ELEMENTS (columns)] = { 0 };
  KvsQuery anywhere = *query;

  anywhere.no_idle = FALSE;
  anywhere.from = G_MININT64;
  anywhere.to = G_MAXINT64;
  MODEL_FOREACH_EXIT ()
    {
      gint64 *sum = sums[exit->lane];
      const gint64 time = clip (query, exit->start, exit->end);
      const gint64 vmm = clip (query, exit->end - (gint64) exit->vmm, exit->end);
      const gint64 preempted =
          clip (query, exit->preempted_at, exit->preempted_at + (gint64) exit->preempted);

      sum[0] += is_chosen (query, exit);
      if (is_in_lanes (query, exit))
        sum[1] += clip (query, exit->end, exit->next_start);
      if (is_chosen (&anywhere, exit))
        sum[exit->is_idle ? 2 : 3] += time;
      if (is_chosen (&anywhere, exit) && !exit->is_idle)
        {
          sum[4] += time - vmm - preempted;
          sum[5] += vmm;
          sum[6] += preempted;
        }
    }
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
      sums[get (table, row, "vcpu")][i] -= get (table, row, columns[i]);
  for (guint lane = 0; lane < MODEL_LANES; lane++)
    for (guint i = 0; i < G_N_ELEMENTS (columns); i++)
      g_assert_cmpint (sums[lane][i], ==, 0);
}

static gboolean
collect_starts (const KvsTable *table, gpointer starts, GError **error)
{
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    g_array_append_val (starts, get_cell (table, row, "start")->integer);
  return TRUE;
}

static void
check_steps (const KvsQuery *query, const GArray *starts, gboolean forward)
{
  KvsSpanRef ref, next;
  KvsSpanDetails exit;

  for (guint i = 0; i <= MIN (starts->len, 20); i++, ref = next)
    {
      gboolean is_found = kvs_query_step (query, i ? &ref : NULL, forward, NULL, &next);

      g_assert_cmpint (is_found, ==, i < starts->len);
      if (!is_found)
        break;
      kvs_trace_get_details (query->trace, next, &exit);
      g_assert_cmpint (exit.start, ==,
                       g_array_index (starts, gint64, forward ? i : starts->len - 1 - i));
    }
}

static void
check_exits (const KvsQuery *query)
{
  const guint n_slowest = 25;
  g_autoptr (GArray) starts = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GArray) durations = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (KvsTable) slowest = kvs_tabulate_slowest (query, n_slowest, NULL, NULL);
  KvsHistogram histogram;

  g_assert_true (kvs_tabulate_spans (query, collect_starts, starts, NULL, NULL));
  g_assert_true (kvs_query_histogram (query, &histogram, NULL, NULL));
  MODEL_FOREACH_EXIT ()
    {
      gint64 duration = exit->end - exit->start;
      guint bin = 0;

      if (!is_chosen (query, exit))
        continue;
      g_assert_cmpint (g_array_index (starts, gint64, durations->len), ==, exit->start);
      g_array_append_val (durations, duration);
      while (kvs_histogram_bin_start (bin + 1) <= (guint64) duration)
        bin++;
      histogram.counts[bin]--;
    }
  g_assert_cmpuint (starts->len, ==, durations->len);
  for (guint bin = 0; bin < KVS_HISTOGRAM_BINS; bin++)
    g_assert_cmpuint (histogram.counts[bin], ==, 0);

  g_array_sort (durations, compare_numbers);
  g_assert_cmpuint (kvs_table_get_n_rows (slowest), ==, MIN (durations->len, n_slowest));
  for (guint row = 0; row < kvs_table_get_n_rows (slowest); row++)
    g_assert_cmpint (get (slowest, row, "duration"), ==,
                     g_array_index (durations, gint64, durations->len - 1 - row));
  check_steps (query, starts, TRUE);
  check_steps (query, starts, FALSE);
}

static void
check_preemptors (const KvsQuery *query)
{
  g_autoptr (KvsTable) table = kvs_tabulate_preemptors (query, NULL, NULL);
  gint64 by_tid[512] = { 0 };

  MODEL_FOREACH_EXIT ()
    {
      if (is_chosen (query, exit))
        by_tid[exit->preemptor] += (gint64) exit->preempted;
    }
  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    by_tid[get (table, row, "tid")] -= get (table, row, "total");
  for (guint tid = 0; tid < G_N_ELEMENTS (by_tid); tid++)
    g_assert_cmpint (by_tid[tid], ==, 0);
}

static void
check_partial_load (const KvsQuery *query)
{
  g_autofree char *from = kvs_format_time (query->from, FALSE);
  g_autofree char *to = kvs_format_time (query->to, FALSE);
  g_autoptr (KvsTrace) part =
      kvs_trace_load (model_get ()->path, &(KvsLoadOptions){ .from = from, .to = to }, NULL, NULL);
  g_autoptr (KvsQuery) everything = kvs_query_new (model_get ()->trace);
  KvsQuery on_part = *query;
  guint64 n_in_range = 0;

  everything->from = query->from;
  everything->to = query->to;
  MODEL_FOREACH_EXIT ()
    {
      n_in_range += is_chosen (everything, exit);
    }
  g_assert_cmpuint (kvs_trace_get_info (part)->n_exits, <=, n_in_range + MODEL_LANES);
  g_assert_cmpuint (kvs_trace_get_notes (part)->len, ==, 0);

  on_part.trace = part;
  check_report (&on_part, KVS_BY_DETAIL);
  check_vcpus (&on_part);
}

typedef struct
{
  const char *path;
  void (*check) (const KvsQuery *query);
} Check;

static void
ask_questions (gconstpointer data)
{
  const Check *check = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (g_str_hash (check->path));
  g_autoptr (KvsQuery) everything = kvs_query_new (model_get ()->trace);

  check->check (everything);
  for (guint i = 0; i < N_QUESTIONS; i++)
    {
      g_autoptr (KvsQuery) query = pick_query (random);

      check->check (query);
    }
}

static void
test_cancelled (void)
{
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (KvsJob) job = kvs_job_new (cancellable);
  g_autoptr (KvsQuery) query = kvs_query_new (model_get ()->trace);
  g_autoptr (GError) load_error = NULL;
  g_autoptr (GError) query_error = NULL;

  g_cancellable_cancel (cancellable);
  g_assert_null (kvs_trace_load (model_get ()->path, NULL, job, &load_error));
  g_assert_error (load_error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_assert_null (kvs_tabulate_statistics (query, NULL, KVS_PERCENTILES_EXACT, job, &query_error));
  g_assert_error (query_error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

int
main (int argc, char **argv)
{
  static const Check checks[] = {
    { "/queries/report", check_reports },
    { "/queries/vcpus", check_vcpus },
    { "/queries/exits", check_exits },
    { "/queries/preemptors", check_preemptors },
    { "/queries/partial-load", check_partial_load },
  };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (checks); i++)
    g_test_add_data_func (checks[i].path, &checks[i], ask_questions);
  g_test_add_func ("/queries/cancelled", test_cancelled);
  return g_test_run ();
}
