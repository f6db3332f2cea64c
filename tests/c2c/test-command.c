/* The options and messages of "kvmscope-cli c2c", and the machines that it meets. */

#include "scene.h"

#define BASIC_FIELDS (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME)

/* Two neighbouring lines: the first is contended in second 1, the other in second 2. */
static const char *
record (const char *arch, const KvsSynthPerf *settings)
{
  g_auto (Scene) scene = scene_new (arch);

  scene_add_process (&scene, 100, 8);
  scene_access (&scene, 3, 101, HEAP, LOCAL_HITM);
  scene_access (&scene, 1, 107, HEAP, LOCAL_HITM);
  scene.time = 2000000000;
  scene_access (&scene, 2, 102, HEAP + 0x40, LOCAL_HITM);
  scene_access (&scene, 9, 102, HEAP + 0x40, STORE);
  return scene_save (&scene, settings);
}

#define assert_table(columns, rows, ...)                                                           \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (KvsCsv) table = kvs_cli_csv ("c2c", __VA_ARGS__);                                   \
    kvs_assert_rows (table, columns, rows);                                                        \
  }                                                                                                \
  G_STMT_END

#define assert_says(status, message, ...)                                                          \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (KvsRun) said = kvs_cli ("c2c", __VA_ARGS__);                                        \
    kvs_assert_status (said, status);                                                              \
    kvs_assert_contains (said->err, message);                                                      \
  }                                                                                                \
  G_STMT_END

static void
test_filters (void)
{
  const char *path = record (NULL, NULL);

  assert_table ("hitm", "4 2", path);
  assert_table ("hitm", "2", path, "--from", "2");
  assert_table ("hitm", "2", path, "--to", "1.000003");
  assert_table ("hitm", "2 1", path, "--tid", "102,107");
  assert_table ("hitm", "3", path, "--cpu", "1");
  assert_table ("hitm", "", path, "--pid", "5");
  assert_table ("hitm", "2 4", path, "--sort", "stores");
  assert_table ("samples,local_hitm,shared_lines", "11,2,1", path, "--summary", "--from", "2");
  assert_says (1, "vCPU", path, "--vcpu", "0");
}

static void
test_table_form (void)
{
  g_autoptr (KvsRun) run = kvs_cli ("c2c", record (NULL, NULL));

  kvs_assert_status (run, 0);
  g_assert_true (g_regex_match_simple ("^  Local HITMs +6 ", run->out, G_REGEX_MULTILINE, 0));
  kvs_assert_contains (run->out, "6 HITMs on 2 cache lines");
  kvs_assert_contains (run->out, "0x7f0000000040");
}

static void
test_line_sizes (void)
{
  assert_table ("address,hitm", "0x7f0000000000,6", record (NULL, NULL), "--line-size", "128");
  assert_table ("offset", "0x0 0x40", record (NULL, NULL), "--line-size", "128", "--line",
                hex (HEAP));
  assert_table ("line_size", "128", record (NULL, &(KvsSynthPerf){ .cache_line_size = 128 }),
                "--summary");
  assert_table ("line_size", "128", record ("ppc64le", NULL), "--summary");
  assert_table ("line_size", "256", record ("s390x", NULL), "--summary");
}

static void
test_containers (void)
{
  const char *const *nodes = KVS_ARGV ("0-3", "4-9");
  const KvsSynthPerf settings[] = {
    { .numa_nodes = nodes, .pipe = TRUE },
    { .numa_nodes = nodes, .compressed = 1 },
    { .numa_nodes = nodes, .n_thread_files = 2 },
    { .numa_nodes = nodes,
      .sample_type = BASIC_FIELDS | PERF_SAMPLE_CPU | PERF_SAMPLE_WEIGHT_STRUCT },
  };

  for (guint i = 0; i < 2 * G_N_ELEMENTS (settings); i++)
    assert_table ("local_hitm,local_hitm_cycles,nodes,object", "4,100,0-1,program",
                  record (i % 2 ? "s390x" : NULL, &settings[i / 2]), "--line", hex (HEAP),
                  "--line-size", "64");
}

static void
test_topologies (void)
{
  /* Node 1 has memory only, and CPUs 2 to 5 are offline, or came online later. */
  const char *sparse =
      record (NULL, &(KvsSynthPerf){ .numa_nodes = KVS_ARGV ("0-1", "", "6,7-9") });
  const char *no_cpus = record (NULL, &(KvsSynthPerf){ .sample_type = BASIC_FIELDS });
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", sparse, "--line", hex (HEAP));

  g_assert_cmpstr (kvs_csv_at (csv, 0, "nodes"), ==, "0,2");
  assert_table ("cpus,nodes", "2,", sparse, "--line", hex (HEAP + 0x40));
  assert_table ("local_hitm,cpus,nodes,cpu_count,thread_count", "4,,,,2", no_cpus, "--line",
                hex (HEAP));
  assert_says (1, "--sample-cpu", no_cpus, "--cpu", "1");
}

