/* Exact percentiles without sorting: one pass counts a group's durations into fine bins, which
 * shows the bins that hold the wanted ranks, and a second gathers only those. */

#include "base/compiler.h"
#include "base/memory.h"
#include "query/bins.h"
#include "query/groups.h"

#define SUB_BITS 5
#define N_BINS ((KVS_DURATION_BITS - SUB_BITS + 1) << SUB_BITS)
/* A smaller group is gathered whole. */
#define MIN_BINNED_COUNT (2 * N_BINS)

static const guint permilles[KVS_N_PERCENTILES] = {
  [KVS_P50] = 500, [KVS_P90] = 900, [KVS_P99] = 990, [KVS_P999] = 999
};

typedef struct
{
  guint64 *values;
  gsize length;
  /* In a bin with more spans than durations, @values counts the spans of each from @least on. */
  gboolean is_tally;
  guint64 least;
} Pile;

static gboolean
pile_init (Pile *pile, guint64 count, guint64 least, guint64 n_durations)
{
  *pile = (Pile){ .is_tally = count > n_durations, .least = least };
  pile->values = pile->is_tally ? g_try_new0 (guint64, n_durations) : g_try_new (guint64, count);
  return pile->values != NULL;
}

static inline void
pile_add (Pile *pile, guint64 duration)
{
  if (pile->is_tally)
    pile->values[duration - pile->least]++;
  else
    pile->values[pile->length++] = duration;
}

typedef struct
{
  /* At first each bin holds its count, and later the number of its pile plus 1, or 0. Without bins,
   * all durations go on pile 0, if there is one. */
  guint64 *bins;
  Pile piles[KVS_N_PERCENTILES];
  struct
  {
    guint pile;
    gsize rank;
  } wanted[KVS_N_PERCENTILES];
} Selector;

/* One pass over the spans. */
typedef struct
{
  KvsGroups *groups;
  Selector *selectors;
  guint64 **bins_by_class; /* Those of the class's group, where the class alone decides that. */
  gboolean gathers;
} Pass;

static G_GNUC_NO_INLINE void
visit_span (const Pass *pass, const KvsBlock *block, guint32 position)
{
  KvsGroups *groups = pass->groups;
  const KvsMatcher *matcher = &groups->matcher;
  const guint64 duration = kvs_block_get_duration (block, position);
  const guint32 class_id = block->classes[position];
  /* Only a class that is accepted has a group, and only a timed span has a duration. */
  const gboolean is_known = groups->by_class[class_id] && duration > 0 && !matcher->needs_spans;
  Selector *selector;
  guint64 pile;

  if (!is_known && (!kvs_matcher_accepts_span (matcher, groups->owner, block, position) ||
                    matcher->classes[class_id].state == KVS_STATE_UNPAIRED))
    return;
  selector = &pass->selectors[kvs_groups_find (groups, class_id, block, position)->number];
  pile = selector->piles[0].values != NULL;
  if (selector->bins)
    {
      guint64 *bin = &selector->bins[kvs_bin_for_duration (duration, SUB_BITS)];

      pile = pass->gathers ? *bin : ++*bin;
      if (is_known)
        pass->bins_by_class[class_id] = selector->bins;
    }
  if (pass->gathers && pile)
    pile_add (&selector->piles[pile - 1], duration);
}

/* Most spans are only counted, or lie in a bin that is not wanted. */
KVS_HOT_INLINE void
visit_block (const Pass *pass, const KvsBlock *block, gboolean gathers)
{
  guint64 *const *bins_by_class = pass->bins_by_class;
  const guint8 *accepts = pass->groups->matcher.accepts;
  const KvsBlock own = *block;

  for (gsize i = 0; i < own.count; i++)
    {
      const guint64 duration = kvs_block_get_duration (&own, i);
      const guint bin = kvs_bin_for_duration (duration, SUB_BITS);
      guint64 *bins = bins_by_class[own.classes[i]];

      if (G_UNLIKELY (!bins || duration == 0 || (gathers && bins[bin])))
        {
          if (accepts[own.classes[i]])
            visit_span (pass, block, i);
        }
      else if (!gathers)
        bins[bin]++;
    }
}

static gboolean
visit_spans (KvsGroups *groups, Selector *selectors, gboolean gathers, KvsJob *job, GError **error)
{
  const KvsQuery *query = groups->matcher.query;
  g_autofree guint64 **bins_by_class = g_new0 (guint64 *, kvs_trace_count_classes (query->trace));
  const Pass pass = {
    .groups = groups, .selectors = selectors, .bins_by_class = bins_by_class, .gathers = gathers
  };

  for (guint owner = 0; owner < kvs_trace_count_owners (query->trace); owner++)
    {
      const KvsTrack *track = kvs_trace_get_track (query->trace, owner, query->kind);
      KvsIndexRange range;

      for (guint i = 0; kvs_groups_go_by_owner (groups) && i < groups->cached_classes->len; i++)
        bins_by_class[g_array_index (groups->cached_classes, guint32, i)] = NULL;
      range = kvs_groups_enter_owner (groups, owner);
      for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
        {
          if (!kvs_job_check (job, error))
            return FALSE;
          if (gathers)
            visit_block (&pass, &block, TRUE);
          else
            visit_block (&pass, &block, FALSE);
        }
    }
  return TRUE;
}

