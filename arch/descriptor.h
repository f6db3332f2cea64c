#pragma once

#include "arch/arch.h"

#include <inttypes.h>

/* What the descriptors share. */

extern const KvsArch kvs_arch_x86, kvs_arch_arm64, kvs_arch_ppc, kvs_arch_s390, kvs_arch_riscv,
    kvs_arch_loongarch;

/* A table of these ends with a NULL name. */
typedef struct
{
  guint64 value;
  const char *name;
  const char *label;
  const char *alias;
  KvsCategory category; /* of an exit reason */
} KvsCode;

/* Ports or addresses. A table of these ends with a NULL device, and its first match counts. */
typedef struct
{
  guint64 first;
  guint64 last;
  const char *device;
  const char *label; /* NULL for the device's name */
} KvsDeviceRange;

const KvsCode *kvs_code_find (const KvsCode *codes, guint64 value);
const char *kvs_code_get_name (const KvsCode *codes, guint64 value);
/* By name or alias. */
gboolean kvs_code_parse (const KvsCode *codes, const char *name, guint64 *value);

/* The @nth table on a field of an event of the trace, or NULL. */
const KvsSymbolTable *kvs_naming_get_table (const KvsNaming *naming, const char *system,
                                            const char *event, const char *field, guint nth);

/* Names @value from the trace's own @table, which may be NULL, and else from @codes. */
void kvs_describe_code (const KvsSymbolTable *table, const KvsCode *codes, guint64 value,
                        KvsDescription *description);
gboolean kvs_describe_range (const KvsDeviceRange *ranges, guint64 address,
                             KvsDescription *description);
/* For an address that no table has: a device's registers mostly share a page. */
void kvs_describe_mmio_page (guint64 address, KvsDescription *description);
/* A device name that lives as long as the program. */
const char *kvs_intern_device (const char *format, ...) G_GNUC_PRINTF (1, 2);

/* Bits are numbered as in the manuals, from @high down to @low. */
static inline guint64
kvs_get_bits (guint64 value, guint high, guint low)
{
  return value >> low & G_MAXUINT64 >> (63 - (high - low));
}

static inline gboolean
kvs_get_bit (guint64 value, guint bit)
{
  return (value >> bit & 1) != 0;
}

static inline gboolean
kvs_key_is_mmio (KvsKey key)
{
  return key.kind == KVS_KEY_MMIO_READ || key.kind == KVS_KEY_MMIO_WRITE;
}

/* Sets the name to "PREFIX0x2a" if nothing has named the key yet. */
void kvs_describe_as_number (const char *prefix, guint64 value, KvsDescription *description);
/* @value is the number of a control register, doubled, plus 1 for a write. */
void kvs_describe_csr (guint64 value, KvsDescription *description);

/* The operand of a guest's page fault on the host is a KvsAccess. */
#define KVS_DETAIL_FAULT KVS_KEY_OTHER_DETAIL
#define KVS_FIRST_OWN_DETAIL (KVS_KEY_OTHER_DETAIL + 1)

typedef enum
{
  KVS_ACCESS_READ,
  KVS_ACCESS_WRITE,
  KVS_ACCESS_EXECUTE,
} KvsAccess;

/* The codes of endings other than injected exceptions. */
enum
{
  KVS_ENDING_CODE_PLAIN,
  KVS_ENDING_CODE_NESTED,      /* The entry that failed was a nested guest's. */
  KVS_ENDING_CODE_FIRST_ERRNO, /* KVM_RUN failed, and its error is added to this. */
};

/* These two set a probe's @key, and return its role. */
static inline KvsRole
kvs_set_operand (KvsKey *key, KvsKeyKind kind, guint64 value)
{
  *key = (KvsKey){ .value = value, .kind = kind };
  return KVS_ROLE_OPERAND;
}

static inline KvsRole
kvs_set_ending (KvsKey *key, KvsEnding ending, guint32 code)
{
  *key = kvs_ending_make_key (ending, code);
  return KVS_ROLE_ENDING;
}

/* What follows serves the events of KVM's common code. It is in common.c and common-text.c. */

/* The values of kvm_mmio's type. */
enum
{
  KVS_MMIO_READ_PENDING,
  KVS_MMIO_READ_DONE,
  KVS_MMIO_WRITE
};

extern const KvsTextEvent kvs_common_text_events[];

/* Describes endings and kinds of fault, and MMIO by its page. It ignores other keys. */
void kvs_describe_common (KvsKey key, KvsDescription *description);

KvsRole kvs_classify_mmio (const guint64 *fields, KvsKey *key);
KvsRole kvs_classify_userspace_ending (const guint64 *fields, KvsKey *key);

/* clang-format off */
#define KVS_PROBE_MMIO \
  { .system = "kvm", .event = "kvm_mmio", .role = KVS_ROLE_ACCESS, .kind = KVS_KEY_MMIO_WRITE, \
    .fields = { "gpa", "type" }, .classify = kvs_classify_mmio, .case_field = "type" }

#define KVS_PROBES_USERSPACE_EXIT \
  { .system = "kvm", .event = "kvm_userspace_exit", .role = KVS_ROLE_TO_VMM }, \
  { .system = "kvm", .event = "kvm_userspace_exit", .role = KVS_ROLE_ENDING, \
    .kind = KVS_KEY_ENDING, .fields = { "reason", "errno", "?error" }, \
    .classify = kvs_classify_userspace_ending }
/* clang-format on */
