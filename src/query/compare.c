#include "query/compare.h"

#include <glib/gi18n.h>
#include <math.h>

#define NS_PER_SECOND 1e9

static const KvsColumn columns[] = {
  { "name", N_ ("Name"), KVS_COLUMN_TEXT },
  { "before_samples", N_ ("Samples before"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
  { "after_samples", N_ ("Samples after"), KVS_COLUMN_COUNT, KVS_COLUMN_EXPORT_ONLY },
  { "before_rate", N_ ("Rate before"), KVS_COLUMN_REAL },
  { "after_rate", N_ ("Rate after"), KVS_COLUMN_REAL },
  { "rate_change_pct", N_ ("Change"), KVS_COLUMN_PERCENT, KVS_COLUMN_SIGNED },
  { "before_mean_ns", N_ ("Mean before"), KVS_COLUMN_DURATION },
  { "after_mean_ns", N_ ("Mean after"), KVS_COLUMN_DURATION },
  { "mean_change_pct", N_ ("Change"), KVS_COLUMN_PERCENT, KVS_COLUMN_SIGNED },
  { "before_p99_ns", N_ ("p99 before"), KVS_COLUMN_DURATION },
  { "after_p99_ns", N_ ("p99 after"), KVS_COLUMN_DURATION },
  { "p99_change_pct", N_ ("Change"), KVS_COLUMN_PERCENT, KVS_COLUMN_SIGNED },
  { "label", N_ ("Meaning"), KVS_COLUMN_TEXT },
};

#define NO_ROW G_MAXUINT

typedef struct
{
  const KvsQuery *query;
  KvsTable *report;
  double seconds;
  guint row;
} Side;

static void
side_clear (Side *side)
{
  g_clear_pointer (&side->report, kvs_table_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Side, side_clear)

/* For how long the vCPUs were watched within the range, all added up. */
static double
count_vcpu_seconds (const KvsQuery *query)
{
  double time = 0;

  for (guint i = 0; i < query->trace->n_lanes; i++)
    {
      const KvsTrack *tracks = query->trace->lanes[i].tracks;
      const KvsTrack *track =
          &tracks[tracks[KVS_REPORT_VMEXIT].length ? KVS_REPORT_VMEXIT : query->report];

      if (track->length > 0 && kvs_query_has_lane (query, i))
        time += MAX (0, (double) (MIN (query->to, kvs_track_end (track, track->length - 1)) -
                                  MAX (query->from, track->starts[0])));
    }
  return time / NS_PER_SECOND;
}

static gboolean
load_side (Side *side, const KvsGrouping *grouping, KvsJob *job, GError **error)
{
  if (!kvs_trace_require_seconds (side->query->trace, error))
    return FALSE;
  side->report = kvs_query_report (side->query, grouping, KVS_PERCENTILES_EXACT, job, error);
  side->seconds = count_vcpu_seconds (side->query);
  return side->report != NULL;
}

static const KvsCell *
get_cell (const Side *side, const char *column)
{
  static const KvsCell empty = { KVS_CELL_EMPTY };

  return side->row == NO_ROW ? &empty
                             : kvs_table_get_cell (side->report, side->row,
                                                   kvs_table_find_column (side->report, column));
}

static const char *
get_name (const Side *side)
{
  const char *name = get_cell (side, "name")->text;

  return name ? name : "";
}

static double
get_rate (const Side *side)
{
  return side->seconds > 0 ? (double) (get_cell (side, "samples")->integer +
                                       get_cell (side, "unpaired")->integer) /
                                 side->seconds
                           : NAN;
}

static void
put_change (KvsTable *table, double before, double after)
{
  kvs_table_put_real (table, before > 0 ? 100 * (after - before) / before : NAN);
}

static void
put_durations (KvsTable *table, const KvsCell *before, const KvsCell *after)
{
  kvs_table_put_integer_if (table, before->state == KVS_CELL_SET, before->integer);
  kvs_table_put_integer_if (table, after->state == KVS_CELL_SET, after->integer);
  put_change (table, (double) before->integer,
              after->state == KVS_CELL_SET ? (double) after->integer : NAN);
}

static void
add_row (KvsTable *table, const Side *before, const Side *after)
{
  const Side *named = before->row != NO_ROW ? before : after;
  const KvsLink *source = kvs_table_get_row_data (named->report, named->row);
  KvsLink *link = kvs_table_add_row (table);

  *link = KVS_LINK_INIT;
  link->reason = kvs_table_keep_text (table, source->reason);
  link->detail = kvs_table_keep_text (table, source->detail);
  link->device = kvs_table_keep_text (table, source->device);

  kvs_table_put_text (table, get_cell (named, "name")->text);
  kvs_table_put_integer (table, get_cell (before, "samples")->integer);
  kvs_table_put_integer (table, get_cell (after, "samples")->integer);
  kvs_table_put_real (table, get_rate (before));
  kvs_table_put_real (table, get_rate (after));
  put_change (table, get_rate (before), get_rate (after));
  put_durations (table, get_cell (before, "mean_ns"), get_cell (after, "mean_ns"));
  put_durations (table, get_cell (before, "p99_ns"), get_cell (after, "p99_ns"));
  kvs_table_put_text (table, get_cell (named, "label")->text);
}

KvsTable *
kvs_query_compare (const KvsQuery *before_query, const KvsQuery *after_query,
                   const KvsGrouping *grouping, KvsJob *job, GError **error)
{
  g_autoptr (KvsTable) table =
      kvs_table_new (columns, G_N_ELEMENTS (columns), FALSE, sizeof (KvsLink));
  g_autoptr (GHashTable) after_rows = g_hash_table_new (g_str_hash, g_str_equal);
  g_auto (Side) before = { before_query };
  g_auto (Side) after = { after_query };
  g_autofree gboolean *is_matched = NULL;
  gpointer row;

  if (!load_side (&before, grouping, job, error) || !load_side (&after, grouping, job, error))
    return NULL;
  is_matched = g_new0 (gboolean, kvs_table_get_n_rows (after.report) + 1);
  for (after.row = 0; after.row < kvs_table_get_n_rows (after.report); after.row++)
    g_hash_table_insert (after_rows, (gpointer) get_name (&after), GUINT_TO_POINTER (after.row));

  for (before.row = 0; before.row < kvs_table_get_n_rows (before.report); before.row++)
    {
      after.row = g_hash_table_steal_extended (after_rows, get_name (&before), NULL, &row)
                      ? GPOINTER_TO_UINT (row)
                      : NO_ROW;
      if (after.row != NO_ROW)
        is_matched[after.row] = TRUE;
      add_row (table, &before, &after);
    }
  before.row = NO_ROW;
  for (after.row = 0; after.row < kvs_table_get_n_rows (after.report); after.row++)
    if (!is_matched[after.row])
      add_row (table, &before, &after);
  return kvs_table_sort (table, kvs_table_find_column (table, "after_samples"), FALSE);
}
