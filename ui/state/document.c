#include "ui/state/document.h"

#include "load/load.h"
#include "query/spans.h"
#include "query/statistics.h"
#include "ui/state/describe.h"

#include <glib/gi18n.h>

/* Below this share of the vCPUs' time, exits are too thin to see among the time shares. */
#define LEAST_VISIBLE_SHARE 0.01

/* Returns whether one of them is reason enough to show the trace. */
static gboolean
run_analyses (KvsDocument *document, const KvsAnalysisLoader *const *loaders, KvsJob *job)
{
  gboolean stands_alone = FALSE;

  for (const KvsAnalysisLoader *const *each = loaders; *each; each++)
    {
      g_autoptr (GError) error = NULL;
      KvsAnalysisResult result = { .loader = *each,
                                   .data = (*each)->prepare (document->workspace, job, &error) };
      KvsLaneGroup group = { 0 };

      if (error)
        kvs_notes_add (document->notes, KVS_NOTE_WARNING, "%s", error->message);
      if (!result.data)
        continue;
      g_array_append_val (document->analysis_results, result);
      stands_alone |= (*each)->stands_alone;
      if ((*each)->get_lanes && (*each)->get_lanes (result.data, &group))
        g_array_append_val (document->lane_groups, group);
    }
  return stands_alone;
}

static KvsRange
find_whole (const KvsDocument *document)
{
  const KvsTrace *trace = document->trace;
  KvsRange whole = kvs_trace_get_range (trace);

  if (document->lane_groups->len > 0)
    {
      whole.from = MIN (whole.from, kvs_trace_get_recording (trace)->first_time);
      whole.to = MAX (whole.to, kvs_trace_get_recording (trace)->last_time + 1);
    }
  whole.from = MAX (whole.from, kvs_trace_get_info (trace)->loaded.from);
  whole.to = MAX (MIN (whole.to, kvs_trace_get_info (trace)->loaded.to), whole.from + 1);
  return whole;
}

static void
find_fatal_exits (KvsDocument *document, KvsJob *job)
{
  g_autoptr (KvsQuery) query = kvs_query_new (document->trace);
  const gint64 bin = (document->whole.to - document->whole.from) / KVS_OVERVIEW_BINS + 1;

  query->ending = g_strdup ("fatal");
  for (KvsSpanRef exit; kvs_query_step (query, NULL, TRUE, job, &exit);)
    {
      g_array_append_val (document->fatal_exits, exit);
      query->from = kvs_trace_get_span (document->trace, exit).start + bin;
    }
}

/* @costs has the exits that are neither idle nor doubtful. */
static KvsLaneMode
choose_mode (const KvsDocument *document, const KvsQuery *costs, KvsJob *job)
{
  double known = 0;
  KvsGroup exits;

  if (!kvs_trace_get_info (document->trace)->has_entries)
    return KVS_LANE_RATE;
  if (!kvs_query_total (costs, KVS_PERCENTILES_PENDING, &exits, job, NULL) || exits.count == 0)
    return KVS_LANE_SHARES;
  for (guint vcpu = 0; vcpu < kvs_trace_count_vcpus (document->trace); vcpu++)
    {
      const KvsPixel whole = kvs_shading_get_whole (
          document->shading, (KvsTrackRef){ .owner = vcpu, .kind = KVS_KIND_EXITS },
          document->whole);

      for (KvsShade shade = 0; shade < KVS_SHADE_LOST; shade++)
        known += whole.shares[shade] * (double) (document->whole.to - document->whole.from);
    }
  return (double) exits.total < LEAST_VISIBLE_SHARE * known ? KVS_LANE_DURATIONS : KVS_LANE_SHARES;
}

