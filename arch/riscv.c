/* What RISC-V's events mean, how they read as text, and what their keys are called. */

#include "arch/riscv.h"

#define REASON_EXCEPTION KVS_KEY_REASON
#define REASON_INTERRUPT (KVS_KEY_REASON + 1)

/* The value is the number of a control register, doubled, plus 1 for a write. */
#define DETAIL_CSR KVS_FIRST_OWN_DETAIL
/* The value is one of waits[]. */
#define DETAIL_WAIT (KVS_FIRST_OWN_DETAIL + 1)

#define OPCODE_SYSTEM 0x73

/* The top bit of scause, on 64-bit and on 32-bit hosts. */
#define INTERRUPT_BITS (G_GUINT64_CONSTANT (1) << 63 | 1U << 31)

static const KvsCode exceptions[] = {
  { .value = 0, .name = "EXC_INST_MISALIGNED", .label = "unaligned instruction" },
  { .value = 1, .name = "EXC_INST_ACCESS", .label = "instruction access fault" },
  { .value = CAUSE_ILLEGAL_INSTRUCTION,
    .name = "EXC_INST_ILLEGAL",
    .label = "illegal instruction" },
  { .value = 3, .name = "EXC_BREAKPOINT", .label = "breakpoint" },
  { .value = 4, .name = "EXC_LOAD_MISALIGNED", .label = "unaligned load" },
  { .value = 5, .name = "EXC_LOAD_ACCESS", .label = "load access fault" },
  { .value = 6, .name = "EXC_STORE_MISALIGNED", .label = "unaligned store" },
  { .value = 7, .name = "EXC_STORE_ACCESS", .label = "store access fault" },
  { .value = 8, .name = "EXC_SYSCALL", .label = "system call" },
  { .value = 9, .name = "EXC_HYPERVISOR_SYSCALL", .label = "call from the hypervisor" },
  { .value = 10,
    .name = "EXC_SUPERVISOR_SYSCALL",
    .label = "SBI call",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 12,
    .name = "EXC_INST_PAGE_FAULT",
    .label = "instruction page fault",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 13,
    .name = "EXC_LOAD_PAGE_FAULT",
    .label = "load page fault",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 15,
    .name = "EXC_STORE_PAGE_FAULT",
    .label = "store page fault",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = CAUSE_FETCH_FAULT,
    .name = "EXC_INST_GUEST_PAGE_FAULT",
    .label = "instruction fetch fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = CAUSE_LOAD_FAULT,
    .name = "EXC_LOAD_GUEST_PAGE_FAULT",
    .label = "MMIO read, or guest page fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = CAUSE_VIRTUAL_INSTRUCTION,
    .name = "EXC_VIRTUAL_INST_FAULT",
    .label = "WFI or CSR access",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = CAUSE_STORE_FAULT,
    .name = "EXC_STORE_GUEST_PAGE_FAULT",
    .label = "MMIO write, or guest page fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { 0 },
};

static const KvsCode interrupts[] = {
  { .value = 1,
    .name = "IRQ_S_SOFT",
    .label = "host IPI",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 2,
    .name = "IRQ_VS_SOFT",
    .label = "guest IPI",
    .category = KVS_CATEGORY_GUEST_INTERRUPT },
  { .value = 3,
    .name = "IRQ_M_SOFT",
    .label = "firmware IPI",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 5,
    .name = "IRQ_S_TIMER",
    .label = "host timer",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 6,
    .name = "IRQ_VS_TIMER",
    .label = "guest timer",
    .category = KVS_CATEGORY_GUEST_INTERRUPT },
  { .value = 7,
    .name = "IRQ_M_TIMER",
    .label = "firmware timer",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 9,
    .name = "IRQ_S_EXT",
    .label = "host interrupt",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 10,
    .name = "IRQ_VS_EXT",
    .label = "guest interrupt",
    .category = KVS_CATEGORY_GUEST_INTERRUPT },
  { .value = 11,
    .name = "IRQ_M_EXT",
    .label = "firmware interrupt",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 12,
    .name = "IRQ_S_GEXT",
    .label = "interrupt for a guest",
    .category = KVS_CATEGORY_GUEST_INTERRUPT },
  { .value = 13, .name = "IRQ_PMU_OVF", .label = "performance counter overflow" },
  { 0 },
};

/* By instruction word. */
static const KvsCode waits[] = {
  { .value = 0x10500073, .name = "WFI", .label = "guest waits for an interrupt" },
  { .value = 0x00d00073,
    .name = "WRS.NTO",
    .label = "guest is spinning",
    .category = KVS_CATEGORY_INSTRUCTION },
  { 0 },
};

static KvsRole
classify_exit (const guint64 *fields, KvsKey *key)
{
  if (fields[0] & INTERRUPT_BITS)
    *key = (KvsKey){ .value = fields[0] & ~INTERRUPT_BITS, .kind = REASON_INTERRUPT };
  return KVS_ROLE_EXIT;
}

/* After a virtual instruction fault, stval holds the instruction, or 0. */
static KvsRole
classify_exit_operand (const guint64 *fields, KvsKey *key)
{
  const guint64 instruction = fields[1], operation = kvs_get_bits (instruction, 13, 12);
  /* CSRRW always writes. The other two operations only do if they have a source. */
  const gboolean is_write = operation == 1 || kvs_get_bits (instruction, 19, 15) != 0;

  if (fields[0] != CAUSE_VIRTUAL_INSTRUCTION || kvs_get_bits (instruction, 6, 0) != OPCODE_SYSTEM)
    return KVS_ROLE_NONE;
  if (operation != 0)
    return kvs_set_operand (key, DETAIL_CSR, kvs_get_bits (instruction, 31, 20) << 1 | is_write);
  if (kvs_code_find (waits, instruction))
    return kvs_set_operand (key, DETAIL_WAIT, instruction);
  return KVS_ROLE_NONE;
}

/* No event marks the end of a read, so it lasts until the next entry, like a write. */
static KvsRole
classify_mmio (const guint64 *fields, KvsKey *key)
{
  key->kind = fields[1] ? KVS_KEY_MMIO_WRITE : KVS_KEY_MMIO_READ;
  return KVS_ROLE_ACCESS;
}

static const KvsProbe probes[] = {
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = REASON_EXCEPTION,
    .fields = { "scause" },
    .pc_field = "sepc",
    .classify = classify_exit },
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_OPERAND,
    .fields = { "scause", "stval" },
    .classify = classify_exit_operand },
  { .system = "kvm",
    .event = "kvm_entry",
    .role = KVS_ROLE_ENTRY,
    .fields = { "pc" },
    .pc_field = "pc" },
  /* As text, the entry of a kernel without the stray "016" below cannot be told from arm64's. */
  { .system = "kvm",
    .event = "kvm_entry",
    .role = KVS_ROLE_ENTRY,
    .fields = { "vcpu_pc" },
    .pc_field = "vcpu_pc" },
  { .system = "kvm",
    .event = "kvm_mmio_emulate",
    .role = KVS_ROLE_ACCESS,
    .kind = KVS_KEY_MMIO_WRITE,
    .fields = { "fault_addr", "write" },
    .classify = classify_mmio,
    .case_field = "write" },
  KVS_PROBE_MMIO,
  KVS_PROBES_USERSPACE_EXIT,
};

