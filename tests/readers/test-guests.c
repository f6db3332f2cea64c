/* A host and its guests on one time axis. */
#include "common.h"
#include "support/synth-bytes.h"

#define PAIR kvs_test_source ("data/pair.trace.dat")
#define PAIR_GUEST kvs_test_source ("data/pair.guest.trace.dat")
#define TASKS "guest_comm,samples,guest_ns,exit_ns,preempted_ns,top_reason"
#define RIGHT_TASKS "scribe,1,5000,3000,2000,CPUID porter,1,4000,1000,0,IO_INSTRUCTION"
#define OPTION_TRACEID 11
#define OPTION_GUEST 13
#define OPTION_VM_MAP 0x4b56
/* The writer's TIME_SHIFT names this host. */
#define HOST_ID 0x1234
#define GUEST_ID 0x77
#define PORTER 7
#define SCRIBE 8
#define AHEAD 500000

static KvsSynth *
make_host (void)
{
  KvsSynth *s = kvs_two_vms (NULL);

  kvs_synth_entry (s, 10000, 0, A);
  kvs_synth_span (s, 12000, 0, A, KVS_VMX_IO, 1000);
  kvs_synth_exit (s, 16000, 0, A, KVS_VMX_CPUID);
  kvs_synth_switch (s, 16500, 0, A, KVS_TASK_PREEMPTED, WORKER);
  kvs_synth_switch (s, 18500, 0, WORKER, KVS_TASK_SLEEPING, A);
  kvs_synth_entry (s, 19000, 0, A);
  kvs_synth_span (s, 23000, 0, A, KVS_VMX_HLT, 1000);
  /* The other VM is outside its guest for nearly all of that time. */
  kvs_synth_span (s, 9000, 1, C, KVS_VMX_HLT, 15000);
  return s;
}

/* By the host's clock, porter runs from 10 µs, and scribe from 15 µs to 23 µs. */
static KvsSynth *
make_guest (guint64 ahead, guint rate)
{
  KvsSynth *s = kvs_synth_new (NULL);

  kvs_synth_thread (s, PORTER, PORTER, "porter");
  kvs_synth_thread (s, SCRIBE, SCRIBE, "scribe");
  kvs_synth_switch (s, ahead + rate * 10000UL, 0, 0, KVS_TASK_RUNNABLE, PORTER);
  kvs_synth_switch (s, ahead + rate * 15000UL, 0, PORTER, KVS_TASK_SLEEPING, SCRIBE);
  kvs_synth_switch (s, ahead + rate * 23000UL, 0, SCRIBE, KVS_TASK_SLEEPING, 0);
  return s;
}

static const char *
save_linked_host (KvsSynth *s, guint64 id, KvsSynthDat settings)
{
  g_auto (KvsBlob) guest = { 0 }, own = { 0 };

  kvs_blob_u64 (&own, id);
  kvs_blob_string (&guest, "demo");
  kvs_blob_u64 (&guest, GUEST_ID);
  kvs_blob_u32 (&guest, 1);
  kvs_blob_u32 (&guest, 0);
  kvs_blob_u32 (&guest, A);
  settings.options = (KvsSynthOption[]){ { OPTION_TRACEID, own.data, own.size },
                                         { OPTION_GUEST, guest.data, guest.size } };
  settings.n_options = 2;
  return kvs_synth_save_dat (s, "host.dat", &settings);
}

static const char *
save_linked_guest (KvsSynth *s, gint64 shift, KvsSynthDat settings)
{
  g_auto (KvsBlob) own = { 0 };

  kvs_blob_u64 (&own, GUEST_ID);
  settings.options = &(KvsSynthOption){ OPTION_TRACEID, own.data, own.size };
  settings.n_options = 1;
  settings.time_shifts = &(KvsSynthTimeShift){ .offset = shift };
  settings.n_time_shifts = 1;
  return kvs_synth_save_dat (s, "guest.dat", &settings);
}

/* The tasks that had an exit, with the costliest first. */
#define expect_tasks(rows, ...)                                                                    \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (KvsCsv) tasks = kvs_cli_csv ("tasks", __VA_ARGS__);                                 \
    kvs_assert_rows (tasks, TASKS, rows);                                                          \
  }                                                                                                \
  G_STMT_END

