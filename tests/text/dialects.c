/* Each form that KVM's events take as text. */

#include "support/support.h"

#define EXIT "reason HLT rip 0x401000 info 0 0"
#define LINE(time, event) " CPU 0/KVM-4101 [003] 1." time ": " event "\n"

static KvsCsv *
query (const char *text, const char *command, const char *option)
{
  return kvs_cli_csv (command, kvs_test_write ("trace.txt", text, -1),
                      option ? option : "--from=0");
}

static void
check (const char *text, const char *command, const char *option, const char *columns,
       const char *expected)
{
  g_autoptr (KvsCsv) csv = query (text, command, option);

  g_test_message ("%s", text);
  kvs_assert_rows (csv, columns, expected);
}

static char *
replace (const char *text, const char *from, const char *to)
{
  GString *result = g_string_new (text);

  g_string_replace (result, from, to, 0);
  return g_string_free (result, FALSE);
}

/* '@' stands for a digit of the time, which goes from 2 to 5. */
static char *
write_pair (const char *prefix)
{
  g_autofree char *first = replace (prefix, "@", "2");
  g_autofree char *second = replace (prefix, "@", "5");

  return g_strconcat (first, "kvm_exit:  " EXIT "\n", second, "kvm_entry: vcpu 7\n", NULL);
}

