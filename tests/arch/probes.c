/* What the probes make of events, as arch.h tells a loader to apply them. */

#include "records.h"
#include "support/support.h"

/* An event as text, and what it means beside being an exit or an entry. */
typedef struct
{
  const char *event;
  const char *meaning;
} Case;

typedef struct
{
  const KvsArch *arch;
  GString *meanings;
  guint n_events;
} Reading;

static const char *const role_names[KVS_N_ARCH_ROLES] = {
  [KVS_ROLE_REFINE] = "refine",
  [KVS_ROLE_ACCESS] = "access",
  [KVS_ROLE_READ_DONE] = "read-done",
  [KVS_ROLE_DETAIL] = "detail",
  [KVS_ROLE_TO_VMM] = "to-vmm",
  [KVS_ROLE_FROM_VMM] = "from-vmm",
  [KVS_ROLE_OPERAND] = "operand",
  [KVS_ROLE_ENDING] = "ending",
  [KVS_ROLE_NESTED_EXIT] = "nested-exit",
  [KVS_ROLE_NESTED_REFLECT] = "reflect",
  [KVS_ROLE_NESTED_ENTER] = "nested-enter",
  [KVS_ROLE_HANDLER_ENTRY] = "handler-entry",
  [KVS_ROLE_HANDLER_EXIT] = "handler-exit",
  [KVS_ROLE_VMM_AGAIN] = "vmm-again",
};

static guint64
read_field (const KvsSchema *schema, const KvsField *field, const KvsRecord *record)
{
  guint64 value = 0;

  for (guint i = 0; i < field->size; i++)
    value =
        value << 8 | record->data[field->offset + (schema->big_endian ? i : field->size - 1 - i)];
  return value;
}

static gboolean
read_probe_fields (const KvsProbe *probe, const KvsSchema *schema, const KvsFormat *format,
                   const KvsRecord *record, guint64 *values)
{
  for (guint i = 0; i < KVS_MAX_PROBE_FIELDS; i++)
    {
      const char *name = probe->fields[i];
      gboolean is_optional = !name || *name == '?';
      const KvsField *field = name ? kvs_format_find_field (format, name + is_optional) : NULL;

      if (!field && !is_optional)
        return FALSE;
      values[i] = field ? read_field (schema, field, record) : KVS_ABSENT;
    }
  return TRUE;
}

static void
append_key (Reading *reading, const KvsSchema *schema, KvsKey key)
{
  static const char *const directions[KVS_N_KEY_KINDS] = {
    [KVS_KEY_MMIO_READ] = "R",   [KVS_KEY_MMIO_WRITE] = "W", [KVS_KEY_PORT_IN] = "PIN",
    [KVS_KEY_PORT_OUT] = "POUT", [KVS_KEY_MSR_READ] = "R",   [KVS_KEY_MSR_WRITE] = "W",
  };
  KvsDescription description = { 0 };

  reading->arch->describe (&(KvsNaming){ .schema = schema }, key, &description);
  if (description.name)
    g_string_append_printf (reading->meanings, " %s", description.name);
  else
    g_string_append_printf (reading->meanings, " 0x%" PRIx64 ":%s", key.value,
                            directions[key.kind]);
  if (description.is_busy)
    g_string_append (reading->meanings, " (busy)");
  g_free (description.name);
  g_free (description.label);
}

static void
apply_probes (const KvsSchema *schema, const KvsFormat *format, const KvsRecord *record,
              gpointer user_data)
{
  Reading *reading = user_data;
  gboolean is_bound[KVS_N_ARCH_ROLES] = { 0 };

  reading->n_events++;
  for (gsize i = 0; i < reading->arch->n_probes; i++)
    {
      const KvsProbe *probe = &reading->arch->probes[i];
      guint64 fields[KVS_MAX_PROBE_FIELDS];
      KvsKey key;
      KvsRole role;

      if (kvs_schema_find (schema, probe->system, probe->event) != format ||
          is_bound[probe->role] || !read_probe_fields (probe, schema, format, record, fields))
        continue;
      is_bound[probe->role] = TRUE;
      key = (KvsKey){ .value = fields[0], .kind = probe->kind };
      role = probe->classify ? probe->classify (fields, &key) : probe->role;
      if (!role_names[role])
        continue;
      g_string_append_printf (reading->meanings, "%s%s", reading->meanings->len ? ", " : "",
                              role_names[role]);
      if (key.kind != KVS_KEY_NONE)
        append_key (reading, schema, key);
    }
}

