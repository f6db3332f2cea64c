/* Files that cannot be used, and those beyond the limits, are refused with their cause. */
#include "../../src/base/limits.h"
#include "common.h"

#include <string.h>

static void
test_missing (void)
{
  expect_refusal (kvs_test_scratch ("nowhere.dat"), "report", "No such file");
  expect_refusal (kvs_test_scratch ("nowhere.dat"), "report --reader libtracecmd", "No such file");
}

static void
test_empty (void)
{
  const char *path = kvs_test_write ("a.dat", "", 0);
  expect_refusal (path, "report", "empty");
  expect_refusal (path, "info", "empty");
  expect_refusal (kvs_compress ("gzip", path, "a.gz"), "report", "empty");
  g_autoptr (KvsRun) run = kvs_cli ("report", "-");
  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, "empty");
}

static void
test_folder (void)
{
  const char *path = kvs_test_scratch ("some");
  g_assert_no_errno (g_mkdir_with_parents (path, 0755));
  expect_refusal (path, "report", "directory");
}

/* The message says which kinds of file would do. */
static void
test_foreign (void)
{
  static const char zeros[8192];
  const char *prose = kvs_test_write ("notes", "Buy milk.\nCall the bank: kvm is slow.\n", -1);
  expect_refusal (prose, "report", "perf.data");
  expect_refusal (kvs_compress ("xz", prose, "notes.xz"), "report", "perf.data");
  expect_refusal (kvs_test_write ("picture", "\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16), "report",
                  "perf.data");
  expect_refusal (kvs_test_write ("zeros", zeros, sizeof zeros), "info", "perf.data");
  expect_refusal (kvs_test_built ("kvmscope-cli"), "report", "perf.data");
}

static void
test_later_version (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  expect_refusal (kvs_synth_save_dat (s, "a.dat", &(KvsSynthDat){ .version = 99 }), "report", "99");
  expect_refusal (
      kvs_patched (kvs_synth_save_dat (s, "a.dat", &(KvsSynthDat){ .compression = "zstd" }), "zstd",
                   "lzip"),
      "report", "lzip");
}

static void
test_no_kvm_events (void)
{
  expect_refusal (kvs_test_data ("no-kvm/empty.trace.dat"), "report", "trace-cmd record");
  expect_refusal (kvs_test_data ("no-kvm/sched-only.trace.dat"), "vcpus", "trace-cmd record");
  expect_in (kvs_test_data ("no-kvm/empty.trace.dat"), "info", "events,vcpus,exits", "0,0,0");

  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  kvs_synth_cycles (s, 1000, 0, WORKER);
  const char *path = kvs_synth_save_perf (s, "perf.data", NULL);
  expect_refusal (path, "report", "record");
  expect_in (path, "info", "events,vcpus,exits", "1,0,0");
}

static void
test_report_without_its_events (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  expect_refusal (kvs_synth_save_perf (s, "perf.data", NULL), "report --event msr", "kvm_msr");
  kvs_synth_format (s, "kvm_msr");
  expect_in (kvs_synth_save_perf (s, "perf.data", NULL), "report --event msr", "name", "");
}

static void
test_cpu_limit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, KVS_MAX_CPUS - 1, A, KVS_VMX_CPUID, 300);
  expect (s, "exits", "cpu,duration_ns", "8191,300");
  kvs_synth_span (s, 2000, KVS_MAX_CPUS, A, KVS_VMX_CPUID, 300);
  expect_refusal (kvs_synth_save_dat (s, "trace.dat", NULL), "report", "8192");
  expect_refusal (kvs_synth_save_perf (s, "perf.data", NULL), "report", "8192");
}

static void
test_buffer_limit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  for (guint i = 1; i <= KVS_MAX_BUFFERS; i++)
    {
      g_autofree char *name = g_strdup_printf ("instance%u", i);
      if (i == KVS_MAX_BUFFERS)
        expect_in (kvs_synth_save_dat (s, "trace.dat", NULL), "report", "samples", "256");
      kvs_synth_instance (s, name);
      kvs_synth_span (s, 1000 * (i + 1), 0, A, KVS_VMX_CPUID, 300);
    }
  expect_refusal (kvs_synth_save_dat (s, "trace.dat", NULL), "report", "limit");
}

static const char *
save_with_pages (guint page_size)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .page_size = page_size });
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  return kvs_synth_save_dat (s, "trace.dat", NULL);
}

static void
test_page_size_limit (void)
{
  expect_in (save_with_pages (KVS_MAX_PAGE_SIZE), "report", "total_ns", "300");
  expect_refusal (save_with_pages (2 * KVS_MAX_PAGE_SIZE), "report", "page size");
}

