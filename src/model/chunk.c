#include "model/chunk.h"

#include <string.h>

/* With fewer spans to a class, a block's totals would take as long to read as its spans. */
#define MIN_SPANS_PER_CLASS 8
#define MAX_BLOCK_CLASSES (KVS_BLOCK_SPANS / MIN_SPANS_PER_CLASS)
/* Totals of fewer spans would cost more memory than they save time. */
#define MIN_SUMMED_SPANS 256
#define N_SLOTS (MAX_BLOCK_CLASSES * 4)

static gsize
get_columns_size (guint32 capacity, gboolean has_pcs)
{
  return ((gsize) capacity * (has_pcs ? 3 : 2) + 1) * sizeof (guint64) +
         capacity * sizeof (guint32);
}

KvsChunk *
kvs_chunk_new (guint32 first, guint32 capacity, gboolean has_pcs)
{
  guint64 *memory = kvs_bulk_alloc (get_columns_size (capacity, has_pcs));
  KvsChunk *chunk;

  if (!memory)
    return NULL;
  chunk = g_atomic_rc_box_new0 (KvsChunk);
  chunk->first = first;
  chunk->capacity = capacity;
  chunk->has_pcs = has_pcs;
  chunk->memory = memory;
  return chunk;
}

KvsChunk *
kvs_chunk_copy (const KvsChunk *chunk, guint32 capacity)
{
  KvsChunk *copy = kvs_chunk_new (chunk->first, capacity, chunk->has_pcs);
  const KvsChunkColumns from = kvs_chunk_lay_out (chunk, chunk->memory);
  const gsize length = chunk->length;
  KvsChunkColumns to;

  if (!copy)
    return NULL;
  copy->length = chunk->length;
  to = kvs_chunk_lay_out (copy, copy->memory);
  memcpy (to.starts, from.starts, (length + 1) * sizeof *to.starts);
  memcpy (to.extents, from.extents, length * sizeof *to.extents);
  memcpy (to.classes, from.classes, length * sizeof *to.classes);
  if (to.pcs && from.pcs)
    memcpy (to.pcs, from.pcs, length * sizeof *to.pcs);
  return copy;
}

void
kvs_chunk_spill_if_needed (KvsChunk *chunk)
{
  chunk->spilled =
      kvs_spill_if_needed (chunk->memory, get_columns_size (chunk->capacity, chunk->has_pcs));
  if (chunk->spilled)
    chunk->memory = NULL;
}

KvsChunk *
kvs_chunk_ref (KvsChunk *chunk)
{
  return g_atomic_rc_box_acquire (chunk);
}

static void
chunk_clear (gpointer data)
{
  KvsChunk *chunk = data;

  kvs_bulk_free (chunk->memory, get_columns_size (chunk->capacity, chunk->has_pcs));
  g_clear_pointer (&chunk->spilled, kvs_spilled_free);
  g_free (chunk->totals);
  g_clear_pointer (&chunk->summary, kvs_summary_free);
}

void
kvs_chunk_unref (KvsChunk *chunk)
{
  g_atomic_rc_box_release_full (chunk, chunk_clear);
}

KvsTrackState
kvs_track_state_advance (KvsTrackState state, const KvsBlock *block)
{
  for (guint32 i = 0; i < block->count; i++)
    {
      const gint64 end = kvs_block_get_end (block, i);

      state.latest_end = MAX (state.latest_end, end);
      if (kvs_block_get_flags (block, i) & KVS_SPAN_THEN_GUEST)
        state.guest_time += block->starts[i + 1] - end;
    }
  return state;
}

/* Returns the number of classes, or 0 if there are too many. */
static guint
add_up_block (const KvsBlock *block, KvsTotals *totals)
{
  guint16 slots[N_SLOTS] = { 0 }; /* Each holds an index into @totals plus 1, or 0. */
  guint n_totals = 0;

  for (guint32 i = 0; i < block->count; i++)
    {
      const guint32 class_id = block->classes[i];
      const guint64 duration = kvs_block_get_duration (block, i);
      guint slot = class_id % N_SLOTS;
      KvsTotals *sum;

      while (slots[slot] && totals[slots[slot] - 1].class_id != class_id)
        slot = (slot + 1) % N_SLOTS;
      if (G_UNLIKELY (!slots[slot]))
        {
          if (n_totals == block->count / MIN_SPANS_PER_CLASS)
            return 0;
          totals[n_totals] = (KvsTotals){
            .class_id = class_id, .min = duration, .max = duration, .longest = block->first + i
          };
          slots[slot] = ++n_totals;
        }
      sum = &totals[slots[slot] - 1];
      sum->count++;
      sum->total += duration;
      sum->squares += (double) (gint64) duration * (double) (gint64) duration;
      sum->min = MIN (sum->min, duration);
      if (G_UNLIKELY (duration > sum->max))
        {
          sum->max = duration;
          sum->longest = block->first + i;
        }
    }
  return n_totals;
}

gboolean
kvs_chunk_seal (KvsChunk *chunk, const KvsChunk *previous)
{
  KvsTotals totals[KVS_CHUNK_BLOCKS * MAX_BLOCK_CLASSES];
  guint32 n_totals = 0;

  chunk->first_start = kvs_chunk_lay_out (chunk, chunk->memory).starts[0];
  chunk->states[0] =
      previous ? previous->states[KVS_CHUNK_BLOCKS] : (KvsTrackState){ .latest_end = G_MININT64 };
  for (guint i = 0; i < kvs_chunk_count_blocks (chunk); i++)
    {
      const guint32 first = i * KVS_BLOCK_SPANS;
      g_auto (KvsBlock) block =
          kvs_chunk_get_columns (chunk, first, MIN (first + KVS_BLOCK_SPANS, chunk->length));

      if (block.count >= MIN_SUMMED_SPANS)
        n_totals += add_up_block (&block, totals + n_totals);
      chunk->first_totals[i + 1] = n_totals;
      chunk->states[i + 1] = kvs_track_state_advance (chunk->states[i], &block);
    }
  if (n_totals == 0)
    return TRUE;
  chunk->totals = g_try_new (KvsTotals, n_totals);
  if (chunk->totals)
    memcpy (chunk->totals, totals, n_totals * sizeof *totals);
  return chunk->totals != NULL;
}
