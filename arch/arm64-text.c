/* How arm64's events read as text. */

#include "arch/arm64.h"

static gboolean
resolve_type (const char *name, guint64 values[2])
{
  return kvs_code_parse (kvs_arm64_exception_types, name, &values[0]);
}

const KvsTextEvent kvs_arm64_text_events[] = {
  /* Older kernels log every exit as a trap, and the oldest log no reason at all. */
  { .system = "kvm",
    .name = "kvm_exit",
    .patterns = { "{ret:n}: HSR_EC: {esr_ec:x} ({esr_ec:l}), PC: {vcpu_pc:x}",
                  "HSR_EC: {ret=2}{esr_ec:x}, PC: {vcpu_pc:x}", "PC: {ret=-1}{vcpu_pc:x}" },
    .resolve = resolve_type },
  { .system = "kvm", .name = "kvm_entry", .patterns = { "PC: {vcpu_pc:x}" } },
  { .system = "kvm",
    .name = "kvm_hvc_arm64",
    .patterns = { "HVC at {vcpu_pc:x} (r0: {r0:x}, imm: {imm:x})" } },
  { .system = "kvm", .name = "kvm_handle_sys_reg", .patterns = { "HSR {hsr:x}" } },
  { .system = "kvm",
    .name = "kvm_sys_access",
    .patterns = { "PC: {vcpu_pc:h} {}({Op0:d},{Op1:d},{CRn:d},{CRm:d},{Op2:d}) write{is_write=1}",
                  "PC: {vcpu_pc:h} {}({Op0:d},{Op1:d},{CRn:d},{CRm:d},{Op2:d}) "
                  "read{is_write=0}" } },
  /* libtraceevent 1.7 cannot print the letter, and then misprints the address too. */
  { .system = "kvm",
    .name = "kvm_wfx_arm64",
    .patterns = { "guest executed wfe{is_wfe=1} at: {vcpu_pc:x}",
                  "guest executed wfi{is_wfe=0} at: {vcpu_pc:x}", "guest executed wf>c< at:" } },
  { .system = "kvm",
    .name = "kvm_guest_fault",
    .patterns = { "ipa {ipa:x}, hsr {hsr:x}, hxfar {hxfar:x}, pc {vcpu_pc:x}",
                  "guest fault at PC {vcpu_pc:x} (hxfar {hxfar:x}, ipa {ipa:x}, hsr {hsr:x}" } },
  { .system = "kvm",
    .name = "kvm_mmio_nisv",
    .patterns = { "ipa {ipa:x}, esr {esr:x}, far {far:x}, pc {vcpu_pc:x}" } },
  { .system = "kvm", .name = "kvm_get_timer_map", .patterns = { "VCPU: {vcpu_id:d}," } },
  { .system = "kvm",
    .name = "kvm_nested_eret",
    .patterns = { "elr_el2: {elr_el2:x} spsr_el2: {spsr_el2:x} (M: {}) hcr_el2: {hcr_el2:h}" } },
  { .system = "kvm",
    .name = "kvm_inject_nested_exception",
    .patterns = { "{}: esr_el2 {esr_el2:x} elr_el2: {pc:x} "
                  "spsr_el2: {spsr_el2:x} (M: {}) hcr_el2: {hcr_el2:h}" } },
  { .system = "kvm",
    .name = "vgic_update_irq_pending",
    .patterns = { "VCPU: {vcpu_id:d}, IRQ {irq:d}, level: {level:d}" } },
  { 0 },
};
