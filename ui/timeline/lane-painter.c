#include "ui/timeline/lane-painter.h"

#include "ui/state/describe.h"
#include "ui/timeline/raster.h"

#include <glib/gi18n.h>

/* In logical pixels. */
#define MIN_LABELLED_WIDTH 28
#define MIN_LABELLED_HEIGHT 13
#define MIN_DETAILED_WIDTH 56
#define MIN_LETTER_WIDTH 5.2
#define LABEL_MARGIN 4
#define STOLEN_HEIGHT 9
#define HATCH_DISTANCE 7
/* A peak is as high as its band for the trace's longest exit, and flat for one so much shorter. */
#define PEAK_RANGE 1000.0f

struct _KvsLanePainter
{
  const KvsScene *scene;
  const KvsTrace *trace;
  cairo_t *cr;
  int width;
  double column_time;
  float wide_duration; /* an exit of this length stands out without a peak */
  gboolean shows_migrations;
  KvsRaster raster;
  KvsRowReader *reader;

  /* Of the lane being painted. */
  KvsPixel *pixels;
  const KvsTrack *track;
  KvsLaneBands bands;
  KvsColor shades[KVS_N_SHADES];
};

KvsLanePainter *
kvs_lane_painter_new (const KvsScene *scene, cairo_t *cr)
{
  KvsLanePainter *painter = g_new0 (KvsLanePainter, 1);

  painter->scene = scene;
  painter->trace = scene->rows->document->trace;
  painter->cr = cr;
  painter->width = scene->width - kvs_scene_get_left (scene);
  painter->column_time = (double) (scene->visible.to - scene->visible.from) / painter->width;
  painter->wide_duration =
      (float) painter->column_time * (float) kvs_scene_px (scene, MIN_LABELLED_WIDTH);
  painter->shows_migrations = kvs_rows_show_host_cpus (scene->rows);
  painter->reader = kvs_row_reader_new (scene);
  return painter;
}

void
kvs_lane_painter_free (KvsLanePainter *painter)
{
  kvs_raster_clear (&painter->raster);
  kvs_row_reader_free (painter->reader);
  g_free (painter);
}

/* Columns */

static int
to_column (const KvsLanePainter *painter, gint64 time)
{
  return kvs_clamp_to_column (painter->scene, painter->column_time, painter->width, time);
}

static gint64
to_time (const KvsLanePainter *painter, int column)
{
  return painter->scene->visible.from + (gint64) (column * painter->column_time);
}

/* Rounded, without a call into the C library. */
static inline int
to_pixels (float share, int height)
{
  return ((int) (2 * share * (float) height) + 1) / 2;
}

/* From the bottom up: costs, then the quiet shades, with idle time above the guest's. */
static inline KvsShade
get_stacked_shade (guint place)
{
  static const KvsShade quiet_shades[] = { KVS_SHADE_RESUME, KVS_SHADE_GUEST, KVS_SHADE_POLL,
                                           KVS_SHADE_IDLE, KVS_SHADE_LOST };

  G_STATIC_ASSERT (KVS_SHADE_IDLE + G_N_ELEMENTS (quiet_shades) == KVS_N_SHADES);
  return place < KVS_SHADE_IDLE ? place : quiet_shades[place - KVS_SHADE_IDLE];
}

/* Returns the top. */
static int
stack_column (KvsLanePainter *painter, int x)
{
  const float *shares = painter->pixels[x].shares;
  int height = painter->bands.host - painter->bands.body;
  int top = painter->bands.host;
  KvsColor below = painter->raster.background;
  float sum = 0;
  guint present = 0;

  /* Most columns have one or two shades. Testing each with a branch would cost more than this. */
#pragma GCC unroll 16
  for (guint i = 0; i < KVS_N_SHADES; i++)
    present |= (guint) (shares[get_stacked_shade (i)] > 0) << i;
  for (; present; present &= present - 1)
    {
      KvsShade shade = get_stacked_shade ((guint) __builtin_ctz (present));

      kvs_raster_add_edge (&painter->raster, x, top, painter->shades[shade], below);
      below = painter->shades[shade];
      sum += shares[shade];
      top = painter->bands.host - MIN (height, to_pixels (sum, height));
    }
  kvs_raster_add_edge (&painter->raster, x, top, painter->raster.background, below);
  return top;
}

