#include "fuzz/targets.h"

#include "analyses/c2c/line-details.h"
#include "analyses/c2c/ranking.h"
#include "load/load.h"
#include "output/table-writer.h"
#include "output/tables.h"
#include "query/spans.h"
#include "query/statistics.h"
#include "support/support.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Takes @table, which is NULL where the trace cannot answer. */
static void
check_table (KvsTable *table)
{
  static const KvsOutputFormat formats[] = { KVS_OUTPUT_TABLE, KVS_OUTPUT_CSV, KVS_OUTPUT_JSON };

  for (gsize i = 0; table && i < G_N_ELEMENTS (formats); i++)
    {
      g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
      GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (stream);
      const char *text;
      gsize size;

      g_assert_true (kvs_table_write (table, formats[i], stream, NULL, NULL));
      text = g_memory_output_stream_get_data (memory);
      size = g_memory_output_stream_get_data_size (memory);
      g_assert_true (size == 0 || g_utf8_validate_len (text, size, NULL));
      g_assert_true (size == 0 || !memchr (text, '\033', size));
    }
  g_clear_pointer (&table, kvs_table_unref);
}

static void
ask_questions (KvsTrace *trace)
{
  static const KvsGrouping by_device = { { KVS_BY_DEVICE, KVS_BY_PC, KVS_BY_VM }, 3 };
  g_autoptr (KvsQuery) query = kvs_query_new (trace);

  if (kvs_query_check (query, NULL))
    {
      check_table (kvs_tabulate_statistics (query, &by_device, KVS_PERCENTILES_EXACT, NULL, NULL));
      check_table (kvs_tabulate_budgets (query, NULL, NULL));
      check_table (kvs_tabulate_slowest (query, 3, NULL, NULL));
      check_table (kvs_tabulate_preemptors (query, NULL, NULL));
    }
  for (query->kind = 0; query->kind < kvs_trace_count_kinds (trace); query->kind++)
    if (kvs_query_check (query, NULL))
      check_table (kvs_tabulate_statistics (query, NULL, KVS_PERCENTILES_PENDING, NULL, NULL));
}

static void
ask_about_memory (KvsTrace *trace)
{
  g_autoptr (KvsMemory) memory = kvs_memory_load (trace, 0, NULL, NULL);
  g_autoptr (KvsSymbols) symbols =
      memory ? kvs_symbols_new (trace, &(KvsSymbolOptions){ 0 }, NULL) : NULL;
  g_autoptr (KvsLineQuery) query = symbols ? kvs_line_query_new (memory, symbols) : NULL;
  g_autoptr (KvsRanking) ranking = query ? kvs_ranking_new (query, NULL, NULL) : NULL;
  g_autoptr (KvsLineDetails) line =
      ranking && memory->n_lines ? kvs_line_details_new (query, 0, NULL, NULL) : NULL;

  check_table (ranking ? kvs_table_ref (ranking->lines) : NULL);
  check_table (line ? kvs_table_ref (line->offsets) : NULL);
}

static gboolean
run_trace (GBytes *input)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (KvsTrace) trace = kvs_trace_load_bytes (input, "input", NULL, NULL, &error);

  g_assert_true (!trace != !error);
  if (trace)
    ask_questions (trace);
  if (trace && kvs_memory_is_recorded (trace))
    ask_about_memory (trace);
  return trace != NULL;
}

static gboolean
has_magic (GBytes *input, const char *magic)
{
  return g_bytes_get_size (input) >= strlen (magic) &&
         memcmp (g_bytes_get_data (input, NULL), magic, strlen (magic)) == 0;
}

/* Any other version or compression would start the helper process, which is slow. */
static gboolean
is_for_direct_reader (GBytes *input)
{
  const gsize version_at = 10, compression_at = 18;
  gsize size;
  const char *data = g_bytes_get_data (input, &size);

  return size > compression_at + sizeof "none" &&
         (memcmp (data + version_at, "6", 2) == 0 ||
          (memcmp (data + version_at, "7", 2) == 0 &&
           g_strv_contains (KVS_ARGV ("none", "zlib", "zstd"), data + compression_at)));
}

/* The binary targets keep the fuzzer from straying into the text reader. */
static gboolean
run_dat (GBytes *input)
{
  return has_magic (input, "\027\010Dtracing") && is_for_direct_reader (input) &&
         kvs_fuzz_read_binary (input);
}

static gboolean
run_perf (GBytes *input)
{
  return (has_magic (input, "PERFILE2") || has_magic (input, "2ELIFREP")) &&
         kvs_fuzz_read_binary (input);
}

/* Returns the path of one file that is used again and again, which is faster than making a new one.
 */
static const char *
write_in_place (const void *data, gsize size)
{
  static const char *path;
  static int fd;

  if (!path)
    {
      path = kvs_test_write ("names", "", 0);
      fd = open (path, O_WRONLY | O_CLOEXEC);
    }
  g_assert_cmpint (pwrite (fd, data, size, 0), ==, size);
  g_assert_no_errno (ftruncate (fd, (off_t) size));
  return path;
}

static gboolean
run_names (GBytes *input)
{
  static const KvsKey keys[] = { { 0, KVS_KEY_PORT_IN },
                                 { 0x3f8, KVS_KEY_PORT_OUT },
                                 { 0xfebf8000, KVS_KEY_MMIO_READ },
                                 { G_MAXUINT64, KVS_KEY_MMIO_WRITE } };
  gsize size;
  const void *data = g_bytes_get_data (input, &size);
  const char *path = write_in_place (data, size);
  g_autoptr (KvsNames) ranges = kvs_names_with_ranges (NULL, path, NULL);
  g_autoptr (KvsNames) symbols = kvs_names_with_symbols (ranges, path, NULL);
  char name[] = "detail";

  for (gsize i = 0; i < G_N_ELEMENTS (keys); i++)
    {
      KvsTerm term = { keys[i], { name } };

      g_assert_nonnull (kvs_names_get_device (ranges, &term));
      g_free (kvs_names_get_symbol (symbols, 0, keys[i].value));
      g_free (kvs_names_get_symbol (symbols, 0, 0xffffffff81000000 | keys[i].value));
    }
  return ranges || symbols;
}

const KvsFuzzTarget kvs_fuzz_targets[] = {
  { .name = "trace-dat", .run = run_dat, .add_seeds = kvs_fuzz_add_dat_seeds },
  { .name = "perf-data", .run = run_perf, .add_seeds = kvs_fuzz_add_perf_seeds },
  { .name = "text", .run = kvs_fuzz_read_text, .add_seeds = kvs_fuzz_add_text_seeds },
  { .name = "names", .run = run_names, .add_seeds = kvs_fuzz_add_names_seeds },
  { .name = "load", .run = run_trace, .add_seeds = kvs_fuzz_add_trace_seeds },
  { NULL },
};

GPtrArray *
kvs_fuzz_get_seeds (const KvsFuzzTarget *target)
{
  GPtrArray *seeds = g_ptr_array_new_with_free_func ((GDestroyNotify) g_bytes_unref);

  target->add_seeds (seeds);
  return seeds;
}
