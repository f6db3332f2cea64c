#include "ui/timeline/legend.h"

#include "base/text.h"
#include "ui/state/describe.h"
#include "ui/timeline/plot.h"

#include <glib/gi18n.h>

#define MARGIN 12
#define SWATCH_SIZE 10
#define SWATCH_GAP 5
/* The costliest reasons are named, and so is the costliest of each other colour. */
#define N_NAMED_REASONS 5

static int
get_middle (const KvsScene *scene)
{
  return scene->height - kvs_scene_px (scene, MARGIN);
}

static char *
describe_rows_below (guint count)
{
  return g_strdup_printf (ngettext ("↓ %'u more lane", "↓ %'u more lanes", count), count);
}

guint
kvs_scene_count_rows_below (const KvsScene *scene, KvsArea *sign)
{
  const KvsRows *rows = scene->rows;
  const int end = scene->scroll + kvs_scene_get_bottom (scene) - kvs_scene_get_top (scene);
  g_autofree char *text = NULL;
  guint count = 0;

  /* A folded heading counts as one. */
  for (guint i = kvs_rows_search (rows, end); i < rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (rows, i);

      count += row->y + row->height * 3 / 4 > end &&
               (row->kind != KVS_ROW_HEADING || kvs_rows_get_section (rows, row)->is_folded);
    }
  *sign = (KvsArea){ .x = scene->width };
  if (count == 0)
    return 0;
  text = describe_rows_below (count);
  *sign = kvs_scene_place_tag (scene, text, scene->width, get_middle (scene));
  sign->x -= kvs_scene_px (scene, MARGIN);
  return count;
}

typedef struct
{
  const KvsScene *scene;
  GArray *entries;
  int x;
  int end;
} Line;

/* Takes @text. */
static void
add_entry (Line *line, char *text, KvsShade shade, KvsColor color, guint32 reason)
{
  const KvsScene *scene = line->scene;
  const int top = kvs_scene_get_bottom (scene);
  const KvsLegendEntry entry = {
    .text = text,
    .color = color,
    .shade = shade,
    .reason = reason,
    .area = { line->x, top,
              kvs_scene_px (scene, SWATCH_SIZE + SWATCH_GAP) +
                  kvs_texts_measure (scene->texts, KVS_FONT_SMALL, text),
              scene->height - top },
  };

  line->x += entry.area.width + kvs_scene_px (scene, MARGIN);
  if (entry.area.x + entry.area.width <= line->end)
    g_array_append_val (line->entries, entry);
  else
    g_free (text);
}

static void
add_state (Line *line, const char *text, KvsShade shade)
{
  add_entry (line, g_strdup (text), shade, line->scene->palette->shades[shade], 0);
}

static void
add_reasons (Line *line)
{
  const KvsTrace *trace = kvs_scene_get_trace (line->scene);
  const guint n_reasons = kvs_trace_count_reasons (trace);
  g_autofree guint32 *by_rank = g_new0 (guint32, n_reasons + 1);
  guint named_shades = 0;

  for (guint32 id = 1; id <= n_reasons; id++)
    by_rank[kvs_trace_get_term (trace, id)->rank] = id;
  for (guint rank = 0; rank < n_reasons; rank++)
    {
      const KvsTerm *reason = kvs_trace_get_term (trace, by_rank[rank]);
      const KvsShade shade = kvs_reason_get_shade (reason);

      if (shade == KVS_SHADE_IDLE || (rank >= N_NAMED_REASONS && (named_shades >> shade & 1)))
        continue;
      named_shades |= 1U << shade;
      add_entry (line, kvs_text_for_display (reason->description.name), shade,
                 line->scene->palette->shades[shade], by_rank[rank]);
    }
}

/* A plot of anything but exits says what it is of. */
static void
add_report (Line *line)
{
  const KvsTrace *trace = kvs_scene_get_trace (line->scene);
  const KvsScatter *scatter = kvs_scene_get_scatter (line->scene);
  const guint kind = scatter ? kvs_scatter_get_info (scatter)->kind : KVS_KIND_EXITS;
  const KvsShade shade = kvs_class_get_point_shade (&(KvsClass){ 0 }, trace, kind);
  g_autofree char *title = kvs_text_for_display (kvs_get_report_title (trace, kind));

  if (kind != KVS_KIND_EXITS)
    add_entry (line, g_strdup_printf (_ ("Plotted: %s"), title), KVS_SHADE_NONE,
               kvs_get_point_color (line->scene->palette, shade), 0);
}

static void
entry_clear (gpointer entry)
{
  g_free (((KvsLegendEntry *) entry)->text);
}

