#include "query/matcher.h"

#include "query/guests.h"

#include <string.h>

/* What a query makes of one term, in each of the places where a class may have it. */
enum
{
  TERM_PASSES_AS_REASON = 1 << 0,
  TERM_PASSES_AS_DETAIL = 1 << 1,
  TERM_PASSES_AS_ENDING = 1 << 2,
  TERM_PASSES_AS_DEVICE = 1 << 3,
  TERM_IS_FOUND = 1 << 4,
};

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
is_named (const KvsDescription *term, const char *wanted)
{
  return !wanted || equals (term->name, wanted) || equals (term->alias, wanted) ||
         equals (term->label, wanted);
}

static gboolean
is_detail_named (const KvsQuery *query, const KvsTerm *detail)
{
  const char *name = detail->description.name;
  const gsize length = strlen (query->detail);

  return equals (name, query->detail) ||
         equals (kvs_names_get_label (query->names, detail), query->detail) ||
         (length > 0 && g_ascii_strncasecmp (name, query->detail, length) == 0 &&
          name[length] == ':');
}

static gboolean
passes_as_device (const KvsQuery *query, const KvsTerm *detail)
{
  const guint32 served = query->key.device;

  if (query->device && !equals (kvs_names_get_device (query->names, detail), query->device))
    return FALSE;
  return !kvs_group_key_has (&query->key, KVS_BY_DEVICE) ||
         (served != KVS_NO_SUCH_TERM &&
          g_str_equal (
              kvs_names_get_device (query->names, detail),
              kvs_names_get_device (query->names, kvs_trace_get_term (query->trace, served))));
}

static gboolean
passes_as_ending (const KvsQuery *query, const KvsTerm *term)
{
  const gboolean is_ending = term->key.kind == KVS_KEY_ENDING;

  if (equals (query->ending, "any"))
    return is_ending;
  if (equals (query->ending, "fatal"))
    return is_ending && kvs_ending_is_fatal (kvs_ending_from_value (term->key.value));
  return is_named (&term->description, query->ending);
}

static gboolean
is_found (const KvsQuery *query, const KvsTerm *term)
{
  const char *search = query->search;

  return !search || contains (term->description.name, search) ||
         contains (term->description.alias, search) ||
         contains (kvs_names_get_label (query->names, term), search) ||
         contains (kvs_names_get_device (query->names, term), search);
}

static guint8
judge_term (const KvsQuery *query, const KvsTerm *term)
{
  return (is_named (&term->description, query->reason) ? TERM_PASSES_AS_REASON : 0) |
         (!query->detail || is_detail_named (query, term) ? TERM_PASSES_AS_DETAIL : 0) |
         (passes_as_device (query, term) ? TERM_PASSES_AS_DEVICE : 0) |
         (passes_as_ending (query, term) ? TERM_PASSES_AS_ENDING : 0) |
         (is_found (query, term) ? TERM_IS_FOUND : 0);
}

/* The search must begin with "L1" or "L2", or else "1" or "ed" would find nearly everything. */
static gboolean
is_level_found (const KvsClass *class, const KvsQuery *query)
{
  return query->search && kvs_trace_get_info (query->trace)->has_nested_exits &&
         g_ascii_strncasecmp (kvs_level_get_name (class->level), query->search,
                              MAX (strlen (query->search), strlen ("L1"))) == 0;
}

static gboolean
has_terms (const KvsClass *class, const KvsQuery *query, const guint8 *verdicts)
{
  /* An interrupt's number is its name, as an exit's reason is. */
  return (verdicts[class->sender ? class->detail : class->reason] & TERM_PASSES_AS_REASON) &&
         (verdicts[kvs_class_get_device_term (class)] & TERM_PASSES_AS_DEVICE) &&
         (verdicts[class->detail] & TERM_PASSES_AS_DETAIL) &&
         (verdicts[class->ending] & TERM_PASSES_AS_ENDING) &&
         (((verdicts[class->reason] | verdicts[class->detail] | verdicts[class->ending] |
            verdicts[class->handler] | verdicts[class->sender] | verdicts[class->route]) &
           TERM_IS_FOUND) ||
          is_level_found (class, query));
}

