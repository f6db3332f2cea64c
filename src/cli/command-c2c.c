#include "analyses/c2c/line-details.h"
#include "analyses/c2c/summary.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"

#include <glib/gi18n.h>

#define COUNTER_WIDTH 38
#define PICTURE_WIDTH 64
#define PICTURE_GROUP 8

static char *metric_name, *line_text;
static KvsSymbolOptions symbol_options;
static gboolean show_all, only_summary;
static int line_size = -1; /* not given */

static const GOptionEntry options[] = {
  { .long_name = "metric",
    .short_name = 'd',
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &metric_name,
    .description = N_ ("Rank by total, local or remote HITMs, or by peer hits"),
    .arg_description = "total|local|remote|peer" },
  { .long_name = "all",
    .arg = G_OPTION_ARG_NONE,
    .arg_data = &show_all,
    .description = N_ ("Show also the lines and offsets with little or no contention") },
  { .long_name = "show-all",
    .flags = G_OPTION_FLAG_HIDDEN,
    .arg = G_OPTION_ARG_NONE,
    .arg_data = &show_all },
  { .long_name = "line-size",
    .arg = G_OPTION_ARG_INT,
    .arg_data = &line_size,
    .description = N_ ("The size of a cache line, if not the recorded machine’s"),
    .arg_description = N_ ("BYTES") },
  { .long_name = "line",
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &line_text,
    .description = N_ ("Open the line that holds this address"),
    .arg_description = N_ ("ADDRESS") },
  { .long_name = "summary",
    .arg = G_OPTION_ARG_NONE,
    .arg_data = &only_summary,
    .description = N_ ("Print the summary alone") },
  KVS_SYMBOL_OPTION_ENTRIES (symbol_options),
  G_OPTION_ENTRY_NULL,
};

static gboolean
parse_options (KvsMetric *metric, guint64 *address, GError **error)
{
  if (metric_name && !kvs_metric_parse (metric_name, metric))
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--metric takes total, local, remote or peer."));
  if (line_size != -1 && !kvs_is_line_size (line_size))
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--line-size takes a power of two from %d to %d."),
                     KVS_MIN_LINE_SIZE, KVS_MAX_LINE_SIZE);
  if (line_text && only_summary)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--line and --summary cannot be used together."));
  if (line_text &&
      !g_ascii_string_to_unsigned (line_text + (g_ascii_strncasecmp (line_text, "0x", 2) ? 0 : 2),
                                   16, 0, G_MAXUINT64, address, NULL))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("--line takes a hexadecimal address, such as 0x55d0c0a04080."));
  return TRUE;
}

static gboolean
apply_filter (KvsLineQuery *query, const KvsQuery *filter, GError **error)
{
  const char *path = kvs_trace_get_path (filter->trace);

  if (filter->cpus && !query->memory->has_cpus)
    return kvs_fail (
        error, KVS_ERROR_MISSING_EVENTS,
        _ ("%s: Its samples do not say which CPU took them. Record with --sample-cpu."), path);
  if (filter->vcpus && !kvs_trace_get_info (filter->trace)->has_vcpu_ids)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS,
                     _ ("%s: It does not say which threads are vCPUs. Use --tid, or record the "
                        "kvm:kvm_entry and kvm:kvm_exit events too."),
                     path);
  kvs_line_query_set_filter (query, filter);
  return TRUE;
}

static KvsLineQuery *
load_query (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) filter = kvs_cli_load_query (cli, error);
  g_autoptr (KvsMemory) memory =
      filter ? kvs_memory_load (filter->trace, MAX (line_size, 0), kvs_cli_get_job (cli), error)
             : NULL;
  g_autoptr (KvsSymbols) symbols =
      memory ? kvs_symbols_new (filter->trace, &symbol_options, error) : NULL;
  g_autoptr (KvsLineQuery) query = symbols ? kvs_line_query_new (memory, symbols) : NULL;

  return query && apply_filter (query, filter, error) ? g_steal_pointer (&query) : NULL;
}