static const KvsClass *
get_class (const KvsLanePainter *painter, const KvsTrack *track, guint32 index)
{
  return &kvs_trace_get_classes (painter->trace)[kvs_track_get_span (track, index).class_id];
}

static KvsShade
get_exit_shade (const KvsLanePainter *painter, guint32 index)
{
  const KvsShade shade =
      kvs_class_get_shade (get_class (painter, painter->track, index), painter->trace);

  return shade == KVS_SHADE_NONE ? KVS_SHADE_OTHER : shade;
}

/* An exit that was not timed has no share of the time. It is a tick in the free part of its column,
 * or else above it. */
static void
add_unpaired (KvsLanePainter *painter, int x, int free_bottom)
{
  const KvsLaneBands *bands = &painter->bands;
  int quarter = (bands->host - bands->body) / 4;
  guint32 index = MIN (kvs_track_search (painter->track, to_time (painter, x)),
                       kvs_track_get_length (painter->track) - 1);
  KvsShade shade = get_exit_shade (painter, index);

  if (free_bottom >= bands->host - quarter)
    kvs_raster_add_run (&painter->raster, x, bands->body + quarter, bands->host - quarter,
                        painter->shades[shade == KVS_SHADE_IDLE ? KVS_SHADE_MUTED : shade]);
  else
    painter->pixels[x].marks |= KVS_MARK_DOUBTFUL;
}

static void
add_vcpu_column (KvsLanePainter *painter, int x)
{
  const KvsPixel *pixel = &painter->pixels[x];
  const KvsLaneBands *bands = &painter->bands;
  int top = stack_column (painter, x);
  int base = bands->body - 1;

  if (pixel->marks & KVS_MARK_UNPAIRED)
    add_unpaired (painter, x, top);
  if (bands->peaks < base && pixel->longest > 0 && pixel->longest < painter->wide_duration)
    {
      float relative =
          pixel->longest / (float) MAX (painter->scene->rows->document->longest_exit, 1);
      float rise = relative * PEAK_RANGE > 1 ? logf (relative * PEAK_RANGE) / logf (PEAK_RANGE) : 0;
      int height = to_pixels (MIN (rise * rise, 1), base - bands->peaks);

      kvs_raster_add_run (&painter->raster, x, base - height, base,
                          painter->shades[pixel->longest_shade]);
    }
  if (pixel->marks & KVS_MARK_HIGHLIGHTED)
    kvs_raster_add_run (&painter->raster, x, bands->end + 1, painter->raster.height,
                        painter->scene->palette->accent);
}

/* Marks */

/* A pointer at the top of the strip for columns with @mark, as far apart as it is wide. */
static void
paint_marks (const KvsLanePainter *painter, KvsMarks mark, KvsColor color)
{
  const int size = kvs_scene_px (painter->scene, 4), top = painter->bands.strip;

  for (int x = 0; x < painter->width; x++)
    if (painter->pixels[x].marks & mark)
      {
        cairo_move_to (painter->cr, x + 0.5 - size, top);
        cairo_line_to (painter->cr, x + 0.5 + size, top);
        cairo_line_to (painter->cr, x + 0.5, top + size * 1.5);
        cairo_close_path (painter->cr);
        x += 2 * size;
      }
  kvs_set_source_color (painter->cr, color, 1);
  cairo_fill (painter->cr);
}

