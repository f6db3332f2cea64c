/* The words for the fields of an exit's events. */

#include "records.h"
#include "support/support.h"

typedef struct
{
  const char *events;
  const char *rows;
} Case;

typedef struct
{
  const KvsArch *arch;
  gsize size_limit;
  KvsExplanation *explanation;
} Reading;

static void
add_event (const KvsSchema *schema, const KvsFormat *format, const KvsRecord *record,
           gpointer user_data)
{
  Reading *reading = user_data;

  if (!reading->explanation)
    reading->explanation = kvs_explanation_new (reading->arch, schema);
  g_assert_true (kvs_explanation_add_event (reading->explanation,
                                            kvs_schema_get (schema, format->id), record->data,
                                            MIN (record->size, reading->size_limit), NULL));
}

static void
check_file (const KvsArch *arch, const char *path, gsize size_limit, const char *expected)
{
  Reading reading = { .arch = arch, .size_limit = size_limit };
  g_autoptr (GString) text = g_string_new (NULL);
  const KvsExplanationRow *rows;
  guint n_rows;

  kvs_test_for_each_record (path, add_event, &reading);
  g_assert_nonnull (reading.explanation);
  rows = kvs_explanation_get_rows (reading.explanation, &n_rows);
  for (guint i = 0; i < n_rows; i++)
    g_string_append_printf (text, "%s%s: %s", i ? "; " : "", rows[i].title, rows[i].text);
  g_assert_cmpstr (text->str, ==, expected);
  kvs_explanation_free (reading.explanation);
}

static void
check_cases (const KvsArch *arch, const Case *cases, gsize n_cases)
{
  for (gsize i = 0; i < n_cases; i++)
    {
      const char *path = kvs_test_write_events (cases[i].events);

      g_test_message ("%s", cases[i].events);
      check_file (arch, path, G_MAXSIZE, cases[i].rows);
    }
}

#define EXIT(reason, info1, info2, intr_info, error_code)                                          \
  "kvm_exit: vcpu 0 reason " reason " rip 0x1000 info1 " #info1 " info2 " #info2                   \
  " intr_info " #intr_info " error_code " #error_code

static void
test_intel (void)
{
  static const Case cases[] = {
    { EXIT ("APIC_WRITE", 0x380, 0x0, 0x0, 0x0),
      "Access: write; Register: APIC timer initial count (0x380)" },
    { EXIT ("EXTERNAL_INTERRUPT", 0x0, 0x0, 0x800000fd, 0x0), "Interrupt: vector 0xfd, external" },
    { "kvm_exit: reason EXTERNAL_INTERRUPT rip 0x1000 info 0 800000fd",
      "Interrupt: vector 0xfd, external" },
    { EXIT ("EOI_INDUCED", 0x2b, 0x0, 0x0, 0x0), "Interrupt: vector 0x2b, ended by the guest" },
    { EXIT ("IO_INSTRUCTION", 0x1f00039, 0x0, 0x0, 0x0),
      "Access: read; Port: primary IDE (0x1f0); Size: 2 bytes; Instruction: string I/O, repeated" },
    { EXIT ("EPT_VIOLATION", 0x1aa, 0x800000ec, 0x0,
            0x0) "\nkvm_page_fault: address 7a1008 error_code 1aa",
      "Access: write; Cause: the page does not allow this access; While delivering: vector 0xec, "
      "external; Guest physical address: 0x7a1008" },
    { "kvm_exit: reason EPT_VIOLATION\nkvm_page_fault: address 5000 error_code 81",
      "Access: read; Cause: the page is not mapped; Target: the guest's own page tables; "
      "Guest physical address: 0x5000" },
    { EXIT ("EXCEPTION_NMI", 0x7f001234, 0x0, 0x80000b0e, 0x6),
      "Exception: #PF (page fault); Error code: 0x6; Access: write; Cause: the page is not mapped; "
      "Guest virtual address: 0x7f001234" },
    { EXIT ("EXCEPTION_NMI", 0x0, 0x0, 0x80000306, 0x0) "\nkvm_inj_exception: #UD (0x0)",
      "Exception: #UD (invalid opcode); Injected exception: #UD (invalid opcode)" },
    { EXIT ("CR_ACCESS", 0x704, 0x0, 0x0, 0x0),
      "Access: write; Register: CR4; Guest register: RDI" },
    { EXIT ("CR_ACCESS", 0x10030, 0x0, 0x0, 0x0),
      "Access: write; Register: CR0; Instruction: LMSW; Value: 0x1" },
    { EXIT ("DR_ACCESS", 0x116, 0x0, 0x0, 0x0),
      "Access: read; Register: DR6; Guest register: RCX" },
    { EXIT ("INVALID_STATE FAILED_VMENTRY", 0x4, 0x0, 0x0, 0x0),
      "Cause: the VMCS link pointer is invalid" },
    { EXIT ("MSR_READ", 0x0, 0x0, 0x0,
            0x0) "\nkvm_msr: msr_read 1234 = 0x0 (#GP)\nkvm_inj_exception: #GP (0x0)",
      "Access: read; Register: 0x1234; Injected exception: #GP (general protection fault); "
      "Injected error code: 0x0" },
    { EXIT ("EPT_MISCONFIG", 0x0, 0x0, 0x0,
            0x0) "\nkvm_mmio: mmio unsatisfied-read len 4 gpa 0xfed000f0 val 0x0"
                 "\nkvm_mmio: mmio read len 4 gpa 0xfed000f0 val 0x2a",
      "Access: read; Guest physical address: 0xfed000f0; Size: 4 bytes; Value: 0x2a" },
    { "kvm_exit: reason UNKNOWN (48) rip 0x1000 info 181 0\nkvm_page_fault: address 5000 "
      "error_code 181",
      "Fault address: 0x5000" },
    { EXIT ("CPUID", 0x0, 0x0, 0x0, 0x0), "" },
  };

  check_cases (&kvs_arch_x86, cases, G_N_ELEMENTS (cases));
}

