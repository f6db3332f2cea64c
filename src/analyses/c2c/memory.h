#pragma once

#include "analyses/c2c/address-spaces.h"
#include "analyses/c2c/mem-flags.h"
#include "analyses/c2c/topology.h"
#include "model/trace.h"

/* The memory samples of a trace, by cache line. It never changes, so any thread may query it. */

#define KVS_NO_LINE G_MAXUINT32

/* A cache line, as its first sample saw it. */
typedef struct
{
  guint64 address; /* of the line's first byte */
  gint64 time;
  gint32 pid;  /* may be KVS_UNKNOWN */
  gint16 node; /* where the memory is; may be KVS_UNKNOWN */
  guint8 cpu_mode;

  /* These three cover all of the line's samples. */
  guint16 lowest_offset : 14;
  guint16 is_shared : 1; /* it has a HITM or a peer hit */
  guint16 has_many_processes : 1;
} KvsCacheLine;

/* The one process that uses @line, or KVS_UNKNOWN. */
static inline gint32
kvs_cache_line_get_pid (const KvsCacheLine *line)
{
  return line->has_many_processes ? KVS_UNKNOWN : line->pid;
}

/* A load that was served by another core's cache. */
typedef struct
{
  gint64 time;
  guint32 line;
  KvsMemFlags flags;
} KvsContendedLoad;

typedef struct
{
  gint32 pid; /* these two may be KVS_UNKNOWN */
  gint32 tid;
  const char *name; /* may be NULL */
  gint64 first_time;
  gint64 last_time;
  guint32 n_samples;
  GArray *contended; /* KvsContendedLoad, in time order */
} KvsMemoryThread;

/* The samples of a block that have the same line and flags. */
typedef struct
{
  guint32 line;
  KvsMemFlags flags;
  guint32 n_samples;
} KvsSampleGroup;

/* The samples of one segment of the file, in the file's order. */
typedef struct
{
  guint32 n_samples;
  gint64 *times;
  guint64 *ips;
  guint32 *lines;
  guint32 *threads;
  KvsMemFlags *flags;
  guint32 *weights;
  gint16 *cpus;
  guint16 *offsets; /* in the line */

  /* A query whose range covers the whole block reads these totals, and not the samples. */
  gint64 first_time;
  gint64 last_time;
  KvsMemCounts totals;
  KvsSampleGroup *groups; /* of the shared lines */
  guint32 n_groups;
} KvsSampleBlock;

typedef struct
{
  KvsTrace *trace;
  KvsAddressSpaces *spaces;
  KvsTopology *topology;
  guint line_size;

  KvsSampleBlock *blocks;
  guint n_blocks;
  KvsCacheLine *lines; /* the shared ones first */
  guint32 n_lines;
  guint32 n_shared_lines;
  KvsMemoryThread *threads; /* by process and thread id */
  guint32 n_threads;

  KvsMemCounts totals;
  gboolean has_cpus;
  gboolean has_weights;
  gint64 start;
  gint64 end; /* just after the last sample */
} KvsMemory;

/* Whether the file was recorded for memory samples, which is known without reading them. */
gboolean kvs_memory_is_recorded (const KvsTrace *trace);

/* @line_size is 0 for the recorded machine's. Without memory samples it fails with
 * KVS_ERROR_MISSING_EVENTS, and says what to run. */
KvsMemory *kvs_memory_load (KvsTrace *trace, guint line_size, KvsJob *job, GError **error);
KvsMemory *kvs_memory_ref (KvsMemory *memory);
void kvs_memory_unref (KvsMemory *memory);

/* Peer hits on arm64, whose processors report no HITM, and all HITMs elsewhere. */
KvsMetric kvs_memory_get_default_metric (const KvsMemory *memory);

/* "worker 1234", safe for a terminal or a plain label. */
char *kvs_memory_thread_get_title (const KvsMemoryThread *thread);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsMemory, kvs_memory_unref)
