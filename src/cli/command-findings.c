#include "analyses/findings/report.h"
#include "base/error.h"
#include "base/output.h"
#include "cli/cli.h"

#include <glib/gi18n.h>
#include <locale.h>

/* Longer lines of prose are hard to read. */
#define MAX_WIDTH 100

static char *severity_name;
static char *output_path;

static const GOptionEntry options[] = {
  { .long_name = "severity",
    .arg = G_OPTION_ARG_FILENAME,
    .arg_data = &severity_name,
    .description = N_ ("Only findings of this severity: problem or hint"),
    .arg_description = N_ ("NAME") },
  { .long_name = "output",
    .short_name = 'o',
    .arg = G_OPTION_ARG_FILENAME,
    .arg_data = &output_path,
    .description = N_ ("With --format html, write the page to this file"),
    .arg_description = N_ ("OUT") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
parse_severity (KvsSeverity *severity, GError **error)
{
  static const KvsSeverity severities[] = { KVS_SEVERITY_PROBLEM, KVS_SEVERITY_HINT };
  const char *const names[] = { kvs_severity_get_name (severities[0]),
                                kvs_severity_get_name (severities[1]), NULL };
  guint index = 0;

  if (!kvs_parse_choice ("--severity", severity_name, names, &index, error))
    return FALSE;
  *severity = severity_name ? severities[index] : KVS_SEVERITY_NONE;
  return TRUE;
}

static gboolean
write_page (KvsCli *cli, KvsFindingsReport *report, GError **error)
{
  if (!kvs_cli_check_output (cli, output_path ? output_path : "-", error))
    return FALSE;
  if (!output_path || g_str_equal (output_path, "-"))
    return kvs_findings_write_page (kvs_cli_get_output (cli), report, error);
  return kvs_write_file (output_path, kvs_findings_write_page, report, error);
}

static gboolean
print_for_people (KvsCli *cli, const KvsQuery *query, KvsFindingsReport report, GError **error)
{
  g_autoptr (KvsFindings) findings = kvs_query_findings (query, report.job, error);
  const guint width = kvs_cli_get_layout (cli)->width;
  g_autofree char *text = NULL;

  if (!findings)
    return FALSE;
  report.findings = findings;
  if (kvs_cli_wants_page (cli))
    return write_page (cli, &report, error);
  text = kvs_findings_to_text (&report, width ? MIN (width, MAX_WIDTH) : MAX_WIDTH);
  return kvs_cli_print (cli, error, "%s", text);
}

/* CSV and JSON are the same in every locale, so their sentences are made in the C locale. */
static gboolean
print_table (KvsCli *cli, const KvsQuery *query, KvsFindingsReport report, GError **error)
{
  const gboolean is_for_people = kvs_cli_get_format (cli) == KVS_OUTPUT_TABLE;
  locale_t plain = newlocale (LC_ALL_MASK, "C", (locale_t) 0);
  locale_t usual = uselocale (is_for_people ? LC_GLOBAL_LOCALE : plain);
  g_autoptr (KvsFindings) findings = kvs_query_findings (query, report.job, error);
  g_autoptr (KvsTable) table = NULL;

  report.findings = findings;
  table = findings ? kvs_findings_to_table (&report) : NULL;
  for (guint i = 0; findings && i < findings->unchecked->len; i++)
    kvs_cli_note (cli, "%s %s", _ ("Not checked:"), (const char *) findings->unchecked->pdata[i]);
  uselocale (usual);
  freelocale (plain);
  return table && kvs_cli_write_table (cli, table, error);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  const gboolean has_columns = kvs_cli_get_layout (cli)->columns != NULL;
  KvsFindingsReport report = { .options = kvs_cli_get_option_text (cli),
                               .job = kvs_cli_get_job (cli) };
  g_autoptr (KvsQuery) query = NULL;

  if (!parse_severity (&report.severity, error))
    return FALSE;
  if (output_path && !kvs_cli_wants_page (cli))
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("-o writes a page, and needs --format html."));
  if (has_columns && kvs_cli_wants_page (cli))
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--columns does not apply to --format html."));
  query = kvs_cli_load_query (cli, error);
  if (!query || !kvs_query_check (query, error))
    return FALSE;
  return has_columns || kvs_cli_get_format (cli) != KVS_OUTPUT_TABLE
             ? print_table (cli, query, report, error)
             : print_for_people (cli, query, report, error);
}

const KvsCommand kvs_command_findings = {
  .name = "findings",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("What is wrong with the VM, and what to change"),
  .shared_options = KVS_CLI_INPUT | KVS_CLI_SCOPE | KVS_CLI_EXITS | KVS_CLI_FORMAT | KVS_CLI_PAGE |
                    KVS_CLI_LOADS_ALL | KVS_CLI_LOADS_ALL_THREADS,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS) | KVS_CONTENT_KIND (KVS_KIND_MIGRATIONS) |
              KVS_CONTENT_PARTS | KVS_CONTENT_OPERANDS | KVS_CONTENT_PCS,
  .options = options,
  .max_files = 1,
  .run = run,
};
