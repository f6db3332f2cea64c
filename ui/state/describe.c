#include "ui/state/describe.h"

#include "base/text.h"
#include "base/units.h"
#include "output/group-names.h"
#include "output/tables.h"
#include "query/ids.h"

#include <glib/gi18n.h>
#include <inttypes.h>

void
kvs_add_phrase (GString *text, char *phrase)
{
  g_autofree char *taken = phrase;
  g_autofree char *safe = taken ? kvs_text_for_display (taken) : NULL;

  if (safe && *safe)
    g_string_append_printf (text, "%s%s",
                            text->len > 0 && text->str[text->len - 1] != '\n' ? " · " : "", safe);
}

char *
kvs_describe_duration (const KvsTrace *trace, guint64 duration)
{
  return kvs_format_duration (duration, kvs_trace_is_in_ticks (trace));
}

char *
kvs_describe_time (const KvsTrace *trace, gint64 time)
{
  return kvs_format_time (time, kvs_trace_is_in_ticks (trace));
}

char *
kvs_describe_period (const KvsTrace *trace, KvsRange range)
{
  g_autofree char *from = kvs_describe_time (trace, range.from);
  g_autofree char *to = kvs_describe_time (trace, range.to);
  g_autofree char *length = kvs_describe_duration (trace, (guint64) (range.to - range.from));

  return g_strdup_printf ("%s – %s (%s)", from, to, length);
}

char *
kvs_describe_share (double share)
{
  if (share > 0 && share < 0.0005)
    return g_strdup_printf ("<%.1f%%", 0.1);
  return g_strdup_printf ("%.*f%%", share > 0 && share < 0.0995, 100 * share);
}

char *
kvs_describe_vcpu_count (guint count)
{
  return g_strdup_printf (ngettext ("%'u vCPU", "%'u vCPUs", count), count);
}

/* vCPU ids collide between VMs. */
static gboolean
shares_vcpu_id (const KvsTrace *trace, guint lane)
{
  const KvsOwner *ids = kvs_trace_get_owner (trace, lane);

  for (guint i = 0; i < kvs_trace_count_vcpus (trace); i++)
    if (kvs_trace_get_owner (trace, i)->vcpu == ids->vcpu &&
        kvs_trace_get_owner (trace, i)->tid != ids->tid)
      return TRUE;
  return FALSE;
}

char *
kvs_describe_lane (const KvsTrace *trace, guint lane)
{
  const KvsOwner *ids = kvs_trace_get_owner (trace, lane);
  g_autofree char *title = NULL;
  guint n_twins;

  if (ids->type != KVS_OWNER_VCPU)
    return g_strdup_printf (_ ("CPU %d"), ids->cpu);
  if (ids->vcpu == KVS_UNKNOWN)
    title = g_strdup_printf (_ ("Thread %d"), ids->tid);
  else if (shares_vcpu_id (trace, lane))
    title = g_strdup_printf (_ ("vCPU %d (tid %d)"), ids->vcpu, ids->tid);
  else
    title = g_strdup_printf (_ ("vCPU %d"), ids->vcpu);
  n_twins = kvs_count_earlier_twins (trace, lane);
  return n_twins ? g_strdup_printf ("%s #%u", title, n_twins + 1) : g_steal_pointer (&title);
}

char *
kvs_describe_thread (const KvsTrace *trace, guint lane)
{
  const KvsOwner *ids = kvs_trace_get_owner (trace, lane);
  GString *text = g_string_new (NULL);

  if (ids->vcpu != KVS_UNKNOWN && !shares_vcpu_id (trace, lane))
    kvs_add_phrase (text, g_strdup_printf (_ ("thread %d"), ids->tid));
  kvs_add_phrase (text, g_strdup (ids->comm));
  return g_string_free (text, FALSE);
}

char *
kvs_describe_vm (const KvsTrace *trace, gint32 pid)
{
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text,
                  g_strdup (kvs_recording_get_process_name (kvs_trace_get_recording (trace), pid)));
  kvs_add_phrase (text, g_strdup_printf (_ ("process %d"), pid));
  return g_string_free (text, FALSE);
}

char *
kvs_describe_task (const KvsTrace *trace, gint32 tid)
{
  const KvsTask *task = kvs_recording_get_task (kvs_trace_get_recording (trace), tid);

  return task && task->name ? kvs_text_for_display (task->name)
                            : g_strdup_printf (_ ("thread %d"), tid);
}

