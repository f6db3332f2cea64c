/* Turns a range of a row into pixel columns or boxes. */

#include "base/compiler.h"
#include "query/shading-private.h"

#include <string.h>

typedef struct
{
  const KvsShadedRow *row;
  const gint64 *edges;
  KvsPixel *pixels;
  guint width;
  guint x; /* time only moves forward, and this with it */
} Brush;

static gint64
round_edge (gint64 time, guint64 column_time)
{
  return column_time
             ? (gint64) ((guint64) time & G_MAXUINT64 << (63 - __builtin_clzll (column_time)))
             : time;
}

static gint64
divide_range (gint64 from, gint64 to, guint parts, guint part)
{
  guint64 span = (guint64) to - (guint64) from;

  return (gint64) (from + span / parts * part + span % parts * part / parts);
}

gint64
kvs_pixel_edge (gint64 from, gint64 to, guint width, guint x)
{
  return round_edge (divide_range (from, to, width, x), ((guint64) to - (guint64) from) / width);
}

/* All of kvs_pixel_edge () without its divisions. */
static void
fill_edges (gint64 from, gint64 to, guint width, gint64 *edges)
{
  guint64 span = (guint64) to - (guint64) from, step = span / width, excess = span % width,
          carried = 0;

  for (guint x = 0; x <= width; x++)
    {
      edges[x] = round_edge (from, step);
      carried += excess;
      from = (gint64) (from + step + (carried >= width));
      carried -= carried >= width ? width : 0;
    }
}

static inline void
move_to (Brush *brush, gint64 time)
{
  while (brush->x + 1 < brush->width && brush->edges[brush->x + 1] <= time)
    brush->x++;
}

KVS_HOT_INLINE void
paint_stretch (Brush *brush, gint64 start, gint64 end, guint shade, float duration,
               guint lasting_marks)
{
  start = MAX (start, brush->edges[0]);
  end = MIN (end, brush->edges[brush->width]);
  if (shade == KVS_SHADE_NONE)
    return;
  while (start < end)
    {
      gint64 stop;
      KvsPixel *pixel;

      move_to (brush, start);
      pixel = &brush->pixels[brush->x];
      stop = MIN (end, brush->edges[brush->x + 1]);
      pixel->shares[shade] += (float) (stop - start);
      pixel->marks |= lasting_marks;
      kvs_pixel_add_longest (pixel, duration, shade);
      start = stop;
    }
}

KVS_HOT_INLINE void
paint_stroke (Brush *brush, KvsStroke stroke)
{
  if (G_LIKELY (stroke.start >= brush->edges[0] && stroke.start < brush->edges[brush->width]))
    {
      move_to (brush, stroke.start);
      if (stroke.next_start <= brush->edges[brush->x + 1])
        {
          kvs_pixel_add_stroke (&brush->pixels[brush->x], &stroke);
          return;
        }
      brush->pixels[brush->x].marks |= stroke.marks;
    }
  paint_stretch (brush, stroke.start, stroke.end, stroke.shade, (float) (stroke.end - stroke.start),
                 stroke.marks & (KVS_MARK_HIGHLIGHTED | KVS_MARK_DOUBTFUL));
  paint_stretch (brush, stroke.end, stroke.next_start, stroke.gap_shade, 0, 0);
}

static void
paint_spans (Brush *brush, guint32 first, guint32 end)
{
  /* Copies, which the compiler need not read again after each write to a pixel. */
  const KvsTrack track = *brush->row->track;
  const KvsShadedRow row = { &track, brush->row->looks };

  for (guint32 index = first; index < end; index++)
    {
      const gint64 left = brush->edges[brush->x], right = brush->edges[brush->x + 1];
      KvsPixel *pixel = &brush->pixels[brush->x];
      KvsStroke stroke = kvs_shaded_row_get_stroke (&row, index);

      while (stroke.start >= left && stroke.next_start < right)
        {
          kvs_pixel_add_stroke (pixel, &stroke);
          if (++index == end)
            return;
          stroke = kvs_shaded_row_get_stroke (&row, index);
        }
      paint_stroke (brush, stroke);
    }
}

