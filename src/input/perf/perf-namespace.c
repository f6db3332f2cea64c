/* perf numbers tasks as its own PID namespace does, and gives 0 for those outside it. The fields of
 * a tracepoint, the scheduler's among them, always hold the host's ids. Each tracepoint sample has
 * both ids of its thread, and so the samples tell how to turn all ids into the host's. */

#include "base/error.h"
#include "input/perf/perf-private.h"

#include <glib/gi18n.h>

/* The two ids of a thread, and when it was seen. A namespace may use an id again. */
typedef struct
{
  gint32 local_id;
  gint32 host_id;
  gint64 first_time;
  gint64 last_time;
} IdPair;

struct _KvsPerfNamespace
{
  GArray *pairs;        /* IdPair, by local id and then by time */
  GHashTable *host_ids; /* a set */
};

void
kvs_perf_namespace_free (KvsPerfNamespace *self)
{
  g_array_unref (self->pairs);
  g_hash_table_unref (self->host_ids);
  g_free (self);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsPerfNamespace, kvs_perf_namespace_free)

/* The common_pid of a tracepoint. */
static gint32
get_host_tid (const KvsRecord *record, gboolean big_endian)
{
  gint32 tid = record->type < KVS_MAX_EVENT_TYPES
                   ? (gint32) kvs_load32 (record->data + KVS_PERF_COMMON_TID_OFFSET, big_endian)
                   : KVS_UNKNOWN;

  return kvs_perf_is_task_id (tid) ? tid : KVS_UNKNOWN;
}

static int
compare_pairs (gconstpointer a, gconstpointer b)
{
  const IdPair *left = a, *right = b;

  if (left->local_id != right->local_id)
    return left->local_id < right->local_id ? -1 : 1;
  return (left->first_time > right->first_time) - (left->first_time < right->first_time);
}

/* Of the threads that had @local_id, the one that was seen closest to @time. NULL if none was. */
static const IdPair *
find_pair (const KvsPerfNamespace *self, gint32 local_id, gint64 time)
{
  const IdPair *pairs = (gconstpointer) self->pairs->data;
  const IdPair key = { .local_id = local_id, .first_time = time };
  const IdPair *before, *after;
  guint low = 0, high = self->pairs->len;

  while (low < high)
    {
      guint middle = low + (high - low) / 2;

      if (compare_pairs (&pairs[middle], &key) <= 0)
        low = middle + 1;
      else
        high = middle;
    }
  before = low > 0 && pairs[low - 1].local_id == local_id ? &pairs[low - 1] : NULL;
  after = low < self->pairs->len && pairs[low].local_id == local_id ? &pairs[low] : NULL;
  if (before && after)
    return time - before->last_time <= after->first_time - time ? before : after;
  return before ? before : after;
}

gint32
kvs_perf_namespace_to_host (const KvsPerfNamespace *self, gint32 id, gint64 time)
{
  const IdPair *pair = id > 0 ? find_pair (self, id, time) : NULL;

  if (pair)
    return pair->host_id;
  /* A task that logged no tracepoint, such as a VMM's main thread, keeps its id if that is free. */
  return id > 0 && !g_hash_table_contains (self->host_ids, GINT_TO_POINTER (id)) ? id : KVS_UNKNOWN;
}

void
kvs_perf_namespace_translate (const KvsPerfNamespace *self, KvsBatch *batch, gboolean big_endian)
{
  for (KvsRecord *record = batch->records; record < batch->records + batch->n_records; record++)
    {
      record->tid = record->type < KVS_MAX_EVENT_TYPES
                        ? get_host_tid (record, big_endian)
                        : kvs_perf_namespace_to_host (self, record->tid, record->time);
      record->pid =
          record->tid == 0 ? 0 : kvs_perf_namespace_to_host (self, record->pid, record->time);
    }
}

/* Fills @batch with the next segment of a pass that comes before the scan. */
static gboolean
read_next_segment (KvsPerf *perf, KvsBatch *batch, KvsJob *job)
{
  KvsSegment segment = { 0 };

  batch->n_records = 0;
  if (!kvs_job_check (job, NULL) || !kvs_perf_next_segment (&perf->base, &segment, batch))
    return FALSE;
  kvs_job_advance (job, segment.size);
  return kvs_perf_decode (&perf->base, &segment, batch, NULL);
}

