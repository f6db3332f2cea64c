/* Each index against brute force, on seeded random input. */

#include "analyses/c2c/contention.h"
#include "analyses/c2c/ranking.h"
#include "load/load.h"
#include "scene.h"

#define N_LINES 40
#define N_THREADS 4
#define N_SAMPLES 60000

static const KvsTaskChange *
find_map_slowly (const KvsTaskChange *changes, guint n_changes, gint32 pid, gint64 time,
                 guint64 address)
{
  for (guint i = n_changes; i-- > 0;)
    {
      const KvsTaskChange *change = &changes[i];

      if (change->time > time || change->pid != pid)
        continue;
      if (change->kind == KVS_TASK_EXEC)
        break;
      if (change->kind == KVS_TASK_FORK)
        pid = change->parent_pid;
      else if (address - change->start < change->length)
        return change;
    }
  return NULL;
}

static void
test_spaces (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (1);
  KvsTaskChange changes[600];
  guint n_found = 0;

  for (guint i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      gint32 pid = g_rand_int_range (rand, 1, 5), dice = g_rand_int_range (rand, 0, 30);

      changes[i] = (KvsTaskChange){
        .kind = dice == 0   ? KVS_TASK_EXEC
                : dice == 1 ? KVS_TASK_FORK
                            : KVS_TASK_MAP,
        .time = i / 2,
        .pid = pid,
        .tid = pid,
        .parent_pid = pid % 4 + 1,
        .start = g_rand_int_range (rand, 0, 1000),
        .length = g_rand_int_range (rand, 0, 100),
      };
    }

  KvsAddressSpaces *spaces = kvs_address_spaces_new (changes, G_N_ELEMENTS (changes));

  for (guint i = 0; i < 20000; i++)
    {
      gint32 pid = g_rand_int_range (rand, 1, 6), time = g_rand_int_range (rand, -1, 310);
      guint64 address = g_rand_int_range (rand, 0, 1200);
      const KvsMap *map = kvs_address_spaces_find (
          spaces, kvs_address_spaces_get (spaces, PERF_RECORD_MISC_USER, pid, time), address);

      g_assert_true ((map ? map->change : NULL) ==
                     find_map_slowly (changes, G_N_ELEMENTS (changes), pid, time, address));
      n_found += map != NULL;
    }
  g_assert_cmpuint (n_found, >, 5000);
  kvs_address_spaces_free (spaces);
}

static void
test_exit (void)
{
  const KvsTaskChange changes[] = {
    { .kind = KVS_TASK_MAP, .time = 1, .pid = 1, .tid = 1, .start = 100, .length = 100 },
    { .kind = KVS_TASK_EXIT, .time = 2, .pid = 1, .tid = 1 },
    { .kind = KVS_TASK_NAME,
      .time = 4,
      .pid = 1,
      .tid = 1 }, /* another process, whose fork was lost */
  };
  KvsAddressSpaces *spaces = kvs_address_spaces_new (changes, G_N_ELEMENTS (changes));

  g_assert_nonnull (kvs_address_spaces_find (
      spaces, kvs_address_spaces_get (spaces, PERF_RECORD_MISC_USER, 1, 3), 150));
  g_assert_null (kvs_address_spaces_find (
      spaces, kvs_address_spaces_get (spaces, PERF_RECORD_MISC_USER, 1, 4), 150));
  kvs_address_spaces_free (spaces);
}

typedef struct
{
  gint64 time;
  guint thread;
  guint line;
  guint64 source;
} Sample;

typedef struct
{
  Sample *samples;
  GRand *rand;
  KvsLineQuery *query;
} Fixture;

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_auto (Scene) scene = scene_new (NULL);
  const guint64 sources[] = { LOCAL_HITM, REMOTE_HITM, L1_LOAD, STORE };

  fixture->rand = g_rand_new_with_seed (2);
  fixture->samples = g_new (Sample, N_SAMPLES);
  scene_add_process (&scene, 100, N_THREADS);
  for (Sample *sample = fixture->samples; sample < fixture->samples + N_SAMPLES; sample++)
    {
      sample->time = (gint64) (scene.time += g_rand_int_range (fixture->rand, 0, 20));
      sample->thread = g_rand_int_range (fixture->rand, 0, N_THREADS);
      sample->line = g_rand_int_range (fixture->rand, 0, N_LINES);
      sample->source = sources[g_rand_int_range (fixture->rand, sample->line % 2 ? 0 : 2, 4)];
      /* Threads wander over the CPUs, so the file has their samples out of order. */
      kvs_synth_access (scene.synth,
                        &(KvsSynthAccess){ sample->time, g_rand_int_range (fixture->rand, 0, 10),
                                           100 + sample->thread, CODE, HEAP + 64 * sample->line,
                                           sample->source });
    }

  g_autoptr (KvsTrace) trace = kvs_trace_load (
      scene_save (&scene, &(KvsSynthPerf){ .round_length = 900 }), NULL, NULL, NULL);
  g_autoptr (KvsMemory) memory = kvs_memory_load (trace, 0, NULL, NULL);
  g_autoptr (KvsSymbols) symbols = kvs_symbols_new (trace, &(KvsSymbolOptions){ NULL }, NULL);

  g_assert_cmpuint (memory->n_blocks, >, 3);
  fixture->query = kvs_line_query_new (memory, symbols);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  kvs_line_query_free (fixture->query);
  g_rand_free (fixture->rand);
  g_free (fixture->samples);
}

