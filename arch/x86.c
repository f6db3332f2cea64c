/* What x86's events mean. */

#include "arch/x86.h"

static KvsRole
classify_exit (const guint64 *fields, KvsKey *key)
{
  key->kind = fields[1] == ISA_VMX ? REASON_VMX : fields[1] == ISA_SVM ? REASON_SVM : REASON_EITHER;
  key->value &= G_MAXUINT32;
  return KVS_ROLE_EXIT;
}

static KvsRole
classify_exit_operand (const guint64 *fields, KvsKey *key)
{
  const KvsX86Exit exit = { .reason = fields[0],
                            .isa = fields[1],
                            .rip = fields[2],
                            .info1 = fields[3],
                            .info2 = fields[4],
                            .intr_info = fields[5] };

  return kvs_x86_find_operand (&exit, key);
}

static KvsRole
classify_exit_ending (const guint64 *fields, KvsKey *key)
{
  const guint32 reason = fields[0], basic_reason = reason & VMX_BASIC_MASK;
  /* Where the ISA is unknown, only the codes that one vendor alone uses are taken. */
  const gboolean may_be_vmx = fields[1] != ISA_SVM, may_be_svm = fields[1] != ISA_VMX;

  if ((may_be_svm && reason == SVM_INVALID_STATE) ||
      (may_be_vmx && reason & VMX_FAILED_ENTRY &&
       (basic_reason == VMX_INVALID_STATE || basic_reason == VMX_MSR_LOAD_FAIL ||
        basic_reason == VMX_MCE_DURING_ENTRY)))
    return kvs_set_ending (key, KVS_ENDING_FAILED_ENTRY, KVS_ENDING_CODE_PLAIN);
  if (may_be_svm ? reason == SVM_SHUTDOWN : basic_reason == VMX_TRIPLE_FAULT)
    return kvs_set_ending (key, KVS_ENDING_SHUTDOWN, KVS_ENDING_CODE_PLAIN);
  return KVS_ROLE_NONE;
}

static KvsRole
classify_port (const guint64 *fields, KvsKey *key)
{
  key->kind = fields[1] ? KVS_KEY_PORT_OUT : KVS_KEY_PORT_IN;
  return KVS_ROLE_ACCESS;
}

static KvsRole
classify_msr (const guint64 *fields, KvsKey *key)
{
  key->kind = fields[1] ? KVS_KEY_MSR_WRITE : KVS_KEY_MSR_READ;
  return KVS_ROLE_ACCESS;
}

static KvsRole
classify_fpu (const guint64 *fields, KvsKey *key)
{
  return fields[0] ? KVS_ROLE_FROM_VMM : KVS_ROLE_VMM_AGAIN;
}

/* An exception is reinjected if the exit interrupted its delivery. The exit did not raise it. */
static KvsRole
classify_injection (const guint64 *fields, KvsKey *key)
{
  if (fields[1] == TRUE)
    return KVS_ROLE_NONE;
  return kvs_set_ending (key, KVS_ENDING_INJECTED_EXCEPTION, fields[0]);
}

static KvsRole
classify_emulation (const guint64 *fields, KvsKey *key)
{
  if (fields[0] != TRUE)
    return KVS_ROLE_NONE;
  return kvs_set_ending (key, KVS_ENDING_FAILED_EMULATION, KVS_ENDING_CODE_PLAIN);
}

static KvsRole
classify_failed_nested_entry (const guint64 *fields, KvsKey *key)
{
  return kvs_set_ending (key, KVS_ENDING_FAILED_ENTRY, KVS_ENDING_CODE_NESTED);
}

#define HANDLER_PROBE(name, handler_role)                                                          \
  {                                                                                                \
    .system = "irq_vectors", .event = (name), .role = (handler_role), .kind = KVS_KEY_HOST_VECTOR, \
    .fields = {                                                                                    \
      "vector"                                                                                     \
    }                                                                                              \
  }
#define HANDLER_PROBES(handler)                                                                    \
  HANDLER_PROBE (handler "_entry", KVS_ROLE_HANDLER_ENTRY),                                        \
      HANDLER_PROBE (handler "_exit", KVS_ROLE_HANDLER_EXIT)

