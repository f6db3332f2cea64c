#pragma once

#include "base/compiler.h"
#include "input/record.h"
#include "load/tokens.h"

/* Packs a thread's tokens into runs. */

/* The tokens of a thread, with what else is known of it. The KVS_TOKEN_RUN tokens of a CPU, and
 * those of the interrupt log, are kept in the same way. */
typedef struct
{
  guint key;  /* The tokenizer's number for it. */
  gint32 tid; /* As in a KvsRecord. */
  gint32 cpu; /* KVS_UNKNOWN for a thread. */
  gboolean is_interrupt_log;
  GArray *runs;
  gboolean is_vcpu;  /* It has logged an exit, an entry or the begin of a pair. */
  guint64 exit_vcpu; /* The id that its exits give. This and the two hints may be KVS_ABSENT. */
  guint64 hinted_vcpu;
  guint64 hinted_pid;
  gint64 comm_time;
  char comm[KVS_COMM_SIZE + 1];
} KvsThread;

/* Moves the runs of @other, which another worker has made, to @thread, and adds what it knows. */
void kvs_thread_absorb (KvsThread *thread, KvsThread *other);

/* What the writers of one worker share. */
typedef struct
{
  KvsRange range; /* Only the tokens that the spans which touch it need are kept. */
  guint segment;
  guint buffer;
  guint32 n_runs;          /* In this segment. */
  GPtrArray *open_writers; /* Those that have an open run. */
  gboolean is_replaying;   /* Its runs go before those that their segment has already. */
  gboolean is_out_of_memory;
} KvsRunStore;

/* Where one worker stands with one thread. */
typedef struct
{
  KvsWord *word;
  KvsWord *quick_end; /* Below it, a record's tokens fit in the open run. NULL without one. */
  gint64 time;
  guint64 exit_pc; /* That of the open run's last exit, or 0. */
  gint32 cpu;
  gint32 pid;
  gboolean is_past_range;
  KvsRunBuffer *memory;
  gsize total_words; /* Of all its buffers so far. */
  KvsRun run;        /* It has memory while it is open. */
  KvsThread thread;
} KvsRunWriter;

void kvs_run_store_init (KvsRunStore *store, KvsRange range);
void kvs_run_store_clear (KvsRunStore *store);
/* Ends the runs of a segment. Returns whether it had any. */
gboolean kvs_run_store_close_runs (KvsRunStore *store);

KvsRunWriter *kvs_run_writer_new (guint key, gint32 tid, gint32 cpu);
void kvs_run_writer_free (KvsRunWriter *writer);
/* Makes it write its next run elsewhere, so that the buffer is freed once it has been read. */
void kvs_run_writer_leave_buffer (KvsRunWriter *writer);

/* Readies @writer for a token that cannot simply be appended. FALSE if it is to be left out. */
gboolean kvs_run_writer_prepare (KvsRunWriter *writer, KvsRunStore *store, gint64 time,
                                 const KvsRecord *own, guint role);

/* The CPU and the process are those of @own, which is NULL for what another thread does to this
 * one. Only exits and entries have a @pc. FALSE if the token is left out. */
KVS_HOT_INLINE gboolean
kvs_run_writer_add (KvsRunWriter *writer, KvsRunStore *store, gint64 time, const KvsRecord *own,
                    guint role, KvsKey key, guint64 pc)
{
  const gboolean is_quick =
      (guintptr) writer->word < (guintptr) writer->quick_end &&
      (guint64) (time - writer->time) <= KVS_TOKEN_MAX_DELTA &&
      (!own || (own->cpu == writer->cpu && (own->pid == writer->pid || !kvs_role_has_pid (role))));
  const KvsTokenType type = { .role = role, .kind = key.kind };
  guint32 delta;

  if (G_UNLIKELY (!is_quick) && !kvs_run_writer_prepare (writer, store, time, own, role))
    return FALSE;
  delta = time - writer->time;
  writer->word = role == KVS_ROLE_ENTRY
                     ? kvs_token_put_entry (writer->word, delta, key.value, pc, writer->exit_pc)
                     : kvs_token_put (writer->word, delta, type, key.value);
  if (role == KVS_ROLE_EXIT)
    writer->word++->whole = writer->exit_pc = pc;
  writer->time = time;
  return TRUE;
}
