#include "base/spill-array.h"

#include "base/out-of-memory.h"
#include "base/spill.h"

/* Most arrays are short, so the first page starts small and grows by this factor. */
#define MIN_ELEMENTS 16
#define GROWTH 4

G_STATIC_ASSERT (KVS_PAGE_ELEMENTS == MIN_ELEMENTS << 8);

typedef struct
{
  gsize size;
  guint8 *memory; /* It is NULL while the page is only in the file. */
  KvsSpilled *spilled;
  GHashTable *changes; /* The elements that were set after it was spilled, by position. */
} Page;

static Page *
get_page (const KvsSpillArray *array, guint index)
{
  return &g_array_index (array->pages, Page, index);
}

static void
page_clear (gpointer data)
{
  Page *page = data;

  kvs_bulk_free (g_steal_pointer (&page->memory), page->size);
  g_clear_pointer (&page->spilled, kvs_spilled_free);
  g_clear_pointer (&page->changes, g_hash_table_unref);
}

KvsSpillArray *
kvs_spill_array_new (gsize element_size)
{
  KvsSpillArray *array = g_new (KvsSpillArray, 1);

  *array = (KvsSpillArray){ .element_size = element_size,
                            .pages = g_array_new (FALSE, FALSE, sizeof (Page)) };
  g_array_set_clear_func (array->pages, page_clear);
  return array;
}

void
kvs_spill_array_free (KvsSpillArray *array)
{
  g_array_unref (array->pages);
  g_free (array);
}

static guint8 *
allocate (gsize size)
{
  guint8 *memory = kvs_bulk_alloc (size);

  if (!memory)
    kvs_exit_out_of_memory ();
  return memory;
}

void
kvs_spill_array_make_room (KvsSpillArray *array)
{
  Page *full = array->pages->len ? get_page (array, array->pages->len - 1) : NULL;
  const gsize n_elements = CLAMP (array->length * GROWTH, MIN_ELEMENTS, KVS_PAGE_ELEMENTS);
  Page page = { .size = n_elements * array->element_size };

  page.memory = allocate (page.size);
  array->room = page.memory;
  array->room_end = page.memory + page.size;
  if (full && full->size < page.size)
    {
      memcpy (page.memory, full->memory, full->size);
      array->room += full->size;
      g_array_set_size (array->pages, 0);
    }
  else if (full && (full->spilled = kvs_spill_if_needed (full->memory, full->size)))
    full->memory = NULL;
  g_array_append_val (array->pages, page);
}

void
kvs_spill_array_set (KvsSpillArray *array, guint64 index, gconstpointer element)
{
  Page *page = get_page (array, index / KVS_PAGE_ELEMENTS);
  const gsize position = index % KVS_PAGE_ELEMENTS;

  if (!page->spilled)
    {
      memcpy (page->memory + position * array->element_size, element, array->element_size);
      return;
    }
  /* Writing to the file could fail, and the change would be lost. */
  if (!page->changes)
    page->changes = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_hash_table_insert (page->changes, GSIZE_TO_POINTER (position),
                       g_memdup2 (element, array->element_size));
}

guint
kvs_spill_array_count_pages (const KvsSpillArray *array)
{
  return array->pages->len;
}

static void
read_back (Page *page, gsize element_size)
{
  GHashTableIter iter;
  gpointer position, element;

  page->memory = allocate (page->size);
  kvs_spilled_read (page->spilled, 0, page->memory, page->size);
  if (!page->changes)
    return;
  for (g_hash_table_iter_init (&iter, page->changes);
       g_hash_table_iter_next (&iter, &position, &element);)
    memcpy (page->memory + GPOINTER_TO_SIZE (position) * element_size, element, element_size);
}

gconstpointer
kvs_spill_array_open_page (KvsSpillArray *array, guint index, guint *n_elements)
{
  Page *page = get_page (array, index);

  if (page->spilled)
    read_back (page, array->element_size);
  *n_elements = MIN (array->length - (guint64) index * KVS_PAGE_ELEMENTS, KVS_PAGE_ELEMENTS);
  return page->memory;
}

void
kvs_spill_array_close_page (KvsSpillArray *array, guint index)
{
  Page *page = get_page (array, index);

  if (page->spilled)
    kvs_bulk_free (g_steal_pointer (&page->memory), page->size);
}

void
kvs_spill_array_drop_page (KvsSpillArray *array, guint index)
{
  page_clear (get_page (array, index));
}
