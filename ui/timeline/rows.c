#include "ui/timeline/rows.h"

#include "base/text.h"
#include "ui/state/describe.h"

#include <glib/gi18n.h>
#include <math.h>

#define HEADING_HEIGHT 24
#define TRACK_HEIGHT 26
#define MIN_LANE_HEIGHT 42
#define MAX_LANE_HEIGHT 150
#define MAX_ANALYSIS_HEIGHT 64

static void
add_section (KvsRows *rows, KvsRowSection section)
{
  g_array_append_val (rows->sections, section);
}

/* The section runs from the first owner that has spans of @kind to the last. */
static void
add_track_section (KvsRows *rows, guint kind)
{
  const KvsTrace *trace = rows->document->trace;
  KvsRowSection section = { .kind = KVS_ROW_TRACK,
                            .track_kind = kind,
                            .has_heading = TRUE,
                            .is_collapsed = kind == KVS_KIND_TASKS };

  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    if (kvs_track_get_length (kvs_trace_get_track (trace, owner, kind)) > 0)
      {
        section.first = section.count ? section.first : owner;
        section.count = owner + 1 - section.first;
      }
  if (section.count > 0)
    add_section (rows, section);
}

KvsRows *
kvs_rows_new (KvsDocument *document)
{
  const KvsTrace *trace = document->trace;
  KvsRows *rows = g_new0 (KvsRows, 1);
  gboolean has_headings = kvs_trace_get_info (trace)->has_pids || document->lane_groups->len > 0;

  rows->document = kvs_document_ref (document);
  rows->sections = g_array_new (FALSE, FALSE, sizeof (KvsRowSection));
  rows->rows = g_array_new (FALSE, FALSE, sizeof (KvsRow));
  for (guint first = 0, end = 0; first < kvs_trace_count_vcpus (trace); first = end)
    {
      while (end < kvs_trace_count_vcpus (trace) &&
             kvs_trace_get_owner (trace, end)->pid == kvs_trace_get_owner (trace, first)->pid)
        end++;
      add_section (rows, (KvsRowSection){ .kind = KVS_ROW_VCPU,
                                          .track_kind = KVS_KIND_EXITS,
                                          .first = first,
                                          .count = end - first,
                                          .has_heading = has_headings });
    }
  for (guint i = 0; i < document->lane_groups->len; i++)
    add_section (rows, (KvsRowSection){
                           .kind = KVS_ROW_ANALYSIS,
                           .first = i,
                           .count = g_array_index (document->lane_groups, KvsLaneGroup, i).n_lanes,
                           .has_heading = TRUE });
  for (guint kind = kvs_trace_count_kinds (trace) - 1; document->shading && kind > KVS_KIND_EXITS;
       kind--)
    if (kvs_trace_get_kind (trace, kind)->flags & KVS_KIND_IS_LANE)
      add_track_section (rows, kind);
  return rows;
}

KvsRows *
kvs_rows_copy (const KvsRows *rows)
{
  KvsRows *copy = g_new (KvsRows, 1);

  *copy = (KvsRows){ kvs_document_ref (rows->document), g_array_copy (rows->sections),
                     g_array_copy (rows->rows), rows->height };
  return copy;
}

void
kvs_rows_free (KvsRows *rows)
{
  g_array_unref (rows->rows);
  g_array_unref (rows->sections);
  kvs_document_unref (rows->document);
  g_free (rows);
}

static void
add_row (KvsRows *rows, guint section, gboolean is_heading, guint lane, int height)
{
  KvsRow row = { section, is_heading, lane, rows->height, height };

  g_array_append_val (rows->rows, row);
  rows->height += height;
}

