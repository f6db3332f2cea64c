#include "query/groups.h"

#include "base/error.h"
#include "base/limits.h"
#include "query/guests.h"

#include <glib/gi18n.h>

#define SPANS_PER_CHECK (256 * KVS_BLOCK_SPANS)

/* Keys are compared as bytes. */
G_STATIC_ASSERT (sizeof (KvsGroupKey) == 14 * sizeof (guint32) + sizeof (guint64));

static guint
hash_key (gconstpointer key)
{
  guint64 words[sizeof (KvsGroupKey) / sizeof (guint64)], hash = 0;

  memcpy (words, key, sizeof words);
  for (guint i = 0; i < G_N_ELEMENTS (words); i++)
    hash = ((hash << 32 | hash >> 32) ^ words[i]) * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15);
  return hash >> 32;
}

static gboolean
keys_equal (gconstpointer a, gconstpointer b)
{
  return memcmp (a, b, sizeof (KvsGroupKey)) == 0;
}

static gboolean
is_by (const KvsGroups *groups, KvsBy by)
{
  return (groups->by >> by) & 1;
}

void
kvs_groups_init (KvsGroups *groups, const KvsQuery *query, const KvsGrouping *grouping)
{
  *groups = (KvsGroups){
    .groups = g_ptr_array_new_with_free_func (g_free),
    .by_key = g_hash_table_new (hash_key, keys_equal),
    .devices = g_hash_table_new (g_str_hash, g_str_equal),
    .by_class = g_new0 (KvsGroup *, kvs_trace_count_classes (query->trace) + 1),
    .cached_classes = g_array_new (FALSE, FALSE, sizeof (guint32)),
  };
  for (guint i = 0; i < grouping->n_keys; i++)
    groups->by |= 1U << grouping->keys[i];
  groups->is_by_span = (groups->by & KVS_KEYS_OF_PC) || is_by (groups, KVS_BY_CPU) ||
                       is_by (groups, KVS_BY_GUEST_TASK);
  kvs_matcher_init (&groups->matcher, query);
}

void
kvs_groups_clear (KvsGroups *groups)
{
  if (!groups->groups)
    return;
  kvs_matcher_clear (&groups->matcher);
  g_hash_table_unref (groups->by_key);
  g_hash_table_unref (groups->devices);
  g_ptr_array_unref (groups->groups);
  g_array_unref (groups->cached_classes);
  g_free (groups->by_class);
}

KvsIndexRange
kvs_groups_enter_owner (KvsGroups *groups, guint owner)
{
  const KvsQuery *query = groups->matcher.query;

  if (kvs_groups_go_by_owner (groups))
    {
      for (guint i = 0; i < groups->cached_classes->len; i++)
        groups->by_class[g_array_index (groups->cached_classes, guint32, i)] = NULL;
      g_array_set_size (groups->cached_classes, 0);
    }
  groups->owner = owner;
  return kvs_query_find_spans (query, owner, query->kind);
}

static guint32
find_device (KvsGroups *groups, guint32 detail)
{
  const KvsQuery *query = groups->matcher.query;
  const char *device =
      kvs_names_get_device (query->names, kvs_trace_get_term (query->trace, detail));
  gpointer first;

  if (!g_hash_table_lookup_extended (groups->devices, device, NULL, &first))
    g_hash_table_insert (groups->devices, (gpointer) device, first = GUINT_TO_POINTER (detail));
  return GPOINTER_TO_UINT (first);
}

static guint64
get_pc (const KvsGroups *groups, const KvsBlock *block, guint32 position)
{
  return block->pcs ? block->pcs[position]
                    : kvs_trace_get_pc (groups->matcher.trace,
                                        (KvsSpanRef){ .owner = groups->owner,
                                                      .kind = groups->matcher.kind,
                                                      .index = block->first + position });
}

