/* Makes a trace of what the loader has paired so far. */

#include "base/memory.h"
#include "base/parallel.h"
#include "load/joins.h"
#include "load/loader-private.h"

/* The builders of one owner. */
typedef struct
{
  KvsOwner owner;
  KvsLane *lane; /* Exactly one of these two is set. */
  KvsCpuTasks *tasks;
  const KvsPairer *pairer; /* That of the lane. */
} Source;

/* The work of making one trace, which workers share by owner. */
typedef struct
{
  const KvsLoader *loader;
  KvsTrace *trace;
  const GArray *sources;
  GMutex lock; /* Over the trace's counts of spans. */
} Assembly;

/* The names that VMMs give their vCPU threads, around the id. */
static const struct
{
  const char *prefix;
  const char *suffix;
} vcpu_thread_names[] = {
  { .prefix = "CPU ", .suffix = "/KVM" },    /* QEMU */
  { .prefix = "fc_vcpu ", .suffix = "" },    /* Firecracker */
  { .prefix = "crosvm_vcpu", .suffix = "" }, /* crosvm */
  { .prefix = "vcpu", .suffix = "" },        /* Cloud Hypervisor */
  { .prefix = "kvm-vcpu-", .suffix = "" },   /* kvmtool */
};

static guint64
parse_vcpu_name (const char *comm)
{
  for (guint i = 0; comm && i < G_N_ELEMENTS (vcpu_thread_names); i++)
    {
      const gsize length = strlen (vcpu_thread_names[i].prefix);
      char *end;
      guint64 id;

      if (!g_str_has_prefix (comm, vcpu_thread_names[i].prefix) || !g_ascii_isdigit (comm[length]))
        continue;
      id = g_ascii_strtoull (comm + length, &end, 10);
      if (g_str_equal (end, vcpu_thread_names[i].suffix))
        return id;
    }
  return KVS_ABSENT;
}

/* Fills in the ids that the lane's own entries and records did not give. */
static KvsOwner
identify_vcpu (const KvsRecording *recording, const KvsThread *thread, const KvsLane *lane)
{
  const KvsTask *task = kvs_recording_get_task (recording, thread->tid);
  const guint64 vcpus[] = { thread->exit_vcpu, parse_vcpu_name (task ? task->name : NULL),
                            thread->hinted_vcpu };
  KvsOwner owner = {
    .type = KVS_OWNER_VCPU,
    .pid = lane->pid,
    .tid = lane->tid,
    .vcpu = lane->vcpu,
    .cpu = KVS_UNKNOWN,
    .comm = task ? task->name : NULL,
  };

  if (task && owner.pid == KVS_UNKNOWN)
    owner.pid = task->pid;
  if (owner.pid == KVS_UNKNOWN && thread->hinted_pid <= KVS_MAX_THREAD_ID)
    owner.pid = (gint32) thread->hinted_pid;
  for (guint i = 0; i < G_N_ELEMENTS (vcpus) && owner.vcpu == KVS_UNKNOWN; i++)
    if (vcpus[i] <= G_MAXINT32)
      owner.vcpu = (gint32) vcpus[i];
  return owner;
}

static int
compare_sources (gconstpointer a, gconstpointer b)
{
  const Source *left = a, *right = b;
  const gint64 keys[][2] = {
    { left->owner.cpu, right->owner.cpu },
    { left->owner.pid, right->owner.pid },
    { (guint32) left->owner.vcpu, (guint32) right->owner.vcpu },
    { left->owner.tid, right->owner.tid },
    { left->lane ? left->lane->first_time : 0, right->lane ? right->lane->first_time : 0 },
    { left->lane ? left->lane->order : 0, right->lane ? right->lane->order : 0 },
  };

  for (guint i = 0; i < G_N_ELEMENTS (keys); i++)
    if (keys[i][0] != keys[i][1])
      return keys[i][0] < keys[i][1] ? -1 : 1;
  return 0;
}

static void
add_lanes (const KvsLoader *loader, const KvsStream *stream, GArray *sources, KvsTraceInfo *info)
{
  const GPtrArray *lanes = kvs_pairer_get_lanes (stream->pairer);

  for (guint i = 0; i < lanes->len; i++)
    {
      KvsLane *lane = lanes->pdata[i];
      const Source source = { .owner = identify_vcpu (loader->recording, stream->thread, lane),
                              .lane = lane,
                              .pairer = stream->pairer };

      /* Threads without an id have nothing else to be ordered by. */
      lane->order = (gint64) stream->thread->key << 32 | i;
      info->has_pids |= source.owner.pid != KVS_UNKNOWN;
      info->has_vcpu_ids |= source.owner.vcpu != KVS_UNKNOWN;
      info->has_cpus |= lane->last_cpu != KVS_UNKNOWN;
      if (kvs_pairer_keeps_spans (stream->pairer))
        g_array_append_val (sources, source);
    }
}

