/* Exit reasons that other tools misname. */

#include "arch/x86.h"
#include "records.h"
#include "support/support.h"

#define TID 101
#define X86_EXIT_FIELDS "unsigned int exit_reason; unsigned long guest_rip; u32 isa"
#define S390_COMMON "int id; unsigned long pswmask; unsigned long pswaddr; "

/* Emits "event values" or "event", 10 ns apart. */
static void
emit_all (KvsSynth *s, const char *const *events)
{
  for (guint i = 0; events[i]; i++)
    {
      g_auto (GStrv) parts = g_strsplit (events[i], " ", 2);

      kvs_synth_emit (s, 1000 + 10 * i, 0, TID, parts[0], "%s", parts[1] ? parts[1] : "");
    }
}

static void
check (KvsSynth *s, const char *option, const char *columns, const char *expected)
{
  g_autoptr (KvsCsv) csv = kvs_cli_csv ("exits", kvs_synth_save_dat (s, "reasons.dat", NULL),
                                        option ? option : "--from=0");

  kvs_assert_rows (csv, columns, expected);
}

static void
test_format_comes_first (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  kvs_synth_declare (s, "kvm:kvm_exit", X86_EXIT_FIELDS,
                     "\"reason %s %s\", (REC->isa == 1) ? __print_symbolic(REC->exit_reason & "
                     "0xffff, { 7, \"PENDING_INTERRUPT\" }, { 200, \"NEW_VMX\" }) "
                     ": __print_symbolic(REC->exit_reason, { 0x0c0 + 8, \"new_svm\" }), "
                     "__print_flags(REC->exit_reason & ~0xffff, \" \", { 0x20000, \"NEW_FLAG\" })");
  emit_all (s,
            KVS_ARGV ("kvm_exit isa=1 exit_reason=200", "kvm_entry",
                      "kvm_exit isa=2 exit_reason=200", "kvm_entry", "kvm_exit isa=1 exit_reason=7",
                      "kvm_entry", "kvm_exit isa=1 exit_reason=0x2000a", "kvm_entry",
                      "kvm_exit isa=1 exit_reason=75", "kvm_entry"));
  check (s, NULL, "name", "NEW_VMX new_svm PENDING_INTERRUPT CPUID NEW_FLAG NOTIFY");
}

static void
test_x86_odd_codes (void)
{
  static const struct
  {
    gboolean svm;
    guint32 code;
    const char *expected;
  } cases[] = {
    { FALSE, 0x80000021, "INVALID_STATE FAILED_VMENTRY,failed entry: invalid guest state" },
    { FALSE, 0x08000030, "EPT_VIOLATION ENCLAVE_MODE,guest page fault on the host" },
    { FALSE, 0x800000c8, "0xc8 FAILED_VMENTRY,failed entry" },
    { FALSE, 0x10000, "0x10000," },
    { FALSE, 0xffffffff, "0xffffffff," },
    { FALSE, 0x78, "0x78," },
    { TRUE, 0xffffffff, "invalid_guest_state,failed entry: invalid guest state" },
    { TRUE, 0x4e, "PF excp,page fault" },
    { TRUE, 12, "0xc," },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ .svm = cases[i].svm });
      g_autoptr (KvsCsv) csv = NULL;

      kvs_synth_vcpu (s, 100, TID, 0);
      kvs_synth_span (s, 1000, 0, TID, cases[i].code, 50);
      csv = kvs_cli_csv ("report", kvs_synth_save_dat (s, "odd.dat", NULL), "--no-idle");
      kvs_assert_rows (csv, "name,label", cases[i].expected);
    }
}

static void
test_x86_nested (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  emit_all (s, KVS_ARGV ("kvm_exit isa=1 exit_reason=10", "kvm_nested_vmexit isa=1 exit_reason=10",
                         "kvm_entry"));
  check (s, NULL, "name,duration_ns", "CPUID,20");
}