static void
choose_range (Fixture *fixture)
{
  gint64 a = fixture->samples[g_rand_int_range (fixture->rand, 0, N_SAMPLES)].time;
  gint64 b = fixture->samples[g_rand_int_range (fixture->rand, 0, N_SAMPLES)].time;

  fixture->query->filter->from = MIN (a, b);
  fixture->query->filter->to = MAX (a, b) + 1;
}

static gboolean
is_in_range (const Fixture *fixture, const Sample *sample)
{
  return sample->time >= fixture->query->filter->from && sample->time < fixture->query->filter->to;
}

static gint64
get_integer (const KvsTable *table, guint row, const char *column)
{
  return kvs_table_get_cell (table, row, kvs_table_find_column (table, column))->integer;
}

static void
test_ranges (Fixture *fixture, gconstpointer data)
{
  for (guint round = 0; round < 100; round++)
    {
      guint hitms[N_LINES] = { 0 }, stores[N_LINES] = { 0 }, n_samples = 0, n_hitms = 0;

      choose_range (fixture);
      fixture->query->show_all = round % 4 == 0;
      for (const Sample *sample = fixture->samples; sample < fixture->samples + N_SAMPLES; sample++)
        if (is_in_range (fixture, sample))
          {
            n_samples++;
            hitms[sample->line] += sample->source == LOCAL_HITM || sample->source == REMOTE_HITM;
            stores[sample->line] += sample->source == STORE;
          }

      g_autoptr (KvsRanking) ranking = kvs_ranking_new (fixture->query, NULL, NULL);

      g_assert_cmpuint (kvs_mem_counts_sum (&ranking->totals, KVS_MEM_MASK_SAMPLE), ==, n_samples);
      for (guint row = 0; row < kvs_table_get_n_rows (ranking->lines); row++)
        {
          guint line = (get_integer (ranking->lines, row, "address") - HEAP) / 64;

          g_assert_cmpint (get_integer (ranking->lines, row, "hitm"), ==, hitms[line]);
          g_assert_cmpint (get_integer (ranking->lines, row, "stores"), ==, stores[line]);
          n_hitms += hitms[line];
        }
      g_assert_cmpuint (kvs_mem_counts_sum (&ranking->totals, KVS_MEM_MASK_HITM), ==, n_hitms);
    }
}

static void
test_contention (Fixture *fixture, gconstpointer data)
{
  const KvsLineQuery *query = fixture->query;

  for (guint round = 0; round < 100; round++)
    {
      guint32 line = round % 2 ? round % query->memory->n_shared_lines : KVS_NO_LINE;
      guint thread = round / 2 % N_THREADS, total = 0;
      g_autoptr (KvsContention) contention =
          kvs_contention_new (query->memory, KVS_METRIC_REMOTE, line);
      guint64 counts[333] = { 0 }, expected[333] = { 0 };

      choose_range (fixture);
      for (const Sample *sample = fixture->samples; sample < fixture->samples + N_SAMPLES; sample++)
        if (is_in_range (fixture, sample) && sample->thread == thread &&
            sample->source == REMOTE_HITM &&
            (line == KVS_NO_LINE ||
             query->memory->lines[line].address == HEAP + 64 * (guint64) sample->line))
          {
            expected[(sample->time - query->filter->from) * 333 /
                     (query->filter->to - query->filter->from)]++;
            total++;
          }
      kvs_contention_count_bins (contention, thread, query->filter->from, query->filter->to, 333,
                                 counts);
      g_assert_cmpmem (counts, sizeof counts, expected, sizeof expected);
      g_assert_cmpuint (
          kvs_contention_count (contention, thread, query->filter->from, query->filter->to), ==,
          total);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/c2c/indexes/spaces", test_spaces);
  g_test_add_func ("/c2c/indexes/exit", test_exit);
  g_test_add ("/c2c/indexes/ranges", Fixture, NULL, set_up, test_ranges, tear_down);
  g_test_add ("/c2c/indexes/contention", Fixture, NULL, set_up, test_contention, tear_down);
  return g_test_run ();
}
