/* Turns a view of a lane into pixel columns or boxes. */

#include "base/compiler.h"
#include "query/shading-private.h"

#include <string.h>

/* A span as it is drawn, with the gap that follows it. */
typedef struct
{
  gint64 start;
  gint64 end;
  gint64 gap_end;
  guint8 shade;
  guint8 marks;
  guint8 gap_shade;
} Shape;

/* The columns being filled. Until the end, their shares are times. */
typedef struct
{
  const gint64 *edges;
  KvsPixel *pixels;
  guint width;
  guint x; /* The column of the latest start. Starts only move forward, and so does this. */

  /* The chunk being drawn. */
  const KvsTrack *track;
  guint chunk;
  KvsBlock columns; /* It has only its first and its count until read_columns (). */
  const KvsSummary *summary;
  const guint8 *class_styles;
  const guint8 *span_styles; /* With these, the summary's keys are styles and not classes. */
} Canvas;

static gint64
round_edge (gint64 time, guint64 column_time)
{
  return column_time
             ? (gint64) ((guint64) time & G_MAXUINT64 << (63 - __builtin_clzll (column_time)))
             : time;
}

static gint64
divide_range (KvsRange view, guint parts, guint part)
{
  const guint64 length = (guint64) view.to - (guint64) view.from;

  return (gint64) (view.from + length / parts * part + length % parts * part / parts);
}

gint64
kvs_pixel_edge (KvsRange view, guint width, guint x)
{
  return round_edge (divide_range (view, width, x),
                     ((guint64) view.to - (guint64) view.from) / width);
}

/* This gives every kvs_pixel_edge () without its divisions. */
static void
fill_edges (KvsRange view, guint width, gint64 *edges)
{
  const guint64 length = (guint64) view.to - (guint64) view.from;
  const guint64 step = length / width, excess = length % width;
  guint64 carried = 0;
  gint64 time = view.from;

  for (guint x = 0; x <= width; x++)
    {
      edges[x] = round_edge (time, step);
      carried += excess;
      time = (gint64) (time + step + (carried >= width));
      carried -= carried >= width ? width : 0;
    }
}

static inline guint
get_shade (guint style)
{
  return style & ((1 << KVS_STYLE_SHADE_BITS) - 1);
}

static inline Shape
make_shape (gint64 start, gint64 end, gint64 gap_end, KvsSpanFlags flags, guint style)
{
  static const guint8 gap_shades[KVS_SPAN_HAS_GAP + 1] = {
    [0] = KVS_SHADE_NONE,
    [KVS_SPAN_THEN_GUEST] = KVS_SHADE_GUEST,
    [KVS_SPAN_THEN_LOST] = KVS_SHADE_LOST,
    [KVS_SPAN_HAS_GAP] = KVS_SHADE_LOST,
  };

  return (Shape){
    .start = start,
    .end = end,
    .gap_end = gap_end,
    .shade = get_shade (style),
    .marks = style >> KVS_STYLE_SHADE_BITS | (flags & KVS_SPAN_MOVED ? KVS_MARK_MIGRATION : 0),
    .gap_shade = gap_shades[flags & KVS_SPAN_HAS_GAP],
  };
}

static inline Canvas *
read_columns (Canvas *canvas)
{
  if (!canvas->columns.starts)
    canvas->columns = kvs_track_read_chunk (canvas->track, canvas->chunk);
  return canvas;
}

static inline Shape
get_shape (const Canvas *canvas, guint32 position)
{
  const KvsSpan span = kvs_block_get_span (&canvas->columns, position);

  return make_shape (span.start, span.end, span.gap_end, span.flags,
                     canvas->span_styles ? canvas->span_styles[position]
                                         : canvas->class_styles[span.class_id]);
}

static inline guint
get_key_style (const Canvas *canvas, guint32 key)
{
  return canvas->span_styles ? key : canvas->class_styles[key];
}

/* @longest is the length of the longest span among those that make up @time. */
static inline void
add_time (KvsPixel *pixel, guint shade, float time, float longest)
{
  if (G_UNLIKELY (shade == KVS_SHADE_NONE))
    return;
  pixel->shares[shade] += time;
  if (longest > pixel->longest && shade <= KVS_SHADE_OTHER)
    {
      pixel->longest = longest;
      pixel->longest_shade = shade;
    }
}

