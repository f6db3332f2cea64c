#include "judge.h"

#define MAX_OPENED_LINES 3

/* Which of perf's words in a row is which of our columns. */
typedef struct
{
  guint word;
  const char *column;
} Column;

static const Column line_columns[] = {
  { 1, "address" },
  { 8, "records" },
  { 9, "loads" },
  { 10, "stores" },
  { 11, "store_l1_hit" },
  { 12, "store_l1_miss" },
  { 13, "store_no_level" },
  { 14, "fill_buffer" },
  { 15, "l1" },
  { 16, "l2" },
  { 17, "llc" },
  { 18, "local_hitm" },
  { 19, "remote_hit" },
  { 20, "remote_hitm" },
  { 21, "local_dram" },
  { 22, "remote_dram" },
  { 0 },
};

static const struct
{
  const char *title;
  const char *column;
} counters[] = {
  { "Total records", "samples" },
  { "Locked Load/Store Operations", "locked" },
  { "Load Operations", "loads" },
  { "Loads - uncacheable", "load_uncached" },
  { "Loads - IO", "load_io" },
  { "Loads - Miss", "load_miss" },
  { "Loads - no mapping", "load_no_address" },
  { "Load Fill Buffer Hit", "fill_buffer" },
  { "Load L1D hit", "l1" },
  { "Load L2D hit", "l2" },
  { "Load LLC hit", "llc" },
  { "Load Local HITM", "local_hitm" },
  { "Load Remote HITM", "remote_hitm" },
  { "Load Remote HIT", "remote_hit" },
  { "Load Local DRAM", "local_dram" },
  { "Load Remote DRAM", "remote_dram" },
  { "Load MESI State Exclusive", "dram_exclusive" },
  { "Load MESI State Shared", "dram_shared" },
  { "Load LLC Misses", "llc_misses" },
  { "Load access blocked by data", "blocked_by_data" },
  { "Load access blocked by address", "blocked_by_address" },
  { "Load HIT Local Peer", "local_peer" },
  { "Load HIT Remote Peer", "remote_peer" },
  { "Store Operations", "stores" },
  { "Store - uncacheable", "store_uncached" },
  { "Store - no mapping", "store_no_address" },
  { "Store L1D Hit", "store_l1_hit" },
  { "Store L1D Miss", "store_l1_miss" },
  { "Store No available memory level", "store_no_level" },
  { "No Page Map Rejects", "no_map" },
  { "Unable to parse data source", "unparsed" },
  { "Total Shared Cache Lines", "shared_lines" },
  { "Load HITs on shared lines", "shared_loads" },
  { "Fill Buffer Hits on shared lines", "shared_fill_buffer" },
  { "L1D hits on shared lines", "shared_l1" },
  { "L2D hits on shared lines", "shared_l2" },
  { "LLC hits on shared lines", "shared_llc" },
  { "Load hits on peer cache or nodes", "shared_peer" },
  { "Locked Access on shared lines", "shared_locked" },
  { "Blocked Access on shared lines", "shared_blocked" },
  { "Store HITs on shared lines", "shared_stores" },
  { "Store L1D hits on shared lines", "shared_store_l1_hit" },
  { "Total Merged records", "shared_hitm_and_stores" },
};

char *
judge_report (const char *path, const char *metric, gboolean show_all)
{
  g_autofree char *perf = g_find_program_in_path ("perf");

  if (!perf)
    {
      g_test_skip ("perf is not installed, so only the fixed values were checked");
      return NULL;
    }

  g_autoptr (KvsRun) run = kvs_run ("env", "DEBUGINFOD_URLS=", "PERF_CONFIG=/dev/null", perf, "c2c",
                                    "report", "--stdio", "--force", "--no-source", "--full-symbols",
                                    "-d", metric, "-i", path, show_all ? "--show-all" : NULL);

  kvs_assert_status (run, 0);
  return g_steal_pointer (&run->out);
}

static GStrv
split_words (const char *line)
{
  g_autofree char *trimmed = g_strstrip (g_strdup (line));

  return g_regex_split_simple (" +", trimmed, 0, 0);
}

static void
append_perf_row (GPtrArray *rows, const GStrv words, const Column *columns)
{
  GString *row = g_string_new (NULL);

  for (; columns->column; columns++)
    g_string_append_printf (row, "%s=%s ", columns->column,
                            g_str_equal (words[columns->word], "0") &&
                                    g_str_equal (columns->column, "address")
                                ? "0x0"
                                : words[columns->word]);
  g_ptr_array_add (rows, g_string_free (row, FALSE));
}

