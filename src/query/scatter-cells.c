/* Turns a view of a scatter into columns of counts or cells. */

#include "query/scatter-private.h"

#include <string.h>

/* Goes through the columns from left to right, and counts one at a time. */
typedef struct
{
  KvsColumns columns;
  gint64 to;
  guint column;
  gint64 column_end;
  guint32 counts[KVS_N_SCATTER_KEYS]; /* of that column, by key */
  gboolean is_empty;

  /* One of these two takes the result. */
  guint32 *shade_counts;
  KvsScatterCell *cells;
  const KvsScatterInfo *info;
  guint bins_per_row;
  guint n_rows;

  const KvsScatterChunk *chunk;
  const KvsTrack *track;
  guint chunk_number;
  KvsBlock spans; /* They are read only where the chunk's nodes will not do. */
} Walk;

KvsColumns
kvs_columns_for_view (KvsRange view, guint max_count)
{
  const guint64 least = ((guint64) (view.to - view.from) + max_count - 1) / max_count;
  const guint shift = least > 1 ? g_bit_storage (least - 1) : 0;
  const gint64 from = (gint64) ((guint64) view.from >> shift << shift);

  return (KvsColumns){ .from = from,
                       .shift = shift,
                       .count = (guint) ((view.to - 1 - from) >> shift) + 1 };
}

/* A frame has up to a quarter of a million cells, so this does without branches. */
static inline KvsScatterCell
make_cell (const guint32 *counts)
{
  guint64 most = 0; /* a count, and below it its shade */
  guint32 shown = 0;

#pragma GCC unroll 16
  for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
    if (shade != KVS_SHADE_MUTED)
      {
        shown += counts[shade];
        most = MAX (most, (guint64) counts[shade] << KVS_KEY_SHADE_BITS | shade);
      }
  return (KvsScatterCell){ .count = shown ? shown : counts[KVS_SHADE_MUTED],
                           .shade = shown ? most % KVS_KEY_SHADES : KVS_SHADE_MUTED };
}

/* Inlined, the compiler would do each addition twice: in vectors, and alone for make_cell (). */
G_GNUC_NO_INLINE static gboolean
add_up_bins (guint32 *restrict sums, const guint32 *restrict counts, guint n_bins)
{
  guint32 any = 0;

  memset (sums, 0, KVS_KEY_SHADES * sizeof *sums);
  for (; n_bins > 0; n_bins--, counts += KVS_KEY_SHADES)
    for (guint shade = 0; shade < KVS_KEY_SHADES; shade++)
      sums[shade] += counts[shade];
  for (guint shade = 0; shade < KVS_KEY_SHADES; shade++)
    any |= sums[shade];
  return any != 0;
}

static void
finish_cells (Walk *walk)
{
  const guint first = walk->info->first_bin, end = walk->info->end_bin;
  KvsScatterCell *cell = walk->cells + (gsize) walk->column * walk->n_rows;
  guint32 sums[KVS_KEY_SHADES];

  for (guint bin = first; bin < end; bin += walk->bins_per_row, cell++)
    if (add_up_bins (sums, walk->counts + (gsize) bin * KVS_KEY_SHADES,
                     MIN (walk->bins_per_row, end - bin)))
      *cell = make_cell (sums);
  memset (walk->counts + (gsize) first * KVS_KEY_SHADES, 0, (end - first) * sizeof sums);
}

static void
finish_counts (Walk *walk)
{
  guint32 *sums = walk->shade_counts + (gsize) walk->column * KVS_N_SHADES;

  for (guint bin = walk->info->first_bin; bin < walk->info->end_bin; bin++)
    {
      guint32 *counts = walk->counts + (gsize) bin * KVS_KEY_SHADES;

      for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
        sums[shade] += counts[shade];
      memset (counts, 0, KVS_KEY_SHADES * sizeof *counts);
    }
}

static void
finish_column (Walk *walk)
{
  if (!walk->is_empty)
    (walk->cells ? finish_cells : finish_counts) (walk);
}