static void
check_file (const KvsArch *arch, const char *path, guint n_events, const char *expected)
{
  g_autoptr (GString) meanings = g_string_new (NULL);
  Reading reading = { .arch = arch, .meanings = meanings };

  kvs_test_for_each_record (path, apply_probes, &reading);
  g_assert_cmpuint (reading.n_events, ==, n_events);
  g_assert_cmpstr (meanings->str, ==, expected);
}

static void
check_cases (const KvsArch *arch, const Case *cases, gsize n_cases)
{
  for (gsize i = 0; i < n_cases; i++)
    {
      g_test_message ("%s", cases[i].event);
      check_file (arch, kvs_test_write_events (cases[i].event), 1, cases[i].meaning);
    }
}

#define EXIT(reason, info1, info2, intr_info)                                                      \
  "kvm_exit: vcpu 0 reason " reason " rip 0x1000 info1 " #info1 " info2 " #info2                   \
  " intr_info " #intr_info " error_code 0x00000000"

static void
test_intel_operands (void)
{
  static const Case cases[] = {
    { EXIT ("APIC_WRITE", 0x380, 0x0, 0x0), "operand 0xfee00380:W" },
    { EXIT ("APIC_ACCESS", 0x10b0, 0x0, 0x0), "operand 0xfee000b0:W" },
    { EXIT ("APIC_ACCESS", 0x390, 0x0, 0x0), "operand 0xfee00390:R" },
    { EXIT ("APIC_ACCESS", 0xf000, 0x0, 0x0), "" },
    { EXIT ("IO_INSTRUCTION", 0x710008, 0x0, 0x0), "operand 0x71:PIN" },
    { EXIT ("IO_INSTRUCTION BUS_LOCK_DETECTED", 0x3f80000, 0x0, 0x0), "operand 0x3f8:POUT" },
    { "kvm_exit: reason IO_INSTRUCTION rip 0x0 info fc00 0", "" },
    { "kvm_exit: reason IO_INSTRUCTION rip 0x1000", "" },
    { EXIT ("EXTERNAL_INTERRUPT", 0x0, 0x0, 0x800000fd), "operand vector 0xfd" },
    { EXIT ("EXTERNAL_INTERRUPT", 0x0, 0x800000ec, 0x0), "" },
    { "kvm_exit: reason EXTERNAL_INTERRUPT rip 0x1000 info 0 800000fd", "operand vector 0xfd" },
    { "kvm_exit: reason EXTERNAL_INTERRUPT rip 0x1000 info 0 0", "" },
    { EXIT ("EOI_INDUCED", 0x2b, 0x0, 0x0), "operand vector 0x2b" },
    { EXIT ("EPT_VIOLATION", 0x181, 0x0, 0x0), "operand read" },
    { EXIT ("EPT_VIOLATION", 0x83, 0x0, 0x0), "operand write" },
    { EXIT ("EPT_VIOLATION", 0x187, 0x0, 0x0), "operand execute" },
    { EXIT ("EXCEPTION_NMI", 0x0, 0x0, 0x80000306), "operand #UD" },
    { EXIT ("EXCEPTION_NMI", 0x0, 0x0, 0x80000202), "operand NMI" },
    /* The plugin shows only the interrupt that was being delivered. */
    { "kvm_exit: reason EXCEPTION_NMI rip 0x1000 info 0 80000030", "" },
    { EXIT ("CR_ACCESS", 0x104, 0x0, 0x0), "operand CR4 write" },
    { EXIT ("CR_ACCESS", 0x13, 0x0, 0x0), "operand CR3 read" },
    { EXIT ("CR_ACCESS", 0x20, 0x0, 0x0), "operand CR0 write" },
    { EXIT ("DR_ACCESS", 0x7, 0x0, 0x0), "operand DR7 write" },
    { EXIT ("DR_ACCESS", 0x16, 0x0, 0x0), "operand DR6 read" },
    { EXIT ("MSR_WRITE_IMM", 0x6e0, 0x0, 0x0), "operand 0x6e0:W" },
    { EXIT ("CPUID", 0x380, 0x0, 0x0), "" },
  };

  check_cases (&kvs_arch_x86, cases, G_N_ELEMENTS (cases));
}

