#include "ui/timeline/row-reader.h"

#include "base/pool.h"

/* How many rows are read ahead. Fresh memory for every row would cost a page fault each. */
#define N_BUFFERS 6

typedef struct
{
  KvsRowData *data; /* It is made on first use, and so is the next. */
  GArray *boxes;
  gboolean is_ready;
} Buffer;

struct _KvsRowReader
{
  const KvsScene *scene;
  int width;
  double column_time;
  GPtrArray *rows; /* the visible ones that have a track */
  KvsPoolThread *thread;

  GMutex mutex;
  GCond changed;
  Buffer buffers[N_BUFFERS]; /* Row N is in buffer N modulo their number. */
  guint n_begun;             /* rows that a thread has begun to read */
  guint n_taken;             /* rows that the painter has asked for */
};

static int
to_column (const KvsRowReader *reader, gint64 time)
{
  return kvs_clamp_to_column (reader->scene, reader->column_time, reader->width, time);
}

/* Gives whole columns to boxes. A cost gets a column however short it is. */
static void
convert_boxes (const KvsRowReader *reader, const GArray *boxes, KvsPixel *pixels)
{
  memset (pixels, 0, sizeof (KvsPixel) * (gsize) reader->width);
  for (int pass = 0; pass < 2; pass++)
    for (guint i = 0; i < boxes->len; i++)
      {
        const KvsBox *box = &g_array_index (boxes, KvsBox, i);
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

/* The strip under a plot needs no finer columns than the plot has, and half as many cost half as
 * much. */
static void
read_wide_columns (const KvsRowReader *reader, KvsTrackRef lane, KvsPixel *pixels)
{
  const KvsScene *scene = reader->scene;
  const int count = (reader->width + 1) / 2;

  kvs_shading_get_pixels (scene->drawing->shading, lane, scene->visible, (guint) count, pixels);
  for (int x = reader->width - 1; x > 0; x--)
    pixels[x] = pixels[x / 2];
}

/* Fills the pixels, from boxes where there are few. */
static void
read_pixels (const KvsRowReader *reader, const KvsRow *row, GArray *boxes, KvsPixel *pixels)
{
  const KvsScene *scene = reader->scene;
  const KvsShading *shading = scene->drawing->shading;
  const KvsTrackRef lane = kvs_row_get_track (row);
  const guint max_boxes = (guint) (reader->width / kvs_scene_px (scene, KVS_MIN_BOX_DISTANCE));

  if (kvs_shading_get_boxes (shading, lane, scene->visible, max_boxes, boxes))
    {
      convert_boxes (reader, boxes, pixels);
      if (kvs_track_get_length (
              kvs_trace_get_track (kvs_scene_get_trace (scene), lane.owner, KVS_KIND_RESUME)) > 0)
        split_halts (reader, lane, pixels);
    }
  else if (row->kind == KVS_ROW_VCPU && scene->mode != KVS_LANE_SHARES)
    read_wide_columns (reader, lane, pixels);
  else
    kvs_shading_get_pixels (shading, lane, scene->visible, (guint) reader->width, pixels);
}

static void
read_row (const KvsRowReader *reader, const KvsRow *row, Buffer *buffer)
{
  if (!buffer->data)
    {
      buffer->data = g_malloc (sizeof (KvsRowData) + sizeof (KvsPixel) * (gsize) reader->width);
      buffer->data->plot.stamps = g_array_new (FALSE, FALSE, sizeof (KvsStamp));
      buffer->boxes = g_array_new (FALSE, FALSE, sizeof (KvsBox));
    }
  g_array_set_size (buffer->data->plot.stamps, 0);
  read_pixels (reader, row, buffer->boxes, buffer->data->pixels);
  if (row->kind != KVS_ROW_VCPU)
    return;
  buffer->data->shares = find_shares (reader->scene, kvs_row_get_track (row));
  kvs_plot_read (&buffer->data->plot, reader->scene, row);
}

/* Reads the next row if one is left and its buffer is free, and else waits for a change. The caller
 * holds the mutex. */
static void
read_or_wait (KvsRowReader *reader)
{
  const guint index = reader->n_begun;
  Buffer *buffer = &reader->buffers[index % N_BUFFERS];

  if (index == reader->rows->len || index + 1 >= MAX (reader->n_taken, 1) + N_BUFFERS)
    {
      g_cond_wait (&reader->changed, &reader->mutex);
      return;
    }
  reader->n_begun++;
  g_mutex_unlock (&reader->mutex);
  read_row (reader, reader->rows->pdata[index], buffer);
  g_mutex_lock (&reader->mutex);
  buffer->is_ready = TRUE;
  g_cond_broadcast (&reader->changed);
}

static void
read_rows (gpointer data)
{
  KvsRowReader *reader = data;

  g_mutex_lock (&reader->mutex);
  while (reader->n_begun < reader->rows->len)
    read_or_wait (reader);
  g_mutex_unlock (&reader->mutex);
}

KvsRowReader *
kvs_row_reader_new (const KvsScene *scene)
{
  KvsRowReader *reader = g_new0 (KvsRowReader, 1);

  reader->scene = scene;
  reader->width = scene->width - kvs_scene_get_left (scene);
  reader->column_time = (double) (scene->visible.to - scene->visible.from) / reader->width;
  reader->rows = g_ptr_array_new ();
  for (const KvsRow *row = NULL; (row = kvs_scene_get_next_row (scene, row));)
    if (kvs_row_has_track (row))
      g_ptr_array_add (reader->rows, (gpointer) row);
  g_mutex_init (&reader->mutex);
  g_cond_init (&reader->changed);
  reader->thread = kvs_pool_start (read_rows, reader);
  return reader;
}

void
kvs_row_reader_free (KvsRowReader *reader)
{
  if (reader->thread)
    kvs_pool_release (reader->thread);
  for (Buffer *buffer = reader->buffers; buffer < reader->buffers + N_BUFFERS && buffer->data;
       buffer++)
    {
      g_array_unref (buffer->data->plot.stamps);
      g_array_unref (buffer->boxes);
      g_free (buffer->data);
    }
  g_cond_clear (&reader->changed);
  g_mutex_clear (&reader->mutex);
  g_ptr_array_unref (reader->rows);
  g_free (reader);
}

KvsRowData *
kvs_row_reader_next (KvsRowReader *reader)
{
  Buffer *buffer;

  g_mutex_lock (&reader->mutex);
  buffer = &reader->buffers[reader->n_taken++ % N_BUFFERS];
  g_cond_broadcast (&reader->changed);
  while (!buffer->is_ready)
    read_or_wait (reader);
  buffer->is_ready = FALSE;
  g_mutex_unlock (&reader->mutex);
  return buffer->data;
}
