/* Damages valid inputs at random, the same way on every run. A hang ends in the suite's timeout. */

#include "fuzz/targets.h"
#include "support/support.h"

#include <string.h>

#define SEED 20240607
#define MUTANTS_PER_SEED 40
#define MUTANTS_PER_RECORDING 15
#define HEADER_SIZE 512

static void
damage (GByteArray *bytes, GRand *random)
{
  static const guint8 extremes[] = { 0, 1, 0x7f, 0x80, 0xff, '\n', '9' };
  guint span = g_rand_int_range (random, 0, 4) ? bytes->len : MIN (bytes->len, HEADER_SIZE);
  guint at = g_rand_int_range (random, 0, (gint32) span);
  guint wanted = 1U << g_rand_int_range (random, 0, 10);
  guint length = MIN (wanted, bytes->len - at);

  switch (g_rand_int_range (random, 0, 6))
    {
    case 0:
      g_byte_array_set_size (bytes, at);
      break;
    case 1:
      g_byte_array_remove_range (bytes, at, length);
      break;
    case 2:
      memset (bytes->data + at, extremes[g_rand_int_range (random, 0, G_N_ELEMENTS (extremes))],
              length);
      break;
    case 3:
      memmove (bytes->data + at,
               bytes->data + g_rand_int_range (random, 0, (gint32) (bytes->len - length + 1)),
               length);
      break;
    default:
      bytes->data[at] ^= 1 << g_rand_int_range (random, 0, 8);
      break;
    }
}

static GBytes *
mutate (GBytes *original, GRand *random)
{
  GByteArray *bytes = g_bytes_unref_to_array (g_bytes_ref (original));

  for (int n = g_rand_int_range (random, 1, 4); n > 0 && bytes->len > 0; n--)
    damage (bytes, random);
  return g_byte_array_free_to_bytes (bytes);
}

static void
test_target (gconstpointer data)
{
  const KvsFuzzTarget *target = data;
  g_autoptr (GPtrArray) seeds = kvs_fuzz_get_seeds (target);
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED);
  guint n_accepted = 0;

  for (guint i = 0; i < seeds->len; i++)
    {
      g_assert_true (target->run (seeds->pdata[i]));
      for (guint j = 0; j < MUTANTS_PER_SEED; j++)
        {
          g_autoptr (GBytes) mutant = mutate (seeds->pdata[i], random);

          n_accepted += target->run (mutant);
        }
    }
  /* Both the parser's depths and its refusals were reached. */
  g_assert_cmpuint (n_accepted, >, 0);
  g_assert_cmpuint (n_accepted, <, seeds->len * MUTANTS_PER_SEED);
}

static void
test_recording (gconstpointer name)
{
  static const char *const commands[] = { "report", "vcpus", "exits", "info", "events" };
  g_autoptr (GBytes) original = kvs_test_read (kvs_test_data (name));
  g_autoptr (GRand) random = g_rand_new_with_seed (SEED + g_str_hash (name));

  for (guint i = 0; i < MUTANTS_PER_RECORDING; i++)
    {
      g_autoptr (GBytes) mutant = mutate (original, random);
      gsize size;
      const void *bytes = g_bytes_get_data (mutant, &size);
      const char *path = kvs_test_write ("mutant", size ? bytes : "", (gssize) size);
      g_autoptr (KvsRun) run = kvs_cli (commands[i % G_N_ELEMENTS (commands)], path);

      /* A sanitizer's status is 1 as well. */
      kvs_assert_lacks (run->err, "Sanitizer");
      kvs_assert_lacks (run->err, "runtime error");
      if (run->status == 1)
        kvs_assert_contains (run->err, path);
      else if (run->status == 3)
        g_assert_cmpstr (run->err, !=, "");
      else
        kvs_assert_status (run, 0);
    }
}

int
main (int argc, char **argv)
{
  static const char *const recordings[] = {
    "x86/known.trace.dat",        "x86/known-v6.trace.dat", "x86/instance.trace.dat",
    "x86/known.perf.data",        "x86/pipe.perf.data",     "x86/zstd.perf.data",
    "arm64/known-6.12.trace.dat", "ppc/power8.perf.data",
  };

  g_test_init (&argc, &argv, NULL);
  for (const KvsFuzzTarget *target = kvs_fuzz_targets; target->name; target++)
    {
      g_autofree char *path = g_strconcat ("/mutations/", target->name, NULL);

      g_test_add_data_func (path, target, test_target);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (recordings); i++)
    {
      g_autofree char *path = g_strconcat ("/mutations/", recordings[i], NULL);

      g_test_add_data_func (path, recordings[i], test_recording);
    }
  return g_test_run ();
}