/* The only chunk follows its count, on the second page of the file. */
static void
test_chunk_size_limit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  const char *path = kvs_synth_save_dat (s, "trace.dat", &(KvsSynthDat){ .compression = "zstd" });
  g_autoptr (GByteArray) bytes = g_bytes_unref_to_array (kvs_test_read (path));
  guint8 *unpacked_size = bytes->data + 4096 + 8;
  g_assert_cmpmem (unpacked_size, 4, "\0\x10\0\0", 4);
  unpacked_size[3] = 0xf0;
  g_autoptr (KvsRun) run = kvs_ask (kvs_test_write ("huge", bytes->data, bytes->len), "info");
  g_assert_true (run->status == 1 || run->status == 3);
  kvs_assert_contains (run->err, "huge");
}

static void
test_cpu_far_beyond_file (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_span (s, 1000, 1, B, KVS_VMX_HLT, 300);
  const char *path = kvs_synth_save_dat (s, "trace.dat", &(KvsSynthDat){ .version = 6 });
  g_autoptr (GByteArray) bytes = g_bytes_unref_to_array (kvs_test_read (path));
  guint8 *table = memmem (bytes->data, bytes->len, "flyrecord", sizeof "flyrecord");
  g_assert_nonnull (table);
  memset (table + sizeof "flyrecord", 0xff, sizeof (guint64));
  g_autoptr (KvsRun) run =
      kvs_ask (kvs_test_write ("far", bytes->data, bytes->len), "report --format=csv");
  kvs_assert_status (run, 3);
  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);
  kvs_assert_rows (csv, "name", "HLT");
}

static void
test_thread_limit (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  kvs_synth_format (s, "kvm_exit");
  kvs_synth_format (s, "kvm_entry");
  const char *path = kvs_synth_stream_dat (s, "trace.dat", NULL);
  for (int tid = 1; tid <= KVS_MAX_THREADS + 1; tid++)
    kvs_synth_entry (s, tid, 0, tid);
  g_clear_pointer (&s, kvs_synth_free);
  expect_refusal (path, "report", "limit");
}

static void
test_key_limit (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_exit (s, 1, 0, A, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_entry (s, 2, 0, A);
  const KvsSynthFormat *doorbell = kvs_synth_format (s, "kvm_fast_mmio");
  const char *path = kvs_synth_stream_dat (s, "trace.dat", NULL);
  for (guint64 address = 1; address <= KVS_MAX_KEYS + 1; address++)
    {
      kvs_synth_emit_values (s, 10 * address, 0, A, doorbell, &address, 1);
      kvs_synth_entry (s, 10 * address + 5, 0, A);
    }
  g_clear_pointer (&s, kvs_synth_free);
  expect_refusal (path, "report --event mmio", "limit");
}

static void
test_packing_limit (void)
{
  const char *path = kvs_test_scratch ("bomb");
  g_autoptr (KvsRun) run =
      kvs_run ("sh", "-c", "{ printf PERFILE2; head -c 400M /dev/zero; } | zstd -1 >\"$0\"", path);
  kvs_assert_status (run, 0);
  expect_refusal (path, "report", "limit");
}

static void
test_impossible_time (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_span (s, KVS_MAX_TIME + 1000, 1, B, KVS_VMX_HLT, 300);
  const char *const paths[] = { kvs_synth_save_dat (s, "trace.dat", NULL),
                                kvs_synth_save_perf (s, "perf.data", NULL) };
  for (gsize i = 0; i < G_N_ELEMENTS (paths); i++)
    {
      g_autoptr (KvsRun) run = kvs_ask (paths[i], "exits --format=csv");
      kvs_assert_status (run, 3);
      g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);
      kvs_assert_rows (csv, "start_ns,duration_ns", "1000,300");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/bad-input/missing", test_missing);
  g_test_add_func ("/bad-input/empty", test_empty);
  g_test_add_func ("/bad-input/folder", test_folder);
  g_test_add_func ("/bad-input/foreign", test_foreign);
  g_test_add_func ("/bad-input/later-version", test_later_version);
  g_test_add_func ("/bad-input/no-kvm-events", test_no_kvm_events);
  g_test_add_func ("/bad-input/report-without-its-events", test_report_without_its_events);
  g_test_add_func ("/bad-input/cpu-limit", test_cpu_limit);
  g_test_add_func ("/bad-input/buffer-limit", test_buffer_limit);
  g_test_add_func ("/bad-input/page-size-limit", test_page_size_limit);
  g_test_add_func ("/bad-input/chunk-size-limit", test_chunk_size_limit);
  g_test_add_func ("/bad-input/cpu-far-beyond-file", test_cpu_far_beyond_file);
  g_test_add_func ("/bad-input/thread-limit", test_thread_limit);
  g_test_add_func ("/bad-input/key-limit", test_key_limit);
  g_test_add_func ("/bad-input/packing-limit", test_packing_limit);
  g_test_add_func ("/bad-input/impossible-time", test_impossible_time);
  return g_test_run ();
}
