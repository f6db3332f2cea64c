/* Builds a scatter. scatter-cells.c and scatter-find.c read from it. */

#include "base/memory.h"
#include "base/parallel.h"
#include "query/bins.h"
#include "query/matcher.h"
#include "query/scatter-private.h"

#include <glib/gi18n.h>

/* The outliers are at most this many spans, or one in so many, whichever is more. */
#define FEW_OUTLIERS 200
#define SPANS_PER_OUTLIER 1000

G_STATIC_ASSERT (KVS_SHADE_NONE < KVS_KEY_SHADES);

typedef struct
{
  KvsScatter *scatter;
  KvsJob *job;
  KvsMatcher matcher;
  guint8 *shades; /* by class */
  guint *owners;  /* by chunk */
  /* How many spans have each key. Every worker counts for itself. */
  guint64 *totals[KVS_MAX_WORKERS];
} Build;

KvsShade
kvs_class_get_point_shade (const KvsClass *class, const KvsTrace *trace, guint kind)
{
  switch (kind)
    {
    case KVS_KIND_RESUME:
      return KVS_SHADE_RESUME;
    case KVS_KIND_INTERRUPTS:
    case KVS_KIND_HANDLED:
    case KVS_KIND_GUEST_HANDLERS:
      return kvs_category_get_shade (KVS_CATEGORY_GUEST_INTERRUPT);
    case KVS_KIND_HANDLERS:
      return kvs_category_get_shade (KVS_CATEGORY_HOST_INTERRUPT);
    default:
      return kvs_class_get_shade (class, trace);
    }
}

static guint8 *
choose_shades (const KvsQuery *query, KvsScatterType type)
{
  const KvsTrace *trace = query->trace;
  const gboolean no_idle = query->no_idle && !(kvs_trace_get_kind (trace, query->kind)->flags &
                                               KVS_KIND_SURVIVES_NO_IDLE);
  guint8 *shades = g_new (guint8, kvs_trace_count_classes (trace));

  for (guint id = 0; id < kvs_trace_count_classes (trace); id++)
    {
      const KvsClass *class = &kvs_trace_get_classes (trace)[id];
      const gboolean is_left_out =
          (class->is_idle && no_idle) ||
          (class->state == KVS_STATE_UNPAIRED && type == KVS_SCATTER_DURATIONS);

      shades[id] =
          is_left_out ? KVS_SHADE_NONE : kvs_class_get_point_shade (class, trace, query->kind);
    }
  return shades;
}

static void
fill_keys (const Build *build, guint owner, const KvsBlock *spans, guint16 *keys, guint64 *totals)
{
  const gboolean has_owner = kvs_query_has_owner (build->matcher.query, owner);
  const gboolean has_bins = build->scatter->info.type == KVS_SCATTER_DURATIONS;

  for (guint32 i = 0; i < spans->count; i++)
    {
      guint shade = build->shades[spans->classes[i]], bin = 0;

      if (shade != KVS_SHADE_NONE)
        {
          if (!has_owner || !kvs_matcher_accepts_span (&build->matcher, owner, spans, i))
            shade = KVS_SHADE_MUTED;
          if (has_bins)
            bin = kvs_bin_for_duration (kvs_block_get_duration (spans, i), KVS_SCATTER_BIN_BITS);
        }
      keys[i] = (guint16) (bin << KVS_KEY_SHADE_BITS | shade);
      totals[keys[i]]++;
    }
}

static void
add_node (GArray *nodes, const gint64 *starts, guint first, guint end)
{
  KvsScatterNode node = { .first = first, .end = end };

  if (end - first < KVS_MIN_SCATTER_SPANS)
    return;
  node.start = starts[first];
  node.last_start = starts[end - 1];
  node.split = kvs_summary_find_split (starts, first, end);
  g_array_append_val (nodes, node);
}

/* Level by level, so that the nodes of one zoom lie together. */
static GArray *
make_nodes (const KvsBlock *spans)
{
  GArray *nodes = g_array_new (FALSE, FALSE, sizeof (KvsScatterNode));

  add_node (nodes, spans->starts, 0, spans->count);
  for (guint i = 0; i < nodes->len; i++)
    {
      const KvsScatterNode node = g_array_index (nodes, KvsScatterNode, i);

      g_array_index (nodes, KvsScatterNode, i).children = nodes->len;
      add_node (nodes, spans->starts, node.first, node.split);
      add_node (nodes, spans->starts, node.split, node.end);
    }
  return nodes;
}

