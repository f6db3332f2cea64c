/* Names arm64's reasons and details. */

#include "arch/arm64.h"

#define SMCCC_64_BIT 0x40000000U

const KvsCode kvs_arm64_exception_types[] = {
  { .value = 0, .name = "IRQ", .label = "host interrupt", .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = TYPE_SERROR, .name = "SERROR", .label = "system error" },
  { .value = TYPE_TRAP, .name = "TRAP" },
  { .value = 3, .name = "ILLEGAL", .label = "illegal exception return" },
  { .value = 0xbadca11, .name = "HYP_GONE", .label = "hypervisor was shut down" },
  { .value = TYPE_NOT_LOGGED, .name = "EXIT", .label = "this kernel logs no reason" },
  { 0 },
};

static const KvsCode classes[] = {
  { .value = 0x00, .name = "UNKNOWN", .label = "undefined instruction" },
  { .value = CLASS_WFX, .name = "WFx", .label = "guest is idle, or spinning" },
  { .value = 0x03,
    .name = "CP15_32",
    .label = "32-bit system register access",
    .category = KVS_CATEGORY_REGISTER },
  { .value = 0x04,
    .name = "CP15_64",
    .label = "32-bit system register access",
    .category = KVS_CATEGORY_REGISTER },
  { .value = 0x05,
    .name = "CP14_MR",
    .label = "32-bit debug register access",
    .category = KVS_CATEGORY_REGISTER },
  { .value = 0x06,
    .name = "CP14_LS",
    .label = "32-bit debug register access",
    .category = KVS_CATEGORY_REGISTER },
  { .value = 0x07, .name = "FP_ASIMD", .label = "first use of floating point" },
  { .value = 0x08, .name = "CP10_ID", .label = "floating point ID read" },
  { .value = 0x09, .name = "PAC", .label = "pointer authentication" },
  { .value = 0x0c,
    .name = "CP14_64",
    .label = "32-bit debug register access",
    .category = KVS_CATEGORY_REGISTER },
  { .value = 0x0d, .name = "BTI", .label = "bad branch target" },
  { .value = 0x0e, .name = "ILL", .label = "illegal execution state" },
  { .value = 0x11, .name = "SVC32", .label = "system call" },
  { .value = 0x12, .name = "HVC32", .label = "hypercall", .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 0x13,
    .name = "SMC32",
    .label = "firmware call",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 0x15, .name = "SVC64", .label = "system call" },
  { .value = 0x16, .name = "HVC64", .label = "hypercall", .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 0x17,
    .name = "SMC64",
    .label = "firmware call",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 0x18,
    .name = "SYS64",
    .label = "system register access",
    .category = KVS_CATEGORY_REGISTER },
  { .value = 0x19, .name = "SVE", .label = "first use of SVE" },
  { .value = 0x1a, .name = "ERET", .label = "nested: exception return" },
  { .value = 0x1c, .name = "FPAC", .label = "pointer authentication failed" },
  { .value = 0x1d, .name = "SME", .label = "use of SME" },
  { .value = 0x1f, .name = "IMP_DEF", .label = "implementation defined" },
  { .value = 0x20,
    .name = "IABT_LOW",
    .label = "instruction fetch fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 0x21, .name = "IABT_CUR", .label = "instruction abort in the hypervisor" },
  { .value = 0x22, .name = "PC_ALIGN", .label = "unaligned program counter" },
  { .value = 0x24,
    .name = "DABT_LOW",
    .label = "MMIO, or guest page fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 0x25, .name = "DABT_CUR", .label = "data abort in the hypervisor" },
  { .value = 0x26, .name = "SP_ALIGN", .label = "unaligned stack pointer" },
  { .value = 0x28, .name = "FP_EXC32", .label = "floating point exception" },
  { .value = 0x2c, .name = "FP_EXC64", .label = "floating point exception" },
  { .value = 0x30, .name = "BREAKPT_LOW", .label = "breakpoint" },
  { .value = 0x31, .name = "BREAKPT_CUR", .label = "breakpoint" },
  { .value = 0x32, .name = "SOFTSTP_LOW", .label = "single step" },
  { .value = 0x33, .name = "SOFTSTP_CUR", .label = "single step" },
  { .value = 0x34, .name = "WATCHPT_LOW", .label = "watchpoint" },
  { .value = 0x35, .name = "WATCHPT_CUR", .label = "watchpoint" },
  { .value = 0x38, .name = "BKPT32", .label = "breakpoint instruction" },
  { .value = 0x3a, .name = "VECTOR32", .label = "vector catch" },
  { .value = 0x3c, .name = "BRK64", .label = "breakpoint instruction" },
  { 0 },
};

/* Without SMCCC_64_BIT. */
static const KvsCode calls[] = {
  { .value = 0x80000000, .name = "SMCCC_VERSION" },
  { .value = 0x80000001, .name = "SMCCC_ARCH_FEATURES" },
  { .value = 0x80000002, .name = "SMCCC_ARCH_SOC_ID" },
  { .value = 0x80003fff, .name = "SMCCC_ARCH_WORKAROUND_3" },
  { .value = 0x80007fff, .name = "SMCCC_ARCH_WORKAROUND_2" },
  { .value = 0x80008000, .name = "SMCCC_ARCH_WORKAROUND_1" },
  { .value = 0x84000000, .name = "PSCI_VERSION" },
  { .value = 0x84000001, .name = "PSCI CPU_SUSPEND" },
  { .value = 0x84000002, .name = "PSCI CPU_OFF" },
  { .value = 0x84000003, .name = "PSCI CPU_ON" },
  { .value = 0x84000004, .name = "PSCI AFFINITY_INFO" },
  { .value = 0x84000005, .name = "PSCI MIGRATE" },
  { .value = 0x84000006, .name = "PSCI MIGRATE_INFO_TYPE" },
  { .value = 0x84000007, .name = "PSCI MIGRATE_INFO_UP_CPU" },
  { .value = 0x84000008, .name = "PSCI SYSTEM_OFF" },
  { .value = 0x84000009, .name = "PSCI SYSTEM_RESET" },
  { .value = 0x8400000a, .name = "PSCI_FEATURES" },
  { .value = 0x8400000e, .name = "PSCI SYSTEM_SUSPEND" },
  { .value = 0x8400000f, .name = "PSCI_SET_SUSPEND_MODE" },
  { .value = 0x84000012, .name = "PSCI SYSTEM_RESET2" },
  { .value = 0x84000015, .name = "PSCI SYSTEM_OFF2" },
  { .value = 0x84000050, .name = "TRNG_VERSION" },
  { .value = 0x84000051, .name = "TRNG_FEATURES" },
  { .value = 0x84000052, .name = "TRNG_GET_UUID" },
  { .value = 0x84000053, .name = "TRNG_RND" },
  { .value = 0x85000020, .name = "PV_TIME_FEATURES" },
  { .value = 0x85000021, .name = "PV_TIME_ST" },
  { .value = 0x86000000, .name = "KVM_FEATURES" },
  { .value = 0x86000001, .name = "KVM_PTP" },
  { .value = 0x8600ff01, .name = "KVM_CALL_UID" },
  { 0 },
};

static const KvsDeviceRange services[] = {
  { .first = 0x80000000, .last = 0x8000ffff, .device = "SMCCC" },
  { .first = 0x84000000, .last = 0x8400001f, .device = "PSCI" },
  { .first = 0x84000050, .last = 0x8400005f, .device = "random number service" },
  { .first = 0x85000020, .last = 0x8500003f, .device = "stolen time service" },
  { .first = 0x86000000, .last = 0x8600ffff, .device = "KVM hypercalls" },
  { 0 },
};

/* The architecture fixes no addresses, so these say whose they are. */
static const KvsDeviceRange addresses[] = {
  { .first = 0x08000000,
    .last = 0x0800ffff,
    .device = "GIC (QEMU virt)",
    .label = "GIC distributor (QEMU virt)" },
  { .first = 0x08080000,
    .last = 0x0809ffff,
    .device = "GIC (QEMU virt)",
    .label = "GIC ITS (QEMU virt)" },
  { .first = 0x080a0000,
    .last = 0x08ffffff,
    .device = "GIC (QEMU virt)",
    .label = "GIC redistributor (QEMU virt)" },
  { .first = 0x09000000, .last = 0x09000fff, .device = "serial port (QEMU virt)" },
  { .first = 0x09010000, .last = 0x09010fff, .device = "RTC (QEMU virt)" },
  { .first = 0x09020000, .last = 0x09020017, .device = "fw_cfg (QEMU virt)" },
  { .first = 0x09030000, .last = 0x09030fff, .device = "GPIO (QEMU virt)" },
  { .first = 0x0a000000, .last = 0x0a003fff, .device = "virtio-mmio (QEMU virt)" },
  { .first = 0x4010000000, .last = 0x401fffffff, .device = "PCI configuration (QEMU virt)" },
  { 0 },
};

static const KvsCode registers[] = {
  { .value = REGISTER (1, 0, 7, 6, 2), .name = "DC ISW" },
  { .value = REGISTER (1, 0, 7, 10, 2), .name = "DC CSW" },
  { .value = REGISTER (1, 0, 7, 14, 2), .name = "DC CISW" },
  { .value = REGISTER (2, 0, 0, 2, 2), .name = "MDSCR_EL1" },
  { .value = REGISTER (2, 0, 1, 0, 4), .name = "OSLAR_EL1" },
  { .value = REGISTER (2, 0, 1, 3, 4), .name = "OSDLR_EL1" },
  { .value = REGISTER (3, 0, 0, 4, 0), .name = "ID_AA64PFR0_EL1" },
  { .value = REGISTER (3, 0, 0, 4, 1), .name = "ID_AA64PFR1_EL1" },
  { .value = REGISTER (3, 0, 0, 5, 0), .name = "ID_AA64DFR0_EL1" },
  { .value = REGISTER (3, 0, 0, 6, 0), .name = "ID_AA64ISAR0_EL1" },
  { .value = REGISTER (3, 0, 0, 6, 1), .name = "ID_AA64ISAR1_EL1" },
  { .value = REGISTER (3, 0, 0, 6, 2), .name = "ID_AA64ISAR2_EL1" },
  { .value = REGISTER (3, 0, 0, 7, 0), .name = "ID_AA64MMFR0_EL1" },
  { .value = REGISTER (3, 0, 0, 7, 1), .name = "ID_AA64MMFR1_EL1" },
  { .value = REGISTER (3, 0, 0, 7, 2), .name = "ID_AA64MMFR2_EL1" },
  { .value = REGISTER (3, 0, 1, 0, 0), .name = "SCTLR_EL1" },
  { .value = REGISTER (3, 0, 2, 0, 0), .name = "TTBR0_EL1" },
  { .value = REGISTER (3, 0, 2, 0, 1), .name = "TTBR1_EL1" },
  { .value = REGISTER (3, 0, 2, 0, 2), .name = "TCR_EL1" },
  { .value = REGISTER (3, 0, 9, 14, 1), .name = "PMINTENSET_EL1" },
  { .value = REGISTER (3, 0, 9, 14, 2), .name = "PMINTENCLR_EL1" },
  { .value = REGISTER (3, 0, 10, 2, 0), .name = "MAIR_EL1" },
  { .value = REGISTER (3, 0, 12, 11, 1), .name = "ICC_DIR_EL1" },
  { .value = REGISTER (3, 0, 12, 11, 5), .name = "ICC_SGI1R_EL1" },
  { .value = REGISTER (3, 3, 9, 12, 0), .name = "PMCR_EL0" },
  { .value = REGISTER (3, 3, 9, 12, 1), .name = "PMCNTENSET_EL0" },
  { .value = REGISTER (3, 3, 9, 12, 2), .name = "PMCNTENCLR_EL0" },
  { .value = REGISTER (3, 3, 9, 12, 3), .name = "PMOVSCLR_EL0" },
  { .value = REGISTER (3, 3, 9, 13, 0), .name = "PMCCNTR_EL0" },
  { .value = REGISTER (3, 3, 9, 14, 0), .name = "PMUSERENR_EL0" },
  { .value = REGISTER (3, 3, 14, 0, 1), .name = "CNTPCT_EL0" },
  { .value = REGISTER (3, 3, 14, 2, 0), .name = "CNTP_TVAL_EL0" },
  { .value = REGISTER (3, 3, 14, 2, 1), .name = "CNTP_CTL_EL0" },
  { .value = REGISTER (3, 3, 14, 2, 2), .name = "CNTP_CVAL_EL0" },
  { 0 },
};

static const KvsSymbolTable *
get_class_table (const KvsNaming *naming)
{
  static const char *const fields[] = { "esr_ec", "hsr_ec", "exit_reason" };
  const KvsSymbolTable *table = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (fields) && !table; i++)
    table = kvs_naming_get_table (naming, "kvm", "kvm_exit", fields[i], 0);
  return table;
}

static void
describe_call (guint64 function, KvsDescription *description)
{
  guint64 plain = function & ~(guint64) SMCCC_64_BIT;
  const char *name = kvs_code_get_name (calls, plain);

  kvs_describe_range (services, plain, description);
  if (name)
    {
      g_free (description->label);
      description->label = g_strdup (name);
    }
}

const char *
kvs_arm64_get_register_name (guint code)
{
  return kvs_code_get_name (registers, code);
}

char *
kvs_arm64_spell_register (guint code)
{
  return g_strdup_printf ("S%u_%u_C%u_C%u_%u", code >> 14, code >> 11 & 7, code >> 7 & 15,
                          code >> 3 & 15, code & 7);
}

static void
describe_register (guint value, KvsDescription *description)
{
  g_autofree char *generic = kvs_arm64_spell_register (value >> 1);
  const char *name = kvs_arm64_get_register_name (value >> 1);

  description->name = g_strconcat (generic, value & 1 ? ":R" : ":W", NULL);
  description->label = g_strdup (name);
  description->device = name ? name : g_intern_string (generic);
}

/* WFE waits for a lock that another vCPU holds, so the guest has work. */
static void
describe_wfe (KvsDescription *description)
{
  description->name = g_strdup ("WFE");
  description->label = g_strdup ("guest is spinning");
  description->device = "WFE";
  description->is_busy = TRUE;
}

/* The private lines are numbered as in Arm's Base System Architecture. */
static void
describe_interrupt (guint64 line, KvsDescription *description)
{
  static const KvsCode private_lines[] = {
    { .value = 23, .name = "PMU", .label = "performance counter overflow" },
    { .value = 26, .name = "timer", .label = "hypervisor's physical timer" },
    { .value = 27, .name = "timer", .label = "virtual timer" },
    { .value = 28, .name = "timer", .label = "hypervisor's virtual timer" },
    { .value = 30, .name = "timer", .label = "physical timer" },
    { 0 },
  };
  const KvsCode *code = kvs_code_find (private_lines, line);

  description->name = g_strdup_printf ("IRQ %" PRIu64, line);
  description->is_shared_line = line >= FIRST_SHARED_LINE;
  if (!code)
    return;
  description->label = g_strdup (code->label);
  description->device = code->name;
  description->is_timer = g_str_equal (code->name, "timer");
}

void
kvs_arm64_describe (const KvsNaming *naming, KvsKey key, KvsDescription *description)
{
  if (key.kind == REASON_TRAP)
    {
      kvs_describe_code (get_class_table (naming), classes, key.value, description);
      description->is_idle = key.value == CLASS_WFX;
    }
  else if (key.kind == REASON_OTHER)
    {
      kvs_describe_code (kvs_naming_get_table (naming, "kvm", "kvm_exit", "ret", 0),
                         kvs_arm64_exception_types, key.value, description);
      kvs_describe_as_number ("EXCEPTION_", key.value, description);
    }
  else if (key.kind == KVS_KEY_HCALL)
    describe_call (key.value, description);
  else if (key.kind == DETAIL_SYSTEM_REGISTER)
    describe_register (key.value, description);
  else if (key.kind == DETAIL_WFE)
    describe_wfe (description);
  else if (key.kind == KVS_KEY_INTERRUPT)
    describe_interrupt (key.value, description);
  else if (key.kind == KVS_KEY_HOST_VECTOR)
    {
      description->name = g_strdup ("ipi");
      description->label = g_strdup ("host IPI");
    }
  else if (!kvs_key_is_mmio (key) || !kvs_describe_range (addresses, key.value, description))
    kvs_describe_common (key, description);
}
