#include "load/interrupt-targets.h"

/* A thread that keeps changing its vCPU is no reason to search for ever. */
#define MAX_LANES_TO_TRY 64
#define SEVERAL_OWNERS (KVS_NO_OWNER - 1)
#define ANY_PROCESS KVS_UNKNOWN

typedef struct
{
  gint64 start;
  guint owner;
} Lane;

struct _KvsTargets
{
  const KvsTrace *trace;
  GHashTable *lanes_by_tid;  /* Each is an array of Lane, by start. */
  GHashTable *owners_by_ids; /* The owner plus 1, by the key of a process and a vCPU id. */
};

static gint64
make_key (gint32 pid, guint32 vcpu)
{
  return (gint64) ((guint64) (guint32) pid << 32 | vcpu);
}

/* KVS_NO_OWNER if none has these ids, and SEVERAL_OWNERS if more than one has. */
static guint
look_up (const KvsTargets *targets, gint32 pid, guint32 vcpu)
{
  const gint64 key = make_key (pid, vcpu);

  return GPOINTER_TO_UINT (g_hash_table_lookup (targets->owners_by_ids, &key)) - 1;
}

static void
add_ids (KvsTargets *targets, gint32 pid, guint32 vcpu, guint owner)
{
  const gint64 key = make_key (pid, vcpu);
  const guint known = look_up (targets, pid, vcpu);

  g_hash_table_insert (
      targets->owners_by_ids, g_memdup2 (&key, sizeof key),
      GUINT_TO_POINTER ((known == KVS_NO_OWNER || known == owner ? owner : SEVERAL_OWNERS) + 1));
}

static guint
hash_key (gconstpointer key)
{
  return *(const guint64 *) key * G_GUINT64_CONSTANT (0x9e3779b97f4a7c15) >> 32;
}

static int
compare_lanes (gconstpointer a, gconstpointer b)
{
  const Lane *left = a, *right = b;

  return (left->start > right->start) - (left->start < right->start);
}

static void
add_lane (KvsTargets *targets, gint32 tid, Lane lane)
{
  GArray *lanes = g_hash_table_lookup (targets->lanes_by_tid, GINT_TO_POINTER (tid));

  if (!lanes)
    g_hash_table_insert (targets->lanes_by_tid, GINT_TO_POINTER (tid),
                         lanes = g_array_new (FALSE, FALSE, sizeof (Lane)));
  g_array_append_val (lanes, lane);
}

KvsTargets *
kvs_targets_new (const KvsTrace *trace)
{
  KvsTargets *targets = g_new (KvsTargets, 1);
  GHashTableIter iter;
  gpointer lanes;

  *targets = (KvsTargets){
    .trace = trace,
    .lanes_by_tid = g_hash_table_new_full (NULL, NULL, NULL, (GDestroyNotify) g_array_unref),
    .owners_by_ids = g_hash_table_new_full (hash_key, g_int64_equal, g_free, NULL),
  };
  for (guint owner = 0; owner < kvs_trace_count_vcpus (trace); owner++)
    {
      const KvsOwner *ids = kvs_trace_get_owner (trace, owner);
      const KvsTrack *exits = kvs_trace_get_track (trace, owner, KVS_KIND_EXITS);

      if (kvs_track_get_length (exits) == 0)
        continue;
      add_lane (targets, ids->tid,
                (Lane){ .start = kvs_track_get_extent (exits).from, .owner = owner });
      add_ids (targets, ids->pid, ids->vcpu, owner);
      add_ids (targets, ids->pid, KVS_ANY_VCPU, owner);
      add_ids (targets, ANY_PROCESS, ids->vcpu, owner);
      add_ids (targets, ANY_PROCESS, KVS_ANY_VCPU, owner);
    }
  g_hash_table_iter_init (&iter, targets->lanes_by_tid);
  while (g_hash_table_iter_next (&iter, NULL, &lanes))
    g_array_sort (lanes, compare_lanes);
  return targets;
}

void
kvs_targets_free (KvsTargets *targets)
{
  g_hash_table_unref (targets->lanes_by_tid);
  g_hash_table_unref (targets->owners_by_ids);
  g_free (targets);
}

