#include "base/error.h"
#include "base/output.h"
#include "base/units.h"
#include "cli/cli.h"
#include "cli/top-screen.h"
#include "live/feed.h"
#include "live/metrics.h"
#include "record/capture.h"

#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <glib/gi18n.h>
#include <glib/gstdio.h>
#include <inttypes.h>

#define NS_PER_MS G_GINT64_CONSTANT (1000000)
#define DEFAULT_LENGTH (1000 * NS_PER_MS)
#define MAX_LENGTH (3600 * DEFAULT_LENGTH)
#define READ_SIZE (256 << 10)

static char *interval_text, *count_text, *by_text, *output_path;

static const GOptionEntry entries[] = {
  { .long_name = "interval",
    .short_name = 'd',
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &interval_text,
    .description = N_ ("The length of an interval (default: 1)"),
    .arg_description = N_ ("SECONDS") },
  { .long_name = "count",
    .short_name = 'n',
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &count_text,
    .description = N_ ("Stop after this many intervals"),
    .arg_description = "N" },
  { .long_name = "by",
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &by_text,
    .description = N_ ("Print a row for each reason (default), vm, vcpu, or vcpu,reason"),
    .arg_description = N_ ("KEY,…") },
  { .long_name = "output",
    .short_name = 'o',
    .arg = G_OPTION_ARG_FILENAME,
    .arg_data = &output_path,
    .description = N_ ("With --format prometheus, replace FILE after each interval"),
    .arg_description = N_ ("FILE") },
  G_OPTION_ENTRY_NULL,
};

static const int stop_signals[] = { SIGINT, SIGTERM, SIGHUP };

typedef struct
{
  KvsCli *cli;
  const char *path; /* NULL for this host. */
  gint64 length;
  guint64 max_count; /* 0 for no limit. */
  KvsRowKeys keys;

  KvsFeed *feed;
  KvsCapture *capture; /* A file has neither this nor a descriptor. */
  int fd;
  guint input_source;
  guint signal_sources[G_N_ELEMENTS (stop_signals)];

  KvsTopScreen *screen; /* Exactly one of these three is set. */
  KvsTableWriter *writer;
  KvsMetrics *metrics;

  guint64 count;
  KvsTrace *last_trace;
  gboolean has_seen_exits;
  gboolean input_has_ended;
  gboolean should_stop;
  GError *error;
} Top;

static void
top_clear (Top *top)
{
  g_clear_pointer (&top->screen, kvs_top_screen_free);
  g_clear_handle_id (&top->input_source, g_source_remove);
  g_clear_pointer (&top->capture, kvs_capture_free);
  for (gsize i = 0; i < G_N_ELEMENTS (stop_signals); i++)
    g_clear_handle_id (&top->signal_sources[i], g_source_remove);
  if (top->fd >= 0)
    close (top->fd);
  g_clear_pointer (&top->last_trace, kvs_trace_unref);
  g_clear_pointer (&top->feed, kvs_feed_free);
  g_clear_pointer (&top->writer, kvs_table_writer_free);
  g_clear_pointer (&top->metrics, kvs_metrics_free);
  g_clear_error (&top->error);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Top, top_clear)

/* Output */

static gboolean
print_rows (Top *top, const KvsInterval *interval, const KvsQuery *query, GError **error)
{
  g_autoptr (KvsTable) table = kvs_tabulate_interval (interval, query, top->keys, error);
  g_autoptr (KvsTable) by_count =
      table ? kvs_table_sort (table, kvs_table_find_column (table, "samples"), FALSE) : NULL;
  g_autoptr (KvsTable) sorted = table ? kvs_cli_sort_table (top->cli, by_count, error) : NULL;

  return sorted && kvs_table_writer_add (top->writer, sorted, error) &&
         kvs_table_writer_flush (top->writer, error);
}

static gboolean
write_metrics (GOutputStream *stream, gpointer metrics, GError **error)
{
  g_autoptr (GString) text = kvs_metrics_format (metrics);

  return g_output_stream_write_all (stream, text->str, text->len, NULL, NULL, error);
}

