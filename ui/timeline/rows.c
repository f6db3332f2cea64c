#include "ui/timeline/rows.h"

#include "ui/state/describe.h"

#include <glib/gi18n.h>
#include <math.h>

#define HEADING_HEIGHT 24
#define HOST_CPU_HEIGHT 26
#define MIN_LANE_HEIGHT 42
#define MAX_LANE_HEIGHT 150
#define MAX_ANALYSIS_HEIGHT 64

static void
add_section (KvsRows *rows, KvsRowSection section)
{
  g_array_append_val (rows->sections, section);
}

KvsRows *
kvs_rows_new (KvsDocument *document)
{
  const KvsTrace *trace = document->trace;
  KvsRows *rows = g_new0 (KvsRows, 1);
  gboolean has_headings = trace->has_pids || document->lane_groups->len > 0;

  rows->document = kvs_document_ref (document);
  rows->sections = g_array_new (FALSE, FALSE, sizeof (KvsRowSection));
  rows->rows = g_array_new (FALSE, FALSE, sizeof (KvsRow));
  for (guint first = 0, end = 0; first < trace->n_lanes; first = end)
    {
      while (end < trace->n_lanes && trace->lanes[end].pid == trace->lanes[first].pid)
        end++;
      add_section (rows, (KvsRowSection){ KVS_ROW_VCPU, first, end - first, has_headings });
    }
  for (guint i = 0; i < document->lane_groups->len; i++)
    add_section (rows, (KvsRowSection){
                           KVS_ROW_ANALYSIS, i,
                           g_array_index (document->lane_groups, KvsLaneGroup, i).n_lanes, TRUE });
  if (trace->n_cpus > 0 && document->shading)
    add_section (rows, (KvsRowSection){ KVS_ROW_HOST_CPU, 0, trace->n_cpus, TRUE, TRUE });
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
  int heights[] = {
    [KVS_ROW_HOST_CPU] = (int) round (HOST_CPU_HEIGHT * unit), [KVS_ROW_ANALYSIS] = 0
  };
  int n_growing = 0;

  for (guint i = 0; i < rows->sections->len; i++)
    {
      const KvsRowSection *section = kvs_rows_get_section (rows, i);
      int shown = section->is_collapsed ? 0 : (int) section->count;

      height -= (section->has_heading ? heading : 0) + shown * heights[section->kind];
      n_growing += section->kind == KVS_ROW_HOST_CPU ? 0 : shown;
    }
  height /= MAX (n_growing, 1);
  heights[KVS_ROW_VCPU] = (int) CLAMP (height, MIN_LANE_HEIGHT * unit, MAX_LANE_HEIGHT * unit);
  heights[KVS_ROW_ANALYSIS] = (int) MIN (heights[KVS_ROW_VCPU], MAX_ANALYSIS_HEIGHT * unit);

  g_array_set_size (rows->rows, 0);
  rows->height = 0;
  for (guint i = 0; i < rows->sections->len; i++)
    {
      const KvsRowSection *section = kvs_rows_get_section (rows, i);
      guint first = section->kind == KVS_ROW_VCPU ? section->first : 0;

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
kvs_rows_find_lane (const KvsRows *rows, guint lane)
{
  for (guint i = 0; i < rows->rows->len; i++)
    {
      const KvsRow *row = kvs_rows_get (rows, i);

      if (!row->is_heading && row->lane == lane &&
          kvs_rows_get_section (rows, row->section)->kind == KVS_ROW_VCPU)
        return row;
    }
  return NULL;
}

gboolean
kvs_rows_show_host_cpus (const KvsRows *rows)
{
  const KvsRowSection *last =
      rows->sections->len ? kvs_rows_get_section (rows, rows->sections->len - 1) : NULL;

  return last && last->kind == KVS_ROW_HOST_CPU && !last->is_collapsed;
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
  else if (section->kind == KVS_ROW_HOST_CPU && row->is_heading)
    {
      *title = g_strdup (_ ("Host CPUs"));
      if (!section->is_collapsed)
        *subtitle =
            g_strdup (_ ("vCPUs in green, other tasks in grey; ▼ on a vCPU marks a migration"));
    }
  else if (section->kind == KVS_ROW_HOST_CPU)
    *title = g_strdup_printf (_ ("CPU %d"), trace->cpus[row->lane].cpu);
  else if (row->is_heading)
    {
      gint32 pid = trace->lanes[row->lane].pid;

      *title = pid == KVS_UNKNOWN ? g_strdup (_ ("vCPU Threads")) : kvs_describe_vm (trace, pid);
      *subtitle = kvs_describe_vcpu_count (section->count);
    }
  else
    {
      *title = kvs_describe_lane (trace, row->lane);
      *subtitle = kvs_describe_thread (trace, row->lane);
    }
}
