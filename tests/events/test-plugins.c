#include "analyses/events/viewport.h"
#include "base/paths.h"
#include "load.h"
#include "support/support.h"

#define FAULTY_PLUGIN kvs_test_built ("tests/events/faulty-plugin.so")

static const char *
write_steps (guint n_steps, gboolean then_stall)
{
  g_autoptr (KvsSynth) synth = kvs_synth_new (NULL);
  const KvsSynthFormat *step = kvs_synth_declare (synth, "test:step", "u32 step", NULL);

  kvs_synth_declare (synth, "test:stall", "u32 stall", NULL);
  for (guint i = 0; i < n_steps; i++)
    kvs_synth_emit_values (synth, 10 + i, i % 2, 7, step, KVS_SYNTH_VALUES (i));
  if (then_stall)
    kvs_synth_emit (synth, 10 + n_steps, 0, 7, "stall", "stall=1");
  return kvs_synth_save_dat (synth, "steps.dat", NULL);
}

/* NULL, and the test is skipped, in a build without Python. */
static const char *
write_script (const char *text)
{
  g_autofree char *module = kvs_find_program_file ("src/helper/python/kvmscope-python.so");

  if (module && g_file_set_contents (kvs_test_scratch ("plugin.py"), text, -1, NULL))
    return kvs_test_scratch ("plugin.py");
  g_test_skip ("built without Python");
  return NULL;
}

static KvsEventViewport *
make_viewport (KvsPrinter *printer)
{
  g_autoptr (KvsEventList) list = kvs_event_list_new (kvs_printer_get_workspace (printer));

  return kvs_event_viewport_new (list, printer);
}

static void
assert_texts (KvsEventViewport *viewport, guint64 first, guint n_rows, const char *expected)
{
  g_autoptr (KvsTable) table = kvs_event_viewport_read (viewport, first, n_rows, NULL, NULL);
  g_autoptr (GString) texts = g_string_new (NULL);

  for (guint row = 0; row < kvs_table_get_n_rows (table); row++)
    g_string_append_printf (texts, "%s%s", row > 0 ? " " : "",
                            kvs_table_get_cell (table, row, KVS_EVENT_COLUMN_TEXT)->text);
  g_assert_cmpstr (texts->str, ==, expected);
}

static void
assert_warning (KvsPrinter *printer, const char *expected)
{
  g_autofree char *warning = kvs_printer_take_warning (printer);

  g_assert_cmpstr (warning, ==, expected);
}

static void
test_crash_and_hang (void)
{
  g_autoptr (KvsTrace) trace = load_trace (write_steps (4, TRUE));
  g_autoptr (KvsWorkspace) workspace = kvs_workspace_new (trace);
  g_autoptr (KvsPrinter) printer = kvs_printer_new (workspace, KVS_ARGV (FAULTY_PLUGIN));
  g_autoptr (KvsEventViewport) viewport = make_viewport (printer);

  assert_texts (viewport, 0, 4, "plugin-0 plugin-1 step=2 plugin-3");
  assert_warning (printer, "A plugin crashed on step, so the default text is shown.");
  kvs_printer_set_timeout (printer, 2000);
  assert_texts (viewport, 3, 9, "plugin-3 stall=1");
  assert_warning (printer, "A plugin stopped responding on stall, so the default text is shown.");
  assert_warning (printer, NULL);
}

static gpointer
cancel_soon (gpointer cancellable)
{
  g_usleep (G_USEC_PER_SEC / 5);
  g_cancellable_cancel (cancellable);
  return NULL;
}