/* A line across the lane under a crossed disc, however short the exit and wherever it is. */
static void
paint_fatal_marks (const KvsLanePainter *painter)
{
  const int radius = kvs_scene_px (painter->scene, 7);
  const int y = MAX (painter->bands.strip, radius + 1);
  const double arm = radius * 0.42;
  cairo_t *cr = painter->cr;

  cairo_set_line_width (cr, 2 * painter->scene->unit);
  for (int x = 0; x < painter->width; x++)
    if (painter->pixels[x].marks & KVS_MARK_FATAL)
      {
        const int middle = MAX (radius, MIN (x, painter->width - radius));

        kvs_set_source_color (cr, painter->scene->palette->error, 1);
        cairo_rectangle (cr, x - painter->scene->unit, y, 2 * painter->scene->unit,
                         painter->bands.end - y);
        cairo_new_sub_path (cr);
        cairo_arc (cr, middle, y, radius, 0, 2 * G_PI);
        cairo_fill (cr);
        for (int side = -1; side <= 1; side += 2)
          {
            cairo_move_to (cr, middle - arm, y - side * arm);
            cairo_line_to (cr, middle + arm, y + side * arm);
          }
        kvs_set_source_color (cr, painter->scene->palette->background, 1);
        cairo_stroke (cr);
        x += 2 * radius;
      }
}

static void
paint_hatching (const KvsLanePainter *painter, int from, int to, KvsColor color)
{
  int top = painter->bands.body, height = painter->bands.host - top;
  int distance = kvs_scene_px (painter->scene, HATCH_DISTANCE);

  cairo_save (painter->cr);
  cairo_rectangle (painter->cr, from, top, to - from, height);
  cairo_clip (painter->cr);
  for (int x = (from - height) / distance * distance; x < to; x += distance)
    {
      cairo_move_to (painter->cr, x, top + height);
      cairo_line_to (painter->cr, x + height, top);
    }
  kvs_set_source_color (painter->cr, color, 0.3);
  cairo_set_antialias (painter->cr, CAIRO_ANTIALIAS_NONE);
  cairo_set_line_width (painter->cr, painter->scene->unit);
  cairo_stroke (painter->cr);
  cairo_restore (painter->cr);
}

/* The strip under a low plot has no room for text. */
static gboolean
has_labels (const KvsLanePainter *painter)
{
  return painter->bands.host - painter->bands.body >= painter->scene->unit * MIN_LABELLED_HEIGHT;
}

static gboolean
label_fits (const KvsLanePainter *painter, int width, const char *text)
{
  const KvsScene *scene = painter->scene;

  /* Far too long a text is not worth laying out. */
  return (double) g_utf8_strlen (text, -1) * MIN_LETTER_WIDTH * scene->unit + 2 * LABEL_MARGIN <=
             width &&
         kvs_texts_measure (scene->texts, KVS_FONT_SMALL, text) +
                 2 * kvs_scene_px (scene, LABEL_MARGIN) <=
             width;
}

/* Writes @text on a box if it fits, and @below (may be NULL) under it if that does too. */
static gboolean
paint_label (const KvsLanePainter *painter, int from, int to, KvsColor background, const char *text,
             const char *below)
{
  const KvsScene *scene = painter->scene;
  int line = kvs_texts_get_height (scene->texts, KVS_FONT_SMALL);
  int x = from + kvs_scene_px (scene, LABEL_MARGIN),
      y = (painter->bands.body + painter->bands.host) / 2;

  if (!has_labels (painter) || !label_fits (painter, to - from, text))
    return FALSE;
  kvs_set_source_color (painter->cr,
                        background == painter->shades[KVS_SHADE_IDLE]
                            ? scene->palette->dim_text
                            : kvs_color_for_text_on (background),
                        1);
  if (below && painter->bands.host - painter->bands.body > 2 * line &&
      label_fits (painter, to - from, below))
    {
      y -= line / 2;
      kvs_texts_draw (scene->texts, painter->cr, KVS_FONT_SMALL, below, x, y + line, -1);
    }
  kvs_texts_draw (scene->texts, painter->cr, KVS_FONT_SMALL, text, x, y, -1);
  return TRUE;
}