#define expect_failure(status, cause, ...)                                                         \
  G_STMT_START                                                                                     \
  {                                                                                                \
    g_autoptr (KvsRun) failed = kvs_cli (__VA_ARGS__);                                             \
    kvs_assert_status (failed, status);                                                            \
    kvs_assert_contains (failed->err, cause);                                                      \
    g_assert_cmpstr (failed->out, ==, "");                                                         \
  }                                                                                                \
  G_STMT_END

static void
test_real_pair (void)
{
  g_autoptr (KvsRun) run = kvs_cli ("tasks", PAIR, "--guest", PAIR_GUEST, "--format=csv");
  g_autoptr (KvsCsv) tasks = kvs_csv_parse (run->out);
  g_autoptr (KvsCsv) vcpus = kvs_cli_csv ("vcpus", PAIR);
  g_autoptr (KvsCsv) writes =
      kvs_cli_csv ("report", PAIR, "--guest", PAIR_GUEST, "--by=guest-task", "--detail=0x80:POUT");
  g_autoptr (KvsCsv) ports = kvs_cli_csv ("report", PAIR, "--guest", PAIR_GUEST, "--event=ioport",
                                          "--guest-task=scribe", "--reader=libtracecmd");
  g_autoptr (KvsCsv) probes =
      kvs_cli_csv ("report", PAIR, "--guest", PAIR_GUEST, "--guest-task=164",
                   "--detail=CPUID 0x12345678", "--by=mode");

  kvs_assert_contains (run->err, "well synchronised: 100.0% of 7702 events");
  g_assert_cmpint (kvs_csv_int (tasks, "guest_tid=163", "exit_ns"), ==, 373500624);
  g_assert_cmpint (kvs_csv_int (tasks, "guest_comm=courier", "preempted_ns"), ==, 190773287);
  /* These counts are those of pair.counts.tsv. */
  kvs_assert_rows (writes, "guest_comm,guest_tid,samples", "porter,163,500 courier,166,120");
  kvs_assert_rows (ports, "name,samples", "0x3ff:PIN,200");
  kvs_assert_rows (probes, "mode,samples", "user,300");

  for (const char *const *column = KVS_ARGV ("guest_ns", "exit_ns", "preempted_ns"); *column;
       column++)
    {
      gint64 sum = 0;

      for (guint row = 0; row < kvs_csv_n_rows (tasks); row++)
        sum += kvs_csv_int_at (tasks, row, *column);
      g_assert_cmpint (sum, ==,
                       kvs_csv_int_at (vcpus, 0, *column) + kvs_csv_int_at (vcpus, 1, *column));
    }
}

static void
test_offer (void)
{
  g_autoptr (KvsRun) alone = kvs_cli ("info", PAIR),
                     both = kvs_cli ("info", PAIR, "--guest", PAIR_GUEST);

  kvs_assert_contains (alone->err, "pair.guest.trace.dat");
  kvs_assert_lacks (both->err, "beside");
  expect_failure (1, "--guest", "tasks", PAIR);
  expect_failure (1, "--guest", "report", PAIR, "--by=guest-task");
  expect_failure (1, "--guest", "exits", PAIR, "--guest-task=porter");
}

static void
test_time_shift (void)
{
  g_autoptr (KvsSynth) host = make_host (), guest = make_guest (AHEAD, 1);
  const char *ours = save_linked_host (host, HOST_ID, (KvsSynthDat){ 0 });
  const char *theirs = save_linked_guest (guest, -AHEAD, (KvsSynthDat){ 0 });
  g_autoptr (KvsCsv) exits = kvs_cli_csv ("exits", ours, "--guest", theirs, "--tid=101");
  g_autoptr (KvsCsv) names = kvs_cli_csv ("tasks", ours, "--guest", theirs);

  expect_tasks (RIGHT_TASKS, ours, "--guest", theirs);
  kvs_assert_rows (names, "vm,guest_tid", "demo,8 demo,7");
  kvs_assert_rows (exits, "name,guest_comm", "IO_INSTRUCTION,porter CPUID,scribe HLT,");
  expect_tasks ("scribe,0,1000,2000,1500,CPUID", ours, "--guest", theirs, "--from=0.000017",
                "--to=0.000020");

  /* An offset in only one file must not pull the two apart. */
  ours = save_linked_host (host, HOST_ID, (KvsSynthDat){ .offset = 70000000 });
  expect_tasks (RIGHT_TASKS, ours, "--guest", theirs);
}

