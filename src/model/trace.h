#pragma once

#include "input/reader.h"
#include "model/class.h"
#include "model/kind.h"
#include "model/track.h"

/* A snapshot of one recording as tracks. It never changes, so any thread may query it. */
typedef struct _KvsTrace KvsTrace;

typedef enum
{
  KVS_OWNER_VCPU,
  KVS_OWNER_HOST_CPU,
  KVS_OWNER_GUEST_CPU,
} KvsOwnerType;

/* Whose tracks they are. An id that does not apply, or that the trace lacks, is KVS_UNKNOWN. */
typedef struct
{
  KvsOwnerType type;
  gint32 pid; /* These three identify a vCPU, which is a thread. */
  gint32 tid;
  gint32 vcpu;
  gint32 cpu;       /* The number of a host CPU or a guest CPU. */
  const char *comm; /* It may be NULL. */
  guint guest;      /* For a vCPU: the number in the workspace of its guest's trace, or 0. */
  gboolean has_64_bit_guest;
} KvsOwner;

#define KVS_NO_OWNER G_MAXUINT

typedef struct
{
  guint owner;
  guint kind;
} KvsTrackRef;

typedef struct
{
  guint owner;
  guint kind;
  guint32 index;
} KvsSpanRef;

/* What loading found out about the trace as a whole. */
typedef struct
{
  const KvsArch *arch; /* NULL where no architecture's events are there. */
  const char *vendor;
  gboolean has_kvm_events;
  gboolean has_entries; /* Without entries nothing is timed. */
  gboolean has_pids;
  gboolean has_vcpu_ids;
  gboolean has_cpus;
  gboolean has_levels;
  gboolean has_nested_exits;
  gboolean has_guests;            /* A guest's own trace was joined with it. */
  gboolean has_endings;           /* Some exit has an ending. */
  gboolean has_gaps;              /* There are signs of missing events that no marker admits. */
  gboolean has_part[KVS_N_PARTS]; /* The recorded events can show it, and it was loaded. */
  guint64 n_exits;                /* Timed or not. */
  guint64 estimated_khz;          /* For a clock that counts cycles, or else 0. */
  KvsRange loaded;                /* Spans that start outside it may be missing. */
} KvsTraceInfo;

KvsTrace *kvs_trace_ref (KvsTrace *trace);
void kvs_trace_unref (KvsTrace *trace);

/* The path as the user gave it, or the title of pasted text. */
const char *kvs_trace_get_path (const KvsTrace *trace);
KvsReader *kvs_trace_get_reader (const KvsTrace *trace);
const KvsRecording *kvs_trace_get_recording (const KvsTrace *trace);
const KvsTraceInfo *kvs_trace_get_info (const KvsTrace *trace);
/* The recording's notes, followed by those of loading. */
const KvsNotes *kvs_trace_get_notes (const KvsTrace *trace);
/* Whether times count ticks, and not nanoseconds. */
gboolean kvs_trace_is_in_ticks (const KvsTrace *trace);
/* When the vCPUs were active, or else the whole recording. It is never empty. */
KvsRange kvs_trace_get_range (const KvsTrace *trace);

guint kvs_trace_count_kinds (const KvsTrace *trace);
const KvsKind *kvs_trace_get_kind (const KvsTrace *trace, guint kind);
/* Of a report that the load left out, it tells only whether there are any. */
guint64 kvs_trace_count_spans (const KvsTrace *trace, guint kind);

/* The vCPUs come first, by process, vCPU id and thread id. The CPUs follow by number. */
guint kvs_trace_count_owners (const KvsTrace *trace);
guint kvs_trace_count_vcpus (const KvsTrace *trace);
const KvsOwner *kvs_trace_get_owner (const KvsTrace *trace, guint owner);
gboolean kvs_trace_find_cpu (const KvsTrace *trace, gint32 cpu, guint *owner);

/* It is empty where the owner has no such spans, or where they were not asked for. */
const KvsTrack *kvs_trace_get_track (const KvsTrace *trace, guint owner, guint kind);
KvsSpan kvs_trace_get_span (const KvsTrace *trace, KvsSpanRef ref);

/* An array by class id. */
const KvsClass *kvs_trace_get_classes (const KvsTrace *trace);
guint kvs_trace_count_classes (const KvsTrace *trace);
/* Classes that look alike while nothing is filtered are a family. This array gives for each class
 * the first of its family. */
const guint32 *kvs_trace_get_families (const KvsTrace *trace);

/* Which of KVS_N_TASK_HUES colours a class of tasks has, or -1 for any other class. The task's name
 * up to a slash or a digit decides, so all kworkers have one colour, and have it in every trace. */
int kvs_class_get_task_hue (const KvsClass *class, const KvsTrace *trace);

/* Term 0 is a blank. The exit reasons are those from 1 to kvs_trace_count_reasons (). */
const KvsTerm *kvs_trace_get_term (const KvsTrace *trace, guint32 term);
guint kvs_trace_count_terms (const KvsTrace *trace);
guint kvs_trace_count_reasons (const KvsTrace *trace);

/* "L1", "L2 handled" or "L2 reflected". */
const char *kvs_level_get_name (KvsLevel level);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTrace, kvs_trace_unref)
