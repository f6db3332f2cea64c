/* The counting rules: each case has its fixed values, and perf's word on the same file. */

#include "judge.h"
#include "scene.h"

static void
test_remote_hitm (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_add_process (&scene, 100, 6);
  scene_access (&scene, 5, 100, HEAP, LOCAL_HITM);
  scene_access (&scene, 4, 101, HEAP + 8, STORE);
  scene.weight = 301;
  scene_access (&scene, 2, 105, HEAP + 0x48, REMOTE_HITM);
  /* As Skylake reports it: remote DRAM as well, and so two loads. */
  scene.weight = 400;
  scene_access (&scene, 1, 101, HEAP + 0x48, SOURCE_LOAD (NA, HITM) | PERF_MEM_S (REMOTE, REMOTE));

  const char *path = scene_save (&scene, &(KvsSynthPerf){ .numa_nodes = KVS_ARGV ("0-4", "5-9") });
  g_autoptr (KvsCsv) total = kvs_cli_csv ("c2c", path);
  g_autoptr (KvsCsv) remote = kvs_cli_csv ("c2c", path, "--metric", "remote");
  g_autoptr (KvsCsv) local = kvs_cli_csv ("c2c", path, "--metric", "local");
  g_autoptr (KvsCsv) offsets = kvs_cli_csv ("c2c", path, "--line", hex (HEAP + 0x50));

  kvs_assert_rows (total, "address,local_hitm,remote_hitm,loads,stores",
                   "0x7f0000000000,5,0,5,4 0x7f0000000040,0,3,4,0");
  kvs_assert_rows (remote, "address", "0x7f0000000040");
  kvs_assert_rows (local, "address", "0x7f0000000000");
  kvs_assert_rows (offsets, "offset,remote_hitm_cycles,local_hitm_cycles,nodes", "0x8,334,,0-1");
  g_assert_cmpstr (kvs_csv_at (offsets, 0, "threads"), ==, "101,105");
  g_assert_cmpstr (kvs_csv_at (offsets, 0, "cpus"), ==, "1,5");
  judge_check (path, "tot", FALSE);
  judge_check (path, "rmt", FALSE);
  judge_check (path, "lcl", FALSE);
}

static void
test_peer_hits (void)
{
  g_auto (Scene) scene = scene_new ("aarch64");

  scene_add_process (&scene, 100, 2);
  scene_access (&scene, 2, 100, HEAP, LOCAL_PEER);
  scene_access (&scene, 3, 100, HEAP + 0x40, REMOTE_PEER);
  scene_access (&scene, 1, 101, HEAP + 0x48, LOCAL_PEER);

  const char *path = scene_save (&scene, NULL);
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", path);
  g_autoptr (KvsRun) by_hitm = kvs_cli ("c2c", path, "--metric", "total");

  kvs_assert_rows (csv, "address,peer,local_peer,remote_peer,remote_hit,l2",
                   "0x7f0000000040,4,1,3,3,1 0x7f0000000000,2,2,0,0,2");
  kvs_assert_contains (by_hitm->err, "peer hits were");
  judge_check (path, "peer", FALSE);
}

/* perf 6.1 and 6.12 call this an L2 hit, so they cannot judge. */
static void
test_hitm_in_l2 (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_add_process (&scene, 100, 1);
  scene_access (&scene, 2, 100, HEAP, SOURCE_LOAD (L2, HITM));

  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", scene_save (&scene, NULL));

  kvs_assert_rows (csv, "local_hitm,l2,loads", "2,0,2");
}

static void
test_two_processes (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  for (int pid = 100; pid <= 200; pid += 100)
    {
      scene_add_process (&scene, pid, 1);
      scene_map (&scene, (KvsSynthMap){ .pid = pid,
                                        .start = pid * 0x100000,
                                        .length = 0x2000,
                                        .offset = 0x3000,
                                        .path = "/absent/shm",
                                        .major = 8,
                                        .inode = 2,
                                        .shared = TRUE });
      scene_access (&scene, pid / 100, pid, HEAP, LOCAL_HITM);
      scene_access (&scene, 4, pid, pid * 0x100000 + 0x40 + pid / 100, LOCAL_HITM);
      scene_access (&scene, 3, pid, 0x1000, LOCAL_HITM); /* in no map */
    }
  scene.kernel = TRUE;
  scene_access (&scene, 5, 100, HEAP, LOCAL_HITM);

  const char *path = scene_save (&scene, NULL);
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", path);
  g_autoptr (KvsCsv) all = kvs_cli_csv ("c2c", path, "--line", hex (HEAP));
  g_autoptr (KvsCsv) one = kvs_cli_csv ("c2c", path, "--line", hex (HEAP), "--pid", "200");

  kvs_assert_rows (csv, "address,hitm,pid,mode,symbol",
                   "0x6400040,8,,user,shm+0x3041 0x1000,6,,user, 0x7f0000000000,5,100,kernel, "
                   "0x7f0000000000,2,200,user, 0x7f0000000000,1,100,user,");
  kvs_assert_rows (all, "pid,local_hitm", "100,1 200,2 100,5");
  kvs_assert_rows (one, "pid,local_hitm", "200,2");
  judge_check (path, "tot", FALSE);
}

