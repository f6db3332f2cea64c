/* Writes synthetic recordings. It shares no code with the readers, and aborts on any misuse.
 *
 *   g_autoptr (KvsSynth) s = kvs_synth_new (NULL);
 *   kvs_synth_vcpu (s, 100, 101, 0);
 *   kvs_synth_exit (s, 1000, 0, 101, KVS_VMX_IO);
 *   kvs_synth_emit (s, 1200, 0, 101, "kvm_pio", "rw=1 port=%#x size=1 count=1", 0x3f8);
 *   kvs_synth_entry (s, 1500, 0, 101);
 *   const char *dat = kvs_synth_save_dat (s, "a.dat", &(KvsSynthDat){ .version = 6 });
 *   const char *perf = kvs_synth_save_perf (s, "a.data", NULL);
 *
 * In every settings struct, zero means the usual value, and NULL stands for a struct of zeros.
 */
#pragma once

#include <glib.h>

typedef struct KvsSynth KvsSynth;
typedef struct KvsSynthFormat KvsSynthFormat;

typedef struct
{
  const char *arch; /* as uname has it: "x86_64" */
  gboolean big_endian;
  guint long_size; /* 8 */
  guint page_size; /* 4096 */
  guint n_cpus;    /* as many as the events use */
  gboolean svm;    /* AMD and not Intel */
} KvsSynthMachine;

KvsSynth *kvs_synth_new (const KvsSynthMachine *machine);
/* Also completes the files being streamed. */
void kvs_synth_free (KvsSynth *s);
G_DEFINE_AUTOPTR_CLEANUP_FUNC (KvsSynth, kvs_synth_free)

/* Formats */

/* NAME is "system:event". FIELDS are C declarations, laid out as the machine would:
 * "u32 isa; unsigned long rip; char comm[16]; __data_loc char[] name".
 * PRINT_FORMAT is what follows "print fmt: "; NULL prints each field as name=value. */
const KvsSynthFormat *kvs_synth_declare (KvsSynth *s, const char *name, const char *fields,
                                         const char *print_format);
/* Finds an event by its bare name. The x86 KVM and scheduler events of synth-x86.c are declared
 * here on first use, so a file holds only the formats that were asked for. */
const KvsSynthFormat *kvs_synth_format (KvsSynth *s, const char *event);

/* Threads. One that is never named is a process of its own. */

/* Names a thread, and puts its later events in process PID. perf.data gets a COMM record. */
void kvs_synth_thread (KvsSynth *s, int pid, int tid, const char *comm);
/* The same for "CPU n/KVM", whose id kvs_synth_exit () and kvs_synth_entry () then write. */
void kvs_synth_vcpu (KvsSynth *s, int pid, int tid, guint vcpu);

/* Events. Each CPU's events are written in the order given, whatever their times. */

/* VALUES reads "port=0x3f8 errno=-4 comm='a b'", with a shell's quoting. Other fields are 0. */
void kvs_synth_emit (KvsSynth *s, guint64 time, guint cpu, int tid, const char *event,
                     const char *values, ...) G_GNUC_PRINTF (6, 7);
/* The fast form, with values in the order of the fields. A text is KVS_SYNTH_TEXT (pointer). */
void kvs_synth_emit_values (KvsSynth *s, guint64 time, guint cpu, int tid,
                            const KvsSynthFormat *format, const guint64 *values, guint n_values);
#define KVS_SYNTH_TEXT(text) ((guint64) (guintptr) (text))
#define KVS_SYNTH_VALUES(...)                                                                      \
  (const guint64[]){ __VA_ARGS__ }, sizeof ((const guint64[]){ __VA_ARGS__ }) / sizeof (guint64)

enum
{
  KVS_VMX_EXTERNAL_INTERRUPT = 1,
  KVS_VMX_CPUID = 10,
  KVS_VMX_HLT = 12,
  KVS_VMX_VMCALL = 18,
  KVS_VMX_IO = 30,
  KVS_VMX_MSR_READ = 31,
  KVS_VMX_MSR_WRITE = 32,
  KVS_VMX_PAUSE = 40,
  KVS_VMX_EPT_VIOLATION = 48,
  KVS_VMX_EPT_MISCONFIG = 49,
  KVS_VMX_PREEMPTION_TIMER = 52,
};

/* Values of prev_state. */
enum
{
  KVS_TASK_RUNNABLE = 0,
  KVS_TASK_SLEEPING = 1,
  KVS_TASK_BLOCKED = 2,
  KVS_TASK_PREEMPTED = 256,
};

void kvs_synth_exit (KvsSynth *s, guint64 time, guint cpu, int tid, guint32 reason);
void kvs_synth_entry (KvsSynth *s, guint64 time, guint cpu, int tid);
/* An exit at TIME and the entry DURATION later. */
void kvs_synth_span (KvsSynth *s, guint64 time, guint cpu, int tid, guint32 reason,
                     guint64 duration);
void kvs_synth_switch (KvsSynth *s, guint64 time, guint cpu, int prev, guint state, int next);
/* EVENT is "sched_wakeup" or "sched_waking". */
void kvs_synth_wake (KvsSynth *s, guint64 time, guint cpu, int waker, const char *event, int woken);

