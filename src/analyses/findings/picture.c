#include "analyses/findings/picture.h"

#include "base/units.h"
#include "output/group-names.h"
#include "output/html.h"
#include "query/shade-colors.h"

#include <glib/gi18n.h>
#include <math.h>

/* All coordinates are whole numbers, so that no locale changes how they are printed. */
#define N_COLUMNS 420
#define COLUMN_WIDTH 2
#define LEFT 150
#define RIGHT (LEFT + N_COLUMNS * COLUMN_WIDTH)
#define RULER_HEIGHT 22
#define PEAKS_HEIGHT 26
#define SHARES_HEIGHT 36
#define MARK_HEIGHT 13
#define LANE_GAP 10
#define N_TICKS 4
#define MAX_LANES 32
/* The strip of the longest exits spans this many powers of ten. */
#define N_DECADES 4

static const guint32 colors[KVS_N_SHADES] = { KVS_LIGHT_SHADES };

typedef struct
{
  const KvsFindingsReport *report;
  const KvsQuery *query;
  KvsRange view;
  GArray *lanes;    /* The owners, as guint. */
  KvsPixel *pixels; /* N_COLUMNS for each lane. */
  float longest;
  gboolean has_shade[KVS_N_SHADES];
} Picture;

static const char *
get_shade_title (KvsShade shade)
{
  static const char *const categories[KVS_N_CATEGORIES] = {
    [KVS_CATEGORY_OTHER] = N_ ("Other exits"),
    [KVS_CATEGORY_PORT_IO] = N_ ("Port I/O"),
    [KVS_CATEGORY_PAGE_FAULT] = N_ ("Page faults"),
    [KVS_CATEGORY_MMIO] = N_ ("MMIO"),
    [KVS_CATEGORY_REGISTER] = N_ ("Registers"),
    [KVS_CATEGORY_INSTRUCTION] = N_ ("Instructions"),
    [KVS_CATEGORY_GUEST_INTERRUPT] = N_ ("Guest interrupts"),
    [KVS_CATEGORY_HOST_INTERRUPT] = N_ ("Host interrupts"),
  };
  static const char *const others[KVS_N_SHADES] = {
    [KVS_SHADE_MUTED] = N_ ("Filtered out"), [KVS_SHADE_IDLE] = N_ ("Idle"),
    [KVS_SHADE_POLL] = N_ ("Polling"),       [KVS_SHADE_RESUME] = N_ ("Resuming"),
    [KVS_SHADE_GUEST] = N_ ("Guest"),        [KVS_SHADE_LOST] = N_ ("Lost events"),
  };

  for (KvsCategory category = 0; category < KVS_N_CATEGORIES; category++)
    if (kvs_category_get_shade (category) == shade)
      return _ (categories[category]);
  return _ (others[shade]);
}

static gboolean
is_marked (const Picture *picture, const KvsFinding *finding, guint owner)
{
  return finding->owner == owner && kvs_findings_report_lists (picture->report, finding);
}

static gboolean
has_finding (const Picture *picture, guint owner)
{
  const GPtrArray *findings = picture->report->findings->list;

  for (guint i = 0; i < findings->len; i++)
    if (is_marked (picture, findings->pdata[i], owner))
      return TRUE;
  return FALSE;
}

/* The vCPUs of the findings are always drawn. Returns how many others had no room. */
static guint
choose_lanes (Picture *picture)
{
  guint n_left_out = 0;

  for (guint owner = 0; owner < kvs_trace_count_vcpus (picture->query->trace); owner++)
    if (!kvs_query_has_owner (picture->query, owner))
      continue;
    else if (picture->lanes->len < MAX_LANES || has_finding (picture, owner))
      g_array_append_val (picture->lanes, owner);
    else
      n_left_out++;
  return n_left_out;
}