static void
test_x86_details (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  kvs_synth_declare (s, "kvm:kvm_hv_hypercall", "__u16 code", NULL);
  emit_all (s,
            KVS_ARGV ("kvm_exit isa=2 exit_reason=0x81", "kvm_hv_hypercall code=0xb", "kvm_entry"));
  check (s, NULL, "name,detail", "hypercall,HVCALL_SEND_IPI");
}

static void
test_short_text (void)
{
  static const struct
  {
    const char *events, *expected;
  } cases[] = {
    { .events = "kvm_exit:  reason CPUID\nkvm_entry: vcpu 2", .expected = "CPUID,,10000" },
    { .events = "kvm_exit: vcpu 2 reason PF excp\nkvm_entry: vcpu 2",
      .expected = "PF excp,,10000" },
    { .events = "kvm_exit: reason CPUID rip\nkvm_entry: vcpu 2", .expected = "CPUID,,10000" },
    { .events = "kvm_exit: reason UNKNOWN (74)\nkvm_entry: vcpu 2", .expected = "BUS_LOCK,,10000" },
    { .events = "kvm_exit: HSR_EC: 0x0024, PC: 0x1020\nkvm_entry: PC: 0x1024",
      .expected = "DABT_LOW,0x1020,10000" },
    { .events = "kvm_exit: PC: 0x1020\nkvm_entry: PC: 0x1024", .expected = "EXIT,0x1020,10000" },
    { .events = "kvm_exit: exit_reason=36 vcpu_pc=0x1020\nkvm_entry: vcpu_pc=0x1024",
      .expected = "DABT_LOW,0x1020,10000" },
    { .events = "kvm_exit: idx=0 exit_reason=36 vcpu_pc=0x1020\nkvm_entry: vcpu_pc=0x1024",
      .expected = "IRQ,0x1020,10000" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KvsCsv) csv = kvs_cli_csv ("exits", kvs_test_write_events (cases[i].events));

      kvs_assert_rows (csv, "name,guest_pc,duration_ns", cases[i].expected);
    }
}

static void
test_x86_number_joins_name (void)
{
  const KvsKey bus_lock = { .value = 74, .kind = REASON_VMX };
  const KvsKey invalid_tss = { .value = 74, .kind = REASON_SVM };
  const KvsKey number = { .value = 74, .kind = REASON_EITHER };
  const KvsKey on_intel[] = { bus_lock, number }, on_amd[] = { invalid_tss, number };
  g_autoptr (KvsSchema) schema = kvs_schema_new ();
  KvsNaming naming = { .schema = schema, .reasons = on_intel, .n_reasons = 2 };

  g_assert_cmpint (kvs_arch_x86.unify_reason (&naming, number).kind, ==, REASON_VMX);
  g_assert_cmpint (kvs_arch_x86.unify_reason (&naming, invalid_tss).kind, ==, REASON_SVM);
  naming.reasons = on_amd;
  g_assert_cmpint (kvs_arch_x86.unify_reason (&naming, number).kind, ==, REASON_SVM);
  g_assert_cmpuint (kvs_arch_x86.unify_reason (&naming, number).value, ==, 74);
}

static gboolean
resumes_in_place (KvsKeyKind kind, guint64 reason)
{
  g_autoptr (KvsSchema) schema = kvs_schema_new ();
  KvsDescription description = { 0 };

  kvs_arch_x86.describe (&(KvsNaming){ .schema = schema },
                         (KvsKey){ .value = reason, .kind = kind }, &description);
  g_free (description.name);
  g_free (description.label);
  return description.resumes_in_place;
}

static void
test_x86_resumes_in_place (void)
{
  g_assert_true (resumes_in_place (REASON_VMX, VMX_MSR_WRITE));
  g_assert_true (resumes_in_place (REASON_SVM, SVM_CPUID));
  /* A real boot has jumps after these: into system management mode, and at a start-up IPI. */
  g_assert_false (resumes_in_place (REASON_SVM, SVM_IO));
  g_assert_false (resumes_in_place (REASON_SVM, SVM_HLT));
  g_assert_false (resumes_in_place (REASON_VMX, VMX_EXTERNAL_INTERRUPT));
  g_assert_false (resumes_in_place (REASON_VMX, VMX_MSR_WRITE | VMX_FAILED_ENTRY));
}

