#pragma once

#include "model/trace.h"

/* Numbers the combinations of reason, detail and state while several workers pair. */

typedef struct
{
  guint64 reason;
  guint64 detail;
  guint32 kinds; /* of the two keys, and the state; never 0 */
  guint32 id;
} KvsClassKey;

typedef struct
{
  GMutex lock;
  GHashTable *ids;
  GPtrArray *keys; /* KvsClassKey, by id */
  gboolean is_full;
} KvsClassTable;

#define KVS_CLASS_CACHE_BITS 12

/* One worker's view, which spares it the lock. */
typedef struct
{
  KvsClassTable *table;
  KvsClassKey entries[1 << KVS_CLASS_CACHE_BITS];
} KvsClassCache;

void kvs_class_table_init (KvsClassTable *table);
void kvs_class_table_clear (KvsClassTable *table);
/* Fills in @key's id. Beyond KVS_MAX_KEYS it sets is_full and gives 0. */
void kvs_class_table_intern (KvsClassTable *table, KvsClassKey *key);

static inline guint64
kvs_class_key_hash (const KvsClassKey *key)
{
  return (key->reason * G_GUINT64_CONSTANT (0xc2b2ae3d27d4eb4f) + key->detail +
          ((guint64) key->kinds << 32)) *
         G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
}

static inline gboolean
kvs_class_key_equal (const KvsClassKey *a, const KvsClassKey *b)
{
  return ((a->reason ^ b->reason) | (a->detail ^ b->detail) | (a->kinds ^ b->kinds)) == 0;
}

static inline guint32
kvs_class_cache_get (KvsClassCache *cache, KvsKey reason, KvsKey detail, KvsState state)
{
  KvsClassKey key = { reason.value, detail.value,
                      1U << 24 | (guint32) state << 16 | (guint32) detail.kind << 8 | reason.kind };
  KvsClassKey *entry = &cache->entries[kvs_class_key_hash (&key) >> (64 - KVS_CLASS_CACHE_BITS)];

  if (G_UNLIKELY (!kvs_class_key_equal (entry, &key)))
    {
      *entry = key;
      kvs_class_table_intern (cache->table, entry);
    }
  return entry->id;
}

static inline KvsKey
kvs_class_key_get_reason (const KvsClassKey *key)
{
  return (KvsKey){ key->reason, key->kinds & 0xff };
}

static inline KvsKey
kvs_class_key_get_detail (const KvsClassKey *key)
{
  return (KvsKey){ key->detail, (key->kinds >> 8) & 0xff };
}

static inline KvsState
kvs_class_key_get_state (const KvsClassKey *key)
{
  return (key->kinds >> 16) & 0xff;
}
