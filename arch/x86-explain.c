/* Puts the fields of x86's exits, and of the events within them, into words. */

#include "arch/x86.h"

/* The exceptions that push an error code: #DF, #TS, #NP, #SS, #GP, #PF, #AC, #CP, #VC and #SX. */
#define VECTORS_WITH_ERROR_CODE 0x60227d00U
#define N_EXCEPTION_VECTORS 32

/* The types of an event that both vendors number alike. */
enum
{
  EVENT_EXTERNAL = 0,
  EVENT_NMI = 2,
  EVENT_SOFTWARE = 4,
};

enum
{
  CR_MOVE_TO,
  CR_MOVE_FROM,
  CR_CLTS,
  CR_LMSW,
};

static const char *
get_general_register (guint64 number)
{
  static const char *const names[] = { "RAX", "RCX", "RDX", "RBX", "RSP", "RBP", "RSI", "RDI",
                                       "R8",  "R9",  "R10", "R11", "R12", "R13", "R14", "R15" };

  return names[number % G_N_ELEMENTS (names)];
}

static void
explain_exception (KvsExplanation *self, const char *title, guint64 vector)
{
  kvs_explain_named (self, title, (KvsKey){ .value = vector, .kind = DETAIL_EXCEPTION });
}

static gboolean
has_error_code (guint64 vector)
{
  return vector < N_EXCEPTION_VECTORS && kvs_get_bit (VECTORS_WITH_ERROR_CODE, vector);
}

/* @event is an interrupt or an exception that was on its way into the guest when it exited. */
static void
explain_interrupted_delivery (KvsExplanation *self, guint64 event)
{
  const char *title = _ ("While delivering");
  const guint vector = kvs_get_bits (event, 7, 0);

  if (event == KVS_ABSENT || !(event & EVENT_VALID))
    return;
  switch (kvs_get_bits (event, 10, 8))
    {
    case EVENT_EXTERNAL:
      kvs_explain_printf (self, title, _ ("vector 0x%x, external"), vector);
      break;
    case EVENT_SOFTWARE:
      kvs_explain_printf (self, title, _ ("vector 0x%x, software"), vector);
      break;
    case EVENT_NMI:
      explain_exception (self, title, VECTOR_NMI);
      break;
    default:
      explain_exception (self, title, vector);
      break;
    }
}

static void
explain_operand (KvsExplanation *self, KvsKey operand)
{
  const guint64 value = operand.value;

  switch ((guint) operand.kind)
    {
    case KVS_KEY_MMIO_READ:
    case KVS_KEY_MMIO_WRITE:
      kvs_explain_direction (self, operand.kind == KVS_KEY_MMIO_WRITE);
      kvs_explain_labelled (self, _ ("Register"), operand, value - APIC_BASE);
      break;
    case KVS_KEY_PORT_IN:
    case KVS_KEY_PORT_OUT:
      kvs_explain_direction (self, operand.kind == KVS_KEY_PORT_OUT);
      kvs_explain_labelled (self, _ ("Port"), operand, value);
      break;
    case KVS_KEY_MSR_READ:
    case KVS_KEY_MSR_WRITE:
      kvs_explain_direction (self, operand.kind == KVS_KEY_MSR_WRITE);
      kvs_explain_labelled (self, _ ("Register"), operand, value);
      break;
    case DETAIL_CONTROL_REGISTER:
    case DETAIL_DEBUG_REGISTER:
      kvs_explain_direction (self, kvs_get_bit (value, 0));
      kvs_explain_printf (self, _ ("Register"), "%s%" PRIu64,
                          operand.kind == DETAIL_CONTROL_REGISTER ? "CR" : "DR", value >> 1);
      break;
    case DETAIL_HOST_VECTOR:
      kvs_explain_printf (self, _ ("Interrupt"), _ ("vector 0x%x, external"), (guint) value);
      break;
    case DETAIL_GUEST_VECTOR:
      kvs_explain_printf (self, _ ("Interrupt"), _ ("vector 0x%x, ended by the guest"),
                          (guint) value);
      break;
    case DETAIL_EXCEPTION:
      explain_exception (self, _ ("Exception"), value);
      break;
    default:
      break;
    }
}

