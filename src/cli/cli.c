#include "config.h"

#include "cli/cli.h"

#include "base/error.h"
#include "base/output.h"
#include "base/text.h"
#include "cli/terminal.h"

#include <gio/gunixoutputstream.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <stdio.h>

/* The options that only the command line has, as the user wrote them. */
typedef struct
{
  char *input;
  char *format;
  char *columns;
  gboolean no_pager;
  char *sort;
  gboolean reverse;
} OwnOptions;

struct _KvsCli
{
  const KvsCommand *command;
  KvsOptions options;
  OwnOptions own;
  KvsOutputFormat format;
  KvsTableLayout layout;
  char *column_priorities;
  GPtrArray *arguments;
  KvsJob *job;
  KvsProgressLine *progress;
  GSubprocess *pager;
  GOutputStream *output;
  KvsWorkspace *workspace; /* That of the latest load. */
  gboolean has_damage;
};

const char *const *
kvs_cli_get_arguments (const KvsCli *cli)
{
  return (const char *const *) cli->arguments->pdata;
}

KvsJob *
kvs_cli_get_job (const KvsCli *cli)
{
  return cli->job;
}

KvsOutputFormat
kvs_cli_get_format (const KvsCli *cli)
{
  return cli->format;
}

gboolean
kvs_cli_wants_page (const KvsCli *cli)
{
  return g_strcmp0 (cli->own.format, "html") == 0;
}

gboolean
kvs_cli_wants_metrics (const KvsCli *cli)
{
  return g_strcmp0 (cli->own.format, "prometheus") == 0;
}

void
kvs_cli_stop_progress (KvsCli *cli)
{
  g_clear_pointer (&cli->progress, kvs_progress_line_stop);
}

const KvsOptionText *
kvs_cli_get_option_text (const KvsCli *cli)
{
  return &cli->options.text;
}

gboolean
kvs_cli_has_order (const KvsCli *cli)
{
  return cli->own.sort || cli->own.reverse;
}

GOutputStream *
kvs_cli_get_output (KvsCli *cli)
{
  if (cli->output)
    return cli->output;
  g_clear_pointer (&cli->progress, kvs_progress_line_stop);
  if (cli->format == KVS_OUTPUT_TABLE && (cli->command->shared_options & KVS_CLI_FORMAT) &&
      !cli->own.no_pager && !(cli->command->shared_options & KVS_CLI_NO_PAGER) &&
      !kvs_cli_wants_page (cli))
    cli->pager = kvs_pager_start ();
  /* The pager handles Ctrl+C. If that ended this process, the pager would keep the terminal. */
  if (cli->pager)
    signal (SIGINT, SIG_IGN);
  cli->output = cli->pager ? g_object_ref (g_subprocess_get_stdin_pipe (cli->pager))
                           : g_unix_output_stream_new (STDOUT_FILENO, FALSE);
  return cli->output;
}

void
kvs_cli_note (KvsCli *cli, const char *format, ...)
{
  g_autofree char *message = NULL;
  g_autofree char *safe = NULL;
  gboolean had_progress = cli->progress != NULL;
  va_list args;

  va_start (args, format);
  message = g_strdup_vprintf (format, args);
  va_end (args);
  safe = kvs_message_for_display (message);
  g_clear_pointer (&cli->progress, kvs_progress_line_stop);
  fprintf (stderr, "kvmscope-cli: %s\n", safe);
  if (had_progress)
    cli->progress = kvs_progress_line_start (cli->job);
}

gboolean
kvs_cli_print (KvsCli *cli, GError **error, const char *format, ...)
{
  gboolean is_written;
  va_list args;

  va_start (args, format);
  is_written = g_output_stream_vprintf (kvs_cli_get_output (cli), NULL, NULL, error, format, args);
  va_end (args);
  return is_written;
}

static const char *
find_default_file (GError **error)
{
  static const char *const paths[] = { "trace.dat", "perf.data.guest", "perf.data" };

  for (guint i = 0; i < G_N_ELEMENTS (paths); i++)
    if (g_file_test (paths[i], G_FILE_TEST_EXISTS))
      return paths[i];
  kvs_set_error (error, KVS_ERROR_UNREADABLE,
                 _ ("There is no trace.dat, perf.data.guest or perf.data here. Name a file, or "
                    "make one with “kvmscope-cli record”."));
  return NULL;
}

