/* kvmscope-cli events: its text, filters and errors. */
#include "support/support.h"

/* Names and texts, row by row. trace-cmd pads the name, so leading blanks cannot be compared. */
static void
test_equals_trace_cmd (gconstpointer file)
{
  const char *path = kvs_test_source (file);
  g_autofree char *trace_cmd = g_find_program_in_path ("trace-cmd");
  g_autoptr (GRegex) layout =
      g_regex_new ("^ *(.*)-(\\d+) +\\[(\\d+)\\] +(\\d+)\\.(\\d{9}): (\\w+): *(.*)$",
                   G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
  g_autoptr (GMatchInfo) match = NULL;
  g_autoptr (KvsRun) report = NULL;
  g_autoptr (KvsCsv) csv = NULL;
  guint row = 0;

  if (!trace_cmd)
    {
      g_test_skip ("trace-cmd is not installed");
      return;
    }
  report = kvs_run (trace_cmd, "report", "-N", "-t", path);
  csv = kvs_cli_csv ("events", path);
  for (g_regex_match (layout, report->out, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL), row++)
    {
      g_auto (GStrv) parts = g_match_info_fetch_all (match);
      const char *text = kvs_csv_at (csv, row, "text");

      g_assert_cmpint (kvs_csv_int_at (csv, row, "time_ns"), ==,
                       g_ascii_strtoll (parts[4], NULL, 10) * 1000000000 +
                           g_ascii_strtoll (parts[5], NULL, 10));
      g_assert_cmpint (kvs_csv_int_at (csv, row, "cpu"), ==, g_ascii_strtoll (parts[3], NULL, 10));
      g_assert_cmpstr (kvs_csv_at (csv, row, "tid"), ==, parts[2]);
      g_assert_cmpstr (kvs_csv_at (csv, row, "event"), ==, parts[6]);
      g_assert_cmpstr (text + strspn (text, " "), ==, parts[7]);
      if (g_str_has_prefix (parts[6], "kvm_e"))
        g_assert_cmpstr (kvs_csv_at (csv, row, "comm"), ==, parts[1]);
    }
  g_assert_cmpuint (row, >, 1000);
  g_assert_cmpuint (row, ==, kvs_csv_n_rows (csv));
}

static KvsSynth *
make_two_vms (void)
{
  KvsSynth *synth = kvs_synth_new (&(KvsSynthMachine){ .svm = TRUE });

  kvs_synth_vcpu (synth, 100, 101, 0);
  kvs_synth_vcpu (synth, 200, 201, 1);
  kvs_synth_thread (synth, 100, 102, "iothread");
  kvs_synth_entry (synth, 10, 0, 101);
  kvs_synth_exit (synth, 20, 0, 101, 0x7b);
  kvs_synth_exit (synth, 25, 1, 201, 0x78);
  kvs_synth_emit (synth, 30, 0, 101, "kvm_pio", "rw=1 port=0x3f8 size=1 count=1");
  kvs_synth_switch (synth, 35, 1, 201, KVS_TASK_SLEEPING, 102);
  kvs_synth_entry (synth, 40, 0, 101);
  kvs_synth_wake (synth, 45, 1, 102, "sched_wakeup", 201);
  kvs_synth_switch (synth, 55, 1, 102, KVS_TASK_SLEEPING, 201);
  kvs_synth_entry (synth, 65, 1, 201);
  kvs_synth_span (synth, 75, 1, 201, 0x60, 10);
  return synth;
}

#define assert_times(expected, ...)                                                                \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (KvsCsv) found = kvs_cli_csv ("events", __VA_ARGS__);                                \
    kvs_assert_rows (found, "time_ns", expected);                                                  \
  }                                                                                                \
  G_STMT_END

