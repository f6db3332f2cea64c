/* Shorthand for writing memory samples. */
#pragma once

#include "support/support.h"

#include <linux/perf_event.h>

#define SOURCE_LOAD(level, snoop)                                                                  \
  (PERF_MEM_S (OP, LOAD) | PERF_MEM_S (LVL, HIT) | PERF_MEM_S (LVL, level) |                       \
   PERF_MEM_S (SNOOP, snoop))
/* Older kernel headers lack PERF_MEM_SNOOPX_PEER. */
#define SOURCE_PEER (2ULL << PERF_MEM_SNOOPX_SHIFT)

#define L1_LOAD SOURCE_LOAD (L1, NONE)
#define LOCAL_HITM SOURCE_LOAD (L3, HITM)
#define REMOTE_HITM SOURCE_LOAD (REM_CCE1, HITM)
#define LOCAL_PEER (SOURCE_LOAD (L2, NONE) | SOURCE_PEER)
#define REMOTE_PEER (SOURCE_LOAD (REM_CCE1, NONE) | SOURCE_PEER)
#define LOCKED_HITM (LOCAL_HITM | PERF_MEM_S (LOCK, LOCKED))
#define STORE (PERF_MEM_S (OP, STORE) | PERF_MEM_S (LVL, HIT) | PERF_MEM_S (LVL, L1))

/* Every process of a scene has these. */
#define CODE 0x400000
#define HEAP 0x7f0000000000
#define HEAP_SIZE 0x1000000

#define WORKERS_BUILD_ID "0123456789abcdef0123456789abcdef01234567"

typedef struct
{
  KvsSynth *synth;
  guint64 time; /* of the last record */
  /* Of the samples that follow. Their CPU is the last digit of their thread id. */
  guint64 ip;
  guint64 weight;
  gboolean kernel;
} Scene;

/* On a machine with ten CPUs; @arch may be NULL. */
Scene scene_new (const char *arch);
void scene_clear (Scene *scene);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Scene, scene_clear)

/* Its threads have the ids from @pid on. */
void scene_add_process (Scene *scene, int pid, guint n_threads);
/* At the scene's time. */
void scene_map (Scene *scene, KvsSynthMap map);
/* @count samples, a microsecond apart. */
void scene_access (Scene *scene, guint count, int tid, guint64 address, guint64 source);
const char *scene_save (Scene *scene, const KvsSynthPerf *settings);

/* The addresses of one run of workers.c. */
typedef struct
{
  guint64 counters, queue, limit, table, count_request, push_job;
} Workers;

/* Runs that program, and gives process @pid its maps. There, it is at @path with @build_id, which
 * may be NULL. */
Workers scene_map_workers (Scene *scene, int pid, const char *path, const char *build_id);
const char *workers_path (void);

/* "0x1f", which lives as long as the program. */
const char *hex (guint64 number);