static void
test_amd_operands (void)
{
  static const Case cases[] = {
    { EXIT ("io", 0x3fd0011, 0x1001, 0x0), "operand 0x3fd:PIN" },
    { "kvm_exit: reason EXIT_IOIO rip 0xe1000 info cf80140 e1001", "operand 0xcf8:POUT" },
    { EXIT ("npf", 0x100000004, 0x5000, 0x0), "operand read" },
    { EXIT ("npf", 0x100000006, 0x5000, 0x0), "operand write" },
    { EXIT ("npf", 0x100000014, 0x5000, 0x0), "operand execute" },
    { EXIT ("npf", 0x10000000e, 0xfebf7004, 0x0), "" },
    { EXIT ("interrupt", 0x0, 0x0, 0x800000ec), "" },
    { EXIT ("UD excp", 0x0, 0x0, 0x0), "operand #UD" },
    { EXIT ("write_cr4", 0x0, 0x0, 0x0), "operand CR4 write" },
    { EXIT ("read_cr0", 0x0, 0x0, 0x0), "operand CR0 read" },
    { EXIT ("cr0_sel_write", 0x0, 0x0, 0x0), "operand CR0 write" },
    { EXIT ("write_cr8_trap", 0x0, 0x0, 0x0), "operand CR8 write" },
    { EXIT ("read_dr6", 0x0, 0x0, 0x0), "operand DR6 read" },
    { EXIT ("write_dr7", 0x0, 0x0, 0x0), "operand DR7 write" },
    { EXIT ("avic_incomplete_ipi", 0x1000000fb, 0x0, 0x0), "operand 0xfee00300:W" },
    { EXIT ("avic_unaccelerated_access", 0x100000380, 0x0, 0x0), "operand 0xfee00380:W" },
    { EXIT ("avic_unaccelerated_access", 0x390, 0x0, 0x0), "operand 0xfee00390:R" },
    { "kvm_vmgexit_enter: vcpu 0, exit_reason 7c, exit_info1 1, exit_info2 0", "operand msr" },
    { "kvm_vmgexit_enter: vcpu 0, exit_reason 80000010, exit_info1 0, exit_info2 0",
      "operand vmgexit_page_state_change" },
  };

  check_cases (&kvs_arch_x86, cases, G_N_ELEMENTS (cases));
}

static void
test_x86_endings (void)
{
  static const Case cases[] = {
    { "kvm_inj_exception: #GP (0x0)", "ending injected #GP" },
    { "kvm_inj_exception: #UD", "ending injected #UD" },
    { "kvm_inj_exception: 0x15 (0x3)", "ending injected #CP" },
    { "kvm_inj_exception: 0x1f", "ending injected exception 0x1f" },
    { "kvm_inj_exception: #PF (0x2) [reinjected]", "" },
    { "kvm_inj_exception: #DB [reinjected]", "" },
    { "kvm_inj_exception: [FAILED TO PARSE] exception=14 has_error=1 error_code=2 reinjected=0",
      "ending injected #PF" },
    { "kvm_inj_exception: [FAILED TO PARSE] exception=14 has_error=1 error_code=2 reinjected=1",
      "" },
    { "kvm_emulate_insn: 0:44a100:c5 fd 7f 07 (prot64) failed", "ending failed emulation" },
    { "kvm_emulate_insn: 0:7a1000: 0f 11 07 FAIL", "ending failed emulation" },
    { "kvm_emulate_insn: f0000:e05b:fa (real)", "" },
    { "kvm_emulate_insn: 0:40f2e8: 0f a2", "" },
    { EXIT ("INVALID_STATE FAILED_VMENTRY", 0x0, 0x0, 0x0), "ending failed entry" },
    { "kvm_exit: reason UNKNOWN (2147483681) rip 0xfff0 info 0 0", "ending failed entry" },
    { EXIT ("invalid_guest_state", 0x0, 0x0, 0x0), "ending failed entry" },
    { EXIT ("TRIPLE_FAULT", 0x0, 0x0, 0x0), "ending shutdown" },
    { "kvm_exit: reason EXIT_SHUTDOWN rip 0x1000 info 0 0", "ending shutdown" },
    { EXIT ("read_cr2", 0x0, 0x0, 0x0), "operand CR2 read" },
    { "kvm_nested_vmenter_failed: !nested_host_cr0_valid(vcpu, vmcs12->host_cr0)",
      "ending failed entry, reflect" },
    { "kvm_userspace_exit: reason KVM_EXIT_IO (2)", "to-vmm" },
    { "kvm_userspace_exit: reason KVM_EXIT_SHUTDOWN (8)", "to-vmm, ending shutdown" },
    { "kvm_userspace_exit: reason KVM_EXIT_FAIL_ENTRY (9)", "to-vmm, ending failed entry" },
    { "kvm_userspace_exit: reason KVM_EXIT_INTERNAL_ERROR (17)", "to-vmm, ending internal error" },
    { "kvm_userspace_exit: reason restart (4)", "to-vmm" },
    { "kvm_userspace_exit: reason error (11)", "to-vmm" },
    { "kvm_userspace_exit: reason error (14)", "to-vmm" },
    { "kvm_userspace_exit: reason error (38)", "to-vmm, ending internal error" },
  };

  check_cases (&kvs_arch_x86, cases, G_N_ELEMENTS (cases));
}

