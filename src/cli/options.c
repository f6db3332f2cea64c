#include "config.h"

#include "cli/options.h"

#include "base/error.h"
#include "base/units.h"
#include "load/load.h"
#include "query/ids.h"

#include <glib/gi18n.h>

#define MAX_KHZ 1000000000

void
kvs_options_add_entries (KvsOptions *options, KvsCliOptions which, GOptionContext *context)
{
  KvsOptionText *text = &options->text;
  /* File names are bytes, and that keeps all values as they are in any locale. */
  const GOptionArg one = G_OPTION_ARG_FILENAME, many = G_OPTION_ARG_FILENAME_ARRAY,
                   flag = G_OPTION_ARG_NONE;
  const struct
  {
    KvsCliOptions group;
    GOptionEntry entry;
  } entries[] = {
    { KVS_CLI_EXITS,
      { "event", 0, 0, one, &text->event,
        N_ ("The report: vmexit (default), mmio, ioport, msr, hcall, resume or irq"),
        N_ ("NAME") } },
    { KVS_CLI_EXITS,
      { "pair", 0, 0, many, &text->pairs, N_ ("Time two events of your own choice"),
        N_ ("BEGIN:END[:FIELD]") } },
    { KVS_CLI_SCOPE,
      { "vcpu", 0, 0, many, &text->vcpus, N_ ("Only these vCPUs, such as 0,2-5"), N_ ("LIST") } },
    { KVS_CLI_SCOPE, { "tid", 0, 0, many, &text->tids, N_ ("Only these threads"), N_ ("LIST") } },
    { KVS_CLI_SCOPE,
      { "pid", 'p', 0, many, &text->pids, N_ ("Only these processes"), N_ ("LIST") } },
    { KVS_CLI_SCOPE, { "cpu", 0, 0, many, &text->cpus, N_ ("Only these host CPUs"), N_ ("LIST") } },
    { KVS_CLI_SCOPE,
      { "from", 0, 0, one, &text->from, N_ ("Only what starts at or after this time"),
        N_ ("SECONDS") } },
    { KVS_CLI_SCOPE,
      { "to", 0, 0, one, &text->to, N_ ("Only what starts before this time"), N_ ("SECONDS") } },
    { KVS_CLI_SCOPE,
      { "no-idle", 0, 0, flag, &text->no_idle, N_ ("Leave out the exits of an idle guest"),
        NULL } },
    { KVS_CLI_EXITS,
      { "no-doubtful", 0, 0, flag, &text->no_doubtful,
        N_ ("Leave out the exits that may cross missing events"), NULL } },
    { KVS_CLI_EXITS,
      { "reason", 0, 0, one, &text->reason, N_ ("Only this exit reason"), N_ ("NAME") } },
    { KVS_CLI_EXITS,
      { "detail", 0, 0, one, &text->detail, N_ ("Only this port, address, MSR or hypercall"),
        N_ ("NAME") } },
    { KVS_CLI_EXITS, { "device", 0, 0, one, &text->device, N_ ("Only this device"), N_ ("NAME") } },
    { KVS_CLI_EXITS,
      { "ending", 0, 0, one, &text->ending, N_ ("Only exits that ended so: any, fatal, or a name"),
        N_ ("NAME") } },
    { KVS_CLI_EXITS,
      { "level", 0, 0, one, &text->level,
        N_ ("Only this level: L1, L2, L2-handled or L2-reflected"), N_ ("LEVEL") } },
    { KVS_CLI_EXITS,
      { "match", 0, 0, one, &text->match,
        N_ ("Only reasons, details, devices and endings whose name holds this"), N_ ("TEXT") } },
    { KVS_CLI_EXITS,
      { "pc", 0, 0, one, &text->pc, N_ ("Only this guest address"), N_ ("ADDRESS") } },
    { KVS_CLI_EXITS,
      { "min-duration", 0, 0, one, &text->min_duration,
        N_ ("Only what lasts at least so long, such as 50us"), N_ ("TIME") } },
    { KVS_CLI_EXITS,
      { "max-duration", 0, 0, one, &text->max_duration, N_ ("Only what lasts at most so long"),
        N_ ("TIME") } },
    { KVS_CLI_EXITS,
      { "names", 0, 0, many, &text->range_files,
        N_ ("Name devices from a guest’s /proc/iomem or /proc/ioports"), N_ ("FILE") } },
    { KVS_CLI_EXITS,
      { "guest-symbols", 0, 0, one, &text->symbol_file,
        N_ ("Name guest addresses from its kallsyms or System.map"), N_ ("FILE") } },
    { KVS_CLI_SORT,
      { "sort", 'k', 0, one, &text->sort, N_ ("Sort by this column"), N_ ("COLUMN") } },
    { KVS_CLI_SORT, { "key", 0, 0, one, &text->sort, N_ ("The same as --sort"), N_ ("COLUMN") } },
    { KVS_CLI_SORT, { "reverse", 0, 0, flag, &text->reverse, N_ ("Turn the order round"), NULL } },
    { KVS_CLI_FORMAT,
      { "format", 0, 0, one, &text->format, N_ ("table (default), csv or json"), N_ ("FORMAT") } },
    { KVS_CLI_FORMAT,
      { "no-pager", 0, 0, flag, &text->no_pager, N_ ("Do not page a table on a terminal"), NULL } },
    { KVS_CLI_INPUT,
      { "input", 'i', 0, one, &text->input, N_ ("The trace; - is standard input"), N_ ("FILE") } },
    { KVS_CLI_INPUT,
      { "tsc-khz", 0, 0, one, &text->tsc_khz, N_ ("The frequency of a clock that counts cycles"),
        N_ ("KHZ") } },
    { KVS_CLI_INPUT,
      { "reader", 0, 0, one, &text->reader,
        N_ ("How to read a trace.dat: direct (default) or libtracecmd"), N_ ("NAME") } },
  };

  for (guint i = 0; i < G_N_ELEMENTS (entries); i++)
    if (entries[i].group & which)
      g_option_context_add_main_entries (
          context, (const GOptionEntry[]){ entries[i].entry, G_OPTION_ENTRY_NULL },
          GETTEXT_PACKAGE);
}

