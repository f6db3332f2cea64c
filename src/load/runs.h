#pragma once

#include "base/arena.h"
#include "base/compiler.h"
#include "input/record.h"
#include "load/steps.h"

/* Packs a thread's steps into runs. */

typedef struct
{
  gint32 tid;      /* as in a KvsRecord */
  gint32 host_cpu; /* for the KVS_STEP_RUN steps of a CPU; otherwise KVS_UNKNOWN */
  GArray *runs;    /* KvsRun */
  gsize tallies[KVS_N_TALLIES];
  gboolean has_own_steps; /* and not only the scheduler's */
  guint64 exit_vcpu;      /* the id that its exits give, or KVS_ABSENT */
  guint64 hinted_vcpu;
  guint64 hinted_pid;
  gint64 comm_time;
  char comm[KVS_COMM_SIZE + 1];
} KvsThread;

void kvs_thread_absorb (KvsThread *thread, KvsThread *other);

/* What the writers of one worker share. */
typedef struct
{
  KvsArena *arena;
  gint64 from; /* only the steps that spans starting in [from, to) need are kept */
  gint64 to;
  guint segment;
  guint buffer;
  guint32 n_runs;          /* in this segment */
  GPtrArray *open_writers; /* those that have one */
  gboolean is_out_of_memory;
} KvsRunStore;

/* Where one worker stands with one thread. */
typedef struct
{
  guint64 *word;
  guint64 *quick_end; /* below it a step fits in the open run; NULL without one */
  gint64 time;
  gint32 cpu;
  gint32 pid;
  gboolean is_past_range;
  KvsChunk *chunk;
  guint64 *chunk_end;
  gsize chunks_size; /* of all so far */
  KvsRun run;
  KvsThread thread;
} KvsRunWriter;

void kvs_run_store_init (KvsRunStore *store, gint64 from, gint64 to);
void kvs_run_store_clear (KvsRunStore *store);
/* Ends the runs of a segment. Returns whether it had any. */
gboolean kvs_run_store_close_runs (KvsRunStore *store);

KvsRunWriter *kvs_run_writer_new (gint32 tid, gint32 host_cpu);
void kvs_run_writer_free (KvsRunWriter *writer);

/* Readies @writer for a step that cannot simply be appended. FALSE if it is to be left out. */
gboolean kvs_run_writer_prepare (KvsRunWriter *writer, KvsRunStore *store, gint64 time,
                                 const KvsRecord *own, guint role);

/* The CPU and the process are those of @own, which is NULL for what another thread does to this
 * one. FALSE if the step is left out. */
KVS_HOT_INLINE gboolean
kvs_run_writer_add (KvsRunWriter *writer, KvsRunStore *store, gint64 time, const KvsRecord *own,
                    guint role, KvsKey key)
{
  gboolean is_quick =
      (guintptr) writer->word < (guintptr) writer->quick_end &&
      (guint64) (time - writer->time) < 1 << KVS_STEP_DELTA_BITS &&
      (!own || (own->cpu == writer->cpu && (own->pid == writer->pid || role >= KVS_N_ARCH_ROLES)));

  if (G_UNLIKELY (!is_quick) && !kvs_run_writer_prepare (writer, store, time, own, role))
    return FALSE;
  writer->word = kvs_step_put (
      writer->word, kvs_step_make_head (role, key.kind) | (time - writer->time), key.value);
  writer->time = time;
  writer->thread.tallies[kvs_step_get_tally (role, key.kind)] += time >= store->from;
  return TRUE;
}
