#include "load/classes.h"

#include "base/limits.h"

G_STATIC_ASSERT (KVS_KEY_HOST_IRQ == KVS_KEY_HOST_VECTOR + 1 &&
                 KVS_KEY_HOST_SOFTIRQ == KVS_KEY_HOST_VECTOR + 2);

struct _KvsClassTable
{
  const KvsArch *arch;
  const KvsSchema *schema;
  GMutex lock;
  GHashTable *by_key;
  GPtrArray *entries;  /* KvsClassEntry, by id. */
  GHashTable *reasons; /* A KvsClassEntry with only a reason for each reason met. */
  guint n_final_ids;
  _Atomic gboolean is_full;
};

void
kvs_class_key_unpack (const KvsClassKey *key, KvsKey terms[KVS_N_CLASS_TERMS])
{
  const KvsKey none = { .kind = KVS_KEY_NONE };

  terms[KVS_CLASS_REASON] = (KvsKey){ .value = key->reason, .kind = key->reason_kind };
  terms[KVS_CLASS_DETAIL] = (KvsKey){ .value = key->detail, .kind = key->detail_kind };
  terms[KVS_CLASS_ENDING] =
      key->ending ? kvs_ending_make_key (key->ending >> KVS_ENDING_CODE_BITS,
                                         key->ending & ((1U << KVS_ENDING_CODE_BITS) - 1))
                  : none;
  terms[KVS_CLASS_HANDLER] =
      key->handler
          ? (KvsKey){ .value = key->handler & ((1U << KVS_HANDLER_BITS) - 1),
                      .kind = KVS_KEY_HOST_VECTOR - 1 + (key->handler >> KVS_HANDLER_BITS) }
          : none;
}

static guint
hash_key (gconstpointer key)
{
  return kvs_class_key_hash (key) >> 32;
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  return kvs_class_key_equal (a, b);
}

KvsClassTable *
kvs_class_table_new (const KvsArch *arch, const KvsSchema *schema)
{
  KvsClassTable *table = g_new0 (KvsClassTable, 1);

  table->arch = arch;
  table->schema = schema;
  g_mutex_init (&table->lock);
  table->by_key = g_hash_table_new (hash_key, keys_equal);
  table->entries = g_ptr_array_new_with_free_func (g_free);
  table->reasons = g_hash_table_new_full (hash_key, keys_equal, g_free, NULL);
  return table;
}

void
kvs_class_table_free (KvsClassTable *table)
{
  g_hash_table_unref (table->reasons);
  g_hash_table_unref (table->by_key);
  g_ptr_array_unref (table->entries);
  g_mutex_clear (&table->lock);
  g_free (table);
}

/* Only the flags of the result may be used. */
static KvsDescription
describe_flags (const KvsClassTable *table, KvsKey reason, KvsKey key)
{
  const KvsNaming naming = { .schema = table->schema, .reasons = &reason, .n_reasons = 1 };
  KvsDescription description = { 0 };

  table->arch->describe (&naming, key, &description);
  g_clear_pointer (&description.name, g_free);
  g_clear_pointer (&description.label, g_free);
  return description;
}

static KvsClassFacts
get_reason_facts (KvsClassTable *table, KvsKey reason)
{
  KvsClassEntry entry = { .key = KVS_CLASS_KEY_INIT };
  const KvsClassEntry *known;
  KvsDescription description;

  kvs_class_key_set_reason (&entry.key, reason);
  known = g_hash_table_lookup (table->reasons, &entry.key);
  if (known)
    return known->facts;
  description = describe_flags (table, reason, reason);
  entry.facts.is_idle = description.is_idle != FALSE;
  entry.facts.resumes_in_place = description.resumes_in_place != FALSE;
  g_hash_table_add (table->reasons, g_memdup2 (&entry, sizeof entry));
  return entry.facts;
}

static KvsClassFacts
find_facts (KvsClassTable *table, const KvsClassKey *key)
{
  KvsKey terms[KVS_N_CLASS_TERMS];
  KvsClassFacts facts;

  /* Thread 0 is every CPU's idle task. */
  if (key->reason_kind == KVS_KEY_NONE)
    return (KvsClassFacts){ .is_idle = key->detail_kind == KVS_KEY_TASK && key->detail == 0 };
  kvs_class_key_unpack (key, terms);
  facts = get_reason_facts (table, terms[KVS_CLASS_REASON]);
  if (facts.is_idle && key->detail_kind != KVS_KEY_NONE && key->detail_kind < KVS_KEY_PAIR)
    facts.is_idle =
        !describe_flags (table, terms[KVS_CLASS_REASON], terms[KVS_CLASS_DETAIL]).is_busy;
  return facts;
}

KvsClassFacts
kvs_class_table_intern (KvsClassTable *table, const KvsClassKey *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->lock);
  KvsClassEntry *entry = g_hash_table_lookup (table->by_key, key);

  if (entry)
    return entry->facts;
  if (table->entries->len == KVS_MAX_KEYS)
    {
      table->is_full = TRUE;
      return (KvsClassFacts){ .id = 0 };
    }
  entry = g_new (KvsClassEntry, 1);
  *entry = (KvsClassEntry){ .key = *key, .facts = find_facts (table, key) };
  entry->facts.id = table->entries->len;
  g_ptr_array_add (table->entries, entry);
  g_hash_table_add (table->by_key, entry);
  return entry->facts;
}

gboolean
kvs_class_table_is_full (const KvsClassTable *table)
{
  return table->is_full;
}

static int
compare_entries (const void *a, const void *b)
{
  const KvsClassKey *left = *(KvsClassKey *const *) a, *right = *(KvsClassKey *const *) b;
  const guint64 values[][2] = {
    { left->reason, right->reason }, { left->detail, right->detail },
    { left->ending, right->ending }, { left->handler, right->handler },
    { left->bits, right->bits },
  };

  for (guint i = 0; i < G_N_ELEMENTS (values); i++)
    if (values[i][0] != values[i][1])
      return values[i][0] < values[i][1] ? -1 : 1;
  return 0;
}

guint32 *
kvs_class_table_renumber (KvsClassTable *table)
{
  KvsClassEntry **entries = (KvsClassEntry **) table->entries->pdata;
  const guint length = table->entries->len;
  guint32 *new_ids;

  if (table->n_final_ids == length)
    return NULL;
  qsort (entries + table->n_final_ids, length - table->n_final_ids, sizeof (KvsClassEntry *),
         compare_entries);
  new_ids = g_new (guint32, length);
  for (guint32 id = 0; id < length; id++)
    {
      new_ids[entries[id]->facts.id] = id;
      entries[id]->facts.id = id;
    }
  table->n_final_ids = length;
  return new_ids;
}

guint
kvs_class_table_get_length (const KvsClassTable *table)
{
  return table->entries->len;
}

const KvsClassEntry *
kvs_class_table_get (const KvsClassTable *table, guint32 id)
{
  return table->entries->pdata[id];
}

KvsClassCache *
kvs_class_cache_new (KvsClassTable *table)
{
  KvsClassCache *cache = g_new0 (KvsClassCache, 1);

  cache->table = table;
  return cache;
}