GArray *
kvs_scene_list_legend (const KvsScene *scene)
{
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  const KvsTraceInfo *info = kvs_trace_get_info (trace);
  Line line = { .scene = scene,
                .entries = g_array_new (FALSE, FALSE, sizeof (KvsLegendEntry)),
                .x = kvs_scene_px (scene, MARGIN) };
  gboolean has_idle = FALSE;
  KvsArea sign;

  g_array_set_clear_func (line.entries, entry_clear);
  if (!scene->drawing->shading)
    return line.entries;
  kvs_scene_count_rows_below (scene, &sign);
  line.end = sign.x;
  for (guint32 id = 1; id <= kvs_trace_count_reasons (trace); id++)
    has_idle |= kvs_trace_get_term (trace, id)->description.is_idle;

  add_report (&line);
  if (info->has_entries)
    add_state (&line, _ ("guest"), KVS_SHADE_GUEST);
  if (has_idle)
    add_state (&line, _ ("idle"), KVS_SHADE_IDLE);
  if (has_idle && info->has_part[KVS_PART_POLL])
    add_state (&line, _ ("polling"), KVS_SHADE_POLL);
  if (has_idle && info->has_part[KVS_PART_RESUME])
    add_state (&line, _ ("resuming"), KVS_SHADE_RESUME);
  if (kvs_trace_get_recording (trace)->losses->len > 0)
    add_state (&line, _ ("events lost"), KVS_SHADE_LOST);
  add_reasons (&line);
  return line.entries;
}

static const char *
explain_shade (KvsShade shade)
{
  static const char *const categories[KVS_N_CATEGORIES] = {
    [KVS_CATEGORY_OTHER] = N_ ("In every trace, this colour is for exits of no common kind."),
    [KVS_CATEGORY_PORT_IO] = N_ ("In every trace, this colour is for port I/O."),
    [KVS_CATEGORY_PAGE_FAULT] = N_ ("In every trace, this colour is for page faults."),
    [KVS_CATEGORY_MMIO] = N_ ("In every trace, this colour is for MMIO."),
    [KVS_CATEGORY_REGISTER] = N_ ("In every trace, this colour is for MSRs and other registers."),
    [KVS_CATEGORY_INSTRUCTION] =
        N_ ("In every trace, this colour is for hypercalls and emulated instructions."),
    [KVS_CATEGORY_GUEST_INTERRUPT] =
        N_ ("In every trace, this colour is for the guest’s interrupts and timers."),
    [KVS_CATEGORY_HOST_INTERRUPT] =
        N_ ("In every trace, this colour is for the host’s interrupts."),
  };
  static const char *const states[KVS_SHADE_NONE + 1] = {
    [KVS_SHADE_IDLE] = N_ ("The guest had nothing to do."),
    [KVS_SHADE_POLL] =
        N_ ("The guest had nothing to do, and KVM kept the host’s CPU busy waiting."),
    [KVS_SHADE_RESUME] = N_ ("The guest had work again, and was not yet running."),
    [KVS_SHADE_GUEST] = N_ ("The guest’s own code ran."),
    [KVS_SHADE_LOST] = N_ ("Events were lost, so nothing is known."),
    [KVS_SHADE_NONE] = N_ ("The plots follow the report of the open tab."),
  };

  for (KvsCategory category = 0; category < KVS_N_CATEGORIES; category++)
    if (kvs_category_get_shade (category) == shade)
      return _ (categories[category]);
  return _ (states[shade]);
}

char *
kvs_legend_entry_explain (const KvsLegendEntry *entry, const KvsScene *scene)
{
  const KvsDescription *reason =
      &kvs_trace_get_term (kvs_scene_get_trace (scene), entry->reason)->description;
  g_autofree char *name = NULL;

  if (!entry->reason)
    return g_strdup (explain_shade (entry->shade));
  name = kvs_describe_term (reason->name, reason->label);
  return g_strdup_printf ("%s\n%s\n%s", name, explain_shade (entry->shade),
                          _ ("Click to highlight these exits."));
}

static void
paint_entry (const KvsScene *scene, cairo_t *cr, const KvsLegendEntry *entry)
{
  const int size = kvs_scene_px (scene, SWATCH_SIZE), line = kvs_scene_px (scene, 1);
  const KvsArea swatch = { entry->area.x, get_middle (scene) - size / 2, size, size };

  kvs_fill_area (cr, swatch, kvs_color_mix (entry->color, scene->palette->text, 0.15), 1);
  kvs_fill_area (cr,
                 (KvsArea){ swatch.x + line, swatch.y + line, size - 2 * line, size - 2 * line },
                 entry->color, 1);
  kvs_set_source_color (
      cr, entry->shade == KVS_SHADE_NONE ? scene->palette->text : scene->palette->dim_text, 1);
  kvs_texts_draw (scene->texts, cr, KVS_FONT_SMALL, entry->text,
                  swatch.x + kvs_scene_px (scene, SWATCH_SIZE + SWATCH_GAP), get_middle (scene),
                  -1);
}

void
kvs_paint_legend (const KvsScene *scene, cairo_t *cr)
{
  g_autoptr (GArray) entries = kvs_scene_list_legend (scene);
  KvsArea sign;
  const guint n_below = kvs_scene_count_rows_below (scene, &sign);
  g_autofree char *below = describe_rows_below (n_below);

  kvs_fill_area (
      cr, (KvsArea){ 0, kvs_scene_get_bottom (scene), scene->width, kvs_scene_px (scene, 1) },
      scene->palette->line, 1);
  for (guint i = 0; i < entries->len; i++)
    paint_entry (scene, cr, &g_array_index (entries, KvsLegendEntry, i));
  if (n_below > 0)
    kvs_scene_paint_tag (scene, cr, sign, below, scene->palette->accent);
}
