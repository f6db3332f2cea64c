/* The same events in every container must give the same exits. */
#include "common.h"

#include <linux/perf_event.h>

#define BASIC (PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU)
#define EVERY_FIELD ((PERF_SAMPLE_WEIGHT_STRUCT - 1) & ~PERF_SAMPLE_AUX)
#define EVERY_VALUE                                                                                \
  (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING | PERF_FORMAT_ID)

typedef struct
{
  const char *name;
  KvsSynthMachine machine;
  KvsSynthDat dat;
} DatCase;

static const KvsSynthOption unknown_options[] = { { 999, "from the future", 16 },
                                                  { 0x7fff, "", 0 } };

static const DatCase dat_cases[] = {
  { "v6", .dat = { .version = 6 } },
  { "v7" },
  { "zstd", .dat = { .compression = "zstd" } },
  { "zlib", .dat = { .compression = "zlib" } },
  { "v6-big-endian", { .big_endian = TRUE }, { .version = 6 } },
  { "v7-big-endian", { .big_endian = TRUE } },
  { "zstd-big-endian", { .big_endian = TRUE }, { .compression = "zstd" } },
  { "v6-32-bit", { .long_size = 4 }, { .version = 6 } },
  { "zlib-32-bit-big-endian", { .big_endian = TRUE, .long_size = 4 }, { .compression = "zlib" } },
  { "v6-16k-pages", { .page_size = 16384 }, { .version = 6 } },
  { "v7-64k-pages", { .page_size = 65536 } },
  { "zstd-256k-pages", { .page_size = 262144 }, { .compression = "zstd" } },
  { "absolute-stamps", .dat = { .absolute_stamps = TRUE } },
  { "absolute-stamps-big-endian", { .big_endian = TRUE }, { .absolute_stamps = TRUE } },
  { "discarded-events", .dat = { .discarded_events = TRUE } },
  { "v6-idle-cpus", { .n_cpus = 9 }, { .version = 6, .cpustat = TRUE } },
  { "zstd-idle-cpus", { .n_cpus = 9 }, { .compression = "zstd", .cpustat = TRUE } },
  { "v6-kallsyms", .dat = { .version = 6, .n_symbols = 150000 } },
  { "zstd-kallsyms", .dat = { .compression = "zstd", .n_symbols = 150000 } },
  { "v6-unknown-options", .dat = { .version = 6, .options = unknown_options, .n_options = 2 } },
  { "v7-unknown-options", .dat = { .options = unknown_options, .n_options = 2 } },
};

typedef struct
{
  const char *name;
  KvsSynthMachine machine;
  KvsSynthPerf perf;
} PerfCase;

static const PerfCase perf_cases[] = {
  { "file" },
  { "pipe", .perf = { .pipe = TRUE } },
  { "out-of-order", .perf = { .round_length = 2500 } },
  { "compressed", .perf = { .compressed = 1 } },
  { "compressed2", .perf = { .compressed = 2, .round_length = 5000 } },
  { "compressed-pipe", .perf = { .pipe = TRUE, .compressed = 1, .round_length = 300 } },
  { "compressed2-big-endian", { .big_endian = TRUE }, { .compressed = 2 } },
  { "threads", .perf = { .n_thread_files = 3 } },
  { "threads-compressed", .perf = { .n_thread_files = 4, .compressed = 1 } },
  { "threads-with-empty-files", { .n_cpus = 12 }, { .n_thread_files = 12 } },
  { "big-endian", { .big_endian = TRUE } },
  { "big-endian-pipe", { .big_endian = TRUE }, { .pipe = TRUE } },
  { "32-bit", { .long_size = 4 } },
  { "32-bit-big-endian", { .big_endian = TRUE, .long_size = 4 } },
  { "attr-64", .perf = { .attr_size = 64 } },
  { "attr-96-pipe", .perf = { .pipe = TRUE, .attr_size = 96 } },
  { "attr-136", .perf = { .attr_size = 136 } },
  { "attr-256-pipe", .perf = { .pipe = TRUE, .attr_size = 256 } },
  { "id", .perf = { .sample_type = BASIC | PERF_SAMPLE_IP | PERF_SAMPLE_ID | PERF_SAMPLE_PERIOD } },
  { "no-sample-id-all", .perf = { .no_sample_id_all = TRUE } },
  { "callchains", .perf = { .sample_type = BASIC | PERF_SAMPLE_ID | PERF_SAMPLE_CALLCHAIN } },
  { "every-field", .perf = { .sample_type = EVERY_FIELD, .read_format = EVERY_VALUE } },
  { "every-field-big-endian",
    { .big_endian = TRUE },
    { .sample_type = EVERY_FIELD,
      .read_format = EVERY_VALUE | PERF_FORMAT_GROUP | PERF_FORMAT_LOST } },
};

