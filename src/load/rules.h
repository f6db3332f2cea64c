#pragma once

#include "arch/arch.h"
#include "base/limits.h"
#include "input/bytes.h"
#include "input/recording.h"

/* An architecture's probes, the scheduler's events and the user's pairs, bound to the formats of
 * one trace: names are resolved here, once, so that the hot loop reads only offsets. */

/* The roles that are no architecture's business. */
enum
{
  KVS_ROLE_SWITCH = KVS_N_ARCH_ROLES,
  KVS_ROLE_WAKEUP,
  KVS_ROLE_WAKING,
  KVS_ROLE_HALT_END,
  KVS_ROLE_THREAD_END,
  KVS_N_ROLES,
};

#define KVS_COMM_SIZE 16

/* Where a field lies in the eight bytes at its offset. */
typedef struct
{
  guint64 mask;
  guint64 absent;
  guint32 offset;
  guint32 shift; /* if big-endian */
} KvsAccessor;

static inline guint64
kvs_accessor_read (const KvsAccessor *field, const guint8 *data, gboolean big_endian)
{
  guint64 bytes = kvs_load64 (data + field->offset, big_endian);

  return ((big_endian ? bytes >> field->shift : bytes) & field->mask) | field->absent;
}

typedef struct _KvsRule KvsRule;

struct _KvsRule
{
  guint role;
  KvsKeyKind kind;
  guint min_size;
  guint case_fields; /* a bit for the field that is the probe's case_field */
  KvsRole (*classify) (const guint64 *fields, KvsKey *key);
  KvsAccessor fields[KVS_MAX_PROBE_FIELDS];
  KvsAccessor pc;
  KvsAccessor vcpu;
  KvsAccessor pid;
  KvsRule *next; /* for the same event */
};

typedef struct
{
  char *name;
  const KvsFormat *begin;
  const KvsFormat *end;
  const KvsFormat *key_format; /* one of the two, or NULL without a field */
  const KvsField *key_field;
} KvsPair;

typedef struct
{
  const KvsArch *arch; /* may be NULL */
  KvsRule **by_type;   /* for every type of record */
  guint n_types;       /* format ids end here */
  KvsPair pairs[KVS_MAX_PAIRS];
  guint n_pairs;

  /* Of sched_switch. An offset is 0 where there is no such field. */
  guint64 sleeping_states;
  guint64 dead_states;
  guint prev_comm_offset;
  guint next_comm_offset;
} KvsRules;

KvsRules *kvs_rules_new (KvsRecording *recording, const char *const *pairs, GError **error);
void kvs_rules_free (KvsRules *rules);

/* Whether an event of @role was recorded, and how many there are after the scan. */
gboolean kvs_rules_have_role (const KvsRules *rules, const KvsRecording *recording, guint role);
guint64 kvs_rules_count_role (const KvsRules *rules, const KvsRecording *recording, guint role);

/* The report whose spans have keys of @kind; KVS_REPORT_VMEXIT if there is none. */
static inline guint
kvs_key_get_report (KvsKeyKind kind)
{
  static const guint8 builtin[KVS_KEY_PAIR] = {
    [KVS_KEY_MMIO_READ] = KVS_REPORT_MMIO, [KVS_KEY_MMIO_WRITE] = KVS_REPORT_MMIO,
    [KVS_KEY_PORT_IN] = KVS_REPORT_IOPORT, [KVS_KEY_PORT_OUT] = KVS_REPORT_IOPORT,
    [KVS_KEY_MSR_READ] = KVS_REPORT_MSR,   [KVS_KEY_MSR_WRITE] = KVS_REPORT_MSR,
    [KVS_KEY_HCALL] = KVS_REPORT_HCALL,
  };

  return kind >= KVS_KEY_PAIR ? KVS_N_BUILTIN_REPORTS + kind - KVS_KEY_PAIR : builtin[kind];
}

#define KVS_MAX_REPORTS (KVS_N_BUILTIN_REPORTS + KVS_MAX_PAIRS)

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsRules, kvs_rules_free)
