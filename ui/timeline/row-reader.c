#include "ui/timeline/row-reader.h"

#include "base/pool.h"

/* How far the thread reads ahead. Fresh memory for every row would cost a page fault each. */
#define MAX_BUFFERS 6

struct _KvsRowReader
{
  const KvsScene *scene;
  int width;
  double column_time;
  GArray *boxes;
  KvsPoolThread *thread;
  GAsyncQueue *ready; /* KvsRowData */
  GAsyncQueue *spare;
  guint buffers_left; /* to allocate */
  KvsRowData *current;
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

  kvs_shading_get_pixels (reader->scene->drawing->shading, lane, reader->scene->visible,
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
  const KvsPixel whole = kvs_shading_get_whole (scene->drawing->shading, lane, scene->visible);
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
read_row (const KvsRowReader *reader, KvsTrackRef lane, KvsRowData *data)
{
  const KvsScene *scene = reader->scene;
  guint max_boxes = (guint) (reader->width / kvs_scene_px (scene, KVS_MIN_BOX_DISTANCE));

  if (kvs_shading_get_boxes (scene->drawing->shading, lane, scene->visible, max_boxes,
                             reader->boxes))
    {
      convert_boxes (reader, data->pixels);
      if (kvs_track_get_length (
              kvs_trace_get_track (scene->rows->document->trace, lane.owner, KVS_KIND_RESUME)) > 0)
        split_halts (reader, lane, data->pixels);
    }
  else
    kvs_shading_get_pixels (scene->drawing->shading, lane, scene->visible, (guint) reader->width,
                            data->pixels);
  data->shares = lane.kind == KVS_KIND_EXITS ? find_shares (scene, lane) : (KvsLaneShares){ 0 };
}

static void
row_data_free (gpointer data)
{
  g_array_unref (((KvsRowData *) data)->plot.stamps);
  g_free (data);
}

static void
read_rows (gpointer user_data)
{
  KvsRowReader *reader = user_data;
  const KvsScene *scene = reader->scene;

  for (const KvsRow *row = NULL; (row = kvs_scene_get_next_row (scene, row));)
    {
      KvsRowData *data;

      if (!kvs_row_has_track (row))
        continue;
      data = reader->buffers_left ? g_async_queue_try_pop (reader->spare)
                                  : g_async_queue_pop (reader->spare);
      if (!data)
        {
          data = g_malloc (sizeof *data + sizeof (KvsPixel) * (gsize) reader->width);
          data->plot.stamps = g_array_new (FALSE, FALSE, sizeof (KvsStamp));
          reader->buffers_left--;
        }
      g_array_set_size (data->plot.stamps, 0);
      read_row (reader, kvs_row_get_track (row), data);
      if (row->kind == KVS_ROW_VCPU)
        kvs_plot_read (&data->plot, scene, row);
      g_async_queue_push (reader->ready, data);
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
  reader->ready = g_async_queue_new_full (row_data_free);
  reader->spare = g_async_queue_new_full (row_data_free);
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
  g_clear_pointer (&reader->current, row_data_free);
  g_free (reader);
}

KvsRowData *
kvs_row_reader_next (KvsRowReader *reader)
{
  if (reader->current)
    g_async_queue_push (reader->spare, reader->current);
  reader->current = g_async_queue_pop (reader->ready);
  return reader->current;
}
