/* A format that kills the helper costs no other format of the same request. */

#include "input/schema.h"

/* libtraceevent follows parentheses until its stack ends. */
#define FATAL_DEPTH 2000000

static KvsFormat *
add_format (KvsSchema *schema, guint id, gsize depth)
{
  g_autofree char *parentheses = g_strnfill (depth, '(');
  g_autofree char *text =
      g_strdup_printf ("name: event%u\nID: %u\nformat:\n"
                       "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
                       "\tfield:int value;\toffset:%u;\tsize:4;\tsigned:1;\n\n"
                       "print fmt: \"%%d\", %sREC->value)\n",
                       id, id, 8 * id, parentheses);

  return kvs_schema_add_source (schema, "test", text, strlen (text));
}

static void
test_fatal_format (void)
{
  static const gsize depths[] = { FATAL_DEPTH, 1, FATAL_DEPTH, FATAL_DEPTH, 1, 1 };
  g_autoptr (KvsSchema) schema = kvs_schema_new ();
  g_autoptr (GPtrArray) formats = g_ptr_array_new ();
  g_autoptr (GError) error = NULL;

  for (guint i = 0; i < G_N_ELEMENTS (depths); i++)
    g_ptr_array_add (formats, add_format (schema, i + 1, depths[i]));
  g_ptr_array_add (formats, formats->pdata[1]);
  kvs_schema_parse_all (schema, (KvsFormat *const *) formats->pdata, formats->len, &error);
  g_assert_no_error (error);

  for (guint i = 0; i < G_N_ELEMENTS (depths); i++)
    {
      const KvsFormat *format = formats->pdata[i];

      g_assert_cmpint (format->state, ==,
                       depths[i] == FATAL_DEPTH ? KVS_FORMAT_BROKEN : KVS_FORMAT_PARSED);
      if (format->state != KVS_FORMAT_PARSED)
        continue;
      g_assert_cmpuint (format->fields->len, ==, 1);
      g_assert_cmpuint (kvs_format_find_field (format, "value")->offset, ==, 8 * format->id);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/formats/fatal", test_fatal_format);
  return g_test_run ();
}
