#include "base/error.h"
#include "cli/cli.h"
#include "output/tables.h"

#include <glib/gi18n.h>

static char *keys;
static char *ranges[2];

static const GOptionEntry options[] = {
  { .long_name = "before",
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &ranges[0],
    .description = N_ ("The first range, in seconds"),
    .arg_description = N_ ("FROM:TO") },
  { .long_name = "after",
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &ranges[1],
    .description = N_ ("The second range"),
    .arg_description = N_ ("FROM:TO") },
  KVS_CLI_BY_ENTRY (&keys),
  G_OPTION_ENTRY_NULL,
};

/* Sets the range of @query from "FROM:TO". Either end may be left out. */
static gboolean
apply_range (KvsQuery *query, const char *text, GError **error)
{
  g_auto (GStrv) times = g_strsplit (text, ":", 0);
  const KvsRecording *recording = kvs_trace_get_recording (query->trace);

  if (g_strv_length (times) != 2)
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid range “%s”. Write FROM:TO in seconds, such as 12.5:14."), text);
  if ((*times[0] && !kvs_recording_parse_time (recording, times[0], &query->from, error)) ||
      (*times[1] && !kvs_recording_parse_time (recording, times[1], &query->to, error)))
    return FALSE;
  return query->from <= query->to ||
         kvs_fail (error, KVS_ERROR_USAGE, _ ("The range “%s” ends before it begins."), text);
}

/* Makes the query of side 0 (before) or 1 (after). If @other is given, its trace is used again. */
static KvsQuery *
make_side (KvsCli *cli, guint side, const KvsQuery *other, GError **error)
{
  g_autoptr (KvsTrace) trace =
      other ? kvs_trace_ref (other->trace) : kvs_cli_load (cli, side, error);
  g_autoptr (KvsQuery) query = trace ? kvs_cli_make_query (cli, trace, error) : NULL;

  return query && (!ranges[side] || apply_range (query, ranges[side], error))
             ? g_steal_pointer (&query)
             : NULL;
}

static gboolean
run (KvsCli *cli, GError **error)
{
  gboolean has_two_files = g_strv_length ((GStrv) kvs_cli_get_arguments (cli)) == 2;
  g_autoptr (KvsQuery) before = NULL;
  g_autoptr (KvsQuery) after = NULL;
  g_autoptr (KvsTable) table = NULL;
  KvsGrouping grouping;

  if (!has_two_files && !(ranges[0] && ranges[1]))
    return kvs_fail (
        error, KVS_ERROR_USAGE,
        _ ("Name two files, or two ranges of one with --before FROM:TO and --after FROM:TO."));
  if (!kvs_cli_parse_grouping (cli, keys, &grouping, error))
    return FALSE;
  before = make_side (cli, 0, NULL, error);
  after = before ? make_side (cli, 1, has_two_files ? NULL : before, error) : NULL;
  table = after ? kvs_tabulate_comparison (before, after, &grouping, kvs_cli_get_job (cli), error)
                : NULL;
  if (!table)
    return FALSE;
  kvs_cli_note_unknown_keys (cli, before->trace, &grouping);
  if (has_two_files)
    kvs_cli_note_unknown_keys (cli, after->trace, &grouping);
  if (!kvs_cli_print_table (cli, table, error))
    return FALSE;
  return kvs_cli_get_format (cli) != KVS_OUTPUT_TABLE ||
         kvs_cli_print (cli, error, "\n%s\n", _ ("Rates are per second of vCPU time."));
}

const KvsCommand kvs_command_compare = {
  .name = "compare",
  .arguments = N_ ("FILE [FILE]"),
  .summary = N_ ("Two traces, or two ranges of one, side by side"),
  .shared_options = KVS_CLI_QUERY | KVS_CLI_LOADS_ALL,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS),
  .options = options,
  .max_files = 2,
  .column_priorities =
      "name,before_rate,after_rate,rate_change_pct,before_mean,after_mean,mean_change_pct",
  .run = run,
};
