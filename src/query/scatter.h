#pragma once

#include "query/shading.h"

/* The spans of one report as points: when each began, and how long it took. The timeline draws
 * rates and durations from it, at a cost that depends on the pixels alone. */
typedef struct _KvsScatter KvsScatter;

/* Durations are counted in the bins of query/bins.h, with this many bits. */
#define KVS_SCATTER_BIN_BITS 2

typedef enum
{
  KVS_SCATTER_RATES,     /* It counts every span, and knows no durations. */
  KVS_SCATTER_DURATIONS, /* It has only the spans that were timed. */
} KvsScatterType;

typedef struct
{
  KvsScatterType type;
  guint kind;
  /* The bins of all vCPUs' spans, muted or not, lie from the first up to the end. */
  guint first_bin;
  guint end_bin;
  guint outlier_bin; /* From this bin on lie the slowest few of the spans that are not muted. */
} KvsScatterInfo;

/* It has the vCPUs' spans of the query's kind, without the idle ones if the query says so, and
 * mutes those that the query rejects. The range is ignored. It reads every span, so call it on a
 * worker. */
KvsScatter *kvs_scatter_new (const KvsQuery *query, KvsScatterType type, KvsJob *job,
                             GError **error);
KvsScatter *kvs_scatter_ref (KvsScatter *scatter);
void kvs_scatter_unref (KvsScatter *scatter);
const KvsScatterInfo *kvs_scatter_get_info (const KvsScatter *scatter);

/* The shade of a point of @kind that is not muted. */
KvsShade kvs_class_get_point_shade (const KvsClass *class, const KvsTrace *trace, guint kind);

/* Columns of equal length. That is a power of two and they begin at a multiple of it, so each is
 * one node of a chunk's tree, and stays the same while the view is panned. */
typedef struct
{
  gint64 from;
  guint shift; /* A column lasts 1 << @shift. */
  guint count;
} KvsColumns;

/* The narrowest columns of which @view is at most @max_count long. They cover all of it. */
KvsColumns kvs_columns_for_view (KvsRange view, guint max_count);

static inline gint64
kvs_columns_get_start (KvsColumns columns, guint column)
{
  return columns.from + ((gint64) column << columns.shift);
}

/* The functions below are thread-safe. */

/* Fills @counts with KVS_N_SHADES numbers for each column: the spans that start in it. */
void kvs_scatter_count (const KvsScatter *scatter, guint vcpu, KvsColumns columns, guint32 *counts);

/* A cell counts its muted spans only if it has no others. */
typedef struct
{
  guint32 count;
  KvsShade shade; /* that of most of them */
} KvsScatterCell;

/* A row is @bins_per_row bins, from the first on. */
guint kvs_scatter_count_rows (const KvsScatter *scatter, guint bins_per_row);
/* Fills @cells with all the rows of each column in turn. */
void kvs_scatter_get_cells (const KvsScatter *scatter, guint vcpu, KvsColumns columns,
                            guint bins_per_row, KvsScatterCell *cells);

/* KVS_SHADE_NONE for a span that the scatter leaves out. */
KvsShade kvs_scatter_get_shade (const KvsScatter *scatter, guint vcpu, guint32 index);
/* Finds the longest span that starts in @range and is not muted. */
gboolean kvs_scatter_find_slowest (const KvsScatter *scatter, guint vcpu, KvsRange range,
                                   KvsSpanRef *found);
/* Finds the longest span that starts in @range and lasts from @least to @most. It is a muted one
 * only if there is no other. This reads each span of @range. */
gboolean kvs_scatter_find (const KvsScatter *scatter, guint vcpu, KvsRange range, guint64 least,
                           guint64 most, KvsSpanRef *found);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsScatter, kvs_scatter_unref)
