#pragma once

#include "arch/arch.h"
#include "input/reader.h"
#include "model/track.h"

/* A loaded recording. It never changes, so any thread may query it. */

/* What a span stands for. */
typedef enum
{
  KVS_STATE_TIMED,
  KVS_STATE_UNPAIRED, /* an exit that was seen but not timed; its duration is 0 */
  KVS_STATE_ENTRY,    /* an entry with no timed exit before it, so that guest time can follow it */
  /* The parts of an exit, in a lane's host track. What they leave is KVM's own. */
  KVS_STATE_VMM,
  KVS_STATE_PREEMPTED,
  KVS_STATE_ASLEEP,
  KVS_STATE_WAKEUP,
} KvsState;

typedef enum
{
  KVS_PART_KVM,
  KVS_PART_VMM,
  KVS_PART_PREEMPTED,
  KVS_PART_ASLEEP,
  KVS_PART_WAKEUP,
  KVS_N_PARTS,
} KvsPart;

static inline KvsPart
kvs_state_get_part (KvsState state)
{
  return state < KVS_STATE_VMM ? KVS_PART_KVM : (KvsPart) (state - KVS_STATE_VMM + KVS_PART_VMM);
}

/* An exit reason, or a detail: a port, an address, an MSR, a hypercall. */
typedef struct
{
  KvsKey key;
  KvsDescription description; /* always has a name */
  guint rank;                 /* of a reason: 0 for the one that costs most time, idle ones last */
} KvsTerm;

/* What the spans of one class have in common. */
typedef struct
{
  guint32 reason; /* index into the trace's reasons; 0 for none */
  guint32 detail; /* index into its details; 0 for none */
  KvsState state;
} KvsClass;

/* One vCPU thread. */
typedef struct
{
  gint32 pid; /* these three may be KVS_UNKNOWN */
  gint32 tid;
  gint32 vcpu;
  char *comm;       /* may be NULL */
  KvsTrack *tracks; /* by report; tracks[KVS_REPORT_VMEXIT] are the exits */
  KvsTrack host;    /* the stretches of timed exits that are not KVM's own */
} KvsLane;

/* Who ran on one host CPU. A span's class is the thread id; 0 is the idle task. */
typedef struct
{
  gint32 cpu;
  KvsTrack track;
} KvsHostCpu;

typedef struct
{
  char *name;        /* for --event: "mmio", or a pair as the user wrote it */
  gboolean is_known; /* the architecture has this report */
  char *missing;     /* the trace-cmd options for the events that it lacks, or NULL */
  guint64 n_spans;
} KvsReportInfo;

extern const char *const kvs_report_names[KVS_N_BUILTIN_REPORTS + 1];

typedef struct
{
  char *path; /* as given, or a title for pasted text */
  KvsReader *reader;
  KvsRecording *recording; /* the reader's; its notes are complete */
  const KvsArch *arch;     /* NULL where no architecture's events are there */
  const char *vendor;

  KvsArena *arena; /* of all tracks */
  KvsLane *lanes;  /* by process, vCPU id and thread id */
  guint n_lanes;
  KvsHostCpu *cpus; /* by number; none without sched_switch */
  guint n_cpus;
  KvsReportInfo *reports;
  guint n_reports;

  KvsClass *classes;
  guint n_classes;
  KvsTerm *reasons; /* the first of each is a blank */
  guint n_reasons;
  KvsTerm *details;
  guint n_details;

  gboolean has_part[KVS_N_PARTS]; /* whether the recorded events can show it */
  gboolean has_kvm_events;
  gboolean has_entries; /* without them nothing is timed */
  gboolean has_pids;
  gboolean has_vcpu_ids;
  gboolean has_gaps;  /* signs of missing events that no marker admits: only then doubt counts */
  guint64 n_exits;    /* timed or not */
  gint64 start;       /* of the lanes' activity, or else of the recording */
  gint64 end;         /* just after it */
  gint64 loaded_from; /* spans that start outside [loaded_from, loaded_to) may be missing */
  gint64 loaded_to;
} KvsTrace;

typedef struct
{
  gboolean use_libtracecmd;
  guint64 tsc_khz;
  const char *const *pairs; /* "BEGIN:END[:FIELD]", NULL-terminated; may be NULL */
  /* Loads only what is needed for the spans that start in this range. Either may be NULL. They are
   * text because only the file tells whether they are seconds or ticks. */
  const char *from;
  const char *to;
} KvsLoadOptions;

/* Errors name the file. A file without KVM events loads, with no lanes: other analyses may have a
 * use for it. @options may be NULL. */
KvsTrace *kvs_trace_load (const char *path, const KvsLoadOptions *options, KvsJob *job,
                          GError **error);
KvsTrace *kvs_trace_load_bytes (GBytes *bytes, const char *title, const KvsLoadOptions *options,
                                KvsJob *job, GError **error);
KvsTrace *kvs_trace_ref (KvsTrace *trace);
void kvs_trace_unref (KvsTrace *trace);

/* Fails with KVS_ERROR_MISSING_EVENTS, saying what to record, unless the trace can fill @report. */
gboolean kvs_trace_require_report (const KvsTrace *trace, guint report, GError **error);
/* Likewise for one part of the exits' time. */
gboolean kvs_trace_require_part (const KvsTrace *trace, KvsPart part, GError **error);
gboolean kvs_trace_require_pids (const KvsTrace *trace, GError **error);
gboolean kvs_trace_require_seconds (const KvsTrace *trace, GError **error);

/* A time as the user writes it: seconds, or ticks where the clock counts those. */
gboolean kvs_trace_parse_time (const KvsRecording *recording, const char *text, gint64 *time,
                               GError **error);

/* The options of "trace-cmd record" that capture all that kvmscope uses. */
#define KVS_RECORD_EVENTS "-e kvm -e sched_switch -e sched_wakeup"

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsTrace, kvs_trace_unref)