static gboolean
plan_piles (Selector *selector, guint64 count)
{
  guint bins[KVS_N_PERCENTILES] = { 0 };
  guint64 before = 0;
  guint bin = 0;

  for (guint i = 0; i < KVS_N_PERCENTILES; i++)
    {
      /* Nearest rank, counted from 0. */
      guint64 rank = (count * permilles[i] + 999) / 1000 - 1, least;

      while (selector->bins && before + selector->bins[bin] <= rank)
        before += selector->bins[bin++];
      bins[i] = bin;
      selector->wanted[i].rank = rank - before;
      selector->wanted[i].pile = i > 0 && bin == bins[i - 1] ? selector->wanted[i - 1].pile : i;
      if (selector->wanted[i].pile != i)
        continue;
      least = kvs_bin_get_start (bin, SUB_BITS);
      if (selector->bins ? !pile_init (&selector->piles[i], selector->bins[bin], least,
                                       kvs_bin_get_start (bin + 1, SUB_BITS) - least)
                         : !pile_init (&selector->piles[i], count, 0, G_MAXUINT64))
        return FALSE;
    }
  if (selector->bins)
    {
      memset (selector->bins, 0, N_BINS * sizeof *selector->bins);
      for (guint i = 0; i < KVS_N_PERCENTILES; i++)
        selector->bins[bins[i]] = selector->wanted[i].pile + 1;
    }
  return TRUE;
}

static guint64
find_in_tally (const Pile *pile, gsize rank)
{
  guint64 offset = 0;

  for (; rank >= pile->values[offset]; offset++)
    rank -= pile->values[offset];
  return pile->least + offset;
}

/* Quickselect. The pivots are random, so no trace can make it slow. */
static guint64
select_rank (const Pile *pile, gsize rank, guint64 *random)
{
  guint64 *values = pile->values;
  gssize low = 0, high = (gssize) pile->length - 1;

  if (pile->is_tally)
    return find_in_tally (pile, rank);
  while (low < high)
    {
      guint64 pivot = values[low + (*random >> 24) % (high - low + 1)];
      gssize left = low, right = high;

      *random = *random * G_GUINT64_CONSTANT (6364136223846793005) + 1;
      while (left <= right)
        {
          while (values[left] < pivot)
            left++;
          while (values[right] > pivot)
            right--;
          if (left <= right)
            {
              guint64 value = values[left];

              values[left++] = values[right];
              values[right--] = value;
            }
        }
      if ((gssize) rank <= right)
        high = right;
      else if ((gssize) rank >= left)
        low = left;
      else
        break;
    }
  return values[rank];
}

static gboolean
has_spread (const KvsGroup *group)
{
  return group->min < group->max;
}

static gboolean
select_all (KvsGroups *groups, Selector *selectors, KvsJob *job, GError **error)
{
  KvsGroup **all = (KvsGroup **) groups->groups->pdata;
  guint n_groups = groups->groups->len;
  guint64 random = g_get_monotonic_time ();
  gboolean has_bins = FALSE, has_piles = FALSE;

  for (guint i = 0; i < n_groups; i++)
    {
      has_piles |= has_spread (all[i]);
      if (has_spread (all[i]) && all[i]->count >= MIN_BINNED_COUNT)
        selectors[i].bins = g_new0 (guint64, N_BINS);
      has_bins |= selectors[i].bins != NULL;
    }
  if (has_bins && !visit_spans (groups, selectors, FALSE, job, error))
    return FALSE;
  for (guint i = 0; i < n_groups; i++)
    if (has_spread (all[i]) && !plan_piles (&selectors[i], all[i]->count))
      return kvs_fail_out_of_memory (error);
  if (has_piles && !visit_spans (groups, selectors, TRUE, job, error))
    return FALSE;

  for (guint i = 0; i < n_groups; i++)
    for (guint p = 0; p < KVS_N_PERCENTILES; p++)
      all[i]->percentiles[p] = !has_spread (all[i])
                                   ? all[i]->min
                                   : select_rank (&selectors[i].piles[selectors[i].wanted[p].pile],
                                                  selectors[i].wanted[p].rank, &random);
  return TRUE;
}

gboolean
kvs_groups_find_percentiles (KvsGroups *groups, KvsJob *job, GError **error)
{
  g_autofree Selector *selectors = g_new0 (Selector, groups->groups->len + 1);
  gboolean is_done = select_all (groups, selectors, job, error);

  for (guint i = 0; i < groups->groups->len; i++)
    {
      g_free (selectors[i].bins);
      for (guint p = 0; p < KVS_N_PERCENTILES; p++)
        g_free (selectors[i].piles[p].values);
    }
  return is_done;
}