/* Whether the samples have a namespace's ids. The majority of the first samples decides, since
 * one may be damaged. */
static gboolean
has_local_ids (KvsPerf *perf, KvsBatch *batch, KvsJob *job)
{
  guint n_same = 0, n_different = 0;

  while (n_same + n_different == 0 && read_next_segment (perf, batch, job))
    for (guint i = 0; i < batch->n_records; i++)
      {
        gint32 tid = batch->records[i].tid;
        gint32 host_tid = get_host_tid (&batch->records[i], perf->big_endian);

        if (host_tid <= 0 || tid == KVS_UNKNOWN)
          continue;
        n_same += tid == host_tid;
        n_different += tid != host_tid;
      }
  return n_different > n_same;
}

/* @positions maps a host id to 1 + the index of its latest pair. */
static void
add_sample (KvsPerfNamespace *self, GHashTable *positions, const KvsRecord *record, gint32 host_id)
{
  guint position = GPOINTER_TO_UINT (g_hash_table_lookup (positions, GINT_TO_POINTER (host_id)));
  IdPair *known = position ? &g_array_index (self->pairs, IdPair, position - 1) : NULL;
  IdPair pair = { .local_id = record->tid,
                  .host_id = host_id,
                  .first_time = record->time,
                  .last_time = record->time };

  if (known && known->local_id == pair.local_id)
    {
      known->first_time = MIN (known->first_time, record->time);
      known->last_time = MAX (known->last_time, record->time);
      return;
    }
  g_hash_table_add (self->host_ids, GINT_TO_POINTER (host_id));
  if (pair.local_id <= 0)
    return;
  g_array_append_val (self->pairs, pair);
  g_hash_table_insert (positions, GINT_TO_POINTER (host_id), GUINT_TO_POINTER (self->pairs->len));
}

static KvsPerfNamespace *
collect_ids (KvsPerf *perf, KvsBatch *batch, KvsJob *job, GError **error)
{
  g_autoptr (KvsPerfNamespace) self = g_new (KvsPerfNamespace, 1);
  g_autoptr (GHashTable) positions = g_hash_table_new (NULL, NULL);

  self->pairs = g_array_new (FALSE, FALSE, sizeof (IdPair));
  self->host_ids = g_hash_table_new (NULL, NULL);
  kvs_job_begin (job, _ ("Reading events"), perf->base.data_size);
  while (read_next_segment (perf, batch, job))
    {
      for (guint i = 0; i < batch->n_records; i++)
        {
          gint32 host_tid = get_host_tid (&batch->records[i], perf->big_endian);

          if (host_tid > 0)
            add_sample (self, positions, &batch->records[i], host_tid);
        }
      if (self->pairs->len > KVS_MAX_THREADS)
        {
          kvs_set_error (error, KVS_ERROR_LIMIT, _ ("It has more threads than the limit of %d."),
                         KVS_MAX_THREADS);
          return NULL;
        }
    }
  g_array_sort (self->pairs, compare_pairs);
  return g_steal_pointer (&self);
}

static gboolean
has_tracepoints (const KvsPerf *perf)
{
  for (guint i = 0; i < perf->events->len; i++)
    if (kvs_perf_get_event (perf, i)->attr.type == PERF_TYPE_TRACEPOINT)
      return TRUE;
  return FALSE;
}

gboolean
kvs_perf_detect_namespace (KvsPerf *perf, KvsJob *job, GError **error)
{
  g_autoptr (KvsBatch) batch = kvs_batch_new ();
  gboolean is_in_namespace = has_tracepoints (perf) && has_local_ids (perf, batch, job);

  kvs_perf_rewind (perf);
  if (is_in_namespace)
    {
      perf->pid_namespace = collect_ids (perf, batch, job, error);
      if (!perf->pid_namespace)
        return FALSE;
      kvs_perf_rewind (perf);
      kvs_notes_add (perf->base.recording->notes, KVS_NOTE_INFO,
                     N_ ("perf ran in a PID namespace, such as a container’s. Ids are shown as the "
                         "host has them, but a process whose main thread logged no event keeps the "
                         "namespace’s id."));
    }
  return kvs_job_check (job, error);
}
