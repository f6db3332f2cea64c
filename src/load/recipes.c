#include "load/recipes.h"

static gboolean
is_plain (const KvsRule *rule)
{
  return !rule->next && !rule->pid.mask && (!rule->classify || rule->case_fields) &&
         (rule->role < KVS_ROLE_VCPU_HINT || rule->role == KVS_ROLE_HALT_END);
}

static KvsCase
make_case (const KvsRule *rule, guint number)
{
  KvsKey key = { G_MAXUINT64, rule->kind };
  guint64 fields[KVS_MAX_PROBE_FIELDS];
  guint role;

  for (guint i = 0; i < KVS_MAX_PROBE_FIELDS; i++)
    fields[i] = rule->case_fields & 1U << i ? number : G_MAXUINT64;
  role = rule->classify ? rule->classify (fields, &key) : rule->role;
  if (role == KVS_ROLE_NONE)
    return (KvsCase){ 0 };
  return (KvsCase){ kvs_step_make_head (role, key.kind),
                    key.kind != KVS_KEY_NONE || role == KVS_ROLE_ENTRY ? key.value : 0,
                    kvs_step_get_tally (role, key.kind), role == KVS_ROLE_EXIT };
}

static KvsRecipe *
recipe_new (const KvsRule *rule)
{
  const gboolean is_entry = rule->role == KVS_ROLE_ENTRY;
  KvsRecipe *recipe = g_new0 (KvsRecipe, 1);

  recipe->rule = rule;
  recipe->min_size = G_MAXUINT;
  if (!is_plain (rule))
    return recipe;
  recipe->min_size = rule->min_size;
  recipe->value = is_entry ? rule->vcpu : rule->fields[0];
  recipe->value_bias = is_entry;
  recipe->pc = rule->pc;
  if (rule->case_fields)
    recipe->choice = rule->fields[__builtin_ctz (rule->case_fields)];
  for (guint i = 0; i <= KVS_LAST_CASE; i++)
    recipe->cases[i] = make_case (rule, i);
  return recipe;
}

KvsRecipe **
kvs_recipes_new (const KvsRules *rules)
{
  KvsRecipe **recipes = g_new0 (KvsRecipe *, KVS_N_RECORD_TYPES);

  for (guint type = 0; type < rules->n_types; type++)
    if (rules->by_type[type])
      recipes[type] = recipe_new (rules->by_type[type]);
  recipes[KVS_RECORD_THREAD_END] = recipe_new (rules->by_type[KVS_RECORD_THREAD_END]);
  return recipes;
}

void
kvs_recipes_free (KvsRecipe **recipes, const KvsRules *rules)
{
  for (guint type = 0; type < rules->n_types; type++)
    g_free (recipes[type]);
  g_free (recipes[KVS_RECORD_THREAD_END]);
  g_free (recipes);
}

KVS_HOT_INLINE const KvsRecord *const *
follow (KvsRecipe *const *recipes, KvsRunWriter *writer, gint32 tid,
        const KvsRecord *const *records, const KvsRecord *const *end, gboolean big_endian)
{
  const guint64 *words_end = writer->quick_end;
  const gint32 cpu = writer->cpu, pid = writer->pid;
  guint64 *word = writer->word;
  gint64 time = writer->time;

  for (; records < end && word < words_end; records++)
    {
      const KvsRecord *record = *records;
      const KvsRecipe *recipe = recipes[record->type];
      const guint8 *data = record->data;
      guint64 delta = record->time - time, value, pc;
      const KvsCase *chosen;

      if (G_UNLIKELY (record->size < recipe->min_size || record->tid != tid || record->cpu != cpu ||
                      record->pid != pid || delta >= 1 << KVS_STEP_DELTA_BITS))
        break;
      value = kvs_accessor_read (&recipe->choice, data, big_endian);
      chosen = &recipe->cases[MIN (value, KVS_LAST_CASE)];
      if (G_UNLIKELY (!chosen->head))
        continue;
      value = kvs_accessor_read (&recipe->value, data, big_endian) + recipe->value_bias;
      pc = kvs_accessor_read (&recipe->pc, data, big_endian);
      time += (gint64) delta;
      word = kvs_step_put (word, chosen->head | delta, value & chosen->value_mask);
      *word = pc;
      word += chosen->n_pc_words;
      writer->thread.tallies[chosen->tally]++;
    }
  writer->word = word;
  writer->time = time;
  return records;
}

const KvsRecord *const *
kvs_recipes_follow (KvsRecipe *const *recipes, KvsRunWriter *writer, gint32 tid,
                    const KvsRecord *const *records, const KvsRecord *const *end,
                    gboolean big_endian)
{
  /* A run's first exit also tells of the thread. */
  if (!writer->quick_end || !writer->run.has_exits)
    return records;
  return big_endian ? follow (recipes, writer, tid, records, end, TRUE)
                    : follow (recipes, writer, tid, records, end, FALSE);
}
