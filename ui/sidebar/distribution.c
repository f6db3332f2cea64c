#include "ui/sidebar/distribution.h"

#include "ui/state/describe.h"

#include <glib/gi18n.h>
#include <inttypes.h>

gboolean
kvs_distribution_find (KvsDistribution *distribution, const KvsQuery *query, KvsJob *job,
                       GError **error)
{
  g_autoptr (KvsQuery) all = kvs_query_copy (query);

  all->min_duration = 0;
  all->max_duration = G_MAXUINT64;
  return kvs_query_histogram (all, &distribution->histogram, job, error) &&
         kvs_query_total (all, KVS_PERCENTILES_EXACT, &distribution->total, job, error);
}

static void
add_figure (GString *text, const KvsTrace *trace, const char *name, guint64 duration)
{
  g_autofree char *value = kvs_describe_duration (trace, duration);

  kvs_add_phrase (text, g_strdup_printf ("%s %s", name, value));
}

char *
kvs_distribution_describe (const KvsDistribution *distribution, const KvsTrace *trace,
                           gboolean is_wide)
{
  static const char *const names[KVS_N_PERCENTILES] = {
    [KVS_P50] = "p50", [KVS_P90] = "p90", [KVS_P99] = "p99", [KVS_P999] = "p99.9"
  };
  const KvsGroup *total = &distribution->total;
  GString *text;

  if (total->count == 0)
    return g_strdup (_ ("Nothing that was timed matches"));
  text = g_string_new (NULL);
  if (is_wide)
    g_string_printf (text, ngettext ("%'" PRIu64 " sample", "%'" PRIu64 " samples", total->count),
                     total->count);
  for (guint i = 0; i < KVS_N_PERCENTILES; i++)
    if (is_wide || i == KVS_P50 || i == KVS_P99)
      add_figure (text, trace, names[i], total->percentiles[i]);
  add_figure (text, trace, _ ("max"), total->max);
  return g_string_free (text, FALSE);
}
