/* What POWER's events mean, how they read as text, and what their keys are called. */

#include "arch/ppc.h"

/* Book3S HV. H_CEDE never shows as a hypercall: it is an exit with this trap. */
#define TRAP_RETURN_TO_HOST 0
/* A value of kvm_ppc_instr's result. */
#define EMULATE_FAIL 2

static const KvsCode traps[] = {
  { .value = TRAP_RETURN_TO_HOST,
    .name = "RETURN_TO_HOST",
    .label = "guest is idle, or was called back" },
  { .value = 0x100, .name = "SYSTEM_RESET", .label = "system reset" },
  { .value = 0x200, .name = "MACHINE_CHECK", .label = "machine check" },
  { .value = 0x300,
    .name = "DATA_STORAGE",
    .label = "data page fault",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 0x380, .name = "DATA_SEGMENT", .label = "data segment fault" },
  { .value = 0x400,
    .name = "INST_STORAGE",
    .label = "instruction page fault",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 0x480, .name = "INST_SEGMENT", .label = "instruction segment fault" },
  { .value = 0x500,
    .name = "EXTERNAL",
    .label = "host interrupt",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 0x501,
    .name = "EXTERNAL_LEVEL",
    .label = "host interrupt",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 0x502,
    .name = "EXTERNAL_HV",
    .label = "host interrupt",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 0x600, .name = "ALIGNMENT", .label = "unaligned access" },
  { .value = 0x700, .name = "PROGRAM", .label = "program check" },
  { .value = 0x800, .name = "FP_UNAVAIL", .label = "floating point is off" },
  { .value = 0x900,
    .name = "DECREMENTER",
    .label = "guest timer",
    .category = KVS_CATEGORY_GUEST_INTERRUPT },
  { .value = 0x980,
    .name = "HV_DECREMENTER",
    .label = "host timer",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 0xa00,
    .name = "DOORBELL",
    .label = "guest IPI",
    .category = KVS_CATEGORY_GUEST_INTERRUPT },
  { .value = 0xc00, .name = "SYSCALL", .label = "hypercall", .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 0xd00, .name = "TRACE", .label = "single step" },
  { .value = 0xe00,
    .name = "H_DATA_STORAGE",
    .label = "guest page fault on the host, or MMIO",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 0xe20,
    .name = "H_INST_STORAGE",
    .label = "instruction fetch fault on the host",
    .category = KVS_CATEGORY_PAGE_FAULT },
  { .value = 0xe40,
    .name = "H_EMUL_ASSIST",
    .label = "instruction to emulate",
    .category = KVS_CATEGORY_INSTRUCTION },
  { .value = 0xe60, .name = "HMI", .label = "hypervisor maintenance" },
  { .value = 0xe80,
    .name = "H_DOORBELL",
    .label = "host IPI",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 0xea0,
    .name = "H_VIRT",
    .label = "host interrupt",
    .category = KVS_CATEGORY_HOST_INTERRUPT },
  { .value = 0xf00, .name = "PERFMON", .label = "performance monitor" },
  { .value = 0xf20, .name = "ALTIVEC", .label = "AltiVec is off" },
  { .value = 0xf40, .name = "VSX", .label = "VSX is off" },
  { .value = 0xf60, .name = "FAC_UNAVAIL", .label = "facility is off" },
  { .value = 0xf80, .name = "H_FAC_UNAVAIL", .label = "facility is off for the guest" },
  { .value = 0x1500, .name = "HV_SOFTPATCH", .label = "transactional memory assist" },
  { .value = 0x5555, .name = "HV_RM_HARD", .label = "interrupt too hard for real mode" },
  { 0 },
};

/* By hypercall number. */
static const KvsDeviceRange devices[] = {
  { .first = 0x004, .last = 0x018, .device = "hashed page table" },
  { .first = 0x01c, .last = 0x020, .device = "IOMMU" },
  { .first = 0x054, .last = 0x058, .device = "virtual console" },
  { .first = 0x064, .last = 0x074, .device = "XICS interrupt controller" },
  { .first = 0x0fc, .last = 0x110, .device = "virtual I/O" },
  { .first = 0x114, .last = 0x120, .device = "virtual LAN" },
  { .first = 0x124, .last = 0x124, .device = "hashed page table" },
  { .first = 0x138, .last = 0x13c, .device = "IOMMU" },
  { .first = 0x2fc, .last = 0x2fc, .device = "XICS interrupt controller" },
  { .first = 0x3a8, .last = 0x3d0, .device = "XIVE interrupt controller" },
  { .first = 0xf000, .last = 0xf000, .device = "RTAS firmware" },
  { .first = 0xf005, .last = 0xf005, .device = "Open Firmware client interface" },
  { 0 },
};

static KvsRole
classify_emulation (const guint64 *fields, KvsKey *key)
{
  if (fields[0] != EMULATE_FAIL)
    return KVS_ROLE_NONE;
  return kvs_set_ending (key, KVS_ENDING_FAILED_EMULATION, KVS_ENDING_CODE_PLAIN);
}

