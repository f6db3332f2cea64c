/* Decides how each span looks. pixels.c draws from that. */

#include "base/memory.h"
#include "base/parallel.h"
#include "query/matcher.h"
#include "query/shading-private.h"

#include <glib/gi18n.h>

/* The style of each class in one sort of lane. */
typedef struct
{
  gboolean is_uniform; /* All the classes of each family have the same one. */
  guint8 styles[];
} StyleTable;

/* One of the two queries. */
typedef struct
{
  KvsQuery *query; /* It is NULL without a highlight. */
  KvsMatcher matcher;
} Condition;

/* What a condition means for a lane. */
typedef enum
{
  EFFECT_NONE,
  EFFECT_BY_CLASS,
  EFFECT_BY_SPAN,
  EFFECT_MUTES_ALL,
  N_EFFECTS,
} Effect;

typedef struct
{
  KvsTrackRef ref;
  KvsShadedLane *lane;
  guint chunk;
  Effect filter;
  Effect highlight;
  gboolean is_uniform;
} Task;

typedef struct
{
  KvsShading *shading;
  KvsJob *job;
  Condition filter;
  Condition highlight;
  StyleTable *tables[N_EFFECTS][N_EFFECTS];
  StyleTable *plain_tables[KVS_N_SHADES];
  GArray *tasks; /* There is one for each chunk. */
} Build;

KvsShade
kvs_reason_get_shade (const KvsTerm *reason)
{
  return reason->description.is_idle ? KVS_SHADE_IDLE
                                     : kvs_category_get_shade (reason->description.category);
}

KvsShade
kvs_class_get_shade (const KvsClass *class, const KvsTrace *trace)
{
  const int hue = kvs_class_get_task_hue (class, trace);
  KvsShade shade;

  G_STATIC_ASSERT (KVS_N_TASK_HUES <= KVS_N_REASON_SHADES);
  if (class->state == KVS_STATE_ENTRY)
    return KVS_SHADE_NONE;
  if (class->is_idle || class->runs_vcpu)
    return class->is_idle ? KVS_SHADE_IDLE : KVS_SHADE_GUEST;
  if (hue >= 0)
    return (KvsShade) (KVS_SHADE_REASON + hue);
  shade = kvs_reason_get_shade (kvs_trace_get_term (trace, class->reason));
  /* A detail can make an exit busy although its reason is idle. */
  return shade == KVS_SHADE_IDLE ? KVS_SHADE_OTHER : shade;
}

static guint8
make_style (const KvsTrace *trace, guint32 class_id, gboolean is_shown, gboolean has_highlight)
{
  const KvsClass *class = &kvs_trace_get_classes (trace)[class_id];
  KvsShade shade = kvs_class_get_shade (class, trace);
  KvsMarks marks =
      (class->is_doubtful ? KVS_MARK_DOUBTFUL : 0) | (class->is_fatal ? KVS_MARK_FATAL : 0);

  if (is_shown)
    marks |= (class->state == KVS_STATE_UNPAIRED ? KVS_MARK_UNPAIRED : 0) |
             (has_highlight ? KVS_MARK_HIGHLIGHTED : 0);
  /* Idle time is quiet already, and muting it would make it louder. */
  else if (shade != KVS_SHADE_NONE && shade != KVS_SHADE_IDLE)
    shade = KVS_SHADE_MUTED;
  return shade | marks << KVS_STYLE_SHADE_BITS;
}

/* A query about a kind without lanes of its own shows in the exits that hold its spans. */
static Effect
get_effect (const Condition *condition, KvsTrackRef lane)
{
  const KvsQuery *query = condition->query;
  guint shown_kind;

  if (!query)
    return EFFECT_NONE;
  shown_kind = kvs_trace_get_kind (query->trace, query->kind)->flags & KVS_KIND_IS_LANE
                   ? query->kind
                   : KVS_KIND_EXITS;
  if (lane.kind != shown_kind)
    return EFFECT_NONE;
  if (!kvs_query_has_owner (query, lane.owner))
    return EFFECT_MUTES_ALL;
  return lane.kind != query->kind || condition->matcher.needs_spans ? EFFECT_BY_SPAN
                                                                    : EFFECT_BY_CLASS;
}

