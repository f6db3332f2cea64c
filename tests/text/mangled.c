/* What editors, mailers and accidents do to a text trace. */

#include "base/limits.h"
#include "support/support.h"

#include <string.h>

#define PREFIX "       CPU 0/KVM-4101  [003] d..1.  5021.1002"
#define EXIT                                                                                       \
  "kvm_exit: vcpu 12 reason IO_INSTRUCTION rip 0x401000 info1 0x0000000003f80000 info2 "           \
  "0x0000000000000000 intr_info 0x00000000 error_code 0x00000000"

/* clang-format off */
static const char clean[] =
  PREFIX "00: " EXIT "\n"
  PREFIX "01: kvm_pio: pio_write at 0x3f8 size 1 count 1 val 0x41 \n"
  PREFIX "03: kvm_entry: vcpu 12, rip 0x401002\n"
  PREFIX "10: " EXIT "\n"
  PREFIX "11: kvm_pio: pio_read at 0x3fd size 1 count 1 val 0x60 \n"
  PREFIX "17: kvm_entry: vcpu 12, rip 0x401002\n";
/* clang-format on */

#define COLUMNS "tid,vcpu,name,detail,duration_ns"
#define FIRST_EXIT "4101,12,IO_INSTRUCTION,0x3f8:POUT,3000"
#define BOTH_EXITS FIRST_EXIT " 4101,12,IO_INSTRUCTION,0x3fd:PIN,7000"

static KvsRun *
run_exits (const char *text, gssize size)
{
  return kvs_cli ("exits", kvs_test_write ("trace.txt", text, size), "--format=csv");
}

/* Returns the notes. */
static char *
check (const char *text, gssize size, int status, const char *expected)
{
  g_autoptr (KvsRun) run = run_exits (text, size);
  g_autoptr (KvsCsv) csv = NULL;

  kvs_assert_status (run, status);
  csv = kvs_csv_parse (run->out);
  kvs_assert_rows (csv, COLUMNS, expected);
  return g_steal_pointer (&run->err);
}

static void
check_unchanged (const char *text, gssize size)
{
  g_autofree char *notes = check (text, size, 0, BOTH_EXITS);

  kvs_assert_lacks (notes, "could not be read");
}

static void
check_refused (const char *text, gssize size, const char *cause)
{
  g_autoptr (KvsRun) run = run_exits (text, size);

  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, cause);
}

static void
test_decoration (void)
{
  static const struct
  {
    const char *above, *from, *to, *below;
  } cases[] = {
    { "", "\n", "\r\n", "" },
    { "", "\n", "\r", "" },
    { "", "\n", "\n\n   \n", "" },
    { "\xef\xbb\xbf", "\n", "\n", "" },
    { "Slow VM, 12: see kvm_exit\n=====\n$ trace-cmd record -e kvm:kvm_exit\n```\n", "\n", "\n",
      "```\nThanks!\n" },
    { "On Monday someone wrote:\n> > ", "\n", "\n> > ", "" },
    { ">", "\n", "\n>", "" },
    { "| ", "\n", "\n| ", "" },
    { "1: note: slow\nRun 1.5: results: bad\n", "\n", "\n", "" },
    { "", "  ", "\t", "" },
    { "", " ", "\xc2\xa0", "" },
    { "", "kvm_exit", "\033[01;31m\033[Kkvm_exit\033[m\033[K", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) text = g_string_new (clean);

      g_string_replace (text, cases[i].from, cases[i].to, 0);
      g_string_append (g_string_prepend (text, cases[i].above), cases[i].below);
      check_unchanged (text->str, -1);
    }
  check_unchanged (clean, strlen (clean) - 1);
}

