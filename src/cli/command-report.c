#include "cli/cli.h"
#include "output/tables.h"
#include "query/statistics.h"

#include <glib/gi18n.h>
#include <inttypes.h>

static char *keys;

static const GOptionEntry options[] = {
  KVS_CLI_BY_ENTRY (&keys),
  G_OPTION_ENTRY_NULL,
};

static char *
format_time (const KvsQuery *query, guint64 time)
{
  return kvs_trace_is_in_ticks (query->trace) ? g_strdup_printf (_ ("%" PRIu64 " ticks"), time)
                                              : g_strdup_printf ("%.2fus", (double) time / 1e3);
}

static gboolean
print_totals (KvsCli *cli, const KvsQuery *query, const KvsGroup *total, GError **error)
{
  g_autofree char *median = format_time (query, total->percentiles[KVS_P50]);
  g_autofree char *tail = format_time (query, total->percentiles[KVS_P99]);
  g_autofree char *time = format_time (query, total->total);

  return kvs_cli_print (cli, error, "\n") &&
         (total->count == 0 ||
          kvs_cli_print (cli, error, _ ("p50 of all: %s, p99 of all: %s\n"), median, tail)) &&
         kvs_cli_print (cli, error, _ ("Total samples: %" PRIu64 ", total time: %s\n"),
                        total->count, time);
}

static gboolean
print_for_people (KvsCli *cli, const KvsQuery *query, KvsTable *table, GError **error)
{
  g_autoptr (KvsTable) sorted = kvs_cli_sort_table (cli, table, error);
  g_autoptr (KvsTable) shown = NULL;
  const char *columns = kvs_cli_get_layout (cli)->columns;
  KvsGroup total;

  if (!sorted ||
      !kvs_query_total (query, KVS_PERCENTILES_EXACT, &total, kvs_cli_get_job (cli), error))
    return FALSE;
  /* The columns that perf has come first, in its order. */
  shown = columns ? kvs_table_ref (sorted)
                  : kvs_table_select (
                        sorted,
                        (const char *const[]){ "name", "samples", "samples_pct", "time_pct", "min",
                                               "max", "mean", "sem_pct", "p50", "p99", "total",
                                               total.n_unpaired ? "unpaired" : "",
                                               total.n_merged ? "merged" : "", "label", NULL },
                        KVS_COLUMN_AS_PERF);
  return kvs_cli_write_table (cli, shown, error) && print_totals (cli, query, &total, error);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = NULL;
  g_autoptr (KvsTable) table = NULL;
  KvsGrouping grouping;

  if (!kvs_cli_parse_grouping (cli, keys, &grouping, error))
    return FALSE;
  query = kvs_cli_load_query (cli, error);
  table = query ? kvs_tabulate_statistics (query, &grouping, KVS_PERCENTILES_EXACT,
                                           kvs_cli_get_job (cli), error)
                : NULL;
  if (!table)
    return FALSE;
  kvs_cli_note_unknown_keys (cli, query->trace, &grouping);
  return kvs_cli_get_format (cli) == KVS_OUTPUT_TABLE ? print_for_people (cli, query, table, error)
                                                      : kvs_cli_print_table (cli, table, error);
}

const KvsCommand kvs_command_report = {
  .name = "report",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("Statistics of exits, MMIO, ports, MSRs, hypercalls or wake-ups"),
  .shared_options = KVS_CLI_QUERY,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS),
  .options = options,
  .max_files = 1,
  .column_priorities =
      "name,samples,time_pct,mean,max,p99,merged,label,total,unpaired,samples_pct,p50,min",
  .run = run,
};