/* Under EFFECT_BY_SPAN, a class passes for now. */
static gboolean
passes_class (const Condition *condition, Effect effect, guint32 class_id)
{
  return effect == EFFECT_BY_CLASS ? condition->matcher.accepts[class_id]
                                   : effect != EFFECT_MUTES_ALL;
}

static const StyleTable *
get_style_table (Build *build, Effect filter, Effect highlight)
{
  const KvsTrace *trace = build->shading->trace;
  const guint32 *families = kvs_trace_get_families (trace);
  const guint n_classes = kvs_trace_count_classes (trace);
  StyleTable *table = build->tables[filter][highlight];

  if (table)
    return table;
  table = build->tables[filter][highlight] = g_malloc (sizeof *table + n_classes);
  g_ptr_array_add (build->shading->style_tables, table);
  table->is_uniform = TRUE;
  for (guint32 id = 0; id < n_classes; id++)
    {
      table->styles[id] = make_style (trace, id,
                                      passes_class (&build->filter, filter, id) &&
                                          passes_class (&build->highlight, highlight, id),
                                      highlight != EFFECT_NONE);
      table->is_uniform &= table->styles[id] == table->styles[families[id]];
    }
  return table;
}

/* Gives every class the same @shade. */
static const StyleTable *
get_plain_table (Build *build, KvsShade shade)
{
  const guint n_classes = kvs_trace_count_classes (build->shading->trace);
  StyleTable *table = build->plain_tables[shade];

  if (table)
    return table;
  table = build->plain_tables[shade] = g_malloc (sizeof *table + n_classes);
  g_ptr_array_add (build->shading->style_tables, table);
  table->is_uniform = TRUE;
  memset (table->styles, shade, n_classes);
  return table;
}

static gboolean
passes_span (const Condition *condition, Effect effect, KvsTrackRef lane, const KvsBlock *chunk,
             guint32 position)
{
  return effect != EFFECT_BY_SPAN ||
         kvs_matcher_accepts (&condition->matcher, lane, chunk, position);
}

static gboolean
rebuild_chunk (const Build *build, const Task *task, const KvsBlock *columns)
{
  const guint8 *shown = task->lane->class_styles;
  const guint8 *muted = build->tables[EFFECT_MUTES_ALL][EFFECT_NONE]->styles;
  KvsShadedChunk *chunk = &task->lane->chunks[task->chunk];

  chunk->span_styles = g_try_malloc (columns->count);
  if (!chunk->span_styles)
    return FALSE;
  for (guint32 i = 0; i < columns->count; i++)
    {
      const guint32 id = columns->classes[i];
      const gboolean passes =
          shown[id] == muted[id] ||
          (passes_span (&build->filter, task->filter, task->ref, columns, i) &&
           passes_span (&build->highlight, task->highlight, task->ref, columns, i));

      chunk->span_styles[i] = passes ? shown[id] : muted[id];
    }
  chunk->summary = chunk->own_summary = kvs_summary_new_for_keys (columns, chunk->span_styles);
  build->shading->n_rebuilt_chunks++;
  return chunk->summary != NULL;
}

static gboolean
shade_chunk (guint worker, gsize item, gpointer user_data, GError **error)
{
  const Build *build = user_data;
  const Task *task = &g_array_index (build->tasks, Task, item);
  g_auto (KvsBlock) columns = kvs_track_read_chunk (task->lane->track, task->chunk);
  const KvsSummary **summary = &task->lane->chunks[task->chunk].summary;

  if (task->filter != EFFECT_BY_SPAN && task->highlight != EFFECT_BY_SPAN)
    {
      *summary = kvs_track_get_summary (task->lane->track, task->chunk,
                                        kvs_trace_get_families (build->shading->trace));
      if (!*summary)
        return kvs_fail_out_of_memory (error);
    }
  if ((!*summary || ((*summary)->is_by_family && !task->is_uniform)) &&
      !rebuild_chunk (build, task, &columns))
    return kvs_fail_out_of_memory (error);
  kvs_job_advance (build->job, 1);
  return kvs_check_memory (error);
}

