#pragma once

#include "ui/state/document.h"

/* The timeline's lanes and their headings, from top to bottom. */

typedef enum
{
  KVS_ROW_HEADING,
  KVS_ROW_VCPU,
  KVS_ROW_TRACK,  /* A track of any other kind that is a lane, such as the tasks of a host CPU. */
  KVS_ROW_SENDER, /* The interrupts that one of the document's senders sent. */
  KVS_ROW_ANALYSIS,
} KvsRowKind;

/* The lanes under one heading. */
typedef struct
{
  KvsRowKind kind;  /* of its lanes */
  guint track_kind; /* for an analysis, the index of its group */
  GArray *lanes;    /* guint, as in KvsRow */
  const char *key;
  gboolean is_folded;
} KvsRowSection;

typedef struct
{
  KvsRowKind kind;
  guint section;
  guint lane; /* one of the trace's owners, of the document's senders, or of an analysis's lanes */
  guint track_kind;
  gboolean is_sub_row; /* It is a further track of the vCPU above it, and goes where that goes. */
  const char *key;     /* for its KvsLaneSetting */
  const KvsLaneSetting *setting;
  int y;
  int height;
} KvsRow;

typedef struct
{
  KvsDocument *document;
  KvsLaneSettings *settings;
  GStringChunk *keys;
  GArray *sections; /* KvsRowSection */
  GArray *rows;     /* KvsRow, with the pinned ones first */
  guint n_pinned;

  /* From the layout. The first rows do not scroll: those pinned ones that there is room for. */
  guint n_fixed;
  int fixed_height;
  int height;
} KvsRows;

/* A section for each VM, for the senders that are shown, and for each analysis and other kind of
 * lane. That of the host CPUs starts folded. */
KvsRows *kvs_rows_new (KvsDocument *document, KvsLaneSettings *settings);
void kvs_rows_free (KvsRows *rows);

/* Few lanes grow towards filling @height. @unit is a logical pixel at the usual size of text. */
void kvs_rows_lay_out (KvsRows *rows, KvsLaneMode mode, double unit, int height);
/* The first row that ends below @y; the number of rows if there is none. */
guint kvs_rows_search (const KvsRows *rows, int y);

/* These three return NULL for a row that is folded away or hidden. */
/* The row of the track, or else that of its vCPU. */
const KvsRow *kvs_rows_find_track (const KvsRows *rows, KvsTrackRef track);
const KvsRow *kvs_rows_find_sender (const KvsRows *rows, KvsOtherSender sender);
const KvsRow *kvs_rows_find_key (const KvsRows *rows, const char *key);
/* The section of a vCPU, or NULL for another owner. */
const KvsRowSection *kvs_rows_find_vm (const KvsRows *rows, guint owner);
gboolean kvs_rows_show_host_cpus (const KvsRows *rows);

/* Both are newly allocated; @subtitle may be NULL afterwards. */
void kvs_rows_describe (const KvsRows *rows, const KvsRow *row, char **title, char **subtitle);
/* Fails if any lane or heading but that of @key has @name as its title, even one that is hidden. */
gboolean kvs_rows_check_name (const KvsRows *rows, const char *key, const char *name,
                              GError **error);
/* Calls @func for every heading and lane that the document can show. They have no place. */
typedef void (*KvsRowFunc) (const KvsRows *rows, const KvsRow *row, gpointer data);
void kvs_rows_for_all (const KvsRows *rows, KvsRowFunc func, gpointer data);

static inline const KvsRow *
kvs_rows_get (const KvsRows *rows, guint index)
{
  return &g_array_index (rows->rows, KvsRow, index);
}

static inline guint
kvs_rows_get_index (const KvsRows *rows, const KvsRow *row)
{
  return (guint) (row - kvs_rows_get (rows, 0));
}

static inline const KvsRowSection *
kvs_rows_get_section (const KvsRows *rows, const KvsRow *row)
{
  return &g_array_index (rows->sections, KvsRowSection, row->section);
}

static inline gboolean
kvs_row_has_track (const KvsRow *row)
{
  return row->kind == KVS_ROW_VCPU || row->kind == KVS_ROW_TRACK;
}

static inline KvsTrackRef
kvs_row_get_track (const KvsRow *row)
{
  return (KvsTrackRef){ .owner = row->lane, .kind = row->track_kind };
}

static inline const KvsLaneGroup *
kvs_rows_get_group (const KvsRows *rows, const KvsRow *row)
{
  return &g_array_index (rows->document->lane_groups, KvsLaneGroup, row->track_kind);
}

static inline KvsOtherSender
kvs_rows_get_sender (const KvsRows *rows, const KvsRow *row)
{
  return g_array_index (rows->document->senders, KvsOtherSender, row->lane);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsRows, kvs_rows_free)
