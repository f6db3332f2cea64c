#include "model/track-builder.h"

#include "model/chunk.h"

/* Most tracks are short, so the first chunk starts small. It grows fourfold while that wastes
 * little, and then twofold. */
#define MIN_CAPACITY 4
#define GROW(capacity) ((capacity) * ((capacity) < 256 ? 4 : 2))
/* The end of the last block must fit a span's index. */
#define MAX_CHUNKS (G_MAXUINT32 / KVS_CHUNK_SPANS)

G_STATIC_ASSERT (KVS_CHUNK_SPANS == MIN_CAPACITY << 12);

KvsTrackBuilder *
kvs_track_builder_new (KvsKindFlags flags)
{
  KvsTrackBuilder *builder = g_new0 (KvsTrackBuilder, 1);

  builder->flags = flags;
  builder->chunks = g_ptr_array_new_with_free_func ((GDestroyNotify) kvs_chunk_unref);
  return builder;
}

void
kvs_track_builder_free (KvsTrackBuilder *builder)
{
  g_ptr_array_unref (builder->chunks);
  g_free (builder);
}

void
kvs_track_builder_clear (KvsTrackBuilder *builder)
{
  *builder = (KvsTrackBuilder){ .flags = builder->flags, .chunks = builder->chunks };
  g_ptr_array_set_size (builder->chunks, 0);
}

/* Brings the open chunk's length up to date. NULL before the first span. */
static KvsChunk *
get_open_chunk (const KvsTrackBuilder *builder)
{
  KvsChunk *chunk = builder->chunks->len ? builder->chunks->pdata[builder->chunks->len - 1] : NULL;

  if (chunk)
    chunk->length = builder->length;
  return chunk;
}

gboolean
kvs_track_builder_make_room (KvsTrackBuilder *builder)
{
  const KvsChunk *full = get_open_chunk (builder);
  const gboolean grows = full && full->capacity < KVS_CHUNK_SPANS;
  KvsChunkColumns columns;
  KvsChunk *chunk;

  if (builder->chunks->len == MAX_CHUNKS)
    return FALSE;
  chunk = grows ? kvs_chunk_copy (full, GROW (full->capacity))
                : kvs_chunk_new (builder->chunks->len * KVS_CHUNK_SPANS,
                                 full ? KVS_CHUNK_SPANS : MIN_CAPACITY,
                                 (builder->flags & KVS_KIND_HAS_PCS) != 0);
  if (!chunk)
    return FALSE;
  if (grows)
    g_ptr_array_remove_index (builder->chunks, builder->chunks->len - 1);
  g_ptr_array_add (builder->chunks, chunk);
  columns = kvs_chunk_lay_out (chunk, chunk->memory);
  builder->starts = columns.starts;
  builder->extents = columns.extents;
  builder->pcs = columns.pcs;
  builder->classes = columns.classes;
  builder->length = chunk->length;
  builder->capacity = chunk->capacity;
  return TRUE;
}

static const KvsChunk *
get_last_sealed_chunk (const KvsTrackBuilder *builder)
{
  return builder->n_sealed_chunks ? builder->chunks->pdata[builder->n_sealed_chunks - 1] : NULL;
}

gboolean
kvs_track_builder_seal (KvsTrackBuilder *builder, const guint32 *new_ids)
{
  const KvsChunk *open = get_open_chunk (builder);

  for (guint i = builder->n_sealed_chunks; i < builder->chunks->len; i++)
    {
      KvsChunk *chunk = builder->chunks->pdata[i];
      guint32 *classes = kvs_chunk_lay_out (chunk, chunk->memory).classes;

      for (guint32 position = builder->n_renumbered_spans - chunk->first, end = chunk->length;
           new_ids && position < end; position++)
        classes[position] = new_ids[classes[position]];
      builder->n_renumbered_spans = chunk->first + chunk->length;
      if (chunk == open)
        break;
      if (!kvs_chunk_seal (chunk, get_last_sealed_chunk (builder)))
        return FALSE;
      kvs_chunk_spill_if_needed (chunk);
      builder->n_sealed_chunks++;
    }
  return TRUE;
}

/* Takes @last, the open chunk or a copy of it. */
static KvsTrack *
make_track (const KvsTrackBuilder *builder, KvsChunk *last)
{
  const guint n_chunks = builder->chunks->len;
  KvsTrack *track;

  if (!kvs_chunk_seal (last, get_last_sealed_chunk (builder)))
    {
      kvs_chunk_unref (last);
      return NULL;
    }
  track = g_malloc (sizeof *track + n_chunks * sizeof (KvsChunk *));
  track->length = last->first + last->length;
  track->n_chunks = n_chunks;
  track->may_overlap = (builder->flags & KVS_KIND_OVERLAPS) != 0;
  for (guint i = 0; i + 1 < n_chunks; i++)
    track->chunks[i] = kvs_chunk_ref (builder->chunks->pdata[i]);
  track->chunks[n_chunks - 1] = last;
  return track;
}

KvsTrack *
kvs_track_builder_snapshot (KvsTrackBuilder *builder)
{
  const KvsChunk *open = get_open_chunk (builder);
  KvsChunk *copy;

  if (!open)
    return g_new0 (KvsTrack, 1);
  copy = kvs_track_builder_seal (builder, NULL) ? kvs_chunk_copy (open, open->length) : NULL;
  return copy ? make_track (builder, copy) : NULL;
}

KvsTrack *
kvs_track_builder_finish (KvsTrackBuilder *builder)
{
  KvsChunk *open = get_open_chunk (builder);
  KvsTrack *track;

  if (!open)
    return g_new0 (KvsTrack, 1);
  track =
      kvs_track_builder_seal (builder, NULL) ? make_track (builder, kvs_chunk_ref (open)) : NULL;
  kvs_track_builder_clear (builder);
  return track;
}