char *
kvs_describe_class (const KvsTrace *trace, const KvsClass *class)
{
  const KvsKey detail = kvs_trace_get_term (trace, class->detail)->key;

  if (detail.kind == KVS_KEY_GUEST_TASK && class->is_idle)
    return g_strdup (_ ("idle"));
  if (detail.kind != KVS_KEY_TASK)
    return kvs_text_for_display (kvs_class_get_name (class, trace));
  return class->is_idle ? g_strdup (_ ("idle")) : kvs_describe_task (trace, (gint32) detail.value);
}

char *
kvs_describe_term (const char *name, const char *label)
{
  g_autofree char *text =
      label && *label ? g_strdup_printf ("%s (%s)", name, label) : g_strdup (name);

  return kvs_text_for_display (text);
}

char *
kvs_describe_span (const KvsTrace *trace, guint kind, const KvsSpanDetails *span)
{
  g_autofree char *name = kvs_describe_class (trace, span->class);
  GString *text = g_string_new (NULL);

  if (kind == KVS_KIND_RESUME)
    /* Translators: the reason of a halt, such as "HLT". */
    kvs_add_phrase (text, g_strdup_printf (_ ("Wake-up from %s"), name));
  else if (span->sender)
    /* Translators: its number, such as "0xfb". */
    kvs_add_phrase (text, g_strdup_printf (_ ("Interrupt %s"), name));
  else
    kvs_add_phrase (text, g_steal_pointer (&name));
  if (span->detail && span->class->reason && !span->handler)
    kvs_add_phrase (text, g_strdup (span->detail->description.name));
  kvs_add_phrase (text, span->is_timed ? kvs_describe_duration (trace, span->duration)
                                       : g_strdup (_ ("not timed")));
  if (span->class->is_doubtful)
    kvs_add_phrase (text, g_strdup (_ ("doubtful")));
  return g_string_free (text, FALSE);
}

char *
kvs_describe_exit (const KvsTrace *trace, const KvsSpanDetails *exit)
{
  return kvs_describe_span (trace, KVS_KIND_EXITS, exit);
}

/* NULL where the query's key does not have @by. */
static char *
describe_key (const KvsQuery *query, KvsBy by)
{
  static const char *const unknowns[KVS_N_BY] = {
    [KVS_BY_REASON] = N_ ("no reason"),
    [KVS_BY_DETAIL] = N_ ("no detail"),
    [KVS_BY_DEVICE] = N_ ("no device"),
    [KVS_BY_PC] = N_ ("unknown address"),
    [KVS_BY_VM] = N_ ("unknown VM"),
    [KVS_BY_CPU] = N_ ("unknown host CPU"),
    [KVS_BY_LEVEL] = N_ ("unknown level"),
    [KVS_BY_ENDING] = N_ ("no ending"),
    [KVS_BY_HANDLER] = N_ ("no handler"),
    [KVS_BY_SENDER] = N_ ("no sender"),
    [KVS_BY_GUEST_TASK] = N_ ("unknown guest task"),
    [KVS_BY_FUNCTION] = N_ ("unknown function"),
    [KVS_BY_MODE] = N_ ("unknown mode"),
  };
  const KvsGroupKey *key = &query->key;
  g_autofree char *name = NULL;

  if (!kvs_group_key_has (key, by))
    return NULL;
  if (by == KVS_BY_VCPU)
    return kvs_describe_lane (query->trace, (guint) key->owner);
  if (by == KVS_BY_REASON && key->reason == KVS_NO_SUCH_TERM)
    return g_strdup (_ ("not in this trace"));
  name = kvs_group_key_get_name (key, by, query);
  if (!*name)
    return g_strdup (_ (unknowns[by]));
  if (by == KVS_BY_CPU)
    return g_strdup_printf (_ ("host CPU %d"), key->cpu);
  return by == KVS_BY_VM ? kvs_describe_vm (query->trace, key->pid) : g_steal_pointer (&name);
}

char *
kvs_describe_highlight (const KvsQuery *highlight)
{
  GString *text = g_string_new (NULL);

  for (KvsBy by = 0; by < KVS_N_BY; by++)
    kvs_add_phrase (text, describe_key (highlight, by));
  if (text->len == 0)
    g_string_append (text, kvs_get_report_title (highlight->trace, highlight->kind));
  return g_string_free (text, FALSE);
}

