#include "query/interrupts.h"

#include "query/spans.h"

static const KvsClass *
get_class (const KvsTrace *trace, const KvsSpan *span)
{
  return &kvs_trace_get_classes (trace)[span->class_id];
}

gboolean
kvs_trace_find_sender (const KvsTrace *trace, const KvsClass *class, gint64 time, guint *owner)
{
  return kvs_trace_find_vcpu (trace, class->sender_tid, time, owner);
}

gboolean
kvs_trace_find_sending_exit (const KvsTrace *trace, KvsSpanRef interrupt, KvsSpanRef *exit)
{
  const KvsSpan span = kvs_trace_get_span (trace, interrupt);

  exit->kind = KVS_KIND_EXITS;
  return kvs_trace_find_sender (trace, get_class (trace, &span), span.start, &exit->owner) &&
         kvs_track_find_span_at (kvs_trace_get_track (trace, exit->owner, KVS_KIND_EXITS),
                                 span.start, &exit->index);
}

GArray *
kvs_trace_list_delivered (const KvsTrace *trace, KvsSpanRef exit)
{
  const KvsTrack *track = kvs_trace_get_track (trace, exit.owner, KVS_KIND_INTERRUPTS);
  const gint64 entry = kvs_trace_get_span (trace, exit).end;
  KvsIndexRange range = { .first = kvs_track_search_end (track, entry),
                          .end = kvs_track_search (track, entry + 1) };
  GArray *refs = g_array_new (FALSE, FALSE, sizeof (KvsSpanRef));

  for (g_auto (KvsBlock) block = { 0 }; kvs_track_next_block (track, &range, &block);)
    for (guint32 i = 0; i < block.count; i++)
      {
        const KvsSpan span = kvs_block_get_span (&block, i);
        const KvsSpanRef ref = { .owner = exit.owner,
                                 .kind = KVS_KIND_INTERRUPTS,
                                 .index = block.first + i };

        if (span.end == entry && get_class (trace, &span)->state == KVS_STATE_TIMED)
          g_array_append_val (refs, ref);
      }
  return refs;
}

static int
compare_starts (gconstpointer a, gconstpointer b, gpointer trace)
{
  const gint64 left = kvs_trace_get_span (trace, *(const KvsSpanRef *) a).start,
               right = kvs_trace_get_span (trace, *(const KvsSpanRef *) b).start;

  return (left > right) - (left < right);
}

GArray *
kvs_trace_list_sent (const KvsTrace *trace, KvsSpanRef exit)
{
  const KvsSpan span = kvs_trace_get_span (trace, exit);
  const gint32 tid = kvs_trace_get_owner (trace, exit.owner)->tid;
  GArray *refs = g_array_new (FALSE, FALSE, sizeof (KvsSpanRef));

  for (guint owner = 0; tid != KVS_UNKNOWN && owner < kvs_trace_count_vcpus (trace); owner++)
    {
      const KvsTrack *track = kvs_trace_get_track (trace, owner, KVS_KIND_INTERRUPTS);
      const KvsIndexRange range =
          kvs_track_find_starts (track, (KvsRange){ .from = span.start, .to = span.end + 1 });

      for (guint32 i = range.first; owner != exit.owner && i < range.end; i++)
        {
          const KvsSpanRef ref = { .owner = owner, .kind = KVS_KIND_INTERRUPTS, .index = i };
          const KvsSpan sent = kvs_track_get_span (track, i);

          if (get_class (trace, &sent)->sender_tid == tid)
            g_array_append_val (refs, ref);
        }
    }
  g_array_sort_with_data (refs, compare_starts, (gpointer) trace);
  return refs;
}

