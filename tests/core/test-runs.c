/* Tokens come back as they were written, from memory and from the temporary file. */

#include "base/memory.h"
#include "load/runs.h"
#include "load/sorter.h"

#define N_TOKENS 2000000
#define TOKENS_PER_SEGMENT 3000
#define TOKENS_PER_CPU 700

static KvsToken
make_token (guint number)
{
  static const guint8 roles[] = { KVS_ROLE_EXIT, KVS_ROLE_ACCESS, KVS_ROLE_ENTRY };
  guint64 scrambled = number * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return (KvsToken){ .time = (gint64) number * 10 + ((gint64) (number / 50000) << 33),
                     .value = scrambled >> number % 64,
                     .pid = 7,
                     .cpu = (gint32) (number / TOKENS_PER_CPU % 2),
                     .pc = number % 11 == 0 ? KVS_ABSENT : 0x1000 + scrambled % 40,
                     .role = roles[number % G_N_ELEMENTS (roles)],
                     .kind = KVS_KEY_PORT_IN };
}

static void
test_round_trip (gconstpointer is_limited)
{
  KvsRunWriter *writer = kvs_run_writer_new (1, 1, KVS_UNKNOWN);
  KvsRunStore store;
  const KvsRun *middle;
  KvsSorter *sorter;
  guint n_read = 0;

  kvs_set_memory_limit (is_limited ? 1 << 20 : G_MAXUINT64);
  kvs_run_store_init (&store, (KvsRange){ -KVS_MAX_TIME, KVS_MAX_TIME });
  /* CPU after CPU, as in a trace.dat. */
  for (int cpu = 0; cpu < 2; cpu++)
    for (guint i = 0; i < N_TOKENS; i++)
      {
        KvsToken token = make_token (i);
        KvsRecord record = { token.time, .cpu = cpu, .pid = token.pid };

        if (token.cpu == cpu)
          g_assert_true (kvs_run_writer_add (writer, &store, token.time, &record, token.role,
                                             kvs_token_get_key (&token), token.pc));
        if ((i + 1) % TOKENS_PER_SEGMENT == 0 || i + 1 == N_TOKENS)
          store.segment += kvs_run_store_close_runs (&store);
      }
  middle = &g_array_index (writer->thread.runs, KvsRun, writer->thread.runs->len / 2);
  g_assert_cmpint (middle->memory->spilled != NULL, ==, is_limited != NULL);

  sorter = kvs_sorter_new ();
  kvs_sorter_take_runs (sorter, writer->thread.runs);
  for (KvsSlice *slice; (slice = kvs_sorter_next_slice (sorter, G_MAXINT64));)
    for (KvsToken token; kvs_slice_next (slice, &token);)
      {
        KvsToken expected = make_token (n_read++);

        /* Only exits and entries have an address, and an entry has no kind. */
        if (expected.role == KVS_ROLE_ACCESS)
          token.pc = expected.pc;
        if (expected.role == KVS_ROLE_ENTRY)
          token.kind = expected.kind;
        g_assert_cmpmem (&token, sizeof expected, &expected, sizeof expected);
      }
  g_assert_cmpuint (n_read, ==, N_TOKENS);
  kvs_sorter_free (sorter);
  kvs_run_writer_free (writer);
  kvs_run_store_clear (&store);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/runs/round-trip", NULL, test_round_trip);
  g_test_add_data_func ("/runs/spilled", GINT_TO_POINTER (TRUE), test_round_trip);
  return g_test_run ();
}
