#pragma once

#include "model/trace.h"

/* One child process that prints or tests records. Only one thread may use it at a time. */
typedef struct _KvsPrintProcess KvsPrintProcess;

typedef void (*KvsHandlerFailedFunc) (guint type, const char *reason, gpointer user_data);
/* Appends the answer to KVS_PRINT_NEED_FILTER. */
typedef void (*KvsFilterFunc) (guint32 type, GString *out, gpointer user_data);

typedef struct
{
  KvsTrace *trace;
  GStrv plugins;    /* absolute paths */
  guint timeout_ms; /* how long one record may take */
  KvsHandlerFailedFunc handler_failed;
  KvsFilterFunc append_filter; /* With this, it tests records instead of printing them. */
  gpointer user_data;
} KvsPrintSetup;

typedef enum
{
  KVS_PRINT_DONE,
  KVS_PRINT_CRASHED,
  KVS_PRINT_HUNG,
  KVS_PRINT_CANCELLED,
} KvsPrintOutcome;

/* Fails where the helper cannot be run, or a plugin cannot be loaded. @setup must outlive it. */
KvsPrintProcess *kvs_print_process_start (const KvsPrintSetup *setup, KvsJob *job, GError **error);
void kvs_print_process_free (KvsPrintProcess *process);

/* @batch and @result are laid out as input/print-protocol.h says. After any outcome but the first,
 * the process is of no more use. */
KvsPrintOutcome kvs_print_process_run (KvsPrintProcess *process, const GString *batch,
                                       GBytes **result, KvsJob *job);
/* The index of the record that it was last working on. */
guint32 kvs_print_process_get_position (const KvsPrintProcess *process);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsPrintProcess, kvs_print_process_free)
