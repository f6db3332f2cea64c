#pragma once

#include "load/runs.h"

/* Which event comes next is more than a branch predictor can learn. A recipe turns the rule of an
 * event that is one step of its own thread into a table, so that all of them take the same path. */

typedef struct
{
  guint64 head; /* the role and kind, in their place in a word; 0 for no step */
  guint64 value_mask;
  guint32 tally;
  guint32 n_pc_words;
} KvsCase;

typedef struct
{
  guint min_size; /* G_MAXUINT where only the rule will do */
  guint value_bias;
  KvsAccessor value;
  KvsAccessor pc;
  KvsAccessor choice;
  KvsCase cases[KVS_LAST_CASE + 1];
  const KvsRule *rule;
} KvsRecipe;

/* For every type of record; NULL for those without a rule. */
KvsRecipe **kvs_recipes_new (const KvsRules *rules);
void kvs_recipes_free (KvsRecipe **recipes, const KvsRules *rules);

/* Appends to the open run of @writer, the thread @tid's, for as long as the records are its own and
 * need nothing but their recipe. Returns the first that is left. */
const KvsRecord *const *kvs_recipes_follow (KvsRecipe *const *recipes, KvsRunWriter *writer,
                                            gint32 tid, const KvsRecord *const *records,
                                            const KvsRecord *const *end, gboolean big_endian);