static void
explain_string_io (KvsExplanation *self, gboolean is_string, gboolean is_repeated)
{
  if (is_string)
    kvs_explain_text (self, _ ("Instruction"),
                      is_repeated ? _ ("string I/O, repeated") : _ ("string I/O"));
}

static void
explain_fault_code (KvsExplanation *self, guint64 code)
{
  const char *title = _ ("Cause");

  if (code == KVS_ABSENT)
    return;
  kvs_explain_access (self, kvs_x86_get_fault_access (code));
  if (code & FAULT_RESERVED_BIT)
    kvs_explain_text (self, title, _ ("the page is marked as MMIO"));
  else if (code & FAULT_PRESENT)
    kvs_explain_text (self, title, _ ("the page does not allow this access"));
  else
    kvs_explain_text (self, title, _ ("the page is not mapped"));
}

static void
explain_page_walk (KvsExplanation *self, gboolean is_page_walk)
{
  if (is_page_walk)
    kvs_explain_text (self, _ ("Target"), _ ("the guest's own page tables"));
}

static void
explain_nested_fault_code (KvsExplanation *self, guint64 code)
{
  if (code == KVS_ABSENT)
    return;
  explain_fault_code (self, code);
  explain_page_walk (self, kvs_get_bit (code, 33));
}

static void
explain_ept_violation (KvsExplanation *self, guint64 qualification)
{
  const gboolean is_mapped = kvs_get_bits (qualification, 5, 3) != 0;

  if (qualification == KVS_ABSENT || kvs_get_bits (qualification, 2, 0) == 0)
    return;
  kvs_explain_access (self, kvs_x86_get_ept_access (qualification));
  kvs_explain_text (self, _ ("Cause"),
                    is_mapped ? _ ("the page does not allow this access")
                              : _ ("the page is not mapped"));
  explain_page_walk (self, kvs_get_bit (qualification, 7) && !kvs_get_bit (qualification, 8));
}

static void
explain_cr_instruction (KvsExplanation *self, guint64 qualification)
{
  switch (kvs_get_bits (qualification, 5, 4))
    {
    case CR_CLTS:
      kvs_explain_text (self, _ ("Instruction"), "CLTS");
      break;
    case CR_LMSW:
      kvs_explain_text (self, _ ("Instruction"), "LMSW");
      kvs_explain_hex (self, _ ("Value"), kvs_get_bits (qualification, 31, 16));
      break;
    default:
      kvs_explain_text (self, _ ("Guest register"),
                        get_general_register (kvs_get_bits (qualification, 11, 8)));
      break;
    }
}

static void
explain_failed_vmx_entry (KvsExplanation *self, const KvsX86Exit *exit)
{
  static const char *const causes[] = {
    [2] = N_ ("the page directory pointers could not be loaded"),
    [3] = N_ ("an NMI was injected while interrupts were blocked by STI"),
    [4] = N_ ("the VMCS link pointer is invalid"),
  };
  const guint64 reason = exit->reason & VMX_BASIC_MASK;

  if (reason == VMX_INVALID_STATE && exit->info1 < G_N_ELEMENTS (causes) && causes[exit->info1])
    kvs_explain_text (self, _ ("Cause"), _ (causes[exit->info1]));
  else if (reason == VMX_MSR_LOAD_FAIL && exit->info1 <= G_MAXUINT)
    kvs_explain_printf (self, _ ("Cause"), _ ("entry %u of the list of MSRs to load"),
                        (guint) exit->info1);
}

