#include "arch/descriptor.h"

#define REASON_EXCEPTION KVS_KEY_REASON
#define REASON_INTERRUPT (KVS_KEY_REASON + 1)

/* The top bit of scause, on 64-bit and on 32-bit hosts. */
#define INTERRUPT_BITS (G_GUINT64_CONSTANT (1) << 63 | 1U << 31)

static const KvsCode exceptions[] = {
  { 0, "EXC_INST_MISALIGNED", "unaligned instruction" },
  { 1, "EXC_INST_ACCESS", "instruction access fault" },
  { 2, "EXC_INST_ILLEGAL", "illegal instruction" },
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
  { 20, "EXC_INST_GUEST_PAGE_FAULT", "instruction fetch fault on the host" },
  { 21, "EXC_LOAD_GUEST_PAGE_FAULT", "MMIO read, or guest page fault on the host" },
  { 22, "EXC_VIRTUAL_INST_FAULT", "WFI or CSR access" },
  { 23, "EXC_STORE_GUEST_PAGE_FAULT", "MMIO write, or guest page fault on the host" },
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

static KvsRole
classify_exit (const guint64 *fields, KvsKey *key)
{
  if (fields[0] & INTERRUPT_BITS)
    *key = (KvsKey){ fields[0] & ~INTERRUPT_BITS, REASON_INTERRUPT };
  return KVS_ROLE_EXIT;
}

static const KvsProbe probes[] = {
  { "kvm",
    "kvm_exit",
    KVS_ROLE_EXIT,
    REASON_EXCEPTION,
    { "scause" },
    "sepc",
    .classify = classify_exit },
  { "kvm", "kvm_entry", KVS_ROLE_ENTRY, KVS_KEY_NONE, { "pc" } },
  /* As text, the entry of a kernel without the stray "016" below cannot be told from arm64's. */
  { "kvm", "kvm_entry", KVS_ROLE_ENTRY, KVS_KEY_NONE, { "vcpu_pc" } },
  KVS_PROBE_MMIO,
  KVS_PROBE_USERSPACE_EXIT,
};

static const KvsTextEvent text_events[] = {
  { "kvm",
    "kvm_exit",
    { "SEPC: {sepc:x}, SCAUSE: {scause:x}, STVAL: {stval:x}, HTVAL: {htval:x}, HTINST: "
      "{htinst:x}" } },
  { "kvm", "kvm_entry", { "PC: 0x016{pc:x}" } },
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
      if (!description->name)
        description->name = g_strdup_printf ("IRQ_0x%" PRIx64, key.value);
    }
  else if (kvs_key_is_mmio (key))
    kvs_describe_mmio_page (key.value, description);
}

const KvsArch kvs_arch_riscv = {
  "riscv",  "RISC-V", probes, G_N_ELEMENTS (probes), text_events, G_N_ELEMENTS (text_events),
  describe,
};
