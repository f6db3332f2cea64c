/* Builds the summaries that pixels.c draws from. */

#include "base/memory.h"
#include "base/parallel.h"
#include "query/matcher.h"
#include "query/shading-private.h"

#include <glib/gi18n.h>

/* A row's nodes in the order in which they are made. Each worker has one. */
typedef struct
{
  const KvsShadedRow *row;
  KvsShadeNode *nodes;
  gsize n_nodes;
  gsize capacity;
} Tree;

typedef struct
{
  KvsShading *shading;
  KvsJob *job;
  KvsMatcher filter;
  KvsMatcher highlight; /* without a query if there is none */
  guint8 *class_looks;
  GHashTable *vcpu_tids;
  Tree trees[KVS_MAX_WORKERS];
} Build;

KvsShade
kvs_reason_get_shade (const KvsTerm *reason)
{
  return reason->description.is_idle ? KVS_SHADE_IDLE
                                     : (KvsShade) MIN (reason->rank, KVS_SHADE_OTHER);
}

static void
shade_lane (const Build *build, guint lane_index, guint8 *looks)
{
  const KvsTrace *trace = build->shading->trace;
  const KvsLane *lane = &trace->lanes[lane_index];
  const KvsTrack *exits = &lane->tracks[KVS_REPORT_VMEXIT];
  const KvsMatcher *filter = &build->filter,
                   *highlight = build->highlight.query ? &build->highlight : NULL;
  gboolean has_lane = kvs_query_has_lane (filter->query, lane_index) &&
                      (!highlight || kvs_query_has_lane (highlight->query, lane_index));
  gboolean is_by_class = !filter->needs_spans && filter->query->report == KVS_REPORT_VMEXIT;
  KvsSpanFlags doubtful = trace->has_gaps ? KVS_SPAN_DOUBTFUL : 0;

  for (guint32 i = 0; i < exits->length; i++)
    {
      guint look = build->class_looks[exits->classes[i]], marks = 0;
      gboolean is_shown = has_lane && (is_by_class ? filter->classes[exits->classes[i]]
                                                   : kvs_matcher_accepts_exit (filter, lane, i));

      if (highlight && is_shown)
        {
          is_shown = kvs_matcher_accepts_exit (highlight, lane, i);
          marks = is_shown ? KVS_MARK_HIGHLIGHTED : 0;
        }
      /* Idle time is quiet already, and muting it would make it louder. */
      if (!is_shown && look != KVS_SHADE_NONE)
        look = look == KVS_SHADE_IDLE ? KVS_SHADE_IDLE : KVS_SHADE_MUTED;
      if (kvs_track_flags (exits, i) & doubtful)
        marks |= KVS_MARK_DOUBTFUL;
      if (i > 0 && kvs_track_cpu (exits, i) != kvs_track_cpu (exits, i - 1))
        marks |= KVS_MARK_MIGRATION;
      looks[i] = look | marks << KVS_LOOK_SHADE_BITS;
    }
}

static void
shade_host_cpu (const Build *build, const KvsTrack *track, guint8 *looks)
{
  for (guint32 i = 0; i < track->length; i++)
    if (track->classes[i] == 0)
      looks[i] = KVS_SHADE_IDLE;
    else
      looks[i] = g_hash_table_contains (build->vcpu_tids, GUINT_TO_POINTER (track->classes[i]))
                     ? KVS_SHADE_GUEST
                     : KVS_SHADE_OTHER;
}

static guint32
find_split (const KvsTrack *track, guint32 first, guint32 end)
{
  guint64 difference = (guint64) track->starts[first] ^ (guint64) track->starts[end - 1];
  gint64 boundary;

  if (difference == 0)
    return first + (end - first) / 2;
  boundary = (gint64) ((guint64) track->starts[end - 1] &
                       G_MAXUINT64 << (63 - __builtin_clzll (difference)));
  for (guint32 count = end - first; count > 1; count -= count / 2)
    first += track->starts[first + count / 2] < boundary ? count / 2 : 0;
  return first + 1;
}

static gboolean
add_nodes (Tree *tree, guint count)
{
  if (tree->n_nodes + count > tree->capacity)
    {
      gsize capacity =
          MAX (tree->capacity * 2, tree->row->track->length / (KVS_MIN_NODE_SPANS / 2));
      KvsShadeNode *nodes = g_try_renew (KvsShadeNode, tree->nodes, capacity);

      if (!nodes)
        return FALSE;
      tree->nodes = nodes;
      tree->capacity = capacity;
    }
  tree->n_nodes += count;
  return TRUE;
}

static guint
count_children (const KvsShadeNode *node)
{
  return (node->split - node->first >= KVS_MIN_NODE_SPANS) +
         (node->end - node->split >= KVS_MIN_NODE_SPANS);
}