static void
test_x86_host_and_nesting (void)
{
  static const Case cases[] = {
    { "kvm_fpu: load", "from-vmm" },
    { "kvm_fpu: unload", "vmm-again" },
    { "local_timer_entry: vector=236", "handler-entry local_timer" },
    { "local_timer_exit: vector=239", "handler-exit local_timer" },
    { "call_function_single_entry: vector=251", "handler-entry call_function_single" },
    { "reschedule_exit: vector=253", "handler-exit reschedule" },
    { "spurious_apic_entry: vector=55", "handler-entry spurious_apic" },
    { "kvm_nested_vmexit: <CANT FIND FIELD rip>vcpu 1 reason io rip 0x1000 info1 0x3fd0011",
      "nested-exit" },
    { "kvm_nested_vmexit_inject: reason EXIT_INTR info1 0 info2 0 int_info 0 int_info_err 0",
      "reflect" },
    { "kvm_nested_vmenter: rip: 0x1000 vmcb: 0x1f4a7000 nested_rip: 0x2000", "nested-enter" },
    { "kvm_nested_vmrun: rip: 0x1000 vmcb: 0x1f4a7000 nrip: 0x2000", "nested-enter" },
  };

  check_cases (&kvs_arch_x86, cases, G_N_ELEMENTS (cases));
}

/* Unlike text, a record has 32-bit fields, and a reason beside an error. */
static void
test_x86_records (void)
{
  static const char expected[] =
      "operand vector 0xec, ending failed entry, to-vmm, to-vmm, to-vmm, "
      "ending internal error, to-vmm, ending shutdown, ending injected #GP";
  g_autoptr (KvsSynth) s = kvs_synth_new (NULL);

  kvs_synth_declare (s, "kvm:kvm_inj_exception", "u8 exception; u8 has_error; u32 error_code",
                     NULL);
  kvs_synth_emit (s, 10, 0, 101, "kvm_exit", "isa=1 exit_reason=1 intr_info=0x800000ec");
  kvs_synth_emit (s, 20, 0, 101, "kvm_exit", "isa=2 exit_reason=0xffffffff");
  kvs_synth_emit (s, 30, 0, 101, "kvm_userspace_exit", "reason=17 errno=-4");
  kvs_synth_emit (s, 40, 0, 101, "kvm_userspace_exit", "reason=39 errno=-14");
  kvs_synth_emit (s, 50, 0, 101, "kvm_userspace_exit", "reason=0 errno=-14");
  kvs_synth_emit (s, 60, 0, 101, "kvm_userspace_exit", "reason=8");
  kvs_synth_emit (s, 70, 0, 101, "kvm_inj_exception", "exception=13");
  check_file (&kvs_arch_x86, kvs_synth_save_dat (s, "records.dat", NULL), 7, expected);
  check_file (&kvs_arch_x86, kvs_synth_save_perf (s, "records.data", NULL), 7, expected);
}

