/* The commands that ask one question about the exits and print its table. */

#include "base/error.h"
#include "base/limits.h"
#include "cli/cli.h"
#include "output/tables.h"
#include "query/histogram.h"
#include "query/spans.h"

#include <glib/gi18n.h>

static char *slowest;

static const GOptionEntry exits_options[] = {
  { .long_name = "slowest",
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &slowest,
    .description = N_ ("Only the longest, longest first"),
    .arg_description = N_ ("N") },
  G_OPTION_ENTRY_NULL,
};

/* Says what to record for the parts of exits that the trace cannot show. */
static void
note_missing_parts (KvsCli *cli, const KvsTrace *trace)
{
  g_autofree char *advice = kvs_trace_advise_on_parts (trace, 0, KVS_N_PARTS);

  if (advice)
    kvs_cli_note (cli, "%s: %s", kvs_trace_get_path (trace), advice);
}

static gboolean
run_vcpus (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_cli_load_query (cli, error);
  g_autoptr (KvsTable) table =
      query ? kvs_tabulate_budgets (query, kvs_cli_get_job (cli), error) : NULL;

  if (table)
    note_missing_parts (cli, query->trace);
  return table && kvs_cli_print_table (cli, table, error);
}

static gboolean
run_preemptors (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_cli_load_query (cli, error);
  g_autoptr (KvsTable) table =
      query ? kvs_tabulate_preemptors (query, kvs_cli_get_job (cli), error) : NULL;

  return table && kvs_cli_print_table (cli, table, error);
}

static gboolean
run_tasks (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_cli_load_query (cli, error);
  g_autoptr (KvsTable) table =
      query ? kvs_tabulate_guest_tasks (query, kvs_cli_get_job (cli), error) : NULL;

  if (query)
    kvs_cli_offer_guests (cli);
  return table && kvs_cli_print_table (cli, table, error);
}

static gboolean
run_histogram (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_cli_load_query (cli, error);
  g_autoptr (KvsTable) table = NULL;
  KvsHistogram histogram;

  if (!query || !kvs_query_histogram (query, &histogram, kvs_cli_get_job (cli), error))
    return FALSE;
  table = kvs_histogram_to_table (&histogram, kvs_trace_is_in_ticks (query->trace));
  return kvs_cli_print_table (cli, table, error);
}

static gboolean
write_piece (const KvsTable *piece, gpointer writer, GError **error)
{
  return kvs_table_writer_add (writer, piece, error);
}

static gboolean
keep_piece (const KvsTable *piece, gpointer user_data, GError **error)
{
  KvsTable **all = user_data;

  if (!*all)
    *all = kvs_table_new (kvs_table_get_column (piece, 0), kvs_table_get_n_columns (piece),
                          kvs_table_is_in_ticks (piece), 0);
  kvs_table_append (*all, piece);
  return kvs_table_get_n_rows (*all) <= KVS_MAX_KEYS ||
         kvs_fail (error, KVS_ERROR_LIMIT,
                   _ ("Only %d exits can be sorted. Choose fewer with --slowest, --from and --to, "
                      "or another filter."),
                   KVS_MAX_KEYS);
}

static gboolean
run_exits (KvsCli *cli, GError **error)
{
  g_autoptr (KvsTableWriter) writer = NULL;
  g_autoptr (KvsQuery) query = NULL;
  g_autoptr (KvsTable) table = NULL;
  KvsJob *job = kvs_cli_get_job (cli);
  guint64 count = 0;

  if (slowest && !g_ascii_string_to_unsigned (slowest, 10, 1, KVS_MAX_KEYS, &count, NULL))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid value “%s” for --slowest. Give a number from 1 to %d."), slowest,
                     KVS_MAX_KEYS);
  query = kvs_cli_load_query (cli, error);
  if (!query || !kvs_query_check (query, error))
    return FALSE;
  note_missing_parts (cli, query->trace);

  if (slowest)
    {
      table = kvs_tabulate_slowest (query, count, job, error);
      return table && kvs_cli_print_table (cli, table, error);
    }
  if (kvs_cli_has_order (cli))
    return kvs_tabulate_spans (query, keep_piece, &table, job, error) &&
           kvs_cli_print_table (cli, table, error);
  writer = kvs_table_writer_new (kvs_cli_get_format (cli), kvs_cli_get_output (cli), NULL);
  kvs_table_writer_set_layout (writer, kvs_cli_get_layout (cli));
  return kvs_tabulate_spans (query, write_piece, writer, job, error) &&
         kvs_table_writer_finish (writer, error);
}

const KvsCommand kvs_command_vcpus = {
  .name = "vcpus",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("Where each vCPU’s time went"),
  .shared_options = KVS_CLI_QUERY,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS) | KVS_CONTENT_PARTS |
              KVS_CONTENT_KIND (KVS_KIND_MIGRATIONS),
  .max_files = 1,
  .column_priorities = "tid,vcpu,guest,idle,exit,preempted,top_reason,samples,resume,vmm,kvm,vm,"
                       "throttled,migrations,poll,comm,pid",
  .run = run_vcpus,
};

const KvsCommand kvs_command_preemptors = {
  .name = "preemptors",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("Who ran while a vCPU waited for its CPU"),
  .shared_options = KVS_CLI_QUERY | KVS_CLI_LOADS_ALL,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS) | KVS_CONTENT_KIND (KVS_KIND_PARTS) |
              KVS_CONTENT_KIND (KVS_KIND_TASKS),
  .max_files = 1,
  .column_priorities = "comm,tid,total,wakeup,time_pct",
  .run = run_preemptors,
};

const KvsCommand kvs_command_tasks = {
  .name = "tasks",
  .arguments = N_ ("[FILE] --guest FILE"),
  .summary = N_ ("Where each guest task’s time went"),
  .shared_options = KVS_CLI_QUERY,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS) | KVS_CONTENT_KIND (KVS_KIND_PARTS),
  .max_files = 1,
  .column_priorities = "guest_comm,guest_tid,guest,exit,preempted,top_reason,samples,stolen_pct",
  .run = run_tasks,
};

const KvsCommand kvs_command_histogram = {
  .name = "histogram",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("How the durations are spread, on a log scale"),
  .shared_options = KVS_CLI_QUERY,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS),
  .max_files = 1,
  .run = run_histogram,
};

const KvsCommand kvs_command_exits = {
  .name = "exits",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("One row per exit"),
  .shared_options = KVS_CLI_QUERY,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS) | KVS_CONTENT_PARTS | KVS_CONTENT_OPERANDS |
              KVS_CONTENT_PCS | KVS_CONTENT_SYMBOLS,
  .options = exits_options,
  .max_files = 1,
  .column_priorities = "name,start,duration,tid,detail,sender,guest_comm,behind_comm,vcpu,ending,"
                       "label,preempted,vmm,"
                       "kvm,symbol,cpu,guest_pc",
  .run = run_exits,
};
