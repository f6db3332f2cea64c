/* The commands that ask about interrupts, besides those that take any report. */

#include "cli/cli.h"
#include "output/tables.h"

#include <glib/gi18n.h>

static gboolean as_list;

static gboolean
run_ipis (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_cli_load_query (cli, error);
  g_autoptr (KvsTable) table = NULL;

  if (!query)
    return FALSE;
  table =
      (as_list ? kvs_tabulate_ipis : kvs_tabulate_ipi_matrix) (query, kvs_cli_get_job (cli), error);
  return table && kvs_cli_print_table (cli, table, error);
}

static gboolean
run_timers (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_cli_load_query (cli, error);
  g_autoptr (KvsTable) table =
      query ? kvs_tabulate_timers (query, kvs_cli_get_job (cli), error) : NULL;

  if (table && !kvs_trace_get_recording (query->trace)->tsc_khz)
    kvs_cli_note (cli, _ ("%s: Delays count the guest’s cycles. --tsc-khz converts them."),
                  kvs_trace_get_path (query->trace));
  return table && kvs_cli_print_table (cli, table, error);
}

const KvsCommand kvs_command_ipis = {
  .name = "ipis",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("Which vCPU interrupted which, as a matrix"),
  .shared_options = KVS_CLI_QUERY & ~KVS_CLI_REPORT,
  .contents = KVS_CONTENT_INTERRUPTS,
  .options = (const GOptionEntry[]){ { .long_name = "list",
                                       .arg = G_OPTION_ARG_NONE,
                                       .arg_data = &as_list,
                                       .description = N_ ("A row for each pair, with latencies") },
                                     G_OPTION_ENTRY_NULL },
  .max_files = 1,
  .run = run_ipis,
};

const KvsCommand kvs_command_timers = {
  .name = "timers",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("How long after their deadlines the vCPUs’ timers fired"),
  .shared_options = KVS_CLI_QUERY & ~(KVS_CLI_REPORT | KVS_CLI_EXITS),
  .contents = KVS_CONTENT_INTERRUPTS,
  .max_files = 1,
  .run = run_timers,
};
