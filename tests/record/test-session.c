/* Whole recordings, with a script in the place of trace-cmd and perf. */
#include "fake-host.h"

#include "input/reader.h"
#include "record/record.h"
#include "support/support.h"

#include <locale.h>
#include <unistd.h>

typedef struct
{
  const KvsHost *host;
  KvsRecordOptions options;
  GString *messages; /* the error too */
} Fixture;

static void
tell (const char *message, gpointer user_data)
{
  g_string_append_printf (user_data, "%s\n", message);
}

static void
set_up (Fixture *fixture, gconstpointer data)
{
  g_autofree char *path = g_strconcat (fake_host_path ("bin"), ":/usr/bin:/bin", NULL);
  g_autofree char *script = NULL;

  fixture->host = fake_host_new ();
  fixture->messages = g_string_new (NULL);
  fixture->options = (KvsRecordOptions){ .output = fake_host_path ("out/trace.dat"),
                                         .duration = 1,
                                         .report_progress = tell,
                                         .user_data = fixture->messages };
  g_assert_true (
      g_file_get_contents (kvs_test_source ("tests/record/fake-recorder"), &script, NULL, NULL));
  fake_host_write ("bin/trace-cmd", script);
  fake_host_write ("bin/perf", script);
  /* A search that passed over them, as in a folder mounted noexec, would find the real ones. */
  g_assert_cmpint (access (fake_host_path ("bin/perf"), X_OK), ==, 0);
  fake_host_write ("out/trace.dat", "earlier");
  g_setenv ("PATH", path, TRUE);
  g_setenv ("FAKE_ARGUMENTS", fake_host_path ("arguments"), TRUE);
  g_setenv ("FAKE_RECORDING", kvs_test_data ("x86/known.trace.dat"), TRUE);
  g_setenv ("FAKE_FAILURE", "", TRUE);
  g_setenv ("FAKE_CLOCKS", "", TRUE);
  g_setenv ("FAKE_GUEST", "", TRUE);
}

static void
tear_down (Fixture *fixture, gconstpointer data)
{
  g_string_free (fixture->messages, TRUE);
}

typedef enum
{
  KVM,
  MEMORY
} Kind;

static void
record (Fixture *fixture, Kind kind, gboolean should_work, const char *expected_message)
{
  g_autoptr (GError) error = NULL;
  gboolean worked;

  g_string_truncate (fixture->messages, 0);
  worked = kind == KVM ? kvs_record_kvm (fixture->host, &fixture->options, NULL, &error)
                       : kvs_record_memory (fixture->host, &fixture->options, &error);
  if (error)
    tell (error->message, fixture->messages);
  kvs_assert_contains (fixture->messages->str, expected_message);
  g_assert_cmpint (worked, ==, should_work);
}

static void
assert_file_has (const char *relative, const char *part)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (fake_host_path (relative), &text, NULL, NULL));
  kvs_assert_contains (text, part);
}

static void
assert_outputs (const char *expected)
{
  g_autoptr (KvsRun) listing = kvs_run ("/bin/ls", "-Am", fake_host_path ("out"));

  g_assert_cmpstr (g_strchomp (listing->out), ==, expected);
}

static void
test_grouped_by_vm (Fixture *fixture, gconstpointer data)
{
  g_autoptr (KvsCsv) ports = NULL;

  fake_host_add_thread (122, 122, "qemu", "qemu|-name|beta");
  fake_host_write ("sys/kernel/tracing/saved_tgids", "134 122\n136 122\n137 122\n");
  record (fixture, KVM, TRUE, "lost: 0, vCPUs: 5, VMs: 1.");
  assert_file_has ("arguments", "--no-filter -B kvmscope-");
  assert_file_has ("arguments",
                   "-O record-tgid -e sched:sched_switch -e sched:sched_wakeup -e kvm:");
  assert_outputs ("trace.dat, trace.dat.old");
  assert_file_has ("out/trace.dat.old", "earlier");
  ports = kvs_cli_csv ("report", fixture->options.output, "--event=ioport", "--pid=122");
  g_assert_cmpint (kvs_csv_int (ports, "0x3f8:POUT", "samples"), ==, 11 + 13 + 15);
}

