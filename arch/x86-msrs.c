#include "arch/x86.h"

#define X2APIC_FIRST 0x800
#define X2APIC_LAST 0x8ff

static const KvsCode msrs[] = {
  { .value = 0x0, .name = "IA32_P5_MC_ADDR" },
  { .value = 0x1, .name = "IA32_P5_MC_TYPE" },
  { .value = 0x10, .name = "IA32_TIME_STAMP_COUNTER" },
  { .value = 0x11, .name = "MSR_KVM_WALL_CLOCK" },
  { .value = 0x12, .name = "MSR_KVM_SYSTEM_TIME" },
  { .value = 0x17, .name = "IA32_PLATFORM_ID" },
  { .value = 0x1b, .name = "IA32_APIC_BASE" },
  { .value = 0x33, .name = "MSR_TEST_CTRL" },
  { .value = 0x34, .name = "MSR_SMI_COUNT" },
  { .value = 0x3a, .name = "IA32_FEATURE_CONTROL" },
  { .value = 0x3b, .name = "IA32_TSC_ADJUST" },
  { .value = 0x48, .name = "IA32_SPEC_CTRL" },
  { .value = 0x49, .name = "IA32_PRED_CMD" },
  { .value = 0x79, .name = "IA32_BIOS_UPDT_TRIG" },
  { .value = 0x8b, .name = "IA32_BIOS_SIGN_ID" },
  { .value = 0x9e, .name = "IA32_SMBASE" },
  { .value = 0xce, .name = "MSR_PLATFORM_INFO" },
  { .value = 0xcf, .name = "IA32_CORE_CAPABILITIES" },
  { .value = 0xe1, .name = "IA32_UMWAIT_CONTROL" },
  { .value = 0xe7, .name = "IA32_MPERF" },
  { .value = 0xe8, .name = "IA32_APERF" },
  { .value = 0xfe, .name = "IA32_MTRRCAP" },
  { .value = 0x10a, .name = "IA32_ARCH_CAPABILITIES" },
  { .value = 0x10b, .name = "IA32_FLUSH_CMD" },
  { .value = 0x122, .name = "IA32_TSX_CTRL" },
  { .value = 0x123, .name = "IA32_MCU_OPT_CTRL" },
  { .value = 0x140, .name = "MSR_MISC_FEATURES_ENABLES" },
  { .value = 0x174, .name = "IA32_SYSENTER_CS" },
  { .value = 0x175, .name = "IA32_SYSENTER_ESP" },
  { .value = 0x176, .name = "IA32_SYSENTER_EIP" },
  { .value = 0x179, .name = "IA32_MCG_CAP" },
  { .value = 0x17a, .name = "IA32_MCG_STATUS" },
  { .value = 0x17b, .name = "IA32_MCG_CTL" },
  { .value = 0x198, .name = "IA32_PERF_STATUS" },
  { .value = 0x199, .name = "IA32_PERF_CTL" },
  { .value = 0x19c, .name = "IA32_THERM_STATUS" },
  { .value = 0x1a0, .name = "IA32_MISC_ENABLE" },
  { .value = 0x1b0, .name = "IA32_ENERGY_PERF_BIAS" },
  { .value = 0x1c4, .name = "IA32_XFD" },
  { .value = 0x1c5, .name = "IA32_XFD_ERR" },
  { .value = 0x1d9, .name = "IA32_DEBUGCTL" },
  { .value = 0x1fc, .name = "MSR_POWER_CTL" },
  { .value = 0x250, .name = "IA32_MTRR_FIX64K_00000" },
  { .value = 0x258, .name = "IA32_MTRR_FIX16K_80000" },
  { .value = 0x259, .name = "IA32_MTRR_FIX16K_A0000" },
  { .value = 0x268, .name = "IA32_MTRR_FIX4K_C0000" },
  { .value = 0x269, .name = "IA32_MTRR_FIX4K_C8000" },
  { .value = 0x26a, .name = "IA32_MTRR_FIX4K_D0000" },
  { .value = 0x26b, .name = "IA32_MTRR_FIX4K_D8000" },
  { .value = 0x26c, .name = "IA32_MTRR_FIX4K_E0000" },
  { .value = 0x26d, .name = "IA32_MTRR_FIX4K_E8000" },
  { .value = 0x26e, .name = "IA32_MTRR_FIX4K_F0000" },
  { .value = 0x26f, .name = "IA32_MTRR_FIX4K_F8000" },
  { .value = 0x277, .name = "IA32_PAT" },
  { .value = 0x2ff, .name = "IA32_MTRR_DEF_TYPE" },
  { .value = 0x345, .name = "IA32_PERF_CAPABILITIES" },
  { .value = 0x38d, .name = "IA32_FIXED_CTR_CTRL" },
  { .value = 0x38e, .name = "IA32_PERF_GLOBAL_STATUS" },
  { .value = 0x38f, .name = "IA32_PERF_GLOBAL_CTRL" },
  { .value = 0x390, .name = "IA32_PERF_GLOBAL_OVF_CTRL" },
  { .value = 0x3f1, .name = "IA32_PEBS_ENABLE" },
  { .value = 0x480, .name = "IA32_VMX_BASIC" },
  { .value = 0x481, .name = "IA32_VMX_PINBASED_CTLS" },
  { .value = 0x482, .name = "IA32_VMX_PROCBASED_CTLS" },
  { .value = 0x483, .name = "IA32_VMX_EXIT_CTLS" },
  { .value = 0x484, .name = "IA32_VMX_ENTRY_CTLS" },
  { .value = 0x485, .name = "IA32_VMX_MISC" },
  { .value = 0x48b, .name = "IA32_VMX_PROCBASED_CTLS2" },
  { .value = 0x48c, .name = "IA32_VMX_EPT_VPID_CAP" },
  { .value = 0x4d0, .name = "IA32_MCG_EXT_CTL" },
  { .value = 0x570, .name = "IA32_RTIT_CTL" },
  { .value = 0x600, .name = "IA32_DS_AREA" },
  { .value = 0x606, .name = "MSR_RAPL_POWER_UNIT" },
  { .value = 0x611, .name = "MSR_PKG_ENERGY_STATUS" },
  { .value = 0x6a0, .name = "IA32_U_CET" },
  { .value = 0x6a2, .name = "IA32_S_CET" },
  { .value = 0x6e0, .name = "IA32_TSC_DEADLINE" },
  { .value = 0x6e1, .name = "IA32_PKRS" },
  { .value = 0x770, .name = "IA32_PM_ENABLE" },
  { .value = 0x774, .name = "IA32_HWP_REQUEST" },
  { .value = 0xd90, .name = "IA32_BNDCFGS" },
  { .value = 0xda0, .name = "IA32_XSS" },
  { .value = 0x40000000, .name = "HV_X64_MSR_GUEST_OS_ID" },
  { .value = 0x40000001, .name = "HV_X64_MSR_HYPERCALL" },
  { .value = 0x40000002, .name = "HV_X64_MSR_VP_INDEX" },
  { .value = 0x40000003, .name = "HV_X64_MSR_RESET" },
  { .value = 0x40000010, .name = "HV_X64_MSR_VP_RUNTIME" },
  { .value = 0x40000020, .name = "HV_X64_MSR_TIME_REF_COUNT" },
  { .value = 0x40000021, .name = "HV_X64_MSR_REFERENCE_TSC" },
  { .value = 0x40000022, .name = "HV_X64_MSR_TSC_FREQUENCY" },
  { .value = 0x40000023, .name = "HV_X64_MSR_APIC_FREQUENCY" },
  { .value = 0x40000070, .name = "HV_X64_MSR_EOI" },
  { .value = 0x40000071, .name = "HV_X64_MSR_ICR" },
  { .value = 0x40000072, .name = "HV_X64_MSR_TPR" },
  { .value = 0x40000073, .name = "HV_X64_MSR_VP_ASSIST_PAGE" },
  { .value = 0x40000080, .name = "HV_X64_MSR_SCONTROL" },
  { .value = 0x40000081, .name = "HV_X64_MSR_SVERSION" },
  { .value = 0x40000082, .name = "HV_X64_MSR_SIEFP" },
  { .value = 0x40000083, .name = "HV_X64_MSR_SIMP" },
  { .value = 0x40000084, .name = "HV_X64_MSR_EOM" },
  { .value = 0x400000f0, .name = "HV_X64_MSR_GUEST_IDLE" },
  { .value = 0x40000105, .name = "HV_X64_MSR_CRASH_CTL" },
  { .value = 0x40000106, .name = "HV_X64_MSR_REENLIGHTENMENT_CONTROL" },
  { .value = 0x40000107, .name = "HV_X64_MSR_TSC_EMULATION_CONTROL" },
  { .value = 0x40000108, .name = "HV_X64_MSR_TSC_EMULATION_STATUS" },
  { .value = 0x40000118, .name = "HV_X64_MSR_TSC_INVARIANT_CONTROL" },
  { .value = 0x4b564d00, .name = "MSR_KVM_WALL_CLOCK_NEW" },
  { .value = 0x4b564d01, .name = "MSR_KVM_SYSTEM_TIME_NEW" },
  { .value = 0x4b564d02, .name = "MSR_KVM_ASYNC_PF_EN" },
  { .value = 0x4b564d03, .name = "MSR_KVM_STEAL_TIME" },
  { .value = 0x4b564d04, .name = "MSR_KVM_PV_EOI_EN" },
  { .value = 0x4b564d05, .name = "MSR_KVM_POLL_CONTROL" },
  { .value = 0x4b564d06, .name = "MSR_KVM_ASYNC_PF_INT" },
  { .value = 0x4b564d07, .name = "MSR_KVM_ASYNC_PF_ACK" },
  { .value = 0x4b564d08, .name = "MSR_KVM_MIGRATION_CONTROL" },
  { .value = 0xc0000080, .name = "IA32_EFER" },
  { .value = 0xc0000081, .name = "IA32_STAR" },
  { .value = 0xc0000082, .name = "IA32_LSTAR" },
  { .value = 0xc0000083, .name = "IA32_CSTAR" },
  { .value = 0xc0000084, .name = "IA32_FMASK" },
  { .value = 0xc0000100, .name = "IA32_FS_BASE" },
  { .value = 0xc0000101, .name = "IA32_GS_BASE" },
  { .value = 0xc0000102, .name = "IA32_KERNEL_GS_BASE" },
  { .value = 0xc0000103, .name = "IA32_TSC_AUX" },
  { .value = 0xc0000104, .name = "MSR_AMD64_TSC_RATIO" },
  { .value = 0xc0000300, .name = "MSR_AMD64_PERF_CNTR_GLOBAL_STATUS" },
  { .value = 0xc0000301, .name = "MSR_AMD64_PERF_CNTR_GLOBAL_CTL" },
  { .value = 0xc0000302, .name = "MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR" },
  { .value = 0xc0010010, .name = "MSR_AMD64_SYSCFG" },
  { .value = 0xc0010015, .name = "MSR_K7_HWCR" },
  { .value = 0xc001001f, .name = "MSR_AMD64_NB_CFG" },
  { .value = 0xc0010055, .name = "MSR_K8_INT_PENDING_MSG" },
  { .value = 0xc0010058, .name = "MSR_FAM10H_MMIO_CONF_BASE" },
  { .value = 0xc0010112, .name = "MSR_K8_TSEG_ADDR" },
  { .value = 0xc0010114, .name = "MSR_VM_CR" },
  { .value = 0xc0010117, .name = "MSR_VM_HSAVE_PA" },
  { .value = 0xc001011f, .name = "MSR_AMD64_VIRT_SPEC_CTRL" },
  { .value = 0xc0010130, .name = "MSR_AMD64_SEV_ES_GHCB" },
  { .value = 0xc0010131, .name = "MSR_AMD64_SEV" },
  { .value = 0xc0010140, .name = "MSR_AMD64_OSVW_ID_LENGTH" },
  { .value = 0xc0010141, .name = "MSR_AMD64_OSVW_STATUS" },
  { .value = 0xc0011020, .name = "MSR_AMD64_LS_CFG" },
  { .value = 0xc0011022, .name = "MSR_AMD64_DC_CFG" },
  { .value = 0xc0011029, .name = "MSR_AMD64_DE_CFG" },
  { 0 },
};

