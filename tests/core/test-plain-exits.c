/* The short cut for plain exits gives what the whole pairer gives. A slice that holds one token
 * leaves it nothing to look ahead at, so that is the reference. */

#include "arch/descriptor.h"
#include "arch/x86.h"
#include "load/pairing.h"
#include "load/runs.h"
#include "load/sorter.h"

#define N_EXITS 20000
#define SOMETIMES 12
#define RARELY 60
#define VERY_RARELY 600
#define VMX_CPUID 10
#define VMX_HLT 12
#define VMX_MSR_WRITE 32

/* A thread that mostly has plain exits, and now and then does anything else. */
typedef struct
{
  GRand *random;
  KvsRunWriter *writer;
  KvsRunStore store;
  KvsRecord record;
  guint64 vcpu;
} Thread;

#define CHOOSE(thread, choices)                                                                    \
  ((choices)[g_rand_int_range ((thread)->random, 0, G_N_ELEMENTS (choices))])

static gboolean
happens (const Thread *thread, int once_in)
{
  return g_rand_int_range (thread->random, 0, once_in) == 0;
}

static void
put (Thread *thread, guint role, KvsKey key, guint64 pc)
{
  static const guint64 vcpus[] = { KVS_ABSENT, 0, 1, KVS_TOKEN_WIDE - 1 };

  thread->record.time += g_rand_int_range (thread->random, 1, 40);
  if (happens (thread, VERY_RARELY))
    thread->record.time += G_GINT64_CONSTANT (1) << 33;
  thread->record.cpu ^= happens (thread, RARELY);
  if (happens (thread, VERY_RARELY))
    thread->record.pid++;
  if (happens (thread, VERY_RARELY))
    thread->vcpu = CHOOSE (thread, vcpus);
  if (happens (thread, VERY_RARELY))
    kvs_run_store_close_runs (&thread->store);
  if (!happens (thread, RARELY))
    g_assert_true (kvs_run_writer_add (thread->writer, &thread->store, thread->record.time,
                                       &thread->record, role, key, pc));
}

static void
put_oddity (Thread *thread)
{
  static const guint roles[] = {
    KVS_ROLE_BEGIN,       KVS_ROLE_END,          KVS_ROLE_ACCESS,         KVS_ROLE_TO_VMM,
    KVS_ROLE_NESTED_EXIT, KVS_ROLE_NESTED_ENTER, KVS_ROLE_NESTED_REFLECT, KVS_ROLE_NESTED_REFLECT,
    KVS_ROLE_HALT_POLLED, KVS_TOKEN_PREEMPT,     KVS_TOKEN_SWITCH_IN,     KVS_ROLE_NESTED_REFLECT,
  };
  static const KvsKeyKind kinds[] = { KVS_KEY_MSR_WRITE, KVS_KEY_HCALL, KVS_KEY_PAIR };

  if (happens (thread, SOMETIMES))
    {
      const guint role = CHOOSE (thread, roles);
      const KvsKey key = { .value = 3, .kind = CHOOSE (thread, kinds) };

      put (thread, role, key, 0);
      if (role == KVS_ROLE_BEGIN && !happens (thread, RARELY))
        put (thread, KVS_ROLE_END, key, 0);
    }
}

static void
put_exit (Thread *thread)
{
  static const guint64 reasons[] = { VMX_CPUID, VMX_HLT, VMX_MSR_WRITE, VMX_FAILED_ENTRY | 33 };
  static const guint roles[] = { KVS_ROLE_ACCESS, KVS_ROLE_READ_DONE, KVS_ROLE_DETAIL };
  static const KvsKeyKind kinds[] = { KVS_KEY_MMIO_READ, KVS_KEY_PORT_OUT, KVS_KEY_MSR_WRITE,
                                      KVS_KEY_CPUID, KVS_KEY_PAIR };
  /* An address must not be taken for a token, however much it looks like one. */
  const KvsWord like_entry = { .delta = 1, .type.role = KVS_ROLE_ENTRY, .value = 1 };
  const guint64 values[] = { 0x3f8, KVS_TOKEN_WIDE, 0xfee000b0, like_entry.whole };
  const guint64 pc = like_entry.whole + g_rand_int_range (thread->random, 0, 1000);

  put (thread, KVS_ROLE_EXIT, (KvsKey){ CHOOSE (thread, reasons), REASON_VMX }, pc);
  for (int n_details = g_rand_boolean (thread->random) + happens (thread, RARELY); n_details-- > 0;)
    put (thread, CHOOSE (thread, roles),
         (KvsKey){ CHOOSE (thread, values), CHOOSE (thread, kinds) }, 0);
  put_oddity (thread);
  put (thread, KVS_ROLE_ENTRY, (KvsKey){ .value = thread->vcpu + 1 },
       pc + (happens (thread, RARELY) ? 500 : 2));
  put_oddity (thread);
}