static void
test_wrong_files (void)
{
  g_autoptr (KvsSynth) host = make_host (), guest = make_guest (AHEAD, 1);
  const char *ours = save_linked_host (host, HOST_ID, (KvsSynthDat){ 0 });
  const char *theirs = save_linked_guest (guest, -AHEAD, (KvsSynthDat){ 0 });
  g_autoptr (GBytes) before = kvs_test_read (theirs);
  g_autoptr (GBytes) after = NULL;

  expect_failure (1, "another run", "tasks", ours, "--guest", PAIR_GUEST);
  expect_failure (1, "host’s own trace", "tasks", ours, "--guest", ours);
  expect_failure (1, "Swap them", "tasks", theirs, "--guest", ours);
  expect_failure (1, "Give each guest once", "tasks", ours, "--guest", theirs, "--guest", theirs);
  expect_failure (1, "missing.dat", "tasks", ours, "--guest", "missing.dat");
  expect_failure (2, "once for each --guest", "tasks", ours, "--guest-offset=1");
  expect_failure (2, "equally often", "compare", ours, ours, "--guest", theirs);
  expect_failure (2, "guest.dat", "export", ours, "--guest", theirs, "-o", theirs);
  after = kvs_test_read (theirs);
  g_assert_true (g_bytes_equal (before, after));
}

static void
test_poor_synchronisation (void)
{
  g_autoptr (KvsSynth) host = make_host (), guest = make_guest (AHEAD, 1);
  const char *ours = save_linked_host (host, HOST_ID, (KvsSynthDat){ 0 });
  /* The second switch now falls into an exit, and the third beyond the host's trace. */
  g_autoptr (KvsRun) late = kvs_cli ("tasks", ours, "--guest",
                                     save_linked_guest (guest, 1500 - AHEAD, (KvsSynthDat){ 0 }));
  g_autoptr (KvsRun) apart =
      kvs_cli ("report", ours, "--guest", save_linked_guest (guest, 0, (KvsSynthDat){ 0 }));

  kvs_assert_contains (late->err, "poorly synchronised: only 50.0% of 2 events");
  kvs_assert_contains (apart->err, "No event of the guest demo lies within");
}

static void
test_offset_of_the_user (void)
{
  g_autoptr (KvsSynth) host = make_host (), guest = make_guest (AHEAD, 1);
  const char *ours = kvs_synth_save_dat (host, "host.dat", NULL);
  const char *theirs = kvs_synth_save_perf (guest, "guest.data", NULL);

  expect_failure (1, "--guest-offset", "tasks", ours, "--guest", theirs);
  expect_failure (2, "Invalid offset", "tasks", ours, "--guest", theirs, "--guest-offset=soon");
  /* Two threads are vCPU 0, and a plain trace.dat does not tell their VMs. */
  expect_failure (1, "--guest-tids", "tasks", ours, "--guest", theirs, "--guest-offset=-0.0005");
  expect_failure (1, "are no vCPUs", "tasks", ours, "--guest", theirs, "--guest-offset=0",
                  "--guest-tids=50");
  expect_tasks (RIGHT_TASKS, ours, "--guest", theirs, "--guest-offset=-0.0005", "--guest-tids=101");
  /* With process ids, the guest's events tell which VM it is. */
  expect_tasks (RIGHT_TASKS, kvs_synth_save_perf (host, "host.data", NULL), "--guest", theirs,
                "--guest-offset=-0.0005");
  expect_failure (1, "counts ticks", "tasks", ours, "--guest-offset=0", "--guest",
                  kvs_synth_save_dat (guest, "ticks.dat", &(KvsSynthDat){ .clock = "x86-tsc" }));
}