static void
test_ppc_traps (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ "ppc64", TRUE });

  kvs_synth_declare (s, "kvm_hv:kvm_guest_exit", "int vcpu_id; int trap; unsigned long pc", NULL);
  kvs_synth_declare (s, "kvm_hv:kvm_guest_enter", "int vcpu_id", NULL);
  emit_all (s,
            KVS_ARGV ("kvm_guest_exit trap=0xe80", "kvm_guest_enter", "kvm_guest_exit trap=0xea0",
                      "kvm_guest_enter", "kvm_guest_exit trap=0xf80", "kvm_guest_enter",
                      "kvm_guest_exit trap=0", "kvm_guest_enter"));
  check (s, NULL, "name", "H_DOORBELL H_VIRT H_FAC_UNAVAIL RETURN_TO_HOST");
  check (s, "--no-idle", "name", "H_DOORBELL H_VIRT H_FAC_UNAVAIL");
}

static void
test_arm64_types (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ "aarch64" });

  kvs_synth_declare (s, "kvm:kvm_exit", "int ret; unsigned int esr_ec; unsigned long vcpu_pc",
                     NULL);
  kvs_synth_declare (s, "kvm:kvm_entry", "unsigned long vcpu_pc", NULL);
  kvs_synth_declare (s, "kvm:kvm_handle_sys_reg", "unsigned long hsr", NULL);
  emit_all (s, KVS_ARGV ("kvm_exit ret=0 esr_ec=1", "kvm_entry", "kvm_exit ret=2 esr_ec=0",
                         "kvm_entry", "kvm_exit ret=3", "kvm_entry", "kvm_exit ret=2 esr_ec=0x18",
                         "kvm_handle_sys_reg hsr=0x623a3016", "kvm_entry"));
  check (s, "--no-idle", "name,detail", "IRQ, UNKNOWN, ILLEGAL, SYS64,S3_0_C12_C11_5:W");
}

static void
test_s390_children (void)
{
  static const struct
  {
    const char *child, *grandchild, *name;
  } cases[] = {
    { "kvm_s390_intercept_instruction instruction=0xb233100000000000", NULL, "0xb2 SSCH" },
    { "kvm_s390_intercept_instruction instruction=0xeb00f0a0002f0000", NULL, "0xeb LCTLG" },
    { "kvm_s390_intercept_instruction instruction=0xaa51000000000000", NULL, "Instruction 0xaa01" },
    { "kvm_s390_intercept_instruction instruction=0xb712300000000000", NULL, "LCTL" },
    { "kvm_s390_intercept_instruction instruction=0x8324050000000000",
      "kvm_s390_handle_diag code=0x500", "DIAG (0x500) KVM virtio functions" },
    { "kvm_s390_intercept_instruction instruction=0xae12000200000000",
      "kvm_s390_handle_sigp order_code=2", "SIGP external call" },
    { "kvm_s390_intercept_prog code=2", NULL, "Prog Privileged Operation" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ "s390x", TRUE });

      kvs_synth_declare (s, "kvm:kvm_s390_sie_exit", S390_COMMON "u8 icptcode", NULL);
      kvs_synth_declare (s, "kvm:kvm_s390_sie_enter", S390_COMMON "int cpuflags", NULL);
      kvs_synth_declare (s, "kvm:kvm_s390_intercept_instruction", S390_COMMON "u64 instruction",
                         NULL);
      kvs_synth_declare (s, "kvm:kvm_s390_handle_diag", S390_COMMON "u16 code", NULL);
      kvs_synth_declare (s, "kvm:kvm_s390_handle_sigp",
                         S390_COMMON "u8 order_code; u16 cpu_addr; u32 parameter", NULL);
      kvs_synth_declare (s, "kvm:kvm_s390_intercept_prog", S390_COMMON "u16 code", NULL);
      emit_all (s, KVS_ARGV ("kvm_s390_sie_exit icptcode=4", cases[i].child,
                             cases[i].grandchild ? cases[i].grandchild : cases[i].child,
                             "kvm_s390_sie_enter"));
      check (s, NULL, "name", cases[i].name);
      check (s, NULL, "duration_ns", "30");
    }
}

