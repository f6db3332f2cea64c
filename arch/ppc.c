#include "arch/ppc.h"

#include "arch/explanation.h"

/* Book3S HV. H_CEDE never shows as a hypercall: it is an exit with this trap. */
#define TRAP_RETURN_TO_HOST 0
/* A value of kvm_ppc_instr's result. */
#define EMULATE_FAIL 2
/* Bits of the machine state register, and of a fault's DSISR. */
#define MSR_PROBLEM_STATE 14
#define DSISR_STORE 25

static const KvsCode traps[] = {
  { TRAP_RETURN_TO_HOST, "RETURN_TO_HOST", "guest is idle, or was called back" },
  { 0x100, "SYSTEM_RESET", "system reset" },
  { 0x200, "MACHINE_CHECK", "machine check" },
  { 0x300, "DATA_STORAGE", "data page fault" },
  { 0x380, "DATA_SEGMENT", "data segment fault" },
  { 0x400, "INST_STORAGE", "instruction page fault" },
  { 0x480, "INST_SEGMENT", "instruction segment fault" },
  { 0x500, "EXTERNAL", "host interrupt" },
  { 0x501, "EXTERNAL_LEVEL", "host interrupt" },
  { 0x502, "EXTERNAL_HV", "host interrupt" },
  { 0x600, "ALIGNMENT", "unaligned access" },
  { 0x700, "PROGRAM", "program check" },
  { 0x800, "FP_UNAVAIL", "floating point is off" },
  { 0x900, "DECREMENTER", "guest timer" },
  { 0x980, "HV_DECREMENTER", "host timer" },
  { 0xa00, "DOORBELL", "guest IPI" },
  { 0xc00, "SYSCALL", "hypercall" },
  { 0xd00, "TRACE", "single step" },
  { 0xe00, "H_DATA_STORAGE", "guest page fault on the host, or MMIO" },
  { 0xe20, "H_INST_STORAGE", "instruction fetch fault on the host" },
  { 0xe40, "H_EMUL_ASSIST", "instruction to emulate" },
  { 0xe60, "HMI", "hypervisor maintenance" },
  { 0xe80, "H_DOORBELL", "host IPI" },
  { 0xea0, "H_VIRT", "host interrupt" },
  { 0xf00, "PERFMON", "performance monitor" },
  { 0xf20, "ALTIVEC", "AltiVec is off" },
  { 0xf40, "VSX", "VSX is off" },
  { 0xf60, "FAC_UNAVAIL", "facility is off" },
  { 0xf80, "H_FAC_UNAVAIL", "facility is off for the guest" },
  { 0x1500, "HV_SOFTPATCH", "transactional memory assist" },
  { 0x5555, "HV_RM_HARD", "interrupt too hard for real mode" },
  { 0 },
};

/* By hypercall number. */
static const KvsDeviceRange devices[] = {
  { 0x004, 0x018, "hashed page table" },
  { 0x01c, 0x020, "IOMMU" },
  { 0x054, 0x058, "virtual console" },
  { 0x064, 0x074, "XICS interrupt controller" },
  { 0x0fc, 0x110, "virtual I/O" },
  { 0x114, 0x120, "virtual LAN" },
  { 0x124, 0x124, "hashed page table" },
  { 0x138, 0x13c, "IOMMU" },
  { 0x2fc, 0x2fc, "XICS interrupt controller" },
  { 0x3a8, 0x3d0, "XIVE interrupt controller" },
  { 0xf000, 0xf000, "RTAS firmware" },
  { 0xf005, 0xf005, "Open Firmware client interface" },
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
    { 0, "RESUME_GUEST" },
    { 1, "RESUME_GUEST_NV" },
    { 2, "RESUME_HOST" },
    { 3, "RESUME_HOST_NV" },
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
                  "ea={ea:x},{dsisr:h} "
                  "slot={base_gfn:x},{slot_flags:x}" } },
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
  description->device = range.device ? range.device : g_intern_string (description->name);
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

static void
explain_exit (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 msr = kvs_raw_event_get (event, "msr");

  if (msr != KVS_ABSENT)
    kvs_explain_guest_mode (self, kvs_get_bit (msr, MSR_PROBLEM_STATE));
  if (kvs_raw_event_get (event, "ceded") == TRUE)
    kvs_explain_text (self, _ ("Cause"), _ ("the guest gave up its CPU with H_CEDE"));
}

static void
explain_hcall (KvsExplanation *self, const KvsRawEvent *event)
{
  static const char *const fields[] = { "gpr4", "gpr5", "gpr6", "gpr7" };
  g_autoptr (GString) arguments = g_string_new (NULL);

  for (gsize i = 0; i < G_N_ELEMENTS (fields); i++)
    if (kvs_format_find_field (event->format, fields[i]))
      g_string_append_printf (arguments, "%s0x%" PRIx64, arguments->len ? ", " : "",
                              kvs_raw_event_get (event, fields[i]));
  if (arguments->len)
    kvs_explain_text (self, _ ("Arguments"), arguments->str);
}

/* Only guests with a hashed page table log this. A fault that is no store may be a fetch. */
static void
explain_page_fault (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 status = kvs_raw_event_get (event, "dsisr");

  if (status != KVS_ABSENT && kvs_get_bit (status, DSISR_STORE))
    kvs_explain_access (self, KVS_ACCESS_WRITE);
  kvs_explain_hex (self, _ ("Guest virtual address"), kvs_raw_event_get (event, "ea"));
}

static void
explain_emulation (KvsExplanation *self, const KvsRawEvent *event)
{
  kvs_explain_hex (self, _ ("Instruction"), kvs_raw_event_get (event, "inst"));
}

static const KvsExplainer explainers[] = {
  { .event = "kvm_guest_exit", .explain = explain_exit },
  { .event = "kvm_hcall_enter", .explain = explain_hcall },
  { .event = "kvm_page_fault_enter", .explain = explain_page_fault },
  { .event = "kvm_ppc_instr", .explain = explain_emulation },
  { 0 },
};

const KvsArch kvs_arch_ppc = {
  .name = "ppc",
  .title = "POWER",
  .probes = probes,
  .n_probes = G_N_ELEMENTS (probes),
  .text_events = text_events,
  .explainers = explainers,
  .describe = describe,
};
