#pragma once

#include "input/clock-map.h"
#include "input/schema.h"

/* A CPU, thread, process or vCPU that the input does not give. */
#define KVS_UNKNOWN (-1)

typedef struct
{
  gint32 pid;
  char *name; /* may be NULL */
} KvsTask;

/* A stretch in which a CPU's events are missing: from its last record before the gap to its
 * first after it. An open side is -KVS_MAX_TIME or KVS_MAX_TIME. */
typedef struct
{
  gint64 start;
  gint64 end;
  gint32 cpu;
  guint buffer;
} KvsLoss;

/* A VM that trace-cmd recorded together with this host. */
typedef struct
{
  char *name;       /* often empty */
  guint64 trace_id; /* that of the guest's own recording */
  GArray *tids;     /* the host's thread for each of the guest's CPUs: a gint32, or KVS_UNKNOWN */
} KvsGuest;

/* What KVM adds to the host's cycle counter for one vCPU. */
typedef struct
{
  gint32 pid;
  gint32 vcpu;
  gint64 offset;
  guint64 ratio; /* It scales the counter first, and has @fraction_bits bits behind its point. */
  guint fraction_bits;
} KvsTscOffset;

/* The exit for whose sake a flight recorder saved the trace. */
typedef struct
{
  gint32 tid;  /* 0 where there is none. */
  gint64 time; /* A moment within the exit. */
} KvsMark;

/* How a guest's recording says that it belongs to a host's. */
typedef struct
{
  gboolean is_synchronised; /* Its times have been shifted to the clock of that host. */
  gboolean is_scaled;       /* The shift involves a scaled cycle counter. */
  guint64 trace_id;
} KvsHostLink;

/* What an input says about itself. Strings are NULL where it does not say, and may hold any bytes.
 */
typedef struct
{
  const char *format; /* "trace.dat", "perf.data" or "text" */
  char *variant;      /* such as "v7, zstd" */
  char *machine;      /* as uname -m */
  char *kernel;       /* as uname -r */
  char *clock;
  gboolean in_ticks;           /* times count cycles, not nanoseconds */
  guint time_resolution;       /* 1000 for text in microseconds, else 1 */
  gboolean has_all_formats;    /* so a format's presence does not show that it was recorded */
  gboolean is_sampled;         /* only some of KVM's events were kept, so they cannot be paired */
  gboolean has_only_text_gaps; /* any gaps are cuts in a text, not the recorder's losses */
  guint64 tsc_khz;             /* the frequency of the cycle counter; 0 where unknown */
  guint n_cpus;
  GPtrArray *buffer_names; /* trace.dat's instances; the top buffer is "" */
  KvsSchema *schema;
  GHashTable *tasks;         /* thread id → KvsTask */
  GHashTable *process_names; /* process id → the VM's or program's name */
  GArray *guests;            /* KvsGuest */
  GArray *tsc_offsets;       /* KvsTscOffset, by process and then by vCPU id */
  guint64 trace_id;          /* 0 where it has none */
  KvsMark mark;
  KvsHostLink host;
  KvsClockConversion conversion; /* what its times have been through */
  KvsNotes *notes;

  /* Complete after kvs_reader_scan (). */
  guint64 n_events;
  guint64 *event_counts; /* by format id */
  guint64 n_lost;        /* at least: some markers have no count */
  guint64 n_expected;    /* what the kernel handed to the recorder; 0 where unknown */
  gint64 first_time;
  gint64 last_time;
  GArray *losses; /* KvsLoss, by CPU and then by time */
} KvsRecording;

KvsRecording *kvs_recording_new (const char *format);
void kvs_recording_free (KvsRecording *recording);

/* Takes the kernel and the machine from a line of uname's, unless they are known. */
void kvs_recording_set_uname (KvsRecording *recording, const char *uname);

/* Keeps what is known where @pid is KVS_UNKNOWN or @name is NULL. */
void kvs_recording_set_task (KvsRecording *recording, gint32 tid, gint32 pid, const char *name);
const KvsTask *kvs_recording_get_task (const KvsRecording *recording, gint32 tid);
void kvs_recording_set_process_name (KvsRecording *recording, gint32 pid, const char *name);
const char *kvs_recording_get_process_name (const KvsRecording *recording, gint32 pid);

/* Replaces any earlier one of that vCPU. */
void kvs_recording_set_tsc_offset (KvsRecording *recording, KvsTscOffset offset);

/* The guest that the thread runs a CPU of, or NULL. */
const KvsGuest *kvs_recording_find_guest (const KvsRecording *recording, gint32 tid);

/* Whether events of @format were being recorded, even if none occurred. Accepts NULL. */
gboolean kvs_recording_has_event (const KvsRecording *recording, const KvsFormat *format);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsRecording, kvs_recording_free)
