#include "analyses/findings/survey.h"

#include "query/parts.h"

/* Decoding costs as much as loading, so the rules get a part of the file, or all of a small one. */
#define MIN_SEGMENTS 256
#define SEGMENTS_PER_SAMPLE 8

typedef struct
{
  KvsSurvey *survey;
  KvsVcpu *vcpu;
  guint32 *kin;     /* By class: the first that has the same reason, detail and level. */
  guint32 *indexes; /* By such a first class: its tally's index plus 1, or 0. */
} Counter;

static guint
hash_kin (gconstpointer data)
{
  const KvsClass *class = data;

  return (class->detail * 131 + class->reason) * 3 + class->level;
}

static gboolean
are_kin (gconstpointer a, gconstpointer b)
{
  const KvsClass *left = a, *right = b;

  return left->reason == right->reason && left->detail == right->detail &&
         left->level == right->level;
}

static guint32 *
find_kin (const KvsTrace *trace)
{
  const KvsClass *classes = kvs_trace_get_classes (trace);
  const guint n_classes = kvs_trace_count_classes (trace);
  g_autoptr (GHashTable) firsts = g_hash_table_new (hash_kin, are_kin);
  guint32 *kin = g_new (guint32, n_classes + 1);

  for (guint32 id = 0; id < n_classes; id++)
    {
      const KvsClass *first = g_hash_table_lookup (firsts, &classes[id]);

      if (!first)
        g_hash_table_add (firsts, (gpointer) (first = &classes[id]));
      kin[id] = first - classes;
    }
  return kin;
}

static KvsTally *
get_tally (const Counter *counter, guint32 class_id)
{
  const guint32 first = counter->kin[class_id];
  GArray *tallies = counter->vcpu->tallies;

  if (counter->indexes[first] == 0)
    {
      const KvsTally tally = { .class = &counter->survey->matcher.classes[first] };

      counter->indexes[first] = g_array_append_val (tallies, tally)->len;
    }
  return &g_array_index (tallies, KvsTally, counter->indexes[first] - 1);
}

static gboolean
is_counted (const KvsMatcher *matcher, guint32 class_id)
{
  return matcher->accepts[class_id] && !matcher->classes[class_id].is_idle;
}

/* The parts of an exit have its reason, its detail and its level. */
static void
count_parts (const Counter *counter, KvsRange range)
{
  const KvsMatcher *matcher = &counter->survey->matcher;
  g_auto (KvsClippedIter) iter = kvs_track_iterate_clipped (
      kvs_trace_get_track (matcher->trace, counter->vcpu->owner, KVS_KIND_PARTS), range, FALSE);

  for (KvsTotals totals; kvs_clipped_iter_next (&iter, &totals);)
    if (is_counted (matcher, totals.class_id))
      {
        const KvsState state = matcher->classes[totals.class_id].state;
        KvsTally *tally = get_tally (counter, totals.class_id);

        if (state == KVS_STATE_PREEMPTED)
          tally->time -= MIN (tally->time, totals.total);
        else if (state == KVS_STATE_ASLEEP)
          tally->asleep += totals.total;
        else if (state == KVS_STATE_VMM)
          tally->n_vmm_visits += totals.count;
      }
}

