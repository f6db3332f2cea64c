#include "query/bins.h"
#include "ui/state/describe.h"
#include "ui/timeline/plot-private.h"
#include "ui/timeline/ruler.h"

/* In logical pixels. A cell is up to twice as high as this says. */
#define CELL_HEIGHT 2
#define DOT_SIZE 3
#define OUTLIER_SIZE 5
#define SLOWEST_SIZE 7
#define MIN_LINE_DISTANCE 13

#define N_DENSITIES 8
/* A cell with one span has this much of its colour. */
#define LEAST_DENSITY 0.5

/* The logarithmic scale. It is the same for every vCPU and every view of the trace. */
typedef struct
{
  double low; /* These two are logarithms to the base 10. */
  double high;
  double bottom;
  double height;
} Scale;

static guint64
get_bin_start (guint bin)
{
  return kvs_bin_get_start (bin, KVS_SCATTER_BIN_BITS);
}

static Scale
get_scale (const KvsScene *scene, const KvsRow *row)
{
  const KvsScatterInfo *info = kvs_scatter_get_info (scene->drawing->scatter);
  /* In a text with microseconds many spans last 0. They lie just below the shortest other ones. */
  const guint least =
      MAX (kvs_trace_get_recording (kvs_scene_get_trace (scene))->time_resolution / 2, 1);
  const double low = log10 ((double) MAX (get_bin_start (info->first_bin), least));
  const double high = log10 ((double) MAX (get_bin_start (info->end_bin), least));
  /* At least a power of ten, so that the scale has a line. */
  const double padding = MAX (0, 1 - (high - low)) / 2;
  const double bottom = kvs_scene_get_bands (scene, row).strip - kvs_scene_px (scene, 4);

  return (Scale){ .low = low - padding,
                  .high = high + padding,
                  .bottom = bottom,
                  .height = MAX (1, bottom - kvs_scene_px (scene, KVS_PLOT_MARGIN)) };
}

static double
to_y (const Scale *scale, guint64 duration)
{
  const double rise = log10 ((double) MAX (duration, 1)) - scale->low;

  return scale->bottom - MAX (rise, 0) / (scale->high - scale->low) * scale->height;
}

double
kvs_plot_duration_to_y (const KvsScene *scene, const KvsRow *row, guint64 duration)
{
  const Scale scale = get_scale (scene, row);

  return to_y (&scale, duration);
}

guint64
kvs_plot_y_to_duration (const KvsScene *scene, const KvsRow *row, double y)
{
  const Scale scale = get_scale (scene, row);
  const double rise = (scale.bottom - y) / scale.height;

  if (rise <= 0 || rise >= 1)
    return rise <= 0 ? 0 : KVS_MAX_DURATION;
  return (guint64) llround (pow (10, scale.low + rise * (scale.high - scale.low)));
}

/* The next power of ten above @duration that gets a line, or 0 after the last. Start with 0. */
static guint64
find_next_line (const KvsScene *scene, const Scale *scale, guint64 duration)
{
  const double decade = scale->height / (scale->high - scale->low);
  const int step = (int) ceil (MIN_LINE_DISTANCE * scene->unit / decade);
  const double power = duration ? round (log10 ((double) duration)) + step
                                : ceil (MAX (scale->low, 0) / step) * step;

  return power <= scale->high ? (guint64) llround (pow (10, power)) : 0;
}

static void
add_dot (KvsPlot *plot, double x, double y, int size, KvsColor color)
{
  const KvsStamp dot = { .x = (int) floor (x - size / 2.0 + 0.5),
                         .y = (int) floor (y - size / 2.0 + 0.5),
                         .width = size,
                         .height = size,
                         .color = color,
                         .is_round = TRUE };

  g_array_append_val (plot->stamps, dot);
}

static const KvsTrack *
get_track (const KvsScene *scene, const KvsRow *row)
{
  return kvs_trace_get_track (kvs_scene_get_trace (scene), row->lane,
                              kvs_scatter_get_info (scene->drawing->scatter)->kind);
}

