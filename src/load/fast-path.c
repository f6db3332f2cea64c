#include "load/fast-path.h"

static gboolean
fits_a_table (const KvsBinding *binding)
{
  for (const KvsBinding *extra = binding->next; extra; extra = extra->next)
    if (extra->role != KVS_ROLE_OPERAND && extra->role != KVS_ROLE_ENDING)
      return FALSE;
  return !binding->pid.mask && !binding->handler_name && !binding->feeds_interrupt_log &&
         !kvs_role_is_interrupt (binding->role) && (!binding->classify || binding->case_fields) &&
         binding->role != KVS_ROLE_VCPU_HINT &&
         (binding->role < KVS_N_ARCH_ROLES || binding->role == KVS_ROLE_HALT_SLEPT);
}

static KvsTokenCase
make_case (const KvsBinding *binding, guint number)
{
  KvsKey key = { .value = G_MAXUINT64, .kind = binding->kind };
  guint64 fields[KVS_MAX_PROBE_FIELDS];
  guint role;

  for (guint i = 0; i < KVS_MAX_PROBE_FIELDS; i++)
    fields[i] = binding->case_fields & 1U << i ? number : G_MAXUINT64;
  role = binding->classify ? binding->classify (fields, &key) : binding->role;
  if (role == KVS_ROLE_NONE)
    return (KvsTokenCase){ 0 };
  return (KvsTokenCase){
    .type = { .role = role, .kind = key.kind },
    .value_mask = key.kind != KVS_KEY_NONE || kvs_role_has_bare_value (role) ? key.value : 0,
  };
}

static KvsTokenTable *
table_new (const KvsBinding *binding)
{
  const gboolean is_entry = binding->role == KVS_ROLE_ENTRY;
  KvsTokenTable *table = g_new0 (KvsTokenTable, 1);

  table->binding = binding;
  if (!fits_a_table (binding))
    {
      table->min_size = G_MAXUINT;
      return table;
    }
  for (const KvsBinding *each = binding; each; each = each->next)
    table->min_size = MAX (table->min_size, each->min_size);
  table->value = is_entry ? binding->vcpu : binding->fields[0];
  table->is_entry = is_entry;
  table->pc = binding->pc;
  table->extras = binding->next;
  if (binding->case_fields)
    table->choice = binding->fields[__builtin_ctz (binding->case_fields)];
  for (guint i = 0; i <= KVS_LAST_CASE; i++)
    {
      table->cases[i] = make_case (binding, i);
      /* The extras follow a token, whose time they share. */
      if (table->extras && table->cases[i].type.role == KVS_ROLE_NONE)
        table->min_size = G_MAXUINT;
    }
  return table;
}

KvsTokenTable **
kvs_token_tables_new (const KvsBindings *bindings)
{
  KvsTokenTable **tables = g_new0 (KvsTokenTable *, KVS_N_RECORD_TYPES);

  for (guint type = 0; type < bindings->n_types; type++)
    if (bindings->by_type[type])
      tables[type] = table_new (bindings->by_type[type]);
  tables[KVS_RECORD_THREAD_END] = table_new (bindings->by_type[KVS_RECORD_THREAD_END]);
  return tables;
}

void
kvs_token_tables_free (KvsTokenTable **tables, const KvsBindings *bindings)
{
  for (guint type = 0; type < bindings->n_types; type++)
    g_free (tables[type]);
  g_free (tables[KVS_RECORD_THREAD_END]);
  g_free (tables);
}

static G_GNUC_NO_INLINE KvsWord *
put_extras (KvsWord *word, const KvsBinding *extras, const guint8 *data, gboolean big_endian)
{
  for (const KvsBinding *extra = extras; extra; extra = extra->next)
    {
      guint64 fields[KVS_MAX_PROBE_FIELDS];
      KvsKey key;
      const guint role = kvs_binding_classify (extra, data, big_endian, fields, &key);

      if (role != KVS_ROLE_NONE)
        word = kvs_token_put (word, 0, (KvsTokenType){ .role = role, .kind = key.kind }, key.value);
    }
  return word;
}

KVS_HOT_INLINE const KvsRecord *const *
take_records (KvsTokenTable *const *tables, KvsRunWriter *writer, gint32 tid,
              const KvsRecord *const *records, const KvsRecord *const *end, gboolean big_endian)
{
  const KvsWord *words_end = writer->quick_end;
  const gint32 cpu = writer->cpu, pid = writer->pid;
  KvsWord *word = writer->word;
  guint64 exit_pc = writer->exit_pc;
  gint64 time = writer->time;

  for (; records < end && word < words_end; records++)
    {
      const KvsRecord *record = *records;
      const KvsTokenTable *table = tables[record->type];
      const guint8 *data = record->data;
      const guint32 delta = record->time - time;
      guint64 value;

      if (G_UNLIKELY (record->size < table->min_size || record->tid != tid || record->cpu != cpu ||
                      record->pid != pid || time + delta != record->time))
        break;
      value = kvs_accessor_read (&table->value, data, big_endian);
      if (table->is_entry)
        word = kvs_token_put_entry (word, delta, value + 1,
                                    kvs_accessor_read (&table->pc, data, big_endian), exit_pc);
      else
        {
          const guint64 choice = kvs_accessor_read (&table->choice, data, big_endian);
          const KvsTokenCase *chosen = &table->cases[MIN (choice, KVS_LAST_CASE)];

          if (G_UNLIKELY (chosen->type.role == KVS_ROLE_NONE))
            continue;
          word = kvs_token_put (word, delta, chosen->type, value & chosen->value_mask);
          if (chosen->type.role == KVS_ROLE_EXIT)
            word++->whole = exit_pc = kvs_accessor_read (&table->pc, data, big_endian);
        }
      time += delta;
      if (G_UNLIKELY (table->extras))
        word = put_extras (word, table->extras, data, big_endian);
    }
  writer->word = word;
  writer->time = time;
  writer->exit_pc = exit_pc;
  return records;
}

const KvsRecord *const *
kvs_take_fast_path (KvsTokenTable *const *tables, KvsRunWriter *writer, gint32 tid,
                    const KvsRecord *const *records, const KvsRecord *const *end,
                    gboolean big_endian)
{
  /* A run's first exit also tells about the thread, so it takes the long way. */
  if (!writer->quick_end || !writer->run.has_kvm_events)
    return records;
  return big_endian ? take_records (tables, writer, tid, records, end, TRUE)
                    : take_records (tables, writer, tid, records, end, FALSE);
}
