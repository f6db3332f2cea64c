#include "base/parallel.h"
#include "cli/cli.h"
#include "output/tables.h"
#include "query/statistics.h"

#include <glib/gi18n.h>
#include <inttypes.h>

typedef struct
{
  const KvsQuery *query;
  KvsGrouping grouping;
  KvsJob *job;
  KvsTable *table;
  KvsGroup total;
} Report;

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
print_for_people (KvsCli *cli, const Report *report, GError **error)
{
  g_autoptr (KvsTable) sorted = kvs_cli_sort_table (cli, report->table, error);
  g_autoptr (KvsTable) shown = NULL;
  const char *columns = kvs_cli_get_layout (cli)->columns;
  const KvsGroup *total = &report->total;

  if (!sorted)
    return FALSE;
  /* The columns that perf has come first, in its order. */
  shown = columns ? kvs_table_ref (sorted)
                  : kvs_table_select (
                        sorted,
                        (const char *const[]){ "name", "samples", "samples_pct", "time_pct", "min",
                                               "max", "mean", "sem_pct", "p50", "p99", "total",
                                               total->n_unpaired ? "unpaired" : "",
                                               total->n_merged ? "merged" : "", "label", NULL },
                        KVS_COLUMN_AS_PERF);
  return kvs_cli_write_table (cli, shown, error) && print_totals (cli, report->query, total, error);
}

/* The rows' percentiles and those of all each read every span, so they are found side by side. */
static gboolean
find_rows_or_total (guint worker, gsize item, gpointer user_data, GError **error)
{
  Report *report = user_data;

  if (item > 0)
    return kvs_query_total (report->query, KVS_PERCENTILES_EXACT, &report->total, report->job,
                            error);
  report->table = kvs_tabulate_statistics (report->query, &report->grouping, KVS_PERCENTILES_EXACT,
                                           report->job, error);
  return report->table != NULL;
}

static gboolean
run (KvsCli *cli, GError **error)
{
  const gboolean is_for_people = kvs_cli_get_format (cli) == KVS_OUTPUT_TABLE;
  g_autoptr (KvsQuery) query = NULL;
  g_autoptr (KvsTable) table = NULL;
  Report report = { .job = kvs_cli_get_job (cli) };
  gboolean is_found;

  if (!kvs_cli_parse_grouping (cli, keys, &report.grouping, error))
    return FALSE;
  report.query = query = kvs_cli_load_query (cli, error);
  is_found = query && kvs_parallel_for (is_for_people ? 2 : 1, find_rows_or_total, &report,
                                        report.job, error);
  table = report.table;
  if (!is_found)
    return FALSE;
  kvs_cli_note_unknown_keys (cli, query->trace, &report.grouping);
  return is_for_people ? print_for_people (cli, &report, error)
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
