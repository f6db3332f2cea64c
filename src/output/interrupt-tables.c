/* The columns of single interrupts, and the tables of IPIs and of timers. */

#include "output/interrupt-tables.h"

#include "base/error.h"
#include "base/limits.h"
#include "output/tables.h"
#include "query/interrupts.h"
#include "query/preemptors.h"

#include <glib/gi18n.h>

#define NS_PER_MS 1e6

const KvsColumn kvs_interrupt_columns[KVS_N_INTERRUPT_COLUMNS] = {
  { .name = "guest_ns", .title = N_ ("In the guest"), .type = KVS_COLUMN_DURATION },
  { .name = "unknown_ns",
    .title = N_ ("Unknown"),
    .type = KVS_COLUMN_DURATION,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "sender", .title = N_ ("Sender"), .type = KVS_COLUMN_TEXT },
  { .name = "sender_tid",
    .title = N_ ("Sender’s TID"),
    .type = KVS_COLUMN_ID,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "sender_comm",
    .title = N_ ("Sender’s thread"),
    .type = KVS_COLUMN_TEXT,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "route",
    .title = N_ ("Route"),
    .type = KVS_COLUMN_TEXT,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "posted",
    .title = N_ ("Posted"),
    .type = KVS_COLUMN_COUNT,
    .flags = KVS_COLUMN_EXPORT_ONLY },
  { .name = "behind_comm", .title = N_ ("Behind"), .type = KVS_COLUMN_TEXT },
  { .name = "behind_tid",
    .title = N_ ("Behind TID"),
    .type = KVS_COLUMN_ID,
    .flags = KVS_COLUMN_EXPORT_ONLY },
};

/* Puts the task that held the CPU for longest while the target was waiting for it. */
static void
put_main_preemptor (KvsTable *table, const KvsTrace *trace, guint owner,
                    const KvsSpanDetails *interrupt)
{
  const KvsRange range = { .from = interrupt->start,
                           .to = interrupt->start + (gint64) interrupt->duration };
  g_autoptr (GArray) preemptors = NULL;
  const KvsPreemptor *longest = NULL;

  if (interrupt->parts[KVS_PART_PREEMPTED] + interrupt->parts[KVS_PART_WAKEUP] > 0)
    preemptors = kvs_trace_list_preemptors (trace, owner, range);
  for (guint i = 0; preemptors && i < preemptors->len; i++)
    {
      const KvsPreemptor *preemptor = &g_array_index (preemptors, KvsPreemptor, i);

      if (!longest || preemptor->total + preemptor->wakeup > longest->total + longest->wakeup)
        longest = preemptor;
    }
  kvs_table_put_text (table, longest ? kvs_preemptor_get_name (longest, trace) : NULL);
  kvs_table_put_id (table, longest ? longest->tid : KVS_UNKNOWN);
}

void
kvs_table_put_interrupt (KvsTable *table, const KvsQuery *query, guint owner,
                         const KvsSpanDetails *interrupt)
{
  const gint32 tid = interrupt->class->sender_tid;
  const KvsTask *task = kvs_recording_get_task (kvs_trace_get_recording (query->trace), tid);

  kvs_table_put_integer_if (table, interrupt->is_timed, (gint64) interrupt->guest);
  kvs_table_put_integer_if (table, interrupt->is_timed, (gint64) interrupt->unknown);
  kvs_table_put_text (table, interrupt->sender->description.name);
  kvs_table_put_id (table, tid);
  kvs_table_put_text (table, task ? task->name : NULL);
  kvs_table_put_text (table, interrupt->route ? interrupt->route->description.name : NULL);
  kvs_table_put_integer (table, interrupt->class->is_posted);
  put_main_preemptor (table, query->trace, owner, interrupt);
}

static void
put_owner (KvsTable *table, const KvsOwner *owner)
{
  kvs_table_put_id (table, owner->pid);
  kvs_table_put_id (table, owner->tid);
  kvs_table_put_id (table, owner->vcpu);
}

static guint64
count_sent (const KvsGroup *group)
{
  return group->count + group->n_unpaired + group->n_merged;
}

