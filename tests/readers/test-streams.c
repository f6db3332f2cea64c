/* Input that never ends, needs a long window to unpack, or cannot be read from its disk. */
#include "common.h"

#include <gio/gio.h>

#define EXIT_LINE "vmm-41 [000] 1.000001: kvm_exit: reason HLT rip 0x1 info 0 0"
#define ENTRY_LINE "vmm-41 [000] 1.000003: kvm_entry: vcpu 0"

/* In SCRIPT, $0 is the CLI and $1 is PATH. Writing over 32 MiB to a file kills the CLI. */
static KvsRun *
run_script (const char *script, const char *path)
{
  g_autofree char *limited = g_strconcat ("ulimit -f 65536; ", script, NULL);

  return kvs_run ("sh", "-c", limited, kvs_test_built ("kvmscope-cli"), path);
}

static void
test_endless (void)
{
  static const char *const scripts[] = {
    "yes 'not a trace' | \"$0\" report -",
    "cat /dev/zero | \"$0\" info /dev/stdin",
    "seq inf | gzip -1 | \"$0\" report -",
    "seq 3000000 >\"$1\"; \"$0\" report \"$1\"",
  };

  for (guint i = 0; i < G_N_ELEMENTS (scripts); i++)
    {
      g_autoptr (KvsRun) run = run_script (scripts[i], kvs_test_scratch ("numbers"));

      kvs_assert_status (run, 1);
      kvs_assert_contains (run->err, "limit of 16 MiB");
    }
}

static void
test_trace_begins_within_limit (void)
{
  g_autoptr (KvsRun) run = run_script (
      "prose () { yes 'this line is not a part of any trace' | head -c $1; echo; };"
      "{ prose 16000000; echo '" EXIT_LINE "'; echo '" ENTRY_LINE "'; prose 4000000; } |"
      "\"$0\" report --format=csv -",
      NULL);
  g_autoptr (KvsCsv) csv = NULL;

  kvs_assert_status (run, 0);
  csv = kvs_csv_parse (run->out);
  kvs_assert_rows (csv, "name,total_ns", "HLT,2000");
}

/* From a pipe, zstd does not know that the input is small, and asks for the whole window. */
static void
test_long_window (void)
{
  const char *path = kvs_test_write ("trace.txt", EXIT_LINE "\n" ENTRY_LINE "\n", -1);
  g_autoptr (KvsRun) run =
      run_script ("cat \"$1\" | zstd --long=30 --single-thread >\"$1.zst\"", path);

  kvs_assert_status (run, 0);
  expect_in (kvs_test_scratch ("trace.txt.zst"), "report", "name,total_ns", "HLT,2000");
}

static void
test_unreadable_from_start (void)
{
  const char *path = kvs_test_write ("write-only", EXIT_LINE "\n", -1);
  g_autoptr (KvsRun) run = run_script ("\"$0\" report - 0>>\"$1\"", path);

  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, "Bad file descriptor");
}

static void
fail_middle_of_file (gpointer size)
{
  kvs_test_fail_reads (GPOINTER_TO_UINT (size) / 3, GPOINTER_TO_UINT (size) / 3 * 2);
}

static void
check_bad_disk (const char *path, int expected_status)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE | G_SUBPROCESS_FLAGS_STDERR_PIPE);
  g_autoptr (GBytes) content = kvs_test_read (path);
  g_autoptr (GSubprocess) child = NULL;
  g_autofree char *out = NULL;
  g_autofree char *err = NULL;

  g_subprocess_launcher_set_child_setup (launcher, fail_middle_of_file,
                                         GUINT_TO_POINTER (g_bytes_get_size (content)), NULL);
  child = g_subprocess_launcher_spawnv (launcher, KVS_CLI_ARGV ("report", path), NULL);
  g_assert_true (g_subprocess_communicate_utf8 (child, NULL, NULL, &out, &err, NULL));
  kvs_assert_contains (err, "Input/output error");
  kvs_assert_lacks (err, "damaged");
  g_assert_cmpint (g_subprocess_get_exit_status (child), ==, expected_status);
  kvs_test_check_contains (path, out, "CPUID", expected_status == 3);
}

static void
test_bad_disk (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint64 i = 1; i <= 40000; i++)
    {
      kvs_synth_span (s, i * 1000, 0, A, KVS_VMX_CPUID, 1 + i * i % 997);
      g_string_append (text, EXIT_LINE "\n" ENTRY_LINE "\n");
    }
  check_bad_disk (kvs_synth_save_dat (s, "v6", &(KvsSynthDat){ .version = 6 }), 3);
  check_bad_disk (kvs_synth_save_dat (s, "zstd", &(KvsSynthDat){ .compression = "zstd" }), 3);
  check_bad_disk (kvs_synth_save_perf (s, "perf", NULL), 3);
  check_bad_disk (kvs_test_write ("text", text->str, -1), 1);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/streams/endless", test_endless);
  g_test_add_func ("/streams/trace-begins-within-limit", test_trace_begins_within_limit);
  g_test_add_func ("/streams/long-window", test_long_window);
  g_test_add_func ("/streams/unreadable-from-start", test_unreadable_from_start);
  g_test_add_func ("/streams/bad-disk", test_bad_disk);
  return g_test_run ();
}