static void
add_vcpu_files (const char *vcpu, const char *offset, const char *guest_mode)
{
  g_autofree char *offset_path = g_strdup_printf ("sys/kernel/debug/kvm/%s/tsc-offset", vcpu);
  g_autofree char *mode_path = g_strdup_printf ("sys/kernel/debug/kvm/%s/guest_mode", vcpu);

  fake_host_write (offset_path, offset);
  fake_host_write (mode_path, guest_mode);
}

static char *
record_tsc_offsets (Fixture *fixture)
{
  g_autoptr (KvsReader) reader = NULL;
  GString *text = g_string_new (NULL);
  const GArray *offsets;

  record (fixture, KVM, TRUE, "VMs: 2.");
  reader = kvs_reader_open (fixture->options.output, &(KvsOpenOptions){ 0 }, NULL, NULL);
  offsets = kvs_reader_get_recording (reader)->tsc_offsets;
  for (guint i = 0; i < offsets->len; i++)
    {
      const KvsTscOffset *tsc = &g_array_index (offsets, KvsTscOffset, i);

      g_string_append_printf (text, "%d/%d:%d*%d>>%u ", tsc->pid, tsc->vcpu, (int) tsc->offset,
                              (int) tsc->ratio, tsc->fraction_bits);
    }
  return g_string_free (text, FALSE);
}

static void
test_tsc_offsets (Fixture *fixture, gconstpointer data)
{
  g_autofree char *without_clock = NULL, *nested = NULL, *ended = NULL;

  fake_host_add_thread (121, 121, "qemu", "qemu|-name|alpha");
  fake_host_add_thread (122, 122, "qemu", "qemu|-name|beta");
  fake_host_add_thread (500, 500, "qemu", "qemu|-name|silent");
  fake_host_write ("sys/kernel/tracing/saved_tgids", "133 121\n134 122\n");
  add_vcpu_files ("121-4/vcpu0", "-5000\n", "0\n");
  fake_host_write ("sys/kernel/debug/kvm/121-4/vcpu0/tsc-scaling-ratio", "384\n");
  fake_host_write ("sys/kernel/debug/kvm/121-4/vcpu0/tsc-scaling-ratio-frac-bits", "8\n");
  add_vcpu_files ("122-9/vcpu0", "7\n", "0\n");
  add_vcpu_files ("122-9/vcpu17", "999\n", "1\n");
  add_vcpu_files ("500-4/vcpu0", "1\n", "0\n");

  without_clock = record_tsc_offsets (fixture);
  g_assert_cmpstr (without_clock, ==, "");
  g_setenv ("FAKE_CLOCKS", "x86-tsc tsc2nsec", TRUE);
  nested = record_tsc_offsets (fixture);
  assert_file_has ("arguments", " -C tsc2nsec ");
  g_assert_cmpstr (nested, ==, "121/0:-5000*384>>8 ");

  /* One VM ends, and the other's vCPU leaves its nested guest. */
  g_setenv ("VMS", fake_host_path ("sys/kernel/debug/kvm"), TRUE);
  fixture->options.duration = 0;
  fixture->options.command = KVS_ARGV (
      "sh", "-c",
      "cd \"$VMS\"; rm -r 121-4; cd 122-9/vcpu17; echo 8 > tsc-offset; echo 0 > guest_mode");
  ended = record_tsc_offsets (fixture);
  g_assert_cmpstr (ended, ==, "121/0:-5000*384>>8 122/0:7*1>>0 122/17:8*1>>0 ");
}

