/* What arm64's events mean. */

#include "arch/arm64.h"

#define EARLY_TYPE_TRAP 1

static KvsRole
set_reason (guint64 type, guint64 exception_class, KvsKey *key)
{
  if (type != TYPE_TRAP)
    *key = (KvsKey){ .value = type, .kind = REASON_OTHER };
  else if (exception_class == CLASS_SERROR) /* The two have one name. */
    *key = (KvsKey){ .value = TYPE_SERROR, .kind = REASON_OTHER };
  else
    *key = (KvsKey){ .value = exception_class, .kind = REASON_TRAP };
  return KVS_ROLE_EXIT;
}

static KvsRole
classify_exit (const guint64 *fields, KvsKey *key)
{
  return set_reason (fields[0] & TYPE_MASK, fields[1], key);
}

/* Kernels with this layout number a trap 1, and the last of them 2. */
static KvsRole
classify_early_exit (const guint64 *fields, KvsKey *key)
{
  return set_reason (fields[0] == EARLY_TYPE_TRAP ? TYPE_TRAP : fields[0], fields[1], key);
}

/* Kernels with this layout log only the class of the last trap, whatever caused the exit. */
static KvsRole
classify_untyped_exit (const guint64 *fields, KvsKey *key)
{
  return set_reason (TYPE_TRAP, fields[0], key);
}

static KvsRole
classify_exit_without_reason (const guint64 *fields, KvsKey *key)
{
  return set_reason (TYPE_NOT_LOGGED, 0, key);
}

static KvsRole
classify_call (const guint64 *fields, KvsKey *key)
{
  key->value &= G_MAXUINT32; /* The function is in w0. */
  return KVS_ROLE_DETAIL;
}

guint64
kvs_arm64_get_register_access (guint64 syndrome)
{
  const guint64 code = REGISTER (kvs_get_bits (syndrome, 21, 20), kvs_get_bits (syndrome, 16, 14),
                                 kvs_get_bits (syndrome, 13, 10), kvs_get_bits (syndrome, 4, 1),
                                 kvs_get_bits (syndrome, 19, 17));

  return code << 1 | kvs_get_bits (syndrome, 0, 0);
}

static KvsRole
classify_register_trap (const guint64 *fields, KvsKey *key)
{
  key->value = kvs_arm64_get_register_access (fields[0]);
  return KVS_ROLE_DETAIL;
}

static KvsRole
classify_register_access (const guint64 *fields, KvsKey *key)
{
  const guint64 code =
      REGISTER (fields[0] & 3, fields[1] & 7, fields[2] & 15, fields[3] & 15, fields[4] & 7);

  /* A 32-bit guest's coprocessor registers have no op0, and are numbered differently. */
  if (fields[0] == 0)
    return KVS_ROLE_NONE;
  return kvs_set_operand (key, DETAIL_SYSTEM_REGISTER, code << 1 | (fields[5] ? 0 : 1));
}

static KvsRole
classify_wait (const guint64 *fields, KvsKey *key)
{
  return fields[0] == TRUE ? KVS_ROLE_DETAIL : KVS_ROLE_NONE;
}

KvsAccess
kvs_arm64_get_abort_access (guint64 syndrome)
{
  if (kvs_get_bits (syndrome, 31, 26) == CLASS_INSTRUCTION_ABORT)
    return KVS_ACCESS_EXECUTE;
  return kvs_get_bit (syndrome, 6) ? KVS_ACCESS_WRITE : KVS_ACCESS_READ;
}

static KvsRole
classify_fault (const guint64 *fields, KvsKey *key)
{
  return kvs_set_operand (key, KVS_DETAIL_FAULT, kvs_arm64_get_abort_access (fields[0]));
}

static KvsRole
classify_undecodable_access (const guint64 *fields, KvsKey *key)
{
  return kvs_set_ending (key, KVS_ENDING_FAILED_EMULATION, KVS_ENDING_CODE_PLAIN);
}

/* A guest hypervisor runs at EL2, and its programs at EL0 with HCR_EL2.TGE set. */
static gboolean
is_nested_guest (guint64 spsr, guint64 hcr)
{
  const gboolean is_32_bit = kvs_get_bit (spsr, 4);
  const guint64 level = is_32_bit ? 0 : kvs_get_bits (spsr, 3, 2);

  return level == 1 || (level == 0 && !kvs_get_bit (hcr, 27));
}

static KvsRole
classify_exception_return (const guint64 *fields, KvsKey *key)
{
  return is_nested_guest (fields[0], fields[1]) ? KVS_ROLE_NESTED_ENTER : KVS_ROLE_NONE;
}

static KvsRole
classify_nested_exception (const guint64 *fields, KvsKey *key)
{
  return is_nested_guest (fields[0], fields[1]) ? KVS_ROLE_NESTED_EXIT : KVS_ROLE_NONE;
}