static void
test_fork_and_remap (void)
{
  g_auto (Scene) scene = scene_new (NULL);
  KvsSynthMap file = {
    .pid = 100, .start = 0x10000000, .length = 0x3000, .path = "/absent/a", .major = 8, .inode = 2
  };

  scene_add_process (&scene, 100, 1);
  scene_map (&scene, file);
  scene_access (&scene, 1, 100, 0x10001000, LOCAL_HITM);
  kvs_synth_fork (scene.synth, ++scene.time, 100, 201, 201);
  /* The parent puts another file over the middle page. The child keeps the first. */
  scene_map (&scene, (KvsSynthMap){ .pid = 100,
                                    .start = 0x10001000,
                                    .length = 0x1000,
                                    .path = "/absent/b",
                                    .major = 8,
                                    .inode = 3 });
  scene_access (&scene, 8, 201, 0x10001000, LOCAL_HITM);
  scene_access (&scene, 4, 100, 0x10001000, LOCAL_HITM);
  scene_access (&scene, 3, 100, 0x10002000, LOCAL_HITM);
  scene_access (&scene, 2, 201, HEAP, LOCAL_HITM);
  scene_access (&scene, 1, 100, HEAP, LOCAL_HITM);

  const char *path = scene_save (&scene, &(KvsSynthPerf){ .round_length = 50 });
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", path);

  kvs_assert_rows (csv, "hitm,pid,symbol,object",
                   "9,,a+0x1000,a 4,100,b+0x0,b 3,100,a+0x2000,a 2,201,,[anon] 1,100,,[anon]");
  judge_check (path, "tot", FALSE);
}

static void
test_hiding (void)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_add_process (&scene, 100, 1);
  scene_access (&scene, 1997, 100, HEAP, LOCAL_HITM);
  scene_access (&scene, 2, 100, HEAP + 0x40, LOCAL_HITM); /* exactly 0.1% */
  scene_access (&scene, 1, 100, HEAP + 0x80, LOCAL_HITM);
  scene_access (&scene, 1, 100, HEAP + 0xc0, L1_LOAD);

  const char *path = scene_save (&scene, NULL);
  g_autoptr (KvsRun) run = kvs_cli ("c2c", path, "--format", "csv");
  g_autoptr (KvsCsv) shown = kvs_csv_parse (run->out);
  g_autoptr (KvsCsv) all = kvs_cli_csv ("c2c", path, "--all");

  kvs_assert_rows (shown, "hitm", "1997 2");
  kvs_assert_contains (run->err, "1 line with less than 0.1%");
  kvs_assert_rows (all, "hitm", "1997 2 1 0");
  judge_check (path, "tot", FALSE);
  judge_check (path, "tot", TRUE);
}

static guint64
random_source (GRand *rand)
{
  guint64 source = ((guint64) g_rand_int (rand) << 32 | g_rand_int (rand)) & ((1ULL << 46) - 1);

  if (g_rand_boolean (rand))
    source &= ~(7ULL << 43); /* hops */
  /* The one case on which versions of perf differ. */
  return source & PERF_MEM_S (SNOOP, HITM) ? source & ~PERF_MEM_S (LVL, L2) : source;
}

static void
test_random_samples (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  g_auto (Scene) scene = scene_new (NULL);
  const guint64 regions[] = { HEAP, CODE, 0x2000, 0 };

  scene_add_process (&scene, 100, 4);
  scene_add_process (&scene, 204, 4);
  for (guint i = 0; i < 20000; i++)
    {
      guint64 region = regions[g_rand_int_range (rand, 0, G_N_ELEMENTS (regions))];

      scene.ip = CODE + 0x8000 * g_rand_int_range (rand, 0, 3);
      /* Alike in a row, so that no mean falls halfway between two integers. */
      scene.weight = (scene.ip - CODE) / 0x100 + 30;
      scene_access (&scene, 1, (g_rand_boolean (rand) ? 100 : 204) + g_rand_int_range (rand, 0, 4),
                    region ? region + 8 * g_rand_int_range (rand, 0, 100) : 0,
                    random_source (rand));
    }

  const char *path = scene_save (&scene, &(KvsSynthPerf){ .round_length = 700 });
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("c2c", path);

  /* 13 lines each: in both heaps, in the program and in no map. */
  g_assert_cmpuint (kvs_csv_n_rows (csv), ==, 52);
  judge_check (path, "tot", FALSE);
  judge_check (path, "peer", FALSE);
  judge_check (path, "tot", TRUE);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/c2c/counting/remote-hitm", test_remote_hitm);
  g_test_add_func ("/c2c/counting/peer-hits", test_peer_hits);
  g_test_add_func ("/c2c/counting/hitm-in-l2", test_hitm_in_l2);
  g_test_add_func ("/c2c/counting/two-processes", test_two_processes);
  g_test_add_func ("/c2c/counting/fork-and-remap", test_fork_and_remap);
  g_test_add_func ("/c2c/counting/hiding", test_hiding);
  g_test_add_func ("/c2c/counting/random-samples", test_random_samples);
  return g_test_run ();
}