static void
paint_losses (const KvsLanePainter *painter)
{
  if (kvs_trace_get_recording (painter->trace)->losses->len == 0)
    return;
  for (int from = 0, to = 0; from < painter->width; from = ++to)
    {
      while (to < painter->width && painter->pixels[to].shares[KVS_SHADE_LOST] > 0.9f)
        to++;
      if (to - from < kvs_scene_px (painter->scene, HATCH_DISTANCE))
        continue;
      paint_hatching (painter, from, to, painter->scene->palette->dim_text);
      paint_label (painter, from, to, painter->shades[KVS_SHADE_LOST], _ ("events lost"), NULL);
    }
}

/* Wide spans */

typedef struct
{
  guint32 index;
  int from;
  int to;
} WideSpan;

/* The next span from column span->to on that is @width wide. It looks only once in each @width, so
 * it finds a long exit among any number of short ones. */
static gboolean
find_wide_span (const KvsLanePainter *painter, int width, WideSpan *span)
{
  const KvsTrack *track = painter->track;

  for (int x = span->to + width / 2; x < painter->width; x += width)
    {
      const float *shares = painter->pixels[x].shares;
      guint32 index;
      KvsSpan found;
      int from, to;
      float most = kvs_pixel_get_halt_share (&painter->pixels[x]);

      /* A mixed column is inside no wide span, which saves the search. */
      for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
        most = MAX (most, shares[shade]);
      if (most < 0.999f)
        continue;
      index = kvs_track_search_end (track, to_time (painter, x) + 1);
      if (index == kvs_track_get_length (track))
        break;
      found = kvs_track_get_span (track, index);
      from = to_column (painter, found.start);
      to = to_column (painter, found.end);
      if (from <= x && to - from >= width && to > span->to)
        {
          *span = (WideSpan){ index, from, to };
          return TRUE;
        }
    }
  return FALSE;
}

static KvsColor
get_span_color (const KvsLanePainter *painter, const WideSpan *span)
{
  const float *shares = painter->pixels[(span->from + span->to) / 2].shares;
  KvsShade most = 0;

  for (KvsShade shade = 1; shade < KVS_N_SHADES; shade++)
    most = shares[shade] > shares[most] ? shade : most;
  return painter
      ->shades[most == KVS_SHADE_POLL || most == KVS_SHADE_RESUME ? KVS_SHADE_IDLE : most];
}

/* Parts a box from a neighbour of the same colour. */
static void
paint_box_edges (KvsLanePainter *painter)
{
  for (WideSpan span = { 0 };
       find_wide_span (painter, kvs_scene_px (painter->scene, KVS_MIN_BOX_DISTANCE), &span);)
    if (span.to < painter->width)
      cairo_rectangle (painter->cr, span.to - 1, painter->bands.body, 1,
                       painter->bands.host - painter->bands.body);
  kvs_set_source_color (painter->cr, painter->scene->palette->background, 1);
  cairo_fill (painter->cr);
}

/* Under each exit that is some pixels wide, the state of its thread in the middle of each column.
 */
static void
add_host_states (KvsLanePainter *painter, const KvsTrack *host)
{
  int top = painter->bands.host + 1;

  for (WideSpan span = { 0 };
       find_wide_span (painter, kvs_scene_px (painter->scene, KVS_MIN_BOX_DISTANCE), &span);)
    {
      if (get_span_color (painter, &span) == painter->shades[KVS_SHADE_MUTED] ||
          get_exit_shade (painter, span.index) == KVS_SHADE_IDLE)
        continue;
      for (int x = span.from; x < span.to;)
        {
          gint64 time = MAX ((to_time (painter, x) + to_time (painter, x + 1)) / 2,
                             kvs_track_get_span (painter->track, span.index).start);
          guint32 index = kvs_track_search_end (host, time + 1);
          gboolean is_last = index == kvs_track_get_length (host);
          KvsSpan next =
              is_last ? (KvsSpan){ .start = G_MAXINT64 } : kvs_track_get_span (host, index);
          gboolean is_inside = next.start <= time;
          KvsPart part = is_inside ? kvs_state_get_part (get_class (painter, host, index)->state)
                                   : KVS_PART_KVM;
          int end = is_last ? span.to : to_column (painter, is_inside ? next.end : next.start);

          for (end = CLAMP (end, x + 1, span.to); x < end; x++)
            kvs_raster_add_run (&painter->raster, x, top, painter->bands.end,
                                painter->scene->palette->parts[part]);
        }
    }
}

