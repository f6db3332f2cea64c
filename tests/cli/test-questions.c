/* The questions of docs/walkthrough.md, with their answers in the sample. */

#include "support/support.h"

#define SAMPLE kvs_test_source ("data/sample.trace.dat")
#define SLOWEST_EXIT "--vcpu=0", "--from=17.556745", "--to=17.556746"
#define MS 1e6

#define assert_near(csv, row, column, value, tolerance)                                            \
  g_assert_cmpfloat_with_epsilon ((double) kvs_csv_int_at (csv, row, column), value, tolerance)

static void
test_which_vcpu (void)
{
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("vcpus", SAMPLE);

  kvs_assert_rows (csv, "vcpu,exit_ns,top_reason", "0,2844844919,io 1,2646121816,io");
}

static void
test_tail (void)
{
  g_autoptr (KvsCsv) exits = kvs_cli_csv ("exits", SAMPLE, "--no-idle", "--sort=duration");
  g_autoptr (KvsCsv) tail = kvs_cli_csv ("histogram", SAMPLE, "--no-idle", "--min-duration=100ms");
  g_autoptr (KvsRun) report = kvs_cli ("report", SAMPLE, "--no-idle");
  g_autofree char *summary = g_strdup_printf (
      "p99 of all: %.2fus", (double) kvs_csv_int_at (exits, 204, "duration_ns") / 1e3);

  /* Of 20,431 timed exits, the 99th percentile is the 205th longest. */
  assert_near (exits, 204, "duration_ns", 3.52 * MS, 0.005 * MS);
  kvs_assert_contains (report->out, summary);
  g_assert_cmpint (kvs_csv_int_at (tail, kvs_csv_n_rows (tail) - 1, "from_ns"), ==, 167772160);
  g_assert_cmpint (kvs_csv_int_at (tail, kvs_csv_n_rows (tail) - 1, "samples"), ==, 1);
}

static void
test_slowest (void)
{
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("exits", SAMPLE, "--slowest", "1", "--no-idle");

  kvs_assert_rows (csv, "name,detail", "io,0xcfc:POUT");
  assert_near (csv, 0, "start_ns", 17556.745 * MS, 500);
  assert_near (csv, 0, "duration_ns", 174.078 * MS, 500);
  assert_near (csv, 0, "vmm_ns", 135.2 * MS, 0.05 * MS);
  assert_near (csv, 0, "asleep_ns", 18.7 * MS, 0.05 * MS);
  assert_near (csv, 0, "preempted_ns", 18.2 * MS, 0.05 * MS);
}

static void
test_preemptor (void)
{
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("preemptors", SAMPLE, SLOWEST_EXIT);

  g_assert_cmpstr (kvs_csv_at (csv, 0, "comm"), ==, "kworker/1:1");
  assert_near (csv, 0, "total_ns", 15.7 * MS, 0.05 * MS);
}

static void
test_devices (void)
{
  static const char *const devices[] = { "PCI configuration", "serial port COM1",
                                         "IA32_TSC_DEADLINE" };
  g_autoptr (KvsCsv) csv =
      kvs_cli_csv ("report", SAMPLE, "--by=device", "--sort=total", "--no-idle");
  gint64 total = 0;
  guint n_seen = 0;

  for (guint row = 0; row < kvs_csv_n_rows (csv); row++)
    {
      if (*kvs_csv_at (csv, row, "name") && n_seen < G_N_ELEMENTS (devices))
        g_assert_cmpstr (kvs_csv_at (csv, row, "name"), ==, devices[n_seen++]);
      total += kvs_csv_int_at (csv, row, "total_ns");
    }
  g_assert_cmpuint (n_seen, ==, G_N_ELEMENTS (devices));
  /* The whole exit is charged. */
  g_assert_cmpint (total, ==, 2844844919LL + 2646121816LL);
}

static void
test_own_names (void)
{
  const char *ports = kvs_test_write (
      "ioports",
      "0000-0cf7 : PCI Bus 0000:00\r\n  03f8-03ff : console\r\n0cf8-0cff : PCI conf1\r\n", -1);
  const char *symbols = kvs_test_write (
      "kallsyms", "00000000fffeba00 T pci_write\n00000000fffeba98 t next\t[bios]\n", -1);
  const char *hidden = kvs_test_write ("hidden", "00000000-00000000 : System RAM\n", -1);
  g_autoptr (KvsCsv) labels = kvs_cli_csv ("report", SAMPLE, "--event=ioport", "--names", ports);
  g_autoptr (KvsCsv) addresses = kvs_cli_csv ("report", SAMPLE, "--by=pc", "--detail=0xcfc",
                                              "--sort=max", "--guest-symbols", symbols);
  g_autoptr (KvsRun) as_user = kvs_cli ("report", SAMPLE, "--names", hidden);
  g_autoptr (KvsRun) swapped = kvs_cli ("report", SAMPLE, "--names", symbols);

  g_assert_cmpstr (kvs_csv_cell (labels, "0x3f8:POUT", "label"), ==, "console");
  g_assert_cmpstr (kvs_csv_cell (labels, "0xcfc:POUT", "label"), ==, "PCI conf1");
  kvs_assert_lacks (kvs_csv_cell (labels, "0x70:POUT", "label"), "PCI");
  g_assert_cmpstr (kvs_csv_at (addresses, 0, "label"), ==, "pci_write+0x94");
  g_assert_cmpstr (kvs_csv_at (addresses, 1, "label"), ==, "next+0x8");
  kvs_assert_status (as_user, 1);
  kvs_assert_contains (as_user->err, "as root");
  kvs_assert_status (swapped, 1);
  kvs_assert_contains (swapped->err, "kallsyms: Line 1");
}

