/* The verdict on one line, and its picture. */

#include "scene.h"

typedef struct
{
  guint count;
  int tid;
  guint offset;
  guint64 source;
} Accesses;

typedef struct
{
  const char *name;
  const char *verdict;
  const char *reason;
  Accesses accesses[7];
} Case;

static const Case cases[] = {
  { "own-bytes",
    "False sharing",
    "100% is false sharing: no other thread writes the bytes at 0x0, 0x8.",
    { { 5, 100, 0, STORE },
      { 5, 100, 0, LOCAL_HITM },
      { 5, 101, 8, STORE },
      { 5, 101, 8, LOCAL_HITM } } },
  { "readers-beside-a-writer",
    "False sharing",
    "bytes at 0x20.",
    { { 5, 100, 0, STORE }, { 5, 101, 0x20, LOCAL_HITM }, { 5, 102, 0x20, LOCAL_HITM } } },
  { "own-bytes-without-stores",
    "False sharing",
    "bytes at 0x0, 0x8.",
    { { 5, 100, 0, LOCAL_HITM }, { 5, 101, 8, LOCAL_HITM } } },
  { "producer-and-consumer",
    "True sharing",
    "100% is true sharing: several threads use the bytes at 0x10, and",
    { { 5, 100, 0x10, STORE }, { 5, 101, 0x10, LOCAL_HITM } } },
  { "atomics",
    "True sharing",
    "bytes at 0x4, and",
    { { 5, 100, 4, LOCKED_HITM }, { 5, 101, 4, LOCKED_HITM } } },
  { "both",
    "False and true sharing",
    "10% is false sharing: no other thread writes the bytes at 0x8.",
    { { 4, 100, 0, LOCKED_HITM }, { 5, 101, 0, LOCKED_HITM }, { 1, 101, 8, LOCAL_HITM } } },
  { "minor-cause",
    "True sharing",
    "91%",
    { { 5, 100, 0, LOCKED_HITM }, { 5, 101, 0, LOCKED_HITM }, { 1, 101, 8, LOCAL_HITM } } },
  { "one-thread",
    "Cause unclear",
    "Only one thread",
    { { 5, 100, 0, STORE }, { 5, 100, 8, LOCAL_HITM } } },
  { "no-writer",
    "Cause unclear",
    "no write to this line",
    { { 5, 100, 0, LOCAL_HITM }, { 5, 101, 0, LOCAL_HITM } } },
  { "calm",
    "No contention",
    "None of the chosen kind",
    { { 5, 100, 0, STORE }, { 5, 101, 8, STORE } } },
};

static KvsRun *
open_line (const Accesses *accesses)
{
  g_auto (Scene) scene = scene_new (NULL);

  scene_add_process (&scene, 100, 3);
  for (; accesses->count; accesses++)
    scene_access (&scene, accesses->count, accesses->tid, HEAP + accesses->offset,
                  accesses->source);
  return kvs_cli ("c2c", scene_save (&scene, NULL), "--line", hex (HEAP));
}

static void
test_verdict (gconstpointer data)
{
  const Case *expected = data;
  g_autoptr (KvsRun) run = open_line (expected->accesses);
  g_autofree char *verdict = g_strdup_printf ("\n%s\n", expected->verdict);

  kvs_assert_status (run, 0);
  kvs_assert_contains (run->out, verdict);
  kvs_assert_contains (run->out, expected->reason);
}

static void
test_picture (void)
{
  g_autoptr (KvsRun) run = open_line ((const Accesses[]){ { 1, 100, 0, STORE },
                                                          { 1, 100, 0x38, L1_LOAD },
                                                          { 1, 101, 0x38, LOCAL_HITM },
                                                          { 1, 101, 0x3c, STORE },
                                                          { 1, 101, 0x11, STORE },
                                                          { 0 } });

  kvs_assert_contains (
      run->out,
      "WWWWWWWW ........ ........ ........ ........ ........ ........ rrrr....  worker 100\n"
      "........ ........ .W...... ........ ........ ........ ........ rrrrWWWW  worker 101\n");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *name = g_strconcat ("/c2c/sharing/", cases[i].name, NULL);

      g_test_add_data_func (name, &cases[i], test_verdict);
    }
  g_test_add_func ("/c2c/sharing/picture", test_picture);
  return g_test_run ();
}
