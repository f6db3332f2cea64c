#include "base/error.h"
#include "base/output.h"
#include "cli/cli.h"
#include "output/perfetto.h"

#include <glib/gi18n.h>

static char *output_path;

static const GOptionEntry options[] = {
  { .long_name = "output",
    .short_name = 'o',
    .arg = G_OPTION_ARG_FILENAME,
    .arg_data = &output_path,
    .description = N_ ("The file to write; - is standard output"),
    .arg_description = N_ ("OUT") },
  G_OPTION_ENTRY_NULL,
};

typedef struct
{
  const KvsQuery *query;
  KvsJob *job;
} Export;

static gboolean
write_events (GOutputStream *stream, gpointer user_data, GError **error)
{
  const Export *export = user_data;

  return kvs_query_write_trace_events (export->query, stream, export->job, error);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  g_autoptr (KvsQuery) query = NULL;
  Export export = { .job = kvs_cli_get_job (cli) };

  if (!output_path)
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Name the file to write with -o, or use “-o -” for standard output."));
  export.query = query = kvs_cli_load_query (cli, error);
  if (!query || !kvs_query_check (query, error) ||
      !kvs_trace_require_seconds (query->trace, error) ||
      !kvs_cli_check_output (cli, output_path, error))
    return FALSE;
  if (g_str_equal (output_path, "-"))
    return write_events (kvs_cli_get_output (cli), &export, error);
  return kvs_write_file (output_path, write_events, &export, error);
}

const KvsCommand kvs_command_export = {
  .name = "export",
  .arguments = N_ ("[FILE] -o OUT"),
  .summary = N_ ("The intervals as Trace Event JSON, for Perfetto"),
  .shared_options = KVS_CLI_INPUT | KVS_CLI_SCOPE | KVS_CLI_EXITS | KVS_CLI_REPORT,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS) | KVS_CONTENT_KIND (KVS_KIND_PARTS) |
              KVS_CONTENT_OPERANDS | KVS_CONTENT_KIND (KVS_KIND_GUEST_HANDLERS) | KVS_CONTENT_PCS |
              KVS_CONTENT_SYMBOLS,
  .options = options,
  .max_files = 1,
  .run = run,
};