static gboolean
summarize_exits (KvsDocument *document, KvsJob *job, GError **error)
{
  g_autoptr (KvsQuery) query = kvs_query_new (document->trace);
  g_autoptr (GArray) slowest = NULL;

  kvs_job_begin (job, _ ("Preparing the timeline"), 0);
  document->shading = kvs_shading_new (query, NULL, job, error);
  if (!document->shading)
    return FALSE;
  kvs_trace_count_exits (document->trace, document->whole, KVS_OVERVIEW_BINS, document->activity);

  if (kvs_trace_get_info (document->trace)->has_endings)
    find_fatal_exits (document, job);
  query->no_idle = query->no_doubtful = TRUE;
  document->mode = choose_mode (document, query, job);
  slowest = kvs_query_slowest (query, 1, job, NULL);
  if (slowest && slowest->len > 0)
    {
      const KvsSpan exit =
          kvs_trace_get_span (document->trace, g_array_index (slowest, KvsSpanRef, 0));

      document->longest_exit = kvs_span_get_duration (&exit);
    }
  return kvs_job_check (job, error);
}

static void
count_other_activity (KvsDocument *document)
{
  for (guint i = 0; i < document->lane_groups->len; i++)
    {
      const KvsLaneGroup *group = &g_array_index (document->lane_groups, KvsLaneGroup, i);

      if (group->count)
        group->count (group->data, document->whole, KVS_OVERVIEW_BINS, document->activity);
    }
}

static gboolean
make_filter (KvsDocument *document, const KvsOptions *options, GError **error)
{
  KvsQuery *filter = options ? kvs_options_make_query (options, document->trace, error)
                             : kvs_query_new (document->trace);

  document->filter = filter;
  if (!filter)
    return FALSE;
  /* In the window, a pair adds a tab and does not replace the exits. */
  if (!options || !options->text.event)
    filter->kind = KVS_KIND_EXITS;
  /* Only those threads were loaded. */
  g_clear_pointer (&filter->tids, g_array_unref);
  kvs_names_unref (filter->names);
  filter->names = kvs_names_ref (document->names);
  return !options || kvs_trace_count_vcpus (document->trace) == 0 ||
         kvs_query_check (filter, error);
}

static void
clear_analysis_result (gpointer data)
{
  const KvsAnalysisResult *result = data;

  if (result->loader->free_data)
    result->loader->free_data (result->data);
}

/* A flight recorder's file opens at the exit that it was saved for. */
static void
go_to_mark (KvsViewState *state, const KvsTrace *trace)
{
  const KvsMark mark = kvs_trace_get_recording (trace)->mark;

  for (KvsSpanRef exit = { .kind = KVS_KIND_EXITS };
       mark.tid && exit.owner < kvs_trace_count_vcpus (trace); exit.owner++)
    if (kvs_trace_get_owner (trace, exit.owner)->tid == mark.tid &&
        kvs_track_find_span_at (kvs_trace_get_track (trace, exit.owner, exit.kind), mark.time,
                                &exit.index))
      kvs_view_state_go_to_span (state, exit);
}

/* The window starts without the idle exits, unless a reason was asked for, which may be one. */
static KvsViewState *
create_usual_state (const KvsDocument *document)
{
  KvsViewState *state = kvs_view_state_new (document->trace, document->whole);
  KvsQuery *filter = kvs_query_copy (document->filter);

  filter->kind = KVS_KIND_EXITS;
  filter->no_idle |= !filter->reason;
  kvs_view_state_take_filter (state, filter);
  kvs_view_state_set_report (state, document->filter->kind);
  kvs_view_state_set_mode (state, document->mode);
  go_to_mark (state, document->trace);
  return state;
}

/* Tries the view out, so that what is wrong with it is told while loading. */
static gboolean
take_saved_view (KvsDocument *document, KvsWorkspaceFile *file, GError **error)
{
  g_autoptr (KvsViewState) state = create_usual_state (document);

  document->saved_view = kvs_workspace_file_ref (file);
  return kvs_workspace_file_restore (file, state, document->notes, error);
}

KvsDocument *
kvs_document_load (const KvsRequest *request, const KvsAnalysisLoader *const *loaders, KvsJob *job,
                   GError **error)
{
  g_autoptr (KvsWorkspace) workspace = kvs_request_load (request, job, error);
  KvsDocument *document =
      workspace ? kvs_document_new (workspace, request, loaders, job, error) : NULL;

  if (document && kvs_request_is_for_file (request))
    document->nearby_guests = kvs_workspace_find_guests (workspace);
  return document;
}

