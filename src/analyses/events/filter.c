#include "analyses/events/filter.h"

#include "analyses/events/describe.h"
#include "base/error.h"
#include "base/limits.h"

#include <glib/gi18n.h>

/* The scheduler's events, and the field of each that names the thread it acts on. */
static const struct
{
  const char *event;
  const char *field;
} scheduler_events[] = {
  { .event = "sched_switch", .field = "next_pid" },
  { .event = "sched_wakeup", .field = "pid" },
  { .event = "sched_waking", .field = "pid" },
};

struct _KvsEventMatcher
{
  const KvsEventFilter *filter;
  const KvsTrace *trace;
  gboolean picks_threads;
  GHashTable *lanes_by_tid; /* thread id → GSList of lanes, as ids are reused */
  gboolean *lane_passes;
  guint8 *type_passes;      /* By source and then by type. NULL for all. */
  GHashTable *sample_names; /* The names of the perf events that pass. */
  struct
  {
    guint type;
    const KvsField *field;
  } targets[G_N_ELEMENTS (scheduler_events)];
  guint n_targets;
};

KvsEventFilter *
kvs_event_filter_new (KvsQuery *query, KvsWorkspace *workspace)
{
  KvsEventFilter *filter = g_new0 (KvsEventFilter, 1);

  filter->query = query;
  filter->workspace = workspace ? kvs_workspace_ref (workspace) : kvs_workspace_new (query->trace);
  return filter;
}

KvsEventFilter *
kvs_event_filter_new_for_exit (KvsTrace *trace, KvsSpanRef exit)
{
  const KvsTrack *track = kvs_trace_get_track (trace, exit.owner, exit.kind);
  const KvsSpan span = kvs_track_get_span (track, exit.index);
  KvsEventFilter *filter = kvs_event_filter_new (kvs_query_new (trace), NULL);

  filter->with_scheduler = TRUE;
  kvs_query_list_add (&filter->query->owners, (gint32) exit.owner);
  filter->query->from = span.start;
  filter->query->to = span.end + 1;
  if (kvs_trace_get_classes (trace)[span.class_id].state != KVS_STATE_TIMED)
    filter->query->to =
        exit.index + 1 < kvs_track_get_length (track)
            ? MAX (filter->query->to, kvs_track_get_span (track, exit.index + 1).start)
            : KVS_MAX_TIME;
  return filter;
}

void
kvs_event_filter_free (KvsEventFilter *filter)
{
  kvs_query_free (filter->query);
  kvs_workspace_unref (filter->workspace);
  g_strfreev (filter->names);
  g_free (filter->where);
  g_free (filter->search);
  g_free (filter);
}

static gboolean
admit_name (KvsEventMatcher *matcher, guint source, const char *pattern)
{
  const KvsTrace *trace = kvs_workspace_get_trace (matcher->filter->workspace, source);
  const KvsRecording *recording = kvs_trace_get_recording (trace);
  const char *colon = strchr (pattern, ':');
  g_autofree char *system = colon ? g_strndup (pattern, colon - pattern) : NULL;
  const char *name;
  gboolean found = FALSE;

  for (guint i = 0; i < recording->schema->formats->len; i++)
    {
      const KvsFormat *format = recording->schema->formats->pdata[i];

      if (g_pattern_match_simple (colon ? colon + 1 : pattern, format->name) &&
          (!system || !format->system || g_pattern_match_simple (system, format->system)))
        {
          matcher->type_passes[(gsize) source * KVS_N_EVENT_TYPES + format->id] = TRUE;
          found |= kvs_recording_has_event (recording, format);
        }
    }
  for (guint i = 0; (name = kvs_events_get_sample_name (trace, i)); i++)
    if (g_pattern_match_simple (pattern, name))
      {
        g_hash_table_add (matcher->sample_names, (gpointer) name);
        found = TRUE;
      }
  return found;
}

static gboolean
fail_unknown_name (const KvsEventMatcher *matcher, const char *pattern, GError **error)
{
  g_autoptr (GPtrArray) names = kvs_events_get_names (matcher->filter->workspace);
  g_autofree char *known = g_strjoinv (", ", (GStrv) names->pdata);

  if (!*known)
    return kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("%s has no events."),
                     kvs_trace_get_path (matcher->trace));
  return kvs_fail (error, KVS_ERROR_MISSING_EVENTS, _ ("%s has no event named “%s”. It has: %s"),
                   kvs_trace_get_path (matcher->trace), pattern, known);
}

