/* The scatter's trees against brute force. */

#include "model.h"
#include "query/bins.h"
#include "query/scatter.h"

#define N_VIEWS 120
#define MAX_COLUMNS 300

typedef struct
{
  const char *path;
  gboolean no_idle;
  const char *reason;
  guint64 min_duration;
} Filter;

static KvsScatter *
make_scatter (const Filter *filter, KvsScatterType type)
{
  g_autoptr (KvsQuery) query = kvs_query_new (model_get ()->trace);

  query->no_idle = filter->no_idle;
  query->reason = g_strdup (filter->reason);
  query->min_duration = filter->min_duration;
  return kvs_scatter_new (query, type, NULL, NULL);
}

static guint64
get_duration (const ModelExit *exit)
{
  return (guint64) (exit->end - exit->start);
}

static KvsShade
get_shade (const ModelExit *exit, const Filter *filter)
{
  const KvsTerm *reason = kvs_trace_get_term (model_get ()->trace, 0);

  if (exit->is_idle && filter->no_idle)
    return KVS_SHADE_NONE;
  if ((filter->reason && !g_str_equal (exit->reason, filter->reason)) ||
      get_duration (exit) < filter->min_duration)
    return KVS_SHADE_MUTED;
  while (!g_str_equal (reason->description.name, exit->reason))
    reason++;
  return kvs_reason_get_shade (reason);
}

/* By column, row and shade. One row of all bins gives plain counts. */
static guint32 *
count_plainly (const Filter *filter, guint lane, KvsColumns columns, guint first_bin,
               guint bins_per_row, guint n_rows)
{
  guint32 *counts = g_new0 (guint32, (gsize) columns.count * n_rows * KVS_N_SHADES);

  MODEL_FOREACH_EXIT ()
    if (exit->lane == lane && exit->start >= columns.from &&
        exit->start < kvs_columns_get_start (columns, columns.count) &&
        get_shade (exit, filter) != KVS_SHADE_NONE)
      {
        const gsize column = (gsize) ((exit->start - columns.from) >> columns.shift);
        const guint bin = kvs_bin_for_duration (get_duration (exit), KVS_SCATTER_BIN_BITS);

        g_assert_cmpuint ((bin - first_bin) / bins_per_row, <, n_rows);
        counts[(column * n_rows + (bin - first_bin) / bins_per_row) * KVS_N_SHADES +
               get_shade (exit, filter)]++;
      }
  return counts;
}

static void
check_cell (KvsScatterCell cell, const guint32 *counts)
{
  guint32 shown = 0, most = 0;

  for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
    if (shade != KVS_SHADE_MUTED)
      {
        shown += counts[shade];
        most = MAX (most, counts[shade]);
      }
  g_assert_cmpuint (cell.count, ==, shown ? shown : counts[KVS_SHADE_MUTED]);
  if (cell.count == 0)
    return;
  g_assert_true ((cell.shade == KVS_SHADE_MUTED) == (shown == 0));
  g_assert_cmpuint (counts[cell.shade], ==, shown ? most : cell.count);
}

static void
check_cells (const KvsScatter *scatter, const Filter *filter, guint lane, KvsColumns columns,
             guint bins_per_row)
{
  const guint n_rows = kvs_scatter_count_rows (scatter, bins_per_row);
  g_autofree guint32 *counts = count_plainly (
      filter, lane, columns, kvs_scatter_get_info (scatter)->first_bin, bins_per_row, n_rows);
  g_autofree KvsScatterCell *cells = g_new (KvsScatterCell, (gsize) columns.count * n_rows);

  kvs_scatter_get_cells (scatter, lane, columns, bins_per_row, cells);
  for (gsize i = 0; i < (gsize) columns.count * n_rows; i++)
    check_cell (cells[i], counts + i * KVS_N_SHADES);
}

static void
check_counts (const KvsScatter *scatter, const Filter *filter, guint lane, KvsColumns columns)
{
  const gsize size = (gsize) columns.count * KVS_N_SHADES * sizeof (guint32);
  g_autofree guint32 *expected = count_plainly (filter, lane, columns, 0, G_MAXUINT, 1);
  g_autofree guint32 *counts = g_malloc (size);

  kvs_scatter_count (scatter, lane, columns, counts);
  g_assert_cmpmem (counts, size, expected, size);
}

