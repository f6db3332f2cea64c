#pragma once

#include "arch/explanation.h"

/* What the files of the arm64 descriptor share. Codes and bits are those of the Arm ARM. */

#define REASON_TRAP KVS_KEY_REASON        /* The value is the exception class. */
#define REASON_OTHER (KVS_KEY_REASON + 1) /* The value is KVM's type of exception. */

/* The value is a REGISTER (), doubled, plus 1 for a read. */
#define DETAIL_SYSTEM_REGISTER KVS_FIRST_OWN_DETAIL
/* A WFx exit that was a WFE. WFI, the usual one, has no detail. */
#define DETAIL_WFE (KVS_FIRST_OWN_DETAIL + 1)

#define TYPE_SERROR 1
#define TYPE_TRAP 2
#define TYPE_MASK 0x7fffffffU /* The top bit says that an SError is pending too. */
#define TYPE_NOT_LOGGED TYPE_MASK

/* The GIC's lines below this are each vCPU's own. */
#define FIRST_SHARED_LINE 32

#define CLASS_WFX 0x01
#define CLASS_INSTRUCTION_ABORT 0x20
#define CLASS_DATA_ABORT 0x24
#define CLASS_SERROR 0x2f

/* A system register, as an instruction encodes it. */
#define REGISTER(op0, op1, crn, crm, op2)                                                          \
  ((op0) << 14 | (op1) << 11 | (crn) << 7 | (crm) << 3 | (op2))

/* These two decode a syndrome (ESR_EL2). The second returns a DETAIL_SYSTEM_REGISTER's value. */
KvsAccess kvs_arm64_get_abort_access (guint64 syndrome);
guint64 kvs_arm64_get_register_access (guint64 syndrome);

/* arm64-naming.c */
extern const KvsCode kvs_arm64_exception_types[];
void kvs_arm64_describe (const KvsNaming *naming, KvsKey key, KvsDescription *description);
/* These take a REGISTER (). The first returns NULL if it has no name, and the second spells it as
 * assemblers do: "S3_0_C12_C11_5". */
const char *kvs_arm64_get_register_name (guint code);
char *kvs_arm64_spell_register (guint code);

/* arm64-explain.c */
extern const KvsExplainer kvs_arm64_explainers[];

/* arm64-text.c */
extern const KvsTextEvent kvs_arm64_text_events[];
