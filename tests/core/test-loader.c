/* The loader gives the same tracks however its records arrive, and builds only what is asked. */

#include "base/limits.h"
#include "base/parallel.h"
#include "load/classes.h"
#include "load/loader.h"
#include "model/workspace.h"
#include "support/support.h"

#include <inttypes.h>

#define MAX_PIECES 40

static const char *const fixtures[] = {
  "arm64/known-6.12.perf.data",  "arm64/known-6.12.trace.dat", "cases/amd-fast-ipi.txt",
  "cases/fpu-ioctl.txt",         "cases/loongarch-read.txt",   "cases/silent-gap.txt",
  "causes/interrupts.trace.dat", "causes/nested.trace.dat",    "causes/throttled.trace.dat",
  "no-kvm/sched-only.trace.dat", "ppc/power8.perf.data",       "ppc/pseries-6.12.trace.dat",
  "x86/exit-only.trace.dat",     "x86/instance.trace.dat",     "x86/known-6.12.trace.dat",
  "x86/known-v6.trace.dat",      "x86/known.perf.data",        "x86/known.trace.dat",
  "x86/lost.perf.data",          "x86/lost.trace.dat",         "x86/midrun.trace.dat",
  "x86/overwritten.trace.dat",   "x86/pipe.perf.data",         "x86/tsc.trace.dat",
  "x86/tsc2nsec.trace.dat",      "x86/zstd.perf.data",
};

static KvsTrace *
load (const char *fixture, const KvsLoadOptions *options)
{
  g_autoptr (GError) error = NULL;
  KvsTrace *trace = kvs_trace_load (kvs_test_data (fixture), options, NULL, &error);

  g_assert_no_error (error);
  return trace;
}

static const char *
name_term (const KvsTrace *trace, guint32 term)
{
  return kvs_trace_get_term (trace, term)->description.name;
}

static void
print_span (GString *text, const KvsTrace *trace, const KvsSpan *span, gboolean with_ids)
{
  const KvsClass *class = &kvs_trace_get_classes (trace)[span->class_id];

  g_string_append_printf (
      text,
      "%" PRId64 " %" PRId64 " %" PRId64 " %" PRIx64 " %d %u %u|%s|%s|%s|%s|%s|%u %u %u %u %u\n",
      span->start, span->end, span->gap_end, span->pc, span->cpu, span->flags,
      with_ids ? span->class_id : 0, name_term (trace, class->reason),
      name_term (trace, class->detail), name_term (trace, class->ending),
      name_term (trace, class->handler), name_term (trace, class->sender), class->state,
      class->level, class->halt, class->is_idle, class->is_doubtful);
}

/* Every owner, span and note, one to a line. */
static char *
print_trace (const KvsTrace *trace, gboolean with_ids)
{
  const KvsNotes *notes = kvs_trace_get_notes (trace);
  GString *text = g_string_new (NULL);

  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    for (guint kind = 0; kind < kvs_trace_count_kinds (trace); kind++)
      {
        const KvsOwner *ids = kvs_trace_get_owner (trace, owner);
        const KvsTrack *track = kvs_trace_get_track (trace, owner, kind);

        g_string_append_printf (text, "%s of %d %d %d %d\n", kvs_trace_get_kind (trace, kind)->name,
                                ids->pid, ids->tid, ids->vcpu, ids->cpu);
        for (guint32 i = 0; i < kvs_track_get_length (track); i++)
          {
            const KvsSpan span = kvs_track_get_span (track, i);

            print_span (text, trace, &span, with_ids);
          }
      }
  for (guint i = 0; i < notes->len; i++)
    g_string_append_printf (text, "%s\n", ((const KvsNote *) notes->pdata[i])->display_text);
  return g_string_free (text, FALSE);
}

static void
assert_same_lines (const char *actual, const char *expected)
{
  g_auto (GStrv) actual_lines = NULL, expected_lines = NULL;

  if (g_str_equal (actual, expected))
    return;
  actual_lines = g_strsplit (actual, "\n", 0);
  expected_lines = g_strsplit (expected, "\n", 0);
  for (guint i = 0;; i++)
    g_assert_cmpstr (actual_lines[i], ==, expected_lines[i]);
}