static void
test_agent (Fixture *fixture, gconstpointer data)
{
  fake_host_add_thread (121, 121, "qemu", "qemu|-name|a/b|-device|{\"guest-cid\":7,\"id\":\"v0\"}");
  fake_host_add_thread (122, 122, "qemu", "qemu|-name|plain");
  fixture->options.guests = KVS_ARGV ("plain");
  record (fixture, KVM, FALSE, "“plain” has no vsock");
  fixture->options.guests = KVS_ARGV ("missing");
  record (fixture, KVM, FALSE, "No running VM is named “missing”");
  fixture->options.guests = KVS_ARGV ("a/b", "7");
  record (fixture, KVM, FALSE, "twice");
  assert_outputs ("trace.dat");

  fixture->options.guests = KVS_ARGV ("a/b:900");
  record (fixture, KVM, FALSE, "sent no whole trace");
  g_setenv ("FAKE_GUEST", kvs_test_source ("data/pair.guest.trace.dat"), TRUE);
  record (fixture, KVM, TRUE, "trace-a_b.dat. Open it");
  assert_file_has ("arguments", " -A @7:900 ");
  assert_outputs ("trace-a_b.dat, trace.dat, trace.dat.old");
}

static void
test_leftovers (Fixture *fixture, gconstpointer data)
{
  static const char *const names[] = { "kvmscope-4000000-live", "kvmscope-122-live", "kvmscope-x" };

  fake_host_add_thread (122, 122, "kvmscope-cli", "kvmscope-cli|top");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path =
          g_build_filename (fake_host_path ("sys/kernel/tracing/instances"), names[i], NULL);

      g_assert_cmpint (g_mkdir_with_parents (path, 0755), ==, 0);
    }
  record (fixture, KVM, TRUE, "Wrote");
  for (gsize i = 0; i < G_N_ELEMENTS (names); i++)
    {
      g_autofree char *path =
          g_build_filename (fake_host_path ("sys/kernel/tracing/instances"), names[i], NULL);

      g_assert_cmpint (g_file_test (path, G_FILE_TEST_EXISTS), ==, i > 0);
    }
}

static void
test_kernel_without_triggers (Fixture *fixture, gconstpointer data)
{
  g_autoptr (GError) unknown = NULL;
  g_autoptr (GError) lacking = NULL;

  fixture->options.slow_limit = fixture->options.n_slow_exits = 1;
  g_assert_false (kvs_record_slow_exits (fixture->host, &fixture->options, NULL, &unknown));
  kvs_assert_contains (unknown->message, "x86 and arm64 only");
  fake_host_write ("sys/kernel/tracing/events/kvm/kvm_exit/format",
                   "field:unsigned int exit_reason;");
  g_assert_false (kvs_record_slow_exits (fixture->host, &fixture->options, NULL, &lacking));
  kvs_assert_contains (lacking->message, "CONFIG_HIST_TRIGGERS");
  assert_outputs ("trace.dat");
}

static void
test_findings (Fixture *fixture, gconstpointer data)
{
  fixture->options.buffer_kib = 8;
  g_setenv ("FAKE_RECORDING", kvs_test_data ("x86/lost.trace.dat"), TRUE);
  record (fixture, KVM, TRUE, "Events were lost, because a buffer of 8 KiB");
  g_setenv ("FAKE_RECORDING", kvs_test_data ("no-kvm/sched-only.trace.dat"), TRUE);
  record (fixture, KVM, TRUE, "No vCPU entered or left");
  g_setenv ("FAKE_RECORDING", kvs_test_data ("x86/known-v6.trace.dat"), TRUE);
  record (fixture, KVM, TRUE, "will not say which VM");
}

static void
test_command (Fixture *fixture, gconstpointer data)
{
  fixture->options.duration = 0;
  /* It must start after the recorder. */
  fixture->options.command = KVS_ARGV ("sh", "-c", "test -s \"$FAKE_ARGUMENTS\" && exit 7");
  record (fixture, KVM, TRUE, "“sh” failed: Child process exited with code 7");
  fixture->options.command = KVS_ARGV ("no-such-program");
  record (fixture, KVM, FALSE, "Cannot run “no-such-program”");
}

