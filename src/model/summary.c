#include "model/summary.h"

#include <string.h>

/* A summary by class may have so many keys, and so many entries for each span. */
#define MAX_CLASS_KEYS 1024
#define MAX_ENTRIES_PER_SPAN 0.75

typedef struct
{
  const KvsBlock *chunk;
  /* The chunk numbers its keys from 0, so that sums can be kept in a plain array. */
  guint16 *local_keys;      /* By position. */
  guint32 *keys;            /* By local key. */
  guint32 *entry_of_key;    /* By local key: its latest entry. */
  GArray *nodes;            /* In the order in which they are made. */
  KvsSummaryEntry *entries; /* Their keys are local ones. */
  guint32 n_entries;
  guint32 max_entries;
} Tree;

static void
tree_clear (Tree *tree)
{
  g_free (tree->local_keys);
  g_free (tree->keys);
  g_free (tree->entry_of_key);
  g_free (tree->entries);
  g_clear_pointer (&tree->nodes, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Tree, tree_clear)

static gboolean
tree_init (Tree *tree, const KvsBlock *chunk)
{
  *tree = (Tree){
    .chunk = chunk,
    .local_keys = g_try_new (guint16, chunk->count),
    .keys = g_try_new (guint32, MAX (chunk->count, G_MAXUINT8 + 1)),
    .entry_of_key = g_try_new0 (guint32, MAX (chunk->count, G_MAXUINT8 + 1)),
    .nodes = g_array_new (FALSE, FALSE, sizeof (KvsSummaryNode)),
  };
  return tree->local_keys && tree->keys && tree->entry_of_key;
}

/* Numbers the classes, or else their @families. FALSE if there are more than @max_keys. */
static gboolean
number_keys (Tree *tree, const guint32 *families, guint max_keys)
{
  const guint mask = (4U << g_bit_storage (max_keys - 1) >> 1) - 1;
  g_autofree guint16 *slots = g_new0 (guint16, mask + 1); /* A local key plus 1, or 0. */
  guint n_keys = 0;

  for (guint32 i = 0; i < tree->chunk->count; i++)
    {
      const guint32 key = families ? families[tree->chunk->classes[i]] : tree->chunk->classes[i];
      guint slot = (key * 0x9e3779b1U >> 16) & mask;

      while (slots[slot] && tree->keys[slots[slot] - 1] != key)
        slot = (slot + 1) & mask;
      if (G_UNLIKELY (!slots[slot]))
        {
          if (n_keys == max_keys)
            return FALSE;
          tree->keys[n_keys] = key;
          slots[slot] = ++n_keys;
        }
      tree->local_keys[i] = slots[slot] - 1;
    }
  return TRUE;
}

guint32
kvs_summary_find_split (const gint64 *starts, guint32 first, guint32 end)
{
  const guint64 difference = (guint64) starts[first] ^ (guint64) starts[end - 1];
  gint64 boundary;

  if (difference == 0)
    return first + (end - first) / 2;
  boundary =
      (gint64) ((guint64) starts[end - 1] & G_MAXUINT64 << (63 - __builtin_clzll (difference)));
  /* Times that differ in sign are split at 0. */
  if (starts[first] < 0 && starts[end - 1] >= 0)
    boundary = 0;
  for (guint32 count = end - first; count > 1; count -= count / 2)
    first += starts[first + count / 2] < boundary ? count / 2 : 0;
  return first + 1;
}

static guint
count_children (const KvsSummaryNode *node)
{
  return (node->split - node->first >= KVS_MIN_NODE_SPANS) +
         (node->end - node->split >= KVS_MIN_NODE_SPANS);
}

/* @node is the one whose entries are being added. */
static inline void
add_entry (Tree *tree, const KvsSummaryNode *node, KvsSummaryEntry entry)
{
  const guint32 index = tree->entry_of_key[entry.key];

  if (index >= node->first_entry && index < tree->n_entries &&
      tree->entries[index].key == entry.key)
    {
      tree->entries[index].time += entry.time;
      tree->entries[index].longest = MAX (tree->entries[index].longest, entry.longest);
      return;
    }
  tree->entry_of_key[entry.key] = tree->n_entries;
  tree->entries[tree->n_entries++] = entry;
}

static void
add_spans (Tree *tree, KvsSummaryNode *node, guint32 first, guint32 end)
{
  for (guint32 i = first; i < end; i++)
    {
      const KvsSpan span = kvs_block_get_span (tree->chunk, i);
      const float duration = (float) (span.end - span.start);

      add_entry (
          tree, node,
          (KvsSummaryEntry){ .key = tree->local_keys[i], .time = duration, .longest = duration });
      *(span.flags & KVS_SPAN_THEN_LOST ? &node->lost_time : &node->guest_time) +=
          (float) (span.gap_end - span.end);
      node->has_moved |= (span.flags & KVS_SPAN_MOVED) != 0;
      node->reach = MAX (node->reach, span.gap_end);
    }
}

static void
add_child (Tree *tree, KvsSummaryNode *node, const KvsSummaryNode *child)
{
  for (guint i = 0; i < child->n_entries; i++)
    add_entry (tree, node, tree->entries[child->first_entry + i]);
  node->guest_time += child->guest_time;
  node->lost_time += child->lost_time;
  node->has_moved |= child->has_moved;
  node->reach = MAX (node->reach, child->reach);
}

/* FALSE if the entries outgrow their limit. */
static gboolean
build_node (Tree *tree, guint position, guint32 first, guint32 end)
{
  const KvsSpan last = kvs_block_get_span (tree->chunk, end - 1);
  const guint32 halves[] = { first, kvs_summary_find_split (tree->chunk->starts, first, end), end };
  KvsSummaryNode node = {
    .start = tree->chunk->starts[first],
    .reach = last.start,
    .last_start = last.start,
    .last_end = last.end,
    .last_gap_end = last.gap_end,
    .last_key = tree->keys[tree->local_keys[end - 1]],
    .first = first,
    .split = halves[1],
    .end = end,
    .children = tree->nodes->len,
    .last_flags = last.flags,
  };

  g_array_set_size (tree->nodes, tree->nodes->len + count_children (&node));
  for (guint half = 0, child = node.children; half < 2; half++)
    if (halves[half + 1] - halves[half] >= KVS_MIN_NODE_SPANS &&
        !build_node (tree, child++, halves[half], halves[half + 1]))
      return FALSE;

  node.first_entry = tree->n_entries;
  for (guint half = 0, child = node.children; half < 2; half++)
    {
      guint32 next = halves[half];

      if (halves[half + 1] - next >= KVS_MIN_NODE_SPANS)
        {
          add_child (tree, &node, &g_array_index (tree->nodes, KvsSummaryNode, child++));
          next = halves[half + 1] - 1;
        }
      add_spans (tree, &node, next, MIN (halves[half + 1], end - 1));
    }
  node.n_entries = tree->n_entries - node.first_entry;
  g_array_index (tree->nodes, KvsSummaryNode, position) = node;
  return tree->n_entries <= tree->max_entries;
}

/* Stores the nodes level by level, so that those of one zoom lie together. */
static void
store_tree (const Tree *tree, KvsSummary *summary)
{
  guint32 n_entries = 0;

  summary->nodes[0] = g_array_index (tree->nodes, KvsSummaryNode, 0);
  for (KvsSummaryNode *node = summary->nodes, *end = node + 1; node < end; node++)
    {
      const KvsSummaryEntry *entries = tree->entries + node->first_entry;
      const guint children = node->children;

      node->first_entry = n_entries;
      for (guint i = 0; i < node->n_entries; i++, n_entries++)
        {
          summary->entries[n_entries] = entries[i];
          summary->entries[n_entries].key = tree->keys[entries[i].key];
        }
      node->children = end - summary->nodes;
      for (guint i = 0, count = count_children (node); i < count; i++)
        *end++ = g_array_index (tree->nodes, KvsSummaryNode, children + i);
    }
}

/* FALSE if the tree needs more than @max_entries, or memory runs out. */
static gboolean
build_tree (Tree *tree, guint32 max_entries)
{
  /* The node that passes the limit adds at most one entry for each span. */
  g_free (tree->entries);
  tree->entries = g_try_new (KvsSummaryEntry, max_entries + tree->chunk->count);
  tree->n_entries = 0;
  tree->max_entries = max_entries;
  g_array_set_size (tree->nodes, 1);
  return tree->entries && build_node (tree, 0, 0, tree->chunk->count);
}

/* With few keys the first limit holds. A tree is less than 128 levels deep, so the last always
 * does. */
static gboolean
build_tree_of_any_size (Tree *tree)
{
  for (guint entries_per_span = 2; entries_per_span <= 128; entries_per_span *= 8)
    if (build_tree (tree, entries_per_span * tree->chunk->count))
      return TRUE;
  return FALSE;
}

static KvsSummary *
summary_new (const Tree *tree, gboolean is_by_family)
{
  KvsSummary *summary = g_new (KvsSummary, 1);

  *summary = (KvsSummary){
    .nodes = g_try_new (KvsSummaryNode, tree->nodes->len),
    .entries = g_try_new (KvsSummaryEntry, tree->n_entries),
    .is_by_family = is_by_family,
  };
  if (summary->nodes && summary->entries)
    store_tree (tree, summary);
  else
    g_clear_pointer (&summary, kvs_summary_free);
  return summary;
}

KvsSummary *
kvs_summary_new_for_classes (const KvsBlock *chunk, const guint32 *families)
{
  g_auto (Tree) tree = { 0 };

  if (chunk->count < KVS_MIN_NODE_SPANS)
    return g_new0 (KvsSummary, 1);
  if (!tree_init (&tree, chunk))
    return NULL;
  if (number_keys (&tree, NULL, MAX_CLASS_KEYS) &&
      build_tree (&tree, (guint32) (MAX_ENTRIES_PER_SPAN * chunk->count)))
    return summary_new (&tree, FALSE);
  number_keys (&tree, families, chunk->count);
  return build_tree_of_any_size (&tree) ? summary_new (&tree, TRUE) : NULL;
}

KvsSummary *
kvs_summary_new_for_keys (const KvsBlock *chunk, const guint8 *keys)
{
  g_auto (Tree) tree = { 0 };

  if (chunk->count < KVS_MIN_NODE_SPANS)
    return g_new0 (KvsSummary, 1);
  if (!tree_init (&tree, chunk))
    return NULL;
  for (guint key = 0; key <= G_MAXUINT8; key++)
    tree.keys[key] = key;
  for (guint32 i = 0; i < chunk->count; i++)
    tree.local_keys[i] = keys[i];
  return build_tree_of_any_size (&tree) ? summary_new (&tree, FALSE) : NULL;
}

void
kvs_summary_free (KvsSummary *summary)
{
  g_free (summary->nodes);
  g_free (summary->entries);
  g_free (summary);
}
