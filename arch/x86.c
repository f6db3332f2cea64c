#include "arch/x86.h"

#define REASON_VMX KVS_KEY_REASON
#define REASON_SVM (KVS_KEY_REASON + 1)
#define REASON_EITHER (KVS_KEY_REASON + 2) /* the oldest layout, and bare numbers in text */
#define DETAIL_HYPERV_CALL KVS_KEY_OTHER_DETAIL
#define DETAIL_GHCB_REQUEST (KVS_KEY_OTHER_DETAIL + 1)

#define ISA_VMX 1
#define ISA_SVM 2
#define VMX_BASIC_MASK 0xffffU
#define VMX_HLT 12
#define VMX_FAILED_ENTRY 0x80000000U
#define SVM_INTERRUPT 0x60
#define SVM_HLT 0x78
#define SVM_IDLE_HLT 0xa6

static const KvsCode hypercalls[] = {
  { 1, "KVM_HC_VAPIC_POLL_IRQ", "poll for interrupts" },
  { 2, "KVM_HC_MMU_OP", "paravirtual MMU operation" },
  { 5, "KVM_HC_KICK_CPU", "wake a vCPU that waits for a spinlock" },
  { 9, "KVM_HC_CLOCK_PAIRING", "read the host's clock and the TSC" },
  { 10, "KVM_HC_SEND_IPI", "send an IPI to several vCPUs" },
  { 11, "KVM_HC_SCHED_YIELD", "yield to a preempted vCPU" },
  { 12, "KVM_HC_MAP_GPA_RANGE", "make memory private or shared" },
  { 0 },
};

static const KvsCode hyperv_calls[] = {
  { 0x02, "HVCALL_FLUSH_VIRTUAL_ADDRESS_SPACE", "remote TLB flush" },
  { 0x03, "HVCALL_FLUSH_VIRTUAL_ADDRESS_LIST", "remote TLB flush of some pages" },
  { 0x08, "HVCALL_NOTIFY_LONG_SPIN_WAIT", "long wait for a spinlock" },
  { 0x0b, "HVCALL_SEND_IPI", "send an IPI" },
  { 0x13, "HVCALL_FLUSH_VIRTUAL_ADDRESS_SPACE_EX", "remote TLB flush" },
  { 0x14, "HVCALL_FLUSH_VIRTUAL_ADDRESS_LIST_EX", "remote TLB flush of some pages" },
  { 0x15, "HVCALL_SEND_IPI_EX", "send an IPI" },
  { 0x5c, "HVCALL_POST_MESSAGE", "VMBus message" },
  { 0x5d, "HVCALL_SIGNAL_EVENT", "VMBus doorbell" },
  { 0 },
};

static KvsRole
classify_exit (const guint64 *fields, KvsKey *key)
{
  key->kind = fields[1] == ISA_VMX ? REASON_VMX : fields[1] == ISA_SVM ? REASON_SVM : REASON_EITHER;
  key->value &= G_MAXUINT32;
  return KVS_ROLE_EXIT;
}

static KvsRole
classify_port (const guint64 *fields, KvsKey *key)
{
  key->kind = fields[1] ? KVS_KEY_PORT_OUT : KVS_KEY_PORT_IN;
  return KVS_ROLE_ACCESS;
}

static KvsRole
classify_msr (const guint64 *fields, KvsKey *key)
{
  key->kind = fields[1] ? KVS_KEY_MSR_WRITE : KVS_KEY_MSR_READ;
  return KVS_ROLE_ACCESS;
}

static KvsRole
classify_fpu (const guint64 *fields, KvsKey *key)
{
  return fields[0] ? KVS_ROLE_FROM_VMM : KVS_ROLE_NONE;
}

