#include "query/compare.h"

#include <inttypes.h>
#include <math.h>

#define NS_PER_SECOND 1e9

/* A vCPU or a VM of one side, under the two names by which the other side may know it. */
typedef struct
{
  char *exact; /* This one has the ids of its process and thread. */
  char *loose; /* This one survives a restart. */
  const char *identity;
  double seconds;
} Subject;

typedef struct
{
  const KvsStatistics *statistics;
  GHashTable *subjects; /* Each Subject by its exact name. */
  Subject **by_owner;   /* It is NULL for an owner that the query does not see. */
  GHashTable *by_pid;
  GHashTable *by_identity;
} Side;

static void
subject_free (gpointer data)
{
  Subject *subject = data;

  g_free (subject->exact);
  g_free (subject->loose);
  g_free (subject);
}

static void
side_clear (Side *side)
{
  g_hash_table_unref (side->by_identity);
  g_hash_table_unref (side->by_pid);
  g_hash_table_unref (side->subjects);
  g_free (side->by_owner);
}

/* For how long the owner was watched within the range. It is negative if it was not at all. */
static double
count_seconds (const KvsQuery *query, guint owner)
{
  const KvsTrack *track = kvs_trace_get_track (query->trace, owner, KVS_KIND_EXITS);
  const KvsIndexRange spans = kvs_query_find_spans (query, owner, query->kind);
  KvsRange extent;
  gint64 time;

  if (kvs_track_get_length (track) == 0)
    track = kvs_trace_get_track (query->trace, owner, query->kind);
  if (kvs_track_get_length (track) == 0 || !kvs_query_has_owner (query, owner))
    return -1;
  extent = kvs_track_get_extent (track);
  time = MIN (query->to, extent.to) - MAX (query->from, extent.from);
  return time > 0 ? (double) time / NS_PER_SECOND : spans.first < spans.end ? 0 : -1;
}

/* Without a key for vCPUs or VMs, all owners are one subject. */
static Subject *
add_subject (Side *side, guint owner)
{
  const KvsTrace *trace = side->statistics->query->trace;
  const KvsGrouping *grouping = &side->statistics->grouping;
  const KvsOwner *ids = kvs_trace_get_owner (trace, owner);
  const char *vm = kvs_recording_get_process_name (kvs_trace_get_recording (trace), ids->pid);
  Subject *subject = g_new0 (Subject, 1), *known;

  if (kvs_grouping_has (grouping, KVS_BY_VCPU))
    {
      subject->loose = g_strdup_printf ("vcpu %d cpu %d %s", ids->vcpu, ids->cpu, vm ? vm : "");
      subject->exact = g_strdup_printf ("%d %d %s", ids->pid, ids->tid, subject->loose);
    }
  else if (kvs_grouping_has (grouping, KVS_BY_VM))
    {
      subject->loose = g_strdup_printf ("vm %s", vm ? vm : "");
      subject->exact = g_strdup_printf ("%d %s", ids->pid, subject->loose);
    }
  else
    *subject = (Subject){ .exact = g_strdup (""), .loose = g_strdup ("") };

  known = g_hash_table_lookup (side->subjects, subject->exact);
  if (known)
    subject_free (subject);
  else
    g_hash_table_insert (side->subjects, subject->exact, known = subject);
  g_hash_table_insert (side->by_pid, GINT_TO_POINTER (ids->pid), known);
  return known;
}

static void
side_init (Side *side, const KvsStatistics *statistics)
{
  const guint n_owners = kvs_trace_count_owners (statistics->query->trace);

  *side = (Side){
    .statistics = statistics,
    .subjects = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, subject_free),
    .by_owner = g_new0 (Subject *, n_owners + 1),
    .by_pid = g_hash_table_new (NULL, NULL),
    .by_identity = g_hash_table_new (g_str_hash, g_str_equal),
  };
  for (guint owner = 0; owner < n_owners; owner++)
    {
      const double seconds = count_seconds (statistics->query, owner);

      if (seconds < 0)
        continue;
      side->by_owner[owner] = add_subject (side, owner);
      side->by_owner[owner]->seconds += seconds;
    }
}

