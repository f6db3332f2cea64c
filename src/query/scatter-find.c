/* Finds single spans of a scatter. */

#include "query/scatter-private.h"

static const KvsTrack *
get_track (const KvsScatter *scatter, guint vcpu)
{
  return kvs_trace_get_track (scatter->trace, vcpu, scatter->info.kind);
}

KvsShade
kvs_scatter_get_shade (const KvsScatter *scatter, guint vcpu, guint32 index)
{
  const KvsTrack *track = get_track (scatter, vcpu);
  const guint chunk = kvs_track_find_chunk (track, index);
  const guint16 *keys = scatter->chunks[scatter->first_chunks[vcpu] + chunk].keys;

  return keys[index - kvs_track_get_chunk_spans (track, chunk).first] % KVS_KEY_SHADES;
}

gboolean
kvs_scatter_find (const KvsScatter *scatter, guint vcpu, KvsRange range, guint64 least,
                  guint64 most, KvsSpanRef *found)
{
  const KvsTrack *track = get_track (scatter, vcpu);
  KvsIndexRange rest = kvs_track_find_starts (track, range);
  guint64 best_score = 0;

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &rest, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        const guint64 duration = kvs_block_get_duration (&block, i);
        KvsShade shade;
        guint64 score;

        if (duration < least || duration > most)
          continue;
        shade = kvs_scatter_get_shade (scatter, vcpu, block.first + i);
        score = (guint64) (shade != KVS_SHADE_MUTED) << 63 | (duration + 1);
        if (shade != KVS_SHADE_NONE && score > best_score)
          {
            best_score = score;
            *found =
                (KvsSpanRef){ .owner = vcpu, .kind = scatter->info.kind, .index = block.first + i };
          }
      }
  return best_score > 0;
}

/* The slowest of the chunk's spans in @wanted, among those of @own. @node is theirs, unless they
 * are too few to have one. */
static guint
find_slowest_in (const KvsScatterChunk *chunk, const KvsBlock *spans, const KvsScatterNode *node,
                 KvsIndexRange own, KvsIndexRange wanted)
{
  const KvsIndexRange common = { .first = MAX (own.first, wanted.first),
                                 .end = MIN (own.end, wanted.end) };
  const KvsScatterNode *child;
  guint best = KVS_NO_POSITION;

  if (common.first >= common.end || own.end - own.first < KVS_MIN_SCATTER_SPANS)
    {
      for (guint position = common.first; position < common.end; position++)
        best = kvs_scatter_choose_slower (chunk, spans, best, position);
      return best;
    }
  if (common.first == own.first && common.end == own.end)
    return node->slowest;
  child = chunk->nodes + node->children;
  best = find_slowest_in (chunk, spans, child,
                          (KvsIndexRange){ .first = own.first, .end = node->split }, wanted);
  child += node->split - own.first >= KVS_MIN_SCATTER_SPANS;
  return kvs_scatter_choose_slower (
      chunk, spans, best,
      find_slowest_in (chunk, spans, child, (KvsIndexRange){ .first = node->split, .end = own.end },
                       wanted));
}

gboolean
kvs_scatter_find_slowest (const KvsScatter *scatter, guint vcpu, KvsRange range, KvsSpanRef *found)
{
  const KvsTrack *track = get_track (scatter, vcpu);
  gint64 longest = -1;

  for (KvsIndexRange rest = kvs_track_find_starts (track, range); rest.first < rest.end;)
    {
      const guint index = kvs_track_find_chunk (track, rest.first);
      const KvsScatterChunk *chunk = &scatter->chunks[scatter->first_chunks[vcpu] + index];
      g_auto (KvsBlock) spans = kvs_track_read_chunk (track, index);
      const guint position = find_slowest_in (
          chunk, &spans, chunk->nodes, (KvsIndexRange){ .end = spans.count },
          (KvsIndexRange){ .first = rest.first - spans.first, .end = rest.end - spans.first });

      if (position != KVS_NO_POSITION &&
          (gint64) kvs_block_get_duration (&spans, position) > longest)
        {
          longest = (gint64) kvs_block_get_duration (&spans, position);
          *found = (KvsSpanRef){ .owner = vcpu,
                                 .kind = scatter->info.kind,
                                 .index = spans.first + position };
        }
      rest.first = spans.first + spans.count;
    }
  return longest >= 0;
}