static void
explain_vmx_exit (KvsExplanation *self, const KvsX86Exit *exit, KvsKey operand, guint64 error_code)
{
  const guint64 qualification = exit->info1;

  if (exit->reason & VMX_FAILED_ENTRY)
    {
      explain_failed_vmx_entry (self, exit);
      return;
    }
  switch ((guint) operand.kind)
    {
    case DETAIL_EXCEPTION:
      if (has_error_code (operand.value))
        kvs_explain_hex (self, _ ("Error code"), error_code);
      if (operand.value == VECTOR_PAGE_FAULT)
        {
          explain_fault_code (self, error_code);
          kvs_explain_hex (self, _ ("Guest virtual address"), qualification);
        }
      break;
    case KVS_KEY_PORT_IN:
    case KVS_KEY_PORT_OUT:
      kvs_explain_size (self, kvs_get_bits (qualification, 2, 0) + 1);
      explain_string_io (self, kvs_get_bit (qualification, 4), kvs_get_bit (qualification, 5));
      break;
    case DETAIL_CONTROL_REGISTER:
      explain_cr_instruction (self, qualification);
      break;
    case DETAIL_DEBUG_REGISTER:
      kvs_explain_text (self, _ ("Guest register"),
                        get_general_register (kvs_get_bits (qualification, 11, 8)));
      break;
    case KVS_DETAIL_FAULT:
      explain_ept_violation (self, qualification);
      break;
    default:
      if ((exit->reason & VMX_BASIC_MASK) == VMX_INVLPG)
        kvs_explain_hex (self, _ ("Guest virtual address"), qualification);
      break;
    }
  /* Without intr_info, info2 may be the exit's own event, which has been explained. */
  if (exit->intr_info != KVS_ABSENT || !kvs_x86_get_vmx_exit_event (exit))
    explain_interrupted_delivery (self, exit->info2);
}

static void
explain_incomplete_ipi (KvsExplanation *self, const KvsX86Exit *exit)
{
  static const char *const causes[] = {
    N_ ("AVIC does not deliver this type of interrupt"),
    N_ ("the target is not running"),
    N_ ("the target is invalid"),
    N_ ("the target's APIC page is invalid"),
    N_ ("the vector is invalid"),
  };
  const guint64 cause = kvs_get_bits (exit->info2, 63, 32);

  kvs_explain_hex (self, _ ("Value"), exit->info1);
  if (cause < G_N_ELEMENTS (causes))
    kvs_explain_text (self, _ ("Cause"), _ (causes[cause]));
}

static void
explain_svm_info (KvsExplanation *self, const KvsX86Exit *exit, KvsKey operand)
{
  const guint64 info = exit->info1;

  switch (exit->reason)
    {
    case SVM_IO:
      /* One bit each stands for 1, 2 and 4 bytes. */
      kvs_explain_size (self, kvs_get_bits (info, 6, 4));
      explain_string_io (self, kvs_get_bit (info, 2), kvs_get_bit (info, 3));
      break;
    case SVM_MSR:
      kvs_explain_direction (self, kvs_get_bit (info, 0));
      break;
    case SVM_NPF:
      explain_nested_fault_code (self, info);
      kvs_explain_hex (self, _ ("Guest physical address"), exit->info2);
      break;
    case SVM_FIRST_EXCEPTION + VECTOR_PAGE_FAULT:
      kvs_explain_hex (self, _ ("Error code"), info);
      explain_fault_code (self, info);
      kvs_explain_hex (self, _ ("Guest virtual address"), exit->info2);
      break;
    case SVM_AVIC_INCOMPLETE_IPI:
      explain_incomplete_ipi (self, exit);
      break;
    default:
      if (operand.kind == DETAIL_EXCEPTION && has_error_code (operand.value))
        kvs_explain_hex (self, _ ("Error code"), info);
      /* The top bit says that the CPU decoded a MOV. */
      else if (exit->reason < SVM_READ_DR0 && kvs_get_bit (info, 63))
        kvs_explain_text (self, _ ("Guest register"),
                          get_general_register (kvs_get_bits (info, 3, 0)));
      break;
    }
}

static void
explain_exit (KvsExplanation *self, const KvsRawEvent *event)
{
  const KvsX86Exit exit = {
    .reason = kvs_raw_event_get (event, "exit_reason"),
    .isa = kvs_raw_event_get (event, "isa"),
    .rip = kvs_raw_event_get (event, "guest_rip"),
    .info1 = kvs_raw_event_get (event, "info1"),
    .info2 = kvs_raw_event_get (event, "info2"),
    .intr_info = kvs_raw_event_get (event, "intr_info"),
  };
  KvsKey operand = { .kind = KVS_KEY_NONE };

  if (kvs_x86_find_operand (&exit, &operand) == KVS_ROLE_OPERAND)
    explain_operand (self, operand);
  if (exit.isa == ISA_VMX)
    {
      self->reason = (KvsKey){ .value = exit.reason & VMX_BASIC_MASK, .kind = REASON_VMX };
      explain_vmx_exit (self, &exit, operand, kvs_raw_event_get (event, "error_code"));
    }
  else if (exit.isa == ISA_SVM)
    {
      self->reason = (KvsKey){ .value = exit.reason, .kind = REASON_SVM };
      if (exit.info1 != KVS_ABSENT)
        explain_svm_info (self, &exit, operand);
      explain_interrupted_delivery (self, exit.intr_info);
    }
}

