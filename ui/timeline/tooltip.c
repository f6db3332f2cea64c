/* What the things on the timeline are, in words. */

#include "base/text.h"
#include "query/senders.h"
#include "ui/state/describe.h"
#include "ui/timeline/legend.h"
#include "ui/timeline/pick.h"
#include "ui/timeline/plot.h"
#include "ui/timeline/ruler.h"

#include <glib/gi18n.h>

static void
start_line (GString *text)
{
  if (text->len > 0 && text->str[text->len - 1] != '\n')
    g_string_append_c (text, '\n');
}

/* An exit, or a span within one. */
static void
add_exit (GString *text, const KvsTrace *trace, const KvsNames *names, KvsSpanRef ref)
{
  const KvsTrack *track = kvs_trace_get_track (trace, ref.owner, KVS_KIND_EXITS);
  gint32 cpu_before = ref.kind == KVS_KIND_EXITS && ref.index > 0
                          ? kvs_track_get_span (track, ref.index - 1).cpu
                          : KVS_UNKNOWN;
  KvsSpanDetails exit;

  kvs_trace_get_details (trace, ref, &exit);
  kvs_add_phrase (text, kvs_describe_span (trace, ref.kind, &exit));
  start_line (text);
  kvs_add_phrase (text, g_strdup (exit.reason->description.label));
  if (exit.detail)
    kvs_add_phrase (text, g_strdup (kvs_names_get_label (names, exit.detail)));
  start_line (text);
  kvs_add_phrase (text, kvs_describe_time (trace, exit.start));
  if (exit.cpu != KVS_UNKNOWN && cpu_before != KVS_UNKNOWN && cpu_before != exit.cpu)
    kvs_add_phrase (text,
                    g_strdup_printf (_ ("moved from CPU %d to CPU %d"), cpu_before, exit.cpu));
  else if (exit.cpu != KVS_UNKNOWN)
    kvs_add_phrase (text, g_strdup_printf (_ ("CPU %d"), exit.cpu));

  if (exit.ending)
    {
      start_line (text);
      kvs_add_phrase (text, g_strdup_printf (_ ("Ending: %s"), exit.ending->description.name));
    }

  for (KvsPart part = exit.has_part[KVS_PART_RESUME] ? KVS_PART_POLL : 0; part < KVS_N_PARTS;
       part++)
    if (exit.has_part[part] && exit.parts[part] > 0)
      {
        g_autofree char *duration = kvs_describe_duration (trace, exit.parts[part]);

        g_string_append_printf (text, "\n%s: %s", kvs_get_part_title (part), duration);
      }
}

static void
add_interrupt (GString *text, const KvsTrace *trace, const KvsNames *names, KvsSpanRef ref)
{
  g_autofree char *target = kvs_describe_lane (trace, ref.owner);
  KvsSpanDetails interrupt;

  kvs_trace_get_brief_details (trace, ref, &interrupt);
  kvs_add_phrase (text, kvs_describe_span (trace, ref.kind, &interrupt));
  start_line (text);
  kvs_add_phrase (
      text, g_strdup (kvs_names_get_label (
                names, kvs_trace_get_term (trace, kvs_class_get_device_term (interrupt.class)))));
  kvs_add_phrase (
      text, g_strdup_printf (_ ("from %s to %s"), interrupt.sender->description.name, target));
  start_line (text);
  kvs_add_phrase (text, kvs_describe_time (trace, interrupt.start));
}

static void
add_other_span (GString *text, const KvsTrace *trace, KvsSpanRef ref)
{
  KvsSpanDetails span;

  kvs_trace_get_brief_details (trace, ref, &span);
  kvs_add_phrase (text, kvs_describe_class (trace, span.class));
  if (span.detail && span.detail->key.kind == KVS_KEY_TASK && !span.class->is_idle)
    kvs_add_phrase (text, g_strdup_printf (_ ("thread %d"), (gint32) span.detail->key.value));
  kvs_add_phrase (text, kvs_describe_duration (trace, span.duration));
  if (ref.kind == KVS_KIND_GUEST_TASKS && !span.class->is_idle)
    {
      const KvsRange turn = { .from = span.start, .to = span.start + (gint64) span.duration };
      g_autofree char *time = kvs_describe_duration (
          trace,
          kvs_track_get_guest_time (kvs_trace_get_track (trace, ref.owner, KVS_KIND_EXITS), turn));

      kvs_add_phrase (text, g_strdup_printf (_ ("really ran for %s"), time));
    }
  start_line (text);
  kvs_add_phrase (text, kvs_describe_time (trace, span.start));
}

char *
kvs_explain_span (const KvsTrace *trace, const KvsNames *names, KvsSpanRef ref)
{
  const KvsClass *class = &kvs_trace_get_classes (trace)[kvs_trace_get_span (trace, ref).class_id];
  GString *text = g_string_new (NULL);

  if (class->sender)
    add_interrupt (text, trace, names, ref);
  else if (class->reason)
    add_exit (text, trace, names, ref);
  else
    add_other_span (text, trace, ref);
  return g_string_free (text, FALSE);
}

static char *
describe_length (const KvsScene *scene, KvsRange range)
{
  return kvs_describe_duration (kvs_scene_get_trace (scene), (guint64) (range.to - range.from));
}

/* Says that a pixel of a strip holds several exits. It is empty where that is not so. */
static char *
describe_crowd (const KvsScene *scene, const KvsTarget *target, double x)
{
  const KvsRange column = kvs_scene_get_range_at (scene, x, 0);
  const KvsIndexRange spans = kvs_track_find_starts (
      kvs_trace_get_track (kvs_scene_get_trace (scene), target->span.owner, target->span.kind),
      column);
  const guint32 count = spans.end - spans.first;
  g_autofree char *length = describe_length (scene, column);

  if (target->span.kind != KVS_KIND_EXITS || count < 2)
    return g_strdup ("");
  return g_strdup_printf (ngettext ("%'u exit in %s. The longest nearby:\n",
                                    "%'u exits in %s. The longest nearby:\n", count),
                          count, length);
}