static gboolean
build_node (Tree *tree, gsize position, guint32 first, guint32 end)
{
  const KvsShadedRow *row = tree->row;
  KvsShadeNode node = { row->track->starts[first],
                        first,
                        find_split (row->track, first, end),
                        end,
                        tree->n_nodes,
                        kvs_shaded_row_get_stroke (row, end - 1) };
  const guint32 halves[] = { first, node.split, end };
  gsize child = node.children;

  if (!add_nodes (tree, count_children (&node)))
    return FALSE;
  for (guint half = 0; half < 2; half++)
    {
      guint32 index = halves[half];

      if (halves[half + 1] - index >= KVS_MIN_NODE_SPANS)
        {
          if (!build_node (tree, child, index, halves[half + 1]))
            return FALSE;
          kvs_pixel_add (&node.rest, &tree->nodes[child++].rest);
          index = halves[half + 1] - 1;
        }
      for (; index < MIN (halves[half + 1], end - 1); index++)
        {
          KvsStroke stroke = kvs_shaded_row_get_stroke (row, index);

          kvs_pixel_add_stroke (&node.rest, &stroke);
        }
    }
  tree->nodes[position] = node;
  return TRUE;
}

/* Stores the nodes level by level, so that those of one zoom lie together. */
static gboolean
build_tree (Tree *tree, KvsShadedRow *row, KvsArena *arena)
{
  tree->row = row;
  tree->n_nodes = 0;
  if (!add_nodes (tree, 1) || !build_node (tree, 0, 0, row->track->length))
    return FALSE;
  row->nodes = kvs_arena_take (arena, tree->n_nodes * sizeof *row->nodes);
  if (!row->nodes)
    return FALSE;
  row->nodes[0] = tree->nodes[0];
  for (KvsShadeNode *node = row->nodes, *end = node + 1; node < end; node++)
    {
      const KvsShadeNode *children = tree->nodes + node->children;

      node->children = end - row->nodes;
      for (guint i = 0, count = count_children (node); i < count; i++)
        *end++ = children[i];
    }
  return TRUE;
}

static gboolean
build_row (guint worker, gsize index, gpointer user_data, GError **error)
{
  Build *build = user_data;
  KvsShadedRow *row = &build->shading->rows[index];

  row->looks = kvs_arena_take (build->shading->arena, row->track->length);
  if (!row->looks)
    return kvs_fail_out_of_memory (error);
  if (index < build->shading->trace->n_lanes)
    shade_lane (build, index, row->looks);
  else
    shade_host_cpu (build, row->track, row->looks);
  if (row->track->length >= KVS_MIN_NODE_SPANS &&
      !build_tree (&build->trees[worker], row, build->shading->arena))
    return kvs_fail_out_of_memory (error);
  kvs_job_advance (build->job, row->track->length);
  return kvs_check_memory (error);
}

static KvsQuery *
include_idle (const KvsQuery *query)
{
  KvsQuery *copy = query ? kvs_query_copy (query) : NULL;

  if (copy)
    copy->no_idle = FALSE;
  return copy;
}

KvsShading *
kvs_shading_new (const KvsQuery *filter, const KvsQuery *highlight, KvsJob *job, GError **error)
{
  KvsTrace *trace = filter->trace;
  g_autoptr (KvsQuery) whole_filter = include_idle (filter);
  g_autoptr (KvsQuery) whole_highlight = include_idle (highlight);
  g_autoptr (KvsShading) shading = g_atomic_rc_box_new0 (KvsShading);
  g_autoptr (GHashTable) vcpu_tids = g_hash_table_new (NULL, NULL);
  g_autofree guint8 *class_looks = g_new (guint8, trace->n_classes + 1);
  Build build = { shading, job, .class_looks = class_looks, .vcpu_tids = vcpu_tids };
  guint64 n_spans = 0;
  gboolean is_built;

  shading->trace = kvs_trace_ref (trace);
  shading->arena = kvs_arena_new ();
  shading->n_rows = trace->n_lanes + trace->n_cpus;
  shading->rows = g_new0 (KvsShadedRow, shading->n_rows);
  for (guint i = 0; i < shading->n_rows; i++)
    {
      shading->rows[i].track = i < trace->n_lanes ? &trace->lanes[i].tracks[KVS_REPORT_VMEXIT]
                                                  : &trace->cpus[i - trace->n_lanes].track;
      n_spans += shading->rows[i].track->length;
      if (i < trace->n_lanes)
        g_hash_table_add (vcpu_tids, GINT_TO_POINTER (trace->lanes[i].tid));
    }
  for (guint i = 0; i < trace->n_classes; i++)
    {
      const KvsClass *class = &trace->classes[i];

      class_looks[i] = class->state == KVS_STATE_ENTRY
                           ? KVS_SHADE_NONE
                           : kvs_reason_get_shade (&trace->reasons[class->reason]);
      if (class->state == KVS_STATE_UNPAIRED)
        class_looks[i] |= KVS_MARK_UNPAIRED << KVS_LOOK_SHADE_BITS;
    }

  kvs_matcher_init (&build.filter, whole_filter);
  if (whole_highlight)
    kvs_matcher_init (&build.highlight, whole_highlight);
  kvs_job_begin (job, _ ("Preparing the timeline"), n_spans);
  is_built = kvs_parallel_for (shading->n_rows, build_row, &build, job, error);
  for (guint i = 0; i < KVS_MAX_WORKERS; i++)
    g_free (build.trees[i].nodes);
  kvs_matcher_clear (&build.filter);
  kvs_matcher_clear (&build.highlight);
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

  kvs_arena_free (shading->arena);
  g_free (shading->rows);
  kvs_trace_unref (shading->trace);
}

void
kvs_shading_unref (KvsShading *shading)
{
  g_atomic_rc_box_release_full (shading, shading_clear);
}