/* A dot where each span starts, and a line to its end. The muted ones lie beneath the others. */
static void
add_dots (KvsPlot *plot, const KvsScene *scene, const KvsRow *row, const Scale *scale,
          KvsIndexRange spans)
{
  const KvsScatter *scatter = scene->drawing->scatter;
  const KvsTrack *track = get_track (scene, row);
  const gboolean is_sparse =
      (int) (spans.end - spans.first) * kvs_scene_px (scene, 2 * OUTLIER_SIZE) <
      kvs_plot_get_width (scene);
  const guint64 outlier =
      is_sparse ? 0 : get_bin_start (kvs_scatter_get_info (scatter)->outlier_bin);

  for (int is_muted = TRUE; is_muted >= FALSE; is_muted--)
    for (guint32 i = spans.first; i < spans.end; i++)
      {
        const KvsShade shade = kvs_scatter_get_shade (scatter, row->lane, i);
        KvsSpan span;
        KvsStamp line;
        double y;

        if (shade == KVS_SHADE_NONE || (shade == KVS_SHADE_MUTED) != is_muted)
          continue;
        span = kvs_track_get_span (track, i);
        y = to_y (scale, kvs_span_get_duration (&span));
        line = (KvsStamp){ .x = kvs_scene_time_to_column (scene, span.start),
                           .y = (int) y,
                           .height = kvs_scene_px (scene, 1),
                           .color = kvs_get_point_color (scene->palette, shade) };
        line.width = kvs_scene_time_to_column (scene, span.end) - line.x;
        if (line.width > 1)
          g_array_append_val (plot->stamps, line);
        add_dot (plot, line.x + 0.5, line.y + 0.5,
                 kvs_scene_px (scene, kvs_span_get_duration (&span) >= outlier && !is_muted
                                          ? OUTLIER_SIZE
                                          : DOT_SIZE),
                 line.color);
      }
}

/* The cells of one lane. */
typedef struct
{
  KvsColumns columns;
  guint bins_per_row;
  guint n_rows;
  guint first_outlier_row;
  KvsScatterCell *cells;
  int *edges; /* the bottom of each row, and the top of the last */
} Grid;

static void
grid_init (Grid *grid, const KvsScene *scene, const KvsRow *row, const Scale *scale)
{
  const KvsScatter *scatter = scene->drawing->scatter;
  const KvsScatterInfo *info = kvs_scatter_get_info (scatter);
  const double bin_height =
      scale->height / (scale->high - scale->low) * log10 (2) / (1 << KVS_SCATTER_BIN_BITS);

  grid->columns = kvs_plot_get_columns (scene);
  grid->bins_per_row = (guint) ceil (CELL_HEIGHT * scene->unit / bin_height);
  grid->n_rows = kvs_scatter_count_rows (scatter, grid->bins_per_row);
  grid->first_outlier_row =
      info->outlier_bin == info->end_bin
          ? grid->n_rows
          : MIN ((info->outlier_bin - info->first_bin + grid->bins_per_row - 1) /
                     grid->bins_per_row,
                 grid->n_rows - 1);
  grid->cells = g_new (KvsScatterCell, (gsize) grid->columns.count * grid->n_rows);
  grid->edges = g_new0 (int, grid->n_rows + 1);
  kvs_scatter_get_cells (scatter, row->lane, grid->columns, grid->bins_per_row, grid->cells);
  for (guint i = 0; i <= grid->n_rows; i++)
    grid->edges[i] = (int) round (to_y (
        scale, get_bin_start (MIN (info->first_bin + i * grid->bins_per_row, info->end_bin))));
}

static void
grid_clear (Grid *grid)
{
  g_free (grid->cells);
  g_free (grid->edges);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Grid, grid_clear)