static char *
describe_bar (const KvsScene *scene, const KvsTarget *target)
{
  const KvsTrace *trace = kvs_scene_get_trace (scene);
  g_autofree char *length = describe_length (scene, target->range);
  g_autofree char *title = kvs_text_for_display (kvs_get_report_title (trace, target->span.kind));
  g_autofree char *rate = NULL;
  guint32 counts[KVS_N_SHADES], count = 0;

  kvs_scatter_count (scene->drawing->scatter, target->span.owner,
                     kvs_columns_for_view (target->range, 1), counts);
  for (KvsShade shade = 0; shade < KVS_N_SHADES; shade++)
    count += counts[shade];
  rate = kvs_describe_rate (trace, count * 1e9 / (double) (target->range.to - target->range.from));
  /* Translators: "Exits: 12 in 1.05 ms (11.4 k/s). The longest:" */
  return g_strdup_printf (_ ("%s: %'u in %s (%s). The longest:\n"), title, count, length, rate);
}

static char *
explain_target_span (const KvsScene *scene, const KvsNames *names, const KvsTarget *target,
                     double x)
{
  g_autofree char *span = kvs_explain_span (kvs_scene_get_trace (scene), names, target->span);
  g_autofree char *lead = NULL;

  if (target->kind == KVS_TARGET_PART)
    {
      lead = describe_length (scene, target->range);
      /* Translators: "Preempted for 2 ms, in this exit:" */
      return g_strdup_printf (_ ("%s for %s, in this exit:\n%s"), kvs_get_part_title (target->part),
                              lead, span);
    }
  if (target->kind == KVS_TARGET_DOT)
    return g_steal_pointer (&span);
  lead = target->kind == KVS_TARGET_BAR ? describe_bar (scene, target)
                                        : describe_crowd (scene, target, x);
  return g_strconcat (lead, span, NULL);
}

static char *
explain_time (const KvsScene *scene, const KvsTarget *target)
{
  GString *text = g_string_new (NULL);

  if (target->kind == KVS_TARGET_HIT)
    kvs_add_phrase (text, g_strdup_printf (_ ("An event that matches “%s”"), scene->hits->phrase));
  for (guint i = 0; target->kind == KVS_TARGET_MARKER && i < scene->markers->len; i++)
    if (g_array_index (scene->markers, KvsMarker, i).time == target->time)
      {
        kvs_add_phrase (text, g_strdup_printf (_ ("Marker %u"), i + 1));
        kvs_add_phrase (text, g_strdup (g_array_index (scene->markers, KvsMarker, i).note));
      }
  start_line (text);
  kvs_add_phrase (text, kvs_describe_time (kvs_scene_get_trace (scene), target->time));
  kvs_add_phrase (text, kvs_scene_format_time (scene, target->time));
  return g_string_free (text, FALSE);
}

static char *
explain_title (const KvsScene *scene, const KvsRow *row)
{
  GString *text = g_string_new (NULL);
  char *title, *subtitle;

  kvs_rows_describe (scene->rows, row, &title, &subtitle);
  kvs_add_phrase (text, title);
  kvs_add_phrase (text, subtitle);
  start_line (text);
  if (row->kind == KVS_ROW_SENDER)
    kvs_add_phrase (text, g_strdup (kvs_trace_get_term (kvs_scene_get_trace (scene),
                                                        kvs_rows_get_sender (scene->rows, row).term)
                                        ->description.label));
  if (row->setting->is_pinned)
    kvs_add_phrase (text, g_strdup (_ ("pinned")));
  return g_strchomp (g_string_free (text, FALSE));
}

static char *
explain_legend (const KvsScene *scene, guint index)
{
  g_autoptr (GArray) entries = kvs_scene_list_legend (scene);

  return kvs_legend_entry_explain (&g_array_index (entries, KvsLegendEntry, index), scene);
}

char *
kvs_scene_explain (const KvsScene *scene, const KvsNames *names, double x, double y)
{
  const KvsTarget target = kvs_scene_pick (scene, x, y);
  g_autofree char *length = describe_length (scene, target.range);
  const KvsLaneGroup *group;

  switch (target.kind)
    {
    case KVS_TARGET_NONE:
      return NULL;
    case KVS_TARGET_ORIGIN:
      return g_strdup (_ ("The ruler counts from this time on the trace’s clock"));
    case KVS_TARGET_RULER:
    case KVS_TARGET_MARKER:
    case KVS_TARGET_HIT:
      return explain_time (scene, &target);
    case KVS_TARGET_TITLE:
      return explain_title (scene, target.row);
    case KVS_TARGET_ROW_EDGE:
      return g_strdup (_ ("Drag to resize the lane"));
    case KVS_TARGET_GAP:
      return target.is_lost ? g_strdup (_ ("Events were lost here, so nothing is known"))
                            : g_strdup_printf (_ ("In the guest for %s"), length);
    case KVS_TARGET_ANALYSIS:
      group = kvs_rows_get_group (scene->rows, target.row);
      return group->get_tooltip ? group->get_tooltip (group->data, target.row->lane, target.range)
                                : NULL;
    case KVS_TARGET_LEGEND:
      return explain_legend (scene, target.legend_entry);
    case KVS_TARGET_MORE_ROWS:
      return g_strdup (_ ("More lanes lie below. Click to scroll down."));
    default:
      return explain_target_span (scene, names, &target, x);
    }
}