/* The shape must lie wholly in the column. */
static inline void
add_shape (KvsPixel *pixel, const Shape *shape)
{
  const float duration = (float) (shape->end - shape->start);

  add_time (pixel, shape->shade, duration, duration);
  add_time (pixel, shape->gap_shade, (float) (shape->gap_end - shape->end), 0);
  pixel->marks |= shape->marks;
}

static inline guint
find_column (const Canvas *canvas, guint x, gint64 time)
{
  while (x + 1 < canvas->width && canvas->edges[x + 1] <= time)
    x++;
  return x;
}

/* Spreads a stretch over its columns, from column @x on. Returns the last that it reached. */
KVS_HOT_INLINE guint
paint_stretch (const Canvas *canvas, guint x, KvsRange stretch, guint shade, float longest,
               guint lasting_marks)
{
  const gint64 end = MIN (stretch.to, canvas->edges[canvas->width]);

  if (shade == KVS_SHADE_NONE)
    return x;
  for (gint64 start = MAX (stretch.from, canvas->edges[0]), stop; start < end; start = stop)
    {
      x = find_column (canvas, x, start);
      stop = MIN (end, canvas->edges[x + 1]);
      add_time (&canvas->pixels[x], shade, (float) (stop - start), longest);
      canvas->pixels[x].marks |= lasting_marks;
    }
  return x;
}

KVS_HOT_INLINE void
paint_shape (Canvas *canvas, Shape shape)
{
  guint x;

  if (G_LIKELY (shape.start >= canvas->edges[0] && shape.start < canvas->edges[canvas->width]))
    {
      canvas->x = find_column (canvas, canvas->x, shape.start);
      if (shape.gap_end <= canvas->edges[canvas->x + 1])
        {
          add_shape (&canvas->pixels[canvas->x], &shape);
          return;
        }
      canvas->pixels[canvas->x].marks |= shape.marks;
    }
  x = paint_stretch (canvas, canvas->x, (KvsRange){ .from = shape.start, .to = shape.end },
                     shape.shade, (float) (shape.end - shape.start),
                     shape.marks & (KVS_MARK_HIGHLIGHTED | KVS_MARK_DOUBTFUL));
  paint_stretch (canvas, x, (KvsRange){ .from = shape.end, .to = shape.gap_end }, shape.gap_shade,
                 0, 0);
}

static void
paint_spans (Canvas *canvas, guint32 first, guint32 end)
{
  /* The compiler need not read this copy again after each write to a pixel. */
  const Canvas chunk = *read_columns (canvas);

  for (guint32 position = first; position < end; position++)
    {
      const gint64 left = chunk.edges[canvas->x], right = chunk.edges[canvas->x + 1];
      KvsPixel *pixel = &chunk.pixels[canvas->x];
      Shape shape = get_shape (&chunk, position);

      while (shape.start >= left && shape.gap_end < right)
        {
          add_shape (pixel, &shape);
          if (++position == end)
            return;
          shape = get_shape (&chunk, position);
        }
      paint_shape (canvas, shape);
    }
}

/* All of the node but its last span must lie in the current column. */
static inline void
add_node (Canvas *canvas, const KvsSummaryNode *node)
{
  const KvsSummaryEntry *entries = canvas->summary->entries + node->first_entry;
  KvsPixel *pixel = &canvas->pixels[canvas->x];
  guint styles = 0;

  for (guint i = 0; i < node->n_entries; i++)
    {
      const guint style = get_key_style (canvas, entries[i].key);

      add_time (pixel, get_shade (style), entries[i].time, entries[i].longest);
      styles |= style;
    }
  pixel->shares[KVS_SHADE_GUEST] += node->guest_time;
  pixel->shares[KVS_SHADE_LOST] += node->lost_time;
  pixel->marks |= styles >> KVS_STYLE_SHADE_BITS | (node->has_moved ? KVS_MARK_MIGRATION : 0);
  paint_shape (canvas, make_shape (node->last_start, node->last_end, node->last_gap_end,
                                   node->last_flags, get_key_style (canvas, node->last_key)));
}

