#include "query/preemptors.h"

#include "query/matcher.h"

#include <glib/gi18n.h>
#include <math.h>

static const KvsColumn columns[] = {
  { "comm", N_ ("Task"), KVS_COLUMN_TEXT },
  { "tid", N_ ("TID"), KVS_COLUMN_ID },
  { "pid", N_ ("PID"), KVS_COLUMN_ID, KVS_COLUMN_EXPORT_ONLY },
  { "samples", N_ ("Times"), KVS_COLUMN_COUNT },
  { "total_ns", N_ ("Preempted"), KVS_COLUMN_DURATION },
  /* xgettext:no-c-format */
  { "time_pct", N_ ("Time%"), KVS_COLUMN_PERCENT },
  { "max_ns", N_ ("Longest"), KVS_COLUMN_DURATION },
  { "wakeup_ns", N_ ("Delayed waking"), KVS_COLUMN_DURATION },
};

typedef struct
{
  guint64 count;
  guint64 total;
  guint64 max;
  guint64 wakeup;
} Charge;

static void
charge (GHashTable *charges, gint32 tid, KvsState state, guint64 time)
{
  Charge *sum = time ? g_hash_table_lookup (charges, GINT_TO_POINTER (tid)) : NULL;

  if (time == 0)
    return;
  if (!sum)
    g_hash_table_insert (charges, GINT_TO_POINTER (tid), sum = g_new0 (Charge, 1));
  if (state == KVS_STATE_WAKEUP)
    {
      sum->wakeup += time;
      return;
    }
  sum->count++;
  sum->total += time;
  sum->max = MAX (sum->max, time);
}

static int
compare_cpus (const void *number, const void *cpu)
{
  return *(const gint32 *) number - ((const KvsHostCpu *) cpu)->cpu;
}

static void
charge_wait (GHashTable *charges, const KvsTrace *trace, const KvsTrack *host, guint32 index)
{
  KvsState state = trace->classes[host->classes[index]].state;
  gint32 number = kvs_track_cpu (host, index);
  const KvsHostCpu *cpu = bsearch (&number, trace->cpus, trace->n_cpus, sizeof *cpu, compare_cpus);
  gint64 start = host->starts[index], end = kvs_track_end (host, index);
  guint64 unexplained = end - start;

  for (guint32 i = cpu ? kvs_track_search_end (&cpu->track, start) : 0;
       cpu && i < cpu->track.length && cpu->track.starts[i] < end; i++)
    {
      guint64 time = MIN (end, kvs_track_end (&cpu->track, i)) - MAX (start, cpu->track.starts[i]);

      charge (charges, (gint32) cpu->track.classes[i], state, time);
      unexplained -= time;
    }
  charge (charges, KVS_UNKNOWN, state, unexplained);
}

static void
charge_lane (GHashTable *charges, const KvsMatcher *matcher, guint lane_index)
{
  const KvsTrace *trace = matcher->trace;
  const KvsLane *lane = &trace->lanes[lane_index];
  const KvsTrack *exits = &lane->tracks[KVS_REPORT_VMEXIT], *host = &lane->host;
  KvsIndexRange range = kvs_query_get_range (matcher->query, lane_index, exits);
  guint32 exit = range.first;

  for (guint32 i = exit < range.end ? kvs_track_search (host, exits->starts[exit]) : host->length;
       i < host->length; i++)
    {
      KvsState state = trace->classes[host->classes[i]].state;

      while (exit < range.end && kvs_track_end (exits, exit) <= host->starts[i])
        exit++;
      if (exit == range.end)
        break;
      if ((state == KVS_STATE_PREEMPTED || state == KVS_STATE_WAKEUP) &&
          kvs_matcher_accepts_exit (matcher, lane, exit))
        charge_wait (charges, trace, host, i);
    }
}

KvsTable *
kvs_query_preemptors (const KvsQuery *query, KvsJob *job, GError **error)
{
  const KvsTrace *trace = query->trace;
  g_autoptr (GHashTable) charges = g_hash_table_new_full (NULL, NULL, NULL, g_free);
  g_autoptr (KvsTable) table =
      kvs_table_new (columns, G_N_ELEMENTS (columns), trace->recording->in_ticks, 0);
  g_auto (KvsMatcher) matcher = { 0 };
  GHashTableIter iter;
  gpointer key, value;
  guint64 total = 0;

  if (!kvs_query_check (query, error) || !kvs_trace_require_part (trace, KVS_PART_PREEMPTED, error))
    return NULL;
  kvs_matcher_init (&matcher, query);
  for (guint lane = 0; lane < trace->n_lanes; lane++)
    {
      if (!kvs_job_check (job, error))
        return NULL;
      charge_lane (charges, &matcher, lane);
    }

  for (g_hash_table_iter_init (&iter, charges); g_hash_table_iter_next (&iter, NULL, &value);)
    total += ((Charge *) value)->total;
  for (g_hash_table_iter_init (&iter, charges); g_hash_table_iter_next (&iter, &key, &value);)
    {
      gint32 tid = GPOINTER_TO_INT (key);
      const KvsTask *task = kvs_recording_get_task (trace->recording, tid);
      const Charge *sum = value;

      kvs_table_add_row (table);
      kvs_table_put_text (table, tid == 0             ? "<idle>"
                                 : tid == KVS_UNKNOWN ? "<unknown>"
                                 : task               ? task->name
                                                      : NULL);
      kvs_table_put_id (table, tid);
      kvs_table_put_id (table, task ? task->pid : KVS_UNKNOWN);
      kvs_table_put_integer (table, (gint64) sum->count);
      kvs_table_put_integer (table, (gint64) sum->total);
      kvs_table_put_real (table, total ? 100.0 * (double) sum->total / (double) total : NAN);
      kvs_table_put_integer_if (table, sum->count > 0, (gint64) sum->max);
      kvs_table_put_integer_if (table, trace->has_part[KVS_PART_WAKEUP], (gint64) sum->wakeup);
    }
  return kvs_table_sort (table, kvs_table_find_column (table, "total_ns"), FALSE);
}