/* The counts of one node, while they are added up. */
typedef struct
{
  guint16 counts[KVS_N_SCATTER_KEYS];
  KvsScatterEntry entries[KVS_N_SCATTER_KEYS + 1];
  guint n_entries;
} Tally;

static inline void
tally_add (Tally *tally, guint16 key, guint16 count)
{
  tally->entries[tally->n_entries].key = key;
  tally->n_entries += tally->counts[key] == 0;
  tally->counts[key] += count;
}

static void
count_node (KvsScatterChunk *chunk, const KvsBlock *spans, KvsScatterNode *node, GArray *entries,
            Tally *tally)
{
  const guint halves[] = { node->first, node->split, node->end };
  const KvsScatterNode *child = chunk->nodes + node->children;

  tally->n_entries = 0;
  node->slowest = KVS_NO_POSITION;
  for (guint half = 0; half < 2; half++)
    if (halves[half + 1] - halves[half] >= KVS_MIN_SCATTER_SPANS)
      {
        const KvsScatterEntry *sums = &g_array_index (entries, KvsScatterEntry, child->first_entry);

        for (guint i = 0; i < child->n_entries; i++)
          tally_add (tally, sums[i].key, sums[i].count);
        node->slowest = kvs_scatter_choose_slower (chunk, spans, node->slowest, child->slowest);
        child++;
      }
    else
      for (guint i = halves[half]; i < halves[half + 1]; i++)
        {
          tally_add (tally, chunk->keys[i], 1);
          node->slowest = kvs_scatter_choose_slower (chunk, spans, node->slowest, i);
        }

  for (KvsScatterEntry *entry = tally->entries; entry < tally->entries + tally->n_entries; entry++)
    {
      entry->count = tally->counts[entry->key];
      tally->counts[entry->key] = 0;
    }
  node->first_entry = entries->len;
  node->n_entries = tally->n_entries;
  g_array_append_vals (entries, tally->entries, tally->n_entries);
}

static void
build_tree (KvsScatterChunk *chunk, const KvsBlock *spans)
{
  g_autoptr (GArray) nodes = make_nodes (spans);
  g_autoptr (GArray) entries = g_array_new (FALSE, FALSE, sizeof (KvsScatterEntry));
  g_autofree Tally *tally = g_new0 (Tally, 1);

  chunk->nodes = g_memdup2 (nodes->data, nodes->len * sizeof *chunk->nodes);
  for (guint i = nodes->len; i-- > 0;)
    count_node (chunk, spans, &chunk->nodes[i], entries, tally);
  chunk->entries = g_memdup2 (entries->data, entries->len * sizeof *chunk->entries);
}

static gboolean
build_chunk (guint worker, gsize item, gpointer user_data, GError **error)
{
  Build *build = user_data;
  const KvsScatter *scatter = build->scatter;
  const guint owner = build->owners[item];
  g_auto (KvsBlock) spans =
      kvs_track_read_chunk (kvs_trace_get_track (scatter->trace, owner, scatter->info.kind),
                            (guint) item - scatter->first_chunks[owner]);
  KvsScatterChunk *chunk = &scatter->chunks[item];

  if (!build->totals[worker])
    build->totals[worker] = g_new0 (guint64, KVS_N_SCATTER_KEYS);
  chunk->keys = g_try_new (guint16, spans.count);
  if (!chunk->keys)
    return kvs_fail_out_of_memory (error);
  fill_keys (build, owner, &spans, chunk->keys, build->totals[worker]);
  if (spans.count >= KVS_MIN_SCATTER_SPANS)
    build_tree (chunk, &spans);
  kvs_job_advance (build->job, 1);
  return kvs_check_memory (error);
}

