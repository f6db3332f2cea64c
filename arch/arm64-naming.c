/* Names arm64's reasons and details. */

#include "arch/arm64.h"

#define SMCCC_64_BIT 0x40000000U

const KvsCode kvs_arm64_exception_types[] = {
  { 0, "IRQ", "host interrupt" },
  { TYPE_SERROR, "SERROR", "system error" },
  { TYPE_TRAP, "TRAP" },
  { 3, "ILLEGAL", "illegal exception return" },
  { 0xbadca11, "HYP_GONE", "hypervisor was shut down" },
  { TYPE_NOT_LOGGED, "EXIT", "this kernel logs no reason" },
  { 0 },
};

static const KvsCode classes[] = {
  { 0x00, "UNKNOWN", "undefined instruction" },
  { CLASS_WFX, "WFx", "guest is idle, or spinning" },
  { 0x03, "CP15_32", "32-bit system register access" },
  { 0x04, "CP15_64", "32-bit system register access" },
  { 0x05, "CP14_MR", "32-bit debug register access" },
  { 0x06, "CP14_LS", "32-bit debug register access" },
  { 0x07, "FP_ASIMD", "first use of floating point" },
  { 0x08, "CP10_ID", "floating point ID read" },
  { 0x09, "PAC", "pointer authentication" },
  { 0x0c, "CP14_64", "32-bit debug register access" },
  { 0x0d, "BTI", "bad branch target" },
  { 0x0e, "ILL", "illegal execution state" },
  { 0x11, "SVC32", "system call" },
  { 0x12, "HVC32", "hypercall" },
  { 0x13, "SMC32", "firmware call" },
  { 0x15, "SVC64", "system call" },
  { 0x16, "HVC64", "hypercall" },
  { 0x17, "SMC64", "firmware call" },
  { 0x18, "SYS64", "system register access" },
  { 0x19, "SVE", "first use of SVE" },
  { 0x1a, "ERET", "nested: exception return" },
  { 0x1c, "FPAC", "pointer authentication failed" },
  { 0x1d, "SME", "use of SME" },
  { 0x1f, "IMP_DEF", "implementation defined" },
  { 0x20, "IABT_LOW", "instruction fetch fault on the host" },
  { 0x21, "IABT_CUR", "instruction abort in the hypervisor" },
  { 0x22, "PC_ALIGN", "unaligned program counter" },
  { 0x24, "DABT_LOW", "MMIO, or guest page fault on the host" },
  { 0x25, "DABT_CUR", "data abort in the hypervisor" },
  { 0x26, "SP_ALIGN", "unaligned stack pointer" },
  { 0x28, "FP_EXC32", "floating point exception" },
  { 0x2c, "FP_EXC64", "floating point exception" },
  { 0x30, "BREAKPT_LOW", "breakpoint" },
  { 0x31, "BREAKPT_CUR", "breakpoint" },
  { 0x32, "SOFTSTP_LOW", "single step" },
  { 0x33, "SOFTSTP_CUR", "single step" },
  { 0x34, "WATCHPT_LOW", "watchpoint" },
  { 0x35, "WATCHPT_CUR", "watchpoint" },
  { 0x38, "BKPT32", "breakpoint instruction" },
  { 0x3a, "VECTOR32", "vector catch" },
  { 0x3c, "BRK64", "breakpoint instruction" },
  { 0 },
};

/* Without SMCCC_64_BIT. */
static const KvsCode calls[] = {
  { 0x80000000, "SMCCC_VERSION" },
  { 0x80000001, "SMCCC_ARCH_FEATURES" },
  { 0x80000002, "SMCCC_ARCH_SOC_ID" },
  { 0x80003fff, "SMCCC_ARCH_WORKAROUND_3" },
  { 0x80007fff, "SMCCC_ARCH_WORKAROUND_2" },
  { 0x80008000, "SMCCC_ARCH_WORKAROUND_1" },
  { 0x84000000, "PSCI_VERSION" },
  { 0x84000001, "PSCI CPU_SUSPEND" },
  { 0x84000002, "PSCI CPU_OFF" },
  { 0x84000003, "PSCI CPU_ON" },
  { 0x84000004, "PSCI AFFINITY_INFO" },
  { 0x84000005, "PSCI MIGRATE" },
  { 0x84000006, "PSCI MIGRATE_INFO_TYPE" },
  { 0x84000007, "PSCI MIGRATE_INFO_UP_CPU" },
  { 0x84000008, "PSCI SYSTEM_OFF" },
  { 0x84000009, "PSCI SYSTEM_RESET" },
  { 0x8400000a, "PSCI_FEATURES" },
  { 0x8400000e, "PSCI SYSTEM_SUSPEND" },
  { 0x8400000f, "PSCI_SET_SUSPEND_MODE" },
  { 0x84000012, "PSCI SYSTEM_RESET2" },
  { 0x84000015, "PSCI SYSTEM_OFF2" },
  { 0x84000050, "TRNG_VERSION" },
  { 0x84000051, "TRNG_FEATURES" },
  { 0x84000052, "TRNG_GET_UUID" },
  { 0x84000053, "TRNG_RND" },
  { 0x85000020, "PV_TIME_FEATURES" },
  { 0x85000021, "PV_TIME_ST" },
  { 0x86000000, "KVM_FEATURES" },
  { 0x86000001, "KVM_PTP" },
  { 0x8600ff01, "KVM_CALL_UID" },
  { 0 },
};

