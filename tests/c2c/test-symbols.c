#include "judge.h"
#include "scene.h"

#include <glib/gstdio.h>

#define OTHER_BUILD_ID "ffffffffffffffffffffffffffffffffffffffff"
#define KERNEL 0xffffffff81000000

/* Has contention on counters[], as written by a program at @path. */
static const char *
record (const char *path, const char *id_in_maps, const char *id_in_header)
{
  g_auto (Scene) scene = scene_new (NULL);
  Workers workers = scene_map_workers (&scene, 100, path, id_in_maps);

  scene.ip = workers.count_request;
  scene_access (&scene, 1, 100, workers.counters, LOCAL_HITM);
  return scene_save (
      &scene, &(KvsSynthPerf){ .build_ids = (const KvsSynthBuildId[]){
                                   { id_in_header ? path : NULL, id_in_header }, { NULL } } });
}

static void
copy_workers (const char *scratch_name)
{
  g_autoptr (GBytes) program = kvs_test_read (workers_path ());
  g_autofree char *folder = g_path_get_dirname (kvs_test_scratch (scratch_name));

  g_assert_no_errno (g_mkdir_with_parents (folder, 0700));
  kvs_test_write (scratch_name, g_bytes_get_data (program, NULL), g_bytes_get_size (program));
}

static void
assert_unnamed (const char *path, const char *why)
{
  g_autoptr (KvsRun) run = kvs_cli ("c2c", path, "--format", "csv");
  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);

  kvs_assert_status (run, 0);
  kvs_assert_contains (kvs_csv_at (csv, 0, "symbol"), "workers+0x");
  kvs_assert_contains (run->err, why);
}

static void
test_program (void)
{
  g_auto (Scene) scene = scene_new (NULL);
  Workers workers = scene_map_workers (&scene, 100, workers_path (), NULL);

  scene.ip = workers.count_request + 4;
  scene_access (&scene, 5, 100, workers.counters + 8, LOCAL_HITM);
  scene_access (&scene, 4, 100, workers.queue, LOCAL_HITM);
  scene_access (&scene, 3, 100, workers.limit, LOCAL_HITM);
  scene_access (&scene, 2, 100, workers.table + 0x7000, LOCAL_HITM);
  scene.ip = workers.push_job;
  scene_access (&scene, 1, 100, workers.counters + 16, STORE);

  const char *path = scene_save (&scene, NULL);
  g_autoptr (KvsCsv) lines = kvs_cli_csv ("c2c", path);
  g_autoptr (KvsCsv) offsets = kvs_cli_csv ("c2c", path, "--line", hex (workers.counters));
  g_autofree char *report = judge_report (path, "tot", FALSE);

  kvs_assert_rows (lines, "symbol,object",
                   "counters+0x8,workers queue,workers config::limit,workers table+0x7000,workers");
  kvs_assert_rows (offsets, "symbol,object,data_symbol",
                   "count_request+0x4,workers,counters+0x8 push_job,workers,counters+0x10");
  g_assert_true (
      g_regex_match_simple ("^workers\\.c:[0-9]+$", kvs_csv_at (offsets, 0, "source"), 0, 0));
  if (report)
    {
      g_autofree char *row = g_strdup_printf ("0x8 .* %s .* count_request +workers",
                                              kvs_csv_at (offsets, 0, "code_address"));

      g_assert_true (g_regex_match_simple (row, report, 0, 0));
    }
  judge_check (path, "tot", FALSE);
}

static void
test_build_ids (void)
{
  g_autoptr (KvsCsv) in_maps =
      kvs_cli_csv ("c2c", record (workers_path (), WORKERS_BUILD_ID, NULL));
  g_autoptr (KvsCsv) in_header =
      kvs_cli_csv ("c2c", record (workers_path (), NULL, WORKERS_BUILD_ID));

  kvs_assert_rows (in_maps, "symbol", "counters");
  kvs_assert_rows (in_header, "symbol", "counters");
  assert_unnamed (record (workers_path (), OTHER_BUILD_ID, NULL),
                  "not the build that was recorded");
  assert_unnamed (record (workers_path (), NULL, OTHER_BUILD_ID),
                  "not the build that was recorded");
}