gboolean
kvs_cli_parse_grouping (KvsCli *cli, const char *text, KvsGrouping *grouping, GError **error)
{
  *grouping = (KvsGrouping){ .n_keys = 0 };
  if (text && !kvs_grouping_parse (grouping, text, error))
    return FALSE;
  if (kvs_grouping_has (grouping, KVS_BY_DETAIL) || kvs_grouping_has (grouping, KVS_BY_DEVICE) ||
      kvs_grouping_has (grouping, KVS_BY_ENDING))
    cli->options.load.left_out &= ~KVS_CONTENT_OPERANDS;
  if (kvs_grouping_has (grouping, KVS_BY_PC) || kvs_grouping_has (grouping, KVS_BY_FUNCTION))
    cli->options.load.left_out &= ~KVS_CONTENT_SYMBOLS;
  for (guint i = 0; i < grouping->n_keys; i++)
    if (KVS_KEYS_OF_PC & 1U << grouping->keys[i])
      cli->options.load.left_out &= ~KVS_CONTENT_PCS;
  return TRUE;
}

void
kvs_cli_note_unknown_keys (KvsCli *cli, const KvsTrace *trace, const KvsGrouping *grouping)
{
  g_autoptr (GError) lack = NULL;

  if (kvs_grouping_has (grouping, KVS_BY_LEVEL) && !kvs_trace_require_levels (trace, &lack))
    kvs_cli_note (cli, "%s", lack->message);
}

/* Of two files, the first has the first half of the guests. */
static GArray *
choose_guests (const KvsCli *cli, guint position)
{
  const GArray *all = cli->options.guests;
  const guint count = cli->arguments->len > 2 ? all->len / 2 : all->len;

  return g_array_append_vals (
      g_array_new (FALSE, FALSE, sizeof (KvsGuestFile)),
      count ? &g_array_index (all, KvsGuestFile, (gsize) position * count) : NULL, count);
}

KvsLoadOptions
kvs_cli_get_load_options (const KvsCli *cli)
{
  KvsLoadOptions options = cli->options.load;

  if (cli->command->shared_options & KVS_CLI_LOADS_ALL)
    options.from = options.to = NULL;
  if (cli->command->shared_options & KVS_CLI_LOADS_ALL_THREADS)
    options.tids = NULL;
  options.left_out &= ~cli->command->contents;
  options.allows_any_vcpu_count = (cli->command->shared_options & KVS_CLI_ANY_VCPU_COUNT) != 0;
  return options;
}

void
kvs_cli_print_notes (KvsCli *cli, const char *path, const KvsNotes *notes)
{
  cli->has_damage |= kvs_notes_have_damage (notes);
  for (guint i = 0; i < notes->len; i++)
    {
      const KvsNote *note = notes->pdata[i];

      if (note->level == KVS_NOTE_DAMAGE || !(cli->command->shared_options & KVS_CLI_LISTS_NOTES))
        kvs_cli_note (cli, "%s: %s", path, note->display_text);
    }
}

KvsTrace *
kvs_cli_load (KvsCli *cli, guint position, GError **error)
{
  const char *path = position + 1 < cli->arguments->len ? cli->arguments->pdata[position]
                                                        : find_default_file (error);
  const KvsLoadOptions options = kvs_cli_get_load_options (cli);
  g_autoptr (GArray) guests = choose_guests (cli, position);
  KvsTrace *trace;

  g_clear_pointer (&cli->workspace, kvs_workspace_unref);
  cli->workspace = path ? kvs_workspace_load (path, guests, &options, cli->job, error) : NULL;
  if (!cli->workspace)
    return NULL;
  trace = kvs_trace_ref (kvs_workspace_get_trace (cli->workspace, 0));
  kvs_job_begin (cli->job, _ ("Calculating"), 0);

  kvs_cli_print_notes (cli, path, kvs_trace_get_notes (trace));
  return trace;
}

KvsWorkspace *
kvs_cli_get_workspace (const KvsCli *cli)
{
  return cli->workspace;
}

gboolean
kvs_cli_check_output (const KvsCli *cli, const char *path, GError **error)
{
  for (guint i = 0; i < kvs_workspace_count_traces (cli->workspace); i++)
    if (!kvs_check_output_is_not_trace (
            path, kvs_trace_get_path (kvs_workspace_get_trace (cli->workspace, i)), error))
      return FALSE;
  return TRUE;
}

void
kvs_cli_offer_guests (KvsCli *cli)
{
  g_auto (GStrv) paths = kvs_workspace_find_guests (cli->workspace);

  for (GStrv path = paths; *path; path++)
    {
      g_autofree char *word = g_shell_quote (*path);

      kvs_cli_note (
          cli, _ ("A guest’s trace of the same run lies beside it. Add it with --guest %s"), word);
    }
}

KvsQuery *
kvs_cli_make_query (KvsCli *cli, KvsTrace *trace, GError **error)
{
  KvsQuery *query = kvs_options_make_query (&cli->options, trace, error);
  g_autoptr (KvsNames) names = NULL;

  if (query && ((cli->command->contents | ~cli->options.load.left_out) & KVS_CONTENT_SYMBOLS))
    {
      names = query->names;
      query->names = kvs_names_with_guests (names, cli->workspace);
    }
  return query;
}