static void
test_tsc_offsets (void)
{
  static const char map[] = "kvmscope-vm-map\t1\n"
                            "process\t100\tdemo\nthread\t101\t100\t\nthread\t201\t200\t\n"
                            "tsc\t100\t0\t500000\t8\t2\ntsc\t200\t0\t490000\t1\t0\n";
  const KvsSynthOption option = { OPTION_VM_MAP, map, strlen (map) };
  g_autoptr (KvsSynth) host = make_host (), guest = make_guest (AHEAD, 2);
  const char *theirs =
      kvs_synth_save_dat (guest, "guest.dat", &(KvsSynthDat){ .clock = "x86-tsc" });
  KvsSynthDat settings = { .clock = "x86-tsc", .options = &option, .n_options = 1 };

  expect_tasks (RIGHT_TASKS, kvs_synth_save_dat (host, "ticks.dat", &settings), "--guest", theirs,
                "--tsc-khz=1000000");
  settings.tsc2nsec.multiplier = 1;
  settings.tsc2nsec.shift = 1;
  expect_tasks ("scribe,1,2500,1500,1000,CPUID porter,1,2000,500,0,IO_INSTRUCTION",
                kvs_synth_save_dat (host, "host.dat", &settings), "--guest", theirs);
  expect_failure (1, "-C x86-tsc", "tasks", kvs_test_scratch ("host.dat"), "--guest",
                  kvs_synth_save_dat (guest, "local.dat", NULL));
}

static void
test_events_are_merged (void)
{
  g_autoptr (KvsSynth) host = make_host (), guest = make_guest (AHEAD, 1);
  const char *ours = save_linked_host (host, HOST_ID, (KvsSynthDat){ 0 });
  const char *theirs = save_linked_guest (guest, -AHEAD, (KvsSynthDat){ 0 });
  g_autoptr (KvsCsv) all =
      kvs_cli_csv ("events", ours, "--guest", theirs, "--from=0.000013", "--to=0.000017");
  g_autoptr (KvsCsv) found =
      kvs_cli_csv ("events", ours, "--guest", theirs, "--search=next_comm=scribe");
  g_autoptr (KvsCsv) filtered =
      kvs_cli_csv ("events", ours, "--guest", theirs, "--from=0.000013", "--to=0.000017",
                   "--where=next_comm == 'scribe' || exit_reason >= 0");
  g_autoptr (KvsCsv) other = kvs_cli_csv ("events", ours, "--guest", theirs, "--tid=201");
  g_autoptr (KvsRun) json = kvs_cli ("export", ours, "--guest", theirs, "-o", "-");

  kvs_assert_rows (all, "time_ns,event,guest",
                   "13000,kvm_entry, 15000,sched_switch,demo 16000,kvm_exit, 16500,sched_switch,");
  kvs_assert_rows (found, "time_ns,comm", "15000,porter");
  kvs_assert_rows (filtered, "time_ns,guest", "15000,demo 16000,");
  kvs_assert_rows (other, "event", "kvm_exit kvm_entry");
  kvs_assert_contains (json->out,
                       "\"name\":\"scribe\",\"cat\":\"guest-task\",\"ts\":15.000,\"dur\":8.000");
  kvs_assert_contains (json->out, "\"guest_task\":\"porter\"");
}

static void
deliver (KvsSynth *s, guint64 time, int sender, guint vector)
{
  kvs_synth_exit (s, time, 0, A, KVS_VMX_EXTERNAL_INTERRUPT);
  kvs_synth_emit (s, time + 100, sender == A ? 0 : 1, sender, "kvm_apic_accept_irq", "vec=%u",
                  vector);
  kvs_synth_emit (s, time + 200, 0, A, "kvm_inj_virq", "vector=%u", vector);
  kvs_synth_entry (s, time + 300, 0, A);
}