/* Of a thread's lanes, this is the one whose next exit or entry comes first. */
static guint
find_thread (const KvsTargets *targets, gint32 tid, gint64 time)
{
  const GArray *array = g_hash_table_lookup (targets->lanes_by_tid, GINT_TO_POINTER (tid));
  const Lane *lanes = array ? (gconstpointer) array->data : NULL;
  gint64 best_end = G_MAXINT64;
  guint n_begun = 0, last, best;

  /* Threads without an id cannot be told apart. */
  if (!array || (tid == KVS_UNKNOWN && array->len > 1))
    return KVS_NO_OWNER;
  if (array->len == 1)
    return lanes->owner;
  for (guint count = array->len; count > 0; count /= 2)
    if (lanes[n_begun + count / 2].start <= time)
      n_begun += count - count / 2;
  best = last = MIN (n_begun, array->len - 1);
  for (guint i = last - MIN (last, MAX_LANES_TO_TRY); i <= last; i++)
    {
      const KvsTrack *exits = kvs_trace_get_track (targets->trace, lanes[i].owner, KVS_KIND_EXITS);
      const guint32 next = kvs_track_search_end (exits, time);

      if (next < kvs_track_get_length (exits) && kvs_track_get_span (exits, next).end < best_end)
        {
          best_end = kvs_track_get_span (exits, next).end;
          best = i;
        }
    }
  return lanes[best].owner;
}

guint
kvs_targets_find_logger (const KvsTargets *targets, const KvsInterruptEvent *event)
{
  return event->in_handler ? KVS_NO_OWNER : find_thread (targets, event->tid, event->time);
}

/* Some of a VM's workers are kernel threads, which have its process in their name. */
static gint32
find_sending_process (const KvsTargets *targets, const KvsInterruptEvent *event, guint logger)
{
  static const char *const prefixes[] = { "vhost-", "kvm-pit/" };
  const KvsTask *task;
  guint64 pid;

  if (event->in_handler)
    return KVS_UNKNOWN;
  if (logger != KVS_NO_OWNER)
    return kvs_trace_get_owner (targets->trace, logger)->pid;
  task = kvs_recording_get_task (kvs_trace_get_recording (targets->trace), event->tid);
  for (guint i = 0; task && task->name && i < G_N_ELEMENTS (prefixes); i++)
    if (g_str_has_prefix (task->name, prefixes[i]) &&
        g_ascii_string_to_unsigned (task->name + strlen (prefixes[i]), 10, 1, KVS_MAX_THREAD_ID,
                                    &pid, NULL))
      return (gint32) pid;
  if (event->pid != KVS_UNKNOWN)
    return event->pid;
  /* A process has the id of its main thread. */
  return task && task->pid != KVS_UNKNOWN ? task->pid : event->tid;
}

static gboolean
has_id (const KvsTargets *targets, guint owner, guint32 vcpu)
{
  return owner != KVS_NO_OWNER &&
         kvs_trace_get_owner (targets->trace, owner)->vcpu == (gint32) vcpu;
}

guint
kvs_targets_find (const KvsTargets *targets, const KvsInterruptEvent *event, guint logger)
{
  gint32 pid;
  guint owner, woken;

  if (has_id (targets, logger, event->vcpu))
    return logger;
  pid = find_sending_process (targets, event, logger);
  /* A process without vCPUs, such as a kworker or a vhost-user device, may serve any VM. */
  if (look_up (targets, pid, KVS_ANY_VCPU) == KVS_NO_OWNER)
    pid = ANY_PROCESS;
  owner = look_up (targets, pid, event->vcpu);
  if (owner != SEVERAL_OWNERS)
    return owner;

  woken = event->woken_tid ? find_thread (targets, event->woken_tid, event->time) : KVS_NO_OWNER;
  if (woken == KVS_NO_OWNER ||
      (event->vcpu != KVS_ANY_VCPU && !has_id (targets, woken, event->vcpu)) ||
      (pid != ANY_PROCESS && kvs_trace_get_owner (targets->trace, woken)->pid != pid))
    return KVS_NO_OWNER;
  return woken;
}
