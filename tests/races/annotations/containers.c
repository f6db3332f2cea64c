/* ThreadSanitizer does not see what GLib does to its containers. These wrappers count a call as one
 * access to the container, so that sharing one without a lock is reported. */

#include "annotations.h"

WRAP (GArray *, g_array_append_vals, (GArray * array, gconstpointer data, guint length))
{
  __tsan_write4 (&array->len);
  return __real_g_array_append_vals (array, data, length);
}

WRAP (GArray *, g_array_set_size, (GArray * array, guint length))
{
  __tsan_write4 (&array->len);
  return __real_g_array_set_size (array, length);
}

WRAP (void, g_ptr_array_add, (GPtrArray * array, gpointer item))
{
  __tsan_write4 (&array->len);
  __real_g_ptr_array_add (array, item);
}

WRAP (gboolean, g_hash_table_add, (GHashTable * table, gpointer key))
{
  __tsan_write4 (table);
  return __real_g_hash_table_add (table, key);
}

WRAP (gboolean, g_hash_table_insert, (GHashTable * table, gpointer key, gpointer value))
{
  __tsan_write4 (table);
  return __real_g_hash_table_insert (table, key, value);
}

WRAP (gboolean, g_hash_table_remove, (GHashTable * table, gconstpointer key))
{
  __tsan_write4 (table);
  return __real_g_hash_table_remove (table, key);
}

WRAP (gboolean, g_hash_table_contains, (GHashTable * table, gconstpointer key))
{
  __tsan_read4 (table);
  return __real_g_hash_table_contains (table, key);
}

WRAP (gpointer, g_hash_table_lookup, (GHashTable * table, gconstpointer key))
{
  __tsan_read4 (table);
  return __real_g_hash_table_lookup (table, key);
}
