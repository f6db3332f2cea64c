/* Rows, times and selections, against sorting and filtering all events. */
#include "analyses/events/select.h"
#include "load.h"
#include "support/support.h"

#include <unistd.h>

#define N_THREADS 7
#define FIRST_TID 500

typedef struct
{
  const char *name;
  guint n_cpus;
  guint n_events;
  guint max_step;   /* between events; 1 gives many equal times */
  guint max_jitter; /* by which times stray, and so step backwards */
  const KvsSynthDat *dat;
  const KvsSynthPerf *perf;
} Shape;

typedef struct
{
  gint64 time;
  guint32 serial; /* in the order of writing, and stored in the event */
  gint32 cpu;
  gint32 tid;
} Event;

static const Shape shapes[] = {
  { "one-cpu", 1, 60000, 100, 0, &(const KvsSynthDat){ .version = 6 } },
  { "zstd", 4, 200000, 100, 0, &(const KvsSynthDat){ .compression = "zstd" } },
  { "256-cpus", 256, 150000, 20, 0, &(const KvsSynthDat){ 0 } },
  { "equal-times", 5, 150000, 1, 0, &(const KvsSynthDat){ 0 } },
  { "one-time", 3, 60000, 0, 0, &(const KvsSynthDat){ 0 } },
  { "backward-steps", 3, 100000, 100, 50000, &(const KvsSynthDat){ .absolute_stamps = TRUE } },
  { "perf-rounds", 16, 120000, 100, 0, NULL, &(const KvsSynthPerf){ .round_length = 30000 } },
  { "perf-shuffled", 4, 60000, 1, 1000000, NULL, &(const KvsSynthPerf){ .compressed = 1 } },
};

static guint32
get_serial (const KvsRecord *record)
{
  guint32 serial;

  memcpy (&serial, record->data + 8, sizeof serial);
  return GUINT32_FROM_LE (serial);
}

static const char *
write_shape (const Shape *shape, GRand *rand, GArray *written)
{
  g_autoptr (KvsSynth) synth = kvs_synth_new (NULL);
  const KvsSynthFormat *formats[] = {
    kvs_synth_declare (synth, "test:even", "u32 serial", "\"number %u.\", REC->serial"),
    kvs_synth_declare (synth, "test:odd", "u32 serial", "\"number %u.\", REC->serial"),
  };
  gint64 now = 1000000;

  for (guint32 serial = 0; serial < shape->n_events; serial++)
    {
      /* Uneven in time and among CPUs, so that no estimate is right by luck. */
      guint n_busy = serial / 5000 % 3 == 0 ? (shape->n_cpus + 1) / 2 : shape->n_cpus;
      Event event = { 0, serial, g_rand_int_range (rand, 0, (gint32) n_busy),
                      FIRST_TID + g_rand_int_range (rand, 0, N_THREADS) };

      now += g_rand_int_range (rand, 0, (gint32) shape->max_step + 1) *
             (serial % 9973 == 0 ? 100000 : 1);
      event.time = now + g_rand_int_range (rand, 0, (gint32) shape->max_jitter + 1);
      if (serial % 20011 == 20000)
        kvs_synth_lose (synth, event.cpu, 3);
      kvs_synth_emit_values (synth, event.time, event.cpu, event.tid, formats[serial % 2],
                             KVS_SYNTH_VALUES (serial));
      g_array_append_val (written, event);
    }
  return shape->dat ? kvs_synth_save_dat (synth, shape->name, shape->dat)
                    : kvs_synth_save_perf (synth, shape->name, shape->perf);
}

static int
compare_events (gconstpointer a, gconstpointer b)
{
  const Event *first = a, *second = b;

  return (first->time > second->time) - (first->time < second->time);
}

/* The values are the writer's. The reader gives only the file order, which settles ties. */
static GArray *
sort_all (const KvsTrace *trace, const GArray *written)
{
  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  GArray *events = g_array_new (FALSE, FALSE, sizeof (Event));
  guint n_segments;

  kvs_reader_get_segments (kvs_trace_get_reader (trace), &n_segments);
  g_assert_cmpuint (n_segments, >, 1);
  for (guint segment = 0; segment < n_segments; segment++)
    {
      g_assert_true (kvs_reader_read_segment (kvs_trace_get_reader (trace), segment, batch, NULL));
      for (guint i = 0; i < batch->n_records; i++)
        if (kvs_record_is_event (&batch->records[i]))
          g_array_append_val (events,
                              g_array_index (written, Event, get_serial (&batch->records[i])));
    }
  g_assert_cmpuint (events->len, ==, written->len);
  g_array_sort (events, compare_events);
  return events;
}

static void
check_page (KvsEventList *list, const GArray *expected, guint first, guint n_rows)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KvsEventPage) page = kvs_event_list_read (list, first, n_rows, NULL, &error);

  g_assert_no_error (error);
  g_assert_cmpuint (page->n_records, ==, MIN (n_rows, expected->len - MIN (first, expected->len)));
  for (guint i = 0; i < page->n_records; i++)
    {
      const Event *event = &g_array_index (expected, Event, first + i);

      g_assert_cmpuint (get_serial (&page->records[i]), ==, event->serial);
      g_assert_cmpint (page->records[i].time, ==, event->time);
      g_assert_cmpint (page->records[i].cpu, ==, event->cpu);
    }
}

static void
check_time (KvsEventList *list, const GArray *expected, gint64 time)
{
  guint64 row, n_before = 0;

  while (n_before < expected->len && g_array_index (expected, Event, n_before).time < time)
    n_before++;
  g_assert_true (kvs_event_list_find_time (list, time, &row, NULL, NULL));
  g_assert_cmpuint (row, ==, n_before);
}