/* Numbered registers, such as IA32_MC3_STATUS. */
static const struct
{
  guint32 first;
  guint count;
  guint stride;
  const char *prefix;
  const char *suffix;
} series[] = {
  { .first = 0xc1, .count = 8, .stride = 1, .prefix = "IA32_PMC", .suffix = "" },
  { .first = 0x186, .count = 8, .stride = 1, .prefix = "IA32_PERFEVTSEL", .suffix = "" },
  { .first = 0x200, .count = 16, .stride = 2, .prefix = "IA32_MTRR_PHYSBASE", .suffix = "" },
  { .first = 0x201, .count = 16, .stride = 2, .prefix = "IA32_MTRR_PHYSMASK", .suffix = "" },
  { .first = 0x280, .count = 32, .stride = 1, .prefix = "IA32_MC", .suffix = "_CTL2" },
  { .first = 0x309, .count = 4, .stride = 1, .prefix = "IA32_FIXED_CTR", .suffix = "" },
  { .first = 0x400, .count = 32, .stride = 4, .prefix = "IA32_MC", .suffix = "_CTL" },
  { .first = 0x401, .count = 32, .stride = 4, .prefix = "IA32_MC", .suffix = "_STATUS" },
  { .first = 0x402, .count = 32, .stride = 4, .prefix = "IA32_MC", .suffix = "_ADDR" },
  { .first = 0x403, .count = 32, .stride = 4, .prefix = "IA32_MC", .suffix = "_MISC" },
  { .first = 0x4c1, .count = 8, .stride = 1, .prefix = "IA32_A_PMC", .suffix = "" },
  { .first = 0x40000090, .count = 16, .stride = 1, .prefix = "HV_X64_MSR_SINT", .suffix = "" },
  { .first = 0x400000b0,
    .count = 4,
    .stride = 2,
    .prefix = "HV_X64_MSR_STIMER",
    .suffix = "_CONFIG" },
  { .first = 0x400000b1,
    .count = 4,
    .stride = 2,
    .prefix = "HV_X64_MSR_STIMER",
    .suffix = "_COUNT" },
  { .first = 0x40000100, .count = 5, .stride = 1, .prefix = "HV_X64_MSR_CRASH_P", .suffix = "" },
  { .first = 0xc0010000, .count = 4, .stride = 1, .prefix = "MSR_K7_EVNTSEL", .suffix = "" },
  { .first = 0xc0010004, .count = 4, .stride = 1, .prefix = "MSR_K7_PERFCTR", .suffix = "" },
  { .first = 0xc0010200, .count = 6, .stride = 2, .prefix = "MSR_F15H_PERF_CTL", .suffix = "" },
  { .first = 0xc0010201, .count = 6, .stride = 2, .prefix = "MSR_F15H_PERF_CTR", .suffix = "" },
};

static char *
spell_msr (guint64 msr)
{
  for (gsize i = 0; i < G_N_ELEMENTS (series); i++)
    {
      guint64 offset = msr - series[i].first;

      if (offset % series[i].stride == 0 && offset / series[i].stride < series[i].count)
        return g_strdup_printf ("%s%" PRIu64 "%s", series[i].prefix, offset / series[i].stride,
                                series[i].suffix);
    }
  return g_strdup (kvs_code_get_name (msrs, msr));
}

void
kvs_x86_describe_msr (guint64 msr, KvsDescription *description)
{
  if (msr >= X2APIC_FIRST && msr <= X2APIC_LAST)
    {
      kvs_x86_describe_apic ("x2APIC", (msr - X2APIC_FIRST) << 4, description);
      return;
    }
  description->label = spell_msr (msr);
  description->device = description->label ? g_intern_string (description->label)
                                           : kvs_intern_device ("MSR 0x%" PRIx64, msr);
}
