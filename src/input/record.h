#pragma once

#include "input/schema.h"

/* Types beyond the format ids. */
enum
{
  KVS_RECORD_SAMPLE =
      KVS_MAX_EVENT_TYPES, /* a perf sample that is not a tracepoint; data is a KvsSample */
  KVS_N_EVENT_TYPES,
  /* These are not events, and are not counted as such. */
  KVS_RECORD_LOST =
      KVS_N_EVENT_TYPES, /* @size events, 0 if unknown, are missing here on @cpu; has no time */
  KVS_RECORD_THREAD_END, /* after this, @tid may name another thread */
  KVS_N_RECORD_TYPES,
};

/* It is safe to read this many bytes past the data of any record but a loss marker. */
#define KVS_RECORD_SLACK 8

typedef struct
{
  gint64 time;
  const guint8 *data; /* unaligned, in the schema's byte order */
  guint32 size;
  guint32 type;
  gint32 cpu; /* these three may be KVS_UNKNOWN */
  gint32 tid; /* Ids below KVS_UNKNOWN are threads that the input does not number. */
  gint32 pid;
  guint32 source; /* Which of several recordings it is from. Readers leave it unset. */
} KvsRecord;

static inline gboolean
kvs_record_is_event (const KvsRecord *record)
{
  return record->type < KVS_N_EVENT_TYPES;
}

/* Aligned, in our byte order. A value that was not sampled is 0. */
typedef struct
{
  guint64 ip;
  guint64 address;
  guint64 physical_address;
  guint64 data_source;
  guint64 weight;
  guint64 period;
  guint32 attr;     /* for kvs_perf_get_attr () */
  guint32 cpu_mode; /* PERF_RECORD_MISC_CPUMODE_MASK */
} KvsSample;