/* The more spans a cell has, the stronger its colour. */
static void
add_densities (KvsPlot *plot, const KvsScene *scene, const Grid *grid)
{
  KvsColor colors[KVS_N_SHADES][N_DENSITIES];
  const int least_height = kvs_scene_px (scene, CELL_HEIGHT);
  guint32 any = 1;
  guint most_bits;

  for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
    for (guint i = 0; i < N_DENSITIES; i++)
      colors[shade][i] =
          kvs_color_mix (scene->palette->background, kvs_get_point_color (scene->palette, shade),
                         LEAST_DENSITY + (1 - LEAST_DENSITY) * i / (N_DENSITIES - 1));
  for (gsize i = 0; i < (gsize) grid->columns.count * grid->n_rows; i++)
    any |= grid->cells[i].count;
  most_bits = g_bit_storage (any);

  for (guint column = 0; column < grid->columns.count; column++)
    {
      const KvsScatterCell *cells = grid->cells + (gsize) column * grid->n_rows;
      const guint first = plot->stamps->len;
      KvsStamp stamp = kvs_plot_make_column_stamp (scene, grid->columns, column), *start, *next;

      /* Appending each stamp with a call would take longer than drawing it. */
      g_array_set_size (plot->stamps, first + grid->n_rows);
      next = start = &g_array_index (plot->stamps, KvsStamp, first);
      for (guint i = 0; i < grid->n_rows; i++)
        {
          if (cells[i].count == 0)
            continue;
          stamp.color = colors[cells[i].shade]
                              [g_bit_storage (cells[i].count) * (N_DENSITIES - 1) / most_bits];
          stamp.height = MAX (grid->edges[i] - grid->edges[i + 1], least_height);
          stamp.y = grid->edges[i] - stamp.height;
          *next++ = stamp;
        }
      g_array_set_size (plot->stamps, first + (guint) (next - start));
    }
}

static void
add_outliers (KvsPlot *plot, const KvsScene *scene, const Grid *grid)
{
  for (guint column = 0; column < grid->columns.count; column++)
    for (guint i = grid->first_outlier_row; i < grid->n_rows; i++)
      {
        const KvsScatterCell *cell = &grid->cells[(gsize) column * grid->n_rows + i];
        KvsStamp place;

        if (cell->count == 0 || cell->shade == KVS_SHADE_MUTED)
          continue;
        place = kvs_plot_make_column_stamp (scene, grid->columns, column);
        add_dot (plot, CLAMP (place.x + place.width / 2.0, 0, kvs_plot_get_width (scene)),
                 (grid->edges[i] + grid->edges[i + 1]) / 2.0, kvs_scene_px (scene, OUTLIER_SIZE),
                 kvs_get_point_color (scene->palette, cell->shade));
      }
}

void
kvs_plot_read_durations (KvsPlot *plot, const KvsScene *scene, const KvsRow *row)
{
  const Scale scale = get_scale (scene, row);
  const KvsTrack *track = get_track (scene, row);
  const guint32 most = (guint32) (kvs_plot_get_width (scene) / scene->unit);
  KvsIndexRange spans = kvs_track_find_starts (track, scene->visible);
  g_auto (Grid) grid = { 0 };

  for (guint64 line = 0; (line = find_next_line (scene, &scale, line));)
    kvs_plot_add_grid_line (plot, scene, to_y (&scale, line));
  if (spans.end - spans.first <= most)
    {
      /* The lines of spans that began earlier reach into the view. */
      spans.first = MAX (kvs_track_search_end (track, scene->visible.from),
                         spans.first - MIN (spans.first, most));
      add_dots (plot, scene, row, &scale, spans);
      return;
    }
  grid_init (&grid, scene, row, &scale);
  add_densities (plot, scene, &grid);
  add_outliers (plot, scene, &grid);
}

/* The slowest visible span of a lane, which has a label. */
typedef struct
{
  KvsSpanRef ref;
  double x; /* of the picture */
  double y;
  char *text;
  KvsArea label;
  gboolean has_line; /* It would strike the label through. */
} Slowest;

