/* Every real recording against its stored answers, and the two trace.dat readers on each. */
#include "common.h"

static void
check_row (const KvsCsv *answers, guint row, const KvsCsv *found, const char *key)
{
  for (const char *const *column = kvs_csv_columns (answers); *column; column++)
    {
      const char *expected = kvs_csv_at (answers, row, *column);
      if (*expected && !g_str_equal (*column, "event") && !g_str_equal (*column, "name"))
        g_assert_cmpstr (kvs_csv_cell (found, key, *column), ==, expected);
    }
}

/* The answers know only the names that the trace has, so a number is found by its total. */
static char *
key_of (const KvsCsv *answers, guint row)
{
  const char *name = kvs_csv_at (answers, row, "name");
  if (g_regex_match_simple ("^(0x[0-9a-f]+|UNKNOWN)$", name, 0, 0))
    return g_strconcat ("total_ns=", kvs_csv_at (answers, row, "total_ns"), NULL);
  return g_strconcat ("name=", name, NULL);
}

static guint
count_timed_rows (const KvsCsv *csv)
{
  guint count = 0;
  for (guint row = 0; row < kvs_csv_n_rows (csv); row++)
    count += kvs_csv_int_at (csv, row, "samples") > 0;
  return count;
}

static void
check_report (const char *path, const KvsCsv *answers, const char *event)
{
  g_autoptr (KvsCsv) found = kvs_cli_csv ("report", path, "--event", event);
  guint n_timed = 0;
  for (guint row = 0; row < kvs_csv_n_rows (answers); row++)
    if (g_str_equal (kvs_csv_at (answers, row, "event"), event))
      {
        g_autofree char *key = key_of (answers, row);
        check_row (answers, row, found, key);
        n_timed += kvs_csv_int_at (answers, row, "samples") > 0;
      }
  g_assert_cmpuint (count_timed_rows (found), ==, n_timed);
}

static void
check_vcpus (const char *path, const char *answers_path)
{
  g_autoptr (KvsCsv) answers = kvs_csv_load (answers_path);
  g_autoptr (KvsCsv) found = kvs_cli_csv ("vcpus", path);
  for (guint row = 0; row < kvs_csv_n_rows (answers); row++)
    {
      g_autofree char *key = g_strconcat ("tid=", kvs_csv_at (answers, row, "tid"), NULL);
      check_row (answers, row, found, key);
    }
  g_assert_cmpuint (count_timed_rows (found), ==, count_timed_rows (answers));
}

static void
check_answers (const char *path, const char *stem)
{
  static const char *const events[] = { "vmexit", "mmio", "ioport", "msr", "hcall" };
  g_autofree char *reports_path = g_strconcat (stem, ".expected.csv", NULL);
  g_autofree char *vcpus_path = g_strconcat (stem, ".vcpus.csv", NULL);
  g_autoptr (KvsCsv) answers = kvs_csv_load (reports_path);
  g_assert_cmpint (kvs_csv_find (answers, "vmexit"), >=, 0);
  for (gsize i = 0; i < G_N_ELEMENTS (events); i++)
    if (kvs_csv_find (answers, events[i]) >= 0)
      check_report (path, answers, events[i]);
  if (g_file_test (vcpus_path, G_FILE_TEST_EXISTS))
    check_vcpus (path, vcpus_path);
}

static void
check_recording (const char *path, const char *stem)
{
  check_answers (path, stem);
  if (!g_str_has_suffix (path, ".trace.dat"))
    return;
  g_assert_cmpuint (kvs_compare_readers (path, "exits"), >, 0);
  g_assert_cmpuint (kvs_compare_readers (path, "vcpus"), >, 0);
}

static void
check_fixture (gconstpointer path)
{
  check_recording (path, path);
}

static void
test_sample (void)
{
  check_recording (kvs_test_source ("data/sample.trace.dat"), kvs_test_data ("sample.trace.dat"));
}

static void
test_cycles (void)
{
  const char *path = kvs_test_data ("x86/tsc.trace.dat");
  g_autoptr (KvsCsv) ticks = kvs_ask_csv (path, "report");
  g_autoptr (KvsCsv) time = kvs_ask_csv (path, "report --tsc-khz 500000");
  g_assert_cmpint (kvs_csv_int (time, "io", "total_ns"), ==,
                   2 * kvs_csv_int (ticks, "io", "total_ticks"));
}

static void
test_process_filter (void)
{
  g_autoptr (KvsCsv) vcpus =
      kvs_ask_csv (kvs_test_data ("x86/known.perf.data"), "vcpus --pid 121 --sort vcpu");
  kvs_assert_rows (vcpus, "pid,vcpu", "121,0 121,1");
  g_autoptr (KvsRun) run = kvs_ask (kvs_test_data ("x86/known.trace.dat"), "vcpus --pid 121");
  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, "--tid");
}

static void
add_folder (const char *folder)
{
  g_autoptr (GDir) dir = g_dir_open (kvs_test_data (folder), 0, NULL);
  guint count = 0;
  for (const char *name; (name = g_dir_read_name (dir));)
    if (g_str_has_suffix (name, ".trace.dat") || g_str_has_suffix (name, ".perf.data"))
      {
        g_autofree char *test_name = g_build_filename ("/recordings", folder, name, NULL);
        g_test_add_data_func (test_name, kvs_test_data (test_name + sizeof "/recordings"),
                              check_fixture);
        count++;
      }
  g_assert_cmpuint (count, >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/recordings/sample", test_sample);
  g_test_add_func ("/recordings/cycles", test_cycles);
  g_test_add_func ("/recordings/process-filter", test_process_filter);
  add_folder ("x86");
  add_folder ("ppc");
  add_folder ("arm64");
  return g_test_run ();
}
