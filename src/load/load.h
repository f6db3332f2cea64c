#pragma once

#include "model/trace.h"

/* What a load can leave out, as bits. A built-in kind of track is KVS_CONTENT_KIND (kind). Tracks
 * of the user's own pairs are always built. */
typedef guint32 KvsContents;

#define KVS_CONTENT_KIND(kind) ((KvsContents) 1 << (kind))
/* The details that exits give in their own fields, and how exits ended. */
#define KVS_CONTENT_OPERANDS KVS_CONTENT_KIND (KVS_N_BUILTIN_KINDS)
/* All that splits an exit's time into parts. */
#define KVS_CONTENT_PARTS                                                                          \
  (KVS_CONTENT_KIND (KVS_KIND_PARTS) | KVS_CONTENT_KIND (KVS_KIND_SLEEP) |                         \
   KVS_CONTENT_KIND (KVS_KIND_RESUME) | KVS_CONTENT_KIND (KVS_KIND_HANDLERS) |                     \
   KVS_CONTENT_KIND (KVS_KIND_THROTTLED) | KVS_CONTENT_KIND (KVS_KIND_TASKS))
/* These come together. An interrupt can be pending for any time and come from any thread, so with
 * them a load ignores its range and its threads, and leaves those to the query. */
#define KVS_CONTENT_INTERRUPTS                                                                     \
  (KVS_CONTENT_KIND (KVS_KIND_INTERRUPTS) | KVS_CONTENT_KIND (KVS_KIND_MERGED) |                   \
   KVS_CONTENT_KIND (KVS_KIND_TIMERS))
#define KVS_CONTENT_ALL (2 * KVS_CONTENT_OPERANDS - 1)

/* Zeros load everything. */
typedef struct
{
  gboolean use_libtracecmd;
  guint64 tsc_khz;
  const char *const *pairs; /* Each is "BEGIN:END[:FIELD]". NULL ends them, or stands for none. */
  /* Only the spans that touch this range are needed. Either end may be NULL. They are text because
   * only the file tells whether they are seconds or ticks. */
  const char *from;
  const char *to;
  const GArray *tids; /* The gint32 ids of the only vCPU threads to keep, or NULL for all. */
  KvsContents left_out;
  /* Lifts KVS_MAX_LANES, for a caller that does no work for each vCPU. */
  gboolean allows_any_vcpu_count;
  gboolean is_guest; /* Its CPUs are those of a guest. */
} KvsLoadOptions;

/* Errors name the file. A file without KVM events loads, with no vCPUs: it may be a guest's, or
 * another analysis may have a use for it. @options may be NULL. */
KvsTrace *kvs_trace_load (const char *path, const KvsLoadOptions *options, KvsJob *job,
                          GError **error);
KvsTrace *kvs_trace_load_bytes (GBytes *bytes, const char *title, const KvsLoadOptions *options,
                                KvsJob *job, GError **error);
