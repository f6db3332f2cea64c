#include "analyses/events/expression.h"
#include "analyses/events/rows.h"
#include "analyses/events/select.h"
#include "base/error.h"
#include "cli/cli.h"

#include <glib/gi18n.h>

static struct
{
  GStrv names;
  char *where;
  char *search;
  GStrv plugins;
  gboolean with_scheduler;
  gint64 limit;
} given = { .limit = G_MAXINT64 };

static const GOptionEntry options[] = {
  { .long_name = "event",
    .short_name = 'e',
    .arg = G_OPTION_ARG_STRING_ARRAY,
    .arg_data = &given.names,
    .description = N_ ("Only events of these names; * stands for anything"),
    .arg_description = N_ ("NAME,…") },
  { .long_name = "where",
    .arg = G_OPTION_ARG_FILENAME,
    .arg_data = &given.where,
    .description = N_ ("Only events whose fields pass this filter, such as 'port == 0x3f8'"),
    .arg_description = N_ ("EXPRESSION") },
  { .long_name = "search",
    .arg = G_OPTION_ARG_FILENAME,
    .arg_data = &given.search,
    .description = N_ ("Only events whose task, name or text contains this, in any case"),
    .arg_description = N_ ("TEXT") },
  { .long_name = "with-scheduler",
    .arg_data = &given.with_scheduler,
    .description = N_ ("Also the events that wake the chosen threads or switch to them") },
  { .long_name = "limit",
    .arg = G_OPTION_ARG_INT64,
    .arg_data = &given.limit,
    .description = N_ ("Stop after this many events"),
    .arg_description = "N" },
  { .long_name = "plugin",
    .arg = G_OPTION_ARG_FILENAME_ARRAY,
    .arg_data = &given.plugins,
    .description = N_ ("Format events with a libtraceevent plugin (.so) or a Python one (.py)"),
    .arg_description = N_ ("FILE") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
print_events (KvsCli *cli, KvsPrinter *printer, const KvsEventFilter *filter, GError **error)
{
  KvsJob *job = kvs_cli_get_job (cli);
  g_autoptr (KvsEventList) list = NULL;
  /* The text is what the user came for, so it is not cut to the width of the terminal. */
  const KvsTableLayout layout = { .columns = kvs_cli_get_layout (cli)->columns };
  KvsEventExport export;

  if (!kvs_printer_check (printer, job, error))
    return FALSE;
  list = kvs_events_select (filter, printer, job, error);
  if (!list)
    return FALSE;
  export = (KvsEventExport){ .list = list,
                             .printer = printer,
                             .n_rows = given.limit,
                             .format = kvs_cli_get_format (cli),
                             .job = job,
                             .layout = &layout };
  return kvs_events_write (kvs_cli_get_output (cli), &export, error);
}

/* A mistake is reported before the trace is loaded, which may take long. */
static gboolean
check_syntax (const char *where, GError **error)
{
  g_autoptr (KvsExpression) expression = kvs_expression_parse (where, error);

  return expression != NULL;
}

static gboolean
run (KvsCli *cli, GError **error)
{
  g_auto (GStrv) names = g_steal_pointer (&given.names);
  g_auto (GStrv) plugins = g_steal_pointer (&given.plugins);
  g_autofree char *where = g_steal_pointer (&given.where);
  g_autofree char *search = g_steal_pointer (&given.search);
  g_autoptr (KvsEventFilter) filter = NULL;
  g_autoptr (KvsPrinter) printer = NULL;
  KvsQuery *query;
  gboolean printed;

  if (given.limit < 0)
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid value for --limit. Give a number of events, 0 or more."));
  if (where && !check_syntax (where, error))
    return FALSE;
  query = kvs_cli_load_query (cli, error);
  if (!query)
    return FALSE;
  filter = kvs_event_filter_new (query, kvs_cli_get_workspace (cli));
  filter->with_scheduler = given.with_scheduler;
  filter->where = g_steal_pointer (&where);
  filter->search = g_steal_pointer (&search);
  if (names)
    {
      g_autofree char *joined = g_strjoinv (",", names);

      filter->names = g_strsplit (joined, ",", -1);
    }

  printer = kvs_printer_new (filter->workspace, (const char *const *) plugins);
  printed = print_events (cli, printer, filter, error);
  for (char *warning; (warning = kvs_printer_take_warning (printer)); g_free (warning))
    kvs_cli_note (cli, "%s", warning);
  return printed;
}

const KvsCommand kvs_command_events = {
  .name = "events",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("The raw events, as text"),
  .shared_options = KVS_CLI_INPUT | KVS_CLI_FORMAT | KVS_CLI_SCOPE | KVS_CLI_ANY_VCPU_COUNT,
  .options = options,
  .max_files = 1,
  .run = run,
};
