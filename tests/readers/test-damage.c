/* A damaged file gives what is intact and status 3, or status 1. It never gives wrong exits in
 * silence. */
#include "common.h"

#define N_CUTS 14
#define N_BLOCKS 24

typedef struct
{
  const char *name;
  const KvsSynthDat *dat;
  const KvsSynthPerf *perf;
  const char *compressor;
  gboolean needs_its_end; /* nothing can be read without it */
} Container;

static const Container containers[] = {
  { "v6", &(const KvsSynthDat){ .version = 6 } },
  { "v7", &(const KvsSynthDat){ .version = 7 } },
  { "zstd", &(const KvsSynthDat){ .compression = "zstd" } },
  { "zlib", &(const KvsSynthDat){ .compression = "zlib" } },
  { "v6.gz", &(const KvsSynthDat){ .version = 6 }, .compressor = "gzip" },
  { "perf", .perf = &(const KvsSynthPerf){ .round_length = 500 }, .needs_its_end = TRUE },
  { "perf-pipe", .perf = &(const KvsSynthPerf){ .pipe = TRUE } },
  { "perf-pipe-compressed", .perf = &(const KvsSynthPerf){ .pipe = TRUE, .compressed = 2 } },
  { "perf-pipe.xz", .perf = &(const KvsSynthPerf){ .pipe = TRUE }, .compressor = "xz" },
};

typedef struct
{
  GByteArray *bytes;
  GStrv rows;
  GHashTable *true_exits;
} Original;

static void
set_up (Original *original, gconstpointer data)
{
  const Container *container = data;
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_autofree char *rows = kvs_emit_traffic (s, FALSE);
  const char *path = container->dat ? kvs_synth_save_dat (s, "intact", container->dat)
                                    : kvs_synth_save_perf (s, "intact", container->perf);
  if (container->compressor)
    path = kvs_compress (container->compressor, path, "packed");
  original->bytes = g_bytes_unref_to_array (kvs_test_read (path));
  original->rows = g_strsplit (rows, " ", -1);
  original->true_exits = g_hash_table_new (g_str_hash, g_str_equal);
  for (GStrv row = original->rows; *row; row++)
    g_hash_table_add (original->true_exits, *row);
}

static void
tear_down (Original *original, gconstpointer data)
{
  g_hash_table_unref (original->true_exits);
  g_strfreev (original->rows);
  g_byte_array_unref (original->bytes);
}

typedef struct
{
  int status;
  guint n_true, n_false;
} Outcome;

static Outcome
read_damaged (const Original *original, const guint8 *data, gsize size, const char *command)
{
  g_autoptr (KvsRun) run = kvs_ask (kvs_test_write ("damaged.bin", data, size), command);
  Outcome outcome = { run->status };
  g_test_message ("status %d: %s", run->status, run->err);
  g_assert_true (run->status == 0 || run->status == 1 || run->status == 3);
  kvs_assert_lacks (run->err, "Sanitizer");
  if (run->status != 0)
    kvs_assert_contains (run->err, "damaged.bin");
  if (run->status == 1)
    return outcome;

  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);
  for (guint i = 0; i < kvs_csv_n_rows (csv); i++)
    if (*kvs_csv_at (csv, i, "duration_ns"))
      {
        g_autofree char *row = kvs_csv_join (csv, i, KVS_EXIT_COLUMNS);
        gboolean is_true = g_hash_table_contains (original->true_exits, row);
        outcome.n_true += is_true;
        outcome.n_false += !is_true;
      }
  if (run->status == 0)
    {
      g_assert_cmpuint (outcome.n_true, ==, KVS_TRAFFIC_EXITS);
      g_assert_cmpuint (outcome.n_false, ==, 0);
    }
  return outcome;
}

static void
check_truncated (Original *original, gconstpointer data)
{
  const Container *container = data;
  gsize size = original->bytes->len;
  const gsize odd_cuts[] = { 1, 9, 17, 100, 500, 1500, size - 200, size - 30, size - 1 };
  for (gsize i = 0; i < N_CUTS + G_N_ELEMENTS (odd_cuts); i++)
    {
      gsize kept = i < N_CUTS ? (size * (i + 1) / (N_CUTS + 1)) | 1 : odd_cuts[i - N_CUTS];
      g_test_message ("%zu of %zu bytes", kept, size);
      Outcome outcome = read_damaged (original, original->bytes->data, kept, "exits --format=csv");
      g_assert_cmpuint (outcome.n_false, ==, 0);
      if (kept > size / 2 && !container->needs_its_end)
        g_assert_cmpuint (outcome.n_true, >, KVS_TRAFFIC_EXITS / 4);
    }
}

static void
overwrite (guint8 *block, gsize size, guint kind, GRand *random)
{
  for (gsize i = 0; i < size; i++)
    block[i] = kind == 0 ? 0 : kind == 1 ? 0xff : g_rand_int (random);
}

static void
check_overwritten (Original *original, gconstpointer data)
{
  const Container *container = data;
  g_autoptr (GRand) random = g_rand_new_with_seed (2);
  gsize size = original->bytes->len;
  for (guint i = 0; i < N_BLOCKS; i++)
    {
      /* Disks fail by sectors and pages. One block in four is in the headers. */
      gsize block = i / 3 % 2 ? 4096 : 512;
      gsize offset = i % 4 ? g_rand_int_range (random, 0, size / block) * block : 512 * (i / 4);
      g_autofree guint8 *copy = g_memdup2 (original->bytes->data, size);
      overwrite (copy + offset, block, i % 3, random);
      g_test_message ("%zu bytes of kind %u at %zu of %zu", block, i % 3, offset, size);
      Outcome outcome = read_damaged (original, copy, size, "exits --format=csv");
      /* The record that reaches into the block may keep a sound header. */
      g_assert_cmpuint (outcome.n_false, <=, 1);
      gboolean is_one_stream =
          container->compressor || (container->perf && container->perf->compressed);
      if (offset > size / 4 && offset < size * 3 / 4 && !is_one_stream)
        g_assert_cmpuint (outcome.n_true, >, KVS_TRAFFIC_EXITS * 3 / 4);
    }
}