static gboolean
show_interval (Top *top, const KvsInterval *interval, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_cli_make_query (top->cli, interval->trace, error);
  KvsTopView *view;

  if (!query)
    return FALSE;
  if (top->writer)
    return print_rows (top, interval, query, error);
  if (top->metrics)
    return kvs_metrics_add (top->metrics, interval, query, error) &&
           (!output_path || kvs_write_file (output_path, write_metrics, top->metrics, error));
  if (!(view = kvs_top_view_new (interval, query, error)))
    return FALSE;
  kvs_top_screen_show (top->screen, view);
  return TRUE;
}

static gboolean
has_enough (const Top *top)
{
  return top->error || (top->max_count && top->count == top->max_count);
}

/* Returns whether there was one. */
static gboolean
show_next_interval (Top *top)
{
  g_autoptr (KvsInterval) interval = NULL;

  if (has_enough (top) || !kvs_feed_next (top->feed, &interval, &top->error) || !interval)
    return FALSE;
  g_clear_pointer (&top->last_trace, kvs_trace_unref);
  /* It serves only to say what a trace without exits lacks. */
  top->has_seen_exits |= kvs_interval_has_exits (interval);
  if (!top->has_seen_exits)
    top->last_trace = kvs_trace_ref (interval->trace);
  top->count++;
  return show_interval (top, interval, &top->error);
}

static void
show_complete_intervals (Top *top)
{
  while (show_next_interval (top))
    continue;
}

/* Input */

static gboolean
end_input (Top *top)
{
  top->input_source = 0;
  top->input_has_ended = TRUE;
  /* The screen stays, so that its last interval can be read. */
  if (top->screen && top->has_seen_exits)
    kvs_top_screen_show_end (top->screen);
  else
    top->should_stop = TRUE;
  return G_SOURCE_REMOVE;
}

static gboolean
take_bytes (const void *data, gsize size, gpointer user_data, GError **error)
{
  Top *top = user_data;

  kvs_feed_add_bytes (top->feed, data, size);
  show_complete_intervals (top);
  return TRUE;
}

static gboolean
on_readable (int fd, GIOCondition condition, gpointer user_data)
{
  static guint8 bytes[READ_SIZE];
  Top *top = user_data;
  const gssize size = read (fd, bytes, sizeof bytes);

  if (size > 0)
    take_bytes (bytes, size, top, NULL);
  else if (size < 0 && errno != EAGAIN && errno != EINTR)
    kvs_set_error (&top->error, KVS_ERROR_UNREADABLE, "%s: %s.", top->path, g_strerror (errno));
  if (size != 0)
    return G_SOURCE_CONTINUE;
  kvs_feed_end (top->feed, FALSE);
  show_complete_intervals (top);
  return end_input (top);
}

static gboolean
on_capture_due (gpointer user_data)
{
  Top *top = user_data;
  g_autoptr (GError) error = NULL;

  if (!kvs_capture_read (top->capture, take_bytes, top, &error) && !top->error)
    top->error = g_steal_pointer (&error);
  return G_SOURCE_CONTINUE;
}

static gboolean
on_file_due (gpointer user_data)
{
  Top *top = user_data;

  if ((top->screen && kvs_top_screen_is_paused (top->screen)) || show_next_interval (top))
    return G_SOURCE_CONTINUE;
  return end_input (top);
}

/* The files of tracefs claim to be empty. */
static gboolean
is_whole_file (const char *path)
{
  GStatBuf status;

  if ((g_str_equal (path, "-") ? fstat (STDIN_FILENO, &status) : g_stat (path, &status)) != 0)
    return TRUE;
  return S_ISREG (status.st_mode) ? status.st_size > 0
                                  : !S_ISFIFO (status.st_mode) && !g_str_equal (path, "-");
}