/* Hands a file's records to a loader as a live source would. */
typedef struct
{
  KvsReader *reader;
  KvsLoader *loader;
  guint n_segments;
  guint *n_given; /* By segment. */
  guint n_pieces;
} Feed;

static gboolean
ignore_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  return TRUE;
}

static void
feed_init (Feed *feed, const char *fixture)
{
  const KvsOpenOptions options = { .text_grammar = kvs_arch_get_text_grammar () };

  *feed = (Feed){ .reader = kvs_reader_open (kvs_test_data (fixture), &options, NULL, NULL) };
  feed->loader = kvs_loader_new (fixture, feed->reader, &(KvsLoadOptions){ 0 }, NULL);
  g_assert_true (kvs_reader_scan (feed->reader, ignore_batch, NULL, NULL, NULL));
  kvs_reader_get_segments (feed->reader, &feed->n_segments);
  feed->n_given = g_new0 (guint, feed->n_segments);
}

/* Gives all records before @watermark and some later ones, to any worker and in any order. */
static void
feed_until (Feed *feed, gint64 watermark)
{
  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  const guint first = g_test_rand_int_range (0, (gint32) feed->n_segments);
  const gboolean is_backwards = g_test_rand_bit ();

  for (guint n = 0; n < feed->n_segments; n++)
    {
      const guint segment = (first + (is_backwards ? feed->n_segments - n : n)) % feed->n_segments;
      const guint begin = feed->n_given[segment];
      guint end = begin;
      KvsBatch piece;

      g_assert_true (kvs_reader_read_segment (feed->reader, segment, batch, NULL));
      for (guint i = begin; i < batch->n_records; i++)
        if (batch->records[i].time < watermark)
          end = i + 1;
      end += g_test_rand_int_range (0, 20);
      end = MIN (end, batch->n_records);
      piece = (KvsBatch){ .segment = segment * (MAX_PIECES + 1) + feed->n_pieces,
                          .buffer = batch->buffer,
                          .records = batch->records + begin,
                          .n_records = end - begin };
      g_assert_true (kvs_loader_add_batch (g_test_rand_int_range (0, KVS_MAX_WORKERS), &piece,
                                           feed->loader, NULL));
      feed->n_given[segment] = end;
    }
  feed->n_pieces++;
}

static KvsTrace *
feed_finish (Feed *feed)
{
  KvsTrace *trace;

  feed_until (feed, G_MAXINT64);
  trace = kvs_loader_finish (feed->loader, NULL, NULL);
  kvs_loader_free (feed->loader);
  g_free (feed->n_given);
  return trace;
}

static void
assert_all_end_before (const KvsTrace *trace, gint64 watermark)
{
  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    for (guint kind = 0; kind < kvs_trace_count_kinds (trace); kind++)
      {
        const KvsTrack *track = kvs_trace_get_track (trace, owner, kind);

        if (kvs_track_get_length (track) > 0 && kind != KVS_KIND_TIMERS)
          g_assert_cmpint (kvs_track_get_extent (track).to, <, watermark);
      }
}

static void
test_pieces (gconstpointer fixture)
{
  g_autoptr (KvsTrace) whole = load (fixture, NULL), pieced = NULL, halfway = NULL;
  g_autofree char *expected = print_trace (whole, FALSE), *actual = NULL;
  g_autofree char *halfway_then = NULL, *halfway_now = NULL;
  const KvsRange range = kvs_trace_get_range (whole);
  gint64 watermark = range.from;
  Feed feed;

  feed_init (&feed, fixture);
  for (guint piece = 0; piece < MAX_PIECES; piece++)
    {
      g_autoptr (KvsTrace) snapshot = NULL;

      watermark += (gint64) g_test_rand_double_range (0, 2.0 * (double) (range.to - range.from) /
                                                             MAX_PIECES);
      feed_until (&feed, watermark);
      g_assert_true (kvs_loader_advance (feed.loader, watermark, NULL, NULL));
      if (piece != MAX_PIECES / 2 && g_test_rand_bit ())
        continue;
      snapshot = kvs_loader_snapshot (feed.loader, NULL);
      assert_all_end_before (snapshot, watermark);
      if (piece == MAX_PIECES / 2)
        {
          halfway = kvs_trace_ref (snapshot);
          halfway_then = print_trace (halfway, TRUE);
        }
    }
  pieced = feed_finish (&feed);
  actual = print_trace (pieced, FALSE);
  assert_same_lines (actual, expected);

  halfway_now = print_trace (halfway, TRUE);
  assert_same_lines (halfway_now, halfway_then);
}