/* libtracecmd crashes on such files, which must not take its caller down. */
static void
check_library_on_truncated (Original *original, gconstpointer data)
{
  for (guint i = 1; i < 8; i++)
    {
      gsize kept = original->bytes->len * i * i / 64;
      Outcome outcome = read_damaged (original, original->bytes->data, kept,
                                      "exits --format=csv --reader=libtracecmd");
      g_assert_cmpint (outcome.status, !=, 0);
    }
}

static void
test_how_much_is_missing (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_free (kvs_emit_traffic (s, FALSE));
  g_autoptr (GBytes) bytes =
      kvs_test_read (kvs_synth_save_dat (s, "v6.dat", &(KvsSynthDat){ .version = 6 }));
  const char *path =
      kvs_test_write ("cut", g_bytes_get_data (bytes, NULL), g_bytes_get_size (bytes) - 40960);
  static const char *const commands[] = { "report", "info", "vcpus", "exits" };
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    {
      g_autoptr (KvsRun) run = kvs_ask (path, commands[i]);
      g_autofree char *said = g_strconcat (run->out, run->err, NULL);
      kvs_assert_status (run, 3);
      g_assert_true (g_regex_match_simple ("40,?960|40(\\.0)?\\W+KiB|41(\\.0)?\\W+kB", said, 0, 0));
    }
}

static void
test_missing_thread_file (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_free (kvs_emit_traffic (s, FALSE));
  const char *path = kvs_synth_save_perf (s, "folder", &(KvsSynthPerf){ .n_thread_files = 4 });
  kvs_test_remove_tree (kvs_test_scratch ("folder/data.1"));
  g_autoptr (KvsRun) run = kvs_ask (path, "vcpus --format=csv --sort=tid");
  kvs_assert_status (run, 3);
  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);
  kvs_assert_rows (csv, "tid", "101 201");
}

static void
check_format_damage (const char *path, const char *from, const char *to)
{
  g_test_message ("%s: \"%s\" for \"%s\"", path, to, from);
  g_autoptr (KvsRun) run = kvs_ask (kvs_patched (path, from, to), "report --format=csv");
  kvs_assert_lacks (run->err, "Sanitizer");
  if (run->status == 1 || run->status == 3)
    {
      kvs_assert_contains (run->err, "patched");
      return;
    }
  kvs_assert_status (run, 0);
  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);
  kvs_assert_rows (csv, "name,samples,total_ns", "CPUID,1,300 HLT,1,700");
}

static void
test_event_format (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  static const char *const changes[][2] = {
    { "ID: 300", "ID: 30x" },
    { "ID: 301", "ID: 300" },
    { "format:", "for\0at:" },
    { "exit_reason;\toffset:8;", "exit_reason;\toffset:-8" },
    { "exit_reason;\toffset:8;\tsize:4", "exit_reason;\toffset:8;\tsize:0" },
    { "exit_reason;\toffset:8;\tsize:4", "exit_reason;\toffset:8;\tsize:7" },
    { "isa;\toffset:24", "isa;\toffset:99" },
    { "field:u32 isa;", "field:u32 isa[" },
    { "(REC->isa == 1) ?", "(REC->isa == 1) :" },
    { "{ 10, \"CPUID\" }", "{ 10, \"CPUID\" {" },
    { "0x040 + 14", "0x040 / 00" },
    { "0x040 + 14", "0x040 % 00" },
    { "__print_symbolic(REC", "__print_symbolic((((" },
  };
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_HLT, 700);
  const char *dat = kvs_synth_save_dat (s, "trace.dat", NULL);
  const char *perf = kvs_synth_save_perf (s, "perf.data", NULL);
  for (gsize i = 0; i < G_N_ELEMENTS (changes); i++)
    {
      check_format_damage (dat, changes[i][0], changes[i][1]);
      check_format_damage (perf, changes[i][0], changes[i][1]);
    }
}

static void
test_unused_format (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_declare (s, "other:broken", "u32 a",
                     "\"%s\", __print_symbolic(REC->a, { 1 / 0, \"x\" }, { ((( ");
  kvs_synth_emit (s, 500, 0, A, "broken", NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  expect (s, "report", "name,total_ns", "CPUID,300");
}

static void
add_case (const char *kind, const Container *container, void (*func) (Original *, gconstpointer))
{
  g_autofree char *path = g_build_filename ("/damage", kind, container->name, NULL);
  g_test_add (path, Original, container, set_up, func, tear_down);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/damage/how-much-is-missing", test_how_much_is_missing);
  g_test_add_func ("/damage/missing-thread-file", test_missing_thread_file);
  g_test_add_func ("/damage/event-format", test_event_format);
  g_test_add_func ("/damage/unused-format", test_unused_format);
  for (const Container *c = containers; c < containers + G_N_ELEMENTS (containers); c++)
    {
      add_case ("truncated", c, check_truncated);
      add_case ("overwritten", c, check_overwritten);
      if (c->dat && !c->compressor)
        add_case ("libtracecmd", c, check_library_on_truncated);
    }
  return g_test_run ();
}