static gboolean
fail_value (GError **error, const char *option, const char *value, const char *wanted)
{
  /* Translators: the last is such as "a list such as 0,2-5". */
  return kvs_fail (error, KVS_ERROR_USAGE, _ ("%s cannot be “%s”. Expected: %s"), option, value,
                   wanted);
}

static gboolean
parse_ids (const char *option, GStrv values, GArray **list, GError **error)
{
  for (; values && *values; values++)
    {
      g_auto (GStrv) items = g_strsplit (*values, ",", 0);

      for (guint i = 0; i == 0 || items[i]; i++)
        if (!items[i] || !kvs_ids_add_range (list, items[i]))
          return fail_value (error, option, *values, _ ("numbers, such as 0,2-5"));
    }
  return TRUE;
}

/* Leaves @index alone without a @value. */
static gboolean
parse_choice (const char *option, const char *value, const char *const *choices, guint *index,
              GError **error)
{
  g_autofree char *wanted = g_strjoinv (", ", (char **) choices);

  for (guint i = 0; value && choices[i]; i++)
    if (g_str_equal (value, choices[i]))
      {
        *index = i;
        return TRUE;
      }
  return !value || fail_value (error, option, value, wanted);
}

static gboolean
parse_event (const char *value, guint *kind, GError **error)
{
  const char *names[KVS_N_BUILTIN_KINDS + 1] = { NULL };
  guint kinds[KVS_N_BUILTIN_KINDS] = { 0 }, n_reports = 0, choice = 0;

  for (guint i = 0; i < KVS_N_BUILTIN_KINDS; i++)
    if (kvs_builtin_kinds[i].flags & KVS_KIND_IS_REPORT)
      {
        names[n_reports] = kvs_builtin_kinds[i].name;
        kinds[n_reports++] = i;
      }
  if (!parse_choice ("--event", value, names, &choice, error))
    return FALSE;
  *kind = kinds[choice];
  return TRUE;
}

