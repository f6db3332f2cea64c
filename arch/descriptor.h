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

static inline gboolean
kvs_key_is_mmio (KvsKey key)
{
  return key.kind == KVS_KEY_MMIO_READ || key.kind == KVS_KEY_MMIO_WRITE;
}

/* The events of KVM's common code. */
KvsRole kvs_classify_mmio (const guint64 *fields, KvsKey *key);

/* clang-format off */
#define KVS_PROBE_MMIO \
  { "kvm", "kvm_mmio", KVS_ROLE_ACCESS, KVS_KEY_MMIO_WRITE, { "gpa", "type" }, \
    .classify = kvs_classify_mmio, .case_field = "type" }
#define KVS_PROBE_USERSPACE_EXIT { "kvm", "kvm_userspace_exit", KVS_ROLE_TO_VMM }
/* clang-format on */