static void
test_filters (void)
{
  g_autoptr (KvsSynth) synth = make_two_vms ();
  const char *path = kvs_synth_save_perf (synth, "filters.data", NULL);

  assert_times ("10 20 25 30 35 40 45 55 65 75 85", path);
  assert_times ("10 20 30 40", path, "--vcpu=0");
  assert_times ("45 55", path, "--tid=102");
  assert_times ("10 20 30 40 45 55", path, "--pid=100");
  assert_times ("25 35 45 55", path, "--cpu=1", "--to=0.000000065");
  assert_times ("75 85", path, "--from=0.000000075");
  assert_times ("25 35 65 75 85", path, "--vcpu=1");
  assert_times ("25 35 45 55 65 75 85", path, "--vcpu=1", "--with-scheduler");
  assert_times ("10 20 30 40 45 55 75 85", path, "--no-idle");
  assert_times ("30 35 45 55", path, "--event=kvm_pio,sched:*");
  assert_times ("30 45", path, "-e", "*pio", "-e", "sched_wakeup");
  assert_times ("10 20", path, "--limit=2");
  assert_times ("", path, "--tid=999");
}

static void
test_search (void)
{
  g_autoptr (KvsSynth) synth = make_two_vms ();
  const char *path = kvs_synth_save_dat (synth, "search.dat", NULL);

  assert_times ("30", path, "--search=0X3F8");
  assert_times ("35 45 55", path, "--search=iothread");
  assert_times ("25 75", path, "--search=kvm_exit: vcpu 1");
  assert_times ("20", path, "--search=EXIT_IOIO");
  assert_times ("20", path, "--search=ioio");
  assert_times ("75", path, "--search=vcpu 1 reason exit_intr");
  assert_times ("", path, "--search=vcpu 0 reason exit_intr");
  assert_times ("", path, "--search=exit_reason==1 ||");
}

static void
check_where (const char *path, const char *reader)
{
  assert_times ("30", path, "--where=port == 0x3f8", reader);
  assert_times ("", path, "--where=port != 1016", reader);
  assert_times ("30", path, "--where=port&8&&!(rw<1)", reader);
  assert_times ("25 30", path, "--where=exit_reason == 0x78 || port > 0", reader);
  assert_times ("", path, "--where=exit_reason == 0x78 && port > 0", reader);
  assert_times ("25 75", path, "--where=!(exit_reason == 0x7b)", reader);
  assert_times ("35", path, "--where=next_comm == 'iothread'", reader);
  assert_times ("35", path, "--where=next_comm =~ \"^IO.*d$\"", reader);
  assert_times ("45 55", path, "--where=COMM == \"iothread\"", reader);
  assert_times ("10 20 30 40", path, "--where=CPU == 0 && common_pid == 101", reader);
  assert_times ("20", path, "--where=exit_reason > 0", "--vcpu=0", reader);
  assert_times ("75", path, "--where=exit_reason > 0", "--search=exit_intr", reader);
}

static void
test_where (void)
{
  g_autoptr (KvsSynth) synth = make_two_vms ();
  const char *path = kvs_synth_save_dat (synth, "where.dat", NULL);

  check_where (path, NULL);
  check_where (path, "--reader=libtracecmd");
  check_where (kvs_synth_save_perf (synth, "where.data", NULL), NULL);
}

static void
test_where_kinds_of_fields (void)
{
  g_autoptr (KvsSynth) synth =
      kvs_synth_new (&(KvsSynthMachine){ .big_endian = TRUE, .long_size = 4 });
  g_autoptr (KvsRun) run = NULL;
  const char *path;

  kvs_synth_declare (synth, "test:named", "__data_loc char[] what; u32 b", "\"%u\", REC->b");
  /* Printing this one would divide by zero. */
  kvs_synth_declare (synth, "test:counted", "int what; u32 b", "\"%u\", REC->what / REC->b");
  kvs_synth_emit (synth, 10, 0, 7, "named", "what=x b=0");
  kvs_synth_emit (synth, 20, 0, 7, "counted", "what=0xfffffffe b=1");
  kvs_synth_emit (synth, 30, 0, 7, "counted", "what=5 b=0");
  path = kvs_synth_save_dat (synth, "kinds.dat", NULL);
  assert_times ("10", path, "--where=what == 'x'");
  assert_times ("", path, "--where=what != 'x'");
  assert_times ("20", path, "--where=what != 5");
  run = kvs_cli ("events", path, "--where=what == -2", "--columns=time");
  g_assert_cmpstr (run->out, ==, "       Time\n0.000000020\n");
  g_assert_null (strstr (run->err, "cannot be printed"));
}