KvsGroup *
kvs_groups_look_up (KvsGroups *groups, guint32 class_id, const KvsBlock *block, guint32 position)
{
  const KvsTrace *trace = groups->matcher.trace;
  const KvsClass *class = &groups->matcher.classes[class_id];
  const KvsQuery *query = groups->matcher.query;
  const guint owner = groups->owner;
  const gint64 start = groups->is_by_span ? block->starts[position] : 0;
  const guint64 pc = groups->by & KVS_KEYS_OF_PC ? get_pc (groups, block, position) : 0;
  const KvsGroupKey key = {
    .by = groups->by,
    .reason = is_by (groups, KVS_BY_REASON) ? class->reason : 0,
    .detail = is_by (groups, KVS_BY_DETAIL) ? class->detail : 0,
    .device =
        is_by (groups, KVS_BY_DEVICE) ? find_device (groups, kvs_class_get_device_term (class)) : 0,
    .ending = is_by (groups, KVS_BY_ENDING) ? class->ending : 0,
    .handler = is_by (groups, KVS_BY_HANDLER) ? class->handler : 0,
    .sender = is_by (groups, KVS_BY_SENDER) ? class->sender : 0,
    .guest_task =
        is_by (groups, KVS_BY_GUEST_TASK) ? kvs_trace_get_guest_task (trace, owner, start) : 0,
    .function =
        is_by (groups, KVS_BY_FUNCTION)
            ? kvs_names_get_function (query->names, kvs_trace_get_owner (trace, owner)->guest, pc)
            : 0,
    .mode = is_by (groups, KVS_BY_MODE) ? kvs_query_get_mode (query, owner, start, pc) : 0,
    .pc = is_by (groups, KVS_BY_PC) ? pc : 0,
    .owner = is_by (groups, KVS_BY_VCPU) ? (gint32) owner : 0,
    .pid = is_by (groups, KVS_BY_VM) ? kvs_trace_get_owner (trace, owner)->pid : 0,
    .cpu = is_by (groups, KVS_BY_CPU) ? kvs_block_get_cpu (block, position) : 0,
    .level = is_by (groups, KVS_BY_LEVEL) ? kvs_class_get_level (class, trace) : 0,
  };
  KvsGroup *group = g_hash_table_lookup (groups->by_key, &key);

  if (!group)
    {
      group = g_new (KvsGroup, 1);
      *group = (KvsGroup){ .key = key, .longest_class = class_id, .number = groups->groups->len };
      g_ptr_array_add (groups->groups, group);
      g_hash_table_add (groups->by_key, group);
    }
  if (class->route)
    group->route = !group->route || group->route == class->route ? class->route : KVS_NO_SUCH_TERM;
  if (!groups->is_by_span)
    {
      groups->by_class[class_id] = group;
      g_array_append_val (groups->cached_classes, class_id);
    }
  return group;
}

static void
add_range (KvsGroups *groups, KvsIndexRange range)
{
  const KvsMatcher *matcher = &groups->matcher;
  const guint owner = groups->owner, kind = matcher->query->kind;
  g_auto (KvsTotalsIter) iter =
      kvs_track_iterate (kvs_trace_get_track (matcher->trace, owner, kind), range,
                         matcher->needs_spans || groups->is_by_span);

  for (KvsTotals totals; kvs_totals_iter_next (&iter, &totals);)
    {
      const guint32 position = totals.longest - iter.block.first;
      KvsGroup *group;

      if (!matcher->accepts[totals.class_id] ||
          (matcher->needs_spans &&
           !kvs_matcher_accepts_values (matcher, owner, &iter.block, position)))
        continue;
      group = kvs_groups_find (groups, totals.class_id, &iter.block, position);
      /* Only a timed span has a duration, which spares a look at one of very many classes. */
      if (G_UNLIKELY (totals.max == 0 &&
                      matcher->classes[totals.class_id].state == KVS_STATE_UNPAIRED))
        {
          group->n_unpaired += totals.count;
          continue;
        }
      if (G_UNLIKELY (totals.max > group->max || group->count == 0))
        {
          group->max = totals.max;
          group->longest = (KvsSpanRef){ .owner = owner, .kind = kind, .index = totals.longest };
          group->longest_class = totals.class_id;
        }
      group->min = group->count ? MIN (group->min, totals.min) : totals.min;
      group->count += totals.count;
      group->total += totals.total;
      group->squares += totals.squares;
    }
}

/* A merged interrupt has no duration, so no limit on that lets it pass. */
static void
add_merged_interrupts (KvsGroups *groups)
{
  const KvsMatcher *matcher = &groups->matcher;
  const KvsQuery *query = matcher->query;
  const KvsTrack *track = kvs_trace_get_track (query->trace, groups->owner, KVS_KIND_MERGED);
  KvsIndexRange range = kvs_query_find_spans (query, groups->owner, KVS_KIND_MERGED);

  if (query->kind != KVS_KIND_INTERRUPTS || query->min_duration > 0 ||
      query->max_duration < KVS_MAX_DURATION)
    return;
  groups->matcher.kind = KVS_KIND_MERGED;
  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      if (kvs_matcher_accepts_span (matcher, groups->owner, &block, i))
        kvs_groups_find (groups, block.classes[i], &block, i)->n_merged++;
  groups->matcher.kind = query->kind;
}

gboolean
kvs_groups_add_up (KvsGroups *groups, KvsJob *job, GError **error)
{
  for (guint owner = 0; owner < kvs_trace_count_owners (groups->matcher.trace); owner++)
    {
      const KvsIndexRange range = kvs_groups_enter_owner (groups, owner);

      add_merged_interrupts (groups);
      for (KvsIndexRange piece = { .end = range.first }; piece.end < range.end;)
        {
          piece.first = piece.end;
          piece.end =
              MIN (range.end, (piece.first / SPANS_PER_CHECK + (guint64) 1) * SPANS_PER_CHECK);
          add_range (groups, piece);
          if (groups->groups->len > KVS_MAX_KEYS)
            return kvs_fail (error, KVS_ERROR_LIMIT,
                             _ ("The table would have more rows than the limit of %d. Choose a "
                                "shorter range or fewer keys."),
                             KVS_MAX_KEYS);
          if (!kvs_job_check (job, error))
            return FALSE;
        }
    }
  return TRUE;
}
