#pragma once

#include "model/class.h"

/* Numbers the classes while several workers pair. A worker that meets a class first gives it a
 * provisional id. kvs_class_table_renumber () then replaces those ids with ones that depend only on
 * the classes themselves, and not on the workers' timing. */

/* A class, packed so that it is quick to compare. */
typedef struct
{
  guint64 reason;
  guint64 detail;
  guint32 ending;  /* The KvsEnding, above KVS_ENDING_CODE_BITS of its code. */
  guint32 handler; /* Which of the three kinds it has, above KVS_HANDLER_BITS of its value. */
  union
  {
    struct
    {
      guint32 reason_kind : 8;
      guint32 detail_kind : 8;
      guint32 state : 4;
      guint32 level : 2;
      guint32 halt : 2;
      guint32 is_contradicted : 1; /* That makes an exit doubtful if the trace has gaps. */
      guint32 is_set : 7;          /* This tells a key from an empty slot. */
    };
    guint32 bits;
  };
} KvsClassKey;

#define KVS_CLASS_KEY_INIT ((KvsClassKey){ .bits = (KvsClassKey){ .is_set = TRUE }.bits })
#define KVS_ENDING_CODE_BITS 28
#define KVS_HANDLER_BITS 30

/* Sets a field of so many bits with a store to the whole word. A lookup loads that word, and would
 * have to wait until a narrower store had reached the cache. */
#define KVS_CLASS_KEY_SET(key, field, width, value)                                                \
  ((key)->bits = ((key)->bits & ~(KvsClassKey){ .field = (1 << (width)) - 1 }.bits) |              \
                 (value) * (KvsClassKey){ .field = 1 }.bits)

static inline void
kvs_class_key_set_reason (KvsClassKey *key, KvsKey reason)
{
  key->reason = reason.value;
  KVS_CLASS_KEY_SET (key, reason_kind, 8, reason.kind);
}

static inline void
kvs_class_key_set_detail (KvsClassKey *key, KvsKey detail)
{
  key->detail = detail.value;
  KVS_CLASS_KEY_SET (key, detail_kind, 8, detail.kind);
}

static inline void
kvs_class_key_set_state (KvsClassKey *key, KvsState state)
{
  KVS_CLASS_KEY_SET (key, state, 4, state);
}

/* A graver ending packs into a greater number. */
static inline guint32
kvs_pack_ending (guint64 value)
{
  return (guint32) kvs_ending_from_value (value) << KVS_ENDING_CODE_BITS |
         (kvs_ending_get_code (value) & ((1U << KVS_ENDING_CODE_BITS) - 1));
}

static inline guint32
kvs_pack_handler (KvsKey handler)
{
  return (guint32) (handler.kind - KVS_KEY_HOST_VECTOR + 1) << KVS_HANDLER_BITS |
         (handler.value & ((1U << KVS_HANDLER_BITS) - 1));
}

enum
{
  KVS_CLASS_REASON,
  KVS_CLASS_DETAIL,
  KVS_CLASS_ENDING,
  KVS_CLASS_HANDLER,
  KVS_N_CLASS_TERMS,
};

/* Gives the keys of a class's terms. Those that it lacks have the kind KVS_KEY_NONE. */
void kvs_class_key_unpack (const KvsClassKey *key, KvsKey terms[KVS_N_CLASS_TERMS]);

/* What pairing needs to know about a class. */
typedef struct
{
  guint32 id : 30;
  guint32 is_idle : 1;
  guint32 resumes_in_place : 1;
} KvsClassFacts;

typedef struct
{
  KvsClassKey key;
  KvsClassFacts facts;
} KvsClassEntry;

typedef struct _KvsClassTable KvsClassTable;

/* @arch may be NULL. */
KvsClassTable *kvs_class_table_new (const KvsArch *arch, const KvsSchema *schema);
void kvs_class_table_free (KvsClassTable *table);

/* Thread-safe. Beyond KVS_MAX_KEYS classes the table is full, and gives the id 0. */
KvsClassFacts kvs_class_table_intern (KvsClassTable *table, const KvsClassKey *key);
/* The same for the class of a task on a CPU. It needs no cache. */
guint32 kvs_class_table_intern_task (KvsClassTable *table, guint32 tid);
gboolean kvs_class_table_is_full (const KvsClassTable *table);

/* Orders the classes that are new since the last call by their keys. Returns the new id of every
 * class by its old one, or NULL if none has changed. Existing caches are of no use afterwards. */
guint32 *kvs_class_table_renumber (KvsClassTable *table);
guint kvs_class_table_get_length (const KvsClassTable *table);
/* The entry moves when another class is added. */
const KvsClassEntry *kvs_class_table_get (const KvsClassTable *table, guint32 id);

#define KVS_CLASS_CACHE_BITS 12

/* One worker's view of the table, which spares it the lock. */
typedef struct
{
  KvsClassTable *table;
  KvsClassEntry entries[1 << KVS_CLASS_CACHE_BITS];
} KvsClassCache;

/* Free it with g_free (). */
KvsClassCache *kvs_class_cache_new (KvsClassTable *table);

static inline guint64
kvs_class_key_hash (const KvsClassKey *key)
{
  return (key->reason * G_GUINT64_CONSTANT (0xc2b2ae3d27d4eb4f) + key->detail +
          ((guint64) (key->bits + key->ending) << 32) + ((guint64) key->handler << 16)) *
         G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

static inline gboolean
kvs_class_key_equal (const KvsClassKey *a, const KvsClassKey *b)
{
  return ((a->reason ^ b->reason) | (a->detail ^ b->detail) | (a->ending ^ b->ending) |
          (a->handler ^ b->handler) | (a->bits ^ b->bits)) == 0;
}

static inline KvsClassFacts
kvs_class_cache_get (KvsClassCache *cache, const KvsClassKey *key)
{
  KvsClassEntry *entry = &cache->entries[kvs_class_key_hash (key) >> (64 - KVS_CLASS_CACHE_BITS)];

  if (G_UNLIKELY (!kvs_class_key_equal (&entry->key, key)))
    {
      entry->key = *key;
      entry->facts = kvs_class_table_intern (cache->table, &entry->key);
    }
  return entry->facts;
}
