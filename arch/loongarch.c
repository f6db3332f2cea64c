#include "arch/descriptor.h"

/* Beyond the exception codes: what a privilege error turns out to be. The kernel numbers the first
 * four. */
enum
{
  EXIT_IDLE = 64,
  EXIT_CACHE,
  EXIT_CPUCFG,
  EXIT_CSR,
  EXIT_IOCSR = 0x1000,
  EXIT_OTHER_INSTRUCTION,
};

static const KvsCode reasons[] = {
  { 0, "Interrupt", "host interrupt" },
  { 1, "Mem Read", "MMIO read, or guest page fault on the host" },
  { 2, "Mem Store", "MMIO write, or guest page fault on the host" },
  { 3, "Inst Fetch", "instruction fetch fault on the host" },
  { 4, "Mem Modify", "first write to a page" },
  { 15, "FPU", "first use of floating point" },
  { 16, "LSX", "first use of 128-bit vectors" },
  { 17, "LASX", "first use of 256-bit vectors", "ASXD" },
  { 20, "LBT", "first use of binary translation" },
  { 22, "Privilege Error", "privileged instruction" },
  { 23, "Hypercall", "hypercall" },
  { EXIT_IDLE, "IDLE", "guest is idle" },
  { EXIT_CACHE, "CACHE", "cache operation" },
  { EXIT_CPUCFG, "CPUCFG", "CPU identification" },
  { EXIT_CSR, "CSR", "control register access" },
  { EXIT_IOCSR, "IOCSR", "I/O register access" },
  { EXIT_OTHER_INSTRUCTION, "Others", "other privileged instruction" },
  { 0 },
};

static KvsRole
classify_instruction (const guint64 *fields, KvsKey *key)
{
  static const struct
  {
    guint shift;
    guint opcode;
    guint reason;
  } opcodes[] = {
    { 24, 0x0, EXIT_CPUCFG },  { 24, 0x4, EXIT_CSR },    { 22, 0x18, EXIT_CACHE },
    { 15, 0xc90, EXIT_IOCSR }, { 15, 0xc91, EXIT_IDLE },
  };

  key->value = EXIT_OTHER_INSTRUCTION;
  for (gsize i = 0; i < G_N_ELEMENTS (opcodes); i++)
    if (fields[0] >> opcodes[i].shift == opcodes[i].opcode)
      key->value = opcodes[i].reason;
  return KVS_ROLE_REFINE;
}

/* kvm_exit_idle and kvm_exit_cache follow the kvm_exit of the same exit. */
static const KvsProbe probes[] = {
  { "kvm", "kvm_exit", KVS_ROLE_EXIT, KVS_KEY_REASON, { "reason", "pc" }, "pc", "vcpu_id" },
  { "kvm", "kvm_enter", KVS_ROLE_ENTRY, KVS_KEY_NONE, { "pc" }, .vcpu_field = "vcpu_id" },
  { "kvm", "kvm_reenter", KVS_ROLE_ENTRY, KVS_KEY_NONE, { "pc" }, .vcpu_field = "vcpu_id" },
  { "kvm",
    "kvm_exit_gspr",
    KVS_ROLE_REFINE,
    KVS_KEY_REASON,
    { "inst_word" },
    .classify = classify_instruction },
  { "kvm", "kvm_exit_idle", KVS_ROLE_REFINE, KVS_KEY_REASON, { "reason" } },
  { "kvm", "kvm_exit_cache", KVS_ROLE_REFINE, KVS_KEY_REASON, { "reason" } },
  KVS_PROBE_MMIO,
  KVS_PROBE_USERSPACE_EXIT,
};

static gboolean
resolve_reason (const char *name, guint64 values[2])
{
  return kvs_code_parse (reasons, name, &values[0]);
}

#define ENTRY_PATTERNS                                                                             \
  {                                                                                                \
    "vcpu {vcpu_id:d} PC: {pc:x}", "PC: {pc:x}"                                                    \
  }
#define EXIT_PATTERNS                                                                              \
  {                                                                                                \
    "vcpu {vcpu_id:d} [{reason:n}] PC: {pc:x}", "[{reason:n}] PC: {pc:x}"                          \
  }

static const KvsTextEvent text_events[] = {
  { "kvm", "kvm_exit", EXIT_PATTERNS, resolve_reason },
  { "kvm", "kvm_enter", ENTRY_PATTERNS },
  { "kvm", "kvm_reenter", ENTRY_PATTERNS },
  { "kvm",
    "kvm_exit_gspr",
    { "vcpu {vcpu_id:d} Inst word: {inst_word:x}", "Inst word: {inst_word:x}" } },
  { "kvm", "kvm_exit_idle", EXIT_PATTERNS, resolve_reason },
  { "kvm", "kvm_exit_cache", EXIT_PATTERNS, resolve_reason },
};

static void
describe (const KvsNaming *naming, KvsKey key, KvsDescription *description)
{
  if (key.kind == KVS_KEY_REASON)
    {
      kvs_describe_code (kvs_naming_get_table (naming, "kvm", "kvm_exit", "reason", 0), reasons,
                         key.value, description);
      description->is_idle = key.value == EXIT_IDLE;
    }
  else if (kvs_key_is_mmio (key))
    kvs_describe_mmio_page (key.value, description);
}

const KvsArch kvs_arch_loongarch = {
  "loongarch", "LoongArch", probes, G_N_ELEMENTS (probes), text_events, G_N_ELEMENTS (text_events),
  describe,
};
