#include "query/statistics.h"

#include "base/error.h"
#include "query/groups.h"

#include <glib/gi18n.h>
#include <math.h>

static const char *const key_names[KVS_N_BY + 1] = {
  [KVS_BY_REASON] = "reason",     [KVS_BY_DETAIL] = "detail",
  [KVS_BY_DEVICE] = "device",     [KVS_BY_PC] = "pc",
  [KVS_BY_VCPU] = "vcpu",         [KVS_BY_VM] = "vm",
  [KVS_BY_CPU] = "cpu",           [KVS_BY_LEVEL] = "level",
  [KVS_BY_ENDING] = "ending",     [KVS_BY_HANDLER] = "handler",
  [KVS_BY_SENDER] = "sender",     [KVS_BY_GUEST_TASK] = "guest-task",
  [KVS_BY_FUNCTION] = "function", [KVS_BY_MODE] = "mode",
};

gboolean
kvs_grouping_has (const KvsGrouping *grouping, KvsBy by)
{
  for (guint i = 0; i < grouping->n_keys; i++)
    if (grouping->keys[i] == by)
      return TRUE;
  return FALSE;
}

gboolean
kvs_grouping_parse (KvsGrouping *grouping, const char *text, GError **error)
{
  g_auto (GStrv) names = g_strsplit (text, ",", 0);
  g_autofree char *choices = g_strjoinv (", ", (char **) key_names);

  *grouping = (KvsGrouping){ 0 };
  for (guint i = 0; names[i]; i++)
    {
      KvsBy by = 0;

      while (by < KVS_N_BY && !g_str_equal (g_strstrip (names[i]), key_names[by]))
        by++;
      if (by == KVS_N_BY)
        return kvs_fail (error, KVS_ERROR_USAGE, _ ("Cannot group by “%s”. The keys are: %s"),
                         names[i], choices);
      if (!kvs_grouping_has (grouping, by))
        grouping->keys[grouping->n_keys++] = by;
    }
  return TRUE;
}

guint64
kvs_group_get_mean (const KvsGroup *group)
{
  return group->total / MAX (group->count, 1);
}

double
kvs_group_get_relative_error (const KvsGroup *group)
{
  const double count = (double) group->count, mean = (double) group->total / count;
  const double variance = (group->squares - mean * (double) group->total) / (count - 1);

  return group->count < 2 || group->min == group->max
             ? 0
             : 100 * sqrt (MAX (variance, 0) / count) / mean;
}

KvsStatistics *
kvs_query_group (const KvsQuery *query, KvsGrouping grouping, KvsPercentiles percentiles,
                 KvsJob *job, GError **error)
{
  g_auto (KvsGroups) groups = { 0 };
  KvsStatistics *statistics;

  if (!kvs_query_check (query, error) ||
      (kvs_grouping_has (&grouping, KVS_BY_VM) && !kvs_trace_require_pids (query->trace, error)) ||
      (kvs_grouping_has (&grouping, KVS_BY_GUEST_TASK) &&
       !kvs_trace_require_kind (query->trace, KVS_KIND_GUEST_TASKS, error)))
    return NULL;
  kvs_groups_init (&groups, query, &grouping);
  if (!kvs_groups_add_up (&groups, job, error) ||
      (percentiles == KVS_PERCENTILES_EXACT && !kvs_groups_find_percentiles (&groups, job, error)))
    return NULL;

  statistics = g_new (KvsStatistics, 1);
  *statistics = (KvsStatistics){
    .query = kvs_query_copy (query),
    .grouping = grouping,
    .percentiles = percentiles,
    .groups = g_ptr_array_ref (groups.groups),
  };
  for (guint i = 0; i < groups.groups->len; i++)
    {
      const KvsGroup *group = groups.groups->pdata[i];

      statistics->count += group->count;
      statistics->n_unpaired += group->n_unpaired;
      statistics->total += group->total;
    }
  return statistics;
}

KvsStatistics *
kvs_query_statistics (const KvsQuery *query, const KvsGrouping *grouping,
                      KvsPercentiles percentiles, KvsJob *job, GError **error)
{
  const KvsGrouping usual = {
    .keys = { kvs_trace_get_kind (query->trace, query->kind)->usual_grouping }, .n_keys = 1
  };

  return kvs_query_group (query, grouping && grouping->n_keys ? *grouping : usual, percentiles, job,
                          error);
}

void
kvs_statistics_free (KvsStatistics *statistics)
{
  kvs_query_free (statistics->query);
  g_ptr_array_unref (statistics->groups);
  g_free (statistics);
}

gboolean
kvs_query_total (const KvsQuery *query, KvsPercentiles percentiles, KvsGroup *total, KvsJob *job,
                 GError **error)
{
  g_autoptr (KvsStatistics) statistics =
      kvs_query_group (query, (KvsGrouping){ .n_keys = 0 }, percentiles, job, error);

  *total = statistics && statistics->groups->len ? *(KvsGroup *) statistics->groups->pdata[0]
                                                 : (KvsGroup){ 0 };
  return statistics != NULL;
}
