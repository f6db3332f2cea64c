#pragma once

#include "load/cpu-tasks.h"
#include "load/interrupt-log.h"
#include "load/loader.h"
#include "load/pairing.h"
#include "load/sorter.h"
#include "load/tokenizer.h"
#include "model/trace-builder.h"

/* The tokens of a vCPU thread, a CPU or the interrupt log, with the stage that takes them. */
typedef struct
{
  KvsThread *thread;
  KvsThread detached; /* Stands for the thread while the tokenizer has not met it. */
  KvsSorter *sorter;
  KvsPairer *pairer; /* Neither of these two is set for the interrupt log. */
  KvsCpuTasks *tasks;
  int chosen_buffer; /* Where several buffers record the thread, the one that counts. Else -1. */
  gint64 work_left;  /* An estimate, in words of tokens. */
} KvsStream;

struct _KvsLoader
{
  KvsTraceFile *file;
  const KvsReader *reader;
  KvsRecording *recording;
  KvsBindings *bindings;
  KvsTokenizer *tokenizer;
  KvsClassTable *classes;
  KvsPairingSetup setup;
  KvsRange range;          /* As the user asked for it. */
  GHashTable *chosen_tids; /* NULL for all. */
  KvsOwnerType cpu_type;
  GHashTable *streams;            /* A KvsStream for each KvsThread's key. */
  KvsInterruptLog *interrupt_log; /* NULL unless interrupts are loaded. */
  gboolean is_finished;
};

/* loader.c. The result may be NULL. */
KvsLosses *kvs_loader_collect_losses (const KvsLoader *loader);

/* interrupts.c. @trace needs its paired tracks, its classes and its info. */
gboolean kvs_loader_join_interrupts (const KvsLoader *loader, KvsTrace *trace, GError **error);

/* snapshot.c */
/* Adds to @states, unless it is NULL, as kvs_loader_snapshot_with_states () says. */
KvsTrace *kvs_loader_make_trace (KvsLoader *loader, GArray *states, GError **error);

/* terms.c gives @trace its terms, its classes and its vendor. It needs the owners and has_gaps. */
void kvs_loader_add_classes (const KvsLoader *loader, KvsTrace *trace);

/* needs.c finds what the recorded events can show, and which are missing for the rest. */
void kvs_loader_find_needs (const KvsLoader *loader, const KvsPairingCounts *counts,
                            KvsTrace *trace);

/* notes.c says what is doubtful, and decides has_gaps. */
void kvs_loader_add_notes (const KvsLoader *loader, const KvsPairingCounts *counts,
                           KvsTrace *trace);