static void
test_arm64 (void)
{
  static const Case cases[] = {
    { "kvm_wfx_arm64: guest executed wfe at: 0xffff800080001000", "detail WFE (busy)" },
    { "kvm_wfx_arm64: guest executed wfi at: 0xffff800080001000", "" },
    { "kvm_wfx_arm64: vcpu_pc=0xa0 is_wfe=1", "detail WFE (busy)" },
    { "kvm_wfx_arm64: guest executed wf>c< at: 0x0000000000000000", "" },
    { "kvm_guest_fault: ipa 0, hsr 0x82000005, hxfar 00000000, pc 0000000000000000",
      "operand execute" },
    { "kvm_guest_fault: ipa 0x9000000, hsr 0x93010046, hxfar 0x9000000, pc 0x78", "operand write" },
    { "kvm_guest_fault: guest fault at PC 0x78 (hxfar 0x9000, ipa      0x9000000, hsr 0x93010006",
      "operand read" },
    { "kvm_handle_sys_reg: HSR 0x62300009", "detail S3_0_C0_C4_0:R" },
    { "kvm_sys_access: PC: b0 SYS_ICC_SGI1R_EL1 (3,0,12,11,5) write", "operand S3_0_C12_C11_5:W" },
    { "kvm_sys_access: [FAILED TO PARSE] vcpu_pc=0xb0 is_write=0 name=0xffffcd83831542d0 Op0=3 "
      "Op1=0 CRn=0 CRm=4 Op2=0",
      "operand S3_0_C0_C4_0:R" },
    { "kvm_mmio_nisv: ipa 0x9000000, esr 0x92000046, far 0x9000000, pc 0x78",
      "ending failed emulation" },
    { "kvm_userspace_exit: reason KVM_EXIT_ARM_NISV (28)", "to-vmm, ending failed emulation" },
    { "kvm_nested_eret: elr_el2: 0x1000 spsr_el2: 0x000003c5 (M: EL1h) hcr_el2: 80000001",
      "nested-enter" },
    { "kvm_nested_eret: elr_el2: 0x1000 spsr_el2: 0x00000000 (M: EL0t) hcr_el2: 488000000", "" },
    { "kvm_inject_nested_exception: SYNC: esr_el2 0x5a000000 elr_el2: 0x1000 spsr_el2: 0x000003c5 "
      "(M: EL1h) hcr_el2: 80000001",
      "nested-exit, reflect" },
    { "kvm_inject_nested_exception: IRQ: esr_el2 0x0 elr_el2: 0x1000 spsr_el2: 0x00000009 "
      "(M: EL2h) hcr_el2: 488000000",
      "reflect" },
    { "ipi_entry: (Rescheduling interrupts)", "handler-entry ipi" },
  };

  check_cases (&kvs_arch_arm64, cases, G_N_ELEMENTS (cases));
}

#define RISCV_EXIT(cause, value)                                                                   \
  "kvm_exit: SEPC:0x1000, SCAUSE:" #cause ", STVAL:" #value ", HTVAL:0x0, HTINST:0x0"