static gboolean
has_reason (const KvsExplanation *self, KvsKeyKind kind, guint64 reason)
{
  return self->reason.kind == kind && self->reason.value == reason;
}

/* Only the exit's reason tells what kind of address and of code this event holds. */
static void
explain_page_fault (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 address = kvs_raw_event_get (event, "fault_address");
  const guint64 code = kvs_raw_event_get (event, "error_code");

  if (has_reason (self, REASON_VMX, VMX_EPT_VIOLATION))
    {
      explain_ept_violation (self, code);
      kvs_explain_hex (self, _ ("Guest physical address"), address);
    }
  else if (has_reason (self, REASON_SVM, SVM_NPF))
    {
      explain_nested_fault_code (self, code);
      kvs_explain_hex (self, _ ("Guest physical address"), address);
    }
  else if (has_reason (self, REASON_VMX, VMX_EXCEPTION_NMI) ||
           has_reason (self, REASON_SVM, SVM_FIRST_EXCEPTION + VECTOR_PAGE_FAULT))
    {
      explain_fault_code (self, code);
      kvs_explain_hex (self, _ ("Guest virtual address"), address);
    }
  else
    kvs_explain_hex (self, _ ("Fault address"), address);
}

static void
explain_fast_mmio (KvsExplanation *self, const KvsRawEvent *event)
{
  kvs_explain_access (self, KVS_ACCESS_WRITE);
  kvs_explain_hex (self, _ ("Guest physical address"), kvs_raw_event_get (event, "gpa"));
}

static void
explain_port (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 port = kvs_raw_event_get (event, "port"),
                is_output = kvs_raw_event_get (event, "rw");

  if (port == KVS_ABSENT || is_output == KVS_ABSENT)
    return;
  explain_operand (
      self, (KvsKey){ .value = port, .kind = is_output ? KVS_KEY_PORT_OUT : KVS_KEY_PORT_IN });
  kvs_explain_size (self, kvs_raw_event_get (event, "size"));
  kvs_explain_hex (self, _ ("Value"), kvs_raw_event_get (event, "val"));
}

static void
explain_msr (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 msr = kvs_raw_event_get (event, "ecx"),
                is_write = kvs_raw_event_get (event, "write");

  if (msr == KVS_ABSENT || is_write == KVS_ABSENT)
    return;
  explain_operand (
      self, (KvsKey){ .value = msr, .kind = is_write ? KVS_KEY_MSR_WRITE : KVS_KEY_MSR_READ });
  /* A read that raised #GP has no value. */
  if (is_write || kvs_raw_event_get (event, "exception") != TRUE)
    kvs_explain_hex (self, _ ("Value"), kvs_raw_event_get (event, "data"));
}

static void
explain_injection (KvsExplanation *self, const KvsRawEvent *event)
{
  const guint64 vector = kvs_raw_event_get (event, "exception");

  if (vector == KVS_ABSENT || kvs_raw_event_get (event, "reinjected") == TRUE)
    return;
  explain_exception (self, _ ("Injected exception"), vector);
  if (has_error_code (vector))
    kvs_explain_hex (self, _ ("Injected error code"), kvs_raw_event_get (event, "error_code"));
}

const KvsExplainer kvs_x86_explainers[] = {
  { .event = "kvm_exit", .explain = explain_exit },
  { .event = "kvm_page_fault", .explain = explain_page_fault },
  { .event = "kvm_fast_mmio", .explain = explain_fast_mmio },
  { .event = "kvm_pio", .explain = explain_port },
  { .event = "kvm_msr", .explain = explain_msr },
  { .event = "kvm_inj_exception", .explain = explain_injection },
  { 0 },
};