/* Moves on to the column of @time, which is about to be counted. */
static inline void
advance (Walk *walk, gint64 time)
{
  if (time >= walk->column_end)
    {
      finish_column (walk);
      walk->column = (guint) ((time - walk->columns.from) >> walk->columns.shift);
      walk->column_end = kvs_columns_get_start (walk->columns, walk->column + 1);
    }
  walk->is_empty = FALSE;
}

static void
count_spans (Walk *walk, guint first, guint end)
{
  const guint16 *keys = walk->chunk->keys;
  const gint64 *starts;

  if (!walk->spans.starts)
    walk->spans = kvs_track_read_chunk (walk->track, walk->chunk_number);
  starts = walk->spans.starts;
  for (guint i = first; i < end && starts[i] < walk->to; i++)
    if (starts[i] >= walk->columns.from)
      {
        advance (walk, starts[i]);
        walk->counts[keys[i]]++;
      }
}

static void
count_node (Walk *walk, const KvsScatterNode *node)
{
  const KvsScatterNode *child = walk->chunk->nodes + node->children;
  const KvsScatterEntry *entries = walk->chunk->entries + node->first_entry;

  if (node->last_start < walk->columns.from || node->start >= walk->to)
    return;
  if (node->start >> walk->columns.shift == node->last_start >> walk->columns.shift)
    {
      advance (walk, node->start);
      for (guint i = 0; i < node->n_entries; i++)
        walk->counts[entries[i].key] += entries[i].count;
      return;
    }
  if (node->split - node->first >= KVS_MIN_SCATTER_SPANS)
    count_node (walk, child++);
  else
    count_spans (walk, node->first, node->split);
  if (node->end - node->split >= KVS_MIN_SCATTER_SPANS)
    count_node (walk, child);
  else
    count_spans (walk, node->split, node->end);
}

static void
walk_lane (Walk *walk, const KvsScatter *scatter, guint vcpu, KvsColumns columns)
{
  const KvsTrack *track = kvs_trace_get_track (scatter->trace, vcpu, scatter->info.kind);
  KvsIndexRange rest;

  walk->track = track;
  walk->info = &scatter->info;
  walk->columns = columns;
  walk->to = kvs_columns_get_start (columns, columns.count);
  walk->column_end = columns.from;
  walk->is_empty = TRUE;
  rest = kvs_track_find_starts (track, (KvsRange){ .from = columns.from, .to = walk->to });
  while (rest.first < rest.end)
    {
      const guint chunk = kvs_track_find_chunk (track, rest.first);
      const KvsIndexRange spans = kvs_track_get_chunk_spans (track, chunk);

      walk->chunk = &scatter->chunks[scatter->first_chunks[vcpu] + chunk];
      walk->chunk_number = chunk;
      walk->spans.starts = NULL;
      if (walk->chunk->nodes)
        count_node (walk, walk->chunk->nodes);
      else
        count_spans (walk, 0, spans.end - spans.first);
      kvs_block_clear (&walk->spans);
      rest.first = spans.end;
    }
  finish_column (walk);
}

void
kvs_scatter_count (const KvsScatter *scatter, guint vcpu, KvsColumns columns, guint32 *counts)
{
  Walk walk = { .shade_counts = counts };

  memset (counts, 0, (gsize) columns.count * KVS_N_SHADES * sizeof *counts);
  walk_lane (&walk, scatter, vcpu, columns);
}

guint
kvs_scatter_count_rows (const KvsScatter *scatter, guint bins_per_row)
{
  return (scatter->info.end_bin - scatter->info.first_bin + bins_per_row - 1) / bins_per_row;
}

void
kvs_scatter_get_cells (const KvsScatter *scatter, guint vcpu, KvsColumns columns,
                       guint bins_per_row, KvsScatterCell *cells)
{
  Walk walk = { .cells = cells,
                .bins_per_row = bins_per_row,
                .n_rows = kvs_scatter_count_rows (scatter, bins_per_row) };

  if (walk.n_rows == 0)
    return;
  memset (cells, 0, (gsize) columns.count * walk.n_rows * sizeof *cells);
  walk_lane (&walk, scatter, vcpu, columns);
}