static void
test_class_numbers (gconstpointer fixture)
{
  g_autoptr (KvsTrace) whole = load (fixture, NULL), shuffled = NULL;
  g_autofree char *expected = print_trace (whole, TRUE), *actual = NULL;
  Feed feed;

  feed_init (&feed, fixture);
  shuffled = feed_finish (&feed);
  actual = print_trace (shuffled, TRUE);
  assert_same_lines (actual, expected);
}

static KvsClassKey
make_task_class (guint64 tid)
{
  KvsClassKey key = KVS_CLASS_KEY_INIT;

  kvs_class_key_set_detail (&key, (KvsKey){ .value = tid, .kind = KVS_KEY_TASK });
  return key;
}

static void
test_classes_met_in_any_order (void)
{
  static const guint64 orders[][4] = { { 1, 2, 3, 4 }, { 4, 2, 1, 3 } };

  for (guint order = 0; order < G_N_ELEMENTS (orders); order++)
    {
      KvsClassTable *table = kvs_class_table_new (NULL, NULL);
      g_autofree guint32 *new_ids = NULL;

      for (guint i = 0; i < G_N_ELEMENTS (orders[0]); i++)
        {
          const KvsClassKey key = make_task_class (orders[order][i]);

          g_assert_cmpuint (kvs_class_table_intern (table, &key).id, ==, i);
        }
      new_ids = kvs_class_table_renumber (table);
      for (guint i = 0; i < G_N_ELEMENTS (orders[0]); i++)
        g_assert_cmpuint (new_ids[i], ==, orders[order][i] - 1);
      kvs_class_table_free (table);
    }
}

/* Two workers that meet the same class use up only one of the limit. */
static gboolean
intern_many (guint worker, gsize item, gpointer table, GError **error)
{
  const guint64 shared = 1000, half = KVS_MAX_KEYS / 2;

  for (guint64 tid = item ? half - shared : 0; tid < (item + 1) * half; tid++)
    {
      const KvsClassKey key = make_task_class (tid);

      kvs_class_table_intern (table, &key);
    }
  return TRUE;
}

static void
test_class_limit_is_exact (void)
{
  KvsClassTable *table = kvs_class_table_new (NULL, NULL);
  const KvsClassKey one_more = make_task_class (KVS_MAX_KEYS);

  g_assert_true (kvs_parallel_for (2, intern_many, table, NULL, NULL));
  g_assert_false (kvs_class_table_is_full (table));
  kvs_class_table_intern (table, &one_more);
  g_assert_true (kvs_class_table_is_full (table));
  kvs_class_table_free (table);
}

static guint64
count_kept_spans (const KvsTrace *trace, guint kind)
{
  guint64 count = 0;

  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    count += kvs_track_get_length (kvs_trace_get_track (trace, owner, kind));
  return count;
}

static void
test_only_asked_tracks (void)
{
  static const guint kinds[] = { KVS_KIND_EXITS, KVS_KIND_MSR,   KVS_KIND_RESUME, KVS_KIND_HANDLERS,
                                 KVS_KIND_PARTS, KVS_KIND_SLEEP, KVS_KIND_TASKS };
  g_autoptr (KvsTrace) whole = load ("causes/interrupts.trace.dat", NULL);

  for (guint i = 0; i < G_N_ELEMENTS (kinds); i++)
    {
      const KvsLoadOptions options = { .left_out = ~KVS_CONTENT_KIND (kinds[i]) };
      g_autoptr (KvsTrace) trace = load ("causes/interrupts.trace.dat", &options);

      g_assert_cmpuint (count_kept_spans (whole, kinds[i]), >, 0);
      for (guint kind = 0; kind < KVS_N_BUILTIN_KINDS; kind++)
        g_assert_cmpuint (count_kept_spans (trace, kind), ==,
                          kind == kinds[i] ? count_kept_spans (whole, kind) : 0);
    }
}