static void
count_exits (const Counter *counter)
{
  const KvsMatcher *matcher = &counter->survey->matcher;
  const KvsRange range = { .from = matcher->query->from, .to = matcher->query->to };
  KvsVcpu *vcpu = counter->vcpu;
  g_auto (KvsClippedIter) iter =
      kvs_track_iterate_clipped (vcpu->exits, range, matcher->needs_spans);
  const KvsBlock *block = &iter.spans.block;

  for (KvsTotals totals; kvs_clipped_iter_next (&iter, &totals);)
    {
      const KvsClass *class = &matcher->classes[totals.class_id];
      const guint32 position = totals.longest - block->first;
      KvsTally *tally;

      vcpu->n_exits += !class->is_idle && class->state != KVS_STATE_ENTRY ? totals.count : 0;
      if (class->is_idle || !matcher->accepts[totals.class_id] ||
          (matcher->needs_spans &&
           !kvs_matcher_accepts_values (matcher, vcpu->owner, block, position)))
        continue;
      tally = get_tally (counter, totals.class_id);
      tally->count += totals.count;
      tally->time += totals.total;
      if (matcher->needs_spans)
        count_parts (counter,
                     (KvsRange){ .from = MAX (block->starts[position], range.from),
                                 .to = MIN (kvs_block_get_end (block, position), range.to) });
    }
  if (!matcher->needs_spans)
    count_parts (counter, range);
  for (guint i = 0; i < vcpu->tallies->len; i++)
    counter->indexes[g_array_index (vcpu->tallies, KvsTally, i).class - matcher->classes] = 0;
}

static void
vcpu_clear (gpointer data)
{
  KvsVcpu *vcpu = data;

  g_array_unref (vcpu->tallies);
  g_free (vcpu->waits);
  g_free (vcpu->faults);
}

static KvsVcpu
make_vcpu (const KvsSurvey *survey, const KvsBudget *whole)
{
  const KvsTrack *exits = kvs_trace_get_track (survey->trace, whole->owner, KVS_KIND_EXITS);
  const KvsRange extent = kvs_track_get_extent (exits);
  KvsVcpu vcpu = {
    .owner = whole->owner,
    .exits = exits,
    .range = { .from = MAX (extent.from, survey->query->from),
               .to = MIN (extent.to + 1, survey->query->to) },
    .observed = whole->guest + whole->exit + whole->idle,
    .busy = whole->guest + whole->exit + kvs_survey_get_resume_time (survey, whole),
    .budget = { .owner = whole->owner },
    .tallies = g_array_new (FALSE, FALSE, sizeof (KvsTally)),
  };

  if (!survey->info->has_entries)
    vcpu.observed = vcpu.busy = MAX (vcpu.range.to - vcpu.range.from, 0);
  return vcpu;
}

/* The same vCPUs and the same range as @query, with all their exits that can be trusted. */
static KvsQuery *
make_unfiltered_query (const KvsQuery *query)
{
  KvsQuery *unfiltered = kvs_query_new (query->trace);

  unfiltered->from = query->from;
  unfiltered->to = query->to;
  unfiltered->no_doubtful = TRUE;
  return unfiltered;
}

static gboolean
accept_the_same (const KvsMatcher *matcher, const KvsQuery *unfiltered)
{
  g_auto (KvsMatcher) all = { 0 };

  kvs_matcher_init (&all, unfiltered);
  return !matcher->needs_spans &&
         memcmp (matcher->accepts, all.accepts, kvs_trace_count_classes (matcher->trace)) == 0;
}

static gboolean
add_vcpus (KvsSurvey *survey, GError **error)
{
  g_autoptr (KvsQuery) unfiltered = make_unfiltered_query (survey->query);
  g_autofree guint32 *kin = find_kin (survey->trace);
  g_autofree guint32 *indexes = g_new0 (guint32, kvs_trace_count_classes (survey->trace) + 1);
  g_autoptr (GArray) budgets = kvs_query_budgets (survey->query, survey->job, error);
  g_autoptr (GArray) wholes = NULL;

  if (!budgets)
    return FALSE;
  survey->is_filtered = !accept_the_same (&survey->matcher, unfiltered);
  wholes = survey->is_filtered ? kvs_query_budgets (unfiltered, survey->job, error)
                               : g_array_ref (budgets);
  for (guint i = 0, next = 0; wholes && i < wholes->len; i++)
    {
      const KvsBudget *whole = &g_array_index (wholes, KvsBudget, i);
      KvsVcpu vcpu;

      if (!kvs_job_check (survey->job, error))
        return FALSE;
      if (!kvs_query_has_owner (survey->query, whole->owner))
        continue;
      vcpu = make_vcpu (survey, whole);
      if (next < budgets->len && g_array_index (budgets, KvsBudget, next).owner == whole->owner)
        vcpu.budget = g_array_index (budgets, KvsBudget, next++);
      count_exits (&(Counter){ .survey = survey, .vcpu = &vcpu, .kin = kin, .indexes = indexes });
      g_array_append_val (survey->vcpus, vcpu);
    }
  return wholes != NULL;
}

