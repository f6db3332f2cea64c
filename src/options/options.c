#include "options/options.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/units.h"
#include "options/entries.h"
#include "query/ids.h"

#include <glib/gi18n.h>

#define MAX_KHZ 1000000000
#define MIN_MEMORY_LIMIT (1 << 20)

static gboolean
fail_choice (const char *option, const char *value, const char *choices, GError **error)
{
  return kvs_fail (error, KVS_ERROR_USAGE, _ ("Invalid value “%s” for %s. Use one of: %s"), value,
                   option, choices);
}

static gboolean
parse_ids (const char *option, GStrv values, GArray **list, GError **error)
{
  for (; values && *values; values++)
    {
      g_auto (GStrv) items = g_strsplit (*values, ",", 0);

      for (guint i = 0; i == 0 || items[i]; i++)
        if (!items[i] || !kvs_ids_add_range (list, items[i]))
          return kvs_fail (error, KVS_ERROR_USAGE,
                           _ ("Invalid list “%s” for %s. Give numbers and ranges, such as 0,2-5."),
                           *values, option);
    }
  return TRUE;
}

gboolean
kvs_parse_choice (const char *option, const char *value, const char *const *choices, guint *index,
                  GError **error)
{
  g_autofree char *wanted = g_strjoinv (", ", (char **) choices);

  for (guint i = 0; value && choices[i]; i++)
    if (g_str_equal (value, choices[i]))
      {
        *index = i;
        return TRUE;
      }
  return !value || fail_choice (option, value, wanted, error);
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
  if (!kvs_parse_choice ("--event", value, names, &choice, error))
    return FALSE;
  *kind = kinds[choice];
  return TRUE;
}

/* Case does not matter, and "L2 handled", as tables print it, is accepted too. */
static gboolean
parse_level (const char *value, guint *levels, GError **error)
{
  g_autofree char *name = value ? g_strdelimit (g_strdup (value), "-", ' ') : NULL;

  for (KvsLevel level = 0; name && level < KVS_N_LEVELS; level++)
    if (g_ascii_strcasecmp (name, kvs_level_get_name (level)) == 0 ||
        (level != KVS_LEVEL_L1 && g_ascii_strcasecmp (name, "L2") == 0))
      *levels |= 1U << level;
  return !value || *levels ||
         fail_choice ("--level", value, "L1, L2, L2-handled, L2-reflected", error);
}

static gboolean
parse_duration (const char *option, const char *value, guint64 *duration, GError **error)
{
  return !value || kvs_parse_duration (value, duration) ||
         kvs_fail (error, KVS_ERROR_USAGE,
                   _ ("Invalid duration “%s” for %s. Give one such as 250ns, 50us or 1.5ms."),
                   value, option);
}

static gboolean
fail_reversed_range (GError **error)
{
  return kvs_fail (error, KVS_ERROR_USAGE, _ ("--from is later than --to."));
}

static gboolean
check_range (const KvsOptionText *text, GError **error)
{
  const char *const options[] = { "--from", "--to" }, *const values[] = { text->from, text->to };
  gint64 times[] = { G_MININT64, G_MAXINT64 };
  gboolean are_seconds = TRUE;

  /* Only the trace tells whether these are seconds or ticks. A whole number that is too large to be
   * seconds may be ticks, so it passes here. */
  for (guint i = 0; i < G_N_ELEMENTS (options); i++)
    if (values[i] && !kvs_parse_time (values[i], &times[i]))
      {
        are_seconds = FALSE;
        if (!g_ascii_string_to_signed (values[i], 10, G_MININT64, G_MAXINT64, &times[i], NULL))
          return kvs_fail (
              error, KVS_ERROR_USAGE,
              _ ("Invalid time “%s” for %s. Give seconds on the trace’s clock, such as 17.556745."),
              values[i], options[i]);
      }
  return !are_seconds || times[0] <= times[1] || fail_reversed_range (error);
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
                        .guest_task = text->guest_task,
                        .reason = text->reason,
                        .detail = text->detail,
                        .device = text->device,
                        .search = text->match,
                        .pc = KVS_ABSENT,
                        .max_duration = G_MAXUINT64 };
  if (pc && !g_ascii_string_to_unsigned (pc, 16, 0, G_MAXUINT64, &filter->pc, NULL))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid address “%s” for --pc. Give it in hexadecimal."), text->pc);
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

