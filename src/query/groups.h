#pragma once

#include "query/matcher.h"
#include "query/report.h"

/* Sorts a query's spans into the groups that become a report's rows. */

#define KVS_N_PERCENTILES 4

/* What the grouping leaves out is 0, or KVS_UNKNOWN, or KVS_ABSENT. */
typedef struct
{
  guint64 pc;
  const char *device; /* interned among the groups */
  guint32 reason;
  guint32 detail;
  gint32 lane;
  gint32 pid;
  gint32 cpu;
} KvsGroupKey;

typedef struct
{
  KvsGroupKey key;
  guint64 count;
  guint64 n_unpaired;
  guint64 total;
  guint64 min;
  guint64 max;
  double squares;
  KvsExitRef longest; /* in the report's track */
  guint32 reason;     /* that of the longest */
  guint64 percentiles[KVS_N_PERCENTILES];
  struct _KvsSelector *selector; /* percentiles.c's, while it runs */
} KvsGroup;

typedef struct
{
  KvsMatcher matcher;
  guint by; /* 1 << KvsBy */
  GPtrArray *groups;
  GHashTable *by_key;
  GHashTable *devices;
  /* The current lane's groups by class, where the class decides. */
  gboolean is_by_span;
  guint lane;
  KvsGroup **by_class;
  GArray *cached_classes;
} KvsGroups;

void kvs_groups_init (KvsGroups *groups, const KvsQuery *query, guint by);
void kvs_groups_clear (KvsGroups *groups);

/* Gives the range of the lane's spans, and readies kvs_groups_find () for them. */
KvsIndexRange kvs_groups_enter_lane (KvsGroups *groups, guint lane);
KvsGroup *kvs_groups_look_up (KvsGroups *groups, guint32 class_id, guint32 index);

static inline KvsGroup *
kvs_groups_find (KvsGroups *groups, guint32 class_id, guint32 index)
{
  return G_LIKELY (groups->by_class[class_id]) ? groups->by_class[class_id]
                                               : kvs_groups_look_up (groups, class_id, index);
}

/* Counts, sums and extremes. */
gboolean kvs_groups_add_up (KvsGroups *groups, KvsJob *job, GError **error);
/* percentiles.c; after adding up. */
gboolean kvs_groups_find_percentiles (KvsGroups *groups, KvsJob *job, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsGroups, kvs_groups_clear)
