#include "base/error.h"
#include "base/limits.h"
#include "base/units.h"
#include "cli/cli.h"
#include "record/record.h"

#include <glib/gi18n.h>

#define MIN_BUFFER_KIB 8
#define MAX_BUFFER_KIB (16 << 20)

static char *output, *duration, *buffer_size, *preset_name, *slow_limit, *count;
static char **pid_lists, **extra_events, **guests;
static gboolean memory;

static const GOptionEntry entries[] = {
  { .long_name = "output",
    .short_name = 'o',
    .arg = G_OPTION_ARG_FILENAME,
    .arg_data = &output,
    .description = N_ ("Write FILE (default: trace.dat, or perf.data with --memory); - streams to "
                       "standard output"),
    .arg_description = N_ ("FILE") },
  { .long_name = "pid",
    .short_name = 'p',
    .arg = G_OPTION_ARG_STRING_ARRAY,
    .arg_data = &pid_lists,
    .description = N_ ("Record only these processes, and stop when they have ended"),
    .arg_description = "PID,…" },
  { .long_name = "duration",
    .short_name = 'd',
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &duration,
    .description = N_ ("Stop after this many seconds"),
    .arg_description = N_ ("SECONDS") },
  { .long_name = "preset",
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &preset_name,
    .description = N_ ("Record the lean set of events (default), or the full one with interrupts"),
    .arg_description = "lean|full" },
  { .long_name = "buffer-size",
    .short_name = 'b',
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &buffer_size,
    .description = N_ ("Give each CPU a buffer of this size (default: by the free memory)"),
    .arg_description = "KIB" },
  { .long_name = "add-event",
    .short_name = 'e',
    .arg = G_OPTION_ARG_STRING_ARRAY,
    .arg_data = &extra_events,
    .description = N_ ("Record this tracepoint too, for use with --pair"),
    .arg_description = N_ ("SYSTEM:EVENT") },
  { .long_name = "guest",
    .arg = G_OPTION_ARG_FILENAME_ARRAY,
    .arg_data = &guests,
    .description = N_ ("Record inside this VM too, through its “trace-cmd agent”"),
    .arg_description = N_ ("NAME[:PORT]") },
  { .long_name = "when-slower",
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &slow_limit,
    .description =
        N_ ("Wait for an exit that is slower than this, such as 5ms, and save the trace around it"),
    .arg_description = N_ ("TIME") },
  { .long_name = "count",
    .short_name = 'n',
    .arg = G_OPTION_ARG_STRING,
    .arg_data = &count,
    .description = N_ ("With --when-slower, save this many exits, each to a file of its own"),
    .arg_description = "N" },
  { .long_name = "memory",
    .arg_data = &memory,
    .description = N_ ("Sample memory accesses with perf, to find contended cache lines") },
  G_OPTION_ENTRY_NULL,
};

static gboolean
parse_pids (GArray *pids, GError **error)
{
  for (char **list = pid_lists; list && *list; list++)
    {
      g_auto (GStrv) items = g_strsplit (**list ? *list : ",", ",", -1);

      for (char **item = items; *item; item++)
        {
          guint64 number;

          if (!g_ascii_string_to_unsigned (*item, 10, 1, KVS_MAX_THREAD_ID, &number, NULL))
            return kvs_fail (
                error, KVS_ERROR_USAGE,
                _ ("Invalid list “%s” for --pid. Give process ids, such as 1200,1300."), *list);
          g_array_append_vals (pids, &(gint32){ number }, 1);
        }
    }
  return TRUE;
}

/* Unlike in the filters, a number without a unit means seconds. */
static gboolean
parse_duration (guint64 *nanoseconds, GError **error)
{
  gint64 time;

  if (kvs_parse_time (duration, &time))
    *nanoseconds = MAX (time, 0);
  else if (!kvs_parse_duration (duration, nanoseconds))
    *nanoseconds = 0;
  return *nanoseconds > 0 || kvs_fail (error, KVS_ERROR_USAGE,
                                       _ ("Invalid duration “%s” for --duration. Give seconds "
                                          "above zero, such as 10 or 0.5."),
                                       duration);
}

