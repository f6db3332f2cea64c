#include "fuzz/targets.h"
#include "support/support.h"

#include <linux/perf_event.h>
#include <string.h>

static const KvsSynthMachine machines[] = { { 0 },
                                            { .big_endian = TRUE, .long_size = 4, .svm = TRUE } };

/* For the readers alone, which do not look into formats: with small pages and one short format,
 * nearly every mutation hits something that they read. */
static KvsSynth *
record_briefly (const KvsSynthMachine *machine)
{
  KvsSynthMachine small = *machine;
  KvsSynth *s;

  small.page_size = 256;
  s = kvs_synth_new (&small);
  kvs_synth_vcpu (s, 100, 101, 0);
  kvs_synth_thread (s, 200, 200, "other");
  kvs_synth_declare (s, "kvm:note", "__data_loc char[] text", NULL);
  kvs_synth_emit (s, 1000, 0, 101, "note", "text=short");
  kvs_synth_emit (s, 2000, 1, 200, "note", "text=%0130d", 1);
  kvs_synth_lose (s, 1, 3);
  kvs_synth_emit (s, 2500, 1, 101, "note", "text=after");
  kvs_synth_emit (s, 900000000, 1, 101, "note", "text=late");
  return s;
}

static KvsSynth *
record_a_little_of_everything (const KvsSynthMachine *machine)
{
  KvsSynth *s = kvs_synth_new (machine);

  kvs_synth_vcpu (s, 100, 101, 0);
  kvs_synth_thread (s, 200, 200, "other");
  kvs_synth_span (s, 1000, 0, 101, KVS_VMX_HLT, 500);
  kvs_synth_exit (s, 2000, 0, 101, KVS_VMX_IO);
  kvs_synth_emit (s, 2100, 0, 101, "kvm_pio", "rw=1 port=0x3f8");
  kvs_synth_emit (s, 2200, 0, 101, "kvm_userspace_exit", "reason=2");
  kvs_synth_switch (s, 2300, 0, 101, KVS_TASK_SLEEPING, 200);
  kvs_synth_wake (s, 2400, 0, 200, "sched_wakeup", 101);
  kvs_synth_switch (s, 2500, 1, 0, KVS_TASK_RUNNABLE, 101);
  kvs_synth_entry (s, 2600, 1, 101);
  kvs_synth_lose (s, 1, 3);
  kvs_synth_exit (s, 900000000, 1, 101, KVS_VMX_EPT_MISCONFIG);
  kvs_synth_emit (s, 900000100, 1, 101, "kvm_mmio", "type=1 gpa=0xfee00030");
  kvs_synth_switch (s, 900000200, 1, 101, KVS_TASK_PREEMPTED, 200);
  kvs_synth_switch (s, 900000300, 1, 200, KVS_TASK_BLOCKED, 101);
  kvs_synth_entry (s, 900000400, 1, 101);
  return s;
}

typedef KvsSynth *(*RecordFunc) (const KvsSynthMachine *machine);