static void
add_ipi_row (KvsTable *table, const KvsIpiMatrix *matrix, const KvsIpiCell *cell)
{
  const KvsGroup *group = cell->group;
  const gboolean is_timed = group->count > 0;

  *(KvsLink *) kvs_table_add_row (table) =
      (KvsLink){ .key = group->key, .has_longest = is_timed, .longest = group->longest };
  kvs_table_put_id (table, cell->sender);
  put_owner (table, kvs_trace_get_owner (matrix->statistics->query->trace, cell->target));
  kvs_table_put_integer (table, (gint64) count_sent (group));
  kvs_table_put_integer (table, (gint64) group->count);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->percentiles[KVS_P50]);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->percentiles[KVS_P99]);
  kvs_table_put_integer_if (table, is_timed, (gint64) group->max);
}

KvsTable *
kvs_tabulate_ipis (const KvsQuery *query, KvsJob *job, GError **error)
{
  static const KvsColumn columns[] = {
    { .name = "sender_vcpu", .title = N_ ("From vCPU"), .type = KVS_COLUMN_ID },
    { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
    { .name = "tid", .title = N_ ("To TID"), .type = KVS_COLUMN_ID },
    { .name = "vcpu", .title = N_ ("To vCPU"), .type = KVS_COLUMN_ID },
    { .name = "sent", .title = N_ ("Sent"), .type = KVS_COLUMN_COUNT },
    { .name = "samples", .title = N_ ("Samples"), .type = KVS_COLUMN_COUNT },
    { .name = "p50_ns", .title = N_ ("p50"), .type = KVS_COLUMN_DURATION },
    { .name = "p99_ns", .title = N_ ("p99"), .type = KVS_COLUMN_DURATION },
    { .name = "max_ns", .title = N_ ("Max"), .type = KVS_COLUMN_DURATION },
  };
  g_autoptr (KvsIpiMatrix) matrix = kvs_query_ipi_matrix (query, KVS_PERCENTILES_EXACT, job, error);
  KvsTable *table;

  if (!matrix)
    return NULL;
  table = kvs_table_new (columns, G_N_ELEMENTS (columns), kvs_trace_is_in_ticks (query->trace),
                         sizeof (KvsLink));
  for (guint i = 0; i < matrix->cells->len; i++)
    add_ipi_row (table, matrix, &g_array_index (matrix->cells, KvsIpiCell, i));
  return table;
}

static int
compare_ids (const void *a, const void *b)
{
  return (*(const gint32 *) a > *(const gint32 *) b) - (*(const gint32 *) a < *(const gint32 *) b);
}

/* The distinct ids of the senders, in order. */
static GArray *
list_senders (const KvsIpiMatrix *matrix)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (NULL, NULL);
  GArray *senders = g_array_new (FALSE, FALSE, sizeof (gint32));

  for (guint i = 0; i < matrix->cells->len; i++)
    {
      const gint32 sender = g_array_index (matrix->cells, KvsIpiCell, i).sender;

      if (g_hash_table_add (seen, GINT_TO_POINTER (sender)))
        g_array_append_val (senders, sender);
    }
  g_array_sort (senders, compare_ids);
  return senders;
}