static void
paint_node (Canvas *canvas, const KvsSummaryNode *node)
{
  const KvsSummaryNode *child = canvas->summary->nodes + node->children;

  if (MAX (node->reach, node->last_gap_end) < canvas->edges[0] ||
      node->start >= canvas->edges[canvas->width])
    return;
  __builtin_prefetch (child);
  __builtin_prefetch (child + 1);
  canvas->x = find_column (canvas, canvas->x, node->start);
  if (node->start >= canvas->edges[0] && node->reach < canvas->edges[canvas->x + 1])
    {
      add_node (canvas, node);
      return;
    }

  if (node->split - node->first >= KVS_MIN_NODE_SPANS)
    paint_node (canvas, child++);
  else
    paint_spans (canvas, node->first, node->split);
  if (node->end - node->split >= KVS_MIN_NODE_SPANS)
    paint_node (canvas, child);
  else
    paint_spans (canvas, node->split, node->end);
}

static const KvsShadedLane *
find_lane (const KvsShading *shading, KvsTrackRef ref)
{
  return g_hash_table_lookup (shading->lanes, kvs_shading_get_key (shading, ref));
}

/* The spans that touch @view, and the one whose gap may reach into it. */
static KvsIndexRange
find_visible_spans (const KvsShadedLane *lane, KvsRange view)
{
  return (KvsIndexRange){ .first = MAX (kvs_track_search_end (lane->track, view.from), 1) - 1,
                          .end = kvs_track_search (lane->track, view.to) };
}

static void
enter_chunk (Canvas *canvas, const KvsShadedLane *lane, guint chunk)
{
  const KvsIndexRange spans = kvs_track_get_chunk_spans (lane->track, chunk);

  kvs_block_clear (&canvas->columns);
  canvas->track = lane->track;
  canvas->chunk = chunk;
  canvas->columns = (KvsBlock){ .first = spans.first, .count = spans.end - spans.first };
  canvas->summary = lane->chunks[chunk].summary;
  canvas->class_styles = lane->class_styles;
  canvas->span_styles = lane->chunks[chunk].span_styles;
}

/* Overlapping spans can fill a column more than once. It is then shared out among them. */
static void
turn_times_into_shares (KvsPixel *pixel, gint64 column_time, gboolean may_overlap)
{
  float time = (float) column_time, sum = 0, scale;

  for (guint shade = 0; may_overlap && shade < KVS_N_SHADES; shade++)
    sum += pixel->shares[shade];
  time = MAX (time, sum);
  scale = time > 0 ? 1 / time : 0;
  for (guint shade = 0; shade < KVS_N_SHADES; shade++)
    pixel->shares[shade] *= scale;
}

/* @lane may be NULL. */
static void
add_lane (const KvsShadedLane *lane, const gint64 *edges, guint width, KvsPixel *pixels)
{
  Canvas canvas = { .edges = edges, .pixels = pixels, .width = width };
  KvsIndexRange spans;

  if (!lane)
    return;
  spans = find_visible_spans (lane, (KvsRange){ .from = edges[0], .to = edges[width] });
  for (guint32 index = spans.first; index < spans.end;
       index = canvas.columns.first + canvas.columns.count)
    {
      enter_chunk (&canvas, lane, kvs_track_find_chunk (lane->track, index));
      if (canvas.summary->nodes)
        paint_node (&canvas, canvas.summary->nodes);
      else
        paint_spans (&canvas, 0, canvas.columns.count);
    }
  kvs_block_clear (&canvas.columns);
}

static void
split_halts (const KvsShading *shading, guint owner, const gint64 *edges, guint width,
             KvsPixel *pixels)
{
  const gboolean *has_part = kvs_trace_get_info (shading->trace)->has_part;
  g_autofree guint8 *marks = g_new (guint8, width);

  /* Only exits set marks. A sleep that ends on another CPU would repeat that of the next one. */
  for (guint x = 0; x < width; x++)
    marks[x] = pixels[x].marks;
  add_lane (find_lane (shading, (KvsTrackRef){ .owner = owner, .kind = KVS_KIND_RESUME }), edges,
            width, pixels);
  if (has_part[KVS_PART_POLL])
    add_lane (find_lane (shading, (KvsTrackRef){ .owner = owner, .kind = KVS_KIND_SLEEP }), edges,
              width, pixels);
  for (guint x = 0; x < width; x++)
    {
      float *shares = pixels[x].shares;
      const float idle = MAX (shares[KVS_SHADE_IDLE] - shares[KVS_SHADE_RESUME], 0);

      shares[KVS_SHADE_IDLE] = has_part[KVS_PART_POLL] ? shares[KVS_SHADE_SLEEP] : idle;
      shares[KVS_SHADE_POLL] = MAX (idle - shares[KVS_SHADE_IDLE], 0);
      pixels[x].marks = marks[x];
    }
}

