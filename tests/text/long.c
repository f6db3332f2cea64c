/* Texts of many blocks, which several workers parse ahead. */

#include "support/support.h"

#define N_EXITS 20000

typedef void (*AddExit) (GString *text, guint number);

/* Every exit takes 2 µs. Their addresses repeat, so that lines share their text. */
static void
add_plain (GString *text, guint number)
{
  g_string_append_printf (text,
                          "vmm-%u [00%u] %u.000000: kvm_exit: reason %s rip %#x info 0 0\n"
                          "vmm-%u [00%u] %u.000002: kvm_entry: vcpu %u\n",
                          7 + number % 2, number % 2, number + 1, number % 4 ? "CPUID" : "VMCALL",
                          0x501000 + number % 300, 7 + number % 2, number % 2, number + 1,
                          number % 2);
}

static void
add_sometimes_wrapped (GString *text, guint number)
{
  const gsize start = text->len;

  add_plain (text, number);
  if (number % 7 == 0)
    *strstr (text->str + start, " rip") = '\n';
}

static GString *
make_text (AddExit add_exit)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; i < N_EXITS; i++)
    add_exit (text, i);
  return text;
}

static KvsRun *
report (const GString *text)
{
  return kvs_cli ("report", kvs_test_write ("trace.txt", text->str, (gssize) text->len),
                  "--format=csv");
}

static void
check_all_exits (const GString *text)
{
  g_autoptr (KvsRun) run = report (text);
  g_autoptr (KvsCsv) csv = kvs_csv_parse (run->out);

  kvs_assert_status (run, 0);
  kvs_assert_rows (csv, "name,samples,unpaired,total_ns",
                   "CPUID,15000,0,30000000 VMCALL,5000,0,10000000");
  kvs_assert_lacks (run->err, "line");
}

static void
test_plain (void)
{
  g_autoptr (GString) text = make_text (add_plain);

  check_all_exits (text);
}

static void
test_wrapped (void)
{
  g_autoptr (GString) text = make_text (add_sometimes_wrapped);

  check_all_exits (text);
}

static void
test_repeated_unreadable_lines (void)
{
  g_autoptr (GString) text = make_text (add_plain);
  g_autoptr (KvsRun) run = NULL;

  for (guint i = 0; i < 3; i++)
    g_string_append (text, "vmm-7 [000] 30000.000000: kvm_exit: garbled\n");
  add_plain (text, 40000);
  run = report (text);
  kvs_assert_status (run, 0);
  kvs_assert_contains (run->err,
                       "3 lines look like events but could not be read. The first is line 40001:");
}

static void
add_late_errors (GString *text, guint number)
{
  if (number >= N_EXITS / 2)
    g_string_append_printf (text, "vmm-99999999999 [000] %u.000000: kvm_entry: vcpu 0\n", number);
  add_plain (text, number);
}

static void
test_first_error (void)
{
  g_autoptr (GString) text = make_text (add_late_errors);
  g_autoptr (KvsRun) run = report (text);

  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, "Line 20001 has a thread id beyond the limit");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/long/plain", test_plain);
  g_test_add_func ("/text/long/wrapped", test_wrapped);
  g_test_add_func ("/text/long/repeated-unreadable-lines", test_repeated_unreadable_lines);
  g_test_add_func ("/text/long/first-error", test_first_error);
  return g_test_run ();
}