/* kvm_nested_vmexit has no probe: it repeats an exit that kvm_exit has already logged. */
static const KvsProbe probes[] = {
  { "kvm",
    "kvm_exit",
    KVS_ROLE_EXIT,
    REASON_VMX,
    { "exit_reason", "?isa", "guest_rip" },
    "guest_rip",
    "vcpu_id",
    classify_exit,
    "?isa" },
  { "kvm", "kvm_entry", KVS_ROLE_ENTRY, KVS_KEY_NONE, { "vcpu_id" }, .vcpu_field = "vcpu_id" },
  KVS_PROBE_MMIO,
  { "kvm", "kvm_fast_mmio", KVS_ROLE_ACCESS, KVS_KEY_MMIO_WRITE, { "gpa" } },
  { "kvm",
    "kvm_pio",
    KVS_ROLE_ACCESS,
    KVS_KEY_PORT_IN,
    { "port", "rw" },
    .classify = classify_port,
    .case_field = "rw" },
  { "kvm",
    "kvm_msr",
    KVS_ROLE_ACCESS,
    KVS_KEY_MSR_READ,
    { "ecx", "write" },
    .classify = classify_msr,
    .case_field = "write" },
  { "kvm",
    "kvm_msr",
    KVS_ROLE_ACCESS,
    KVS_KEY_MSR_READ,
    { "ecx", "rw" },
    .classify = classify_msr,
    .case_field = "rw" },
  { "kvm", "kvm_hypercall", KVS_ROLE_ACCESS, KVS_KEY_HCALL, { "nr" } },
  { "kvm", "kvm_cpuid", KVS_ROLE_DETAIL, KVS_KEY_CPUID, { "function" } },
  { "kvm", "kvm_hv_hypercall", KVS_ROLE_DETAIL, DETAIL_HYPERV_CALL, { "code" } },
  { "kvm", "kvm_vmgexit_enter", KVS_ROLE_DETAIL, DETAIL_GHCB_REQUEST, { "exit_reason" } },
  KVS_PROBE_USERSPACE_EXIT,
  { "kvm",
    "kvm_fpu",
    KVS_ROLE_FROM_VMM,
    KVS_KEY_NONE,
    { "load" },
    .classify = classify_fpu,
    .case_field = "load" },
};

/* "INVALID_STATE FAILED_VMENTRY", where each word may also be a number. */
static gboolean
parse_vmx_reason (const char *name, guint64 *reason)
{
  g_auto (GStrv) words = g_strsplit (name, " ", -1);

  *reason = 0;
  for (guint i = 0; words[i]; i++)
    {
      guint64 part;

      if (!kvs_code_parse (i == 0 ? kvs_x86_vmx_reasons : kvs_x86_vmx_flags, words[i], &part) &&
          !(g_str_has_prefix (words[i], "0x") &&
            g_ascii_string_to_unsigned (words[i] + 2, 16, 0, G_MAXUINT32, &part, NULL)))
        return FALSE;
      *reason |= part;
    }
  return TRUE;
}

static gboolean
resolve_reason (const char *name, guint64 values[2])
{
  gboolean is_svm = kvs_code_parse (kvs_x86_svm_reasons, name, &values[0]);

  values[1] = is_svm ? ISA_SVM : ISA_VMX;
  return is_svm || parse_vmx_reason (name, &values[0]);
}

