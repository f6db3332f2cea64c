/* Faults that the fuzzers have found, each reduced to its cause. */

#include "input/bytes.h"
#include "input/reader.h"
#include "support/support.h"

static void
test_cursor_stays_overrun (void)
{
  static const guint8 data[2] = { 0 };
  KvsCursor cursor = { .at = data, .left = sizeof data };
  guint32 size = kvs_cursor_u32 (&cursor);

  g_assert_cmpuint (size, ==, 0);
  g_assert_null (kvs_cursor_take (&cursor, size));
  g_assert_true (cursor.overrun);
}

static gboolean
has_kallsyms (const GByteArray *file)
{
  g_autoptr (GBytes) bytes = g_bytes_new (file->data, file->len);
  g_autoptr (KvsReader) reader = kvs_reader_open_bytes (bytes, &(KvsOpenOptions){ 0 }, NULL, NULL);
  g_autoptr (GBytes) kallsyms = NULL;

  g_assert_nonnull (reader);
  kallsyms = kvs_reader_load_section (reader, KVS_SECTION_KALLSYMS);
  return kallsyms != NULL;
}

/* A section of symbols holds a length of 4 bytes and then the text. */
static void
test_section_shorter_than_its_length (void)
{
  static const char first_symbol[] = "ffffffff81000000 T ";
  const KvsSynthDat settings = { .version = 7, .n_symbols = 1 };
  g_autoptr (KvsSynth) synth = kvs_synth_new (NULL);
  g_autoptr (GByteArray) file = NULL;
  guint8 *text;

  kvs_synth_vcpu (synth, 100, 101, 0);
  kvs_synth_span (synth, 1000, 0, 101, KVS_VMX_HLT, 500);
  file = g_bytes_unref_to_array (kvs_test_read (kvs_synth_save_dat (synth, "a.dat", &settings)));
  g_assert_true (has_kallsyms (file));

  text = memmem (file->data, file->len, first_symbol, strlen (first_symbol));
  g_assert_nonnull (text);
  /* The section's header ends with its size, a little-endian guint64. */
  *(text - sizeof (guint32) - sizeof (guint64)) = 2;
  g_assert_false (has_kallsyms (file));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/regressions/cursor-stays-overrun", test_cursor_stays_overrun);
  g_test_add_func ("/regressions/section-shorter-than-its-length",
                   test_section_shorter_than_its_length);
  return g_test_run ();
}
