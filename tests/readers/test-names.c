/* Names from a trace stay text in the table, in CSV and in JSON. */
#include "common.h"

#include <string.h>

typedef struct
{
  const char *raw;
  const char *in_csv; /* NULL where any harmless spelling will do */
} Name;

static const Name names[] = {
  { "=1+1", "'=1+1" },
  { "+SUM(A1)", "'+SUM(A1)" },
  { "-2", "'-2" },
  { "@cmd", "'@cmd" },
  { "a,b", "a,b" },
  { "say \"hi\" \\", "say \"hi\" \\" },
  { "<b>&amp;</b>", "<b>&amp;</b>" },
  { "%s%n%999d", "%s%n%999d" },
  { "Größe 日本", "Größe 日本" },
  { "\t=1" },
  { "\r=1" },
  { "a\nb" },
  { "\033[2J\033]0;x\a" },
  { "\302\2332J\177" },
  { "bad\377\376\303" },
  { "\355\240\200" },
  { "\342\200\256evil" },
};

static void
check_terminal_text (const char *text)
{
  g_assert_true (g_utf8_validate (text, -1, NULL));
  for (const char *p = text; *p; p = g_utf8_next_char (p))
    if (*p != '\n' && (g_unichar_iscntrl (g_utf8_get_char (p)) || g_utf8_get_char (p) == 0x202e))
      g_error ("U+%04X would reach the terminal in: %s", g_utf8_get_char (p), text);
}

static void
check_csv (const char *text)
{
  g_autoptr (KvsCsv) csv = kvs_csv_parse (text);
  for (guint row = 0; row < kvs_csv_n_rows (csv); row++)
    for (const char *const *column = kvs_csv_columns (csv); *column; column++)
      g_assert_cmpuint (strspn (kvs_csv_at (csv, row, *column), "=+-@\t\r"), ==, 0);
}

/* Python is the judge of JSON. It prints EXPRESSION, in which the document is called "rows". */
static char *
query_json (const char *text, const char *expression)
{
  g_autofree char *program =
      g_strdup_printf ("import json, sys; rows = json.loads(sys.stdin.buffer.read().decode()); "
                       "sys.stdout.buffer.write(str(%s).encode())",
                       expression);
  g_autoptr (KvsRun) run =
      kvs_run_argv (kvs_test_write ("out.json", text, -1), KVS_ARGV ("python3", "-c", program));
  kvs_assert_status (run, 0);
  return g_steal_pointer (&run->out);
}

static void
check_command (const char *path, const char *command)
{
  static const char *const formats[] = { "table", "csv", "json" };
  for (gsize i = 0; i < G_N_ELEMENTS (formats); i++)
    {
      g_autofree char *line = g_strdup_printf ("%s --format=%s", command, formats[i]);
      g_autoptr (KvsRun) run = kvs_ask (path, line);
      g_test_message ("%s", line);
      kvs_assert_status (run, 0);
      check_terminal_text (run->err);
      if (g_str_equal (formats[i], "table"))
        check_terminal_text (run->out);
      else if (g_str_equal (formats[i], "csv"))
        check_csv (run->out);
      else
        {
          g_autofree char *has_rows = query_json (run->out, "len(rows) > 0");
          g_assert_cmpstr (has_rows, ==, "True");
        }
    }
}

/* Each name is a process, its vCPU thread and a task that preempts it. */
static KvsSynth *
named_threads (void)
{
  KvsSynth *s = kvs_synth_new (NULL);
  for (guint i = 0; i < G_N_ELEMENTS (names); i++)
    {
      int pid = 1000 + 10 * i;
      guint64 time = 1000 * (i + 1);
      for (int tid = pid; tid <= pid + 1; tid++)
        kvs_synth_thread (s, pid, tid, names[i].raw);
      kvs_synth_exit (s, time, 0, pid + 1, KVS_VMX_CPUID);
      kvs_synth_switch (s, time + 10, 0, pid + 1, KVS_TASK_PREEMPTED, pid);
      kvs_synth_switch (s, time + 90, 0, pid, KVS_TASK_SLEEPING, pid + 1);
      kvs_synth_entry (s, time + 100, 0, pid + 1);
    }
  return s;
}

static void
test_threads_are_harmless (void)
{
  static const char *const commands[] = { "vcpus", "exits", "preemptors", "info",
                                          "report --by vm,vcpu" };
  g_autoptr (KvsSynth) s = named_threads ();
  for (gsize i = 0; i < G_N_ELEMENTS (commands); i++)
    check_command (kvs_synth_save_perf (s, "perf.data", NULL), commands[i]);
  check_command (kvs_synth_save_dat (s, "trace.dat", NULL), "vcpus");
}

