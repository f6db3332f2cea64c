/* Tables as aligned text, CSV and JSON. */
#include "output/table-writer.h"

#include <inttypes.h>

#define LONG_TABLE_ROWS 20000

static const KvsColumn columns[] = {
  { .name = "name", .title = "Name", .type = KVS_COLUMN_TEXT },
  { .name = "id", .title = "ID", .type = KVS_COLUMN_ID },
  { .name = "hidden", .title = "Hidden", .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "pc", .title = "PC", .type = KVS_COLUMN_ADDRESS },
  { .name = "start_ns", .title = "Start", .type = KVS_COLUMN_TIME },
  { .name = "total_ns", .title = "Total", .type = KVS_COLUMN_DURATION },
};

static KvsTable *
new_table (void)
{
  return kvs_table_new (columns, G_N_ELEMENTS (columns), FALSE, 0);
}

static void
add_row (KvsTable *table, const char *name, gint64 value)
{
  kvs_table_add_row (table);
  kvs_table_put_text (table, name);
  for (guint i = 1; i < G_N_ELEMENTS (columns); i++)
    kvs_table_put_integer (table, value);
}

static char *
write_table (const KvsTable *table, KvsOutputFormat format)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();
  GMemoryOutputStream *memory = G_MEMORY_OUTPUT_STREAM (stream);

  g_assert_true (kvs_table_write (table, format, stream, NULL, NULL));
  return g_strndup (g_memory_output_stream_get_data (memory),
                    g_memory_output_stream_get_data_size (memory));
}

static void
test_aligned_text (void)
{
  g_autoptr (KvsTable) table = new_table ();
  g_autofree char *text = NULL;

  add_row (table, "漢字", 0);
  add_row (table, "a\x7f", 999999);
  add_row (table, NULL, 1000000);
  add_row (table, "~", -1005);
  text = write_table (table, KVS_OUTPUT_TABLE);
  g_assert_cmpstr (text, ==,
                   "Name        ID                  PC         Start       Total\n"
                   "漢字         0                 0x0   0.000000000    0.000 us\n"
                   "a\\x7f   999999             0xf423f   0.000999999  999.999 us\n"
                   "-      1000000             0xf4240   0.001000000    1.000 ms\n"
                   "~        -1005  0xfffffffffffffc13  -0.000001005   -1.005 us\n");
}

static void
check_number (gint64 value)
{
  g_autoptr (KvsTable) table = new_table ();
  g_autofree char *expected =
      g_strdup_printf ("\nx,%" PRId64 ",%" PRId64 ",0x%" PRIx64 ",", value, value, (guint64) value);
  g_autofree char *text = NULL;

  add_row (table, "x", value);
  text = write_table (table, KVS_OUTPUT_CSV);
  g_assert_nonnull (strstr (text, expected));
}

static void
test_numbers_equal_printf (void)
{
  for (guint64 power = 1; power <= G_MAXINT64; power *= 10)
    {
      check_number ((gint64) power - 1);
      check_number ((gint64) power);
      check_number (-(gint64) power);
    }
  check_number (G_MAXINT64);
  check_number (G_MININT64);
}

static void
test_long_table (void)
{
  g_autoptr (KvsTable) table = new_table ();
  g_autofree char *text = NULL;
  g_autofree char *json = NULL;
  g_auto (GStrv) lines = NULL;
  g_auto (GStrv) objects = NULL;

  for (guint row = 1; row <= LONG_TABLE_ROWS; row++)
    add_row (table, row < LONG_TABLE_ROWS ? "short" : "the widest comes last", row);
  text = write_table (table, KVS_OUTPUT_TABLE);
  lines = g_strsplit_set (text, "\n", -1);
  g_assert_cmpuint (g_strv_length (lines), ==, 1 + LONG_TABLE_ROWS + 1);
  for (guint row = 1; row <= LONG_TABLE_ROWS; row++)
    g_assert_cmpuint (strlen (lines[row]), ==, strlen (lines[0]));

  json = write_table (table, KVS_OUTPUT_JSON);
  objects = g_strsplit_set (json, "\n", -1);
  g_assert_cmpstr (objects[0], ==, "[");
  for (guint row = 1; row <= LONG_TABLE_ROWS; row++)
    g_assert_true (g_str_has_suffix (objects[row], row < LONG_TABLE_ROWS ? "}," : "}"));
  g_assert_cmpstr (objects[LONG_TABLE_ROWS + 1], ==, "]");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/table-writer/aligned-text", test_aligned_text);
  g_test_add_func ("/table-writer/numbers-equal-printf", test_numbers_equal_printf);
  g_test_add_func ("/table-writer/long-table", test_long_table);
  return g_test_run ();
}