KvsDocument *
kvs_document_new (KvsWorkspace *workspace, const KvsRequest *request,
                  const KvsAnalysisLoader *const *loaders, KvsJob *job, GError **error)
{
  g_autoptr (KvsDocument) document = g_atomic_rc_box_new0 (KvsDocument);
  gboolean stands_alone;

  document->title = kvs_request_get_title (request);
  document->names = kvs_names_with_guests (request->names, workspace);
  document->analysis_results = g_array_new (FALSE, FALSE, sizeof (KvsAnalysisResult));
  g_array_set_clear_func (document->analysis_results, clear_analysis_result);
  document->lane_groups = g_array_new (FALSE, FALSE, sizeof (KvsLaneGroup));
  document->notes = kvs_notes_new ();
  document->fatal_exits = g_array_new (FALSE, FALSE, sizeof (KvsSpanRef));
  document->workspace = kvs_workspace_ref (workspace);
  document->trace = kvs_workspace_get_trace (workspace, 0);
  document->senders = kvs_trace_list_other_senders (document->trace);

  if (!make_filter (document, request->options, error))
    return NULL;
  stands_alone = run_analyses (document, loaders, job);
  document->whole = find_whole (document);
  if (!kvs_job_check (job, error))
    return NULL;
  if (kvs_trace_count_vcpus (document->trace) > 0)
    {
      if (!summarize_exits (document, job, error))
        return NULL;
    }
  else if (stands_alone || kvs_trace_require_kind (document->trace, KVS_KIND_EXITS, error))
    count_other_activity (document);
  else
    return NULL;
  if (request->restores_view && !take_saved_view (document, request->workspace, error))
    return NULL;
  return g_steal_pointer (&document);
}

KvsViewState *
kvs_document_create_state (const KvsDocument *document)
{
  KvsViewState *state = create_usual_state (document);
  g_autoptr (KvsNotes) repeated = kvs_notes_new ();

  if (document->saved_view)
    kvs_workspace_file_restore (document->saved_view, state, repeated, NULL);
  return state;
}

KvsDocument *
kvs_document_ref (KvsDocument *document)
{
  return g_atomic_rc_box_acquire (document);
}

static void
document_clear (gpointer data)
{
  KvsDocument *document = data;

  g_array_unref (document->lane_groups);
  g_array_unref (document->fatal_exits);
  g_array_unref (document->senders);
  g_array_unref (document->analysis_results);
  g_ptr_array_unref (document->notes);
  g_clear_pointer (&document->shading, kvs_shading_unref);
  g_clear_pointer (&document->filter, kvs_query_free);
  g_clear_pointer (&document->names, kvs_names_unref);
  g_clear_pointer (&document->saved_view, kvs_workspace_file_unref);
  kvs_workspace_unref (document->workspace);
  g_strfreev (document->nearby_guests);
  g_free (document->title);
}

void
kvs_document_unref (KvsDocument *document)
{
  g_atomic_rc_box_release_full (document, document_clear);
}

char *
kvs_document_summarize (const KvsDocument *document)
{
  const KvsTrace *trace = document->trace;
  const guint n_guests = kvs_workspace_count_traces (document->workspace) - 1;
  GString *text = g_string_new (NULL);

  if (kvs_trace_get_info (trace)->arch)
    g_string_append_printf (text, "%s%s%s", kvs_trace_get_info (trace)->arch->title,
                            kvs_trace_get_info (trace)->vendor ? " " : "",
                            kvs_trace_get_info (trace)->vendor ? kvs_trace_get_info (trace)->vendor
                                                               : "");
  if (kvs_trace_get_recording (trace)->kernel)
    kvs_add_phrase (text, g_strconcat ("Linux ", kvs_trace_get_recording (trace)->kernel, NULL));
  if (kvs_trace_count_vcpus (trace) > 0)
    kvs_add_phrase (text, kvs_describe_vcpu_count (kvs_trace_count_vcpus (trace)));
  if (n_guests > 0)
    kvs_add_phrase (text, g_strdup_printf (ngettext ("%u guest", "%u guests", n_guests), n_guests));
  kvs_add_phrase (
      text, kvs_describe_duration (trace, (guint64) (document->whole.to - document->whole.from)));
  return g_string_free (text, FALSE);
}
