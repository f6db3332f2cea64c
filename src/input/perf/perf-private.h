#pragma once

#include "base/limits.h"
#include "input/cutter.h"
#include "input/perf/perf.h"
#include "input/reader-private.h"
#include "input/tracing-data.h"

#include <linux/perf_event.h>

/* The records that perf adds to the kernel's. */
enum
{
  KVS_PERF_ATTR = 64,
  KVS_PERF_TRACING_DATA = 66,
  KVS_PERF_BUILD_ID = 67,
  KVS_PERF_FINISHED_ROUND = 68,
  KVS_PERF_AUXTRACE_INFO = 70,
  KVS_PERF_AUXTRACE = 71,
  KVS_PERF_FEATURE = 80,
  KVS_PERF_COMPRESSED = 81,
  KVS_PERF_COMPRESSED2 = 83,
};

enum
{
  KVS_FEATURE_TRACING_DATA = 1,
  KVS_FEATURE_BUILD_ID = 2,
  KVS_FEATURE_OSRELEASE = 4,
  KVS_FEATURE_ARCH = 6,
  KVS_FEATURE_NRCPUS = 7,
  KVS_FEATURE_EVENT_DESC = 12,
  KVS_FEATURE_DIR_FORMAT = 24,
  KVS_N_FEATURES = 256,
};

#define KVS_PERF_HEADER_SIZE 8
#define KVS_PERF_COMMON_TID_OFFSET 4 /* in a tracepoint's raw data */
#define KVS_PERF_PREFETCH_DISTANCE 768

typedef struct
{
  guint32 type;
  guint16 misc;
  guint16 size;
} KvsPerfHeader;

/* An attr, with where the values of its samples lie. Offsets are 0 for what is not sampled. */
typedef struct
{
  KvsPerfAttr attr;
  guint64 read_format;
  guint64 branch_sample_type;
  guint64 user_registers;
  guint64 interrupt_registers;
  guint64 period; /* or the frequency */
  gboolean has_frequency;
  gboolean has_trailer; /* sample_id_all */
  guint8 ip_at, tid_at, time_at, address_at, cpu_at, period_at;
  guint8 fixed_size;
} KvsPerfEvent;

typedef struct
{
  guint64 id;
  guint event;
} KvsPerfId;

/* Records that follow one another: a file's data section, or what its compressed records hold. */
typedef struct
{
  const KvsSource *source;
  guint64 start;
  guint64 end;
} KvsPerfStream;

typedef struct _KvsPerfNamespace KvsPerfNamespace;

typedef struct
{
  KvsReader base;
  gboolean big_endian;
  gboolean is_pipe;
  gboolean is_cut;
  gboolean is_decompressed; /* compressed records have streams of their own */
  GArray *events;           /* KvsPerfEvent */
  GArray *ids;              /* KvsPerfId, sorted */
  guint id_at;              /* in a sample; 0 if it has none */
  KvsExtent features[KVS_N_FEATURES];
  KvsTracingData tracing;
  GArray *streams;
  KvsPerfNamespace *pid_namespace; /* NULL where the samples have the host's ids */

  /* Where the scan stands. */
  guint next_stream;
  guint64 next_offset; /* 0 at the start of a stream */
  /* These predict where later segments begin. A wrong prediction only costs another read. */
  const KvsPerfStream *_Atomic likely_stream;
  _Atomic guint64 likely_origin; /* of segment 0, if all had the full size */
  _Atomic guint n_found_segments;
  _Atomic guint most_shortfall; /* of a segment from that size */

  GMutex lock; /* over what the scan gathers */
  GArray *task_changes;
  GByteArray *build_ids;
  guint64 n_lost_samples;
  guint aux_type;
} KvsPerf;

/* The stream of a segment that stands for damage: its size is how much. */
#define KVS_PERF_DAMAGE_STREAM G_MAXUINT32

static inline KvsPerfHeader
kvs_perf_load_header (const guint8 *data, gboolean big_endian)
{
  return (KvsPerfHeader){ .type = kvs_load32 (data, big_endian),
                          .misc = kvs_load16 (data + 4, big_endian),
                          .size = kvs_load16 (data + 6, big_endian) };
}