/* The kernel logs the delay just after the entry that delivers the interrupt. */
gboolean
kvs_trace_find_timer_delay (const KvsTrace *trace, KvsSpanRef interrupt, guint64 *cycles)
{
  const KvsTrack *timers = kvs_trace_get_track (trace, interrupt.owner, KVS_KIND_TIMERS);
  const KvsTrack *exits = kvs_trace_get_track (trace, interrupt.owner, KVS_KIND_EXITS);
  const KvsSpan span = kvs_trace_get_span (trace, interrupt);
  const KvsClass *class = get_class (trace, &span);
  const guint32 index = kvs_track_search (timers, span.end);
  const guint32 next_exit = kvs_track_search (exits, span.end + 1);
  KvsSpan timer;

  if (kvs_trace_get_term (trace, class->sender)->key.value != KVS_SENDER_TIMER ||
      class->sender_tid != kvs_trace_get_owner (trace, interrupt.owner)->tid ||
      class->state != KVS_STATE_TIMED || index == kvs_track_get_length (timers))
    return FALSE;
  timer = kvs_track_get_span (timers, index);
  *cycles = kvs_span_get_duration (&timer);
  return next_exit == kvs_track_get_length (exits) ||
         timer.start <= kvs_track_get_span (exits, next_exit).start;
}

static int
compare_cells (gconstpointer a, gconstpointer b)
{
  const KvsIpiCell *left = a, *right = b;

  if (left->target != right->target)
    return left->target < right->target ? -1 : 1;
  return (left->sender > right->sender) - (left->sender < right->sender);
}

KvsIpiMatrix *
kvs_query_ipi_matrix (const KvsQuery *query, KvsPercentiles percentiles, KvsJob *job,
                      GError **error)
{
  static const KvsGrouping grouping = { .keys = { KVS_BY_SENDER, KVS_BY_VCPU }, .n_keys = 2 };
  g_autoptr (KvsQuery) interrupts = kvs_query_copy (query);
  KvsStatistics *statistics;
  KvsIpiMatrix *matrix;

  interrupts->kind = KVS_KIND_INTERRUPTS;
  statistics = kvs_query_statistics (interrupts, &grouping, percentiles, job, error);
  if (!statistics)
    return NULL;
  matrix = g_new (KvsIpiMatrix, 1);
  *matrix = (KvsIpiMatrix){ .statistics = statistics,
                            .cells = g_array_new (FALSE, FALSE, sizeof (KvsIpiCell)) };
  for (guint i = 0; i < statistics->groups->len; i++)
    {
      const KvsGroup *group = statistics->groups->pdata[i];
      const guint64 sender = kvs_trace_get_term (query->trace, group->key.sender)->key.value;
      const KvsIpiCell cell = { .sender = (gint32) (sender - KVS_SENDER_FIRST_VCPU),
                                .target = group->key.owner,
                                .group = group };

      if (sender >= KVS_SENDER_FIRST_VCPU)
        g_array_append_val (matrix->cells, cell);
    }
  g_array_sort (matrix->cells, compare_cells);
  return matrix;
}

void
kvs_ipi_matrix_free (KvsIpiMatrix *matrix)
{
  kvs_statistics_free (matrix->statistics);
  g_array_unref (matrix->cells);
  g_free (matrix);
}

KvsStatistics *
kvs_query_timers (const KvsQuery *query, KvsJob *job, GError **error)
{
  const KvsGroupKey *key = &query->key;
  const KvsQuery timers = {
    .trace = query->trace,
    .kind = KVS_KIND_TIMERS,
    .from = query->from,
    .to = query->to,
    .owners = query->owners,
    .vcpus = query->vcpus,
    .tids = query->tids,
    .pids = query->pids,
    .cpus = query->cpus,
    .pc = KVS_ABSENT,
    .max_duration = G_MAXUINT64,
    .key = { .by = key->by & (1U << KVS_BY_VCPU | 1U << KVS_BY_VM),
             .owner = key->owner,
             .pid = key->pid },
  };

  return kvs_query_statistics (&timers, NULL, KVS_PERCENTILES_EXACT, job, error);
}