/* It also takes the names as tables print them, and in any case. */
static gboolean
parse_level (const char *value, guint *levels, GError **error)
{
  g_autofree char *name = value ? g_strdelimit (g_strdup (value), "-", ' ') : NULL;

  for (KvsLevel level = 0; name && level < KVS_N_LEVELS; level++)
    if (g_ascii_strcasecmp (name, kvs_level_get_name (level)) == 0 ||
        (level != KVS_LEVEL_L1 && g_ascii_strcasecmp (name, "L2") == 0))
      *levels |= 1U << level;
  return !value || *levels ||
         fail_value (error, "--level", value, "L1, L2, L2-handled, L2-reflected");
}

static gboolean
parse_duration (const char *option, const char *value, guint64 *duration, GError **error)
{
  return !value || kvs_parse_duration (value, duration) ||
         fail_value (error, option, value, _ ("a duration, such as 250ns, 50us or 1.5ms"));
}

static gboolean
check_range (const KvsOptionText *text, GError **error)
{
  const char *const options[] = { "--from", "--to" }, *const values[] = { text->from, text->to };
  gint64 times[] = { G_MININT64, G_MAXINT64 };
  gboolean are_seconds = TRUE;

  /* Ticks can be too many for seconds; the trace will tell which these are. */
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    if (values[i] && !kvs_parse_time (values[i], &times[i]))
      {
        are_seconds = FALSE;
        if (!g_ascii_string_to_signed (values[i], 10, G_MININT64, G_MAXINT64, &times[i], NULL))
          return fail_value (error, options[i], values[i],
                             _ ("seconds on the trace’s clock, such as 17.556745"));
      }
  return !are_seconds || times[0] <= times[1] ||
         kvs_fail (error, KVS_ERROR_USAGE, _ ("--from is later than --to."));
}

static gboolean
check_filter (KvsOptions *options, GError **error)
{
  const KvsOptionText *text = &options->text;
  KvsQuery *filter = &options->filter;
  const char *pc =
      text->pc && g_ascii_strncasecmp (text->pc, "0x", 2) == 0 ? text->pc + 2 : text->pc;

  *filter = (KvsQuery){ .no_idle = text->no_idle,
                        .no_doubtful = text->no_doubtful,
                        .ending = text->ending,
                        .reason = text->reason,
                        .detail = text->detail,
                        .device = text->device,
                        .search = text->match,
                        .pc = KVS_ABSENT,
                        .max_duration = G_MAXUINT64 };
  if (pc && !g_ascii_string_to_unsigned (pc, 16, 0, G_MAXUINT64, &filter->pc, NULL))
    return fail_value (error, "--pc", text->pc, _ ("a hexadecimal address"));
  if (!(text->event && text->pairs &&
        g_strv_contains ((const char *const *) text->pairs, text->event)) &&
      !parse_event (text->event, &filter->kind, error))
    return FALSE;
  return parse_level (text->level, &filter->levels, error) &&
         parse_ids ("--vcpu", text->vcpus, &filter->vcpus, error) &&
         parse_ids ("--tid", text->tids, &filter->tids, error) &&
         parse_ids ("--pid", text->pids, &filter->pids, error) &&
         parse_ids ("--cpu", text->cpus, &filter->cpus, error) &&
         parse_duration ("--min-duration", text->min_duration, &filter->min_duration, error) &&
         parse_duration ("--max-duration", text->max_duration, &filter->max_duration, error) &&
         check_range (text, error);
}

/* What a load must hold for @filter to be tried. */
static KvsContents
get_contents (const KvsQuery *filter)
{
  KvsContents contents = filter->kind != KVS_KIND_EXITS ? KVS_CONTENT_KIND (filter->kind) : 0;

  if (filter->detail || filter->device || filter->ending || filter->search)
    contents |= KVS_CONTENT_OPERANDS;
  /* The exits tell when a vCPU was idle, and which one a thread was running. */
  if (filter->no_idle || filter->vcpus || filter->pids)
    contents |= KVS_CONTENT_KIND (KVS_KIND_EXITS);
  return contents;
}