static gboolean
parse_preset (KvsPreset *preset, GError **error)
{
  static const char *const names[] = {
    [KVS_PRESET_LEAN] = "lean", [KVS_PRESET_FULL] = "full", NULL
  };
  guint choice = KVS_PRESET_LEAN;

  if (!kvs_parse_choice ("--preset", preset_name, names, &choice, error))
    return FALSE;
  *preset = choice;
  return TRUE;
}

static gboolean
parse_slow_exits (KvsRecordOptions *options, GError **error)
{
  guint64 number = 1;

  if (!slow_limit)
    return !count || kvs_fail (error, KVS_ERROR_USAGE, _ ("--count needs --when-slower"));
  /* A bare 5 would be nanoseconds, which nobody means. */
  if (!g_str_has_suffix (slow_limit, "s") ||
      !kvs_parse_duration (slow_limit, &options->slow_limit) || options->slow_limit == 0)
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid duration “%s” for --when-slower. Give one with its unit, such as "
                        "5ms or 200us."),
                     slow_limit);
  if (count && !g_ascii_string_to_unsigned (count, 10, 1, G_MAXINT, &number, NULL))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid number “%s” for --count. Give a whole number above zero."), count);
  options->n_slow_exits = number;
  return TRUE;
}

/* Each of these is a way of recording. */
static gboolean
check_one_way (GError **error)
{
  const char *const ways[] = { g_strcmp0 (output, "-") == 0 ? "--output -" : NULL,
                               slow_limit ? "--when-slower" : NULL, guests ? "--guest" : NULL,
                               memory ? "--memory" : NULL };
  const char *first = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (ways); i++)
    if (first && ways[i])
      return kvs_fail (error, KVS_ERROR_USAGE, _ ("%s cannot be combined with %s"), first, ways[i]);
    else if (ways[i])
      first = ways[i];
  return TRUE;
}

static void
tell (const char *message, gpointer user_data)
{
  kvs_cli_note (user_data, "%s", message);
}

static gboolean
run (KvsCli *cli, GError **error)
{
  const char *const *command = kvs_cli_get_arguments (cli);
  g_autoptr (GArray) pids = g_array_new (FALSE, FALSE, sizeof (gint32));
  guint64 buffer_kib = 0;
  KvsRecordOptions options = {
    .output = output ? output : (memory ? "perf.data" : "trace.dat"),
    .command = *command ? command : NULL,
    .extra_events = (const char *const *) extra_events,
    .guests = (const char *const *) guests,
    .report_progress = tell,
    .user_data = cli,
  };

  if (!parse_pids (pids, error) || (duration && !parse_duration (&options.duration, error)))
    return FALSE;
  if (preset_name && !parse_preset (&options.preset, error))
    return FALSE;
  if (buffer_size && !g_ascii_string_to_unsigned (buffer_size, 10, MIN_BUFFER_KIB, MAX_BUFFER_KIB,
                                                  &buffer_kib, NULL))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid size “%s” for --buffer-size. Give a number of KiB from %d to %d."),
                     buffer_size, MIN_BUFFER_KIB, MAX_BUFFER_KIB);
  if (memory && extra_events)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--add-event cannot be combined with --memory"));
  if (!parse_slow_exits (&options, error) || !check_one_way (error))
    return FALSE;
  if (memory && preset_name)
    return kvs_fail (error, KVS_ERROR_USAGE, _ ("--preset cannot be combined with --memory"));
  options.pids = &g_array_index (pids, gint32, 0);
  options.n_pids = pids->len;
  options.buffer_kib = buffer_kib;

  if (memory)
    return kvs_record_memory (&kvs_this_host, &options, error);
  if (slow_limit)
    return kvs_record_slow_exits (&kvs_this_host, &options, kvs_cli_get_job (cli), error);
  if (g_str_equal (options.output, "-"))
    return kvs_record_stream (&kvs_this_host, &options, error);
  return kvs_record_kvm (&kvs_this_host, &options, kvs_cli_get_job (cli), error);
}

const KvsCommand kvs_command_record = {
  .name = "record",
  .arguments = N_ ("[-- COMMAND…]"),
  .summary = N_ ("Record a trace on this host"),
  .options = entries,
  .max_files = G_MAXUINT,
  .run = run,
};