static int
get_x (const Picture *picture, gint64 time)
{
  const double place =
      (double) (time - picture->view.from) / (double) (picture->view.to - picture->view.from);

  return LEFT + (int) lround (CLAMP (place, 0, 1) * N_COLUMNS * COLUMN_WIDTH);
}

static void
append_text (GString *out, int x, int y, const char *anchor, const char *text)
{
  g_autofree char *tag =
      g_strdup_printf ("text x=\"%d\" y=\"%d\" text-anchor=\"%s\"", x, y, anchor);

  kvs_append_html_element (out, tag, text);
}

static void
append_ruler (const Picture *picture, GString *out)
{
  for (int i = 0; i <= N_TICKS; i++)
    {
      const gint64 time =
          picture->view.from + (picture->view.to - picture->view.from) / N_TICKS * i;
      g_autofree char *text = kvs_format_time (time, kvs_trace_is_in_ticks (picture->query->trace));
      const int x = get_x (picture, time);

      append_text (out, x, RULER_HEIGHT - 9,
                   i == 0         ? "start"
                   : i == N_TICKS ? "end"
                                  : "middle",
                   text);
      g_string_append_printf (out, "<path d=\"M%d %dv5\" stroke=\"#6b6b70\"/>\n", x,
                              RULER_HEIGHT - 6);
    }
}

static void
append_bar (GString *path, guint column, int bottom, int height)
{
  if (height > 0)
    g_string_append_printf (path, "M%u %dv-%dh%dv%dz", LEFT + column * COLUMN_WIDTH, bottom, height,
                            COLUMN_WIDTH, height);
}

static int
get_peak_height (const Picture *picture, const KvsPixel *pixel)
{
  if (pixel->longest <= 0)
    return 0;
  return (int) MAX (1, lroundf ((1 + log10f (pixel->longest / picture->longest) / N_DECADES) *
                                (PEAKS_HEIGHT - 2)));
}

static void
append_shades (Picture *picture, const KvsPixel *pixels, int top, GString *out)
{
  const int bottom = top + PEAKS_HEIGHT + SHARES_HEIGHT;
  float stacked[N_COLUMNS] = { 0 };

  for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
    {
      g_autoptr (GString) path = g_string_new (NULL);

      for (guint x = 0; x < N_COLUMNS; x++)
        {
          const int below = (int) lroundf (stacked[x] * SHARES_HEIGHT);

          stacked[x] = MIN (stacked[x] + pixels[x].shares[shade], 1);
          append_bar (path, x, bottom - below, (int) lroundf (stacked[x] * SHARES_HEIGHT) - below);
          if (pixels[x].longest_shade == shade)
            append_bar (path, x, top + PEAKS_HEIGHT - 2, get_peak_height (picture, &pixels[x]));
        }
      picture->has_shade[shade] |= path->len > 0;
      if (path->len > 0)
        g_string_append_printf (out, "<path fill=\"#%06x\" d=\"%s\"/>\n", colors[shade], path->str);
    }
}

/* Returns the height of the marks. */
static int
append_marks (const Picture *picture, guint owner, int top, GString *out)
{
  const GPtrArray *findings = picture->report->findings->list;
  int y = top;

  for (guint i = 0; i < findings->len; i++)
    {
      const KvsFinding *finding = findings->pdata[i];
      const int start = get_x (picture, finding->range.from),
                end = get_x (picture, finding->range.to);
      g_autofree char *name = NULL;

      if (!is_marked (picture, finding, owner))
        continue;
      y += MARK_HEIGHT;
      name = g_strdup_printf ("%u. %s", i + 1, finding->advice->id);
      g_string_append_printf (out,
                              "<g class=\"%s\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"4\"/>",
                              kvs_severity_get_name (finding->severity), MIN (start, RIGHT - 4),
                              y - 7, MAX (end - start, 4));
      append_text (out, LEFT - 8, y - 1, "end", name);
      g_string_append (out, "</g>\n");
    }
  return y - top;
}

