#include "arch/explanation.h"

#define REASON_EXCEPTION KVS_KEY_REASON
#define REASON_INTERRUPT (KVS_KEY_REASON + 1)

/* The value is the number of a control register, doubled, plus 1 for a write. */
#define DETAIL_CSR KVS_FIRST_OWN_DETAIL
/* The value is one of waits[]. */
#define DETAIL_WAIT (KVS_FIRST_OWN_DETAIL + 1)

#define CAUSE_ILLEGAL_INSTRUCTION 2
#define CAUSE_FETCH_FAULT 20
#define CAUSE_LOAD_FAULT 21
#define CAUSE_VIRTUAL_INSTRUCTION 22
#define CAUSE_STORE_FAULT 23
#define OPCODE_SYSTEM 0x73

/* The top bit of scause, on 64-bit and on 32-bit hosts. */
#define INTERRUPT_BITS (G_GUINT64_CONSTANT (1) << 63 | 1U << 31)

static const KvsCode exceptions[] = {
  { 0, "EXC_INST_MISALIGNED", "unaligned instruction" },
  { 1, "EXC_INST_ACCESS", "instruction access fault" },
  { CAUSE_ILLEGAL_INSTRUCTION, "EXC_INST_ILLEGAL", "illegal instruction" },
  { 3, "EXC_BREAKPOINT", "breakpoint" },
  { 4, "EXC_LOAD_MISALIGNED", "unaligned load" },
  { 5, "EXC_LOAD_ACCESS", "load access fault" },
  { 6, "EXC_STORE_MISALIGNED", "unaligned store" },
  { 7, "EXC_STORE_ACCESS", "store access fault" },
  { 8, "EXC_SYSCALL", "system call" },
  { 9, "EXC_HYPERVISOR_SYSCALL", "call from the hypervisor" },
  { 10, "EXC_SUPERVISOR_SYSCALL", "SBI call" },
  { 12, "EXC_INST_PAGE_FAULT", "instruction page fault" },
  { 13, "EXC_LOAD_PAGE_FAULT", "load page fault" },
  { 15, "EXC_STORE_PAGE_FAULT", "store page fault" },
  { CAUSE_FETCH_FAULT, "EXC_INST_GUEST_PAGE_FAULT", "instruction fetch fault on the host" },
  { CAUSE_LOAD_FAULT, "EXC_LOAD_GUEST_PAGE_FAULT", "MMIO read, or guest page fault on the host" },
  { CAUSE_VIRTUAL_INSTRUCTION, "EXC_VIRTUAL_INST_FAULT", "WFI or CSR access" },
  { CAUSE_STORE_FAULT, "EXC_STORE_GUEST_PAGE_FAULT",
    "MMIO write, or guest page fault on the host" },
  { 0 },
};

static const KvsCode interrupts[] = {
  { 1, "IRQ_S_SOFT", "host IPI" },
  { 2, "IRQ_VS_SOFT", "guest IPI" },
  { 3, "IRQ_M_SOFT", "firmware IPI" },
  { 5, "IRQ_S_TIMER", "host timer" },
  { 6, "IRQ_VS_TIMER", "guest timer" },
  { 7, "IRQ_M_TIMER", "firmware timer" },
  { 9, "IRQ_S_EXT", "host interrupt" },
  { 10, "IRQ_VS_EXT", "guest interrupt" },
  { 11, "IRQ_M_EXT", "firmware interrupt" },
  { 12, "IRQ_S_GEXT", "interrupt for a guest" },
  { 13, "IRQ_PMU_OVF", "performance counter overflow" },
  { 0 },
};

/* By instruction word. */
static const KvsCode waits[] = {
  { 0x10500073, "WFI", "guest waits for an interrupt" },
  { 0x00d00073, "WRS.NTO", "guest is spinning" },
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
  { .system = "kvm", .name = "kvm_exit", .patterns = { "SEPC: {sepc:x}, SCAUSE: {scause:x}, STVAL: {stval:x}, HTVAL: {htval:x}, HTINST: "
"{htinst:x}" } },
  { .system = "kvm", .name = "kvm_entry", .patterns = { "PC: 0x016{pc:x}" } },
  { .system = "kvm", .name = "kvm_mmio_emulate", .patterns = { "VCPU: {vcpu_id:d}, Store{write=1} MMIO at {fault_addr:x}, len {len:d}, insn {insn:x}, "
"sepc {sepc:x}", "VCPU: {vcpu_id:d}, Load{write=0} MMIO at {fault_addr:x}, len {len:d}, insn {insn:x}, "
"sepc {sepc:x}", } },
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

static void
explain_fault (KvsExplanation *self, KvsAccess access, guint64 stval, guint64 htval)
{
  kvs_explain_access (self, access);
  /* htval holds the address without its last two bits, or 0 if the CPU does not report it. */
  if (htval != 0 && htval != KVS_ABSENT)
    kvs_explain_hex (self, _ ("Guest physical address"), htval << 2 | (stval & 3));
  kvs_explain_hex (self, _ ("Guest virtual address"), stval);
}

static void
explain_exit (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 stval = kvs_raw_event_get (event, "stval");
  const guint64 htval = kvs_raw_event_get (event, "htval");

  switch (kvs_raw_event_get (event, "scause"))
    {
    case CAUSE_FETCH_FAULT:
      explain_fault (self, KVS_ACCESS_EXECUTE, stval, htval);
      break;
    case CAUSE_LOAD_FAULT:
      explain_fault (self, KVS_ACCESS_READ, stval, htval);
      break;
    case CAUSE_STORE_FAULT:
      explain_fault (self, KVS_ACCESS_WRITE, stval, htval);
      break;
    case CAUSE_ILLEGAL_INSTRUCTION:
    case CAUSE_VIRTUAL_INSTRUCTION:
      if (stval != 0)
        kvs_explain_hex (self, _ ("Instruction"), stval);
      break;
    default:
      break;
    }
}

static void
explain_mmio (KvsExplanation *self, const KvsRawEvent *event)
{
  kvs_explain_hex (self, _ ("Guest physical address"), kvs_raw_event_get (event, "fault_addr"));
  kvs_explain_size (self, kvs_raw_event_get (event, "len"));
  kvs_explain_hex (self, _ ("Instruction"), kvs_raw_event_get (event, "insn"));
}

static const KvsExplainer explainers[] = {
  { .event = "kvm_exit", .explain = explain_exit },
  { .event = "kvm_mmio_emulate", .explain = explain_mmio },
  { 0 },
};

const KvsArch kvs_arch_riscv = {
  .name = "riscv",
  .title = "RISC-V",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = text_events,
  .explainers = explainers,
  .describe = describe,
};
