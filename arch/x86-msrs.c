#include "arch/x86.h"

#define X2APIC_FIRST 0x800
#define X2APIC_LAST 0x8ff

static const KvsCode msrs[] = {
  { 0x0, "IA32_P5_MC_ADDR" },
  { 0x1, "IA32_P5_MC_TYPE" },
  { 0x10, "IA32_TIME_STAMP_COUNTER" },
  { 0x11, "MSR_KVM_WALL_CLOCK" },
  { 0x12, "MSR_KVM_SYSTEM_TIME" },
  { 0x17, "IA32_PLATFORM_ID" },
  { 0x1b, "IA32_APIC_BASE" },
  { 0x33, "MSR_TEST_CTRL" },
  { 0x34, "MSR_SMI_COUNT" },
  { 0x3a, "IA32_FEATURE_CONTROL" },
  { 0x3b, "IA32_TSC_ADJUST" },
  { 0x48, "IA32_SPEC_CTRL" },
  { 0x49, "IA32_PRED_CMD" },
  { 0x79, "IA32_BIOS_UPDT_TRIG" },
  { 0x8b, "IA32_BIOS_SIGN_ID" },
  { 0x9e, "IA32_SMBASE" },
  { 0xce, "MSR_PLATFORM_INFO" },
  { 0xcf, "IA32_CORE_CAPABILITIES" },
  { 0xe1, "IA32_UMWAIT_CONTROL" },
  { 0xe7, "IA32_MPERF" },
  { 0xe8, "IA32_APERF" },
  { 0xfe, "IA32_MTRRCAP" },
  { 0x10a, "IA32_ARCH_CAPABILITIES" },
  { 0x10b, "IA32_FLUSH_CMD" },
  { 0x122, "IA32_TSX_CTRL" },
  { 0x123, "IA32_MCU_OPT_CTRL" },
  { 0x140, "MSR_MISC_FEATURES_ENABLES" },
  { 0x174, "IA32_SYSENTER_CS" },
  { 0x175, "IA32_SYSENTER_ESP" },
  { 0x176, "IA32_SYSENTER_EIP" },
  { 0x179, "IA32_MCG_CAP" },
  { 0x17a, "IA32_MCG_STATUS" },
  { 0x17b, "IA32_MCG_CTL" },
  { 0x198, "IA32_PERF_STATUS" },
  { 0x199, "IA32_PERF_CTL" },
  { 0x19c, "IA32_THERM_STATUS" },
  { 0x1a0, "IA32_MISC_ENABLE" },
  { 0x1b0, "IA32_ENERGY_PERF_BIAS" },
  { 0x1c4, "IA32_XFD" },
  { 0x1c5, "IA32_XFD_ERR" },
  { 0x1d9, "IA32_DEBUGCTL" },
  { 0x1fc, "MSR_POWER_CTL" },
  { 0x250, "IA32_MTRR_FIX64K_00000" },
  { 0x258, "IA32_MTRR_FIX16K_80000" },
  { 0x259, "IA32_MTRR_FIX16K_A0000" },
  { 0x268, "IA32_MTRR_FIX4K_C0000" },
  { 0x269, "IA32_MTRR_FIX4K_C8000" },
  { 0x26a, "IA32_MTRR_FIX4K_D0000" },
  { 0x26b, "IA32_MTRR_FIX4K_D8000" },
  { 0x26c, "IA32_MTRR_FIX4K_E0000" },
  { 0x26d, "IA32_MTRR_FIX4K_E8000" },
  { 0x26e, "IA32_MTRR_FIX4K_F0000" },
  { 0x26f, "IA32_MTRR_FIX4K_F8000" },
  { 0x277, "IA32_PAT" },
  { 0x2ff, "IA32_MTRR_DEF_TYPE" },
  { 0x345, "IA32_PERF_CAPABILITIES" },
  { 0x38d, "IA32_FIXED_CTR_CTRL" },
  { 0x38e, "IA32_PERF_GLOBAL_STATUS" },
  { 0x38f, "IA32_PERF_GLOBAL_CTRL" },
  { 0x390, "IA32_PERF_GLOBAL_OVF_CTRL" },
  { 0x3f1, "IA32_PEBS_ENABLE" },
  { 0x480, "IA32_VMX_BASIC" },
  { 0x481, "IA32_VMX_PINBASED_CTLS" },
  { 0x482, "IA32_VMX_PROCBASED_CTLS" },
  { 0x483, "IA32_VMX_EXIT_CTLS" },
  { 0x484, "IA32_VMX_ENTRY_CTLS" },
  { 0x485, "IA32_VMX_MISC" },
  { 0x48b, "IA32_VMX_PROCBASED_CTLS2" },
  { 0x48c, "IA32_VMX_EPT_VPID_CAP" },
  { 0x4d0, "IA32_MCG_EXT_CTL" },
  { 0x570, "IA32_RTIT_CTL" },
  { 0x600, "IA32_DS_AREA" },
  { 0x606, "MSR_RAPL_POWER_UNIT" },
  { 0x611, "MSR_PKG_ENERGY_STATUS" },
  { 0x6a0, "IA32_U_CET" },
  { 0x6a2, "IA32_S_CET" },
  { 0x6e0, "IA32_TSC_DEADLINE" },
  { 0x6e1, "IA32_PKRS" },
  { 0x770, "IA32_PM_ENABLE" },
  { 0x774, "IA32_HWP_REQUEST" },
  { 0xd90, "IA32_BNDCFGS" },
  { 0xda0, "IA32_XSS" },
  { 0x40000000, "HV_X64_MSR_GUEST_OS_ID" },
  { 0x40000001, "HV_X64_MSR_HYPERCALL" },
  { 0x40000002, "HV_X64_MSR_VP_INDEX" },
  { 0x40000003, "HV_X64_MSR_RESET" },
  { 0x40000010, "HV_X64_MSR_VP_RUNTIME" },
  { 0x40000020, "HV_X64_MSR_TIME_REF_COUNT" },
  { 0x40000021, "HV_X64_MSR_REFERENCE_TSC" },
  { 0x40000022, "HV_X64_MSR_TSC_FREQUENCY" },
  { 0x40000023, "HV_X64_MSR_APIC_FREQUENCY" },
  { 0x40000070, "HV_X64_MSR_EOI" },
  { 0x40000071, "HV_X64_MSR_ICR" },
  { 0x40000072, "HV_X64_MSR_TPR" },
  { 0x40000073, "HV_X64_MSR_VP_ASSIST_PAGE" },
  { 0x40000080, "HV_X64_MSR_SCONTROL" },
  { 0x40000081, "HV_X64_MSR_SVERSION" },
  { 0x40000082, "HV_X64_MSR_SIEFP" },
  { 0x40000083, "HV_X64_MSR_SIMP" },
  { 0x40000084, "HV_X64_MSR_EOM" },
  { 0x400000f0, "HV_X64_MSR_GUEST_IDLE" },
  { 0x40000105, "HV_X64_MSR_CRASH_CTL" },
  { 0x40000106, "HV_X64_MSR_REENLIGHTENMENT_CONTROL" },
  { 0x40000107, "HV_X64_MSR_TSC_EMULATION_CONTROL" },
  { 0x40000108, "HV_X64_MSR_TSC_EMULATION_STATUS" },
  { 0x40000118, "HV_X64_MSR_TSC_INVARIANT_CONTROL" },
  { 0x4b564d00, "MSR_KVM_WALL_CLOCK_NEW" },
  { 0x4b564d01, "MSR_KVM_SYSTEM_TIME_NEW" },
  { 0x4b564d02, "MSR_KVM_ASYNC_PF_EN" },
  { 0x4b564d03, "MSR_KVM_STEAL_TIME" },
  { 0x4b564d04, "MSR_KVM_PV_EOI_EN" },
  { 0x4b564d05, "MSR_KVM_POLL_CONTROL" },
  { 0x4b564d06, "MSR_KVM_ASYNC_PF_INT" },
  { 0x4b564d07, "MSR_KVM_ASYNC_PF_ACK" },
  { 0x4b564d08, "MSR_KVM_MIGRATION_CONTROL" },
  { 0xc0000080, "IA32_EFER" },
  { 0xc0000081, "IA32_STAR" },
  { 0xc0000082, "IA32_LSTAR" },
  { 0xc0000083, "IA32_CSTAR" },
  { 0xc0000084, "IA32_FMASK" },
  { 0xc0000100, "IA32_FS_BASE" },
  { 0xc0000101, "IA32_GS_BASE" },
  { 0xc0000102, "IA32_KERNEL_GS_BASE" },
  { 0xc0000103, "IA32_TSC_AUX" },
  { 0xc0000104, "MSR_AMD64_TSC_RATIO" },
  { 0xc0000300, "MSR_AMD64_PERF_CNTR_GLOBAL_STATUS" },
  { 0xc0000301, "MSR_AMD64_PERF_CNTR_GLOBAL_CTL" },
  { 0xc0000302, "MSR_AMD64_PERF_CNTR_GLOBAL_STATUS_CLR" },
  { 0xc0010010, "MSR_AMD64_SYSCFG" },
  { 0xc0010015, "MSR_K7_HWCR" },
  { 0xc001001f, "MSR_AMD64_NB_CFG" },
  { 0xc0010055, "MSR_K8_INT_PENDING_MSG" },
  { 0xc0010058, "MSR_FAM10H_MMIO_CONF_BASE" },
  { 0xc0010112, "MSR_K8_TSEG_ADDR" },
  { 0xc0010114, "MSR_VM_CR" },
  { 0xc0010117, "MSR_VM_HSAVE_PA" },
  { 0xc001011f, "MSR_AMD64_VIRT_SPEC_CTRL" },
  { 0xc0010130, "MSR_AMD64_SEV_ES_GHCB" },
  { 0xc0010131, "MSR_AMD64_SEV" },
  { 0xc0010140, "MSR_AMD64_OSVW_ID_LENGTH" },
  { 0xc0010141, "MSR_AMD64_OSVW_STATUS" },
  { 0xc0011020, "MSR_AMD64_LS_CFG" },
  { 0xc0011022, "MSR_AMD64_DC_CFG" },
  { 0xc0011029, "MSR_AMD64_DE_CFG" },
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
  { 0xc1, 8, 1, "IA32_PMC", "" },
  { 0x186, 8, 1, "IA32_PERFEVTSEL", "" },
  { 0x200, 16, 2, "IA32_MTRR_PHYSBASE", "" },
  { 0x201, 16, 2, "IA32_MTRR_PHYSMASK", "" },
  { 0x280, 32, 1, "IA32_MC", "_CTL2" },
  { 0x309, 4, 1, "IA32_FIXED_CTR", "" },
  { 0x400, 32, 4, "IA32_MC", "_CTL" },
  { 0x401, 32, 4, "IA32_MC", "_STATUS" },
  { 0x402, 32, 4, "IA32_MC", "_ADDR" },
  { 0x403, 32, 4, "IA32_MC", "_MISC" },
  { 0x4c1, 8, 1, "IA32_A_PMC", "" },
  { 0x40000090, 16, 1, "HV_X64_MSR_SINT", "" },
  { 0x400000b0, 4, 2, "HV_X64_MSR_STIMER", "_CONFIG" },
  { 0x400000b1, 4, 2, "HV_X64_MSR_STIMER", "_COUNT" },
  { 0x40000100, 5, 1, "HV_X64_MSR_CRASH_P", "" },
  { 0xc0010000, 4, 1, "MSR_K7_EVNTSEL", "" },
  { 0xc0010004, 4, 1, "MSR_K7_PERFCTR", "" },
  { 0xc0010200, 6, 2, "MSR_F15H_PERF_CTL", "" },
  { 0xc0010201, 6, 2, "MSR_F15H_PERF_CTR", "" },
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