static void
find_bins (const Build *build, KvsScatterInfo *info)
{
  guint64 shown[KVS_N_SCATTER_BINS] = { 0 }, n_shown = 0, n_outliers = 0;

  info->first_bin = KVS_N_SCATTER_BINS;
  for (guint worker = 0; worker < KVS_MAX_WORKERS; worker++)
    for (guint key = 0; build->totals[worker] && key < KVS_N_SCATTER_KEYS; key++)
      {
        const guint bin = key / KVS_KEY_SHADES, shade = key % KVS_KEY_SHADES;
        const guint64 count = build->totals[worker][key];

        if (count == 0 || shade == KVS_SHADE_NONE)
          continue;
        info->first_bin = MIN (info->first_bin, bin);
        info->end_bin = MAX (info->end_bin, bin + 1);
        shown[bin] += shade == KVS_SHADE_MUTED ? 0 : count;
        n_shown += shade == KVS_SHADE_MUTED ? 0 : count;
      }
  info->first_bin = MIN (info->first_bin, info->end_bin);
  for (info->outlier_bin = info->end_bin; info->outlier_bin > info->first_bin; info->outlier_bin--)
    {
      n_outliers += shown[info->outlier_bin - 1];
      if (n_outliers > MAX (FEW_OUTLIERS, n_shown / SPANS_PER_OUTLIER))
        break;
    }
}

/* Returns the number of chunks. */
static guint
number_chunks (Build *build)
{
  KvsScatter *scatter = build->scatter;
  const guint n_vcpus = kvs_trace_count_vcpus (scatter->trace);
  guint *first = scatter->first_chunks = g_new0 (guint, n_vcpus + 1);

  for (guint vcpu = 0; vcpu < n_vcpus; vcpu++)
    first[vcpu + 1] =
        first[vcpu] +
        kvs_track_count_chunks (kvs_trace_get_track (scatter->trace, vcpu, scatter->info.kind));
  scatter->chunks = g_new0 (KvsScatterChunk, first[n_vcpus]);
  build->owners = g_new (guint, first[n_vcpus]);
  for (guint vcpu = 0; vcpu < n_vcpus; vcpu++)
    for (guint chunk = first[vcpu]; chunk < first[vcpu + 1]; chunk++)
      build->owners[chunk] = vcpu;
  return first[n_vcpus];
}

KvsScatter *
kvs_scatter_new (const KvsQuery *query, KvsScatterType type, KvsJob *job, GError **error)
{
  g_autoptr (KvsScatter) scatter = g_atomic_rc_box_new0 (KvsScatter);
  Build build = { .scatter = scatter, .job = job, .shades = choose_shades (query, type) };
  guint n_chunks;
  gboolean is_built;

  scatter->trace = kvs_trace_ref (query->trace);
  scatter->info = (KvsScatterInfo){ .type = type, .kind = query->kind };
  n_chunks = number_chunks (&build);
  kvs_matcher_init (&build.matcher, query);
  kvs_job_begin (job, _ ("Preparing the timeline"), n_chunks);
  is_built = kvs_parallel_for (n_chunks, build_chunk, &build, job, error);
  find_bins (&build, &scatter->info);

  for (guint worker = 0; worker < KVS_MAX_WORKERS; worker++)
    g_free (build.totals[worker]);
  g_free (build.owners);
  g_free (build.shades);
  kvs_matcher_clear (&build.matcher);
  return is_built ? g_steal_pointer (&scatter) : NULL;
}

KvsScatter *
kvs_scatter_ref (KvsScatter *scatter)
{
  return g_atomic_rc_box_acquire (scatter);
}

static void
scatter_clear (gpointer data)
{
  KvsScatter *scatter = data;

  for (guint i = 0; i < scatter->first_chunks[kvs_trace_count_vcpus (scatter->trace)]; i++)
    {
      g_free (scatter->chunks[i].keys);
      g_free (scatter->chunks[i].nodes);
      g_free (scatter->chunks[i].entries);
    }
  g_free (scatter->chunks);
  g_free (scatter->first_chunks);
  kvs_trace_unref (scatter->trace);
}

void
kvs_scatter_unref (KvsScatter *scatter)
{
  g_atomic_rc_box_release_full (scatter, scatter_clear);
}

const KvsScatterInfo *
kvs_scatter_get_info (const KvsScatter *scatter)
{
  return &scatter->info;
}