static gboolean
admit_names (KvsEventMatcher *matcher, GError **error)
{
  const guint n_sources = kvs_workspace_count_traces (matcher->filter->workspace);

  matcher->type_passes = g_malloc0_n (n_sources, KVS_N_EVENT_TYPES);
  for (char **pattern = matcher->filter->names; *pattern; pattern++)
    {
      gboolean is_found = FALSE;

      for (guint source = 0; source < n_sources; source++)
        is_found |= admit_name (matcher, source, *pattern);
      if (!is_found)
        return fail_unknown_name (matcher, *pattern, error);
    }
  return TRUE;
}

static void
index_lanes (KvsEventMatcher *matcher)
{
  const KvsQuery *query = matcher->filter->query;

  matcher->lane_passes = g_new (gboolean, kvs_trace_count_vcpus (matcher->trace));
  for (guint i = 0; i < kvs_trace_count_vcpus (matcher->trace); i++)
    {
      const KvsOwner *lane = kvs_trace_get_owner (matcher->trace, i);
      gpointer tid = GINT_TO_POINTER (lane->tid);
      GSList *lanes = g_hash_table_lookup (matcher->lanes_by_tid, tid);

      g_hash_table_steal (matcher->lanes_by_tid, tid);
      g_hash_table_insert (matcher->lanes_by_tid, tid,
                           g_slist_prepend (lanes, GUINT_TO_POINTER (i)));
      matcher->lane_passes[i] = kvs_query_list_allows (query->owners, (gint32) i) &&
                                kvs_query_list_allows (query->vcpus, lane->vcpu);
    }
}

/* Loading has parsed the formats that it drew on; the others have no fields, and stay out. */
static void
find_targets (KvsEventMatcher *matcher)
{
  const KvsRecording *recording = kvs_trace_get_recording (matcher->trace);

  for (gsize i = 0; i < G_N_ELEMENTS (scheduler_events); i++)
    {
      const KvsFormat *format =
          kvs_schema_find (recording->schema, "sched", scheduler_events[i].event);

      if (!kvs_recording_has_event (recording, format))
        continue;
      matcher->targets[matcher->n_targets].type = format->id;
      matcher->targets[matcher->n_targets++].field =
          kvs_format_find_field (format, scheduler_events[i].field);
    }
}

KvsEventMatcher *
kvs_event_matcher_new (const KvsEventFilter *filter, GError **error)
{
  const KvsQuery *query = filter->query;
  g_autoptr (KvsEventMatcher) matcher = g_new0 (KvsEventMatcher, 1);

  matcher->filter = filter;
  matcher->trace = query->trace;
  matcher->picks_threads =
      query->owners || query->vcpus || query->tids || query->pids || query->no_idle;
  matcher->lanes_by_tid = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_slist_free);
  matcher->sample_names = g_hash_table_new (g_str_hash, g_str_equal);
  index_lanes (matcher);

  if (query->pids && !kvs_trace_require_pids (query->trace, error))
    return NULL;
  if (query->vcpus && !kvs_query_check (query, error))
    return NULL;
  if (filter->names && !admit_names (matcher, error))
    return NULL;
  if (filter->with_scheduler)
    find_targets (matcher);
  return g_steal_pointer (&matcher);
}

void
kvs_event_matcher_free (KvsEventMatcher *matcher)
{
  g_hash_table_unref (matcher->lanes_by_tid);
  g_hash_table_unref (matcher->sample_names);
  g_free (matcher->lane_passes);
  g_free (matcher->type_passes);
  g_free (matcher);
}

gboolean
kvs_event_matcher_is_time_only (const KvsEventMatcher *matcher)
{
  return !matcher->picks_threads && !matcher->type_passes && !matcher->filter->query->cpus;
}

/* How far @time is from a lane's exits. */
static gint64
get_distance (const KvsTrace *trace, guint lane, gint64 time)
{
  const KvsTrack *exits = kvs_trace_get_track (trace, lane, KVS_KIND_EXITS);
  KvsRange extent;

  if (kvs_track_get_length (exits) == 0)
    return G_MAXINT64;
  extent = kvs_track_get_extent (exits);
  return MAX (0, MAX (extent.from - time, time - extent.to));
}