static const KvsTextEvent text_events[] = {
  { .system = "kvm",
    .name = "kvm_exit",
    .patterns = { "SEPC: {sepc:x}, SCAUSE: {scause:x}, STVAL: {stval:x}, "
                  "HTVAL: {htval:x}, HTINST: {htinst:x}" } },
  { .system = "kvm", .name = "kvm_entry", .patterns = { "PC: 0x016{pc:x}" } },
  { .system = "kvm",
    .name = "kvm_mmio_emulate",
    .patterns = { "VCPU: {vcpu_id:d}, Store{write=1} MMIO at {fault_addr:x}, "
                  "len {len:d}, insn {insn:x}, sepc {sepc:x}",
                  "VCPU: {vcpu_id:d}, Load{write=0} MMIO at {fault_addr:x}, "
                  "len {len:d}, insn {insn:x}, sepc {sepc:x}" } },
  { 0 },
};

static void
describe (const KvsNaming *naming, KvsKey key, KvsDescription *description)
{
  if (key.kind == REASON_EXCEPTION)
    kvs_describe_code (kvs_naming_get_table (naming, "kvm", "kvm_exit", "scause", 0), exceptions,
                       key.value, description);
  else if (key.kind == REASON_INTERRUPT)
    {
      kvs_describe_code (NULL, interrupts, key.value, description);
      kvs_describe_as_number ("IRQ_", key.value, description);
    }
  else if (key.kind == DETAIL_CSR)
    kvs_describe_csr (key.value, description);
  else if (key.kind == DETAIL_WAIT)
    {
      kvs_describe_code (NULL, waits, key.value, description);
      description->device = kvs_code_get_name (waits, key.value);
    }
  else
    kvs_describe_common (key, description);
}

const KvsArch kvs_arch_riscv = {
  .name = "riscv",
  .title = "RISC-V",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = text_events,
  .explainers = kvs_riscv_explainers,
  .describe = describe,
};