static gboolean
replace_names (KvsQuery *filter, KvsNames *names)
{
  kvs_names_unref (filter->names);
  filter->names = names;
  return names != NULL;
}

gboolean
kvs_options_check (KvsOptions *options, GError **error)
{
  static const char *const formats[] = { "table", "csv", "json", NULL };
  static const char *const readers[] = { "direct", "libtracecmd", NULL };
  const KvsOptionText *text = &options->text;
  KvsQuery *filter = &options->filter;
  guint format = KVS_OUTPUT_TABLE, reader = 0;

  if (!parse_choice ("--format", text->format, formats, &format, error) ||
      !parse_choice ("--reader", text->reader, readers, &reader, error) ||
      !check_filter (options, error))
    return FALSE;
  options->format = format;
  options->load = (KvsLoadOptions){ .use_libtracecmd = reader == 1,
                                    .pairs = (const char *const *) text->pairs,
                                    .from = text->from,
                                    .to = text->to,
                                    .tids = filter->tids,
                                    .left_out = KVS_CONTENT_ALL & ~get_contents (filter) };
  if (text->tsc_khz &&
      !g_ascii_string_to_unsigned (text->tsc_khz, 10, 1, MAX_KHZ, &options->load.tsc_khz, NULL))
    return fail_value (error, "--tsc-khz", text->tsc_khz,
                       _ ("a whole number of kHz, such as 2400000"));

  for (GStrv path = text->range_files; path && *path; path++)
    if (!replace_names (filter, kvs_names_with_ranges (filter->names, *path, error)))
      return FALSE;
  return !text->symbol_file ||
         replace_names (filter, kvs_names_with_symbols (filter->names, text->symbol_file, error));
}

KvsQuery *
kvs_options_make_query (const KvsOptions *options, KvsTrace *trace, GError **error)
{
  const KvsOptionText *text = &options->text;
  KvsQuery filter = options->filter;

  filter.trace = trace;
  filter.from = kvs_trace_get_info (trace)->loaded.from;
  filter.to = kvs_trace_get_info (trace)->loaded.to;
  if ((text->from && !kvs_recording_parse_time (kvs_trace_get_recording (trace), text->from,
                                                &filter.from, error)) ||
      (text->to &&
       !kvs_recording_parse_time (kvs_trace_get_recording (trace), text->to, &filter.to, error)))
    return NULL;
  /* Without --event, the first pair is the report. */
  for (guint report = kvs_trace_count_kinds (trace); report-- > KVS_N_BUILTIN_KINDS;)
    if (!text->event || g_str_equal (text->event, kvs_trace_get_kind (trace, report)->name))
      filter.kind = report;
  return kvs_query_copy (&filter);
}

void
kvs_options_clear (KvsOptions *options)
{
  KvsOptionText *text = &options->text;
  char *const strings[] = { text->input,  text->reader,       text->tsc_khz,      text->format,
                            text->sort,   text->from,         text->to,           text->event,
                            text->reason, text->detail,       text->device,       text->match,
                            text->pc,     text->min_duration, text->max_duration, text->symbol_file,
                            text->ending, text->level };
  char **const lists[] = { text->vcpus, text->tids,  text->pids,
                           text->cpus,  text->pairs, text->range_files };
  GArray *ids[] = { options->filter.vcpus, options->filter.tids, options->filter.pids,
                    options->filter.cpus };

  for (guint i = 0; i < G_N_ELEMENTS (strings); i++)
    g_free (strings[i]);
  for (guint i = 0; i < G_N_ELEMENTS (lists); i++)
    g_strfreev (lists[i]);
  for (guint i = 0; i < G_N_ELEMENTS (ids); i++)
    g_clear_pointer (&ids[i], g_array_unref);
  kvs_names_unref (options->filter.names);
}