static void
test_riscv_interrupts (void)
{
  for (guint long_size = 4; long_size <= 8; long_size += 4)
    {
      g_autoptr (KvsSynth) s =
          kvs_synth_new (&(KvsSynthMachine){ "riscv", .long_size = long_size });

      kvs_synth_declare (s, "kvm:kvm_exit", "unsigned long sepc; unsigned long scause", NULL);
      kvs_synth_declare (s, "kvm:kvm_entry", "unsigned long pc", NULL);
      emit_all (s, KVS_ARGV ("kvm_exit scause=5", "kvm_entry",
                             long_size == 4 ? "kvm_exit scause=0x80000005"
                                            : "kvm_exit scause=0x8000000000000005",
                             "kvm_entry"));
      check (s, NULL, "name", "EXC_LOAD_ACCESS IRQ_S_TIMER");
    }
}

static void
test_loongarch_children (void)
{
  g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ "loongarch64" });

  kvs_synth_declare (s, "kvm:kvm_exit", "unsigned long pc; unsigned int reason", NULL);
  kvs_synth_declare (s, "kvm:kvm_exit_idle", "unsigned long pc; unsigned int reason", NULL);
  kvs_synth_declare (s, "kvm:kvm_exit_gspr", "unsigned int inst_word", NULL);
  kvs_synth_declare (s, "kvm:kvm_enter", "unsigned long pc", NULL);
  kvs_synth_declare (s, "kvm:kvm_reenter", "unsigned long pc", NULL);
  kvs_synth_declare (s, "kvm:kvm_out", "unsigned long pc", NULL);
  emit_all (s, KVS_ARGV ("kvm_exit reason=22", "kvm_exit_gspr inst_word=0x00006c84", "kvm_reenter",
                         "kvm_exit reason=22", "kvm_exit_gspr inst_word=0x06481884", "kvm_out",
                         "kvm_enter", "kvm_exit reason=22", "kvm_exit_gspr inst_word=0x04011024",
                         "kvm_reenter", "kvm_exit reason=22", "kvm_exit_gspr inst_word=0x06488000",
                         "kvm_exit_idle reason=64", "kvm_reenter"));
  check (s, NULL, "name,duration_ns", "CPUCFG,20 IOCSR,30 CSR,20 IDLE,30");
  check (s, "--no-idle", "name", "CPUCFG IOCSR CSR");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arch/format-comes-first", test_format_comes_first);
  g_test_add_func ("/arch/x86/odd-codes", test_x86_odd_codes);
  g_test_add_func ("/arch/x86/nested", test_x86_nested);
  g_test_add_func ("/arch/x86/details", test_x86_details);
  g_test_add_func ("/arch/ppc/traps", test_ppc_traps);
  g_test_add_func ("/arch/arm64/types", test_arm64_types);
  g_test_add_func ("/arch/s390/children", test_s390_children);
  g_test_add_func ("/arch/riscv/interrupts", test_riscv_interrupts);
  g_test_add_func ("/arch/loongarch/children", test_loongarch_children);
  g_test_add_func ("/arch/reasons/short-text", test_short_text);
  g_test_add_func ("/arch/reasons/x86-number-joins-name", test_x86_number_joins_name);
  g_test_add_func ("/arch/reasons/x86-resumes-in-place", test_x86_resumes_in_place);
  return g_test_run ();
}