static void
test_prefixes (void)
{
  static const struct
  {
    const char *prefix, *thread, *cpu;
  } cases[] = {
    { "     vmm-4100  [002]  5021.100@00: ", ",4100,vmm", "2" },
    { " CPU 7/KVM-4102  [003] d..1  5021.100@00: ", ",4102,CPU 7/KVM", "3" },
    { " fc_vcpu 0-2410200 [077] d... 5021.100@00: ", ",2410200,fc_vcpu 0", "77" },
    { " long_test_name_-4103    [056] d..2.  5021.100@00: ", ",4103,long_test_name_", "56" },
    { "   <...>-4104  [001] .N..  5021.100@00: ", ",4104,", "1" },
    { " vcpu-4101    (   4090) [003] d..1.  5021.100@00: ", "4090,4101,vcpu", "3" },
    { " vcpu-4101    (-------) [003] d..1.  5021.100@00: ", ",4101,vcpu", "3" },
    { " demo-system-x86-4101  [005]  5021.100@00:   ", ",4101,demo-system-x86", "5" },
    { " demo-system-x86-4101  [005]  5021.100@00000: ", ",4101,demo-system-x86", "5" },
    { "demo-sys-4101     5d..1.  5021.100@00: ", ",4101,demo-sys", "5" },
    { "demo-sys-4101   639.....  5021.100@00: ", ",4101,demo-sys", "639" },
    { " demo-4101  [005]  5021.100@00: (+12000) ", ",4101,demo", "5" },
    { "  host.dat:  demo-4101  [003]  5021.100@00: ", ",4101,demo", "3" },
    { "my-inst-1: vcpu-0-4101 [008] 5021.100@00000: ", ",4101,vcpu-0", "8" },
    { "  fc_vcpu 1  4102 [039]  5021.100@00: kvm:", ",4102,fc_vcpu 1", "39" },
    { "vmm  4100 [001]  5021.100@00: ", ",4100,vmm", "1" },
    { "  :4101  4101 [001]  5021.100@00: kvm:", ",4101,", "1" },
    { "  vmm  4090/4101  [001]  5021.100@00:    kvm:", "4090,4101,vmm", "1" },
    { "  vmm  4101 [001]  5021.100@00:          1 kvm:", ",4101,vmm", "1" },
    { "  vmm  4101  5021.100@00: kvm:", ",4101,vmm", "" },
    { "2022-01-02 10:00:00.100200     <...> 4101 d... [017] 5021.100@00: kvm:", ",4101,", "17" },
    { " kworker/1:1 [x]-12-4101 [002] 5021.100@00: ", ",4101,kworker/1:1 [x]-12", "2" },
    { "    tmux: server-4101 [002] 5021.100@00: ", ",4101,tmux: server", "2" },
    { "vm: demo-sys-4101   2d..1. 5021.100@00: ", ",4101,demo-sys", "2" },
    { "  guestd-5150    3d...1.. 5021100@00us : ", ",5150,guestd", "3" },
    { "  guestd-5150    3d..1. 5021100@00us+: ", ",5150,guestd", "3" },
    { "  guestd-5150   13.... 5021100@00us$: ", ",5150,guestd", "13" },
    { "[  512.300100] guestd-5150 3d..1 5021100@00us!: ", ",5150,guestd", "3" },
    { " vmm-4101  [006] d..1.000005021.100@00: ", ",4101,vmm", "6" },
    { "[001]  5021.100@00:                      kvm:", ",,", "1" },
    { "demo_test  5021.100@00:      kvm:", ",,demo_test", "" },
    { "[011] 5021.100@00: ", ",,", "11" },
    { "5021.100@00: ", ",,", "" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = write_pair (cases[i].prefix);
      g_autofree char *expected = g_strconcat ("5021100200000,300000,HLT,7,", cases[i].cpu, NULL);

      check (text, "exits", NULL, "start_ns,duration_ns,name,vcpu,cpu", expected);
      check (text, "vcpus", NULL, "pid,tid,comm", cases[i].thread);
    }
}

static void
test_counter_clock (void)
{
  g_autofree char *spaced = write_pair (" demo-4101  [010] 15000000123@56: ");
  g_autofree char *touching = write_pair (" demo-4101  [000]136229625@78: ");

  check (spaced, "exits", NULL, "start_ticks,duration_ticks", "15000000123256,300");
  check (touching, "exits", NULL, "start_ticks,duration_ticks", "136229625278,300");
}

static void
test_counter_touches_flags (void)
{
  static const char *const starts[] = { "[006] d..1.",   "[006] d..1", "[006] .....", "[006] dN..",
                                        "[006] d...1..", "6.....",     "6d..1" };

  for (gsize i = 0; i < G_N_ELEMENTS (starts); i++)
    {
      g_autofree char *prefix = g_strconcat ("vmm-4101 ", starts[i], "410022000100@00: ", NULL);
      g_autofree char *text = write_pair (prefix);

      check (text, "exits", NULL, "start_ticks,duration_ticks,tid,cpu",
             "410022000100200,300,4101,6");
    }
  /* Only the second line shows that the first has five flags. */
  check ("vmm-1 [006] d..11410022000100200: kvm_exit: " EXIT "\n"
         "vmm-1 [006] d..1.410022000100500: kvm_entry: vcpu 0\n",
         "exits", NULL, "start_ticks,duration_ticks", "410022000100200,300");
}

static void
test_latency_header (void)
{
  g_autofree char *pair = write_pair ("vmm-1 0d..1. @us : ");
  g_autofree char *text = g_strconcat (
      "# tracer: nop\n# latency: 0 us, #2/12, CPU#0 | (M:preempt VP:0, KP:0, SP:0 HP:0 #P:4)\n",
      pair, NULL);
  g_autoptr (KvsCsv) info = kvs_cli_csv ("info", kvs_test_write ("latency.txt", text, -1));

  kvs_assert_rows (info, "lost_events", "10");
  check (text, "exits", NULL, "start_ns,duration_ns", "2000,3000");
}

#define GRAPH_RULE " ------------------------------------------\n"

static void
test_function_graph (void)
{
  /* '@' stands for a digit of the time, and '%' for the duration column. */
  static const struct
  {
    const char *columns, *expected;
  } cases[] = {
    { "  640.100@00 |   2)  CPU 0/K-6601  | % |  ", "640100200000,300000,6601,2" },
    { "  640.100@00 |   2)  vmm-6601  |  d..1. | % |  ", "640100200000,300000,6601,2" },
    { "  640.100@00 |  7@00 us |   2)  <...>-6601  | % |  ", "640100200000,300000,6601,2" },
    { "     7@00 us |   2)  vmm-6601  | % |  ", "7200000,300000,6601,2" },
    { "  640.100@00 |   2)  vmm-6601  |  ", "640100200000,300000,6601,2" },
    { "  640.100@00 |   2) % |  ", "640100200000,300000,,2" },
    { "  640.100@00 |  vmm-6601  | % |  ", "640100200000,300000,6601," },
    { " 2)  vmm-6601  | % |  ", ",,6601,2" },
  };
  static const char *const lines[][3] = {
    { "2", "", "/* kvm_exit: " EXIT " */\n" },
    { "3", "",
      "vmx_handle_exit [kvm_intel]() {\n" GRAPH_RULE " 2)  vmm-6601  =>  <idle>-0\n" GRAPH_RULE
      "\n" },
    { "3", "0.150 us", "  rcu_all_qs();\n" },
    { "4", "! 140.000 us", "} /* vmx_handle_exit [kvm_intel] */\n" },
    { "4", "", "/* kvm_ple_window: vcpu 0\nold 4096 */\n" },
    { "5", "", "/* kvm_entry: vcpu 7 */\n" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) text = g_string_new ("# tracer: function_graph\n");

      for (gsize j = 0; j < G_N_ELEMENTS (lines); j++)
        {
          g_string_append (g_string_append (text, cases[i].columns), lines[j][2]);
          g_string_replace (text, "@", lines[j][0], 0);
          g_string_replace (text, "%", lines[j][1], 0);
        }
      if (*cases[i].expected == ',')
        check (text->str, "exits", NULL, "duration_ticks,tid,cpu", cases[i].expected + 1);
      else
        check (text->str, "exits", NULL, "start_ns,duration_ns,tid,cpu", cases[i].expected);
      check (text->str, "events", "--search=4096", "event,text", "kvm_ple_window,vcpu 0 old 4096");
    }
}

/* As from "trace-cmd report --align-ts -i host.dat -i guest.dat". */
static void
test_several_inputs (void)
{
  check ("  host.dat: cpus=8\n guest.dat: cpus=2\n"
         "  host.dat:  demo-system-x86-4101  [003]     0.000000: kvm_exit: " EXIT "\n"
         " guest.dat: CPU:3 [7 EVENTS DROPPED]\n"
         " guest.dat:           <idle>-0     [003]     0.000020: cpu_idle: state=1 cpu_id=3\n"
         "  host.dat:  demo-system-x86-4101  [003]     0.000043: kvm_entry: vcpu 0\n",
         "exits", NULL, "start_ns,duration_ns,tid", "0,43000,4101");
}

#define ZEROS                                                                                      \
  "info1 0x0000000000000000 info2 0x0000000000000000 intr_info 0x00000000 error_code 0x00000000"

static void
test_x86_exits (void)
{
  static const struct
  {
    const char *text, *name;
  } cases[] = {
    { "reason apic_access rip 0x401000", "apic_access" },
    { "reason EXTERNAL_INTERRUPT rip 0x401000 info 0 800000fd", "EXTERNAL_INTERRUPT" },
    { "reason io rip 0x401000 info 3d40220 ffffffff81001002", "io" },
    { "vcpu 0 reason EPT_VIOLATION rip 0x401000 info 384 0", "EPT_VIOLATION" },
    { "vcpu 0 reason HLT rip 0x401000 " ZEROS, "HLT" },
    { "vcpu 0 reason npf rip 0x401000 " ZEROS " requests 0x0000000000000000", "npf" },
    { "vcpu 0 reason INVALID_STATE FAILED_VMENTRY rip 0x401000 " ZEROS,
      "INVALID_STATE FAILED_VMENTRY" },
    { "vcpu 0 reason EPT_VIOLATION 0x4000000 rip 0x401000 " ZEROS,
      "EPT_VIOLATION BUS_LOCK_DETECTED" },
    { "vcpu 0 reason EXCEPTION_NMI 0x10000 rip 0x401000 " ZEROS, "0x10000" },
    { "vcpu 0 reason NEWER_THAN_US rip 0x401000 " ZEROS, "NEWER_THAN_US" },
    { "reason 0x4f rip 0x401000 info 0 0", "0x4f" },
    { "reason PF excp rip 0x401000 info 0 0", "PF excp" },
    { "reason APIC_WRITE rip 0x401000 some_function+0x8 info 380 0", "APIC_WRITE" },
    { "reason EXIT_NPF rip 0x401000 info 100000007 1000000", "npf" },
    { "reason EXIT_IOIO rip 0x401000 info cf80140 e1001", "io" },
    { "reason EXIT_ERR rip 0x401000 info 0 0", "invalid_guest_state" },
    { "reason PENDING_INTERRUPT rip 0x401000 info 0 0", "INTERRUPT_WINDOW" },
    { "reason UNKNOWN (2147483681) rip 0x401000 info 0 0", "INVALID_STATE FAILED_VMENTRY" },
    { "reason UNKNOWN (166) rip 0x401000 info 0 0", "idle-halt" },
    { "reason UNKNOWN rip 0x401000 info 0 0", "UNKNOWN" },
    { "reason UNKOWN rip 0x401000", "UNKOWN" },
    { " exit_reason=1 guest_rip=0x401000 isa=1 info1=0x0000000000000000 info2=0x0000000000000000 "
      "intr_info=0x800000ec error_code=0x00000000 vcpu_id=0",
      "EXTERNAL_INTERRUPT" },
    { "[FAILED TO PARSE] exit_reason=44 guest_rip=0x401000 isa=1 info1=4272 info2=0",
      "APIC_ACCESS" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf (
          LINE ("000001", "kvm_exit: %s") LINE ("000003", "kvm_entry: vcpu 0"), cases[i].text);
      g_autofree char *expected = g_strconcat (cases[i].name, ",2000,0x401000", NULL);

      check (text, "exits", NULL, "name,duration_ns,guest_pc", expected);
    }
}

static void
test_x86_entries (void)
{
  static const char *const cases[] = {
    "vcpu 12",
    "vcpu 12, rip 0x401000",
    "vcpu 12, rip 0x401000[immediate exit]",
    "vcpu 12, rip 0x401000 intr_info 0x00000000 error_code 0x00000000[immediate exit]",
    " vcpu 12 rip 0x401000",
    "vcpu 12<CANT FIND FIELD rip>vcpu 12",
    "vcpu_id=12 rip=0x401000",
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf ("vmm-1234 [0] 1.000001: kvm_exit: " EXIT
                                               "\nvmm-1234 [0] 1.000003: kvm_entry: %s\n",
                                               cases[i]);

      check (text, "exits", NULL, "vcpu,duration_ns", "12,2000");
    }
}

static void
test_x86_accesses (void)
{
  static const struct
  {
    const char *text, *report, *expected;
  } cases[] = {
    { "kvm_pio: pio_read at 0xc040 size 2 count 1", "ioport", "0xc040:PIN,4000" },
    { "kvm_pio: pio_write at 0x3f8 size 1 count 1 val 0x41 ", "ioport", "0x3f8:POUT,4000" },
    { "kvm_pio: pio_read at 0x511 size 1 count 64 val 0x41 (...)", "ioport", "0x511:PIN,4000" },
    { "kvm_mmio: mmio write len 4 gpa 0xfec00000 val 0x26", "mmio", "0xfec00000:W,4000" },
    { "kvm_mmio: mmio read len 4 gpa 0xfec00010 val 0x26", "mmio", "0xfec00010:R,1000" },
    { "kvm_mmio: mmio unsatisfied-read len 4 gpa 0xfec00010 val 0x0", "mmio", "" },
    { "kvm_fast_mmio: fast mmio at gpa 0xfe003000", "mmio", "0xfe003000:W,4000" },
    { "kvm_msr: msr_write 6e0 = 0x1234567890", "msr", "0x6e0:W,4000" },
    { "kvm_msr: msr_read ce = 0x0 (#GP)", "msr", "0xce:R,4000" },
    { "kvm_msr: write=1 ecx=830 data=0xfb exception=0", "msr", "0x830:W,4000" },
    { "kvm_msr: write=1 ecx=2096 data=251 exception=0", "msr", "0x830:W,4000" },
    { "kvm_hypercall: nr 0x5 a0 0x0 a1 0x1 a2 0x0 a3 0x0", "hcall", "KVM_HC_KICK_CPU,4000" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text =
          g_strdup_printf (LINE ("000001", "kvm_exit: " EXIT) LINE ("000002", "%s")
                               LINE ("000006", "kvm_entry: vcpu 0"),
                           cases[i].text);
      g_autofree char *option = g_strconcat ("--event=", cases[i].report, NULL);

      check (text, "report", option, "name,total_ns", cases[i].expected);
    }
}

/* Writes the events a microsecond apart on one thread. */
static char *
write_events (const char *const *events)
{
  GString *text = g_string_new (NULL);

  for (guint i = 0; events[i]; i++)
    g_string_append_printf (text, LINE ("%06u", "%s"), i, events[i]);
  return g_string_free (text, FALSE);
}

static void
check_exits (const char *const *events, const char *expected)
{
  g_autofree char *text = write_events (events);

  check (text, "exits", NULL, "name,duration_ns,guest_pc", expected);
}

static void
test_similar_events (void)
{
  check_exits (
      KVS_ARGV ("kvm_exit: vcpu 0 reason CPUID rip 0x10 " ZEROS,
                "kvm_nested_vmexit: vcpu 0 reason INVALID_STATE FAILED_VMENTRY rip 0x20 " ZEROS,
                "kvm_userspace_exit: reason KVM_EXIT_IO (2)",
                "kvm_userspace_exit: reason restart (4)", "kvm_userspace_exit: reason error (14)",
                "kvm_entry: vcpu 0"),
      "CPUID,5000,0x10");
}

static void
test_early_halt_is_idle (void)
{
  g_autofree char *text =
      write_events (KVS_ARGV ("kvm_exit: reason halt rip 0x1", "kvm_entry: vcpu 0",
                              "kvm_exit: reason io_instruction rip 0x1", "kvm_entry: vcpu 0"));

  check (text, "report", "--no-idle", "name,label", "io_instruction,port I/O");
}

static void
test_arm64 (void)
{
  check_exits (
      KVS_ARGV (
          "kvm_entry: PC: 0xffff000008001000",
          "kvm_exit: TRAP: HSR_EC: 0x0024 (DABT_LOW), PC: 0xffff000008001014",
          "kvm_entry: PC: 0xffff000008001000",
          "kvm_exit: IRQ: HSR_EC: 0x0001 (WFx), PC: 0xffff000008002000",
          "kvm_entry: CAN'T FIND FIELD \"vcpu_id\"<CANT FIND FIELD rip>PC: 0x0000000000000000",
          "kvm_exit: <CANT FIND FIELD exit_reason>TRAP: HSR_EC: 0x002d (GCS), PC: 0x10",
          "kvm_entry: PC: 0x10"),
      "DABT_LOW,1000,0xffff000008001014 IRQ,1000,0xffff000008002000 GCS,1000,0x10");
  check_exits (
      KVS_ARGV ("kvm_exit: idx=1 exit_reason=0x0016 vcpu_pc=0x20", "kvm_entry: vcpu_pc=0x24"),
      "HVC64,1000,0x20");
}

static void
test_riscv (void)
{
  static const char *const entries[] = { "kvm_entry: PC: 0x016ffffffff80001000",
                                         "kvm_entry: PC: 0x01680001000",
                                         "kvm_entry: PC: 0xffffffff80001000" };

  for (gsize i = 0; i < G_N_ELEMENTS (entries); i++)
    check_exits (
        KVS_ARGV (
            entries[i],
            "kvm_exit: SEPC:0x1000, SCAUSE:0x17, STVAL:0x0, HTVAL:0x4000000, HTINST:0x0",
            entries[i],
            "kvm_exit: SEPC:0x1004, SCAUSE:0x8000000000000005, STVAL:0x0, HTVAL:0x0, HTINST:0x0",
            entries[i]),
        "EXC_STORE_GUEST_PAGE_FAULT,1000,0x1000 IRQ_S_TIMER,1000,0x1004");
}

#define PSW ": 01[0704000180000000-0000000000101004]: "
#define SIE_EXIT "kvm_s390_sie_exit" PSW "exit sie icptcode 4 (Instruction)"
#define SIE_ENTER "kvm_s390_sie_enter" PSW "entering sie flags 4"

static void
test_s390 (void)
{
  check_exits (
      KVS_ARGV (SIE_EXIT, SIE_ENTER, SIE_EXIT,
                "kvm_s390_intercept_instruction" PSW
                "intercepted instruction b24e001200000000 (0xb2 SAR)",
                SIE_ENTER, SIE_EXIT,
                "kvm_s390_handle_diag" PSW
                "handle diagnose call 0318 (DIAG (0x318) control program)",
                SIE_ENTER, SIE_EXIT,
                "kvm_s390_handle_sigp" PSW
                "handle sigp order 02 (SIGP external call), cpu address 0001, parameter 00000000",
                SIE_ENTER, SIE_EXIT,
                "kvm_s390_intercept_prog" PSW
                "intercepted program interruption 0006 (Prog Specification)",
                SIE_ENTER),
      "Instruction,1000,0x101004 0xb2 SAR,2000,0x101004 DIAG (0x318) control program,2000,0x101004 "
      "SIGP external call,2000,0x101004 Prog Specification,2000,0x101004");
}

static void
test_loongarch (void)
{
  check_exits (KVS_ARGV ("kvm_exit: vcpu 1 [0x16] PC: 0x00001000",
                         "kvm_exit_gspr: vcpu 1 Inst word: 0x06488000",
                         "kvm_exit_idle: vcpu 1 [IDLE] PC: 0x00001000",
                         "kvm_reenter: vcpu 1 PC: 0x00001004", "kvm_exit: [0x2]PC: 0x00002000",
                         "kvm_out: PC: 0x00002000", "kvm_enter: PC: 0x00002004"),
               "IDLE,3000,0x1000 Mem Store,2000,0x2000");
}

static void
test_ppc (void)
{
  g_autofree char *text = write_events (
      KVS_ARGV ("kvm_guest_exit: VCPU 8: trap=SYSCALL pc=0x104 msr=0x8000000000009033, ceded=0",
                "kvm_hcall_enter: VCPU 8: hcall=H_NEWER_THAN_US GPR4-7=0x0,0x0,0x0,0x0",
                "kvm_hcall_exit: VCPU 8: ret=RESUME_GUEST hcall_rc=H_SUCCESS",
                "kvm_hv:kvm_guest_enter: VCPU 8: pc=0x108 pexcp=0x0 ceded=0",
                "kvm_guest_exit: VCPU 8: trap=0xea0 pc=0x10c msr=0x8000000000009033, ceded=0",
                "kvm_guest_enter: VCPU 8: pc=0x10c pexcp=0x0 ceded=0"));

  check (text, "exits", NULL, "vcpu,name,duration_ns", "8,SYSCALL,3000 8,H_VIRT,1000");
  check (text, "report", "--event=hcall", "name,total_ns", "H_NEWER_THAN_US,1000");
}

static void
test_scheduler (void)
{
  static const char *const forms[][5] = {
    { "prev_comm=CPU 0/KVM prev_pid=4101 prev_prio=120 prev_state=R+ ==> next_comm=kworker/3:1 "
      "next_pid=9 next_prio=120",
      "prev_comm=kworker/3:1 prev_pid=9 prev_prio=120 prev_state=I ==> next_comm=CPU 0/KVM "
      "next_pid=4101 next_prio=120",
      "prev_comm=CPU 0/KVM prev_pid=4101 prev_prio=120 prev_state=D|K ==> next_comm=kworker/3:1 "
      "next_pid=9 next_prio=120",
      "comm=CPU 0/KVM pid=4101 prio=120 success=1 target_cpu=003" },
    { "CPU 0/KVM:4101 [120] R ==> kworker/3:1:9 [120]",
      "kworker/3:1:9 [120] W ==> CPU 0/KVM:4101 [120]",
      "CPU 0/KVM:4101 [-1] S ==> kworker/3:1:9 [120]", "CPU 0/KVM:4101 [120] success=1 CPU:003" },
    { "prev_comm=CPU 0/KVM prev_pid=4101 prev_prio=120 prev_state=256 next_comm=kworker/3:1 "
      "next_pid=9 next_prio=120",
      "prev_comm=kworker/3:1 prev_pid=9 prev_prio=120 prev_state=128 next_comm=CPU 0/KVM "
      "next_pid=4101 next_prio=120",
      "prev_comm=CPU 0/KVM prev_pid=4101 prev_prio=120 prev_state=0x1 next_comm=kworker/3:1 "
      "next_pid=9 next_prio=120",
      "comm=CPU 0/KVM pid=4101 prio=120 target_cpu=003" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (forms); i++)
    {
      g_autofree char *text = g_strdup_printf (
          LINE ("000000", "kvm_exit: reason CPUID rip 0x1")
              LINE ("000001",
                    "sched_switch: %s") "kworker/3:1-9 [003] 1.000003: sched_switch: "
                                        "%s\n" LINE ("000010",
                                                     "sched_switch: %s") "kworker/3:1-9 [003] "
                                                                         "1.000014: sched_wakeup: "
                                                                         "%s\n"
                                                                         "kworker/3:1-9 [003] "
                                                                         "1.000019: sched_switch: "
                                                                         "%s\n" LINE (
                                                                             "000020",
                                                                             "kvm_entry: vcpu 0"),
          forms[i][0], forms[i][1], forms[i][2], forms[i][3], forms[i][1]);

      check (text, "exits", NULL, "preempted_ns,asleep_ns,wakeup_ns", "2000,4000,5000");
      check (text, "preemptors", NULL, "comm", "kworker/3:1");
    }
}

static void
test_loss_markers (void)
{
  static const struct
  {
    const char *marker, *lost;
  } cases[] = {
    { "CPU:3 [120 EVENTS DROPPED]", "120" },
    { "CPU:3 [EVENTS DROPPED]", "0" },
    { "CPU:3 [LOST 120 EVENTS]", "120" },
    { "##### CPU 3 buffer started ####", "0" },
    { "vmm 4101 [003] 1.000002: PERF_RECORD_LOST lost 10", "10" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autofree char *text = g_strdup_printf (
          LINE ("000001", "kvm_exit: " EXIT) "%s\n" LINE ("000003", "kvm_entry: vcpu 0")
              LINE ("000004", "kvm_exit: " EXIT) LINE ("000009", "kvm_entry: vcpu 0"),
          cases[i].marker);
      g_autoptr (KvsCsv) info = kvs_cli_csv ("info", kvs_test_write ("lost.txt", text, -1));

      check (text, "report", NULL, "samples,unpaired,total_ns", "1,1,5000");
      kvs_assert_rows (info, "lost_events", cases[i].lost);
    }
}

static void
test_own_pairs (void)
{
  g_autofree char *text = write_events (KVS_ARGV (
      "my_begin: dev 8, sector=0x20 len: 3", "my_end: done", "my_begin: dev 8, sector=0x40 len: 3",
      "kvm_exit: reason HLT rip 0x1", "my_end: done", "kvm_entry: vcpu 0"));

  g_autoptr (KvsCsv) csv = kvs_cli_csv ("report", kvs_test_write ("pairs.txt", text, -1),
                                        "--pair=my_begin:my_end:sector");

  kvs_assert_rows (csv, "name,total_ns", "0x20,1000 0x40,2000");
}

/* Interleaved vCPUs, one of which moves to another CPU in an exit. */
static void
test_no_thread_ids (void)
{
  check ("[000] 1.000001: kvm_exit: reason CPUID rip 0x1\n"
         "[001] 1.000002: kvm_exit: reason HLT rip 0x2\n"
         "[000] 1.000004: kvm_entry: vcpu 0\n"
         "[001] 1.000009: kvm_entry: vcpu 1\n"
         "[000] 1.000010: kvm_exit: reason VMCALL rip 0x3\n"
         "[002] 1.000015: kvm_entry: vcpu 0\n",
         "exits", NULL, "tid,vcpu,name,duration_ns", ",0,CPUID,3000 ,1,HLT,7000 ,0,VMCALL,5000");
}

static void
test_counts_only (void)
{
  check ("kvm_exit: " EXIT "\nkvm_entry: vcpu 0\nkvm:kvm_exit: " EXIT "\nkvm_entry: vcpu 0\n",
         "report", NULL, "name,samples,unpaired", "HLT,0,2");
  check (LINE ("000001", "kvm_exit: " EXIT) LINE ("000002", "kvm_exit: " EXIT), "report", NULL,
         "name,samples,unpaired", "HLT,0,2");
}

static void
test_events_without_prefix (void)
{
  static const char *const prefixes[] = { "", "vmm-4101 [003] d..1. ", "vmm 4101 sys:" };

  for (gsize i = 0; i < G_N_ELEMENTS (prefixes); i++)
    {
      g_autofree char *text = replace ("Note: it loops\n"
                                       "@kvm_exit:  " EXIT "\n"
                                       "@kvm_newer_than_us: rip 7a1000\n"
                                       "@hrtimer_start: expires=5\n"
                                       "@kvm_entry: vcpu 1\n",
                                       "@", prefixes[i]);

      check (text, "events", NULL, "event", "kvm_exit kvm_newer_than_us hrtimer_start kvm_entry");
    }
}

static void
check_note (const char *text, const char *present, const char *absent)
{
  g_autoptr (KvsRun) run = kvs_cli ("report", kvs_test_write ("trace.txt", text, -1));

  kvs_assert_status (run, 0);
  kvs_assert_contains (run->err, present);
  kvs_assert_lacks (run->err, absent);
}

static void
test_missing_times_are_explained (void)
{
  g_autofree char *bare = write_pair ("");
  g_autofree char *with_comma = write_pair ("vmm-1 [002] 5021,100@00: ");
  g_autofree char *under_other = g_strconcat (LINE ("000001", "cpu_idle: state=1"), bare, NULL);

  check_note (bare, "The lines have no timestamps", "could not be read");
  check_note (with_comma, "No timestamp could be read", "have no timestamps");
  check_note (under_other, "counted but not timed", "no KVM events");
  check_note (LINE ("000001", "kvm_exit: " EXIT) "kvm_newer_than_us: 5\n" LINE (
                  "000002", "kvm_entry: vcpu 0"),
              "could not be read. It is line 2", "timestamp");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/text/prefixes", test_prefixes);
  g_test_add_func ("/text/counter-clock", test_counter_clock);
  g_test_add_func ("/text/counter-touches-flags", test_counter_touches_flags);
  g_test_add_func ("/text/latency-header", test_latency_header);
  g_test_add_func ("/text/function-graph", test_function_graph);
  g_test_add_func ("/text/several-inputs", test_several_inputs);
  g_test_add_func ("/text/x86/exits", test_x86_exits);
  g_test_add_func ("/text/x86/entries", test_x86_entries);
  g_test_add_func ("/text/x86/accesses", test_x86_accesses);
  g_test_add_func ("/text/x86/similar-events", test_similar_events);
  g_test_add_func ("/text/x86/early-halt-is-idle", test_early_halt_is_idle);
  g_test_add_func ("/text/arm64", test_arm64);
  g_test_add_func ("/text/riscv", test_riscv);
  g_test_add_func ("/text/s390", test_s390);
  g_test_add_func ("/text/loongarch", test_loongarch);
  g_test_add_func ("/text/ppc", test_ppc);
  g_test_add_func ("/text/scheduler", test_scheduler);
  g_test_add_func ("/text/loss-markers", test_loss_markers);
  g_test_add_func ("/text/own-pairs", test_own_pairs);
  g_test_add_func ("/text/no-thread-ids", test_no_thread_ids);
  g_test_add_func ("/text/counts-only", test_counts_only);
  g_test_add_func ("/text/events-without-prefix", test_events_without_prefix);
  g_test_add_func ("/text/missing-times-are-explained", test_missing_times_are_explained);
  return g_test_run ();
}