static const KvsTextEvent text_events[] = {
  { "kvm",
    "kvm_exit",
    {
        "vcpu {vcpu_id:d} reason {exit_reason:n} rip {guest_rip:x} info1 {info1:x} info2 "
        "{info2:x}{?} intr_info {intr_info:x} error_code {error_code:x}",
        "vcpu {vcpu_id:d} reason {exit_reason:n} rip {guest_rip:x}{?} info {info1:x} {info2:x}",
        "reason UNKNOWN ({exit_reason:d}) rip {guest_rip:x}{?}{} info {info1:x} {info2:x}",
        "reason {exit_reason:n} rip {guest_rip:x}{?}{} info {info1:x} {info2:x}",
    },
    resolve_reason,
    "isa" },
  { "kvm", "kvm_entry", { "vcpu {vcpu_id:d}{?}{}rip {rip:x}" } },
  { "kvm", "kvm_fast_mmio", { "fast mmio at gpa {gpa:x}" } },
  { "kvm",
    "kvm_pio",
    {
        "pio_write{rw=1} at {port:x} size {size:d} count {count:d}{?} val {val:x}",
        "pio_read{rw=0} at {port:x} size {size:d} count {count:d}{?} val {val:x}",
    } },
  { "kvm",
    "kvm_msr",
    {
        "msr_write{write=1} {ecx:h} = {data:x}{exception=0}{?} (#GP){exception=1}",
        "msr_read{write=0} {ecx:h} = {data:x}{exception=0}{?} (#GP){exception=1}",
    } },
  { "kvm", "kvm_hypercall", { "nr {nr:x} a0 {a0:x} a1 {a1:x} a2 {a2:x} a3 {a3:x}" } },
  { "kvm",
    "kvm_cpuid",
    {
        "func {function:h} idx {index:h} rax {rax:h} rbx {rbx:h} rcx {rcx:h} rdx {rdx:h}",
        "func {function:h} rax {rax:h} rbx {rbx:h} rcx {rcx:h} rdx {rdx:h}",
    } },
  { "kvm", "kvm_hv_hypercall", { "code {code:x}" } },
  { "kvm",
    "kvm_vmgexit_enter",
    { "vcpu {vcpu_id:d}, exit_reason {exit_reason:h}, exit_info1 {info1:x}, exit_info2 "
      "{info2:x}" } },
  /* No probe reads it, but users pair it. */
  { "kvm",
    "kvm_page_fault",
    {
        "vcpu {vcpu_id:d} rip {guest_rip:x} address {fault_address:x} error_code {error_code:x}",
        "address {fault_address:h} error_code {error_code:h}",
    } },
  { "kvm", "kvm_fpu", { "load{load=1}", "unload{load=0}" } },
};

/* The format's first table is VMX's and its second SVM's. Text has one, of names unknown to us. */
static const KvsSymbolTable *
get_reason_table (const KvsNaming *naming, guint nth)
{
  return kvs_naming_get_table (naming, "kvm", "kvm_exit", "exit_reason", nth);
}

static const char *
get_text_name (const KvsNaming *naming, guint64 reason)
{
  if (reason - KVS_TEXT_FIRST_SYMBOL >= KVS_MAX_TEXT_SYMBOLS)
    return NULL;
  return kvs_symbol_table_lookup (get_reason_table (naming, 0), reason, G_MAXUINT64);
}

/* The ISA that the trace's exits show, or 0. */
static guint
find_isa (const KvsNaming *naming)
{
  gboolean has_svm = FALSE, has_svm_code = FALSE, has_code = FALSE;

  for (gsize i = 0; i < naming->n_reasons; i++)
    {
      KvsKey key = naming->reasons[i];
      const char *name = get_text_name (naming, key.value);
      guint64 code;

      if (key.kind == REASON_VMX ||
          (name && kvs_code_parse (kvs_x86_early_vmx_reasons, name, &code)))
        return ISA_VMX;
      has_svm |= key.kind == REASON_SVM;
      if (key.kind != REASON_EITHER || name)
        continue;
      /* VMX's codes end below SVM's interrupt, I/O and halt, which no guest goes long without. */
      has_code = TRUE;
      has_svm_code |= key.value >= SVM_INTERRUPT && key.value <= VMX_BASIC_MASK;
    }
  if (has_svm || has_svm_code)
    return ISA_SVM;
  return has_code ? ISA_VMX : 0;
}

