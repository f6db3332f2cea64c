/* How x86's events read as text, from the kernel and from libtraceevent's kvm plugin. */

#include "arch/x86.h"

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

static gboolean
resolve_exception (const char *name, guint64 values[2])
{
  return kvs_code_parse (kvs_x86_exceptions, name, &values[0]);
}

#define HANDLER_EVENTS(handler)                                                                    \
  { .system = "irq_vectors", .name = handler "_entry", .patterns = { "vector={vector:d}" } },      \
  {                                                                                                \
    .system = "irq_vectors", .name = handler "_exit", .patterns = { "vector={vector:d}" }          \
  }

#define ACCEPT "apicid {apicid:h} vec {vec:d} ({dm:n}|"

const KvsTextEvent kvs_x86_text_events[] = {
  /* The last four patterns are for lines whose address was cut off. They set it to KVS_ABSENT,
   * because a raw dump without it is arm64's. */
  { .system = "kvm",
    .name = "kvm_exit",
    .patterns = { "vcpu {vcpu_id:d} reason {exit_reason:n} rip {guest_rip:x} "
                  "info1 {info1:x} info2 {info2:x}{?} "
                  "intr_info {intr_info:x} error_code {error_code:x}{?} requests {requests:x}",
                  "vcpu {vcpu_id:d} reason {exit_reason:n} rip {guest_rip:x}{?} "
                  "info {info1:x} {info2:x}",
                  "reason UNKNOWN ({exit_reason:d}) rip {guest_rip:x}{?}{} "
                  "info {info1:x} {info2:x}",
                  "reason {exit_reason:n} rip {guest_rip:x}{?}{} info {info1:x} {info2:x}",
                  "{}reason {exit_reason:n} rip{guest_rip=-1}",
                  "vcpu {vcpu_id:d} reason {exit_reason:n}{$}{guest_rip=-1}",
                  "reason UNKNOWN ({exit_reason:d}){$}{guest_rip=-1}",
                  "reason {exit_reason:n}{$}{guest_rip=-1}" },
    .resolve = resolve_reason,
    .implied_field = "isa" },
  { .system = "kvm", .name = "kvm_entry", .patterns = { "vcpu {vcpu_id:d}{?}{}rip {rip:x}" } },
  { .system = "kvm", .name = "kvm_fast_mmio", .patterns = { "fast mmio at gpa {gpa:x}" } },
  { .system = "kvm",
    .name = "kvm_pio",
    .patterns = { "pio_write{rw=1} at {port:x} size {size:d} count {count:d}{?} val {val:x}",
                  "pio_read{rw=0} at {port:x} size {size:d} count {count:d}{?} val {val:x}" } },
  { .system = "kvm",
    .name = "kvm_msr",
    .patterns = { "msr_write{write=1} {ecx:h} = {data:x}{exception=0}{?} (#GP){exception=1}",
                  "msr_read{write=0} {ecx:h} = {data:x}{exception=0}{?} (#GP){exception=1}" } },
  { .system = "kvm",
    .name = "kvm_hypercall",
    .patterns = { "nr {nr:x} a0 {a0:x} a1 {a1:x} a2 {a2:x} a3 {a3:x}" } },
  { .system = "kvm",
    .name = "kvm_cpuid",
    .patterns = { "func {function:h} idx {index:h} rax {rax:h} rbx {rbx:h} rcx {rcx:h} rdx {rdx:h}",
                  "func {function:h} rax {rax:h} rbx {rbx:h} rcx {rcx:h} rdx {rdx:h}" } },
  { .system = "kvm", .name = "kvm_hv_hypercall", .patterns = { "code {code:x}" } },
  { .system = "kvm",
    .name = "kvm_vmgexit_enter",
    .patterns = { "vcpu {vcpu_id:d}, exit_reason {exit_reason:h}, "
                  "exit_info1 {info1:x}, exit_info2 {info2:x}" } },
  { .system = "kvm",
    .name = "kvm_page_fault",
    .patterns = { "vcpu {vcpu_id:d} rip {guest_rip:x} "
                  "address {fault_address:x} error_code {error_code:x}",
                  "address {fault_address:h} error_code {error_code:h}" } },
  { .system = "kvm", .name = "kvm_fpu", .patterns = { "load{load=1}", "unload{load=0}" } },
  { .system = "kvm",
    .name = "kvm_inj_exception",
    .patterns = { "#{exception:n} ({error_code:x}){?} [reinjected]{reinjected=1}",
                  "#{exception:n}{?} [reinjected]{reinjected=1}",
                  "0x{exception:h} ({error_code:x}){?} [reinjected]{reinjected=1}",
                  "0x{exception:h}{?} [reinjected]{reinjected=1}" },
    .resolve = resolve_exception },
  { .system = "kvm",
    .name = "kvm_emulate_insn",
    .patterns = { "{csbase:h}:{rip:h}:{} failed{failed=1}", "{csbase:h}:{rip:h}:{} FAIL{failed=1}",
                  "{csbase:h}:{rip:h}:{failed=0}" } },
  { .system = "kvm",
    .name = "kvm_apic_accept_irq",
    .patterns = { ACCEPT },
    .resolve = kvs_x86_resolve_delivery_mode },
  { .system = "kvm",
    .name = "kvm_apicv_accept_irq",
    .patterns = { ACCEPT },
    .resolve = kvs_x86_resolve_delivery_mode },
  { .system = "kvm",
    .name = "kvm_inj_virq",
    .patterns = { "IRQ {vector:x}{soft=0}{?} [reinjected]{reinjected=1}",
                  "Soft/INTn {vector:x}{soft=1}{?} [reinjected]{reinjected=1}",
                  "irq {vector:d}" } },
  { .system = "kvm", .name = "kvm_apic_ipi", .patterns = { "dst {dest_id:h} vec {icr_low:d}" } },
  { .system = "kvm", .name = "kvm_msi_set_irq", .patterns = { "dst {dst:h} vec {data:d}" } },
  { .system = "kvm",
    .name = "kvm_ioapic_set_irq",
    .patterns = { "pin {pin:d} dst {dst:h} vec {e:d}", "pin {pin:d} dst {dst:h} vec={e:d}" } },
  { .system = "kvm",
    .name = "kvm_wait_lapic_expire",
    .patterns = { "vcpu {vcpu_id:d}: delta {delta:d}" } },
  KVS_X86_FOR_EACH_HANDLER (HANDLER_EVENTS),
  { 0 },
};
