#pragma once

#include "load/runs.h"

/* Most events are one token of their own thread. Their bindings are turned into tables, which a
 * short loop follows without a call. */

/* What one value of the probe's case_field gives. */
typedef struct
{
  guint64 value_mask;
  KvsTokenType type; /* Its role is KVS_ROLE_NONE for no token. */
} KvsTokenCase;

typedef struct
{
  guint min_size; /* It is G_MAXUINT for an event that cannot take the fast path. */
  gboolean is_entry;
  KvsAccessor value;
  KvsAccessor pc;
  KvsAccessor choice;
  const KvsBinding *extras; /* The event's operand and ending, which need their classify (). */
  KvsTokenCase cases[KVS_LAST_CASE + 1];
  const KvsBinding *binding;
} KvsTokenTable;

/* The array has an entry for every type of record, which is NULL for those without a binding. */
KvsTokenTable **kvs_token_tables_new (const KvsBindings *bindings);
void kvs_token_tables_free (KvsTokenTable **tables, const KvsBindings *bindings);

/* Appends to the open run of @writer, which is the thread @tid's, for as long as the records are
 * that thread's and need nothing but their table. Returns the first record that is left. */
const KvsRecord *const *kvs_take_fast_path (KvsTokenTable *const *tables, KvsRunWriter *writer,
                                            gint32 tid, const KvsRecord *const *records,
                                            const KvsRecord *const *end, gboolean big_endian);

/* Reads the probe's fields into @fields, and returns the role and the key of this very record. */
static inline guint
kvs_binding_classify (const KvsBinding *binding, const guint8 *data, gboolean big_endian,
                      guint64 fields[KVS_MAX_PROBE_FIELDS], KvsKey *key)
{
  for (guint i = 0; i < KVS_MAX_PROBE_FIELDS; i++)
    fields[i] = kvs_accessor_read (&binding->fields[i], data, big_endian);
  *key = (KvsKey){ .value = fields[0], .kind = binding->kind };
  return binding->classify ? binding->classify (fields, key) : binding->role;
}
