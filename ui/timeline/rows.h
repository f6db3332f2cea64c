#pragma once

#include "ui/state/document.h"

/* The timeline's lanes and their headings, from top to bottom. */

typedef enum
{
  KVS_ROW_VCPU,
  KVS_ROW_TRACK, /* A track of any other kind that is a lane, such as the tasks of a host CPU. */
  KVS_ROW_ANALYSIS,
} KvsRowKind;

typedef struct
{
  KvsRowKind kind;
  guint track_kind;
  guint first; /* the first owner; for an analysis, the index of its group */
  guint count;
  gboolean has_heading;
  gboolean is_collapsed;
} KvsRowSection;

typedef struct
{
  guint section;
  gboolean is_heading;
  guint lane; /* one of the trace's owners, or of an analysis's lanes */
  int y;
  int height;
} KvsRow;

typedef struct
{
  KvsDocument *document;
  GArray *sections; /* KvsRowSection */
  GArray *rows;     /* KvsRow */
  int height;
} KvsRows;

/* A section for each VM, analysis and other kind of lane. That of the host CPUs is collapsed. */
KvsRows *kvs_rows_new (KvsDocument *document);
KvsRows *kvs_rows_copy (const KvsRows *rows);
void kvs_rows_free (KvsRows *rows);

/* Few lanes grow towards filling @height. @unit is a logical pixel at the usual size of text. */
void kvs_rows_lay_out (KvsRows *rows, double unit, int height);
/* The first row that ends below @y; the number of rows if there is none. */
guint kvs_rows_search (const KvsRows *rows, int y);
/* The row of the span's track, or else that of its vCPU. NULL while that is collapsed. */
const KvsRow *kvs_rows_find_span (const KvsRows *rows, KvsSpanRef span);
gboolean kvs_rows_show_host_cpus (const KvsRows *rows);

/* Both are newly allocated; @subtitle may be NULL afterwards. */
void kvs_rows_describe (const KvsRows *rows, const KvsRow *row, char **title, char **subtitle);

static inline const KvsRow *
kvs_rows_get (const KvsRows *rows, guint index)
{
  return &g_array_index (rows->rows, KvsRow, index);
}

static inline KvsRowSection *
kvs_rows_get_section (const KvsRows *rows, guint section)
{
  return &g_array_index (rows->sections, KvsRowSection, section);
}

/* The track of a row that is neither a heading nor an analysis's. */
static inline KvsTrackRef
kvs_rows_get_track (const KvsRows *rows, const KvsRow *row)
{
  return (KvsTrackRef){ .owner = row->lane,
                        .kind = kvs_rows_get_section (rows, row->section)->track_kind };
}

static inline const KvsLaneGroup *
kvs_rows_get_group (const KvsRows *rows, const KvsRow *row)
{
  return &g_array_index (rows->document->lane_groups, KvsLaneGroup,
                         kvs_rows_get_section (rows, row->section)->first);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsRows, kvs_rows_free)