static KvsTable *
make_matrix_table (const GArray *senders)
{
  static const KvsColumn first_columns[] = {
    { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
    { .name = "tid", .title = N_ ("To TID"), .type = KVS_COLUMN_ID },
    { .name = "vcpu", .title = N_ ("To vCPU"), .type = KVS_COLUMN_ID },
  };
  g_autoptr (GArray) columns = g_array_new (FALSE, FALSE, sizeof (KvsColumn));

  g_array_append_vals (columns, first_columns, G_N_ELEMENTS (first_columns));
  for (guint i = 0; i < senders->len; i++)
    {
      g_autofree char *name = g_strdup_printf ("from_%d", g_array_index (senders, gint32, i));
      g_autofree char *title = g_strdup_printf (_ ("From %d"), g_array_index (senders, gint32, i));
      const KvsColumn column = { .name = g_intern_string (name),
                                 .title = g_intern_string (title),
                                 .type = KVS_COLUMN_COUNT };

      g_array_append_val (columns, column);
    }
  return kvs_table_new ((gconstpointer) columns->data, columns->len, FALSE, sizeof (KvsLink));
}

KvsTable *
kvs_tabulate_ipi_matrix (const KvsQuery *query, KvsJob *job, GError **error)
{
  g_autoptr (KvsIpiMatrix) matrix =
      kvs_query_ipi_matrix (query, KVS_PERCENTILES_PENDING, job, error);
  g_autoptr (GArray) senders = matrix ? list_senders (matrix) : NULL;
  const KvsIpiCell *cells = matrix ? (gconstpointer) matrix->cells->data : NULL;
  KvsTable *table;

  if (!matrix)
    return NULL;
  if ((guint64) senders->len * kvs_trace_count_vcpus (query->trace) > KVS_MAX_KEYS)
    {
      kvs_set_error (error, KVS_ERROR_LIMIT,
                     _ ("The matrix would have more cells than the limit of %d. Ask for a list."),
                     KVS_MAX_KEYS);
      return NULL;
    }
  table = make_matrix_table (senders);
  for (guint next = 0; next < matrix->cells->len;)
    {
      const guint target = cells[next].target;
      KvsLink *link = kvs_table_add_row (table);
      guint64 max = 0;

      *link = (KvsLink){ .key = { .by = 1U << KVS_BY_VCPU, .owner = (gint32) target } };
      put_owner (table, kvs_trace_get_owner (query->trace, target));
      for (guint i = 0; i < senders->len; i++)
        {
          const gboolean has_cell = next < matrix->cells->len && cells[next].target == target &&
                                    cells[next].sender == g_array_index (senders, gint32, i);
          const KvsGroup *group = has_cell ? cells[next++].group : NULL;

          kvs_table_put_integer (table, group ? (gint64) count_sent (group) : 0);
          if (group && group->count > 0 && group->max >= max)
            {
              max = group->max;
              link->has_longest = TRUE;
              link->longest = group->longest;
            }
        }
    }
  return table;
}

static void
add_timer_row (KvsTable *table, const KvsTrace *trace, const KvsGroup *group)
{
  const guint64 khz = kvs_trace_get_recording (trace)->tsc_khz;
  const guint64 delays[] = { group->percentiles[KVS_P50], group->percentiles[KVS_P99], group->max };

  *(KvsLink *) kvs_table_add_row (table) = (KvsLink){ .key = group->key };
  put_owner (table, kvs_trace_get_owner (trace, group->key.owner));
  kvs_table_put_integer (table, (gint64) group->count);
  kvs_table_put_integer (table, (gint64) group->n_unpaired);
  for (guint i = 0; i < G_N_ELEMENTS (delays); i++)
    kvs_table_put_integer_if (table, group->count > 0, (gint64) delays[i]);
  for (guint i = 0; i < G_N_ELEMENTS (delays); i++)
    kvs_table_put_integer_if (table, group->count > 0 && khz > 0,
                              (gint64) ((double) delays[i] * NS_PER_MS / (double) MAX (khz, 1)));
}

KvsTable *
kvs_tabulate_timers (const KvsQuery *query, KvsJob *job, GError **error)
{
  const KvsColumnFlags if_khz =
      kvs_trace_get_recording (query->trace)->tsc_khz ? 0 : KVS_COLUMN_EXPORT_ONLY;
  const KvsColumn columns[] = {
    { .name = "pid", .title = N_ ("PID"), .type = KVS_COLUMN_ID, .flags = KVS_COLUMN_EXPORT_ONLY },
    { .name = "tid", .title = N_ ("TID"), .type = KVS_COLUMN_ID },
    { .name = "vcpu", .title = N_ ("vCPU"), .type = KVS_COLUMN_ID },
    { .name = "late", .title = N_ ("Late"), .type = KVS_COLUMN_COUNT },
    { .name = "early", .title = N_ ("Early"), .type = KVS_COLUMN_COUNT },
    { .name = "p50_cycles", .title = N_ ("p50 in cycles"), .type = KVS_COLUMN_COUNT },
    { .name = "p99_cycles", .title = N_ ("p99 in cycles"), .type = KVS_COLUMN_COUNT },
    { .name = "max_cycles", .title = N_ ("Max in cycles"), .type = KVS_COLUMN_COUNT },
    { .name = "p50_ns", .title = N_ ("p50"), .type = KVS_COLUMN_DURATION, .flags = if_khz },
    { .name = "p99_ns", .title = N_ ("p99"), .type = KVS_COLUMN_DURATION, .flags = if_khz },
    { .name = "max_ns", .title = N_ ("Max"), .type = KVS_COLUMN_DURATION, .flags = if_khz },
  };
  g_autoptr (KvsStatistics) statistics = kvs_query_timers (query, job, error);
  KvsTable *table;

  if (!statistics)
    return NULL;
  table = kvs_table_new (columns, G_N_ELEMENTS (columns), FALSE, sizeof (KvsLink));
  for (guint i = 0; i < statistics->groups->len; i++)
    add_timer_row (table, query->trace, statistics->groups->pdata[i]);
  return table;
}