static void
check_exits (KvsRun *finished, const char *rows)
{
  g_autoptr (KvsRun) run = finished;
  kvs_assert_status (run, 0);
  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);
  kvs_assert_rows (csv, KVS_EXIT_COLUMNS, rows);
}

static void
check_dat (const char *path, const char *rows)
{
  check_exits (kvs_ask (path, "exits --format=csv"), rows);
  check_exits (kvs_ask (path, "exits --format=csv --reader=libtracecmd"), rows);
}

static void
run_dat_case (gconstpointer data)
{
  const DatCase *dat_case = data;
  g_autoptr (KvsSynth) s = kvs_two_vms (&dat_case->machine);
  g_autofree char *rows = kvs_emit_traffic (s, TRUE);
  const char *path = kvs_synth_save_dat (s, "trace.dat", &dat_case->dat);
  check_dat (path, rows);
  expect_in (path, "info", "format,events,lost_events,vcpus,exits,notes",
             "trace.dat,7000,0,3,3000,");
  expect_in (path, "vcpus --sort tid", "pid,tid,vcpu,comm",
             ",101,0,CPU 0/KVM ,102,1,CPU 1/KVM ,201,0,CPU 0/KVM");

  kvs_synth_lose (s, 2, 123456);
  kvs_synth_entry (s, G_GUINT64_CONSTANT (8000000000000), 2, A);
  expect_in (kvs_synth_save_dat (s, "trace.dat", &dat_case->dat), "info", "lost_events", "123456");
}

static void
run_perf_case (gconstpointer data)
{
  const PerfCase *perf_case = data;
  g_autoptr (KvsSynth) s = kvs_two_vms (&perf_case->machine);
  g_autofree char *rows = kvs_emit_traffic (s, TRUE);
  const char *path = kvs_synth_save_perf (s, "perf.data", &perf_case->perf);
  check_exits (kvs_ask (path, "exits --format=csv"), rows);
  expect_in (path, "info", "format,events,lost_events,vcpus,exits,notes",
             "perf.data,7000,0,3,3000,");
  expect_in (path, "vcpus --sort tid", "pid,tid,vcpu,comm",
             "100,101,0,CPU 0/KVM 100,102,1,CPU 1/KVM 200,201,0,CPU 0/KVM");

  kvs_synth_lose (s, 2, 123456);
  kvs_synth_entry (s, G_GUINT64_CONSTANT (8000000000000), 2, A);
  expect_in (kvs_synth_save_perf (s, "perf.data", &perf_case->perf), "info", "lost_events",
             "123456");
}

static void
check_dat_versions (KvsSynth *s, const char *rows)
{
  check_dat (kvs_synth_save_dat (s, "v6.dat", &(KvsSynthDat){ .version = 6, .cpustat = TRUE }),
             rows);
  check_dat (kvs_synth_save_dat (s, "v7.dat", &(KvsSynthDat){ .cpustat = TRUE }), rows);
  check_dat (kvs_synth_save_dat (s, "zstd.dat", &(KvsSynthDat){ .compression = "zstd" }), rows);
}

static void
test_instance_and_empty_top_buffer (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_instance (s, "kvm");
  g_autofree char *rows = kvs_emit_traffic (s, TRUE);
  check_dat_versions (s, rows);
}

static void
test_events_spread_over_instances (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_instance (s, "exits");
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_CPUID);
  kvs_synth_exit (s, 2000, 1, A, KVS_VMX_HLT);
  kvs_synth_instance (s, "");
  kvs_synth_entry (s, 1300, 0, A);
  kvs_synth_instance (s, "entries");
  kvs_synth_entry (s, 2900, 1, A);
  check_dat_versions (s, "1000,300,101,0,CPUID 2000,900,101,1,HLT");
}

static void
test_other_perf_events (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_map (s, &(KvsSynthMap){ .pid = VM1, .start = 0x1000, .length = 0x1000 });
  kvs_synth_exit (s, 1000, 0, A, KVS_VMX_CPUID);
  kvs_synth_cycles (s, 1100, 0, A);
  kvs_synth_access (
      s,
      &(KvsSynthAccess){ .time = 1200, .tid = A, .address = 0x1008, .data_src = PERF_MEM_OP_LOAD });
  kvs_synth_fork (s, 1250, VM1, VM1, 150);
  kvs_synth_end_thread (s, 1260, 150);
  kvs_synth_entry (s, 1300, 0, A);
  expect_in (kvs_synth_save_perf (s, "perf.data", NULL), "exits", KVS_EXIT_COLUMNS,
             "1000,300,101,0,CPUID");
  expect_in (kvs_synth_save_perf (s, "perf.data", &(KvsSynthPerf){ .pipe = TRUE }), "info",
             "events", "4");
}