static int
compare_rows (gconstpointer a, gconstpointer b)
{
  return strcmp (*(char *const *) a, *(char *const *) b);
}

/* In any order: perf's order of equal rows depends on how it built its tree. */
static void
check_rows (GPtrArray *expected, const KvsCsv *csv, const Column *columns)
{
  g_autoptr (GPtrArray) rows = g_ptr_array_new_with_free_func (g_free);

  for (guint i = 0; i < kvs_csv_n_rows (csv); i++)
    {
      GString *row = g_string_new (NULL);

      for (const Column *column = columns; column->column; column++)
        {
          const char *cell = kvs_csv_at (csv, i, column->column);

          g_string_append_printf (row, "%s=%s ", column->column, *cell ? cell : "0");
        }
      g_ptr_array_add (rows, g_string_free (row, FALSE));
    }
  g_ptr_array_sort (rows, compare_rows);
  g_ptr_array_sort (expected, compare_rows);
  for (guint i = 0; i < MIN (rows->len, expected->len); i++)
    g_assert_cmpstr (rows->pdata[i], ==, expected->pdata[i]);
  g_assert_cmpuint (rows->len, ==, expected->len);
}

static void
check_summary (const char *path, const char *report)
{
  g_autoptr (KvsCsv) summary = kvs_cli_csv ("c2c", path, "--summary");

  for (guint i = 0; i < G_N_ELEMENTS (counters); i++)
    {
      g_autofree char *title = g_strconcat ("\n  ", counters[i].title, " ", NULL);

      kvs_assert_contains (report, title);

      const char *value = strchr (strstr (report, title), ':') + 1;
      g_autofree char *theirs = g_strdup_printf ("%s=%" G_GINT64_FORMAT, counters[i].column,
                                                 g_ascii_strtoll (value, NULL, 10));
      g_autofree char *ours = g_strdup_printf ("%s=%s", counters[i].column,
                                               kvs_csv_at (summary, 0, counters[i].column));

      g_assert_cmpstr (ours, ==, theirs);
    }
}

/* @lines begin at the line's own row of perf's Pareto table. */
static void
check_offsets (const char *path, const char *metric, const char *address, char **lines)
{
  gboolean by_peer = g_str_equal (metric, "peer");
  const Column columns[] = {
    { 5, "offset" },
    { 8, "code_address" },
    { 9, by_peer ? "remote_peer_cycles" : "remote_hitm_cycles" },
    { 10, by_peer ? "local_peer_cycles" : "local_hitm_cycles" },
    { 11, "load_cycles" },
    { 12, "records" },
    { 13, "cpu_count" },
    { 0 },
  };
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", path, "--metric", metric, "--line", address);
  g_autoptr (GPtrArray) expected = g_ptr_array_new_with_free_func (g_free);

  for (lines += 2; *lines && strchr (*lines, '%'); lines++)
    {
      g_auto (GStrv) words = split_words (*lines);

      append_perf_row (expected, words, columns);
    }
  g_assert_cmpuint (expected->len, >, 0);
  check_rows (expected, csv, columns);
}

static guint
count_lines_at (const KvsCsv *csv, const char *address)
{
  guint count = 0;

  for (guint i = 0; i < kvs_csv_n_rows (csv); i++)
    count += g_str_equal (kvs_csv_at (csv, i, "address"), address);
  return count;
}

void
judge_check (const char *path, const char *metric, gboolean show_all)
{
  g_autofree char *report = judge_report (path, metric, show_all);

  if (!report)
    return;

  g_auto (GStrv) lines = g_strsplit (report, "\n", -1);
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", path, "--metric", metric, show_all ? "--all" : NULL);
  g_autoptr (KvsCsv) all = kvs_cli_csv ("c2c", path, "--all");
  g_autoptr (GPtrArray) expected = g_ptr_array_new_with_free_func (g_free);
  guint n_opened = 0;

  check_summary (path, report);
  for (char **line = lines; *line; line++)
    {
      g_auto (GStrv) words = split_words (*line);
      guint n_words = g_strv_length (words);

      if (n_words == 23 && g_ascii_isdigit (*words[0]) && strchr (words[4], '%'))
        append_perf_row (expected, words, line_columns);
      else if (n_words == 7 && g_str_has_prefix (words[6], "0x") && !show_all &&
               count_lines_at (all, words[6]) == 1 && n_opened++ < MAX_OPENED_LINES)
        check_offsets (path, metric, words[6], line);
    }
  check_rows (expected, csv, line_columns);
}
