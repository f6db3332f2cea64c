#include "load/classes.h"

#include "base/limits.h"

#define FIRST_SLOT_BITS 8

G_STATIC_ASSERT (KVS_KEY_HOST_IRQ == KVS_KEY_HOST_VECTOR + 1 &&
                 KVS_KEY_HOST_SOFTIRQ == KVS_KEY_HOST_VECTOR + 2);

typedef struct
{
  guint32 hash;
  guint32 number; /* It is the class's id plus 1, or 0 in an empty slot. */
} Slot;

#define N_TASK_SLOTS (1 << 16)

struct _KvsClassTable
{
  const KvsArch *arch;
  const KvsSchema *schema;
  GMutex lock;
  GArray *entries; /* KvsClassEntry, by id. */
  /* A hash table that is at most half full. There may be millions of classes, and a
   * GHashTable would need each in an allocation of its own. */
  Slot *slots;
  guint slot_bits;
  GHashTable *reasons; /* A KvsClassEntry with only a reason for each reason met. */
  guint n_final_ids;
  _Atomic gboolean is_full;
  /* A host can have more tasks than a worker's cache holds, so all share this one. */
  _Atomic guint64 tasks[N_TASK_SLOTS]; /* A thread id, above the id of its class plus 1. */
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
  const guint64 hash = kvs_class_key_hash (key);

  /* Without a second round, addresses that are a page apart would crowd together. */
  return (hash ^ hash >> 32) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32;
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
  table->entries = g_array_new (FALSE, FALSE, sizeof (KvsClassEntry));
  table->slot_bits = FIRST_SLOT_BITS;
  table->slots = g_new0 (Slot, 1U << table->slot_bits);
  table->reasons = g_hash_table_new_full (hash_key, keys_equal, g_free, NULL);
  return table;
}

void
kvs_class_table_free (KvsClassTable *table)
{
  g_hash_table_unref (table->reasons);
  g_free (table->slots);
  g_array_unref (table->entries);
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

static gboolean
holds (const KvsClassTable *table, Slot slot, guint32 hash, const KvsClassKey *key)
{
  return key && slot.hash == hash &&
         kvs_class_key_equal (&kvs_class_table_get (table, slot.number - 1)->key, key);
}

/* The slot that has @key's class, or else the empty one where it belongs. @key may be NULL. */
static Slot *
find_slot (const KvsClassTable *table, guint32 hash, const KvsClassKey *key)
{
  guint32 at = hash >> (32 - table->slot_bits);

  while (table->slots[at].number && !holds (table, table->slots[at], hash, key))
    at = (at + 1) & ((1U << table->slot_bits) - 1);
  return &table->slots[at];
}

static void
double_slots (KvsClassTable *table)
{
  g_autofree Slot *old = table->slots;
  const guint32 n_old = 1U << table->slot_bits++;

  table->slots = g_new0 (Slot, 1U << table->slot_bits);
  for (guint32 at = 0; at < n_old; at++)
    if (old[at].number)
      *find_slot (table, old[at].hash, NULL) = old[at];
}

KvsClassFacts
kvs_class_table_intern (KvsClassTable *table, const KvsClassKey *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->lock);
  const guint32 hash = hash_key (key);
  Slot *slot = find_slot (table, hash, key);
  KvsClassEntry entry = { .key = *key };

  if (slot->number)
    return kvs_class_table_get (table, slot->number - 1)->facts;
  if (table->entries->len == KVS_MAX_KEYS)
    {
      table->is_full = TRUE;
      return (KvsClassFacts){ .id = 0 };
    }
  entry.facts = find_facts (table, key);
  entry.facts.id = table->entries->len;
  *slot = (Slot){ .hash = hash, .number = g_array_append_val (table->entries, entry)->len };
  if (table->entries->len > 1U << (table->slot_bits - 1))
    double_slots (table);
  return entry.facts;
}

guint32
kvs_class_table_intern_task (KvsClassTable *table, guint32 tid)
{
  const guint64 known = table->tasks[tid % N_TASK_SLOTS];
  KvsClassKey key = KVS_CLASS_KEY_INIT;
  guint32 id;

  if (known >> 32 == tid && (guint32) known > 0)
    return (guint32) known - 1;
  kvs_class_key_set_detail (&key, (KvsKey){ .value = tid, .kind = KVS_KEY_TASK });
  id = kvs_class_table_intern (table, &key).id;
  table->tasks[tid % N_TASK_SLOTS] = (guint64) tid << 32 | (id + 1);
  return id;
}

gboolean
kvs_class_table_is_full (const KvsClassTable *table)
{
  return table->is_full;
}

static int
compare_entries (const void *a, const void *b)
{
  const KvsClassKey *left = a, *right = b;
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
  KvsClassEntry *entries = (gpointer) table->entries->data;
  const guint length = table->entries->len;
  guint32 *new_ids;

  if (table->n_final_ids == length)
    return NULL;
  qsort (entries + table->n_final_ids, length - table->n_final_ids, sizeof *entries,
         compare_entries);
  new_ids = g_new (guint32, length);
  for (guint32 id = 0; id < length; id++)
    {
      new_ids[entries[id].facts.id] = id;
      entries[id].facts.id = id;
      if (id >= table->n_final_ids && entries[id].key.detail_kind == KVS_KEY_TASK)
        table->tasks[entries[id].key.detail % N_TASK_SLOTS] = 0;
    }
  for (gsize at = 0; at < 1U << table->slot_bits; at++)
    if (table->slots[at].number)
      table->slots[at].number = new_ids[table->slots[at].number - 1] + 1;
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
  return &g_array_index (table->entries, KvsClassEntry, id);
}

KvsClassCache *
kvs_class_cache_new (KvsClassTable *table)
{
  KvsClassCache *cache = g_new0 (KvsClassCache, 1);

  cache->table = table;
  return cache;
}