static void
test_amd (void)
{
  static const Case cases[] = {
    { EXIT ("io", 0x3f80210, 0x1001, 0x0,
            0x0) "\nkvm_pio: pio_write at 0x3f8 size 1 count 1 val 0x41",
      "Access: write; Port: serial port COM1 (0x3f8); Size: 1 byte; Value: 0x41" },
    { EXIT ("io", 0xcfc0141, 0x1001, 0x0, 0x0),
      "Access: read; Port: PCI configuration data (0xcfc); Size: 4 bytes" },
    { EXIT ("msr", 0x1, 0x0, 0x0, 0x0) "\nkvm_msr: msr_write 6e0 = 0x1234",
      "Access: write; Register: IA32_TSC_DEADLINE (0x6e0); Value: 0x1234" },
    { EXIT ("npf", 0x10000000e, 0xfebf7004, 0x0, 0x0),
      "Access: write; Cause: the page is marked as MMIO; Guest physical address: 0xfebf7004" },
    { EXIT ("npf", 0x200000006, 0x5000, 0x80000b0e, 0x2),
      "Access: write; Cause: the page is not mapped; Target: the guest's own page tables; "
      "Guest physical address: 0x5000; While delivering: #PF (page fault)" },
    { EXIT ("GP excp", 0x18, 0x0, 0x0, 0x0),
      "Exception: #GP (general protection fault); Error code: 0x18" },
    { EXIT ("write_cr4", 0x8000000000000003, 0x0, 0x0, 0x0),
      "Access: write; Register: CR4; Guest register: RBX" },
    { EXIT ("avic_incomplete_ipi", 0x1000000fb, 0x100000001, 0x0, 0x0),
      "Access: write; Register: APIC ICR (0x300); Value: 0x1000000fb; Cause: the target is not "
      "running" },
  };

  check_cases (&kvs_arch_x86, cases, G_N_ELEMENTS (cases));
}

static void
test_arm64 (void)
{
  static const Case cases[] = {
    { "kvm_guest_fault: ipa 0x9000000, hsr 0x93810006, hxfar 0xffff000009000018, pc 0x78",
      "Access: read; Cause: the page is not mapped (level 2); Guest physical address: 0x9000018; "
      "Guest virtual address: 0xffff000009000018; Size: 4 bytes; Guest register: X1" },
    { "kvm_guest_fault: ipa 0x5000, hsr 0x8200008f, hxfar 0x1234, pc 0x1234",
      "Access: execute; Cause: the page does not allow this access (level 3); Guest physical "
      "address: 0x5000; "
      "Guest virtual address: 0x1234; Target: the guest's own page tables" },
    { "kvm_handle_sys_reg: HSR 0x623a3016",
      "Access: write; Register: ICC_SGI1R_EL1 (S3_0_C12_C11_5); Guest register: X0" },
    { "kvm_wfx_arm64: guest executed wfe at: 0x1000", "Instruction: WFE" },
    { "kvm_hvc_arm64: HVC at 0x84 (r0: 0x00000000c4000003, imm: 0x0)",
      "Function: PSCI CPU_ON (0xc4000003)" },
  };

  check_cases (&kvs_arch_arm64, cases, G_N_ELEMENTS (cases));
}