static void
test_beside_kvm (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_add_process (&scene, 100, 1);
  for (int vcpu = 0; vcpu < 2; vcpu++)
    {
      kvs_synth_vcpu (scene.synth, 100, 101 + vcpu, vcpu);
      kvs_synth_span (scene.synth, scene.time, 1 + vcpu, 101 + vcpu, KVS_VMX_HLT, 500);
      scene_access (&scene, 2 + vcpu, 101 + vcpu, HEAP, LOCAL_HITM);
      kvs_synth_cycles (scene.synth, scene.time, 1 + vcpu, 101 + vcpu);
    }

  const char *path = scene_save (&scene, NULL);
  g_autoptr (KvsCsv) exits = kvs_cli_csv ("report", path);

  kvs_assert_rows (exits, "name,samples", "HLT,2");
  assert_table ("samples,unparsed", "5,0", path, "--summary");
  assert_table ("hitm", "3", path, "--vcpu", "1");
}

static void
test_nothing_to_show (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_add_process (&scene, 100, 1);
  kvs_synth_cycles (scene.synth, scene.time, 0, 100);
  assert_says (1, "perf c2c record", scene_save (&scene, NULL));
  assert_says (1, "holds no memory samples", kvs_test_data ("x86/known.trace.dat"));
  scene_access (&scene, 1, 100, HEAP, PERF_MEM_S (OP, NA));
  assert_says (1, "holds no memory samples", scene_save (&scene, NULL));
  scene_access (&scene, 1, 100, HEAP, STORE);
  assert_says (0, "none could be", scene_save (&scene, NULL));
  scene_access (&scene, 2, 100, HEAP, L1_LOAD);

  const char *calm = scene_save (&scene, NULL);

  assert_says (0, "No contention was sampled: none of the 2 sampled loads", calm);
  assert_table ("address", "", calm);
  assert_says (0, "No sample lies in the line at 0x40", calm, "--line", "0x40");
}

static void
test_undecoded_spe (void)
{
  g_auto (Scene) scene = scene_new ("aarch64");
  const struct
  {
    struct perf_event_header header;
    guint32 type, reserved;
    guint64 pmu_type, per_cpu;
  } info = { { 70 /* AUXTRACE_INFO */, 0, sizeof info }, GUINT32_TO_LE (4 /* Arm SPE */) };

  kvs_synth_cycles (scene.synth, scene.time, 0, 100);

  g_autoptr (GByteArray) file =
      g_bytes_unref_to_array (kvs_test_read (scene_save (&scene, &(KvsSynthPerf){ .pipe = TRUE })));

  g_byte_array_append (file, (const guint8 *) &info, sizeof info);
  assert_says (1, "perf inject --itrace=M", kvs_test_write ("spe.data", file->data, file->len));
}

static void
test_wrong_usage (void)
{
  const char *path = record (NULL, NULL);

  assert_says (2, "total, local, remote or peer", path, "--metric", "most");
  assert_says (2, "power of two", path, "--line-size", "48");
  assert_says (2, "power of two", path, "--line-size", "0");
  assert_says (2, "hexadecimal", path, "--line", "counters");
  assert_says (2, "together", path, "--line", "0", "--summary");
}

static void
test_hostile_names (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  kvs_synth_thread (scene.synth, 100, 100, "\033[2J\xff");
  scene_map (&scene, (KvsSynthMap){ .pid = 100,
                                    .start = HEAP,
                                    .length = G_MAXUINT64,
                                    .path = "/absent/=\033[2J",
                                    .inode = 1 });
  scene_access (&scene, 1, 100, HEAP, LOCAL_HITM);

  const char *path = scene_save (&scene, NULL);
  g_autoptr (KvsRun) run = kvs_cli ("c2c", path, "--line", hex (HEAP));
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", path);

  kvs_assert_contains (run->out, "\\x1b[2J\\xff 100");
  kvs_assert_lacks (run->out, "\033");
  kvs_assert_lacks (run->err, "\033");
  g_assert_true (g_str_has_prefix (kvs_csv_at (csv, 0, "object"), "'="));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/c2c/command/filters", test_filters);
  g_test_add_func ("/c2c/command/table-form", test_table_form);
  g_test_add_func ("/c2c/command/line-sizes", test_line_sizes);
  g_test_add_func ("/c2c/command/containers", test_containers);
  g_test_add_func ("/c2c/command/topologies", test_topologies);
  g_test_add_func ("/c2c/command/beside-kvm", test_beside_kvm);
  g_test_add_func ("/c2c/command/nothing-to-show", test_nothing_to_show);
  g_test_add_func ("/c2c/command/undecoded-spe", test_undecoded_spe);
  g_test_add_func ("/c2c/command/wrong-usage", test_wrong_usage);
  g_test_add_func ("/c2c/command/hostile-names", test_hostile_names);
  return g_test_run ();
}