static void
test_other_architectures (void)
{
  static const Case riscv[] = {
    { RISCV_EXIT (0x16, 0x10500073), "operand WFI" },
    { RISCV_EXIT (0x16, 0xc0002573), "operand CSR 0xc00:R" },
    { RISCV_EXIT (0x16, 0x14d51073), "operand CSR 0x14d:W" },
    { RISCV_EXIT (0x16, 0x0), "" },
    { RISCV_EXIT (0x17, 0x10500073), "" },
    { "kvm_mmio_emulate: VCPU: 0, Store MMIO at 0x10000000, len 1, insn 0xa50023, sepc 0x1000",
      "access 0x10000000:W" },
    { "kvm_mmio_emulate: VCPU: 0, Load MMIO at 0x10000005, len 1, insn 0x54503, sepc 0x1000",
      "access 0x10000005:R" },
  };
  static const Case loongarch[] = {
    { "kvm_exit_gspr: vcpu 0 Inst word: 0x04001404", "refine CSR, operand CSR 0x5:R" },
    { "kvm_exit_gspr: vcpu 0 Inst word: 0x04001424", "refine CSR, operand CSR 0x5:W" },
    { "kvm_exit_gspr: vcpu 0 Inst word: 0x06488000", "refine IDLE" },
  };
  static const Case ppc[] = {
    { "kvm_ppc_instr: inst 2158166016 pc 0x2080 emulate 1", "" },
    { "kvm_ppc_instr: inst 2158166016 pc 0x2080 emulate 2", "ending failed emulation" },
  };
  static const Case s390[] = {
    { "kvm_s390_sie_exit: 01[0704000180000000-0000000000101004]: exit sie icptcode 32 (Validity)",
      "ending failed entry" },
    { "kvm_s390_inject_vcpu: inject (vcpu 1): type:fffe0001 (program interrupt) parm:6 parm64:0",
      "ending injected Prog Specification" },
    { "kvm_s390_inject_vcpu: inject (vcpu 1): type:ffff1201 (sigp emergency) parm:0 parm64:0", "" },
  };

  check_cases (&kvs_arch_riscv, riscv, G_N_ELEMENTS (riscv));
  check_cases (&kvs_arch_loongarch, loongarch, G_N_ELEMENTS (loongarch));
  check_cases (&kvs_arch_ppc, ppc, G_N_ELEMENTS (ppc));
  check_cases (&kvs_arch_s390, s390, G_N_ELEMENTS (s390));
}

static void
list_fields (const KvsSchema *schema, const KvsFormat *format, const KvsRecord *record,
             gpointer user_data)
{
  GString *list = user_data;

  g_string_append (list, format->system);
  for (guint i = 0; i < format->fields->len; i++)
    {
      const KvsField *field = &g_array_index (format->fields, KvsField, i);

      if (field->is_number)
        g_string_append_printf (list, " %s=%" PRId64, field->name,
                                (gint64) read_field (schema, field, record));
      else
        g_string_append_printf (list, " %s=%s", field->name, record->data + field->offset);
    }
}

/* The loader has the probes of these events. */
static void
test_common_text (void)
{
  static const Case cases[] = {
    { "irq_handler_entry: irq=24 name=PCIe PME", "irq irq=24 name=PCIe PME" },
    { "irq_handler_exit: irq=4 ret=handled", "irq irq=4 ret=1" },
    { "irq_handler_exit: irq=4 ret=unhandled", "irq irq=4 ret=0" },
    { "softirq_entry: vec=9 [action=RCU]", "irq vec=9" },
    { "softirq_exit: vec=1", "irq vec=1" },
    { "kvm_vcpu_wakeup: wait time 89859 ns, polling valid", "kvm waited=1 ns=89859 valid=1" },
    { "kvm_vcpu_wakeup: poll time 12 ns, polling invalid", "kvm waited=0 ns=12 valid=0" },
    { "kvm_vcpu_wakeup: poll time 12 ns", "kvm waited=0 ns=12 valid=-1" },
    { "sched_migrate_task: comm=CPU 0/KVM pid=7 prio=120 orig_cpu=1 dest_cpu=3",
      "sched comm=CPU 0/KVM pid=7 prio=120 orig_cpu=1 dest_cpu=3" },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (cases); i++)
    {
      g_autoptr (GString) list = g_string_new (NULL);

      kvs_test_for_each_record (kvs_test_write_events (cases[i].event), list_fields, list);
      g_assert_cmpstr (list->str, ==, cases[i].meaning);
    }
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arch/probes/intel-operands", test_intel_operands);
  g_test_add_func ("/arch/probes/amd-operands", test_amd_operands);
  g_test_add_func ("/arch/probes/x86-endings", test_x86_endings);
  g_test_add_func ("/arch/probes/x86-host-and-nesting", test_x86_host_and_nesting);
  g_test_add_func ("/arch/probes/x86-records", test_x86_records);
  g_test_add_func ("/arch/probes/arm64", test_arm64);
  g_test_add_func ("/arch/probes/other-architectures", test_other_architectures);
  g_test_add_func ("/arch/probes/common-text", test_common_text);
  return g_test_run ();
}
