/* Names x86's reasons, details, endings and host interrupts. */

#include "arch/x86.h"

static const KvsCode hypercalls[] = {
  { .value = 1, .name = "KVM_HC_VAPIC_POLL_IRQ", .label = "poll for interrupts" },
  { .value = 2, .name = "KVM_HC_MMU_OP", .label = "paravirtual MMU operation" },
  { .value = 5, .name = "KVM_HC_KICK_CPU", .label = "wake a vCPU that waits for a spinlock" },
  { .value = 9, .name = "KVM_HC_CLOCK_PAIRING", .label = "read the host's clock and the TSC" },
  { .value = 10, .name = "KVM_HC_SEND_IPI", .label = "send an IPI to several vCPUs" },
  { .value = 11, .name = "KVM_HC_SCHED_YIELD", .label = "yield to a preempted vCPU" },
  { .value = 12, .name = "KVM_HC_MAP_GPA_RANGE", .label = "make memory private or shared" },
  { 0 },
};

static const KvsCode hyperv_calls[] = {
  { .value = 0x02, .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_SPACE", .label = "remote TLB flush" },
  { .value = 0x03,
    .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_LIST",
    .label = "remote TLB flush of some pages" },
  { .value = 0x08, .name = "HVCALL_NOTIFY_LONG_SPIN_WAIT", .label = "long wait for a spinlock" },
  { .value = 0x0b, .name = "HVCALL_SEND_IPI", .label = "send an IPI" },
  { .value = 0x13, .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_SPACE_EX", .label = "remote TLB flush" },
  { .value = 0x14,
    .name = "HVCALL_FLUSH_VIRTUAL_ADDRESS_LIST_EX",
    .label = "remote TLB flush of some pages" },
  { .value = 0x15, .name = "HVCALL_SEND_IPI_EX", .label = "send an IPI" },
  { .value = 0x5c, .name = "HVCALL_POST_MESSAGE", .label = "VMBus message" },
  { .value = 0x5d, .name = "HVCALL_SIGNAL_EVENT", .label = "VMBus doorbell" },
  { 0 },
};

/* Where Linux puts its own interrupts, under the names of their events. */
static const KvsCode host_vectors[] = {
  { .value = 0xec, .name = "local_timer", .label = "host timer" },
  { .value = 0xf0, .name = "posted_nested", .label = "posted interrupt for a nested guest" },
  { .value = 0xf1, .name = "posted_wakeup", .label = "posted interrupt for a sleeping vCPU" },
  { .value = 0xf2, .name = "posted", .label = "posted interrupt for another vCPU" },
  { .value = 0xf4, .name = "deferred_error_apic", .label = "host's deferred machine check" },
  { .value = 0xf6, .name = "irq_work", .label = "host's deferred work" },
  { .value = 0xf7, .name = "x86_platform_ipi", .label = "host's platform IPI" },
  { .value = 0xf9, .name = "threshold_apic", .label = "host's corrected machine check" },
  { .value = 0xfa, .name = "thermal_apic", .label = "host's thermal interrupt" },
  { .value = 0xfb, .name = "call_function_single", .label = "host's function call IPI" },
  { .value = 0xfc, .name = "call_function", .label = "host's function call IPI to several CPUs" },
  { .value = 0xfd, .name = "reschedule", .label = "host's reschedule IPI, or a kick" },
  { .value = 0xfe, .name = "error_apic", .label = "host's APIC error" },
  { .value = 0xff, .name = "spurious_apic", .label = "host's spurious interrupt" },
  { 0 },
};

#define VECTOR_TIMER 0xec
/* Before Linux 4.17, the timer had one of the vectors up to this one. */
#define VECTOR_EARLY_TIMER 0xef
#define VECTOR_SPURIOUS 0xff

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

/* These exits finish one instruction that cannot jump. The other reasons are left out on purpose:
 * a port can raise an SMI, a fault can have KVM emulate a jump, and a halt, a spin or a host
 * interrupt is where INIT, an SMI or a reset finds a vCPU. */
static gboolean
vmx_resumes_in_place (guint64 reason)
{
  switch (reason)
    {
    case VMX_CPUID:
    case VMX_INVLPG:
    case VMX_RDPMC:
    case VMX_RDTSC:
    case VMX_VMCALL:
    case VMX_DR_ACCESS:
    case VMX_MSR_READ:
    case VMX_MSR_WRITE:
    case VMX_EOI_INDUCED:
    case VMX_RDTSCP:
    case VMX_WBINVD:
    case VMX_XSETBV:
    case VMX_APIC_WRITE:
    case VMX_INVPCID:
    case VMX_MSR_READ_IMM:
    case VMX_MSR_WRITE_IMM:
      return TRUE;
    default:
      return FALSE;
    }
}

static gboolean
svm_resumes_in_place (guint64 reason)
{
  switch (reason)
    {
    case SVM_RDTSC:
    case SVM_RDPMC:
    case SVM_CPUID:
    case SVM_INVLPG:
    case SVM_MSR:
    case SVM_VMMCALL:
    case SVM_RDTSCP:
    case SVM_WBINVD:
    case SVM_XSETBV:
    case SVM_INVPCID:
    case SVM_AVIC_INCOMPLETE_IPI:
      return TRUE;
    default:
      return reason >= SVM_READ_DR0 && reason < SVM_FIRST_EXCEPTION;
    }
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
  description->resumes_in_place = vmx_resumes_in_place (reason);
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
  description->resumes_in_place = svm_resumes_in_place (reason);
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
describe_exception (const char *prefix, guint64 vector, KvsDescription *description)
{
  const KvsCode *exception = kvs_code_find (kvs_x86_exceptions, vector);

  description->name = exception ? g_strconcat (prefix, exception->name, NULL)
                                : g_strdup_printf ("%sexception 0x%" PRIx64, prefix, vector);
  description->label = g_strdup (exception ? exception->label : NULL);
}

static void
describe_register (const char *prefix, const char *device, guint64 value,
                   KvsDescription *description)
{
  const char *access = value & 1 ? "write" : "read";

  description->name = g_strdup_printf ("%s%" PRIu64 " %s", prefix, value >> 1, access);
  description->device = device;
}

/* The vector of the interrupt that caused an exit. Most that have no name are devices'. */
static void
describe_exit_vector (guint64 vector, KvsDescription *description)
{
  const KvsCode *known = kvs_code_find (host_vectors, vector);

  kvs_describe_as_number ("vector ", vector, description);
  description->label = g_strdup (known ? known->label : "host interrupt");
  description->alias = known ? known->name : NULL;
  description->device = "host interrupts";
}

/* The vector of an irq_vectors event. Only spurious_apic logs vectors that are not its own. */
static void
describe_handler (guint64 vector, KvsDescription *description)
{
  if (vector >= VECTOR_TIMER && vector <= VECTOR_EARLY_TIMER)
    vector = VECTOR_TIMER;
  else if (!kvs_code_find (host_vectors, vector))
    vector = VECTOR_SPURIOUS;
  kvs_describe_code (NULL, host_vectors, vector, description);
}

void
kvs_x86_describe (const KvsNaming *naming, KvsKey key, KvsDescription *description)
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
      kvs_describe_as_number ("HVCALL ", key.value, description);
      break;
    case DETAIL_GHCB_REQUEST:
      describe_call (kvs_x86_svm_reasons, key.value, "SEV-ES requests", description);
      kvs_describe_as_number ("GHCB ", key.value, description);
      break;
    case DETAIL_HOST_VECTOR:
      describe_exit_vector (key.value, description);
      break;
    case DETAIL_GUEST_VECTOR:
      kvs_describe_as_number ("vector ", key.value, description);
      description->label = g_strdup ("guest interrupt");
      description->device = "local APIC";
      break;
    case DETAIL_EXCEPTION:
      describe_exception ("", key.value, description);
      description->device = "exceptions";
      break;
    case DETAIL_CONTROL_REGISTER:
      describe_register ("CR", "control registers", key.value, description);
      break;
    case DETAIL_DEBUG_REGISTER:
      describe_register ("DR", "debug registers", key.value, description);
      break;
    case KVS_KEY_HOST_VECTOR:
      describe_handler (key.value, description);
      break;
    case KVS_KEY_INTERRUPT:
    case KVS_KEY_IRQ_LINE:
      kvs_x86_describe_interrupt (key, description);
      break;
    case KVS_KEY_ENDING:
      if (kvs_ending_from_value (key.value) == KVS_ENDING_INJECTED_EXCEPTION)
        describe_exception ("injected ", kvs_ending_get_code (key.value), description);
      else
        kvs_describe_common (key, description);
      break;
    default:
      kvs_describe_common (key, description);
      break;
    }
}

KvsKey
kvs_x86_unify_reason (const KvsNaming *naming, KvsKey reason)
{
  if (reason.kind == REASON_EITHER && !get_text_name (naming, reason.value))
    reason.kind = find_isa (naming) == ISA_SVM ? REASON_SVM : REASON_VMX;
  return reason;
}

const char *
kvs_x86_get_vendor (const KvsNaming *naming)
{
  static const char *const vendors[] = { [ISA_VMX] = "Intel", [ISA_SVM] = "AMD" };

  return vendors[find_isa (naming)];
}