void
kvs_rows_lay_out (KvsRows *rows, double unit, int height)
{
  int heading = (int) round (HEADING_HEIGHT * unit);
  int heights[] = { [KVS_ROW_TRACK] = (int) round (TRACK_HEIGHT * unit), [KVS_ROW_ANALYSIS] = 0 };
  int n_growing = 0;

  for (guint i = 0; i < rows->sections->len; i++)
    {
      const KvsRowSection *section = kvs_rows_get_section (rows, i);
      int shown = section->is_collapsed ? 0 : (int) section->count;

      height -= (section->has_heading ? heading : 0) + shown * heights[section->kind];
      n_growing += section->kind == KVS_ROW_TRACK ? 0 : shown;
    }
  height /= MAX (n_growing, 1);
  heights[KVS_ROW_VCPU] = (int) CLAMP (height, MIN_LANE_HEIGHT * unit, MAX_LANE_HEIGHT * unit);
  heights[KVS_ROW_ANALYSIS] = (int) MIN (heights[KVS_ROW_VCPU], MAX_ANALYSIS_HEIGHT * unit);

  g_array_set_size (rows->rows, 0);
  rows->height = 0;
  for (guint i = 0; i < rows->sections->len; i++)
    {
      const KvsRowSection *section = kvs_rows_get_section (rows, i);
      guint first = section->kind == KVS_ROW_ANALYSIS ? 0 : section->first;

      if (section->has_heading)
        add_row (rows, i, TRUE, first, heading);
      for (guint lane = 0; !section->is_collapsed && lane < section->count; lane++)
        add_row (rows, i, FALSE, first + lane, heights[section->kind]);
    }
}

guint
kvs_rows_search (const KvsRows *rows, int y)
{
  guint low = 0, high = rows->rows->len;

  while (low < high)
    {
      guint middle = (low + high) / 2;
      const KvsRow *row = kvs_rows_get (rows, middle);

      if (row->y + row->height <= y)
        low = middle + 1;
      else
        high = middle;
    }
  return low;
}

const KvsRow *
kvs_rows_find_span (const KvsRows *rows, KvsSpanRef span)
{
  const KvsRow *vcpu = NULL;

  for (guint i = 0; i < rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (rows, i);
      const KvsRowSection *section = kvs_rows_get_section (rows, row->section);

      if (row->is_heading || row->lane != span.owner || section->kind == KVS_ROW_ANALYSIS)
        continue;
      if (section->track_kind == span.kind)
        return row;
      if (section->kind == KVS_ROW_VCPU)
        vcpu = row;
    }
  return vcpu;
}

gboolean
kvs_rows_show_host_cpus (const KvsRows *rows)
{
  const KvsRowSection *last =
      rows->sections->len ? kvs_rows_get_section (rows, rows->sections->len - 1) : NULL;

  return last && last->kind == KVS_ROW_TRACK && last->track_kind == KVS_KIND_TASKS &&
         !last->is_collapsed;
}

void
kvs_rows_describe (const KvsRows *rows, const KvsRow *row, char **title, char **subtitle)
{
  const KvsTrace *trace = rows->document->trace;
  const KvsRowSection *section = kvs_rows_get_section (rows, row->section);

  *subtitle = NULL;
  if (section->kind == KVS_ROW_ANALYSIS)
    {
      const KvsLaneGroup *group = kvs_rows_get_group (rows, row);

      if (row->is_heading)
        *title = g_strdup (group->title);
      else
        group->describe (group->data, row->lane, title, subtitle);
    }
  else if (section->kind == KVS_ROW_TRACK && row->is_heading)
    {
      *title = kvs_text_for_display (kvs_get_report_title (trace, section->track_kind));
      if (section->track_kind == KVS_KIND_TASKS && !section->is_collapsed)
        *subtitle =
            g_strdup (_ ("vCPUs in green, other tasks in grey; ▼ on a vCPU marks a migration"));
    }
  else if (section->kind == KVS_ROW_TRACK)
    *title = kvs_describe_lane (trace, row->lane);
  else if (row->is_heading)
    {
      gint32 pid = kvs_trace_get_owner (trace, row->lane)->pid;

      *title = pid == KVS_UNKNOWN ? g_strdup (_ ("vCPU Threads")) : kvs_describe_vm (trace, pid);
      *subtitle = kvs_describe_vcpu_count (section->count);
    }
  else
    {
      *title = kvs_describe_lane (trace, row->lane);
      *subtitle = kvs_describe_thread (trace, row->lane);
    }
}