/* A subject that the other side does not have goes by its loose name, unless it shares that. */
static void
choose_identities (Side *side, const Side *other)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (g_str_hash, g_str_equal);
  g_autoptr (GList) subjects = g_hash_table_get_values (side->subjects);

  for (const GList *link = subjects; link; link = link->next)
    {
      const Subject *subject = link->data;

      if (!g_hash_table_contains (other->subjects, subject->exact))
        g_hash_table_insert (
            counts, subject->loose,
            GUINT_TO_POINTER (GPOINTER_TO_UINT (g_hash_table_lookup (counts, subject->loose)) + 1));
    }
  for (const GList *link = subjects; link; link = link->next)
    {
      Subject *subject = link->data;
      const gboolean is_loose =
          !g_hash_table_contains (other->subjects, subject->exact) &&
          GPOINTER_TO_UINT (g_hash_table_lookup (counts, subject->loose)) == 1;

      subject->identity = is_loose ? subject->loose : subject->exact;
      g_hash_table_insert (side->by_identity, (gpointer) subject->identity, subject);
    }
}

static const char *
get_subject_identity (const Side *side, const KvsGroupKey *key)
{
  const Subject *subject = NULL;

  if (kvs_group_key_has (key, KVS_BY_VCPU))
    subject = side->by_owner[key->owner];
  else if (kvs_group_key_has (key, KVS_BY_VM))
    subject = g_hash_table_lookup (side->by_pid, GINT_TO_POINTER (key->pid));
  return subject ? subject->identity : "";
}

/* Groups of the two sides belong together if this is the same. */
static char *
identify_group (const Side *side, const KvsGroupKey *key)
{
  const KvsQuery *query = side->statistics->query;
  const guint32 terms[] = { key->reason,  key->detail, key->ending,
                            key->handler, key->sender, key->guest_task };
  const char *device =
      kvs_names_get_device (query->names, kvs_trace_get_term (query->trace, key->device));
  GString *identity = g_string_new (NULL);

  g_string_printf (identity, "%" PRIx64 " %d %d %u %u %zu %s", key->pc, key->cpu, key->level,
                   key->function, key->mode, strlen (device), device);
  for (guint i = 0; i < G_N_ELEMENTS (terms); i++)
    {
      const char *name = kvs_trace_get_term (query->trace, terms[i])->description.name;

      g_string_append_printf (identity, " %zu %s", strlen (name), name);
    }
  return g_string_free (g_string_append (identity, get_subject_identity (side, key)), FALSE);
}

static void
find_rates (const Side sides[KVS_N_SIDES], KvsComparedGroup *row)
{
  const guint known = row->groups[KVS_BEFORE] ? KVS_BEFORE : KVS_AFTER;
  const char *identity = get_subject_identity (&sides[known], &row->groups[known]->key);

  for (guint i = 0; i < KVS_N_SIDES; i++)
    {
      const Subject *subject = g_hash_table_lookup (sides[i].by_identity, identity);
      const KvsGroup *group = row->groups[i];

      row->rates[i] =
          subject && subject->seconds > 0
              ? (double) (group ? group->count + group->n_unpaired : 0) / subject->seconds
              : NAN;
    }
}