static gboolean
open_input (Top *top, gboolean is_paced, GError **error)
{
  const KvsLoadOptions options = kvs_cli_get_load_options (top->cli);
  const KvsContents contents = KVS_CONTENT_ALL & ~options.left_out;

  if (top->path && is_whole_file (top->path))
    {
      top->feed =
          kvs_feed_open_file (top->path, &options, top->length, kvs_cli_get_job (top->cli), error);
      top->input_source = g_timeout_add (is_paced ? top->length / NS_PER_MS : 0, on_file_due, top);
      return top->feed != NULL;
    }
  top->feed = kvs_feed_new (top->path ? top->path : g_get_host_name (), contents, top->length);
  if (!top->path)
    {
      top->capture = kvs_capture_new (&kvs_this_host, &(KvsRecordOptions){ 0 }, error);
      top->input_source = g_timeout_add (KVS_CAPTURE_PERIOD_MS, on_capture_due, top);
      return top->capture != NULL;
    }
  top->fd = g_str_equal (top->path, "-") ? fcntl (STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : open (top->path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (top->fd < 0)
    return kvs_fail (error, KVS_ERROR_UNREADABLE, "%s: %s.", top->path, g_strerror (errno));
  top->input_source = g_unix_fd_add (top->fd, G_IO_IN, on_readable, top);
  return TRUE;
}

/* The run */

static void
stop (gpointer user_data)
{
  ((Top *) user_data)->should_stop = TRUE;
}

static gboolean
on_signal (gpointer top)
{
  stop (top);
  return G_SOURCE_CONTINUE;
}

static gboolean
parse_keys (KvsRowKeys *keys, GError **error)
{
  KvsGrouping grouping;

  *keys = by_text ? KVS_ROWS_BY_VM : KVS_ROWS_BY_REASON;
  if (by_text && !kvs_grouping_parse (&grouping, by_text, error))
    return FALSE;
  for (guint i = 0; by_text && i < grouping.n_keys; i++)
    if (grouping.keys[i] == KVS_BY_VCPU || grouping.keys[i] == KVS_BY_REASON)
      *keys |= grouping.keys[i] == KVS_BY_VCPU ? KVS_ROWS_BY_VCPU : KVS_ROWS_BY_REASON;
    else if (grouping.keys[i] != KVS_BY_VM)
      return kvs_fail (error, KVS_ERROR_USAGE, _ ("top groups only by vm, vcpu and reason."));
  return TRUE;
}

static gboolean
parse_options (Top *top, GError **error)
{
  const KvsOptionText *text = kvs_cli_get_option_text (top->cli);

  if (interval_text && (!kvs_parse_time (interval_text, &top->length) || top->length < NS_PER_MS ||
                        top->length > MAX_LENGTH))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid length “%s” for --interval. Give seconds from 0.001 to 3600."),
                     interval_text);
  if (count_text &&
      !g_ascii_string_to_unsigned (count_text, 10, 1, G_MAXUINT64, &top->max_count, NULL))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid number “%s” for --count. Give a whole number above zero."),
                     count_text);
  if (text->from || text->to || text->guests || text->guest_task)
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("top takes no range and no guest. Use “kvmscope-cli report” for those."));
  if (output_path && !kvs_cli_wants_metrics (top->cli))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("--output is for --format prometheus. Redirect the other formats."));
  if (output_path && top->path && !kvs_check_output_is_not_trace (output_path, top->path, error))
    return FALSE;
  if (!output_path && !top->path && !top->max_count && kvs_cli_wants_metrics (top->cli))
    return kvs_fail (
        error, KVS_ERROR_USAGE,
        _ ("--format prometheus needs a file to replace (--output) or an end (--count)."));
  return parse_keys (&top->keys, error);
}

static gboolean
open_output (Top *top, gboolean has_screen, GError **error)
{
  if (has_screen)
    {
      g_autofree char *name = top->path ? g_path_get_basename (top->path) : NULL;

      kvs_cli_stop_progress (top->cli);
      top->screen = kvs_top_screen_new (
          !name ? g_get_host_name () : (g_str_equal (name, "-") ? _ ("standard input") : name),
          stop, top, error);
      return top->screen != NULL;
    }
  if (kvs_cli_wants_metrics (top->cli))
    {
      kvs_cli_stop_progress (top->cli);
      top->metrics = kvs_metrics_new ();
      return !output_path || kvs_write_file (output_path, write_metrics, top->metrics, error);
    }
  top->writer =
      kvs_table_writer_new (kvs_cli_get_format (top->cli), kvs_cli_get_output (top->cli), NULL);
  kvs_table_writer_set_layout (top->writer, kvs_cli_get_layout (top->cli));
  return TRUE;
}