static char *
describe_durations (const KvsQuery *filter)
{
  g_autofree char *least = kvs_describe_duration (filter->trace, filter->min_duration);
  g_autofree char *most = NULL;

  if (filter->max_duration >= KVS_MAX_DURATION)
    return filter->min_duration ? g_strdup_printf ("≥ %s", least) : NULL;
  most = kvs_describe_duration (filter->trace, filter->max_duration);
  return filter->min_duration ? g_strdup_printf ("%s – %s", least, most)
                              : g_strdup_printf ("≤ %s", most);
}

static char *
describe_levels (guint levels)
{
  GString *text = g_string_new (NULL);

  for (KvsLevel level = 0; level < KVS_N_LEVELS; level++)
    if (levels >> level & 1)
      g_string_append_printf (text, "%s%s", text->len ? ", " : "", kvs_level_get_name (level));
  return g_string_free (text, text->len == 0);
}

char *
kvs_describe_condition (const KvsQuery *filter, KvsCondition condition)
{
  g_autofree char *ids = NULL;

  switch (condition)
    {
    case KVS_CONDITION_VCPUS:
      ids = kvs_ids_format (filter->vcpus);
      return filter->vcpus
                 ? g_strdup_printf (ngettext ("vCPU %s", "vCPUs %s", filter->vcpus->len), ids)
                 : NULL;
    case KVS_CONDITION_PIDS:
      ids = kvs_ids_format (filter->pids);
      if (filter->pids && filter->pids->len > 1)
        return g_strdup_printf (_ ("processes %s"), ids);
      return filter->pids ? kvs_describe_vm (filter->trace, g_array_index (filter->pids, gint32, 0))
                          : NULL;
    case KVS_CONDITION_CPUS:
      ids = kvs_ids_format (filter->cpus);
      return filter->cpus ? g_strdup_printf (
                                ngettext ("host CPU %s", "host CPUs %s", filter->cpus->len), ids)
                          : NULL;
    case KVS_CONDITION_SEARCH:
      return filter->search ? g_strdup_printf (_ ("“%s”"), filter->search) : NULL;
    case KVS_CONDITION_REASON:
      return g_strdup (filter->reason);
    case KVS_CONDITION_DEVICE:
      return g_strdup (filter->device && !*filter->device ? _ ("no device") : filter->device);
    case KVS_CONDITION_DETAIL:
      return g_strdup (filter->detail && !*filter->detail ? _ ("no detail") : filter->detail);
    case KVS_CONDITION_ENDING:
      return filter->ending ? g_strdup_printf (_ ("ending: %s"), filter->ending) : NULL;
    case KVS_CONDITION_GUEST_TASK:
      return filter->guest_task ? g_strdup_printf (_ ("guest task: %s"), filter->guest_task) : NULL;
    case KVS_CONDITION_LEVELS:
      return describe_levels (filter->levels);
    case KVS_CONDITION_PC:
      return filter->pc != KVS_ABSENT ? g_strdup_printf ("0x%" PRIx64, filter->pc) : NULL;
    case KVS_CONDITION_NO_DOUBTFUL:
      return filter->no_doubtful ? g_strdup (_ ("not doubtful")) : NULL;
    case KVS_CONDITION_DURATION:
      return describe_durations (filter);
    default:
      return describe_key (filter, (KvsBy) (condition - KVS_CONDITION_FIRST_KEY));
    }
}

char *
kvs_describe_box (const KvsTrace *trace, const KvsDotBox *box)
{
  const KvsQuery limits = { .trace = (KvsTrace *) trace,
                            .min_duration = box->min_duration,
                            .max_duration = box->max_duration };
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, kvs_describe_lane (trace, box->vcpu));
  if (box->kind != KVS_KIND_EXITS)
    kvs_add_phrase (text, g_strdup (kvs_get_report_title (trace, box->kind)));
  kvs_add_phrase (text, describe_durations (&limits));
  return g_string_free (text, FALSE);
}

char *
kvs_describe_query (const KvsQuery *query)
{
  GString *text = g_string_new (NULL);

  kvs_add_phrase (text, g_strdup (kvs_get_report_title (query->trace, query->kind)));
  for (guint i = 0; query->owners && i < query->owners->len; i++)
    kvs_add_phrase (
        text, kvs_describe_lane (query->trace, (guint) g_array_index (query->owners, gint32, i)));
  for (KvsCondition condition = 0; condition < KVS_N_CONDITIONS; condition++)
    kvs_add_phrase (text, kvs_describe_condition (query, condition));
  return g_string_free (text, FALSE);
}

