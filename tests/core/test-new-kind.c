/* A kind of track that the product does not know gets all that the built-in ones have. Its spans
 * overlap, and fill several chunks. */

#include "model/trace-builder.h"
#include "model/track-builder.h"
#include "output/perfetto.h"
#include "output/table-writer.h"
#include "output/tables.h"
#include "query/spans.h"
#include "support/support.h"

#define N_REQUESTS 40000
#define INTERVAL 100
#define READ_TIME 250
#define WRITE_TIME 1000
#define SLOW_WRITE 20001
#define SLOW_TIME 1000000

/* Disk requests begin at a steady rate, reads and writes in turn. One write is slow. */
static KvsQuery *
ask_about_requests (void)
{
  static const KvsKind kind = {
    .name = "request",
    .flags = KVS_KIND_IS_REPORT | KVS_KIND_IS_LANE | KVS_KIND_OVERLAPS,
    .usual_grouping = KVS_BY_DETAIL,
  };
  static const char *const names[] = { "read", "write" };
  const char *path = kvs_test_data ("no-kvm/empty.trace.dat");
  g_autoptr (KvsTraceFile) file =
      kvs_trace_file_new (path, kvs_reader_open (path, &(KvsOpenOptions){ 0 }, NULL, NULL));
  g_autoptr (KvsTrace) trace = kvs_trace_new (file);
  g_autoptr (KvsTrackBuilder) builder = kvs_track_builder_new (kind.flags);
  const guint number = kvs_trace_add_kind (trace, &kind);
  const guint owner = kvs_trace_add_owner (
      trace, &(KvsOwner){ .type = KVS_OWNER_VCPU, .pid = 1, .tid = 2, .cpu = KVS_UNKNOWN });
  KvsQuery *query;

  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    kvs_trace_add_class (trace, (KvsClass){ .detail = kvs_trace_add_term (
                                                trace, (KvsKey){ .value = i, .kind = KVS_KEY_PAIR },
                                                (KvsDescription){ .name = g_strdup (names[i]) }) });
  for (gint64 i = 0; i < N_REQUESTS; i++)
    {
      const gint64 duration = i == SLOW_WRITE ? SLOW_TIME : i % 2 ? WRITE_TIME : READ_TIME;

      g_assert_true (kvs_track_builder_append (
          builder,
          (KvsSpan){ .start = i * INTERVAL, .end = i * INTERVAL + duration, .class_id = i % 2 }));
    }
  g_assert_true (kvs_track_builder_seal (builder, NULL));
  kvs_trace_take_track (trace, owner, number, kvs_track_builder_finish (builder));
  kvs_trace_seal (trace);
  query = kvs_query_new (trace);
  query->kind = number;
  return query;
}

static char *
steal_text (GOutputStream *stream)
{
  g_assert_true (g_output_stream_write_all (stream, "", 1, NULL, NULL, NULL));
  g_assert_true (g_output_stream_close (stream, NULL, NULL));
  return g_memory_output_stream_steal_data (G_MEMORY_OUTPUT_STREAM (stream));
}

/* Takes @table. */
static KvsCsv *
export_csv (KvsTable *table)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autofree char *text = NULL;

  g_assert_true (kvs_table_write (table, KVS_OUTPUT_CSV, stream, NULL, NULL));
  kvs_table_unref (table);
  text = steal_text (stream);
  return kvs_csv_parse (text);
}

static void
test_statistics (void)
{
  g_autoptr (KvsQuery) query = ask_about_requests ();
  g_autoptr (KvsCsv) csv =
      export_csv (kvs_tabulate_statistics (query, NULL, KVS_PERCENTILES_EXACT, NULL, NULL));

  kvs_assert_rows (csv, "name,samples,total_ns,max_ns,p50_ns",
                   "read,20000,5000000,250,250 write,20000,20999000,1000000,1000");
}

static void
test_row_leads_to_its_spans (void)
{
  g_autoptr (KvsQuery) query = ask_about_requests ();
  g_autoptr (KvsTable) table =
      kvs_tabulate_statistics (query, NULL, KVS_PERCENTILES_PENDING, NULL, NULL);
  const KvsLink *writes = kvs_table_get_row_data (table, 1);
  g_autoptr (KvsCsv) csv = NULL;

  g_assert_cmpuint (writes->longest.index, ==, SLOW_WRITE);
  kvs_query_narrow (query, &writes->key);
  csv = export_csv (kvs_tabulate_slowest (query, 2, NULL, NULL));
  kvs_assert_rows (csv, "name,start_ns,duration_ns", "write,2000100,1000000 write,100,1000");
}

static void
test_histogram (void)
{
  g_autoptr (KvsQuery) query = ask_about_requests ();
  KvsHistogram histogram;

  query->from = (gint64) 10 * INTERVAL;
  g_assert_true (kvs_query_histogram (query, &histogram, NULL, NULL));
  g_assert_cmpuint (kvs_histogram_bin_start (histogram.first_bin), <=, READ_TIME);
  g_assert_cmpuint (histogram.counts[histogram.first_bin], ==, N_REQUESTS / 2 - 5);
  g_assert_cmpuint (kvs_histogram_bin_start (histogram.end_bin), >, SLOW_TIME);
  g_assert_cmpuint (histogram.counts[histogram.end_bin - 1], ==, 1);
}

/* Thousands of later spans have ended while the slow one goes on. */
static void
test_overlap (void)
{
  g_autoptr (KvsQuery) query = ask_about_requests ();
  const KvsTrack *track = kvs_trace_get_track (query->trace, 0, query->kind);
  const gint64 slow_end = (gint64) SLOW_WRITE * INTERVAL + SLOW_TIME;
  guint32 index;

  g_assert_true (kvs_track_find_span_at (track, slow_end - 1, &index));
  g_assert_cmpuint (index, ==, SLOW_WRITE);
  g_assert_cmpuint (kvs_track_search_end (track, slow_end + 1), ==,
                    (slow_end - WRITE_TIME) / INTERVAL + 2);
}

static void
test_perfetto (void)
{
  g_autoptr (KvsQuery) query = ask_about_requests ();
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  g_autofree char *text = NULL;

  query->min_duration = SLOW_TIME;
  g_assert_true (kvs_query_write_trace_events (query, stream, NULL, NULL));
  text = steal_text (stream);
  kvs_assert_contains (text, "\"name\":\"write\",\"cat\":\"request\",\"id\":1,\"ts\":2000.100");
  kvs_assert_contains (text, "\"name\":\"write\",\"cat\":\"request\",\"id\":1,\"ts\":3000.100");
  kvs_assert_lacks (text, "read\"");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/new-kind/statistics", test_statistics);
  g_test_add_func ("/new-kind/row-leads-to-its-spans", test_row_leads_to_its_spans);
  g_test_add_func ("/new-kind/histogram", test_histogram);
  g_test_add_func ("/new-kind/overlap", test_overlap);
  g_test_add_func ("/new-kind/perfetto", test_perfetto);
  return g_test_run ();
}
