#pragma once

#include "base/compiler.h"

#include <glib.h>

/* An array that grows at its end and is read a page at a time. It counts as bulk, so its full pages
 * move to the temporary file when memory is short. One thread at a time may change it. */

#define KVS_PAGE_ELEMENTS 4096

/* The members are here only so that adding can be inlined. */
typedef struct
{
  guint8 *room; /* These two bound what the last page has free. */
  guint8 *room_end;
  gsize element_size;
  guint64 length;
  GArray *pages;
} KvsSpillArray;

KvsSpillArray *kvs_spill_array_new (gsize element_size);
void kvs_spill_array_free (KvsSpillArray *array);

void kvs_spill_array_make_room (KvsSpillArray *array);

/* Returns the place of a new last element, which the caller fills at once. */
KVS_HOT_INLINE gpointer
kvs_spill_array_add (KvsSpillArray *array)
{
  if (G_UNLIKELY (array->room == array->room_end))
    kvs_spill_array_make_room (array);
  array->length++;
  array->room += array->element_size;
  return array->room - array->element_size;
}

/* This is meant for recent elements. A change to one that has been spilled stays in memory. */
void kvs_spill_array_set (KvsSpillArray *array, guint64 index, gconstpointer element);

guint kvs_spill_array_count_pages (const KvsSpillArray *array);
/* The elements of a page, until it is closed or dropped. Threads may open different pages at once.
 */
gconstpointer kvs_spill_array_open_page (KvsSpillArray *array, guint index, guint *n_elements);
void kvs_spill_array_close_page (KvsSpillArray *array, guint index);
/* Frees a page that nobody will read again. Nothing may be added to the array afterwards. */
void kvs_spill_array_drop_page (KvsSpillArray *array, guint index);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSpillArray, kvs_spill_array_free)
