/* Finds an exit's operand in the exit's own fields. */

#include "arch/x86.h"

#define APIC_ICR 0x300

static KvsRole
set_apic_register (KvsKey *key, guint64 offset, gboolean is_write)
{
  return kvs_set_operand (key, is_write ? KVS_KEY_MMIO_WRITE : KVS_KEY_MMIO_READ,
                          APIC_BASE + offset % APIC_SIZE);
}

static KvsRole
set_port (KvsKey *key, guint64 info1, gboolean is_input)
{
  return kvs_set_operand (key, is_input ? KVS_KEY_PORT_IN : KVS_KEY_PORT_OUT,
                          kvs_get_bits (info1, 31, 16));
}

static KvsRole
set_register (KvsKey *key, KvsKeyKind kind, guint64 number, gboolean is_write)
{
  return kvs_set_operand (key, kind, number << 1 | (is_write ? 1 : 0));
}

KvsAccess
kvs_x86_get_ept_access (guint64 qualification)
{
  if (kvs_get_bit (qualification, 2))
    return KVS_ACCESS_EXECUTE;
  return kvs_get_bit (qualification, 1) ? KVS_ACCESS_WRITE : KVS_ACCESS_READ;
}

KvsAccess
kvs_x86_get_fault_access (guint64 error_code)
{
  if (error_code & FAULT_FETCH)
    return KVS_ACCESS_EXECUTE;
  return error_code & FAULT_WRITE ? KVS_ACCESS_WRITE : KVS_ACCESS_READ;
}

guint32
kvs_x86_get_vmx_exit_event (const KvsX86Exit *exit)
{
  /* Kernels that have no intr_info log it as info2. */
  const guint64 event = exit->intr_info != KVS_ABSENT ? exit->intr_info : exit->info2;
  const guint64 reason = exit->reason & VMX_BASIC_MASK;
  const gboolean is_external = kvs_get_bits (event, 10, 8) == 0;

  if (event == KVS_ABSENT || !(event & EVENT_VALID))
    return 0;
  return reason == (is_external ? VMX_EXTERNAL_INTERRUPT : VMX_EXCEPTION_NMI) ? event : 0;
}

static KvsRole
find_vmx_event_operand (const KvsX86Exit *exit, KvsKeyKind kind, KvsKey *key)
{
  const guint32 event = kvs_x86_get_vmx_exit_event (exit);

  return event ? kvs_set_operand (key, kind, kvs_get_bits (event, 7, 0)) : KVS_ROLE_NONE;
}

static KvsRole
find_vmx_operand (const KvsX86Exit *exit, KvsKey *key)
{
  const guint64 qualification = exit->info1;

  if (qualification == KVS_ABSENT || exit->reason & VMX_FAILED_ENTRY)
    return KVS_ROLE_NONE;
  switch (exit->reason & VMX_BASIC_MASK)
    {
    case VMX_EXCEPTION_NMI:
      return find_vmx_event_operand (exit, DETAIL_EXCEPTION, key);
    case VMX_EXTERNAL_INTERRUPT:
      return find_vmx_event_operand (exit, DETAIL_HOST_VECTOR, key);
    case VMX_CR_ACCESS:
      /* Of MOV to, MOV from, CLTS and LMSW, only the second reads. */
      return set_register (key, DETAIL_CONTROL_REGISTER, kvs_get_bits (qualification, 3, 0),
                           kvs_get_bits (qualification, 5, 4) != 1);
    case VMX_DR_ACCESS:
      return set_register (key, DETAIL_DEBUG_REGISTER, kvs_get_bits (qualification, 2, 0),
                           !kvs_get_bit (qualification, 4));
    case VMX_IO:
      /* A TDX guest, whose address is hidden, asks for I/O by a call. Its info1 holds no port. */
      if (exit->rip == 0)
        return KVS_ROLE_NONE;
      return set_port (key, qualification, kvs_get_bit (qualification, 3));
    case VMX_APIC_ACCESS:
      /* The types above 0, a read, and 1, a write, are no access to a register. */
      if (kvs_get_bits (qualification, 15, 12) > 1)
        return KVS_ROLE_NONE;
      return set_apic_register (key, qualification, kvs_get_bit (qualification, 12));
    case VMX_APIC_WRITE:
      return set_apic_register (key, qualification, TRUE);
    case VMX_EOI_INDUCED:
      return kvs_set_operand (key, DETAIL_GUEST_VECTOR, kvs_get_bits (qualification, 7, 0));
    case VMX_EPT_VIOLATION:
      if (kvs_get_bits (qualification, 2, 0) == 0)
        return KVS_ROLE_NONE;
      return kvs_set_operand (key, KVS_DETAIL_FAULT, kvs_x86_get_ept_access (qualification));
    case VMX_MSR_READ_IMM:
      return kvs_set_operand (key, KVS_KEY_MSR_READ, (guint32) qualification);
    case VMX_MSR_WRITE_IMM:
      return kvs_set_operand (key, KVS_KEY_MSR_WRITE, (guint32) qualification);
    default:
      return KVS_ROLE_NONE;
    }
}

/* SVM has a reason of its own for each register and exception. */
static KvsRole
find_operand_in_svm_reason (guint64 reason, KvsKey *key)
{
  const guint64 number = reason % 16;

  if (reason < SVM_READ_DR0)
    return set_register (key, DETAIL_CONTROL_REGISTER, number, reason >= SVM_WRITE_CR0);
  if (reason < SVM_FIRST_EXCEPTION)
    return set_register (key, DETAIL_DEBUG_REGISTER, number, reason >= SVM_WRITE_DR0);
  if (reason < SVM_INTERRUPT)
    return kvs_set_operand (key, DETAIL_EXCEPTION, reason - SVM_FIRST_EXCEPTION);
  if (reason == SVM_CR0_SELECTIVE_WRITE)
    return set_register (key, DETAIL_CONTROL_REGISTER, 0, TRUE);
  if (reason - number == SVM_WRITE_CR0_TRAP)
    return set_register (key, DETAIL_CONTROL_REGISTER, number, TRUE);
  return KVS_ROLE_NONE;
}

static KvsRole
find_svm_operand (const KvsX86Exit *exit, KvsKey *key)
{
  const guint64 info = exit->info1;

  if (info == KVS_ABSENT)
    return find_operand_in_svm_reason (exit->reason, key);
  switch (exit->reason)
    {
    case SVM_IO:
      return set_port (key, info, kvs_get_bit (info, 0));
    case SVM_NPF:
      if (info & FAULT_RESERVED_BIT)
        return KVS_ROLE_NONE;
      return kvs_set_operand (key, KVS_DETAIL_FAULT, kvs_x86_get_fault_access (info));
    case SVM_AVIC_INCOMPLETE_IPI:
      return set_apic_register (key, APIC_ICR, TRUE);
    case SVM_AVIC_UNACCELERATED_ACCESS:
      return set_apic_register (key, kvs_get_bits (info, 11, 4) << 4, kvs_get_bit (info, 32));
    default:
      return find_operand_in_svm_reason (exit->reason, key);
    }
}

KvsRole
kvs_x86_find_operand (const KvsX86Exit *exit, KvsKey *key)
{
  if (exit->isa == ISA_VMX)
    return find_vmx_operand (exit, key);
  return exit->isa == ISA_SVM ? find_svm_operand (exit, key) : KVS_ROLE_NONE;
}