/* Taken for instances' names, the numbers would put each line in a buffer of its own. */
static void
test_line_numbers (void)
{
  static const char *const files[] = { "", "trace.txt:" };
  g_auto (GStrv) lines = g_strsplit (clean, "\n", -1);

  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autoptr (GString) text = g_string_new (NULL);

      for (guint number = 1; number <= KVS_MAX_BUFFERS; number++)
        g_string_append_printf (text, "%s%u:" PREFIX "00: other: event\n", files[i], number);
      for (guint j = 0; *lines[j]; j++)
        g_string_append_printf (text, "%s%u:%s\n", files[i], 1000 + j, lines[j]);
      check_unchanged (text->str, -1);
    }
}

static void
test_utf16 (void)
{
  static const char *const encodings[] = { "UTF-16LE", "UTF-16BE" };
  static const char *const heads[] = { "\xef\xbb\xbf", "\xef\xbb\xbfSlow \xf0\x9f\x90\x8c\r\n" };

  for (gsize i = 0; i < G_N_ELEMENTS (encodings); i++)
    for (gsize j = 0; j < G_N_ELEMENTS (heads); j++)
      {
        g_autofree char *text = g_strconcat (heads[j], clean, NULL);
        gsize size;
        g_autofree char *encoded = g_convert (text, -1, encodings[i], "UTF-8", NULL, &size, NULL);

        check_unchanged (encoded, (gssize) size);
      }
}

/* The emoji's two units lie on both sides of the end of the reader's first block. */
static void
test_utf16_across_blocks (void)
{
  g_autofree char *padding = g_strnfill ((64 << 10) - 2, '\n');
  g_autofree char *text = g_strconcat ("\xef\xbb\xbf", padding, "\xf0\x9f\x90\x8c\n", clean, NULL);
  gsize size;
  g_autofree char *encoded = g_convert (text, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);

  check_unchanged (encoded, (gssize) size);
}

static void
test_bad_utf16 (void)
{
  gsize size;
  g_autofree char *unmarked = g_convert (clean, -1, "UTF-16LE", "UTF-8", NULL, &size, NULL);

  check_refused (unmarked, (gssize) size, "UTF-16 with a byte order mark");
  check_refused ("\xff\xfex\0\0\xdcx\0", 8, "Invalid UTF-16LE text at byte 4");
}

static void
test_wrapped (void)
{
  for (gsize width = strlen (PREFIX "00: "); width < 100; width += 4)
    {
      g_autofree char *text = g_strdup (clean);
      char *line = text, *space = NULL;

      for (char *at = text; *at; at++)
        {
          space = *at == ' ' ? at : space;
          if (*at == '\n')
            line = at + 1;
          else if ((gsize) (at - line) >= width)
            {
              g_assert_nonnull (space);
              *space = '\n';
              line = space + 1;
            }
        }
      check_unchanged (text, -1);
    }
}

/* "vcpu 12" cut to "vcpu 1" must not renumber the vCPU, nor a cut time end an exit. */
static void
test_cut_last_line (void)
{
  g_autofree char *longer = g_strconcat (clean, PREFIX "20: kvm_entry: vcpu 12, rip 0x", NULL);

  for (gsize size = strlen (clean); size <= strlen (longer); size++)
    check_unchanged (longer, (gssize) size);
}

static void
test_unreadable_lines (void)
{
  g_autofree char *text =
      g_strconcat (clean, PREFIX "20: kvm_exit: EVENT 'kvm_exit' FAILED TO PARSE \033]0;x\n",
                   PREFIX "2O: kvm_entry: vcpu 12\n",
                   PREFIX "22: kvm_pio: pio_write at 0x3g8 size 1 count 1\n", NULL);
  g_autofree char *notes = check (text, -1, 0, BOTH_EXITS);

  kvs_assert_contains (notes,
                       "3 lines look like events but could not be read. The first is line 7");
  kvs_assert_contains (notes, "EVENT 'kvm_exit' FAILED TO PARSE");
  kvs_assert_lacks (notes, "\033");
  check_refused ("vmm  4100 [001]  5021.100200: kvm_exit: EVENT 'kvm_exit' FAILED TO PARSE\n", -1,
                 "FAILED TO PARSE");
}

