#pragma once

#include "live/interval-table.h"

/* What the screen of “top” can show of one interval. */
typedef struct
{
  KvsRange range;
  guint64 n_lost;
  KvsTable *tables[(KVS_ROWS_BY_VCPU | KVS_ROWS_BY_REASON) + 1]; /* By their KvsRowKeys. */
  GPtrArray *findings; /* One line of plain text for each, the most serious first. */
} KvsTopView;

KvsTopView *kvs_top_view_new (const KvsInterval *interval, const KvsQuery *query, GError **error);
void kvs_top_view_free (KvsTopView *view);

/* How the user has arranged the rows. */
typedef struct
{
  const char *sort; /* A column's name. */
  gboolean reverse;
  const char *filter;  /* A line is kept if it, or one above or within it, has this in its name. */
  GHashTable *toggled; /* The ids of the lines that the user has opened or closed. */
} KvsTopArrangement;

/* One row of the tree. */
typedef struct
{
  KvsTable *table;
  guint row;
  KvsRowKeys keys;
  char *name; /* It is safe for a terminal. */
  char *id;   /* It is the same in each interval. */
  gboolean is_open;
} KvsTopLine;

/* The KvsTopLines from top to bottom: each VM, its reasons, and its vCPUs with their reasons. */
GArray *kvs_top_view_arrange (const KvsTopView *view, const KvsTopArrangement *arrangement);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTopView, kvs_top_view_free)
