#pragma once

#include "base/limits.h"
#include "input/bytes.h"
#include "load/load.h"

/* A binding is a probe whose fields have been looked up in the formats of one recording, so that
 * the hot loop reads only offsets. The probes are the architecture's, the scheduler's and those of
 * the user's pairs. */

#define KVS_MAX_KINDS (KVS_N_BUILTIN_KINDS + KVS_MAX_PAIRS)

/* The roles that are the same on every architecture. */
enum
{
  KVS_ROLE_SWITCH = KVS_N_ARCH_ROLES,
  KVS_ROLE_WAKEUP,
  KVS_ROLE_WAKING,
  /* A halt has ended. The value is its length in nanoseconds. */
  KVS_ROLE_HALT_POLLED,
  KVS_ROLE_HALT_SLEPT,
  KVS_ROLE_THREAD_END,
  KVS_N_ROLES,
};

/* Without a kind a key has no value either, except for these. */
static inline gboolean
kvs_role_has_bare_value (guint role)
{
  return role == KVS_ROLE_ENTRY || role == KVS_ROLE_HALT_POLLED || role == KVS_ROLE_HALT_SLEPT;
}

static inline gboolean
kvs_role_is_handler (guint role)
{
  return role == KVS_ROLE_HANDLER_ENTRY || role == KVS_ROLE_HANDLER_EXIT;
}

#define KVS_COMM_SIZE 16

/* Where a field lies in the eight bytes at its offset. */
typedef struct
{
  guint64 mask;
  guint64 absent; /* KVS_ABSENT for a field that the format lacks, and otherwise 0. */
  guint32 offset;
  guint32 shift; /* Only big-endian data needs it. */
} KvsAccessor;

static inline guint64
kvs_accessor_read (const KvsAccessor *field, const guint8 *data, gboolean big_endian)
{
  guint64 bytes = kvs_load64 (data + field->offset, big_endian);

  return ((big_endian ? bytes >> field->shift : bytes) & field->mask) | field->absent;
}

typedef struct _KvsBinding KvsBinding;

struct _KvsBinding
{
  guint role;
  KvsKeyKind kind;
  guint min_size;
  guint case_fields; /* It has a bit for the field that is the probe's case_field. */
  KvsRole (*classify) (const guint64 *fields, KvsKey *key);
  KvsAccessor fields[KVS_MAX_PROBE_FIELDS];
  KvsAccessor pc;
  KvsAccessor vcpu;
  KvsAccessor pid;
  const KvsField *handler_name; /* Only irq_handler_entry has one. */
  /* The event also goes into the interrupt log, where it tells what a CPU was doing. */
  gboolean feeds_interrupt_log;
  KvsBinding *next; /* The next binding of the same event. */
};

/* FALSE if @format is NULL, or lacks a field that @probe needs. */
gboolean kvs_binding_init (KvsBinding *binding, const KvsFormat *format, const KvsProbe *probe);

/* One --pair. */
typedef struct
{
  char *name;
  const KvsFormat *begin;
  const KvsFormat *end;
  const KvsFormat *key_format; /* One of those two, or NULL without a field. */
  const KvsField *key_field;
} KvsPair;

typedef struct
{
  const KvsRecording *recording;
  const KvsArch *arch; /* It may be NULL. */
  gboolean is_guest;   /* Only the scheduler and the handlers are bound, and both for CPUs. */
  KvsContents contents;
  GPtrArray *probes;    /* Those of the architecture and the common ones, bound or not. */
  KvsBinding **by_type; /* It has an entry for every type of record. */
  guint n_types;        /* The ids of formats end here. */
  KvsPair pairs[KVS_MAX_PAIRS];
  guint n_pairs;

  gboolean has_interrupts; /* Some event of interrupts is bound. */
  gboolean
      has_common_flags; /* Their records begin as the kernel's do, which those of text do not. */

  /* These describe sched_switch. An offset is 0 where there is no such field. */
  guint64 sleeping_states;
  guint64 dead_states;
  guint prev_comm_offset;
  guint next_comm_offset;
} KvsBindings;

/* Binds only the events that @contents and the pairs of @options need. */
KvsBindings *kvs_bindings_new (const KvsRecording *recording, KvsContents contents,
                               const KvsLoadOptions *options, GError **error);
void kvs_bindings_free (KvsBindings *bindings);

/* pairs.c parses and binds "BEGIN:END[:FIELD]". */
gboolean kvs_bindings_add_pair (KvsBindings *bindings, const char *text, GError **error);

/* How many events that are bound to @role the recording has counted. */
guint64 kvs_bindings_count_events (const KvsBindings *bindings, guint role);
/* Whether the event of @probe was being recorded in a form that can be used, bound or not. */
gboolean kvs_bindings_is_recorded (const KvsBindings *bindings, const KvsProbe *probe);
/* Whether the architecture has an event for @role that was not being recorded. */
gboolean kvs_bindings_lacks_role (const KvsBindings *bindings, guint role);

/* The kind of track whose spans have keys of @kind, or KVS_KIND_EXITS if there is none. */
static inline guint
kvs_key_get_track_kind (KvsKeyKind kind)
{
  static const guint8 builtin[KVS_KEY_PAIR] = {
    [KVS_KEY_MMIO_READ] = KVS_KIND_MMIO, [KVS_KEY_MMIO_WRITE] = KVS_KIND_MMIO,
    [KVS_KEY_PORT_IN] = KVS_KIND_IOPORT, [KVS_KEY_PORT_OUT] = KVS_KIND_IOPORT,
    [KVS_KEY_MSR_READ] = KVS_KIND_MSR,   [KVS_KEY_MSR_WRITE] = KVS_KIND_MSR,
    [KVS_KEY_HCALL] = KVS_KIND_HCALL,
  };

  return kind >= KVS_KEY_PAIR ? KVS_N_BUILTIN_KINDS + kind - KVS_KEY_PAIR : builtin[kind];
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsBindings, kvs_bindings_free)
