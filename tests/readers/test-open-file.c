/* A file that shrinks, changes or is replaced while it is open. */
#include "common.h"
#include "load/load.h"
#include "query/statistics.h"

#include <stdio.h>
#include <unistd.h>

typedef struct
{
  const char *name;
  const KvsSynthDat *dat;
} Container;

static const Container containers[] = {
  { "plain", &(const KvsSynthDat){ .version = 6 } },
  { "zstd", &(const KvsSynthDat){ .compression = "zstd" } },
  { "perf" },
};

static const char *
save (const Container *container)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_free (kvs_emit_traffic (s, TRUE));
  return container->dat ? kvs_synth_save_dat (s, "open", container->dat)
                        : kvs_synth_save_perf (s, "open", NULL);
}

static KvsTrace *
load (const char *path)
{
  g_autoptr (GError) error = NULL;
  KvsTrace *trace = kvs_trace_load (path, NULL, NULL, &error);
  g_assert_no_error (error);
  return trace;
}

/* The statistics need no file. A segment reads as it did before, or fails with a message. */
static guint
count_unreadable_segments (KvsTrace *trace)
{
  g_autoptr (KvsQuery) query = kvs_query_new (trace);
  KvsGroup total;
  g_assert_true (kvs_query_total (query, KVS_PERCENTILES_EXACT, &total, NULL, NULL));
  g_assert_cmpint (total.count, ==, KVS_TRAFFIC_EXITS);

  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  guint n_segments, n_unreadable = 0;
  const KvsSegment *segments = kvs_reader_get_segments (kvs_trace_get_reader (trace), &n_segments);
  for (guint i = 0; i < n_segments; i++)
    {
      g_autoptr (GError) error = NULL;
      if (kvs_reader_read_segment (kvs_trace_get_reader (trace), i, batch, &error))
        g_assert_cmpuint (batch->n_records, ==, segments[i].n_events);
      else
        {
          g_assert_nonnull (error);
          n_unreadable++;
        }
    }
  return n_unreadable;
}

static void
check_shrinks_after_loading (gconstpointer container)
{
  const char *path = save (container);
  g_autoptr (KvsTrace) trace = load (path);
  g_assert_cmpuint (count_unreadable_segments (trace), ==, 0);
  g_assert_no_errno (truncate (path, 20000));
  g_assert_cmpuint (count_unreadable_segments (trace), >, 0);
  g_assert_no_errno (truncate (path, 4 << 20));
  g_assert_cmpuint (count_unreadable_segments (trace), >, 0);
}

static void
check_replaced (gconstpointer container)
{
  const char *path = save (container);
  g_autoptr (KvsTrace) trace = load (path);
  g_assert_no_errno (rename (kvs_test_write ("other", "something else", -1), path));
  g_assert_cmpuint (count_unreadable_segments (trace), ==, 0);
}

static gboolean
ignore_batch (guint worker, const KvsBatch *batch, gpointer user_data, GError **error)
{
  return TRUE;
}

static void
check_shrinks_while_loading (gconstpointer container)
{
  g_autoptr (GError) error = NULL;
  const char *path = save (container);
  g_autoptr (KvsReader) reader = kvs_reader_open (path, &(KvsOpenOptions){ 0 }, NULL, &error);
  g_assert_no_error (error);
  g_assert_no_errno (truncate (path, 20000));
  if (kvs_reader_scan (reader, ignore_batch, NULL, NULL, &error))
    g_assert_true (kvs_notes_have_damage (kvs_reader_get_recording (reader)->notes));
  else
    g_assert_nonnull (error);
}

static void
add_cases (const char *kind, GTestDataFunc func)
{
  for (gsize i = 0; i < G_N_ELEMENTS (containers); i++)
    {
      g_autofree char *path = g_build_filename ("/open-file", kind, containers[i].name, NULL);
      g_test_add_data_func (path, &containers[i], func);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  add_cases ("shrinks-after-loading", check_shrinks_after_loading);
  add_cases ("shrinks-while-loading", check_shrinks_while_loading);
  add_cases ("replaced", check_replaced);
  return g_test_run ();
}
