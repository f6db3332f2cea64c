/* The other tests are only as good as their files, so trace-cmd and perf must read those alike. */
#include "common.h"

static const KvsSynthMachine machines[] = {
  { 0 }, { .big_endian = TRUE, .long_size = 4, .page_size = 65536 }
};

/* Compares the time and the reason of every exit in a tool's text. */
static void
check_text (KvsRun *finished, const char *rows)
{
  g_autoptr (KvsRun) run = finished;
  g_autoptr (GRegex) exit = g_regex_new (
      " (\\d+)\\.(\\d{9}): +(?:kvm:)?kvm_exit: +vcpu \\d reason (\\w+)", G_REGEX_RAW, 0, NULL);
  g_autoptr (GRegex) middle = g_regex_new (",\\S+,", G_REGEX_RAW, 0, NULL);
  g_autofree char *expected = g_regex_replace_literal (middle, rows, -1, 0, ",", 0, NULL);
  g_autoptr (GString) found = g_string_new (NULL);
  g_autoptr (GMatchInfo) match = NULL;
  kvs_assert_status (run, 0);
  for (g_regex_match (exit, run->out, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_auto (GStrv) parts = g_match_info_fetch_all (match);
      g_string_append_printf (found, "%s%s%s,%s", found->len ? " " : "", parts[1], parts[2],
                              parts[3]);
    }
  g_assert_cmpstr (found->str, ==, expected);
}

static void
test_trace_cmd (void)
{
  static const KvsSynthDat settings[] = {
    { .version = 6, .cpustat = TRUE, .discarded_events = TRUE },
    { .absolute_stamps = TRUE, .pages_begin_with_time = TRUE, .n_symbols = 10 },
    { .compression = "zstd" },
  };
  for (gsize m = 0; m < G_N_ELEMENTS (machines); m++)
    {
      g_autoptr (KvsSynth) s = kvs_two_vms (&machines[m]);
      g_autofree char *rows = kvs_emit_traffic (s, TRUE);
      for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
        check_text (kvs_run ("trace-cmd", "report", "-N", "-t", "-i",
                             kvs_synth_save_dat (s, "trace.dat", &settings[i])),
                    rows);
    }
}

static void
test_perf (void)
{
  static const KvsSynthPerf settings[] = {
    { .round_length = 1000 },
    { .compressed = 1 },
    { .n_thread_files = 2 },
    { .pipe = TRUE },
  };
  for (gsize m = 0; m < G_N_ELEMENTS (machines); m++)
    {
      g_autoptr (KvsSynth) s = kvs_two_vms (&machines[m]);
      g_autofree char *rows = kvs_emit_traffic (s, TRUE);
      for (gsize i = 0; i < G_N_ELEMENTS (settings); i++)
        {
          /* perf 6.1 cannot parse the samples of a big-endian pipe. */
          if (settings[i].pipe && machines[m].big_endian)
            continue;
          check_text (kvs_run ("perf", "script", "--ns", "-i",
                               kvs_synth_save_perf (s, "perf.data", &settings[i])),
                      rows);
        }
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/writer/trace-cmd", test_trace_cmd);
  g_test_add_func ("/writer/perf", test_perf);
  return g_test_run ();
}