/* While this is TRUE, events have the flag of a hard interrupt. */
void kvs_synth_set_in_handler (KvsSynth *s, gboolean in_handler);

/* A loss marker before the CPU's next event. A COUNT of 0 is an unknown number in trace.dat. */
void kvs_synth_lose (KvsSynth *s, guint cpu, guint64 count);
/* Events that trace.dat's CPUSTAT option counts, but which are missing with no marker. */
void kvs_synth_skip (KvsSynth *s, guint cpu, guint64 count);
/* Sends later events to a trace.dat buffer instance; "" is the top buffer. */
void kvs_synth_instance (KvsSynth *s, const char *name);

/* What only perf.data holds */

typedef struct
{
  guint64 time;
  guint cpu;
  int tid;
  guint64 ip, address, data_src, weight, physical_address;
  gboolean kernel;
} KvsSynthAccess;

typedef struct
{
  guint64 time;
  int pid; /* -1 for the kernel */
  guint64 start, length, offset;
  const char *path; /* "//anon" */
  guint32 major, minor;
  guint64 inode;
  gboolean executable, shared;
  gboolean old_record;  /* MMAP and not MMAP2 */
  const char *build_id; /* in hex; takes the place of the device and inode */
} KvsSynthMap;

/* A memory sample. To stream them, set KvsSynthPerf.memory_events. */
void kvs_synth_access (KvsSynth *s, const KvsSynthAccess *access);
void kvs_synth_map (KvsSynth *s, const KvsSynthMap *map);
/* A sample of the cycles event, which has no raw data. */
void kvs_synth_cycles (KvsSynth *s, guint64 time, guint cpu, int tid);
/* The new thread takes its parent's name. */
void kvs_synth_fork (KvsSynth *s, guint64 time, int parent_tid, int pid, int tid);
void kvs_synth_rename (KvsSynth *s, guint64 time, int tid, const char *comm, gboolean exec);
void kvs_synth_end_thread (KvsSynth *s, guint64 time, int tid);

/* Files */

typedef struct
{
  guint16 id;
  const void *data;
  guint32 size;
} KvsSynthOption;

typedef struct
{
  guint64 time;
  gint64 offset;
  guint64 scaling; /* 1 */
  guint fraction_bits;
} KvsSynthTimeShift;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): settings, in the order they read */
typedef struct
{
  guint version;                  /* 7 */
  const char *compression;        /* "none", "zstd" or "zlib" */
  const char *clock;              /* "local" */
  gboolean absolute_stamps;       /* in place of time extends, and where time steps back */
  gboolean discarded_events;      /* padding records between the events */
  gboolean pages_begin_with_time; /* a time record, as with the TSC clock */
  gboolean cpustat;
  guint n_symbols; /* lines of kallsyms */
  guint64 date_us;
  gint64 offset;
  struct
  {
    guint32 multiplier, shift;
    guint64 offset;
  } tsc2nsec;
  const KvsSynthTimeShift *time_shifts; /* the same for each CPU */
  guint n_time_shifts;
  gboolean interpolate_time_shifts;
  const KvsSynthOption *options; /* any others */
  guint n_options;
} KvsSynthDat;

typedef struct
{
  const char *path;
  const char *build_id; /* in hex */
} KvsSynthBuildId;

typedef struct
{
  gboolean pipe;
  guint compressed;      /* 1 for COMPRESSED records, 2 for COMPRESSED2 */
  guint n_thread_files;  /* a folder, as from --threads */
  gboolean killed;       /* no data size and no features */
  guint attr_size;       /* 128 */
  gboolean is_frequency; /* of @period */
  /* PERF_SAMPLE_*: IDENTIFIER, IP, TID, TIME, CPU and PERIOD. Tracepoints add RAW. Memory events
   * add ADDR, DATA_SRC and, unless WEIGHT_STRUCT is here, WEIGHT. */
  guint64 sample_type;
  guint64 read_format;
  /* What the attrs ask for, and what the samples state. No event is left out. */
  guint64 period;        /* 1 */
  guint64 sample_period; /* 1 */
  /* The id that perf's PID namespace has for a task at a time, or 0 if it lies outside. */
  int (*to_namespace) (int id, guint64 time);
  gboolean no_sample_id_all;
  /* Writes this many records at a time, CPU after CPU as perf does, and so out of time order. */
  guint round_length;
  gboolean memory_events;
  guint cache_line_size;            /* 0 leaves it out, as older perf does */
  const char *const *numa_nodes;    /* CPU lists such as "0-3" or "", up to a NULL; one node */
  const KvsSynthBuildId *build_ids; /* up to a NULL path */
} KvsSynthPerf;

/* Write all that was emitted so far. A relative NAME is a scratch file. They return the path. */
const char *kvs_synth_save_dat (KvsSynth *s, const char *name, const KvsSynthDat *settings);
const char *kvs_synth_save_perf (KvsSynth *s, const char *name, const KvsSynthPerf *settings);

/* For large recordings: from here on events go straight to the files, and are not kept. Set the
 * machine's n_cpus and ask for every format first. */
const char *kvs_synth_stream_dat (KvsSynth *s, const char *name, const KvsSynthDat *settings);
const char *kvs_synth_stream_perf (KvsSynth *s, const char *name, const KvsSynthPerf *settings);