/* One vCPU watched for a second. */
static const char *
write_second (const char *name, guint32 reason, guint n_exits, guint64 duration)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  kvs_synth_vcpu (s, 100, 101, 0);
  kvs_synth_entry (s, 1000000000, 0, 101);
  for (guint i = 1; i <= n_exits; i++)
    kvs_synth_span (s, 1000000000 + 1000000000ULL * i / (n_exits + 1), 0, 101, KVS_VMX_IO,
                    duration);
  kvs_synth_span (s, 2000000000 - 50, 0, 101, reason, 50);
  return kvs_synth_save_dat (s, name, NULL);
}

static void
test_compare (void)
{
  const char *before = write_second ("before.dat", KVS_VMX_CPUID, 100, 2000);
  const char *after = write_second ("after.dat", KVS_VMX_PAUSE, 150, 1000);
  g_autoptr (KvsCsv) files = kvs_cli_csv ("compare", before, after);
  g_autoptr (KvsCsv) ranges =
      kvs_cli_csv ("compare", before, "--before=1:1.25", "--after=1.5:", "--reason=IO_INSTRUCTION");
  g_autoptr (KvsRun) alone = kvs_cli ("compare", before);

  kvs_assert_rows (files,
                   "name,before_rate,after_rate,rate_change_pct,mean_change_pct,after_p99_ns",
                   "IO_INSTRUCTION,100.000,150.000,50.00,-50.00,1000 "
                   "PAUSE_INSTRUCTION,0.000,1.000,,,50 CPUID,1.000,0.000,-100.00,,");
  kvs_assert_rows (ranges, "before_samples,after_samples,before_rate,after_rate",
                   "25,50,100.000,100.000");
  kvs_assert_status (alone, 2);
}

static void
test_missing_events (void)
{
  const char *path = kvs_test_data ("x86/known.perf.data");
  g_autoptr (KvsRun) preemptors = kvs_cli ("preemptors", path);
  g_autoptr (KvsRun) vcpus = kvs_cli ("vcpus", path, "--format=csv");
  g_autoptr (KvsCsv) csv = kvs_csv_parse (vcpus->out);

  kvs_assert_status (preemptors, 1);
  kvs_assert_contains (preemptors->err, "perf kvm stat record -a -e sched:sched_switch");
  kvs_assert_status (vcpus, 0);
  kvs_assert_contains (vcpus->err, "kvm_userspace_exit");
  kvs_assert_rows (csv, "kvm_ns,vmm_ns,preempted_ns", ",, ,, ,, ,, ,,");
}

/* As "perf record -p" sees the scheduler. */
static void
test_missing_returns (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
  g_autoptr (KvsRun) run = NULL;

  kvs_synth_vcpu (s, 100, 101, 0);
  for (guint64 time = 1000; time < 6000; time += 1000)
    {
      kvs_synth_exit (s, time, 0, 101, KVS_VMX_IO);
      kvs_synth_switch (s, time + 100, 0, 101, KVS_TASK_PREEMPTED, 7);
      kvs_synth_entry (s, time + 500, 0, 101);
    }
  run = kvs_cli ("vcpus", kvs_synth_save_perf (s, "own.data", NULL));
  kvs_assert_status (run, 0);
  kvs_assert_contains (run->err, "overstated");
}

/* POWER's events name their process, so even a plain trace.dat has VMs. */
static void
test_power_vms (void)
{
  g_autoptr (KvsCsv) dat =
      kvs_cli_csv ("vcpus", kvs_test_data ("ppc/pseries-6.12.trace.dat"), "--sort=tid");

  /* As perf recorded them in the same run. */
  kvs_assert_rows (dat, "pid,tid,vcpu", "167,169,0 168,170,0 167,171,8 168,172,8");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/questions/which-vcpu", test_which_vcpu);
  g_test_add_func ("/questions/tail", test_tail);
  g_test_add_func ("/questions/slowest", test_slowest);
  g_test_add_func ("/questions/preemptor", test_preemptor);
  g_test_add_func ("/questions/devices", test_devices);
  g_test_add_func ("/questions/own-names", test_own_names);
  g_test_add_func ("/questions/compare", test_compare);
  g_test_add_func ("/questions/missing-events", test_missing_events);
  g_test_add_func ("/questions/missing-returns", test_missing_returns);
  g_test_add_func ("/questions/power-vms", test_power_vms);
  return g_test_run ();
}
