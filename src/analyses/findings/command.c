#include "analyses/findings/command.h"

#include "base/text.h"
#include "base/units.h"
#include "output/group-names.h"
#include "query/ids.h"

#include <inttypes.h>

#define PLAIN_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+.,:/"

static void
append_word (GString *command, const char *word)
{
  g_autofree char *safe = kvs_text_for_display (word);
  g_autofree char *quoted = g_shell_quote (safe);

  g_string_append_printf (command, " %s",
                          *safe && safe[strspn (safe, PLAIN_CHARACTERS)] == '\0' ? safe : quoted);
}

/* A NULL @value appends nothing. */
static void
append_option (GString *command, const char *name, const char *value)
{
  if (!value)
    return;
  append_word (command, name);
  append_word (command, value);
}

/* Takes @value. */
static void
take_option (GString *command, const char *name, char *value)
{
  append_option (command, name, value);
  g_free (value);
}

static void
append_ids (GString *command, const char *name, const GArray *ids)
{
  g_autofree char *text = kvs_ids_format (ids);
  g_auto (GStrv) items = g_strsplit (text, " ", -1);

  if (ids)
    take_option (command, name, g_strjoinv ("", items));
}

/* The row that the query was narrowed to takes the place of the name that the user typed. */
static void
append_name (GString *command, const char *name, const KvsQuery *query, KvsBy by, const char *typed)
{
  take_option (command, name,
               kvs_group_key_has (&query->key, by) ? kvs_group_key_get_name (&query->key, by, query)
                                                   : g_strdup (typed));
}

static const char *
get_level_name (guint levels)
{
  for (KvsLevel level = 0; level < KVS_N_LEVELS; level++)
    if (levels == 1U << level)
      return kvs_level_get_name (level);
  return levels ? "L2" : NULL;
}

static void
append_duration (GString *command, const char *name, guint64 duration, gboolean is_set)
{
  if (is_set)
    take_option (command, name, g_strdup_printf ("%" PRIu64, duration));
}

static void
append_exit_filter (GString *command, const KvsQuery *query)
{
  const guint64 pc = kvs_group_key_has (&query->key, KVS_BY_PC) ? query->key.pc : query->pc;

  append_name (command, "--reason", query, KVS_BY_REASON, query->reason);
  append_name (command, "--device", query, KVS_BY_DEVICE, query->device);
  append_name (command, "--detail", query, KVS_BY_DETAIL, query->detail);
  append_name (command, "--ending", query, KVS_BY_ENDING, query->ending);
  append_name (command, "--level", query, KVS_BY_LEVEL, get_level_name (query->levels));
  append_name (command, "--guest-task", query, KVS_BY_GUEST_TASK, query->guest_task);
  append_option (command, "--match", query->search);
  append_ids (command, "--cpu", query->cpus);
  if (pc != KVS_ABSENT)
    take_option (command, "--pc", g_strdup_printf ("0x%" PRIx64, pc));
  append_duration (command, "--min-duration", query->min_duration, query->min_duration > 0);
  append_duration (command, "--max-duration", query->max_duration,
                   query->max_duration < KVS_MAX_DURATION);
}

/* An end that leaves out none of @whole needs no option. */
static void
append_range (GString *command, const KvsTrace *trace, KvsRange range, KvsRange whole)
{
  const gboolean in_ticks = kvs_trace_is_in_ticks (trace);

  if (kvs_trace_get_recording (trace)->time_resolution == 0)
    return;
  if (range.from > whole.from)
    take_option (command, "--from", kvs_format_time (range.from, in_ticks));
  if (range.to < whole.to)
    take_option (command, "--to", kvs_format_time (range.to, in_ticks));
}

/* @values may be NULL. */
static void
append_each (GString *command, const char *name, const char *const *values)
{
  for (; values && *values; values++)
    append_option (command, name, *values);
}

static void
append_reading (GString *command, const KvsQuery *query, const KvsOptionText *options)
{
  const char *path = kvs_trace_get_path (query->trace);

  if (path[0] == '-' && path[1] != '\0')
    append_word (command, "-i");
  append_word (command, path);
  append_each (command, "--names", kvs_names_get_range_files (query->names));
  append_option (command, "--guest-symbols", kvs_names_get_symbol_file (query->names));
  if (!options)
    return;
  append_option (command, "--tsc-khz", options->tsc_khz);
  append_each (command, "--guest", (const char *const *) options->guests);
  append_each (command, "--guest-offset", (const char *const *) options->guest_offsets);
  append_each (command, "--guest-tids", (const char *const *) options->guest_tids);
}

char *
kvs_finding_make_command (const KvsFinding *finding, const KvsQuery *query,
                          const KvsOptionText *options)
{
  static const struct
  {
    const char *name;
    const char *options;
  } views[] = {
    [KVS_VIEW_DETAILS] = { .name = "report", .options = " --by reason,detail" },
    [KVS_VIEW_LEVELS] = { .name = "report", .options = " --no-idle --by level,reason" },
    [KVS_VIEW_CPUS] = { .name = "report", .options = " --by cpu" },
    [KVS_VIEW_VCPUS] = { .name = "vcpus", .options = "" },
    [KVS_VIEW_PREEMPTORS] = { .name = "preemptors", .options = "" },
    [KVS_VIEW_WAKEUPS] = { .name = "report", .options = " --event resume" },
    [KVS_VIEW_EXITS] = { .name = "exits", .options = "" },
  };
  const KvsTrace *trace = query->trace;
  const KvsOwner *owner = kvs_trace_get_owner (trace, finding->owner);
  g_autoptr (KvsQuery) narrowed = kvs_query_copy (query);
  GString *command = g_string_new ("kvmscope-cli");

  kvs_query_narrow (narrowed, &finding->key);
  append_word (command, views[finding->view].name);
  append_reading (command, query, options);
  if (owner->tid >= 0)
    g_string_append_printf (command, " --tid %d", owner->tid);
  else if (owner->vcpu >= 0)
    g_string_append_printf (command, " --vcpu %d", owner->vcpu);
  append_range (command, trace, finding->range,
                kvs_track_get_extent (kvs_trace_get_track (trace, finding->owner, KVS_KIND_EXITS)));
  /* The exits that led to a failure are of other kinds than the filter's. */
  if (finding->view != KVS_VIEW_EXITS)
    append_exit_filter (command, narrowed);
  if (finding->view != KVS_VIEW_EXITS && kvs_trace_get_info (trace)->has_gaps)
    append_word (command, "--no-doubtful");
  return g_string_free (g_string_append (command, views[finding->view].options), FALSE);
}

char *
kvs_query_spell_filter (const KvsQuery *query)
{
  g_autoptr (GArray) tids = NULL;
  GString *text = g_string_new (NULL);
  const guint n_vcpus = kvs_trace_count_vcpus (query->trace);

  for (guint owner = 0; owner < n_vcpus; owner++)
    if (kvs_query_has_owner (query, owner))
      kvs_query_list_add (&tids, kvs_trace_get_owner (query->trace, owner)->tid);
  if (tids && tids->len < n_vcpus)
    append_ids (text, "--tid", tids);
  append_range (text, query->trace, (KvsRange){ .from = query->from, .to = query->to },
                kvs_trace_get_range (query->trace));
  append_exit_filter (text, query);
  return g_string_free (text, FALSE);
}