static gboolean
has_key (const KvsClass *class, const KvsQuery *query)
{
  const KvsGroupKey *key = &query->key;

  return (!kvs_group_key_has (key, KVS_BY_REASON) || class->reason == key->reason) &&
         (!kvs_group_key_has (key, KVS_BY_DETAIL) || class->detail == key->detail) &&
         (!kvs_group_key_has (key, KVS_BY_ENDING) || class->ending == key->ending) &&
         (!kvs_group_key_has (key, KVS_BY_HANDLER) || class->handler == key->handler) &&
         (!kvs_group_key_has (key, KVS_BY_SENDER) || class->sender == key->sender) &&
         (!kvs_group_key_has (key, KVS_BY_LEVEL) ||
          kvs_class_get_level (class, query->trace) == key->level);
}

/* NULL where the query does not choose among the guests' tasks. */
static guint8 *
judge_guest_tasks (const KvsQuery *query)
{
  const gboolean has_key = kvs_group_key_has (&query->key, KVS_BY_GUEST_TASK);
  const guint n_terms = kvs_trace_count_terms (query->trace);
  guint64 tid = G_MAXUINT64;
  guint8 *accepts;

  if (!query->guest_task && !has_key)
    return NULL;
  if (query->guest_task)
    g_ascii_string_to_unsigned (query->guest_task, 10, 0, G_MAXINT32, &tid, NULL);
  accepts = g_new (guint8, n_terms);
  for (guint32 id = 0; id < n_terms; id++)
    {
      const KvsTerm *task = kvs_trace_get_term (query->trace, id);

      accepts[id] = (!has_key || id == query->key.guest_task) &&
                    (!query->guest_task || equals (task->description.name, query->guest_task) ||
                     (id != 0 && (guint64) kvs_guest_task_get_tid (task) == tid));
    }
  return accepts;
}

static gboolean
needs_pc (const KvsQuery *query)
{
  return query->pc != KVS_ABSENT || (query->key.by & KVS_KEYS_OF_PC);
}

void
kvs_matcher_init (KvsMatcher *matcher, const KvsQuery *query)
{
  const KvsTrace *trace = query->trace;
  const guint n_classes = kvs_trace_count_classes (trace), n_terms = kvs_trace_count_terms (trace);
  const gboolean limits_duration =
      query->min_duration > 0 || query->max_duration < KVS_MAX_DURATION;
  const gboolean no_idle = query->no_idle && !(kvs_trace_get_kind (trace, query->kind)->flags &
                                               KVS_KIND_SURVIVES_NO_IDLE);
  g_autofree guint8 *verdicts = g_new (guint8, n_terms);

  *matcher = (KvsMatcher){
    .query = query,
    .trace = trace,
    .classes = kvs_trace_get_classes (trace),
    .kind = query->kind,
    .accepts = g_new0 (guint8, n_classes + 1),
    .accepts_tasks = judge_guest_tasks (query),
  };
  matcher->needs_spans = limits_duration || query->cpus || needs_pc (query) ||
                         kvs_group_key_has (&query->key, KVS_BY_CPU) || matcher->accepts_tasks;
  for (guint32 id = 0; id < n_terms; id++)
    verdicts[id] = judge_term (query, kvs_trace_get_term (trace, id));
  for (guint32 id = 0; id < n_classes; id++)
    {
      const KvsClass *class = &matcher->classes[id];

      matcher->accepts[id] = has_terms (class, query, verdicts) && has_key (class, query) &&
                             class->state != KVS_STATE_ENTRY &&
                             !(class->state == KVS_STATE_UNPAIRED && limits_duration) &&
                             !(class->is_idle && no_idle) &&
                             !(class->is_doubtful && query->no_doubtful) &&
                             (!query->levels || (query->levels >> class->level & 1));
    }
}

void
kvs_matcher_clear (KvsMatcher *matcher)
{
  g_clear_pointer (&matcher->accepts, g_free);
  g_clear_pointer (&matcher->accepts_tasks, g_free);
}

/* A span that begins as an exit ends is not part of it, unless the clock is too coarse to tell. */
static gboolean
holds (const KvsSpan *exit, const KvsSpan *span)
{
  return (span->start < exit->end && span->end > exit->start) ||
         (span->start >= exit->start && span->end <= exit->end);
}

