#pragma once

#include "input/reader.h"
#include "input/source.h"

#include <zstd.h>

/* What the reader of a format provides, and what it may use. */

/* Small enough that the bytes and their records stay in a core's cache. */
#define KVS_SEGMENT_SIZE (128 << 10)

typedef struct
{
  guint8 *data;
  gsize capacity;
} KvsScratchBuffer;

/* What was read into a batch's bytes since it was last decoded. */
typedef struct
{
  const KvsSource *source;
  guint64 offset;
  gsize size;
} KvsLoadedBytes;

typedef struct _KvsBatchScratch
{
  KvsScratchBuffer bytes;
  KvsScratchBuffer extra; /* the format's own: compressed bytes, decoded samples */
  ZSTD_DCtx *zstd;
  guint record_capacity;
  gboolean is_first_pass;
  KvsLoadedBytes loaded;
  guint64 damaged_bytes;
} KvsBatchScratch;

typedef struct
{
  /* Finds the next segment of the scan, or returns FALSE. One thread calls it at a time. */
  gboolean (*next_segment) (KvsReader *reader, KvsSegment *segment, KvsBatch *batch);
  /* Damage is not an error: it is reported with kvs_batch_add_damage (). */
  gboolean (*decode) (KvsReader *reader, const KvsSegment *segment, KvsBatch *batch,
                      GError **error);
  /* These two may be NULL. */
  void (*finish_scan) (KvsReader *reader);
  GBytes *(*load_section) (KvsReader *reader, KvsSection section);
  void (*clear) (KvsReader *reader);
  /* Reads the bytes where segment @number is likely to lie, while other threads are still finding
   * the earlier segments. May be NULL.
   */
  void (*read_ahead) (KvsReader *reader, guint number, KvsBatch *batch);
} KvsReaderClass;

struct _KvsReader
{
  const KvsReaderClass *klass;
  KvsRecording *recording;
  KvsSource *source;
  GPtrArray *extra_sources; /* other files of a folder, and what was decompressed */
  guint64 data_size;        /* of all segments together */
  guint64 missing_bytes;    /* known to be cut off */
  KvsClockMap clock_map;    /* without CPUs where times stay as they are */
  guint64 tsc_khz;          /* converts ticks, after that map */
  GArray *segments;
};

/* Takes @recording and @source. */
gpointer kvs_reader_new (gsize size, const KvsReaderClass *klass, KvsRecording *recording,
                         KvsSource *source);

/* The errno of a read that failed in one of the reader's files, or 0. */
int kvs_reader_get_read_errno (const KvsReader *reader);
/* Sets an error that names @read_errno, and returns FALSE. */
gboolean kvs_fail_to_read (GError **error, int read_errno);

/* Keeps the contents, and leaves KVS_RECORD_SLACK behind @size. */
guint8 *kvs_scratch_reserve (KvsScratchBuffer *buffer, gsize size);
/* Gives the bytes at @offset, and reads them unless they are loaded. Lowers @size to what there is.
 */
const guint8 *kvs_batch_load (KvsBatch *batch, const KvsSource *source, guint64 offset,
                              gsize *size);
/* Makes room for @count more records, and returns the first. The caller raises n_records. */
KvsRecord *kvs_batch_reserve (KvsBatch *batch, gsize count);
/* A @cpu of KVS_UNKNOWN is all of them. */
void kvs_batch_add_loss (KvsBatch *batch, gint32 cpu, guint64 count);
void kvs_batch_add_damage (KvsBatch *batch, gint32 cpu, guint64 n_bytes);