static void
test_where_in_text (void)
{
  const char *path = kvs_test_write (
      "where.txt",
      " CPU 0/KVM-124 [001] 0.000001: kvm_exit: reason EXIT_INTR rip 0x10 info 0 0\n"
      " CPU 0/KVM-124 [001] 0.000002: my_own_event: depth=3 width=0x10\n"
      " CPU 0/KVM-124 [001] 0.000003: my_own_event: depth=4\n"
      " CPU 0/KVM-124 [001] 0.000004: kvm_pio: pio_write at 0x3f8 size 1 count 1 val 0x41\n",
      -1);

  assert_times ("1000", path, "--where=exit_reason == 0x60");
  assert_times ("4000", path, "--where=port == 0x3f8 && COMM =~ 'kvm'");
  assert_times ("2000", path, "--where=width != 1");
  assert_times ("2000", path, "--where=!(width == 1)");
  assert_times ("2000 3000", path, "--where=width == 16 || depth == 4");
}

static void
test_where_errors (void)
{
  static const struct
  {
    const char *expression;
    const char *cause;
  } mistakes[] = {
    { .expression = "", .cause = "ends too soon. Expected the name of a field" },
    { .expression = "port ==", .cause = "ends too soon. Expected a number" },
    { .expression = "port == 1 &&", .cause = "ends too soon. Expected the name of a field" },
    { .expression = "(port == 1", .cause = "closing parenthesis" },
    { .expression = "port == 1 rw", .cause = "at “rw”. Expected && or ||" },
    { .expression = "port = 1", .cause = "at “= 1”. Expected an operator" },
    { .expression = "port && rw", .cause = "at “&& rw”. Expected an operator" },
    { .expression = "port == 0x3g8", .cause = "at “0x3g8”. Expected a number" },
    { .expression = "port == 0x10000000000000000", .cause = "64 bits" },
    { .expression = "port % 0", .cause = "divides by zero" },
    { .expression = "port =~ 1", .cause = "regular expression in quotes" },
    { .expression = "next_comm == 'a", .cause = "closing quote" },
    { .expression = "next_comm < 'a'", .cause = "Compare text with" },
    { .expression = "next_comm == 'a,b'", .cause = "no comma" },
    { .expression = "next_comm =~ '['", .cause = "not a valid regular expression" },
    { .expression = "((((((((((((((((((((((((((((((((((", .cause = "too many parentheses" },
    { .expression = "rw == 1 || prot == 1", .cause = "No event has a field named “prot”" },
    { .expression = "prot == 1", .cause = ", port, " },
    { .expression = "exit_reason == 'HLT'", .cause = "“exit_reason” is a number" },
    { .expression = "next_comm == 1", .cause = "“next_comm” is not a number" },
    { .expression = "\033[2J", .cause = "“\\x1b[2J”" },
  };
  g_autoptr (KvsSynth) synth = make_two_vms ();
  const char *path = kvs_synth_save_dat (synth, "mistakes.dat", NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    {
      g_autoptr (KvsRun) run = kvs_cli ("events", path, "--where", mistakes[i].expression);

      kvs_assert_status (run, 2);
      kvs_assert_contains (run->err, mistakes[i].cause);
      g_assert_cmpstr (run->out, ==, "");
    }
}

static void
test_text_input (void)
{
  const char *path = kvs_test_write (
      "plugin.txt",
      " CPU 0/KVM-124 [001] 17.000010: kvm_exit: reason EXIT_INTR rip 0x10 info 0 0\n"
      " CPU 0/KVM-124 [001] 17.000020: my_own_event: anything, at all\n"
      " CPU 0/KVM-124 [001] 17.000030: kvm_entry: vcpu 0 rip 0x10\n",
      -1);
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("events", path);

  kvs_assert_rows (csv, "tid,event", "124,kvm_exit 124,my_own_event 124,kvm_entry");
  g_assert_cmpstr (kvs_csv_at (csv, 0, "text"), ==, "reason EXIT_INTR rip 0x10 info 0 0");
  g_assert_cmpstr (kvs_csv_at (csv, 1, "text"), ==, "anything, at all");
  assert_times ("17000010000", path, "--search=interrupt");
}

static void
test_samples (void)
{
  g_autoptr (KvsSynth) synth = kvs_synth_new (NULL);
  g_autoptr (KvsCsv) csv = NULL;
  const char *path;

  kvs_synth_access (synth,
                    &(KvsSynthAccess){ 10, 0, 7, .ip = 0x401000, .address = 0xbeef, .weight = 42 });
  kvs_synth_cycles (synth, 20, 0, 7);
  path = kvs_synth_save_perf (synth, "samples.data", NULL);
  csv = kvs_cli_csv ("events", path);
  kvs_assert_contains (kvs_csv_at (csv, 0, "text"), "ip=0x401000 addr=0xbeef");
  kvs_assert_contains (kvs_csv_at (csv, 0, "text"), "weight=42");
  kvs_assert_contains (kvs_csv_at (csv, 1, "event"), "cycles");
  kvs_assert_lacks (kvs_csv_at (csv, 1, "text"), "addr");
  assert_times ("20", path, "--event=cycles*");
}

static void
test_other_machine (void)
{
  g_autoptr (KvsSynth) synth =
      kvs_synth_new (&(KvsSynthMachine){ .big_endian = TRUE, .long_size = 4 });
  g_autoptr (KvsCsv) csv = NULL;

  kvs_synth_declare (synth, "test:mixed", "unsigned long word; __data_loc char[] name; u64 wide",
                     "\"%lx %s %llx\", REC->word, __get_str(name), REC->wide");
  kvs_synth_emit (synth, 10, 0, 7, "mixed", "word=0x11223344 name=disk wide=0x102030405");
  csv = kvs_cli_csv ("events", kvs_synth_save_dat (synth, "big.dat", NULL));
  g_assert_cmpstr (kvs_csv_at (csv, 0, "text"), ==, "11223344 disk 102030405");
}

static void
test_kernel_symbols (void)
{
  g_autoptr (KvsSynth) synth = kvs_synth_new (NULL);
  g_autoptr (KvsCsv) csv = NULL;

  kvs_synth_declare (synth, "test:call", "unsigned long site", "\"%pS\", REC->site");
  kvs_synth_emit (synth, 10, 0, 7, "call", "site=0xffffffff81000084");
  csv = kvs_cli_csv ("events",
                     kvs_synth_save_dat (synth, "call.dat", &(KvsSynthDat){ .n_symbols = 10 }));
  kvs_assert_rows (csv, "text", "kernel_function_2+0x4");
}

static void
test_text_stays_text (void)
{
  g_autoptr (KvsSynth) synth = kvs_synth_new (NULL);
  g_autoptr (KvsRun) table = NULL;
  g_autoptr (KvsCsv) csv = NULL;
  const char *path;

  kvs_synth_declare (synth, "test:said", "char words[16]", "\"%s\", REC->words");
  kvs_synth_emit (synth, 10, 0, 7, "said", "words='=1,\033[2J\xff'");
  path = kvs_synth_save_dat (synth, "said.dat", NULL);
  table = kvs_cli ("events", path);
  csv = kvs_cli_csv ("events", path);
  kvs_assert_contains (table->out, "=1,\\x1b[2J\\xff");
  g_assert_cmpstr (kvs_csv_at (csv, 0, "text"), ==, "'=1,\\x1b[2J\\xff");
}

/* libtraceevent divides by zero on one record, and the others keep their text. */
static void
test_crashing_record (void)
{
  g_autoptr (KvsSynth) synth = kvs_synth_new (NULL);
  g_autoptr (KvsRun) run = NULL;
  g_autoptr (KvsCsv) csv = NULL;

  kvs_synth_declare (synth, "test:ratio", "u32 a; u32 b", "\"%u\", REC->a / REC->b");
  for (guint b = 0; b < 3; b++)
    kvs_synth_emit (synth, 10 + b, 0, 7, "ratio", "a=12 b=%u", (b + 2) % 3);
  run = kvs_cli ("events", kvs_synth_save_dat (synth, "ratio.dat", NULL), "--format=csv");
  kvs_assert_status (run, 0);
  csv = kvs_csv_parse (run->out);
  g_assert_cmpstr (kvs_csv_at (csv, 0, "text"), ==, "6");
  g_assert_cmpstr (kvs_csv_at (csv, 2, "text"), ==, "12");
#ifdef __x86_64__ /* elsewhere it does not trap */
  kvs_assert_contains (kvs_csv_at (csv, 1, "text"), "0c000000 00000000");
  kvs_assert_contains (run->err, "Some ratio events cannot be printed");
#endif
}

static void
test_errors (void)
{
  const char *path = kvs_test_data ("x86/known.trace.dat");
  g_autoptr (KvsRun) name = kvs_cli ("events", path, "--event=kvm_exti");
  g_autoptr (KvsRun) pid = kvs_cli ("events", path, "--pid=1");
  g_autoptr (KvsRun) limit = kvs_cli ("events", path, "--limit=-1");
  g_autoptr (KvsRun) empty =
      kvs_cli ("events", kvs_test_data ("no-kvm/empty.trace.dat"), "--format=csv");
  g_autoptr (KvsCsv) without_kvm =
      kvs_cli_csv ("events", kvs_test_data ("no-kvm/sched-only.trace.dat"));

  kvs_assert_status (name, 1);
  kvs_assert_contains (name->err, "kvm_entry, kvm_");
  kvs_assert_status (pid, 1);
  kvs_assert_contains (pid->err, "--tid");
  kvs_assert_status (limit, 2);
  kvs_assert_status (empty, 0);
  g_assert_cmpstr (g_strchomp (empty->out), ==, "time_ns,cpu,tid,comm,event,text");
  g_assert_cmpuint (kvs_csv_n_rows (without_kvm), >, 0);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_data_func ("/events/command/trace-cmd/sample", "data/sample.trace.dat",
                        test_equals_trace_cmd);
  g_test_add_data_func ("/events/command/trace-cmd/arm64", "tests/data/arm64/known-6.12.trace.dat",
                        test_equals_trace_cmd);
  g_test_add_data_func ("/events/command/trace-cmd/ppc", "tests/data/ppc/pseries-6.12.trace.dat",
                        test_equals_trace_cmd);
  g_test_add_func ("/events/command/filters", test_filters);
  g_test_add_func ("/events/command/search", test_search);
  g_test_add_func ("/events/command/where", test_where);
  g_test_add_func ("/events/command/where-kinds-of-fields", test_where_kinds_of_fields);
  g_test_add_func ("/events/command/where-in-text", test_where_in_text);
  g_test_add_func ("/events/command/where-errors", test_where_errors);
  g_test_add_func ("/events/command/text-input", test_text_input);
  g_test_add_func ("/events/command/samples", test_samples);
  g_test_add_func ("/events/command/other-machine", test_other_machine);
  g_test_add_func ("/events/command/kernel-symbols", test_kernel_symbols);
  g_test_add_func ("/events/command/text-stays-text", test_text_stays_text);
  g_test_add_func ("/events/command/crashing-record", test_crashing_record);
  g_test_add_func ("/events/command/errors", test_errors);
  return g_test_run ();
}