static void
paint_node (Brush *brush, const KvsShadeNode *node)
{
  const KvsShadeNode *child = brush->row->nodes + node->children;

  if (node->last.next_start < brush->edges[0] || node->start >= brush->edges[brush->width])
    return;
  __builtin_prefetch (child);
  __builtin_prefetch (child + 1);
  move_to (brush, node->start);
  if (node->start >= brush->edges[0] && node->last.start < brush->edges[brush->x + 1])
    {
      kvs_pixel_add (&brush->pixels[brush->x], &node->rest);
      paint_stroke (brush, node->last);
      return;
    }

  if (node->split - node->first >= KVS_MIN_NODE_SPANS)
    paint_node (brush, child++);
  else
    paint_spans (brush, node->first, node->split);
  if (node->end - node->split >= KVS_MIN_NODE_SPANS)
    paint_node (brush, child);
  else
    paint_spans (brush, node->split, node->end);
}

void
kvs_shading_get_pixels (const KvsShading *shading, guint row, gint64 from, gint64 to, guint width,
                        KvsPixel *pixels)
{
  g_autofree gint64 *edges = g_new (gint64, width + 1);
  Brush brush = { &shading->rows[row], edges, pixels, width };

  if (width == 0)
    return;
  fill_edges (from, to, width, edges);
  memset (pixels, 0, width * sizeof *pixels);
  if (brush.row->nodes)
    paint_node (&brush, brush.row->nodes);
  else
    paint_spans (&brush, 0, brush.row->track->length);

  for (guint x = width; x-- > 0;)
    {
      gint64 time = edges[x + 1] - edges[x];
      float scale = time ? 1 / (float) time : 0;

      for (guint shade = 0; shade < KVS_N_SHADES; shade++)
        pixels[x].shares[shade] *= scale;
      /* With less than a nanosecond to a column, several show the same one. */
      if (time == 0 && x + 1 < width)
        pixels[x] = pixels[x + 1];
    }
}

gboolean
kvs_shading_get_boxes (const KvsShading *shading, guint row_index, gint64 from, gint64 to,
                       guint max_spans, GArray *boxes)
{
  const KvsShadedRow *row = &shading->rows[row_index];
  guint32 first = MAX (kvs_track_search (row->track, from), 1) - 1,
          end = kvs_track_search (row->track, to);

  g_array_set_size (boxes, 0);
  if (end > first && end - first > max_spans)
    return FALSE;
  for (guint32 index = first; index < end; index++)
    {
      KvsStroke stroke = kvs_shaded_row_get_stroke (row, index);
      KvsBox span = { stroke.start, stroke.end, index, stroke.shade, stroke.marks };
      KvsBox gap = { stroke.end, stroke.next_start, index, stroke.gap_shade };

      if (span.shade != KVS_SHADE_NONE && (span.end > from || span.start >= from))
        g_array_append_val (boxes, span);
      if (gap.shade != KVS_SHADE_NONE && gap.end > MAX (gap.start, from) && gap.start < to)
        g_array_append_val (boxes, gap);
    }
  return TRUE;
}

void
kvs_trace_count_exits (const KvsTrace *trace, gint64 from, gint64 to, guint width, guint64 *counts)
{
  memset (counts, 0, width * sizeof *counts);
  for (guint lane = 0; lane < trace->n_lanes; lane++)
    {
      const KvsTrack *exits = &trace->lanes[lane].tracks[KVS_REPORT_VMEXIT];
      guint32 first = kvs_track_search (exits, from);

      for (guint x = 0; x < width && first < exits->length; x++)
        {
          guint32 end = kvs_track_search (exits, divide_range (from, to, width, x + 1));

          counts[x] += end - first;
          first = end;
        }
    }
}