static void
append_counter (GString *text, const KvsTable *summary, guint counter)
{
  const KvsColumn *column = kvs_table_get_column (summary, counter);
  g_autofree char *title =
      g_strconcat (kvs_summary_is_heading (column) ? "" : "  ", _ (column->title), NULL);
  g_autofree char *value = kvs_table_format_cell (summary, 0, counter);
  int gap = COUNTER_WIDTH - (int) kvs_text_width (title) - (int) kvs_text_width (value);

  g_string_append_printf (text, "%s%*s%s", title, MAX (gap, 1), "", value);
}

/* In two columns, so that the ranked lines begin on the first screen. */
static char *
format_summary (const KvsTable *summary)
{
  GString *text = g_string_new (NULL);
  guint n_counters = kvs_table_get_n_columns (summary),
        split = kvs_table_find_column (summary, "stores");

  for (guint row = 0; row < MAX (split, n_counters - split); row++)
    {
      if (row < split)
        append_counter (text, summary, row);
      if (split + row < n_counters)
        {
          g_string_append_printf (text, "%*s", row < split ? 4 : 4 + COUNTER_WIDTH, "");
          append_counter (text, summary, split + row);
        }
      g_string_append_c (text, '\n');
    }
  return g_string_free (text, FALSE);
}

static gboolean
print_ranking (KvsCli *cli, const KvsLineQuery *query, GError **error)
{
  g_autoptr (KvsRanking) ranking = kvs_ranking_new (query, kvs_cli_get_job (cli), error);

  if (!ranking)
    return FALSE;

  g_autoptr (KvsTable) summary = kvs_summary_new (ranking);
  g_autofree char *why_empty = kvs_summary_explain_empty (ranking);
  g_autofree char *headline = kvs_summary_get_headline (ranking);
  g_autofree char *summary_text = format_summary (summary);
  guint n_shown = kvs_table_get_n_rows (ranking->lines);

  if (why_empty)
    kvs_cli_note (cli, "%s", why_empty);
  else if (!only_summary && ranking->n_contended_lines > n_shown)
    kvs_cli_note (
        cli,
        ngettext (
            "%'u line with less than 0.1%% of the contention is left out; --all shows it.",
            "%'u lines with less than 0.1%% of the contention each are left out; --all shows them.",
            ranking->n_contended_lines - n_shown),
        ranking->n_contended_lines - n_shown);

  if (kvs_cli_get_format (cli) != KVS_OUTPUT_TABLE)
    return kvs_cli_print_table (cli, only_summary ? summary : ranking->lines, error);
  return kvs_cli_print (cli, error, "%s", summary_text) &&
         (only_summary || (kvs_cli_print (cli, error, "\n%s\n\n", headline) &&
                           kvs_cli_print_table (cli, ranking->lines, error)));
}

static void
append_picture_row (GString *text, const KvsLineDetails *details, guint thread, guint *next_use)
{
  const KvsUsage *usage = details->usage;
  guint width = MIN (details->memory->line_size, PICTURE_WIDTH),
        bytes_per_cell = details->memory->line_size / width;
  g_autofree char *cells = g_strnfill (width, '.');
  g_autofree char *title = kvs_memory_thread_get_title (&details->memory->threads[thread]);

  for (; *next_use < usage->uses->len &&
         g_array_index (usage->uses, KvsThreadUse, *next_use).thread == thread;
       ++*next_use)
    {
      const KvsThreadUse *use = &g_array_index (usage->uses, KvsThreadUse, *next_use);
      guint end = use->offset + kvs_usage_find_offset (usage, use->offset)->size;

      for (guint byte = use->offset; byte < end; byte++)
        if (cells[byte / bytes_per_cell] != 'W')
          cells[byte / bytes_per_cell] = use->writes ? 'W' : 'r';
    }
  for (guint i = 0; i < width; i += PICTURE_GROUP)
    g_string_append_printf (text, "%.*s ", PICTURE_GROUP, cells + i);
  g_string_append_printf (text, " %s\n", title);
}