static void
add_lane (Build *build, KvsTrackRef ref)
{
  const KvsTrace *trace = build->shading->trace;
  const KvsTrack *track = kvs_trace_get_track (trace, ref.owner, ref.kind);
  const KvsKindFlags flags = kvs_trace_get_kind (trace, ref.kind)->flags;
  const guint n_chunks = kvs_track_count_chunks (track);
  const gboolean is_part_of_halt = ref.kind == KVS_KIND_SLEEP || ref.kind == KVS_KIND_RESUME;
  const StyleTable *table;
  Task task = { .ref = ref };

  if (!((flags & KVS_KIND_IS_LANE) || is_part_of_halt) || n_chunks == 0)
    return;
  task.filter = get_effect (&build->filter, ref);
  task.highlight = get_effect (&build->highlight, ref);
  if (task.filter == EFFECT_MUTES_ALL || task.highlight == EFFECT_MUTES_ALL)
    task = (Task){ .ref = ref, .filter = EFFECT_MUTES_ALL };
  table = is_part_of_halt ? get_plain_table (build, ref.kind == KVS_KIND_SLEEP ? KVS_SHADE_SLEEP
                                                                               : KVS_SHADE_RESUME)
                          : get_style_table (build, task.filter, task.highlight);
  task.is_uniform = table->is_uniform;
  task.lane = g_malloc0 (sizeof *task.lane + n_chunks * sizeof (KvsShadedChunk));
  task.lane->track = track;
  task.lane->may_overlap = (flags & KVS_KIND_OVERLAPS) != 0;
  task.lane->class_styles = table->styles;
  g_hash_table_insert (build->shading->lanes, kvs_shading_get_key (build->shading, ref), task.lane);
  for (task.chunk = 0; task.chunk < n_chunks; task.chunk++)
    g_array_append_val (build->tasks, task);
}

static void
lane_free (gpointer data)
{
  KvsShadedLane *lane = data;

  for (guint i = 0; i < kvs_track_count_chunks (lane->track); i++)
    {
      g_free (lane->chunks[i].span_styles);
      g_clear_pointer (&lane->chunks[i].own_summary, kvs_summary_free);
    }
  g_free (lane);
}

static void
condition_init (Condition *condition, const KvsQuery *query)
{
  if (!query)
    return;
  condition->query = kvs_query_copy (query);
  condition->query->no_idle = FALSE;
  kvs_matcher_init (&condition->matcher, condition->query);
}

static void
condition_clear (Condition *condition)
{
  kvs_matcher_clear (&condition->matcher);
  g_clear_pointer (&condition->query, kvs_query_free);
}

KvsShading *
kvs_shading_new (const KvsQuery *filter, const KvsQuery *highlight, KvsJob *job, GError **error)
{
  KvsTrace *trace = filter->trace;
  g_autoptr (KvsShading) shading = g_atomic_rc_box_new0 (KvsShading);
  g_autoptr (GArray) tasks = g_array_new (FALSE, FALSE, sizeof (Task));
  Build build = { .shading = shading, .job = job, .tasks = tasks };
  gboolean is_built;

  shading->trace = kvs_trace_ref (trace);
  shading->style_tables = g_ptr_array_new_with_free_func (g_free);
  shading->lanes = g_hash_table_new_full (NULL, NULL, NULL, lane_free);
  condition_init (&build.filter, filter);
  condition_init (&build.highlight, highlight);
  /* The workers need this table for the spans that fail, and must not make it themselves. */
  get_style_table (&build, EFFECT_MUTES_ALL, EFFECT_NONE);
  for (guint owner = 0; owner < kvs_trace_count_owners (trace); owner++)
    for (guint kind = 0; kind < kvs_trace_count_kinds (trace); kind++)
      add_lane (&build, (KvsTrackRef){ .owner = owner, .kind = kind });

  kvs_job_begin (job, _ ("Preparing the timeline"), tasks->len);
  is_built = kvs_parallel_for (tasks->len, shade_chunk, &build, job, error);
  condition_clear (&build.filter);
  condition_clear (&build.highlight);
  return is_built ? g_steal_pointer (&shading) : NULL;
}

KvsShading *
kvs_shading_ref (KvsShading *shading)
{
  return g_atomic_rc_box_acquire (shading);
}

static void
shading_clear (gpointer data)
{
  KvsShading *shading = data;

  g_hash_table_unref (shading->lanes);
  g_ptr_array_unref (shading->style_tables);
  kvs_trace_unref (shading->trace);
}

void
kvs_shading_unref (KvsShading *shading)
{
  g_atomic_rc_box_release_full (shading, shading_clear);
}

guint
kvs_shading_count_rebuilt_chunks (const KvsShading *shading)
{
  return shading->n_rebuilt_chunks;
}
