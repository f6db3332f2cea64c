#include "base/error.h"
#include "base/output.h"
#include "base/parallel.h"
#include "base/text.h"
#include "base/units.h"
#include "support/support.h"

static void
test_times (void)
{
  static const struct
  {
    const char *text;
    gint64 time;
  } good[] = {
    { "17.556745", 17556745000 },
    { "22152.202639674", 22152202639674 },
    { "1700000000.000000001", 1700000000000000001 },
    { ".5", 500000000 },
    { "-2", -2000000000 },
  };
  static const char *const bad[] = { "", ".", "1,5", "1e3", "12s", "99999999999999999999", "- 1" };
  guint64 duration;
  gint64 time;

  for (guint i = 0; i < G_N_ELEMENTS (good); i++)
    {
      g_assert_true (kvs_parse_time (good[i].text, &time));
      g_assert_cmpint (time, ==, good[i].time);
    }
  for (guint i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (kvs_parse_time (bad[i], &time));
  g_assert_true (kvs_parse_duration ("1.5 µs", &duration));
  g_assert_cmpuint (duration, ==, 1500);
  g_assert_false (kvs_parse_duration ("3 weeks", &duration));
}

static void
test_durations (void)
{
  static const struct
  {
    guint64 duration;
    const char *text;
  } cases[] = {
    { 0, "0 ns" },
    { 999, "999 ns" },
    { 3521000, "3.52 ms" },
    { 999600, "1.00 ms" },
    { 99960, "100 µs" },
    { 174078350, "174 ms" },
    { 7200000000000, "7200 s" },
  };

  for (guint i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = kvs_format_duration (cases[i].duration, FALSE);

      g_assert_cmpstr (text, ==, cases[i].text);
    }
}

static void
check_decimal (double value)
{
  for (guint n_decimals = 1; n_decimals <= 3; n_decimals++)
    {
      g_autofree char *expected = g_strdup_printf ("%.*f", n_decimals, value);
      g_autoptr (GString) text = g_string_new (NULL);

      kvs_append_decimal (text, value, n_decimals, ".");
      g_assert_cmpstr (text->str, ==, expected);
    }
}

static void
test_decimals_equal_printf (void)
{
  static const double edges[] = { 0,      -0.0,   -0.001, 0.125,  0.375,  2.5,
                                  9.9995, 99.995, 0x1p53, 0x1p64, -1e300, 5e-324 };
  g_autoptr (GRand) random = g_rand_new_with_seed (1);

  for (guint i = 0; i < G_N_ELEMENTS (edges); i++)
    check_decimal (edges[i]);
  /* One in ten of these looks like a tie, and few are. */
  for (guint i = 0; i < 20000; i++)
    {
      check_decimal (i / 1e3);
      check_decimal (g_rand_int (random) / 1e4);
      check_decimal (g_rand_double_range (random, -100, 100));
    }
}

static void
test_hostile_text (void)
{
  const char *name = "=\"é\",\033[2J\xff";
  g_autofree char *shown = kvs_text_for_display (name);
  g_autoptr (GString) csv = g_string_new (NULL);
  g_autoptr (GString) json = g_string_new (NULL);

  kvs_append_csv_text (csv, name);
  kvs_append_json_text (json, name);
  g_assert_cmpstr (shown, ==, "=\"é\",\\x1b[2J\\xff");
  g_assert_cmpstr (csv->str, ==, "\"'=\"\"é\"\",\\x1b[2J\\xff\"");
  g_assert_cmpstr (json->str, ==, "\"=\\\"é\\\",\\u001b[2J\\\\xff\"");
}

static gboolean
write_and_fail (GOutputStream *stream, gpointer user_data, GError **error)
{
  g_assert_true (g_output_stream_write_all (stream, "half", 4, NULL, NULL, NULL));
  return kvs_fail (error, KVS_ERROR_FAILED, "No space");
}

static void
test_failed_write (void)
{
  const char *path = kvs_test_write ("kept.csv", "old", -1);
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) content = NULL;
  g_autoptr (GDir) folder = NULL;

  g_assert_false (kvs_write_file (path, write_and_fail, NULL, &error));
  kvs_assert_contains (error->message, "kept.csv: No space");
  content = kvs_test_read (path);
  g_assert_cmpmem (g_bytes_get_data (content, NULL), g_bytes_get_size (content), "old", 3);
  folder = g_dir_open (kvs_test_scratch (""), 0, NULL);
  g_assert_cmpstr (g_dir_read_name (folder), ==, "kept.csv");
  g_assert_null (g_dir_read_name (folder));
}

typedef struct
{
  KvsTurns turns;
  guint n_served;
} Counter;

static gpointer
take_turns (gpointer data)
{
  Counter *counter = data;

  for (guint i = 0; i < 200; i++)
    {
      guint turn = kvs_turns_take (&counter->turns);

      g_thread_yield ();
      kvs_turns_wait (&counter->turns, turn);
      g_assert_cmpuint (counter->n_served++, ==, turn);
      kvs_turns_pass (&counter->turns);
    }
  return NULL;
}

static void
test_turns_keep_their_order (void)
{
  Counter counter = { 0 };
  GThread *threads[8];

  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    threads[i] = g_thread_new ("turns", take_turns, &counter);
  for (guint i = 0; i < G_N_ELEMENTS (threads); i++)
    g_thread_join (threads[i]);
  g_assert_cmpuint (counter.n_served, ==, 200 * G_N_ELEMENTS (threads));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/base/times", test_times);
  g_test_add_func ("/base/durations", test_durations);
  g_test_add_func ("/base/decimals-equal-printf", test_decimals_equal_printf);
  g_test_add_func ("/base/hostile-text", test_hostile_text);
  g_test_add_func ("/base/failed-write", test_failed_write);
  g_test_add_func ("/base/turns-keep-their-order", test_turns_keep_their_order);
  return g_test_run ();
}