KvsQuery *
kvs_cli_load_query (KvsCli *cli, GError **error)
{
  g_autoptr (KvsTrace) trace = kvs_cli_load (cli, 0, error);

  return trace ? kvs_cli_make_query (cli, trace, error) : NULL;
}

KvsTable *
kvs_cli_sort_table (const KvsCli *cli, KvsTable *table, GError **error)
{
  int column;

  if (!cli->own.sort)
    return cli->own.reverse ? kvs_table_reverse (table) : kvs_table_ref (table);
  column = kvs_table_require_column (table, cli->own.sort, error);
  return column >= 0 ? kvs_table_sort (table, column, cli->own.reverse) : NULL;
}

const KvsTableLayout *
kvs_cli_get_layout (const KvsCli *cli)
{
  return &cli->layout;
}

gboolean
kvs_cli_write_table (KvsCli *cli, const KvsTable *table, GError **error)
{
  g_autoptr (KvsTableWriter) writer =
      kvs_table_writer_new (cli->format, kvs_cli_get_output (cli), NULL);

  kvs_table_writer_set_layout (writer, &cli->layout);
  return kvs_table_writer_add (writer, table, error) && kvs_table_writer_finish (writer, error);
}

gboolean
kvs_cli_print_table (KvsCli *cli, KvsTable *table, GError **error)
{
  g_autoptr (KvsTable) sorted = kvs_cli_sort_table (cli, table, error);

  return sorted && kvs_cli_write_table (cli, sorted, error);
}

/* The column that the user sorts by is the most useful, after the one that names the rows. */
static void
make_layout (KvsCli *cli)
{
  const char *usual = cli->command->column_priorities ? cli->command->column_priorities : "";

  cli->column_priorities = g_strdup_printf ("%.*s,%s,%s", (int) strcspn (usual, ","), usual,
                                            cli->own.sort ? cli->own.sort : "", usual);
  cli->layout = (KvsTableLayout){ .columns = cli->own.columns,
                                  .width = cli->own.columns ? 0 : kvs_terminal_get_width (),
                                  .priorities = cli->column_priorities };
}