/* Returns the owners in the trace's order, and adds up @counts. */
static GArray *
collect_sources (const KvsLoader *loader, KvsTraceInfo *info, KvsPairingCounts *counts)
{
  GArray *sources = g_array_new (FALSE, FALSE, sizeof (Source));
  GHashTableIter iter;
  gpointer value;

  g_hash_table_iter_init (&iter, loader->streams);
  while (g_hash_table_iter_next (&iter, NULL, &value))
    {
      const KvsStream *stream = value;
      const Source cpu = { .owner = { .type = loader->cpu_type,
                                      .pid = KVS_UNKNOWN,
                                      .tid = KVS_UNKNOWN,
                                      .vcpu = KVS_UNKNOWN,
                                      .cpu = stream->thread->cpu },
                           .tasks = stream->tasks };

      if (stream->tasks)
        g_array_append_val (sources, cpu);
      if (!stream->pairer)
        continue;
      add_lanes (loader, stream, sources, info);
      kvs_pairing_counts_add (counts, kvs_pairer_get_counts (stream->pairer));
      counts->n_doubled_threads += stream->chosen_buffer >= 0;
    }
  g_array_sort (sources, compare_sources);
  return sources;
}

static gboolean
add_track (Assembly *assembly, guint owner, guint kind, KvsTrackBuilder *builder)
{
  KvsTrack *track;

  if (!builder)
    return TRUE;
  track = assembly->loader->is_finished ? kvs_track_builder_finish (builder)
                                        : kvs_track_builder_snapshot (builder);
  if (!track)
    return FALSE;
  g_mutex_lock (&assembly->lock);
  kvs_trace_take_track (assembly->trace, owner, kind, track);
  g_mutex_unlock (&assembly->lock);
  return TRUE;
}

static gboolean
add_paired_tracks (guint worker, gsize owner, gpointer user_data, GError **error)
{
  Assembly *assembly = user_data;
  const Source *source = &g_array_index (assembly->sources, Source, owner);
  gboolean has_room = TRUE;

  if (source->tasks)
    return add_track (assembly, owner, KVS_KIND_TASKS, source->tasks->track) &&
           add_track (assembly, owner, KVS_KIND_GUEST_HANDLERS, source->tasks->handlers);
  for (guint kind = 0; kind < assembly->loader->setup.n_kinds; kind++)
    if (kind != KVS_KIND_THROTTLED)
      has_room &= add_track (assembly, owner, kind, source->lane->tracks[kind]);
  return has_room;
}

static gboolean
add_joined_tracks (guint worker, gsize owner, gpointer user_data, GError **error)
{
  Assembly *assembly = user_data;
  KvsLane *lane = g_array_index (assembly->sources, Source, owner).lane;

  return kvs_join_throttling (assembly->trace, owner, lane) &&
         add_track (assembly, owner, KVS_KIND_THROTTLED, lane->tracks[KVS_KIND_THROTTLED]);
}

static void
add_pair_kinds (const KvsLoader *loader, KvsTrace *trace)
{
  for (guint i = 0; i < loader->bindings->n_pairs; i++)
    kvs_trace_add_kind (trace, &(KvsKind){ .name = loader->bindings->pairs[i].name,
                                           .flags = KVS_KIND_IS_REPORT | KVS_KIND_LISTS_EXITS,
                                           .usual_grouping = KVS_BY_DETAIL });
}

static void
add_states (const KvsLoader *loader, const GArray *sources, GArray *states)
{
  g_autoptr (KvsLosses) losses = kvs_losses_new (loader->recording->losses);

  for (guint owner = 0; owner < sources->len; owner++)
    {
      const Source *source = &g_array_index (sources, Source, owner);
      KvsVcpuState state = { .owner = owner };

      if (source->lane &&
          kvs_pairer_get_state (source->pairer, loader->classes, losses, &state) == source->lane)
        g_array_append_val (states, state);
    }
}

KvsTrace *
kvs_loader_make_trace (KvsLoader *loader, GArray *states, GError **error)
{
  g_autoptr (KvsTrace) trace = kvs_trace_new (loader->file);
  KvsTraceInfo *info = kvs_trace_edit_info (trace);
  KvsPairingCounts counts = { 0 };
  g_autoptr (GArray) sources = collect_sources (loader, info, &counts);
  Assembly assembly = { .loader = loader, .trace = trace, .sources = sources };
  gboolean has_room;

  info->arch = loader->bindings->arch;
  info->loaded = loader->range;
  info->n_exits = counts.n_spans[KVS_KIND_EXITS];
  add_pair_kinds (loader, trace);
  for (guint i = 0; i < sources->len; i++)
    kvs_trace_add_owner (trace, &g_array_index (sources, Source, i).owner);
  has_room = kvs_parallel_for (sources->len, add_paired_tracks, &assembly, NULL, NULL);

  kvs_loader_find_needs (loader, &counts, trace);
  kvs_loader_add_notes (loader, &counts, trace);
  kvs_loader_add_classes (loader, trace);
  /* Joins read the paired tracks of all owners, so they come last. */
  if (has_room && (loader->setup.contents & KVS_CONTENT_KIND (KVS_KIND_THROTTLED)))
    has_room =
        kvs_parallel_for (kvs_trace_count_vcpus (trace), add_joined_tracks, &assembly, NULL, NULL);
  g_mutex_clear (&assembly.lock);
  if (!has_room)
    {
      kvs_fail_out_of_memory (error);
      return NULL;
    }
  if (loader->interrupt_log && !kvs_loader_join_interrupts (loader, trace, error))
    return NULL;
  if (states)
    add_states (loader, sources, states);
  kvs_trace_seal (trace);
  return g_steal_pointer (&trace);
}