static void
test_signals (Fixture *fixture, gconstpointer data)
{
  static const char *const signals[] = { "INT", "TERM", "HUP" };

  fixture->options.duration = 0;
  for (gsize i = 0; i < G_N_ELEMENTS (signals); i++)
    {
      fixture->options.command =
          KVS_ARGV ("sh", "-c", "kill -$0 $PPID; exec sleep 1000", signals[i]);
      record (fixture, KVM, TRUE, "Wrote ");
    }
}

static void
test_pid (Fixture *fixture, gconstpointer data)
{
  g_autofree char *filter =
      g_strdup_printf ("sys/kernel/tracing/instances/kvmscope-%d-vm/set_event_pid", getpid ());
  gint32 pid = 122;

  fixture->options.pids = &pid;
  fixture->options.n_pids = 1;
  record (fixture, KVM, FALSE, "There is no process 122");
  fake_host_add_thread (121, 122, "CPU 0/KVM", "");
  record (fixture, KVM, FALSE, "122 is a thread of process 121");

  fake_host_add_thread (122, 122, "qemu", "qemu");
  fixture->options.duration = 0;
  fixture->options.command =
      KVS_ARGV ("sh", "-c", "rm -r \"$0\"; exec sleep 1000", fake_host_path ("proc/122"));
  record (fixture, KVM, TRUE, "Wrote ");
  assert_file_has ("arguments", "-vm -b ");
  assert_file_has (filter, "122\n");
}

static void
test_extra_events (Fixture *fixture, gconstpointer data)
{
  fixture->options.extra_events = KVS_ARGV ("irq:softirq_entry");
  record (fixture, KVM, TRUE, "Wrote ");
  assert_file_has ("arguments", "-e irq:softirq_entry");
  fixture->options.extra_events = KVS_ARGV ("irq:nothing");
  record (fixture, KVM, FALSE, "no event “irq:nothing”");
}

static void
test_presets (Fixture *fixture, gconstpointer data)
{
  gint32 pid = 122;

  record (fixture, KVM, TRUE, "Wrote ");
  assert_file_has ("arguments", "-e kvm:kvm_emulate_insn -f failed != 0 -e kvm:kvm_exit ");

  fixture->options.extra_events = KVS_ARGV ("kvm:kvm_emulate_insn", "sched:sched_switch");
  record (fixture, KVM, TRUE, "Wrote ");
  assert_file_has ("arguments", "record-tgid -e sched:sched_wakeup -e kvm:kvm_emulate_insn "
                                "-e sched:sched_switch -e kvm:kvm_exit ");

  /* The scheduler's events are of all tasks, and the handlers only of the chosen ones. */
  fake_host_add_thread (pid, pid, "qemu", "qemu");
  fake_host_add_event ("sched:sched_waking");
  fixture->options.extra_events = NULL;
  fixture->options.preset = KVS_PRESET_FULL;
  fixture->options.pids = &pid;
  fixture->options.n_pids = 1;
  record (fixture, KVM, TRUE, "Wrote ");
  assert_file_has ("arguments", "-e sched:sched_waking -B kvmscope-");
  assert_file_has ("arguments", "!= 0 -e irq:softirq_entry ");
}

static void
test_failure_loses_nothing (Fixture *fixture, gconstpointer data)
{
  g_setenv ("FAKE_FAILURE", "late", TRUE);
  record (fixture, KVM, FALSE, "No space left on device");
  g_setenv ("FAKE_FAILURE", "early", TRUE);
  fixture->options.command = KVS_ARGV ("touch", fake_host_path ("out/command-ran"));
  record (fixture, KVM, FALSE, "trace-cmd could not record:\nfake: cannot begin");
  assert_outputs ("trace.dat");
  assert_file_has ("out/trace.dat", "earlier");

  g_setenv ("FAKE_FAILURE", "", TRUE);
  fake_host_write ("out/trace.dat.old/in-the-way", "");
  record (fixture, KVM, FALSE, "The recording is in ");
  assert_file_has ("out/trace.dat", "earlier");
}

