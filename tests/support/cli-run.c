#include "cli-run.h"

#include <gio/gio.h>
#include <string.h>

struct KvsCsv
{
  char *text;
  GStrv columns;
  GPtrArray *rows; /* of GStrv */
};

static char *
to_text (GBytes *bytes)
{
  gsize size;
  const char *data = g_bytes_get_data (bytes, &size);
  return g_strndup (size ? data : "", size);
}

KvsRun *
kvs_run_argv (const char *input, const char *const *argv)
{
  g_autoptr (GError) error = NULL;
  g_autoptr (GBytes) out = NULL;
  g_autoptr (GBytes) err = NULL;
  g_autoptr (GBytes) in = input ? kvs_test_read (input) : g_bytes_new_static ("", 0);
  g_autoptr (GSubprocess) child =
      g_subprocess_newv (argv,
                         G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                             G_SUBPROCESS_FLAGS_STDERR_PIPE,
                         &error);
  g_assert_no_error (error);
  g_subprocess_communicate (child, in, NULL, &out, &err, &error);
  g_assert_no_error (error);

  KvsRun *run = g_new0 (KvsRun, 1);
  run->status = g_subprocess_get_if_exited (child) ? g_subprocess_get_exit_status (child)
                                                   : 128 + g_subprocess_get_term_sig (child);
  run->out = to_text (out);
  run->err = to_text (err);
  return run;
}

void
kvs_run_free (KvsRun *run)
{
  g_free (run->out);
  g_free (run->err);
  g_free (run);
}

void
kvs_run_check_status (const char *where, const KvsRun *run, int expected)
{
  if (run->status != expected)
    g_error ("%s: status %d, expected %d\n%.2000s\n%s", where, run->status, expected, run->out,
             run->err);
}

static char *
parse_cell (const char **cursor)
{
  const char *p = *cursor;
  if (*p != '"')
    {
      *cursor += strcspn (p, ",\"\r\n");
      return g_strndup (p, *cursor - p);
    }
  GString *cell = g_string_new (NULL);
  for (p++; *p != '"' || *++p == '"'; p++)
    {
      if (!*p)
        g_error ("A quote is not closed in CSV: %s", *cursor);
      g_string_append_c (cell, *p);
    }
  *cursor = p;
  return g_string_free (cell, FALSE);
}

static GStrv
parse_row (const char **cursor)
{
  GPtrArray *cells = g_ptr_array_new ();
  g_ptr_array_add (cells, parse_cell (cursor));
  while (**cursor == ',')
    {
      ++*cursor;
      g_ptr_array_add (cells, parse_cell (cursor));
    }
  *cursor += **cursor == '\r';
  if (**cursor != '\n')
    g_error ("A line should end in CSV at: \"%.200s\"", *cursor);
  ++*cursor;
  g_ptr_array_add (cells, NULL);
  return (GStrv) g_ptr_array_free (cells, FALSE);
}

KvsCsv *
kvs_csv_parse (const char *text)
{
  KvsCsv *csv = g_new0 (KvsCsv, 1);
  g_assert_true (g_utf8_validate (text, -1, NULL));
  csv->text = g_strdup (text);
  csv->columns = parse_row (&text);
  csv->rows = g_ptr_array_new_with_free_func ((GDestroyNotify) g_strfreev);
  while (*text)
    {
      GStrv row = parse_row (&text);
      g_assert_cmpuint (g_strv_length (row), ==, g_strv_length (csv->columns));
      g_ptr_array_add (csv->rows, row);
    }
  return csv;
}

KvsCsv *
kvs_csv_load (const char *path)
{
  g_autoptr (GBytes) bytes = kvs_test_read (path);
  g_autofree char *text = to_text (bytes);
  return kvs_csv_parse (text);
}

KvsCsv *
kvs_csv_from_argv (const char *const *argv)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_strv_builder_addv (builder, (const char **) argv);
  g_strv_builder_add (builder, "--format=csv");
  g_auto (GStrv) full = g_strv_builder_end (builder);
  g_autofree char *command = g_strjoinv (" ", full);
  g_autoptr (KvsRun) run = kvs_run_argv (NULL, (const char *const *) full);
  kvs_run_check_status (command, run, 0);
  return kvs_csv_parse (run->out);
}

void
kvs_csv_free (KvsCsv *csv)
{
  g_free (csv->text);
  g_strfreev (csv->columns);
  g_ptr_array_unref (csv->rows);
  g_free (csv);
}

guint
kvs_csv_n_rows (const KvsCsv *csv)
{
  return csv->rows->len;
}

const char *const *
kvs_csv_columns (const KvsCsv *csv)
{
  return (const char *const *) csv->columns;
}

const char *
kvs_csv_at (const KvsCsv *csv, guint row, const char *column)
{
  for (guint i = 0; row < csv->rows->len && csv->columns[i]; i++)
    if (g_str_equal (csv->columns[i], column))
      return ((GStrv) csv->rows->pdata[row])[i];
  g_error ("No row %u or no column \"%s\" in:\n%.4000s", row, column, csv->text);
}

int
kvs_csv_find (const KvsCsv *csv, const char *key)
{
  const char *equals = strchr (key, '=');
  g_autofree char *column = equals ? g_strndup (key, equals - key) : g_strdup (csv->columns[0]);
  for (guint row = 0; row < csv->rows->len; row++)
    if (g_str_equal (kvs_csv_at (csv, row, column), equals ? equals + 1 : key))
      return row;
  return -1;
}

gint64
kvs_csv_int_at (const KvsCsv *csv, guint row, const char *column)
{
  gint64 value = 0;
  if (!g_ascii_string_to_signed (kvs_csv_at (csv, row, column), 10, G_MININT64, G_MAXINT64, &value,
                                 NULL))
    g_error ("\"%s\" of row %u is not an integer in:\n%.4000s", column, row, csv->text);
  return value;
}

static guint
require_row (const KvsCsv *csv, const char *key)
{
  int row = kvs_csv_find (csv, key);
  if (row < 0)
    g_error ("No row \"%s\" in:\n%.4000s", key, csv->text);
  return row;
}

const char *
kvs_csv_cell (const KvsCsv *csv, const char *key, const char *column)
{
  return kvs_csv_at (csv, require_row (csv, key), column);
}

gint64
kvs_csv_int (const KvsCsv *csv, const char *key, const char *column)
{
  return kvs_csv_int_at (csv, require_row (csv, key), column);
}

char *
kvs_csv_join (const KvsCsv *csv, guint row, const char *columns)
{
  g_auto (GStrv) names = g_strsplit (columns, ",", -1);
  GString *cells = g_string_new (NULL);
  for (guint i = 0; names[i]; i++)
    g_string_append_printf (cells, "%s%s", i ? "," : "", kvs_csv_at (csv, row, names[i]));
  return g_string_free (cells, FALSE);
}

void
kvs_csv_check_rows (const char *where, const KvsCsv *csv, const char *columns, const char *expected)
{
  g_autoptr (GString) found = g_string_new (NULL);
  for (guint row = 0; row < csv->rows->len; row++)
    {
      g_autofree char *cells = kvs_csv_join (csv, row, columns);
      g_string_append_printf (found, "%s%s", row ? " " : "", cells);
    }
  if (g_str_equal (found->str, expected))
    return;
  gsize same = 0;
  while (found->str[same] == expected[same])
    same++;
  gsize skipped = same > 300 ? same - 100 : 0;
  g_error ("%s: %s\n expected: %.600s\n    found: %.600s", where, columns, expected + skipped,
           found->str + skipped);
}