/* perf-reader.c. Opening takes @source; @folder may be NULL. */
gboolean kvs_perf_has_magic (const guint8 *head);
KvsReader *kvs_perf_open (KvsSource *source, const char *folder, KvsJob *job, GError **error);

/* perf-pipe.c */
KvsReader *kvs_perf_open_stream (GBytes *header, const KvsPiece *first, GError **error);
gboolean kvs_perf_decode_piece (KvsReader *reader, const KvsSource *piece, KvsBatch *batch,
                                GError **error);

/* perf-header.c */
gboolean kvs_perf_read_header (KvsPerf *self, KvsPerfStream *data, GError **error);

/* perf-stream.c */

/* Reads one record at a time, for the few passes that are not the scan. */
typedef struct
{
  KvsPerfStream stream;
  gboolean big_endian;
  guint64 offset; /* of the current record */
  guint64 next_offset;
  KvsPerfHeader header;
  guint8 data[G_MAXUINT16];
} KvsPerfIter;

KvsPerfIter *kvs_perf_iter_new (const KvsPerf *self, const KvsPerfStream *stream);
gboolean kvs_perf_iter_next (KvsPerfIter *iter);
KvsCursor kvs_perf_iter_get_body (const KvsPerfIter *iter);
gboolean kvs_perf_add_stream (KvsPerf *self, const KvsPerfStream *stream, KvsJob *job,
                              GError **error);
gboolean kvs_perf_next_segment (KvsReader *reader, KvsSegment *segment, KvsBatch *batch);
/* Makes the first segment the next one again. */
void kvs_perf_rewind (KvsPerf *self);
void kvs_perf_read_ahead (KvsReader *reader, guint number, KvsBatch *batch);

/* perf-sampling.c. Sets the recording's is_sampled, with a note. */
void kvs_perf_detect_sampling (KvsPerf *self, KvsJob *job);

/* perf-namespace.c */

/* Sets @perf's pid_namespace, with a note, if it was recorded in one. */
gboolean kvs_perf_detect_namespace (KvsPerf *perf, KvsJob *job, GError **error);
void kvs_perf_namespace_free (KvsPerfNamespace *self);
/* The host's id of the task that had @id at @time, or KVS_UNKNOWN. */
gint32 kvs_perf_namespace_to_host (const KvsPerfNamespace *self, gint32 id, gint64 time);
/* Gives the records of @batch the host's ids. */
void kvs_perf_namespace_translate (const KvsPerfNamespace *self, KvsBatch *batch,
                                   gboolean big_endian);

/* perf-samples.c */

#define KVS_PERF_CACHE_SIZE 256

typedef struct
{
  guint64 id;
  guint32 type; /* The format id + 1, or 0. */
} KvsPerfUsualType;

typedef struct
{
  KvsPerf *perf;
  KvsBatch *batch;
  KvsSample *next_sample;
  gboolean big_endian;
  guint id_at; /* 0 where all samples are taken for the first event's */
  struct
  {
    guint64 id;
    const KvsPerfEvent *event;
  } ids[KVS_PERF_CACHE_SIZE];
  /* The tracepoints seen so far that are laid out like @usual_event, with their latest ids. */
  const KvsPerfEvent *usual_event;
  KvsPerfUsualType usual_types[KVS_PERF_CACHE_SIZE];
} KvsPerfDecoder;

/* NULL for an unknown id. */
const KvsPerfEvent *kvs_perf_find_event (const KvsPerf *self, guint64 id);
/* Adds the whole, sound samples at the start of @data to the batch, and returns their size. */
gsize kvs_perf_decode_samples (KvsPerfDecoder *decoder, const guint8 *data, gsize size);

static inline const KvsPerfEvent *
kvs_perf_get_event (const KvsPerf *self, guint index)
{
  return &g_array_index (self->events, KvsPerfEvent, index);
}

static inline gboolean
kvs_perf_is_task_id (gint32 id)
{
  return id >= KVS_UNKNOWN && id <= KVS_MAX_THREAD_ID;
}

static inline void
kvs_perf_skip_array (KvsCursor *cursor, guint64 count, gsize element_size)
{
  kvs_cursor_take (cursor, MIN (count, G_MAXUINT16) * element_size);
}

/* perf-records.c */
gboolean kvs_perf_decode (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch,
                          GError **error);