static void
add_own_entries (KvsCli *cli, GOptionContext *context)
{
  OwnOptions *own = &cli->own;
  const GOptionEntry sorting[] = {
    { .long_name = "sort",
      .short_name = 'k',
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &own->sort,
      .description = N_ ("Sort by this column"),
      .arg_description = N_ ("COLUMN") },
    { .long_name = "key",
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &own->sort,
      .description = N_ ("The same as --sort"),
      .arg_description = N_ ("COLUMN") },
    { .long_name = "reverse", .arg_data = &own->reverse, .description = N_ ("Reverse the order") },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry formatting[] = {
    { .long_name = "format",
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &own->format,
      .description = cli->command->shared_options & KVS_CLI_PAGE
                         ? N_ ("table (default), csv, json or html")
                     : cli->command->shared_options & KVS_CLI_METRICS
                         ? N_ ("table (default), csv, json or prometheus")
                         : N_ ("table (default), csv or json"),
      .arg_description = N_ ("FORMAT") },
    { .long_name = "columns",
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &own->columns,
      .description = N_ ("Only these columns, named as in CSV, or all"),
      .arg_description = N_ ("COLUMN,…") },
    { .long_name = "no-pager",
      .arg_data = &own->no_pager,
      .description = N_ ("Do not page a table on a terminal") },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry input[] = {
    { .long_name = "input",
      .short_name = 'i',
      .arg = G_OPTION_ARG_FILENAME,
      .arg_data = &own->input,
      .description = N_ ("The trace; - is standard input"),
      .arg_description = N_ ("FILE") },
    G_OPTION_ENTRY_NULL,
  };

  if (cli->command->shared_options & KVS_CLI_SORT)
    g_option_context_add_main_entries (context, sorting, GETTEXT_PACKAGE);
  if (cli->command->shared_options & KVS_CLI_FORMAT)
    g_option_context_add_main_entries (context, formatting, GETTEXT_PACKAGE);
  if (cli->command->shared_options & KVS_CLI_INPUT)
    g_option_context_add_main_entries (context, input, GETTEXT_PACKAGE);
}

static gboolean
parse_format (KvsCli *cli, GError **error)
{
  const char *const names[] = { [KVS_OUTPUT_TABLE] = "table",
                                [KVS_OUTPUT_CSV] = "csv",
                                [KVS_OUTPUT_JSON] = "json",
                                cli->command->shared_options & KVS_CLI_PAGE      ? "html"
                                : cli->command->shared_options & KVS_CLI_METRICS ? "prometheus"
                                                                                 : NULL,
                                NULL };
  guint format = KVS_OUTPUT_TABLE;

  if (!kvs_parse_choice ("--format", cli->own.format, names, &format, error))
    return FALSE;
  cli->format = format > KVS_OUTPUT_JSON ? KVS_OUTPUT_TABLE : format;
  return TRUE;
}

static gboolean
parse_arguments (KvsCli *cli, int argc, char **argv, GError **error)
{
  const KvsCommand *command = cli->command;
  g_autoptr (GOptionContext) context = g_option_context_new (command->arguments);
  g_autofree char *program = g_strconcat ("kvmscope-cli ", command->name, NULL);
  g_autoptr (GPtrArray) words = g_ptr_array_new ();
  char **rest;
  int n_rest = argc + 1;

  g_set_prgname (program);
  g_option_context_set_translation_domain (context, GETTEXT_PACKAGE);
  g_option_context_set_summary (context, command->summary);
  if (command->options)
    g_option_context_add_main_entries (context, command->options, GETTEXT_PACKAGE);
  kvs_options_add_entries (&cli->options, command->shared_options & KVS_OPTIONS_ALL, context);
  add_own_entries (cli, context);

  g_ptr_array_add (words, program);
  for (int i = 0; i < argc; i++)
    g_ptr_array_add (words, argv[i]);
  g_ptr_array_add (words, NULL);
  rest = (char **) words->pdata;
  if (!g_option_context_parse (context, &n_rest, &rest, error))
    return FALSE;

  if (cli->own.input)
    g_ptr_array_add (cli->arguments, cli->own.input);
  for (int i = 1; i < n_rest; i++)
    if (i > 1 || !g_str_equal (rest[i], "--"))
      g_ptr_array_add (cli->arguments, rest[i]);
  if ((command->shared_options & KVS_CLI_INPUT) && cli->arguments->len > command->max_files)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("Unexpected argument “%s”: too many files."),
                     (const char *) cli->arguments->pdata[command->max_files]);
  g_ptr_array_add (cli->arguments, NULL);
  if (!parse_format (cli, error) || !kvs_options_check (&cli->options, error))
    return FALSE;
  return cli->arguments->len <= 2 || cli->options.guests->len % 2 == 0 ||
         kvs_fail (error, KVS_ERROR_USAGE,
                   _ ("Give --guest equally often for both files, beginning with the first’s."));
}

static int
report_failure (KvsCli *cli, const GError *error)
{
  /* A reader such as head(1) closes the pipe once it has enough, which is not a failure. */
  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_BROKEN_PIPE))
    return KVS_STATUS_DONE;
  kvs_cli_note (cli, "%s", error->message);
  if (error->domain != G_OPTION_ERROR && !g_error_matches (error, KVS_ERROR, KVS_ERROR_USAGE))
    return KVS_STATUS_FAILED;
  fprintf (stderr, _ ("Try “kvmscope-cli %s --help”.\n"), cli->command->name);
  return KVS_STATUS_USAGE;
}

int
kvs_cli_run (const KvsCommand *command, int argc, char **argv)
{
  KvsCli cli = { .command = command, .arguments = g_ptr_array_new (), .job = kvs_job_new (NULL) };
  g_autoptr (GError) error = NULL;
  int status;

  /* With these signals ignored, a closed pipe and a file size limit are reported as failed writes.
   * A command without input keeps them, because the programs that it runs would inherit this. */
  if (command->shared_options & KVS_CLI_INPUT)
    {
      signal (SIGPIPE, SIG_IGN);
      signal (SIGXFSZ, SIG_IGN);
    }
  if (parse_arguments (&cli, argc, argv, &error))
    {
      make_layout (&cli);
      cli.progress = kvs_progress_line_start (cli.job);
      command->run (&cli, &error);
      g_clear_pointer (&cli.progress, kvs_progress_line_stop);
    }
  if (cli.pager)
    {
      g_output_stream_close (cli.output, NULL, NULL);
      g_subprocess_wait (cli.pager, NULL, NULL);
    }
  status = error ? report_failure (&cli, error) : KVS_STATUS_DONE;

  g_clear_object (&cli.pager);
  g_clear_object (&cli.output);
  g_clear_pointer (&cli.workspace, kvs_workspace_unref);
  kvs_options_clear (&cli.options);
  g_free (cli.own.input);
  g_free (cli.own.format);
  g_free (cli.own.columns);
  g_free (cli.own.sort);
  g_free (cli.column_priorities);
  g_ptr_array_unref (cli.arguments);
  kvs_job_unref (cli.job);
  return status == KVS_STATUS_DONE && cli.has_damage ? KVS_STATUS_DAMAGED : status;
}
