#pragma once

#include "synth-bytes.h"
#include "synth.h"

typedef enum
{
  KVS_FIELD_NUMBER,
  KVS_FIELD_ARRAY, /* filled from a text */
  KVS_FIELD_DATA_LOC,
} KvsSynthFieldKind;

typedef struct
{
  char *name;
  KvsSynthFieldKind kind;
  guint offset, size;
} KvsSynthField;

struct KvsSynthFormat
{
  char *system, *name;
  char *text; /* as in tracefs */
  guint index, id;
  GArray *fields;
  guint size;
};

typedef struct
{
  int pid, tid;
  guint vcpu;
  char *comm;
} KvsSynthThread;

typedef enum
{
  KVS_ITEM_EVENT, /* data: the tracepoint's record */
  KVS_ITEM_LOSS,
  KVS_ITEM_SKIP,
  KVS_ITEM_ACCESS, /* data: a KvsSynthAccess */
  KVS_ITEM_CYCLES,
  KVS_ITEM_PERF_RECORD, /* data: what lies between the header and the sample id */
} KvsSynthItemKind;

typedef struct
{
  KvsSynthItemKind kind;
  guint64 time, count;
  guint cpu, instance;
  int pid, tid;
  const KvsSynthFormat *format;
  guint32 perf_type;
  guint16 perf_misc;
  const void *data;
  gsize size;
} KvsSynthItem;

/* A file being written. */
typedef struct KvsSynthSink KvsSynthSink;
struct KvsSynthSink
{
  void (*add) (KvsSynthSink *sink, const KvsSynthItem *item);
  void (*finish) (KvsSynthSink *sink); /* and free */
};

struct KvsSynth
{
  KvsSynthMachine machine;
  GPtrArray *formats;
  GHashTable *formats_by_name;
  GHashTable *threads;
  GPtrArray *instances; /* their names */
  guint instance;
  guint64 latest_time;
  gboolean has_accesses, has_cycles;
  GArray *items;
  GPtrArray *streams;
  gboolean in_handler;
  KvsBlob record;
};

#define KVS_BLOB_FOR(s)                                                                            \
  {                                                                                                \
    .big_endian = (s)->machine.big_endian                                                          \
  }

KvsSynthThread *kvs_synth_lookup_thread (const KvsSynth *s, int tid);
KvsSynthThread *kvs_synth_set_thread (KvsSynth *s, int pid, int tid, const char *comm);
/* Fills in the item's process and instance. */
void kvs_synth_add (KvsSynth *s, KvsSynthItem *item);
const KvsSynthFormat *kvs_synth_declare_known (KvsSynth *s, const char *event);

KvsSynthSink *kvs_synth_dat_sink (const KvsSynth *s, const char *path, const KvsSynthDat *settings);
KvsSynthSink *kvs_synth_perf_sink (const KvsSynth *s, const char *path,
                                   const KvsSynthPerf *settings);

/* The description of the events, which trace.dat and perf.data share. */
typedef enum
{
  KVS_PART_HEADERS,
  KVS_PART_FTRACE_FORMATS,
  KVS_PART_FORMATS,
  KVS_PART_KALLSYMS,
  KVS_PART_PRINTK,
  KVS_PART_COMMS,
  KVS_N_EXIT_PARTS,
} KvsSynthPart;

void kvs_synth_put_magic (const KvsSynth *s, KvsBlob *out, const char *version);
void kvs_synth_put_part (const KvsSynth *s, KvsBlob *out, KvsSynthPart part, guint n_symbols);