/* The zeros hide an entry and an exit, so the exit before them must not be timed to the entry
 * after. */
static void
test_zeroed_stretch (void)
{
  g_autofree char *text = g_strdup (clean);
  char *start = strstr (text, "03: kvm_entry"), *end = strstr (text, "pio_read");
  g_autofree char *notes = NULL;
  g_autofree char *amount = g_strdup_printf ("%d bytes", (int) (end - start));

  memset (start, 0, end - start);
  notes = check (text, strlen (clean), 3, "4101,12,IO_INSTRUCTION,0x3f8:POUT,");
  kvs_assert_contains (notes, amount);
}

static void
test_zero_among_untimed_lines (void)
{
  static const char text[] = EXIT "\n\0kvm_entry: vcpu 12\n";
  g_autoptr (KvsRun) run = run_exits (text, sizeof text - 1);

  kvs_assert_status (run, 3);
  kvs_assert_contains (run->out, "IO_INSTRUCTION");
}

static void
test_limits (void)
{
  g_autofree char *long_line = g_strnfill (5 * KVS_MAX_LINE_LENGTH, 'x');
  g_autofree char *text = g_strconcat (clean, long_line, "\n", NULL);
  g_autofree char *notes = check (text, -1, 3, BOTH_EXITS);

  kvs_assert_contains (notes, "1 line was left out");
  check_refused (long_line, -1, "65536");
  check_refused ("vmm-1 [99999] 1.000000: kvm_entry: vcpu 0\n", -1, "more CPUs");
  check_refused ("vmm-99999999999 [0] 1.000000: kvm_entry: vcpu 0\n", -1, "thread id");
}

static void
test_foreign (void)
{
  check_refused ("Dear all,\nthe meeting is at 10: bring notes.\n1.5: item: one\n", -1,
                 "not a trace");
  check_refused ("\177ELF\2\1\1\0\0\0\0\0\0\0\0\0", 16, "not a trace");
  check_refused ("\1\0kvm_entry: vcpu %u\0kvm_entry: vcpu 0\0", 39, "not a trace");
  check_refused ("# tracer: nop\n#\n", -1, "trace-cmd record");
}

/* Lines, and the two bytes of CRLF, lie across the reader's blocks. */
static void
test_many_blocks (void)
{
  g_autoptr (GString) text = g_string_new (NULL);
  g_autoptr (KvsCsv) csv = NULL;

  for (guint i = 0; i < 5000; i++)
    g_string_append_printf (
        text, "%*svmm-7 [1] %u.000000: " EXIT "\r\nvmm-7 [1] %u.000002: kvm_entry: vcpu 12\r\n",
        i % 7, "", i, i);
  csv = kvs_cli_csv ("report", kvs_test_write ("long.txt", text->str, -1));
  kvs_assert_rows (csv, "samples,unpaired,total_ns", "5000,0,10000000");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/decoration", test_decoration);
  g_test_add_func ("/text/line-numbers", test_line_numbers);
  g_test_add_func ("/text/utf16", test_utf16);
  g_test_add_func ("/text/utf16-across-blocks", test_utf16_across_blocks);
  g_test_add_func ("/text/bad-utf16", test_bad_utf16);
  g_test_add_func ("/text/wrapped", test_wrapped);
  g_test_add_func ("/text/cut-last-line", test_cut_last_line);
  g_test_add_func ("/text/unreadable-lines", test_unreadable_lines);
  g_test_add_func ("/text/zeroed-stretch", test_zeroed_stretch);
  g_test_add_func ("/text/zero-among-untimed-lines", test_zero_among_untimed_lines);
  g_test_add_func ("/text/limits", test_limits);
  g_test_add_func ("/text/foreign", test_foreign);
  g_test_add_func ("/text/many-blocks", test_many_blocks);
  return g_test_run ();
}