static void
label_exit (const KvsLanePainter *painter, WideSpan span, guint owner)
{
  KvsSpanDetails exit;
  gboolean is_detailed;
  g_autofree char *full = NULL, *duration = NULL, *name = NULL;
  KvsColor color = get_span_color (painter, &span);

  kvs_trace_get_brief_details (
      painter->trace, (KvsSpanRef){ .owner = owner, .kind = KVS_KIND_EXITS, .index = span.index },
      &exit);
  /* Names repeat and are laid out once; each duration is new. Short halts do not earn that. */
  is_detailed = span.to - span.from >=
                kvs_scene_px (painter->scene, MIN_DETAILED_WIDTH) * (exit.class->is_idle ? 2 : 1);
  full = is_detailed ? kvs_describe_exit (painter->trace, &exit) : NULL;
  duration = is_detailed ? kvs_describe_duration (painter->trace, exit.duration) : NULL;
  name = kvs_describe_term (exit.reason->description.name, NULL);

  if (exit.class->is_doubtful)
    paint_hatching (painter, span.from, span.to, kvs_color_for_text_on (color));
  if (!full || !paint_label (painter, span.from, span.to, color, full, NULL))
    paint_label (painter, span.from, span.to, color, name, duration);
}

static void
begin_raster (KvsLanePainter *painter, const KvsRow *row)
{
  const KvsScene *scene = painter->scene;

  painter->bands = kvs_scene_get_bands (scene, row);
  /* A line parts each row from the next. */
  kvs_raster_begin (&painter->raster, painter->width, row->height - kvs_scene_px (scene, 1),
                    scene->palette->background);
}

static KvsRowData *
begin_lane (KvsLanePainter *painter, const KvsRow *row)
{
  const KvsPalette *palette = painter->scene->palette;
  KvsRowData *data;

  begin_raster (painter, row);
  painter->track = kvs_trace_get_track (painter->trace, row->lane, row->track_kind);
  memcpy (painter->shades, palette->shades, sizeof painter->shades);
  if (row->track_kind == KVS_KIND_TASKS || row->track_kind == KVS_KIND_GUEST_TASKS)
    memcpy (painter->shades, palette->tasks, sizeof palette->tasks);
  data = kvs_row_reader_next (painter->reader);
  painter->pixels = data->pixels;
  return data;
}

static void
stamp_hits (const KvsLanePainter *painter, const KvsRow *row, GArray *stamps)
{
  const KvsScene *scene = painter->scene;
  const gint32 tid = kvs_trace_get_owner (painter->trace, row->lane)->tid;

  kvs_scene_stamp_times (scene, kvs_hits_get_thread (scene->hits, tid),
                         (KvsStamp){ .width = kvs_scene_px (scene, 2),
                                     .height = kvs_scene_px (scene, KVS_HIT_HEIGHT),
                                     .color = scene->palette->accent },
                         stamps);
}