static KvsSorter *
make_tokens (void)
{
  g_autoptr (GRand) random = g_rand_new_with_seed (1);
  Thread thread = { .random = random, .writer = kvs_run_writer_new (1, 1, KVS_UNKNOWN) };
  KvsSorter *sorter = kvs_sorter_new ();

  kvs_run_store_init (&thread.store, (KvsRange){ -KVS_MAX_TIME, KVS_MAX_TIME });
  for (guint i = 0; i < N_EXITS; i++)
    put_exit (&thread);
  kvs_run_store_close_runs (&thread.store);
  kvs_sorter_take_runs (sorter, thread.writer->thread.runs);
  kvs_run_writer_free (thread.writer);
  kvs_run_store_clear (&thread.store);
  return sorter;
}

static KvsPairer *
pair (KvsPairingSetup *setup, KvsClassCache *classes, gint64 slice_length)
{
  g_autoptr (KvsSorter) sorter = make_tokens ();
  KvsPairer *pairer = kvs_pairer_new (setup, 1, TRUE);

  for (KvsSlice *slice; (slice = kvs_sorter_next_slice (sorter, G_MAXINT64));)
    {
      KvsSlice walked = *slice;
      KvsToken token = { 0 };
      KvsVcpuState state;

      g_assert_true (kvs_slice_next (&walked, &token));
      walked.last_time = slice->last_time = MIN (slice->last_time, token.time + slice_length);
      while (kvs_slice_next (&walked, &token))
        continue;
      kvs_pairer_add_tokens (pairer, classes, slice);
      g_assert_cmpmem (slice, sizeof *slice, &walked, sizeof walked);
      if (token.role == KVS_ROLE_ENTRY &&
          kvs_pairer_get_state (pairer, classes->table, NULL, &state))
        g_assert_cmpint (state.since, ==, token.time);
    }
  kvs_pairer_finish (pairer, classes);
  return pairer;
}

static void
assert_same_spans (KvsTrackBuilder *a, KvsTrackBuilder *b)
{
  g_autoptr (KvsTrack) left = kvs_track_builder_finish (a);
  g_autoptr (KvsTrack) right = kvs_track_builder_finish (b);

  g_assert_cmpuint (kvs_track_get_length (left), ==, kvs_track_get_length (right));
  for (guint32 i = 0; i < kvs_track_get_length (left); i++)
    {
      const KvsSpan found = kvs_track_get_span (left, i), expected = kvs_track_get_span (right, i);

      g_assert_cmpmem (&found, offsetof (KvsSpan, flags), &expected, offsetof (KvsSpan, flags));
      g_assert_cmpuint (found.flags, ==, expected.flags);
    }
}

static void
test_short_cut (gconstpointer contents)
{
  g_autoptr (KvsSchema) schema = kvs_schema_new ();
  KvsClassTable *table = kvs_class_table_new (&kvs_arch_x86, schema);
  g_autofree KvsClassCache *classes = kvs_class_cache_new (table);
  KvsPairingSetup setup = {
    .contents = GPOINTER_TO_UINT (contents) | KVS_CONTENT_KIND (KVS_KIND_EXITS),
    .n_kinds = KVS_N_BUILTIN_KINDS + 1,
    .range = { -KVS_MAX_TIME, KVS_MAX_TIME },
    .has_switches = TRUE,
    .alternates = TRUE,
    .coarse_duration = 20,
  };
  KvsPairer *found = pair (&setup, classes, 1000), *expected = pair (&setup, classes, 0);
  const KvsPairingCounts *counts = kvs_pairer_get_counts (expected);

  g_assert_cmpuint (counts->n_timed, >, N_EXITS / 2);
  g_assert_cmpuint (counts->n_jumps, >, 0);
  g_assert_cmpmem (kvs_pairer_get_counts (found), sizeof *counts, counts, sizeof *counts);
  for (guint i = 0; i < counts->n_lanes; i++)
    for (guint kind = 0; kind < setup.n_kinds; kind++)
      assert_same_spans (kvs_lane_get_track (kvs_pairer_get_lanes (found)->pdata[i], kind),
                         kvs_lane_get_track (kvs_pairer_get_lanes (expected)->pdata[i], kind));
  kvs_pairer_free (found);
  kvs_pairer_free (expected);
  kvs_class_table_free (table);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/plain-exits/alone", NULL, test_short_cut);
  g_test_add_data_func ("/plain-exits/with-other-tracks",
                        GUINT_TO_POINTER (KVS_CONTENT_ALL & ~KVS_CONTENT_OPERANDS &
                                          ~KVS_CONTENT_KIND (KVS_KIND_IOPORT)),
                        test_short_cut);
  return g_test_run ();
}