static void
add_dat_seeds (GPtrArray *seeds, RecordFunc record)
{
  static const KvsSynthTimeShift shifts[] = { { 0, 5 }, { 3000, -5 } };
  static const KvsSynthDat settings[] = {
    { .version = 6, .cpustat = TRUE, .n_symbols = 2, .discarded_events = TRUE },
    { .compression = "none", .absolute_stamps = TRUE, .date_us = 7, .offset = 9 },
    { .compression = "none",
      .clock = "x86-tsc",
      .tsc2nsec = { 3, 1, 0 },
      .time_shifts = shifts,
      .n_time_shifts = 2,
      .interpolate_time_shifts = TRUE },
    { .compression = "zstd", .cpustat = TRUE },
    { .compression = "zlib" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (machines); i++)
    {
      g_autoptr (KvsSynth) s = record (&machines[i]);

      if (i > 0)
        kvs_synth_instance (s, "instance");
      kvs_synth_entry (s, 900001000, 0, 101);
      for (gsize j = 0; j < G_N_ELEMENTS (settings); j++)
        g_ptr_array_add (seeds, kvs_test_read (kvs_synth_save_dat (s, "seed", &settings[j])));
    }
}

static int
to_namespace (int id, guint64 time)
{
  return id >= 200 ? 0 : id - 90;
}

static void
add_perf_seeds (GPtrArray *seeds, RecordFunc record)
{
  static const KvsSynthPerf settings[] = {
    { .round_length = 4 },
    { .pipe = TRUE },
    { .compressed = 1, .attr_size = 136 },
    { .compressed = 2, .pipe = TRUE },
    { .no_sample_id_all = TRUE },
    { .sample_type = PERF_SAMPLE_ID | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_READ |
                     PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER |
                     PERF_SAMPLE_STACK_USER },
    { .to_namespace = to_namespace, .period = 10, .sample_period = 10 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (machines); i++)
    {
      g_autoptr (KvsSynth) s = record (&machines[i]);

      kvs_synth_map (s, &(KvsSynthMap){ 900001000, 200, 0x400000, 0x1000, .executable = TRUE });
      kvs_synth_access (s,
                        &(KvsSynthAccess){ 900002000, 0, 200, 0x400010, 0x400100, 0x868100842, 9 });
      kvs_synth_cycles (s, 900003000, 0, 200);
      kvs_synth_fork (s, 900004000, 200, 200, 201);
      kvs_synth_end_thread (s, 900005000, 101);
      for (gsize j = 0; j < G_N_ELEMENTS (settings); j++)
        g_ptr_array_add (seeds, kvs_test_read (kvs_synth_save_perf (s, "seed", &settings[j])));
    }
}

void
kvs_fuzz_add_dat_seeds (GPtrArray *seeds)
{
  add_dat_seeds (seeds, record_briefly);
}

void
kvs_fuzz_add_perf_seeds (GPtrArray *seeds)
{
  add_perf_seeds (seeds, record_briefly);
}

static void
add_texts (GPtrArray *seeds, const char *const *texts)
{
  for (; *texts; texts++)
    g_ptr_array_add (seeds, g_bytes_new (*texts, strlen (*texts)));
}

void
kvs_fuzz_add_text_seeds (GPtrArray *seeds)
{
  static const char *const texts[] = {
    "# tracer: nop\n# entries-in-buffer/entries-written: 9/12   #P:2\n"
    " CPU 0/KVM-41 (  40) [001] d..1. 1.000001: kvm_exit: vcpu 0 reason INVALID_STATE "
    "FAILED_VMENTRY rip 0x1 info1 0x0 info2 0x0 intr_info 0x0 error_code 0x0\n"
    " CPU 0/KVM-41 [001] d..1. 1.000002: kvm_msr: msr_read 830 = 0x0 (#GP)\n"
    " CPU 0/KVM-41 [001] d..1. 1.000003: sched_switch: prev_comm=a prev_pid=41 prev_prio=1 "
    "prev_state=R+ ==> next_comm=b next_pid=2 next_prio=1\n"
    "##### CPU 0 buffer started ####\n"
    " CPU 0/KVM-41 [001] d..1. 1.000004: kvm_entry: vcpu 0, rip 0x1\n",
    "cpus=2\ninst: vmm-41 1d..1. 1.000000001: (+1) kvm_exit: reason EXIT_IOIO rip 0x1 info 0 0\n"
    "inst: vmm-41 1d..1. 1.000000002: kvm_pio: pio_write at 0x3f8 size 1 count 1 val 0x0\n"
    "inst: vmm-41 1d..1. 1.000000003: sched_wakeup: vmm:41 [120] CPU:001\n"
    "inst: vmm-41 1d..1. 1.000000004: kvm_entry: vcpu 0<CANT FIND FIELD rip>vcpu 0\nCPU:1 [12 "
    "EVENTS DROPPED]\n",
    "> [000]100: kvm_exit: [FAILED TO PARSE] exit_reason=44\r\n> guest_rip=0x1 isa=1\r\n> "
    "[000]200:\r\n> kvm_entry: vcpu_id=1\r\n",
    "# arch : aarch64\nvmm 40/41 [0] 1.1: kvm:kvm_exit: TRAP: HSR_EC: 0x0024 (DABT_LOW), PC: 0x1\n"
    "vmm 40/41 [0] 1.2: kvm:kvm_mmio: mmio read len 4 gpa 0x9000000 val 0x0\nvmm 40/41 [0] 1.3: "
    "kvm:kvm_handle_sys_reg: HSR 0x623a3016\n"
    "vmm 40/41 [0] 1.4: kvm:kvm_entry: PC: 0x1\nvmm 40/41 [0] 1.5: PERF_RECORD_LOST lost 1\n",
    "1.1: kvm_guest_exit: VCPU 8: trap=SYSCALL pc=0x1 msr=0x1, ceded=0\n1.2: kvm_hcall_enter: VCPU "
    "8: hcall=H_IPI GPR4-7=0x0,0x0,0x0,0x0\n"
    "1.3: kvm_hcall_exit: VCPU 8: ret=RESUME_GUEST hcall_rc=H_SUCCESS\n1.4: kvm_guest_enter: VCPU "
    "8: pc=0x1 pexcp=0x0 ceded=0\n",
    "1.1: kvm_s390_sie_exit: 01[07-10]: exit sie icptcode 4 (Instruction)\n1.2: "
    "kvm_s390_intercept_instruction: 01[07-10]: intercepted instruction b24e000000000000 (0xb2 "
    "SAR)\n"
    "1.3: kvm_s390_sie_enter: 01[07-10]: entering sie flags 4\n",
    "kvm_exit: SEPC:0x1, SCAUSE:0x17, STVAL:0x0, HTVAL:0x0, HTINST:0x0\nkvm_entry: PC: 0x0161\n",
    "1.1: kvm_exit: vcpu 1 [0x16] PC: 0x1\n1.2: kvm_exit_gspr: vcpu 1 Inst word: 0x06488000\n1.3: "
    "kvm_reenter: vcpu 1 PC: 0x1\n1.4: other: key 1, more=0x2\n",
    NULL,
  };
  gsize size;
  char *wide = g_convert (texts[0], -1, "UTF-16", "UTF-8", NULL, &size, NULL);

  add_texts (seeds, texts);
  g_ptr_array_add (seeds, g_bytes_new_take (wide, size));
}

void
kvs_fuzz_add_trace_seeds (GPtrArray *seeds)
{
  static const char *const compressors[] = { "gzip", "xz", "zstd" };
  const char *path;

  kvs_fuzz_add_text_seeds (seeds);
  path = kvs_test_write ("seed", g_bytes_get_data (seeds->pdata[0], NULL),
                         (gssize) g_bytes_get_size (seeds->pdata[0]));
  for (gsize i = 0; i < G_N_ELEMENTS (compressors); i++)
    {
      g_autoptr (KvsRun) run =
          kvs_run ("sh", "-c", "\"$0\" -1 <\"$1\" >\"$1.packed\"", compressors[i], path);

      kvs_assert_status (run, 0);
      g_ptr_array_add (seeds, kvs_test_read (kvs_test_scratch ("seed.packed")));
    }
  add_dat_seeds (seeds, record_a_little_of_everything);
  add_perf_seeds (seeds, record_a_little_of_everything);
}

void
kvs_fuzz_add_names_seeds (GPtrArray *seeds)
{
  add_texts (seeds,
             KVS_ARGV ("0000-0cf7 : PCI Bus 0000:00\n  03f8-03ff : serial\n0cf8-0cff : PCI conf1\n",
                       "c0000000-febfffff : PCI Bus 0000:00\n  febf8000-febfbfff : 0000:00:03.0\n  "
                       "  febf8000-febfbfff : virtio-pci-modern\n",
                       "ffffffff81000000 T _stext\nffffffff81000300 t "
                       "native_write_msr\nffffffffc0000000 t probe\t[module]\n"));
}
