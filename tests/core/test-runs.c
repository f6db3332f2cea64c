/* Steps come back as they were written, from chunks of every size that are released on the way. */

#include "load/runs.h"

#define N_STEPS 2000000
#define STEPS_PER_SEGMENT 3000
#define STEPS_PER_CPU 700

static KvsStep
make_step (guint number)
{
  guint64 scrambled = number * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);

  return (KvsStep){ .time = (gint64) number * 10 + ((gint64) (number / 50000) << 30),
                    .value = scrambled >> number % 64,
                    .pid = 7,
                    .cpu = (gint16) (number / STEPS_PER_CPU % 2),
                    .role = KVS_ROLE_ACCESS,
                    .kind = KVS_KEY_PORT_IN };
}

static void
test_round_trip (void)
{
  KvsRunWriter *writer = kvs_run_writer_new (1, KVS_UNKNOWN);
  KvsStep steps[100];
  KvsRunStore store;
  KvsMerge *merge;
  guint n_read = 0;

  kvs_run_store_init (&store, -KVS_MAX_TIME, KVS_MAX_TIME);
  /* CPU after CPU, as in a trace.dat. */
  for (int cpu = 0; cpu < 2; cpu++)
    for (guint i = 0; i < N_STEPS; i++)
      {
        KvsStep step = make_step (i);
        KvsRecord record = { step.time, .cpu = cpu, .pid = step.pid };

        if (step.cpu == cpu)
          g_assert_true (kvs_run_writer_add (writer, &store, step.time, &record, step.role,
                                             (KvsKey){ step.value, step.kind }));
        if ((i + 1) % STEPS_PER_SEGMENT == 0 || i + 1 == N_STEPS)
          store.segment += kvs_run_store_close_runs (&store);
      }
  g_assert_cmpuint (writer->thread.tallies[KVS_REPORT_IOPORT], ==, N_STEPS);
  g_assert_cmpuint (writer->chunk->size, >, 1 << 20);

  merge = kvs_merge_new (writer->thread.runs);
  for (guint count; (count = kvs_merge_read (merge, steps, G_N_ELEMENTS (steps))) > 0;)
    for (guint i = 0; i < count; i++)
      {
        KvsStep expected = make_step (n_read++);

        steps[i].pc = 0; /* only an exit has one */
        g_assert_cmpmem (&steps[i], sizeof expected, &expected, sizeof expected);
      }
  g_assert_cmpuint (n_read, ==, N_STEPS);
  kvs_merge_free (merge);
  kvs_run_writer_free (writer);
  kvs_run_store_clear (&store);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/runs/round-trip", test_round_trip);
  return g_test_run ();
}