/* What has arrived since the last whole interval is not thrown away, so that the rows add up. */
static void
show_last_interval (Top *top)
{
  if (top->capture)
    {
      kvs_capture_stop (top->capture);
      on_capture_due (top);
    }
  kvs_feed_end (top->feed, TRUE);
  show_complete_intervals (top);
}

static gboolean
fail_without_events (const Top *top, GError **error)
{
  if (top->last_trace && !kvs_trace_require_kind (top->last_trace, KVS_KIND_EXITS, error))
    return FALSE;
  return kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("The trace has no exit of a vCPU."));
}

static gboolean
finish (Top *top, GError **error)
{
  const KvsRecording *recording = kvs_feed_get_recording (top->feed);

  g_clear_pointer (&top->screen, kvs_top_screen_free);
  if (top->writer && top->count > 0 &&
      !kvs_table_writer_finish (top->writer, top->error ? NULL : error) && !top->error)
    return FALSE;
  if (top->error)
    {
      g_propagate_error (error, g_steal_pointer (&top->error));
      return FALSE;
    }
  if (recording && top->path)
    kvs_cli_print_notes (top->cli, top->path, recording->notes);
  if (recording && recording->n_lost > 0)
    kvs_cli_note (top->cli,
                  _ ("At least %" PRIu64 " events were lost. Exits that cross a loss are "
                     "counted as unpaired."),
                  recording->n_lost);
  if (top->input_has_ended && !top->has_seen_exits)
    return fail_without_events (top, error);
  return !top->metrics || output_path ||
         write_metrics (kvs_cli_get_output (top->cli), top->metrics, error);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  g_auto (Top) top = {
    .cli = cli, .path = kvs_cli_get_arguments (cli)[0], .length = DEFAULT_LENGTH, .fd = -1
  };
  const gboolean has_screen = kvs_cli_get_format (cli) == KVS_OUTPUT_TABLE &&
                              !kvs_cli_wants_metrics (cli) && isatty (STDOUT_FILENO) && !count_text;
  const gboolean is_file = top.path && is_whole_file (top.path);

  /* Ctrl+C ends the long scan of a file at once, and all else in good order. */
  if (!parse_options (&top, error) || (is_file && !open_input (&top, has_screen, error)))
    return FALSE;
  for (gsize i = 0; i < G_N_ELEMENTS (stop_signals); i++)
    top.signal_sources[i] = g_unix_signal_add (stop_signals[i], on_signal, &top);
  if ((!is_file && !open_input (&top, has_screen, error)) || !open_output (&top, has_screen, error))
    return FALSE;

  if (is_file)
    show_next_interval (&top);
  while (!top.should_stop && !has_enough (&top))
    g_main_context_iteration (NULL, TRUE);
  if (!is_file && !has_screen && !top.input_has_ended && !has_enough (&top))
    show_last_interval (&top);
  return finish (&top, error);
}

const KvsCommand kvs_command_top = {
  .name = "top",
  .arguments = N_ ("[FILE]"),
  .summary = N_ ("Watch this host, a pipe or a file, interval by interval"),
  .shared_options = KVS_CLI_INPUT | KVS_CLI_SCOPE | KVS_CLI_EXITS | KVS_CLI_FORMAT | KVS_CLI_SORT |
                    KVS_CLI_METRICS | KVS_CLI_NO_PAGER,
  .contents = KVS_CONTENT_KIND (KVS_KIND_EXITS) | KVS_CONTENT_KIND (KVS_KIND_MIGRATIONS) |
              KVS_CONTENT_PARTS | KVS_CONTENT_OPERANDS | KVS_CONTENT_PCS,
  .options = entries,
  .max_files = 1,
  .column_priorities = "name,vm,time,rate,mean,p99,max,open",
  .run = run,
};