const KvsRowData *
kvs_lane_painter_paint_vcpu (KvsLanePainter *painter, const KvsRow *row)
{
  KvsRowData *data = begin_lane (painter, row);

  for (int x = 0; x < painter->width; x++)
    add_vcpu_column (painter, x);
  if (painter->bands.host < painter->bands.end)
    add_host_states (painter, kvs_trace_get_track (painter->trace, row->lane, KVS_KIND_PARTS));
  if (painter->scene->hits)
    stamp_hits (painter, row, data->plot.stamps);
  kvs_raster_finish (&painter->raster, data->plot.stamps, painter->cr);

  paint_box_edges (painter);
  paint_losses (painter);
  for (WideSpan span = { 0 };
       find_wide_span (painter, kvs_scene_px (painter->scene, MIN_LABELLED_WIDTH), &span);)
    label_exit (painter, span, row->lane);
  if (painter->shows_migrations)
    paint_marks (painter, KVS_MARK_MIGRATION, painter->scene->palette->text);
  paint_marks (painter, KVS_MARK_DOUBTFUL, painter->scene->palette->warning);
  paint_fatal_marks (painter);
  return data;
}

/* The guest believes that its task runs while the vCPU is in an exit. A strip under the tasks is as
 * high as the share of that time. */
static void
stamp_stolen_time (const KvsLanePainter *painter, const KvsRow *row, GArray *stamps)
{
  const KvsScene *scene = painter->scene;
  g_autofree KvsPixel *vcpu = g_new (KvsPixel, painter->width);

  kvs_shading_get_pixels (scene->rows->document->shading,
                          (KvsTrackRef){ .owner = row->lane, .kind = KVS_KIND_EXITS },
                          scene->visible, (guint) painter->width, vcpu);
  for (int x = 0; x < painter->width; x++)
    {
      float stolen = 0, covered = 0;
      KvsStamp stamp = { .x = x, .width = 1, .color = scene->palette->text };

      for (KvsShade shade = 0; shade < KVS_SHADE_IDLE; shade++)
        stolen += vcpu[x].shares[shade];
      for (KvsShade shade = 0; shade < KVS_SHADE_LOST; shade++)
        covered += painter->pixels[x].shares[shade];
      stamp.height = to_pixels (MIN (stolen, covered), kvs_scene_px (scene, STOLEN_HEIGHT));
      stamp.y = painter->raster.height - stamp.height;
      if (stamp.height > 0)
        g_array_append_val (stamps, stamp);
    }
}

void
kvs_lane_painter_paint_track (KvsLanePainter *painter, const KvsRow *row)
{
  g_autoptr (GArray) stamps = g_array_new (FALSE, FALSE, sizeof (KvsStamp));

  begin_lane (painter, row);
  if (row->track_kind == KVS_KIND_GUEST_TASKS)
    {
      painter->bands.end = painter->bands.host =
          painter->raster.height - kvs_scene_px (painter->scene, STOLEN_HEIGHT + 1);
      stamp_stolen_time (painter, row, stamps);
    }
  for (int x = 0; x < painter->width; x++)
    stack_column (painter, x);
  kvs_raster_finish (&painter->raster, stamps, painter->cr);

  paint_box_edges (painter);
  paint_losses (painter);
  for (WideSpan span = { 0 };
       find_wide_span (painter, kvs_scene_px (painter->scene, MIN_LABELLED_WIDTH), &span);)
    {
      g_autofree char *name =
          kvs_describe_class (painter->trace, get_class (painter, painter->track, span.index));

      paint_label (painter, span.from, span.to, get_span_color (painter, &span), name, NULL);
    }
}

void
kvs_lane_painter_paint_sender (KvsLanePainter *painter, const KvsRow *row)
{
  const KvsScene *scene = painter->scene;
  const KvsShade shade = kvs_category_get_shade (KVS_CATEGORY_GUEST_INTERRUPT);
  g_autoptr (GArray) ticks = g_array_new (FALSE, FALSE, sizeof (KvsStamp));

  begin_raster (painter, row);
  kvs_scene_stamp_times (scene, scene->drawing->send_times->pdata[row->lane],
                         (KvsStamp){ .y = painter->bands.body,
                                     .width = kvs_scene_px (scene, 2),
                                     .height = painter->bands.end - painter->bands.body,
                                     .color = scene->palette->shades[shade] },
                         ticks);
  kvs_raster_finish (&painter->raster, ticks, painter->cr);
}
