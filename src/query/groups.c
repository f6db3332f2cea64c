#include "query/groups.h"

#include "base/error.h"
#include "base/limits.h"

#include <glib/gi18n.h>

#define SPANS_PER_CHECK (256 * KVS_BLOCK_SPANS)

static guint
hash_key (gconstpointer data)
{
  const KvsGroupKey *key = data;
  guint64 hash = key->pc ^ (guintptr) key->device;
  const guint32 parts[] = { key->reason, key->detail, key->lane, key->pid, key->cpu };

  for (guint i = 0; i < G_N_ELEMENTS (parts); i++)
    hash = (hash ^ parts[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash >> 32;
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  const KvsGroupKey *left = a, *right = b;

  return left->pc == right->pc && left->device == right->device && left->reason == right->reason &&
         left->detail == right->detail && left->lane == right->lane && left->pid == right->pid &&
         left->cpu == right->cpu;
}

static gboolean
is_by (const KvsGroups *groups, KvsBy by)
{
  return (groups->by >> by) & 1;
}

void
kvs_groups_init (KvsGroups *groups, const KvsQuery *query, guint by)
{
  *groups = (KvsGroups){
    .by = by,
    .groups = g_ptr_array_new_with_free_func (g_free),
    .by_key = g_hash_table_new (hash_key, keys_equal),
    .devices = g_hash_table_new (g_str_hash, g_str_equal),
    .by_class = g_new0 (KvsGroup *, query->trace->n_classes + 1),
    .cached_classes = g_array_new (FALSE, FALSE, sizeof (guint32)),
  };
  groups->is_by_span = is_by (groups, KVS_BY_PC) || is_by (groups, KVS_BY_CPU);
  kvs_matcher_init (&groups->matcher, query);
}

void
kvs_groups_clear (KvsGroups *groups)
{
  if (!groups->groups)
    return;
  kvs_matcher_clear (&groups->matcher);
  g_hash_table_unref (groups->by_key);
  g_hash_table_unref (groups->devices);
  g_ptr_array_unref (groups->groups);
  g_array_unref (groups->cached_classes);
  g_free (groups->by_class);
}

KvsIndexRange
kvs_groups_enter_lane (KvsGroups *groups, guint lane)
{
  const KvsQuery *query = groups->matcher.query;

  if (is_by (groups, KVS_BY_VCPU) || is_by (groups, KVS_BY_VM))
    {
      for (guint i = 0; i < groups->cached_classes->len; i++)
        groups->by_class[g_array_index (groups->cached_classes, guint32, i)] = NULL;
      g_array_set_size (groups->cached_classes, 0);
    }
  groups->lane = lane;
  return kvs_query_get_range (query, lane, &query->trace->lanes[lane].tracks[query->report]);
}

static const char *
intern_device (KvsGroups *groups, const KvsClass *class)
{
  const KvsQuery *query = groups->matcher.query;
  const char *device = kvs_names_get_device (query->names, &query->trace->details[class->detail]);
  const char *known = g_hash_table_lookup (groups->devices, device);

  if (!known)
    g_hash_table_add (groups->devices, (gpointer) device);
  return known ? known : device;
}

KvsGroup *
kvs_groups_look_up (KvsGroups *groups, guint32 class_id, guint32 index)
{
  const KvsTrace *trace = groups->matcher.trace;
  const KvsClass *class = &trace->classes[class_id];
  const KvsLane *lane = &trace->lanes[groups->lane];
  guint report = groups->matcher.query->report;
  KvsGroupKey key = {
    .pc = is_by (groups, KVS_BY_PC) ? kvs_lane_get_pc (trace, lane, report, index) : KVS_ABSENT,
    .device = is_by (groups, KVS_BY_DEVICE) ? intern_device (groups, class) : NULL,
    .reason = is_by (groups, KVS_BY_REASON) ? class->reason : 0,
    .detail = is_by (groups, KVS_BY_DETAIL) ? class->detail : 0,
    .lane = is_by (groups, KVS_BY_VCPU) ? (gint32) groups->lane : KVS_UNKNOWN,
    .pid = is_by (groups, KVS_BY_VM) ? lane->pid : KVS_UNKNOWN,
    .cpu = is_by (groups, KVS_BY_CPU) ? kvs_track_cpu (&lane->tracks[report], index) : KVS_UNKNOWN,
  };
  KvsGroup *group = g_hash_table_lookup (groups->by_key, &key);

  if (!group)
    {
      group = g_new (KvsGroup, 1);
      *group = (KvsGroup){ key, .min = G_MAXUINT64, .reason = class->reason };
      g_ptr_array_add (groups->groups, group);
      g_hash_table_add (groups->by_key, group);
    }
  if (!groups->is_by_span)
    {
      groups->by_class[class_id] = group;
      g_array_append_val (groups->cached_classes, class_id);
    }
  return group;
}

static void
add_range (KvsGroups *groups, guint32 first, guint32 end)
{
  const KvsMatcher *matcher = &groups->matcher;
  const KvsLane *lane = &matcher->trace->lanes[groups->lane];
  KvsTotalsIter iter = kvs_track_iterate (&lane->tracks[matcher->query->report], first, end,
                                          !matcher->needs_spans && !groups->is_by_span);
  KvsTotals totals;

  while (kvs_totals_iter_next (&iter, &totals))
    {
      const KvsClass *class = &matcher->trace->classes[totals.class_id];
      KvsGroup *group;

      if (!matcher->classes[totals.class_id] ||
          (matcher->needs_spans && !kvs_matcher_accepts_values (matcher, lane, totals.longest)))
        continue;
      group = kvs_groups_find (groups, totals.class_id, totals.longest);
      if (G_UNLIKELY (class->state == KVS_STATE_UNPAIRED))
        {
          group->n_unpaired += totals.count;
          continue;
        }
      if (G_UNLIKELY (totals.max > group->max || group->count == 0))
        {
          group->max = totals.max;
          group->longest = (KvsExitRef){ groups->lane, totals.longest };
          group->reason = class->reason;
        }
      group->count += totals.count;
      group->total += totals.total;
      group->squares += totals.squares;
      group->min = MIN (group->min, totals.min);
    }
}

gboolean
kvs_groups_add_up (KvsGroups *groups, KvsJob *job, GError **error)
{
  for (guint lane = 0; lane < groups->matcher.trace->n_lanes; lane++)
    {
      KvsIndexRange range = kvs_groups_enter_lane (groups, lane);

      for (guint32 first = range.first, end; first < range.end; first = end)
        {
          end = MIN (range.end, (first / SPANS_PER_CHECK + 1) * SPANS_PER_CHECK);
          add_range (groups, first, end);
          if (groups->groups->len > KVS_MAX_KEYS)
            return kvs_fail (error, KVS_ERROR_LIMIT,
                             _ ("The table would have more rows than the limit of %d. Choose a "
                                "shorter range or fewer keys."),
                             KVS_MAX_KEYS);
          if (!kvs_job_check (job, error))
            return FALSE;
        }
    }
  return TRUE;
}