static gboolean
find_slowest (const KvsScene *scene, const KvsRow *row, Slowest *slowest)
{
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  const int gap = kvs_scene_px (scene, SLOWEST_SIZE);
  KvsSpanDetails span;

  if (!kvs_scatter_find_slowest (scene->drawing->scatter, row->lane, scene->visible, &slowest->ref))
    return FALSE;
  kvs_trace_get_brief_details (trace, slowest->ref, &span);
  span.detail = span.class->reason ? NULL : span.detail;
  slowest->x = kvs_scene_get_left (scene) + kvs_scene_time_to_column (scene, span.start) + 0.5;
  slowest->y = floor (kvs_plot_duration_to_y (scene, row, span.duration)) + 0.5;
  slowest->has_line = kvs_scene_get_left (scene) +
                          kvs_scene_time_to_column (scene, span.start + (gint64) span.duration) >
                      slowest->x + 2 * gap;
  slowest->text = kvs_describe_span (trace, slowest->ref.kind, &span);
  slowest->label =
      kvs_scene_place_tag (scene, slowest->text, (int) slowest->x + gap, (int) slowest->y);
  if (slowest->label.x < slowest->x)
    slowest->label.x = (int) slowest->x - gap - slowest->label.width;
  /* No dot is higher, so up there it hides the least. */
  slowest->label.y = MAX (slowest->label.y - gap / 2, 0);
  return TRUE;
}

void
kvs_plot_label_durations (const KvsScene *scene, const KvsRow *row, cairo_t *cr)
{
  const Scale scale = get_scale (scene, row);
  Slowest slowest;

  for (guint64 line = 0; (line = find_next_line (scene, &scale, line));)
    {
      g_autofree char *text = kvs_format_distance (kvs_scene_get_trace (scene), line, line, line);

      kvs_plot_paint_scale_label (scene, cr, text, to_y (&scale, line));
    }
  if (!find_slowest (scene, row, &slowest))
    return;
  kvs_fill_area (cr, slowest.label, scene->palette->background, slowest.has_line ? 1 : 0.5);
  kvs_set_source_color (cr, scene->palette->text, 1);
  kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, slowest.text,
                  slowest.label.x + kvs_scene_px (scene, 3),
                  slowest.label.y + slowest.label.height / 2, slowest.label.width);
  g_free (slowest.text);
  cairo_arc (cr, slowest.x, slowest.y, SLOWEST_SIZE * scene->unit / 2, 0, 2 * G_PI);
  cairo_set_line_width (cr, 2 * scene->unit);
  cairo_stroke_preserve (cr);
  kvs_set_source_color (
      cr,
      kvs_get_point_color (scene->palette, kvs_scatter_get_shade (scene->drawing->scatter,
                                                                  row->lane, slowest.ref.index)),
      1);
  cairo_fill (cr);
}

static gboolean
find_line (const KvsScene *scene, const KvsRow *row, double x, double y, KvsSpanRef *found)
{
  KvsSpan span;

  *found = (KvsSpanRef){ .owner = row->lane,
                         .kind = kvs_scatter_get_info (scene->drawing->scatter)->kind };
  if (!kvs_track_find_span_at (get_track (scene, row), kvs_scene_x_to_time (scene, x),
                               &found->index) ||
      kvs_scatter_get_shade (scene->drawing->scatter, row->lane, found->index) == KVS_SHADE_NONE)
    return FALSE;
  span = kvs_trace_get_span (kvs_scene_get_trace (scene), *found);
  return fabs (kvs_plot_duration_to_y (scene, row, kvs_span_get_duration (&span)) - y) <=
         OUTLIER_SIZE * scene->unit;
}

gboolean
kvs_plot_find_dot (const KvsScene *scene, const KvsRow *row, double x, double y, KvsSpanRef *found)
{
  Slowest slowest;

  if (find_slowest (scene, row, &slowest))
    {
      g_free (slowest.text);
      *found = slowest.ref;
      /* Other dots may show through the label's lower edge. */
      if (kvs_area_contains (slowest.label, x, y) && y <= slowest.y + scene->unit)
        return TRUE;
    }
  for (int reach = DOT_SIZE; reach <= 2 * DOT_SIZE; reach += DOT_SIZE)
    if (kvs_scatter_find (scene->drawing->scatter, row->lane,
                          kvs_scene_get_range_at (scene, x, reach * scene->unit),
                          kvs_plot_y_to_duration (scene, row, y + reach * scene->unit),
                          kvs_plot_y_to_duration (scene, row, y - reach * scene->unit), found))
      return TRUE;
  return find_line (scene, row, x, y, found);
}