static gint64
pick_time (const GArray *events, GRand *rand)
{
  return g_array_index (events, Event, g_rand_int_range (rand, 0, (gint32) events->len)).time +
         g_rand_int_range (rand, -1, 2);
}

static void
check_list (KvsEventList *list, const GArray *expected, GRand *rand, guint n_probes)
{
  g_assert_cmpuint (kvs_event_list_get_n_rows (list), ==, expected->len);
  for (guint i = 0; expected->len > 0 && i < n_probes; i++)
    {
      check_page (list, expected, g_rand_int_range (rand, 0, (gint32) expected->len),
                  g_rand_int_range (rand, 1, 1 << g_rand_int_range (rand, 1, 14)));
      check_time (list, expected, pick_time (expected, rand));
    }
  check_page (list, expected, 0, expected->len + 5);
  check_page (list, expected, MAX (expected->len, 1) - 1, 10);
  check_page (list, expected, expected->len + 1, 10);
  check_time (list, expected, G_MININT64);
  check_time (list, expected, G_MAXINT64);
}

/* Each bit of @conditions turns one on. */
static void
check_selection (KvsTrace *trace, KvsPrinter *printer, const GArray *all, GRand *rand,
                 guint conditions)
{
  g_autoptr (KvsEventFilter) filter = kvs_event_filter_new (kvs_query_new (trace), NULL);
  g_autoptr (GArray) expected = g_array_new (FALSE, FALSE, sizeof (Event));
  g_autoptr (KvsEventList) list = NULL;
  g_autoptr (GError) error = NULL;
  gint64 one_time = pick_time (all, rand), other_time = pick_time (all, rand);
  KvsQuery *query = filter->query;

  if (conditions & 1)
    {
      query->from = MIN (one_time, other_time);
      query->to = MAX (one_time, other_time);
    }
  if (conditions & 2)
    kvs_query_list_add (&query->tids, FIRST_TID + 2);
  if (conditions & 4)
    kvs_query_list_add (&query->cpus, 0);
  if (conditions & 8)
    filter->names = g_strsplit ("test:o*", ",", -1);
  if (conditions & 16)
    filter->search = g_strdup ("77.");

  for (guint i = 0; i < all->len; i++)
    {
      const Event *event = &g_array_index (all, Event, i);

      if (event->time >= query->from && event->time < query->to &&
          (!query->tids || event->tid == FIRST_TID + 2) && (!query->cpus || event->cpu == 0) &&
          (!filter->names || event->serial % 2) && (!filter->search || event->serial % 100 == 77))
        g_array_append_val (expected, *event);
    }
  list = kvs_events_select (filter, printer, NULL, &error);
  g_assert_no_error (error);
  check_list (list, expected, rand, 5);
}

static void
test_shape (gconstpointer data)
{
  static const guint conditions[] = { 1, 1, 2, 4, 8, 16, 1 | 2, 31 };
  g_autoptr (GRand) rand = g_rand_new_with_seed (6);
  g_autoptr (GArray) written = g_array_new (FALSE, FALSE, sizeof (Event));
  g_autoptr (KvsTrace) trace = load_trace (write_shape (data, rand, written));
  g_autoptr (KvsWorkspace) workspace = kvs_workspace_new (trace);
  g_autoptr (GArray) all = sort_all (trace, written);
  g_autoptr (KvsPrinter) printer = kvs_printer_new (workspace, NULL);

  /* A new list has nothing cached, and must estimate. */
  for (guint i = 0; i < 6; i++)
    {
      g_autoptr (KvsEventList) list = kvs_event_list_new (workspace);

      check_list (list, all, rand, i == 0 ? 60 : 2);
    }
  for (gsize i = 0; i < G_N_ELEMENTS (conditions); i++)
    check_selection (trace, printer, all, rand, conditions[i]);
}

static void
test_cancel (void)
{
  g_autoptr (KvsTrace) trace = load_trace (kvs_test_data ("x86/known.trace.dat"));
  g_autoptr (KvsWorkspace) workspace = kvs_workspace_new (trace);
  g_autoptr (KvsPrinter) printer = kvs_printer_new (workspace, NULL);
  g_autoptr (KvsEventFilter) filter = kvs_event_filter_new (kvs_query_new (trace), NULL);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (KvsJob) job = kvs_job_new (cancellable);
  g_autoptr (GError) error = NULL;

  filter->search = g_strdup ("rip");
  g_cancellable_cancel (cancellable);
  g_assert_null (kvs_events_select (filter, printer, job, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void
test_shrunk_file (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (7);
  g_autoptr (GArray) written = g_array_new (FALSE, FALSE, sizeof (Event));
  const char *path = write_shape (&shapes[0], rand, written);
  g_autoptr (KvsTrace) trace = load_trace (path);
  g_autoptr (KvsWorkspace) workspace = kvs_workspace_new (trace);
  g_autoptr (KvsEventList) list = kvs_event_list_new (workspace);
  g_autoptr (GError) error = NULL;

  g_assert_cmpint (truncate (path, 20000), ==, 0);
  g_assert_null (kvs_event_list_read (list, written->len - 10, 10, NULL, &error));
  kvs_assert_contains (error->message, "changed");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (shapes); i++)
    {
      g_autofree char *path = g_strconcat ("/events/list/", shapes[i].name, NULL);

      g_test_add_data_func (path, &shapes[i], test_shape);
    }
  g_test_add_func ("/events/list/cancel", test_cancel);
  g_test_add_func ("/events/list/shrunk-file", test_shrunk_file);
  return g_test_run ();
}