static gint64
get_found_duration (gboolean is_found, const KvsSpanRef *ref)
{
  KvsSpan span;

  if (!is_found)
    return -1;
  span = kvs_trace_get_span (model_get ()->trace, *ref);
  return span.end - span.start;
}

static void
check_finding (const KvsScatter *scatter, const Filter *filter, guint lane, KvsRange view,
               guint64 limit)
{
  gint64 slowest = -1, within[2] = { -1, -1 }; /* of the shown ones, and of the muted ones */
  KvsSpanRef ref;

  MODEL_FOREACH_EXIT ()
    if (exit->lane == lane && exit->start >= view.from && exit->start < view.to &&
        get_shade (exit, filter) != KVS_SHADE_NONE)
      {
        const gboolean is_muted = get_shade (exit, filter) == KVS_SHADE_MUTED;

        if (!is_muted)
          slowest = MAX (slowest, exit->end - exit->start);
        if (get_duration (exit) >= limit / 2 && get_duration (exit) <= limit)
          within[is_muted] = MAX (within[is_muted], exit->end - exit->start);
      }
  g_assert_cmpint (get_found_duration (kvs_scatter_find_slowest (scatter, lane, view, &ref), &ref),
                   ==, slowest);
  g_assert_cmpint (
      get_found_duration (kvs_scatter_find (scatter, lane, view, limit / 2, limit, &ref), &ref), ==,
      within[within[0] < 0]);
}

static void
test_views (gconstpointer data)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (3);
  g_autoptr (KvsScatter) durations = make_scatter (data, KVS_SCATTER_DURATIONS);
  g_autoptr (KvsScatter) rates = make_scatter (data, KVS_SCATTER_RATES);

  for (guint i = 0; i < N_VIEWS; i++)
    {
      const guint max_count = g_rand_int_range (random, 1, MAX_COLUMNS);
      KvsColumns columns;
      KvsRange view;

      model_pick_range (random, &view.from, &view.to);
      columns = kvs_columns_for_view (view, max_count);
      g_assert_cmpint (columns.from, <=, view.from);
      g_assert_cmpint (kvs_columns_get_start (columns, columns.count), >=, view.to);
      g_assert_cmpuint (columns.count, <=, max_count + 1);
      g_assert_true (columns.shift == 0 || columns.count >= max_count / 2);
      check_cells (durations, data, i % MODEL_LANES, columns, g_rand_int_range (random, 1, 6));
      check_counts (rates, data, i % MODEL_LANES, columns);
      check_finding (durations, data, i % MODEL_LANES, view,
                     G_GUINT64_CONSTANT (1) << g_rand_int_range (random, 6, 20));
    }
}

static void
test_outliers (void)
{
  g_autoptr (KvsScatter) scatter = make_scatter (&(Filter){ 0 }, KVS_SCATTER_DURATIONS);
  const guint first = kvs_scatter_get_info (scatter)->outlier_bin;
  const guint limit = MAX (200, model_get ()->exits->len / 1000);
  guint n_outliers = 0, n_next = 0;

  MODEL_FOREACH_EXIT ()
    {
      const guint bin = kvs_bin_for_duration (get_duration (exit), KVS_SCATTER_BIN_BITS);

      n_outliers += bin >= first;
      n_next += bin == first - 1;
    }
  g_assert_cmpuint (n_outliers, <=, limit);
  g_assert_cmpuint (n_outliers + n_next, >, limit);
}

int
main (int argc, char **argv)
{
  static const Filter filters[] = {
    { .path = "/scatter/all" },
    { .path = "/scatter/one-reason", .no_idle = TRUE, .reason = "IO_INSTRUCTION" },
    { .path = "/scatter/slow-ones", .no_idle = TRUE, .min_duration = 5000 },
  };

  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (filters); i++)
    g_test_add_data_func (filters[i].path, &filters[i], test_views);
  g_test_add_func ("/scatter/outliers", test_outliers);
  return g_test_run ();
}