static void
test_unfit_outputs (Fixture *fixture, gconstpointer data)
{
  fixture->options.output = fake_host_path ("out");
  record (fixture, KVM, FALSE, "it is not a regular file");
  fixture->options.output = "-";
  record (fixture, KVM, FALSE, "it is not a regular file");
  fixture->options.output = fake_host_path ("missing/trace.dat");
  record (fixture, KVM, FALSE, "missing/trace.dat: No such file");
}

static void
test_missing_recorders (Fixture *fixture, gconstpointer data)
{
  g_setenv ("PATH", fake_host_path ("out"), TRUE);
  record (fixture, KVM, FALSE, "apt install trace-cmd");
  record (fixture, MEMORY, FALSE, "apt install linux-perf");
}

static void
test_memory (Fixture *fixture, gconstpointer data)
{
  record (fixture, MEMORY, TRUE, "Wrote ");
  assert_file_has ("arguments", "c2c record -- -o ");
  assert_file_has ("arguments", " -a /bin/sh");
  assert_outputs ("trace.dat, trace.dat.old");
  fixture->options.command = KVS_ARGV ("true");
  record (fixture, MEMORY, TRUE, "Wrote ");
  assert_file_has ("arguments", " -p ");

  g_setenv ("FAKE_FAILURE", "early", TRUE);
  record (fixture, MEMORY, FALSE, "This CPU cannot sample memory");
  fake_host_write ("sys/bus/event_source/devices/ibs_op/type", "");
  record (fixture, MEMORY, FALSE, "fake: cannot begin");
  kvs_assert_lacks (fixture->messages->str, "This CPU");
}

static void
test_usage (Fixture *fixture, gconstpointer data)
{
  static const char *const mistakes[][2] = { { "--pid=", "--pid" },
                                             { "--pid=1,x", "1,x" },
                                             { "--duration=0", "above zero" },
                                             { "--duration=-1", "above zero" },
                                             { "--duration=soon", "soon" },
                                             { "--buffer-size=1", "KiB" },
                                             { "--preset=all", "one of: lean, full" },
                                             { "--preset=full", "--memory" },
                                             { "--add-event=a:b", "--memory" } };

  /* With no recorder to be found, not even a broken check could start a recording. */
  g_setenv ("PATH", fake_host_path ("out"), TRUE);
  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    {
      g_autoptr (KvsRun) run = kvs_cli ("record", "--memory", mistakes[i][0]);

      kvs_assert_status (run, 2);
      kvs_assert_contains (run->err, mistakes[i][1]);
    }
}

int
main (int argc, char **argv)
{
  static const struct
  {
    const char *path;
    void (*run) (Fixture *, gconstpointer);
  } tests[] = {
    { "/session/grouped-by-vm", test_grouped_by_vm },
    { "/session/tsc-offsets", test_tsc_offsets },
    { "/session/agent", test_agent },
    { "/session/leftovers", test_leftovers },
    { "/session/kernel-without-triggers", test_kernel_without_triggers },
    { "/session/findings", test_findings },
    { "/session/command", test_command },
    { "/session/signals", test_signals },
    { "/session/pid", test_pid },
    { "/session/extra-events", test_extra_events },
    { "/session/presets", test_presets },
    { "/session/failure-loses-nothing", test_failure_loses_nothing },
    { "/session/unfit-outputs", test_unfit_outputs },
    { "/session/missing-recorders", test_missing_recorders },
    { "/session/memory", test_memory },
    { "/session/usage", test_usage },
  };

  g_test_init (&argc, &argv, NULL);
  setlocale (LC_CTYPE, "C.UTF-8");
  for (gsize i = 0; i < G_N_ELEMENTS (tests); i++)
    g_test_add (tests[i].path, Fixture, NULL, set_up, tests[i].run, tear_down);
  return g_test_run ();
}