static void
describe_vmx_reason (const KvsNaming *naming, guint64 reason, KvsDescription *description)
{
  const KvsSymbolTable *own_flags = kvs_format_find_table (
      kvs_schema_find (naming->schema, "kvm", "kvm_exit"), "exit_reason", TRUE, 0);
  g_autoptr (GString) flags = g_string_new (NULL);
  g_autofree char *name = NULL;
  g_autofree char *label = NULL;

  for (guint64 bit = VMX_BASIC_MASK + 1; bit <= reason; bit <<= 1)
    if (reason & bit)
      {
        const char *flag = kvs_symbol_table_lookup (own_flags, bit, G_MAXUINT32);

        flag = flag ? flag : kvs_code_get_name (kvs_x86_vmx_flags, bit);
        /* With a bit that nobody names, the low bits may not mean what they usually do. */
        if (!flag)
          return;
        g_string_append_printf (flags, " %s", flag);
      }
  kvs_describe_code (get_reason_table (naming, 0), kvs_x86_vmx_reasons, reason & VMX_BASIC_MASK,
                     description);
  description->is_idle = (reason & (VMX_BASIC_MASK | VMX_FAILED_ENTRY)) == VMX_HLT;
  if (flags->len == 0)
    return;

  name = description->name ? description->name
                           : g_strdup_printf ("0x%" PRIx64, reason & VMX_BASIC_MASK);
  description->name = g_strconcat (name, flags->str, NULL);
  description->alias = NULL;
  if (reason & VMX_FAILED_ENTRY)
    {
      label = description->label;
      description->label = g_strconcat ("failed entry", label ? ": " : NULL, label, NULL);
    }
}

static void
describe_svm_reason (const KvsNaming *naming, guint64 reason, KvsDescription *description)
{
  kvs_describe_code (get_reason_table (naming, 1), kvs_x86_svm_reasons, reason, description);
  description->is_idle = reason == SVM_HLT || reason == SVM_IDLE_HLT;
}

static void
describe_reason_without_isa (const KvsNaming *naming, guint64 reason, KvsDescription *description)
{
  const char *name = get_text_name (naming, reason);

  if (!name)
    {
      (find_isa (naming) == ISA_SVM ? describe_svm_reason : describe_vmx_reason) (naming, reason,
                                                                                  description);
      return;
    }
  if (kvs_code_parse (kvs_x86_early_vmx_reasons, name, &reason))
    {
      describe_vmx_reason (naming, reason, description);
      description->alias = kvs_code_get_name (kvs_x86_vmx_reasons, reason);
      g_free (description->name);
    }
  description->name = g_strdup (name);
}

static void
describe_call (const KvsCode *calls, guint64 number, const char *device,
               KvsDescription *description)
{
  kvs_describe_code (NULL, calls, number, description);
  description->device = device;
}

static void
describe (const KvsNaming *naming, KvsKey key, KvsDescription *description)
{
  switch ((guint) key.kind)
    {
    case REASON_VMX:
      describe_vmx_reason (naming, key.value, description);
      break;
    case REASON_SVM:
      describe_svm_reason (naming, key.value, description);
      break;
    case REASON_EITHER:
      describe_reason_without_isa (naming, key.value, description);
      break;
    case KVS_KEY_MMIO_READ:
    case KVS_KEY_MMIO_WRITE:
      kvs_x86_describe_address (key.value, description);
      break;
    case KVS_KEY_PORT_IN:
    case KVS_KEY_PORT_OUT:
      kvs_x86_describe_port (key.value, description);
      break;
    case KVS_KEY_MSR_READ:
    case KVS_KEY_MSR_WRITE:
      kvs_x86_describe_msr (key.value, description);
      break;
    case KVS_KEY_CPUID:
      kvs_x86_describe_cpuid (key.value, description);
      break;
    case KVS_KEY_HCALL:
      describe_call (hypercalls, key.value, "KVM hypercalls", description);
      break;
    case DETAIL_HYPERV_CALL:
      describe_call (hyperv_calls, key.value, "Hyper-V hypercalls", description);
      if (!description->name)
        description->name = g_strdup_printf ("HVCALL 0x%" PRIx64, key.value);
      break;
    case DETAIL_GHCB_REQUEST:
      describe_call (kvs_x86_svm_reasons, key.value, "SEV-ES requests", description);
      if (!description->name)
        description->name = g_strdup_printf ("GHCB 0x%" PRIx64, key.value);
      break;
    default:
      break;
    }
}

static const char *
get_vendor (const KvsNaming *naming)
{
  static const char *const vendors[] = { [ISA_VMX] = "Intel", [ISA_SVM] = "AMD" };

  return vendors[find_isa (naming)];
}

const KvsArch kvs_arch_x86 = {
  "x86",    "x86",      probes, G_N_ELEMENTS (probes), text_events, G_N_ELEMENTS (text_events),
  describe, get_vendor,
};