static void
test_handlers (void)
{
  g_autoptr (KvsSynth) host = kvs_two_vms (NULL), guest = kvs_synth_new (NULL);
  g_autoptr (KvsCsv) interrupts = NULL, handled = NULL, handlers = NULL;
  const char *ours, *theirs;

  kvs_synth_entry (host, 100, 0, A);
  deliver (host, 1000, A, 0xec);
  deliver (host, 2000, VM1, 0x23);
  deliver (host, 3000, A, 0xec);
  kvs_synth_span (host, 9000, 0, A, KVS_VMX_HLT, 100);
  for (const char *const *event =
           KVS_ARGV ("irq_vectors:local_timer_entry", "irq_vectors:local_timer_exit");
       *event; event++)
    kvs_synth_declare (guest, *event, "int vector", NULL);
  kvs_synth_declare (guest, "irq:softirq_entry", "unsigned int vec", NULL);
  kvs_synth_declare (guest, "irq:softirq_exit", "unsigned int vec", NULL);
  kvs_synth_declare (guest, "irq:irq_handler_entry", "int irq; __data_loc char[] name", NULL);
  kvs_synth_declare (guest, "irq:irq_handler_exit", "int irq", NULL);
  kvs_synth_emit (guest, 1350, 0, 0, "local_timer_entry", "vector=236");
  kvs_synth_emit (guest, 1400, 0, 0, "local_timer_exit", "vector=236");
  kvs_synth_emit (guest, 1500, 0, 0, "softirq_entry", "vec=3");
  kvs_synth_emit (guest, 2380, 0, 0, "irq_handler_entry", "irq=9 name=eth0");
  kvs_synth_emit (guest, 2400, 0, 0, "irq_handler_exit", "irq=9");
  kvs_synth_emit (guest, 2500, 0, 0, "softirq_exit", "vec=3");
  /* A timer never leads to a device's handler. */
  kvs_synth_emit (guest, 3400, 0, 0, "irq_handler_entry", "irq=9 name=eth0");
  kvs_synth_emit (guest, 3410, 0, 0, "irq_handler_exit", "irq=9");
  ours = save_linked_host (host, HOST_ID, (KvsSynthDat){ 0 });
  theirs = save_linked_guest (guest, 0, (KvsSynthDat){ 0 });

  interrupts = kvs_cli_csv ("exits", ours, "--guest", theirs, "--event=interrupt");
  kvs_assert_rows (interrupts, "duration_ns,handler,handled_ns",
                   "200,local_timer,250 200,eth0,280 200,,");
  handled = kvs_cli_csv ("report", ours, "--guest", theirs, "--event=handled");
  kvs_assert_rows (handled, "name,total_ns", "0x23,280 0xec,250");
  handlers = kvs_cli_csv ("report", ours, "--guest", theirs, "--event=guest-irq", "--sort=total");
  kvs_assert_rows (handlers, "name,total_ns", "NET_RX,980 local_timer,50 eth0,30");
}

static void
test_symbols (void)
{
  g_autoptr (KvsSynth) host = kvs_two_vms (NULL), guest = make_guest (0, 1);
  const char *file =
      kvs_compress ("gzip", kvs_test_write ("map", "ffffffff81000000 T mine\n", -1), "map.gz");
  g_autoptr (GBytes) packed = kvs_test_read (file);
  g_autoptr (KvsCsv) own = NULL, given = NULL;
  const char *ours, *theirs;

  for (guint cpu = 0; cpu < 2; cpu++)
    {
      kvs_synth_emit (host, 11000, cpu, cpu ? C : A, "kvm_exit",
                      "exit_reason=10 isa=1 guest_rip=0xffffffff81000004");
      kvs_synth_entry (host, 12000, cpu, cpu ? C : A);
    }
  ours = save_linked_host (host, HOST_ID, (KvsSynthDat){ 0 });
  theirs = save_linked_guest (guest, 0, (KvsSynthDat){ .n_symbols = 3 });

  /* A guest's symbols say nothing about another VM. */
  own = kvs_cli_csv ("exits", ours, "--guest", theirs);
  kvs_assert_rows (own, "tid,symbol", "101,kernel_function_0+0x4 201,");
  given = kvs_cli_csv ("report", ours, "--guest", theirs, "--by=function,mode", "--guest-symbols",
                       file);
  kvs_assert_rows (given, "function,mode,samples", "mine,kernel,2");
  expect_failure (1, "truncated", "report", ours, "--guest-symbols",
                  kvs_test_write ("cut.gz", g_bytes_get_data (packed, NULL),
                                  (gssize) g_bytes_get_size (packed) - 4));
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/guests/real-pair", test_real_pair);
  g_test_add_func ("/guests/offer", test_offer);
  g_test_add_func ("/guests/time-shift", test_time_shift);
  g_test_add_func ("/guests/wrong-files", test_wrong_files);
  g_test_add_func ("/guests/poor-synchronisation", test_poor_synchronisation);
  g_test_add_func ("/guests/offset-of-the-user", test_offset_of_the_user);
  g_test_add_func ("/guests/tsc-offsets", test_tsc_offsets);
  g_test_add_func ("/guests/events-are-merged", test_events_are_merged);
  g_test_add_func ("/guests/handlers", test_handlers);
  g_test_add_func ("/guests/symbols", test_symbols);
  return g_test_run ();
}