static const KvsProbe probes[] = {
  { .system = "kvm_hv",
    .event = "kvm_guest_exit",
    .role = KVS_ROLE_EXIT,
    .kind = KVS_KEY_REASON,
    .fields = { "trap" },
    .pc_field = "pc",
    .vcpu_field = "vcpu_id" },
  { .system = "kvm_hv",
    .event = "kvm_guest_enter",
    .role = KVS_ROLE_ENTRY,
    .fields = { "vcpu_id" },
    .pc_field = "pc",
    .vcpu_field = "vcpu_id" },
  { .system = "kvm_hv",
    .event = "kvm_hcall_enter",
    .role = KVS_ROLE_BEGIN,
    .kind = KVS_KEY_HCALL,
    .fields = { "req" },
    .vcpu_field = "vcpu_id" },
  { .system = "kvm_hv",
    .event = "kvm_hcall_exit",
    .role = KVS_ROLE_END,
    .kind = KVS_KEY_HCALL,
    .fields = { "ret" } },
  KVS_PROBES_USERSPACE_EXIT,
  { .system = "kvm_hv",
    .event = "kvmppc_run_vcpu_enter",
    .role = KVS_ROLE_FROM_VMM,
    .pid_field = "tgid" },
  { .system = "kvm",
    .event = "kvm_ppc_instr",
    .role = KVS_ROLE_ENDING,
    .kind = KVS_KEY_ENDING,
    .fields = { "emulate" },
    .classify = classify_emulation },
};

static gboolean
resolve_trap (const char *name, guint64 values[2])
{
  return kvs_code_parse (traps, name, &values[0]);
}

static gboolean
resolve_hcall (const char *name, guint64 values[2])
{
  return kvs_code_parse (kvs_ppc_hcalls, name, &values[0]);
}

static gboolean
resolve_resumption (const char *name, guint64 values[2])
{
  static const KvsCode codes[] = {
    { .value = 0, .name = "RESUME_GUEST" },
    { .value = 1, .name = "RESUME_GUEST_NV" },
    { .value = 2, .name = "RESUME_HOST" },
    { .value = 3, .name = "RESUME_HOST_NV" },
    { 0 },
  };

  return kvs_code_parse (codes, name, &values[0]);
}

static const KvsTextEvent text_events[] = {
  { .system = "kvm_hv",
    .name = "kvm_guest_exit",
    .patterns = { "VCPU {vcpu_id:d}: trap={trap:n} pc={pc:x} msr={msr:x}, ceded={ceded:d}" },
    .resolve = resolve_trap },
  { .system = "kvm_hv",
    .name = "kvm_guest_enter",
    .patterns = { "VCPU {vcpu_id:d}: pc={pc:x} pexcp={pending_exceptions:x} ceded={ceded:d}" } },
  { .system = "kvm_hv",
    .name = "kvm_hcall_enter",
    .patterns = { "VCPU {vcpu_id:d}: hcall={req:n} GPR4-7={gpr4:x},{gpr5:x},{gpr6:x},{gpr7:x}" },
    .resolve = resolve_hcall },
  { .system = "kvm_hv",
    .name = "kvm_hcall_exit",
    .patterns = { "VCPU {vcpu_id:d}: ret={ret:n} hcall_rc={}" },
    .resolve = resolve_resumption },
  { .system = "kvm_hv",
    .name = "kvmppc_run_vcpu_enter",
    .patterns = { "VCPU {vcpu_id:d}: tgid={tgid:d}" } },
  { .system = "kvm_hv",
    .name = "kvm_page_fault_enter",
    .patterns = { "VCPU {vcpu_id:d}: hpte={hpte_v:x}:{hpte_r:x} guest={gpte_r:x} "
                  "ea={ea:x},{dsisr:h} slot={base_gfn:x},{slot_flags:x}" } },
  { .system = "kvm",
    .name = "kvm_ppc_instr",
    .patterns = { "inst {inst:d} pc {pc:x} emulate {emulate:d}" } },
  { 0 },
};

static void
describe_hcall (const KvsNaming *naming, guint64 number, KvsDescription *description)
{
  KvsDescription range = { 0 };

  kvs_describe_code (kvs_naming_get_table (naming, "kvm_hv", "kvm_hcall_enter", "req", 0),
                     kvs_ppc_hcalls, number, description);
  kvs_describe_range (devices, number, &range);
  description->device = range.device ? range.device : kvs_intern_device ("%s", description->name);
  if (description->label)
    g_free (range.label);
  else
    description->label = range.label;
}

static void
describe (const KvsNaming *naming, KvsKey key, KvsDescription *description)
{
  if (key.kind == KVS_KEY_HCALL)
    describe_hcall (naming, key.value, description);
  else if (key.kind == KVS_KEY_REASON)
    {
      kvs_describe_code (kvs_naming_get_table (naming, "kvm_hv", "kvm_guest_exit", "trap", 0),
                         traps, key.value, description);
      description->is_idle = key.value == TRAP_RETURN_TO_HOST;
    }
  else
    kvs_describe_common (key, description);
}

const KvsArch kvs_arch_ppc = {
  .name = "ppc",
  .title = "POWER",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = text_events,
  .explainers = kvs_ppc_explainers,
  .describe = describe,
};