static void
test_other_places (void)
{
  const char *path = record ("/absent/workers", NULL, WORKERS_BUILD_ID);

  assert_unnamed (path, "is not on this machine");
  copy_workers ("root/absent/workers");
  copy_workers ("cache/.build-id/01/23456789abcdef0123456789abcdef01234567/elf");

  g_autoptr (KvsCsv) symfs = kvs_cli_csv ("c2c", path, "--symfs", kvs_test_scratch ("root"));
  g_autoptr (KvsCsv) cached =
      kvs_cli_csv ("c2c", path, "--buildid-dir", kvs_test_scratch ("cache"));
  g_autoptr (KvsRun) no_folder = kvs_cli ("c2c", path, "--symfs", kvs_test_scratch ("nothing"));

  kvs_assert_rows (symfs, "symbol", "counters");
  kvs_assert_rows (cached, "symbol", "counters");
  kvs_assert_status (no_folder, 1);
  kvs_assert_contains (no_folder->err, "not a folder");
}

static void
test_unusable_binaries (void)
{
  g_autoptr (GBytes) program = kvs_test_read (workers_path ());
  const char *fifo = kvs_test_scratch ("fifo");
  const char *paths[] = { fifo, kvs_test_write ("text", "no program", -1),
                          kvs_test_write ("cut", g_bytes_get_data (program, NULL), 1000) };

  g_assert_no_errno (mkfifo (fifo, 0600));
  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", record (paths[i], NULL, NULL));
      g_autofree char *name = g_path_get_basename (paths[i]);

      g_assert_true (g_str_has_prefix (kvs_csv_at (csv, 0, "symbol"), name));
    }
}

static void
test_kernel (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_map (&scene, (KvsSynthMap){ .pid = -1,
                                    .start = KERNEL,
                                    .length = 0x2000000,
                                    .offset = KERNEL,
                                    .path = "[kernel.kallsyms]_text",
                                    .executable = TRUE,
                                    .old_record = TRUE });
  scene.kernel = TRUE;
  scene.ip = KERNEL + 0x1010;
  scene_access (&scene, 1, 100, KERNEL + 0x3000, LOCAL_HITM);

  const char *path = scene_save (&scene, NULL);
  const char *files[] = {
    kvs_test_write ("same-boot",
                    "ffffffff81000000 T _text\nffffffff81001000 T do_timer\nffffffff81003000 D "
                    "jiffies\nffffffff81004000 B _end\n",
                    -1),
    kvs_test_write ("next-boot",
                    "ffffffff9a000000 T _text\nffffffff9a001000 T do_timer\nffffffff9a003000 D "
                    "jiffies\nffffffff9a004000 B _end\n",
                    -1),
    kvs_test_write ("next-boot-crlf",
                    "ffffffff9a000000 T _text\r\nffffffff9a001000 T do_timer\r\nffffffff9a003000 D "
                    "jiffies\r\nffffffff9a004000 B _end\r\n",
                    -1),
  };
  g_autoptr (KvsCsv) unnamed = kvs_cli_csv ("c2c", path);

  kvs_assert_rows (unnamed, "symbol", "[kernel]+0x3000");
  for (guint i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (KvsCsv) csv =
          kvs_cli_csv ("c2c", path, "--kallsyms", files[i], "--line", hex (KERNEL + 0x3000));

      kvs_assert_rows (csv, "symbol,data_symbol,object", "do_timer+0x10,jiffies,[kernel]");
    }
}

static void
test_only_what_is_shown (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_add_process (&scene, 100, 1);
  scene_access (&scene, 1, 100, HEAP, LOCAL_HITM);
  scene_access (&scene, 1, 100, CODE, L1_LOAD);

  const char *path = scene_save (&scene, NULL);
  g_autoptr (KvsRun) shown = kvs_cli ("c2c", path);
  g_autoptr (KvsRun) all = kvs_cli ("c2c", path, "--all");

  kvs_assert_lacks (shown->err, "/absent/program");
  kvs_assert_contains (all->err, "/absent/program");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_setenv ("PERF_BUILDID_DIR", kvs_test_scratch ("no-cache"), TRUE);
  g_test_add_func ("/c2c/symbols/program", test_program);
  g_test_add_func ("/c2c/symbols/build-ids", test_build_ids);
  g_test_add_func ("/c2c/symbols/other-places", test_other_places);
  g_test_add_func ("/c2c/symbols/unusable-binaries", test_unusable_binaries);
  g_test_add_func ("/c2c/symbols/kernel", test_kernel);
  g_test_add_func ("/c2c/symbols/only-what-is-shown", test_only_what_is_shown);
  return g_test_run ();
}
