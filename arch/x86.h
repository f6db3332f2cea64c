#pragma once

#include "arch/explanation.h"

/* What the files of the x86 descriptor share. Codes and bits are those of Intel's SDM, volume 3,
 * and AMD's APM, volume 2. */

#define REASON_VMX KVS_KEY_REASON
#define REASON_SVM (KVS_KEY_REASON + 1)
/* The oldest layout, and a bare number in text, do not say whose code it is. */
#define REASON_EITHER (KVS_KEY_REASON + 2)

#define DETAIL_HYPERV_CALL KVS_FIRST_OWN_DETAIL
#define DETAIL_GHCB_REQUEST (KVS_FIRST_OWN_DETAIL + 1)
#define DETAIL_HOST_VECTOR (KVS_FIRST_OWN_DETAIL + 2)
#define DETAIL_GUEST_VECTOR (KVS_FIRST_OWN_DETAIL + 3)
#define DETAIL_EXCEPTION (KVS_FIRST_OWN_DETAIL + 4)
/* The value of these two is the register's number, doubled, plus 1 for a write. */
#define DETAIL_CONTROL_REGISTER (KVS_FIRST_OWN_DETAIL + 5)
#define DETAIL_DEBUG_REGISTER (KVS_FIRST_OWN_DETAIL + 6)

#define ISA_VMX 1
#define ISA_SVM 2

#define APIC_BASE 0xfee00000
#define APIC_SIZE 0x1000
#define VECTOR_NMI 2
#define VECTOR_PAGE_FAULT 14

#define VMX_BASIC_MASK 0xffffU
#define VMX_FAILED_ENTRY 0x80000000U
#define SVM_INVALID_STATE 0xffffffffU

enum
{
  VMX_EXCEPTION_NMI = 0,
  VMX_EXTERNAL_INTERRUPT = 1,
  VMX_TRIPLE_FAULT = 2,
  VMX_CPUID = 10,
  VMX_HLT = 12,
  VMX_INVLPG = 14,
  VMX_RDPMC = 15,
  VMX_RDTSC = 16,
  VMX_VMCALL = 18,
  VMX_CR_ACCESS = 28,
  VMX_DR_ACCESS = 29,
  VMX_IO = 30,
  VMX_MSR_READ = 31,
  VMX_MSR_WRITE = 32,
  VMX_INVALID_STATE = 33,
  VMX_MSR_LOAD_FAIL = 34,
  VMX_MCE_DURING_ENTRY = 41,
  VMX_APIC_ACCESS = 44,
  VMX_EOI_INDUCED = 45,
  VMX_EPT_VIOLATION = 48,
  VMX_RDTSCP = 51,
  VMX_WBINVD = 54,
  VMX_XSETBV = 55,
  VMX_APIC_WRITE = 56,
  VMX_INVPCID = 58,
  VMX_MSR_READ_IMM = 84,
  VMX_MSR_WRITE_IMM = 85,
};

enum
{
  SVM_READ_CR0 = 0x00,
  SVM_WRITE_CR0 = 0x10,
  SVM_READ_DR0 = 0x20,
  SVM_WRITE_DR0 = 0x30,
  SVM_FIRST_EXCEPTION = 0x40,
  SVM_INTERRUPT = 0x60,
  SVM_CR0_SELECTIVE_WRITE = 0x65,
  SVM_RDTSC = 0x6e,
  SVM_RDPMC = 0x6f,
  SVM_CPUID = 0x72,
  SVM_HLT = 0x78,
  SVM_INVLPG = 0x79,
  SVM_IO = 0x7b,
  SVM_MSR = 0x7c,
  SVM_SHUTDOWN = 0x7f,
  SVM_VMMCALL = 0x81,
  SVM_RDTSCP = 0x87,
  SVM_WBINVD = 0x89,
  SVM_XSETBV = 0x8d,
  SVM_WRITE_CR0_TRAP = 0x90,
  SVM_INVPCID = 0xa2,
  SVM_IDLE_HLT = 0xa6,
  SVM_NPF = 0x400,
  SVM_AVIC_INCOMPLETE_IPI = 0x401,
  SVM_AVIC_UNACCELERATED_ACCESS = 0x402,
};

