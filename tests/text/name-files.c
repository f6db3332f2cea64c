/* The files of --names and --guest-symbols, as people save them. */

#include "base/limits.h"
#include "support/support.h"

#define PORTS "0070-0071 : clock\n  03f8-03ff : my console\n"
#define SYMBOLS "0000000000400000 T start\n0000000000401000 t work\t[demo]\n"

static const char trace[] =
    "vmm-7 [1] 1.000000: kvm_exit: reason IO_INSTRUCTION rip 0x401008 info 3f80000 0\n"
    "vmm-7 [1] 1.000001: kvm_pio: pio_write at 0x3f8 size 1 count 1 val 0x41\n"
    "vmm-7 [1] 1.000002: kvm_entry: vcpu 0\n";

typedef struct
{
  const char *above, *newline, *below, *encoding;
} Form;

static const char *
write_in_form (const char *name, const char *clean, const Form *form)
{
  g_autoptr (GString) text = g_string_new (form->above);
  g_autofree char *encoded = NULL;
  gsize size;

  g_string_append (g_string_append (text, clean), form->below ? form->below : "");
  g_string_replace (text, "\n", form->newline, 0);
  encoded = g_convert (text->str, -1, form->encoding ? form->encoding : "UTF-8", "UTF-8", NULL,
                       &size, NULL);
  return kvs_test_write (name, encoded, (gssize) size);
}

static void
test_forms (void)
{
  static const Form forms[] = {
    { .newline = "\n" },
    { .newline = "\r" },
    { .newline = "\r\n" },
    { .newline = " \r\r\n\n" },
    { .above = "\xef\xbb\xbf", .newline = "\r\n" },
    { .above = "\xef\xbb\xbf", .newline = "\r\n", .encoding = "UTF-16LE" },
    { .above = "\xef\xbb\xbf", .newline = "\n", .encoding = "UTF-16BE" },
    { .above = "From the guest\n```\n$ sudo cat list\n", .newline = "\n", .below = "$\n```\n" },
    { .above = "> ", .newline = "\n> " },
  };
  const char *path = kvs_test_write ("trace.txt", trace, -1);

  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      const char *ports = write_in_form ("ports", PORTS, &forms[i]);
      const char *symbols = write_in_form ("symbols", SYMBOLS, &forms[i]);
      g_autoptr (KvsCsv) named = kvs_cli_csv ("report", path, "--event=ioport", "--names", ports);
      g_autoptr (KvsCsv) placed =
          kvs_cli_csv ("report", path, "--by=pc", "--guest-symbols", symbols);

      kvs_assert_rows (named, "name,label", "0x3f8:POUT,my console");
      kvs_assert_rows (placed, "label", "work+0x8");
    }
}

static void
check_refused (const char *ports, gssize size, const char *cause)
{
  g_autoptr (KvsRun) run = kvs_cli ("report", kvs_test_write ("trace.txt", trace, -1), "--names",
                                    kvs_test_write ("ports", ports, size));

  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, cause);
}

static void
test_mistakes (void)
{
  static const char zeroed[] = PORTS "\0\0\0";
  g_autofree char *long_line = g_strnfill (KVS_MAX_LINE_LENGTH + 1, 'x');

  check_refused ("0070-0071 : clock\r03f8 : console\r", -1, "Line 2 is not");
  check_refused ("0070-0071 : clock\r\nO3f8-03ff : console\r\n" PORTS, -1, "Line 2 is not");
  check_refused ("Only a title\n", -1, "The file has no line of the form");
  check_refused (zeroed, sizeof zeroed - 1, "The file is not plain text");
  check_refused (long_line, -1, "The file has a line longer than the limit");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/name-files/forms", test_forms);
  g_test_add_func ("/text/name-files/mistakes", test_mistakes);
  return g_test_run ();
}