static const KvsDeviceRange services[] = {
  { 0x80000000, 0x8000ffff, "SMCCC" },
  { 0x84000000, 0x8400001f, "PSCI" },
  { 0x84000050, 0x8400005f, "random number service" },
  { 0x85000020, 0x8500003f, "stolen time service" },
  { 0x86000000, 0x8600ffff, "KVM hypercalls" },
  { 0 },
};

/* The architecture fixes no addresses, so these say whose they are. */
static const KvsDeviceRange addresses[] = {
  { 0x08000000, 0x0800ffff, "GIC (QEMU virt)", "GIC distributor (QEMU virt)" },
  { 0x08080000, 0x0809ffff, "GIC (QEMU virt)", "GIC ITS (QEMU virt)" },
  { 0x080a0000, 0x08ffffff, "GIC (QEMU virt)", "GIC redistributor (QEMU virt)" },
  { 0x09000000, 0x09000fff, "serial port (QEMU virt)" },
  { 0x09010000, 0x09010fff, "RTC (QEMU virt)" },
  { 0x09020000, 0x09020017, "fw_cfg (QEMU virt)" },
  { 0x09030000, 0x09030fff, "GPIO (QEMU virt)" },
  { 0x0a000000, 0x0a003fff, "virtio-mmio (QEMU virt)" },
  { 0x4010000000, 0x401fffffff, "PCI configuration (QEMU virt)" },
  { 0 },
};

static const KvsCode registers[] = {
  { REGISTER (1, 0, 7, 6, 2), "DC ISW" },
  { REGISTER (1, 0, 7, 10, 2), "DC CSW" },
  { REGISTER (1, 0, 7, 14, 2), "DC CISW" },
  { REGISTER (2, 0, 0, 2, 2), "MDSCR_EL1" },
  { REGISTER (2, 0, 1, 0, 4), "OSLAR_EL1" },
  { REGISTER (2, 0, 1, 3, 4), "OSDLR_EL1" },
  { REGISTER (3, 0, 0, 4, 0), "ID_AA64PFR0_EL1" },
  { REGISTER (3, 0, 0, 4, 1), "ID_AA64PFR1_EL1" },
  { REGISTER (3, 0, 0, 5, 0), "ID_AA64DFR0_EL1" },
  { REGISTER (3, 0, 0, 6, 0), "ID_AA64ISAR0_EL1" },
  { REGISTER (3, 0, 0, 6, 1), "ID_AA64ISAR1_EL1" },
  { REGISTER (3, 0, 0, 6, 2), "ID_AA64ISAR2_EL1" },
  { REGISTER (3, 0, 0, 7, 0), "ID_AA64MMFR0_EL1" },
  { REGISTER (3, 0, 0, 7, 1), "ID_AA64MMFR1_EL1" },
  { REGISTER (3, 0, 0, 7, 2), "ID_AA64MMFR2_EL1" },
  { REGISTER (3, 0, 1, 0, 0), "SCTLR_EL1" },
  { REGISTER (3, 0, 2, 0, 0), "TTBR0_EL1" },
  { REGISTER (3, 0, 2, 0, 1), "TTBR1_EL1" },
  { REGISTER (3, 0, 2, 0, 2), "TCR_EL1" },
  { REGISTER (3, 0, 9, 14, 1), "PMINTENSET_EL1" },
  { REGISTER (3, 0, 9, 14, 2), "PMINTENCLR_EL1" },
  { REGISTER (3, 0, 10, 2, 0), "MAIR_EL1" },
  { REGISTER (3, 0, 12, 11, 1), "ICC_DIR_EL1" },
  { REGISTER (3, 0, 12, 11, 5), "ICC_SGI1R_EL1" },
  { REGISTER (3, 3, 9, 12, 0), "PMCR_EL0" },
  { REGISTER (3, 3, 9, 12, 1), "PMCNTENSET_EL0" },
  { REGISTER (3, 3, 9, 12, 2), "PMCNTENCLR_EL0" },
  { REGISTER (3, 3, 9, 12, 3), "PMOVSCLR_EL0" },
  { REGISTER (3, 3, 9, 13, 0), "PMCCNTR_EL0" },
  { REGISTER (3, 3, 9, 14, 0), "PMUSERENR_EL0" },
  { REGISTER (3, 3, 14, 0, 1), "CNTPCT_EL0" },
  { REGISTER (3, 3, 14, 2, 0), "CNTP_TVAL_EL0" },
  { REGISTER (3, 3, 14, 2, 1), "CNTP_CTL_EL0" },
  { REGISTER (3, 3, 14, 2, 2), "CNTP_CVAL_EL0" },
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
  else if (key.kind == KVS_KEY_HOST_VECTOR)
    {
      description->name = g_strdup ("ipi");
      description->label = g_strdup ("host IPI");
    }
  else if (!kvs_key_is_mmio (key) || !kvs_describe_range (addresses, key.value, description))
    kvs_describe_common (key, description);
}