static void
test_cancel_during_hang (void)
{
  g_autoptr (KvsTrace) trace = load_trace (write_steps (1, TRUE));
  g_autoptr (KvsWorkspace) workspace = kvs_workspace_new (trace);
  g_autoptr (KvsPrinter) printer = kvs_printer_new (workspace, KVS_ARGV (FAULTY_PLUGIN));
  g_autoptr (KvsEventViewport) viewport = make_viewport (printer);
  g_autoptr (GCancellable) cancellable = g_cancellable_new ();
  g_autoptr (KvsJob) job = kvs_job_new (cancellable);
  g_autoptr (GError) error = NULL;
  GThread *thread = g_thread_new ("cancel", cancel_soon, cancellable);

  kvs_printer_set_timeout (printer, G_MAXINT);
  g_assert_null (kvs_event_viewport_read (viewport, 0, 2, job, &error));
  g_assert_error (error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
  g_thread_join (thread);
  assert_texts (viewport, 0, 1, "plugin-0");
  assert_warning (printer, NULL);
}

/* Each text ends with the number of calls so far. */
static void
test_only_visible_rows (void)
{
  const char *script = write_script ("calls = 0\n"
                                     "def count(seq, event):\n"
                                     "    global calls\n"
                                     "    calls += 1\n"
                                     "    seq.puts('%s#%d' % (event['step'], calls))\n"
                                     "def register(pevent):\n"
                                     "    pevent.register_event_handler('test', 'step', count)\n");
  g_autoptr (KvsTrace) trace = load_trace (write_steps (200000, FALSE));
  g_autoptr (KvsWorkspace) workspace = kvs_workspace_new (trace);
  g_autoptr (KvsPrinter) printer = kvs_printer_new (workspace, KVS_ARGV (script));
  g_autoptr (KvsEventViewport) viewport = make_viewport (printer);

  if (!script)
    return;
  assert_texts (viewport, 0, 3, "0#1 1#2 2#3");
  assert_texts (viewport, 1, 3, "1#2 2#3 3#4");
  assert_texts (viewport, 123456, 2, "123456#5 123457#6");
  assert_texts (viewport, 199999, 5, "199999#7");
}

static void
test_interface (void)
{
  const char *script = write_script (
      "import struct, tracecmd\n"
      "def show(seq, event):\n"
      "    print('chatter')\n"
      "    assert isinstance(event, tracecmd.Event) and 'nope' not in event\n"
      "    assert event.num_field('nope') is None and event.str_field('tag') == 'abc'\n"
      "    assert list(event.keys()) == ['port', 'tag', 'name']\n"
      "    assert event.common_keys == ['common_type', 'common_flags', 'common_preempt_count',\n"
      "                                 'common_pid']\n"
      "    assert event[event.common_keys[-1]] == 7\n"
      "    assert struct.unpack(endian + 'H', event['port'].data) == (long(event['port']),)\n"
      "    seq.puts('%d %x %s|' % (int(event['port']), event['port'], event['port']))\n"
      "    seq.puts('%s %s|' % (event['tag'], event['name']))\n"
      "    seq.puts('%s %d %d %s %d|' % (event.name, event.ts, event.cpu, event.comm, event.pid))\n"
      "    return event.ts == 20\n"
      "def register(pevent):\n"
      "    global endian\n"
      "    endian = pevent.file_endian\n"
      "    pevent.register_event_handler('test', 'mixed', show)\n");

  for (gboolean big_endian = FALSE; script && big_endian <= TRUE; big_endian++)
    {
      g_autoptr (KvsSynth) synth = kvs_synth_new (&(KvsSynthMachine){ .big_endian = big_endian });
      g_autoptr (KvsCsv) csv = NULL;

      kvs_synth_thread (synth, 7, 7, "worker");
      kvs_synth_declare (synth, "test:mixed", "u16 port; char tag[8]; __data_loc char[] name",
                         "\"default\"");
      kvs_synth_emit (synth, 10, 1, 7, "mixed", "port=0x3f8 tag=abc name=disk");
      kvs_synth_emit (synth, 20, 0, 7, "mixed", "port=1 tag=abc name=net");
      csv =
          kvs_cli_csv ("events", kvs_synth_save_dat (synth, "mixed.dat", NULL), "--plugin", script);
      g_assert_cmpstr (kvs_csv_at (csv, 0, "text"), ==,
                       "1016 3f8 1016|abc disk|mixed 10 1 worker 7|");
      g_assert_cmpstr (kvs_csv_at (csv, 1, "text"), ==,
                       "1 1 1|abc net|mixed 20 0 worker 7|default");
    }
}

static void
test_raising_handler (void)
{
  const char *script = write_script ("def show(seq, event):\n"
                                     "    seq.puts('fine')\n"
                                     "    1 / (int(event['step']) % 2)\n"
                                     "def register(pevent):\n"
                                     "    pevent.register_event_handler('test', 'step', show)\n");
  g_autoptr (KvsRun) run = NULL;
  g_autoptr (KvsCsv) csv = NULL;
  const char *complaint;

  if (!script)
    return;
  run = kvs_cli ("events", write_steps (4, FALSE), "--plugin", script, "--format=csv");
  kvs_assert_status (run, 0);
  csv = kvs_csv_parse (run->out);
  kvs_assert_rows (csv, "text", "step=0 fine step=2 fine");
  complaint = strstr (run->err, "plugin.py:3: ZeroDivisionError");
  g_assert_nonnull (complaint);
  kvs_assert_lacks (strchr (complaint, '\n'), "ZeroDivisionError");
}

static void
assert_refused (const char *plugin, const char *reason)
{
  g_autoptr (KvsRun) run = NULL;

  if (!plugin)
    return;
  run = kvs_cli ("events", write_steps (1, FALSE), "--plugin", FAULTY_PLUGIN, "--plugin", plugin);
  kvs_assert_status (run, 1);
  kvs_assert_contains (run->err, plugin);
  kvs_assert_contains (run->err, reason);
  g_assert_cmpstr (run->out, ==, "");
}

static void
test_refusals (void)
{
  assert_refused (kvs_test_scratch ("missing.so"), "No such file");
  assert_refused (kvs_test_write ("words.so", "words", -1), "Cannot load");
  assert_refused (write_script ("x = 1\n"), "no function named register");
  assert_refused (write_script ("def register(:\n"), "SyntaxError");
  assert_refused (write_script ("\nimport no_such_module\n"), "plugin.py:2: ModuleNotFoundError");
  assert_refused (write_script ("import os\nos._exit(1)\n"), "crashed while loading");
}

static void
test_programs_do_not_link_python (void)
{
  static const char *const programs[] = { "kvmscope-cli", "kvmscope-helper", "kvmscope" };

  for (gsize i = 0; i < G_N_ELEMENTS (programs); i++)
    if (g_file_test (kvs_test_built (programs[i]), G_FILE_TEST_EXISTS))
      {
        g_autoptr (KvsRun) run = kvs_run ("/usr/bin/ldd", kvs_test_built (programs[i]));

        kvs_assert_contains (run->out, "libglib");
        kvs_assert_lacks (run->out, "libpython");
      }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/events/plugins/crash-and-hang", test_crash_and_hang);
  g_test_add_func ("/events/plugins/cancel-during-hang", test_cancel_during_hang);
  g_test_add_func ("/events/plugins/only-visible-rows", test_only_visible_rows);
  g_test_add_func ("/events/plugins/interface", test_interface);
  g_test_add_func ("/events/plugins/raising-handler", test_raising_handler);
  g_test_add_func ("/events/plugins/refusals", test_refusals);
  g_test_add_func ("/events/plugins/not-linked", test_programs_do_not_link_python);
  return g_test_run ();
}