/* The bits of a page fault's error code, which SVM's nested page faults have too. */
enum
{
  FAULT_PRESENT = 1 << 0,
  FAULT_WRITE = 1 << 1,
  FAULT_RESERVED_BIT = 1 << 3, /* KVM sets such a bit in the entries of MMIO pages. */
  FAULT_FETCH = 1 << 4,
};

/* Both vendors describe an interrupt or exception by a vector, a type and this bit. */
#define EVENT_VALID 0x80000000U

/* The fields of kvm_exit. All but the first may be KVS_ABSENT. */
typedef struct
{
  guint64 reason;
  guint64 isa;
  guint64 rip;
  guint64 info1;
  guint64 info2;
  guint64 intr_info;
} KvsX86Exit;

/* x86-operands.c */

/* Returns KVS_ROLE_OPERAND and sets @key, or returns KVS_ROLE_NONE. */
KvsRole kvs_x86_find_operand (const KvsX86Exit *exit, KvsKey *key);
/* The interrupt or exception that caused a VMX exit, or 0. */
guint32 kvs_x86_get_vmx_exit_event (const KvsX86Exit *exit);
KvsAccess kvs_x86_get_ept_access (guint64 qualification);
KvsAccess kvs_x86_get_fault_access (guint64 error_code);

/* x86-interrupts.c */

KvsRole kvs_x86_classify_accept (const guint64 *fields, KvsKey *key);
KvsRole kvs_x86_classify_posting (const guint64 *fields, KvsKey *key);
KvsRole kvs_x86_classify_virq (const guint64 *fields, KvsKey *key);
KvsRole kvs_x86_classify_ipi (const guint64 *fields, KvsKey *key);
KvsRole kvs_x86_classify_msi (const guint64 *fields, KvsKey *key);
KvsRole kvs_x86_classify_ioapic (const guint64 *fields, KvsKey *key);
KvsRole kvs_x86_classify_timer (const guint64 *fields, KvsKey *key);
gboolean kvs_x86_resolve_delivery_mode (const char *name, guint64 values[2]);
/* @key is an interrupt or a line. */
void kvs_x86_describe_interrupt (KvsKey key, KvsDescription *description);

/* x86-explain.c */

extern const KvsExplainer kvs_x86_explainers[];

/* x86-text.c */

extern const KvsTextEvent kvs_x86_text_events[];

/* The handlers of the host that have an _entry and an _exit event in the system irq_vectors. */
#define KVS_X86_FOR_EACH_HANDLER(macro)                                                            \
  macro ("local_timer"), macro ("reschedule"), macro ("call_function"),                            \
      macro ("call_function_single"), macro ("irq_work"), macro ("x86_platform_ipi"),              \
      macro ("thermal_apic"), macro ("threshold_apic"), macro ("deferred_error_apic"),             \
      macro ("error_apic"), macro ("spurious_apic")

/* x86-naming.c has the functions of the KvsArch. */

void kvs_x86_describe (const KvsNaming *naming, KvsKey key, KvsDescription *description);
KvsKey kvs_x86_unify_reason (const KvsNaming *naming, KvsKey reason);
const char *kvs_x86_get_vendor (const KvsNaming *naming);

/* x86-reasons.c. An exit reason's alias is its name in libtraceevent's kvm plugin. */

extern const KvsCode kvs_x86_vmx_reasons[];
extern const KvsCode kvs_x86_vmx_flags[];
extern const KvsCode kvs_x86_svm_reasons[];
/* What Linux called VMX's reasons before 2.6.38, where SVM has no such name. */
extern const KvsCode kvs_x86_early_vmx_reasons[];
/* By vector. The alias is the name without its "#". */
extern const KvsCode kvs_x86_exceptions[];

/* x86-devices.c and x86-msrs.c */

void kvs_x86_describe_msr (guint64 msr, KvsDescription *description);
void kvs_x86_describe_port (guint64 port, KvsDescription *description);
void kvs_x86_describe_address (guint64 address, KvsDescription *description);
/* @prefix is "APIC" or "x2APIC", and @offset that of the register in the APIC's page. */
void kvs_x86_describe_apic (const char *prefix, guint offset, KvsDescription *description);
void kvs_x86_describe_cpuid (guint64 leaf, KvsDescription *description);