static void
test_other_architectures (void)
{
  static const Case riscv[] = {
    { "kvm_exit: SEPC:0x1000, SCAUSE:0x17, STVAL:0xff20000000005005, HTVAL:0x4000001, HTINST:0x0",
      "Access: write; Guest physical address: 0x10000005; Guest virtual address: "
      "0xff20000000005005" },
  };
  static const Case loongarch[] = {
    { "kvm_exit_gspr: vcpu 0 Inst word: 0x04001424",
      "Instruction: 0x4001424; Access: write; Register: CSR 0x5" },
    { "kvm_mmio: mmio read len 1 gpa 0x1fe001e5 val 0x0",
      "Access: read; Guest physical address: 0x1fe001e5; Size: 1 byte" },
  };
  static const Case ppc[] = {
    { "kvm_guest_exit: VCPU 8: trap=SYSCALL pc=0x2000 msr=0x8000000000001001, ceded=0\n"
      "kvm_hcall_enter: VCPU 8: hcall=H_PUT_TERM_CHAR GPR4-7=0x71000000,0x1,0x41,0x0",
      "Guest mode: kernel; Arguments: 0x71000000, 0x1, 0x41, 0x0" },
    { "kvm_guest_exit: VCPU 8: trap=H_DATA_STORAGE pc=0x2000 msr=0x800000000000d033, ceded=0\n"
      "kvm_page_fault_enter: VCPU 8: hpte=0x1:0x2 guest=0x3 ea=0x10020,42000000 slot=0x0,0x0",
      "Guest mode: user program; Access: write; Guest virtual address: 0x10020" },
  };
  static const Case s390[] = {
    { "kvm_s390_sie_exit: 01[0704000180000000-0000000000101004]: exit sie icptcode 4 "
      "(Instruction)\n"
      "kvm_s390_intercept_instruction: 01[0704000180000000-0000000000101004]: intercepted "
      "instruction ae12000200000000 (SIGP)\n"
      "kvm_s390_handle_sigp: 01[0704000180000000-0000000000101004]: handle sigp order 02 (SIGP "
      "external call), cpu address 0003, parameter 00000000",
      "Guest mode: kernel; Instruction: 0xae120002; Target: vCPU 3; Value: 0x0" },
  };

  check_cases (&kvs_arch_riscv, riscv, G_N_ELEMENTS (riscv));
  check_cases (&kvs_arch_loongarch, loongarch, G_N_ELEMENTS (loongarch));
  check_cases (&kvs_arch_ppc, ppc, G_N_ELEMENTS (ppc));
  check_cases (&kvs_arch_s390, s390, G_N_ELEMENTS (s390));
}

static void
test_records (void)
{
  static const char expected[] =
      "Access: write; Cause: the page is not mapped; Guest physical address: 0x7a1008";
  static const gsize common_fields_size = 8;

  for (int big_endian = FALSE; big_endian <= TRUE; big_endian++)
    {
      g_autoptr (KvsSynth) s = kvs_synth_new (&(KvsSynthMachine){ .big_endian = big_endian });
      const char *dat;

      kvs_synth_emit (s, 10, 0, 101, "kvm_exit", "isa=1 exit_reason=48 info1=0x182");
      kvs_synth_emit (s, 20, 0, 101, "kvm_page_fault", "fault_address=0x7a1008 error_code=0x182");
      dat = kvs_synth_save_dat (s, "fault.dat", NULL);
      check_file (&kvs_arch_x86, dat, G_MAXSIZE, expected);
      check_file (&kvs_arch_x86, kvs_synth_save_perf (s, "fault.data", NULL), G_MAXSIZE, expected);
      /* Nothing is read past the end of a record that is too short. */
      check_file (&kvs_arch_x86, dat, common_fields_size, "");
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arch/explanations/intel", test_intel);
  g_test_add_func ("/arch/explanations/amd", test_amd);
  g_test_add_func ("/arch/explanations/arm64", test_arm64);
  g_test_add_func ("/arch/explanations/other-architectures", test_other_architectures);
  g_test_add_func ("/arch/explanations/records", test_records);
  return g_test_run ();
}
