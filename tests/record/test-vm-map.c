/* The VM map's text, and its place in a trace.dat. */
#include "input/reader.h"
#include "input/tracedat/vm-map.h"
#include "record/add-option.h"
#include "support/support.h"

#define HEADER "kvmscope-vm-map\t1\n"
/* The VMs of tests/data/x86/known.trace.dat. */
#define KNOWN_MAP                                                                                  \
  HEADER "process\t121\talpha\nprocess\t122\tbeta\nthread\t133\t121\t\nthread\t135\t121\t\n"       \
         "thread\t134\t122\t\nthread\t136\t122\t\nthread\t137\t122\t\n"

static KvsRecording *
parse (const char *text)
{
  KvsRecording *recording = kvs_recording_new ("trace.dat");
  /* With no NUL behind it, so that reading too far shows. */
  g_autofree guint8 *data = g_memdup2 (text, strlen (text));

  kvs_vm_map_parse (recording, data, strlen (text));
  return recording;
}

static void
test_round_trip (void)
{
  static const char name[] = "tab\t line\n 100% <b> \xff ü";
  g_autoptr (KvsRecording) written = kvs_recording_new ("trace.dat");
  g_autoptr (KvsRecording) read = kvs_recording_new ("trace.dat");
  g_autoptr (GBytes) map = NULL;

  kvs_recording_set_process_name (written, 10, name);
  kvs_recording_set_task (written, 11, 10, name);
  kvs_recording_set_task (written, 12, KVS_UNKNOWN, "of no known process");
  map = kvs_vm_map_format (written);
  kvs_vm_map_parse (read, g_bytes_get_data (map, NULL), g_bytes_get_size (map));

  g_assert_cmpuint (read->notes->len, ==, 0);
  g_assert_cmpstr (kvs_recording_get_process_name (read, 10), ==, name);
  g_assert_cmpstr (kvs_recording_get_task (read, 11)->name, ==, name);
  g_assert_cmpint (kvs_recording_get_task (read, 11)->pid, ==, 10);
  g_assert_null (kvs_recording_get_task (read, 12));
}

static void
test_later_releases (void)
{
  g_autoptr (KvsRecording) extended =
      parse ("kvmscope-vm-map\t1\tmore\nuuid\t10\tx\n\nthread\t11\t10\ta%20b\tmore\n");
  g_autoptr (KvsRecording) changed = parse ("kvmscope-vm-map\t2\nthread\t11\t10\t\n");

  g_assert_cmpuint (extended->notes->len, ==, 0);
  g_assert_cmpstr (kvs_recording_get_task (extended, 11)->name, ==, "a b");
  g_assert_null (kvs_recording_get_task (changed, 11));
  kvs_assert_contains (((KvsNote *) changed->notes->pdata[0])->text, "A later kvmscope");
}

static void
test_foreign (void)
{
  static const char *const texts[] = { "", "\n", "something else\nthread\t11\t10\t\n" };

  for (gsize i = 0; i < G_N_ELEMENTS (texts); i++)
    {
      g_autoptr (KvsRecording) recording = parse (texts[i]);

      g_assert_cmpuint (recording->notes->len + g_hash_table_size (recording->tasks), ==, 0);
    }
}

static void
test_damage (void)
{
  g_autoptr (KvsRecording) recording =
      parse (HEADER "thread\t11\t10\t\nthread\t-1\t10\t\nthread\t12\t99999999999\t\n"
                    "thread\t13\nprocess\t10\t%zz\nprocess\t10\t%00\nthread\t14\t10\tcut sho");

  g_assert_cmpuint (g_hash_table_size (recording->tasks), ==, 1);
  g_assert_true (kvs_notes_have_damage (recording->notes));
  kvs_assert_contains (((KvsNote *) recording->notes->pdata[0])->text, "6 lines");
}

static gboolean
add_map (const char *path, const char *text, GError **error)
{
  g_autoptr (GBytes) map = g_bytes_new_static (text, strlen (text));

  return kvs_tracedat_add_option (path, KVS_OPTION_VM_MAP, map, error);
}

static void
test_real_file (void)
{
  g_autoptr (GBytes) original = kvs_test_read (kvs_test_data ("x86/known.trace.dat"));
  const char *path =
      kvs_test_write ("mapped.dat", g_bytes_get_data (original, NULL), g_bytes_get_size (original));
  g_autoptr (KvsRun) before = kvs_run ("trace-cmd", "report", "-N", "-i", path);
  g_autoptr (KvsRun) after = NULL;

  g_assert_true (add_map (path, KNOWN_MAP, NULL));
  after = kvs_run ("trace-cmd", "report", "-N", "-i", path);
  kvs_assert_status (after, 0);
  kvs_assert_contains (after->out, "kvm_exit");
  g_assert_cmpstr (after->out, ==, before->out);
  g_assert_cmpstr (after->err, ==, before->err);

  for (guint i = 0; i < 2; i++)
    {
      g_autoptr (KvsCsv) ports = kvs_cli_csv ("report", path, "--event=ioport", "--pid=121",
                                              i ? "--reader=libtracecmd" : "--reader=direct");

      g_assert_cmpint (kvs_csv_int (ports, "0x3f8:POUT", "samples"), ==, 30 + 31);
    }
}