/* Returns the height of the lanes. */
static int
append_lanes (Picture *picture, GString *out)
{
  int y = RULER_HEIGHT;

  for (guint i = 0; i < picture->lanes->len; i++)
    {
      const guint owner = g_array_index (picture->lanes, guint, i);
      g_autofree char *name = kvs_group_key_get_name (&(KvsGroupKey){ .owner = (gint32) owner },
                                                      KVS_BY_VCPU, picture->query);

      append_text (out, LEFT - 8, y + PEAKS_HEIGHT + SHARES_HEIGHT / 2 + 4, "end", name);
      append_shades (picture, picture->pixels + (gsize) i * N_COLUMNS, y, out);
      y += PEAKS_HEIGHT + SHARES_HEIGHT;
      y += append_marks (picture, owner, y, out) + LANE_GAP;
    }
  return y;
}

static void
append_legend (const Picture *picture, guint n_left_out, GString *out)
{
  g_autofree char *longest = kvs_format_duration ((guint64) picture->longest,
                                                  kvs_trace_is_in_ticks (picture->query->trace));
  g_autofree char *caption = g_strdup_printf (
      _ ("Each lane is stacked by where the vCPU’s time went. The strip above it shows the longest "
         "exit that is not idle, on a logarithmic scale up to %s."),
      longest);
  g_autofree char *rest = g_strdup_printf (
      ngettext ("%u more vCPU is left out.", "%u more vCPUs are left out.", n_left_out),
      n_left_out);

  g_string_append (out, "<p class=\"legend\">");
  for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
    if (picture->has_shade[shade])
      {
        g_string_append_printf (out, "<span><i style=\"background:#%06x\"></i>", colors[shade]);
        kvs_append_html_text (out, get_shade_title (shade));
        g_string_append (out, "</span> ");
      }
  g_string_append (out, "</p>\n");
  kvs_append_html_element (out, "p class=\"dim\"", caption);
  if (n_left_out > 0)
    kvs_append_html_element (out, "p class=\"dim\"", rest);
}

gboolean
kvs_findings_append_picture (const KvsFindingsReport *report, GString *out, GError **error)
{
  const KvsQuery *query = report->findings->query;
  const KvsRange whole = kvs_trace_get_range (query->trace);
  g_autoptr (KvsShading) shading = kvs_shading_new (query, NULL, report->job, error);
  g_autoptr (GArray) lanes = g_array_new (FALSE, FALSE, sizeof (guint));
  g_autoptr (GString) body = g_string_new (NULL);
  g_autofree KvsPixel *pixels = NULL;
  Picture picture = {
    .report = report,
    .query = query,
    .view = { .from = MAX (query->from, whole.from), .to = MIN (query->to, whole.to) },
    .lanes = lanes,
  };
  const guint n_left_out = choose_lanes (&picture);
  int height;

  if (!shading || lanes->len == 0 || picture.view.from >= picture.view.to)
    return shading != NULL;
  picture.pixels = pixels = g_new0 (KvsPixel, (gsize) lanes->len * N_COLUMNS);
  for (guint i = 0; i < lanes->len; i++)
    kvs_shading_get_pixels (
        shading, (KvsTrackRef){ .owner = g_array_index (lanes, guint, i), .kind = KVS_KIND_EXITS },
        picture.view, N_COLUMNS, pixels + (gsize) i * N_COLUMNS);
  for (gsize i = 0; i < (gsize) lanes->len * N_COLUMNS; i++)
    picture.longest = MAX (picture.longest, pixels[i].longest);

  append_ruler (&picture, body);
  height = append_lanes (&picture, body);
  kvs_append_html_element (out, "h2", _ ("Timeline"));
  g_string_append_printf (out, "\n<svg viewBox=\"0 0 %d %d\" role=\"img\">", RIGHT + 1, height);
  kvs_append_html_element (out, "title", _ ("Timeline"));
  g_string_append_printf (out, "\n%s</svg>\n", body->str);
  append_legend (&picture, n_left_out, out);
  return TRUE;
}
