#pragma once

#include "query/matcher.h"
#include "query/statistics.h"

/* Sorts a query's spans into the groups of its statistics. */
typedef struct
{
  KvsMatcher matcher;
  guint by; /* It has the bit 1 << KvsBy for each key. */
  GPtrArray *groups;
  GHashTable *by_key;
  GHashTable *devices; /* The first detail that was met of each device, by the device's name. */
  gboolean is_by_span; /* A key is one that no class decides. */
  guint owner;
  /* The current owner's groups by class, unless is_by_span, and the classes that have one. */
  KvsGroup **by_class;
  GArray *cached_classes;
} KvsGroups;

void kvs_groups_init (KvsGroups *groups, const KvsQuery *query, const KvsGrouping *grouping);
void kvs_groups_clear (KvsGroups *groups);

/* Whether a class has another group with each owner. */
static inline gboolean
kvs_groups_go_by_owner (const KvsGroups *groups)
{
  return (groups->by & (1U << KVS_BY_VCPU | 1U << KVS_BY_VM)) != 0;
}

/* Returns the range of the owner's spans, and readies kvs_groups_find () for them. */
KvsIndexRange kvs_groups_enter_owner (KvsGroups *groups, guint owner);
KvsGroup *kvs_groups_look_up (KvsGroups *groups, guint32 class_id, const KvsBlock *block,
                              guint32 position);

static inline KvsGroup *
kvs_groups_find (KvsGroups *groups, guint32 class_id, const KvsBlock *block, guint32 position)
{
  return G_LIKELY (groups->by_class[class_id])
             ? groups->by_class[class_id]
             : kvs_groups_look_up (groups, class_id, block, position);
}

/* Finds the counts, the sums and the extremes. */
gboolean kvs_groups_add_up (KvsGroups *groups, KvsJob *job, GError **error);
/* This is in percentiles.c, and needs the counts. */
gboolean kvs_groups_find_percentiles (KvsGroups *groups, KvsJob *job, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (KvsGroups, kvs_groups_clear)
