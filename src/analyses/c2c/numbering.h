#pragma once

#include <glib.h>

/* Numbers distinct pairs of integers 0, 1, 2… in the order in which they first come. A zeroed
 * struct is empty. Unlike a GHashTable, it needs no allocation per key. */

typedef struct
{
  guint64 a;
  guint64 b;
} KvsNumberedKey;

typedef struct
{
  KvsNumberedKey *keys; /* by number */
  guint32 n_keys;
  guint32 *slots; /* a number plus one, or 0 */
  gsize n_slots;
} KvsNumbering;

/* Returns the key's number. A new key gets the next free one. */
guint32 kvs_numbering_add (KvsNumbering *numbering, guint64 a, guint64 b);
/* Forgets the keys and keeps the memory. */
void kvs_numbering_reset (KvsNumbering *numbering);
void kvs_numbering_clear (KvsNumbering *numbering);

/* The element of @array, which grows with zeros, that belongs to a key. */
gpointer kvs_numbering_find_element (KvsNumbering *numbering, GArray *array, guint64 a, guint64 b);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsNumbering, kvs_numbering_clear)