/* The spans that @wider has and @query lacks. Its count includes the unpaired ones. */
static KvsGroup
find_difference (const KvsQuery *wider, const KvsQuery *query, KvsJob *job)
{
  KvsGroup all, shown;

  if (!kvs_query_total (wider, KVS_PERCENTILES_PENDING, &all, job, NULL) ||
      !kvs_query_total (query, KVS_PERCENTILES_PENDING, &shown, job, NULL))
    return (KvsGroup){ 0 };
  return (KvsGroup){ .count = all.count + all.n_unpaired - shown.count - shown.n_unpaired,
                     .total = all.total - shown.total };
}

static char *
describe_idle_omissions (const KvsQuery *query, KvsJob *job)
{
  g_autoptr (KvsQuery) wider = kvs_query_copy (query);
  g_autofree char *time = NULL;
  KvsGroup idle;

  wider->no_idle = FALSE;
  idle = find_difference (wider, query, job);
  if (idle.count == 0)
    return NULL;
  time = idle.total ? kvs_describe_duration (query->trace, idle.total) : g_strdup (_ ("not timed"));
  return g_strdup_printf (query->kind == KVS_KIND_EXITS
                              ? ngettext ("%'" PRIu64 " idle exit (%s) left out",
                                          "%'" PRIu64 " idle exits (%s) left out", idle.count)
                              : ngettext ("%'" PRIu64 " in an idle exit (%s) left out",
                                          "%'" PRIu64 " in idle exits (%s) left out", idle.count),
                          idle.count, time);
}

static char *
describe_doubtful_omissions (const KvsQuery *query, KvsJob *job)
{
  g_autoptr (KvsQuery) wider = kvs_query_copy (query);
  guint64 count;

  wider->no_doubtful = FALSE;
  count = find_difference (wider, query, job).count;
  return count ? g_strdup_printf (ngettext ("%'" PRIu64 " doubtful one left out",
                                            "%'" PRIu64 " doubtful ones left out", count),
                                  count)
               : NULL;
}

char *
kvs_describe_omissions (const KvsQuery *query, KvsJob *job)
{
  GString *text = g_string_new (NULL);

  if (query->no_doubtful)
    kvs_add_phrase (text, describe_doubtful_omissions (query, job));
  if (query->no_idle)
    kvs_add_phrase (text, describe_idle_omissions (query, job));
  return g_string_free (text, FALSE);
}

/* A kind that the load has left out still has its count. */
static gboolean
has_spans (const KvsTrace *trace, guint kind)
{
  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    if (kvs_track_get_length (kvs_trace_get_track (trace, owner, kind)) > 0)
      return TRUE;
  return FALSE;
}

gboolean
kvs_trace_has_report (const KvsTrace *trace, guint kind)
{
  /* The user's own pairs are offered even if they are empty: they asked for them. */
  return (kvs_trace_get_kind (trace, kind)->flags & KVS_KIND_IS_REPORT) &&
         (kind == KVS_KIND_EXITS || kind >= KVS_N_BUILTIN_KINDS || has_spans (trace, kind));
}

const char *
kvs_get_part_title (KvsPart part)
{
  return _ (kvs_part_get_column (part)->title);
}

const char *
kvs_get_report_title (const KvsTrace *trace, guint report)
{
  return kvs_kind_get_title (kvs_trace_get_kind (trace, report));
}

char *
kvs_describe_missing_parts (const KvsTrace *trace)
{
  g_autofree char *advice = kvs_trace_advise_on_parts (trace, 0, KVS_N_PARTS);
  g_autoptr (GString) text = NULL;

  if (!advice)
    return NULL;
  text = g_string_new (advice);
  g_string_replace (text, "\n ", "", 0);
  return kvs_message_for_display (text->str);
}

guint64
kvs_read_amount (const KvsTable *table, guint row, const char *column)
{
  int index = kvs_table_find_column (table, column);
  const KvsCell *cell = index < 0 ? NULL : kvs_table_get_cell (table, row, (guint) index);

  return cell && cell->state == KVS_CELL_SET ? (guint64) cell->integer : 0;
}
