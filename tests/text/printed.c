/* A real recording must give the same exits after trace-cmd or perf has printed it. */

#include "support/support.h"

static void
check_same_exits (const char *recording, const KvsRun *printed)
{
  static const char *const columns[] = { "start_ns", "duration_ns", "tid",          "vcpu",
                                         "cpu",      "name",        "detail",       "guest_pc",
                                         "kvm_ns",   "vmm_ns",      "preempted_ns", "asleep_ns",
                                         "wakeup_ns" };
  g_autoptr (KvsCsv) expected = kvs_cli_csv ("exits", recording);
  g_autoptr (KvsRun) run =
      kvs_cli ("exits", kvs_test_write ("printed.txt", printed->out, -1), "--format=csv");
  g_autoptr (KvsCsv) found = NULL;

  kvs_assert_status (printed, 0);
  kvs_assert_status (run, 0);
  kvs_assert_lacks (run->err, "could not be read");
  found = kvs_csv_parse (run->out);
  g_assert_cmpuint (kvs_csv_n_rows (expected), >, 100);
  g_assert_cmpuint (kvs_csv_n_rows (found), ==, kvs_csv_n_rows (expected));
  for (guint row = 0; row < kvs_csv_n_rows (expected); row++)
    for (gsize i = 0; i < G_N_ELEMENTS (columns); i++)
      {
        const char *cell = kvs_csv_at (found, row, columns[i]);
        const char *right = kvs_csv_at (expected, row, columns[i]);

        if (!g_str_equal (cell, right))
          g_error ("%s of exit %u is “%s” and not “%s”", columns[i], row, cell, right);
      }
}

static gboolean
require_program (const char *name)
{
  g_autofree char *path = g_find_program_in_path (name);

  if (!path)
    g_test_skip_printf ("%s is not installed", name);
  return path != NULL;
}

static void
test_trace_cmd (gconstpointer name)
{
  static const char *const options[] = { NULL, "-N", "-R", "-l", "--ts-diff" };
  const char *recording = kvs_test_data (name);

  for (gsize i = 0; i < G_N_ELEMENTS (options) && require_program ("trace-cmd"); i++)
    {
      g_autoptr (KvsRun) printed =
          kvs_run ("trace-cmd", "report", "-t", "-i", recording, options[i]);

      g_test_message ("trace-cmd report %s", options[i] ? options[i] : "");
      check_same_exits (recording, printed);
    }
}

static void
test_perf_script (gconstpointer name)
{
  const char *recording = kvs_test_data (name);
  g_autoptr (KvsRun) printed = NULL;

  if (!require_program ("perf"))
    return;
  printed =
      kvs_run ("perf", "script", "--force", "--ns", "--header", "--fields=+pid", "-i", recording);
  check_same_exits (recording, printed);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/text/trace-cmd/x86", "x86/known.trace.dat", test_trace_cmd);
  g_test_add_data_func ("/text/trace-cmd/x86-6.12", "x86/known-6.12.trace.dat", test_trace_cmd);
  g_test_add_data_func ("/text/trace-cmd/instance", "x86/instance.trace.dat", test_trace_cmd);
  g_test_add_data_func ("/text/trace-cmd/lost", "x86/lost.trace.dat", test_trace_cmd);
  g_test_add_data_func ("/text/trace-cmd/arm64", "arm64/known-6.12.trace.dat", test_trace_cmd);
  g_test_add_data_func ("/text/trace-cmd/ppc", "ppc/pseries-6.12.trace.dat", test_trace_cmd);
  g_test_add_data_func ("/text/perf-script/x86", "x86/known.perf.data", test_perf_script);
  g_test_add_data_func ("/text/perf-script/ppc", "ppc/power8.perf.data", test_perf_script);
  return g_test_run ();
}
