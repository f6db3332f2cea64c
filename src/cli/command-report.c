#include "cli/cli.h"
#include "query/report.h"

#include <glib/gi18n.h>
#include <inttypes.h>

static char *keys;

static gint64
get_integer (const KvsTable *table, const char *column)
{
  return kvs_table_get_n_rows (table)
             ? kvs_table_get_cell (table, 0, kvs_table_find_column (table, column))->integer
             : 0;
}

static char *
format_time (const KvsTable *total, const char *column)
{
  gint64 time = get_integer (total, column);

  return kvs_table_is_in_ticks (total) ? g_strdup_printf (_ ("%" PRId64 " ticks"), time)
                                       : g_strdup_printf ("%.2fus", (double) time / 1e3);
}

static gboolean
print_totals (KvsCli *cli, const KvsTable *total, GError **error)
{
  gint64 samples = get_integer (total, "samples");
  g_autofree char *median = format_time (total, "p50");
  g_autofree char *tail = format_time (total, "p99");
  g_autofree char *time = format_time (total, "total");

  return kvs_cli_print (cli, error, "\n") &&
         (samples == 0 ||
          kvs_cli_print (cli, error, _ ("p50 of all: %s, p99 of all: %s\n"), median, tail)) &&
         kvs_cli_print (cli, error, _ ("Total samples: %" PRId64 ", total time: %s\n"), samples,
                        time);
}

static gboolean
print_for_people (KvsCli *cli, const KvsQuery *query, KvsTable *table, GError **error)
{
  g_autoptr (KvsTable) sorted = kvs_cli_sort_table (cli, table, error);
  g_autoptr (KvsTable) total =
      sorted ? kvs_query_total (query, KVS_PERCENTILES_EXACT, kvs_cli_get_job (cli), error) : NULL;
  g_autoptr (KvsTable) shown = NULL;

  if (!total)
    return FALSE;
  /* perf's columns in perf's order, and then ours. */
  shown = kvs_table_select (
      sorted,
      (const char *const[]){ "name", "samples", "samples_pct", "time_pct", "min", "max", "mean",
                             "sem_pct", "p50", "p99", "total",
                             get_integer (total, "unpaired") ? "unpaired" : "", "label", NULL },
      KVS_COLUMN_AS_PERF);
  return kvs_table_write (shown, KVS_OUTPUT_TABLE, kvs_cli_get_output (cli), NULL, error) &&
         print_totals (cli, total, error);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = NULL;
  g_autoptr (KvsTable) table = NULL;
  KvsGrouping grouping = { 0 };

  if (keys && !kvs_grouping_parse (&grouping, keys, error))
    return FALSE;
  query = kvs_cli_load_query (cli, error);
  table = query ? kvs_query_report (query, &grouping, KVS_PERCENTILES_EXACT, kvs_cli_get_job (cli),
                                    error)
                : NULL;
  if (!table)
    return FALSE;
  return kvs_cli_get_format (cli) == KVS_OUTPUT_TABLE ? print_for_people (cli, query, table, error)
                                                      : kvs_cli_print_table (cli, table, error);
}

const KvsCommand kvs_command_report = {
  .name = "report",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("Statistics of exits, MMIO, ports, MSRs or hypercalls"),
  .shared_options = KVS_CLI_QUERY,
  .options = (const GOptionEntry[]){ KVS_CLI_BY_ENTRY (&keys), G_OPTION_ENTRY_NULL },
  .max_files = 1,
  .run = run,
};
