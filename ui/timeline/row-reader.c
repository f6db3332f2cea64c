#include "ui/timeline/row-reader.h"

#include "base/pool.h"

/* How far the thread reads ahead. Fresh memory for every row would cost a page fault each. */
#define MAX_BUFFERS 6

typedef struct
{
  KvsLaneShares shares;
  KvsPixel pixels[];
} Columns;

struct _KvsRowReader
{
  const KvsScene *scene;
  int width;
  double column_time;
  GArray *boxes;
  KvsPoolThread *thread;
  GAsyncQueue *ready; /* Columns */
  GAsyncQueue *spare;
  guint buffers_left; /* to allocate */
  Columns *current;
};

static int
to_column (const KvsRowReader *reader, gint64 time)
{
  return kvs_clamp_to_column (reader->scene, reader->column_time, reader->width, time);
}

/* Gives whole columns to boxes. A cost gets a column however short it is. */
static void
convert_boxes (const KvsRowReader *reader, KvsPixel *pixels)
{
  memset (pixels, 0, sizeof (KvsPixel) * (gsize) reader->width);
  for (int pass = 0; pass < 2; pass++)
    for (guint i = 0; i < reader->boxes->len; i++)
      {
        const KvsBox *box = &g_array_index (reader->boxes, KvsBox, i);
        gboolean is_cost = box->shade <= KVS_SHADE_OTHER;
        int from = MIN (to_column (reader, box->start), reader->width - 1);
        int to = MAX (to_column (reader, box->end), from + 1);

        if (is_cost != pass)
          continue;
        if (box->start >= reader->scene->visible.from)
          pixels[from].marks |= box->marks;
        if (box->shade == KVS_SHADE_NONE || (box->marks & KVS_MARK_UNPAIRED))
          continue;
        for (KvsPixel *pixel = pixels + from; pixel < pixels + to; pixel++)
          {
            memset (pixel->shares, 0, sizeof pixel->shares);
            pixel->shares[box->shade] = 1;
          }
      }
}

/* A box does not tell the parts of its halt, so its columns take those of the exact ones. */
static void
split_halts (const KvsRowReader *reader, KvsTrackRef lane, KvsPixel *pixels)
{
  g_autofree KvsPixel *exact = g_new (KvsPixel, (gsize) reader->width);

  kvs_shading_get_pixels (reader->scene->shading, lane, reader->scene->visible,
                          (guint) reader->width, exact);
  for (int x = 0; x < reader->width; x++)
    {
      const float halt = kvs_pixel_get_halt_share (&exact[x]);

      if (pixels[x].shares[KVS_SHADE_IDLE] > 0 && halt > 0)
        for (KvsShade shade = KVS_SHADE_IDLE; shade <= KVS_SHADE_RESUME; shade++)
          pixels[x].shares[shade] = exact[x].shares[shade] / halt;
    }
}

/* They are exact, so that they do not depend on the number of columns. */
static KvsLaneShares
find_shares (const KvsScene *scene, KvsTrackRef lane)
{
  const KvsPixel whole = kvs_shading_get_whole (scene->shading, lane, scene->visible);
  KvsLaneShares shares = { .guest = whole.shares[KVS_SHADE_GUEST] };

  for (KvsShade shade = 0; shade < KVS_SHADE_LOST; shade++)
    {
      shares.exits += shade <= KVS_SHADE_OTHER ? whole.shares[shade] : 0;
      shares.known += whole.shares[shade];
    }
  return shares;
}

/* Fills the pixels, from boxes where there are few. */
static void
read_row (const KvsRowReader *reader, KvsTrackRef lane, Columns *columns)
{
  const KvsScene *scene = reader->scene;
  guint max_boxes = (guint) (reader->width / kvs_scene_px (scene, KVS_MIN_BOX_DISTANCE));

  if (kvs_shading_get_boxes (scene->shading, lane, scene->visible, max_boxes, reader->boxes))
    {
      convert_boxes (reader, columns->pixels);
      if (kvs_track_get_length (
              kvs_trace_get_track (scene->rows->document->trace, lane.owner, KVS_KIND_RESUME)) > 0)
        split_halts (reader, lane, columns->pixels);
    }
  else
    kvs_shading_get_pixels (scene->shading, lane, scene->visible, (guint) reader->width,
                            columns->pixels);
  columns->shares = lane.kind == KVS_KIND_EXITS ? find_shares (scene, lane) : (KvsLaneShares){ 0 };
}

static void
read_rows (gpointer data)
{
  KvsRowReader *reader = data;
  const KvsScene *scene = reader->scene;

  for (guint i = kvs_rows_search (scene->rows, scene->scroll); i < scene->rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (scene->rows, i);
      KvsRowKind kind = kvs_rows_get_section (scene->rows, row->section)->kind;
      Columns *columns;

      if (kvs_scene_get_row_top (scene, row) >= kvs_scene_get_bottom (scene))
        break;
      if (row->is_heading || kind == KVS_ROW_ANALYSIS)
        continue;
      columns = reader->buffers_left ? g_async_queue_try_pop (reader->spare)
                                     : g_async_queue_pop (reader->spare);
      if (!columns)
        {
          columns = g_malloc (sizeof *columns + sizeof (KvsPixel) * (gsize) reader->width);
          reader->buffers_left--;
        }
      read_row (reader, kvs_rows_get_track (scene->rows, row), columns);
      g_async_queue_push (reader->ready, columns);
    }
}

KvsRowReader *
kvs_row_reader_new (const KvsScene *scene)
{
  KvsRowReader *reader = g_new0 (KvsRowReader, 1);

  reader->scene = scene;
  reader->width = scene->width - kvs_scene_get_left (scene);
  reader->column_time = (double) (scene->visible.to - scene->visible.from) / reader->width;
  reader->boxes = g_array_new (FALSE, FALSE, sizeof (KvsBox));
  reader->ready = g_async_queue_new_full (g_free);
  reader->spare = g_async_queue_new_full (g_free);
  reader->buffers_left = MAX_BUFFERS;
  reader->thread = kvs_pool_start (read_rows, reader);
  if (!reader->thread)
    {
      reader->buffers_left = G_MAXUINT;
      read_rows (reader);
    }
  return reader;
}

void
kvs_row_reader_free (KvsRowReader *reader)
{
  if (reader->thread)
    kvs_pool_release (reader->thread);
  g_async_queue_unref (reader->ready);
  g_async_queue_unref (reader->spare);
  g_array_unref (reader->boxes);
  g_free (reader->current);
  g_free (reader);
}

KvsPixel *
kvs_row_reader_next (KvsRowReader *reader, KvsLaneShares *shares)
{
  if (reader->current)
    g_async_queue_push (reader->spare, reader->current);
  reader->current = g_async_queue_pop (reader->ready);
  *shares = reader->current->shares;
  return reader->current->pixels;
}