static void
test_perf_without_cpus (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 1, A, KVS_VMX_CPUID, 300);
  KvsSynthPerf settings = { .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID };
  expect_in (kvs_synth_save_perf (s, "perf.data", &settings), "exits", KVS_EXIT_COLUMNS,
             "1000,300,101,,CPUID");
}

static void
test_perf_with_one_event_and_no_ids (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1000, 1, A, KVS_VMX_CPUID);
  expect_in (kvs_synth_save_perf (s, "perf.data", &(KvsSynthPerf){ .sample_type = BASIC }),
             "report", "name,unpaired", "CPUID,1");
}

/* Exits cannot be timed, so they must not seem to take no time. */
static void
test_perf_without_times (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 1, A, KVS_VMX_CPUID, 300);
  KvsSynthPerf settings = { .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_ID };
  g_autoptr (KvsRun) run = kvs_ask (kvs_synth_save_perf (s, "perf.data", &settings), "report");
  g_assert_cmpint (run->status, <=, 1);
  kvs_assert_contains (run->err, "time");
}

/* Each file has the name of another kind. */
static void
test_packed_renamed_and_piped (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  static const char *const programs[] = { "gzip", "xz", "zstd" };
  g_autofree char *rows = kvs_emit_traffic (s, TRUE);
  const char *const paths[] = {
    kvs_synth_save_dat (s, "perf.data", &(KvsSynthDat){ .version = 6 }),
    kvs_synth_save_dat (s, "report.txt", &(KvsSynthDat){ .compression = "zstd" }),
    kvs_synth_save_perf (s, "trace.dat", NULL),
    kvs_synth_save_perf (s, "a b\xff.gz", &(KvsSynthPerf){ .pipe = TRUE }),
  };
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      check_exits (kvs_ask (paths[i], "exits --format=csv"), rows);
      check_exits (kvs_cli_piped (paths[i], "exits", "--format=csv", "-"), rows);
      check_exits (kvs_cli_piped (paths[i], "exits", "--format=csv", "/dev/stdin"), rows);
      for (gsize p = 0; p < G_N_ELEMENTS (programs); p++)
        {
          const char *packed = kvs_compress (programs[p], paths[i], "packed.dat");
          check_exits (kvs_ask (packed, "exits --format=csv"), rows);
          check_exits (kvs_cli_piped (packed, "exits", "--format=csv", "-"), rows);
        }
    }
  check_dat (kvs_compress ("gzip", paths[0], "packed.dat"), rows);
  check_exits (kvs_cli_piped (paths[1], "exits", "--format=csv", "--reader=libtracecmd", "-"),
               rows);
}

/* As from bgzip, pixz or pzstd. */
static void
test_packed_in_several_members (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  static const char *const programs[] = { "gzip", "xz", "zstd" };
  g_autofree char *rows = kvs_emit_traffic (s, TRUE);
  const char *path = kvs_synth_save_dat (s, "trace.dat", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++)
    {
      const char *packed = kvs_test_scratch ("members");
      g_autoptr (KvsRun) run =
          kvs_run ("sh", "-c", "split -b 100000 --filter \"$0 -1\" \"$1\" >\"$2\"", programs[i],
                   path, packed);
      kvs_assert_status (run, 0);
      check_exits (kvs_ask (packed, "exits --format=csv"), rows);
    }
}

static void
add_case (const char *format, const char *name, gconstpointer data, GTestDataFunc func)
{
  g_autofree char *path = g_build_filename ("/containers", format, name, NULL);
  g_test_add_data_func (path, data, func);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/containers/instance-and-empty-top-buffer", test_instance_and_empty_top_buffer);
  g_test_add_func ("/containers/events-spread-over-instances", test_events_spread_over_instances);
  g_test_add_func ("/containers/other-perf-events", test_other_perf_events);
  g_test_add_func ("/containers/perf-without-cpus", test_perf_without_cpus);
  g_test_add_func ("/containers/perf-with-one-event-and-no-ids",
                   test_perf_with_one_event_and_no_ids);
  g_test_add_func ("/containers/perf-without-times", test_perf_without_times);
  g_test_add_func ("/containers/packed-renamed-and-piped", test_packed_renamed_and_piped);
  g_test_add_func ("/containers/packed-in-several-members", test_packed_in_several_members);
  for (gsize i = 0; i < G_N_ELEMENTS (dat_cases); i++)
    add_case ("trace.dat", dat_cases[i].name, &dat_cases[i], run_dat_case);
  for (gsize i = 0; i < G_N_ELEMENTS (perf_cases); i++)
    add_case ("perf.data", perf_cases[i].name, &perf_cases[i], run_perf_case);
  return g_test_run ();
}