static double
get_second (const KvsTrace *trace)
{
  if (kvs_trace_get_recording (trace)->time_resolution == 0)
    return 0;
  return kvs_trace_is_in_ticks (trace) ? (double) kvs_trace_get_info (trace)->estimated_khz * 1e3
                                       : 1e9;
}

KvsSurvey *
kvs_survey_new (const KvsQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (KvsSurvey) survey = g_new (KvsSurvey, 1);
  guint n_segments;

  kvs_reader_get_segments (kvs_trace_get_reader (query->trace), &n_segments);
  *survey = (KvsSurvey){
    .query = kvs_query_copy (query),
    .trace = query->trace,
    .info = kvs_trace_get_info (query->trace),
    .second = get_second (query->trace),
    .vcpus = g_array_new (FALSE, FALSE, sizeof (KvsVcpu)),
    .job = job,
    .name_matcher = kvs_name_matcher_new (),
    .rivals = g_hash_table_new (NULL, NULL),
    .n_segments_left = MAX (MIN_SEGMENTS, n_segments / SEGMENTS_PER_SAMPLE),
  };
  g_array_set_clear_func (survey->vcpus, vcpu_clear);
  survey->query->kind = KVS_KIND_EXITS;
  survey->query->no_idle = FALSE;
  survey->query->no_doubtful = TRUE;
  kvs_matcher_init (&survey->matcher, survey->query);
  return add_vcpus (survey, error) ? g_steal_pointer (&survey) : NULL;
}

void
kvs_survey_free (KvsSurvey *survey)
{
  kvs_matcher_clear (&survey->matcher);
  g_array_unref (survey->vcpus);
  kvs_name_matcher_free (survey->name_matcher);
  g_hash_table_unref (survey->rivals);
  kvs_query_free (survey->query);
  g_free (survey->unread_events);
  g_free (survey);
}

KvsQuery *
kvs_survey_make_query (const KvsSurvey *survey, const KvsVcpu *vcpu)
{
  KvsQuery *query = kvs_query_copy (survey->query);

  kvs_query_narrow (query,
                    &(KvsGroupKey){ .by = 1U << KVS_BY_VCPU, .owner = (gint32) vcpu->owner });
  return query;
}

double
kvs_survey_get_rate (const KvsSurvey *survey, const KvsVcpu *vcpu, guint64 count)
{
  return vcpu->observed > 0 ? (double) count * survey->second / (double) vcpu->observed : 0;
}

guint64
kvs_survey_get_resume_time (const KvsSurvey *survey, const KvsBudget *budget)
{
  return survey->info->has_part[KVS_PART_RESUME] ? budget->parts[KVS_PART_RESUME] : 0;
}

gboolean
kvs_survey_is_at_least (const KvsSurvey *survey, guint64 duration, double seconds)
{
  return survey->second > 0 && (double) duration >= seconds * survey->second;
}

gboolean
kvs_survey_may_be_siblings (const KvsSurvey *survey, guint owner, guint other)
{
  const KvsOwner *first = kvs_trace_get_owner (survey->trace, owner);
  const KvsOwner *second = kvs_trace_get_owner (survey->trace, other);

  return (first->pid == second->pid || first->pid == KVS_UNKNOWN || second->pid == KVS_UNKNOWN) &&
         owner != other && (first->vcpu != second->vcpu || first->vcpu == KVS_UNKNOWN);
}