/* The vCPU of a shared line is always logged as 0. */
static KvsRole
classify_line (const guint64 *fields, KvsKey *key)
{
  const guint64 line = fields[1];

  if (line >= KVS_N_INTERRUPT_NUMBERS)
    return KVS_ROLE_NONE;
  key->value = kvs_interrupt_pack (line, line < FIRST_SHARED_LINE ? fields[0] : KVS_ANY_VCPU);
  return fields[2] ? KVS_ROLE_IRQ_RAISE : KVS_ROLE_IRQ_LOWER;
}

static const KvsProbe probes[] = {
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_TRAP,
    .fields = { "ret", "esr_ec" },
    .pc_field = "vcpu_pc",
    .classify = classify_exit },
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_TRAP,
    .fields = { "ret", "hsr_ec" },
    .pc_field = "vcpu_pc",
    .classify = classify_exit },
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_TRAP,
    .fields = { "idx", "exit_reason" },
    .pc_field = "vcpu_pc",
    .classify = classify_early_exit },
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_TRAP,
    .fields = { "exit_reason", "vcpu_pc" },
    .pc_field = "vcpu_pc",
    .classify = classify_untyped_exit },
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_OTHER,
    .fields = { "vcpu_pc" },
    .pc_field = "vcpu_pc",
    .classify = classify_exit_without_reason },
  { .system = "kvm",
    .event = "kvm_entry",
    .role = KVS_ROLE_ENTRY,
    .fields = { "vcpu_pc" },
    .pc_field = "vcpu_pc" },
  KVS_PROBE_MMIO,
  { .system = "kvm",
    .event = "kvm_hvc_arm64",
    .role = KVS_ROLE_DETAIL,
    .kind = KVS_KEY_HCALL,
    .fields = { "r0" },
    .classify = classify_call },
  { .system = "kvm",
    .event = "kvm_handle_sys_reg",
    .role = KVS_ROLE_DETAIL,
    .kind = DETAIL_SYSTEM_REGISTER,
    .fields = { "hsr" },
    .classify = classify_register_trap },
  { .system = "kvm",
    .event = "kvm_sys_access",
    .role = KVS_ROLE_OPERAND,
    .kind = DETAIL_SYSTEM_REGISTER,
    .fields = { "Op0", "Op1", "CRn", "CRm", "Op2", "is_write" },
    .classify = classify_register_access },
  { .system = "kvm",
    .event = "kvm_wfx_arm64",
    .role = KVS_ROLE_DETAIL,
    .kind = DETAIL_WFE,
    .fields = { "is_wfe" },
    .classify = classify_wait,
    .case_field = "is_wfe" },
  { .system = "kvm",
    .event = "kvm_guest_fault",
    .role = KVS_ROLE_OPERAND,
    .kind = KVS_DETAIL_FAULT,
    .fields = { "hsr" },
    .classify = classify_fault },
  { .system = "kvm",
    .event = "kvm_mmio_nisv",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .classify = classify_undecodable_access },
  KVS_PROBES_USERSPACE_EXIT,
  { .system = "kvm", .event = "kvm_timer_restore_state", .role = KVS_ROLE_FROM_VMM },
  { .system = "kvm",
    .event = "kvm_get_timer_map",
    .role = KVS_ROLE_VCPU_HINT,
    .fields = { "vcpu_id" },
    .vcpu_field = "vcpu_id" },
  { .system = "kvm",
    .event = "kvm_nested_eret",
    .role = KVS_ROLE_NESTED_ENTER,
    .fields = { "spsr_el2", "hcr_el2" },
    .classify = classify_exception_return },
  { .system = "kvm",
    .event = "kvm_inject_nested_exception",
    .role = KVS_ROLE_NESTED_EXIT,
    .fields = { "spsr_el2", "hcr_el2" },
    .classify = classify_nested_exception },
  { .system = "kvm", .event = "kvm_inject_nested_exception", .role = KVS_ROLE_NESTED_REFLECT },
  { .system = "kvm",
    .event = "vgic_update_irq_pending",
    .role = KVS_ROLE_IRQ_RAISE,
    .fields = { "vcpu_id", "irq", "level" },
    .classify = classify_line },
  /* These name the IPI by a pointer into the kernel, so all IPIs have one key. */
  { .system = "ipi",
    .event = "ipi_entry",
    .role = KVS_ROLE_HANDLER_ENTRY,
    .kind = KVS_KEY_HOST_VECTOR },
  { .system = "ipi",
    .event = "ipi_exit",
    .role = KVS_ROLE_HANDLER_EXIT,
    .kind = KVS_KEY_HOST_VECTOR },
};

const KvsArch kvs_arch_arm64 = {
  .name = "arm64",
  .title = "arm64",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = kvs_arm64_text_events,
  .explainers = kvs_arm64_explainers,
  /* The exception class 1 is that of WFI and WFE. */
  .exit_trigger = { .reason_field = "esr_ec", .idle_reasons = { 1 }, .n_idle_reasons = 1 },
  .describe = kvs_arm64_describe,
};
