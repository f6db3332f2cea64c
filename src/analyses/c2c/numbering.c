#include "analyses/c2c/numbering.h"

#include <string.h>

static inline guint32 *
find_slot (const KvsNumbering *numbering, guint64 a, guint64 b)
{
  guint64 hash = (a * 0x9e3779b97f4a7c15) ^ b;

  hash = (hash ^ (hash >> 32)) * 0xd6e8feb86659fd93;
  for (gsize i = hash >> 32;; i++)
    {
      guint32 *slot = &numbering->slots[i & (numbering->n_slots - 1)];

      if (!*slot || (numbering->keys[*slot - 1].a == a && numbering->keys[*slot - 1].b == b))
        return slot;
    }
}

static void
grow (KvsNumbering *numbering)
{
  numbering->n_slots = MAX (64, numbering->n_slots * 2);
  numbering->keys = g_renew (KvsNumberedKey, numbering->keys, numbering->n_slots / 2);
  g_free (numbering->slots);
  numbering->slots = g_new0 (guint32, numbering->n_slots);
  for (guint32 i = 0; i < numbering->n_keys; i++)
    *find_slot (numbering, numbering->keys[i].a, numbering->keys[i].b) = i + 1;
}

guint32
kvs_numbering_add (KvsNumbering *numbering, guint64 a, guint64 b)
{
  if (numbering->n_keys == numbering->n_slots / 2)
    grow (numbering);

  guint32 *slot = find_slot (numbering, a, b);

  if (!*slot)
    {
      numbering->keys[numbering->n_keys] = (KvsNumberedKey){ .a = a, .b = b };
      *slot = ++numbering->n_keys;
    }
  return *slot - 1;
}

void
kvs_numbering_reset (KvsNumbering *numbering)
{
  if (numbering->n_keys)
    memset (numbering->slots, 0, numbering->n_slots * sizeof (guint32));
  numbering->n_keys = 0;
}

void
kvs_numbering_clear (KvsNumbering *numbering)
{
  g_free (numbering->keys);
  g_free (numbering->slots);
  *numbering = (KvsNumbering){ 0 };
}

gpointer
kvs_numbering_find_element (KvsNumbering *numbering, GArray *array, guint64 a, guint64 b)
{
  guint32 number = kvs_numbering_add (numbering, a, b);

  if (number == array->len)
    g_array_set_size (array, number + 1);
  return array->data + (gsize) number * g_array_get_element_size (array);
}