/* The contents that a load must include so that @filter can be applied. */
static KvsContents
get_contents (const KvsQuery *filter)
{
  KvsContents contents = filter->kind != KVS_KIND_EXITS ? KVS_CONTENT_KIND (filter->kind) : 0;

  if (filter->detail || filter->device || filter->ending || filter->search)
    contents |= KVS_CONTENT_OPERANDS;
  if (filter->pc != KVS_ABSENT)
    contents |= KVS_CONTENT_PCS;
  /* The exits tell when a vCPU was idle, and which one a thread was running. */
  if (filter->no_idle || filter->vcpus || filter->pids)
    contents |= KVS_CONTENT_KIND (KVS_KIND_EXITS);
  return contents;
}

static guint
count_values (GStrv values)
{
  return values ? g_strv_length (values) : 0;
}

/* The first offset and the first list of threads are those of the first guest, and so on. */
static gboolean
check_guests (KvsOptions *options, GError **error)
{
  const KvsOptionText *text = &options->text;
  const guint n_guests = count_values (text->guests),
              n_offsets = count_values (text->guest_offsets),
              n_lists = count_values (text->guest_tids);

  if ((n_offsets > 0 && n_offsets != n_guests) || (n_lists > 0 && n_lists != n_guests))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Give --guest-offset and --guest-tids once for each --guest, in the same "
                        "order. An empty value goes by the files."));
  options->guests = g_array_set_size (kvs_guest_files_new (), n_guests);
  for (guint i = 0; i < n_guests; i++)
    {
      KvsGuestFile *file = &g_array_index (options->guests, KvsGuestFile, i);

      file->path = g_strdup (text->guests[i]);
      if (n_offsets > 0 && *text->guest_offsets[i])
        file->offset = g_strdup (text->guest_offsets[i]);
      if (n_lists > 0 && *text->guest_tids[i] &&
          !parse_ids ("--guest-tids", (char *[]){ text->guest_tids[i], NULL }, &file->tids, error))
        return FALSE;
    }
  return TRUE;
}

static gboolean
apply_memory_limit (const char *value, GError **error)
{
  guint64 limit;

  if (!value)
    return TRUE;
  if (!kvs_parse_size (value, &limit) || limit < MIN_MEMORY_LIMIT)
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid size “%s” for --memory-limit. Give one of 1M or more, such as "
                        "256M or 2G."),
                     value);
  kvs_set_memory_limit (limit);
  return TRUE;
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
  static const char *const readers[] = { "direct", "libtracecmd", NULL };
  const KvsOptionText *text = &options->text;
  KvsQuery *filter = &options->filter;
  guint reader = 0;

  if (!kvs_parse_choice ("--reader", text->reader, readers, &reader, error) ||
      !check_filter (options, error) || !check_guests (options, error) ||
      !apply_memory_limit (text->memory_limit, error))
    return FALSE;
  options->load = (KvsLoadOptions){ .use_libtracecmd = reader == 1,
                                    .pairs = (const char *const *) text->pairs,
                                    .from = text->from,
                                    .to = text->to,
                                    .tids = filter->tids,
                                    .left_out = KVS_CONTENT_ALL & ~get_contents (filter) };
  if (text->tsc_khz &&
      !g_ascii_string_to_unsigned (text->tsc_khz, 10, 1, MAX_KHZ, &options->load.tsc_khz, NULL))
    return kvs_fail (error, KVS_ERROR_USAGE,
                     _ ("Invalid frequency “%s” for --tsc-khz. Give a whole number of kHz from 1 "
                        "to %d, such as 2400000."),
                     text->tsc_khz, MAX_KHZ);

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
  if (text->from && text->to && filter.from > filter.to)
    {
      fail_reversed_range (error);
      return NULL;
    }
  /* Without --event, the first pair is the report. */
  for (guint report = kvs_trace_count_kinds (trace); report-- > KVS_N_BUILTIN_KINDS;)
    if (!text->event || g_str_equal (text->event, kvs_trace_get_kind (trace, report)->name))
      filter.kind = report;
  return kvs_query_copy (&filter);
}

void
kvs_options_clear (KvsOptions *options)
{
  kvs_option_text_clear (&options->text);
  g_clear_pointer (&options->filter.vcpus, g_array_unref);
  g_clear_pointer (&options->filter.tids, g_array_unref);
  g_clear_pointer (&options->filter.pids, g_array_unref);
  g_clear_pointer (&options->filter.cpus, g_array_unref);
  kvs_names_unref (options->filter.names);
  g_clear_pointer (&options->guests, g_array_unref);
}