/* A thread id that was used again has several lanes. This finds the nearest in time. */
static gboolean
find_lane (const KvsEventMatcher *matcher, gint32 tid, gint64 time, guint *nearest)
{
  const GSList *lanes = g_hash_table_lookup (matcher->lanes_by_tid, GINT_TO_POINTER (tid));

  for (const GSList *link = lanes; link; link = link->next)
    if (link == lanes || get_distance (matcher->trace, GPOINTER_TO_UINT (link->data), time) <
                             get_distance (matcher->trace, *nearest, time))
      *nearest = GPOINTER_TO_UINT (link->data);
  return lanes != NULL;
}

static gboolean
is_in_idle_exit (const KvsTrace *trace, guint lane, gint64 time)
{
  const KvsTrack *exits = kvs_trace_get_track (trace, lane, KVS_KIND_EXITS);
  const guint32 after = kvs_track_search (exits, time + 1);
  KvsSpan exit;

  if (after == 0)
    return FALSE;
  exit = kvs_track_get_span (exits, after - 1);
  return time <= exit.end && kvs_trace_get_classes (trace)[exit.class_id].is_idle;
}

static gboolean
thread_passes (const KvsEventMatcher *matcher, gint32 tid, gint32 pid, gint64 time)
{
  const KvsQuery *query = matcher->filter->query;
  gboolean is_vcpu;
  guint lane = 0;

  if (!kvs_query_list_allows (query->tids, tid))
    return FALSE;
  is_vcpu = find_lane (matcher, tid, time, &lane);
  if (query->pids && pid == KVS_UNKNOWN)
    {
      const KvsTask *task = kvs_recording_get_task (kvs_trace_get_recording (matcher->trace), tid);

      pid = is_vcpu ? kvs_trace_get_owner (matcher->trace, lane)->pid
            : task  ? task->pid
                    : KVS_UNKNOWN;
    }
  if (!kvs_query_list_allows (query->pids, pid))
    return FALSE;
  if (!is_vcpu)
    return !query->owners && !query->vcpus;
  return matcher->lane_passes[lane] &&
         !(query->no_idle && is_in_idle_exit (matcher->trace, lane, time));
}

static gboolean
name_passes (const KvsEventMatcher *matcher, const KvsRecord *record)
{
  if (!matcher->type_passes)
    return TRUE;
  if (record->type == KVS_RECORD_SAMPLE)
    return g_hash_table_contains (
        matcher->sample_names,
        kvs_event_get_name (kvs_workspace_get_trace (matcher->filter->workspace, record->source),
                            record));
  return matcher->type_passes[(gsize) record->source * KVS_N_EVENT_TYPES + record->type];
}

/* Its CPU is the guest's own, so it passes no choice of host CPUs. */
static gboolean
guest_event_passes (const KvsEventMatcher *matcher, const KvsRecord *record)
{
  const KvsQuery *query = matcher->filter->query;
  const guint owner = kvs_guest_cpu_get_owner (
      kvs_workspace_get_guest (matcher->filter->workspace, record->source)->owners, record->cpu);

  if (query->cpus)
    return FALSE;
  if (owner == KVS_NO_OWNER)
    return !query->owners && !query->vcpus && !query->tids && !query->pids;
  return kvs_query_has_owner (query, owner);
}

gboolean
kvs_event_matcher_passes (const KvsEventMatcher *matcher, const KvsRecord *record)
{
  const KvsQuery *query = matcher->filter->query;
  guint64 target;

  if (record->time < query->from || record->time >= query->to ||
      !kvs_query_list_allows (query->cpus, record->cpu) || !name_passes (matcher, record))
    return FALSE;
  if (record->source != 0)
    return guest_event_passes (matcher, record);
  if (!matcher->picks_threads || thread_passes (matcher, record->tid, record->pid, record->time))
    return TRUE;
  for (guint i = 0; i < matcher->n_targets; i++)
    if (record->type == matcher->targets[i].type &&
        kvs_event_read_number (matcher->trace, record, matcher->targets[i].field, &target))
      return thread_passes (matcher, (gint32) target, KVS_UNKNOWN, record->time);
  return FALSE;
}
