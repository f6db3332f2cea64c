/* What LoongArch's events mean, how they read as text, and what their keys are called. */

#include "arch/loongarch.h"

#define CSR_OPCODE_SHIFT 24
#define CSR_OPCODE 0x4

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
  { .value = 0,
    .name = "Interrupt",
    .label = "host interrupt",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 1,
    .name = "Mem Read",
    .label = "MMIO read, or guest page fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 2,
    .name = "Mem Store",
    .label = "MMIO write, or guest page fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 3,
    .name = "Inst Fetch",
    .label = "instruction fetch fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 4,
    .name = "Mem Modify",
    .label = "first write to a page",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 15, .name = "FPU", .label = "first use of floating point" },
  { .value = 16, .name = "LSX", .label = "first use of 128-bit vectors" },
  { .value = 17, .name = "LASX", .label = "first use of 256-bit vectors", .alias = "ASXD" },
  { .value = 20, .name = "LBT", .label = "first use of binary translation" },
  { .value = 22,
    .name = "Privilege Error",
    .label = "privileged instruction",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 23, .name = "Hypercall", .label = "hypercall", .category = KVS_CATEGORY_INSTRUCTION },
  { .value = EXIT_IDLE, .name = "IDLE", .label = "guest is idle" },
  { .value = EXIT_CACHE,
    .name = "CACHE",
    .label = "cache operation",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = EXIT_CPUCFG,
    .name = "CPUCFG",
    .label = "CPU identification",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = EXIT_CSR,
    .name = "CSR",
    .label = "control register access",
    .category = KVS_CATEGORY_REGISTER },
  { .value = EXIT_IOCSR,
    .name = "IOCSR",
    .label = "I/O register access",
    .category = KVS_CATEGORY_PORT_IO },
  { .value = EXIT_OTHER_INSTRUCTION,
    .name = "Others",
    .label = "other privileged instruction",
    .category = KVS_CATEGORY_INSTRUCTION },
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
    { .shift = 24, .opcode = 0x0, .reason = EXIT_CPUCFG },
    { .shift = CSR_OPCODE_SHIFT, .opcode = CSR_OPCODE, .reason = EXIT_CSR },
    { .shift = 22, .opcode = 0x18, .reason = EXIT_CACHE },
    { .shift = 15, .opcode = 0xc90, .reason = EXIT_IOCSR },
    { .shift = 15, .opcode = 0xc91, .reason = EXIT_IDLE },
  };

  key->value = EXIT_OTHER_INSTRUCTION;
  for (gsize i = 0; i < G_N_ELEMENTS (opcodes); i++)
    if (fields[0] >> opcodes[i].shift == opcodes[i].opcode)
      key->value = opcodes[i].reason;
  return KVS_ROLE_REFINE;
}

/* The instruction only reads if its register rj is 0. */
KvsRole
kvs_loongarch_classify_csr (const guint64 *fields, KvsKey *key)
{
  const guint64 word = fields[0];

  if (word >> CSR_OPCODE_SHIFT != CSR_OPCODE)
    return KVS_ROLE_NONE;
  return kvs_set_operand (key, DETAIL_CSR,
                          kvs_get_bits (word, 23, 10) << 1 | (kvs_get_bits (word, 9, 5) != 0));
}

static const KvsProbe probes[] = {
  { .system = "kvm",
    .event = "kvm_exit",
    .role = KVS_ROLE_EXIT,
    .kind = KVS_KEY_REASON,
    .fields = { "reason", "pc" },
    .pc_field = "pc",
    .vcpu_field = "vcpu_id" },
  { .system = "kvm",
    .event = "kvm_enter",
    .role = KVS_ROLE_ENTRY,
    .fields = { "pc" },
    .pc_field = "pc",
    .vcpu_field = "vcpu_id" },
  { .system = "kvm",
    .event = "kvm_reenter",
    .role = KVS_ROLE_ENTRY,
    .fields = { "pc" },
    .pc_field = "pc",
    .vcpu_field = "vcpu_id" },
  { .system = "kvm",
    .event = "kvm_exit_gspr",
    .role = KVS_ROLE_REFINE,
    .kind = KVS_KEY_REASON,
    .fields = { "inst_word" },
    .classify = classify_instruction },
  { .system = "kvm",
    .event = "kvm_exit_gspr",
    .role = KVS_ROLE_OPERAND,
    .kind = DETAIL_CSR,
    .fields = { "inst_word" },
    .classify = kvs_loongarch_classify_csr },
  /* These two follow the kvm_exit of the same exit. */
  { .system = "kvm",
    .event = "kvm_exit_idle",
    .role = KVS_ROLE_REFINE,
    .kind = KVS_KEY_REASON,
    .fields = { "reason" } },
  { .system = "kvm",
    .event = "kvm_exit_cache",
    .role = KVS_ROLE_REFINE,
    .kind = KVS_KEY_REASON,
    .fields = { "reason" } },
  KVS_PROBE_MMIO,
  KVS_PROBES_USERSPACE_EXIT,
};

static gboolean
resolve_reason (const char *name, guint64 values[2])
{
  return kvs_code_parse (reasons, name, &values[0]);
}

#define ENTRY_EVENT(event)                                                                         \
  {                                                                                                \
    .system = "kvm", .name = (event), .patterns = { "vcpu {vcpu_id:d} PC: {pc:x}", "PC: {pc:x}" }  \
  }
#define EXIT_EVENT(event)                                                                          \
  {                                                                                                \
    .system = "kvm", .name = (event),                                                              \
    .patterns = { "vcpu {vcpu_id:d} [{reason:n}] PC: {pc:x}", "[{reason:n}] PC: {pc:x}" },         \
    .resolve = resolve_reason                                                                      \
  }

static const KvsTextEvent text_events[] = {
  EXIT_EVENT ("kvm_exit"),
  EXIT_EVENT ("kvm_exit_idle"),
  EXIT_EVENT ("kvm_exit_cache"),
  ENTRY_EVENT ("kvm_enter"),
  ENTRY_EVENT ("kvm_reenter"),
  { .system = "kvm",
    .name = "kvm_exit_gspr",
    .patterns = { "vcpu {vcpu_id:d} Inst word: {inst_word:x}", "Inst word: {inst_word:x}" } },
  { 0 },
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
  else if (key.kind == DETAIL_CSR)
    kvs_describe_csr (key.value, description);
  else
    kvs_describe_common (key, description);
}

const KvsArch kvs_arch_loongarch = {
  .name = "loongarch",
  .title = "LoongArch",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = text_events,
  .explainers = kvs_loongarch_explainers,
  .logs_reads_twice = TRUE,
  .describe = describe,
};