static void
match_groups (const Side sides[KVS_N_SIDES], GArray *rows)
{
  /* For the identity of each row that still lacks its group after, its index plus 1. */
  g_autoptr (GHashTable) open_rows = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (guint side = 0; side < KVS_N_SIDES; side++)
    for (guint i = 0; i < sides[side].statistics->groups->len; i++)
      {
        const KvsGroup *group = sides[side].statistics->groups->pdata[i];
        g_autofree char *identity = identify_group (&sides[side], &group->key);
        guint place =
            side == KVS_AFTER ? GPOINTER_TO_UINT (g_hash_table_lookup (open_rows, identity)) : 0;

        if (place == 0)
          place = g_array_set_size (rows, rows->len + 1)->len;
        g_array_index (rows, KvsComparedGroup, place - 1).groups[side] = group;
        if (side == KVS_BEFORE)
          g_hash_table_insert (open_rows, g_steal_pointer (&identity), GUINT_TO_POINTER (place));
        else
          g_hash_table_remove (open_rows, identity);
      }
  for (guint i = 0; i < rows->len; i++)
    find_rates (sides, &g_array_index (rows, KvsComparedGroup, i));
}

GArray *
kvs_query_match_vcpus (const KvsQuery *query, KvsTrace *other)
{
  g_autoptr (KvsQuery) ours = kvs_query_new (query->trace);
  g_autoptr (KvsQuery) theirs = kvs_query_new (other);
  const KvsGrouping by_vcpu = { .keys = { KVS_BY_VCPU }, .n_keys = 1 };
  const KvsStatistics all[] = { { .query = ours, .grouping = by_vcpu },
                                { .query = theirs, .grouping = by_vcpu } };
  g_autoptr (GHashTable) wanted = g_hash_table_new (g_str_hash, g_str_equal);
  GArray *owners = g_array_new (FALSE, FALSE, sizeof (gint32));
  Side our_side, their_side;

  side_init (&our_side, &all[0]);
  side_init (&their_side, &all[1]);
  choose_identities (&our_side, &their_side);
  choose_identities (&their_side, &our_side);
  for (guint owner = 0; owner < kvs_trace_count_vcpus (query->trace); owner++)
    if (our_side.by_owner[owner] && kvs_query_has_owner (query, owner))
      g_hash_table_add (wanted, (gpointer) our_side.by_owner[owner]->identity);
  for (gint32 owner = 0; owner < (gint32) kvs_trace_count_vcpus (other); owner++)
    if (their_side.by_owner[owner] &&
        g_hash_table_contains (wanted, their_side.by_owner[owner]->identity))
      g_array_append_val (owners, owner);
  side_clear (&our_side);
  side_clear (&their_side);
  return owners;
}

KvsComparison *
kvs_query_compare (const KvsQuery *before, const KvsQuery *after, const KvsGrouping *grouping,
                   KvsJob *job, GError **error)
{
  const KvsQuery *const queries[KVS_N_SIDES] = { [KVS_BEFORE] = before, [KVS_AFTER] = after };
  g_autoptr (KvsComparison) comparison = g_new0 (KvsComparison, 1);
  Side sides[KVS_N_SIDES];

  comparison->rows = g_array_new (FALSE, TRUE, sizeof (KvsComparedGroup));
  for (guint i = 0; i < KVS_N_SIDES; i++)
    {
      if (!kvs_trace_require_seconds (queries[i]->trace, error))
        return NULL;
      comparison->sides[i] =
          kvs_query_statistics (queries[i], grouping, KVS_PERCENTILES_EXACT, job, error);
      if (!comparison->sides[i])
        return NULL;
    }
  for (guint i = 0; i < KVS_N_SIDES; i++)
    side_init (&sides[i], comparison->sides[i]);
  choose_identities (&sides[KVS_BEFORE], &sides[KVS_AFTER]);
  choose_identities (&sides[KVS_AFTER], &sides[KVS_BEFORE]);
  match_groups (sides, comparison->rows);
  for (guint i = 0; i < KVS_N_SIDES; i++)
    side_clear (&sides[i]);
  return g_steal_pointer (&comparison);
}

void
kvs_comparison_free (KvsComparison *comparison)
{
  for (guint i = 0; i < KVS_N_SIDES; i++)
    g_clear_pointer (&comparison->sides[i], kvs_statistics_free);
  g_array_unref (comparison->rows);
  g_free (comparison);
}