static guint64
load_one_pc (KvsContents left_out)
{
  g_autoptr (KvsTrace) trace =
      load ("causes/interrupts.trace.dat", &(KvsLoadOptions){ .left_out = left_out });

  return kvs_track_get_span (kvs_trace_get_track (trace, 0, KVS_KIND_EXITS), 1).pc;
}

static void
test_only_asked_pcs (void)
{
  g_assert_cmphex (load_one_pc (0), !=, KVS_ABSENT);
  g_assert_cmphex (load_one_pc (KVS_CONTENT_PCS), ==, KVS_ABSENT);
}

static guint
count_mmio_classes (KvsContents contents)
{
  g_autoptr (KvsTrace) trace =
      load ("x86/known.trace.dat", &(KvsLoadOptions){ .left_out = ~contents });
  guint count = 0;

  for (guint i = 0; i < kvs_trace_count_classes (trace); i++)
    {
      const KvsTerm *detail = kvs_trace_get_term (trace, kvs_trace_get_classes (trace)[i].detail);

      count += detail->key.kind == KVS_KEY_MMIO_READ || detail->key.kind == KVS_KEY_MMIO_WRITE;
    }
  return count;
}

static void
test_only_asked_mmio_addresses (void)
{
  const KvsContents exits = KVS_CONTENT_KIND (KVS_KIND_EXITS);

  g_assert_cmpuint (count_mmio_classes (exits), ==, 0);
  g_assert_cmpuint (count_mmio_classes (exits | KVS_CONTENT_OPERANDS), >, 0);
  g_assert_cmpuint (count_mmio_classes (KVS_CONTENT_KIND (KVS_KIND_MMIO)), >, 0);
}

static KvsTrace *
load_guest (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  kvs_synth_thread (s, 7, 7, "porter");
  kvs_synth_switch (s, 1000, 1, 0, KVS_TASK_RUNNABLE, 7);
  kvs_synth_switch (s, 1300, 1, 7, KVS_TASK_SLEEPING, 0);
  return kvs_trace_load (kvs_synth_save_dat (s, "guest.dat", NULL),
                         &(KvsLoadOptions){ .guest_arch = kvs_architectures[0] }, NULL, NULL);
}

static void
test_scheduler_alone (void)
{
  g_autoptr (KvsTrace) guest = load_guest ();
  const KvsSpan span = kvs_track_get_span (kvs_trace_get_track (guest, 0, KVS_KIND_TASKS), 0);

  g_assert_cmpuint (kvs_trace_count_vcpus (guest), ==, 0);
  g_assert_cmpuint (kvs_trace_count_owners (guest), ==, 1);
  g_assert_cmpint (kvs_trace_get_owner (guest, 0)->type, ==, KVS_OWNER_GUEST_CPU);
  g_assert_cmpint (kvs_trace_get_owner (guest, 0)->cpu, ==, 1);
  g_assert_cmpint (span.start, ==, 1000);
  g_assert_cmpint (span.end, ==, 1300);
  g_assert_cmpstr (name_term (guest, kvs_trace_get_classes (guest)[span.class_id].detail), ==,
                   "porter");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (guint i = 0; i < G_N_ELEMENTS (fixtures); i++)
    {
      g_autofree char *pieces = g_strconcat ("/loader/pieces/", fixtures[i], NULL);
      g_autofree char *numbers = g_strconcat ("/loader/class-numbers/", fixtures[i], NULL);

      g_test_add_data_func (pieces, fixtures[i], test_pieces);
      g_test_add_data_func (numbers, fixtures[i], test_class_numbers);
    }
  g_test_add_func ("/loader/classes-met-in-any-order", test_classes_met_in_any_order);
  g_test_add_func ("/loader/class-limit-is-exact", test_class_limit_is_exact);
  g_test_add_func ("/loader/only-asked-tracks", test_only_asked_tracks);
  g_test_add_func ("/loader/only-asked-pcs", test_only_asked_pcs);
  g_test_add_func ("/loader/only-asked-mmio-addresses", test_only_asked_mmio_addresses);
  g_test_add_func ("/loader/scheduler-alone", test_scheduler_alone);
  return g_test_run ();
}