static void
paint_lane (const KvsShading *shading, KvsTrackRef ref, const gint64 *edges, guint width,
            KvsPixel *pixels)
{
  const KvsShadedLane *lane = find_lane (shading, ref);

  memset (pixels, 0, width * sizeof *pixels);
  if (!lane)
    return;
  add_lane (lane, edges, width, pixels);
  if (ref.kind == KVS_KIND_EXITS && kvs_trace_get_info (shading->trace)->has_part[KVS_PART_RESUME])
    split_halts (shading, ref.owner, edges, width, pixels);

  for (guint x = width; x-- > 0;)
    {
      turn_times_into_shares (&pixels[x], edges[x + 1] - edges[x], lane->may_overlap);
      /* With less than a nanosecond to a column, several show the same one. */
      if (edges[x] == edges[x + 1] && x + 1 < width)
        pixels[x] = pixels[x + 1];
    }
}

void
kvs_shading_get_pixels (const KvsShading *shading, KvsTrackRef lane, KvsRange view, guint width,
                        KvsPixel *pixels)
{
  g_autofree gint64 *edges = g_new (gint64, width + 1);

  if (width == 0)
    return;
  fill_edges (view, width, edges);
  paint_lane (shading, lane, edges, width, pixels);
}

KvsPixel
kvs_shading_get_whole (const KvsShading *shading, KvsTrackRef lane, KvsRange view)
{
  KvsPixel whole;

  paint_lane (shading, lane, (const gint64[]){ view.from, view.to }, 1, &whole);
  return whole;
}

gboolean
kvs_shading_get_boxes (const KvsShading *shading, KvsTrackRef lane, KvsRange view, guint max_spans,
                       GArray *boxes)
{
  const KvsShadedLane *shaded = find_lane (shading, lane);
  const KvsIndexRange spans = shaded ? find_visible_spans (shaded, view) : (KvsIndexRange){ 0 };
  Canvas canvas = { 0 };

  g_array_set_size (boxes, 0);
  if (spans.end > spans.first && spans.end - spans.first > max_spans)
    return FALSE;
  for (guint32 index = spans.first; index < spans.end; index++)
    {
      Shape shape;
      KvsBox span, gap;

      if (index >= canvas.columns.first + canvas.columns.count)
        enter_chunk (&canvas, shaded, kvs_track_find_chunk (shaded->track, index));
      shape = get_shape (read_columns (&canvas), index - canvas.columns.first);
      span = (KvsBox){ .start = shape.start,
                       .end = shape.end,
                       .index = index,
                       .shade = shape.shade,
                       .marks = shape.marks };
      gap = (KvsBox){
        .start = shape.end, .end = shape.gap_end, .index = index, .shade = shape.gap_shade
      };
      if (span.shade != KVS_SHADE_NONE && (span.end > view.from || span.start >= view.from))
        g_array_append_val (boxes, span);
      if (gap.shade != KVS_SHADE_NONE && gap.end > MAX (gap.start, view.from) &&
          gap.start < view.to)
        g_array_append_val (boxes, gap);
    }
  kvs_block_clear (&canvas.columns);
  return TRUE;
}

void
kvs_trace_count_exits (const KvsTrace *trace, KvsRange view, guint width, guint64 *counts)
{
  memset (counts, 0, width * sizeof *counts);
  for (guint owner = 0; owner < kvs_trace_count_vcpus (trace); owner++)
    {
      const KvsTrack *exits = kvs_trace_get_track (trace, owner, KVS_KIND_EXITS);
      guint32 first = kvs_track_search (exits, view.from);

      for (guint x = 0; x < width && first < kvs_track_get_length (exits); x++)
        {
          const guint32 end = kvs_track_search (exits, divide_range (view, width, x + 1));

          counts[x] += end - first;
          first = end;
        }
    }
}
