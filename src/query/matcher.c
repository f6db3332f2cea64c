#include "query/matcher.h"

#include <string.h>

static gboolean
equals (const char *text, const char *wanted)
{
  return text && g_ascii_strcasecmp (text, wanted) == 0;
}

static gboolean
contains (const char *text, const char *part)
{
  return text && strcasestr (text, part);
}

static gboolean
is_detail_named (const KvsQuery *query, const KvsTerm *detail)
{
  const char *name = detail->description.name;
  gsize length = strlen (query->detail);

  return equals (name, query->detail) ||
         equals (kvs_names_get_label (query->names, detail), query->detail) ||
         (length > 0 && g_ascii_strncasecmp (name, query->detail, length) == 0 &&
          name[length] == ':');
}

enum
{
  TERM_ACCEPTED = 1 << 0,
  TERM_FOUND = 1 << 1
};

static guint8
judge_reason (const KvsQuery *query, const KvsDescription *reason)
{
  const char *wanted = query->reason, *search = query->search;
  gboolean is_named = !wanted || equals (reason->name, wanted) || equals (reason->alias, wanted) ||
                      equals (reason->label, wanted);
  gboolean is_found = !search || contains (reason->name, search) ||
                      contains (reason->alias, search) || contains (reason->label, search);

  return (is_named && !(query->no_idle && reason->is_idle) ? TERM_ACCEPTED : 0) |
         (is_found ? TERM_FOUND : 0);
}

static guint8
judge_detail (const KvsQuery *query, const KvsTerm *detail)
{
  const char *search = query->search;
  gboolean is_named =
      (!query->detail || is_detail_named (query, detail)) &&
      (!query->device || equals (kvs_names_get_device (query->names, detail), query->device));
  gboolean is_found = search && (contains (detail->description.name, search) ||
                                 contains (kvs_names_get_label (query->names, detail), search) ||
                                 contains (kvs_names_get_device (query->names, detail), search));

  return (is_named ? TERM_ACCEPTED : 0) | (is_found ? TERM_FOUND : 0);
}

void
kvs_matcher_init (KvsMatcher *matcher, const KvsQuery *query)
{
  const KvsTrace *trace = query->trace;
  gboolean limits_duration = query->min_duration > 0 || query->max_duration < KVS_MAX_DURATION;
  g_autofree guint8 *reasons = g_new (guint8, trace->n_reasons);
  g_autofree guint8 *details = g_new (guint8, trace->n_details);

  *matcher = (KvsMatcher){ query, trace, g_new0 (guint8, trace->n_classes + 1),
                           limits_duration || query->cpus || query->pc != KVS_ABSENT };
  for (guint i = 0; i < trace->n_reasons; i++)
    reasons[i] = judge_reason (query, &trace->reasons[i].description);
  for (guint i = 0; i < trace->n_details; i++)
    details[i] = judge_detail (query, &trace->details[i]);
  for (guint i = 0; i < trace->n_classes; i++)
    {
      const KvsClass *class = &trace->classes[i];
      guint8 reason = reasons[class->reason], detail = details[class->detail];

      matcher->classes[i] = (reason & detail & TERM_ACCEPTED) && ((reason | detail) & TERM_FOUND) &&
                            class->state != KVS_STATE_ENTRY &&
                            !(class->state == KVS_STATE_UNPAIRED && limits_duration);
    }
}

void
kvs_matcher_clear (KvsMatcher *matcher)
{
  g_clear_pointer (&matcher->classes, g_free);
}

/* A span that begins as an exit ends is not part of it, unless the clock is too coarse to tell. */
static gboolean
overlap (const KvsTrack *exits, guint32 exit, const KvsTrack *spans, guint32 span)
{
  gint64 exit_start = exits->starts[exit], exit_end = kvs_track_end (exits, exit);
  gint64 start = spans->starts[span], end = kvs_track_end (spans, span);

  return (start < exit_end && end > exit_start) || (start >= exit_start && end <= exit_end);
}