/* Written by the first release in the emulated host; never replace it. */
static void
test_first_release (void)
{
  g_autoptr (KvsCsv) vms = kvs_cli_csv ("report", kvs_test_source ("tests/record/map-1.trace.dat"),
                                        "--event=ioport", "--by=vm");

  g_assert_cmpuint (kvs_csv_n_rows (vms), ==, 2);
  g_assert_cmpstr (kvs_csv_at (vms, 0, "label"), ==, "alpha");
  g_assert_cmpint (kvs_csv_int_at (vms, 0, "samples"), ==, 300 + 301);
}

/* Written in the emulated host, of a VM that came and went; never replace it. */
static void
test_stored_tsc_offsets (void)
{
  g_autoptr (KvsReader) reader = kvs_reader_open (
      kvs_test_source ("tests/record/map-1-tsc.trace.dat"), &(KvsOpenOptions){ 0 }, NULL, NULL);
  const GArray *offsets = kvs_reader_get_recording (reader)->tsc_offsets;

  g_assert_cmpuint (offsets->len, ==, 2);
  for (guint vcpu = 0; vcpu < offsets->len; vcpu++)
    {
      const KvsTscOffset *tsc = &g_array_index (offsets, KvsTscOffset, vcpu);

      g_assert_cmpint (tsc->pid, ==, 120);
      g_assert_cmpint (tsc->vcpu, ==, vcpu);
      g_assert_cmpint (tsc->offset, ==, -46343439893);
      g_assert_cmpuint (tsc->ratio, ==, G_GUINT64_CONSTANT (1) << tsc->fraction_bits);
    }
}

static const char *
write_trace (gboolean big_endian, guint version)
{
  g_autoptr (KvsSynth) synth = kvs_synth_new (&(KvsSynthMachine){ .big_endian = big_endian });

  kvs_synth_span (synth, 1000, 0, 133, KVS_VMX_IO, 500);
  return kvs_synth_save_dat (synth, "written.dat", &(KvsSynthDat){ .version = version });
}

static void
test_byte_orders (void)
{
  for (gboolean big_endian = FALSE; big_endian <= TRUE; big_endian++)
    {
      const char *path = write_trace (big_endian, 7);
      g_autoptr (KvsReader) reader = NULL;

      g_assert_true (add_map (path, KNOWN_MAP, NULL));
      reader = kvs_reader_open (path, &(KvsOpenOptions){ 0 }, NULL, NULL);
      g_assert_nonnull (reader);
      g_assert_cmpstr (kvs_recording_get_process_name (kvs_reader_get_recording (reader), 122), ==,
                       "beta");
    }
}

static void
assert_refused (const char *path)
{
  g_autoptr (GBytes) before = kvs_test_read (path);
  g_autoptr (GBytes) after = NULL;
  g_autoptr (GError) error = NULL;

  g_assert_false (add_map (path, KNOWN_MAP, &error));
  kvs_assert_contains (error->message, "version 7");
  after = kvs_test_read (path);
  g_assert_true (g_bytes_equal (before, after));
}

static void
test_unfit_files (void)
{
  g_autoptr (GBytes) whole = kvs_test_read (kvs_test_data ("x86/known.trace.dat"));

  assert_refused (write_trace (FALSE, 6));
  for (gsize size = 0; size < g_bytes_get_size (whole); size = size * 2 + 1)
    assert_refused (kvs_test_write ("cut.dat", g_bytes_get_data (whole, NULL), size));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/vm-map/round-trip", test_round_trip);
  g_test_add_func ("/vm-map/later-releases", test_later_releases);
  g_test_add_func ("/vm-map/foreign", test_foreign);
  g_test_add_func ("/vm-map/damage", test_damage);
  g_test_add_func ("/vm-map/real-file", test_real_file);
  g_test_add_func ("/vm-map/first-release", test_first_release);
  g_test_add_func ("/vm-map/stored-tsc-offsets", test_stored_tsc_offsets);
  g_test_add_func ("/vm-map/byte-orders", test_byte_orders);
  g_test_add_func ("/vm-map/unfit-files", test_unfit_files);
  return g_test_run ();
}