static void
append_line (GString *text, const KvsLineDetails *details)
{
  guint size = details->memory->line_size, next_use = 0;
  g_autofree char *title = kvs_line_details_get_title (details);
  g_autofree char *count = kvs_metric_format_count (details->metric, details->usage->contended);

  g_string_append_printf (text, "%s · %s\n\n%s\n", title, count,
                          kvs_usage_get_title (details->usage));
  for (KvsSharing cause = KVS_SHARING_UNKNOWN; cause < KVS_SHARING_BOTH; cause++)
    {
      g_autofree char *reason = kvs_usage_explain (details->usage, cause);

      if (reason)
        g_string_append_printf (text, "  %s\n", reason);
    }
  g_string_append_c (text, '\n');
  for (guint offset = 0; offset < size; offset += PICTURE_GROUP * MAX (1, size / PICTURE_WIDTH))
    g_string_append_printf (text, "0x%-*x", PICTURE_GROUP - 1, offset);
  g_string_append_printf (text, " %s\n", _ ("(W: writes, r: only reads)"));
  for (guint i = 0; i < details->usage->threads->len; i++)
    append_picture_row (text, details, g_array_index (details->usage->threads, guint32, i),
                        &next_use);
  g_string_append_c (text, '\n');
}

/* Several processes can each have a line at one address. */
static gboolean
print_lines_at (KvsCli *cli, const KvsLineQuery *query, guint64 address, GError **error)
{
  const KvsMemory *memory = query->memory;
  g_autoptr (KvsTable) offsets = kvs_offsets_table_new (memory);
  g_autoptr (GString) text = g_string_new (NULL);

  for (guint32 line = 0; line < memory->n_lines; line++)
    {
      if (address - memory->lines[line].address >= memory->line_size)
        continue;

      g_autoptr (KvsLineDetails) details =
          kvs_line_details_new (query, line, kvs_cli_get_job (cli), error);

      if (!details)
        return FALSE;
      kvs_table_append (offsets, details->offsets);
      if (details->usage->uses->len)
        append_line (text, details);
    }
  if (!text->len)
    kvs_cli_note (cli,
                  _ ("No sample lies in the line at %s. Without --line, the lines are listed."),
                  line_text);
  return (kvs_cli_get_format (cli) != KVS_OUTPUT_TABLE ||
          kvs_cli_print (cli, error, "%s", text->str)) &&
         kvs_cli_print_table (cli, offsets, error);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  KvsMetric metric = KVS_METRIC_TOTAL;
  guint64 address = 0;
  g_autoptr (KvsLineQuery) query =
      parse_options (&metric, &address, error) ? load_query (cli, error) : NULL;

  if (!query)
    return FALSE;
  if (metric_name)
    query->metric = metric;
  query->show_all = show_all;
  if (!(line_text ? print_lines_at (cli, query, address, error)
                  : print_ranking (cli, query, error)))
    return FALSE;

  g_auto (GStrv) problems = only_summary ? NULL : kvs_symbols_get_problems (query->symbols);

  for (guint i = 0; problems && problems[i]; i++)
    kvs_cli_note (cli, "%s", problems[i]);
  return TRUE;
}

const KvsCommand kvs_command_c2c = {
  .name = "c2c",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("Show the cache lines that threads contend for"),
  .shared_options = KVS_CLI_INPUT | KVS_CLI_FORMAT | KVS_CLI_SORT | KVS_CLI_SCOPE,
  .options = options,
  .max_files = 1,
  .column_priorities = "address,offset,share_pct,hitm,peer,symbol,loads,stores,source,local_hitm,"
                       "remote_hitm,data_symbol,threads",
  .run = run,
};
