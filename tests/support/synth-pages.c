#include "synth-pages.h"

#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#define PAGES_PER_CHUNK 10
#define DELTA_BITS 27
#define MAX_SHORT_SIZE 112
#define DISCARDED_SIZE 16
#define TYPE_PADDING 29
#define TYPE_TIME_EXTEND 30
#define TYPE_TIME_STAMP 31
/* The kernel adds this as an int, so it fills the upper half of a 64-bit word. */
#define MISSED_EVENTS G_GUINT64_CONSTANT (0xffffffff80000000)
#define MISSED_STORED (1 << 30)

typedef struct
{
  guint64 offset, size;
} Extent;

gboolean
kvs_synth_dat_is_compressed (const KvsSynthDat *settings)
{
  return settings->compression && !g_str_equal (settings->compression, "none");
}

void
kvs_synth_dat_compress (const KvsSynthDat *settings, KvsBlob *out, const KvsBlob *plain)
{
  uLongf size = MAX (ZSTD_compressBound (plain->size), compressBound (plain->size));
  g_autofree guint8 *packed = g_malloc (size);
  if (g_str_equal (settings->compression, "zlib"))
    g_assert_cmpint (compress (packed, &size, plain->data, plain->size), ==, Z_OK);
  else
    size = ZSTD_compress (packed, size, plain->data, plain->size, ZSTD_CLEVEL_DEFAULT);
  g_assert_false (ZSTD_isError (size));
  kvs_blob_u32 (out, size);
  kvs_blob_u32 (out, plain->size);
  kvs_blob_bytes (out, packed, size);
}

static void
spill_chunk (KvsSynthPages *pages)
{
  g_auto (KvsBlob) packed = { .big_endian = pages->machine->big_endian };
  KvsBlob *blob = &pages->chunk;
  if (kvs_synth_dat_is_compressed (pages->settings))
    {
      kvs_synth_dat_compress (pages->settings, &packed, &pages->chunk);
      blob = &packed;
    }
  Extent extent = { ftello (pages->spill), blob->size };
  g_array_append_val (pages->extents, extent);
  pages->size += blob->size;
  kvs_file_drain (pages->spill, blob);
  pages->chunk.size = 0;
}

static void
close_page (KvsSynthPages *pages)
{
  if (!pages->page_open)
    return;
  guint word = pages->machine->long_size;
  gsize end = pages->chunk.size;
  guint64 commit = end - pages->page_start - 8 - word;
  kvs_blob_extend (&pages->chunk, pages->page_start + pages->machine->page_size - end);
  if (pages->page_follows_loss)
    commit |= MISSED_EVENTS;
  if (pages->page_lost > 0)
    {
      commit |= MISSED_STORED;
      kvs_blob_set (&pages->chunk, end, word, pages->page_lost);
    }
  kvs_blob_set (&pages->chunk, pages->page_start + 8, word, commit);
  pages->page_open = FALSE;
  if (pages->chunk.size >= (gsize) PAGES_PER_CHUNK * pages->machine->page_size)
    spill_chunk (pages);
}

static void
open_page (KvsSynthPages *pages, guint64 time)
{
  pages->page_open = TRUE;
  pages->page_start = pages->chunk.size;
  pages->page_follows_loss = pages->loss_pending;
  pages->page_lost = pages->pending_lost;
  pages->loss_pending = FALSE;
  pages->pending_lost = 0;
  pages->time = time;
  kvs_blob_u64 (&pages->chunk, time);
  kvs_blob_extend (&pages->chunk, pages->machine->long_size);
}

static void
put_header (KvsSynthPages *pages, guint32 type, guint64 delta)
{
  delta &= (1 << DELTA_BITS) - 1;
  kvs_blob_u32 (&pages->chunk,
                pages->machine->big_endian ? type << DELTA_BITS | delta : delta << 5 | type);
}

static gboolean
page_takes (const KvsSynthPages *pages, const KvsSynthItem *item)
{
  /* Leaves room for the longest prefix, and for the count of lost events. */
  gsize needed = item->size + 16 + (pages->settings->discarded_events ? DISCARDED_SIZE : 0) +
                 (pages->page_lost ? 8 : 0);
  return pages->page_open &&
         pages->chunk.size - pages->page_start + needed <= pages->machine->page_size &&
         (item->time >= pages->time || pages->settings->absolute_stamps) &&
         (item->time ^ pages->time) >> 59 == 0;
}

static void
add_event (KvsSynthPages *pages, const KvsSynthItem *item)
{
  gboolean is_first = !page_takes (pages, item);
  if (is_first)
    {
      close_page (pages);
      open_page (pages, item->time);
      g_assert (page_takes (pages, item));
    }
  if (pages->settings->discarded_events && item->time > pages->time)
    {
      put_header (pages, TYPE_PADDING, 1);
      kvs_blob_u32 (&pages->chunk, DISCARDED_SIZE - 4);
      kvs_blob_extend (&pages->chunk, DISCARDED_SIZE - 8);
      pages->time++;
    }
  guint64 delta = item->time - pages->time;
  if (delta >> DELTA_BITS || (is_first && pages->settings->pages_begin_with_time))
    {
      gboolean absolute = pages->settings->absolute_stamps;
      guint64 value = absolute ? item->time : delta;
      put_header (pages, absolute ? TYPE_TIME_STAMP : TYPE_TIME_EXTEND, value);
      kvs_blob_u32 (&pages->chunk, value >> DELTA_BITS);
      delta = 0;
    }
  put_header (pages, item->size > MAX_SHORT_SIZE ? 0 : item->size / 4, delta);
  if (item->size > MAX_SHORT_SIZE)
    kvs_blob_u32 (&pages->chunk, item->size + 4);
  kvs_blob_bytes (&pages->chunk, item->data, item->size);
  pages->time = item->time;
  pages->n_events++;
}

void
kvs_synth_pages_add (KvsSynthPages *pages, const KvsSynthItem *item)
{
  if (item->kind == KVS_ITEM_EVENT)
    add_event (pages, item);
  else if (item->kind == KVS_ITEM_SKIP)
    pages->n_events += item->count;
  else if (item->kind == KVS_ITEM_LOSS)
    {
      close_page (pages);
      pages->loss_pending = TRUE;
      pages->pending_lost += item->count;
      pages->n_lost += item->count;
    }
}

void
kvs_synth_pages_flush (KvsSynthPages *pages)
{
  close_page (pages);
  if (pages->chunk.size > 0)
    spill_chunk (pages);
  g_assert_no_errno (fflush (pages->spill));
}

void
kvs_synth_pages_drain (KvsSynthPages *pages, FILE *out)
{
  for (guint i = 0; i < pages->extents->len; i++)
    {
      const Extent *extent = &g_array_index (pages->extents, Extent, i);
      guint8 *to = kvs_blob_extend (&pages->chunk, extent->size);
      g_assert_cmpint (pread (fileno (pages->spill), to, extent->size, extent->offset), ==,
                       extent->size);
      kvs_file_drain (out, &pages->chunk);
    }
  g_clear_pointer (&pages->extents, g_array_unref);
  kvs_blob_clear (&pages->chunk);
}

void
kvs_synth_pages_init (KvsSynthPages *pages, const KvsSynthMachine *machine,
                      const KvsSynthDat *settings, FILE *spill)
{
  *pages = (KvsSynthPages){
    .machine = machine,
    .settings = settings,
    .spill = spill,
    .chunk.big_endian = machine->big_endian,
    .extents = g_array_new (FALSE, FALSE, sizeof (Extent)),
  };
}