static const KvsProbe probes[] = {
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_VMX,
    .fields = { "exit_reason", "?isa", "guest_rip" },
    .pc_field = "guest_rip",
    .vcpu_field = "vcpu_id",
    .classify = classify_exit,
    .case_field = "?isa" },
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_OPERAND,
    .fields = { "exit_reason", "isa", "guest_rip", "?info1", "?info2", "?intr_info" },
    .classify = classify_exit_operand },
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .fields = { "exit_reason", "?isa", "guest_rip" },
    .classify = classify_exit_ending },
  { .system = "kvm",
    .event = "kvm_entry",
    .role = KVS_ROLE_ENTRY,
    .fields = { "vcpu_id" },
    .pc_field = "rip",
    .vcpu_field = "vcpu_id" },
  KVS_PROBE_MMIO,
  { .system = "kvm",
    .event = "kvm_fast_mmio",
    .role = KVS_ROLE_ACCESS,
    .kind = KVS_KEY_MMIO_WRITE,
    .fields = { "gpa" } },
  { .system = "kvm",
    .event = "kvm_pio",
    .role = KVS_ROLE_ACCESS,
    .kind = KVS_KEY_PORT_IN,
    .fields = { "port", "rw" },
    .classify = classify_port,
    .case_field = "rw" },
  { .system = "kvm",
    .event = "kvm_msr",
    .role = KVS_ROLE_ACCESS,
    .kind = KVS_KEY_MSR_READ,
    .fields = { "ecx", "write" },
    .classify = classify_msr,
    .case_field = "write" },
  { .system = "kvm",
    .event = "kvm_msr",
    .role = KVS_ROLE_ACCESS,
    .kind = KVS_KEY_MSR_READ,
    .fields = { "ecx", "rw" },
    .classify = classify_msr,
    .case_field = "rw" },
  { .system = "kvm",
    .event = "kvm_hypercall",
    .role = KVS_ROLE_ACCESS,
    .kind = KVS_KEY_HCALL,
    .fields = { "nr" } },
  { .system = "kvm",
    .event = "kvm_cpuid",
    .role = KVS_ROLE_DETAIL,
    .kind = KVS_KEY_CPUID,
    .fields = { "function" } },
  { .system = "kvm",
    .event = "kvm_hv_hypercall",
    .role = KVS_ROLE_DETAIL,
    .kind = DETAIL_HYPERV_CALL,
    .fields = { "code" } },
  /* An SEV-ES request for a port or an MSR is followed by the event that says which. */
  { .system = "kvm",
    .event = "kvm_vmgexit_enter",
    .role = KVS_ROLE_OPERAND,
    .kind = DETAIL_GHCB_REQUEST,
    .fields = { "exit_reason" } },
  KVS_PROBES_USERSPACE_EXIT,
  { .system = "kvm",
    .event = "kvm_fpu",
    .role = KVS_ROLE_FROM_VMM,
    .fields = { "load" },
    .classify = classify_fpu,
    .case_field = "load" },
  { .system = "kvm",
    .event = "kvm_inj_exception",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .fields = { "exception", "?reinjected" },
    .classify = classify_injection },
  { .system = "kvm",
    .event = "kvm_emulate_insn",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .fields = { "failed" },
    .classify = classify_emulation },
  /* This event repeats an exit that kvm_exit has already logged. */
  { .system = "kvm", .event = "kvm_nested_vmexit", .role = KVS_ROLE_NESTED_EXIT },
  { .system = "kvm", .event = "kvm_nested_vmexit_inject", .role = KVS_ROLE_NESTED_REFLECT },
  { .system = "kvm", .event = "kvm_nested_vmenter", .role = KVS_ROLE_NESTED_ENTER },
  { .system = "kvm", .event = "kvm_nested_vmrun", .role = KVS_ROLE_NESTED_ENTER },
  { .system = "kvm",
    .event = "kvm_nested_vmenter_failed",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .classify = classify_failed_nested_entry },
  { .system = "kvm", .event = "kvm_nested_vmenter_failed", .role = KVS_ROLE_NESTED_REFLECT },
  { .system = "kvm",
    .event = "kvm_apic_accept_irq",
    .role = KVS_ROLE_IRQ_ACCEPT,
    .fields = { "apicid", "vec", "dm" },
    .classify = kvs_x86_classify_accept },
  { .system = "kvm",
    .event = "kvm_apicv_accept_irq",
    .role = KVS_ROLE_IRQ_POST,
    .fields = { "apicid", "vec", "dm" },
    .classify = kvs_x86_classify_posting },
  { .system = "kvm",
    .event = "kvm_inj_virq",
    .role = KVS_ROLE_IRQ_INJECT,
    .fields = { "vector", "?soft", "?reinjected" },
    .classify = kvs_x86_classify_virq },
  { .system = "kvm",
    .event = "kvm_inj_virq",
    .role = KVS_ROLE_IRQ_INJECT,
    .fields = { "irq" },
    .classify = kvs_x86_classify_virq },
  { .system = "kvm",
    .event = "kvm_apic_ipi",
    .role = KVS_ROLE_IRQ_ROUTE,
    .fields = { "icr_low" },
    .classify = kvs_x86_classify_ipi },
  { .system = "kvm",
    .event = "kvm_msi_set_irq",
    .role = KVS_ROLE_IRQ_ROUTE,
    .fields = { "data" },
    .classify = kvs_x86_classify_msi },
  { .system = "kvm",
    .event = "kvm_ioapic_set_irq",
    .role = KVS_ROLE_IRQ_ROUTED,
    .fields = { "e", "pin" },
    .classify = kvs_x86_classify_ioapic },
  { .system = "kvm",
    .event = "kvm_wait_lapic_expire",
    .role = KVS_ROLE_TIMER_EXPIRY,
    .fields = { "delta" },
    .classify = kvs_x86_classify_timer },
  KVS_X86_FOR_EACH_HANDLER (HANDLER_PROBES),
};

const KvsArch kvs_arch_x86 = {
  .name = "x86",
  .title = "x86",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = kvs_x86_text_events,
  .explainers = kvs_x86_explainers,
  /* These are Intel's HLT and AMD's two. Neither vendor has an exit of the other's numbers. */
  .exit_trigger = { .reason_field = "exit_reason",
                    .idle_reasons = { 12, 0x78, 0xa6 },
                    .n_idle_reasons = 3 },
  .describe = kvs_x86_describe,
  .unify_reason = kvs_x86_unify_reason,
  .get_vendor = kvs_x86_get_vendor,
};
