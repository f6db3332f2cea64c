#include "ui/timeline/tooltip.h"

#include "ui/state/describe.h"

#include <glib/gi18n.h>

/* How far the pointer may miss an exit, in logical pixels. */
#define TOLERANCE 3

static KvsRange
get_column_range (const KvsScene *scene, double x, double reach)
{
  gint64 from = kvs_scene_x_to_time (scene, x - reach);

  return (KvsRange){ from, MAX (kvs_scene_x_to_time (scene, x + reach + 1), from + 1) };
}

gboolean
kvs_scene_find_span (const KvsScene *scene, const KvsRow *row, double x, KvsSpanRef *found)
{
  KvsRange near = get_column_range (scene, x, TOLERANCE * scene->unit);

  return kvs_trace_find_span (scene->rows->document->trace, kvs_rows_get_track (scene->rows, row),
                              kvs_scene_x_to_time (scene, x), (guint64) (near.to - near.from) / 2,
                              found);
}

static void
start_line (GString *text)
{
  if (text->len > 0 && text->str[text->len - 1] != '\n')
    g_string_append_c (text, '\n');
}

static void
add_exit (GString *text, const KvsTrace *trace, const KvsNames *names, KvsSpanRef ref)
{
  const KvsTrack *track = kvs_trace_get_track (trace, ref.owner, KVS_KIND_EXITS);
  gint32 cpu_before = ref.index > 0 ? kvs_track_get_span (track, ref.index - 1).cpu : KVS_UNKNOWN;
  KvsSpanDetails exit;

  kvs_trace_get_details (trace, ref, &exit);
  kvs_add_phrase (text, kvs_describe_exit (trace, &exit));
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
add_vcpu (GString *text, const KvsScene *scene, const KvsNames *names, const KvsRow *row, double x)
{
  const KvsTrace *trace = scene->rows->document->trace;
  const KvsTrack *track = kvs_trace_get_track (trace, row->lane, KVS_KIND_EXITS);
  KvsRange column = get_column_range (scene, x, 0);
  guint32 next = kvs_track_search (track, column.from);
  guint32 count = kvs_track_search (track, column.to) - next;
  const KvsSpan before = next > 0 ? kvs_track_get_span (track, next - 1) : (KvsSpan){ 0 };
  g_autofree char *duration = NULL;
  KvsSpanRef ref;

  if (kvs_scene_find_span (scene, row, x, &ref))
    {
      duration = kvs_describe_duration (trace, (guint64) (column.to - column.from));
      if (count > 1)
        g_string_append_printf (text,
                                ngettext ("%'u exit in %s. The longest nearby:\n",
                                          "%'u exits in %s. The longest nearby:\n", count),
                                count, duration);
      add_exit (text, trace, names, ref);
    }
  else if (before.flags & KVS_SPAN_THEN_LOST)
    g_string_append (text, _ ("Events were lost here, so nothing is known"));
  else if (before.flags & KVS_SPAN_THEN_GUEST)
    {
      duration = kvs_describe_duration (trace, (guint64) (before.gap_end - before.end));
      g_string_append_printf (text, _ ("In the guest for %s"), duration);
    }
}

static void
add_span (GString *text, const KvsTrace *trace, KvsTrackRef lane, gint64 time)
{
  KvsSpanRef ref = { .owner = lane.owner, .kind = lane.kind };
  KvsSpanDetails span;

  if (!kvs_track_find_span_at (kvs_trace_get_track (trace, lane.owner, lane.kind), time,
                               &ref.index))
    return;
  kvs_trace_get_details (trace, ref, &span);
  kvs_add_phrase (text, kvs_describe_class (trace, span.class));
  if (span.detail && span.detail->key.kind == KVS_KEY_TASK && !span.class->is_idle)
    kvs_add_phrase (text, g_strdup_printf (_ ("thread %d"), (gint32) span.detail->key.value));
  kvs_add_phrase (text, kvs_describe_duration (trace, span.duration));
}

char *
kvs_scene_get_tooltip (const KvsScene *scene, const KvsNames *names, double x, int y)
{
  const KvsTrace *trace = scene->rows->document->trace;
  const KvsRow *row = kvs_scene_get_row_at (scene, y);
  const KvsLaneGroup *group;
  GString *text;

  if (!row || row->is_heading)
    return NULL;
  text = g_string_new (NULL);
  if (x < kvs_scene_get_left (scene))
    {
      char *title, *subtitle;

      kvs_rows_describe (scene->rows, row, &title, &subtitle);
      kvs_add_phrase (text, title);
      kvs_add_phrase (text, subtitle);
      return g_string_free (text, FALSE);
    }
  switch (kvs_rows_get_section (scene->rows, row->section)->kind)
    {
    case KVS_ROW_VCPU:
      add_vcpu (text, scene, names, row, x);
      break;
    case KVS_ROW_TRACK:
      add_span (text, trace, kvs_rows_get_track (scene->rows, row), kvs_scene_x_to_time (scene, x));
      break;
    case KVS_ROW_ANALYSIS:
      g_string_free (text, TRUE);
      group = kvs_rows_get_group (scene->rows, row);
      return group->get_tooltip ? group->get_tooltip (group->data, row->lane,
                                                      get_column_range (scene, x, scene->unit))
                                : NULL;
    }
  return g_string_free (text, text->len == 0);
}