static void
test_threads_stay_readable (void)
{
  g_autoptr (KvsSynth) s = named_threads ();
  const char *path = kvs_synth_save_perf (s, "perf.data", NULL);
  g_autoptr (KvsCsv) csv = kvs_ask_csv (path, "vcpus --sort tid");
  g_autoptr (KvsRun) table = kvs_ask (path, "vcpus");
  g_autoptr (KvsRun) json = kvs_ask (path, "vcpus --sort tid --format json");
  g_autofree char *joined = query_json (json->out, "'|'.join(row['comm'] for row in rows)");
  g_auto (GStrv) in_json = g_strsplit (joined, "|", -1);
  g_assert_cmpuint (g_strv_length (in_json), ==, G_N_ELEMENTS (names));
  kvs_assert_lacks (table->out, "a\nb");
  for (guint i = 0; names[i].in_csv; i++)
    {
      g_assert_cmpstr (kvs_csv_at (csv, i, "comm"), ==, names[i].in_csv);
      g_assert_cmpstr (in_json[i], ==, names[i].raw);
    }
}

static const char *
save_with_reason (const char *name)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  g_autofree char *print_format =
      g_strdup_printf ("\"reason %%s\", (REC->isa == 1) ? __print_symbolic(REC->exit_reason, { "
                       "200, \"%s\" }) : __print_symbolic(REC->exit_reason, { 1, \"x\" })",
                       name);
  kvs_synth_declare (s, "kvm:kvm_exit",
                     "unsigned int exit_reason; unsigned long guest_rip; u32 isa; u64 info1; u64 "
                     "info2; u32 intr_info; u32 error_code; unsigned int vcpu_id",
                     print_format);
  kvs_synth_span (s, 1000, 0, A, 200, 300);
  return kvs_synth_save_dat (s, "trace.dat", NULL);
}

static void
test_reasons (void)
{
  expect_in (save_with_reason ("=HYPERLINK(1,2)"), "exits", "name", "'=HYPERLINK(1,2)");
  check_command (save_with_reason ("\033[31m"), "report");
  check_command (save_with_reason ("bad\377"), "exits");
}

static void
test_facts_about_the_host (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (&(KvsSynthMachine){ .arch = "=\033[2J\"\377" });
  kvs_synth_instance (s, "@\033[2J\"\377");
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  kvs_synth_lose (s, 0, 1);
  kvs_synth_span (s, 2000, 0, A, KVS_VMX_CPUID, 300);
  check_command (kvs_synth_save_dat (s, "=\033[2J\377.dat", &(KvsSynthDat){ .clock = "+\033c" }),
                 "info");
  check_command (kvs_synth_save_perf (s, "perf.data", NULL), "info");
}

static void
test_error_messages (void)
{
  g_autoptr (KvsSynth) s = kvs_two_vms (NULL);
  kvs_synth_declare (s, "other:loud\033c", "u32 a", NULL);
  kvs_synth_emit (s, 500, 0, A, "loud\033c", NULL);
  kvs_synth_span (s, 1000, 0, A, KVS_VMX_CPUID, 300);
  const char *packed = kvs_synth_save_dat (s, "zstd.dat", &(KvsSynthDat){ .compression = "zstd" });
  g_autoptr (KvsRun) listing =
      kvs_ask (kvs_synth_save_dat (s, "trace.dat", NULL), "report --pair a:b");
  g_autoptr (KvsRun) compression = kvs_ask (kvs_patched (packed, "zstd", "\033[2J"), "report");
  g_autoptr (KvsRun) missing = kvs_ask (kvs_test_scratch ("\033[2J\377"), "report");
  const KvsRun *const runs[] = { listing, compression, missing };
  for (gsize i = 0; i < G_N_ELEMENTS (runs); i++)
    {
      g_assert_cmpstr (runs[i]->err, !=, "");
      check_terminal_text (runs[i]->err);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/names/threads-are-harmless", test_threads_are_harmless);
  g_test_add_func ("/names/threads-stay-readable", test_threads_stay_readable);
  g_test_add_func ("/names/reasons", test_reasons);
  g_test_add_func ("/names/facts-about-the-host", test_facts_about_the_host);
  g_test_add_func ("/names/error-messages", test_error_messages);
  return g_test_run ();
}
