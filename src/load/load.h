#pragma once

#include "model/workspace.h"

/* What a load can leave out, as bits. A built-in kind of track is KVS_CONTENT_KIND (kind). Tracks
 * of the user's own pairs are always built. */
typedef guint32 KvsContents;

#define KVS_CONTENT_KIND(kind) ((KvsContents) 1 << (kind))
/* The details that exits give in their own fields, their MMIO addresses, and how exits ended. */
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
   KVS_CONTENT_KIND (KVS_KIND_TIMERS) | KVS_CONTENT_KIND (KVS_KIND_HANDLED))
/* The guest's address at each exit. */
#define KVS_CONTENT_PCS (2 * KVS_CONTENT_OPERANDS)
/* The symbols in a guest's own trace. */
#define KVS_CONTENT_SYMBOLS (2 * KVS_CONTENT_PCS)
#define KVS_CONTENT_ALL (2 * KVS_CONTENT_SYMBOLS - 1)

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
  /* For a first look at a large file: the spans in about so many bytes at its start; 0 for all. */
  guint64 preview_size;
  /* Lifts KVS_MAX_LANES, for a caller that does no work for each vCPU. */
  gboolean allows_any_vcpu_count;
  /* For a guest's own trace: the host's architecture. Only its tasks and handlers are loaded. */
  const KvsArch *guest_arch;
} KvsLoadOptions;

/* Errors name the file. A file without KVM events loads, with no vCPUs: it may be a guest's, or
 * another analysis may have a use for it. @options may be NULL. */
KvsTrace *kvs_trace_load (const char *path, const KvsLoadOptions *options, KvsJob *job,
                          GError **error);
KvsTrace *kvs_trace_load_bytes (GBytes *bytes, const char *title, const KvsLoadOptions *options,
                                KvsJob *job, GError **error);

/* A guest's own trace. The other members are for one that does not say how it lines up. */
typedef struct
{
  char *path;
  /* Adding it to the guest's times gives the host's. It is in seconds, or in ticks where the
   * guest's clock counts those. NULL to go by the files. */
  char *offset;
  GArray *tids; /* The gint32 host thread of each of its CPUs, or NULL to go by the files. */
} KvsGuestFile;

/* An empty array of KvsGuestFile, which frees their members. */
GArray *kvs_guest_files_new (void);
/* @files may be NULL, for none. */
GArray *kvs_guest_files_copy (const GArray *files);
/* Whether trace-cmd recorded it in a guest, together with a trace of its host. */
gboolean kvs_is_guest_file (const char *path);

/* Loads a host with @guests, an array of KvsGuestFile that may be NULL. A guest whose offset or
 * vCPUs are needed fails with KVS_ERROR_UNALIGNED or KVS_ERROR_UNKNOWN_VCPUS. */
KvsWorkspace *kvs_workspace_load (const char *path, const GArray *guests,
                                  const KvsLoadOptions *options, KvsJob *job, GError **error);

/* The paths of the files in the folder of the workspace's host that trace-cmd recorded together
 * with it, and that the workspace lacks. */
GStrv kvs_workspace_find_guests (const KvsWorkspace *workspace);