gboolean
kvs_trace_find_holder (const KvsTrace *trace, KvsSpanRef ref, KvsSpanRef *found)
{
  const KvsTrack *exits = kvs_trace_get_track (trace, ref.owner, KVS_KIND_EXITS);
  KvsSpan span;

  if (ref.kind == KVS_KIND_EXITS)
    {
      *found = ref;
      return TRUE;
    }
  /* The guest's own spans lie around exits, and not in them. */
  if (ref.kind == KVS_KIND_GUEST_TASKS || ref.kind == KVS_KIND_GUEST_HANDLERS)
    return FALSE;
  span = kvs_trace_get_span (trace, ref);
  for (guint32 i = kvs_track_search_end (exits, span.start); i < kvs_track_get_length (exits); i++)
    {
      const KvsSpan exit = kvs_track_get_span (exits, i);

      if (exit.start > span.end)
        break;
      if (kvs_trace_get_classes (trace)[exit.class_id].state != KVS_STATE_ENTRY &&
          holds (&exit, &span))
        {
          *found = (KvsSpanRef){ .owner = ref.owner, .kind = KVS_KIND_EXITS, .index = i };
          return TRUE;
        }
    }
  return FALSE;
}

guint64
kvs_trace_get_pc (const KvsTrace *trace, KvsSpanRef span)
{
  if (!(kvs_trace_get_kind (trace, span.kind)->flags & KVS_KIND_HAS_PCS) &&
      !kvs_trace_find_holder (trace, span, &span))
    return KVS_ABSENT;
  return kvs_trace_get_span (trace, span).pc;
}

gboolean
kvs_matcher_accepts_values (const KvsMatcher *matcher, guint owner, const KvsBlock *block,
                            guint32 position)
{
  const KvsQuery *query = matcher->query;
  const KvsGroupKey *key = &query->key;
  const guint64 duration = kvs_block_get_duration (block, position);
  const gint32 cpu = kvs_block_get_cpu (block, position);
  guint64 pc;

  if (duration < query->min_duration || duration > query->max_duration ||
      (query->cpus && !kvs_query_list_allows (query->cpus, cpu)) ||
      (kvs_group_key_has (key, KVS_BY_CPU) && cpu != key->cpu))
    return FALSE;
  if (matcher->accepts_tasks && !matcher->accepts_tasks[kvs_trace_get_guest_task (
                                    matcher->trace, owner, block->starts[position])])
    return FALSE;
  if (!needs_pc (query))
    return TRUE;
  pc = block->pcs
           ? block->pcs[position]
           : kvs_trace_get_pc (matcher->trace, (KvsSpanRef){ .owner = owner,
                                                             .kind = matcher->kind,
                                                             .index = block->first + position });
  return (query->pc == KVS_ABSENT || pc == query->pc) &&
         (!kvs_group_key_has (key, KVS_BY_PC) || pc == key->pc) &&
         (!kvs_group_key_has (key, KVS_BY_FUNCTION) ||
          kvs_names_get_function (query->names, kvs_trace_get_owner (matcher->trace, owner)->guest,
                                  pc) == key->function) &&
         (!kvs_group_key_has (key, KVS_BY_MODE) ||
          kvs_query_get_mode (query, owner, block->starts[position], pc) == key->mode);
}

gboolean
kvs_matcher_accepts_holder (const KvsMatcher *matcher, guint owner, const KvsSpan *exit)
{
  const KvsTrack *track = kvs_trace_get_track (matcher->trace, owner, matcher->query->kind);
  KvsIndexRange range;

  if (matcher->classes[exit->class_id].state == KVS_STATE_ENTRY)
    return FALSE;
  range = (KvsIndexRange){ .first = kvs_track_search_end (track, exit->start),
                           .end = kvs_track_get_length (track) };
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        const KvsSpan span = kvs_block_get_span (&block, i);

        if (span.start > exit->end)
          return FALSE;
        if (holds (exit, &span) && kvs_matcher_accepts_span (matcher, owner, &block, i))
          return TRUE;
      }
  return FALSE;
}