gboolean
kvs_lane_find_holder (const KvsTrace *trace, const KvsLane *lane, guint report, guint32 index,
                      guint32 *exit_index)
{
  const KvsTrack *exits = &lane->tracks[KVS_REPORT_VMEXIT], *spans = &lane->tracks[report];

  *exit_index = index;
  if (report == KVS_REPORT_VMEXIT)
    return TRUE;
  for (guint32 i = kvs_track_search_end (exits, spans->starts[index]);
       i < exits->length && exits->starts[i] <= kvs_track_end (spans, index); i++)
    if (trace->classes[exits->classes[i]].state != KVS_STATE_ENTRY &&
        overlap (exits, i, spans, index))
      {
        *exit_index = i;
        return TRUE;
      }
  return FALSE;
}

guint64
kvs_lane_get_pc (const KvsTrace *trace, const KvsLane *lane, guint report, guint32 index)
{
  return kvs_lane_find_holder (trace, lane, report, index, &index)
             ? lane->tracks[KVS_REPORT_VMEXIT].pcs[index]
             : KVS_ABSENT;
}

gboolean
kvs_matcher_accepts_values (const KvsMatcher *matcher, const KvsLane *lane, guint32 index)
{
  const KvsQuery *query = matcher->query;
  const KvsTrack *track = &lane->tracks[query->report];
  guint64 duration = kvs_track_duration (track, index);

  return duration >= query->min_duration && duration <= query->max_duration &&
         (!query->cpus || kvs_query_list_allows (query->cpus, kvs_track_cpu (track, index))) &&
         (query->pc == KVS_ABSENT ||
          query->pc == kvs_lane_get_pc (matcher->trace, lane, query->report, index));
}

gboolean
kvs_matcher_accepts_exit (const KvsMatcher *matcher, const KvsLane *lane, guint32 index)
{
  const KvsTrack *exits = &lane->tracks[KVS_REPORT_VMEXIT],
                 *spans = &lane->tracks[matcher->query->report];

  if (spans == exits)
    return kvs_matcher_accepts_span (matcher, lane, exits, index);
  if (matcher->trace->classes[exits->classes[index]].state == KVS_STATE_ENTRY)
    return FALSE;
  for (guint32 i = kvs_track_search_end (spans, exits->starts[index]);
       i < spans->length && spans->starts[i] <= kvs_track_end (exits, index); i++)
    if (overlap (exits, index, spans, i) && kvs_matcher_accepts_span (matcher, lane, spans, i))
      return TRUE;
  return FALSE;
}

gboolean
kvs_matcher_may_accept_block (const KvsMatcher *matcher, const KvsTrack *exits, guint32 index,
                              guint64 duration)
{
  const KvsBlock *block = index / KVS_BLOCK_SPANS < exits->length / KVS_BLOCK_SPANS
                              ? &exits->blocks[index / KVS_BLOCK_SPANS]
                              : NULL;
  gboolean is_about_exits = matcher->query->report == KVS_REPORT_VMEXIT;

  if (!block || block->n_totals == 0)
    return TRUE;
  if (is_about_exits)
    duration = MAX (duration, matcher->query->min_duration);
  for (const KvsTotals *totals = exits->totals + block->first_totals,
                       *end = totals + block->n_totals;
       totals < end; totals++)
    if (totals->max >= duration && (!is_about_exits || matcher->classes[totals->class_id]))
      return TRUE;
  return FALSE;
}

KvsIndexRange
kvs_query_get_range (const KvsQuery *query, guint lane, const KvsTrack *track)
{
  if (query->from >= query->to || !kvs_query_has_lane (query, lane))
    return (KvsIndexRange){ 0, 0 };
  return (KvsIndexRange){ kvs_track_search (track, query->from),
                          kvs_track_search (track, query->to) };
}
