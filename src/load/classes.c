#include "load/classes.h"

#include "base/limits.h"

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

void
kvs_class_table_init (KvsClassTable *table)
{
  *table = (KvsClassTable){ .ids = g_hash_table_new (hash_key, keys_equal),
                            .keys = g_ptr_array_new_with_free_func (g_free) };
  g_mutex_init (&table->lock);
}

void
kvs_class_table_clear (KvsClassTable *table)
{
  g_hash_table_unref (table->ids);
  g_ptr_array_unref (table->keys);
  g_mutex_clear (&table->lock);
}

void
kvs_class_table_intern (KvsClassTable *table, KvsClassKey *key)
{
  g_autoptr (GMutexLocker) locker = g_mutex_locker_new (&table->lock);
  KvsClassKey *known = g_hash_table_lookup (table->ids, key);

  if (known)
    key->id = known->id;
  else if (table->keys->len == KVS_MAX_KEYS)
    {
      key->id = 0;
      g_atomic_int_set (&table->is_full, TRUE);
    }
  else
    {
      key->id = table->keys->len;
      known = g_memdup2 (key, sizeof *key);
      g_ptr_array_add (table->keys, known);
      g_hash_table_add (table->ids, known);
    }
}
